//! A model points at the user's words; code reads them.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use sufler_domain::{Prompt, Purpose, Rejection, Task};

use super::find_quote;
use crate::{
    catalog::Catalog,
    facts::Facts,
    listen::Listener,
    phrase::Message,
    profile::{Field, Kind, Profile},
    readers::is_specific,
    vocabulary::Cue,
};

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

/// Also the check of completeness: a field is covered only by a quotation.
pub(crate) struct Extraction<'a> {
    pub(crate) listener: Listener<'a>,
    pub(crate) fields: Vec<&'a Field>,
    /// The user's messages, and never the questions.
    pub(crate) said: Vec<&'a str>,
    pub(crate) facts: &'a Facts,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Values {
    values: Vec<Quoted>,
}

#[derive(Deserialize, JsonSchema)]
struct Quoted {
    field: String,
    quote: String,
}

impl Extraction<'_> {
    fn locate(&self, Quoted { field, quote }: &Quoted) -> Result<(&Field, &str), Rejection> {
        let wanted = self
            .fields
            .iter()
            .find(|wanted| wanted.id == *field)
            .ok_or(Rejection::new("a `field` is not one of the listed ids"))?;
        let found = self
            .said
            .iter()
            .rev()
            .find_map(|text| Some((text, find_quote(text, quote)?)));
        let (text, quote) =
            found.ok_or_else(|| Rejection(format!("the quote for `{field}` is not the user's exact words")))?;
        let is_unsettled = |phrase: &crate::phrase::Phrase| {
            (phrase.text.contains(quote) || quote.contains(&phrase.text))
                && (phrase.has(Cue::Undecided) || phrase.has(Cue::AsksBack))
        };
        if Message::new(text).phrases.iter().any(is_unsettled) {
            return Err(Rejection(format!(
                "the user has not decided on `{field}`: leave it out"
            )));
        }
        Ok((wanted, quote))
    }
}

impl Task for Extraction<'_> {
    const PROMPT: &'static Prompt = &Prompt {
        task: "extract",
        purpose: Purpose::Helper,
        system: include_str!("../../prompts/extract.liquid"),
        request: include_str!("../../prompts/extract.request.liquid"),
    };
    type Proposal = Values;
    type Answer = Facts;

    fn variables(&self) -> Value {
        let describe = |field: &&Field| json!({"id": field.id, "label": field.label, "ask": field.ask});
        let earlier = self.said.split_last().map_or(&[][..], |(_, earlier)| earlier);
        json!({"document_type": self.listener.profile.name, "fields": self.fields.iter().map(describe).collect::<Vec<_>>(), "earlier": earlier})
    }

    fn validate(&self, Values { values }: Values) -> Result<Facts, Rejection> {
        let located = values
            .iter()
            .map(|value| self.locate(value))
            .collect::<Result<Vec<_>, _>>()?;
        let (mut facts, profile) = (self.facts.clone(), self.listener.profile);
        for field in &self.fields {
            let quotes: Vec<_> = located
                .iter()
                .filter(|(own, _)| own.id == field.id)
                .map(|(_, quote)| *quote)
                .collect();
            let text = quotes.join(", ");
            let is_vague = field.kind.is_worded()
                && field.kind != Kind::Workplace
                && !Message::new(&text).words().iter().any(|word| {
                    is_specific(profile, word) || word.class == sufler_lang::Class::Verb && field.kind == Kind::Licence
                });
            if quotes.is_empty() || is_vague {
                continue;
            }
            self.listener.take_quote(field, &text, &mut facts);
            // Words that give no term can't both be another field's value and stand in for this one.
            let is_borrowed = |quote: &str| {
                profile.fields.iter().any(|other| {
                    other.id != field.id
                        && !other.kind.is_worded()
                        && other.kind != Kind::Parties
                        && self.facts.quotes(other).contains(&quote)
                })
            };
            facts
                .notes
                .retain(|note| note.field.as_ref() != Some(&field.id) || !is_borrowed(&note.quote));
        }
        Ok(facts)
    }

    fn fallback(self) -> Facts {
        self.facts.clone()
    }
}
