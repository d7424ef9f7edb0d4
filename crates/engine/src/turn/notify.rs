//! Telling an assistant's owner of a lead or a handoff, through the outbox.

use jiff::Timestamp;
use serde_json::{Value, json};
use sufler_domain::{Handoff, LeadStatus, Message, Result, message};
use sufler_lang::language_of;
use sufler_prompt::clip;
use sufler_store::{Channel, Chat, Db, OutboxPayload};

use super::open::Job;
use crate::api::LeadView;

const MAX_REQUEST_CHARS: usize = 1000;

pub(super) enum Notice<'a> {
    Lead(&'a LeadView),
    Handoff(Handoff),
}

/// Gives what marks a Telegram user's chats with one assistant.
pub(crate) fn telegram_owner(assistant: &str, peer: i64) -> String {
    format!("telegram:{assistant}:{peer}")
}

pub(crate) fn telegram_peer(chat: &Chat) -> Option<i64> {
    if chat.channel != Channel::Telegram {
        return None;
    }
    chat.owner.as_ref()?.rsplit(':').next()?.parse().ok()
}

/// Call it in the transaction that stores the lead or the handoff, so that neither exists without its notice.
pub(super) fn notify(db: &Db<'_>, job: &Job, notice: &Notice<'_>) -> Result<()> {
    let chat = &job.chat;
    let config = &job.assistant.config;
    if chat.channel == Channel::Eval {
        return Ok(());
    }
    if config.webhook.is_some() {
        db.enqueue(
            &chat.assistant,
            Some(&chat.id),
            &OutboxPayload::Webhook(webhook_body(job, notice)),
        )?;
    }
    if config.telegram.as_ref().is_some_and(|bot| bot.owner_chat.is_some()) {
        db.enqueue(
            &chat.assistant,
            Some(&chat.id),
            &OutboxPayload::Alert(alert_text(job, notice)),
        )?;
    }
    Ok(())
}

fn webhook_body(job: &Job, notice: &Notice<'_>) -> Value {
    let (event, subject, details) = match notice {
        Notice::Lead(lead) => ("lead", lead.id.as_str(), json!(lead)),
        Notice::Handoff(handoff) => (
            "handoff",
            "handoff",
            json!({"request": job.question.prompt_text, "urgent": *handoff == Handoff::Urgent}),
        ),
    };
    json!({
        "id": format!("{}-{subject}", job.run.id),
        "event": event,
        "assistant": job.chat.assistant,
        "chatId": job.chat.id,
        "channel": job.chat.channel,
        "createdAt": Timestamp::now(),
        event: details,
    })
}

fn alert_text(job: &Job, notice: &Notice<'_>) -> String {
    let (lines, request) = match notice {
        Notice::Lead(view) => (lead_lines(view), &view.lead.request),
        Notice::Handoff(Handoff::Ordinary) => (vec![message!("alert_handoff")], &job.question.prompt_text),
        Notice::Handoff(Handoff::Urgent) => (vec![message!("alert_urgent_handoff")], &job.question.prompt_text),
    };
    let language = language_of(&format!("{} {request}", job.chat.title)).unwrap_or_default();
    let lines: Vec<_> = lines.iter().map(|line| line.text(language)).collect();
    format!(
        "{}\n{}\n\n{} · {}",
        lines.join("\n"),
        clip(request, MAX_REQUEST_CHARS),
        job.chat.assistant,
        job.chat.id
    )
}

fn lead_lines(view: &LeadView) -> Vec<Message> {
    let lead = &view.lead;
    let who = match &lead.name {
        Some(name) => format!("{name}, {}", lead.phone),
        None => lead.phone.clone(),
    };
    let mut lines = vec![match lead.status {
        LeadStatus::Cancelled => message!("alert_cancelled_lead", who),
        LeadStatus::Open if view.history.len() > 1 => message!("alert_changed_lead", who),
        LeadStatus::Open => message!("alert_new_lead", who),
    }];
    if !lead.other_phones.is_empty() {
        lines.push(message!("alert_other_phones", list = lead.other_phones.join("; ")));
    }
    if !lead.wishes.is_empty() {
        lines.push(message!("alert_wishes", list = lead.wishes.join("; ")));
    }
    lines
}
