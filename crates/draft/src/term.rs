//! What a term of a deal is: its label, the type of its value, and how it bears on other terms.

use std::{collections::BTreeMap, sync::LazyLock};

use serde::{Deserialize, Serialize};
use sufler_lang::Language;

use crate::vocabulary::Patterns;

/// The terms that every type of contract can use.
pub(crate) static COMMON_TERMS: LazyLock<Vec<Term>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct File {
        terms: Vec<Term>,
    }
    let file: File = toml::from_str(include_str!("../data/terms.toml")).expect("the built-in terms are valid");
    file.terms
});

#[derive(Clone, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Term {
    /// A cell of a record has the record's kind before a dot, as in `pay.amount`.
    pub(crate) id: String,
    pub(crate) label: String,
    pub(crate) label_en: Option<String>,
    #[serde(default)]
    pub(crate) topic: Topic,
    #[serde(rename = "type")]
    pub(crate) value_type: ValueType,
    /// Each choice with its phrase. A term of another type may have the choice `none`.
    #[serde(default)]
    pub(crate) choices: BTreeMap<String, String>,
    /// The words that mean a choice, whichever one the reader took, unless they are denied.
    #[serde(default)]
    pub(crate) said: BTreeMap<String, Patterns>,
    /// The words by which a user names it, besides its label.
    #[serde(default)]
    pub(crate) words: Patterns,
    /// Whether those words take a value of its type that stands beside them, whatever the reader took it for.
    #[serde(default)]
    pub(crate) claims: bool,
    /// Whether it may have a time of its own that the reader would take for another term's.
    #[serde(default)]
    pub(crate) has_own_times: bool,
    /// Whether giving it covers the field of its topic.
    #[serde(default)]
    pub(crate) settles: bool,
    /// The terms that giving it takes back.
    #[serde(default)]
    pub(crate) ends: Vec<String>,
    /// The terms that it stands for in a type that has no use for it.
    #[serde(default)]
    pub(crate) instead: Vec<String>,
    /// The choices that are the law's own rule, and so need no clause.
    #[serde(default)]
    pub(crate) implied: Vec<String>,
    /// The term whose clause it is a part of.
    pub(crate) about: Option<String>,
    /// What a side is called when it is the provider, and when it is the client.
    pub(crate) sides: Option<[String; 2]>,
    /// The unit of a period that is given as a bare number.
    pub(crate) unit: Option<PeriodUnit>,
    /// A record holds only one cell of a group.
    pub(crate) group: Option<String>,
    /// Whether the cell tells one record from another.
    #[serde(default)]
    pub(crate) identifies: bool,
    /// Whether the cell starts a new record when it stands after a comma.
    #[serde(default)]
    pub(crate) opens: bool,
}

/// What a term, a field or a stretch of words is about.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[rustfmt::skip]
pub(crate) enum Topic {
    Parties, Subject, Price, Interest, Term, Delivery, Liability, Termination, Agency, Use, Territory, Workplace,
    #[default]
    Misc,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ValueType {
    Choice,
    /// One of the parties.
    Side,
    Money,
    Percent,
    /// A sum or a percentage.
    Amount,
    /// A sum, or the period whose fee it equals.
    Deposit,
    Count,
    Quantity,
    Unit,
    Period,
    /// With no year, it is the next such date.
    Date,
    /// The same, but a bare month is its last day.
    LastDate,
    /// With no year, it may lie in the last months.
    PastDate,
    /// One or two days of a month.
    Days,
    /// The user's words as they stand.
    #[default]
    Text,
    /// The user's words, in the nominative or the infinitive.
    Thing,
    /// The user's words, which must start with a verb.
    Activity,
    /// The user's words as they follow «от».
    Genitive,
    Place,
    Court,
    /// A number such as «15/А».
    Code,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum PeriodUnit {
    Days,
}

impl ValueType {
    pub(crate) fn is_worded(self) -> bool {
        matches!(
            self,
            Self::Text | Self::Thing | Self::Activity | Self::Genitive | Self::Place | Self::Court
        )
    }

    pub(crate) fn is_choice(self) -> bool {
        matches!(self, Self::Choice | Self::Side)
    }
}

/// Gives the kind of record that a term is a cell of.
pub(crate) fn record_kind(term: &str) -> Option<&str> {
    Some(term.split_once('.')?.0)
}

impl Term {
    pub(crate) fn label_in(&self, language: Language) -> &str {
        language.say(&self.label, self.label_en.as_ref().unwrap_or(&self.label))
    }

    /// Gives the name by which clauses on its subject test for it.
    pub(crate) fn subject(&self) -> &str {
        record_kind(&self.id).or(self.about.as_deref()).unwrap_or(&self.id)
    }

    /// Tells whether one record can't hold both.
    pub(crate) fn excludes(&self, other: &Self) -> bool {
        self.id == other.id || self.group.is_some() && self.group == other.group
    }
}
