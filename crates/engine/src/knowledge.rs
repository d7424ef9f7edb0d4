//! The knowledge service: it keeps each assistant's files parsed, indexed and embedded.
//!
//! Files come from an assistant's folder, from uploads, and from a chat's attachments. Readers get an immutable
//! [`Assistant`]. A change makes a new one, which shares all that hasn't changed with the old one, so it costs as much
//! as the changed file. Other processes write to the database too, so each request compares a version number first.

mod attachments;
mod folder;
mod merging;
mod parser;
mod recognition;
mod retrieval;
mod snapshot;
mod update;
mod vectors;

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::{Arc, atomic::AtomicBool},
};

use parking_lot::{Mutex, RwLock};
use sufler_domain::{ChatId, Digest, Error, ErrorCode, Result, excerpt, message};
use sufler_store::{Chat, Db, Durability, Store, Upload};

use self::attachments::AttachmentCache;
pub use self::parser::{Effort, Reader};
pub(crate) use self::{
    parser::Parser,
    snapshot::{Assistant, Document},
    vectors::Vectors,
};
use crate::AssistantConfig;

pub(crate) struct Knowledge {
    store: Store,
    pub(crate) parser: Parser,
    pub(crate) vectors: Arc<Vectors>,
    assistants: RwLock<BTreeMap<String, Arc<Assistant>>>,
    locks: Mutex<HashMap<String, Arc<AssistantLocks>>>,
    attachments: AttachmentCache,
    jobs: recognition::Jobs,
    has_been_idle: AtomicBool,
}

#[derive(Default)]
struct AssistantLocks {
    /// Whoever makes the assistant's next snapshot holds this.
    update: tokio::sync::Mutex<()>,
    merge: tokio::sync::Mutex<()>,
    /// The version that this process's own upload has made, while that upload is being indexed.
    unacknowledged_version: Mutex<Option<usize>>,
}

/// What the database says of a chat's files. It is read in the transaction that checks the caller's access.
pub(crate) struct ChatFiles {
    chat: ChatId,
    assistant: String,
    version: usize,
    attachments: Vec<Upload>,
}

impl ChatFiles {
    pub(crate) fn read(db: &Db<'_>, chat: Chat) -> Result<Self> {
        Ok(Self {
            version: db.documents_version(&chat.assistant)?,
            attachments: db.attachments(&chat.id)?,
            chat: chat.id,
            assistant: chat.assistant,
        })
    }
}

impl Knowledge {
    pub(crate) fn new(store: Store, parser: Parser, vectors: Arc<Vectors>) -> Self {
        Self {
            store,
            parser,
            vectors,
            assistants: RwLock::default(),
            locks: Mutex::default(),
            attachments: AttachmentCache::default(),
            jobs: recognition::Jobs::default(),
            has_been_idle: AtomicBool::new(false),
        }
    }

    pub(crate) fn assistants(&self) -> Vec<Arc<Assistant>> {
        self.assistants.read().values().cloned().collect()
    }

    /// Gives an assistant as this process last saw it. [`Self::current`] asks the database too.
    pub(crate) fn assistant(&self, id: &str) -> Result<Arc<Assistant>> {
        let assistants = self.assistants.read();
        if let Some(assistant) = assistants.get(id) {
            return Ok(assistant.clone());
        }
        let known: Vec<_> = assistants.keys().map(String::as_str).collect();
        Err(ErrorCode::NotFound.with(message!(
            "assistant_not_found",
            id = excerpt(id),
            known = known.join(", ")
        )))
    }

    /// Gives an assistant with every change that any process has acknowledged.
    pub(crate) async fn current(self: &Arc<Self>, id: &str) -> Result<Arc<Assistant>> {
        let assistant = self.assistant(id)?;
        let id = id.to_owned();
        let version = self.store.read(move |db| db.documents_version(&id)).await?;
        self.at_version(assistant, version).await
    }

