//! A deal as its clauses see it: the values that the user gave, and all that follows from them.
//!
//! Each fact remembers which of the user's values it expresses. A value that no written clause expresses is unplaced.

mod items;
mod limits;
mod price;
mod records;
mod summary;

use std::collections::{BTreeSet, HashMap};

use jiff::{ToSpan, civil::Date};
use serde_json::json;

pub(crate) use self::records::payer;
use crate::{
    assemble::party_name,
    catalog::FALLBACK,
    deal::{Deal, Slot, Stated},
    parties::{Party, Side, Status},
    profile::Profile,
    term::ValueType,
    value::Value,
};

/// The names that clauses may use besides those of terms, and of a party's details.
const DERIVED: &str = "first second provider client contract subject pricing table total months vat_amount total_with_vat \
    to_pay balance is_self_employed liability_cap_is_share ends_before_start below_minimum_wage minimum_wage \
    vat_rate_is_unlawful lawful_vat_rates payment advance deferral payday billing penalty fine notice \
    item.number item.cost pay.sum pay.trigger pay.is_timed pay.is_share pay.is_later pay.is_repeated \
    sanction.payer sanction.is_share sanction.cap_is_share";

#[derive(Debug, Clone)]
pub(crate) struct Fact {
    pub(crate) value: Value,
    pub(crate) expresses: Vec<Slot>,
}

pub(crate) struct Facts<'a> {
    pub(crate) profile: &'a Profile,
    pub(crate) deal: &'a Deal,
    /// Those of a record are kept under its id.
    facts: HashMap<(Option<u32>, String), Fact>,
    /// The ids and kinds of the records that can be written.
    pub(crate) records: Vec<(u32, &'a str)>,
    /// The subjects that the user has spoken of unclearly. No standard clause may speak for them.
    pub(crate) in_doubt: BTreeSet<&'a str>,
    /// The values that need no clause.
    pub(crate) implied: Vec<Slot>,
    /// What a price was taken to be for, if the user didn't say.
    pub(crate) assumed_per: Option<&'a str>,
}

pub(crate) fn is_derived(name: &str) -> bool {
    is_of_party(name) || DERIVED.split_whitespace().any(|known| known == name)
}

/// Tells whether a name is such as `client.inn`.
pub(crate) fn is_of_party(name: &str) -> bool {
    name.split_once('.').is_some_and(|(party, detail)| {
        let is_detail = serde_json::from_value::<crate::parties::Detail>(json!(detail)).is_ok();
        ["first", "second", "provider", "client"].contains(&party)
            && (is_detail || ["name", "status"].contains(&detail))
    })
}

impl<'a> Facts<'a> {
    pub(crate) fn of(profile: &'a Profile, deal: &'a Deal, today: Date) -> Self {
        let about = deal
            .unplaced
            .iter()
            .filter_map(|unplaced| profile.term(unplaced.about.as_ref()?));
        let mut facts = Self {
            profile,
            deal,
            facts: HashMap::new(),
            records: Vec::new(),
            in_doubt: about.map(|term| term.subject()).collect(),
            implied: Vec::new(),
            assumed_per: None,
        };
        for (term, stated) in &deal.terms {
            facts.add_stated(Slot::of(term), stated);
        }
        facts.add_parties();
        facts.add_records();
        facts.add_subject();
        facts.add_price();
        facts.add_length(today);
        facts.add_summary_terms();
        facts.add_limits(today);
        facts
    }

    pub(crate) fn get(&self, name: &str, record: Option<u32>) -> Option<&Fact> {
        let own = self.facts.get(&(record, name.to_owned()));
        own.or_else(|| self.facts.get(&(None, name.to_owned())))
    }

    pub(crate) fn value(&self, name: &str) -> Option<&Value> {
        Some(&self.get(name, None)?.value)
    }

    fn add(&mut self, name: &str, value: Value, expresses: Vec<Slot>) {
        self.facts.insert((None, name.to_owned()), Fact { value, expresses });
    }

    fn add_to(&mut self, record: u32, name: &str, value: Value, expresses: Vec<Slot>) {
        self.facts
            .insert((Some(record), name.to_owned()), Fact { value, expresses });
    }

    fn add_flag(&mut self, name: &str, holds: bool) {
        if holds {
            self.add(name, Value::yes(), Vec::new());
        }
    }

    fn remove(&mut self, name: &str) {
        self.facts.remove(&(None, name.to_owned()));
    }

