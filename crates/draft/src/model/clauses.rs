//! A model writes clauses for the conditions that the library has none for.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use sufler_domain::{Prompt, Purpose, Rejection, Task};
use sufler_lang::{Language, Thesaurus, Unit, amounts, language_of, spoken_amounts, words};

use super::check_facts;
use crate::{
    assemble::Source,
    catalog::FALLBACK,
    deal::{Operation, OwnClause},
    ledger::OpenItem,
    reader::Context,
    term::Topic,
};

const MOST_CLAUSES: usize = 6;
const MOST_CHARS: usize = 900;

pub(crate) struct Clauses<'a> {
    context: Context<'a>,
    conditions: Vec<OpenItem>,
    said: Vec<&'a str>,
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
    /// The id of the section that it belongs in.
    section: Option<String>,
    /// The number of a standard clause on the same subject.
    replaces: Option<String>,
}

impl<'a> Clauses<'a> {
    /// `is_first` says that the contract is being written for the first time.
    pub(crate) fn new(
        context: Context<'a>,
        mut conditions: Vec<OpenItem>,
        said: Vec<&'a str>,
        is_first: bool,
    ) -> Option<Self> {
        // A deal of no known type has only a frame in the library, so its substance is a condition too.
        let subject = context
            .deal
            .records("item")
            .find_map(|item| item.cells.get("item.name"));
        conditions.extend(
            subject
                .filter(|_| is_first && context.profile.id == FALLBACK)
                .map(|subject| OpenItem {
                    words: vec![subject.quote.clone()],
                    question: None,
                    guesses: Vec::new(),
                    dismissal: Vec::new(),
                }),
        );
        (!conditions.is_empty()).then_some(Self {
            context,
            conditions,
            said,
        })
    }

    fn check(&self, quote: &str, clauses: &[String]) -> Result<(), Rejection> {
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
            .context
            .profile
            .roles
            .iter()
            .map(|role| role.name.as_str())
            .collect::<Vec<_>>()
            .join(" ");
        check_facts(
            &text,
            &self.said.join("\n"),
            &format!("{roles} Договор Стороны Российская Федерация"),
        )?;
        let (own, said) = (words(&text), words(quote));
        let written = spoken_amounts(&text, &own);
        let is_lost = |amount: &sufler_lang::Amount| {
            (amount.unit != Unit::Other || amount.value > 1.0)
                && !written
                    .iter()
                    .any(|own| own.agrees_with(amount) || own.value == amount.value)
        };
        if let Some(lost) = amounts(quote, &said).into_iter().find(is_lost) {
            return Err(Rejection(format!(
                "the clauses for «{}» leave out its figure {}",
                quote, lost.value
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
            return Err(Rejection(format!("the clauses for «{}» share no word with it", quote)));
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
    type Answer = Vec<Operation>;

    fn variables(&self) -> Value {
        let Context {
            profile,
            deal,
            contract,
            ..
        } = self.context;
        let parties = profile.sides().map(|side| {
            let is_user = deal.parties.side_of_user() == Some(side);
            json!({"role": profile.role(side).name, "quote": deal.parties.on(side).map(|party| &party.quote), "is_user": is_user})
        });
        let placed = contract.iter().flat_map(|contract| &contract.clauses);
        let clauses = placed.map(
            |clause| json!({"number": clause.number, "section": clause.section.id, "text": clause.written.line.text()}),
        );
        json!({
            "document_type": profile.name,
            "parties": parties,
            "clauses": clauses.collect::<Vec<_>>(),
            "said": self.said,
            "conditions": self.conditions.iter().map(|item| item.words.join(", ")).collect::<Vec<_>>(),
        })
    }

    fn validate(&self, Written { clauses }: Written) -> Result<Vec<Operation>, Rejection> {
        if clauses
            .iter()
            .any(|clause| !(1..=self.conditions.len()).contains(&clause.condition))
        {
            return Err(Rejection::new(
                "a clause's `condition` is not one of the listed numbers",
            ));
        }
        let mut operations = Vec::new();
        for (number, item) in (1..).zip(&self.conditions) {
            let own: Vec<&Clause> = clauses.iter().filter(|clause| clause.condition == number).collect();
            if own.is_empty() {
                continue;
            }
            let quote = item.words.join(", ");
            self.check(
                &quote,
                &own.iter()
                    .map(|clause| clause.text.trim().to_owned())
                    .collect::<Vec<_>>(),
            )?;
            let answered = self
                .context
                .deal
                .unplaced
                .iter()
                .find(|unplaced| unplaced.words == quote && unplaced.is_answer);
            operations.extend(item.dismissal.iter().cloned());
            for clause in own {
                // Only a clause that says nothing of the user's may be replaced.
                let replaced = clause
                    .replaces
                    .as_ref()
                    .and_then(|number| self.context.contract?.clause(number));
                let replaced =
                    replaced.filter(|old| old.written.expressed.is_empty() && matches!(old.source, Source::Clause(..)));
                operations.extend(replaced.map(|old| Operation::Omit(old.source.key())));
                operations.push(Operation::AddClause(OwnClause {
                    text: clause.text.trim().to_owned(),
                    quote: quote.clone(),
                    section: replaced.map(|old| old.section.id.clone()).or(clause.section.clone()),
                    topic: answered.map_or(Topic::Misc, |unplaced| unplaced.topic),
                    is_by_model: true,
                }));
            }
        }
        Ok(operations)
    }

    fn fallback(self) -> Vec<Operation> {
        Vec::new()
    }
}
