//! A model tells which type of contract a description needs.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use sufler_domain::{Prompt, Purpose, Rejection, Task};

use super::find_quote;
use crate::{catalog::Catalog, profile::Profile};

pub(crate) struct Recognition<'a, 's> {
    pub(crate) catalog: &'a Catalog,
    pub(crate) said: &'s str,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct ProposedType {
    document_type: Option<String>,
    quote: Option<String>,
}

impl<'a> Task for Recognition<'a, '_> {
    const PROMPT: &'static Prompt = &Prompt {
        task: "recognise",
        purpose: Purpose::Helper,
        system: include_str!("../../prompts/recognise.liquid"),
        request: include_str!("../../prompts/recognise.request.liquid"),
    };
    type Proposal = ProposedType;
    type Answer = Option<&'a Profile>;

    fn variables(&self) -> Value {
        let describe =
            |profile: &Profile| json!({"id": profile.id, "name": profile.name, "example": profile.examples.first()});
        json!({"types": self.catalog.profiles.iter().map(describe).collect::<Vec<_>>()})
    }

    fn validate(&self, proposal: ProposedType) -> Result<Self::Answer, Rejection> {
        let Some(id) = proposal.document_type else {
            return Ok(None);
        };
        let profile = self
            .catalog
            .profile(&id)
            .ok_or(Rejection::new("`document_type` is not one of the listed ids"))?;
        let quote = sufler_lang::respell(&proposal.quote.unwrap_or_default());
        find_quote(self.said, &quote)
            .map(|_| Some(profile))
            .ok_or(Rejection::new("`quote` must be the user's exact words"))
    }

    fn fallback(self) -> Self::Answer {
        None
    }
}