    /// Gives a chat's assistant, with the chat's attachments laid over its own files.
    pub(crate) async fn for_chat(self: &Arc<Self>, files: ChatFiles) -> Result<Arc<Assistant>> {
        let assistant = self
            .at_version(self.assistant(&files.assistant)?, files.version)
            .await?;
        self.overlay(assistant, &files.chat, files.attachments).await
    }

    async fn at_version(self: &Arc<Self>, assistant: Arc<Assistant>, version: usize) -> Result<Arc<Assistant>> {
        if assistant.version >= version {
            return Ok(assistant);
        }
        // Nobody has been told yet that this upload is in, so a turn need not wait while a large file is indexed.
        let unacknowledged = *self.locks_of(&assistant.config.id).unacknowledged_version.lock();
        if unacknowledged == Some(version) && assistant.version + 1 == version {
            return Ok(assistant);
        }
        self.catch_up(&assistant.config.id, version).await
    }

    /// Indexes the upload that has made this version. It goes on even if the uploader stops waiting.
    pub(crate) async fn index_upload(self: &Arc<Self>, id: &str, version: usize) -> Result<Arc<Assistant>> {
        let knowledge = self.clone();
        let id = id.to_owned();
        let task = tokio::spawn(async move {
            let locks = knowledge.locks_of(&id);
            *locks.unacknowledged_version.lock() = Some(version);
            let assistant = knowledge.catch_up(&id, version).await;
            locks.unacknowledged_version.lock().take_if(|own| *own == version);
            assistant
        });
        task.await.map_err(Error::internal)?
    }

    async fn catch_up(self: &Arc<Self>, id: &str, version: usize) -> Result<Arc<Assistant>> {
        let locks = self.locks_of(id);
        let _updating = locks.update.lock().await;
        let assistant = self.assistant(id)?;
        if assistant.version >= version {
            return Ok(assistant);
        }
        self.update(&assistant, assistant.config.clone(), assistant.folder.clone(), None)
            .await
    }

    /// Adds an assistant, or replaces its config. Turns under way finish with the snapshot that they started with.
    pub(crate) async fn install(self: &Arc<Self>, config: AssistantConfig) -> Result<()> {
        let config = Arc::new(config);
        let previous = || self.assistant(&config.id).unwrap_or_default();
        // Parsing may take minutes, and uploads and turns go on meanwhile.
        let folder = self.read_folder(&config, &previous().folder).await?;
        let locks = self.locks_of(&config.id);
        let _updating = locks.update.lock().await;
        self.update(&previous(), config.clone(), folder.into(), None).await?;
        Ok(())
    }

    pub(crate) async fn retire(&self, id: &str) -> Result<()> {
        let locks = self.locks_of(id);
        let _updating = locks.update.lock().await;
        self.assistants.write().remove(id);
        self.uncache_other_assistants().await
    }

    /// Drops the cached outlines of the assistants that this process doesn't have.
    pub(crate) async fn uncache_other_assistants(&self) -> Result<()> {
        let kept: Vec<_> = self.assistants.read().keys().cloned().collect();
        self.store
            .write(Durability::Crash, move |db| db.keep_outlines_of(&kept))
            .await
    }

    /// Drops the cached outlines and vectors that no assistant's files need. Those of attachments go too, and are made
    /// again when they are needed.
    pub(crate) fn sweep(&self, db: &Db<'_>) -> Result<()> {
        let mut texts = HashSet::new();
        let mut documents = HashSet::new();
        for assistant in self.assistants() {
            for set in assistant.index.text_sets() {
                texts.extend(set.texts().iter().map(Digest::of));
            }
            documents.extend(assistant.documents.iter().map(|document| document.id.clone()));
        }
        db.sweep(&texts, &documents)
    }

    fn publish(&self, assistant: Assistant) -> Arc<Assistant> {
        let assistant = Arc::new(assistant);
        self.assistants
            .write()
            .insert(assistant.config.id.clone(), assistant.clone());
        assistant
    }

    fn locks_of(&self, id: &str) -> Arc<AssistantLocks> {
        self.locks.lock().entry(id.to_owned()).or_default().clone()
    }
}
