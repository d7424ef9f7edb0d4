//! Edits that name what they change by its old value, by its size, or by its name.

use sufler_domain::{Message, message};
use sufler_lang::{Word, words};

use super::{
    Reader, Span,
    descriptions::is_within,
    statements::{Statement, shifted},
    values::{self, Setting},
};
use crate::{
    MESSAGES, arithmetic,
    assemble::{Contract, Placed, Source},
    deal::{Guess, Operation, Slot, Unplaced},
    profile::Section,
    rows,
    term::{Topic, ValueType},
    value::Value,
    vocabulary::Cue,
};

const MAX_GUESSES: usize = 4;

impl<'a> Reader<'a> {
    /// In «не 90, а 110 тысяч», the new value goes where the old one is. An old value with no new one is removed.
    pub(super) fn read_replacements(&mut self) {
        for old in self.take(|span| span.is_old) {
            let is_like = |span: &Span| {
                span.role == old.role
                    || is_vague(span) && old.term().is_empty()
                    || is_vague(&old) && self.is_figure(span)
            };
            let rivals = self.spans.iter().enumerate().filter(|(_, span)| is_like(span));
            let new = rivals
                .min_by_key(|(_, span)| span.bytes.start.abs_diff(old.bytes.start))
                .map(|(index, _)| index);
            let Some(slot) = self.slot_holding(&old) else {
                if let Some(new) = new {
                    self.replace_in_description(&old, new);
                }
                continue;
            };
            match (new, slot.record) {
                (Some(new), _) => self.replace(slot, new),
                (None, Some(record)) if slot.term == "item.name" || slot.term == "pay.kind" => {
                    self.perform(Operation::RemoveRecord(record))
                }
                // «Не аванс, а после акта» may deny a choice that nothing of its own kind replaces.
                (None, _) => self.perform(Operation::Unset(slot)),
            }
        }
        for span in self.take(|span| span.role == "figure") {
            self.place_figure(&span);
        }
    }

    /// «Не 54, а 57 кв. м» may correct a figure that is only a part of a description.
    fn replace_in_description(&mut self, old: &Span, new: usize) {
        let number_in = |text: &str| {
            words(text)
                .into_iter()
                .find(Word::is_number)
                .map(|word| text[word.span].to_owned())
        };
        let span = self.spans[new].clone();
        let (Some(from), Some(to)) = (number_in(&old.text), number_in(&span.text)) else {
            return;
        };
        let mut changes = Vec::new();
        for (slot, stated) in self.context.deal.stated() {
            let Value::Words(text) = &stated.value else { continue };
            for word in words(text).iter().filter(|word| text[word.span.clone()] == from) {
                let mut changed = text.clone();
                changed.replace_range(word.span.clone(), &to);
                let quote = self.tagged.quote(&span.bytes);
                changes.push(Operation::Set(
                    slot.clone(),
                    self.context.stated(Value::Words(changed), quote),
                ));
            }
        }
        if let Some(change) = changes.pop().filter(|_| changes.is_empty()) {
            self.spans.remove(new);
            self.perform(change);
        }
    }

    fn is_figure(&self, span: &Span) -> bool {
        let term = self.context.profile.term_for(&span.role);
        span.term().is_empty()
            && term.is_some_and(|term| !term.value_type.is_worded() && term.value_type != ValueType::Unit)
    }

