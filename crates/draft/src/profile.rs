//! A type of contract, as its file gives it. `docs/contract-types.md` describes the format.

use std::collections::HashSet;

use serde::Deserialize;
use sufler_domain::{Message, message};

use crate::{
    MESSAGES,
    template::{Part, Template},
    vocabulary::Patterns,
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Profile {
    /// The file's name.
    #[serde(skip)]
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) name_en: Option<String>,
    pub(crate) title: String,
    pub(crate) law: String,
    pub(crate) names: Patterns,
    #[serde(default)]
    pub(crate) examples: Vec<String>,
    pub(crate) takes_over: Option<TakeOver>,
    pub(crate) roles: [Role; 2],
    pub(crate) fields: Vec<Field>,
    pub(crate) sections: Vec<Section>,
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
    #[serde(skip)]
    pub(crate) head: std::sync::OnceLock<Option<String>>,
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
pub(crate) enum Kind {
    Parties,
    Text,
    Work,
    Property,
    Sum,
    Price,
    Term,
    Delivery,
    Liability,
    Termination,
    Interest,
    Agency,
    Licence,
    Workplace,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Section {
    pub(crate) id: String,
    /// Empty in a section that is taken from `common.toml`.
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
    pub(crate) id: String,
    #[serde(default)]
    pub(crate) core: bool,
    #[serde(default)]
    pub(crate) when: Vec<Condition>,
    pub(crate) assumes: Option<String>,
    pub(crate) assumes_en: Option<String>,
    pub(crate) text: Template,
    pub(crate) plain: Option<Template>,
}

/// `price`, `!price` or `delivery=pickup|carrier`.
#[derive(Clone, Deserialize)]
#[serde(from = "String")]
pub(crate) struct Condition {
    pub(crate) negated: bool,
    pub(crate) term: String,
    pub(crate) values: Vec<String>,
}

impl From<String> for Condition {
    fn from(source: String) -> Self {
        let mut parts = source
            .trim_start_matches('!')
            .split(['=', '|'])
            .map(|part| part.trim().to_owned());
        Self {
            negated: source.starts_with('!'),
            term: parts.next().unwrap_or_default(),
            values: parts.collect(),
        }
    }
}

impl Kind {
    /// Whether the field's value is the user's own description.
    pub(crate) fn is_worded(self) -> bool {
        matches!(
            self,
            Self::Text | Self::Work | Self::Property | Self::Licence | Self::Workplace
        )
    }

    /// Its terms besides a description, and how many of the first are each enough to settle the field.
    fn terms(self) -> (&'static str, usize) {
        match self {
            Self::Parties => ("first second mutual", 0),
            Self::Text | Self::Work => ("", 0),
            Self::Property => ("address", 1),
            Self::Sum => ("sum", 1),
            Self::Price => (
                "price pricing price_unit vat income_tax payment advance deferral payday billing method deposit utilities",
                2,
            ),
            Self::Term => ("end duration indefinite start probation", 4),
            Self::Delivery => ("delivery schedule place deadline lead_time", 5),
            Self::Liability => ("penalty fine liability", 3),
            Self::Termination => ("notice termination", 2),
            Self::Interest => ("rate interest", 2),
            Self::Agency => ("acts_as", 1),
            Self::Licence => ("exclusive sublicence", 0),
            Self::Workplace => ("remote", 1),
        }
    }
}

impl Field {
    pub(crate) fn terms(&self) -> impl Iterator<Item = &str> {
        self.kind
            .is_worded()
            .then_some(self.id.as_str())
            .into_iter()
            .chain(self.kind.terms().0.split_whitespace())
    }

    /// Any one of these settles the field.
    pub(crate) fn key_terms(&self) -> impl Iterator<Item = &str> {
        self.terms()
            .take(self.kind.terms().1 + usize::from(self.kind.is_worded()))
    }
}

impl Profile {
    pub(crate) fn field(&self, id: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.id == id)
    }

    pub(crate) fn field_of_term(&self, term: &str) -> Option<&Field> {
        self.fields.iter().find(|field| field.terms().any(|own| own == term))
    }

    /// Fills in the sections that are only named, and checks that every name leads somewhere.
    pub(crate) fn complete(&mut self, common: &[Section]) -> Result<(), Message> {
        for section in self.sections.iter_mut().filter(|section| section.title.is_empty()) {
            let shared = common.iter().find(|shared| shared.id == section.id);
            let shared = shared.ok_or_else(|| message!(MESSAGES, "contract_section_untitled", section = section.id))?;
            let (mandatory, optional) = (
                section.mandatory || shared.mandatory,
                section.optional || shared.optional,
            );
            *section = Section {
                mandatory,
                optional,
                fields: std::mem::take(&mut section.fields),
                ..shared.clone()
            };
        }
        if self.fields.iter().filter(|field| field.kind == Kind::Parties).count() != 1 {
            return Err(message!(MESSAGES, "contract_needs_parties"));
        }
        if !self.sections.iter().any(|section| section.mandatory) {
            return Err(message!(MESSAGES, "contract_needs_mandatory_section"));
        }
        if let Some(id) = self
            .sections
            .iter()
            .flat_map(|section| &section.fields)
            .find(|id| self.field(id).is_none())
        {
            return Err(message!(MESSAGES, "contract_field_unknown", field = id));
        }
        let clauses = || self.sections.iter().flat_map(|section| &section.clauses);
        let ids: HashSet<_> = clauses()
            .map(|clause| &clause.id)
            .chain(self.sections.iter().map(|section| &section.id))
            .collect();
        for clause in clauses() {
            let mut terms: Vec<&String> = clause.when.iter().map(|condition| &condition.term).collect();
            for part in [&clause.text]
                .into_iter()
                .chain(&clause.plain)
                .flat_map(Template::parts)
            {
                match part {
                    Part::Term { name, .. } => terms.push(name),
                    Part::Reference(id) if !ids.contains(id) => {
                        return Err(message!(
                            MESSAGES,
                            "contract_reference_unknown",
                            clause = clause.id,
                            reference = id
                        ));
                    }
                    _ => {}
                }
            }
            if let Some(term) = terms.into_iter().find(|term| self.field_of_term(term).is_none()) {
                return Err(message!(MESSAGES, "contract_term_unknown", clause = clause.id, term));
            }
        }
        Ok(())
    }
}
