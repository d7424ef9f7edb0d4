//! The calls of Telegram's Bot API that are needed.

use std::time::Duration;

use reqwest::{
    RequestBuilder,
    multipart::{Form, Part},
};
use serde::Deserialize;
use serde_json::{Value, json};
use sufler_domain::ExportedFile;
use sufler_engine::TelegramBot;

use crate::DeliveryError;

const POLL_SECONDS: u64 = 25;

pub(crate) struct TelegramApi {
    http: reqwest::Client,
    base_url: String,
}

#[derive(Deserialize)]
struct Response {
    ok: bool,
    #[serde(default)]
    result: Value,
    #[serde(default)]
    description: String,
    #[serde(default)]
    parameters: Value,
}

impl TelegramApi {
    pub(crate) fn new(bot: &TelegramBot) -> Result<Self, DeliveryError> {
        let http = sufler_llm::http_client(&bot.api, Duration::from_secs(2 * POLL_SECONDS))?;
        Ok(Self {
            http,
            base_url: format!("{}/bot{}", bot.api.trim_end_matches('/'), bot.token),
        })
    }

    /// This also confirms all the updates before `offset`.
    pub(crate) async fn updates(&self, offset: Option<i64>) -> Result<Value, DeliveryError> {
        let body = json!({"offset": offset.unwrap_or(0), "timeout": POLL_SECONDS, "allowed_updates": ["message"]});
        call(self.method("getUpdates").json(&body)).await
    }

    pub(crate) async fn show_typing(&self, peer: i64) {
        call(
            self.method("sendChatAction")
                .json(&json!({"chat_id": peer, "action": "typing"})),
        )
        .await
        .ok();
    }

    /// Sends plain text, so that nothing in it is markup. A button sends its own words.
    pub(crate) async fn send_text(&self, peer: i64, text: &str, buttons: &[String]) -> Result<(), DeliveryError> {
        let rows: Vec<_> = buttons.iter().map(|text| json!([{"text": text}])).collect();
        let keyboard = if rows.is_empty() {
            json!({"remove_keyboard": true})
        } else {
            json!({"keyboard": rows, "resize_keyboard": true, "one_time_keyboard": true})
        };
        let body = json!({
            "chat_id": peer,
            "text": text,
            "reply_markup": keyboard,
            "link_preview_options": {"is_disabled": true},
        });
        call(self.method("sendMessage").json(&body)).await?;
        Ok(())
    }

    pub(crate) async fn send_file(&self, peer: i64, file: ExportedFile) -> Result<(), DeliveryError> {
        let (method, field) = match file.media_type {
            "image/png" => ("sendPhoto", "photo"),
            _ => ("sendDocument", "document"),
        };
        let part = Part::bytes(file.bytes).file_name(file.name).mime_str(file.media_type)?;
        let form = Form::new()
            .percent_encode_noop()
            .text("chat_id", peer.to_string())
            .part(field, part);
        call(self.method(method).multipart(form)).await?;
        Ok(())
    }

    fn method(&self, name: &str) -> RequestBuilder {
        self.http.post(format!("{}/{name}", self.base_url))
    }
}

async fn call(request: RequestBuilder) -> Result<Value, DeliveryError> {
    let response = request.send().await?;
    let status = response.status().as_u16();
    let Response {
        ok,
        result,
        description,
        parameters,
    } = response.json().await?;
    if let Some(peer) = parameters["migrate_to_chat_id"].as_i64() {
        return Err(DeliveryError::ChatMoved(peer));
    }
    if ok {
        return Ok(result);
    }
    let cause = format!("Telegram answered {status}: {description}");
    Err(match status {
        // The user has blocked the bot, or the chat doesn't exist.
        400 | 403 => DeliveryError::Permanent(cause),
        401 | 404 => DeliveryError::temporary(format!("{cause}. Check the bot's token")),
        409 => DeliveryError::temporary(format!(
            "{cause}. Stop the other program that uses this bot, or delete its webhook"
        )),
        _ => DeliveryError::Temporary {
            cause,
            retry_after: parameters["retry_after"].as_u64().map(Duration::from_secs),
        },
    })
}
