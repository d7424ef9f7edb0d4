//! Running a skill, and committing what came of it.

use std::{panic::AssertUnwindSafe, sync::Arc};

use futures_util::FutureExt;
use serde_json::json;
use sufler_domain::{Error, Host, Phase, Reply, Result, Turn};
use sufler_prompt::Utterance;
use sufler_store::{Durability, Status};
use tokio::sync::mpsc::UnboundedSender;
use tokio_util::sync::CancellationToken;

use crate::{Engine, Event, TurnView, host::RunHost, open::Job, turn::Content};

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
        let Reply { answer, blocks, output, state, lead, .. } = reply;
        let skill = job.assistant.skill.name();
        let summary =
            json!({"skill": skill, "status": status, "characters": answer.chars().count(), "blocks": blocks.len()});
        host.note(Phase::Post, "reply", summary);

        let Job { mut run, reply: mut variant, mut states, branch, .. } = job;
        (run.status, variant.status) = (status, status);
        run.error = error.map(|error| error.code.with(self.redactor.text(&error.message)));
        variant.prompt_text = answer.trim_end().to_owned();
        variant.content = Some(json!(Content { skill: Some(skill.to_owned()), output, blocks }));
        variant.state = state.map(|state| {
            states.insert(skill.to_owned(), state);
            states
        });
        match &run.error {
            Some(error) => tracing::warn!(run = %run.id, assistant = run.assistant, ?status, "{error}"),
            None => tracing::debug!(run = %run.id, assistant = run.assistant, ?status, "turn"),
        }

        let journal = host.take_journal();
        let commit = self.store.write(Durability::PowerLoss, move |db| {
            journal.close(db, &mut run)?;
            db.finish_variant(&variant)?;
            // A regeneration that gave nothing leaves the earlier reply in place.
            if !variant.prompt_text.is_empty() {
                db.select(&branch, &variant)?;
            }
            if let Some((chat, lead)) = run.chat_id.as_ref().zip(lead) {
                db.save_lead(chat, &lead)?;
            }
            TurnView::load(db, run)
        });
        commit.await.inspect(|turn| host.show_rest(turn.answer()))
    }
}

async fn answer(host: &mut RunHost, job: &Job) -> Result<Reply> {
    host.note(Phase::Pre, "profile", job.run.profile.clone());
    if job.is_new_question {
        host.transform(job).await?;
    }
    let skill = &job.assistant.skill;
    let turn = Turn {
        text: host.message.as_ref().map(|message| message.text.clone()).unwrap_or_default(),
        state: job.states.get(skill.name()).cloned(),
        selected: job.run.selected.clone(),
        now: job.run.started_at,
    };
    skill.reply(&turn, host).await
}
