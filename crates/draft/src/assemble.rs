//! From a profile and the facts to a contract: choosing clauses, numbering them, and filling them in.

mod frame;

use std::collections::{BTreeSet, HashMap};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sufler_lang::Case;

use crate::{
    facts::{Facts, Note, Value},
    legal,
    paper::{self, Line, Mark, Paper},
    profile::{Clause, Condition, Profile, Section},
    template::{Part, Template},
};
pub(crate) use frame::{DATE, PLACE, party_name};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Style {
    #[default]
    Formal,
    Plain,
    Short,
}

/// Leaving out one of these choices loses nothing: it is the law's own rule, or another term says it.
const IMPLIED: &[&str] = &[
    "pricing",
    "price_unit",
    "liability",
    "termination",
    "payment",
    "method",
    "start",
    "indefinite",
];

pub(crate) struct Contract<'a> {
    pub(crate) paper: Paper,
    /// What each of the paper's clauses was written from, in order.
    pub(crate) sources: Vec<Source<'a>>,
    /// The labels and values of the defaults that were used.
    pub(crate) defaults: Vec<(String, String)>,
}

#[derive(Clone)]
pub(crate) enum Source<'a> {
    Clause(&'a Clause),
    /// A note's quotation, and its text.
    Note(String, Line),
}

impl Contract<'_> {
    pub(crate) fn source(&self, number: &str) -> Option<&Source<'_>> {
        self.paper
            .clauses()
            .zip(&self.sources)
            .find(|((own, _), _)| own == number)
            .map(|(_, source)| source)
    }
}

pub(crate) fn assemble<'a>(profile: &'a Profile, facts: &Facts, style: Style) -> Contract<'a> {
    let mut writer = Writer {
        profile,
        facts,
        style,
        numbers: HashMap::new(),
        used: BTreeSet::new(),
        defaults: Vec::new(),
    };
    let mut plan: Vec<(&Section, Vec<Source<'a>>)> = profile
        .sections
        .iter()
        .filter_map(|section| writer.plan(section))
        .collect();
    // Leaving out a clause may orphan another that refers to it.
    loop {
        writer.number(&plan);
        let before = plan.iter().map(|(_, sources)| sources.len()).sum::<usize>();
        plan.iter_mut()
            .for_each(|(_, sources)| sources.retain(|source| writer.write(source).is_some()));
        if plan.iter().map(|(_, sources)| sources.len()).sum::<usize>() == before {
            break;
        }
    }
    let unused = facts
        .terms
        .iter()
        .filter(|(name, _)| !writer.used.contains(*name) && !IMPLIED.contains(&name.as_str()));
    let unused: Vec<_> = unused
        .filter_map(|(name, term)| Some(Note::new(Some(profile.field_of_term(name)?), &term.quote)))
        .collect();
    let mut seen = BTreeSet::new();
    for note in facts
        .notes
        .iter()
        .chain(&unused)
        .filter(|note| seen.insert(&note.quote))
    {
        let home = plan
            .iter()
            .position(|(section, _)| note.field.as_ref().is_some_and(|field| section.fields.contains(field)));
        let home = home.or_else(|| {
            plan.iter()
                .position(|(section, _)| note.section.as_ref() == Some(&section.id))
        });
        let last_mandatory = || plan.iter().rposition(|(section, _)| section.mandatory);
        if let Some(index) = home.or_else(last_mandatory) {
            plan[index].1.extend(
                note_clauses(note, profile)
                    .into_iter()
                    .map(|line| Source::Note(note.quote.clone(), line)),
            );
        }
    }
    plan.retain(|(_, sources)| !sources.is_empty());
    writer.number(&plan);
    writer.defaults.clear();

    let sections = plan.iter().map(|(section, sources)| paper::Section {
        id: section.id.clone(),
        title: section.title.clone(),
        clauses: sources
            .iter()
            .map(|source| writer.write(source).unwrap_or_default())
            .collect(),
    });
    let paper = frame::around(sections.collect(), profile, facts, style);
    Contract {
        paper,
        sources: plan.into_iter().flat_map(|(_, sources)| sources).collect(),
        defaults: writer.defaults,
    }
}

