//! Reading the state that Sufler 0.2 and earlier stored, where a deal was flat and its figures were already text.
//!
//! A figure is read back from that text, which was always written one way. One that can't be stays as text, which any
//! clause can print. A clause that the old contract held in the user's words stays in it.

use std::collections::{BTreeMap, BTreeSet};

use jiff::civil::Date;
use serde::Deserialize;
use sufler_lang::capitalised;

use crate::{
    Style,
    assemble::{Source, assemble},
    catalog::Catalog,
    deal::{Deal, Operation, OwnClause, Slot, Stated, Unplaced},
    parties::{Detail, Party, Status},
    profile::Profile,
    reader::values::{self, Setting},
    state::{Said, State},
    term::Topic,
    value::Value,
    vocabulary::WORDS,
};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct OldState {
    opening: Vec<String>,
    facts: OldFacts,
    earlier: Option<OldFacts>,
    unclaimed: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct OldFacts {
    title: Option<String>,
    parties: OldParties,
    terms: BTreeMap<String, OldTerm>,
    notes: Vec<OldNote>,
    removed: BTreeSet<String>,
    added: BTreeSet<String>,
    reworded: BTreeMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct OldParties {
    named: Vec<OldParty>,
    /// It is positive if the user has the first role, and negative if the second. So is a party's `leans`.
    user_leans: f32,
    mutual: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct OldParty {
    status: Option<Status>,
    form: Option<String>,
    name: Option<String>,
    is_user: Option<bool>,
    leans: f32,
    details: BTreeMap<Detail, String>,
    quote: String,
}

#[derive(Deserialize)]
struct OldTerm {
    value: Value,
    quote: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct OldNote {
    field: Option<String>,
    quote: String,
    section: Option<String>,
    settles: bool,
    clauses: Vec<String>,
}

/// The ids of the records that a flat deal becomes.
const ITEM: u32 = 1;
const ADVANCE: u32 = 2;
const PAYMENT: u32 = 3;
const PENALTY: u32 = 4;
const FINE: u32 = 5;
const EXIT: u32 = 6;

pub(crate) fn is_needed(state: &serde_json::Value) -> bool {
    state.get("facts").is_some()
}

/// `state` has the fields that have kept their names.
pub(crate) fn upgrade(old: OldState, state: &mut State, catalog: &Catalog, today: Date) {
    let answers = state
        .qa_context
        .iter()
        .filter_map(|exchange| Some((exchange.answer.clone()?, exchange.fields.clone())));
    for (text, asked) in old.opening.into_iter().map(|text| (text, Vec::new())).chain(answers) {
        if state.said.iter().all(|said| said.text != text) {
            state.said.push(Said { text, asked });
        }
    }
    let Some(profile) = state.document_type.as_ref().and_then(|id| catalog.profile(id)) else {
        return;
    };
    state.deal = deal_of(old.facts, profile, today);
    state
        .deal
        .unplaced
        .extend(old.unclaimed.map(|details| Unplaced::new(&details, Topic::Parties)));
    state.earlier = old.earlier.map(|facts| (deal_of(facts, profile, today), None));
}

fn deal_of(facts: OldFacts, profile: &Profile, today: Date) -> Deal {
    let mut deal = Deal {
        title: facts.title,
        removed: facts.removed,
        added: facts.added,
        ..Deal::default()
    };
    add_parties(facts.parties, profile, &mut deal);
    for (name, term) in &facts.terms {
        for (slot, value) in converted(name, &facts.terms, profile, &deal, today) {
            deal.apply(Operation::Set(slot, stated(value, &term.quote)), profile);
        }
    }
    for note in facts.notes {
        let field = note.field.as_ref().and_then(|id| profile.field(id));
        let of_field = profile
            .sections
            .iter()
            .find(|section| note.field.as_ref().is_some_and(|id| section.fields.contains(id)));
        let is_by_model = !note.clauses.is_empty();
        let as_said = match field {
            None if note.quote.starts_with(char::is_uppercase) => format!("{}.", note.quote),
            _ => WORDS.phrase("also_agreed", &note.quote),
        };
        for text in if is_by_model { note.clauses } else { vec![as_said] } {
            deal.own_clauses.push(OwnClause {
                text,
                quote: note.quote.clone(),
                section: of_field.map(|section| section.id.clone()).or(note.section.clone()),
                topic: field
                    .filter(|_| note.settles)
                    .map_or(Topic::Misc, |field| profile.topic_of(field)),
                is_by_model,
            });
        }
    }
    // A clause that the user reworded may now be written for a record, or be gone from the library.
    let contract = assemble(profile, &deal, Style::Formal, today);
    for (id, text) in facts.reworded {
        let placed = contract
            .clauses
            .iter()
            .find(|placed| matches!(placed.source, Source::Clause(clause, _) if clause.id == id));
        let operation = match placed {
            Some(placed) => Operation::Reword(placed.source.key(), stated(Value::Words(text.clone()), &text)),
            None => Operation::AddClause(OwnClause {
                text: format!("{}.", capitalised(&text)),
                quote: text,
                section: None,
                topic: Topic::Misc,
                is_by_model: false,
            }),
        };
        deal.apply(operation, profile);
    }
    deal
}

fn stated(value: Value, quote: &str) -> Stated {
    Stated {
        value,
        quote: quote.to_owned(),
        message: 0,
    }
}

fn add_parties(old: OldParties, profile: &Profile, deal: &mut Deal) {
    let is = |wanted: bool| old.named.iter().position(|party| party.is_user == Some(wanted));
    let user = is(true).or(is(false).map(|other| 1 - other));
    let leans = |index: usize| old.named.get(index).map_or(0.0, |party| party.leans);
    let order = leans(0) - leans(1) + user.map_or(0.0, |user| if user == 0 { old.user_leans } else { -old.user_leans });
    let has_roles = order != 0.0 || old.named.len() == 2;
    for (index, party) in old.named.into_iter().take(2).enumerate() {
        let role = if order < 0.0 { 1 - index } else { index };
        deal.parties.named.push(Party {
            side: has_roles.then_some(profile.sides()[role]),
            is_user: user == Some(index),
            status: party.status,
            form: party.form,
            name: party.name,
            details: party.details,
            quote: party.quote,
        });
    }
    deal.parties.user_side = (old.user_leans != 0.0).then_some(profile.sides()[usize::from(old.user_leans < 0.0)]);
    if old.mutual {
        deal.terms.insert("mutual".to_owned(), stated(Value::yes(), ""));
    }
}

/// Gives the values that one old term becomes.
fn converted(
    name: &str,
    all: &BTreeMap<String, OldTerm>,
    profile: &Profile,
    deal: &Deal,
    today: Date,
) -> Vec<(Slot, Value)> {
    let value = &all[name].value;
    let typed = |term: &str| {
        let setting = Setting {
            today,
            earliest: today,
            old: None,
        };
        let figure = value
            .text()
            .filter(|_| matches!(value, Value::Text(_)))
            .map(|text| split_figure(text).0);
        figure
            .and_then(|figure| values::parse(figure, profile.term(term)?, setting))
            .unwrap_or(value.clone())
    };
    let cell = |record: u32, term: &str| (Slot::within(record, term), typed(term));
    let choice = |record: u32, term: &str, id: &str| (Slot::within(record, term), Value::choice(id));
    let period = |term: &str, phrase: &str| {
        let choices = profile.term(term).into_iter().flat_map(|term| &term.choices);
        choices
            .into_iter()
            .find(|(_, own)| *own == phrase)
            .map(|(id, _)| Value::choice(id))
    };
    let text = value.text().unwrap_or_default();
    match name {
        _ if profile.subject_field().is_some_and(|field| field.id == name) => {
            vec![(Slot::within(ITEM, "item.name"), value.clone())]
        }
        "price" => {
            let unit = all
                .get("price_unit")
                .and_then(|unit| unit.value.text())
                .unwrap_or_default();
            let rest = format!("{} {unit}", split_figure(text).1);
            let rest = rest.trim();
            match (typed("price"), period("per", rest), rest.split_once(' ')) {
                (sum @ Value::Money(_), None, _) if rest.is_empty() => vec![(Slot::of("price"), sum)],
                (sum @ Value::Money(_), Some(per), _) => vec![(Slot::of("price"), sum), (Slot::of("per"), per)],
                (sum @ Value::Money(_), _, Some(("за", unit))) if !unit.contains([';', ',']) => {
                    let unit = Value::Text(unit.trim_start_matches("1 ").trim_start_matches("1\u{a0}").to_owned());
                    vec![
                        (Slot::within(ITEM, "item.price"), sum),
                        (Slot::within(ITEM, "item.unit"), unit),
                    ]
                }
                _ => {
                    let pricing = all
                        .get("pricing")
                        .map(|pricing| (Slot::of("pricing"), pricing.value.clone()));
                    let whole = format!("{text} {unit}").trim().to_owned();
                    let whole = if matches!(value, Value::Words(_)) {
                        Value::Words(whole)
                    } else {
                        Value::Text(whole)
                    };
                    [(Slot::of("price"), whole)].into_iter().chain(pricing).collect()
                }
            }
        }
        "pricing" if value.is("free") => vec![(Slot::of("price_source"), Value::choice("free"))],
        "pricing" | "price_unit" => Vec::new(),
        "sum" => vec![(Slot::of(name), typed(name))],
        "rate" => match period("rate_per", split_figure(text).1) {
            Some(per) => vec![(Slot::of(name), typed(name)), (Slot::of("rate_per"), per)],
            None => vec![(Slot::of(name), value.clone())],
        },
        "advance" => vec![choice(ADVANCE, "pay.kind", "advance"), cell(ADVANCE, "pay.amount")],
        "payment" if value.is("prepaid") => vec![choice(PAYMENT, "pay.kind", "advance")],
        "payment" if value.is("signing") => vec![choice(
            if all.contains_key("advance") { ADVANCE } else { PAYMENT },
            "pay.when",
            "signing",
        )],
        "payment" if value.is("after") => vec![choice(PAYMENT, "pay.when", "delivery")],
        "payment" if all.contains_key("advance") => Vec::new(),
        "payment" => vec![choice(ADVANCE, "pay.kind", "advance")],
        "deferral" => vec![cell(PAYMENT, "pay.within")],
        "payday" => vec![(Slot::within(PAYMENT, "pay.day"), value.clone())],
        "billing" => vec![(
            Slot::within(PAYMENT, "pay.every"),
            period("pay.every", text).unwrap_or(value.clone()),
        )],
        "penalty" => vec![cell(PENALTY, "sanction.rate")],
        "fine" => vec![cell(FINE, "sanction.fine")],
        "notice" => vec![choice(EXIT, "exit.who", "both"), cell(EXIT, "exit.notice")],
        "город" => vec![(Slot::of("city"), value.clone())],
        "дата договора" => vec![(Slot::of("date"), value.clone())],
        "срок приёмки" if profile.uses("acceptance") => vec![(Slot::of("acceptance"), value.clone())],
        _ if value.is("ours") || value.is("theirs") => {
            // With the user's side unknown, the supplier delivered and the agent acted in the principal's name.
            let known = Value::choice(if value.is("ours") { "we" } else { "they" });
            let assumed = Value::choice(if name == "delivery" { "supplier" } else { "principal" });
            vec![(
                Slot::of(name),
                if deal.parties.side_of_user().is_some() {
                    known
                } else {
                    assumed
                },
            )]
        }
        _ => vec![(Slot::of(name), value.clone())],
    }
}

/// Cuts «18 (восемнадцать) рублей 00 копеек за штуку» or «12 % годовых» after its figure.
fn split_figure(text: &str) -> (&str, &str) {
    let is_last = |word: &sufler_lang::Word| word.is("копейка") || word.is("цент");
    let of_sum = sufler_lang::words(text)
        .into_iter()
        .find(is_last)
        .map(|word| word.span.end);
    let end = [of_sum, text.find('%').map(|at| at + 1)].into_iter().flatten().min();
    let (figure, rest) = text.split_at(
        end.filter(|_| text.starts_with(|letter: char| letter.is_ascii_digit()))
            .unwrap_or(0),
    );
    (figure, rest.trim())
}
