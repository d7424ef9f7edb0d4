//! The world as a skill sees it during one run.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{Arc, atomic::Ordering},
    time::Instant,
};

use async_trait::async_trait;
use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::{Value, json};
use sufler_domain::{
    Call, CallOutcome, Hit, Host, Judge, Library, Phase, Query, Result, RunId, Taught,
    market::{Plan, Rows, Series},
};
use sufler_prompt::{Exchange, Utterance};
use sufler_store::{Db, Run, Spent};
use tokio::sync::mpsc::UnboundedSender;

use crate::{Assistant, Engine, Event, Settings, calls::CallResult, profile::Resolved};

pub(crate) struct RunHost {
    pub(crate) engine: Arc<Engine>,
    pub(crate) assistant: Arc<Assistant>,
    pub(crate) settings: Arc<Settings>,
    /// The index of the skill at work.
    pub(crate) skill: usize,
    /// While skills are only asked how well they fit, their notes are not steps.
    pub(crate) is_quiet: bool,
    /// A text is embedded once in a run, however many ask for it.
    meanings: Mutex<HashMap<String, Arc<[f32]>>>,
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
    pub(crate) spent: Spent,
}

impl Journal {
    pub(crate) fn close(self, db: &Db<'_>, run: &mut Run) -> Result<()> {
        run.steps = self.steps;
        db.close_run(run)?;
        if self.spent.calls > 0 {
            db.add_usage(&run.assistant, crate::today(), &self.spent)?;
        }
        self.results.iter().try_for_each(|(ordinal, result)| db.settle_generation(&run.id, *ordinal, result))
    }
}

impl RunHost {
    pub(crate) fn new(engine: Arc<Engine>, assistant: Arc<Assistant>, profile: Resolved, run: &Run) -> Self {
        Self {
            settings: engine.settings(),
            skill: 0,
            is_quiet: false,
            meanings: Mutex::default(),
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

    /// A text's vector, if the index has vectors to compare it with.
    async fn meaning(&self, text: &str) -> Option<Arc<[f32]>> {
        let known = self.meanings.lock().get(text).cloned();
        if known.is_some() || !self.assistant.knowledge.has_vectors() {
            return known;
        }
        let meaning: Arc<[f32]> = self.engine.meanings(&[text.into()]).await?.pop()?.into();
        self.meanings.lock().insert(text.into(), meaning.clone());
        Some(meaning)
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
        let meaning = self.meaning(&query.text).await;
        self.engine.search(&self.assistant, query, meaning.as_deref()).await
    }

    async fn resemblance(&self, text: &str) -> Option<Vec<f32>> {
        self.assistant.knowledge.resemblance(&self.meaning(text).await?, self.assistant.examples_of(self.skill))
    }

    async fn taught(&self, text: &str) -> Vec<Taught> {
        let knowledge = &self.assistant.knowledge;
        if knowledge.has_questions() { knowledge.taught(self.meaning(text).await.as_deref()) } else { Vec::new() }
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
        if !self.is_quiet {
            self.step(phase, name, "done", decision);
        }
    }
}
