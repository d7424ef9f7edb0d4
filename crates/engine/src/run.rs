//! Running a skill, and committing what came of it.

use std::{panic::AssertUnwindSafe, sync::Arc};

use futures_util::FutureExt;
use serde_json::json;
use sufler_domain::{Error, Host, Phase, Reply, Result, Skill, Turn};
use sufler_prompt::Utterance;
use sufler_store::{Durability, Lack, Status};
use tokio::sync::mpsc::UnboundedSender;
use tokio_util::sync::CancellationToken;

use crate::{
    Engine, Event, TurnView, contacts::News, host::RunHost, open::Job, operator::OPERATOR, routing::LAST_SKILL,
    turn::Content,
};

/// Unchanged states are stored again once in this many messages, so that no turn looks far back for them.
const STATE_STRIDE: usize = 32;

impl Engine {
    pub(crate) async fn execute(
        self: &Arc<Self>,
        mut job: Job,
        aborted: &CancellationToken,
        events: UnboundedSender<Event>,
    ) -> Result<TurnView> {
        let mut host = RunHost::new(self.clone(), job.assistant.clone(), job.profile.clone(), &job.run);
        host.history = std::mem::take(&mut job.history);
        host.earlier_messages = job.earlier_messages;
        host.message =
            Some(Utterance { variant: job.question.variant_id.clone(), text: job.question.prompt_text.clone() });
        host.events = Some(events);

        let work = AssertUnwindSafe(answer(&mut host, &job)).catch_unwind();
        let (status, reply, error) = match aborted.run_until_cancelled(work).await {
            None => (Status::Aborted, Reply::text(host.shown()), None),
            Some(result) => match result.unwrap_or_else(|_| Err(Error::internal("the skill panicked"))) {
                Ok(mut reply) => {
                    let error = reply.incomplete.take();
                    (if error.is_some() { Status::Incomplete } else { Status::Complete }, reply, error)
                }
                Err(error) => (Status::Failed, Reply::default(), Some(error)),
            },
        };
        let Reply { answer, blocks, output, state, lead, handoff, unanswered, .. } = reply;
        let skill = if job.chat.operator { OPERATOR } else { job.assistant.skills[host.skill].name() };
        let usage = host.journal.lock().spent;
        let (ending, who) = (json!(status), [("assistant", &*job.assistant.id), ("skill", skill)]);
        let outcome = output
            .get("outcome")
            .filter(|_| status == Status::Complete)
            .unwrap_or(&ending)
            .as_str()
            .unwrap_or_default();
        let outcome = &outcome.to_owned();
        let seconds = jiff::Timestamp::now().duration_since(job.run.started_at).as_secs_f64();
        self.metrics.count("sufler_turns_total", &[&who[..], &[("outcome", outcome)]].concat(), 1.0);
        self.metrics.time("sufler_turn_seconds", &who, seconds);
        let summary =
            json!({"skill": skill, "status": status, "characters": answer.chars().count(), "blocks": blocks.len()});
        host.note(Phase::Post, "reply", summary);

        let Job { mut run, reply: mut variant, mut states, branch, chat, question, assistant, .. } = job;
        (run.status, variant.status) = (status, status);
        run.error = error.map(|error| error.code.with(host.settings.redactor.text(&error.message)));
        variant.prompt_text = answer.trim_end().to_owned();
        variant.content = Some(json!(Content { skill: Some(skill.to_owned()), output, blocks, usage }));
        let keeps_states = state.is_some() || question.position % STATE_STRIDE >= STATE_STRIDE - 2;
        if let Some(state) = state {
            states.insert(skill.to_owned(), state);
            states.extend((assistant.skills.len() > 1).then(|| (LAST_SKILL.into(), skill.into())));
        }
        variant.state = keeps_states.then_some(states);
        match &run.error {
            Some(error) => tracing::warn!(run = %run.id, assistant = run.assistant, ?status, "{error}"),
            None => tracing::debug!(run = %run.id, assistant = run.assistant, skill, outcome, seconds, "turn"),
        }

        let journal = host.take_journal();
        let commit = self.store.write(Durability::PowerLoss, move |db| {
            journal.close(db, &mut run)?;
            db.finish_variant(&variant)?;
            // A regeneration that gave nothing leaves the earlier reply in place.
            if !variant.prompt_text.is_empty() {
                db.select(&branch, &variant)?;
            }
            if let Some(lead) = lead {
                db.save_lead(&chat.id, &lead)?;
                assistant.contacts.report(db, &chat, &run.id, &News::Lead(&lead))?;
            }
            if handoff && db.open_handoff(&chat.id, &question.prompt_text)? {
                assistant.contacts.report(db, &chat, &run.id, &News::Handoff(&question.prompt_text))?;
            }
            if unanswered {
                db.note_unanswered(&run.id, &question.prompt_text, Lack::NotFound)?;
            }
            TurnView::load(db, run)
        });
        commit.await.inspect(|turn| host.show_rest(turn.answer()))
    }
}

async fn answer(host: &mut RunHost, job: &Job) -> Result<Reply> {
    host.note(Phase::Pre, "profile", job.run.profile.clone());
    if job.chat.operator {
        return Ok(Reply::default());
    }
    if job.is_new_question {
        host.transform(job).await?;
    }
    let (skills, text) =
        (&job.assistant.skills, host.message.as_ref().map(|message| message.text.clone()).unwrap_or_default());
    let turn_of = |skill: &dyn Skill| Turn {
        text: text.clone(),
        state: job.states.get(skill.name()).cloned(),
        is_current: job.states.get(LAST_SKILL).is_some_and(|last| last == skill.name()),
        selected: job.scope.clone(),
        now: job.run.started_at,
    };
    host.route(turn_of).await?;
    let chosen = &*skills[host.skill];
    let mut reply = chosen.reply(&turn_of(chosen), host).await?;
    let interrupted = skills.iter().filter(|skill| skill.name() != chosen.name() && turn_of(&***skill).is_current);
    if let Some(reminder) = interrupted.filter_map(|skill| skill.reminder(job.states.get(skill.name())?)).next() {
        reply.answer += &format!("\n\n{reminder}");
    }
    Ok(reply)
}
