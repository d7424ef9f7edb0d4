//! Votes, and the questions that an owner might teach an assistant to answer.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sufler_domain::{ChatId, Result, RunId, VariantId, stored_as_text};

use crate::Db;

/// What a user thought of a reply.
// This is a stored format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Vote {
    Up,
    Down,
}

/// Why a question is listed as unanswered.
// This is a stored format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum UnansweredReason {
    NotFound,
    DownVoted,
}

stored_as_text!(Vote, UnansweredReason);

#[derive(Debug, Clone)]
pub struct Unanswered {
    pub run_id: RunId,
    pub chat_id: ChatId,
    pub text: String,
    pub reason: UnansweredReason,
    pub created_at: Timestamp,
}

impl Db<'_> {
    pub fn vote(&self, variant: &VariantId, vote: Option<Vote>) -> Result<()> {
        self.execute("UPDATE variants SET vote = ?2 WHERE id = ?1", &[variant, &vote])?;
        Ok(())
    }

    pub fn note_unanswered(&self, run: &RunId, question: &str, reason: UnansweredReason) -> Result<()> {
        let sql = "INSERT INTO unanswered VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO NOTHING";
        self.execute(sql, &[run, &question, &reason, &Timestamp::now()])?;
        Ok(())
    }

    /// If a reason is given, the question is dismissed only if it is listed for that one.
    pub fn dismiss_unanswered(&self, assistant: &str, run: &RunId, reason: Option<UnansweredReason>) -> Result<()> {
        let sql = "DELETE FROM unanswered WHERE run_id IN (SELECT id FROM runs WHERE id = ?1 AND assistant = ?2)
            AND reason = coalesce(?3, reason)";
        self.execute(sql, &[run, &assistant, &reason])?;
        Ok(())
    }

    /// Lists the questions, newest first.
    pub fn unanswered(&self, assistant: &str, limit: usize) -> Result<Vec<Unanswered>> {
        let sql = "SELECT u.run_id, r.chat_id, u.question, u.reason, u.created_at
            FROM unanswered u JOIN runs r ON r.id = u.run_id
            WHERE r.assistant = ?1 ORDER BY u.created_at DESC LIMIT ?2";
        self.all(sql, &[&assistant, &limit], |row| {
            Ok(Unanswered {
                run_id: row.take()?,
                chat_id: row.take()?,
                text: row.take()?,
                reason: row.take()?,
                created_at: row.take()?,
            })
        })
    }
}
