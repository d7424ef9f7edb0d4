//! What the user has said of a deal, and the operations that alone change it.
//!
//! Every value carries the words that gave it. The contract is a function of the deal, its type and the style.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::{
    arithmetic,
    parties::{Parties, Party, Side},
    profile::{Field, Kind, Profile},
    term::{Topic, record_kind},
    value::Value,
};

// All of these are a stored format.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Deal {
    /// It stands in place of the type's own.
    pub(crate) title: Option<String>,
    pub(crate) parties: Parties,
    /// The terms that a deal has once, by their ids, and the values of blanks, by their labels.
    pub(crate) terms: BTreeMap<String, Stated>,
    /// The items, payments, sanctions and the like, in the order of mention.
    pub(crate) records: Vec<Record>,
    pub(crate) own_clauses: Vec<OwnClause>,
    pub(crate) unplaced: Vec<Unplaced>,
    /// These hold the keys of sections and clauses.
    pub(crate) removed: BTreeSet<String>,
    pub(crate) added: BTreeSet<String>,
    /// The user's own wording of a clause, by its key.
    pub(crate) reworded: BTreeMap<String, Stated>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Stated {
    pub(crate) value: Value,
    pub(crate) quote: String,
    /// The number of the user's message that gave it.
    pub(crate) message: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Record {
    pub(crate) id: u32,
    pub(crate) kind: String,
    /// They are kept by their terms' whole ids.
    pub(crate) cells: BTreeMap<String, Stated>,
}

/// Where a value is in a deal.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Slot {
    pub(crate) record: Option<u32>,
    pub(crate) term: String,
}

/// A clause that the user has dictated, or that a model has written for a condition with no term.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct OwnClause {
    pub(crate) text: String,
    pub(crate) quote: String,
    pub(crate) section: Option<String>,
    pub(crate) topic: Topic,
    pub(crate) is_by_model: bool,
}

