//! Regression dialogues for any skill: their formats, and playing them against an engine. `docs/improving.md` describes them.

mod dialogue;
mod interview;
mod query;
mod score;

use std::time::{Duration, Instant};

pub use dialogue::{Dialogue, Expect};
use interview::Interview;
pub use score::Score;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sufler_domain::{ChatId, ErrorCode, Result, message};
use sufler_engine::{
    Caller, Services,
    api::{Channel, NewChat, NewMessage},
};

#[derive(Debug, Clone)]
pub enum Case {
    Dialogue(Dialogue),
    Interview(Interview),
}

/// One turn of a dialogue, or one whole interview.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Played {
    pub case: String,
    pub said: String,
    pub miss: Option<Miss>,
    #[serde(skip)]
    pub expect: Expect,
    #[serde(skip)]
    pub output: Value,
    #[serde(skip)]
    pub steps: Vec<sufler_domain::Step>,
    #[serde(skip)]
    took: Duration,
    #[serde(skip)]
    questions: Option<usize>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Miss {
    pub what: String,
    /// A confident reply that a user would not know to be wrong.
    pub silent: bool,
}

/// JSON lines, or TOML with a `[[case]]` for each.
pub fn parse(text: &str) -> Result<Vec<Case>> {
    #[derive(Deserialize)]
    #[serde(deny_unknown_fields)]
    struct Cases {
        case: Vec<Value>,
    }
    let malformed = |cause: String| ErrorCode::InvalidRequest.with(message!("cases_malformed", cause));
    let written: Vec<Value> = if text.trim_start().starts_with('{') {
        let lines = serde_json::Deserializer::from_str(text).into_iter();
        lines
            .collect::<Result<_, _>>()
            .map_err(|error| malformed(error.to_string()))?
    } else {
        toml::from_str::<Cases>(text)
            .map_err(|error| malformed(error.to_string()))?
            .case
    };
    let mut cases = Vec::new();
    for (number, mut case) in (1_usize..).zip(written) {
        if let Some(fields) = case.as_object_mut() {
            fields.entry("id").or_insert(format!("case {number}").into());
        }
        let read = if case.get("opening").is_some() {
            Interview::deserialize(&case).map(Case::Interview)
        } else {
            Dialogue::deserialize(&case).map(Case::Dialogue)
        };
        cases.push(read.map_err(|error| {
            ErrorCode::InvalidRequest.with(message!("case_malformed", number, cause = error.to_string()))
        })?);
    }
    Ok(cases)
}

impl Case {
    /// Plays it in a chat of its own, which tells no one of its leads and is deleted afterwards.
    pub async fn play(self, services: &Services, assistant: &str) -> Result<Vec<Played>> {
        let request = NewChat {
            assistant: assistant.to_owned(),
            consent_shown: None,
        };
        let chat = services.chats.create(&Caller::Owner, Channel::Eval, request).await?.id;
        let stage = Stage {
            services,
            assistant,
            chat,
        };
        let played = match self {
            Self::Dialogue(dialogue) => dialogue.play(&stage).await,
            Self::Interview(interview) => interview.play(&stage).await.map(|played| vec![played]),
        };
        services.chats.delete(&Caller::Owner, stage.chat).await?;
        played
    }
}

struct Stage<'a> {
    services: &'a Services,
    assistant: &'a str,
    chat: ChatId,
}

impl Stage<'_> {
    /// `selected` has files' names.
    async fn say(&self, text: &str, selected: &[String]) -> Result<Played> {
        let mut ids = Vec::new();
        for name in selected {
            ids.push(
                self.services
                    .documents
                    .named(&Caller::Owner, self.assistant, name)
                    .await?
                    .id,
            );
        }
        let message = NewMessage {
            selected_document_ids: Some(ids),
            ..NewMessage::text(text)
        };
        let started = Instant::now();
        let turn = self.services.turns.send(&Caller::Owner, &self.chat, message).await?;
        let took = started.elapsed();
        let mut output = json!(turn.content.output);
        output["skill"] = json!(turn.content.skill);
        output["error"] = json!(turn.error);
        let steps = self
            .services
            .reports
            .unredacted_steps(&Caller::Owner, turn.ids.run_id)
            .await?;
        Ok(Played {
            said: text.into(),
            output,
            steps,
            took,
            ..Played::default()
        })
    }

    /// Gives the preamble and the clauses of the chat's contract. It is empty if the chat has none.
    async fn contract_text(&self) -> String {
        let Ok(block) = self
            .services
            .chats
            .latest_skill_block(&Caller::Owner, self.chat.clone(), None, Some("document"))
            .await
        else {
            return String::new();
        };
        let contract = Value::Object(block.fields);
        let clauses = list(&contract["sections"]).flat_map(|section| list(&section["clauses"]));
        let spans = [&contract["preamble"]].into_iter().chain(clauses).flat_map(list);
        let rows = list(&contract["sections"]).flat_map(|section| list(&section["table"]["rows"]));
        let texts = spans.map(|span| &span["text"]).chain(rows.flat_map(list));
        texts.filter_map(Value::as_str).collect()
    }
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// Tells whether a text holds a fact, whatever its case, spaces, emphasis and dashes.
pub fn holds(text: &str, fact: &str) -> bool {
    let plain = |text: &str| {
        sufler_lang::fold(text)
            .replace(['–', '—', '−'], "-")
            .replace(|c: char| c.is_whitespace() || "*\\".contains(c), "")
    };
    plain(text).contains(&plain(fact))
}
