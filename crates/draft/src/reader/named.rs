//! Values that a message gives by name: a dictated clause, a blank by its label, and a term that a type's file declares.

use std::{ops::Range, sync::LazyLock};

use regex::Regex;
use sufler_domain::message;
use sufler_lang::{Word, capitalised, words};

use super::{
    Reader,
    edits::overlap,
    values::{self, Setting},
};
use crate::{
    MESSAGES,
    assemble::Source,
    deal::{Operation, OwnClause, Slot},
    profile::Kind,
    template::Part,
    term::{COMMON_TERMS, Term, Topic, ValueType},
    value::Value,
    vocabulary::WORDS,
};

static NEW_CLAUSE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&WORDS.dictation.new_clause).expect("the pattern is valid"));
static REWORDING: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&WORDS.dictation.rewording).expect("the pattern is valid"));

/// A clause whose spans are all of these roles has nothing that a blank's label would take from a term.
const LOOSE_ROLES: [&str; 5] = ["setting.name", "setting.value", "other", "item.detail", "figure"];

fn unquoted(text: &str) -> String {
    let text = text.trim().trim_end_matches('.');
    let inner = text
        .strip_prefix(['«', '"'])
        .and_then(|rest| rest.strip_suffix(['»', '"']));
    capitalised(inner.unwrap_or(text).trim_end_matches('.'))
}