    /// Finds the one value of the deal that a span repeats. Its own term is tried before any other.
    pub(super) fn slot_holding(&self, old: &Span) -> Option<Slot> {
        let own = self.context.profile.term_for(&old.role).map(|term| term.id.as_str());
        let mut slots = Vec::new();
        for (slot, stated) in self.deal.stated() {
            let Some(term) = self.context.profile.term(&slot.term) else {
                continue;
            };
            let is_own = own == Some(&slot.term);
            let is_same = match (
                self.value_of(
                    &Span {
                        shift: None,
                        ..old.clone()
                    },
                    term,
                    Some(&stated.value),
                ),
                &stated.value,
            ) {
                (Some(Value::Words(said)), Value::Words(held) | Value::Text(held)) => is_own && is_within(&said, held),
                (Some(said), held) => said == *held && (is_own || held.is_figure()),
                _ => false,
            };
            if is_same {
                slots.push((is_own, slot));
            }
        }
        if slots.iter().any(|(is_own, _)| *is_own) {
            slots.retain(|(is_own, _)| *is_own);
        }
        // «Курток 85, а не 70» says which of two equal figures is meant.
        let said = words(&self.tagged.text);
        let is_named = |(_, slot): &(bool, Slot)| {
            let name = slot
                .record
                .and_then(|id| self.deal.record(id)?.value("item.name")?.text());
            name.is_some_and(|name| overlap(&words(name), &said) > 0)
        };
        if slots.iter().any(is_named) {
            slots.retain(is_named);
        }
        slots.pop().filter(|_| slots.is_empty()).map(|(_, slot)| slot)
    }

    fn replace(&mut self, slot: Slot, new: usize) {
        let span = self.spans[new].clone();
        let old = self.deal.get(&slot).map(|stated| &stated.value);
        let term = self.context.profile.term(&slot.term);
        let is_meant = is_vague(&span)
            || self
                .context
                .profile
                .term_for(&span.role)
                .is_some_and(|own| own.id == slot.term);
        if let Some(value) = term
            .filter(|_| is_meant)
            .and_then(|term| self.value_of(&span, term, old))
        {
            self.spans.remove(new);
            self.perform(Operation::Set(
                slot,
                self.context.stated(value, self.tagged.quote(&span.bytes)),
            ));
        }
    }

    /// A figure with no role is offered for each value of the deal that it could replace, the nearest first.
    fn place_figure(&mut self, span: &Span) {
        let quote = self.tagged.quote(&span.bytes);
        let mut guesses = Vec::new();
        for (slot, stated) in self
            .deal
            .stated()
            .into_iter()
            .filter(|(_, stated)| stated.value.is_figure())
        {
            let value = self
                .context
                .profile
                .term(&slot.term)
                .and_then(|term| self.value_of(span, term, Some(&stated.value)));
            let Some(value) =
                value.filter(|value| std::mem::discriminant(value) == std::mem::discriminant(&stated.value))
            else {
                continue;
            };
            guesses.push((remoteness(&value, &stated.value), self.guess(slot, value, quote)));
        }
        guesses.sort_by(|a, b| a.0.total_cmp(&b.0));
        let guesses = guesses.into_iter().map(|(_, guess)| guess).take(MAX_GUESSES).collect();
        self.leave(Unplaced {
            guesses,
            ..Unplaced::new(quote, Topic::Misc)
        });
    }

    fn guess(&self, slot: Slot, value: Value, quote: &str) -> Guess {
        let language = self.context.language;
        let term = rows::label(&slot, &self.deal, self.context.profile, language);
        Guess {
            label: message!(MESSAGES, "term_with_value", term, value = value.in_short()).text(language),
            operations: vec![Operation::Set(slot, self.context.stated(value, quote))],
        }
    }

