//! An assistant's files and a chat's attachments.

use std::sync::Arc;

use sufler_domain::{Access, ChatId, Digest, DocumentId, ErrorCode, ExportedFile, Result, excerpt, message};
use sufler_store::{Durability::PowerLoss, Store, Upload};

use crate::{
    Caller,
    api::{
        Deleted, DocumentList, DocumentOwner, DocumentView, DocumentWithPassages, HiddenColumns, PassageView, TableView,
    },
    knowledge::{Assistant, ChatFiles, Document, Knowledge},
};

const MAX_NAME_CHARS: usize = 200;
const MAX_ATTACHMENTS: usize = 20;

pub struct Documents {
    pub(super) store: Store,
    pub(super) knowledge: Arc<Knowledge>,
}

impl Documents {
    pub async fn list(&self, caller: &Caller, owner: &DocumentOwner) -> Result<DocumentList> {
        let assistant = self.assistant(caller, owner, Access::Chat).await?;
        let views = own_documents(&assistant, owner)
            .iter()
            .map(|document| DocumentView::of(&assistant, document));
        Ok(DocumentList {
            documents: views.collect(),
        })
    }

    /// Finds one of an assistant's files by its name.
    pub async fn named(&self, caller: &Caller, assistant: &str, name: &str) -> Result<DocumentView> {
        let assistant = self
            .assistant(caller, &DocumentOwner::Assistant(assistant.into()), Access::Chat)
            .await?;
        Ok(DocumentView::of(&assistant, assistant.document_named(name)?))
    }

    pub async fn get(&self, caller: &Caller, owner: &DocumentOwner, id: &DocumentId) -> Result<DocumentWithPassages> {
        let assistant = self.assistant(caller, owner, Access::Chat).await?;
        let document = DocumentView::of(&assistant, own_document(&assistant, owner, id)?);
        let mut passages = Vec::new();
        for passage in assistant.index.topics_of(id).iter().flat_map(|topic| &topic.passages) {
            passages.push(PassageView {
                citation: passage.citation.clone(),
                text: passage.text.clone(),
            });
        }
        let tables = assistant.index.topics_of(id).iter().flat_map(|topic| &topic.tables);
        Ok(DocumentWithPassages {
            document,
            passages,
            tables: tables.map(|table| TableView::of(&table.dataset)).collect(),
            hidden_columns: assistant.hidden_columns(own_document(&assistant, owner, id)?),
        })
    }

    /// Sets which of a file's columns are left out of every answer, search and prompt.
    pub async fn hide_columns(
        &self,
        caller: &Caller,
        assistant: &str,
        id: &DocumentId,
        request: HiddenColumns,
    ) -> Result<DocumentWithPassages> {
        let owner = DocumentOwner::Assistant(assistant.into());
        let current = self.assistant(caller, &owner, Access::Admin).await?;
        let document = own_document(&current, &owner, id)?;
        let mut names = document.outline.as_ref().map_err(Clone::clone)?.column_names();
        // A column that an earlier version of the file had may stay in the list.
        names.extend(
            current
                .hidden_columns(document)
                .intersection(&request.hidden_columns)
                .cloned(),
        );
        if let Some(name) = request.hidden_columns.difference(&names).next() {
            return Err(ErrorCode::InvalidRequest.with(message!("column_not_found", name = excerpt(name))));
        }
        let mut choices = Vec::new();
        for name in names {
            let is_hidden = request.hidden_columns.contains(&name);
            choices.push((name, is_hidden));
        }
        let assistant = current.config.id.clone();
        let document = id.clone();
        self.store
            .write(PowerLoss, move |db| {
                db.set_column_choices(&assistant, &document, &choices)
            })
            .await?;
        self.get(caller, &owner, id).await
    }

    /// Gives the file as it came.
    pub async fn download(&self, caller: &Caller, owner: &DocumentOwner, id: &DocumentId) -> Result<ExportedFile> {
        let assistant = self.assistant(caller, owner, Access::Operator).await?;
        let document = own_document(&assistant, owner, id)?;
        let bytes = self.knowledge.bytes_of(&assistant, document).await?;
        let name = document.name.rsplit('/').next().unwrap_or_default().to_owned();
        // It never gets its own type, because an uploaded page must not run as ours.
        Ok(ExportedFile {
            name,
            media_type: "application/octet-stream",
            bytes,
        })
    }

