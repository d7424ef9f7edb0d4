//! The body of a chat completion request.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sufler_domain::Role;
use sufler_prompt::PromptDraft;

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
}

/// Where "OpenAI-compatible" servers differ. It starts at the common form and learns from their complaints.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Dialect {
    pub(crate) max_completion_tokens: bool,
    no_stream_options: bool,
    json: JsonMode,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
enum JsonMode {
    #[default]
    Schema,
    Object,
    Unconstrained,
}

impl Dialect {
    /// The dialect that would avoid this complaint, if there is one left to try.
    pub(crate) fn amended(self, complaint: &str, wants_json: bool) -> Option<Self> {
        let about_json = wants_json && (complaint.contains("response_format") || complaint.contains("json_schema"));
        let amended = match self.json {
            _ if complaint.contains("max_completion_tokens") => Self { max_completion_tokens: true, ..self },
            _ if complaint.contains("stream_options") => Self { no_stream_options: true, ..self },
            JsonMode::Schema if about_json => Self { json: JsonMode::Object, ..self },
            JsonMode::Object if about_json => Self { json: JsonMode::Unconstrained, ..self },
            _ => self,
        };
        (amended != self).then_some(amended)
    }

    pub(crate) fn body(self, draft: &PromptDraft, options: Options<'_>) -> Value {
        let mut body = json!(options.parameters);
        body["model"] = options.model.into();
        body["messages"] = wire_messages(draft);
        body["stream"] = true.into();
        body[if self.max_completion_tokens { "max_completion_tokens" } else { "max_tokens" }] =
            options.reply_tokens.into();
        if !self.no_stream_options {
            body["stream_options"] = json!({"include_usage": true});
        }
        match (draft.schema(), self.json) {
            (Some(schema), JsonMode::Schema) => {
                let schema = json!({"name": "proposal", "strict": true, "schema": schema});
                body["response_format"] = json!({"type": "json_schema", "json_schema": schema});
            }
            (Some(_), JsonMode::Object) => body["response_format"] = json!({"type": "json_object"}),
            _ => {}
        }
        body
    }
}

/// Developer becomes system. Neighbours of one role are joined: many chat templates insist that roles alternate.
fn wire_messages(draft: &PromptDraft) -> Value {
    let outgoing = |role| if role == Role::Developer { Role::System } else { role };
    let runs = draft.messages().chunk_by(|a, b| outgoing(a.role) == outgoing(b.role));
    runs.map(|run| {
        let parts: Vec<_> = run.iter().map(|message| message.content.as_str()).collect();
        json!({"role": outgoing(run[0].role), "content": parts.join("\n\n")})
    })
    .collect()
}
