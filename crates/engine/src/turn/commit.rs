//! Running a turn's skill under its deadline, and storing what came of it in one transaction.

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::{Value, json};
use sufler_domain::{Block, Handoff, LeadChange, Library, Reply, Result};
use sufler_prompt::Utterance;
use sufler_store::{
    Consent, ConsentShown, Db, Durability, Run, StateIndex, Status, StoredState, UnansweredReason, Variant,
};
use tokio::sync::mpsc::UnboundedSender;
use tokio_util::sync::CancellationToken;

use super::{
    OPERATOR, Pipeline, TurnEvent,
    answer::{answer, json_size},
    deadline::with_deadline,
    host::RunHost,
    journal::{Journal, Records},
    notify::{Notice, notify},
    open::Job,
    steps::{EngineStep, ReplyStep},
};
use crate::api::{ReplyContent, TurnView};

/// The index of unchanged states is stored again once in this many messages, so that no turn looks far back for it.
const STATE_STRIDE: usize = 32;

/// Everything that the last transaction stores.
struct Commit {
    job: Arc<Job>,
    run: Run,
    records: Records,
    variant: Variant,
    /// It is `None` if the skill has left its state as it was.
    state: Option<StoredState>,
    /// The consent line that this reply shows, if it shows one.
    consent: Option<String>,
    leads: Vec<LeadChange>,
    handoff: Option<Handoff>,
    is_unanswered: bool,
}

impl Pipeline {
    pub(super) async fn execute(
        self: &Arc<Self>,
        mut job: Job,
        aborted: &CancellationToken,
        events: UnboundedSender<TurnEvent>,
    ) -> Result<TurnView> {
        let journal = Arc::new(Journal::new(Some(events)));
        let mut host = RunHost::new(
            self.clone(),
            job.assistant.clone(),
            job.profile.clone(),
            &job.run,
            journal.clone(),
        );
        host.history = std::mem::take(&mut job.history);
        host.earlier_messages = job.earlier_messages;
        host.message = Some(Utterance {
            variant: job.question.variant_id.clone(),
            text: job.question.prompt_text.clone(),
        });
        let settings = host.settings.clone();
        let job = Arc::new(job);

        let ending = aborted
            .run_until_cancelled(with_deadline(settings.work_limit, answer(host, job.clone())))
            .await;
        let journal = journal.detach();
        let (status, mut reply) = match ending {
            None => (Status::Aborted, Reply::text(journal.shown())),
            Some(Err(error)) => (
                Status::Failed,
                Reply {
                    incomplete: Some(error),
                    ..Reply::default()
                },
            ),
            Some(Ok(reply)) if reply.incomplete.is_some() => (Status::Incomplete, reply),
            Some(Ok(reply)) => (Status::Complete, reply),
        };
        let error = reply.incomplete.take().map(|error| settings.redactor.error(error));
        let run = Run {
            status,
            error,
            ..job.run.clone()
        };

        let commit = self.prepare_commit(job, run, reply, &journal);
        let turn = self
            .store
            .write(Durability::PowerLoss, move |db| commit.store(db))
            .await?;
        journal.show_exactly(turn.answer());
        Ok(turn)
    }

    fn prepare_commit(&self, job: Arc<Job>, run: Run, reply: Reply, journal: &Journal) -> Commit {
        let skill = job.assistant.config.skills[journal.skill()].name();
        let speaker = if job.chat.operator && reply.answer.is_empty() {
            OPERATOR
        } else {
            skill
        };
        journal.record(EngineStep::Reply(ReplyStep {
            skill: speaker,
            status: run.status,
            characters: reply.answer.chars().count(),
            blocks: reply.blocks.len(),
        }));
        let mut records = journal.take_records();
        mark_quoted_sources(&mut records, &job, &reply, run.status);
        records.count_tokens(&self.metrics, &run.assistant);
        self.report(&run, speaker, reply.output.get("outcome"));

        let mut variant = Variant {
            status: run.status,
            prompt_text: reply.answer.trim_end().to_owned(),
            ..job.reply.clone()
        };
        let (state_index, state) = next_state(&job, skill, reply.state);
        variant.state = state_index;
        let consent = reply.blocks.iter().find_map(|block| match block {
            Block::Consent { text } => Some(text.clone()),
            _ => None,
        });
        let content = ReplyContent {
            skill: Some(speaker.to_owned()),
            output: reply.output,
            blocks: reply.blocks,
            usage: records.usage(),
        };
        variant.content = Some(json!(content));
        Commit {
            job,
            run,
            records,
            variant,
            state,
            consent,
            leads: reply.leads,
            handoff: reply.handoff,
            is_unanswered: reply.unanswered,
        }
    }

