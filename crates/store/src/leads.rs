use jiff::Timestamp;
use serde::Serialize;
use sufler_domain::{ChatId, Lead, Result};

use crate::{Db, Filter};

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Handoff {
    pub chat_id: ChatId,
    pub assistant: String,
    /// The message that called for a person.
    pub request: String,
    pub open: bool,
    pub created_at: Timestamp,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StoredLead {
    pub chat_id: ChatId,
    pub assistant: String,
    #[serde(flatten)]
    pub lead: Lead,
    pub created_at: Timestamp,
}

impl Db<'_> {
    /// A chat has one lead: a corrected phone, a name given later or a cancellation updates it.
    pub fn save_lead(&self, chat: &ChatId, lead: &Lead) -> Result<()> {
        self.execute(
            "INSERT INTO leads (chat_id, phone, name, request, created_at) VALUES (?1, ?2, ?3, ?4, ?5)
             ON CONFLICT (chat_id) DO UPDATE SET phone = ?2, name = coalesce(?3, leads.name), request = ?4",
            &[chat, &lead.phone, &lead.name, &lead.request, &Timestamp::now()],
        )
        .map(drop)
    }

    /// Newest first.
    pub fn handoffs(&self, filter: &Filter) -> Result<Vec<Handoff>> {
        let select = "SELECT h.chat_id, c.assistant, h.request, h.open, h.created_at FROM handoffs h JOIN chats c ON c.id = h.chat_id";
        self.page(select, "h.created_at DESC", filter, |row| {
            Ok(Handoff {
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
        let sql = "INSERT INTO handoffs VALUES (?1, ?2, 1, ?3) ON CONFLICT (chat_id) DO UPDATE SET request = ?2, open = 1, created_at = ?3 WHERE handoffs.open = 0";
        Ok(self.execute(sql, &[chat, &request, &Timestamp::now()])? > 0)
    }

    pub fn close_handoff(&self, chat: &ChatId) -> Result<()> {
        self.execute("UPDATE handoffs SET open = 0 WHERE chat_id = ?1", &[chat]).map(drop)
    }

    /// Newest first.
    pub fn leads(&self, filter: &Filter) -> Result<Vec<StoredLead>> {
        let select = "SELECT l.chat_id, c.assistant, l.name, l.phone, l.request, l.created_at FROM leads l JOIN chats c ON c.id = l.chat_id";
        self.page(select, "l.created_at DESC", filter, |row| {
            Ok(StoredLead {
                chat_id: row.take()?,
                assistant: row.take()?,
                lead: Lead { name: row.take()?, phone: row.take()?, request: row.take()? },
                created_at: row.take()?,
            })
        })
    }
}
