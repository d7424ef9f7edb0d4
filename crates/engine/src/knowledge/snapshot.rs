//! An assistant with its files, at one moment.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use sufler_domain::{Digest, DocumentId, ErrorCode, Result, Topic, TopicId, excerpt, message};
use sufler_ingest::{ColumnChoice, Outline};
use sufler_search::Index;
use sufler_store::Example;

use super::folder::FolderDocument;
use crate::{
    AssistantConfig,
    api::{Diagnostic, Origin, Severity},
};

/// Which columns are kept from visitors, by their files.
pub(super) type ColumnChoices = HashMap<DocumentId, ColumnChoice>;

/// An assistant that is ready to answer. It never changes, and a copy shares its files with the original.
#[derive(Clone, Default)]
pub(crate) struct Assistant {
    pub(crate) config: Arc<AssistantConfig>,
    /// The version of its uploads, removals and examples in the database.
    pub(super) version: usize,
    pub(super) folder: Arc<[FolderDocument]>,
    pub(super) examples: Arc<[Example]>,
    pub(super) column_choices: Arc<ColumnChoices>,
    /// These are the folder's files, less those that were removed, and the uploads. They are sorted by name.
    pub(crate) documents: Arc<[Arc<Document>]>,
    /// It is empty unless the snapshot was made for a chat.
    pub(crate) attachments: Vec<Arc<Document>>,
    pub(crate) index: Index,
}

/// A file that has been handed to a reader.
pub(crate) struct Document {
    pub(crate) id: DocumentId,
    pub(crate) name: String,
    pub(crate) origin: Origin,
    pub(crate) digest: Digest,
    pub(crate) size: usize,
    pub(crate) outline: Result<Outline>,
    /// Whether a background job has yet to try the pages that are pictures.
    pub(crate) awaits_recognition: bool,
}

impl Document {
    pub(crate) fn topics(&self, choice: &ColumnChoice) -> Vec<Topic> {
        match &self.outline {
            // An attachment is the visitor's own, so nothing in it is kept from them.
            Ok(outline) if self.origin == Origin::Chat => outline.topics(&self.id, &self.name),
            Ok(outline) => outline.visible_topics(&self.id, &self.name, choice),
            Err(_) => Vec::new(),
        }
    }
}

impl Assistant {
    pub(crate) fn hidden_columns(&self, document: &Document) -> BTreeSet<String> {
        let choice = self.column_choices.get(&document.id);
        match &document.outline {
            Ok(outline) if document.origin != Origin::Chat => {
                outline.hidden_columns(choice.unwrap_or(&ColumnChoice::default()))
            }
            _ => BTreeSet::new(),
        }
    }

    fn all_documents(&self) -> impl Iterator<Item = &Arc<Document>> {
        self.documents.iter().chain(&self.attachments)
    }

    pub(crate) fn document(&self, id: &DocumentId) -> Result<&Arc<Document>> {
        let found = self.all_documents().find(|document| document.id == *id);
        found.ok_or_else(|| ErrorCode::NotFound.with(message!("document_not_found", id, assistant = self.config.id)))
    }

    pub(crate) fn document_named(&self, name: &str) -> Result<&Arc<Document>> {
        let found = self.all_documents().find(|document| document.name == name);
        let missing = || {
            message!(
                "document_name_not_found",
                name = excerpt(name),
                assistant = self.config.id
            )
        };
        found.ok_or_else(|| ErrorCode::NotFound.with(missing()))
    }

    /// Gives the digest of the version of a folder's file that is in use, which for a broken file is its last good one.
    pub(crate) fn folder_digest(&self, name: &str) -> Option<&Digest> {
        match self.folder.iter().find(|entry| entry.file.name == name) {
            Some(entry) => Some(&entry.document.digest),
            None => Some(&self.config.folder_file(name)?.digest),
        }
    }

    /// Gives the topics of the selected files. An unknown or unreadable one must not pass, because that could widen the
    /// search to all files.
    pub(crate) fn topics_of_selected(&self, selected: &[DocumentId]) -> Result<Vec<TopicId>> {
        let mut topics = Vec::new();
        for id in selected {
            if let Err(error) = &self.document(id)?.outline {
                return Err(error.clone());
            }
            topics.extend(self.index.topics_of(id).iter().map(|topic| topic.id.clone()));
        }
        Ok(topics)
    }

    /// Says where the assistant is not as its settings and its folder now have it.
    pub(crate) fn load_diagnostics(&self) -> Vec<Diagnostic> {
        let mut diagnostics = self.config.diagnostics.clone();
        for entry in self.folder.iter() {
            if let Some(cause) = &entry.stale_because {
                let message = message!("last_good_file_in_use", cause);
                diagnostics.push(Diagnostic::error(&entry.document.name, "unreadable_file", message));
            }
        }
        diagnostics
    }

    /// Gives all that `sufler check` reports.
    pub(crate) fn diagnostics(&self) -> Vec<Diagnostic> {
        let is_summary = |heading: &str| self.config.skills.iter().any(|skill| skill.is_summary_heading(heading));
        let mut diagnostics = self.load_diagnostics();
        diagnostics.sort_by_key(|diagnostic| diagnostic.severity != Severity::Error);
        for document in self.documents.iter() {
            match &document.outline {
                Err(error) => diagnostics.push(Diagnostic::error(
                    &document.name,
                    "unreadable_file",
                    error.message.clone(),
                )),
                Ok(_) if document.awaits_recognition => {}
                Ok(outline) => {
                    for advice in sufler_ingest::lint(outline, &is_summary) {
                        diagnostics.push(Diagnostic {
                            line: advice.line,
                            ..Diagnostic::advice(&document.name, advice.message)
                        });
                    }
                }
            }
        }
        diagnostics
    }
}
