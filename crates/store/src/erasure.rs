//! Taking text out of the database for good. All of it is for [`Store::write_alone`](crate::Store::write_alone).

use std::collections::HashSet;

use jiff::Timestamp;
use serde::Serialize;
use sufler_domain::{ChatId, Digest, DocumentId, Result, RunId};

use crate::{Db, value::json};

/// What stands in place of a reply that drew on an erased document.
const GAP: &str = "[…]";

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Erasure {
    /// A chat's id, or a document's.
    pub subject: String,
    pub prompts: usize,
    pub erased_at: Timestamp,
}

impl Db<'_> {
    pub fn erase_chat(&self, chat: &ChatId) -> Result<Erasure> {
        let prompts =
            self.execute("DELETE FROM generations WHERE run_id IN (SELECT id FROM runs WHERE chat_id = ?1)", &[chat])?;
        self.delete_chat(chat)?;
        self.note_erasure(chat.as_str(), prompts)
    }

    /// Blanks every reply that drew on it. The other prompts of those chats go too: they have those replies as history.
    pub fn erase_document(&self, assistant: &str, id: &DocumentId, name: &str) -> Result<Erasure> {
        let (runs, touched) = (json(&self.runs_naming(assistant, id, name)?)?, self.dialect().items("?1"));
        let chats = format!("SELECT chat_id FROM runs WHERE id IN ({touched})");
        // A reply reworded by hand has no run, and belongs to the same message.
        let messages = format!("SELECT message_id FROM variants WHERE run_id IN ({touched})");
        let prompts = format!(
            "DELETE FROM generations WHERE run_id IN (SELECT id FROM runs WHERE id IN ({touched}) OR chat_id IN ({chats}))"
        );
        let prompts = self.execute(&prompts, &[&runs])?;
        for sql in [
            format!(
                "UPDATE variants SET prompt_text = '{GAP}', content = NULL, state = NULL WHERE message_id IN ({messages})"
            ),
            format!("DELETE FROM letters WHERE lane LIKE 'to %' AND chat_id IN ({chats})"),
            format!("UPDATE runs SET steps = '[]', selected = '[]' WHERE id IN ({touched})"),
        ] {
            self.execute(&sql, &[&runs])?;
        }
        self.note_erasure(id.as_str(), prompts)
    }

    /// Those whose steps, reply, state or selected files name a document.
    pub fn runs_naming(&self, assistant: &str, id: &DocumentId, name: &str) -> Result<Vec<RunId>> {
        let places =
            [("r.steps", "?2"), ("v.content", "?2"), ("v.state", "?2"), ("v.state", "?3"), ("r.selected", "?3")];
        let sql = format!(
            "SELECT r.id FROM runs r LEFT JOIN variants v ON v.id = r.variant_id WHERE r.assistant = ?1 AND ({})",
            places.map(|(column, mention)| self.dialect().contains(column, mention)).join(" OR ")
        );
        self.all(&sql, &[&assistant, &json(&name)?, &json(id)?], |row| row.take())
    }

    /// Chats that were last active before that time, and searches outside chats. Returns how many.
    pub fn expire(&self, before: Timestamp) -> Result<usize> {
        let chats = self.execute("DELETE FROM chats WHERE updated_at < ?1", &[&before])?;
        Ok(chats + self.execute("DELETE FROM runs WHERE chat_id IS NULL AND started_at < ?1", &[&before])?)
    }

    /// Drops the texts that no logged prompt is rebuilt from, and the vectors of all but these texts.
    pub fn sweep(&self, embedded: &HashSet<Digest>) -> Result<()> {
        let delete = |table: &str, kept: &str| {
            format!("DELETE FROM {table} WHERE digest IN (SELECT digest FROM {table} EXCEPT {kept})")
        };
        self.execute(&delete("revisions", self.dialect().digests_in_recipes()), &[])?;
        self.execute(&delete("vectors", &self.dialect().items("?1")), &[&json(embedded)?]).map(drop)
    }

    pub fn erasures(&self) -> Result<Vec<Erasure>> {
        self.all("SELECT subject, prompts, erased_at FROM erasures ORDER BY erased_at", &[], |row| {
            Ok(Erasure { subject: row.take()?, prompts: row.take()?, erased_at: row.take()? })
        })
    }

    fn note_erasure(&self, subject: &str, prompts: usize) -> Result<Erasure> {
        let erasure = Erasure { subject: subject.into(), prompts, erased_at: Timestamp::now() };
        self.execute("INSERT INTO erasures VALUES (?1, ?2, ?3)", &[&subject, &prompts, &erasure.erased_at])?;
        Ok(erasure)
    }
}
