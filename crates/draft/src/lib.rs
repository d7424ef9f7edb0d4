//! The `draft` skill: a few thick questions, then a Russian contract.
//!
//! A message is cut into `phrase`s, and `listen` turns them into `facts`, each with its quotation. The `interview` asks
//! for the critical fields of the contract's `profile` that the facts don't cover. `assemble` then writes the contract
//! from the profile's clauses, and `revision` lets the user change the facts. No I/O.

mod assemble;
mod calendar;
mod catalog;
mod claim;
mod conversation;
mod details;
mod export;
mod facts;
mod interview;
mod legal;
mod listen;
mod model;
pub mod paper;
mod parties;
mod phrase;
mod profile;
mod readers;
mod report;
mod revision;
mod scan;
mod template;
#[cfg(test)]
mod tests;
mod vocabulary;

use std::sync::LazyLock;

pub use assemble::Style;
use async_trait::async_trait;
use include_dir::include_dir;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use sufler_domain::{
    Catalogue, Claim, ErrorCode, Host, OwnerFiles, Reply, Result, Skill, SkillContext, SkillFactory, Turn, message,
};

use crate::{catalog::Catalog, conversation::Conversation, export::DOCUMENT_BLOCK};

pub(crate) static MESSAGES: LazyLock<Catalogue> =
    LazyLock::new(|| Catalogue::new(&include_dir!("$CARGO_MANIFEST_DIR/locales")));

const NAME: &str = "draft";
const DEFAULT_HARD_LIMIT: usize = 4;
const CONTRACTS_FOLDER: &str = "contracts";

pub fn factory() -> SkillFactory {
    SkillFactory {
        tasks: &["clauses", "extract", "question", "recognise"],
        blocks: &[DOCUMENT_BLOCK],
        ..SkillFactory::new(NAME, Draft::new)
    }
}

/// The keys of `assistant.toml` that `draft` reads.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Settings {
    /// The most questions that an interview may ask. The default is 4.
    pub hard_limit: Option<usize>,
    /// How a contract is worded, unless the user asks for another style.
    pub style: Style,
}

pub struct Draft {
    catalog: Catalog,
    hard_limit: usize,
    style: Style,
}

impl Draft {
    pub fn new(settings: Settings, context: SkillContext<'_>) -> Result<Self> {
        let hard_limit = settings.hard_limit.unwrap_or(DEFAULT_HARD_LIMIT);
        if hard_limit == 0 {
            return Err(ErrorCode::InvalidSettings.with(message!(MESSAGES, "hard_limit_zero")));
        }
        let catalog = Catalog::load(&read_contract_types(context.assistant_files)?)?;
        Ok(Self {
            catalog,
            hard_limit,
            style: settings.style,
        })
    }
}

/// Gives the names and texts of the owner's own types of contract.
fn read_contract_types(files: &dyn OwnerFiles) -> Result<Vec<(String, String)>> {
    let mut contract_types = Vec::new();
    for name in files.names_in(CONTRACTS_FOLDER) {
        if name.ends_with(".toml")
            && let Some(text) = files.text(&format!("{CONTRACTS_FOLDER}/{name}"))?
        {
            contract_types.push((name, text));
        }
    }
    Ok(contract_types)
}

#[async_trait]
impl Skill for Draft {
    fn name(&self) -> &'static str {
        NAME
    }

    fn sample_variables(&self) -> Value {
        model::sample_variables()
    }

    fn examples(&self) -> &[String] {
        self.catalog.examples()
    }

    fn purpose(&self) -> &'static str {
        "drafts a new contract from a description of a deal, and edits that draft"
    }

    async fn claim(&self, turn: &Turn, host: &dyn Host) -> Result<Claim> {
        Ok(Conversation::new(self, turn, host)?.claim(turn).await)
    }

    fn reminder(&self, state: &Value) -> Option<String> {
        claim::reminder(state)
    }

    async fn reply(&self, turn: &Turn, host: &dyn Host) -> Result<Reply> {
        Conversation::new(self, turn, host)?.reply().await
    }
}
