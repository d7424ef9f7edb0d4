//! Which runs drew on which documents, and taking text out of the database for good. Erase only inside
//! [`Store::write_alone`](crate::Store::write_alone).

use std::collections::HashSet;

use jiff::Timestamp;
use sufler_domain::{
    ChatId, Digest, DocumentId, Result, RunId, VariantId,
    sql::{Dialect, Params, json},
};

use crate::{Db, StoredState};

/// What stands in place of a reply that quoted an erased document.
const ERASED_REPLY: &str = "[…]";

/// A query for the runs that drew on the document `?1`.
const RUNS_DRAWING_ON: &str = "SELECT run_id FROM run_sources WHERE document_id = ?1";
/// A query for the replies that quote the document `?1`, with their chats. A reply reworded by hand has no run, and
/// belongs to the same message.
const REPLIES_QUOTING: &str = "SELECT v.id, r.chat_id FROM run_sources s JOIN runs r ON r.id = s.run_id
    JOIN variants own ON own.id = r.variant_id JOIN variants v ON v.message_id = own.message_id
    WHERE s.document_id = ?1 AND s.quoted = 1 AND (v.id = own.id OR v.run_id IS NULL)";

/// A document that a run drew on.
#[derive(Debug, Clone)]
pub struct RunSource {
    pub document: DocumentId,
    /// The skill that read it.
    pub skill: &'static str,
    /// Whether its words are in the reply, and not only in a prompt or a step.
    pub is_quoted: bool,
}

#[derive(Debug, Clone)]
pub struct Erasure {
    /// A chat's id, or a document's.
    pub subject: String,
    /// How many logged prompts went with it.
    pub prompts: usize,
    pub erased_at: Timestamp,
    /// Whether the database's files have been rewritten since. Until then the text may be read from their free pages.
    pub compacted: bool,
}