/// Words that the contract doesn't express.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Unplaced {
    pub(crate) words: String,
    pub(crate) topic: Topic,
    /// Whether they answered a question on their topic, which is then not asked again.
    pub(crate) is_answer: bool,
    /// The term that they may be about. Its standard clause is withheld until they are settled.
    pub(crate) about: Option<String>,
    /// The number of the message that they are from. A value from the same message doesn't settle them.
    pub(crate) message: usize,
    /// What they may mean.
    pub(crate) guesses: Vec<Guess>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Guess {
    /// It is shown on a button.
    pub(crate) label: String,
    pub(crate) operations: Vec<Operation>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Operation {
    /// A record that isn't there yet is added.
    Set(Slot, Stated),
    Unset(Slot),
    RemoveRecord(u32),
    PutParty(usize, Party),
    SetUserSide(Side),
    SwapParties,
    AddClause(OwnClause),
    /// It holds the clause's text.
    RemoveOwnClause(String),
    /// These hold the key of a clause or a section.
    Reword(String, Stated),
    Omit(String),
    Restore(String),
    Leave(Unplaced),
    /// It takes these words off the list of the unplaced.
    Settle(String),
}

impl Slot {
    pub(crate) fn of(term: &str) -> Self {
        Self {
            record: None,
            term: term.to_owned(),
        }
    }

    pub(crate) fn within(record: u32, term: &str) -> Self {
        Self {
            record: Some(record),
            term: term.to_owned(),
        }
    }
}

impl Unplaced {
    pub(crate) fn new(words: &str, topic: Topic) -> Self {
        Self {
            words: words.to_owned(),
            topic,
            ..Self::default()
        }
    }

    /// A value settles the words that were about its term, unless they were about another record's.
    fn is_settled_by(&self, slot: &Slot) -> bool {
        let mut guessed = self.guesses.iter().flat_map(|guess| &guess.operations);
        let is_of_slot = self.guesses.is_empty()
            || guessed.any(|operation| matches!(operation, Operation::Set(own, _) if own == slot));
        self.about.as_ref() == Some(&slot.term) && is_of_slot
    }
}

impl Record {
    pub(crate) fn value(&self, term: &str) -> Option<&Value> {
        self.cells.get(term).map(|stated| &stated.value)
    }

    pub(crate) fn has(&self, term: &str) -> bool {
        self.cells.contains_key(term)
    }

    pub(crate) fn is(&self, term: &str, choice: &str) -> bool {
        self.value(term).is_some_and(|value| value.is(choice))
    }

    pub(crate) fn slots(&self) -> impl Iterator<Item = Slot> {
        self.cells.keys().map(|term| Slot::within(self.id, term))
    }
}

impl Deal {
    pub(crate) fn value(&self, term: &str) -> Option<&Value> {
        self.terms.get(term).map(|stated| &stated.value)
    }

    pub(crate) fn is(&self, term: &str, choice: &str) -> bool {
        self.value(term).is_some_and(|value| value.is(choice))
    }

    pub(crate) fn record(&self, id: u32) -> Option<&Record> {
        self.records.iter().find(|record| record.id == id)
    }

    pub(crate) fn records<'d>(&'d self, kind: &'d str) -> impl Iterator<Item = &'d Record> + Clone {
        self.records.iter().filter(move |record| record.kind == kind)
    }

    pub(crate) fn next_record_id(&self) -> u32 {
        self.records.iter().map(|record| record.id + 1).max().unwrap_or(1)
    }

    pub(crate) fn get(&self, slot: &Slot) -> Option<&Stated> {
        match slot.record {
            Some(id) => self.record(id)?.cells.get(&slot.term),
            None => self.terms.get(&slot.term),
        }
    }

    /// Gives every value, with its place.
    pub(crate) fn stated(&self) -> Vec<(Slot, &Stated)> {
        let mut all = Vec::new();
        for record in &self.records {
            all.extend(record.slots().zip(record.cells.values()));
        }
        all.extend(self.terms.iter().map(|(term, stated)| (Slot::of(term), stated)));
        all
    }

    /// Gives the values that the user may have just replaced: an open question offers another for that place alone.
    pub(crate) fn disputed(&self) -> Vec<Slot> {
        let mut disputed = Vec::new();
        // A figure beside other unplaced words, as in «если больше вагона, то по 16», is more likely a part of them.
        let is_alone = |own: &&Unplaced| {
            self.unplaced
                .iter()
                .filter(|other| other.message == own.message)
                .count()
                == 1
        };
        for unplaced in self.unplaced.iter().filter(is_alone) {
            let mut slots = BTreeSet::new();
            for operation in unplaced.guesses.iter().flat_map(|guess| &guess.operations) {
                if let Operation::Set(slot, stated) = operation
                    && unplaced.about.as_ref() == Some(&slot.term)
                    && self
                        .get(slot)
                        .is_some_and(|held| held.value != stated.value && held.message < stated.message)
                {
                    slots.insert(slot.clone());
                }
            }
            disputed.extend(slots.pop_first().filter(|_| slots.is_empty()));
        }
        disputed
    }

    /// Counts the characters of the user's own words that it holds.
    pub(crate) fn own_text_length(&self) -> usize {
        let mut texts: BTreeSet<&String> = self.stated().into_iter().map(|(_, stated)| &stated.quote).collect();
        texts.extend(self.own_clauses.iter().map(|clause| &clause.text));
        texts.extend(self.unplaced.iter().map(|unplaced| &unplaced.words));
        texts.extend(self.reworded.values().map(|own| &own.quote));
        texts.iter().map(|text| text.chars().count()).sum()
    }

    pub(crate) fn apply(&mut self, operation: Operation, profile: &Profile) {
        match operation {
            Operation::Set(slot, stated) => self.keeping_totals(|deal| deal.set(slot, stated, profile)),
            Operation::Unset(slot) => self.keeping_totals(|deal| deal.unset(&slot)),
            Operation::RemoveRecord(id) => self.keeping_totals(|deal| deal.records.retain(|record| record.id != id)),
            Operation::PutParty(index, party) => self.parties.put(index, party),
            Operation::SetUserSide(side) => self.parties.user_side = Some(side),
            Operation::SwapParties => self.parties.swap(),
            Operation::AddClause(clause) => {
                self.unplaced.retain(|unplaced| unplaced.words != clause.quote);
                self.own_clauses.retain(|old| old.text != clause.text);
                self.own_clauses.push(clause);
            }
            Operation::RemoveOwnClause(text) => self.own_clauses.retain(|clause| clause.text != text),
            Operation::Reword(key, text) => _ = self.reworded.insert(key, text),
            Operation::Omit(key) => {
                self.added.remove(&key);
                self.removed.insert(key);
            }
            Operation::Restore(key) => {
                self.removed.remove(&key);
                self.added.insert(key);
            }
            Operation::Leave(unplaced) => {
                self.unplaced.retain(|old| old.words != unplaced.words);
                self.unplaced.push(unplaced);
            }
            Operation::Settle(words) => self.unplaced.retain(|unplaced| unplaced.words != words),
        }
    }

    fn set(&mut self, slot: Slot, stated: Stated, profile: &Profile) {
        let term = profile.term(&slot.term);
        for ended in term.iter().flat_map(|term| &term.ends) {
            // «На год, до 31 декабря» says one thing twice, and both are kept.
            self.terms
                .retain(|id, old| id != ended || old.message == stated.message);
        }
        self.unplaced
            .retain(|unplaced| unplaced.message == stated.message || !unplaced.is_settled_by(&slot));
        let Some(id) = slot.record else {
            if slot.term == "prepayment" {
                self.records.retain(|record| !record.is("pay.kind", "advance"));
            }
            if slot.term == "liability" {
                self.records
                    .retain(|record| record.kind != "sanction" || shares_message(record, &stated));
            }
            self.terms.insert(slot.term, stated);
            return;
        };
        if slot.term == "pay.kind" && stated.value.is("advance") {
            self.terms.remove("prepayment");
        }
        if self.record(id).is_none() {
            self.records.push(Record {
                id,
                kind: record_kind(&slot.term).unwrap_or_default().to_owned(),
                cells: BTreeMap::new(),
            });
        }
        for record in self.records.iter_mut().filter(|record| record.id == id) {
            let is_rival = |other: &String| {
                term.zip(profile.term(other))
                    .is_some_and(|(own, other)| own.excludes(other))
            };
            record.cells.retain(|other, _| !is_rival(other));
            record.cells.insert(slot.term.clone(), stated.clone());
        }
    }

    fn unset(&mut self, slot: &Slot) {
        if slot.record.is_none() {
            self.terms.remove(&slot.term);
        }
        for record in self.records.iter_mut().filter(|record| Some(record.id) == slot.record) {
            record.cells.remove(&slot.term);
        }
        self.records.retain(|record| !record.cells.is_empty());
    }

    /// A stated figure that only repeated the arithmetic goes when the arithmetic changes, so that it follows.
    fn keeping_totals(&mut self, change: impl FnOnce(&mut Self)) {
        let sum_of_items = arithmetic::sum_of_items(self);
        let total = arithmetic::total(self);
        let were_payments_whole = arithmetic::unpaid(self) == Some(0);
        change(self);
        let stated = self.value("price").and_then(Value::money);
        if stated.is_some() && stated == sum_of_items && arithmetic::sum_of_items(self) != sum_of_items {
            self.terms.remove("price");
        }
        if were_payments_whole && arithmetic::total(self) != total {
            for record in self.records.iter_mut().filter(|record| record.is("pay.kind", "rest")) {
                record
                    .cells
                    .retain(|term, stated| term != "pay.amount" || stated.value.money().is_none());
            }
        }
    }

    /// Gives the user's words that cover a field. There are none if it is still open.
    pub(crate) fn quotes(&self, field: &Field, profile: &Profile) -> Vec<&str> {
        let mut quotes = Vec::new();
        if field.kind == Kind::Parties {
            let parties = self.parties.named.iter().filter(|_| self.parties.are_known());
            return parties.map(|party| party.quote.as_str()).collect();
        }
        for (slot, stated) in self.stated() {
            if profile.settles(&slot.term, field) && !quotes.contains(&stated.quote.as_str()) {
                quotes.push(&stated.quote);
            }
        }
        let topic = profile.topic_of(field);
        let answers = self
            .unplaced
            .iter()
            .filter(|unplaced| unplaced.is_answer && unplaced.topic == topic);
        quotes.extend(answers.map(|unplaced| unplaced.words.as_str()));
        let clauses = self
            .own_clauses
            .iter()
            .filter(|clause| clause.topic == topic && topic != Topic::Misc);
        quotes.extend(clauses.map(|clause| clause.quote.as_str()));
        quotes
    }

    pub(crate) fn covers(&self, field: &Field, profile: &Profile) -> bool {
        !self.quotes(field, profile).is_empty()
    }
}

fn shares_message(record: &Record, stated: &Stated) -> bool {
    record.cells.values().any(|cell| cell.message == stated.message)
}
