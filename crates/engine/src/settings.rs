//! What holds for all assistants.

use std::{path::PathBuf, sync::Arc, time::Duration};

use parking_lot::RwLock;
use sufler_llm::Providers;
use sufler_prompt::Redactor;

use crate::Profile;

pub struct Settings {
    pub profile: Profile,
    /// The file that the global profile's template was read from, for messages.
    pub template_file: Option<String>,
    pub providers: Providers,
    pub redactor: Redactor,
    /// How long a skill may compute in one turn.
    pub work_limit: Duration,
    /// How long one turn waits for silent providers in all, where code has an answer of its own.
    pub wait_limit: Duration,
    /// A chat returns to its assistant once its operator has been silent for this long.
    pub operator_idle: Duration,
    /// How many messages a minute a bot takes from one user.
    pub peer_per_minute: u32,
    /// Where earlier copies of the database may lie.
    pub data_folder: Option<PathBuf>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            profile: Profile::default(),
            template_file: None,
            providers: Providers::default(),
            redactor: Redactor::default(),
            work_limit: Duration::from_secs(30),
            wait_limit: Duration::from_secs(18),
            operator_idle: Duration::from_mins(15),
            peer_per_minute: 30,
            data_folder: None,
        }
    }
}

/// The settings in force. They can be replaced at any time, and a turn keeps those that it started with.
#[derive(Clone)]
pub(crate) struct SharedSettings(Arc<RwLock<Arc<Settings>>>);

impl SharedSettings {
    pub(crate) fn new(settings: Arc<Settings>) -> Self {
        Self(Arc::new(RwLock::new(settings)))
    }

    pub(crate) fn get(&self) -> Arc<Settings> {
        self.0.read().clone()
    }

    pub(crate) fn replace(&self, settings: Arc<Settings>) {
        *self.0.write() = settings;
    }
}
