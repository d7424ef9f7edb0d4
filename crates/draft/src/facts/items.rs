//! The subject of a deal, and its items as a table.

use sufler_lang::{Case, capitalised, words};

use super::Facts;
use crate::{
    arithmetic::{self, has_figures, is_priced},
    deal::{Record, Slot},
    paper::Table,
    value::Value,
    vocabulary::WORDS,
};

impl<'a> Facts<'a> {
    fn items(&self) -> Vec<&'a Record> {
        self.deal.records("item").collect()
    }

    /// Tells whether the items need a table: several have figures, or one has a price and a quantity or a total.
    fn has_table(&self) -> bool {
        let items = self.items();
        let has_total = self.deal.value("price").is_some_and(|price| price.money().is_some());
        let is_whole = |item: &&Record| item.has("item.price") && (item.has("item.quantity") || has_total);
        items.iter().any(|item| is_priced(item))
            && (items.iter().filter(|item| has_figures(item)).count() > 1 || items.iter().any(is_whole))
    }

    pub(super) fn add_subject(&mut self) {
        let has_table = self.has_table();
        self.add_flag("table", has_table);
        let mut descriptions = Vec::new();
        let mut expresses = Vec::new();
        let mut is_typed = true;
        for (number, item) in (1..).zip(self.items()) {
            self.add_to(
                item.id,
                "item.number",
                Value::Quantity(f64::from(number), String::new()),
                Vec::new(),
            );
            if let Some(cost) = arithmetic::cost(item) {
                self.add_to(
                    item.id,
                    "item.cost",
                    Value::Money(cost),
                    vec![Slot::within(item.id, "item.sum")],
                );
            }
            let quantity = self.quantity(item).filter(|_| !has_table);
            if quantity.is_some() {
                expresses.extend(["item.quantity", "item.every"].map(|term| Slot::within(item.id, term)));
            }
            expresses.extend(["item.name", "item.detail"].map(|term| Slot::within(item.id, term)));
            is_typed &= !item.cells.values().any(|cell| matches!(cell.value, Value::Words(_)));
            let parts: Vec<String> = name(item).into_iter().chain(quantity).collect();
            descriptions.extend((!parts.is_empty()).then(|| parts.join(", ")));
        }
        if self.items().iter().all(|item| !item.has("item.name")) {
            return;
        }
        let text = descriptions.join("; ");
        for (id, patterns) in &self.profile.subjects {
            // Only its start says what it is: «газель» may be described as «фургон для склада».
            let head: Vec<_> = words(&text)
                .into_iter()
                .take_while(|word| !word.is_preposition())
                .collect();
            self.add_flag(id, patterns.occur_in(&head));
        }
        let subject = if is_typed {
            Value::Text(text)
        } else {
            Value::Words(text)
        };
        if let Some(field) = self.profile.subject_field() {
            self.add(&field.id, subject.clone(), expresses.clone());
        }
        self.add("subject", subject, expresses);
    }

    fn quantity(&self, item: &Record) -> Option<String> {
        let Value::Quantity(count, unit) = item.value("item.quantity")? else {
            return None;
        };
        let priced_unit = item
            .value("item.unit")
            .and_then(Value::text)
            .filter(|unit| WORDS.units.contains_key(*unit));
        let unit = match priced_unit {
            _ if !unit.is_empty() => unit.clone(),
            Some(priced_unit) => priced_unit.to_owned(),
            None => WORDS.phrase("pieces", ""),
        };
        let mut text = Value::Quantity(*count, unit).written(Case::Nominative);
        if let (Some(Value::Choice(every)), Some(term)) = (item.value("item.every"), self.profile.term("item.every")) {
            text = format!("{text} {}", term.choices.get(every)?);
        }
        Some(text)
    }

    /// Gives what an item's price is for: « за 1 кг».
    pub(super) fn unit_of(&self, item: &Record) -> String {
        let counted_in = match item.value("item.quantity") {
            Some(Value::Quantity(_, unit)) if WORDS.units.contains_key(unit) => Some(unit.as_str()),
            _ => None,
        };
        match item.value("item.unit").and_then(Value::text).or(counted_in) {
            _ if item.has("item.sum") => String::new(),
            Some(unit) if WORDS.units.contains_key(unit) => WORDS.phrase("for_one", unit),
            Some(unit) => WORDS.phrase("for_unit", unit),
            None => WORDS.phrase("for_unit", WORDS.phrase("any_unit", "")),
        }
    }

    /// Gives the table, with the values that it expresses. An item with no figure is left to the subject's clause,
    /// unless no item has one.
    pub(crate) fn table(&self) -> (Table, Vec<Slot>) {
        let mut items = self.items();
        if items.iter().any(|item| has_figures(item)) {
            items.retain(|item| has_figures(item));
        }
        let total = arithmetic::total(self.deal);
        let per = self
            .per()
            .filter(|_| total.is_none())
            .map(|per| format!(" {per}"))
            .unwrap_or_default();
        let mut table = Table {
            header: WORDS.phrase("table_header", "").split('|').map(String::from).collect(),
            ..Table::default()
        };
        let mut expresses = vec![Slot::of("per")];
        for (number, item) in (1..).zip(&items) {
            let price = item
                .value("item.price")
                .map(|price| price.in_short() + &self.unit_of(item) + &per);
            let cost = arithmetic::cost(item).or(total.filter(|_| items.len() == 1));
            let unnamed = || self.value("subject").and_then(Value::text).map(String::from);
            let due = item
                .value("item.deadline")
                .map(|date| WORDS.phrase("due_by", date.in_short()));
            let is_named = name(item).or_else(unnamed).is_some();
            let cells = [
                Some(format!("{number}")),
                name(item)
                    .or_else(unnamed)
                    .map(|name| capitalised(&name) + &due.unwrap_or_default()),
                self.quantity(item),
                price,
                cost.map(|cost| cost.in_short()),
            ];
            table
                .rows
                .push(cells.map(|cell| cell.unwrap_or_else(|| "—".to_owned())).into());
            // A date stands beside the name, so it is lost with it.
            expresses.extend(item.slots().filter(|slot| is_named || slot.term != "item.deadline"));
        }
        table.total = total.map(|total| WORDS.phrase("table_total", total.in_short()));
        (table, expresses)
    }
}

pub(super) fn name(item: &Record) -> Option<String> {
    let parts: Vec<&str> = ["item.name", "item.detail"]
        .iter()
        .filter_map(|term| item.value(term)?.text())
        .collect();
    (!parts.is_empty()).then(|| parts.join(", "))
}
