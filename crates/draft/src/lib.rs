//! The `draft` skill: a few thick questions, then a Russian contract.
//!
//! A message is cut into `phrase`s, and `listen` turns them into `facts`, each with its quotation. The `interview` asks
//! for the critical fields of the contract's `profile` that the facts don't cover. `assemble` then writes the contract
//! from the profile's clauses, and `revision` lets the user change the facts. No I/O.

mod assemble;
mod calendar;
mod catalog;
mod conversation;
mod details;
mod facts;
mod fit;
mod interview;
mod legal;
mod listen;
mod model;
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

pub use assemble::Style;
use async_trait::async_trait;
use serde_json::Value;
use sufler_domain::{ErrorCode, Host, Reply, Result, Skill, Turn};

use crate::{catalog::Catalog, conversation::Conversation};

const HARD_LIMIT: usize = 4;

#[derive(Debug, Clone, Default)]
pub struct Settings {
    /// The most questions that an interview may ask.
    pub hard_limit: Option<usize>,
    pub style: Style,
    /// The names and texts of the files in the assistant's `contracts` folder.
    pub contracts: Vec<(String, String)>,
}

pub struct Draft {
    catalog: Catalog,
    hard_limit: usize,
    style: Style,
}

impl Draft {
    pub fn new(Settings { hard_limit, style, contracts }: Settings) -> Result<Self> {
        if hard_limit == Some(0) {
            return Err(
                ErrorCode::InvalidSettings.with("`hard_limit` is 0, so nothing could be asked. Make it 1 or more.")
            );
        }
        Ok(Self { catalog: Catalog::load(&contracts)?, hard_limit: hard_limit.unwrap_or(HARD_LIMIT), style })
    }
}

#[async_trait]
impl Skill for Draft {
    fn name(&self) -> &'static str {
        "draft"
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

    async fn fit(&self, turn: &Turn, host: &dyn Host) -> Result<f32> {
        Ok(Conversation::new(self, turn, host)?.fit(turn.is_current).await)
    }

    fn reminder(&self, state: &Value) -> Option<String> {
        fit::reminder(state)
    }

    async fn reply(&self, turn: &Turn, host: &dyn Host) -> Result<Reply> {
        Conversation::new(self, turn, host)?.reply().await
    }
}
