//! Leads: one for each request in a chat, with every state that it has had.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sufler_domain::{
    ChatId, ErrorCode, Lead, LeadChange, LeadId, MessageId, Result, message,
    sql::{Row, json},
};

use crate::{ChatFilter, Db};

#[derive(Debug, Clone)]
pub struct StoredLead {
    pub id: LeadId,
    pub chat_id: ChatId,
    pub assistant: String,
    pub lead: Lead,
    pub consent: Option<Consent>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    /// Every state that it has had, oldest first. The last is the present one.
    pub history: Vec<LeadVersion>,
}

#[derive(Debug, Clone)]
pub struct LeadVersion {
    pub at: Timestamp,
    pub lead: Lead,
}

/// What the user was told about their phone number.
// This is a stored format.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Consent {
    pub text: String,
    pub shown: ConsentShown,
}

/// Whether the user saw the words before they sent the number, or only in the reply to it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ConsentShown {
    Before,
    After,
}

/// The part of a lead that is the same in all its versions.
struct LeadHeader {
    id: LeadId,
    chat_id: ChatId,
    assistant: String,
    consent: Option<Consent>,
}

const SELECT_HEADERS: &str =
    "SELECT l.id, l.chat_id, c.assistant, l.consent FROM leads l JOIN chats c ON c.id = l.chat_id";

fn read_header(row: &mut Row) -> Result<LeadHeader> {
    Ok(LeadHeader {
        id: row.take()?,
        chat_id: row.take()?,
        assistant: row.take()?,
        consent: row.json()?,
    })
}

impl Db<'_> {
    /// Tells whether a message has had its effect on the chat's leads already, so that regenerating its reply must have
    /// none.
    pub fn has_changed_leads(&self, chat: &ChatId, message: &MessageId) -> Result<bool> {
        let sql = "SELECT 1 FROM leads l JOIN lead_versions v ON v.lead_id = l.id
            WHERE l.chat_id = ?1 AND v.message_id = ?2 LIMIT 1";
        self.exists(sql, &[chat, message])
    }

    /// Makes the lead or adds a state to it, and returns it unless that has changed nothing.
    pub fn change_lead(
        &self,
        chat: &ChatId,
        message: &MessageId,
        change: &LeadChange,
        consent: Option<&Consent>,
    ) -> Result<Option<StoredLead>> {
        let now = Timestamp::now();
        self.execute(
            "INSERT INTO leads VALUES (?1, ?2, ?3, ?4, ?5) ON CONFLICT (chat_id, request_key) DO NOTHING",
            &[&LeadId::generate(), chat, &change.key, &json(&consent)?, &now],
        )?;
        let sql = format!("{SELECT_HEADERS} WHERE l.chat_id = ?1 AND l.request_key = ?2");
        let Some(header) = self.one(&sql, &[chat, &change.key], read_header)? else {
            return Ok(None);
        };

        let history = self.lead_history(&header.id)?;
        let present = history.last().map(|version| &version.lead);
        let lead = match present {
            Some(present) => change.applied_to(present),
            None => change.after.clone(),
        };
        if present == Some(&lead) {
            return Ok(None);
        }
        self.add_lead_version(&header.id, history.len(), message, &LeadVersion { at: now, lead })?;
        Ok(Some(self.with_history(header)?))
    }

    /// Lists them, newest first.
    pub fn leads(&self, filter: &ChatFilter) -> Result<Vec<StoredLead>> {
        let headers = self.page(SELECT_HEADERS, "l.created_at DESC, l.id DESC", filter, read_header)?;
        headers.into_iter().map(|header| self.with_history(header)).collect()
    }

    fn add_lead_version(&self, id: &LeadId, ordinal: usize, message: &MessageId, version: &LeadVersion) -> Result<()> {
        let Lead {
            name,
            phone,
            other_phones,
            request,
            wishes,
            status,
        } = &version.lead;
        self.execute(
            "INSERT INTO lead_versions VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)",
            &[
                id,
                &ordinal,
                message,
                name,
                phone,
                &json(other_phones)?,
                request,
                &json(wishes)?,
                status,
                &version.at,
            ],
        )?;
        Ok(())
    }

    fn with_history(&self, header: LeadHeader) -> Result<StoredLead> {
        let history = self.lead_history(&header.id)?;
        let Some((first, present)) = history.first().zip(history.last()) else {
            return Err(ErrorCode::Storage.with(message!("database_has_empty_lead")));
        };
        Ok(StoredLead {
            id: header.id,
            chat_id: header.chat_id,
            assistant: header.assistant,
            lead: present.lead.clone(),
            consent: header.consent,
            created_at: first.at,
            updated_at: present.at,
            history,
        })
    }

    fn lead_history(&self, id: &LeadId) -> Result<Vec<LeadVersion>> {
        let sql = "SELECT created_at, name, phone, other_phones, request, wishes, status FROM lead_versions
            WHERE lead_id = ?1 ORDER BY ordinal";
        self.all(sql, &[id], |row| {
            let at = row.take()?;
            let lead = Lead {
                name: row.take()?,
                phone: row.take()?,
                other_phones: row.json()?,
                request: row.take()?,
                wishes: row.json()?,
                status: row.take()?,
            };
            Ok(LeadVersion { at, lead })
        })
    }
}
