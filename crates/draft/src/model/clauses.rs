//! A model writes clauses for the conditions that the library has none for.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use sufler_domain::{Prompt, Purpose, Rejection, Task};
use sufler_lang::{Language, Thesaurus, Unit, amounts, language_of, spoken_amounts, words};

use super::check_facts;
use crate::{
    catalog::FALLBACK,
    facts::{Facts, Note},
    profile::Profile,
};

const MOST_CLAUSES: usize = 6;
const MOST_CHARS: usize = 900;

pub(crate) struct Clauses<'a> {
    profile: &'a Profile,
    facts: &'a Facts,
    /// Those that have no clauses yet.
    notes: Vec<Note>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Written {
    clauses: Vec<Clause>,
}

#[derive(Deserialize, JsonSchema)]
struct Clause {
    /// The number of the condition that it is written for.
    condition: usize,
    text: String,
}

impl<'a> Clauses<'a> {
    pub(crate) fn new(profile: &'a Profile, facts: &'a Facts) -> Option<Self> {
        let mut notes: Vec<_> = facts
            .notes
            .iter()
            .filter(|note| note.clauses.is_empty())
            .cloned()
            .collect();
        // A deal of no known type has only a frame in the library, so its substance is a condition too.
        let substance = facts
            .terms
            .get("subject")
            .filter(|subject| profile.id == FALLBACK && facts.notes.iter().all(|note| note.quote != subject.quote));
        notes.extend(substance.map(|subject| Note::new(profile.field("subject"), &subject.quote)));
        (!notes.is_empty()).then_some(Self { profile, facts, notes })
    }

    fn everything_said(&self) -> String {
        let quotes = self.profile.fields.iter().flat_map(|field| self.facts.quotes(field));
        quotes
            .chain(self.notes.iter().map(|note| note.quote.as_str()))
            .collect::<Vec<_>>()
            .join("\n")
    }

    fn check(&self, note: &Note, clauses: &[String]) -> Result<(), Rejection> {
        let text = clauses.join("\n");
        if clauses.len() > MOST_CLAUSES
            || clauses
                .iter()
                .any(|clause| clause.chars().count() > MOST_CHARS || language_of(clause) != Some(Language::Russian))
        {
            return Err(Rejection(format!(
                "a condition gets at most {MOST_CLAUSES} clauses, in Russian, of under {MOST_CHARS} characters"
            )));
        }
        let roles = self
            .profile
            .roles
            .iter()
            .map(|role| role.name.as_str())
            .collect::<Vec<_>>()
            .join(" ");
        check_facts(
            &text,
            &self.everything_said(),
            &format!("{roles} Договор Стороны Российская Федерация"),
        )?;
        let (own, said) = (words(&text), words(&note.quote));
        let written = spoken_amounts(&text, &own);
        let is_lost = |amount: &sufler_lang::Amount| {
            (amount.unit != Unit::Other || amount.value > 1.0)
                && !written
                    .iter()
                    .any(|own| own.agrees_with(amount) || own.value == amount.value)
        };
        if let Some(lost) = amounts(&note.quote, &said).into_iter().find(is_lost) {
            return Err(Rejection(format!(
                "the clauses for «{}» leave out its figure {}",
                note.quote, lost.value
            )));
        }
        let is_echoed = |word: &sufler_lang::Word| {
            let synonyms = Thesaurus::general()
                .at(std::slice::from_ref(word))
                .flat_map(|(_, synonym)| &synonym.words);
            synonyms
                .chain([word])
                .any(|meant| meant.is_subject() && own.iter().any(|own| own.is_kin_of(meant)))
        };
        let telling: Vec<_> = said.iter().filter(|word| word.is_subject()).collect();
        if telling.len() >= 3 && written.is_empty() && !telling.into_iter().any(is_echoed) {
            return Err(Rejection(format!(
                "the clauses for «{}» share no word with it",
                note.quote
            )));
        }
        Ok(())
    }
}

impl Task for Clauses<'_> {
    const PROMPT: &'static Prompt = &Prompt {
        task: "clauses",
        purpose: Purpose::Helper,
        system: include_str!("../../prompts/clauses.liquid"),
        request: include_str!("../../prompts/clauses.request.liquid"),
    };
    type Proposal = Written;
    type Answer = Facts;

    fn variables(&self) -> Value {
        let party = |role: usize| {
            let is_user = self.facts.parties.user_role() == Some(role);
            json!({"role": self.profile.roles[role].name, "quote": self.facts.parties.in_role(role).map(|party| &party.quote), "is_user": is_user})
        };
        json!({"document_type": self.profile.name, "parties": [party(0), party(1)], "conditions": self.notes.iter().map(|note| &note.quote).collect::<Vec<_>>()})
    }

    fn validate(&self, Written { clauses }: Written) -> Result<Facts, Rejection> {
        if clauses
            .iter()
            .any(|clause| !(1..=self.notes.len()).contains(&clause.condition))
        {
            return Err(Rejection::new(
                "a clause's `condition` is not one of the listed numbers",
            ));
        }
        let mut facts = self.facts.clone();
        for (number, note) in (1..).zip(&self.notes) {
            let own: Vec<String> = clauses
                .iter()
                .filter(|clause| clause.condition == number)
                .map(|clause| clause.text.trim().into())
                .collect();
            if own.is_empty() {
                continue;
            }
            self.check(note, &own)?;
            match facts.notes.iter_mut().find(|known| known.quote == note.quote) {
                Some(known) => known.clauses = own,
                None => facts.notes.push(Note {
                    clauses: own,
                    ..note.clone()
                }),
            }
        }
        Ok(facts)
    }

    fn fallback(self) -> Facts {
        self.facts.clone()
    }
}
