//! As much of OpenAI's Chat Completions format as an assistant needs.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sufler_domain::RunId;
use sufler_engine::api::TurnView;

/// Other fields are ignored, because the assistant's profile sets the prompt and its parameters.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct CompletionRequest {
    /// An assistant's id.
    pub(super) model: String,
    pub(super) messages: Vec<RequestMessage>,
    pub(super) stream: Option<bool>,
    stream_options: Option<StreamOptions>,
}

#[derive(Deserialize, JsonSchema)]
struct StreamOptions {
    include_usage: Option<bool>,
}

impl CompletionRequest {
    pub(super) fn wants_usage(&self) -> bool {
        self.stream_options
            .as_ref()
            .is_some_and(|options| options.include_usage == Some(true))
    }
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct RequestMessage {
    pub(super) role: String,
    content: Option<Content>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
enum Content {
    Text(String),
    Parts(Vec<Part>),
}

#[derive(Deserialize, JsonSchema)]
struct Part {
    text: Option<String>,
}

impl RequestMessage {
    pub(super) fn into_text(self) -> String {
        match self.content {
            Some(Content::Text(text)) => text,
            Some(Content::Parts(parts)) => parts
                .into_iter()
                .filter_map(|part| part.text)
                .collect::<Vec<_>>()
                .join("\n"),
            None => String::new(),
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct ModelList {
    pub(super) object: &'static str,
    pub(super) data: Vec<Model>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Model {
    pub(super) id: String,
    pub(super) object: &'static str,
    pub(super) created: i64,
    pub(super) owned_by: &'static str,
    pub(super) name: String,
}

/// The fields that a completion and each of its chunks have.
#[derive(Serialize, JsonSchema)]
pub(super) struct Head {
    pub(super) id: RunId,
    pub(super) created: i64,
    pub(super) model: String,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Completion {
    #[serde(flatten)]
    pub(super) head: Head,
    pub(super) object: &'static str,
    pub(super) choices: Vec<Choice>,
    pub(super) usage: TokenUsage,
    pub(super) sufler: TurnView,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Choice {
    pub(super) index: usize,
    pub(super) message: ReplyMessage,
    pub(super) finish_reason: &'static str,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct ReplyMessage {
    pub(super) role: &'static str,
    pub(super) content: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct TokenUsage {
    prompt_tokens: usize,
    completion_tokens: usize,
    total_tokens: usize,
}

impl TokenUsage {
    pub(super) fn of(turn: &TurnView) -> Self {
        let usage = turn.content.usage;
        Self {
            prompt_tokens: usage.prompt_tokens,
            completion_tokens: usage.completion_tokens,
            total_tokens: usage.prompt_tokens + usage.completion_tokens,
        }
    }
}