    /// Tells whether the value could be added. «Мы» and «они» can't until it is known which side the user is on.
    fn add_stated(&mut self, slot: Slot, stated: &Stated) -> bool {
        let mut value = stated.value.clone();
        if let (Some(term), Value::Choice(choice)) = (self.profile.term(&slot.term), &stated.value) {
            if term.implied.contains(choice) {
                self.implied.push(slot.clone());
            }
            if term.value_type == ValueType::Side && !term.choices.contains_key(choice) {
                let Some(side) = side_named(choice, self.deal) else {
                    self.in_doubt.insert(term.subject());
                    return false;
                };
                let own_name = term
                    .sides
                    .as_ref()
                    .map(|names| &names[usize::from(side == Side::Client)]);
                value = Value::choice(own_name.map_or(side.id(), String::as_str));
            }
        }
        let key = (slot.record, slot.term.clone());
        let expresses = vec![slot];
        self.facts.insert(key, Fact { value, expresses });
        true
    }

    /// Gives the party in each role. If the roles are alike, or aren't known, they are in the order of mention.
    pub(crate) fn parties(&self) -> [Option<&'a Party>; 2] {
        let parties = &self.deal.parties;
        if parties.have_no_sides() {
            return [parties.named.first(), parties.named.get(1)];
        }
        self.profile.sides().map(|side| parties.on(side))
    }

    /// Tells whether it matters which party is which, and the user hasn't shown it.
    pub(crate) fn lacks_roles(&self) -> bool {
        self.deal.parties.have_no_sides() && self.profile.id != FALLBACK && !self.deal.is("mutual", "yes")
    }

    fn add_parties(&mut self) {
        let sides = self.profile.sides();
        for (role, party) in self.parties().into_iter().enumerate() {
            let side = sides[role];
            self.add(side.id(), Value::choice(side.id()), Vec::new());
            let Some(party) = party.filter(|_| !self.lacks_roles()) else {
                continue;
            };
            let order = ["first", "second"][role];
            let status = party
                .status
                .and_then(|status| json!(status).as_str().map(Value::choice));
            let mut own: Vec<(String, Value)> = status
                .iter()
                .map(|status| ("status".to_owned(), status.clone()))
                .collect();
            own.extend(
                party
                    .name
                    .as_ref()
                    .map(|_| ("name".to_owned(), Value::Text(party_name(party).text()))),
            );
            for (detail, text) in &party.details {
                own.extend(
                    json!(detail)
                        .as_str()
                        .map(|name| (name.to_owned(), Value::Text(text.clone()))),
                );
            }
            for (name, value) in own {
                self.add(&format!("{order}.{name}"), value.clone(), Vec::new());
                self.add(&format!("{}.{name}", side.id()), value, Vec::new());
            }
            if let Some(status) = status {
                self.add(order, status, Vec::new());
            }
            if side == Side::Provider && party.status == Some(Status::SelfEmployed) {
                self.add("is_self_employed", Value::yes(), vec![Slot::of("receipt")]);
            }
        }
        let title = self.deal.title.as_ref().unwrap_or(&self.profile.title);
        self.add("contract", Value::Text(title.clone()), Vec::new());
    }

    fn add_length(&mut self, today: Date) {
        let date = |name: &str| match self.deal.value(name) {
            Some(Value::Date(date)) => Some(*date),
            _ => None,
        };
        let start = date("start").or(date("date")).unwrap_or(today);
        let ends_before_start = date("start").zip(date("end")).is_some_and(|(start, end)| end < start);
        let by_dates = date("end").and_then(|end| {
            let length = start.until((jiff::Unit::Month, end.checked_add(1.day()).ok()?)).ok()?;
            Some(f64::from(length.get_months()) + f64::from(length.get_days()) / 31.0)
        });
        let months = match self.deal.value("duration") {
            Some(Value::Period(period)) => Some(period.days() / 30.0),
            _ => by_dates,
        };
        if let Some(months) = months {
            self.add("months", Value::Quantity(months, String::new()), Vec::new());
        }
        self.add_flag("ends_before_start", ends_before_start);
        // A period of renewal says that there is one.
        if self.value("renewal_term").is_some() && self.value("renewal").is_none() {
            self.add_flag("renewal", true);
        }
    }
}

/// Gives the side that a choice names.
pub(crate) fn side_named(choice: &str, deal: &Deal) -> Option<Side> {
    match choice {
        "provider" => Some(Side::Provider),
        "client" => Some(Side::Client),
        "we" => deal.parties.side_of_user(),
        "they" => deal.parties.side_of_user().map(Side::other),
        _ => None,
    }
}
