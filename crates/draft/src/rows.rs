//! A deal as a table of terms, each with the user's words and its clauses, and editing one of its rows.

use jiff::civil::Date;
use serde::Serialize;
use sufler_lang::{Language, capitalised};

use crate::{
    MESSAGES,
    assemble::{Contract, party_name},
    deal::{Deal, Operation, Record, Slot},
    parties::Side,
    profile::Profile,
    reader::{Context, joined, party_from, values},
    term::{Term, ValueType},
    value::Value,
};

/// An edit of a row is the message `«label» → value`. With nothing after the arrow, it removes the value.
const ARROW: &str = "» →";

#[derive(Serialize)]
pub(crate) struct Row {
    pub(crate) label: String,
    pub(crate) value: String,
    words: String,
    /// The numbers of the clauses that express it.
    clauses: Vec<String>,
    /// What it may be instead, if it is a choice.
    choices: Vec<String>,
}

pub(crate) fn rows(profile: &Profile, deal: &Deal, contract: &Contract<'_>, language: Language) -> Vec<Row> {
    let mut rows = Vec::new();
    for side in profile.sides() {
        rows.extend(deal.parties.on(side).map(|party| Row {
            label: capitalised(profile.role(side).name_in(language)),
            value: party_name(party).text(),
            words: party.quote.clone(),
            clauses: Vec::new(),
            choices: Vec::new(),
        }));
    }
    for slot in slots_in_order(profile, deal) {
        let Some(stated) = deal.get(&slot).filter(|stated| !stated.value.is("main")) else {
            continue;
        };
        let term = profile.term(&slot.term);
        let clauses = contract
            .clauses
            .iter()
            .filter(|clause| clause.written.expressed.contains(&slot));
        let choices = term.map(|term| choices(term, profile, language)).unwrap_or_default();
        rows.push(Row {
            label: label(&slot, deal, profile, language),
            value: shown_value(&resolved(&stated.value, term, deal), term, profile, language),
            words: stated.quote.clone(),
            clauses: clauses.map(|clause| clause.number.clone()).collect(),
            choices: choices
                .into_iter()
                .filter(|_| term.is_some_and(|term| term.value_type.is_choice()))
                .map(|(_, phrase)| phrase)
                .collect(),
        });
    }
    rows
}

/// Gives the slots in the order in which their terms are declared, with each record's cells together.
pub(crate) fn slots_in_order(profile: &Profile, deal: &Deal) -> Vec<Slot> {
    let place = |id: &str| profile.all_terms().position(|term| term.id == id).unwrap_or(usize::MAX);
    let mut slots: Vec<Slot> = deal.stated().into_iter().map(|(slot, _)| slot).collect();
    slots.sort_by_cached_key(|slot| {
        let kind = crate::term::record_kind(&slot.term);
        let of_kind = kind.and_then(|kind| profile.all_terms().position(|term| term.subject() == kind));
        (of_kind.unwrap_or(place(&slot.term)), slot.record, place(&slot.term))
    });
    slots
}

/// No two slots have one label: that of a record among several of its kind has the record's number.
pub(crate) fn label(slot: &Slot, deal: &Deal, profile: &Profile, language: Language) -> String {
    let label = profile
        .term(&slot.term)
        .map_or_else(|| capitalised(&slot.term), |term| term.label_in(language).to_owned());
    let Some(record) = slot.record.and_then(|id| deal.record(id)) else {
        return label;
    };
    let peers: Vec<&Record> = deal.records(&record.kind).collect();
    match peers
        .iter()
        .position(|peer| peer.id == record.id)
        .filter(|_| peers.len() > 1)
    {
        Some(place) => format!("{label} ({})", place + 1),
        None => label,
    }
}

/// Gives «мы» and «они» as the side that they are, if that is known.
pub(crate) fn resolved(value: &Value, term: Option<&Term>, deal: &Deal) -> Value {
    match value {
        Value::Choice(choice) if term.is_some_and(|term| term.value_type == ValueType::Side) => {
            crate::facts::side_named(choice, deal).map_or(value.clone(), |side| Value::choice(side.id()))
        }
        _ => value.clone(),
    }
}

