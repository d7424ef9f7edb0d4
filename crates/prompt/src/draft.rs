use serde::Serialize;
use serde_json::Value;
use sufler_domain::{Digest, Role, VariantId};

use crate::{Redactor, clip, tokens::message_tokens};

/// Part of every hash, so that a change to how drafts are hashed can't pass for a change to a draft.
const HASH_VERSION: &str = "sufler-prompt-1";
const SNAPSHOT_MESSAGE_CHARS: usize = 4_000;
const SNAPSHOT_MESSAGES: usize = 24;

/// The effective prompt: exactly what a provider is asked, in domain roles.
#[derive(Debug, Clone, PartialEq)]
pub struct PromptDraft {
    pub(crate) messages: Vec<Message>,
    pub(crate) schema: Option<Value>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Message {
    pub role: Role,
    pub content: String,
    #[serde(flatten)]
    pub origin: Origin,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "origin", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Origin {
    Template,
    Policy,
    History { variant_id: VariantId },
    Request,
    Repair,
}

/// A copy for display: redacted, then cut. It can't be sent or hashed.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    pub messages: Vec<Message>,
    /// The oldest history messages that are in the prompt but not in this copy.
    pub omitted_messages: usize,
    pub truncated: bool,
}

impl PromptDraft {
    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// The JSON schema that the reply must fit.
    pub fn schema(&self) -> Option<&Value> {
        self.schema.as_ref()
    }

    /// Covers the unredacted roles and contents, and the schema. Ids stay out, so equal conversations hash alike.
    pub fn hash(&self) -> Digest {
        let schema = self.schema.as_ref().map(Value::to_string);
        let messages = self.messages.iter().flat_map(|message| [message.role.as_str(), &message.content]);
        Digest::of_parts([HASH_VERSION].into_iter().chain(messages).chain(schema.as_deref()))
    }

    pub fn tokens(&self) -> usize {
        self.messages.iter().map(|message| message_tokens(&message.content)).sum()
    }

    pub fn snapshot(&self, redactor: &Redactor) -> Snapshot {
        let mut surplus = self.messages.len().saturating_sub(SNAPSHOT_MESSAGES);
        let mut snapshot = Snapshot { messages: Vec::new(), omitted_messages: 0, truncated: false };
        for message in &self.messages {
            if surplus > 0 && matches!(message.origin, Origin::History { .. }) {
                surplus -= 1;
                snapshot.omitted_messages += 1;
                continue;
            }
            let redacted = redactor.text(&message.content);
            let content = clip(&redacted, SNAPSHOT_MESSAGE_CHARS);
            snapshot.truncated |= content != redacted;
            snapshot.messages.push(Message { role: message.role, content, origin: message.origin.clone() });
        }
        snapshot
    }
}
