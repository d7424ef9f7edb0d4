//! A search outside any chat. If it calls a model, it is a run, and its prompts are logged like any others.

use std::sync::Arc;

use sufler_domain::{Lookup, LookupResult, Result};
use sufler_store::{Durability, Status};

use crate::{Engine, Shelf, host::RunHost, open::check_text};

impl Engine {
    pub async fn look_up(self: &Arc<Self>, assistant: &str, mut lookup: Lookup) -> Result<LookupResult> {
        let assistant = self.current(&Shelf::Assistant(assistant.into())).await?;
        check_text(&lookup.query)?;
        lookup.selected = assistant.scope(&lookup.selected)?;
        let (claim, profile) = (self.claim(), self.resolve(&assistant, None)?);
        let mut run = self.new_run(claim.id.clone(), &assistant, &profile);
        let mut host = RunHost::new(self.clone(), assistant.clone(), profile, &run);
        host.logged = !host.settings.providers.0.is_empty();
        host.skill = assistant.skills.iter().position(|skill| skill.reads_files()).unwrap_or(0);
        let skill = &assistant.skills[host.skill];
        if !host.logged {
            return skill.look_up(&lookup, &host).await;
        }

        let opened = run.clone();
        self.store.write(Durability::Crash, move |db| db.open_run(&opened)).await?;
        let result = skill.look_up(&lookup, &host).await;
        run.error = result.as_ref().err().cloned();
        run.status = if result.is_ok() { Status::Complete } else { Status::Failed };
        let journal = host.take_journal();
        self.store.write(Durability::Crash, move |db| journal.close(db, &mut run)).await?;
        result
    }
}