fn note_clauses(note: &Note, profile: &Profile) -> Vec<Line> {
    let topic = note
        .field
        .as_ref()
        .and_then(|id| profile.field(id))
        .map(|field| format!(" ({})", field.label.to_lowercase()));
    let marked = |lead: &str, text: &str, mark| {
        let mut line = Line::from(lead);
        line.push(text, Some(mark));
        line
    };
    match &note.clauses[..] {
        // A whole sentence stands by itself.
        [] if note.field.is_none() && note.quote.starts_with(char::is_uppercase) => {
            vec![marked("", &note.quote, Mark::Review).then(".")]
        }
        [] => vec![
            marked(
                &format!("Стороны также согласовали{}: ", topic.unwrap_or_default()),
                &note.quote,
                Mark::Review,
            )
            .then("."),
        ],
        clauses => clauses.iter().map(|clause| marked("", clause, Mark::Model)).collect(),
    }
}

struct Writer<'a, 'f> {
    profile: &'a Profile,
    facts: &'f Facts,
    style: Style,
    numbers: HashMap<&'a str, String>,
    /// The terms that some clause has written, or was chosen by.
    used: BTreeSet<String>,
    defaults: Vec<(String, String)>,
}

impl<'a> Writer<'a, '_> {
    fn plan(&self, section: &'a Section) -> Option<(&'a Section, Vec<Source<'a>>)> {
        let facts = self.facts;
        let is_given = |term: &String| facts.terms.contains_key(term);
        let carries_a_term = |clause: &Clause| {
            clause
                .when
                .iter()
                .any(|condition| !condition.negated && is_given(&condition.term))
                || clause
                    .text
                    .parts()
                    .iter()
                    .any(|part| matches!(part, Part::Term { name, .. } if is_given(name)))
        };
        let is_added = facts.added.contains(&section.id);
        let is_spoken_of = section
            .fields
            .iter()
            .filter_map(|id| self.profile.field(id))
            .any(|field| facts.covers(field));
        let is_usual = !section.optional && self.style != Style::Short;
        if !section.mandatory && (facts.removed.contains(&section.id) || !(is_usual || is_added || is_spoken_of)) {
            return None;
        }
        let mut chosen = BTreeSet::new();
        let clauses = section
            .clauses
            .iter()
            .filter(|clause| clause.when.iter().all(|condition| self.holds(condition)) && chosen.insert(&clause.id));
        let is_kept = |clause: &&Clause| {
            !facts.removed.contains(&clause_key(clause))
                && (self.style != Style::Short || clause.core || is_added || carries_a_term(clause))
        };
        Some((section, clauses.filter(is_kept).map(Source::Clause).collect()))
    }

    fn number(&mut self, plan: &[(&'a Section, Vec<Source<'a>>)]) {
        self.numbers.clear();
        self.used.clear();
        for (number, (section, sources)) in (1..).zip(plan) {
            self.numbers.entry(&section.id).or_insert(format!("{number}"));
            for (item, source) in (1..).zip(sources) {
                if let Source::Clause(clause) = source {
                    self.numbers.insert(&clause.id, format!("{number}.{item}"));
                }
            }
        }
    }

    fn holds(&self, condition: &Condition) -> bool {
        let is_met = match (self.value(&condition.term), &condition.values[..]) {
            (value, []) => value.is_some(),
            (Some(Value::Choice(choice)), values) => values.contains(&choice),
            _ => false,
        };
        is_met != condition.negated
    }

    fn value(&self, term: &str) -> Option<Value> {
        let parties = &self.facts.parties;
        let status = |role| Some(Value::Choice(parties.in_role(role)?.status?.id().into()));
        match (term, self.facts.value(term)) {
            ("first", _) => status(0),
            ("second", _) => status(1),
            ("mutual", _) => parties.mutual.then(|| Value::Choice("yes".into())),
            // «Нашим транспортом» and «от их имени» depend on who is speaking.
            (_, Some(Value::Choice(side))) if side == "ours" || side == "theirs" => {
                let by_role = if term == "delivery" {
                    ["supplier", "pickup"]
                } else {
                    ["own", "principal"]
                };
                let role = parties
                    .user_role()
                    .map(|user| if side == "ours" { user } else { 1 - user });
                Some(Value::Choice(
                    by_role[role.unwrap_or(usize::from(term != "delivery"))].into(),
                ))
            }
            (_, value) => value.cloned(),
        }
    }

    /// `None` if the clause refers to one that isn't there.
    fn write(&mut self, source: &Source<'_>) -> Option<Line> {
        match source {
            Source::Note(_, line) => Some(line.clone()),
            Source::Clause(clause) => {
                let plain = clause.plain.as_ref().filter(|_| self.style != Style::Formal);
                let line = self.fill(plain.unwrap_or(&clause.text), false)?;
                self.used.extend(
                    clause
                        .when
                        .iter()
                        .filter(|condition| !condition.negated)
                        .map(|condition| condition.term.clone()),
                );
                let Some(own) = self.facts.reworded.get(&clause.id) else {
                    return Some(line);
                };
                Some(
                    Line(vec![paper::Span {
                        text: own.clone(),
                        mark: Some(Mark::Review),
                    }])
                    .then("."),
                )
            }
        }
    }

    fn fill(&mut self, template: &Template, optional: bool) -> Option<Line> {
        let is_missing = |part: &Part| match part {
            Part::Reference(id) => !self.numbers.contains_key(id.as_str()),
            Part::Term {
                name, default: None, ..
            } => optional && self.value(name).is_none(),
            _ => false,
        };
        if template.0.iter().any(is_missing) {
            return None;
        }
        let mut line = Line::default();
        for part in &template.0 {
            match part {
                Part::Text(text) => line.push(text, None),
                Part::Reference(id) => line.push(&self.numbers[id.as_str()], None),
                Part::Optional(inner) => line = line.append(self.fill(inner, true).unwrap_or_default()),
                Part::Term {
                    name,
                    genitive,
                    default,
                } => {
                    self.term(
                        &mut line,
                        name,
                        if *genitive { Case::Genitive } else { Case::Accusative },
                        default.as_ref(),
                    );
                    if name == "price" && self.facts.terms.contains_key("price_unit") {
                        self.term(&mut line, "price_unit", Case::Accusative, None);
                    }
                }
                Part::Blank { label, default } => {
                    let is_genitive = default.as_ref().is_some_and(|default| legal::is_genitive(default));
                    self.term(
                        &mut line,
                        label,
                        if is_genitive { Case::Genitive } else { Case::Accusative },
                        default.as_ref(),
                    );
                }
            }
        }
        Some(line)
    }

    fn term(&mut self, line: &mut Line, name: &str, case: Case, default: Option<&String>) {
        self.used.insert(name.into());
        line.push(if name == "price_unit" { " " } else { "" }, None);
        match (self.value(name), default) {
            (Some(value), _) => write_value(line, &value, case),
            (None, Some(default)) => {
                let label = self.profile.label_of(name);
                if !self.defaults.iter().any(|(known, _)| *known == label) {
                    self.defaults.push((label, default.clone()));
                }
                line.push(default, None);
            }
            (None, None) => line.push(&self.profile.label_of(name), Some(Mark::Blank)),
        }
    }
}

