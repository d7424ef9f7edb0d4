//! Taking in changes on the disk while serving. It polls, because file events don't reach through container volumes or
//! network shares.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Result;
use sufler_domain::{Message, message};
use sufler_engine::{AssistantConfig, Services, api::Severity, services::Lifecycle};
use tokio::runtime::Handle;

use crate::{
    assistants::{self, Loader},
    folder::{Folder, Stamps},
    settings::Settings,
};

const MIN_INTERVAL: Duration = Duration::from_millis(500);
const MAX_INTERVAL: Duration = Duration::from_secs(5);
/// The pause is this many times as long as the last look took, so a huge folder is looked at less often.
const IDLE_RATIO: u32 = 10;

pub(crate) struct Watcher {
    settings: Settings,
    settings_stamps: Stamps,
    loader: Loader,
    assistants: HashMap<String, Watched>,
    serves_demos: bool,
}

#[derive(Default)]
struct Watched {
    /// What it was last loaded from. With none, it is loaded at the next look.
    stamps: Stamps,
    last_good: Option<AssistantConfig>,
}

impl Watcher {
    /// At the start any mistake is an error.
    pub(crate) fn load(
        settings: &Settings,
        engine_settings: &sufler_engine::Settings,
        only: Option<&str>,
    ) -> Result<(Self, Vec<AssistantConfig>)> {
        let root = assistants::root(settings)?;
        let mut watcher = Self {
            settings: settings.clone(),
            settings_stamps: settings.stamps(),
            loader: Loader::default(),
            assistants: HashMap::new(),
            serves_demos: root.is_demo(),
        };
        let mut configs = Vec::new();
        for id in assistants::wanted(&root, only)? {
            let folder = root.join(&id);
            let stamps = assistants::stamps(&folder);
            let config = watcher.loader.load(&id, &folder, &settings.folder(), engine_settings)?;
            watcher.assistants.insert(
                id,
                Watched {
                    stamps,
                    last_good: Some(config.clone()),
                },
            );
            configs.push(config);
        }
        Ok((watcher, configs))
    }

    /// It has a thread of its own, since listing a folder blocks.
    pub(crate) fn watch(mut self, services: Arc<Services>) {
        let runtime = Handle::current();
        std::thread::spawn(move || {
            loop {
                let started = Instant::now();
                runtime.block_on(self.look(&services.lifecycle));
                std::thread::sleep((started.elapsed() * IDLE_RATIO).clamp(MIN_INTERVAL, MAX_INTERVAL));
            }
        });
    }

    async fn look(&mut self, lifecycle: &Lifecycle) {
        if let Err(error) = self.reload_settings_if_changed(lifecycle) {
            tracing::warn!("The last good settings stay in use. {error:#}");
        }

        let own = Folder::Disk(self.settings.own_assistants());
        let has_own = !assistants::ids(&own).is_empty();
        if !has_own && !self.serves_demos {
            return self.report_missing(&own, lifecycle).await;
        }
        if has_own && self.serves_demos {
            self.serves_demos = false;
            assistants::note_own(&self.settings).ok();
        }

        let root = if has_own { own } else { Folder::demos() };
        let ids = assistants::ids(&root);
        for (id, _) in self.assistants.extract_if(|id, _| !ids.contains(id)) {
            if let Err(error) = lifecycle.retire(&id).await {
                tracing::warn!("`{id}` is no longer served, but the outlines of its files stay cached. {error}");
            }
        }
        for id in ids {
            self.reload_if_changed(&id, &root.join(&id), lifecycle).await;
        }
    }

    fn reload_settings_if_changed(&mut self, lifecycle: &Lifecycle) -> Result<()> {
        let stamps = self.settings.stamps();
        if stamps == self.settings_stamps {
            return Ok(());
        }
        self.settings_stamps = stamps;
        let settings = self.settings.reloaded()?;
        lifecycle.reconfigure(settings.for_engine()?.into());
        self.settings = settings;
        for watched in self.assistants.values_mut() {
            watched.stamps.clear();
        }
        tracing::info!("The settings are reloaded.");
        Ok(())
    }

    async fn reload_if_changed(&mut self, id: &str, folder: &Folder, lifecycle: &Lifecycle) {
        let stamps = assistants::stamps(folder);
        let watched = self.assistants.entry(id.to_owned()).or_default();
        // A file that is still being written is left until the next look.
        if stamps == watched.stamps || stamps.iter().any(|(_, stamp)| stamp.is_settling()) {
            return;
        }
        watched.stamps = stamps;
        let config = match (
            self.loader
                .load(id, folder, &self.settings.folder(), &lifecycle.settings()),
            &watched.last_good,
        ) {
            (Ok(config), _) => watched.last_good.insert(config).clone(),
            (Err(error), Some(last_good)) => with_fault(last_good, error.message),
            (Err(error), None) => return tracing::warn!("`{id}` is not served. {error}"),
        };
        let fault = config
            .diagnostics
            .iter()
            .find(|diagnostic| diagnostic.severity == Severity::Error)
            .cloned();
        if let Err(error) = lifecycle.install(config).await {
            watched.stamps.clear();
            tracing::warn!("`{id}` could not be updated. {error}");
        } else if let Some(fault) = fault {
            tracing::warn!("`{id}` is not up to date. {}", fault.message);
        } else {
            tracing::info!("`{id}` is reloaded.");
        }
    }

    /// When all the assistants vanish at once, their folder has gone, and they go on as they were.
    async fn report_missing(&mut self, folder: &Folder, lifecycle: &Lifecycle) {
        let fault = message!("assistants_folder_missing", folder = folder.path_of(""));
        for (id, watched) in &mut self.assistants {
            // With its stamps cleared, it is reported once, and is loaded again when it returns.
            let is_reported = std::mem::take(&mut watched.stamps).is_empty();
            if !is_reported && let Some(last_good) = &watched.last_good {
                tracing::warn!("`{id}` stays as it was. {fault}");
                lifecycle.install(with_fault(last_good, fault.clone())).await.ok();
            }
        }
    }
}

fn with_fault(last_good: &AssistantConfig, fault: Message) -> AssistantConfig {
    let mut config = last_good.clone();
    config.diagnostics.insert(0, assistants::settings_diagnostic(fault));
    config
}