impl Db<'_> {
    pub fn note_sources(&self, run: &RunId, sources: &[RunSource]) -> Result<()> {
        let sql = "INSERT INTO run_sources VALUES (?1, ?2, ?3, ?4)
            ON CONFLICT (run_id, document_id) DO UPDATE SET quoted = ?4";
        for RunSource {
            document,
            skill,
            is_quoted,
        } in sources
        {
            self.execute(sql, &[run, document, skill, is_quoted])?;
        }
        Ok(())
    }

    pub fn is_source(&self, document: &DocumentId) -> Result<bool> {
        self.exists(&format!("{RUNS_DRAWING_ON} LIMIT 1"), &[document])
    }

    /// Gives every state that a skill has had in a chat where it drew on the document.
    pub fn states_drawing_on(&self, document: &DocumentId) -> Result<Vec<StoredState>> {
        let sql = "SELECT t.variant_id, t.skill, t.state FROM (
                SELECT DISTINCT r.chat_id, s.skill FROM run_sources s JOIN runs r ON r.id = s.run_id
                WHERE s.document_id = ?1
            ) AS drew JOIN runs r ON r.chat_id = drew.chat_id
            JOIN variants own ON own.id = r.variant_id JOIN variants v ON v.message_id = own.message_id
            JOIN states t ON t.variant_id = v.id AND t.skill = drew.skill WHERE t.state IS NOT NULL";
        self.all(sql, &[document], |row| {
            Ok(StoredState {
                holder: row.take()?,
                skill: row.take()?,
                state: row.json()?,
            })
        })
    }

    pub fn erase_chat(&self, chat: &ChatId) -> Result<Erasure> {
        let sql = "DELETE FROM generations WHERE run_id IN (SELECT id FROM runs WHERE chat_id = ?1)";
        let prompts = self.execute(sql, &[chat])?;
        self.delete_chat(chat)?;
        self.note_erasure(chat.as_str(), prompts)
    }

    /// Blanks the replies that quote a document. Its cached outline goes, and so do the prompts and steps of the runs
    /// that drew on it, and the prompts that have a blanked reply as history.
    pub fn erase_document(&self, document: &DocumentId) -> Result<Erasure> {
        let delete_prompts = format!("DELETE FROM generations WHERE run_id IN ({RUNS_DRAWING_ON})");
        let mut prompts = self.execute(&delete_prompts, &[document])?;
        let replies: Vec<(VariantId, ChatId)> =
            self.all(REPLIES_QUOTING, &[document], |row| Ok((row.take()?, row.take()?)))?;
        for (reply, chat) in &replies {
            prompts += self.delete_prompts_with_reply(chat, reply)?;
            let blank_reply = "UPDATE variants SET prompt_text = ?2, content = NULL WHERE id = ?1";
            self.execute(blank_reply, &[reply, &ERASED_REPLY])?;
            self.delete_unsent_replies(chat)?;
        }
        let clear_steps = format!("UPDATE runs SET steps = '[]', selected = '[]' WHERE id IN ({RUNS_DRAWING_ON})");
        self.execute(&clear_steps, &[document])?;
        self.execute("DELETE FROM run_sources WHERE document_id = ?1", &[document])?;
        self.uncache_outline(document)?;
        self.note_erasure(document.as_str(), prompts)
    }

    /// Deletes the chat's prompts that have this reply as history, and returns how many they were.
    fn delete_prompts_with_reply(&self, chat: &ChatId, reply: &VariantId) -> Result<usize> {
        let has_reply = self.dialect().contains("recipe", "?1");
        let sql =
            format!("DELETE FROM generations WHERE run_id IN (SELECT id FROM runs WHERE chat_id = ?2) AND {has_reply}");
        self.execute(&sql, &[reply, chat])
    }

    fn delete_unsent_replies(&self, chat: &ChatId) -> Result<()> {
        // A lane's name ends with its Telegram chat, and so does the owner of a chat that is held there.
        let sql = "DELETE FROM letters WHERE chat_id = ?1 AND lane LIKE 'to %'
            AND (SELECT owner FROM chats WHERE id = ?1) = 'telegram:' || assistant || ':' || substr(lane, 4)";
        self.execute(sql, &[chat])?;
        Ok(())
    }

    /// Deletes the chats that were last active before that time, and the searches outside chats that began before it.
    /// It returns how many they were.
    pub fn expire(&self, before: Timestamp) -> Result<usize> {
        let chats = self.execute("DELETE FROM chats WHERE updated_at < ?1", &[&before])?;
        let searches = self.execute("DELETE FROM runs WHERE chat_id IS NULL AND started_at < ?1", &[&before])?;
        Ok(chats + searches)
    }

    /// Drops the texts that no logged prompt is rebuilt from, the vectors of all but the `embedded` texts, and the
    /// cached outlines of all but these `documents`.
    pub fn sweep(&self, embedded: &HashSet<Digest>, documents: &HashSet<DocumentId>) -> Result<()> {
        let listed = self.dialect().items("?1");
        self.delete_all_but("revisions", "digest", digests_in_recipes(self.dialect()), &[])?;
        self.delete_all_but("vectors", "digest", &listed, &[&json(embedded)?])?;
        self.delete_all_but("outlines", "document_id", &listed, &[&json(documents)?])
    }

    /// Keeps only the rows whose `column` has a value that the query `kept` gives.
    pub(crate) fn delete_all_but(&self, table: &str, column: &str, kept: &str, params: Params<'_>) -> Result<()> {
        let sql = format!("DELETE FROM {table} WHERE {column} IN (SELECT {column} FROM {table} EXCEPT {kept})");
        self.execute(&sql, params)?;
        Ok(())
    }

    /// Lists them, oldest first.
    pub fn erasures(&self) -> Result<Vec<Erasure>> {
        self.all(
            "SELECT subject, prompts, erased_at, compacted FROM erasures ORDER BY erased_at",
            &[],
            |row| {
                Ok(Erasure {
                    subject: row.take()?,
                    prompts: row.take()?,
                    erased_at: row.take()?,
                    compacted: row.take()?,
                })
            },
        )
    }

    /// Records that the files were rewritten after every erasure made by that time.
    pub fn note_compaction(&self, begun_at: Timestamp) -> Result<()> {
        self.execute("UPDATE erasures SET compacted = 1 WHERE erased_at <= ?1", &[&begun_at])?;
        Ok(())
    }

    fn note_erasure(&self, subject: &str, prompts: usize) -> Result<Erasure> {
        let erasure = Erasure {
            subject: subject.into(),
            prompts,
            erased_at: Timestamp::now(),
            compacted: false,
        };
        self.execute(
            "INSERT INTO erasures VALUES (?1, ?2, ?3, 0)",
            &[&subject, &prompts, &erasure.erased_at],
        )?;
        Ok(erasure)
    }
}

/// Writes a query for the digests that logged prompts are rebuilt from. It may give other strings too.
fn digests_in_recipes(dialect: Dialect) -> &'static str {
    match dialect {
        Dialect::Sqlite => "SELECT atom FROM generations, json_tree(recipe) WHERE type = 'text'",
        Dialect::Postgres => "SELECT (regexp_matches(recipe, '\"([0-9a-f]{64})\"', 'g'))[1] FROM generations",
    }
}
