//! Searching an assistant's index, whether its passages' vectors are in memory or in the database.

use std::{collections::HashMap, sync::Arc};

use sufler_domain::{Digest, Hit, Query, Result};
use sufler_search::NEAR_TEXTS;

use crate::{Assistant, Engine};

/// What a large index keeps in place of its passages' vectors, where the database can search them.
pub(crate) struct InDatabase {
    pub(crate) model: String,
    /// Each text's place among those that the index has to embed.
    pub(crate) rows: HashMap<Digest, usize>,
}

impl Engine {
    pub(crate) async fn search(
        self: &Arc<Self>,
        assistant: &Arc<Assistant>,
        query: &Query,
        meaning: Option<&[f32]>,
    ) -> Vec<Hit> {
        let Some((stored, meaning)) = assistant.vectors_in_database.get().zip(meaning) else {
            return assistant.knowledge.search(query, meaning);
        };
        self.search_database(assistant, stored, query, meaning).await.unwrap_or_else(|error| {
            tracing::warn!("Going by words alone this time. {error}");
            assistant.knowledge.search(query, None)
        })
    }

    async fn search_database(
        self: &Arc<Self>,
        assistant: &Arc<Assistant>,
        stored: &InDatabase,
        query: &Query,
        meaning: &[f32],
    ) -> Result<Vec<Hit>> {
        let (index, model, vector) = (&assistant.knowledge, stored.model.clone(), meaning.to_vec());
        let near = self.store.read(move |db| db.nearest(&model, &vector, NEAR_TEXTS)).await?;
        let near: Vec<_> = near.iter().filter_map(|text| stored.rows.get(text).copied()).collect();
        let shortlist = index.shortlist(query, &near);

        let texts: Vec<_> = shortlist.rows().map(|row| Digest::of(&index.texts_to_embed()[row])).collect();
        let (model, vector) = (stored.model.clone(), meaning.to_vec());
        let cosines = self.store.read(move |db| {
            let known = db.cosines(&model, &vector, &texts)?;
            Ok(texts.iter().map(|text| known.get(text).map(|cosine| *cosine as f32)).collect::<Option<Vec<_>>>())
        });
        let cosines = cosines.await?;
        // An erasure drops the vectors that its own process has no use for.
        if cosines.is_none() && self.vectors.borrow().is_settled() {
            self.give_vectors(assistant);
        }
        Ok(shortlist.rank(cosines.as_deref()))
    }
}
