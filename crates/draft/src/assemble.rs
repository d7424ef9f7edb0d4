//! From a type's clauses and a deal's facts to a contract: choosing one clause for each subject, and numbering them.

mod frame;
mod papers;
mod writer;

use std::collections::{BTreeSet, HashMap};

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sufler_lang::Language;

pub(crate) use self::{
    frame::party_name,
    papers::{addendum, side_paper},
    writer::{Writer, Written, lowered, role_in_case},
};
use crate::{
    deal::{Deal, Operation, OwnClause, Slot},
    facts::Facts,
    paper::{self, Line, Mark, Paper},
    profile::{Clause, Profile, Section},
    vocabulary::WORDS,
};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Style {
    #[default]
    Formal,
    Plain,
    Short,
}

pub(crate) struct Contract<'a> {
    pub(crate) paper: Paper,
    pub(crate) clauses: Vec<Placed<'a>>,
    /// The user's values that it says, or that need no saying.
    pub(crate) expressed: BTreeSet<Slot>,
    pub(crate) lacks_roles: bool,
    pub(crate) assumed_per: Option<String>,
}

/// A clause as it stands in a contract.
#[derive(Clone)]
pub(crate) struct Placed<'a> {
    pub(crate) number: String,
    pub(crate) section: &'a Section,
    pub(crate) source: Source<'a>,
    pub(crate) written: Written,
}

#[derive(Clone)]
pub(crate) enum Source<'a> {
    /// It may be written for one record.
    Clause(&'a Clause, Option<u32>),
    Own(OwnClause),
    /// A blank stands in the place of the standard clause on this subject.
    Withheld(String),
}

impl Source<'_> {
    /// Gives a name that stays the same when the clause moves. A clause may have its section's id, so it is marked.
    pub(crate) fn key(&self) -> String {
        match self {
            Self::Clause(clause, None) => format!("clause:{}", clause.id),
            Self::Clause(clause, Some(record)) => format!("clause:{}:{record}", clause.id),
            Self::Own(clause) => format!("own:{}", clause.text),
            Self::Withheld(subject) => format!("withheld:{subject}"),
        }
    }
}

impl<'a> Contract<'a> {
    pub(crate) fn clause(&self, number: &str) -> Option<&Placed<'a>> {
        self.clauses.iter().find(|clause| clause.number == number)
    }

    pub(crate) fn has_section(&self, id: &str) -> bool {
        self.clauses.iter().any(|clause| clause.section.id == id)
    }
}

pub(crate) fn assemble<'a>(profile: &'a Profile, deal: &Deal, style: Style, today: Date) -> Contract<'a> {
    // A value that may be out of date is kept out of the contract until the user has answered.
    let mut undisputed = deal.clone();
    for slot in deal.disputed() {
        undisputed.apply(Operation::Unset(slot), profile);
    }
    let facts = Facts::of(profile, &undisputed, today);
    let mut clauses = write_sections(&profile.sections, &facts, style, &own_clauses(profile, deal));
    let mut paper = frame::around(sections_of(&mut clauses, &facts), &facts, style);
    let mut expressed: BTreeSet<Slot> = clauses
        .iter()
        .flat_map(|clause| clause.written.expressed.clone())
        .collect();
    expressed.extend(["number", "date", "city"].map(Slot::of));
    if let Some(template) = &profile.word_template {
        expressed = template.fill(&facts, &clauses, &mut paper);
        clauses.clear();
    }
    expressed.extend(facts.implied.iter().cloned());
    // The open question speaks for the value that it holds back, and for whatever was said with it.
    let stated = deal.stated();
    for (_, withheld) in stated.iter().filter(|(slot, _)| undisputed.get(slot).is_none()) {
        let said_with = stated.iter().filter(|(_, other)| other.quote == withheld.quote);
        expressed.extend(said_with.map(|(slot, _)| slot.clone()));
    }
    Contract {
        paper,
        clauses,
        expressed,
        lacks_roles: facts.lacks_roles(),
        assumed_per: facts.assumed_per.map(String::from),
    }
}