    /// Tells the metrics and the log how a turn has ended.
    fn report(&self, run: &Run, skill: &str, skills_outcome: Option<&Value>) {
        let status = json!(run.status);
        let outcome = skills_outcome
            .filter(|_| run.status == Status::Complete)
            .unwrap_or(&status);
        let outcome = outcome.as_str().unwrap_or_default();
        let assistant = run.assistant.as_str();
        let seconds = Timestamp::now().duration_since(run.started_at).as_secs_f64();
        self.metrics.turns.with_label_values(&[assistant, skill, outcome]).inc();
        self.metrics
            .turn_seconds
            .with_label_values(&[assistant, skill])
            .observe(seconds);
        match &run.error {
            Some(error) => tracing::warn!(run = %run.id, assistant, status = ?run.status, "{error}"),
            None => tracing::debug!(run = %run.id, assistant, skill, outcome, seconds, "turn"),
        }
    }
}

fn mark_quoted_sources(records: &mut Records, job: &Job, reply: &Reply, status: Status) {
    let quoted_topics = reply.quoted.iter().filter_map(|topic| job.assistant.index.topic(topic));
    let quoted: Vec<_> = quoted_topics.map(|topic| &topic.document).collect();
    // A reply that was stopped has not said what it quotes.
    let may_quote_any = status == Status::Aborted && !reply.answer.is_empty();
    for source in records.sources.values_mut() {
        source.is_quoted = may_quote_any || quoted.contains(&&source.document);
    }
}

/// Gives the index to store with the reply, if one is needed, and the skill's state, if it has changed.
fn next_state(job: &Job, skill: &str, state: Option<Value>) -> (Option<StateIndex>, Option<StoredState>) {
    let mut index = job.state_index.clone();
    let mut changed = None;
    if let Some(state) = state {
        let has_several_skills = job.assistant.config.skills.len() > 1;
        index.last_skill = if has_several_skills {
            Some(skill.to_owned())
        } else {
            None
        };
        if job.states.get(skill) != Some(&state) {
            index.holders.insert(skill.to_owned(), job.reply.id.clone());
            changed = Some(StoredState {
                holder: job.reply.id.clone(),
                skill: skill.to_owned(),
                state,
            });
        }
    }
    let ends_a_stride = job.question.position % STATE_STRIDE >= STATE_STRIDE - 2;
    if index == job.state_index && !ends_a_stride {
        return (None, changed);
    }
    (Some(index), changed)
}

impl Commit {
    fn store(mut self, db: &Db<'_>) -> Result<TurnView> {
        std::mem::take(&mut self.records).close_run(db, &mut self.run)?;
        db.finish_variant(&self.variant)?;
        db.grow_chat(&self.job.chat.id, self.size())?;
        if let Some(state) = &self.state {
            db.save_state(state)?;
        }
        // A regeneration that gave nothing leaves the earlier reply in place.
        if !self.variant.prompt_text.is_empty() {
            db.select(&self.job.branch, &self.variant)?;
        }
        self.store_leads(db)?;
        self.store_handoff(db)?;
        if self.is_unanswered {
            db.note_unanswered(&self.run.id, &self.job.question.prompt_text, UnansweredReason::NotFound)?;
        }
        TurnView::load(db, self.run)
    }

    fn size(&self) -> usize {
        let texts = self.job.question.prompt_text.len() + self.variant.prompt_text.len();
        let content = self.variant.content.as_ref().map_or(0, json_size);
        let state = self.state.as_ref().map_or(0, |stored| json_size(&stored.state));
        texts + content + state
    }

    fn store_leads(&self, db: &Db<'_>) -> Result<()> {
        let chat = &self.job.chat;
        let message = &self.job.question.message_id;
        if let Some(text) = &self.consent {
            db.note_consent(&chat.id, text)?;
        }
        if self.leads.is_empty() || db.has_changed_leads(&chat.id, message)? {
            return Ok(());
        }
        let shown_before = chat.consent.clone().map(|text| Consent {
            text,
            shown: ConsentShown::Before,
        });
        let shown_now = self.consent.clone().map(|text| Consent {
            text,
            shown: ConsentShown::After,
        });
        let consent = shown_before.or(shown_now);
        for change in &self.leads {
            if let Some(lead) = db.change_lead(&chat.id, message, change, consent.as_ref())? {
                notify(db, &self.job, &Notice::Lead(&lead.into()))?;
            }
        }
        Ok(())
    }

    fn store_handoff(&self, db: &Db<'_>) -> Result<()> {
        let Some(handoff) = self.handoff else { return Ok(()) };
        let job = &self.job;
        if handoff == Handoff::Urgent && job.is_new_question {
            db.close_handoff(&job.chat.id)?;
        }
        if db.open_handoff(&job.chat.id, &job.question.prompt_text)? {
            notify(db, job, &Notice::Handoff(handoff))?;
        }
        Ok(())
    }
}
