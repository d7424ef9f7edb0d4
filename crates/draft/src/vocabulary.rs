//! The words of deals that are not learnt, from `data/vocabulary.toml`.

use std::{
    collections::{BTreeMap, HashMap},
    fmt::Display,
    sync::LazyLock,
};

use serde::Deserialize;
use sufler_lang::{Pattern, Word};

use crate::{legal::Period, parties::Detail};

pub(crate) static WORDS: LazyLock<Words> = LazyLock::new(|| {
    toml::from_str(include_str!("../data/vocabulary.toml")).expect("the built-in vocabulary is valid")
});

#[derive(Deserialize)]
pub(crate) struct Words {
    cues: HashMap<Cue, Patterns>,
    pub(crate) forms: BTreeMap<String, LegalForm>,
    pub(crate) units: BTreeMap<String, UnitOfMeasure>,
    pub(crate) fractions: BTreeMap<String, f64>,
    pub(crate) plain_words: BTreeMap<String, String>,
    phrases: HashMap<String, String>,
    pub(crate) labels: HashMap<String, String>,
    pub(crate) details: BTreeMap<Detail, [String; 2]>,
    pub(crate) dictation: Dictation,
}

#[derive(Deserialize)]
pub(crate) struct LegalForm {
    pub(crate) full: String,
    pub(crate) said: Patterns,
}

#[derive(Deserialize)]
pub(crate) struct UnitOfMeasure {
    pub(crate) said: Patterns,
    pub(crate) measure: String,
    pub(crate) size: f64,
}

#[derive(Deserialize)]
pub(crate) struct Dictation {
    pub(crate) new_clause: String,
    pub(crate) rewording: String,
}

/// The lists that code asks for by name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
#[rustfmt::skip]
pub(crate) enum Cue {
    Contract, WantsContract, Need, Padding, Transfer, Generic, AsksBack, Bot, LooksUp, OwnLaw,
    Us, Them, Trader, SelfEmployed, Individual, Company, Number, Bank,
    Correction, Contrast, Denial, Former, Source, Renaming, Time, Shift, Brings, Fetches, Filler, Possessive, Region, WorkingDays, CalendarDays, BankingDays, Kopecks, Scale, Court, Clause, Section,
}

impl std::ops::Deref for Cue {
    type Target = Patterns;

    fn deref(&self) -> &Patterns {
        &WORDS.cues[self]
    }
}

impl Words {
    /// Gives a piece of a contract's text, with a value in the place of its braces.
    pub(crate) fn phrase(&self, id: &str, value: impl Display) -> String {
        self.phrases[id].replace("{}", &value.to_string())
    }

    pub(crate) fn kind_of_days(&self, words: &[Word]) -> fn(u32) -> Period {
        if Cue::WorkingDays.occur_in(words) {
            Period::WorkingDays
        } else if Cue::CalendarDays.occur_in(words) {
            Period::CalendarDays
        } else if Cue::BankingDays.occur_in(words) {
            Period::BankingDays
        } else {
            Period::Days
        }
    }
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(from = "Source")]
pub(crate) struct Patterns {
    patterns: Vec<Pattern>,
    /// Each pattern as it was written.
    pub(crate) sources: Vec<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Source {
    /// The patterns are separated by commas. A line may break after a `|`.
    Text(String),
    List(Vec<String>),
}

impl From<Source> for Patterns {
    fn from(source: Source) -> Self {
        let sources: Vec<String> = match source {
            Source::Text(text) => text.replace("|\n", "|").split(',').map(String::from).collect(),
            Source::List(list) => list,
        };
        Self {
            patterns: sources.iter().map(|source| Pattern::new(source)).collect(),
            sources,
        }
    }
}

impl Patterns {
    /// Gives each match, as the indexes of its words.
    pub(crate) fn matches<'a>(&'a self, words: &'a [Word]) -> impl Iterator<Item = Vec<usize>> + 'a {
        self.patterns.iter().flat_map(|pattern| pattern.matches(words))
    }

    pub(crate) fn occur_in(&self, words: &[Word]) -> bool {
        self.matches(words).next().is_some()
    }

    pub(crate) fn hold(&self, word: &Word) -> bool {
        self.occur_in(std::slice::from_ref(word))
    }
}
