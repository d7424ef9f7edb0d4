//! The state of the server itself.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sufler_domain::Error;
use sufler_store::Usage;

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum VectorStatus {
    /// Vectors are not wanted, or there is nothing to embed.
    Off,
    /// The model is being fetched or opened.
    Loading,
    Embedding {
        assistant: String,
        done: usize,
        total: usize,
    },
    Ready,
    Unavailable {
        reason: String,
    },
}

impl VectorStatus {
    /// Tells whether search is as good as it is going to get.
    pub fn is_settled(&self) -> bool {
        !matches!(self, Self::Loading | Self::Embedding { .. })
    }

    pub(crate) fn state(&self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Loading => "loading",
            Self::Embedding { .. } => "embedding",
            Self::Ready => "ready",
            Self::Unavailable { .. } => "unavailable",
        }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Readiness {
    pub ready: bool,
    /// The `state` of the vectors. The list of assistants has the details.
    pub vectors: &'static str,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UsageQuery {
    pub assistant: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct UsageList {
    /// The latest day comes first.
    pub usage: Vec<DayOfUsage>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct DayOfUsage {
    #[schemars(with = "String", extend("format" = "date"))]
    pub day: Date,
    pub assistant: String,
    #[serde(flatten)]
    pub usage: Usage,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ProviderCheckList {
    pub providers: Vec<ProviderCheck>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ProviderCheck {
    pub name: String,
    pub model: String,
    pub ok: bool,
    /// Why the call failed, in English.
    pub error: Option<String>,
    /// The same as `error`, with its reason and translations.
    pub problem: Option<Error>,
    pub milliseconds: u64,
}

/// How a model's proposals for one task have fared.
#[derive(Debug, Serialize)]
pub struct TaskAcceptance {
    pub model: String,
    pub task: String,
    pub accepted: usize,
    pub proposed: usize,
}
