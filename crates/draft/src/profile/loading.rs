//! Completing a type's file from the library, and checking that every name in it leads somewhere.

use std::{
    collections::{BTreeMap, HashSet},
    sync::LazyLock,
};

use serde::Deserialize;
use sufler_domain::{Message, message};

use super::{Clause, Kind, PaperType, Profile, Section, Warning};
use crate::{
    MESSAGES, facts,
    template::{Part, Template},
    term::{Term, ValueType, record_kind},
    word_template::WordTemplate,
};

/// Phrases may hold phrases, but one that holds itself must come to an end.
const MAX_PHRASE_DEPTH: usize = 6;

static LIBRARY: LazyLock<Library> =
    LazyLock::new(|| toml::from_str(include_str!("../../data/clauses.toml")).expect("the built-in clauses are valid"));
static PAPERS: LazyLock<BTreeMap<String, PaperType>> =
    LazyLock::new(|| toml::from_str(include_str!("../../data/papers.toml")).expect("the built-in papers are valid"));

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Library {
    phrases: BTreeMap<String, Template>,
    clauses: Vec<Clause>,
    warnings: Vec<Warning>,
}

impl Profile {
    pub(crate) fn complete(&mut self, common: &[Section]) -> Result<(), Message> {
        for section in self.sections.iter_mut().filter(|section| section.title.is_empty()) {
            let shared = common.iter().find(|shared| shared.id == section.id);
            let shared = shared.ok_or_else(|| message!(MESSAGES, "contract_section_untitled", section = section.id))?;
            *section = Section {
                mandatory: section.mandatory || shared.mandatory,
                optional: section.optional || shared.optional,
                fields: std::mem::take(&mut section.fields),
                ..shared.clone()
            };
        }
        self.warnings.extend(LIBRARY.warnings.iter().cloned());
        self.papers = PAPERS.clone();
        self.insert_shared_clauses()?;
        self.expand_phrases();
        self.declare_worded_fields();
        self.used = self.clauses().flat_map(Clause::terms).map(String::from).collect();
        self.check()
    }

    pub(crate) fn set_word_template(&mut self, template: WordTemplate) -> Result<(), Message> {
        for part in template.placeholders() {
            match part {
                Part::Term { name, .. } if !self.knows(name) => {
                    return Err(message!(MESSAGES, "template_term_unknown", term = name));
                }
                Part::Term { name, .. } => _ = self.used.insert(name.clone()),
                Part::Reference(id)
                    if id != WordTemplate::OWN_CLAUSES && self.clauses().all(|clause| clause.id != *id) =>
                {
                    return Err(message!(MESSAGES, "template_term_unknown", term = format!("@{id}")));
                }
                _ => {}
            }
        }
        self.word_template = Some(template);
        Ok(())
    }

    fn all_sections(&mut self) -> impl Iterator<Item = &mut Section> {
        let of_papers = self.papers.values_mut().flat_map(|paper| &mut paper.sections);
        self.sections.iter_mut().chain(of_papers)
    }

    fn insert_shared_clauses(&mut self) -> Result<(), Message> {
        for section in self.all_sections() {
            for clause in std::mem::take(&mut section.clauses) {
                let Some(id) = &clause.shared else {
                    section.clauses.push(clause);
                    continue;
                };
                if LIBRARY.clauses.iter().all(|shared| shared.id != *id) {
                    return Err(message!(
                        MESSAGES,
                        "contract_shared_unknown",
                        clause = clause.id,
                        shared = id
                    ));
                }
                for shared in LIBRARY.clauses.iter().filter(|shared| shared.id == *id) {
                    section.clauses.push(Clause {
                        id: clause.id.clone(),
                        core: clause.core || shared.core,
                        when: [clause.when.clone(), shared.when.clone()].concat(),
                        ..shared.clone()
                    });
                }
            }
        }
        Ok(())
    }