    /// «Поменяй цену на 21 рубль» means an item's price if it is nearer to that than to the total.
    pub(super) fn set_price_of_item(&mut self, statement: &Statement<'_>) -> bool {
        let is_earlier = |slot: &Slot| self.context.deal.get(slot).is_some();
        let prices = self
            .deal
            .records("item")
            .map(|item| Slot::within(item.id, "item.price"))
            .filter(is_earlier);
        let total = arithmetic::total(&self.deal).map(Value::Money);
        let says_items = self
            .tagged
            .spans
            .iter()
            .any(|span| span.role == "item.price" || span.role == "item.quantity");
        if statement.term.id != "price" || says_items {
            return false;
        }
        let quote = self.tagged.quote(&statement.span.bytes);
        let setting = Setting {
            today: self.context.today,
            earliest: self.context.today,
            old: None,
        };
        let Some(said) = values::parse(&statement.span.text, statement.term, setting) else {
            return false;
        };
        let said_words = words(quote);
        let names = |slot: &Slot| {
            let name = slot
                .record
                .and_then(|id| self.deal.record(id)?.value("item.name")?.text());
            name.is_some_and(|name| overlap(&words(name), &said_words) > 0)
        };
        let mut prices: Vec<Slot> = prices.collect();
        if prices.iter().any(names) {
            prices.retain(names);
        }
        let mut guesses = Vec::new();
        for slot in prices {
            let Some(old) = self.deal.get(&slot).map(|stated| &stated.value) else {
                continue;
            };
            let said = self.scaled(said.clone(), &statement.span, Some(old));
            let is_nearer = total
                .as_ref()
                .is_none_or(|total| remoteness(&said, old) < remoteness(&said, total));
            let value = match statement.span.shift {
                Some(sign) => shifted(old, &said, sign),
                None => Some(said),
            };
            guesses.extend(value.filter(|_| is_nearer).map(|value| self.guess(slot, value, quote)));
        }
        match guesses.len() {
            0 if statement.span.shift.is_none() || self.deal.value("price").is_some() => return false,
            1 => {
                self.take_stretch(self.tagged.clauses[self.tagged.clause_index(statement.span.bytes.start)].clone());
                guesses
                    .remove(0)
                    .operations
                    .into_iter()
                    .for_each(|operation| self.perform(operation));
            }
            _ => self.leave(Unplaced {
                guesses,
                ..Unplaced::new(quote, Topic::Price)
            }),
        }
        true
    }

    pub(super) fn read_removals(&mut self) {
        for span in self.take(|span| span.role == "remove" || span.role == "add") {
            let named = words(&span.text);
            let done = if span.role == "remove" {
                self.remove(&named)
            } else {
                self.restore(&named)
            };
            match done {
                Ok(operations) if operations.is_empty() => {
                    self.leave(Unplaced::new(self.tagged.quote(&span.bytes), Topic::Misc))
                }
                Ok(operations) => operations.into_iter().for_each(|operation| self.perform(operation)),
                Err(remark) => self.heard.remarks.push(remark),
            }
        }
    }

    fn remove(&self, named: &[Word]) -> Result<Vec<Operation>, Message> {
        let not_found = || message!(MESSAGES, "removal_not_found");
        let number = named
            .iter()
            .find(|word| word.form.starts_with(|letter: char| letter.is_ascii_digit()));
        let names_section = Cue::Section.occur_in(named);
        if let Some(number) = number.filter(|_| names_section || Cue::Clause.occur_in(named) || named.len() == 1) {
            let contract = self.context.contract.ok_or_else(not_found)?;
            return match (
                contract.clause(&number.form),
                contract.clause(&format!("{}.1", number.form)),
            ) {
                (Some(clause), _) => removal_of_clause(clause),
                (_, Some(first)) => removal_of_section(first.section, contract),
                _ => Err(not_found()),
            };
        }
        let of_terms = self.removal_of_terms(named);
        if !names_section && !of_terms.is_empty() {
            return Ok(of_terms);
        }
        let Some(contract) = self.context.contract else {
            return Ok(Vec::new());
        };
        let own = contract
            .clauses
            .iter()
            .find(|clause| matches!(&clause.source, Source::Own(own) if overlap(&words(&own.text), named) > 0));
        match (own.filter(|_| !names_section), self.section_named(named)) {
            (Some(clause), _) => removal_of_clause(clause),
            (_, Some(section)) if contract.has_section(&section.id) => removal_of_section(section, contract),
            _ => Err(not_found()),
        }
    }

