//! Giving the assistants' indexes their vectors, in the background. Until then they search by words alone.

use std::sync::Arc;

use serde::Serialize;
use sufler_domain::{Digest, Result};
use sufler_embed::Embedder;
use sufler_store::Durability;

use crate::{Assistant, Engine};

/// Texts are stored in batches of this size, so an interrupted start loses little.
const BATCH: usize = 64;

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum VectorStatus {
    /// Not wanted, or there are no files.
    Off,
    /// Fetching or opening the model.
    Loading,
    Embedding {
        assistant: String,
        done: usize,
        total: usize,
    },
    Ready,
    Unavailable {
        reason: String,
    },
}

impl VectorStatus {
    /// Whether search is as good as it is going to get.
    pub fn is_settled(&self) -> bool {
        !matches!(self, Self::Loading | Self::Embedding { .. })
    }
}

impl Engine {
    /// Returns at once. `embedder` is not even awaited unless some assistant has texts to embed.
    pub fn index_with(self: &Arc<Self>, embedder: impl Future<Output = Result<Embedder>> + Send + 'static) {
        if self.assistants().all(|assistant| assistant.knowledge.texts_to_embed().is_empty()) {
            return;
        }
        self.vectors.send_replace(VectorStatus::Loading);
        let engine = self.clone();
        tokio::spawn(async move {
            let status = match engine.embed_all(embedder).await {
                Ok(()) => VectorStatus::Ready,
                Err(error) => {
                    tracing::warn!("Searching by words alone, without meaning. {error}");
                    VectorStatus::Unavailable { reason: engine.redactor.text(&error.message) }
                }
            };
            engine.vectors.send_replace(status);
        });
    }

    pub fn vector_status(&self) -> tokio::sync::watch::Receiver<VectorStatus> {
        self.vectors.subscribe()
    }

    async fn embed_all(&self, embedder: impl Future<Output = Result<Embedder>>) -> Result<()> {
        let embedder = embedder.await?;
        let embedder = self.embedder.get_or_init(|| embedder);
        for assistant in self.assistants().filter(|assistant| !assistant.knowledge.texts_to_embed().is_empty()) {
            let texts = assistant.knowledge.texts_to_embed();
            let mut vectors = Vec::with_capacity(texts.len());
            for batch in texts.chunks(BATCH) {
                let (done, total) = (vectors.len(), texts.len());
                self.vectors.send_replace(VectorStatus::Embedding { assistant: assistant.id.clone(), done, total });
                vectors.extend(self.stored_or_embedded(embedder, batch).await?);
            }
            assistant.knowledge.attach(vectors)?;
        }
        Ok(())
    }

    async fn stored_or_embedded(&self, embedder: &Embedder, texts: &[String]) -> Result<Vec<Vec<f32>>> {
        let digests: Vec<_> = texts.iter().map(|text| Digest::of(text)).collect();
        let (model, wanted) = (embedder.id().to_owned(), digests.clone());
        let stored: Vec<_> =
            self.store.read(move |db| wanted.iter().map(|digest| db.vector(&model, digest)).collect()).await?;
        let missing: Vec<_> =
            texts.iter().zip(&stored).filter(|(_, vector)| vector.is_none()).map(|(text, _)| text.clone()).collect();
        if missing.is_empty() {
            return Ok(stored.into_iter().flatten().collect());
        }
        let (model, mut fresh) = (embedder.id().to_owned(), embedder.embed(missing).await?.into_iter());
        let save = self.store.write(Durability::Crash, move |db| {
            let complete = |(digest, vector): (&Digest, Option<Vec<f32>>)| match vector {
                Some(vector) => Ok(vector),
                None => {
                    let vector = fresh.next().unwrap_or_default();
                    db.save_vector(&model, digest, &vector).map(|()| vector)
                }
            };
            digests.iter().zip(stored).map(complete).collect()
        });
        save.await
    }

    /// A text's vector, if the assistant's index has vectors to compare it with.
    pub(crate) async fn meaning(&self, assistant: &Assistant, text: &str) -> Option<Vec<f32>> {
        let embedder = self.embedder.get().filter(|_| assistant.knowledge.has_vectors())?;
        let vectors = embedder.embed(vec![text.to_owned()]).await;
        vectors.inspect_err(|error| tracing::warn!("Searching by words alone this time. {error}")).ok()?.pop()
    }
}
