//! A dialogue with one skill, and its transcript for a snapshot test.

use jiff::Timestamp;
use serde_json::{Value, json};
use sufler_domain::{Block, Host, MessageId, Reply, Result, Skill, Turn};

/// Every turn is at noon UTC on Monday, 16 June 2025, so that a transcript is the same on any day.
const NOW: Timestamp = Timestamp::constant(1_750_075_200, 0);

/// It keeps the skill's state from turn to turn, as the engine would.
pub struct Conversation<'a> {
    skill: &'a dyn Skill,
    host: &'a dyn Host,
    state: Option<Value>,
    has_seen_consent: bool,
    message_count: usize,
}

impl<'a> Conversation<'a> {
    pub fn new(skill: &'a dyn Skill, host: &'a dyn Host) -> Self {
        Self {
            skill,
            host,
            state: None,
            has_seen_consent: false,
            message_count: 0,
        }
    }

    pub async fn say(&mut self, text: &str) -> Result<Reply> {
        self.message_count += 1;
        let turn = Turn {
            message: MessageId::from(format!("message {}", self.message_count)),
            text: text.into(),
            is_current: self.state.is_some(),
            state: self.state.clone(),
            selected: Vec::new(),
            has_seen_consent: self.has_seen_consent,
            now: NOW,
        };
        let reply = self.skill.reply(&turn, self.host).await?;
        if reply.state.is_some() {
            self.state.clone_from(&reply.state);
        }
        self.has_seen_consent |= reply.blocks.iter().any(|block| matches!(block, Block::Consent { .. }));
        Ok(reply)
    }
}

/// Plays the messages as one dialogue, and writes down each with its reply.
pub async fn transcript(skill: &dyn Skill, host: &dyn Host, messages: &[&str]) -> String {
    let mut conversation = Conversation::new(skill, host);
    let mut exchanges = Vec::new();
    for message in messages {
        let reply = match conversation.say(message).await {
            Ok(reply) => describe(&reply),
            Err(error) => format!("[error] {error}"),
        };
        exchanges.push(format!("> {message}\n{reply}"));
    }
    exchanges.join("\n\n")
}

/// Gives the answer, and a line in square brackets for each other thing that a user or an owner would see.
fn describe(reply: &Reply) -> String {
    let mut lines = vec![reply.answer.trim_end().to_owned()];
    if let Some(outcome) = reply.output.get("outcome").and_then(Value::as_str) {
        lines.push(format!("[outcome] {outcome}"));
    }
    for block in &reply.blocks {
        lines.push(match block {
            Block::Sources { sources } => format!("[sources] {}", joined(sources.iter().map(|source| source.label()))),
            Block::Choices { choices } => format!("[choices] {}", joined(choices.iter().cloned())),
            Block::Chips { chips } => format!("[chips] {}", joined(chips.iter().map(|chip| chip.label.clone()))),
            Block::Consent { text } => format!("[consent] {text}"),
            Block::Table(table) => format!("[table] rows: {}", table.rows.len()),
            Block::Chart { .. } => "[chart]".into(),
            Block::Skill(block) => format!("[{}]", block.type_name),
        });
    }
    for change in &reply.leads {
        lines.push(format!("[lead] {}", json!(change.after)));
    }
    if let Some(handoff) = reply.handoff {
        lines.push(format!("[handoff] {handoff:?}"));
    }
    lines.join("\n")
}

fn joined(items: impl Iterator<Item = String>) -> String {
    items.collect::<Vec<_>>().join(" | ")
}
