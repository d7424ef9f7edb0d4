//! Votes, unanswered questions, and example questions.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sufler_domain::{ChatId, DocumentId, ExampleId, RunId};
use sufler_store::{Example, Unanswered, UnansweredReason, Vote};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewVote {
    /// Null takes a vote back.
    pub vote: Option<Vote>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RecordedVote {
    pub run_id: RunId,
    pub vote: Option<Vote>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct UnansweredList {
    /// The largest come first.
    pub groups: Vec<UnansweredGroup>,
}

/// Questions that ask the same thing.
#[derive(Debug, Serialize, JsonSchema)]
pub struct UnansweredGroup {
    /// The text of the newest.
    pub question: String,
    pub questions: Vec<UnansweredQuestion>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UnansweredQuestion {
    pub run_id: RunId,
    pub chat_id: ChatId,
    pub text: String,
    pub reason: UnansweredReason,
    #[schemars(with = "super::TimestampSchema")]
    pub created_at: Timestamp,
}

impl From<Unanswered> for UnansweredQuestion {
    fn from(row: Unanswered) -> Self {
        let Unanswered {
            run_id,
            chat_id,
            text,
            reason,
            created_at,
        } = row;
        Self {
            run_id,
            chat_id,
            text,
            reason,
            created_at,
        }
    }
}

/// The unanswered questions to take off the list.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Dismissal {
    pub run_ids: Vec<RunId>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewExample {
    pub question: String,
    pub document_id: DocumentId,
    /// A heading, or a clause's number.
    pub heading: String,
    /// The unanswered questions that it settles.
    #[serde(default)]
    pub run_ids: Vec<RunId>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Example")]
pub struct ExampleView {
    pub id: ExampleId,
    pub question: String,
    pub document_id: DocumentId,
    pub heading: String,
}

impl From<Example> for ExampleView {
    fn from(example: Example) -> Self {
        let Example {
            id,
            question,
            document_id,
            heading,
        } = example;
        Self {
            id,
            question,
            document_id,
            heading,
        }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ExampleList {
    pub examples: Vec<ExampleView>,
}
