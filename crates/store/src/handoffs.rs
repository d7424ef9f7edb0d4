//! The chats that have called for a person.

use jiff::Timestamp;
use sufler_domain::{ChatId, Result};

use crate::{ChatFilter, Db};

#[derive(Debug, Clone)]
pub struct StoredHandoff {
    pub chat_id: ChatId,
    pub assistant: String,
    /// The message that called for a person.
    pub request: String,
    pub open: bool,
    pub created_at: Timestamp,
}

impl Db<'_> {
    /// Lists them, newest first.
    pub fn handoffs(&self, filter: &ChatFilter) -> Result<Vec<StoredHandoff>> {
        let select = "SELECT h.chat_id, c.assistant, h.request, h.open, h.created_at
            FROM handoffs h JOIN chats c ON c.id = h.chat_id";
        self.page(select, "h.created_at DESC", filter, |row| {
            Ok(StoredHandoff {
                chat_id: row.take()?,
                assistant: row.take()?,
                request: row.take()?,
                open: row.take()?,
                created_at: row.take()?,
            })
        })
    }

    /// Tells whether it is new: a chat has one open handoff, however often it asks.
    pub fn open_handoff(&self, chat: &ChatId, request: &str) -> Result<bool> {
        let sql = "INSERT INTO handoffs VALUES (?1, ?2, 1, ?3)
            ON CONFLICT (chat_id) DO UPDATE SET request = ?2, open = 1, created_at = ?3 WHERE handoffs.open = 0";
        let changed = self.execute(sql, &[chat, &request, &Timestamp::now()])?;
        Ok(changed > 0)
    }

    pub fn close_handoff(&self, chat: &ChatId) -> Result<()> {
        self.execute("UPDATE handoffs SET open = 0 WHERE chat_id = ?1", &[chat])?;
        Ok(())
    }
}
