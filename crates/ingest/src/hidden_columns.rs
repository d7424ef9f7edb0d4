//! Leaving out the columns that an owner keeps from visitors.

use std::collections::BTreeSet;

use sufler_tables::{Table, VOCABULARY};

use crate::Outline;

/// The names of the columns that a file had when its owner last chose which to hide.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct ColumnChoice {
    pub hidden: BTreeSet<String>,
    pub shown: BTreeSet<String>,
}

impl Outline {
    pub fn column_names(&self) -> BTreeSet<String> {
        let names = self.tables().flat_map(|table| &table.columns);
        names.filter(|name| !name.is_empty()).cloned().collect()
    }

    /// A hidden column that is gone may only have been renamed, so then every new column is hidden too.
    pub fn hidden_columns(&self, choice: &ColumnChoice) -> BTreeSet<String> {
        let names = self.column_names();
        let mut hidden = choice.hidden.clone();
        if !hidden.is_subset(&names) {
            hidden.extend(names.difference(&choice.shown).cloned());
        }
        hidden.extend(self.private_columns().difference(&choice.shown).cloned());
        hidden
    }

    /// Gives the columns that say what the goods cost their seller. They are hidden until the owner shows them.
    pub(crate) fn private_columns(&self) -> BTreeSet<String> {
        let words = &*VOCABULARY;
        // «Цена закупки от 50 000 ₽» is a customer's.
        let is_cost = |name: &str| {
            words.private.is_in(name) && !name.contains(char::is_numeric)
                || words.own_cost.is_all_of(name) && words.price.is_in(name)
        };
        let is_selling_price = |name: &str| (words.price.is_in(name) || words.money.is_in(name)) && !is_cost(name);
        let mut private = BTreeSet::new();
        for table in self.tables() {
            // A scrap yard's purchase price is its only one, and is meant for visitors.
            let has_selling_price = table.columns.iter().any(|name| is_selling_price(name));
            if has_selling_price && table.columns.iter().any(|name| is_cost(name)) {
                let names = table.columns.iter();
                private.extend(names.filter(|name| is_cost(name) || words.supply.is_in(name)).cloned());
            }
        }
        private
    }
}

/// Takes columns out of a file's tables, which it is given in their order.
pub(crate) struct Hider<'a> {
    hidden: BTreeSet<String>,
    last_header: &'a [String],
}

impl<'a> Hider<'a> {
    pub(crate) fn new(hidden: BTreeSet<String>) -> Self {
        Self {
            hidden,
            last_header: &[],
        }
    }

    pub(crate) fn visible(&mut self, table: &'a Table) -> Table {
        // A table with no header may go on from the one before it.
        let goes_on = table.columns.iter().all(String::is_empty) && table.columns.len() == self.last_header.len();
        if !goes_on {
            self.last_header = &table.columns;
        }
        let mut visible = table.clone();
        for (column, name) in self.last_header.iter().enumerate().rev() {
            if self.hidden.contains(name) {
                visible.columns.remove(column);
                for row in &mut visible.rows {
                    row.cells.remove(column);
                }
            }
        }
        visible
    }
}
