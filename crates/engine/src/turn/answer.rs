//! The middle of a turn: tidying the message, choosing a skill, and letting it reply.

use std::sync::Arc;

use serde_json::Value;
use sufler_domain::{ErrorCode, Host, Reply, Result, Skill, Turn, message};

use super::{host::RunHost, open::Job, steps::EngineStep};

/// Each turn stores its skill's whole state, so this keeps a chat's size linear in its length, whatever the skill does.
const MAX_STATE_BYTES: usize = 1 << 20;

pub(super) async fn answer(mut host: RunHost, job: Arc<Job>) -> Result<Reply> {
    host.journal.record(EngineStep::Profile(job.profile.summary()));
    if job.chat.operator {
        return overhear(host, &job).await;
    }
    if job.is_new_question {
        host.transform(&job).await?;
    }

    let text = host
        .message
        .as_ref()
        .map(|message| message.text.clone())
        .unwrap_or_default();
    host.route(|skill| job.turn_for(skill, &text)).await?;
    let chosen = host.skill();
    let mut reply = chosen.reply(&job.turn_for(chosen, &text), &host).await?;
    if reply
        .state
        .as_ref()
        .is_some_and(|state| json_size(state) > MAX_STATE_BYTES)
    {
        return Err(ErrorCode::ChatFull.with(message!("chat_state_too_large")));
    }
    for topic in &reply.quoted {
        host.draw_on(topic);
    }
    if let Some(reminder) = job.reminder_of_interrupted(chosen) {
        reply.answer += &format!("\n\n{reminder}");
    }
    Ok(reply)
}

/// While an operator has the chat, the first skill that has something which must not be missed replies.
async fn overhear(mut host: RunHost, job: &Job) -> Result<Reply> {
    for (index, skill) in job.assistant.config.skills.iter().enumerate() {
        host.skill_index = index;
        if let Some(reply) = skill
            .overhear(&job.turn_for(&**skill, &job.question.prompt_text), &host)
            .await?
        {
            host.journal.set_skill(index);
            return Ok(reply);
        }
    }
    Ok(Reply::default())
}

impl Job {
    fn turn_for(&self, skill: &dyn Skill, text: &str) -> Turn {
        Turn {
            message: self.question.message_id.clone(),
            text: text.to_owned(),
            state: self.states.get(skill.name()).cloned(),
            is_current: self.state_index.last_skill.as_deref() == Some(skill.name()),
            selected: self.selected_topics.clone(),
            has_seen_consent: self.chat.consent.is_some(),
            now: self.run.started_at,
        }
    }

    fn reminder_of_interrupted(&self, chosen: &dyn Skill) -> Option<String> {
        let last = self
            .state_index
            .last_skill
            .as_deref()
            .filter(|last| *last != chosen.name())?;
        let interrupted = self.assistant.config.skills.iter().find(|skill| skill.name() == last)?;
        interrupted.reminder(self.states.get(last)?)
    }
}

pub(super) fn json_size(value: &Value) -> usize {
    value.to_string().len()
}
