//! A type of contract, as its file gives it. `docs/contract-types.md` describes the format.

mod loading;

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use sufler_lang::Language;

use crate::{
    parties::Side,
    template::{Condition, Template},
    term::{COMMON_TERMS, Term, Topic},
    vocabulary::Patterns,
    word_template::WordTemplate,
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Profile {
    /// It is the file's name.
    #[serde(skip)]
    pub(crate) id: String,
    /// Whether no built-in type has its id.
    #[serde(skip)]
    pub(crate) is_owners: bool,
    pub(crate) name: String,
    pub(crate) name_en: Option<String>,
    pub(crate) title: String,
    pub(crate) law: String,
    pub(crate) names: Patterns,
    #[serde(default)]
    pub(crate) examples: Vec<String>,
    pub(crate) takes_over: Option<TakeOver>,
    /// What a term means in this type, if it is another term.
    #[serde(default)]
    reads: BTreeMap<String, String>,
    #[serde(default)]
    phrases: BTreeMap<String, Template>,
    /// Each is a condition that holds when the subject matches.
    #[serde(default)]
    pub(crate) subjects: BTreeMap<String, Patterns>,
    pub(crate) roles: [Role; 2],
    pub(crate) fields: Vec<Field>,
    #[serde(default)]
    pub(crate) terms: Vec<Term>,
    pub(crate) sections: Vec<Section>,
    #[serde(default)]
    pub(crate) warnings: Vec<Warning>,
    /// The act, the invoice and the other papers, in this type's words.
    #[serde(skip)]
    pub(crate) papers: BTreeMap<String, PaperType>,
    #[serde(skip)]
    pub(crate) word_template: Option<WordTemplate>,
    /// The names that its clauses print or test.
    #[serde(skip)]
    used: BTreeSet<String>,
}

/// A deal of the type `from` is of this type instead, if its subject matches.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct TakeOver {
    pub(crate) from: String,
    pub(crate) subjects: Patterns,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Role {
    pub(crate) name: String,
    pub(crate) en: Option<String>,
    #[serde(default)]
    provider: bool,
    /// Whether a business can't have this role.
    #[serde(default)]
    pub(crate) is_person: bool,
    #[serde(default)]
    pub(crate) nouns: Patterns,
    #[serde(default)]
    pub(crate) verbs: Patterns,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Field {
    pub(crate) id: String,
    pub(crate) kind: Kind,
    pub(crate) label: String,
    pub(crate) label_en: Option<String>,
    #[serde(default)]
    pub(crate) critical: bool,
    pub(crate) essential: Option<String>,
    /// What a price is for when the user doesn't say.
    pub(crate) per: Option<String>,
    pub(crate) ask: String,
    pub(crate) ask_en: Option<String>,
    pub(crate) example: String,
    pub(crate) example_en: Option<String>,
    pub(crate) explain: String,
    pub(crate) explain_en: Option<String>,
    #[serde(default)]
    pub(crate) answers: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
#[rustfmt::skip]
pub(crate) enum Kind {
    Parties, Text, Work, Property, Sum, Price, Term, Delivery, Liability, Termination, Interest, Agency, Licence, Workplace,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Section {
    pub(crate) id: String,
    /// It is empty in a section that is taken from `common.toml`.
    #[serde(default)]
    pub(crate) title: String,
    #[serde(default)]
    pub(crate) mandatory: bool,
    #[serde(default)]
    pub(crate) optional: bool,
    #[serde(default)]
    pub(crate) words: Patterns,
    #[serde(default)]
    pub(crate) fields: Vec<String>,
    #[serde(default)]
    pub(crate) clauses: Vec<Clause>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Clause {
    /// It names the clause's subject. Clauses that share it are alternatives.
    pub(crate) id: String,
    /// The id of the library's clauses that stand here.
    shared: Option<String>,
    /// The kind of record for each of which it is written.
    pub(crate) each: Option<String>,
    /// Whether the table of items follows it.
    #[serde(default)]
    pub(crate) table: bool,
    #[serde(default)]
    pub(crate) core: bool,
    #[serde(default)]
    pub(crate) when: Vec<Condition>,
    pub(crate) assumes: Option<String>,
    pub(crate) assumes_en: Option<String>,
    #[serde(default)]
    pub(crate) text: Template,
    pub(crate) plain: Option<Template>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Warning {
    pub(crate) when: Vec<Condition>,
    pub(crate) text: Template,
    pub(crate) text_en: Option<Template>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct PaperType {
    pub(crate) title: Template,
    /// What the parties have done, which ends the preamble.
    pub(crate) preamble: Template,
    pub(crate) sections: Vec<Section>,
}

impl Kind {
    /// Tells whether the field's value is the user's own description.
    pub(crate) fn is_worded(self) -> bool {
        matches!(
            self,
            Self::Text | Self::Work | Self::Property | Self::Licence | Self::Workplace
        )
    }
}

impl Role {
    pub(crate) fn name_in(&self, language: Language) -> &str {
        language.say(&self.name, self.en.as_ref().unwrap_or(&self.name))
    }
}

impl Field {
    pub(crate) fn label_in(&self, language: Language) -> &str {
        language.say(&self.label, self.label_en.as_ref().unwrap_or(&self.label))
    }
}

impl Clause {
    pub(crate) fn terms(&self) -> Vec<&str> {
        let mut terms: Vec<&str> = self.when.iter().map(|condition| condition.term.as_str()).collect();
        terms.extend(self.each.as_deref());
        terms.extend([&self.text].into_iter().chain(&self.plain).flat_map(Template::terms));
        terms
    }
}

impl Profile {
    pub(crate) fn name_in(&self, language: Language) -> &str {
        language.say(&self.name, self.name_en.as_ref().unwrap_or(&self.name))
    }

    pub(crate) fn field(&self, id: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.id == id)
    }

    pub(crate) fn field_of_kind(&self, kind: Kind) -> Option<&Field> {
        self.fields.iter().find(|field| field.kind == kind)
    }

    /// Gives the field that the items describe.
    pub(crate) fn subject_field(&self) -> Option<&Field> {
        let is_subject = |field: &&Field| matches!(field.kind, Kind::Text | Kind::Work | Kind::Property);
        self.fields.iter().find(is_subject)
    }

    pub(crate) fn all_terms(&self) -> impl Iterator<Item = &Term> {
        let is_common = |term: &&Term| self.terms.iter().all(|own| own.id != term.id);
        COMMON_TERMS.iter().filter(is_common).chain(&self.terms)
    }

    pub(crate) fn term(&self, id: &str) -> Option<&Term> {
        self.terms.iter().chain(COMMON_TERMS.iter()).find(|term| term.id == id)
    }

    pub(crate) fn uses(&self, name: &str) -> bool {
        self.used.contains(name)
    }

    /// Gives the term that holds, in this type, what a reader calls so.
    pub(crate) fn term_for(&self, id: &str) -> Option<&Term> {
        let term = self.term(self.reads.get(id).map_or(id, String::as_str))?;
        if self.uses(&term.id) {
            return Some(term);
        }
        let mut others = term.instead.iter().filter_map(|other| self.term(other));
        let other =
            others.find(|other| self.uses(&other.id) && other.value_type.is_worded() == term.value_type.is_worded());
        Some(other.unwrap_or(term))
    }

    pub(crate) fn topic_of(&self, field: &Field) -> Topic {
        match field.kind {
            Kind::Parties => Topic::Parties,
            Kind::Sum => Topic::Subject,
            Kind::Price => Topic::Price,
            Kind::Term => Topic::Term,
            Kind::Delivery => Topic::Delivery,
            Kind::Liability => Topic::Liability,
            Kind::Termination => Topic::Termination,
            Kind::Interest => Topic::Interest,
            Kind::Agency => Topic::Agency,
            Kind::Licence => Topic::Use,
            Kind::Workplace => Topic::Workplace,
            _ if self.subject_field().is_some_and(|subject| subject.id == field.id) => Topic::Subject,
            _ => self.term(&field.id).map_or(Topic::Misc, |term| term.topic),
        }
    }

    /// Tells whether giving a term covers a field.
    pub(crate) fn settles(&self, term: &str, field: &Field) -> bool {
        let topic = self.topic_of(field);
        match (term, field.kind) {
            _ if term == field.id => true,
            ("item.name", _) => topic == Topic::Subject && field.kind != Kind::Sum,
            // An address describes a property, and says only where other subjects are.
            ("address", kind) => kind == Kind::Property,
            _ => topic != Topic::Misc && self.term(term).is_some_and(|term| term.settles && term.topic == topic),
        }
    }

    /// Gives the sides in the order of the roles.
    pub(crate) fn sides(&self) -> [Side; 2] {
        if self.roles[1].provider {
            [Side::Client, Side::Provider]
        } else {
            Side::BOTH
        }
    }

    pub(crate) fn role(&self, side: Side) -> &Role {
        &self.roles[usize::from(self.sides()[1] == side)]
    }

    pub(crate) fn clauses(&self) -> impl Iterator<Item = &Clause> {
        self.sections.iter().flat_map(|section| &section.clauses)
    }
}
