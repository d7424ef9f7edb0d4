//! What the skill remembers. This is a stored format: a new field needs a default, and none may change its meaning.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sufler_domain::TopicId;
use sufler_lang::Language;

use crate::{booking::Request, rows::Memory, triggers::Cue};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct State {
    /// The subsections of the file that answered last, less its summary.
    pub(crate) current_topics: Vec<String>,
    /// Those of them that have been told.
    pub(crate) covered_topics: Vec<String>,
    #[serde(rename = "document")]
    pub(crate) topic: Option<TopicId>,
    pub(crate) progress: BTreeMap<TopicId, Progress>,
    pub(crate) awaiting: Option<Awaiting>,
    pub(crate) last: LastAnswer,
    /// What was last told from tables.
    pub(crate) rows: Memory,
    /// What the user has asked to be called about, oldest first.
    pub(crate) requests: Vec<Request>,
    /// The index of the one that the chat was last about.
    pub(crate) current_request: usize,
    /// The start of the previous message, which says what a phone that comes unasked is for.
    pub(crate) previous_message: String,
    pub(crate) stage: Stage,
    /// The user has complained, and is offered no booking for the rest of the chat.
    pub(crate) upset: bool,
    pub(crate) booking_offered: bool,
    pub(crate) language: Language,
    pub(crate) turns: usize,
}

impl State {
    /// Without the headings of files, and its place in them.
    pub(crate) fn without_files(self) -> Self {
        let Self {
            requests,
            current_request,
            stage,
            upset,
            booking_offered,
            language,
            turns,
            ..
        } = self;
        let awaiting = self
            .awaiting
            .filter(|awaited| !matches!(awaited, Awaiting::Subsection { .. } | Awaiting::Choice { .. }));
        Self {
            awaiting,
            requests,
            current_request,
            stage,
            upset,
            booking_offered,
            language,
            turns,
            ..Self::default()
        }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Progress {
    pub(crate) covered: Vec<String>,
    pub(crate) offered: Vec<String>,
    pub(crate) declined: Vec<String>,
}

/// What the last reply asked of the user.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Awaiting {
    #[serde(rename = "topic")]
    Subsection {
        heading: String,
    },
    Booking,
    Choice {
        question: String,
        #[serde(rename = "documents")]
        topics: Vec<TopicId>,
    },
    /// A name and a phone, for a booking.
    Contact,
    /// A phone, for a member of staff.
    Callback,
    /// The same, in an emergency.
    UrgentCallback,
    /// Whether the previous message was an emergency.
    Danger,
    /// A phone to replace the current request's.
    Correction,
    /// Whether this number is to replace the current request's.
    WhichPhone {
        phone: String,
    },
    /// Whether this number is the one to call.
    OwnPhone {
        phone: String,
    },
    /// Whether the current request is withdrawn.
    Cancellation,
}

impl Awaiting {
    pub(crate) fn is_a_phone(&self) -> bool {
        matches!(
            self,
            Self::Contact | Self::Callback | Self::UrgentCallback | Self::Correction
        )
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct LastAnswer {
    /// What was asked, less the words that named the topic.
    pub(crate) question: String,
    pub(crate) aspects: Vec<Cue>,
    pub(crate) passage: Option<usize>,
    pub(crate) sentences: Vec<usize>,
    /// How many questions in a row this passage has answered.
    pub(crate) streak: usize,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Stage {
    #[default]
    Discovery,
    Interest,
    /// Reported for one turn, and never stored.
    Objection,
    Ready,
}
