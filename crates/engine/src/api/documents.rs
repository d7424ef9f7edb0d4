//! Files, and erasing them.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sufler_domain::{ChatId, Citation, DocumentId, Error};
use sufler_store::Erasure;

use crate::knowledge::{Assistant, Document};

/// Whose files a request is about.
#[derive(Debug, Clone)]
pub enum DocumentOwner {
    Assistant(String),
    /// A chat has its attachments alone.
    Chat(ChatId),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Folder,
    Upload,
    Chat,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum DocumentStatus {
    Ready,
    Failed,
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Document")]
pub struct DocumentView {
    pub id: DocumentId,
    /// Its path under `knowledge/`.
    pub name: String,
    pub title: String,
    pub status: DocumentStatus,
    /// Why it can't be read, in English.
    pub error: Option<String>,
    /// The same as `error`, with its reason and translations.
    pub problem: Option<Error>,
    pub origin: Origin,
    pub bytes: usize,
    /// The command line prints how many passages it has.
    #[serde(skip)]
    pub passage_count: usize,
}

impl DocumentView {
    pub(crate) fn of(assistant: &Assistant, document: &Document) -> Self {
        let topics = assistant.index.topics_of(&document.id);
        let problem = document.outline.as_ref().err().cloned();
        Self {
            id: document.id.clone(),
            name: document.name.clone(),
            title: if let [only] = topics {
                only.title.clone()
            } else {
                document.name.clone()
            },
            status: if problem.is_some() {
                DocumentStatus::Failed
            } else {
                DocumentStatus::Ready
            },
            error: problem.as_ref().map(Error::to_string),
            problem,
            origin: document.origin,
            bytes: document.size,
            passage_count: topics.iter().map(|topic| topic.passages.len()).sum(),
        }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct DocumentList {
    pub documents: Vec<DocumentView>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct DocumentWithPassages {
    #[serde(flatten)]
    pub document: DocumentView,
    pub passages: Vec<PassageView>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Passage")]
pub struct PassageView {
    #[serde(flatten)]
    pub citation: Citation,
    pub text: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DocumentToErase {
    /// The file's name. It may have been removed long ago.
    pub document: String,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ErasureView {
    /// The id of the chat or the document.
    pub subject: String,
    /// How many logged prompts went with it.
    pub prompts: usize,
    #[schemars(with = "super::TimestampSchema")]
    pub erased_at: Timestamp,
    /// Whether the database's files have been rewritten since. Until then the text may be read from their free pages.
    pub compacted: bool,
}

impl From<Erasure> for ErasureView {
    fn from(erasure: Erasure) -> Self {
        let Erasure {
            subject,
            prompts,
            erased_at,
            compacted,
        } = erasure;
        Self {
            subject,
            prompts,
            erased_at,
            compacted,
        }
    }
}

/// An erasure, and what it could not reach.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Erased {
    #[serde(flatten)]
    pub erasure: ErasureView,
    /// A sentence for each copy of the text that is known to remain.
    pub left: Vec<String>,
    pub complete: bool,
}
