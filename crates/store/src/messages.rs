//! Messages, their variants, and each branch's timeline of selected variants.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sufler_domain::{
    BranchId, ChatId, ErrorCode, MessageId, Result, Role, RunId, VariantId, message,
    sql::{Row, json},
    stored_as_text,
};

use crate::{Chat, Db, StateIndex, Vote};

/// The status of a run, and of the variant that it writes.
// This is a stored format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Running,
    Complete,
    /// The model's reply broke off.
    Incomplete,
    /// The user stopped it.
    Aborted,
    Failed,
    /// A crash cut it short.
    Interrupted,
}

/// How a variant of a message came about.
// This is a stored format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum VariantKind {
    Original,
    Normalized,
    Rewritten,
    Generated,
    Edited,
    Operator,
}

stored_as_text!(Status, VariantKind);

#[derive(Debug, Clone)]
pub struct Variant {
    pub id: VariantId,
    pub message_id: MessageId,
    pub kind: VariantKind,
    pub status: Status,
    pub prompt_text: String,
    pub content: Option<Value>,
    /// `None` leaves the earlier states in force.
    pub state: Option<StateIndex>,
    pub run_id: Option<RunId>,
    pub vote: Option<Vote>,
    pub created_at: Timestamp,
}

impl Variant {
    /// Makes a finished variant that is only text.
    pub fn new(message_id: MessageId, kind: VariantKind, text: impl Into<String>) -> Self {
        Self {
            id: VariantId::generate(),
            message_id,
            kind,
            status: Status::Complete,
            prompt_text: text.into(),
            content: None,
            state: None,
            run_id: None,
            vote: None,
            created_at: Timestamp::now(),
        }
    }
}

/// A message on a branch, with the variant selected there.
#[derive(Debug, Clone)]
pub struct TimelineEntry {
    pub position: usize,
    pub message_id: MessageId,
    pub role: Role,
    pub variant_id: VariantId,
    pub prompt_text: String,
}

/// Where a message stands.
#[derive(Debug, Clone)]
pub struct MessageLocation {
    pub chat: Chat,
    pub branch: BranchId,
    pub entry: TimelineEntry,
}

/// Where a message was written. It has the same position on every branch that has it.
struct MessageOrigin {
    chat: ChatId,
    branch: BranchId,
    position: usize,
}

const VARIANT_COLUMNS: &str = "id, message_id, kind, status, prompt_text, content, state, run_id, vote, created_at";
/// A query for the timeline of the branch `?1`.
const TIMELINE: &str = "SELECT t.position, t.message_id, m.role, t.variant_id, v.prompt_text FROM timeline t
    JOIN messages m ON m.id = t.message_id JOIN variants v ON v.id = t.variant_id WHERE t.branch_id = ?1";

fn read_variant(row: &mut Row) -> Result<Variant> {
    Ok(Variant {
        id: row.take()?,
        message_id: row.take()?,
        kind: row.take()?,
        status: row.take()?,
        prompt_text: row.take()?,
        content: row.json()?,
        state: row.json()?,
        run_id: row.take()?,
        vote: row.take()?,
        created_at: row.take()?,
    })
}

fn read_entry(row: &mut Row) -> Result<TimelineEntry> {
    Ok(TimelineEntry {
        position: row.take()?,
        message_id: row.take()?,
        role: row.take()?,
        variant_id: row.take()?,
        prompt_text: row.take()?,
    })
}

