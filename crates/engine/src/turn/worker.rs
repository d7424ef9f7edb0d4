//! Who is working on which run. Any process on the database can stop another's run, or close it once that one has died.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
    time::Duration,
};

use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::json;
use sufler_domain::{BranchId, ChatId, ErrorCode, Result, RunId, WorkerId, message};
use sufler_store::{Db, Durability, Lease, Run, Status, Store, Variant};
use tokio_util::sync::CancellationToken;

use crate::{api::TurnView, profile::ResolvedProfile};

const STOP_POLL_INTERVAL: Duration = Duration::from_millis(250);
const ORPHAN_POLL_INTERVAL: Duration = Duration::from_secs(5);
/// A run of another request or process is looked at this often, to learn whether it has ended.
const END_POLL_INTERVAL: Duration = Duration::from_millis(25);

/// This process, as others know it.
pub(crate) struct Worker {
    id: WorkerId,
    store: Store,
    live_runs: Mutex<HashMap<RunId, CancellationToken>>,
    /// Other processes know by this lease that this one is alive.
    _lease: Lease,
}

/// This process's hold on a run, from before the run is stored until after it is closed.
pub(crate) struct LiveRun {
    worker: Arc<Worker>,
    pub(crate) id: RunId,
    pub(crate) aborted: CancellationToken,
}

impl Drop for LiveRun {
    fn drop(&mut self) {
        self.worker.live_runs.lock().remove(&self.id);
    }
}

impl Worker {
    /// Closes the runs that crashes have left open, and goes on watching in the background for as long as it lives.
    pub(crate) async fn start(store: Store) -> Result<Arc<Self>> {
        let id = WorkerId::generate();
        let mut lease = store.lease(id.as_str())?;
        lease.gained().await?;
        let worker = Arc::new(Self {
            id,
            store,
            live_runs: Mutex::default(),
            _lease: lease,
        });
        worker.clone().close_orphans().await?;
        tokio::spawn(repeat(
            Arc::downgrade(&worker),
            ORPHAN_POLL_INTERVAL,
            Self::close_orphans,
        ));
        tokio::spawn(repeat(
            Arc::downgrade(&worker),
            STOP_POLL_INTERVAL,
            Self::obey_stop_requests,
        ));
        Ok(worker)
    }

    pub(super) fn start_run(self: &Arc<Self>) -> LiveRun {
        let run = LiveRun {
            worker: self.clone(),
            id: RunId::generate(),
            aborted: CancellationToken::new(),
        };
        self.live_runs.lock().insert(run.id.clone(), run.aborted.clone());
        run
    }

    /// Makes the row of a run that belongs to no chat yet.
    pub(super) fn new_run(&self, id: RunId, assistant: &str, profile: &ResolvedProfile) -> Run {
        Run {
            id,
            assistant: assistant.to_owned(),
            chat_id: None,
            branch_id: None,
            variant_id: None,
            request_id: None,
            request_digest: None,
            selected: Vec::new(),
            profile: json!(profile.summary()),
            worker_id: self.id.clone(),
            status: Status::Running,
            error: None,
            steps: Vec::new(),
            started_at: Timestamp::now(),
            finished_at: None,
        }
    }

    /// Marks an open run as interrupted if nobody is working on it, and returns the run as it then stands.
    pub(crate) fn close_if_orphaned(&self, db: &Db<'_>, mut run: Run) -> Result<Run> {
        if run.status != Status::Running || self.is_attended(db, &run)? {
            return Ok(run);
        }
        run.status = Status::Interrupted;
        run.error = Some(ErrorCode::Interrupted.with(message!("run_interrupted")));
        db.close_run(&run)?;
        if let Some(variant) = &run.variant_id {
            db.finish_variant(&Variant {
                status: run.status,
                ..db.variant(variant)?
            })?;
        }
        Ok(run)
    }

