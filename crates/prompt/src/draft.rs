//! The assembled prompt, with its hash and its copy for display.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use sufler_domain::{Digest, Role, VariantId};

use crate::{Redactor, clip, tokens::message_tokens};

/// This is part of every hash, so that a change to how drafts are hashed can't pass for a change to a draft.
const HASH_VERSION: &str = "sufler-prompt-1";
const MAX_SNAPSHOT_MESSAGE_CHARS: usize = 4_000;
const MAX_SNAPSHOT_MESSAGES: usize = 24;

/// The effective prompt: exactly what a provider is asked, in domain roles.
#[derive(Debug, Clone, PartialEq)]
pub struct PromptDraft {
    pub(crate) messages: Vec<Message>,
    pub(crate) schema: Option<Value>,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "PromptMessage")]
pub struct Message {
    pub role: Role,
    pub content: String,
    #[serde(flatten)]
    pub origin: Origin,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[serde(tag = "origin", rename_all = "snake_case", rename_all_fields = "camelCase")]
#[schemars(rename = "PromptMessageOrigin")]
pub enum Origin {
    Template,
    Policy,
    History { variant_id: VariantId },
    Request,
    Repair,
}

/// A copy for display: redacted, then cut. It can't be sent or hashed.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    pub messages: Vec<Message>,
    /// The number of the oldest history messages, which are in the prompt but not in this copy.
    pub omitted_messages: usize,
    pub truncated: bool,
}

impl PromptDraft {
    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// Gives the JSON schema that the reply must fit.
    pub fn schema(&self) -> Option<&Value> {
        self.schema.as_ref()
    }

    /// Hashes the unredacted roles and contents, and the schema. Ids stay out, so equal conversations hash alike.
    pub fn hash(&self) -> Digest {
        let schema = self.schema.as_ref().map(Value::to_string);
        let mut parts = vec![HASH_VERSION];
        for message in &self.messages {
            parts.push(message.role.as_str());
            parts.push(message.content.as_str());
        }
        if let Some(schema) = &schema {
            parts.push(schema.as_str());
        }
        Digest::of_parts(parts)
    }

    pub fn tokens(&self) -> usize {
        self.messages
            .iter()
            .map(|message| message_tokens(&message.content))
            .sum()
    }

    pub fn snapshot(&self, redactor: &Redactor) -> Snapshot {
        let mut surplus = self.messages.len().saturating_sub(MAX_SNAPSHOT_MESSAGES);
        let mut snapshot = Snapshot {
            messages: Vec::new(),
            omitted_messages: 0,
            truncated: false,
        };
        for message in &self.messages {
            if surplus > 0 && matches!(message.origin, Origin::History { .. }) {
                surplus -= 1;
                snapshot.omitted_messages += 1;
                continue;
            }
            let redacted = redactor.text(&message.content);
            let content = clip(&redacted, MAX_SNAPSHOT_MESSAGE_CHARS);
            if content != redacted {
                snapshot.truncated = true;
            }
            snapshot.messages.push(Message {
                role: message.role,
                content,
                origin: message.origin.clone(),
            });
        }
        snapshot
    }
}
