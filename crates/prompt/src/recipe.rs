//! A recipe describes a prompt by references to its texts.
//!
//! This is a stored format: see "Stored formats" in `docs/architecture.md`.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sufler_domain::{Digest, ErrorCode, Result, Role, VariantId, message};

use crate::{Message, Origin, PromptDraft, template::render};

/// Any change to the text that [`assemble`] gives for a recipe needs a new number, and the old code kept.
pub(crate) const ASSEMBLER_VERSION: u32 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub(crate) assembler: u32,
    pub(crate) system: Digest,
    pub(crate) request: Digest,
    pub(crate) policies: Vec<Digest>,
    pub(crate) variables: Map<String, Value>,
    pub(crate) passages: Vec<Digest>,
    pub(crate) history: Vec<(Role, VariantId)>,
    /// It is `None` outside a chat, where the message is among the variables.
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
        [&self.system, &self.request]
            .into_iter()
            .chain(&self.policies)
            .chain(&self.passages)
            .chain(&self.schema)
    }

    pub fn variants(&self) -> impl Iterator<Item = &VariantId> {
        self.history.iter().map(|(_, variant)| variant).chain(&self.message)
    }
}

impl Sources {
    pub(crate) fn add_revision(&mut self, text: &str) -> Digest {
        let digest = Digest::of(text);
        self.revisions.insert(digest.clone(), text.to_owned());
        digest
    }

    fn revision(&self, digest: &Digest) -> Result<&str> {
        match self.revisions.get(digest) {
            Some(text) => Ok(text.as_str()),
            None => Err(ErrorCode::Unverifiable.with(message!("prompt_part_missing", part = digest.short()))),
        }
    }

    fn json(&self, digest: &Digest) -> Result<Value> {
        let text = self.revision(digest)?;
        serde_json::from_str(text)
            .map_err(|_| ErrorCode::Unverifiable.with(message!("prompt_part_not_json", part = digest.short())))
    }

    fn variant(&self, id: &VariantId) -> Result<&str> {
        match self.variants.get(id) {
            Some(text) => Ok(text.as_str()),
            None => Err(ErrorCode::Unverifiable.with(message!("prompt_part_missing", part = id))),
        }
    }
}

pub fn assemble(recipe: &Recipe, sources: &Sources) -> Result<PromptDraft> {
    if recipe.assembler != ASSEMBLER_VERSION {
        return Err(ErrorCode::Unverifiable.with(message!("prompt_assembler_unknown", version = recipe.assembler)));
    }
    let messages = assemble_messages(recipe, sources)?;
    let schema = match &recipe.schema {
        Some(digest) => Some(sources.json(digest)?),
        None => None,
    };
    Ok(PromptDraft { messages, schema })
}

fn assemble_messages(recipe: &Recipe, sources: &Sources) -> Result<Vec<Message>> {
    let variables = template_variables(recipe, sources)?;
    let mut messages = Vec::new();

    let system = render(sources.revision(&recipe.system)?, &variables)?;
    messages.push(Message {
        role: Role::System,
        content: system,
        origin: Origin::Template,
    });
    for policy in &recipe.policies {
        let content = sources.revision(policy)?.to_owned();
        messages.push(Message {
            role: Role::Developer,
            content,
            origin: Origin::Policy,
        });
    }
    for (role, variant) in &recipe.history {
        let content = sources.variant(variant)?.to_owned();
        messages.push(Message {
            role: *role,
            content,
            origin: Origin::History {
                variant_id: variant.clone(),
            },
        });
    }
    let request = render(sources.revision(&recipe.request)?, &variables)?;
    messages.push(Message {
        role: Role::User,
        content: request,
        origin: Origin::Request,
    });
    if let Some(repair) = &recipe.repair {
        messages.push(Message {
            role: Role::Assistant,
            content: repair.reply.clone(),
            origin: Origin::Repair,
        });
        messages.push(Message {
            role: Role::User,
            content: repair.instruction.clone(),
            origin: Origin::Repair,
        });
    }

    messages.retain(|message| !message.content.is_empty());
    Ok(messages)
}

/// Gives the recipe's own variables, with its passages and its message.
fn template_variables(recipe: &Recipe, sources: &Sources) -> Result<Value> {
    let mut passages = Vec::new();
    for digest in &recipe.passages {
        passages.push(sources.json(digest)?);
    }
    let mut variables = recipe.variables.clone();
    variables.insert("passages".into(), Value::Array(passages));
    if let Some(message) = &recipe.message {
        variables.insert("message".into(), sources.variant(message)?.into());
    }
    Ok(Value::Object(variables))
}
