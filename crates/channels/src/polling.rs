//! Long polling. An update is confirmed to Telegram only after it is stored.

use std::{collections::HashMap, sync::Arc, time::Duration};

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;
use sufler_engine::{Bot, Engine};
use sufler_store::{Durability, Errand};
use tokio::sync::Notify;
use tokio_util::task::AbortOnDropHandle;

use crate::{Setback, backoff, bot::Api};

const LOOK_EVERY: Duration = Duration::from_secs(1);
/// A proxy may not hold a request open.
const AFTER_NOTHING: Duration = Duration::from_millis(100);
/// Telegram keeps an update for a day, and after a quiet week numbers them anew.
const OFFSET_LIFE: SignedDuration = SignedDuration::from_hours(48);

/// Keeps one poller for each assistant that has a bot.
pub(crate) async fn supervise(engine: Arc<Engine>, posted: Arc<Notify>) {
    let mut pollers: HashMap<String, (Bot, AbortOnDropHandle<()>)> = HashMap::new();
    loop {
        let assistants = engine.assistants();
        let wanted: HashMap<_, _> =
            assistants.iter().filter_map(|assistant| Some((&assistant.id, assistant.contacts.bot.as_ref()?))).collect();
        pollers.retain(|id, (bot, _)| wanted.get(id) == Some(&&*bot));
        for (id, bot) in wanted {
            let start = || tokio::spawn(poll(engine.clone(), id.clone(), bot.clone(), posted.clone()));
            pollers.entry(id.clone()).or_insert_with(|| (bot.clone(), AbortOnDropHandle::new(start())));
        }
        drop(assistants);
        tokio::time::sleep(LOOK_EVERY).await;
    }
}

async fn poll(engine: Arc<Engine>, assistant: String, bot: Bot, posted: Arc<Notify>) {
    let mut failures = 0;
    loop {
        let (why, wait) = match fetch(&engine, &assistant, &bot).await {
            Ok(()) => {
                failures = 0;
                posted.notify_one();
                continue;
            }
            Err(Setback::Later(why, wait)) => (why, wait),
            Err(Setback::Never(why)) => (why, None),
        };
        tracing::warn!(assistant, "Can't get Telegram's updates. {why}.");
        tokio::time::sleep(wait.unwrap_or(backoff(failures.min(5)))).await;
        failures += 1;
    }
}

async fn fetch(engine: &Engine, assistant: &str, bot: &Bot) -> Result<(), Setback> {
    // The token's first part is the bot's id, and no secret.
    let id = bot.token.split(':').next().unwrap_or_default().to_owned();
    let (known, assistant) = (id.clone(), assistant.to_owned());
    let offset = engine.store().read(move |db| db.next_update(&known, Timestamp::now() - OFFSET_LIFE)).await?;
    let updates = Api::new(bot)?.updates(offset).await?;
    if updates.as_array().is_none_or(Vec::is_empty) {
        tokio::time::sleep(AFTER_NOTHING).await;
        return Ok(());
    }
    let keep = engine.store().write(Durability::PowerLoss, move |db| {
        // A server that has just lost its lease may have stored them already.
        let first = db.next_update(&id, Timestamp::now() - OFFSET_LIFE)?.filter(|next| Some(*next) != offset);
        for update in updates.as_array().into_iter().flatten() {
            let Some(number) = update["update_id"].as_i64().filter(|number| Some(*number) >= first) else { continue };
            errand(number, &update["message"]).map(|errand| db.post(&assistant, None, &errand)).transpose()?;
            db.expect_update(&id, number.saturating_add(1))?;
        }
        Ok(())
    });
    Ok(keep.await?)
}

/// In a group the bot only tells the group's id, which `owner_chat` needs.
fn errand(update: i64, message: &Value) -> Option<Errand> {
    let (peer, text) = (message["chat"]["id"].as_i64()?, message["text"].as_str());
    if text.is_some_and(|text| text.split('@').next() == Some("/id")) {
        return Some(Errand::Say { peer, text: peer.to_string(), buttons: Vec::new() });
    }
    let is_russian = !message["from"]["language_code"].as_str().is_some_and(|code| code.starts_with("en"));
    // A shared contact is a phone number for a booking.
    let text = text.or(message["contact"]["phone_number"].as_str()).map(String::from);
    (message["chat"]["type"] == "private").then_some(Errand::Hear { peer, update, text, is_russian })
}
