//! What a message asks for. Code's reader and the model's both give this.

use schemars::JsonSchema;
use serde::Deserialize;
use sufler_bars::Clock;

use crate::query::ParsedQuery;

/// No more than this many of the user's characters are quoted back.
const MAX_QUOTED_CHARS: usize = 80;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Understanding {
    Query(Box<ParsedQuery>),
    /// The message may mean any of these, or something else. The likeliest is first.
    Choice(Vec<ParsedQuery>),
    /// Nothing can be run. With it comes the query that the rest of the message makes, if it makes one.
    Blocked(Obstacle, Option<Box<ParsedQuery>>),
    /// It asks what these terms of the glossary mean.
    Define(Vec<String>),
    /// It asks about the last result, perhaps at one time of day.
    Explain(Option<Clock>),
    Thanks,
    Hello,
    Yes,
    No,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Obstacle {
    pub(crate) reason: Reason,
    /// The user's words that it is about.
    pub(crate) words: String,
}

// If a message has several obstacles, the first of these is told.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reason {
    Forecast,
    OffTopic,
    Inexpressible,
    UnknownSymbol,
    UnknownTerm,
    UnclearTime,
    Unclear,
    NoSubject,
    // The words were read, and can't be combined with the rest of the query.
    #[serde(skip)]
    Unfit,
    #[serde(skip)]
    TooLong,
}

impl Reason {
    /// Tells whether other words might get an answer.
    pub(crate) fn is_a_question(self) -> bool {
        matches!(
            self,
            Self::UnclearTime | Self::Unclear | Self::NoSubject | Self::Unfit | Self::TooLong
        )
    }
}

impl Obstacle {
    pub(crate) fn new(reason: Reason, words: &str) -> Self {
        Self {
            reason,
            words: words.chars().take(MAX_QUOTED_CHARS).collect(),
        }
    }
}

impl Understanding {
    pub(crate) fn defining(terms: Vec<String>) -> Self {
        if terms.is_empty() {
            return Self::blocked(Reason::UnknownTerm, "");
        }
        Self::Define(terms)
    }

    pub(crate) fn blocked(reason: Reason, words: &str) -> Self {
        Self::Blocked(Obstacle::new(reason, words), None)
    }
}
