//! What a run has done so far. The skill's host writes it and the pipeline reads it, so a run that is stopped at any
//! point is still stored and charged.

use std::{collections::BTreeMap, time::Instant};

use jiff::{Timestamp, civil::Date, tz::TimeZone};
use parking_lot::Mutex;
use serde_json::Value;
use sufler_domain::{DocumentId, Phase, Result, Step, StepStatus};
use sufler_store::{Db, Run, RunSource, Usage};
use tokio::sync::mpsc::UnboundedSender;

use super::{TurnEvent, steps::EngineStep};
use crate::{api::CallResult, metrics::Metrics};

pub(super) struct Journal {
    pub(super) records: Mutex<Records>,
    /// The text that the user has been shown.
    shown: Mutex<String>,
    events: Mutex<Option<UnboundedSender<TurnEvent>>>,
}

/// What a run has to tell, kept until its last transaction.
#[derive(Default)]
pub(super) struct Records {
    steps: Vec<Step>,
    last_step_ended: Option<Instant>,
    /// The index of the skill that was chosen to reply.
    skill: usize,
    /// How many prompts have been logged. Their ordinals count from 1, and are the keys of the next two fields.
    pub(super) prompt_count: usize,
    pub(super) results: BTreeMap<usize, CallResult>,
    pub(super) charges: BTreeMap<usize, Charge>,
    pub(super) sources: BTreeMap<DocumentId, RunSource>,
}

/// What one call to a model costs.
pub(super) struct Charge {
    pub(super) provider: String,
    /// This is charged with the logging of its prompt, so that not even a crash makes the call free.
    pub(super) prepaid: Usage,
    /// This is all that the call is known to have used by now.
    pub(super) total: Usage,
}

/// Gives the day by which usage is counted. All of a run's calls are charged to the day on which it started.
pub(crate) fn usage_day(at: Timestamp) -> Date {
    TimeZone::UTC.to_datetime(at).date()
}

impl Records {
    pub(super) fn usage(&self) -> Usage {
        self.charges.values().map(|charge| charge.total).sum()
    }

    pub(super) fn count_tokens(&self, metrics: &Metrics, assistant: &str) {
        for Charge { provider, total, .. } in self.charges.values().filter(|charge| charge.total.calls > 0) {
            for (kind, tokens) in [("prompt", total.prompt_tokens), ("completion", total.completion_tokens)] {
                metrics
                    .tokens
                    .with_label_values(&[assistant, provider, kind])
                    .inc_by(tokens as u64);
            }
        }
    }

    pub(super) fn close_run(self, db: &Db<'_>, run: &mut Run) -> Result<()> {
        let usage = self.usage();
        run.steps = self.steps;
        db.close_run(run)?;
        db.note_sources(&run.id, &Vec::from_iter(self.sources.into_values()))?;
        if !self.charges.is_empty() {
            let prepaid = self.charges.values().map(|charge| charge.prepaid).sum();
            db.charge(&run.assistant, usage_day(run.started_at), &usage, &prepaid)?;
        }
        for (ordinal, result) in &self.results {
            db.settle_generation(&run.id, *ordinal, result)?;
        }
        Ok(())
    }
}

impl Journal {
    pub(super) fn new(events: Option<UnboundedSender<TurnEvent>>) -> Self {
        let records = Records {
            last_step_ended: Some(Instant::now()),
            ..Records::default()
        };
        Self {
            records: records.into(),
            shown: Mutex::default(),
            events: events.into(),
        }
    }

    pub(super) fn record(&self, step: EngineStep) {
        let (phase, name, status, output) = step.into_parts();
        self.push_step(phase, name, status, output);
    }

    pub(super) fn record_note_of_skill(&self, phase: Phase, name: &str, decision: Value) {
        self.push_step(phase, name, StepStatus::Done, decision);
    }

    /// A step has just ended, and it began when the one before it ended.
    fn push_step(&self, phase: Phase, name: &str, status: StepStatus, output: Value) {
        let mut records = self.records.lock();
        let began = records.last_step_ended.replace(Instant::now());
        let duration_ms = began.map(|began| began.elapsed().as_micros() as f64 / 1000.0);
        records.steps.push(Step {
            name: name.to_owned(),
            phase,
            status,
            duration_ms,
            output,
        });
    }

    pub(super) fn skill(&self) -> usize {
        self.records.lock().skill
    }

    pub(super) fn set_skill(&self, index: usize) {
        self.records.lock().skill = index;
    }

    /// Hands everything over to a new journal. A skill that is still computing keeps this one, which nobody reads.
    pub(super) fn detach(&self) -> Self {
        let events = self.events.lock().take();
        Self {
            events: events.into(),
            records: self.take_records().into(),
            shown: self.shown().into(),
        }
    }

    pub(super) fn take_records(&self) -> Records {
        std::mem::take(&mut self.records.lock())
    }

    pub(super) fn shown(&self) -> String {
        self.shown.lock().clone()
    }

    pub(super) fn say(&self, text: &str) {
        if !text.is_empty() {
            self.shown.lock().push_str(text);
            self.emit(TurnEvent::Delta(text.to_owned()));
        }
    }

    /// Makes the shown text equal `text`, taking back as little as the protocol allows.
    pub(super) fn show_exactly(&self, text: &str) {
        let shown = self.shown();
        if let Some(rest) = text.strip_prefix(&shown) {
            self.say(rest);
        } else if shown.trim_end() != text {
            self.shown.lock().clear();
            self.emit(TurnEvent::Reset);
            self.say(text);
        }
    }

    fn emit(&self, event: TurnEvent) {
        // The listener may have gone, and the run goes on all the same.
        if let Some(events) = &*self.events.lock() {
            events.send(event).ok();
        }
    }
}
