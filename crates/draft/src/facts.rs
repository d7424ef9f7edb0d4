//! What the user has said of the deal. The contract is a function of this, the profile and the style.

use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use crate::{
    legal::Period,
    parties::Parties,
    profile::{Field, Kind},
};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Facts {
    /// In place of the profile's.
    pub(crate) title: Option<String>,
    pub(crate) parties: Parties,
    /// By a term's name, or by a blank's label.
    pub(crate) terms: BTreeMap<String, Term>,
    pub(crate) notes: Vec<Note>,
    /// Ids of sections and clauses.
    pub(crate) removed: BTreeSet<String>,
    pub(crate) added: BTreeSet<String>,
    /// The user's own wording of a clause, by its id.
    pub(crate) reworded: BTreeMap<String, String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Term {
    pub(crate) value: Value,
    /// The user's words that gave it.
    pub(crate) quote: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Value {
    /// One of a fixed few, which picks a clause.
    Choice(String),
    /// Fit for a contract as it stands.
    Text(String),
    /// The user's own, to be reviewed.
    Words(String),
    Period(Period),
    Date(Date),
}

/// A condition that fits no clause of the library.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Note {
    pub(crate) field: Option<String>,
    pub(crate) quote: String,
    /// Where it goes, if not beside its field.
    #[serde(default)]
    pub(crate) section: Option<String>,
    /// Whether it is all that was said of its field.
    #[serde(default)]
    pub(crate) settles: bool,
    /// A model's clauses for it.
    #[serde(default)]
    pub(crate) clauses: Vec<String>,
}

/// Giving the first term of a row takes back the others.
const RIVALS: &[(&str, &[&str])] = &[
    ("end", &["duration", "indefinite"]),
    ("duration", &["end", "indefinite"]),
    ("indefinite", &["end", "duration"]),
    ("pricing", &["price_unit", "price"]),
    ("payment", &["advance", "deferral"]),
    ("deferral", &["payday"]),
    ("payday", &["deferral"]),
    ("penalty", &["liability"]),
    ("fine", &["liability"]),
    ("liability", &["penalty", "fine"]),
    ("notice", &["termination"]),
    ("termination", &["notice"]),
    ("rate", &["interest"]),
    ("interest", &["rate"]),
];

impl Note {
    pub(crate) fn new(field: Option<&Field>, quote: &str) -> Self {
        Self {
            field: field.map(|field| field.id.clone()),
            quote: quote.into(),
            section: None,
            settles: false,
            clauses: Vec::new(),
        }
    }
}

impl Facts {
    pub(crate) fn value(&self, term: &str) -> Option<&Value> {
        self.terms.get(term).map(|term| &term.value)
    }

    /// How many characters of the user's own words it holds.
    pub(crate) fn own_text_length(&self) -> usize {
        let notes = self.notes.iter().map(|note| &note.quote);
        let quotes: BTreeSet<_> = self
            .terms
            .values()
            .map(|term| &term.quote)
            .chain(notes)
            .chain(self.reworded.values())
            .collect();
        quotes.iter().map(|quote| quote.chars().count()).sum()
    }

    /// Takes in the terms of one message. What they replace goes, and so do the notes that repeated it.
    pub(crate) fn update(&mut self, terms: BTreeMap<String, Term>) {
        for name in terms.keys() {
            let rivals = RIVALS
                .iter()
                .filter(|(own, _)| own == name)
                .flat_map(|(_, rivals)| rivals.iter().copied());
            rivals.chain([name.as_str()]).for_each(|stale| self.forget(stale));
        }
        self.terms.extend(terms);
    }

    pub(crate) fn forget(&mut self, term: &str) {
        if let Some(old) = self.terms.remove(term) {
            let repeats = |note: &Note| {
                note.quote.contains(&old.quote)
                    || old.quote.contains(&note.quote) && note.quote.contains(|c: char| c.is_ascii_digit())
            };
            self.notes.retain(|note| !repeats(note));
        }
    }

    /// Forgets all that rests on these words.
    pub(crate) fn drop_quote(&mut self, quote: &str) {
        let had_note = self.notes.extract_if(.., |note| note.quote == quote).count() > 0;
        self.terms.retain(|_, term| had_note || term.quote != quote);
    }

    pub(crate) fn covers(&self, field: &Field) -> bool {
        match field.kind {
            Kind::Parties => self.parties.are_known(),
            _ => {
                field.key_terms().any(|term| self.terms.contains_key(term))
                    || self
                        .notes
                        .iter()
                        .any(|note| note.settles && note.field.as_ref() == Some(&field.id))
            }
        }
    }

    /// The user's words that a field's value rests on.
    pub(crate) fn quotes(&self, field: &Field) -> Vec<&str> {
        let terms = field
            .terms()
            .filter_map(|term| self.terms.get(term))
            .map(|term| &term.quote);
        let notes = self
            .notes
            .iter()
            .filter(|note| note.field.as_ref() == Some(&field.id))
            .map(|note| &note.quote);
        let parties = self
            .parties
            .named
            .iter()
            .filter(|_| field.kind == Kind::Parties)
            .map(|party| &party.quote);
        let mut seen = BTreeSet::new();
        parties
            .chain(terms)
            .chain(notes)
            .map(String::as_str)
            .filter(|quote| seen.insert(*quote))
            .collect()
    }
}
