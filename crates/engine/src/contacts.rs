//! How an assistant reaches people: the letters that a lead or a handoff sends.

use jiff::Timestamp;
use serde_json::json;
use sufler_domain::{Lead, Result, RunId};
use sufler_store::{Channel, Chat, Db, Errand};

#[derive(Clone, Default)]
pub struct Contacts {
    pub bot: Option<Bot>,
    pub webhook: Option<Webhook>,
}

#[derive(Clone, PartialEq, Eq)]
pub struct Bot {
    pub api: String,
    pub token: String,
    /// Where leads and handoffs are reported.
    pub owner_chat: Option<i64>,
}

#[derive(Clone)]
pub struct Webhook {
    pub url: String,
    pub secret: String,
}

pub(crate) enum News<'a> {
    Lead(&'a Lead),
    Handoff(&'a str),
}

/// What marks a Telegram user's chats with one assistant.
pub fn telegram_owner(assistant: &str, peer: i64) -> String {
    format!("telegram:{assistant}:{peer}")
}

pub(crate) fn telegram_peer(chat: &Chat) -> Option<i64> {
    chat.owner.as_ref().filter(|_| chat.channel == Channel::Telegram)?.rsplit(':').next()?.parse().ok()
}

impl Contacts {
    /// Call it in the transaction that stores the news, so that neither exists without the other.
    pub(crate) fn report(&self, db: &Db<'_>, chat: &Chat, run: &RunId, news: &News<'_>) -> Result<()> {
        let (event, details, request) = match news {
            News::Lead(lead) => ("lead", json!(lead), lead.request.as_str()),
            News::Handoff(request) => ("handoff", json!({"request": request}), *request),
        };
        let hook = self.webhook.as_ref().map(|_| {
            let id = format!("{run}-{event}");
            Errand::Webhook(json!({
                "id": id, "event": event, "assistant": chat.assistant, "chatId": chat.id, "channel": chat.channel,
                "createdAt": Timestamp::now(), event: details,
            }))
        });
        let message = self.bot.as_ref().and_then(|bot| bot.owner_chat).map(|peer| {
            let is_russian = !chat.title.is_ascii() || !request.is_ascii();
            let headline = match news {
                News::Lead(Lead { name, phone, .. }) => {
                    let who: Vec<_> = name.iter().chain([phone]).map(String::as_str).collect();
                    format!("{}: {}", if is_russian { "Заявка" } else { "Lead" }, who.join(", "))
                }
                News::Handoff(_) if is_russian => "Посетитель зовёт сотрудника".into(),
                News::Handoff(_) => "A visitor asks for a person".into(),
            };
            let text =
                format!("{headline}\n{}\n\n{} · {}", sufler_prompt::clip(request, 1000), chat.assistant, chat.id);
            Errand::Say { peer, text, buttons: Vec::new() }
        });
        let mut errands = hook.iter().chain(&message).filter(|_| chat.channel != Channel::Eval);
        errands.try_for_each(|errand| db.post(&chat.assistant, Some(&chat.id), errand))
    }
}
