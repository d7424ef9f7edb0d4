//! The debug report, which says why a reply came out as it did.

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sufler_domain::{
    BranchId, ChatId, Digest, DocumentId, Error, Language, Purpose, RunId, Step, StepStatus, VariantId,
};
use sufler_llm::{Parameters, TokenCount};
use sufler_prompt::Snapshot;
use sufler_store::Status;

/// Every free text in it has passed the redactor.
#[derive(Debug, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub chat_id: Option<ChatId>,
    pub branch_id: Option<BranchId>,
    pub resolved_active_profile: Option<ProfileSummary>,
    pub run: Option<RunReport>,
    pub steps: Vec<Step>,
    /// The reply's own prompt.
    pub generation: Option<GenerationReport>,
    /// Every prompt of the run.
    pub generations: Vec<GenerationReport>,
    /// The fields of every skill's state side by side, and the `skill` that replied last.
    #[schemars(with = "serde_json::Map<String, Value>")]
    pub state: Value,
}

/// Which profile was in force.
// This is a stored format.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ProfileSummary {
    pub id: String,
    pub source: ProfileSource,
    pub revision: String,
    pub parameters: Parameters,
}

/// The most specific level that had a say in a profile. `entity` is the assistant.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ProfileSource {
    Global,
    Entity,
    Chat,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunReport {
    pub id: RunId,
    pub assistant: String,
    pub variant_id: Option<VariantId>,
    pub status: Status,
    pub error: Option<Error>,
    /// The profile as it was then. A chat's may have changed since.
    pub profile: ProfileSummary,
    pub answer: Option<String>,
    #[schemars(with = "super::TimestampSchema")]
    pub started_at: Timestamp,
    #[schemars(with = "Option<super::TimestampSchema>")]
    pub finished_at: Option<Timestamp>,
    /// Recording a chat as a regression case needs the files that were selected.
    #[serde(skip)]
    pub selected: Vec<DocumentId>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct GenerationReport {
    pub ordinal: usize,
    pub task: String,
    pub purpose: Purpose,
    pub model: Option<String>,
    pub sent: bool,
    /// It is null if the run ended during the call.
    pub result: Option<CallResult>,
    pub prompt_hash: Digest,
    /// The snapshot is not stored. It is the prompt rebuilt just now, and is given only if its hash matches.
    pub prompt_snapshot_json: Option<Snapshot>,
    pub mismatch: Option<String>,
}

/// How a logged prompt fared.
// This is a stored format.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct CallResult {
    pub status: StepStatus,
    pub reason: Option<String>,
    /// Why the prompt was not sent, in other languages.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, String>")]
    pub translations: BTreeMap<Language, String>,
    /// The start of what the model wrote.
    pub proposal: Option<String>,
    pub usage: Option<TokenCount>,
}
