//! Searching an assistant's index, whether its passages' vectors are in memory or in the database.

use std::sync::Arc;

use sufler_domain::{Hit, Query, Result};
use sufler_search::NEAREST_TEXTS;

use super::{Assistant, Knowledge};

impl Knowledge {
    pub(crate) async fn search(
        self: &Arc<Self>,
        assistant: &Assistant,
        query: &Query,
        embedding: Option<&[f32]>,
    ) -> Vec<Hit> {
        let index = &assistant.index;
        let has_external_vectors = index.text_sets().iter().any(|set| set.is_external());
        let Some(embedding) = embedding.filter(|_| has_external_vectors) else {
            return index.search(query, embedding);
        };
        match self.search_with_database(assistant, query, embedding).await {
            Ok(hits) => hits,
            Err(error) => {
                tracing::warn!("Going by words alone this time. {error}");
                index.search(query, None)
            }
        }
    }

    async fn search_with_database(
        self: &Arc<Self>,
        assistant: &Assistant,
        query: &Query,
        embedding: &[f32],
    ) -> Result<Vec<Hit>> {
        let model = self
            .vectors
            .embedder()
            .map(|embedder| embedder.id().to_owned())
            .unwrap_or_default();
        let asked = Arc::new((model, embedding.to_vec()));
        let for_nearest = asked.clone();
        let nearest = self
            .store
            .read(move |db| db.nearest(&for_nearest.0, &for_nearest.1, NEAREST_TEXTS))
            .await?;

        let shortlist = assistant.index.shortlist(query, Some(embedding), &nearest);
        let texts = shortlist.external_texts();
        let read = self.store.read(move |db| {
            let cosines = db.cosines(&asked.0, &asked.1, &texts)?;
            Ok((texts.iter().all(|text| cosines.contains_key(text)), cosines))
        });
        let (has_all, cosines) = read.await?;
        if !has_all {
            self.restore_external_vectors(assistant.config.id.clone());
        }
        Ok(shortlist.rank(&cosines))
    }

    /// An erasure in another process drops the vectors that that process has no use for. The erased file's own must not
    /// come back with them, so the index is purged first.
    fn restore_external_vectors(self: &Arc<Self>, id: String) {
        let knowledge = self.clone();
        tokio::spawn(async move {
            if knowledge.purge(&id).await.is_ok()
                && let Ok(assistant) = knowledge.assistant(&id)
            {
                let mut sets = assistant.index.text_sets();
                sets.retain(|set| set.is_external());
                knowledge.vectors.start_task(&assistant.config, &sets);
            }
        });
    }
}
