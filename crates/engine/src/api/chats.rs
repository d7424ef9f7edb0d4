//! Chats, their branches and their messages.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sufler_domain::{Block, BranchId, ChatId, Language, MessageId, Result, Role, RunId, VariantId};
use sufler_store::{Branch, Channel, Chat, Status, Usage, Variant, VariantKind, Vote};

use super::{ReplyContent, turns::OutputSchema};
use crate::Profile;

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct NewChat {
    pub assistant: String,
    /// The language in which the user has been shown the assistant's `consent`, if they have.
    pub consent_shown: Option<Language>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NewVisitorChat {
    /// The language in which the visitor has been shown the assistant's `consent`, if they have.
    pub consent_shown: Option<Language>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct VisitorChat {
    pub id: ChatId,
    /// It opens this chat and no other.
    pub token: String,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ChatQuery {
    pub assistant: Option<String>,
    pub channel: Option<String>,
    /// Words that one of the chat's messages holds.
    pub q: Option<String>,
    pub limit: Option<usize>,
    pub offset: usize,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ChatChanges {
    pub title: Option<String>,
    pub active_branch_id: Option<BranchId>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Chat")]
pub struct ChatView {
    pub id: ChatId,
    pub assistant: String,
    pub title: String,
    pub active_branch_id: BranchId,
    /// The chat's own level of the profile.
    #[schemars(with = "Option<Profile>")]
    pub profile: Option<Value>,
    pub channel: Channel,
    /// Whether a person has taken it over.
    pub operator: bool,
    #[schemars(with = "super::TimestampSchema")]
    pub created_at: Timestamp,
    #[schemars(with = "super::TimestampSchema")]
    pub updated_at: Timestamp,
}

impl From<Chat> for ChatView {
    fn from(chat: Chat) -> Self {
        let Chat {
            id,
            assistant,
            title,
            active_branch_id,
            profile,
            channel,
            operator,
            created_at,
            updated_at,
            ..
        } = chat;
        Self {
            id,
            assistant,
            title,
            active_branch_id,
            profile,
            channel,
            operator,
            created_at,
            updated_at,
        }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ChatList {
    /// The most recently active come first.
    pub chats: Vec<ChatView>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ChatWithBranches {
    #[serde(flatten)]
    pub chat: ChatView,
    pub branches: Vec<BranchView>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Branch")]
pub struct BranchView {
    pub id: BranchId,
    pub parent_id: Option<BranchId>,
    #[schemars(with = "super::TimestampSchema")]
    pub created_at: Timestamp,
}

impl From<Branch> for BranchView {
    fn from(branch: Branch) -> Self {
        Self {
            id: branch.id,
            parent_id: branch.parent_id,
            created_at: branch.created_at,
        }
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Fork {
    /// The new branch ends with this message.
    pub from_message_id: MessageId,
    pub branch_id: Option<BranchId>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct NewBranch {
    pub id: BranchId,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct MessageQuery {
    pub branch_id: Option<BranchId>,
    /// Only the messages before this position are listed.
    pub before: Option<usize>,
    pub limit: Option<usize>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MessageList {
    pub branch_id: BranchId,
    /// These are the last ones that the limit allows, oldest first.
    pub messages: Vec<MessageView>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "ChatMessage")]
pub struct MessageView {
    pub id: MessageId,
    pub position: usize,
    pub role: Role,
    pub selected_variant_id: VariantId,
    /// The text of the selected variant.
    pub text: String,
    pub variants: Vec<VariantView>,
}

/// One wording of a message. The last four fields are there if it is a reply that has ended.
#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Variant")]
pub struct VariantView {
    pub id: VariantId,
    pub kind: VariantKind,
    pub status: Status,
    pub prompt_text: String,
    pub run_id: Option<RunId>,
    pub vote: Option<Vote>,
    #[schemars(with = "super::TimestampSchema")]
    pub created_at: Timestamp,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skill: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<OutputSchema>")]
    pub output: Option<Map<String, Value>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub blocks: Option<Vec<Block>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usage: Option<Usage>,
}

impl VariantView {
    pub(crate) fn of(variant: &Variant) -> Result<Self> {
        let mut view = Self {
            id: variant.id.clone(),
            kind: variant.kind,
            status: variant.status,
            prompt_text: variant.prompt_text.clone(),
            run_id: variant.run_id.clone(),
            vote: variant.vote,
            created_at: variant.created_at,
            skill: None,
            output: None,
            blocks: None,
            usage: None,
        };
        if variant.content.is_some() {
            let content = ReplyContent::of(variant)?;
            view.skill = content.skill;
            view.output = Some(content.output);
            view.blocks = Some(content.blocks);
            view.usage = Some(content.usage);
        }
        Ok(view)
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Selection {
    pub variant_id: VariantId,
    pub branch_id: Option<BranchId>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Rewording {
    pub text: String,
    pub branch_id: Option<BranchId>,
}
