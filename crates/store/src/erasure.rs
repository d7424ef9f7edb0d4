//! Taking text out of the database for good.

use std::collections::HashSet;

use jiff::Timestamp;
use serde::Serialize;
use sufler_domain::{ChatId, Digest, DocumentId, Error, Result};

use crate::{
    Db, Store,
    db::{json, storage},
    store::connect,
};

/// What stands in place of a reply that drew on an erased document.
const GAP: &str = "[…]";

/// The runs of assistant `?1` that name a document, given as the JSON strings `?2` and `?3`.
const TOUCHED: &str = "SELECT r.id FROM runs r LEFT JOIN variants v ON v.id = r.variant_id WHERE r.assistant = ?1
    AND (instr(r.steps, ?2) OR instr(v.content, ?2) OR instr(v.state, ?2) OR instr(v.state, ?3) OR instr(r.selected, ?3))";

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
        let about: crate::db::Params<'_> = &[&assistant, &json(&name)?, &json(id)?];
        self.execute(&format!("CREATE TEMP TABLE touched AS {TOUCHED}"), about)?;
        let chats = "SELECT chat_id FROM runs WHERE id IN touched";
        let prompts = self.execute(&format!("DELETE FROM generations WHERE run_id IN touched OR run_id IN (SELECT id FROM runs WHERE chat_id IN ({chats}))"), &[])?;
        // A reply reworded by hand has no run, and belongs to the same message.
        let messages = "SELECT message_id FROM variants WHERE run_id IN touched";
        self.execute(
            &format!(
                "UPDATE variants SET prompt_text = ?1, content = NULL, state = NULL WHERE message_id IN ({messages})"
            ),
            &[&GAP],
        )?;
        self.execute(&format!("DELETE FROM letters WHERE lane LIKE 'to %' AND chat_id IN ({chats})"), &[])?;
        self.execute("UPDATE runs SET steps = '[]', selected = '[]' WHERE id IN touched", &[])?;
        self.execute("DROP TABLE touched", &[])?;
        self.note_erasure(id.as_str(), prompts)
    }

    pub fn has_used(&self, assistant: &str, id: &DocumentId, name: &str) -> Result<bool> {
        Ok(self.one(&format!("{TOUCHED} LIMIT 1"), &[&assistant, &json(&name)?, &json(id)?], |_| Ok(()))?.is_some())
    }

    /// Chats that were last active before that time, and searches outside chats. Returns how many.
    pub fn expire(&self, before: Timestamp) -> Result<usize> {
        let chats = self.execute("DELETE FROM chats WHERE updated_at < ?1", &[&before])?;
        Ok(chats + self.execute("DELETE FROM runs WHERE chat_id IS NULL AND started_at < ?1", &[&before])?)
    }

    /// Drops the texts that no logged prompt is rebuilt from, and the vectors of all but these texts.
    pub fn sweep(&self, embedded: &HashSet<Digest>) -> Result<()> {
        self.execute("DELETE FROM revisions WHERE digest NOT IN (SELECT atom FROM generations, json_tree(recipe) WHERE type = 'text')", &[])?;
        self.execute("DELETE FROM vectors WHERE digest NOT IN (SELECT value FROM json_each(?1))", &[&json(embedded)?])
            .map(drop)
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

impl Store {
    /// Rewrites the file and empties its log, so that no deleted text is left in either. Writes wait meanwhile.
    pub async fn compact(&self) -> Result<()> {
        let folder = self.folder().to_owned();
        let rewrite = move || {
            let connection = connect(&folder)?;
            connection.execute_batch("VACUUM").map_err(storage)?;
            match connection.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0)).map_err(storage)? {
                true => Err(storage("a long read keeps its log from being emptied")),
                false => Ok(()),
            }
        };
        tokio::task::spawn_blocking(rewrite).await.map_err(Error::internal)?
    }
}