impl Db<'_> {
    /// Adds a message to the end of a branch with `first` selected, and returns its position.
    pub fn append_message(&self, branch: &BranchId, role: Role, first: &Variant) -> Result<usize> {
        let sql = "SELECT max(position) FROM timeline WHERE branch_id = ?1";
        let last_position = self.one(sql, &[branch], |row| row.take::<Option<usize>>())?.flatten();
        let position = last_position.map_or(0, |last| last + 1);
        self.execute(
            "INSERT INTO messages (id, branch_id, role, created_at) VALUES (?1, ?2, ?3, ?4)",
            &[&first.message_id, branch, &role, &first.created_at],
        )?;
        self.add_variant(first)?;
        self.execute(
            "INSERT INTO timeline (branch_id, position, message_id, variant_id) VALUES (?1, ?2, ?3, ?4)",
            &[branch, &position, &first.message_id, &first.id],
        )?;
        Ok(position)
    }

    pub fn add_variant(&self, variant: &Variant) -> Result<()> {
        let Variant {
            id,
            message_id,
            kind,
            status,
            prompt_text,
            content,
            state,
            run_id,
            vote,
            created_at,
        } = variant;
        self.execute(
            &format!("INSERT INTO variants ({VARIANT_COLUMNS}) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10)"),
            &[
                id,
                message_id,
                kind,
                status,
                prompt_text,
                &json(content)?,
                &json(state)?,
                run_id,
                vote,
                created_at,
            ],
        )?;
        Ok(())
    }

    /// Fills in a running variant, once.
    pub fn finish_variant(&self, variant: &Variant) -> Result<()> {
        self.execute(
            "UPDATE variants SET status = ?2, prompt_text = ?3, content = ?4, state = ?5
             WHERE id = ?1 AND status = 'running'",
            &[
                &variant.id,
                &variant.status,
                &variant.prompt_text,
                &json(&variant.content)?,
                &json(&variant.state)?,
            ],
        )?;
        Ok(())
    }

    pub fn variant(&self, id: &VariantId) -> Result<Variant> {
        let variant = self.one(
            &format!("SELECT {VARIANT_COLUMNS} FROM variants WHERE id = ?1"),
            &[id],
            read_variant,
        )?;
        variant.ok_or_else(|| ErrorCode::NotFound.with(message!("variant_not_found", id)))
    }

    /// Lists a message's variants, oldest first.
    pub fn variants(&self, message: &MessageId) -> Result<Vec<Variant>> {
        let sql = format!("SELECT {VARIANT_COLUMNS} FROM variants WHERE message_id = ?1 ORDER BY id");
        self.all(&sql, &[message], read_variant)
    }

    pub fn select(&self, branch: &BranchId, variant: &Variant) -> Result<()> {
        let sql = "UPDATE timeline SET variant_id = ?3 WHERE message_id = ?2 AND branch_id = ?1";
        self.execute(sql, &[branch, &variant.message_id, &variant.id])?;
        Ok(())
    }

    /// Gives the last `limit` entries before a position, oldest first.
    pub fn timeline(&self, branch: &BranchId, before: usize, limit: usize) -> Result<Vec<TimelineEntry>> {
        let sql = format!("{TIMELINE} AND t.position < ?2 ORDER BY t.position DESC LIMIT ?3");
        let mut entries = self.all(&sql, &[branch, &before, &limit], read_entry)?;
        entries.reverse();
        Ok(entries)
    }

    /// Finds a message on the requested branch. With none requested, it looks on the active one, and then where the
    /// message was written.
    pub fn locate(&self, id: &MessageId, requested: Option<&BranchId>) -> Result<MessageLocation> {
        let origin = self.origin_of(id)?;
        let chat = self.chat(&origin.chat)?;
        let mut branches = vec![self.branch_of(&chat, requested)?];
        if requested.is_none() {
            branches.push(origin.branch);
        }
        let sql = format!("{TIMELINE} AND t.position = ?2");
        for branch in branches {
            let entry = self.one(&sql, &[&branch, &origin.position], read_entry)?;
            if let Some(entry) = entry
                && entry.message_id == *id
            {
                return Ok(MessageLocation { chat, branch, entry });
            }
        }
        Err(ErrorCode::NotFound.with(message!("message_on_another_branch", id)))
    }

    fn origin_of(&self, id: &MessageId) -> Result<MessageOrigin> {
        let sql = "SELECT b.chat_id, b.id, t.position FROM messages m JOIN branches b ON b.id = m.branch_id
            JOIN timeline t ON t.message_id = m.id WHERE m.id = ?1 LIMIT 1";
        let origin = self.one(sql, &[id], |row| {
            Ok(MessageOrigin {
                chat: row.take()?,
                branch: row.take()?,
                position: row.take()?,
            })
        })?;
        origin.ok_or_else(|| ErrorCode::NotFound.with(message!("message_not_found", id)))
    }
}
