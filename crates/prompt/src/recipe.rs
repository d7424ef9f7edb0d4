//! A prompt by reference. This is a stored format: see "Stored formats" in `docs/architecture.md`.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sufler_domain::{Digest, Error, ErrorCode, Result, Role, VariantId};

use crate::{Message, Origin, PromptDraft, template::render};

/// Any change to the text that [`assemble`] gives for a recipe needs a new number, and the old code kept.
pub(crate) const ASSEMBLER: u32 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub(crate) assembler: u32,
    pub(crate) system: Digest,
    pub(crate) request: Digest,
    pub(crate) policies: Vec<Digest>,
    pub(crate) variables: Map<String, Value>,
    pub(crate) passages: Vec<Digest>,
    pub(crate) history: Vec<(Role, VariantId)>,
    /// `None` outside a chat, where the message is among the variables.
    pub(crate) message: Option<VariantId>,
    pub(crate) schema: Option<Digest>,
    pub(crate) repair: Option<Repair>,
}

/// A rejected reply, and what the model is told about it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Repair {
    pub reply: String,
    pub instruction: String,
}

/// The texts that a recipe refers to.
#[derive(Debug, Default)]
pub struct Sources {
    pub revisions: HashMap<Digest, String>,
    pub variants: HashMap<VariantId, String>,
}

impl Recipe {
    pub fn revisions(&self) -> impl Iterator<Item = &Digest> {
        [&self.system, &self.request].into_iter().chain(&self.policies).chain(&self.passages).chain(&self.schema)
    }

    pub fn variants(&self) -> impl Iterator<Item = &VariantId> {
        self.history.iter().map(|(_, variant)| variant).chain(&self.message)
    }
}

impl Sources {
    pub(crate) fn pin(&mut self, text: &str) -> Digest {
        let digest = Digest::of(text);
        self.revisions.insert(digest.clone(), text.to_owned());
        digest
    }

    fn revision(&self, digest: &Digest) -> Result<&str> {
        self.revisions.get(digest).map(String::as_str).ok_or_else(|| damaged(&digest.short(), "missing"))
    }

    fn json(&self, digest: &Digest) -> Result<Value> {
        serde_json::from_str(self.revision(digest)?).map_err(|_| damaged(&digest.short(), "not JSON"))
    }

    fn variant(&self, id: &VariantId) -> Result<&str> {
        self.variants.get(id).map(String::as_str).ok_or_else(|| damaged(id.as_str(), "missing"))
    }
}

fn damaged(part: &str, how: &str) -> Error {
    ErrorCode::Unverifiable.with(format!("its part {part} is {how}"))
}

pub fn assemble(recipe: &Recipe, sources: &Sources) -> Result<PromptDraft> {
    if recipe.assembler != ASSEMBLER {
        let version = recipe.assembler;
        return Err(ErrorCode::Unverifiable.with(format!("it needs assembler {version}: upgrade Sufler")));
    }
    let mut variables = recipe.variables.clone();
    let passages = recipe.passages.iter().map(|digest| sources.json(digest));
    variables.insert("passages".into(), passages.collect::<Result<_>>()?);
    if let Some(message) = &recipe.message {
        variables.insert("message".into(), sources.variant(message)?.into());
    }
    let variables = Value::Object(variables);

    let mut messages = Vec::new();
    let mut push = |role, content: &str, origin| messages.push(Message { role, content: content.to_owned(), origin });
    push(Role::System, &render(sources.revision(&recipe.system)?, &variables)?, Origin::Template);
    for policy in &recipe.policies {
        push(Role::Developer, sources.revision(policy)?, Origin::Policy);
    }
    for (role, variant) in &recipe.history {
        push(*role, sources.variant(variant)?, Origin::History { variant_id: variant.clone() });
    }
    push(Role::User, &render(sources.revision(&recipe.request)?, &variables)?, Origin::Request);
    if let Some(repair) = &recipe.repair {
        push(Role::Assistant, &repair.reply, Origin::Repair);
        push(Role::User, &repair.instruction, Origin::Repair);
    }
    messages.retain(|message| !message.content.is_empty());
    Ok(PromptDraft { messages, schema: recipe.schema.as_ref().map(|digest| sources.json(digest)).transpose()? })
}
