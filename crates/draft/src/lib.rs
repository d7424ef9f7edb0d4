//! The `draft` skill: a few thick questions, then a Russian contract.
//!
//! Code's `reader`, or a `model`, turns a message into operations on a typed `deal`, each with the user's words. The
//! `interview` asks for the critical fields of the contract's `profile` that the deal doesn't cover. `assemble` writes
//! the contract from the deal's `facts`, and the `ledger` lists whatever it doesn't express. No I/O.

mod arithmetic;
mod assemble;
mod calendar;
mod catalog;
mod changes;
mod claim;
mod conversation;
mod deal;
mod export;
mod facts;
mod interview;
mod ledger;
mod legal;
mod listener;
mod migration;
mod model;
mod output;
pub mod paper;
mod parties;
mod profile;
mod reader;
mod recognition;
mod report;
mod revision;
mod rows;
mod state;
mod template;
mod term;
#[cfg(test)]
mod tests;
mod value;
mod vocabulary;
mod word_template;

use std::sync::LazyLock;

pub use assemble::Style;
use async_trait::async_trait;
use include_dir::include_dir;
pub use reader::vocabulary;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use sufler_domain::{
    Catalogue, Claim, ErrorCode, Host, OwnerFiles, Reply, Result, Skill, SkillContext, SkillFactory, Turn, message,
    sql::Database,
};

use crate::{
    catalog::Catalog,
    conversation::Conversation,
    export::{DOCUMENT_BLOCK, PAPER_BLOCK},
    parties::Party,
};

pub(crate) static MESSAGES: LazyLock<Catalogue> =
    LazyLock::new(|| Catalogue::new(&include_dir!("$CARGO_MANIFEST_DIR/locales")));

const NAME: &str = "draft";
const DEFAULT_HARD_LIMIT: usize = 4;
const CONTRACTS_FOLDER: &str = "contracts";

pub fn factory() -> SkillFactory {
    SkillFactory {
        tasks: &["audit", "clauses", "extract", "question", "recognise"],
        blocks: &[DOCUMENT_BLOCK, PAPER_BLOCK],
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
    /// The owner's own name and details, as on a company card. They fill in the user's party.
    pub own_details: Option<String>,
}

pub struct Draft {
    catalog: Catalog,
    hard_limit: usize,
    style: Style,
    own_party: Option<Party>,
}

impl Draft {
    pub fn new(settings: Settings, context: SkillContext<'_>) -> Result<Self> {
        let hard_limit = settings.hard_limit.unwrap_or(DEFAULT_HARD_LIMIT);
        if hard_limit == 0 {
            return Err(ErrorCode::InvalidSettings.with(message!(MESSAGES, "hard_limit_zero")));
        }
        let files = context.assistant_files;
        let mut catalog = Catalog::load(&read_contract_types(files)?)?;
        for name in files.names_in(CONTRACTS_FOLDER) {
            // Word keeps a lock file beside a document that is open.
            if let Some(id) = name.strip_suffix(".docx").filter(|id| !id.starts_with("~$"))
                && let Some(file) = files.bytes(&format!("{CONTRACTS_FOLDER}/{name}"))?
            {
                catalog.add_word_template(id, file)?;
            }
        }
        let own_party = settings
            .own_details
            .map(|card| listener::read_own_party(&card, &catalog));
        Ok(Self {
            own_party: own_party
                .transpose()
                .map_err(|cause| ErrorCode::InvalidSettings.with(cause))?,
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

    async fn warm_up(&self, _database: &Database) -> Result<()> {
        reader::warm_up();
        Ok(())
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