    fn expand_phrases(&mut self) {
        let own = std::mem::take(&mut self.phrases);
        let find = |name: &str| own.get(name).or(LIBRARY.phrases.get(name));
        for clause in self.all_sections().flat_map(|section| &mut section.clauses) {
            for template in [&mut clause.text].into_iter().chain(&mut clause.plain) {
                template.expand(&find, MAX_PHRASE_DEPTH);
            }
        }
        for paper in self.papers.values_mut() {
            paper.title.expand(&find, MAX_PHRASE_DEPTH);
            paper.preamble.expand(&find, MAX_PHRASE_DEPTH);
        }
        for warning in &mut self.warnings {
            for template in [&mut warning.text].into_iter().chain(&mut warning.text_en) {
                template.expand(&find, MAX_PHRASE_DEPTH);
            }
        }
    }

    /// A field that holds a description, other than the subject, is a term of its own.
    fn declare_worded_fields(&mut self) {
        let subject = self.subject_field().map(|field| field.id.clone());
        for field in &self.fields {
            if field.kind.is_worded() && Some(&field.id) != subject.as_ref() && self.term(&field.id).is_none() {
                self.terms.push(Term {
                    id: field.id.clone(),
                    label: field.label.clone(),
                    label_en: field.label_en.clone(),
                    topic: self.topic_of(field),
                    value_type: ValueType::Text,
                    ..Term::default()
                });
            }
        }
        for (kind, common) in [(Kind::Licence, "use_scope"), (Kind::Workplace, "place")] {
            if let Some(id) = self.field_of_kind(kind).map(|field| field.id.clone()) {
                self.reads.entry(common.to_owned()).or_insert(id);
            }
        }
    }

    fn knows(&self, name: &str) -> bool {
        self.term(name).is_some()
            || facts::is_derived(name)
            || self.subjects.contains_key(name)
            || self.subject_field().is_some_and(|field| field.id == name)
            || self.all_terms().any(|term| record_kind(&term.id) == Some(name))
    }

    fn check(&self) -> Result<(), Message> {
        if self.fields.iter().filter(|field| field.kind == Kind::Parties).count() != 1 {
            return Err(message!(MESSAGES, "contract_needs_parties"));
        }
        if !self.sections.iter().any(|section| section.mandatory) {
            return Err(message!(MESSAGES, "contract_needs_mandatory_section"));
        }
        let mut fields = self.sections.iter().flat_map(|section| &section.fields);
        if let Some(id) = fields.find(|id| self.field(id).is_none()) {
            return Err(message!(MESSAGES, "contract_field_unknown", field = id));
        }
        let mut ids: HashSet<&String> = self.clauses().map(|clause| &clause.id).collect();
        ids.extend(self.sections.iter().map(|section| &section.id));
        for clause in self.clauses() {
            if clause.text.0.is_empty() {
                return Err(message!(MESSAGES, "contract_clause_empty", clause = clause.id));
            }
            for part in [&clause.text]
                .into_iter()
                .chain(&clause.plain)
                .flat_map(Template::parts)
            {
                if let Part::Phrase(term) = part {
                    return Err(message!(MESSAGES, "contract_term_unknown", clause = clause.id, term));
                }
                if let Part::Reference(id) = part
                    && !ids.contains(id)
                {
                    return Err(message!(
                        MESSAGES,
                        "contract_reference_unknown",
                        clause = clause.id,
                        reference = id
                    ));
                }
            }
            if let Some(term) = clause.terms().into_iter().find(|term| !self.knows(term)) {
                return Err(message!(MESSAGES, "contract_term_unknown", clause = clause.id, term));
            }
        }
        for warning in &self.warnings {
            let mut terms = warning
                .when
                .iter()
                .map(|condition| condition.term.as_str())
                .chain(warning.text.terms());
            if let Some(term) = terms.find(|term| !self.knows(term)) {
                return Err(message!(MESSAGES, "contract_term_unknown", clause = "warnings", term));
            }
        }
        Ok(())
    }
}
