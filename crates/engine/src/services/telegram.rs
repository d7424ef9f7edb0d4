//! What a Telegram bot keeps in the database: its place in the stream of updates, and each user's chat. Only the bot
//! itself reaches it, so it takes no caller.

use jiff::{SignedDuration, Timestamp};
use sufler_domain::{ChatId, MessageId, Result};
use sufler_store::{Channel, Durability::PowerLoss, OutboxPayload, Store};

use crate::turn::telegram_owner;

/// Telegram keeps an update for a day, and after a quiet week numbers them anew.
const OFFSET_LIFETIME: SignedDuration = SignedDuration::from_hours(48);

pub struct TelegramChats {
    pub(super) store: Store,
}

pub struct TelegramUpdate {
    pub number: i64,
    /// It is `None` for an update that is ignored.
    pub payload: Option<OutboxPayload>,
}

/// All that comes of one incoming message.
pub struct TelegramReply {
    pub assistant: String,
    pub peer: i64,
    /// The id that the incoming message has in the outbox.
    pub incoming: i64,
    pub payloads: Vec<OutboxPayload>,
    /// The chat with which the payloads go, if it is deleted.
    pub chat: Option<ChatId>,
    pub starts_new_chat: bool,
    /// The consent line that the new chat's greeting shows.
    pub consent: Option<String>,
}

impl TelegramChats {
    /// Gives the number of the update that a bot expects, if it has had one lately.
    pub async fn next_update(&self, bot: &str) -> Result<Option<i64>> {
        let bot = bot.to_owned();
        self.store
            .read(move |db| db.next_update(&bot, Timestamp::now() - OFFSET_LIFETIME))
            .await
    }

    /// Queues the updates that were fetched from `offset` on. Only then may they be confirmed to Telegram.
    pub async fn accept(
        &self,
        assistant: &str,
        bot: &str,
        offset: Option<i64>,
        updates: Vec<TelegramUpdate>,
    ) -> Result<()> {
        let assistant = assistant.to_owned();
        let bot = bot.to_owned();
        let write = self.store.write(PowerLoss, move |db| {
            // A server that has just lost its lease may have stored some of them already.
            let expected = db.next_update(&bot, Timestamp::now() - OFFSET_LIFETIME)?;
            let first_new = expected.filter(|_| expected != offset).unwrap_or(i64::MIN);
            for update in updates.iter().filter(|update| update.number >= first_new) {
                if let Some(payload) = &update.payload {
                    db.enqueue(&assistant, None, payload)?;
                }
                db.expect_update(&bot, update.number.saturating_add(1))?;
            }
            Ok(())
        });
        write.await
    }

    /// Gives a user's latest chat with an assistant, and starts one if they have none.
    pub async fn chat_of(&self, assistant: &str, peer: i64) -> Result<ChatId> {
        let owner = telegram_owner(assistant, peer);
        let wanted = owner.clone();
        if let Some(chat) = self.store.read(move |db| db.latest_chat_of(&wanted)).await? {
            return Ok(chat.id);
        }
        let assistant = assistant.to_owned();
        self.store
            .write(PowerLoss, move |db| {
                Ok(db.create_chat(&assistant, Channel::Telegram, Some(&owner))?.id)
            })
            .await
    }

    /// Tells how many times a reply has been attempted.
    pub async fn attempts_at(&self, reply: MessageId) -> Result<usize> {
        self.store.read(move |db| Ok(db.variants(&reply)?.len())).await
    }

    /// Queues a reply and removes the incoming message in one transaction, so that it is answered exactly once.
    pub async fn reply(&self, reply: TelegramReply) -> Result<()> {
        let write = self.store.write(PowerLoss, move |db| {
            if reply.starts_new_chat {
                let owner = telegram_owner(&reply.assistant, reply.peer);
                let chat = db.create_chat(&reply.assistant, Channel::Telegram, Some(&owner))?;
                if let Some(text) = &reply.consent {
                    db.note_consent(&chat.id, text)?;
                }
            }
            for payload in &reply.payloads {
                db.enqueue(&reply.assistant, reply.chat.as_ref(), payload)?;
            }
            db.dequeue(reply.incoming)
        });
        write.await
    }

    /// Gives the id that a Telegram chat has now. A group gets a new one when it becomes a supergroup.
    pub async fn current_peer(&self, peer: i64) -> Result<i64> {
        self.store.read(move |db| db.current_peer(peer)).await
    }

    pub async fn move_peer(&self, old: i64, new: i64) -> Result<()> {
        self.store.write(PowerLoss, move |db| db.move_peer(old, new)).await
    }
}
