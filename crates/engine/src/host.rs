//! The world as a skill sees it during one run.

use std::{
    collections::BTreeMap,
    sync::{Arc, atomic::Ordering},
    time::Instant,
};

use async_trait::async_trait;
use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::{Value, json};
use sufler_domain::{
    Call, CallOutcome, Hit, Host, Judge, Library, Phase, Query, Result, RunId,
    market::{Plan, Rows, Series},
};
use sufler_prompt::{Exchange, Utterance};
use sufler_store::{Db, Run};
use tokio::sync::mpsc::UnboundedSender;

use crate::{Assistant, Engine, Event, calls::CallResult, profile::Resolved};

pub(crate) struct RunHost {
    pub(crate) engine: Arc<Engine>,
    pub(crate) assistant: Arc<Assistant>,
    pub(crate) profile: Resolved,
    pub(crate) run: RunId,
    pub(crate) now: Timestamp,
    pub(crate) history: Vec<Exchange>,
    pub(crate) earlier_messages: usize,
    pub(crate) message: Option<Utterance>,
    pub(crate) events: Option<UnboundedSender<Event>>,
    /// A search that calls no model leaves no run behind, so its prompts have nowhere to be logged.
    pub(crate) logged: bool,
    pub(crate) journal: Mutex<Journal>,
    shown: Mutex<String>,
}

/// What a run has to tell, kept until its last transaction.
#[derive(Default)]
pub(crate) struct Journal {
    steps: Vec<Value>,
    last_step: Option<Instant>,
    pub(crate) generations: usize,
    pub(crate) results: BTreeMap<usize, CallResult>,
}

impl Journal {
    pub(crate) fn close(self, db: &Db<'_>, run: &mut Run) -> Result<()> {
        run.steps = self.steps;
        db.close_run(run)?;
        self.results.iter().try_for_each(|(ordinal, result)| db.settle_generation(&run.id, *ordinal, result))
    }
}

impl RunHost {
    pub(crate) fn new(engine: Arc<Engine>, assistant: Arc<Assistant>, profile: Resolved, run: &Run) -> Self {
        Self {
            engine,
            assistant,
            profile,
            run: run.id.clone(),
            now: run.started_at,
            history: Vec::new(),
            earlier_messages: 0,
            message: None,
            events: None,
            logged: true,
            journal: Mutex::new(Journal { last_step: Some(Instant::now()), ..Journal::default() }),
            shown: Mutex::default(),
        }
    }

    /// Logs a step that has just ended, having begun when the one before it ended.
    pub(crate) fn step(&self, phase: Phase, name: &str, status: &str, output: Value) {
        let mut journal = self.journal.lock();
        let took = journal.last_step.replace(Instant::now()).map(|began| began.elapsed().as_micros() as f64 / 1000.0);
        journal
            .steps
            .push(json!({"name": name, "type": phase, "status": status, "durationMs": took, "outputJson": output}));
    }

    pub(crate) fn take_journal(&self) -> Journal {
        std::mem::take(&mut self.journal.lock())
    }

    pub(crate) fn shown(&self) -> String {
        self.shown.lock().clone()
    }

    /// Makes the shown text equal `text`, taking back as little as the protocol allows.
    pub(crate) fn show_rest(&self, text: &str) {
        let shown = self.shown();
        if let Some(rest) = text.strip_prefix(&shown) {
            self.say(rest);
        } else if shown.trim_end() != text {
            self.shown.lock().clear();
            self.emit(Event::Reset);
            self.say(text);
        }
    }

    fn emit(&self, event: Event) {
        // The listener may have gone; the run goes on.
        self.events.as_ref().map(|events| events.send(event).ok());
    }
}

#[async_trait]
impl Host for RunHost {
    async fn call(&self, call: Call, judge: &mut dyn Judge) -> CallOutcome {
        self.propose(&call, judge).await.unwrap_or_else(CallOutcome::Failed)
    }

    async fn record(&self, call: Call) {
        // A failure is logged as a step, and the reply doesn't depend on this prompt.
        self.log_unsent(&call, "code answered alone").await.ok();
    }

    fn library(&self) -> &dyn Library {
        &*self.assistant.knowledge
    }

    async fn search(&self, query: &Query) -> Vec<Hit> {
        let meaning = self.engine.meaning(&self.assistant, &query.text).await;
        self.assistant.knowledge.search(query, meaning.as_deref())
    }

    async fn resemblance(&self, text: &str) -> Option<Vec<f32>> {
        self.assistant.knowledge.resemblance(&self.engine.meaning(&self.assistant, text).await?)
    }

    async fn series(&self) -> Result<Vec<Series>> {
        drop(self.engine.bars_settled.read().await);
        let mut series = self.engine.store.read(|db| db.series()).await?;
        let made_up = self.engine.demo.load(Ordering::Relaxed) && series.iter().all(|series| series.synthetic);
        series.retain(|series| series.synthetic == made_up);
        Ok(series)
    }

    async fn query(&self, plan: Plan) -> Result<Rows> {
        self.engine.store.read(move |db| db.query(&plan)).await
    }

    fn say(&self, text: &str) {
        if !text.is_empty() {
            self.shown.lock().push_str(text);
            self.emit(Event::Delta(text.to_owned()));
        }
    }

    fn note(&self, phase: Phase, name: &'static str, decision: Value) {
        self.step(phase, name, "done", decision);
    }
}
