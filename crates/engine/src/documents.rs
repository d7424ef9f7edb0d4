//! An assistant's files: those of its folder, its uploads, and a chat's attachments.

use std::sync::Arc;

use serde::Serialize;
use sufler_domain::{ChatId, Digest, Document, DocumentId, Error, ErrorCode, Result};
use sufler_ingest::Outline;
use sufler_store::{Durability::PowerLoss, Upload};

use crate::{Assistant, Engine};

const MOST_NAME_CHARS: usize = 200;
const MOST_ATTACHMENTS: usize = 20;

/// Reads a file's bytes, under whatever guard a parser needs. It may block.
pub type Reader = Arc<dyn Fn(&str, &[u8]) -> Result<Outline> + Send + Sync>;

pub struct File {
    pub id: DocumentId,
    /// The path under `knowledge/`.
    pub name: String,
    pub origin: Origin,
    pub digest: Digest,
    pub size: usize,
    pub outline: Result<Outline>,
    /// Gives its bytes again, unless they are in the database. It may block.
    pub reopen: Option<Box<dyn Fn() -> Result<Vec<u8>> + Send + Sync>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Folder,
    Upload,
    Chat,
}

/// Whose files.
#[derive(Debug, Clone)]
pub enum Shelf {
    Assistant(String),
    Chat(ChatId),
}

impl File {
    /// A file of an assistant's folder.
    pub fn new(assistant: &str, name: &str, bytes: &[u8], outline: Result<Outline>) -> Self {
        Self {
            id: DocumentId::of(assistant, name),
            name: name.into(),
            origin: Origin::Folder,
            digest: Digest::of(bytes),
            size: bytes.len(),
            outline,
            reopen: None,
        }
    }

    pub(crate) fn stored(Upload { id, name, digest, size, outline }: Upload, origin: Origin) -> Arc<Self> {
        let lost =
            |error| ErrorCode::Storage.with(format!("{name} is damaged in the database ({error}). Upload it again."));
        Arc::new(Self {
            outline: serde_json::from_str(&outline).map_err(lost),
            id,
            name,
            origin,
            digest,
            size,
            reopen: None,
        })
    }

    pub(crate) fn topics(&self) -> Vec<Document> {
        self.outline.as_ref().map(|outline| outline.topics(&self.id, &self.name)).unwrap_or_default()
    }
}

impl Shelf {
    fn chat(&self) -> Option<ChatId> {
        if let Self::Chat(chat) = self { Some(chat.clone()) } else { None }
    }

    /// A chat's shelf holds its attachments alone.
    pub fn holds(&self, file: &File) -> bool {
        matches!(self, Self::Chat(_)) == (file.origin == Origin::Chat)
    }
}

impl Engine {
    /// One of the same name is replaced. An unreadable file is refused, and changes nothing.
    pub async fn upload(self: &Arc<Self>, shelf: Shelf, name: &str, bytes: Vec<u8>) -> Result<DocumentId> {
        let assistant = self.current(&shelf).await?;
        let name =
            sufler_lang::composed(name.rsplit(['/', '\\']).next().unwrap_or(name).replace(char::is_control, "").trim());
        let attachments =
            assistant.files.iter().filter(|file| file.origin == Origin::Chat && file.name != name).count();
        let refusal = match () {
            () if !assistant.skills.iter().any(|skill| skill.reads_files()) => {
                format!("`{}` has no skill that reads files. Add one to its `skills`.", assistant.id)
            }
            () if !(1..=MOST_NAME_CHARS).contains(&name.chars().count()) => {
                format!("A file's name must have 1 to {MOST_NAME_CHARS} characters. Rename it.")
            }
            () if attachments >= MOST_ATTACHMENTS => {
                format!("A chat takes {MOST_ATTACHMENTS} files at most. Remove one.")
            }
            () => String::new(),
        };
        if !refusal.is_empty() {
            return Err(ErrorCode::InvalidRequest.with(refusal));
        }
        let (reader, chat) = (self.reader.clone(), shelf.chat());
        let id = DocumentId::of(chat.as_ref().map_or(assistant.id.as_str(), ChatId::as_str), &name);
        let _turn = self.reading.acquire().await;
        let read = tokio::task::spawn_blocking(move || {
            let outline = serde_json::to_string(&reader(&name, &bytes)?).map_err(Error::internal)?;
            Ok((Upload { id, name, digest: Digest::of(&bytes), size: bytes.len(), outline }, bytes))
        });
        let (upload, bytes) = read.await.map_err(Error::internal)??;
        self.write(PowerLoss, move |_, db| {
            db.save_upload(&assistant.id, chat.as_ref(), &upload, &bytes).map(|()| upload.id)
        })
        .await
    }

    /// The file, and the assistant as it stands with it.
    pub async fn file(self: &Arc<Self>, shelf: &Shelf, id: &DocumentId) -> Result<(Arc<Assistant>, Arc<File>)> {
        let assistant = self.current(shelf).await?;
        let file = assistant.file(id).cloned().ok().filter(|file| shelf.holds(file));
        Ok((
            assistant,
            file.ok_or_else(|| Error::not_found("document", id, "The `documents` route above this one lists them."))?,
        ))
    }

    pub async fn bytes_of(self: &Arc<Self>, file: Arc<File>) -> Result<Vec<u8>> {
        self.read(move |_, db| file.reopen.as_ref().map_or_else(|| db.upload_bytes(&file.id), |reopen| reopen())).await
    }

    /// It is never cited again. Its passages stay in the prompts that had them, so that those still verify.
    pub async fn remove_file(self: &Arc<Self>, shelf: &Shelf, id: &DocumentId) -> Result<()> {
        let (assistant, file) = self.file(shelf, id).await?;
        self.write(PowerLoss, move |_, db| {
            let in_folder = assistant.definition.files.iter().find(|own| own.id == file.id);
            db.remove_document(&assistant.id, &file.id, in_folder.map(|own| &own.digest))
        })
        .await
    }
}
