use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use jiff::{Timestamp, civil::Date, tz::TimeZone};

use serde::Deserialize;
use sufler_domain::{Error, Result, RunId};
use sufler_llm::Providers;
use sufler_prompt::Redactor;
use sufler_store::{Chat, Db, Durability, Run, Status, Store};
use tokio::sync::{RwLock, Semaphore, watch};
use tokio_util::task::TaskTracker;

use crate::{
    Assistant, Definition, Metrics, Profile, Reader, VectorStatus, attendance::Worker, knowledge::Embedding,
    profile::Resolved, roster::Roster,
};

/// How many files may be parsed at once.
const READERS: usize = 2;

pub struct Setup {
    pub store: Store,
    pub assistants: Vec<Definition>,
    pub settings: Settings,
    pub reader: Reader,
}

/// What holds for all assistants. It can be replaced while the engine runs.
#[derive(Default)]
pub struct Settings {
    pub profile: Profile,
    pub providers: Providers,
    pub redactor: Redactor,
}

impl Setup {
    /// With no model, and files read in this process.
    pub fn new(store: Store, assistants: Vec<Definition>) -> Self {
        Self { store, assistants, settings: Settings::default(), reader: Arc::new(sufler_ingest::read) }
    }
}

/// The day by which usage is counted.
pub fn today() -> Date {
    TimeZone::UTC.to_datetime(Timestamp::now()).date()
}

pub fn new_token() -> Result<String> {
    let mut random = [0; 24];
    getrandom::fill(&mut random)
        .map_err(|error| Error::internal(format!("the system gives no random numbers ({error})")))?;
    Ok(format!("sufler_{}", hex::encode(random)))
}

pub struct Engine {
    pub metrics: Metrics,
    pub(crate) store: Store,
    settings: parking_lot::RwLock<Arc<Settings>>,
    pub(crate) roster: Roster,
    pub(crate) reader: Reader,
    pub(crate) reading: Semaphore,
    pub(crate) embedding: Embedding,
    pub(crate) vectors: watch::Sender<VectorStatus>,
    pub(crate) tasks: TaskTracker,
    /// Whether made-up bars may be answered from.
    pub(crate) demo: AtomicBool,
    /// Held for writing while they are being made.
    pub(crate) bars_settled: Arc<RwLock<()>>,

    pub(crate) worker: Worker,
}

impl Engine {
    /// Also marks the runs that a crash has left open.
    pub async fn start(setup: Setup) -> Result<Arc<Self>> {
        let Setup { store, assistants, settings, reader } = setup;
        let engine = Arc::new(Self {
            worker: Worker::enlist(&store).await?,
            store,
            settings: Arc::new(settings).into(),
            metrics: Metrics::default(),
            roster: Roster::default(),
            reader,
            reading: Semaphore::new(READERS),
            embedding: Embedding::default(),
            vectors: watch::Sender::new(VectorStatus::Off),
            tasks: TaskTracker::new(),
            demo: AtomicBool::new(false),
            bars_settled: Arc::default(),
        });
        engine.attend().await?;
        // The tokenizer and the redactor's patterns are built on first use: don't make the first turn wait.
        let settings = engine.settings();
        tokio::task::spawn_blocking(move || sufler_prompt::count_tokens(&settings.redactor.text("…")));
        for assistant in assistants {
            engine.install(assistant).await?;
        }
        Ok(engine)
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn settings(&self) -> Arc<Settings> {
        self.settings.read().clone()
    }

    /// Turns under way finish with the settings that they started with.
    pub fn reconfigure(&self, settings: Settings) {
        *self.settings.write() = settings.into();
    }

    /// Allows made-up bars, and has `make` store them in the background. Questions about bars wait for it.
    pub async fn allow_synthetic_bars(&self, make: impl Future<Output = Result<()>> + Send + 'static) {
        self.demo.store(true, Ordering::Relaxed);
        let making = self.bars_settled.clone().write_owned().await;
        tokio::spawn(async move {
            make.await.unwrap_or_else(|error| tracing::warn!("The demo's bars could not be made. {error}"));
            drop(making);
        });
    }

    /// Waits for the runs under way.
    pub async fn drain(&self) {
        self.tasks.close();
        self.tasks.wait().await;
    }

    pub(crate) async fn read<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self, &Db<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let engine = self.clone();
        self.store.read(move |db| work(&engine, db)).await
    }

    pub(crate) async fn write<T: Send + 'static>(
        self: &Arc<Self>,
        durability: Durability,
        work: impl FnOnce(&Self, &Db<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let engine = self.clone();
        self.store.write(durability, move |db| work(&engine, db)).await
    }

    pub(crate) fn resolve(&self, assistant: &Assistant, chat: Option<&Chat>) -> Result<Resolved> {
        let stored = chat.and_then(|chat| chat.profile.as_ref());
        let own = stored.map(Profile::deserialize).transpose().map_err(Error::internal)?;
        let chat = chat.zip(own.as_ref()).map(|(chat, profile)| (chat.id.as_str(), profile));
        Ok(Resolved::new(&self.settings().profile, (&assistant.id, &assistant.profile), chat))
    }

    pub(crate) fn new_run(&self, id: RunId, assistant: &Assistant, profile: &Resolved) -> Run {
        Run {
            id,
            assistant: assistant.id.clone(),
            chat_id: None,
            branch_id: None,
            variant_id: None,
            request_id: None,
            request_digest: None,
            selected: Vec::new(),
            profile: profile.summary(),
            worker_id: self.worker.id.clone(),
            status: Status::Running,
            error: None,
            steps: Vec::new(),
            started_at: Timestamp::now(),
            finished_at: None,
        }
    }
}
