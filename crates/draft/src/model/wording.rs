//! A model words the question that code has chosen.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use sufler_domain::{Call, Prompt, Purpose, Rejection, Task};
use sufler_lang::{Language, language_of, words};

use super::{check_facts, find_quote};
use crate::{
    deal::Deal,
    profile::{Field, Kind, Profile},
};

const MOST_CHARS: usize = 600;

const PROMPT: Prompt = Prompt {
    task: "question",
    purpose: Purpose::Reply,
    system: include_str!("../../prompts/question.liquid"),
    request: include_str!("../../prompts/question.request.liquid"),
};

pub(crate) struct Wording<'a> {
    pub(crate) profile: &'a Profile,
    pub(crate) fields: &'a [&'a Field],
    pub(crate) deal: &'a Deal,
    pub(crate) said: String,
    pub(crate) language: Language,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Question {
    question: String,
    covers: Vec<Covered>,
}

#[derive(Deserialize, JsonSchema)]
struct Covered {
    field: String,
    /// The part of the question that asks for it.
    words: String,
}

pub(crate) fn sample_variables() -> Value {
    json!({"language": "Russian", "document_type": "договор", "missing": [{"id": "…", "label": "…", "ask": "…"}], "settled": ["…"]})
}

/// The prompt of a reply that asks nothing, and so is code's alone.
pub(crate) fn unsent_reply() -> Call {
    Call::new(
        &PROMPT,
        json!({"language": "Russian", "document_type": "договор", "missing": [], "settled": []}),
    )
}

impl Task for Wording<'_> {
    const PROMPT: &'static Prompt = &PROMPT;
    type Proposal = Question;
    type Answer = Option<String>;

    fn variables(&self) -> Value {
        let settled = self
            .profile
            .fields
            .iter()
            .filter(|field| self.deal.covers(field, self.profile))
            .map(|field| &field.label);
        json!({
            "language": self.language.say("Russian", "English"),
            "document_type": self.profile.name,
            "missing": self.fields.iter().map(|field| json!({"id": field.id, "label": field.label, "ask": field.ask})).collect::<Vec<_>>(),
            "settled": settled.collect::<Vec<_>>(),
        })
    }

    fn validate(&self, Question { question, covers }: Question) -> Result<Option<String>, Rejection> {
        let question = question.trim();
        if question.chars().count() > MOST_CHARS
            || language_of(question) != Some(self.language)
            || question.contains("://")
        {
            return Err(Rejection(format!(
                "the question must be in {}, with no link, and under {MOST_CHARS} characters",
                self.language.say("Russian", "English")
            )));
        }
        if covers
            .iter()
            .any(|covered| self.fields.iter().all(|field| field.id != covered.field))
        {
            return Err(Rejection::new(
                "it asks about a field that is not among the missing ones",
            ));
        }
        let mut parts = Vec::new();
        for field in self.fields {
            let part = covers
                .iter()
                .filter(|covered| covered.field == field.id)
                .find_map(|covered| find_quote(question, &covered.words));
            let part = part.filter(|part| !parts.contains(part));
            parts.push(
                part.ok_or_else(|| Rejection(format!("no words of the question are shown to ask for `{}`", field.id)))?,
            );
        }
        let (own, said) = (words(question), words(&self.said));
        let is_of = |field: &Field, word: &sufler_lang::Word| {
            let mut terms = self.profile.all_terms();
            terms.any(|term| self.profile.settles(&term.id, field) && term.words.hold(word))
        };
        let is_foreign = |field: &&Field| {
            let is_marked = matches!(field.kind, Kind::Liability | Kind::Termination);
            is_marked
                && self.fields.iter().all(|asked| asked.id != field.id)
                && own
                    .iter()
                    .any(|word| is_of(field, word) && !said.iter().any(|said| said.resembles(word)))
        };
        if let Some(field) = self.profile.fields.iter().find(is_foreign) {
            return Err(Rejection(format!(
                "it asks about `{}`, which is not to be asked now",
                field.id
            )));
        }
        let terms = self
            .profile
            .roles
            .iter()
            .map(|role| role.name.as_str())
            .chain(self.fields.iter().map(|field| field.ask.as_str()));
        check_facts(question, &self.said, &terms.collect::<Vec<_>>().join(" "))?;
        Ok(Some(question.into()))
    }

    fn fallback(self) -> Option<String> {
        None
    }
}
