//! Leaving out the columns that an owner keeps from visitors.

use std::collections::BTreeSet;

use sufler_tables::Table;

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
        hidden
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
