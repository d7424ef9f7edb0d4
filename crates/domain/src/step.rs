//! The steps of a run, as they are stored and shown in the debug report.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Something that a run did.
// This is a stored format.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Step {
    pub name: String,
    #[serde(rename = "type")]
    pub phase: Phase,
    pub status: StepStatus,
    /// How long it took, counted from the end of the step before it.
    pub duration_ms: Option<f64>,
    /// What it decided. The fields depend on the step's name.
    #[serde(rename = "outputJson")]
    pub output: Value,
}

/// Whether a step comes before a call to a model, is one, or comes after it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Phase {
    Pre,
    Llm,
    Post,
}

/// The first three are for steps of code, and the rest say how a model's proposal fared.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum StepStatus {
    Done,
    Unchanged,
    Failed,
    NotSent,
    Accepted,
    Rejected,
    Incomplete,
}

impl Phase {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Pre => "pre",
            Self::Llm => "llm",
            Self::Post => "post",
        }
    }
}

impl StepStatus {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Done => "done",
            Self::Unchanged => "unchanged",
            Self::Failed => "failed",
            Self::NotSent => "not_sent",
            Self::Accepted => "accepted",
            Self::Rejected => "rejected",
            Self::Incomplete => "incomplete",
        }
    }
}
