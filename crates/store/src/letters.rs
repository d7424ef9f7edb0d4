//! The durable queue between chats and the outside world.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sufler_domain::{ChatId, Result, RunId};

use crate::{Db, value::json};

/// This is a stored format. A `peer` is a Telegram chat.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Errand {
    Webhook(Value),
    /// A user's message, to be answered. It has no text if it was a sticker or a voice note.
    Hear {
        peer: i64,
        update: i64,
        text: Option<String>,
        is_russian: bool,
    },
    Say {
        peer: i64,
        text: String,
        buttons: Vec<String>,
    },
    /// One block of a reply, as a picture or a file.
    Attach {
        peer: i64,
        run: RunId,
        block: usize,
    },
}

#[derive(Debug, Clone)]
pub struct Letter {
    pub id: i64,
    pub assistant: String,
    pub errand: Errand,
    /// Those that failed.
    pub attempts: usize,
}

impl Errand {
    fn lane(&self) -> String {
        match self {
            Self::Webhook(_) => "webhook".into(),
            Self::Hear { peer, .. } => format!("from {peer}"),
            Self::Say { peer, .. } | Self::Attach { peer, .. } => format!("to {peer}"),
        }
    }
}

impl Db<'_> {
    /// With a chat, the letter goes when the chat is deleted.
    pub fn post(&self, assistant: &str, chat: Option<&ChatId>, errand: &Errand) -> Result<()> {
        self.execute(
            "INSERT INTO letters (assistant, chat_id, lane, errand, attempts, due_at) VALUES (?1, ?2, ?3, ?4, 0, ?5)",
            &[&assistant, &chat, &errand.lane(), &json(errand)?, &Timestamp::now()],
        )
        .map(drop)
    }

    /// The first letter of each lane, if its time has come.
    pub fn due_letters(&self) -> Result<Vec<Letter>> {
        let sql = "SELECT id, assistant, errand, attempts FROM letters
                   WHERE id IN (SELECT min(id) FROM letters GROUP BY assistant, lane) AND due_at <= ?1 ORDER BY id";
        self.all(sql, &[&Timestamp::now()], |row| {
            Ok(Letter { id: row.take()?, assistant: row.take()?, errand: row.json()?, attempts: row.take()? })
        })
    }

    pub fn waiting_letters(&self) -> Result<usize> {
        Ok(self.one("SELECT count(*) FROM letters", &[], |row| row.take())?.unwrap_or(0))
    }

    pub fn postpone_letter(&self, id: i64, until: Timestamp) -> Result<()> {
        self.execute("UPDATE letters SET attempts = attempts + 1, due_at = ?2 WHERE id = ?1", &[&id, &until]).map(drop)
    }

    pub fn close_letter(&self, id: i64) -> Result<()> {
        self.execute("DELETE FROM letters WHERE id = ?1", &[&id]).map(drop)
    }

    /// The update that a bot expects, if it has had one since that time.
    pub fn next_update(&self, bot: &str, since: Timestamp) -> Result<Option<i64>> {
        self.hold(bot)?;
        self.one("SELECT next_update FROM bots WHERE id = ?1 AND updated_at > ?2", &[&bot, &since], |row| row.take())
    }

    pub fn expect_update(&self, bot: &str, update: i64) -> Result<()> {
        let sql =
            "INSERT INTO bots VALUES (?1, ?2, ?3) ON CONFLICT (id) DO UPDATE SET next_update = ?2, updated_at = ?3";
        self.execute(sql, &[&bot, &update, &Timestamp::now()]).map(drop)
    }
}
