//! Handing files to the reader, and opening the outlines that are stored with uploads.

use std::sync::Arc;

use sufler_domain::{Error, ErrorCode, Result};
use sufler_ingest::Outline;
use sufler_store::{Durability, Store, Upload};
use tokio::sync::Semaphore;

use super::Document;
use crate::{api::Origin, metrics::Metrics};

const MAX_UPLOADS_AT_ONCE: usize = 2;

/// Parses a file's bytes, under whatever guard a parser needs. It may block.
pub type Reader = Arc<dyn Fn(&str, &[u8], Effort) -> Result<Outline> + Send + Sync>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// The pages that are pictures are left unread.
    Quick,
    /// They are recognised, which takes seconds a page. It fails if nothing can recognise them.
    Full,
}

pub(crate) struct Parser {
    store: Store,
    reader: Reader,
    metrics: Metrics,
    upload_slots: Semaphore,
    recognition_slot: Semaphore,
}

pub(crate) struct Parsed {
    pub(crate) outline: Outline,
    /// The outline as it is stored.
    pub(crate) json: String,
    pub(crate) bytes: Vec<u8>,
}

impl Parser {
    pub(crate) fn new(store: Store, reader: Reader, metrics: Metrics) -> Self {
        Self {
            store,
            reader,
            metrics,
            upload_slots: Semaphore::new(MAX_UPLOADS_AT_ONCE),
            recognition_slot: Semaphore::new(1),
        }
    }

    pub(super) async fn parse(&self, name: &str, bytes: Vec<u8>) -> Result<Parsed> {
        self.metrics.files_parsed.inc();
        self.read(name, bytes, Effort::Quick).await
    }

    /// One file is recognised at a time, and its bytes are fetched when its turn comes.
    pub(crate) async fn recognise(&self, name: &str, bytes: impl Future<Output = Result<Vec<u8>>>) -> Result<Parsed> {
        let _slot = self.recognition_slot.acquire().await;
        self.read(name, bytes.await?, Effort::Full).await
    }

    /// Whoever attaches a scan is waiting to ask about it, so it is recognised at once.
    pub(crate) async fn parse_attachment(&self, name: &str, bytes: Vec<u8>) -> Result<Parsed> {
        let quick = self.parse_upload(name, bytes).await?;
        if !quick.outline.wants_recognition() {
            return Ok(quick);
        }
        match self.recognise(name, async { Ok(quick.bytes.clone()) }).await {
            Err(_) if !quick.outline.is_empty() => Ok(quick),
            recognised => recognised,
        }
    }

    async fn read(&self, name: &str, bytes: Vec<u8>, effort: Effort) -> Result<Parsed> {
        let reader = self.reader.clone();
        let name = name.to_owned();
        let task = tokio::task::spawn_blocking(move || {
            let outline = reader(&name, &bytes, effort)?;
            let json = serde_json::to_string(&outline).map_err(Error::internal)?;
            Ok(Parsed { outline, json, bytes })
        });
        task.await.map_err(Error::internal)?
    }

    pub(crate) async fn parse_upload(&self, name: &str, bytes: Vec<u8>) -> Result<Parsed> {
        let _slot = self.upload_slots.acquire().await;
        self.parse(name, bytes).await
    }

    /// An upload whose outline older readers made is parsed again, since they may have taken in what the file hides.
    pub(super) async fn open_upload(&self, upload: Upload, origin: Origin) -> Result<Arc<Document>> {
        let id = upload.id.clone();
        let stored = self
            .store
            .read(move |db| Ok(db.upload_outline(&id)?.as_deref().and_then(current_outline)))
            .await?;
        let outline = match stored {
            Some(outline) => Ok(outline),
            None => self.parse_again(upload.clone()).await,
        };
        // A file that can't be read, or that has just been removed, must not stop the others from being served.
        if let Err(error) = &outline
            && !matches!(error.code, ErrorCode::UnreadableFile | ErrorCode::NotFound)
        {
            return Err(error.clone());
        }
        let Upload { id, name, digest, size } = upload;
        Ok(Arc::new(Document {
            id,
            name,
            origin,
            digest,
            size,
            awaits_recognition: origin != Origin::Chat && outline.as_ref().is_ok_and(Outline::wants_recognition),
            outline,
        }))
    }

    async fn parse_again(&self, upload: Upload) -> Result<Outline> {
        let id = upload.id.clone();
        let bytes = self.store.read(move |db| db.upload_bytes(&id)).await?;
        let Parsed { outline, json, .. } = self.parse_upload(&upload.name, bytes).await?;
        // If it can't be stored now, the file is parsed again at the next start.
        self.store
            .write(Durability::Crash, move |db| db.update_outline(&upload, &json))
            .await
            .ok();
        Ok(outline)
    }
}

/// Reads a stored outline, unless today's readers might make something else of its file.
pub(super) fn current_outline(json: &str) -> Option<Outline> {
    serde_json::from_str::<Outline>(json)
        .ok()
        .filter(|outline| !outline.is_outdated())
}
