//! The word lists of `data/words.toml`.

use std::{collections::HashSet, sync::LazyLock};

use serde::Deserialize;
use sufler_lang::fold;

pub static VOCABULARY: LazyLock<Vocabulary> =
    LazyLock::new(|| toml::from_str(include_str!("../data/words.toml")).expect("the built-in words are valid"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Vocabulary {
    pub ordinal: WordList,
    pub code: WordList,
    pub name: WordList,
    pub kind: WordList,
    pub unit: WordList,
    pub currency: WordList,
    pub price: WordList,
    pub money: WordList,
    pub wholesale: WordList,
    pub private: WordList,
    pub own_cost: WordList,
    pub supply: WordList,
    pub stock: WordList,
    pub duration: WordList,
    pub address: WordList,
    pub description: WordList,
    pub measure: WordList,
    pub question: WordList,
    pub answer: WordList,
    pub how_much: WordList,
    pub total: WordList,
    pub unpriced: WordList,
    pub free: WordList,
    pub closed: WordList,
    pub from: WordList,
    pub up_to: WordList,
    pub per: WordList,
    pub(crate) onwards: WordList,
    pub(crate) range_start: WordList,
    pub(crate) range_end: WordList,
    pub(crate) by: WordList,
    pub(crate) thousand: WordList,
    pub(crate) negation: WordList,
    pub(crate) numeral_endings: WordList,
    pub(crate) numeral_nouns: WordList,
    pub(crate) numeral_prefixes: Vec<String>,
    weekdays: [WordList; 7],
    working_days: WordList,
    weekend: WordList,
    currencies: Vec<(String, WordList)>,
    counts: Vec<String>,
    units: Vec<(String, f64, WordList)>,
    pub(crate) counted: Vec<[String; 3]>,
    pub(crate) spellings: Vec<(String, String)>,
}

#[derive(Deserialize)]
#[serde(from = "String")]
pub struct WordList {
    forms: HashSet<String>,
    starts: Vec<String>,
}

impl From<String> for WordList {
    fn from(text: String) -> Self {
        let mut forms = HashSet::new();
        let mut starts = Vec::new();
        for entry in text.split_whitespace() {
            if let Some(start) = entry.strip_suffix('*') {
                starts.push(start.to_owned());
            } else {
                forms.insert(entry.to_owned());
            }
        }
        Self { forms, starts }
    }
}

impl WordList {
    /// `form` is folded.
    pub fn has(&self, form: &str) -> bool {
        self.forms.contains(form) || self.starts.iter().any(|start| form.starts_with(start))
    }

    pub fn is_in(&self, text: &str) -> bool {
        forms(&fold(text)).any(|form| self.has(form))
    }

    /// Tells whether a text's first word is in the list.
    pub fn starts(&self, text: &str) -> bool {
        forms(&fold(text)).next().is_some_and(|form| self.has(form))
    }

    /// Tells whether a text has words, and all of them are in the list.
    pub fn is_all_of(&self, text: &str) -> bool {
        let text = fold(text);
        forms(&text).next().is_some() && forms(&text).all(|form| self.has(form))
    }
}

pub(crate) const SIGNS: [char; 9] = ['₽', '$', '€', '£', '₸', '₴', '%', '№', '#'];

pub(crate) fn is_letter(letter: char) -> bool {
    letter.is_alphabetic() || matches!(letter, '²' | '³') || SIGNS.contains(&letter)
}

/// Gives the words and signs of a text, without its figures.
pub(crate) fn forms(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter| !is_letter(letter)).filter(|form| !form.is_empty())
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Unit {
    /// What it measures, such as `length`.
    pub kind: &'static str,
    pub size: f64,
}

impl Unit {
    pub const MONEY: Self = Self {
        kind: "money",
        size: 1.0,
    };
    pub(crate) const PIECE: Self = Self {
        kind: "pieces",
        size: 1.0,
    };
    /// A time of day, in hours since midnight.
    pub const CLOCK: Self = Self {
        kind: "clock",
        size: 1.0,
    };

    /// A day of the year, as its month times 100 plus its day.
    pub const DATE: Self = Self {
        kind: "date",
        size: 1.0,
    };

    /// Gives how much the values of a unit that goes round grow in one round.
    pub(crate) fn period(self) -> Option<f64> {
        [(Self::CLOCK, 24.0), (Self::DATE, 1200.0)]
            .into_iter()
            .find(|(unit, _)| *unit == self)
            .map(|(_, period)| period)
    }

    pub fn counts_things(self) -> bool {
        VOCABULARY.counts.iter().any(|kind| kind == self.kind)
    }
}

impl Vocabulary {
    /// Gives the sign of the currency that a folded word names.
    pub fn currency_sign(&'static self, form: &str) -> Option<&'static str> {
        let found = self.currencies.iter().find(|(_, names)| names.has(form));
        found.map(|(sign, _)| sign.as_str())
    }

    /// Gives the sign of the first currency that a text names.
    pub fn currency_in(&'static self, text: &str) -> Option<&'static str> {
        forms(&fold(text)).find_map(|form| self.currency_sign(form))
    }

    pub fn unit_named(&'static self, form: &str) -> Option<Unit> {
        let (kind, size, _) = self.units.iter().find(|(.., names)| names.has(form))?;
        Some(Unit { kind, size: *size })
    }

    /// Gives the days that a folded word names, with Monday as the lowest bit.
    pub(crate) fn days_named(&self, form: &str) -> Option<u8> {
        if self.working_days.has(form) {
            return Some(0b001_1111);
        }
        if self.weekend.has(form) {
            return Some(0b110_0000);
        }
        self.weekdays.iter().position(|day| day.has(form)).map(|day| 1 << day)
    }
}
