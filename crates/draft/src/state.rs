//! What the skill remembers between a chat's turns. It is a stored format: `migration` reads the one before it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use sufler_lang::Language;

use crate::{Style, deal::Deal};

/// The earliest messages are forgotten beyond this many characters. What they gave stays in the deal.
const MAX_SAID_CHARS: usize = 20_000;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct State {
    pub(crate) document_type: Option<String>,
    pub(crate) style: Option<Style>,
    pub(crate) language: Language,
    /// The user's messages about this contract, to be read again if its type changes, and to check a model against.
    pub(crate) said: Vec<Said>,
    pub(crate) message_count: usize,
    /// There is one for each question asked.
    pub(crate) qa_context: Vec<Exchange>,
    pub(crate) deal: Deal,
    pub(crate) addendum: Option<Addendum>,
    /// The deal and the addendum before the last edit, for «верни как было».
    #[serde(rename = "before_edit")]
    pub(crate) earlier: Option<(Deal, Option<Addendum>)>,
    pub(crate) declined: BTreeSet<String>,
    /// The fields that were asked for and passed over once.
    pub(crate) passed_over: BTreeSet<String>,
    /// Why the interview ended, once it has.
    pub(crate) reason: Option<Reason>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Said {
    pub(crate) text: String,
    /// The fields that it answered.
    pub(crate) asked: Vec<String>,
}

/// While there is one, edits go into an addendum, and the contract stays as it was.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Addendum {
    /// It is `None` for a contract that was made elsewhere.
    pub(crate) signed: Option<Deal>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Exchange {
    pub(crate) question: String,
    pub(crate) fields: Vec<String>,
    pub(crate) answer: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Reason {
    Covered,
    OnlyDeclinedLeft,
    HardLimit,
    UserStopped,
}

impl State {
    pub(crate) fn remember(&mut self, text: &str, asked: &[String]) {
        self.said.push(Said {
            text: text.to_owned(),
            asked: asked.to_vec(),
        });
        while self.said.iter().map(|said| said.text.chars().count()).sum::<usize>() > MAX_SAID_CHARS {
            self.said.remove(0);
        }
    }

    pub(crate) fn texts(&self) -> Vec<&str> {
        self.said.iter().map(|said| said.text.as_str()).collect()
    }

    pub(crate) fn waiting_question(&self) -> Option<&Exchange> {
        self.qa_context.last().filter(|last| last.answer.is_none())
    }

    /// Tells whether the chat is about an addendum to a contract that was made elsewhere.
    pub(crate) fn amends_another(&self) -> bool {
        self.addendum.as_ref().is_some_and(|addendum| addendum.signed.is_none())
    }
}
