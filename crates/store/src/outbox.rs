//! The durable queue between chats and the outside world. Its table is `letters`.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sufler_domain::{
    ChatId, ErrorCode, Result, RunId, excerpt, message,
    sql::{Row, json},
};

use crate::Db;

/// An alert that is still being retried is listed as undelivered once it has failed this often.
const MIN_ATTEMPTS_TO_LIST: usize = 3;

/// What is to be delivered. A `peer` is a Telegram chat.
// This is a stored format.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OutboxPayload {
    Webhook(Value),
    /// A message for the owner's chat, whichever that is when it is sent.
    Alert(String),
    /// A user's message, to be answered. It has no text if it was a sticker or a voice note.
    #[serde(rename = "hear")]
    Incoming {
        peer: i64,
        update: i64,
        text: Option<String>,
        is_russian: bool,
    },
    #[serde(rename = "say")]
    Text {
        peer: i64,
        text: String,
        buttons: Vec<String>,
    },
    /// One block of a reply, as a picture or a file.
    #[serde(rename = "attach")]
    Attachment {
        peer: i64,
        run: RunId,
        block: usize,
    },
}

#[derive(Debug, Clone)]
pub struct OutboxMessage {
    pub id: i64,
    pub assistant: String,
    pub payload: OutboxPayload,
    /// How many deliveries have failed so far.
    pub attempts: usize,
}

/// An alert about a lead or a handoff that has not reached the owner.
#[derive(Debug, Clone)]
pub struct UndeliveredAlert {
    pub id: i64,
    pub assistant: String,
    pub chat_id: Option<ChatId>,
    /// This is `webhook` or `telegram`.
    pub destination: &'static str,
    pub text: String,
    pub error: String,
    pub failed_at: Timestamp,
}

impl OutboxPayload {
    /// Tells whether it informs the owner of a lead or a handoff, and so must never be dropped.
    pub fn is_for_owner(&self) -> bool {
        match self {
            Self::Webhook(_) | Self::Alert(_) => true,
            Self::Incoming { .. } | Self::Text { .. } | Self::Attachment { .. } => false,
        }
    }

    /// Within one lane of an assistant, messages are delivered in order. Only a user's lanes have a space in their names.
    fn lane(&self) -> String {
        match self {
            Self::Alert(_) => "owner".into(),
            Self::Webhook(_) => "webhook".into(),
            Self::Incoming { peer, .. } => format!("from {peer}"),
            Self::Text { peer, .. } | Self::Attachment { peer, .. } => format!("to {peer}"),
        }
    }
}

fn read_undelivered_alert(row: &mut Row) -> Result<UndeliveredAlert> {
    let (destination, text) = match row.json::<OutboxPayload>()? {
        OutboxPayload::Webhook(body) => {
            // A webhook's body has its subject under the name of its event.
            let event = body["event"].as_str().unwrap_or_default();
            ("webhook", body[event].to_string())
        }
        OutboxPayload::Alert(text) => ("telegram", text),
        OutboxPayload::Incoming { .. } | OutboxPayload::Text { .. } | OutboxPayload::Attachment { .. } => {
            ("telegram", String::new())
        }
    };
    Ok(UndeliveredAlert {
        id: row.take()?,
        assistant: row.take()?,
        chat_id: row.take()?,
        error: row.take()?,
        failed_at: row.take()?,
        destination,
        text,
    })
}

impl Db<'_> {
    /// If a chat is given, the message is deleted with it.
    pub fn enqueue(&self, assistant: &str, chat: Option<&ChatId>, payload: &OutboxPayload) -> Result<()> {
        self.execute(
            "INSERT INTO letters (assistant, chat_id, lane, errand, attempts, due_at) VALUES (?1, ?2, ?3, ?4, 0, ?5)",
            &[&assistant, &chat, &payload.lane(), &json(payload)?, &Timestamp::now()],
        )?;
        Ok(())
    }

    pub fn dequeue(&self, id: i64) -> Result<()> {
        self.execute("DELETE FROM letters WHERE id = ?1", &[&id])?;
        Ok(())
    }

    /// Gives the first message of each lane, if its time has come.
    pub fn due_outbox_messages(&self) -> Result<Vec<OutboxMessage>> {
        let sql = "SELECT id, assistant, errand, attempts FROM letters
            WHERE id IN (SELECT min(id) FROM letters WHERE given_up = 0 GROUP BY assistant, lane) AND due_at <= ?1
            ORDER BY id";
        self.all(sql, &[&Timestamp::now()], |row| {
            Ok(OutboxMessage {
                id: row.take()?,
                assistant: row.take()?,
                payload: row.json()?,
                attempts: row.take()?,
            })
        })
    }

    /// Counts the messages that have not been given up.
    pub fn outbox_length(&self) -> Result<usize> {
        let length = self.one("SELECT count(*) FROM letters WHERE given_up = 0", &[], |row| row.take())?;
        Ok(length.unwrap_or(0))
    }

    pub fn postpone_delivery(&self, id: i64, until: Timestamp, failure: &str) -> Result<()> {
        let sql = "UPDATE letters SET attempts = attempts + 1, due_at = ?2, failure = ?3, failed_at = ?4 WHERE id = ?1";
        self.execute(sql, &[&id, &until, &failure, &Timestamp::now()])?;
        Ok(())
    }

    /// Takes a message out of its lane, and keeps it for the owner to retry.
    pub fn give_up_delivery(&self, id: i64, failure: &str) -> Result<()> {
        let sql =
            "UPDATE letters SET attempts = attempts + 1, given_up = 1, failure = ?2, failed_at = ?3 WHERE id = ?1";
        self.execute(sql, &[&id, &failure, &Timestamp::now()])?;
        Ok(())
    }

    pub fn retry_delivery(&self, id: i64) -> Result<()> {
        let sql = "UPDATE letters SET given_up = 0, attempts = 0, failure = NULL, due_at = ?2 WHERE id = ?1";
        self.execute(sql, &[&id, &Timestamp::now()])?;
        Ok(())
    }

    /// Lists them, newest first.
    pub fn undelivered_alerts(&self) -> Result<Vec<UndeliveredAlert>> {
        let sql = "SELECT errand, id, assistant, chat_id, failure, failed_at FROM letters
            WHERE lane NOT LIKE '% %' AND failure IS NOT NULL AND (given_up = 1 OR attempts >= ?1)
            ORDER BY id DESC";
        self.all(sql, &[&MIN_ATTEMPTS_TO_LIST], read_undelivered_alert)
    }

    pub fn undelivered_alert(&self, id: &str) -> Result<UndeliveredAlert> {
        let found = self
            .undelivered_alerts()?
            .into_iter()
            .find(|alert| alert.id.to_string() == id);
        found.ok_or_else(|| ErrorCode::NotFound.with(message!("undelivered_alert_not_found", id = excerpt(id))))
    }
}
