//! Answering one Telegram message. Its letter is closed in the transaction that posts the reply, and its turn is keyed
//! by the update's number, so a restart at any point answers it once.

use std::sync::Arc;

use sufler_domain::{Error, ErrorCode, Result};
use sufler_engine::{Assistant, Engine, NewMessage, Request, TurnView, telegram_owner};
use sufler_store::{Channel, Chat, Durability::PowerLoss, Errand, Status};

use crate::presentation;

pub(crate) struct Heard {
    pub(crate) letter: i64,
    pub(crate) peer: i64,
    pub(crate) update: i64,
    pub(crate) is_russian: bool,
}

impl Heard {
    pub(crate) async fn answer(&self, engine: &Arc<Engine>, assistant: &Assistant, text: Option<&str>) -> Result<()> {
        let (id, owner) = (assistant.id.clone(), telegram_owner(&assistant.id, self.peer));
        let starts_over = matches!(text.and_then(|text| text.split(' ').next()), Some("/new" | "/start"));
        let (chat, errands) = match text {
            None => (
                None,
                self.say(
                    "Я понимаю только текст. Напишите, пожалуйста, словами.",
                    "I can only read text. Please type it.",
                    &[],
                ),
            ),
            Some(_) if starts_over => {
                let name = &assistant.name;
                let russian = format!("{name}. Напишите свой вопрос. Команда /new начинает разговор заново.");
                let english = format!("{name}. Type your question. /new starts over.");
                (None, self.say(&russian, &english, &assistant.face.starters))
            }
            Some(text) => {
                let chat = chat_of(engine, &id, &owner).await?;
                let errands = match self.turn(engine, &chat, text).await {
                    Ok(turn) if !turn.failed() => presentation::errands(self.peer, &turn),
                    Err(error @ Error { code: ErrorCode::Storage | ErrorCode::BranchBusy, .. }) => return Err(error),
                    _ => self.say(
                        "Не получилось ответить. Попробуйте, пожалуйста, ещё раз.",
                        "I could not answer. Please try again.",
                        &[],
                    ),
                };
                (Some(chat.id), errands)
            }
        };
        let letter = self.letter;
        let commit = engine.store().write(PowerLoss, move |db| {
            starts_over.then(|| db.create_chat(&id, Channel::Telegram, Some(&owner))).transpose()?;
            errands.iter().try_for_each(|errand| db.post(&id, chat.as_ref(), errand))?;
            db.close_letter(letter)
        });
        commit.await
    }

    async fn turn(&self, engine: &Arc<Engine>, chat: &Chat, text: &str) -> Result<TurnView> {
        let request_id = Some(format!("telegram-{}", self.update));
        let message = NewMessage { text: text.into(), request_id, ..NewMessage::default() };
        match engine.begin(Request::Send(chat.id.clone(), message)).await?.finish().await? {
            cut if cut.status == Status::Interrupted => {
                engine.begin(Request::Regenerate(cut.ids.message_id, None)).await?.finish().await
            }
            turn => Ok(turn),
        }
    }

    fn say(&self, russian: &str, english: &str, buttons: &[String]) -> Vec<Errand> {
        let text = if self.is_russian { russian } else { english }.into();
        vec![Errand::Say { peer: self.peer, text, buttons: buttons.into() }]
    }
}

async fn chat_of(engine: &Arc<Engine>, assistant: &str, owner: &str) -> Result<Chat> {
    let wanted = owner.to_owned();
    match engine.store().read(move |db| db.latest_chat_of(&wanted)).await? {
        Some(chat) => Ok(chat),
        None => engine.open_chat(assistant, Channel::Telegram, Some(owner.into())).await,
    }
}
