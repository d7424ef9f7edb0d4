//! A model compares a finished contract with the conversation. It can only add to the list of the unplaced.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use sufler_domain::{Prompt, Purpose, Rejection, Task};

use super::find_quote;
use crate::{
    deal::{Operation, Unplaced},
    paper::Paper,
    term::Topic,
};

pub(crate) struct Audit<'a> {
    pub(crate) paper: &'a Paper,
    pub(crate) said: Vec<&'a str>,
    /// The words that are unplaced already.
    pub(crate) known: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Findings {
    quotes: Vec<String>,
}

impl Task for Audit<'_> {
    const PROMPT: &'static Prompt = &Prompt {
        task: "audit",
        purpose: Purpose::Helper,
        system: include_str!("../../prompts/audit.liquid"),
        request: include_str!("../../prompts/audit.request.liquid"),
    };
    type Proposal = Findings;
    type Answer = Vec<Operation>;

    fn variables(&self) -> Value {
        let mut lines = vec![self.paper.preamble.text()];
        lines.extend(
            self.paper
                .clauses()
                .map(|(number, clause)| format!("{number} {}", clause.text())),
        );
        let tables = self.paper.sections.iter().filter_map(|section| section.table.as_ref());
        lines.extend(tables.flat_map(|table| &table.rows).map(|row| row.join(" | ")));
        lines.extend(
            self.paper
                .signatories
                .iter()
                .flat_map(|signatory| &signatory.details)
                .map(|line| line.text()),
        );
        json!({"said": self.said, "contract": lines, "known": self.known})
    }

    fn validate(&self, Findings { quotes }: Findings) -> Result<Vec<Operation>, Rejection> {
        let mut operations = Vec::new();
        for quote in quotes {
            let found = self.said.iter().find_map(|text| find_quote(text, &quote));
            let words = found.ok_or(Rejection::new(
                "each quote must be one unbroken stretch of the user's exact words",
            ))?;
            if self
                .known
                .iter()
                .all(|known| !known.contains(words) && !words.contains(known.as_str()))
            {
                operations.push(Operation::Leave(Unplaced::new(words, Topic::Misc)));
            }
        }
        Ok(operations)
    }

    fn fallback(self) -> Vec<Operation> {
        Vec::new()
    }
}
