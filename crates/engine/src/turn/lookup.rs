//! A search outside any chat. If it can call a model, it is a run, and its prompts are logged like any others.

use std::sync::Arc;

use sufler_domain::{Lookup, LookupResult, Result};
use sufler_store::{Durability, Status};

use super::{Pipeline, deadline::with_deadline, host::RunHost, journal::Journal};
use crate::{knowledge::Assistant, profile::ResolvedProfile};

impl Pipeline {
    pub(crate) async fn look_up(self: &Arc<Self>, assistant: Arc<Assistant>, lookup: Lookup) -> Result<LookupResult> {
        let settings = self.settings.get();
        let config = assistant.config.clone();
        let live_run = self.worker.start_run();
        let profile = ResolvedProfile::of_assistant(&settings, &config);
        let mut run = self.worker.new_run(live_run.id.clone(), &config.id, &profile);
        let journal = Arc::new(Journal::new(None));
        let is_stored = !settings.providers.0.is_empty();

        let mut host = RunHost::new(self.clone(), assistant, profile, &run, journal.clone());
        host.is_stored = is_stored;
        host.skill_index = config.skills.iter().position(|skill| skill.reads_files()).unwrap_or(0);
        let search = with_deadline(settings.work_limit, async move {
            host.skill().look_up(&lookup, &host).await
        });
        if !is_stored {
            return search.await;
        }

        let opened = run.clone();
        self.store
            .write(Durability::Crash, move |db| db.open_run(&opened))
            .await?;
        let result = search.await;
        run.error = result.as_ref().err().cloned();
        run.status = if result.is_ok() {
            Status::Complete
        } else {
            Status::Failed
        };
        let records = journal.take_records();
        records.count_tokens(&self.metrics, &config.id);
        self.store
            .write(Durability::Crash, move |db| records.close_run(db, &mut run))
            .await?;
        result
    }
}