    /// Finds the values that some words name: by a term's words, by a choice, or by a description.
    fn removal_of_terms(&self, named: &[Word]) -> Vec<Operation> {
        let mut found = Vec::new();
        for (slot, stated) in self.deal.stated() {
            let Some(term) = self.context.profile.term(&slot.term) else {
                continue;
            };
            let label = words(&term.label);
            let by_name = usize::from(term.words.occur_in(named) || overlap(&label, named) >= label.len().min(2));
            let by_value = match &stated.value {
                Value::Choice(choice) => term
                    .choices
                    .get(choice)
                    .map_or(0, |phrase| overlap(&words(phrase), named)),
                other => other.text().map_or(0, |text| overlap(&words(text), named)),
            };
            let score = if term.identifies {
                2 * by_value + by_name
            } else {
                2 * by_name
            };
            let takes_record = term.identifies || term.settles;
            match slot.record {
                Some(record) if takes_record => found.push((score, Operation::RemoveRecord(record))),
                _ => found.push((score, Operation::Unset(slot))),
            }
        }
        for unplaced in &self.deal.unplaced {
            found.push((
                overlap(&words(&unplaced.words), named),
                Operation::Settle(unplaced.words.clone()),
            ));
        }
        let best = found.iter().map(|(score, _)| *score).max().unwrap_or_default().max(1);
        found
            .into_iter()
            .filter(|(score, _)| *score == best)
            .map(|(_, operation)| operation)
            .collect()
    }

    fn restore(&self, named: &[Word]) -> Result<Vec<Operation>, Message> {
        let Some(section) = self.section_named(named) else {
            return Ok(Vec::new());
        };
        let keys = section.clauses.iter().map(|clause| Source::Clause(clause, None).key());
        let mut operations: Vec<Operation> = keys
            .filter(|key| self.deal.removed.contains(key))
            .map(Operation::Restore)
            .collect();
        if operations.is_empty()
            && self
                .context
                .contract
                .is_some_and(|contract| contract.has_section(&section.id))
        {
            return Err(message!(MESSAGES, "section_is_there", title = section.title));
        }
        operations.push(Operation::Restore(section.id.clone()));
        Ok(operations)
    }

    pub(super) fn section_named(&self, named: &[Word]) -> Option<&'a Section> {
        let score =
            |section: &Section| 2 * overlap(&words(&section.title), named) + section.words.matches(named).count();
        let sections = self
            .context
            .profile
            .sections
            .iter()
            .filter(|section| score(section) > 0);
        sections.max_by_key(|section| (score(section), !section.mandatory))
    }
}

/// The terms that a clause expresses go with it.
pub(crate) fn removal_of_clause(clause: &Placed<'_>) -> Result<Vec<Operation>, Message> {
    let mut operations: Vec<Operation> = clause.written.expressed.iter().cloned().map(Operation::Unset).collect();
    match &clause.source {
        Source::Clause(own, None) if own.core => return Err(message!(MESSAGES, "clause_is_core")),
        Source::Clause(_, Some(record)) => operations.push(Operation::RemoveRecord(*record)),
        Source::Own(own) => operations.push(Operation::RemoveOwnClause(own.text.clone())),
        source => operations.push(Operation::Omit(source.key())),
    }
    Ok(operations)
}

pub(crate) fn removal_of_section(section: &Section, contract: &Contract<'_>) -> Result<Vec<Operation>, Message> {
    if section.mandatory {
        return Err(message!(MESSAGES, "section_is_mandatory", title = section.title));
    }
    let mut operations = vec![Operation::Omit(section.id.clone())];
    for clause in contract.clauses.iter().filter(|clause| clause.section.id == section.id) {
        let of_terms = removal_of_clause(clause).unwrap_or_default().into_iter();
        operations.extend(of_terms.filter(|operation| !matches!(operation, Operation::Omit(_))));
    }
    Ok(operations)
}

/// «Цена» may be said of any sum in a deal.
fn is_vague(span: &Span) -> bool {
    span.role == "figure" || span.role == "price"
}

fn remoteness(a: &Value, b: &Value) -> f64 {
    a.number().zip(b.number()).map_or(0.0, |(a, b)| (a / b).ln().abs())
}

/// Counts the telling words of a name that are among some others.
pub(super) fn overlap(own: &[Word], named: &[Word]) -> usize {
    let is_telling = |word: &&Word| {
        word.is_content()
            && !word.is_number()
            && ![Cue::Section, Cue::Clause, Cue::Contract]
                .iter()
                .any(|cue| cue.hold(word))
    };
    named
        .iter()
        .filter(is_telling)
        .filter(|word| own.iter().any(|own| own.is_kin_of(word)))
        .count()
}