    /// A file of the same name is replaced. An unreadable file is refused, and changes nothing.
    pub async fn upload(
        &self,
        caller: &Caller,
        owner: &DocumentOwner,
        name: &str,
        bytes: Vec<u8>,
    ) -> Result<DocumentView> {
        let assistant = self.assistant(caller, owner, Access::Admin).await?;
        let config = assistant.config.clone();
        if !config.reads_files() {
            return Err(ErrorCode::InvalidRequest.with(message!("assistant_reads_no_files", id = config.id)));
        }
        let name = checked_name(name)?;
        let (id, chat) = match owner {
            DocumentOwner::Assistant(_) => (config.document_id(&name), None),
            DocumentOwner::Chat(chat) => (DocumentId::of(chat.as_str(), &name), Some(chat.clone())),
        };
        check_room(assistant.attachments.iter().map(|attached| &attached.id), &id)?;

        let parsed = match owner {
            DocumentOwner::Assistant(_) => self.knowledge.parser.parse_upload(&name, bytes).await?,
            DocumentOwner::Chat(_) => self.knowledge.parser.parse_attachment(&name, bytes).await?,
        };
        let upload = Upload {
            id: id.clone(),
            name,
            digest: Digest::of(&parsed.bytes),
            size: parsed.bytes.len(),
        };
        let version = self
            .save(config.id.clone(), chat, upload, parsed.json, parsed.bytes)
            .await?;
        let assistant = match owner {
            DocumentOwner::Assistant(_) => self.knowledge.index_upload(&config.id, version).await?,
            DocumentOwner::Chat(_) => self.assistant(caller, owner, Access::Admin).await?,
        };
        Ok(DocumentView::of(&assistant, own_document(&assistant, owner, &id)?))
    }

    /// Returns the version of the assistant's files after the change.
    async fn save(
        &self,
        assistant: String,
        chat: Option<ChatId>,
        upload: Upload,
        outline: String,
        bytes: Vec<u8>,
    ) -> Result<usize> {
        let write = self.store.write(PowerLoss, move |db| {
            // Other attachments may have arrived while this one was being parsed.
            if let Some(chat) = &chat {
                let attached = db.attachments(&db.chat(chat)?.id)?;
                check_room(attached.iter().map(|attached| &attached.id), &upload.id)?;
            }
            db.save_upload(&assistant, chat.as_ref(), &upload, &outline, &bytes)?;
            db.documents_version(&assistant)
        });
        write.await
    }

    /// The file is never cited again. Its passages stay in the prompts that had them, so that those still verify.
    pub async fn remove(&self, caller: &Caller, owner: &DocumentOwner, id: &DocumentId) -> Result<Deleted> {
        let assistant = self.assistant(caller, owner, Access::Admin).await?;
        let document = own_document(&assistant, owner, id)?;
        match owner.clone() {
            DocumentOwner::Assistant(_) => remove_from_assistant(&self.store, &assistant, document).await?,
            DocumentOwner::Chat(chat) => {
                let id = id.clone();
                self.store
                    .write(PowerLoss, move |db| db.remove_attachment(&chat, &id))
                    .await?;
            }
        }
        Ok(Deleted::new(id))
    }

    /// `needed` is what the action takes on an assistant's own files. Whoever has a chat may do anything to its attachments.
    async fn assistant(&self, caller: &Caller, owner: &DocumentOwner, needed: Access) -> Result<Arc<Assistant>> {
        match owner {
            DocumentOwner::Assistant(id) => {
                caller.require(needed)?.check_assistant(id)?;
                self.knowledge.current(id).await
            }
            DocumentOwner::Chat(chat) => {
                let permit = caller.require(Access::Chat)?;
                let chat = chat.clone();
                let files = self
                    .store
                    .read(move |db| ChatFiles::read(db, permit.chat(db, &chat)?))
                    .await?;
                self.knowledge.for_chat(files).await
            }
        }
    }
}

/// The folder's file of the same name is left out too, until it changes.
pub(super) async fn remove_from_assistant(store: &Store, assistant: &Assistant, document: &Document) -> Result<()> {
    let owner = assistant.config.id.clone();
    let id = document.id.clone();
    let in_folder = assistant.folder_digest(&document.name).cloned();
    store
        .write(PowerLoss, move |db| db.remove_document(&owner, &id, in_folder.as_ref()))
        .await
}

fn own_documents<'a>(assistant: &'a Assistant, owner: &DocumentOwner) -> &'a [Arc<Document>] {
    match owner {
        DocumentOwner::Assistant(_) => &assistant.documents,
        DocumentOwner::Chat(_) => &assistant.attachments,
    }
}

pub(super) fn own_document<'a>(
    assistant: &'a Assistant,
    owner: &DocumentOwner,
    id: &DocumentId,
) -> Result<&'a Document> {
    match own_documents(assistant, owner)
        .iter()
        .find(|document| document.id == *id)
    {
        Some(document) => Ok(document),
        None => Err(ErrorCode::NotFound.with(message!("document_not_listed", id))),
    }
}

fn checked_name(sent: &str) -> Result<String> {
    let last_part = sent.rsplit(['/', '\\']).next().unwrap_or(sent);
    let name = sufler_lang::composed(last_part.replace(char::is_control, "").trim());
    if !(1..=MAX_NAME_CHARS).contains(&name.chars().count()) {
        return Err(ErrorCode::InvalidRequest.with(message!("document_name_length", max = MAX_NAME_CHARS)));
    }
    Ok(name)
}

fn check_room<'a>(attached: impl Iterator<Item = &'a DocumentId>, new: &DocumentId) -> Result<()> {
    if attached.filter(|id| *id != new).count() >= MAX_ATTACHMENTS {
        return Err(ErrorCode::InvalidRequest.with(message!("too_many_attachments", max = MAX_ATTACHMENTS)));
    }
    Ok(())
}
