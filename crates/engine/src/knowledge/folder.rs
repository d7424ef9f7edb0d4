//! Parsing the files of an assistant's folder. Outlines are cached in the database by their content and the readers'
//! version, so neither a restart nor a renaming parses a file again.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use futures_util::{StreamExt, stream};
use sufler_domain::{Digest, DocumentId, Error, Result};
use sufler_ingest::{Outline, cache_key};
use sufler_store::Durability;

use super::{Document, Knowledge, parser::current_outline};
use crate::{AssistantConfig, FolderFile, api::Origin};

#[derive(Clone)]
pub(super) struct FolderDocument {
    pub(super) file: Arc<FolderFile>,
    pub(super) document: Arc<Document>,
    /// If this is set, the file can't be read as it is now, and `document` is its last good version.
    pub(super) stale_because: Option<Error>,
}

impl Knowledge {
    /// A file that was removed through the API is not read at all, so that an erased text never returns to the cache.
    pub(super) async fn read_folder(
        &self,
        config: &AssistantConfig,
        previous: &[FolderDocument],
    ) -> Result<Vec<FolderDocument>> {
        let id = config.id.clone();
        let (removals, mut cached_keys) = self
            .store
            .read(move |db| Ok((db.removals(&id)?, db.cached_outline_keys(&id)?)))
            .await?;
        let removals = HashSet::<_>::from_iter(removals);
        // A text that was removed must not stand in for a file that has broken since.
        let is_removed = |document: &Document| removals.contains(&(document.id.clone(), document.digest.clone()));
        let kept = previous.iter().filter(|entry| !is_removed(&entry.document));
        let previous: HashMap<_, _> = kept.map(|entry| (&entry.file.name, entry)).collect();

        let mut readings = Vec::new();
        for file in &config.folder_files {
            let id = config.document_id(&file.name);
            if !removals.contains(&(id.clone(), file.digest.clone())) {
                let cached_key = cached_keys.remove(&id);
                readings.push(self.read_file(config, file, previous.get(&file.name).copied(), cached_key));
            }
        }
        let parallelism = std::thread::available_parallelism().map_or(1, usize::from);
        let documents = stream::iter(readings).buffer_unordered(parallelism).collect().await;

        // What is left of the cache is of files that are gone. It is dropped last, since a renamed file finds it.
        if !cached_keys.is_empty() {
            self.uncache(cached_keys.into_keys().collect()).await;
        }
        Ok(documents)
    }

    /// One bad file never hurts the rest, and a file that was good keeps its last good text.
    async fn read_file(
        &self,
        config: &AssistantConfig,
        file: &Arc<FolderFile>,
        previous: Option<&FolderDocument>,
        cached_key: Option<Digest>,
    ) -> FolderDocument {
        if let Some(previous) = previous
            && Arc::ptr_eq(&previous.file, file)
            && previous.stale_because.is_none()
        {
            return previous.clone();
        }
        let last_good = previous
            .map(|previous| &previous.document)
            .filter(|document| document.outline.is_ok());
        if let Some(unchanged) = last_good.filter(|document| document.digest == file.digest) {
            return FolderDocument {
                file: file.clone(),
                document: unchanged.clone(),
                stale_because: None,
            };
        }

        let outline = self.cached_or_parsed(config, file, cached_key).await;
        if let Err(error) = &outline {
            tracing::warn!("In `{}`: {error}", config.id);
            if let Some(document) = last_good {
                return FolderDocument {
                    file: file.clone(),
                    document: document.clone(),
                    stale_because: Some(error.clone()),
                };
            }
        }
        let document = Document {
            id: config.document_id(&file.name),
            name: file.name.clone(),
            origin: Origin::Folder,
            digest: file.digest.clone(),
            size: file.size,
            awaits_recognition: outline.as_ref().is_ok_and(Outline::wants_recognition),
            outline,
        };
        FolderDocument {
            file: file.clone(),
            document: document.into(),
            stale_because: None,
        }
    }

    /// `cached_key` is the key under which this file has an outline in the cache, if it has one.
    async fn cached_or_parsed(
        &self,
        config: &AssistantConfig,
        file: &Arc<FolderFile>,
        cached_key: Option<Digest>,
    ) -> Result<Outline> {
        let key = cache_key(&file.name, &file.digest);
        let wanted = key.clone();
        let lookup = self.store.read(move |db| {
            let json = db.cached_outline(&wanted)?;
            Ok(json.and_then(|json| Some((current_outline(&json)?, json))))
        });
        if let Ok(Some((outline, json))) = lookup.await {
            if cached_key.as_ref() != Some(&key) {
                self.cache(config, &file.name, key, json).await;
            }
            return Ok(outline);
        }

        let source = file.clone();
        let bytes = tokio::task::spawn_blocking(move || (source.read)())
            .await
            .map_err(Error::internal)??;
        let parsed = self.parser.parse(&file.name, bytes).await?;
        // The file may have been saved again since its digest was taken.
        let key = cache_key(&file.name, &Digest::of(&parsed.bytes));
        self.cache(config, &file.name, key, parsed.json).await;
        Ok(parsed.outline)
    }

    /// A database that takes no writes is no reason not to serve, so this and the next never fail.
    async fn cache(&self, config: &AssistantConfig, name: &str, key: Digest, json: String) {
        let assistant = config.id.clone();
        let document = config.document_id(name);
        self.store
            .write(Durability::Crash, move |db| {
                db.cache_outline(&assistant, &document, &key, &json)
            })
            .await
            .ok();
    }

    async fn uncache(&self, documents: Vec<DocumentId>) {
        let write = self.store.write(Durability::Crash, move |db| {
            for document in &documents {
                db.uncache_outline(document)?;
            }
            Ok(())
        });
        write.await.ok();
    }
}
