//! The steps that the engine itself writes into a run's journal. A skill adds its own through `Host::note`.

use serde::Serialize;
use serde_json::{Map, Value, json};
use sufler_domain::{Error, Phase, StepStatus, VariantId};
use sufler_llm::TokenCount;
use sufler_prompt::{Budget, Trimming};
use sufler_store::{Status, VariantKind};

use crate::api::{ProfileSource, ProfileSummary};

pub(super) enum EngineStep {
    Profile(ProfileSummary),
    /// The transform has left the message as it was.
    MessageUnchanged(VariantKind),
    MessageTransformed(TransformStep),
    Route(RouteStep),
    Prompt(PromptStep),
    PromptFailed {
        task: &'static str,
        error: Error,
    },
    ModelCall {
        task: &'static str,
        status: StepStatus,
        details: ModelCallStep,
    },
    Reply(ReplyStep),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TransformStep {
    pub(super) kind: VariantKind,
    pub(super) variant_id: VariantId,
    pub(super) selected: bool,
}

#[derive(Serialize)]
pub(super) struct RouteStep {
    pub(super) skill: &'static str,
    /// The strength of each skill's claim, by the skill's name.
    pub(super) fits: Map<String, Value>,
    pub(super) by: Chooser,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Chooser {
    Code,
    Model,
}

#[derive(Serialize)]
pub(super) struct PromptStep {
    pub(super) task: &'static str,
    pub(super) template: TemplateUsed,
    pub(super) policies: usize,
    pub(super) budget: Budget,
    pub(super) trimming: Trimming,
}

#[derive(Serialize)]
pub(super) struct TemplateUsed {
    pub(super) source: TemplateSource,
    pub(super) revision: String,
}

#[derive(Serialize)]
pub(super) enum TemplateSource {
    #[serde(rename = "built-in")]
    BuiltIn,
    #[serde(untagged)]
    Profile(ProfileSource),
}

#[derive(Serialize)]
pub(super) struct ModelCallStep {
    /// The ordinal of the call's prompt in its run.
    pub(super) generation: usize,
    pub(super) reason: Option<String>,
    pub(super) usage: Option<TokenCount>,
}

#[derive(Serialize)]
pub(super) struct ReplyStep {
    pub(super) skill: &'static str,
    pub(super) status: Status,
    pub(super) characters: usize,
    pub(super) blocks: usize,
}

impl EngineStep {
    /// Gives the step's phase, name, status and output, as they are stored.
    pub(super) fn into_parts(self) -> (Phase, &'static str, StepStatus, Value) {
        match self {
            Self::Profile(summary) => (Phase::Pre, "profile", StepStatus::Done, json!(summary)),
            Self::MessageUnchanged(kind) => (
                Phase::Pre,
                "message_transform",
                StepStatus::Unchanged,
                json!({"kind": kind}),
            ),
            Self::MessageTransformed(step) => (Phase::Pre, "message_transform", StepStatus::Done, json!(step)),
            Self::Route(step) => (Phase::Pre, "route", StepStatus::Done, json!(step)),
            Self::Prompt(step) => (Phase::Pre, "prompt", StepStatus::Done, json!(step)),
            Self::PromptFailed { task, error } => {
                let error = json!({"code": error.code, "message": error.to_string()});
                (
                    Phase::Pre,
                    "prompt",
                    StepStatus::Failed,
                    json!({"task": task, "error": error}),
                )
            }
            Self::ModelCall { task, status, details } => (Phase::Llm, task, status, json!(details)),
            Self::Reply(step) => (Phase::Post, "reply", StepStatus::Done, json!(step)),
        }
    }
}
