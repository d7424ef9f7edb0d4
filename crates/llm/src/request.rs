//! Builds the body of a chat completion request.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sufler_domain::Role;
use sufler_prompt::{Masks, PromptDraft, Redactor};

use crate::Protocol;

const PLACEHOLDER_INSTRUCTION: &str = "\n\nSome personal data is replaced with placeholders such as [PHONE_1]. Treat each as the value itself, and copy it exactly wherever the value is needed.";

/// Sampling parameters, under the names that providers give them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parameters {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub temperature: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub top_p: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub seed: Option<i64>,
}

#[derive(Debug, Clone, Copy)]
pub struct Options<'a> {
    pub model: &'a str,
    pub parameters: &'a Parameters,
    pub reply_tokens: usize,
    /// What this finds is sent as placeholders.
    pub hidden: Option<&'a Redactor>,
    /// The longest silence that this call accepts, retries included, if that is less than the connection's timeout.
    pub max_silence: Option<Duration>,
}

/// The points in which "OpenAI-compatible" servers differ. It starts at the common form and learns from their errors.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct RequestFormat {
    pub(crate) uses_max_completion_tokens: bool,
    omits_stream_options: bool,
    json_mode: JsonMode,
}

/// The way in which a request asks for a reply in JSON.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
enum JsonMode {
    #[default]
    Schema,
    Object,
    Unconstrained,
}

impl JsonMode {
    fn looser(self) -> Self {
        match self {
            Self::Schema => Self::Object,
            Self::Object | Self::Unconstrained => Self::Unconstrained,
        }
    }
}

impl RequestFormat {
    /// Gives the format that would avoid the provider's objection, if there is one left to try.
    pub(crate) fn adjusted(self, objection: &str, prompt: &OutgoingPrompt<'_>) -> Option<Self> {
        const JSON_FIELDS: [&str; 3] = ["response_format", "json_schema", "output_config"];
        let mut adjusted = self;
        if objection.contains("max_completion_tokens") {
            adjusted.uses_max_completion_tokens = true;
        } else if objection.contains("stream_options") {
            adjusted.omits_stream_options = true;
        } else if prompt.schema.is_some() && JSON_FIELDS.iter().any(|field| objection.contains(field)) {
            adjusted.json_mode = self.json_mode.looser();
        }
        if adjusted == self { None } else { Some(adjusted) }
    }

    pub(crate) fn body(self, protocol: &Protocol, prompt: &OutgoingPrompt<'_>, options: Options<'_>) -> Value {
        match protocol {
            Protocol::OpenAi | Protocol::Yandex => self.open_ai_body(prompt, options),
            Protocol::Anthropic => self.anthropic_body(prompt, options),
            Protocol::GigaChat { .. } => self.gigachat_body(prompt, options),
        }
    }

    fn open_ai_body(self, prompt: &OutgoingPrompt<'_>, options: Options<'_>) -> Value {
        let mut body = json!(options.parameters);
        body["model"] = options.model.into();
        body["messages"] = json!(prompt.messages);
        body["stream"] = true.into();
        let limit_field = if self.uses_max_completion_tokens {
            "max_completion_tokens"
        } else {
            "max_tokens"
        };
        body[limit_field] = options.reply_tokens.into();
        if !self.omits_stream_options {
            body["stream_options"] = json!({"include_usage": true});
        }
        let Some(schema) = prompt.schema else { return body };
        match self.json_mode {
            JsonMode::Schema => {
                let named_schema = json!({"name": "proposal", "strict": true, "schema": schema});
                body["response_format"] = json!({"type": "json_schema", "json_schema": named_schema});
            }
            JsonMode::Object => body["response_format"] = json!({"type": "json_object"}),
            JsonMode::Unconstrained => {}
        }
        body
    }

    /// Anthropic's Messages API has the system prompt apart, and no sampling parameters.
    fn anthropic_body(self, prompt: &OutgoingPrompt<'_>, options: Options<'_>) -> Value {
        let mut body = json!({"model": options.model, "stream": true, "max_tokens": options.reply_tokens});
        let (system, turns): (Vec<_>, Vec<_>) =
            prompt.messages.iter().partition(|message| message.role == Role::System);
        body["system"] = system
            .iter()
            .map(|message| json!({"type": "text", "text": message.content}))
            .collect();
        body["messages"] = json!(turns);
        if self.json_mode == JsonMode::Schema
            && let Some(schema) = prompt.schema
        {
            body["output_config"] = json!({"format": {"type": "json_schema", "schema": schema}});
        }
        body
    }

    fn gigachat_body(self, prompt: &OutgoingPrompt<'_>, options: Options<'_>) -> Value {
        // GigaChat refuses a temperature of 0.
        const MIN_TEMPERATURE: f64 = 0.001;
        let mut body = json!({"model": options.model, "stream": true, "max_tokens": options.reply_tokens});
        body["messages"] = json!(prompt.messages);
        if let Some(temperature) = options.parameters.temperature {
            body["temperature"] = json!(temperature.max(MIN_TEMPERATURE));
        }
        if let Some(top_p) = options.parameters.top_p {
            body["top_p"] = json!(top_p);
        }
        if self.json_mode == JsonMode::Schema
            && let Some(schema) = prompt.schema
        {
            body["response_format"] = json!({"type": "json_schema", "schema": schema, "strict": true});
        }
        body
    }
}

/// A draft in the form in which a provider gets it.
pub(crate) struct OutgoingPrompt<'a> {
    messages: Vec<OutgoingMessage>,
    schema: Option<&'a Value>,
    pub(crate) masks: Masks,
}

#[derive(Serialize)]
struct OutgoingMessage {
    role: Role,
    content: String,
}

impl<'a> OutgoingPrompt<'a> {
    /// Neighbours of one role are joined, because many chat templates insist that roles alternate.
    pub(crate) fn new(draft: &'a PromptDraft, hidden: Option<&Redactor>) -> Self {
        let mut masks = Masks::default();
        let mut messages = Vec::new();
        for group in draft
            .messages()
            .chunk_by(|left, right| outgoing_role(left.role) == outgoing_role(right.role))
        {
            let texts: Vec<&str> = group.iter().map(|message| message.content.as_str()).collect();
            let mut content = texts.join("\n\n");
            if let Some(redactor) = hidden {
                content = masks.hide(redactor, &content);
            }
            messages.push(OutgoingMessage {
                role: outgoing_role(group[0].role),
                content,
            });
        }
        if !masks.is_empty()
            && let Some(first) = messages.first_mut()
        {
            first.content.push_str(PLACEHOLDER_INSTRUCTION);
        }
        if draft.schema().is_some() {
            masks.escape_values();
        }
        Self {
            messages,
            schema: draft.schema(),
            masks,
        }
    }
}

fn outgoing_role(role: Role) -> Role {
    if role == Role::Developer { Role::System } else { role }
}
