//! Putting a message's items, payments and sanctions into the deal: as new records, or into those that they change.

use sufler_lang::{Unit, in_plural};

use super::{
    Reader,
    descriptions::is_within,
    grouping::group,
    statements::{Statement, shifted},
};
use crate::{
    deal::{Guess, Operation, Record, Slot, Unplaced},
    facts::{payer, side_named},
    parties::Side,
    rows,
    term::{ValueType, record_kind},
    value::Value,
};

impl<'a> Reader<'a> {
    pub(super) fn read_records(&mut self, mut cells: Vec<Statement<'a>>) {
        // Items come first, since their total tells the scale of a payment.
        cells.sort_by_key(|cell| {
            let kind = record_kind(&cell.term.id);
            (kind != Some("item"), kind)
        });
        for of_kind in cells.chunk_by(|a, b| record_kind(&a.term.id) == record_kind(&b.term.id)) {
            let kind = record_kind(&of_kind[0].term.id).unwrap_or_default();
            let mut groups = group(of_kind.to_vec(), self.tagged);
            if kind == "pay" {
                self.prepare_payments(&mut groups);
            }
            for cells in groups {
                self.put(kind, cells);
            }
        }
    }

    fn prepare_payments(&mut self, groups: &mut Vec<Vec<Statement<'a>>>) {
        let has = |cells: &[Statement<'_>], term: &str| cells.iter().any(|cell| cell.term.id == term);
        // «Это не аванс» and «задатком не является» only deny.
        let is_denial = |cell: &Statement<'_>| {
            let clause = self.tagged.clause_index(cell.span.bytes.start);
            let is_alone = self
                .tagged
                .spans
                .iter()
                .filter(|span| self.tagged.clause_index(span.bytes.start) == clause)
                .count()
                == 1;
            cell.term.id == "pay.kind"
                && is_alone
                && sufler_lang::words(self.tagged.quote(&cell.span.bytes))
                    .iter()
                    .any(|word| word.is_negation())
        };
        for cells in groups.iter_mut() {
            cells.retain(|cell| !is_denial(cell));
        }
        let sized = groups.iter().filter(|cells| has(cells, "pay.amount")).count();
        // «Платим в три этапа» only announces the parts that follow, and «оплата» alone says nothing.
        groups.retain(|cells| {
            let announces = |cell: &Statement<'_>| {
                cell.value.is("main") || sized > 0 && (cell.value.is("instalment") || cell.term.id == "pay.count")
            };
            !cells.iter().all(announces)
        });
        // A trigger with no payment beside it, among others that have theirs, is about something else.
        let is_one = groups.len() == 1;
        for cells in groups
            .extract_if(.., |cells| {
                !is_one && cells.iter().all(|cell| cell.term.id == "pay.when")
            })
            .collect::<Vec<_>>()
        {
            self.leave(Unplaced::new(
                self.tagged.quote(&cells[0].span.bytes),
                cells[0].term.topic,
            ));
        }
        let says_whole = groups
            .iter()
            .flatten()
            .any(|cell| cell.term.id == "pay.amount" && cell.value == Value::Percent(100.0));
        if sized > 1 || says_whole {
            for id in self.context.deal.records("pay").map(|payment| payment.id) {
                self.perform(Operation::RemoveRecord(id));
            }
        }
    }

    fn put(&mut self, kind: &str, mut cells: Vec<Statement<'a>>) {
        let (Some(first), Some(last)) = (cells.first(), cells.last()) else {
            return;
        };
        let bytes = first.span.bytes.start..last.span.bytes.end;
        let term = cells.iter().find(|cell| cell.value.is_figure()).unwrap_or(first).term;
        // A record whose party is in doubt would bind the wrong one, so all of it waits.
        let is_doubtful = cells
            .iter()
            .any(|cell| !cell.is_sure() && cell.term.value_type == ValueType::Side);
        let doubts: Vec<Statement<'a>> = cells.extract_if(.., |cell| !is_doubtful && !cell.is_sure()).collect();
        // A value in doubt is asked about in the record that it would change.
        let meant = self.record_of(kind, if cells.is_empty() { &doubts } else { &cells });
        let new = self.record_of(kind, &cells);
        // Only the client can be late in paying, so «если мы задержим оплату» says who «мы» are.
        let of_breach = new
            .is("sanction.for", "payment")
            .then_some(Side::Client)
            .filter(|_| self.deal.parties.side_of_user().is_none());
        for (pronoun, side) in [("we", of_breach), ("they", of_breach.map(Side::other))] {
            if let Some(side) = side.filter(|_| new.is("sanction.who", pronoun) && !is_doubtful) {
                self.perform(Operation::SetUserSide(side));
            }
        }
        let targets = self.targets(&meant);
        let id = targets.first().copied().unwrap_or(new.id);
        if is_doubtful || targets.len() > 1 {
            let (new, cells) = if cells.is_empty() {
                (meant, doubts)
            } else {
                (new, cells)
            };
            let mut guesses = Vec::new();
            for id in if targets.is_empty() { vec![id] } else { targets } {
                let operations = self.operations(id, &new, &cells);
                guesses.push(Guess {
                    label: self.label_of_record(id, &operations),
                    operations,
                });
            }
            let unplaced = self.unplaced(&bytes, term);
            return self.leave(Unplaced { guesses, ..unplaced });
        }
        for operation in self.operations(id, &new, &cells) {
            self.perform(operation);
        }
        // A figure can't be raised if there is none, or lowered below nothing.
        for cell in cells.iter().filter(|cell| cell.span.shift.is_some()) {
            let slot = Slot::within(id, &cell.term.id);
            if self
                .deal
                .get(&slot)
                .is_none_or(|held| held.message != self.context.message)
            {
                self.leave(self.unplaced(&cell.span.bytes, cell.term));
            }
        }
        for cell in doubts {
            self.ask_about(&cell, Slot::within(id, &cell.term.id), cell.value.is_figure());
        }
    }

    fn record_of(&self, kind: &str, cells: &[Statement<'_>]) -> Record {
        let mut record = Record {
            id: self.deal.next_record_id().max(self.context.deal.next_record_id()),
            kind: kind.to_owned(),
            cells: Default::default(),
        };
        for (index, cell) in cells.iter().enumerate() {
            let follows_count = index > 0
                && matches!(&cells[index - 1].value, Value::Quantity(count, unit) if unit.is_empty() && *count > 1.0);
            let value = match (&cell.value, record.value(&cell.term.id)) {
                (Value::Words(more), Some(Value::Words(earlier))) => Value::Words(format!("{earlier}, {more}")),
                (Value::Words(_), _) if follows_count && cell.term.id == "item.name" => {
                    Value::Words(in_plural(&cell.span.text))
                }
                (value, Some(earlier)) if value.is("main") => earlier.clone(),
                (value, _) => value.clone(),
            };
            record.cells.insert(
                cell.term.id.clone(),
                self.context.stated(value, self.tagged.quote(&cell.span.bytes)),
            );
        }
        if record.has("pay.stage") {
            record.cells.remove("pay.when");
        }
        // «6 месяцев по 200 тысяч» says how often too.
        for count in cells.iter().filter(|cell| cell.term.id == "pay.count") {
            let unit = sufler_lang::words(&count.span.text).last().and_then(Unit::named_by);
            let every = [
                (Unit::Weeks, "week"),
                (Unit::Months, "month"),
                (Unit::Years, "month"),
                (Unit::Quarters, "quarter"),
            ]
            .into_iter()
            .find(|(own, _)| Some(*own) == unit);
            if let Some((_, every)) = every {
                record.cells.entry("pay.every".to_owned()).or_insert(
                    self.context
                        .stated(Value::choice(every), self.tagged.quote(&count.span.bytes)),
                );
            }
        }
        // A time to pay with no part named is that of the whole price.
        if kind == "pay" && !record.has("pay.kind") && !record.has("pay.amount") && !record.has("pay.count") {
            let quote = record.cells.values().next().map(|cell| cell.quote.clone());
            record.cells.extend(quote.map(|quote| {
                (
                    "pay.kind".to_owned(),
                    self.context.stated(Value::choice("main"), &quote),
                )
            }));
        }
        record
    }

    /// Gives the records that a new one may be a change of. Several are a question.
    fn targets(&self, new: &Record) -> Vec<u32> {
        let is_earlier = |old: &Record| self.context.deal.record(old.id).is_some();
        let mut same = Vec::new();
        let mut possible: Vec<&Record> = Vec::new();
        for old in self.deal.records(&new.kind) {
            // Within a message, a record is only completed, and never changed.
            let is_free = is_earlier(old)
                || new
                    .cells
                    .iter()
                    .all(|(term, cell)| !cell.value.is_figure() || !self.holds_rival(old, term));
            match self.is_same(old, new) {
                Some(true) if is_free => same.push(old.id),
                None if is_earlier(old) => possible.push(old),
                _ => {}
            }
        }
        if !same.is_empty() {
            return same;
        }
        let is_named = |record: &Record| {
            record
                .cells
                .keys()
                .any(|term| self.context.profile.term(term).is_some_and(|term| term.identifies))
        };
        if is_named(new) || new.kind == "pay" {
            possible.retain(|old| {
                !is_named(old) && new.kind != "pay" || new.kind == "pay" && !is_named(new) && old.has("pay.amount")
            });
        }
        let changes = |old: &&Record| new.cells.keys().any(|term| old.has(term));
        if possible.iter().any(changes) {
            possible.retain(changes);
        }
        // Figures with no name go to the thing that was named last, if nothing has such figures yet.
        if new.kind == "item" && !possible.iter().any(changes) {
            return possible.last().map(|old| old.id).into_iter().collect();
        }
        possible.iter().map(|old| old.id).collect()
    }

    fn holds_rival(&self, record: &Record, term: &str) -> bool {
        let profile = self.context.profile;
        let excludes = |other: &String| {
            profile
                .term(term)
                .zip(profile.term(other))
                .is_some_and(|(a, b)| a.excludes(b))
        };
        record.cells.keys().any(excludes)
    }

    /// The first identifying cell that both have decides. With none, it can't be told.
    fn is_same(&self, old: &Record, new: &Record) -> Option<bool> {
        if new.kind == "sanction" {
            if old.has("sanction.rate") && new.has("sanction.fine")
                || old.has("sanction.fine") && new.has("sanction.rate")
            {
                return Some(false);
            }
            let has_own_cause = old.has("sanction.breach")
                || new.has("sanction.breach")
                || old.has("sanction.for") && new.has("sanction.for");
            if let (Some(a), Some(b)) = (payer(old, &self.deal), payer(new, &self.deal))
                && (a != b || !has_own_cause)
            {
                return Some(a == b);
            }
        }
        let terms = self
            .context
            .profile
            .all_terms()
            .filter(|term| term.identifies && term.id != "sanction.who");
        for term in terms.filter(|term| record_kind(&term.id) == Some(&new.kind)) {
            let (Some(a), Some(b)) = (old.value(&term.id), new.value(&term.id)) else {
                continue;
            };
            let is_whole =
                |record: &Record, kind: &Value| kind.is("rest") || kind.is("main") && !record.has("pay.amount");
            return Some(match (a, b) {
                (Value::Choice(a), Value::Choice(b)) if term.value_type == ValueType::Side => {
                    a == b || side_named(a, &self.deal).is_some_and(|side| Some(side) == side_named(b, &self.deal))
                }
                (Value::Choice(_), Value::Choice(_)) if is_whole(new, b) => {
                    is_whole(old, a) || !old.has("pay.amount") || a.is("instalment")
                }
                (Value::Choice(_), Value::Choice(_)) if a.is("main") || b.is("main") => {
                    !old.has("pay.amount") && !new.has("pay.amount") || continues_stage(old, new)
                }
                _ => {
                    a == b
                        || a.text()
                            .zip(b.text())
                            .is_some_and(|(a, b)| is_within(a, b) || is_within(b, a))
                }
            });
        }
        None
    }

    fn operations(&self, id: u32, new: &Record, cells: &[Statement<'_>]) -> Vec<Operation> {
        if new.has("sanction.waived") {
            return self.waiver(new);
        }
        let old = self.deal.record(id);
        let mut operations = Vec::new();
        for (term, stated) in &new.cells {
            let mut stated = stated.clone();
            let held = old.and_then(|old| old.value(term));
            let cell = cells.iter().rfind(|cell| cell.term.id == *term);
            match (&stated.value, held, cell) {
                // A shorter name only says which record is meant, and so does the bare word «оплата».
                (Value::Words(name), Some(held), _) if held.text().is_some_and(|held| is_within(name, held)) => {
                    continue;
                }
                (Value::Words(more), Some(Value::Words(held)), _) if term == "item.detail" => {
                    stated.value = Value::Words(format!("{held}, {more}"))
                }
                (kind, Some(_), _) if kind.is("main") && !new.has("pay.when") => continue,
                (_, _, Some(cell)) if cell.value.is_figure() => {
                    let unshifted = super::Span {
                        shift: None,
                        ..cell.span.clone()
                    };
                    let value = self.value_of(&unshifted, cell.term, held).unwrap_or(cell.value.clone());
                    let value = match (cell.span.shift, held, value) {
                        (Some(sign), held, value) => match held.and_then(|held| shifted(held, &value, sign)) {
                            Some(value) => value,
                            None => continue,
                        },
                        (.., value) => value,
                    };
                    stated.value = value;
                }
                _ => {}
            }
            operations.push(Operation::Set(Slot::within(id, term), stated));
        }
        operations
    }

    /// A side that pays no penalty loses its own sanctions, and those of both become the other side's.
    fn waiver(&self, new: &Record) -> Vec<Operation> {
        let Some(waived) = new.cells.get("sanction.waived") else {
            return Vec::new();
        };
        let side = payer(new, &self.deal);
        if side.is_none() && !new.has("sanction.who") || new.is("sanction.who", "both") {
            return vec![Operation::Set(
                Slot::of("liability"),
                self.context.stated(Value::choice("law"), &waived.quote),
            )];
        }
        let mut operations = Vec::new();
        for old in self.deal.records("sanction") {
            match (payer(old, &self.deal), side.map(Side::other)) {
                (None, Some(other)) if !old.has("sanction.who") || old.is("sanction.who", "both") => {
                    let who = self.context.stated(Value::choice(other.id()), &waived.quote);
                    operations.push(Operation::Set(Slot::within(old.id, "sanction.who"), who));
                }
                (own, _) if own == side && self.context.deal.record(old.id).is_some() => {
                    operations.push(Operation::RemoveRecord(old.id))
                }
                _ => {}
            }
        }
        operations.extend(
            new.slots()
                .zip(new.cells.values().cloned())
                .map(|(slot, stated)| Operation::Set(slot, stated)),
        );
        operations
    }

    /// Describes a record as it would be after some operations.
    fn label_of_record(&self, id: u32, operations: &[Operation]) -> String {
        let mut deal = self.deal.clone();
        for operation in operations {
            deal.apply(operation.clone(), self.context.profile);
        }
        let record = deal.record(id).or(deal.records.last());
        record
            .map(|record| rows::record_in_short(record, &deal, self.context.profile, self.context.language))
            .unwrap_or_default()
    }
}

fn continues_stage(old: &Record, new: &Record) -> bool {
    ["pay.when", "pay.stage"]
        .iter()
        .any(|term| old.has(term) && old.value(term) == new.value(term))
}