    fn is_attended(&self, db: &Db<'_>, run: &Run) -> Result<bool> {
        if run.worker_id == self.id {
            return Ok(self.live_runs.lock().contains_key(&run.id));
        }
        db.is_leased(run.worker_id.as_str())
    }

    pub(crate) fn check_idle(&self, db: &Db<'_>, branch: &BranchId) -> Result<()> {
        let Some(run) = db.running_on(branch)? else {
            return Ok(());
        };
        let run = self.close_if_orphaned(db, run)?;
        if run.status == Status::Running {
            return Err(ErrorCode::BranchBusy.with(message!("branch_busy", run = run.id)));
        }
        Ok(())
    }

    /// Forks the first `length` messages. A reply still being written can't be shared: it would change under the fork.
    pub(crate) fn fork(&self, db: &Db<'_>, chat: &ChatId, branch: &BranchId, length: usize) -> Result<BranchId> {
        if let Some(last) = db.timeline(branch, length, 1)?.pop()
            && db.variant(&last.variant_id)?.status == Status::Running
        {
            self.check_idle(db, branch)?;
        }
        db.fork(chat, branch, length)
    }

    /// Gives a turn as it stands now.
    pub(crate) async fn turn(self: &Arc<Self>, run: RunId) -> Result<TurnView> {
        let worker = self.clone();
        self.store
            .write(Durability::Crash, move |db| {
                TurnView::load(db, worker.close_if_orphaned(db, db.run(&run)?)?)
            })
            .await
    }

    pub(crate) async fn wait_until_ended(self: &Arc<Self>, run: RunId) -> Result<TurnView> {
        loop {
            let turn = self.turn(run.clone()).await?;
            if turn.status != Status::Running {
                return Ok(turn);
            }
            tokio::time::sleep(END_POLL_INTERVAL).await;
        }
    }

    /// Stops a run and returns its turn, with whatever had been shown. A finished run stays as it is.
    pub(crate) async fn abort(self: &Arc<Self>, run: RunId) -> Result<TurnView> {
        if !self.cancel(&run) {
            let run = run.clone();
            self.store
                .write(Durability::Crash, move |db| db.ask_to_stop(&run))
                .await?;
        }
        self.wait_until_ended(run).await
    }

    /// Stops the runs of all of a chat's branches.
    pub(crate) async fn abort_chat(self: &Arc<Self>, chat: &ChatId) -> Result<Vec<TurnView>> {
        let mut turns = Vec::new();
        for run in self.store.read(|db| db.running()).await? {
            if run.chat_id.as_ref() == Some(chat) {
                turns.push(self.abort(run.id).await?);
            }
        }
        Ok(turns)
    }

    pub(crate) fn cancel_all(&self) {
        for aborted in self.live_runs.lock().values() {
            aborted.cancel();
        }
    }

    /// Asks a run of this process to stop, and tells whether there was one.
    fn cancel(&self, run: &RunId) -> bool {
        let Some(aborted) = self.live_runs.lock().get(run).cloned() else {
            return false;
        };
        aborted.cancel();
        true
    }

    async fn close_orphans(self: Arc<Self>) -> Result<()> {
        for run in self.store.read(|db| db.orphans()).await? {
            let worker = self.clone();
            self.store
                .write(Durability::Crash, move |db| worker.close_if_orphaned(db, db.run(&run)?))
                .await?;
        }
        Ok(())
    }

    async fn obey_stop_requests(self: Arc<Self>) -> Result<()> {
        if self.live_runs.lock().is_empty() {
            return Ok(());
        }
        for run in self.store.read(|db| db.asked_to_stop()).await? {
            self.cancel(&run);
        }
        Ok(())
    }
}

async fn repeat<F: Future<Output = Result<()>>>(worker: Weak<Worker>, interval: Duration, work: fn(Arc<Worker>) -> F) {
    loop {
        tokio::time::sleep(interval).await;
        let Some(worker) = worker.upgrade() else { return };
        if let Err(error) = work(worker).await {
            tracing::debug!("Runs went unattended this time. {error}");
        }
    }
}
