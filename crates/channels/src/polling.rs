//! Long polling. An update is confirmed to Telegram only after it is stored.

use std::{collections::HashMap, sync::Arc, time::Duration};

use jiff::Timestamp;
use serde_json::Value;
use sufler_domain::message;
use sufler_engine::{Services, TelegramBot, api::OutboxPayload, services::TelegramUpdate};
use tokio::sync::Notify;
use tokio_util::task::AbortOnDropHandle;

use crate::{DeliveryError, backoff, stored_language, telegram_api::TelegramApi};

const SUPERVISION_INTERVAL: Duration = Duration::from_secs(1);
/// A proxy may not hold a request open, and then this keeps the loop from spinning.
const PAUSE_AFTER_NO_UPDATES: Duration = Duration::from_millis(100);

/// Keeps one poller for each assistant that has a bot.
pub(crate) async fn supervise(services: Arc<Services>, queued: Arc<Notify>) {
    let mut pollers: HashMap<String, (TelegramBot, AbortOnDropHandle<()>)> = HashMap::new();
    loop {
        let mut wanted = HashMap::new();
        for config in services.lifecycle.configs() {
            if let Some(bot) = &config.telegram {
                wanted.insert(config.id.clone(), bot.clone());
            }
        }
        pollers.retain(|assistant, (bot, _)| wanted.get(assistant) == Some(bot));
        wanted.retain(|assistant, _| !pollers.contains_key(assistant));
        for (assistant, bot) in wanted {
            let poller = Poller {
                services: services.clone(),
                assistant: assistant.clone(),
                bot: bot.clone(),
                counts: MessageCounts::default(),
            };
            pollers.insert(
                assistant,
                (bot, AbortOnDropHandle::new(tokio::spawn(poller.run(queued.clone())))),
            );
        }
        tokio::time::sleep(SUPERVISION_INTERVAL).await;
    }
}

struct Poller {
    services: Arc<Services>,
    assistant: String,
    bot: TelegramBot,
    counts: MessageCounts,
}

impl Poller {
    async fn run(mut self, queued: Arc<Notify>) {
        let mut failures = 0;
        loop {
            let Err(error) = self.fetch().await else {
                failures = 0;
                queued.notify_one();
                continue;
            };
            let (cause, retry_after) = match error {
                DeliveryError::Temporary { cause, retry_after } => (cause, retry_after),
                DeliveryError::Permanent(cause) => (cause, None),
                DeliveryError::ChatMoved(_) => ("It answered about a chat".into(), None),
            };
            tracing::warn!(assistant = self.assistant, "Can't get Telegram's updates. {cause}.");
            tokio::time::sleep(retry_after.unwrap_or(backoff(failures.min(5)))).await;
            failures += 1;
        }
    }

    async fn fetch(&mut self) -> Result<(), DeliveryError> {
        // The token's first part is the bot's id, and no secret.
        let bot_id = self.bot.token.split(':').next().unwrap_or_default();
        let offset = self.services.telegram.next_update(bot_id).await?;
        let fetched = TelegramApi::new(&self.bot)?.updates(offset).await?;
        let Some(fetched) = fetched.as_array().filter(|updates| !updates.is_empty()) else {
            tokio::time::sleep(PAUSE_AFTER_NO_UPDATES).await;
            return Ok(());
        };

        // Updates that could not be stored come again, and must not be counted twice.
        let mut counts = self.counts.clone();
        let per_minute = self.services.lifecycle.settings().peer_per_minute;
        let mut updates = Vec::new();
        for update in fetched {
            if let Some(number) = update["update_id"].as_i64() {
                updates.push(TelegramUpdate {
                    number,
                    payload: payload(number, &update["message"], &mut counts, per_minute),
                });
            }
        }
        self.services
            .telegram
            .accept(&self.assistant, bot_id, offset, updates)
            .await?;
        self.counts = counts;
        Ok(())
    }
}

/// For each chat, when its current minute began and how many messages it has sent since. The times are Telegram's, so a
/// backlog is no flood.
#[derive(Clone, Default)]
struct MessageCounts(HashMap<i64, (i64, u32)>);

impl MessageCounts {
    /// Counts a message, and returns which one of its minute it is.
    fn count(&mut self, peer: i64, sent_at: i64) -> u32 {
        self.0
            .retain(|_, (first_sent_at, _)| sent_at.abs_diff(*first_sent_at) < 60);
        let (_, count) = self.0.entry(peer).or_insert((sent_at, 0));
        *count += 1;
        *count
    }
}

/// In a group the bot only tells the group's id, which `owner_chat` needs.
fn payload(update: i64, message: &Value, counts: &mut MessageCounts, per_minute: u32) -> Option<OutboxPayload> {
    let peer = message["chat"]["id"].as_i64()?;
    let text = message["text"].as_str();
    let asks_for_id = text.is_some_and(|text| text.split('@').next() == Some("/id"));
    if !asks_for_id && message["chat"]["type"] != "private" {
        return None;
    }
    let is_russian = !message["from"]["language_code"]
        .as_str()
        .is_some_and(|code| code.starts_with("en"));
    let reply = |text| OutboxPayload::Text {
        peer,
        text,
        buttons: Vec::new(),
    };

    let count = counts.count(
        peer,
        message["date"].as_i64().unwrap_or_else(|| Timestamp::now().as_second()),
    );
    if count - 1 == per_minute {
        return Some(reply(message!("bot_too_fast").text(stored_language(is_russian))));
    }
    if count > per_minute {
        return None;
    }
    if asks_for_id {
        return Some(reply(peer.to_string()));
    }
    let text = text.map(String::from).or_else(|| contact_as_text(&message["contact"]));
    Some(OutboxPayload::Incoming {
        peer,
        update,
        text,
        is_russian,
    })
}

/// A shared contact reads as a name and a phone. Telegram often leaves the plus off an international number.
fn contact_as_text(contact: &Value) -> Option<String> {
    let number = contact["phone_number"].as_str()?;
    let is_read = sufler_lang::phones(number).iter().any(|phone| phone.number.is_some());
    let plus = if is_read || number.starts_with('+') { "" } else { "+" };
    let name: Vec<_> = ["first_name", "last_name"]
        .into_iter()
        .filter_map(|part| contact[part].as_str())
        .collect();
    Some(format!("{} {plus}{number}", name.join(" ")).trim().to_owned())
}
