//! Delivering the outbox: its lanes side by side, each in its order, and again after a failure.

use std::{collections::HashMap, sync::Arc, time::Duration};

use jiff::Timestamp;
use sufler_domain::{Result, RunId};
use sufler_engine::{
    AssistantConfig, Caller, Services,
    api::{OutboxMessage, OutboxPayload},
};
use tokio::{sync::Notify, task::JoinSet};

use crate::{
    DeliveryError, backoff, conversation::Incoming, presentation, stored_language, telegram_api::TelegramApi, webhook,
};

/// Turns and other processes queue messages without telling, so the outbox is looked at this often.
const POLL_INTERVAL: Duration = Duration::from_millis(500);
const MAX_AT_ONCE: usize = 32;

pub(crate) async fn run(services: Arc<Services>, queued: Arc<Notify>) {
    let mut tasks = JoinSet::new();
    let mut message_of_task = HashMap::new();
    loop {
        for message in due_messages(&services).await {
            let id = message.id;
            let is_under_way = message_of_task.values().any(|other| *other == id);
            if !is_under_way && message_of_task.len() < MAX_AT_ONCE {
                message_of_task.insert(tasks.spawn(handle(services.clone(), message)).id(), id);
            }
        }
        tokio::select! {
            Some(ended) = tasks.join_next_with_id() => {
                let task = match ended {
                    Ok((task, ())) => task,
                    Err(panic) => panic.id(),
                };
                message_of_task.remove(&task);
            }
            () = queued.notified() => {}
            () = tokio::time::sleep(POLL_INTERVAL) => {}
        }
    }
}

async fn due_messages(services: &Services) -> Vec<OutboxMessage> {
    services.outbox.due().await.unwrap_or_else(|error| {
        tracing::warn!("The outbox waits. {error}");
        Vec::new()
    })
}

async fn handle(services: Arc<Services>, message: OutboxMessage) {
    let outcome = deliver(&services, &message).await;
    if let Err(error) = record_outcome(&services, &message, outcome).await {
        tracing::warn!("A message will be tried again. {error}");
        tokio::time::sleep(backoff(3)).await;
    }
}

async fn record_outcome(
    services: &Services,
    message: &OutboxMessage,
    outcome: Result<(), DeliveryError>,
) -> Result<()> {
    let assistant = &message.assistant;
    match outcome {
        Ok(()) => {}
        Err(DeliveryError::Permanent(cause)) if message.payload.is_for_owner() => {
            tracing::warn!(
                assistant,
                "An alert was not delivered, and waits among the undelivered ones. {cause}."
            );
            return services.outbox.give_up(message.id, cause).await;
        }
        Err(DeliveryError::Permanent(cause)) => tracing::warn!(assistant, "A message is dropped. {cause}."),
        Err(DeliveryError::ChatMoved(peer)) => {
            tracing::warn!(assistant, "A message is dropped: its chat has become {peer}.")
        }
        Err(DeliveryError::Temporary { cause, retry_after }) => {
            let wait = retry_after.unwrap_or(backoff(message.attempts));
            tracing::warn!(assistant, "A message waits for {} s. {cause}.", wait.as_secs());
            let until = Timestamp::now().checked_add(wait).unwrap_or(Timestamp::MAX);
            return services.outbox.postpone(message.id, until, cause).await;
        }
    }
    services.outbox.remove(message.id).await
}

async fn deliver(services: &Services, message: &OutboxMessage) -> Result<(), DeliveryError> {
    let assistant = services.lifecycle.config(&message.assistant)?;
    match &message.payload {
        OutboxPayload::Webhook(body) => {
            let webhook = assistant.webhook.as_ref().ok_or_else(|| no_longer_has("`[webhook]`"))?;
            webhook::send(webhook, body).await
        }
        OutboxPayload::Alert(text) => {
            let owner_chat = assistant.telegram.as_ref().and_then(|bot| bot.owner_chat);
            let owner_chat = owner_chat.ok_or_else(|| no_longer_has("an `owner_chat`"))?;
            send_text(services, &api_of(&assistant)?, owner_chat, text, &[]).await
        }
        OutboxPayload::Text { peer, text, buttons } => {
            send_text(services, &api_of(&assistant)?, *peer, text, buttons).await
        }
        OutboxPayload::Attachment { peer, run, block } => {
            send_block(services, &api_of(&assistant)?, *peer, run, *block).await
        }
        OutboxPayload::Incoming {
            peer,
            update,
            text,
            is_russian,
        } => {
            let api = api_of(&assistant)?;
            let peer = *peer;
            tokio::spawn(async move { api.show_typing(peer).await });
            let language = stored_language(*is_russian);
            let incoming = Incoming {
                services,
                assistant: &assistant,
                outbox_id: message.id,
                peer,
                update: *update,
                language,
            };
            Ok(incoming.answer(text.as_deref()).await?)
        }
    }
}

fn api_of(assistant: &AssistantConfig) -> Result<TelegramApi, DeliveryError> {
    TelegramApi::new(
        assistant
            .telegram
            .as_ref()
            .ok_or_else(|| no_longer_has("`[telegram]`"))?,
    )
}

fn no_longer_has(setting: &str) -> DeliveryError {
    DeliveryError::Permanent(format!("The assistant no longer has {setting}"))
}

/// It follows a group that Telegram has given a new id, and remembers that id.
async fn send_text(
    services: &Services,
    api: &TelegramApi,
    peer: i64,
    text: &str,
    buttons: &[String],
) -> Result<(), DeliveryError> {
    let current = services.telegram.current_peer(peer).await?;
    for part in presentation::split_for_telegram(text) {
        let sent = api.send_text(current, &part, buttons).await;
        if let Err(DeliveryError::ChatMoved(new)) = sent {
            services.telegram.move_peer(peer, new).await?;
            return Err(DeliveryError::temporary(format!("The chat {peer} has become {new}")));
        }
        sent?;
    }
    Ok(())
}

async fn send_block(
    services: &Services,
    api: &TelegramApi,
    peer: i64,
    run: &RunId,
    index: usize,
) -> Result<(), DeliveryError> {
    let turn = services.turns.get(&Caller::Owner, run.clone()).await?;
    let Some(block) = turn.content.blocks.get(index) else {
        return Err(DeliveryError::Permanent("Its reply has been erased".into()));
    };
    let file = presentation::block_as_file(block, &services.registry);
    api.send_file(peer, file.map_err(|error| DeliveryError::Permanent(error.to_string()))?)
        .await
}
