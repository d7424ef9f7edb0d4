use std::{
    collections::{BTreeMap, HashMap},
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
};

use jiff::Timestamp;
use parking_lot::Mutex;
use serde::Deserialize;
use sufler_domain::{Error, ErrorCode, Result, RunId};
use sufler_embed::Embedder;
use sufler_llm::Client;
use sufler_prompt::Redactor;
use sufler_store::{Chat, Db, Durability, Run, Status, Store, Variant, Worker};
use tokio::sync::{RwLock, watch};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{Assistant, Profile, VectorStatus, profile::Resolved};

pub struct Setup {
    pub store: Store,
    pub assistants: Vec<Assistant>,
    pub profile: Profile,
    pub model: Option<Client>,
    pub redactor: Redactor,
}

pub struct Engine {
    pub(crate) store: Store,
    pub(crate) model: Option<Client>,
    pub(crate) redactor: Redactor,
    pub(crate) embedder: OnceLock<Embedder>,
    pub(crate) vectors: watch::Sender<VectorStatus>,
    pub(crate) tasks: TaskTracker,
    /// Whether made-up bars may be answered from.
    pub(crate) demo: AtomicBool,
    /// Held for writing while they are being made.
    pub(crate) bars_settled: Arc<RwLock<()>>,
    assistants: BTreeMap<String, Arc<Assistant>>,
    profile: Profile,
    worker: Worker,
    live_runs: Mutex<HashMap<RunId, CancellationToken>>,
}

/// This process's claim on a run, from before the run is stored until after it is closed.
pub(crate) struct Claim {
    engine: Arc<Engine>,
    pub(crate) id: RunId,
    pub(crate) aborted: CancellationToken,
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.engine.live_runs.lock().remove(&self.id);
    }
}

impl Engine {
    /// Also marks the runs that a crash has left open.
    pub async fn start(setup: Setup) -> Result<Arc<Self>> {
        let Setup { store, assistants, profile, model, redactor } = setup;
        let engine = Arc::new(Self {
            worker: store.enlist().await?,
            store,
            model,
            redactor,
            embedder: OnceLock::new(),
            vectors: watch::Sender::new(VectorStatus::Off),
            tasks: TaskTracker::new(),
            demo: AtomicBool::new(false),
            bars_settled: Arc::default(),
            assistants: assistants.into_iter().map(|assistant| (assistant.id.clone(), Arc::new(assistant))).collect(),
            profile,
            live_runs: Mutex::default(),
        });
        engine
            .write(Durability::Crash, |engine, db| {
                db.running()?.into_iter().try_for_each(|run| engine.settle(db, run).map(drop))
            })
            .await?;
        // The tokenizer and the redactor's patterns are built on first use: don't make the first turn wait.
        let redactor = engine.redactor.clone();
        tokio::task::spawn_blocking(move || sufler_prompt::count_tokens(&redactor.text("…")));
        Ok(engine)
    }

    pub fn assistants(&self) -> impl Iterator<Item = &Assistant> {
        self.assistants.values().map(Arc::as_ref)
    }

    pub fn assistant(&self, id: &str) -> Result<&Arc<Assistant>> {
        self.assistants.get(id).ok_or_else(|| {
            let known: Vec<_> = self.assistants.keys().map(String::as_str).collect();
            Error::not_found("assistant", id, &format!("Use one of: {}.", known.join(", ")))
        })
    }

    pub fn model_name(&self) -> Option<&str> {
        self.model.as_ref().map(|client| self.profile.model.as_deref().unwrap_or(client.default_model()))
    }

    pub fn redactor(&self) -> &Redactor {
        &self.redactor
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
        Ok(Resolved::new(&self.profile, (&assistant.id, &assistant.profile), chat))
    }

    pub(crate) fn claim(self: &Arc<Self>) -> Claim {
        let claim = Claim { engine: self.clone(), id: RunId::generate(), aborted: CancellationToken::new() };
        self.live_runs.lock().insert(claim.id.clone(), claim.aborted.clone());
        claim
    }

    /// Asks a run of this process to stop, and tells whether there was one.
    pub(crate) fn cancel(&self, run: &RunId) -> bool {
        self.live_runs.lock().get(run).inspect(|aborted| aborted.cancel()).is_some()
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

    /// Marks an open run as interrupted if nobody is working on it, and returns the run as it then stands.
    pub(crate) fn settle(&self, db: &Db<'_>, mut run: Run) -> Result<Run> {
        let attended = || match run.worker_id == self.worker.id {
            true => self.live_runs.lock().contains_key(&run.id),
            false => self.worker.sees_alive(&run.worker_id),
        };
        if run.status == Status::Running && !attended() {
            run.status = Status::Interrupted;
            run.error =
                Some(ErrorCode::Interrupted.with("The server stopped before it had answered. Regenerate the reply."));
            db.close_run(&run)?;
            if let Some(variant) = &run.variant_id {
                db.finish_variant(&Variant { status: run.status, ..db.variant(variant)? })?;
            }
        }
        Ok(run)
    }
}
