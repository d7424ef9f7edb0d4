//! A model reads a message into operations on the deal. Code checks the evidence of each, and not its wording.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use sufler_domain::{Prompt, Purpose, Rejection, Task, message};
use sufler_lang::words;

use super::{evidence, find_quote};
use crate::{
    MESSAGES,
    assemble::party_name,
    deal::{Deal, Operation, Slot, Unplaced},
    parties::{Detail, Party, Side},
    reader::{self, Context, Heard, joined, named, party_from, removal_of_clause, removal_of_section, values},
    term::{Term, Topic, ValueType, record_kind},
    value::Value,
};

/// Code turns these into the price and the heading, so no clause names them.
const ALWAYS_OFFERED: [&str; 7] = ["price", "per", "rate_per", "receipt", "number", "date", "city"];

pub(crate) struct Extraction<'a> {
    pub(crate) context: Context<'a>,
    pub(crate) text: &'a str,
    /// All the user's messages, and never the questions.
    pub(crate) said: Vec<&'a str>,
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Proposal {
    operations: Vec<Proposed>,
}

#[derive(Deserialize, JsonSchema)]
struct Proposed {
    action: Action,
    term: Option<String>,
    record: Option<u32>,
    value: Option<String>,
    quote: String,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[rustfmt::skip]
enum Action {
    Set, Remove, Party, User, Detail, Unplaced, Undecided, Settle, Omit, Restore, Order, Ignore,
}

/// A proposal as far as it has been checked.
struct Progress {
    deal: Deal,
    heard: Heard,
    /// The id that each new record gets, by its kind and the model's number for it.
    new_records: HashMap<(String, u32), u32>,
}

impl Task for Extraction<'_> {
    const PROMPT: &'static Prompt = &Prompt {
        task: "extract",
        purpose: Purpose::Helper,
        system: include_str!("../../prompts/extract.liquid"),
        request: include_str!("../../prompts/extract.request.liquid"),
    };
    type Proposal = Proposal;
    type Answer = Option<Heard>;

    fn variables(&self) -> serde_json::Value {
        let Context {
            profile,
            deal,
            contract,
            ..
        } = self.context;
        let is_offered = |term: &&Term| {
            let is_own = profile.term_for(&term.id).is_some_and(|own| own.id == term.id);
            is_own
                && (record_kind(&term.id).is_some()
                    || profile.uses(&term.id)
                    || ALWAYS_OFFERED.contains(&term.id.as_str())
                    || term.id == "price_source")
        };
        let terms = profile.all_terms().filter(is_offered).map(|term| {
            let choices: Vec<String> = term
                .choices
                .iter()
                .map(|(id, phrase)| format!("{id} ({phrase})"))
                .collect();
            json!({"id": term.id, "label": term.label, "type": term.value_type, "choices": choices})
        });
        let values = deal
            .stated()
            .into_iter()
            .map(|(slot, stated)| json!({"term": slot.term, "record": slot.record, "value": stated.value.in_short()}));
        let parties = deal.parties.named.iter().enumerate().map(|(index, party)| {
            json!({"name": party_name(party).text(), "side": deal.parties.side_of(index).map_or("unknown", Side::id), "is_user": party.is_user})
        });
        let placed = contract.iter().flat_map(|contract| &contract.clauses);
        let clauses = placed.map(|clause| json!({"number": clause.number, "section": clause.section.id, "start": clause.written.line.text().chars().take(70).collect::<String>()}));
        let asked = self.context.asked.iter().filter_map(|id| Some(&profile.field(id)?.ask));
        json!({
            "document_type": profile.name,
            "provider": profile.role(Side::Provider).name,
            "client": profile.role(Side::Client).name,
            "terms": terms.collect::<Vec<_>>(),
            "today": self.context.today,
            "parties": parties.collect::<Vec<_>>(),
            "user_side": deal.parties.side_of_user(),
            "values": values.collect::<Vec<_>>(),
            "unplaced": deal.unplaced.iter().map(|unplaced| &unplaced.words).collect::<Vec<_>>(),
            "clauses": clauses.collect::<Vec<_>>(),
            "sections": profile.sections.iter().filter(|section| !section.mandatory).map(|section| &section.id).collect::<Vec<_>>(),
            "asked": asked.collect::<Vec<_>>(),
            "earlier": self.said.iter().take_while(|text| **text != self.text).collect::<Vec<_>>(),
            "text": self.text,
        })
    }

    fn validate(&self, Proposal { operations }: Proposal) -> Result<Option<Heard>, Rejection> {
        let mut progress = Progress {
            deal: self.context.deal.clone(),
            heard: Heard::default(),
            new_records: HashMap::new(),
        };
        let mut quotes = Vec::new();
        for proposed in &operations {
            let quote = [self.text]
                .iter()
                .chain(&self.said)
                .find_map(|text| find_quote(text, &proposed.quote));
            let quote = quote.ok_or(Rejection::new(
                "each `quote` must be one unbroken stretch of the user's exact words",
            ))?;
            for operation in self.check(proposed, quote, &mut progress)? {
                progress.deal.apply(operation.clone(), self.context.profile);
                progress.heard.operations.push(operation);
            }
            quotes.extend(words(quote));
        }
        // A figure that the model has neither used nor called idle is still the user's.
        for clause in self
            .text
            .split([';', '\n'])
            .flat_map(|line| line.split(", "))
            .flat_map(|piece| piece.split(". "))
        {
            let is_lost = |word: &sufler_lang::Word| {
                word.form.starts_with(|letter: char| letter.is_ascii_digit())
                    && quotes.iter().all(|own| own.form != word.form)
            };
            if !operations.is_empty() && words(clause).iter().any(is_lost) {
                progress
                    .heard
                    .operations
                    .push(Operation::Leave(Unplaced::new(clause.trim(), Topic::Misc)));
            }
        }
        // A model that finds nothing has no say: code's reader still names whatever it can't place.
        Ok(Some(progress.heard).filter(|_| !operations.is_empty()))
    }

    fn fallback(self) -> Option<Heard> {
        None
    }
}