pub(crate) fn shown_value(value: &Value, term: Option<&Term>, profile: &Profile, language: Language) -> String {
    let Value::Choice(choice) = value else {
        return value.in_short();
    };
    let side = Side::BOTH.into_iter().position(|side| side.id() == choice);
    let own_name = side.and_then(|side| Some(&term?.sides.as_ref()?[side]));
    let all = term.map(|term| choices(term, profile, language)).unwrap_or_default();
    match all.into_iter().find(|(id, _)| id == own_name.unwrap_or(choice)) {
        Some((_, phrase)) => phrase,
        None if choice == "we" => sufler_domain::message!(MESSAGES, "side_we").text(language),
        None if choice == "they" => sufler_domain::message!(MESSAGES, "side_they").text(language),
        None => choice.clone(),
    }
}

/// Gives each choice's id with what it is called. In English that is the id itself.
fn choices(term: &Term, profile: &Profile, language: Language) -> Vec<(String, String)> {
    let mut all = Vec::new();
    if term.value_type == ValueType::Side && term.sides.is_none() {
        all.extend(Side::BOTH.map(|side| {
            (
                side.id().to_owned(),
                profile.role(side).name_in(language).to_lowercase(),
            )
        }));
    }
    for (id, phrase) in &term.choices {
        all.push((id.clone(), language.say(phrase.clone(), id.replace('_', " "))));
    }
    all
}

pub(crate) fn record_in_short(record: &Record, deal: &Deal, profile: &Profile, language: Language) -> String {
    let mut parts = Vec::new();
    for term in profile.all_terms() {
        let Some(value) = record.value(&term.id) else { continue };
        let shown = shown_value(&resolved(value, Some(term), deal), Some(term), profile, language);
        let speaks_for_itself = term.identifies && term.value_type != ValueType::Side
            || term.id == "item.quantity"
            || term.id == "pay.amount";
        parts.push(if speaks_for_itself {
            shown
        } else {
            format!("{} — {shown}", crate::assemble::lowered(term.label_in(language)))
        });
    }
    capitalised(&parts.join(", "))
}

/// Reads a message that edits a row. It gives `None` for any other message, and no operations for a value that doesn't fit.
pub(crate) fn read_edit(text: &str, context: Context<'_>) -> Option<Vec<Operation>> {
    let Context {
        profile,
        deal,
        language,
        ..
    } = context;
    let (named, said) = text.trim().strip_prefix('«')?.split_once(ARROW)?;
    let said = said.trim();
    if let Some(side) = Side::BOTH
        .into_iter()
        .find(|side| capitalised(profile.role(*side).name_in(language)) == named)
    {
        let index = deal.parties.index_of(side)?;
        let mut party = party_from(said);
        party.quote = said.to_owned();
        return Some(Vec::from_iter(
            party
                .name
                .is_some()
                .then(|| Operation::PutParty(index, joined(&deal.parties, index, party))),
        ));
    }
    let (slot, old) = deal
        .stated()
        .into_iter()
        .find(|(slot, _)| label(slot, deal, profile, language) == named)?;
    if said.is_empty() {
        let names_item = slot.record.filter(|_| slot.term == "item.name");
        return Some(vec![names_item.map_or(Operation::Unset(slot), Operation::RemoveRecord)]);
    }
    let value = edited_value(
        said,
        profile.term(&slot.term),
        &old.value,
        profile,
        language,
        context.today,
    );
    Some(Vec::from_iter(
        value.map(|value| Operation::Set(slot, context.stated(value, said))),
    ))
}

fn edited_value(
    said: &str,
    term: Option<&Term>,
    old: &Value,
    profile: &Profile,
    language: Language,
    today: Date,
) -> Option<Value> {
    let blank = Term {
        value_type: if matches!(old, Value::Period(_)) {
            ValueType::Period
        } else {
            ValueType::Text
        },
        ..Term::default()
    };
    let term = term.unwrap_or(&blank);
    if let Some((id, _)) = choices(term, profile, language)
        .into_iter()
        .find(|(_, phrase)| phrase == said)
    {
        return Some(Value::Choice(id));
    }
    // What is typed into a row is taken as it stands.
    if term.value_type.is_worded() {
        return Some(Value::Words(said.to_owned()));
    }
    values::parse(
        said,
        term,
        values::Setting {
            today,
            earliest: today,
            old: Some(old),
        },
    )
}
