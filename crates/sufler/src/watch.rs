//! Taking in changes on disk while serving. It polls: file events don't reach through container volumes or network shares.

use std::{collections::HashMap, sync::Arc, time::Duration};

use anyhow::Result;
use sufler_engine::{Definition, Engine};
use tokio::runtime::Handle;

use crate::{
    assistants::{self, Loader},
    folder::Stamp,
    settings::Settings,
};

const EVERY: Duration = Duration::from_millis(500);

type Stamps = Vec<(String, Stamp)>;

pub(crate) struct Watcher {
    settings: Settings,
    loader: Loader,
    /// By assistant: what it was last loaded from, and the last definition that was good.
    loaded: HashMap<String, (Stamps, Option<Definition>)>,
    settings_stamps: Stamps,
}

impl Watcher {
    /// At the start any mistake is an error.
    pub(crate) fn load(settings: &Settings, only: Option<&str>) -> Result<(Self, Vec<Definition>)> {
        let (root, mut loader, mut loaded) =
            (assistants::root(settings)?, Loader::new(settings.reader()), HashMap::new());
        for id in assistants::wanted(&root, only)? {
            let folder = root.join(&id);
            let stamps = Loader::stamps(&folder);
            let definition = loader.load(&id, &folder, settings)?;
            loaded.insert(id, (stamps, Some(definition)));
        }
        let definitions = loaded.values().filter_map(|(_, definition)| definition.clone()).collect();
        Ok((Self { settings_stamps: settings.stamps(), settings: settings.clone(), loader, loaded }, definitions))
    }

    pub(crate) fn watch(mut self, engine: Arc<Engine>) {
        let runtime = Handle::current();
        std::thread::spawn(move || {
            let _inside = runtime.enter();
            loop {
                let started = std::time::Instant::now();
                self.look(&engine, &runtime);
                // A huge folder is looked at less often.
                std::thread::sleep((started.elapsed() * 10).clamp(EVERY, 10 * EVERY));
            }
        });
    }

    fn look(&mut self, engine: &Arc<Engine>, runtime: &Handle) {
        let stamps = self.settings.stamps();
        if std::mem::replace(&mut self.settings_stamps, stamps) != self.settings_stamps {
            match self.settings.reloaded().and_then(|settings| Ok((settings.for_engine()?, settings))) {
                Ok((for_engine, settings)) => {
                    engine.reconfigure(for_engine);
                    self.settings = settings;
                    self.loaded.values_mut().for_each(|(stamps, _)| stamps.clear());
                    tracing::info!("The settings are reloaded.");
                }
                Err(error) => tracing::warn!("The last good settings stay in use. {error:#}"),
            }
        }
        let Ok(root) = assistants::root(&self.settings) else { return };
        let ids = assistants::ids(&root);
        self.loaded.extract_if(|id, _| !ids.contains(id)).for_each(|(id, _)| engine.retire(&id));
        for id in ids {
            let folder = root.join(&id);
            let (stamps, (seen, good)) = (Loader::stamps(&folder), self.loaded.entry(id.clone()).or_default());
            // A file that is still being written is left until the next look.
            if stamps == *seen || stamps.iter().any(|(_, stamp)| stamp.is_fresh()) {
                continue;
            }
            *seen = stamps;
            let definition = match self.loader.load(&id, &folder, &self.settings) {
                Ok(definition) => Some(good.insert(definition).clone()),
                Err(error) => {
                    tracing::warn!("`{id}` stays as it was. {error:#}");
                    good.clone().map(|good| Definition { error: Some(format!("{error:#}")), ..good })
                }
            };
            match definition.map(|definition| runtime.block_on(engine.install(definition))) {
                Some(Ok(())) => tracing::info!("`{id}` is up to date."),
                Some(Err(error)) => {
                    seen.clear();
                    tracing::warn!("`{id}` could not be updated. {error}");
                }
                None => {}
            }
        }
    }
}
