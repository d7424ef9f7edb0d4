//! A cache of the outlines of the files in assistants' folders, so that a file is not read again at each start.
//!
//! An outline is JSON. Its content key stands for all that it was made from, and the caller works it out.

use std::collections::HashMap;

use sufler_domain::{Digest, DocumentId, Result, sql::json};

use crate::Db;

impl Db<'_> {
    /// Gives the outline with this key, whichever document it was cached for.
    pub fn cached_outline(&self, content_key: &Digest) -> Result<Option<String>> {
        self.one(
            "SELECT outline FROM outlines WHERE content_key = ?1 LIMIT 1",
            &[content_key],
            |row| row.take(),
        )
    }

    /// Gives the content key of each of the assistant's documents that has a cached outline.
    pub fn cached_outline_keys(&self, assistant: &str) -> Result<HashMap<DocumentId, Digest>> {
        let sql = "SELECT document_id, content_key FROM outlines WHERE assistant = ?1";
        let keys: Vec<(DocumentId, Digest)> = self.all(sql, &[&assistant], |row| Ok((row.take()?, row.take()?)))?;
        Ok(keys.into_iter().collect())
    }

    /// Replaces the document's earlier outline, if it has one.
    pub fn cache_outline(
        &self,
        assistant: &str,
        document: &DocumentId,
        content_key: &Digest,
        outline: &str,
    ) -> Result<()> {
        let sql = "INSERT INTO outlines VALUES (?1, ?2, ?3, ?4)
            ON CONFLICT (document_id) DO UPDATE SET assistant = ?2, content_key = ?3, outline = ?4";
        self.execute(sql, &[document, &assistant, content_key, &outline])?;
        Ok(())
    }

    /// Drops the cached outlines of all but these assistants.
    pub fn keep_outlines_of(&self, assistants: &[String]) -> Result<()> {
        self.delete_all_but(
            "outlines",
            "assistant",
            &self.dialect().items("?1"),
            &[&json(&assistants)?],
        )
    }

    pub fn uncache_outline(&self, document: &DocumentId) -> Result<()> {
        self.execute("DELETE FROM outlines WHERE document_id = ?1", &[document])?;
        Ok(())
    }
}
