//! Recognising scans in the background. A file's other pages, and the other files, are served meanwhile.

use std::{
    collections::HashSet,
    sync::{Arc, atomic::Ordering},
};

use sufler_domain::{Digest, DocumentId, Error, Result};
use sufler_ingest::cache_key;
use sufler_store::{Durability, Upload};
use tokio::sync::watch;

use super::{Assistant, Document, Knowledge, parser::Parsed};
use crate::api::Origin;

/// The files that are being recognised, or are waiting for it.
pub(super) type Jobs = watch::Sender<HashSet<(DocumentId, Digest)>>;

impl Knowledge {
    pub(super) fn recognise_in_background(self: &Arc<Self>, assistant: &Assistant) {
        for document in assistant
            .documents
            .iter()
            .filter(|document| document.awaits_recognition)
        {
            let job = (document.id.clone(), document.digest.clone());
            if !self.jobs.send_if_modified(|jobs| jobs.insert(job.clone())) {
                continue;
            }
            let knowledge = self.clone();
            let id = assistant.config.id.clone();
            let document = document.clone();
            tokio::spawn(async move {
                if let Err(error) = knowledge.recognise(&id, &document).await {
                    tracing::warn!("In `{id}`, {} stays unrecognised. {error}", document.name);
                }
                knowledge.jobs.send_if_modified(|jobs| jobs.remove(&job));
            });
        }
    }

    /// Once it has been true it stays so, since a scan that is added later must not take a server out of service.
    pub(crate) fn has_read_first_scans(&self) -> bool {
        let is_idle = self.jobs.borrow().is_empty();
        self.has_been_idle.fetch_or(is_idle, Ordering::Relaxed) || is_idle
    }

    pub(crate) async fn wait_for_recognition(&self) {
        self.jobs.subscribe().wait_for(HashSet::is_empty).await.ok();
    }

    async fn recognise(self: &Arc<Self>, id: &str, document: &Arc<Document>) -> Result<()> {
        let parsed = self
            .parser
            .recognise(&document.name, self.bytes_of(&*self.assistant(id)?, document))
            .await;

        let locks = self.locks_of(id);
        let _updating = locks.update.lock().await;
        let assistant = self.assistant(id)?;
        let is_same = |other: &Document| other.id == document.id && other.digest == document.digest;
        let outline = match parsed {
            // The file may have been removed or replaced meanwhile.
            _ if !assistant.documents.iter().any(|other| is_same(other)) => return Ok(()),
            Ok(Parsed { outline, json, bytes }) => {
                if Digest::of(&bytes) == document.digest {
                    self.store_recognised(id, document, json).await?;
                }
                Ok(outline)
            }
            Err(error) => document
                .outline
                .clone()
                .ok()
                .filter(|outline| !outline.is_empty())
                .ok_or(error),
        };
        let recognised = Arc::new(Document {
            id: document.id.clone(),
            name: document.name.clone(),
            digest: document.digest.clone(),
            outline,
            awaits_recognition: false,
            ..**document
        });
        let mut folder = assistant.folder.to_vec();
        for entry in folder
            .iter_mut()
            .filter(|entry| is_same(&entry.document) && document.origin == Origin::Folder)
        {
            entry.document = recognised.clone();
        }
        self.update(&assistant, assistant.config.clone(), folder.into(), Some(recognised))
            .await?;
        Ok(())
    }

    /// Gives a file as it came.
    pub(crate) async fn bytes_of(&self, assistant: &Assistant, document: &Document) -> Result<Vec<u8>> {
        if let Some(file) = assistant.config.folder_file(&document.name).cloned()
            && document.origin == Origin::Folder
        {
            return tokio::task::spawn_blocking(move || (file.read)())
                .await
                .map_err(Error::internal)?;
        }
        let id = document.id.clone();
        self.store.read(move |db| db.upload_bytes(&id)).await
    }

    /// An erased text must not return to the database, so the file is looked for in the transaction that stores it.
    async fn store_recognised(&self, assistant: &str, document: &Document, json: String) -> Result<()> {
        let assistant = assistant.to_owned();
        let origin = document.origin;
        let file = Upload {
            id: document.id.clone(),
            name: document.name.clone(),
            digest: document.digest.clone(),
            size: document.size,
        };
        let write = self.store.write(Durability::Crash, move |db| {
            if origin != Origin::Folder {
                return db.update_outline(&file, &json);
            }
            if db
                .removals(&assistant)?
                .iter()
                .all(|(id, digest)| *id != file.id || *digest != file.digest)
            {
                db.cache_outline(&assistant, &file.id, &cache_key(&file.name, &file.digest), &json)?;
            }
            Ok(())
        });
        write.await
    }
}