pub(crate) fn write_value(line: &mut Line, value: &Value, case: Case) {
    match value {
        Value::Choice(text) | Value::Text(text) => line.push(text, None),
        Value::Words(words) => line.push(words, Some(Mark::Review)),
        Value::Period(period) => line.push(&period.written(case), None),
        Value::Date(date) => line.push(&legal::date(*date), None),
    }
}

/// A clause may have its section's id, so among removed things it is marked.
pub(crate) fn clause_key(clause: &Clause) -> String {
    format!("clause:{}", clause.id)
}

impl Profile {
    /// What to call a term where it is blank, or assumed.
    pub(crate) fn label_of(&self, term: &str) -> String {
        const LABELS: &[(&str, &str)] = &[
            ("address", "адрес"),
            ("sum", "сумма"),
            ("advance", "размер аванса"),
            ("deferral", "срок оплаты"),
            ("payday", "день платежа"),
            ("billing", "периодичность оплаты"),
            ("deposit", "обеспечительный платёж"),
            ("start", "дата начала"),
            ("end", "дата окончания"),
            ("duration", "срок"),
            ("probation", "испытательный срок"),
            ("schedule", "график"),
            ("place", "место передачи"),
            ("deadline", "дата передачи"),
            ("lead_time", "срок передачи"),
            ("penalty", "размер пени"),
            ("fine", "размер штрафа"),
            ("notice", "срок уведомления"),
            ("rate", "процентная ставка"),
        ];
        let own = self
            .field_of_term(term)
            .map(|field| field.label.split(" и ").next().unwrap_or_default().to_lowercase());
        LABELS
            .iter()
            .find(|(name, _)| *name == term)
            .map(|(_, label)| (*label).into())
            .or(own)
            .unwrap_or_else(|| term.into())
    }
}