/// Gives the text of each warning that holds for a deal.
pub(crate) fn warnings(profile: &Profile, deal: &Deal, today: Date, language: Language) -> Vec<String> {
    let writer = Writer {
        facts: &Facts::of(profile, deal, today),
        record: None,
        numbers: &HashMap::new(),
    };
    let mut texts = Vec::new();
    for warning in profile
        .warnings
        .iter()
        .filter(|warning| writer.test(&warning.when).is_some())
    {
        let template = language.say(&warning.text, warning.text_en.as_ref().unwrap_or(&warning.text));
        texts.extend(writer.write(template).map(|written| written.line.text()));
    }
    texts
}

/// Gives each of the user's own clauses with its section's id: the one that it names, that of its topic, or the last.
fn own_clauses<'a>(profile: &'a Profile, deal: &Deal) -> Vec<(&'a str, OwnClause)> {
    let mut placed = Vec::new();
    for clause in &deal.own_clauses {
        let kept = || {
            profile
                .sections
                .iter()
                .filter(|section| section.mandatory || !deal.removed.contains(&section.id))
        };
        let has_topic = |section: &&Section| {
            let mut fields = section.fields.iter().filter_map(|id| profile.field(id));
            fields.any(|field| profile.topic_of(field) == clause.topic)
        };
        let named = kept().find(|section| Some(&section.id) == clause.section.as_ref());
        let home = named
            .or(kept().find(has_topic))
            .or(kept().rfind(|section| section.mandatory));
        placed.extend(home.map(|section| (section.id.as_str(), clause.clone())));
    }
    placed
}

fn write_sections<'a>(
    sections: &'a [Section],
    facts: &Facts<'_>,
    style: Style,
    own: &[(&str, OwnClause)],
) -> Vec<Placed<'a>> {
    // At first every clause is taken to be there, for those that refer to it.
    let ids = sections
        .iter()
        .flat_map(|section| section.clauses.iter().map(|clause| &clause.id).chain([&section.id]));
    let mut numbers: HashMap<&str, String> = ids.map(|id| (id.as_str(), String::new())).collect();
    let mut placed = Vec::new();
    let mut withheld = BTreeSet::new();
    for section in sections {
        let mut clauses = choose(section, facts, style, &numbers, &mut withheld);
        for (_, clause) in own.iter().filter(|(home, _)| *home == section.id) {
            let mut written = Written::default();
            written.line.push(
                &clause.text,
                Some(if clause.is_by_model { Mark::Model } else { Mark::Review }),
            );
            clauses.push((Source::Own(clause.clone()), written));
        }
        let is_spoken_of = clauses
            .iter()
            .any(|(source, written)| !written.expressed.is_empty() || !matches!(source, Source::Clause(..)));
        let is_usual = !section.optional && style != Style::Short;
        let is_wanted = is_usual || is_spoken_of || facts.deal.added.contains(&section.id);
        if section.mandatory || is_wanted && !facts.deal.removed.contains(&section.id) {
            placed.extend(clauses.into_iter().map(|(source, written)| Placed {
                number: String::new(),
                section,
                source,
                written,
            }));
        }
    }
    // Leaving out a clause may orphan another that refers to it.
    loop {
        numbers = number(&mut placed);
        let count = placed.len();
        placed.retain_mut(|own| {
            let Source::Clause(clause, record) = own.source else {
                return true;
            };
            let written = write_clause(clause, record, facts, style, &numbers);
            written.map(|written| own.written = written).is_some()
        });
        if placed.len() == count {
            return placed;
        }
    }
}

