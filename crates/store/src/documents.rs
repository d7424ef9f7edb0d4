//! The files that owners and users add to an assistant or a chat, or take from an assistant's folder, through the API.

use sufler_domain::{ChatId, Digest, DocumentId, ErrorCode, Result, message, sql::Row};

use crate::Db;

#[derive(Debug, Clone, PartialEq)]
pub struct Upload {
    pub id: DocumentId,
    pub name: String,
    pub digest: Digest,
    pub size: usize,
}

fn read_upload(row: &mut Row) -> Result<Upload> {
    Ok(Upload {
        id: row.take()?,
        name: row.take()?,
        digest: row.take()?,
        size: row.take()?,
    })
}

impl Db<'_> {
    /// Counts the changes to an assistant's uploads, removals, examples and hidden columns, so that every process
    /// notices them.
    pub fn documents_version(&self, assistant: &str) -> Result<usize> {
        let version = self.one(
            "SELECT version FROM shelves WHERE assistant = ?1",
            &[&assistant],
            |row| row.take(),
        )?;
        Ok(version.unwrap_or(0))
    }

    pub(crate) fn increment_documents_version(&self, assistant: &str) -> Result<()> {
        let sql =
            "INSERT INTO shelves VALUES (?1, 1) ON CONFLICT (assistant) DO UPDATE SET version = shelves.version + 1";
        self.execute(sql, &[&assistant])?;
        Ok(())
    }

    /// Lists the assistant's own uploads by name.
    pub fn uploads(&self, assistant: &str) -> Result<Vec<Upload>> {
        let sql = "SELECT id, name, digest, size FROM uploads WHERE assistant = ?1 AND chat_id IS NULL ORDER BY name";
        self.all(sql, &[&assistant], read_upload)
    }

    /// Lists a chat's uploads by name.
    pub fn attachments(&self, chat: &ChatId) -> Result<Vec<Upload>> {
        self.all(
            "SELECT id, name, digest, size FROM uploads WHERE chat_id = ?1 ORDER BY name",
            &[chat],
            read_upload,
        )
    }

    /// Replaces any upload with the same id. With a chat, it is that chat's attachment.
    pub fn save_upload(
        &self,
        assistant: &str,
        chat: Option<&ChatId>,
        upload: &Upload,
        outline: &str,
        bytes: &Vec<u8>,
    ) -> Result<()> {
        let Upload { id, name, digest, size } = upload;
        self.lock(chat.map_or(assistant, ChatId::as_str))?;
        self.execute("DELETE FROM uploads WHERE id = ?1", &[id])?;
        self.execute(
            "INSERT INTO uploads VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)",
            &[id, &assistant, &chat, name, digest, size, &outline, bytes],
        )?;
        if chat.is_none() {
            self.increment_documents_version(assistant)?;
        }
        Ok(())
    }

    /// Gives an upload's outline as JSON, unless the upload has been removed.
    pub fn upload_outline(&self, id: &DocumentId) -> Result<Option<String>> {
        self.one("SELECT outline FROM uploads WHERE id = ?1", &[id], |row| row.take())
    }

    /// Changes nothing if the upload has been replaced meanwhile.
    pub fn update_outline(&self, upload: &Upload, outline: &str) -> Result<()> {
        let sql = "UPDATE uploads SET outline = ?3 WHERE id = ?1 AND digest = ?2";
        self.execute(sql, &[&upload.id, &upload.digest, &outline])?;
        Ok(())
    }

    pub fn upload_bytes(&self, id: &DocumentId) -> Result<Vec<u8>> {
        let bytes = self.one("SELECT bytes FROM uploads WHERE id = ?1", &[id], |row| row.take())?;
        bytes.ok_or_else(|| ErrorCode::NotFound.with(message!("upload_just_removed", id)))
    }

    /// Deletes the upload, if the document is one. `in_folder` is the digest of the folder's file of that name, which is
    /// left out too.
    pub fn remove_document(&self, assistant: &str, id: &DocumentId, in_folder: Option<&Digest>) -> Result<()> {
        self.lock(assistant)?;
        self.execute("DELETE FROM uploads WHERE id = ?1", &[id])?;
        self.execute("DELETE FROM examples WHERE document_id = ?1", &[id])?;
        self.uncache_outline(id)?;
        if let Some(digest) = in_folder {
            let sql = "INSERT INTO removals VALUES (?1, ?2, ?3) ON CONFLICT (document_id) DO UPDATE SET digest = ?3";
            self.execute(sql, &[id, &assistant, digest])?;
        }
        self.increment_documents_version(assistant)
    }

    /// Leaves the documents' version as it is, because no other chat could see the file.
    pub fn remove_attachment(&self, chat: &ChatId, id: &DocumentId) -> Result<()> {
        self.lock(chat.as_str())?;
        self.execute("DELETE FROM uploads WHERE id = ?1 AND chat_id = ?2", &[id, chat])?;
        Ok(())
    }

    /// Lists the columns on which the owner has decided: each one's file, its name, and whether it is hidden.
    pub fn column_choices(&self, assistant: &str) -> Result<Vec<(DocumentId, String, bool)>> {
        let sql = "SELECT document_id, name, is_hidden FROM column_choices WHERE assistant = ?1";
        self.all(sql, &[&assistant], |row| Ok((row.take()?, row.take()?, row.take()?)))
    }

    /// Replaces the choices for one file.
    pub fn set_column_choices(&self, assistant: &str, id: &DocumentId, choices: &[(String, bool)]) -> Result<()> {
        self.lock(assistant)?;
        self.execute("DELETE FROM column_choices WHERE document_id = ?1", &[id])?;
        for (name, is_hidden) in choices {
            self.execute(
                "INSERT INTO column_choices VALUES (?1, ?2, ?3, ?4)",
                &[&assistant, id, name, is_hidden],
            )?;
        }
        self.increment_documents_version(assistant)
    }

    /// Lists the folder's files that have been removed. Each is left out for as long as it has this digest.
    pub fn removals(&self, assistant: &str) -> Result<Vec<(DocumentId, Digest)>> {
        let sql = "SELECT document_id, digest FROM removals WHERE assistant = ?1";
        self.all(sql, &[&assistant], |row| Ok((row.take()?, row.take()?)))
    }
}
