//! The `chat` skill: the pipeline with nothing added. The model's tokens go straight to the user.

use std::sync::LazyLock;

use async_trait::async_trait;
use include_dir::include_dir;
use serde_json::json;
use sufler_domain::{
    Call, CallOutcome, Catalogue, Claim, ErrorCode, Host, Judge, NoSettings, Prompt, Purpose, Rejection, Reply, Result,
    Skill, SkillContext, SkillFactory, Turn, message,
};
use sufler_lang::{Language, language_of};

pub(crate) static MESSAGES: LazyLock<Catalogue> =
    LazyLock::new(|| Catalogue::new(&include_dir!("$CARGO_MANIFEST_DIR/locales")));

const NAME: &str = "chat";

const PROMPT: Prompt = Prompt {
    task: "chat",
    purpose: Purpose::Reply,
    system: include_str!("../prompts/chat.liquid"),
    request: "{{ message }}",
};

const CONNECT_COMMAND: &str =
    "```sh\nSUFLER_LLM_URL=http://localhost:11434/v1 SUFLER_LLM_MODEL=qwen3 sufler serve\n```";

pub fn factory() -> SkillFactory {
    SkillFactory {
        tasks: &["chat"],
        ..SkillFactory::new(NAME, build)
    }
}

fn build(_settings: NoSettings, _context: SkillContext<'_>) -> Result<Chat> {
    Ok(Chat)
}

pub struct Chat;

#[async_trait]
impl Skill for Chat {
    fn name(&self) -> &'static str {
        NAME
    }

    fn needs_model(&self) -> bool {
        true
    }

    fn purpose(&self) -> &'static str {
        "talks freely about anything else"
    }

    async fn claim(&self, _turn: &Turn, _host: &dyn Host) -> Result<Claim> {
        Ok(Claim::Fallback)
    }

    async fn reply(&self, turn: &Turn, host: &dyn Host) -> Result<Reply> {
        let mut relay = Relay {
            host,
            text: String::new(),
        };
        match host.call(Call::new(&PROMPT, json!({})), &mut relay).await {
            CallOutcome::Accepted => Ok(Reply::text(relay.text)),
            CallOutcome::Incomplete(error) => Ok(Reply {
                incomplete: Some(error),
                ..Reply::text(relay.text)
            }),
            CallOutcome::NoModel => {
                let language = language_of(&turn.text).unwrap_or_default();
                Ok(Reply::text(how_to_connect(language)))
            }
            CallOutcome::Rejected(_) => Err(ErrorCode::ProviderFailed.with(message!(MESSAGES, "model_answer_empty"))),
            CallOutcome::Failed(error) => Err(error),
        }
    }
}

/// Shows each piece of the model's reply as it arrives, and keeps the whole.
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
        if reply.trim().is_empty() {
            return Err(Rejection::new("the reply is empty"));
        }
        Ok(())
    }
}

fn how_to_connect(language: Language) -> String {
    let text = message!(MESSAGES, "how_to_connect").text(language);
    format!("{text}\n\n{CONNECT_COMMAND}")
}
