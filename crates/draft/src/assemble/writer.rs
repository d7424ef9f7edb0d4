//! Filling in a template from the facts, and keeping count of which of the user's values it has expressed.

use std::collections::HashMap;

use sufler_lang::{Case, capitalised, name_in_case};

use crate::{
    deal::Slot,
    facts::Facts,
    legal,
    paper::{Line, Mark},
    parties::Side,
    template::{Condition, Part, Template, Test},
    value::{NONE, Value},
};

pub(crate) struct Writer<'a> {
    pub(crate) facts: &'a Facts<'a>,
    /// The record that a repeated clause is being written for.
    pub(crate) record: Option<u32>,
    /// The number of each clause and section, by its id.
    pub(crate) numbers: &'a HashMap<&'a str, String>,
}

#[derive(Default, Clone)]
pub(crate) struct Written {
    pub(crate) line: Line,
    pub(crate) expressed: Vec<Slot>,
    /// The labels and values of the defaults that were used.
    pub(crate) defaults: Vec<(String, String)>,
}

impl Written {
    fn append(&mut self, other: Self) {
        self.line = std::mem::take(&mut self.line).append(other.line);
        self.expressed.extend(other.expressed);
        self.defaults.extend(other.defaults);
    }
}

impl Writer<'_> {
    /// Gives the choices that the conditions rest on, if they all hold. Testing for a figure doesn't express it.
    pub(crate) fn test(&self, conditions: &[Condition]) -> Option<Vec<Slot>> {
        let mut expressed = Vec::new();
        for condition in conditions {
            let fact = self.facts.get(&condition.term, self.record);
            let is_met = match &condition.test {
                Test::IsGiven => fact.is_some(),
                Test::IsOneOf(choices) => fact.is_some_and(|fact| choices.iter().any(|choice| fact.value.is(choice))),
                Test::Compares(orderings, limit) => {
                    let magnitude = self.facts.magnitude(&condition.term, self.record);
                    magnitude.is_some_and(|magnitude| orderings.contains(&magnitude.total_cmp(limit)))
                }
            };
            if is_met == condition.is_negated {
                return None;
            }
            if let Some(fact) = fact.filter(|fact| is_met && matches!(fact.value, Value::Choice(_))) {
                expressed.extend(fact.expresses.iter().cloned());
            }
        }
        Some(expressed)
    }

    /// It gives `None` if the template refers to a clause or a phrase that isn't there, or would print a value that
    /// the user has said there is none of.
    pub(crate) fn write(&self, template: &Template) -> Option<Written> {
        self.fill(template, false)
    }

    fn fill(&self, template: &Template, is_optional: bool) -> Option<Written> {
        let mut written = Written::default();
        for part in &template.0 {
            match part {
                Part::Text(text) => written.line.push(text, None),
                Part::Reference(id) => written.line.push(self.numbers.get(id.as_str())?, None),
                Part::Phrase(_) => return None,
                Part::If(conditions) => written.expressed.extend(self.test(conditions)?),
                Part::Optional(inner) => written.append(self.fill(inner, true).unwrap_or_default()),
                Part::Term {
                    name, default: None, ..
                } if is_optional && self.facts.get(name, self.record).is_none() => {
                    return None;
                }
                Part::Term { name, case, default } => written.append(self.term(name, *case, default.as_ref())?),
                Part::Blank { label, default } => {
                    let is_genitive = default.as_ref().is_some_and(|default| legal::is_genitive(default));
                    let mut terms = self.facts.profile.all_terms();
                    let term = terms
                        .find(|term| term.label.to_lowercase() == *label && self.facts.get(&term.id, None).is_some());
                    let name = term.map_or(label, |term| &term.id);
                    written.append(self.term(name, is_genitive.then_some(Case::Genitive), default.as_ref())?);
                }
            }
        }
        Some(written)
    }

    fn term(&self, name: &str, case: Option<Case>, default: Option<&String>) -> Option<Written> {
        let mut written = Written::default();
        let profile = self.facts.profile;
        let Some(fact) = self.facts.get(name, self.record) else {
            let label = self.label_of(name);
            match default {
                Some(default) => {
                    written.line.push(default, None);
                    written.defaults.push((label, default.clone()));
                }
                None => written.line.push(&label, Some(Mark::Blank)),
            }
            return Some(written);
        };
        written.expressed.clone_from(&fact.expresses);
        match &fact.value {
            Value::Choice(choice) => {
                let term = profile.term(name);
                if choice == NONE && term.is_some_and(|term| !term.value_type.is_choice()) {
                    return None;
                }
                match Side::BOTH.into_iter().find(|side| side.id() == choice) {
                    Some(side) => written.line.push(&role_in_case(&profile.role(side).name, case), None),
                    None => written
                        .line
                        .push(term.and_then(|term| term.choices.get(choice)).unwrap_or(choice), None),
                }
            }
            Value::Words(words) => written.line.push(words, Some(Mark::Review)),
            other => written
                .line
                .push(&other.written(case.unwrap_or(Case::Accusative)), None),
        }
        Some(written)
    }

    /// Gives what to call a term where it is blank, or assumed.
    fn label_of(&self, name: &str) -> String {
        let profile = self.facts.profile;
        let of_field = profile.field(name).and_then(|field| field.label.split(" и ").next());
        let label = of_field.or(profile.term(name).map(|term| term.label.as_str()));
        let label = label.or(crate::vocabulary::WORDS
            .labels
            .get(name.rsplit('.').next().unwrap_or(name))
            .map(String::as_str));
        lowered(label.unwrap_or(name))
    }
}

/// An abbreviation keeps its capitals.
pub(crate) fn lowered(label: &str) -> String {
    let mut letters = label.chars();
    match (letters.next(), letters.clone().next()) {
        (Some(first), Some(second)) if !second.is_uppercase() => first.to_lowercase().chain(letters).collect(),
        _ => label.to_owned(),
    }
}

pub(crate) fn role_in_case(role: &str, case: Option<Case>) -> String {
    case.map_or(role.to_owned(), |case| {
        capitalised(&name_in_case(&role.to_lowercase(), case))
    })
}
