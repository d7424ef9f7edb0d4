//! The `chat` skill: the pipeline with nothing added. The model's tokens go straight to the user.

use async_trait::async_trait;
use serde_json::json;
use sufler_domain::{
    Call, CallOutcome, ErrorCode, Host, Judge, Prompt, Purpose, Rejection, Reply, Result, Skill, Turn,
};
use sufler_lang::Language;

const PROMPT: Prompt = Prompt {
    task: "chat",
    purpose: Purpose::Reply,
    system: include_str!("../prompts/chat.liquid"),
    request: "{{ message }}",
};

const EXAMPLE: &str = "```sh\nSUFLER_LLM_URL=http://localhost:11434/v1 SUFLER_LLM_MODEL=qwen3 sufler serve\n```";

pub struct Chat;

#[async_trait]
impl Skill for Chat {
    fn name(&self) -> &'static str {
        "chat"
    }

    fn needs_model(&self) -> bool {
        true
    }

    fn purpose(&self) -> &'static str {
        "talks freely about anything else"
    }

    /// Above what another skill gives a message that it knows nothing of.
    async fn fit(&self, turn: &Turn, _: &dyn Host) -> Result<f32> {
        Ok(if turn.is_current { 0.5 } else { 0.42 })
    }

    async fn reply(&self, turn: &Turn, host: &dyn Host) -> Result<Reply> {
        let mut relay = Relay { host, text: String::new() };
        match host.call(Call::new(&PROMPT, json!({})), &mut relay).await {
            CallOutcome::Accepted => Ok(Reply::text(relay.text)),
            CallOutcome::Incomplete(error) => Ok(Reply { incomplete: Some(error), ..Reply::text(relay.text) }),
            CallOutcome::NoModel => Ok(Reply::text(how_to_connect(Language::of(&turn.text).unwrap_or_default()))),
            CallOutcome::Rejected(_) => {
                Err(ErrorCode::ProviderFailed.with("The model answered with nothing. Try again."))
            }
            CallOutcome::Failed(error) => Err(error),
        }
    }
}

struct Relay<'a> {
    host: &'a dyn Host,
    text: String,
}

#[async_trait]
impl Judge for Relay<'_> {
    fn begin(&mut self, _passages: usize) {
        self.text.clear();
    }

    async fn read(&mut self, piece: &str) {
        self.host.say(piece);
        self.text.push_str(piece);
    }

    async fn decide(&mut self, reply: &str) -> Result<(), Rejection> {
        if reply.trim().is_empty() { Err(Rejection::new("the reply is empty")) } else { Ok(()) }
    }
}

fn how_to_connect(language: Language) -> String {
    let text = match language {
        Language::Russian => {
            "Для свободной беседы нужна языковая модель, а она не подключена. Укажите адрес OpenAI-совместимого API \
             и название модели (ключ, если он нужен, — в `SUFLER_LLM_API_KEY`) и перезапустите сервер:"
        }
        Language::English => {
            "Free conversation needs a language model, and none is connected. Set the address of an OpenAI-compatible \
             API and a model's name (and `SUFLER_LLM_API_KEY`, if it needs a key), then restart the server:"
        }
    };
    format!("{text}\n\n{EXAMPLE}")
}