impl Reader<'_> {
    /// Tells whether the whole message is a clause's text.
    pub(super) fn read_dictation(&mut self) -> bool {
        let Some(contract) = self.context.contract else {
            return false;
        };
        let text = &self.tagged.text;
        let (wording, section) = if let Some(parts) = REWORDING.captures(text) {
            let Some(clause) = contract.clause(&parts["number"]) else {
                self.heard.remarks.push(message!(
                    MESSAGES,
                    "clause_not_found",
                    number = parts["number"].to_owned()
                ));
                return true;
            };
            let Source::Own(own) = &clause.source else {
                let wording = unquoted(&parts["text"]);
                let stated = self.context.stated(Value::Words(wording.clone()), &wording);
                self.perform(Operation::Reword(clause.source.key(), stated));
                return true;
            };
            self.perform(Operation::RemoveOwnClause(own.text.clone()));
            (unquoted(&parts["text"]), Some(clause.section))
        } else if let Some(parts) = NEW_CLAUSE.captures(text) {
            (unquoted(&parts["text"]), self.section_named(&words(&parts["text"])))
        } else {
            return false;
        };
        let own = words(&wording);
        for unplaced in &self.context.deal.unplaced {
            let said = words(&unplaced.words);
            if 2 * overlap(&own, &said) > said.iter().filter(|word| word.is_subject()).count() {
                self.perform(Operation::Settle(unplaced.words.clone()));
            }
        }
        self.perform(Operation::AddClause(OwnClause {
            text: format!("{wording}."),
            quote: wording,
            section: section.map(|section| section.id.clone()),
            topic: Topic::Misc,
            is_by_model: false,
        }));
        true
    }

    pub(super) fn read_named_values(&mut self) {
        let profile = self.context.profile;
        let blanks = self.blanks();
        for clause in &self.tagged.clauses {
            let mut spans = self.spans.iter().filter(|span| clause.contains(&span.bytes.start));
            let is_loose = spans.all(|span| LOOSE_ROLES.contains(&span.role.as_str()));
            let own = profile
                .terms
                .iter()
                .filter(|term| COMMON_TERMS.iter().all(|common| common.id != term.id));
            let said = words(&self.tagged.text[clause.clone()]);
            let named = own
                .chain(blanks.iter().filter(|_| is_loose))
                .filter_map(|term| Some((term, name_in(term, &said)?)));
            let Some((term, name)) = named.max_by_key(|(_, name)| name.len()) else {
                continue;
            };
            if let Some(value) = self.value_after(term, clause, &said, name.end) {
                let stated = self.context.stated(value, &self.tagged.text[clause.clone()]);
                let slot = match crate::term::record_kind(&term.id).filter(|_| profile.term(&term.id).is_some()) {
                    Some(_) => Slot::within(self.deal.next_record_id(), &term.id),
                    None => Slot::of(&term.id),
                };
                self.perform(Operation::Set(slot, stated));
                self.take_stretch(clause.clone());
            }
        }
        self.read_own_fields();
    }

    /// Gives the type's blanks as terms. One whose default is a period takes a period.
    fn blanks(&self) -> Vec<Term> {
        let mut blanks = Vec::new();
        for part in self.context.profile.clauses().flat_map(|clause| clause.text.parts()) {
            if let Part::Blank { label, default } = part {
                let is_period = default
                    .as_ref()
                    .is_some_and(|default| crate::legal::in_short(default) != *default);
                blanks.push(Term {
                    id: label.clone(),
                    label: label.clone(),
                    value_type: if is_period { ValueType::Period } else { ValueType::Text },
                    ..Term::default()
                });
            }
        }
        blanks
    }

    fn value_after(&self, term: &Term, clause: &Range<usize>, said: &[Word], name_end: usize) -> Option<Value> {
        if term.value_type.is_choice() {
            let scores = term.choices.iter().map(|(choice, phrase)| {
                let own = words(phrase);
                let is_denied = |words: &[Word]| words.iter().any(Word::is_negation);
                (
                    usize::from(is_denied(&own) == is_denied(said)) * overlap(&own, said),
                    choice,
                )
            });
            return scores
                .max()
                .filter(|(score, _)| *score > 0)
                .map(|(_, choice)| Value::choice(choice));
        }
        let given = self
            .spans
            .iter()
            .find(|span| span.role == "setting.value" && clause.contains(&span.bytes.start));
        let rest = &self.tagged.text[clause.start + said.get(name_end)?.span.start..clause.end];
        let setting = Setting {
            today: self.context.today,
            earliest: self.context.today,
            old: self.deal.value(&term.id),
        };
        values::parse(given.map_or(rest, |span| &span.text), term, setting)
    }

    /// A type may ask for several descriptions. The examples in its file tell which of them some words answer.
    fn read_own_fields(&mut self) {
        let profile = self.context.profile;
        let is_own = |id: &String| {
            profile
                .field(id)
                .is_some_and(|field| field.kind.is_worded() && field.kind != Kind::Workplace)
                && profile.terms.iter().any(|term| term.id == *id)
        };
        if !self.context.asked.iter().any(is_own) {
            return;
        }
        for clause in &self.tagged.clauses {
            let within = |span: &&super::Span| clause.contains(&span.bytes.start);
            let is_described = |span: &super::Span| {
                LOOSE_ROLES.contains(&span.role.as_str())
                    || profile.term(&span.role).is_some_and(|term| term.value_type.is_worded())
            };
            let text = &self.tagged.text[clause.clone()];
            let field = self
                .context
                .catalog
                .likeliest_field(profile, self.context.asked, text)
                .filter(|id| is_own(id));
            let (Some(id), true) = (field, self.spans.iter().filter(within).all(is_described)) else {
                continue;
            };
            let earlier = self
                .deal
                .terms
                .get(id)
                .filter(|old| old.message == self.context.message)
                .and_then(|old| old.value.text());
            let value = Value::Words(earlier.map_or(text.to_owned(), |earlier| format!("{earlier}, {text}")));
            self.perform(Operation::Set(Slot::of(id), self.context.stated(value, text)));
            self.take_stretch(clause.clone());
        }
    }
}

/// Finds the words that name a term: one of its patterns, or the first two telling words of its label and any after.
fn name_in(term: &Term, said: &[Word]) -> Option<Range<usize>> {
    if let Some(places) = term.words.matches(said).next() {
        return Some(*places.first()?..places.last()? + 1);
    }
    let label: Vec<Word> = words(&term.label).into_iter().filter(Word::is_content).collect();
    let places = label
        .iter()
        .map_while(|word| said.iter().position(|own| own.resembles(word)));
    let places: Vec<usize> = places.collect();
    (places.len() >= label.len().min(2) && places.is_sorted()).then_some(*places.first()?..places.last()? + 1)
}