impl Extraction<'_> {
    fn check(&self, proposed: &Proposed, quote: &str, progress: &mut Progress) -> Result<Vec<Operation>, Rejection> {
        let term = proposed.term.as_deref().unwrap_or_default();
        let value = proposed.value.as_deref().unwrap_or_default().trim();
        let unknown = |what: &str| Rejection(format!("for «{quote}», `{what}` is not one of those listed"));
        let topic: Topic = named(term).unwrap_or_default();
        let operation = match proposed.action {
            Action::Set => return self.check_value(proposed, quote, progress),
            Action::Party | Action::User | Action::Detail => return self.check_party(proposed, quote, progress),
            Action::Remove => match proposed.record {
                Some(id) if term.is_empty() || record_kind(term).is_none() => Operation::RemoveRecord(id),
                record => Operation::Unset(Slot {
                    record,
                    term: term.to_owned(),
                }),
            },
            Action::Unplaced => Operation::Leave(Unplaced {
                is_answer: topic != Topic::Parties && self.context.asks_about(topic),
                ..Unplaced::new(quote, topic)
            }),
            Action::Settle => {
                let settled = progress.deal.unplaced.iter().find(|unplaced| unplaced.words == value);
                Operation::Settle(settled.ok_or_else(|| unknown("value"))?.words.clone())
            }
            Action::Omit => {
                let contract = self.context.contract.ok_or_else(|| unknown("value"))?;
                let section = self.context.profile.sections.iter().find(|section| section.id == value);
                let removal = match (contract.clause(value), section) {
                    (Some(clause), _) => removal_of_clause(clause),
                    (_, Some(section)) => removal_of_section(section, contract),
                    _ => Err(message!(MESSAGES, "removal_not_found")),
                };
                return Ok(removal
                    .map_err(|remark| progress.heard.remarks.push(remark))
                    .unwrap_or_default());
            }
            Action::Restore => {
                let section = self.context.profile.sections.iter().find(|section| section.id == value);
                Operation::Restore(section.ok_or_else(|| unknown("value"))?.id.clone())
            }
            Action::Undecided => {
                progress.heard.undecided.push(topic);
                return Ok(Vec::new());
            }
            Action::Order => {
                progress
                    .heard
                    .orders
                    .push(named::<reader::Order>(value).ok_or_else(|| unknown("value"))?);
                return Ok(Vec::new());
            }
            Action::Ignore => return Ok(Vec::new()),
        };
        Ok(vec![operation])
    }

    fn check_value(
        &self,
        proposed: &Proposed,
        quote: &str,
        progress: &mut Progress,
    ) -> Result<Vec<Operation>, Rejection> {
        let id = proposed.term.as_deref().unwrap_or_default();
        let text = proposed.value.as_deref().unwrap_or_default().trim();
        let term = self
            .context
            .profile
            .term_for(id)
            .ok_or(Rejection::new("a `term` is not one of those listed"))?;
        let record = record_kind(&term.id).map(|kind| {
            let number = proposed.record.unwrap_or_default();
            let next = progress.deal.next_record_id().max(self.context.deal.next_record_id());
            match self.context.deal.record(number).filter(|old| old.kind == kind) {
                Some(old) => old.id,
                None => *progress.new_records.entry((kind.to_owned(), number)).or_insert(next),
            }
        });
        let slot = Slot {
            record,
            term: term.id.clone(),
        };
        let today = self.context.today;
        let is_side = term.value_type == ValueType::Side && ["provider", "client", "we", "they"].contains(&text);
        let value = if is_side || term.choices.contains_key(text) {
            Some(Value::choice(text))
        } else if term.value_type.is_worded() {
            Some(Value::Words(text.trim_end_matches('.').to_owned())).filter(|_| !text.is_empty())
        } else {
            values::parse(
                text,
                term,
                values::Setting {
                    today,
                    earliest: today,
                    old: None,
                },
            )
        };
        let value = value.ok_or_else(|| Rejection(format!("the value of `{}` doesn't fit its type", term.id)))?;
        let old = self.context.deal.get(&slot).map(|old| &old.value);
        let is_described = value.text().is_none_or(|text| {
            term.value_type == ValueType::Unit && text.chars().count() < 20
                || evidence::describes(&self.said.join("\n"), text)
        });
        if !is_described || !evidence::shows(quote, &value, old, today) {
            return Err(Rejection(format!(
                "the value of `{}` is not in its quote «{quote}»; give what was said, and compute nothing",
                term.id
            )));
        }
        Ok(vec![Operation::Set(slot, self.context.stated(value, quote))])
    }

    fn check_party(
        &self,
        proposed: &Proposed,
        quote: &str,
        progress: &mut Progress,
    ) -> Result<Vec<Operation>, Rejection> {
        let term = proposed.term.as_deref().unwrap_or_default();
        let text = proposed.value.as_deref().unwrap_or_default().trim();
        let parties = &progress.deal.parties;
        let (side, detail) = term.split_once('.').unwrap_or((term, ""));
        let side: Option<Side> = named(side);
        if proposed.action == Action::User {
            let side = side.ok_or(Rejection::new("the `term` of `user` must be provider or client"))?;
            let own = parties.index_of(side).map(|index| {
                Operation::PutParty(
                    index,
                    Party {
                        is_user: true,
                        ..parties.named[index].clone()
                    },
                )
            });
            return Ok([Operation::SetUserSide(side)].into_iter().chain(own).collect());
        }
        let mut party = if proposed.action == Action::Party {
            party_from(text)
        } else {
            Party::default()
        };
        let said = self.said.join("\n");
        if proposed.action == Action::Party {
            party.quote = quote.to_owned();
        } else {
            let detail: Detail = named(detail)
                .filter(|_| side.is_some())
                .ok_or(Rejection::new("the `term` of a detail is such as client.inn"))?;
            let is_number = text.chars().all(|letter| letter.is_ascii_digit());
            if is_number && !said.replace(' ', "").contains(text) || !is_number && !evidence::describes(&said, text) {
                return Err(Rejection(format!("the detail for «{quote}» is not the user's")));
            }
            if !detail.is_valid(text) {
                let words = format!("{} {text}", detail.label());
                progress
                    .heard
                    .remarks
                    .push(message!(MESSAGES, "detail_invalid", detail = words));
                return Ok(vec![Operation::Leave(Unplaced::new(&words, Topic::Parties))]);
            }
            party.details.insert(detail, text.to_owned());
        }
        let is_said = |name: &String| {
            words(name)
                .iter()
                .all(|word| word.form.chars().count() < 3 || evidence::describes(&said, &word.form))
        };
        if !party.name.iter().all(is_said) {
            return Err(Rejection(format!("the name for «{quote}» is not the user's")));
        }
        party.side = side;
        let by_name = parties.named.iter().position(|known| known.has_name_of(&party));
        let vacant = Some(parties.named.len()).filter(|count| *count < 2);
        match by_name.or(side.and_then(|side| parties.index_of(side))).or(vacant) {
            Some(index) => Ok(vec![Operation::PutParty(index, joined(parties, index, party))]),
            None => Ok(vec![Operation::Leave(Unplaced::new(quote, Topic::Parties))]),
        }
    }
}
