//! Merging an index's segments. No request waits for it, except an erasure.

use std::sync::Arc;

use sufler_domain::{Error, Result};
use sufler_search::{Index, Merge};

use super::{Assistant, Knowledge};

impl Knowledge {
    pub(super) fn merge_in_background(self: &Arc<Self>, assistant: &Assistant) {
        if self.plan_merge(&assistant.index).is_none() {
            return;
        }
        let knowledge = self.clone();
        let id = assistant.config.id.clone();
        tokio::spawn(async move {
            if let Err(error) = knowledge.merge_while(&id, |index| knowledge.plan_merge(index)).await {
                tracing::debug!("The index of `{id}` stays unmerged. {error}");
            }
        });
    }

    /// Leaves no text of a removed file in an assistant's index.
    pub(crate) async fn purge(&self, id: &str) -> Result<()> {
        self.merge_while(id, Index::plan_purge).await
    }

    fn plan_merge(&self, index: &Index) -> Option<Merge> {
        // A segment that is being embedded would go on storing the vectors of a file that was removed, or even erased.
        if self.vectors.is_embedding(index)
            && let Some(purge) = index.plan_purge()
        {
            return Some(purge);
        }
        index.plan_merge()
    }

    async fn merge_while(&self, id: &str, plan: impl Fn(&Index) -> Option<Merge>) -> Result<()> {
        let locks = self.locks_of(id);
        let _merging = locks.merge.lock().await;
        loop {
            let planned_on = self.assistant(id)?;
            let Some(merge) = plan(&planned_on.index) else {
                return Ok(());
            };
            let build = tokio::task::spawn_blocking(move || (Arc::new(merge.build()), merge));
            let (segment, merge) = build.await.map_err(Error::internal)?;
            // Its vectors are all stored already, and search must not go by words alone while they are loaded.
            if planned_on.index.text_sets().iter().all(|set| set.is_embedded()) {
                self.vectors.load(&planned_on.config, &segment.text_sets()).await;
            }

            let _updating = locks.update.lock().await;
            let mut assistant = Assistant::clone(&*self.assistant(id)?);
            assistant.index.apply_merge(&merge, segment);
            self.vectors.embed_in_background(&assistant.config, &assistant.index);
            self.publish(assistant);
        }
    }
}
