//! The language of deals, from `data/vocabulary.toml`.

use std::{collections::HashMap, sync::LazyLock};

use serde::Deserialize;
use sufler_lang::{Pattern, Word};

use crate::profile::Kind;

/// The lists that code asks for by name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
#[rustfmt::skip]
pub(crate) enum Cue {
    Undecided, Remainder, AsksBack, Enough, Contract, Need, Anew, ForeignLaw, Formal, Plain, Short,
    Remove, Add, Change, Swap, Section, Clause, Done, Show, Undo, Where, Interrogative, WantsContract, Proviso,
    Us, Them, Trader, SelfEmployed, Individual, Both, Company, Organisation, Person, Mutual,
    Deposit, Prepay, Upfront, Halves, Adjustment, Within, Whole, Unit, Measure,
    Starts, Ends, Signing, Probation, Order, OnRequest, Place, Street, Flat,
    Penalty, Fine, Daily, Yearly, Monthly,
    Padding, Transfer, Generic,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(from = "Source")]
pub(crate) struct Patterns(Vec<Pattern>);

#[derive(Deserialize)]
#[serde(untagged)]
enum Source {
    /// Separated by commas. A line may break after a `|`.
    Text(String),
    List(Vec<String>),
}

impl From<Source> for Patterns {
    fn from(source: Source) -> Self {
        Self(match source {
            Source::Text(text) => text.replace("|\n", "|").split(',').map(Pattern::new).collect(),
            Source::List(list) => list.iter().map(|pattern| Pattern::new(pattern)).collect(),
        })
    }
}

impl Patterns {
    /// Each match, as the indexes of its words.
    pub(crate) fn matches<'a>(&'a self, words: &'a [Word]) -> impl Iterator<Item = Vec<usize>> + 'a {
        self.0.iter().flat_map(|pattern| pattern.matches(words))
    }

    pub(crate) fn occur_in(&self, words: &[Word]) -> bool {
        self.matches(words).next().is_some()
    }

    pub(crate) fn hold(&self, word: &Word) -> bool {
        self.occur_in(std::slice::from_ref(word))
    }
}

#[derive(Deserialize)]
pub(crate) struct Choice {
    /// `vat=none`, or a bare name.
    pub(crate) term: String,
    pub(crate) patterns: Patterns,
    #[serde(default)]
    pub(crate) passing: bool,
}

#[derive(Deserialize)]
struct Vocabulary {
    cues: HashMap<Cue, Patterns>,
    choices: HashMap<Kind, Vec<Choice>>,
    topics: HashMap<Kind, Patterns>,
    fillers: HashMap<Kind, Patterns>,
}

static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    toml::from_str(include_str!("../data/vocabulary.toml")).expect("the built-in vocabulary is valid")
});

impl std::ops::Deref for Cue {
    type Target = Patterns;

    fn deref(&self) -> &Patterns {
        &VOCABULARY.cues[self]
    }
}

impl Kind {
    pub(crate) fn choices(self) -> &'static [Choice] {
        VOCABULARY.choices.get(&self).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn topic(self) -> &'static Patterns {
        &VOCABULARY.topics[&self]
    }

    pub(crate) fn is_filler(self, word: &Word) -> bool {
        self.topic().hold(word) || VOCABULARY.fillers.get(&self).is_some_and(|fillers| fillers.hold(word))
    }
}
