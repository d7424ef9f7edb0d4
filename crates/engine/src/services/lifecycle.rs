//! What the process itself does to the engine: loading assistants and settings, warming up, and stopping. No request
//! reaches it, so it takes no caller.

use std::sync::Arc;

use sufler_domain::Result;
use sufler_embed::Source;
use tokio::sync::watch;

use crate::{AssistantConfig, Settings, api::VectorStatus, turn::Pipeline};

pub struct Lifecycle {
    pub(super) pipeline: Arc<Pipeline>,
}

impl Lifecycle {
    /// Adds an assistant, or replaces it. Turns under way finish with the one that they started with.
    pub async fn install(&self, config: AssistantConfig) -> Result<()> {
        self.pipeline.knowledge.install(config).await
    }

    pub async fn retire(&self, id: &str) -> Result<()> {
        self.pipeline.knowledge.retire(id).await
    }

    /// Drops the stored text of the files of assistants that were deleted while no server ran. Only a process that has
    /// loaded every assistant may call it.
    pub async fn forget_deleted_assistants(&self) -> Result<()> {
        self.pipeline.knowledge.uncache_other_assistants().await
    }

    pub fn configs(&self) -> Vec<Arc<AssistantConfig>> {
        self.pipeline
            .knowledge
            .assistants()
            .iter()
            .map(|assistant| assistant.config.clone())
            .collect()
    }

    pub fn config(&self, id: &str) -> Result<Arc<AssistantConfig>> {
        Ok(self.pipeline.knowledge.assistant(id)?.config.clone())
    }

    pub fn settings(&self) -> Arc<Settings> {
        self.pipeline.settings.get()
    }

    pub fn reconfigure(&self, settings: Arc<Settings>) {
        self.pipeline.settings.replace(settings);
    }

    /// Starts on the vectors of all assistants, now and whenever their files change. It returns at once.
    pub fn start_embedding(&self, source: Source) {
        let knowledge = &self.pipeline.knowledge;
        knowledge.vectors.set_source(source);
        for assistant in knowledge.assistants() {
            knowledge
                .vectors
                .embed_in_background(&assistant.config, &assistant.index);
        }
    }

    /// Waits until the scans among all assistants' files have been recognised.
    pub async fn wait_for_recognition(&self) {
        self.pipeline.knowledge.wait_for_recognition().await;
    }

    pub fn vector_status(&self) -> watch::Receiver<VectorStatus> {
        self.pipeline.knowledge.vectors.status()
    }

    /// Lets each skill prepare in the background. It returns at once.
    pub fn warm_up_skills(&self) {
        for config in self.configs() {
            for skill in config.skills.clone() {
                let database = self.pipeline.store.database();
                tokio::spawn(async move {
                    if let Err(error) = skill.warm_up(&database).await {
                        tracing::warn!("`{}` could not prepare. {error}", skill.name());
                    }
                });
            }
        }
    }

    /// Gives the database's folder, or its address with no password.
    pub fn database_name(&self) -> String {
        self.pipeline.store.to_string()
    }

    /// Asks all of this process's runs to stop. Each keeps what it has shown.
    pub fn stop_runs(&self) {
        self.pipeline.worker.cancel_all();
    }

    /// Waits for the runs under way.
    pub async fn drain(&self) {
        self.pipeline.tasks.close();
        self.pipeline.tasks.wait().await;
    }
}
