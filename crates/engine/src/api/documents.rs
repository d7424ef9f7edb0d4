//! Files, and erasing them.

use std::collections::BTreeSet;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sufler_domain::{ChatId, Citation, DocumentId, Error};
use sufler_store::Erasure;
use sufler_tables::{Dataset, Role};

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
    /// Its scanned pages are being recognised.
    Reading,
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
            } else if document.awaits_recognition {
                DocumentStatus::Reading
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
#[serde(rename_all = "camelCase")]
pub struct DocumentWithPassages {
    #[serde(flatten)]
    pub document: DocumentView,
    pub passages: Vec<PassageView>,
    /// Its tables as they were understood, without the hidden columns.
    pub tables: Vec<TableView>,
    pub hidden_columns: BTreeSet<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct HiddenColumns {
    /// The names of all the columns to keep from visitors, as the file's tables have them.
    pub hidden_columns: BTreeSet<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "DocumentTable")]
pub struct TableView {
    /// Its caption, or the heading above it.
    pub title: String,
    pub columns: Vec<ColumnView>,
    pub row_count: usize,
    /// The first 50.
    pub rows: Vec<RowView>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "DocumentColumn")]
pub struct ColumnView {
    /// It is empty if the table has no header.
    pub name: String,
    pub role: Role,
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "DocumentRow")]
pub struct RowView {
    /// The group rows that it stands under, the outermost first.
    pub groups: Vec<String>,
    pub cells: Vec<String>,
}

impl TableView {
    const MAX_ROWS: usize = 50;

    pub(crate) fn of(dataset: &Dataset) -> Self {
        let table = &dataset.table;
        let columns = table.columns.iter().zip(&dataset.columns);
        let rows = table.rows.iter().take(Self::MAX_ROWS);
        Self {
            title: dataset.headings.last().cloned().unwrap_or_default(),
            columns: columns
                .map(|(name, column)| ColumnView {
                    name: name.clone(),
                    role: column.role,
                })
                .collect(),
            row_count: table.rows.len(),
            rows: rows
                .map(|row| RowView {
                    groups: row.groups.clone(),
                    cells: row.cells.clone(),
                })
                .collect(),
        }
    }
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
