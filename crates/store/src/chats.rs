//! Chats and their branches.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sufler_domain::{
    BranchId, ChatId, ErrorCode, Result, message,
    sql::{Row, json},
    stored_as_text,
};

use crate::{ChatFilter, Db};

#[derive(Debug, Clone)]
pub struct Chat {
    pub id: ChatId,
    pub assistant: String,
    pub title: String,
    pub active_branch_id: BranchId,
    pub profile: Option<Value>,
    pub channel: Channel,
    /// Who may use it besides staff: a key's id, a visitor's token digest, or a messenger's chat.
    pub owner: Option<String>,
    /// Whether a person has taken it over.
    pub operator: bool,
    /// When an operator last wrote in it.
    pub operator_at: Option<Timestamp>,
    /// The words by which the user was told what they agree to by sending a phone number.
    pub consent: Option<String>,
    /// How many bytes its turns have stored.
    pub size: usize,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

#[derive(Debug, Clone)]
pub struct Branch {
    pub id: BranchId,
    pub parent_id: Option<BranchId>,
    pub created_at: Timestamp,
}

/// The way by which a chat's messages arrive.
// This is a stored format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Channel {
    Api,
    Widget,
    OpenAi,
    Telegram,
    /// A regression dialogue, while it is played.
    Eval,
}

stored_as_text!(Channel);

const CHAT_COLUMNS: &str = "id, assistant, title, active_branch_id, profile, channel, owner, operator, created_at, \
    updated_at, operator_at, consent, size";

fn read_chat(row: &mut Row) -> Result<Chat> {
    Ok(Chat {
        id: row.take()?,
        assistant: row.take()?,
        title: row.take()?,
        active_branch_id: row.take()?,
        profile: row.json()?,
        channel: row.take()?,
        owner: row.take()?,
        operator: row.take()?,
        created_at: row.take()?,
        updated_at: row.take()?,
        operator_at: row.take()?,
        consent: row.take()?,
        size: row.take()?,
    })
}

impl Db<'_> {
    pub fn create_chat(&self, assistant: &str, channel: Channel, owner: Option<&str>) -> Result<Chat> {
        let id = ChatId::generate();
        let branch = BranchId::generate();
        let now = Timestamp::now();
        let sql = format!(
            "INSERT INTO chats ({CHAT_COLUMNS}) VALUES (?1, ?2, '', ?3, NULL, ?4, ?5, 0, ?6, ?6, NULL, NULL, 0)"
        );
        self.execute(&sql, &[&id, &assistant, &branch, &channel, &owner, &now])?;
        self.execute(
            "INSERT INTO branches (id, chat_id, created_at) VALUES (?1, ?2, ?3)",
            &[&branch, &id, &now],
        )?;
        self.chat(&id)
    }

    /// In a write it also locks the chat, so that changes to one chat come one after another, whichever process makes
    /// them.
    pub fn chat(&self, id: &ChatId) -> Result<Chat> {
        self.lock(id.as_str())?;
        let chat = self.one(
            &format!("SELECT {CHAT_COLUMNS} FROM chats WHERE id = ?1"),
            &[id],
            read_chat,
        )?;
        chat.ok_or_else(|| ErrorCode::NotFound.with(message!("chat_not_found", id)))
    }

    /// Lists them, the most recently active first.
    pub fn chats(&self, filter: &ChatFilter) -> Result<Vec<Chat>> {
        self.page(
            &format!("SELECT {CHAT_COLUMNS} FROM chats c"),
            "updated_at DESC, id",
            filter,
            read_chat,
        )
    }

    pub fn latest_chat_of(&self, owner: &str) -> Result<Option<Chat>> {
        let sql = format!("SELECT {CHAT_COLUMNS} FROM chats WHERE owner = ?1 ORDER BY created_at DESC LIMIT 1");
        self.one(&sql, &[&owner], read_chat)
    }

    /// Saves all that may change, and marks the chat as active now.
    pub fn save_chat(&self, chat: &mut Chat) -> Result<()> {
        chat.updated_at = Timestamp::now();
        self.execute(
            "UPDATE chats SET title = ?2, active_branch_id = ?3, profile = ?4, updated_at = ?5, operator = ?6,
                operator_at = ?7 WHERE id = ?1",
            &[
                &chat.id,
                &chat.title,
                &chat.active_branch_id,
                &json(&chat.profile)?,
                &chat.updated_at,
                &chat.operator,
                &chat.operator_at,
            ],
        )?;
        Ok(())
    }

    /// Keeps the first words that were shown.
    pub fn note_consent(&self, chat: &ChatId, text: &str) -> Result<()> {
        self.execute(
            "UPDATE chats SET consent = coalesce(consent, ?2) WHERE id = ?1",
            &[chat, &text],
        )?;
        Ok(())
    }

    pub fn grow_chat(&self, chat: &ChatId, bytes: usize) -> Result<()> {
        self.execute("UPDATE chats SET size = size + ?2 WHERE id = ?1", &[chat, &bytes])?;
        Ok(())
    }

    /// Deletes a chat with its messages, runs and leads.
    pub fn delete_chat(&self, id: &ChatId) -> Result<()> {
        let chat = self.chat(id)?;
        self.execute("DELETE FROM chats WHERE id = ?1", &[&chat.id])?;
        Ok(())
    }

    pub fn branches(&self, chat: &ChatId) -> Result<Vec<Branch>> {
        self.all(
            "SELECT id, parent_id, created_at FROM branches WHERE chat_id = ?1 ORDER BY id",
            &[chat],
            |row| {
                Ok(Branch {
                    id: row.take()?,
                    parent_id: row.take()?,
                    created_at: row.take()?,
                })
            },
        )
    }

    /// Gives the requested branch, which must be this chat's, or the active one if none is requested.
    pub fn branch_of(&self, chat: &Chat, requested: Option<&BranchId>) -> Result<BranchId> {
        let Some(id) = requested else {
            return Ok(chat.active_branch_id.clone());
        };
        if !self.exists("SELECT 1 FROM branches WHERE id = ?1 AND chat_id = ?2", &[id, &chat.id])? {
            return Err(ErrorCode::NotFound.with(message!("branch_not_found", id)));
        }
        Ok(id.clone())
    }

    /// Makes a branch with the first `length` messages of `from`, and their selections as they stand.
    pub fn fork(&self, chat: &ChatId, from: &BranchId, length: usize) -> Result<BranchId> {
        let id = BranchId::generate();
        self.execute(
            "INSERT INTO branches (id, chat_id, parent_id, created_at) VALUES (?1, ?2, ?3, ?4)",
            &[&id, chat, from, &Timestamp::now()],
        )?;
        self.execute(
            "INSERT INTO timeline (branch_id, position, message_id, variant_id)
             SELECT ?1, position, message_id, variant_id FROM timeline WHERE branch_id = ?2 AND position < ?3",
            &[&id, from, &length],
        )?;
        Ok(id)
    }
}