/// Chooses among each subject's alternatives: one for each record if they are repeated, and otherwise just one.
fn choose<'a>(
    section: &'a Section,
    facts: &Facts<'_>,
    style: Style,
    numbers: &HashMap<&str, String>,
    withheld: &mut BTreeSet<String>,
) -> Vec<(Source<'a>, Written)> {
    let mut chosen = Vec::new();
    let mut seen = BTreeSet::new();
    for first in section.clauses.iter().filter(|clause| seen.insert(&clause.id)) {
        let alternatives = || section.clauses.iter().filter(|clause| clause.id == first.id);
        let pick = |record: Option<(u32, &str)>| {
            let id = record.map(|(id, _)| id);
            let mut fitting = alternatives().filter(|clause| clause.each.as_deref() == record.map(|(_, kind)| kind));
            let writer = Writer {
                facts,
                record: id,
                numbers,
            };
            let clause = fitting.find(|clause| writer.test(&clause.when).is_some())?;
            Some((clause, id, write_clause(clause, id, facts, style, numbers)?))
        };
        let mut picked: Vec<_> = facts.records.iter().filter_map(|record| pick(Some(*record))).collect();
        if picked.is_empty() {
            picked.extend(pick(None));
        }
        for (clause, record, mut written) in picked {
            let source = Source::Clause(clause, record);
            let is_standard = written.expressed.is_empty();
            let tests = |subject: &&&str| {
                alternatives().any(|other| {
                    other.each.as_deref() == Some(subject) || other.when.iter().any(|own| own.term == **subject)
                })
            };
            if let Some(subject) = facts.in_doubt.iter().find(tests).filter(|_| is_standard) {
                if withheld.insert(subject.to_string()) {
                    let term = facts.profile.all_terms().find(|term| term.subject() == *subject);
                    written = Written::default();
                    written.line.push(
                        &WORDS.phrase("unclear", term.map_or(*subject, |term| &term.label)),
                        Some(Mark::Blank),
                    );
                    chosen.push((Source::Withheld(subject.to_string()), written));
                }
                continue;
            }
            let is_kept =
                style != Style::Short || clause.core || !is_standard || facts.deal.added.contains(&section.id);
            if is_kept && !facts.deal.removed.contains(&source.key()) {
                chosen.push((source, written));
            }
        }
    }
    chosen
}

fn write_clause(
    clause: &Clause,
    record: Option<u32>,
    facts: &Facts<'_>,
    style: Style,
    numbers: &HashMap<&str, String>,
) -> Option<Written> {
    let writer = Writer { facts, record, numbers };
    let plain = clause.plain.as_ref().filter(|_| style != Style::Formal);
    let mut written = writer.write(plain.unwrap_or(&clause.text))?;
    written.expressed.extend(writer.test(&clause.when)?);
    written.expressed.retain(|slot| facts.deal.get(slot).is_some());
    if let Some(own) = facts.deal.reworded.get(&Source::Clause(clause, record).key()) {
        written.line = Line::default();
        written.line.push(&own.quote, Some(Mark::Review));
        written.line.push(".", None);
        written.defaults.clear();
        // The user's wording can't say what they gave after it.
        written
            .expressed
            .retain(|slot| facts.deal.get(slot).is_some_and(|stated| stated.message <= own.message));
    }
    Some(written)
}

fn number<'a>(placed: &mut [Placed<'a>]) -> HashMap<&'a str, String> {
    let mut numbers = HashMap::new();
    let mut of_clauses = HashMap::new();
    for (number, clauses) in (1..).zip(placed.chunk_by_mut(|a, b| a.section.id == b.section.id)) {
        numbers.insert(clauses[0].section.id.as_str(), format!("{number}"));
        for (item, own) in (1..).zip(clauses) {
            own.number = format!("{number}.{item}");
            if let Source::Clause(clause, _) = own.source {
                of_clauses.entry(clause.id.as_str()).or_insert(own.number.clone());
            }
        }
    }
    numbers.extend(of_clauses);
    numbers
}

/// The table follows the clause that asks for it, or else the one that prints the price.
fn sections_of(placed: &mut [Placed<'_>], facts: &Facts<'_>) -> Vec<paper::Section> {
    let find = |test: &dyn Fn(&Clause) -> bool| {
        placed
            .iter()
            .position(|own| matches!(own.source, Source::Clause(clause, _) if test(clause)))
    };
    let prints_price =
        find(&|clause| clause.text.terms().contains(&"price")).filter(|_| facts.value("table").is_some());
    let before_table = find(&|clause| clause.table).or(prints_price);
    let mut sections: Vec<paper::Section> = Vec::new();
    for (index, own) in placed.iter_mut().enumerate() {
        if sections.last().is_none_or(|last| last.id != own.section.id) {
            sections.push(paper::Section {
                id: own.section.id.clone(),
                title: own.section.title.clone(),
                ..paper::Section::default()
            });
        }
        let Some(section) = sections.last_mut() else { continue };
        section.clauses.push(own.written.line.clone());
        if before_table == Some(index) {
            let (mut table, expressed) = facts.table();
            table.after = section.clauses.len();
            section.table = Some(table).filter(|table| !table.rows.is_empty());
            own.written.expressed.extend(expressed);
        }
    }
    sections
}
