//! A search outside any chat. If it calls a model, it is a run, and its prompts are logged like any others.

use std::sync::Arc;

use sufler_domain::{Lookup, LookupResult, Result};
use sufler_store::{Durability, Status};

use crate::{Engine, host::RunHost, open::check_text};

impl Engine {
    pub async fn look_up(self: &Arc<Self>, assistant: &str, lookup: Lookup) -> Result<LookupResult> {
        let assistant = self.assistant(assistant)?.clone();
        check_text(&lookup.query)?;
        assistant.check_selection(&lookup.selected)?;
        let (claim, profile) = (self.claim(), self.resolve(&assistant, None)?);
        let mut run = self.new_run(claim.id.clone(), &assistant, &profile);
        let mut host = RunHost::new(self.clone(), assistant.clone(), profile, &run);
        host.logged = self.model.is_some();
        if !host.logged {
            return assistant.skill.look_up(&lookup, &host).await;
        }

        let opened = run.clone();
        self.store.write(Durability::Crash, move |db| db.open_run(&opened)).await?;
        let result = assistant.skill.look_up(&lookup, &host).await;
        run.error = result.as_ref().err().cloned();
        run.status = if result.is_ok() { Status::Complete } else { Status::Failed };
        let journal = host.take_journal();
        self.store.write(Durability::Crash, move |db| journal.close(db, &mut run)).await?;
        result
    }
}
