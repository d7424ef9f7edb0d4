use jiff::Timestamp;
use serde::Serialize;
use sufler_domain::{ChatId, Lead, Result};

use crate::Db;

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
    pub fn leads(&self, assistant: Option<&str>, limit: usize, offset: usize) -> Result<Vec<StoredLead>> {
        let sql = "SELECT l.chat_id, c.assistant, l.name, l.phone, l.request, l.created_at FROM leads l
            JOIN chats c ON c.id = l.chat_id WHERE ?1 IS NULL OR c.assistant = ?1
            ORDER BY l.created_at DESC LIMIT ?2 OFFSET ?3";
        self.all(sql, &[&assistant, &limit, &offset], |row| {
            Ok(StoredLead {
                chat_id: row.take()?,
                assistant: row.take()?,
                lead: Lead { name: row.take()?, phone: row.take()?, request: row.take()? },
                created_at: row.take()?,
            })
        })
    }
}
