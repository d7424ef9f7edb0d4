//! Answering one Telegram message. It leaves the outbox in the transaction that queues its reply, and its turn is keyed
//! by the update's number, so a restart at any point answers it once.

use sufler_domain::{ChatId, ErrorCode, Language, Message, Result, message};
use sufler_engine::{
    AssistantConfig, Caller, Services, TurnRequest,
    api::{NewMessage, OutboxPayload, Status, TurnView},
    services::TelegramReply,
};

use crate::presentation;

/// A message whose turn has been cut this many times may be what kills the server, and is not tried again.
const MAX_ATTEMPTS: usize = 3;

pub(crate) struct Incoming<'a> {
    pub(crate) services: &'a Services,
    pub(crate) assistant: &'a AssistantConfig,
    pub(crate) outbox_id: i64,
    pub(crate) peer: i64,
    pub(crate) update: i64,
    pub(crate) language: Language,
}

impl Incoming<'_> {
    /// `text` is `None` for a sticker or a voice note.
    pub(crate) async fn answer(&self, text: Option<&str>) -> Result<()> {
        let reply = self.reply_to(text).await?;
        self.services.telegram.reply(reply).await
    }

    async fn reply_to(&self, text: Option<&str>) -> Result<TelegramReply> {
        if !self.is_admitted() {
            return Ok(self.notice(&message!("bot_private", peer = self.peer.to_string())));
        }
        let Some(text) = text else {
            return Ok(self.notice(&message!("bot_only_text")));
        };
        if matches!(text.split(' ').next(), Some("/new" | "/start")) {
            return Ok(self.welcome());
        }
        let chat = self.services.telegram.chat_of(&self.assistant.id, self.peer).await?;
        let reply = match self.run_turn(&chat, text).await {
            Ok(turn) if !turn.has_failed() => self.reply(presentation::payloads(self.peer, &turn)),
            // These pass, so the message stays in the outbox to be tried again.
            Err(error) if matches!(error.code, ErrorCode::Storage | ErrorCode::BranchBusy) => return Err(error),
            Err(error) if error.code == ErrorCode::ChatFull => self.notice(&message!("bot_chat_full")),
            _ => self.notice(&message!("bot_failed")),
        };
        Ok(TelegramReply {
            chat: Some(chat),
            ..reply
        })
    }

    /// Anyone can find a bot by its name, so it is as closed as its assistant.
    fn is_admitted(&self) -> bool {
        let bot = self.assistant.telegram.as_ref();
        let is_listed =
            bot.is_some_and(|bot| bot.owner_chat == Some(self.peer) || bot.allowed_users.contains(&self.peer));
        self.assistant.is_public || is_listed
    }

    async fn run_turn(&self, chat: &ChatId, text: &str) -> Result<TurnView> {
        let turns = &self.services.turns;
        let message = NewMessage {
            request_id: Some(format!("telegram-{}", self.update)),
            ..NewMessage::text(text)
        };
        let first = turns.send(&Caller::Owner, chat, message).await?;
        let reply = first.ids.message_id.clone();
        if first.status != Status::Interrupted
            || self.services.telegram.attempts_at(reply.clone()).await? >= MAX_ATTEMPTS
        {
            return Ok(first);
        }
        turns
            .begin(&Caller::Owner, TurnRequest::Regenerate(reply, None))
            .await?
            .finish()
            .await
    }

    fn welcome(&self) -> TelegramReply {
        let consent = self.assistant.consent(self.language);
        let mut text = message!("bot_welcome", name = self.assistant.name).text(self.language);
        if let Some(consent) = &consent {
            text += &format!("\n\n{consent}");
        }
        let greeting = OutboxPayload::Text {
            peer: self.peer,
            text,
            buttons: self.assistant.starters.clone(),
        };
        TelegramReply {
            starts_new_chat: true,
            consent,
            ..self.reply(vec![greeting])
        }
    }

    fn notice(&self, message: &Message) -> TelegramReply {
        self.reply(vec![OutboxPayload::Text {
            peer: self.peer,
            text: message.text(self.language),
            buttons: Vec::new(),
        }])
    }

    fn reply(&self, payloads: Vec<OutboxPayload>) -> TelegramReply {
        TelegramReply {
            assistant: self.assistant.id.clone(),
            peer: self.peer,
            incoming: self.outbox_id,
            payloads,
            chat: None,
            starts_new_chat: false,
            consent: None,
        }
    }
}
