//! The papers around a contract: an act, an invoice and a specification from `data/papers.toml`, and an addendum.

use std::collections::HashMap;

use jiff::civil::Date;

use super::{Contract, Placed, Source, Style, Writer, frame, sections_of, write_sections};
use crate::{
    deal::{Deal, Slot},
    facts::Facts,
    paper::{self, Line, Paper},
    profile::Profile,
    vocabulary::WORDS,
};

/// Gives the paper of an id in `data/papers.toml`.
pub(crate) fn side_paper(id: &str, profile: &Profile, deal: &Deal, today: Date) -> Option<Paper> {
    let paper_type = profile.papers.get(id)?;
    // What the user has removed from the contract, or reworded in it, has no bearing here.
    let deal = &Deal {
        removed: Default::default(),
        reworded: Default::default(),
        ..deal.clone()
    };
    let facts = Facts::of(profile, deal, today);
    let writer = Writer {
        facts: &facts,
        record: None,
        numbers: &HashMap::new(),
    };
    let mut clauses = write_sections(&paper_type.sections, &facts, Style::Formal, &[]);
    let sections = sections_of(&mut clauses, &facts);
    let title = writer.write(&paper_type.title)?.line.text();
    Some(frame::around_paper(
        title,
        writer.write(&paper_type.preamble)?.line,
        sections,
        &facts,
    ))
}

/// Gives the addendum that turns one contract into another. If the old one isn't at hand, it holds each clause that
/// says something of the user's.
pub(crate) fn addendum(
    profile: &Profile,
    deal: &Deal,
    new: &Contract<'_>,
    old: Option<&Contract<'_>>,
    today: Date,
) -> Option<Paper> {
    let mut changes = paper::Section::default();
    let old_clauses = old.map_or(&[][..], |old| &old.clauses);
    let table_of = |contract: &Contract<'_>, clause: &Placed<'_>| {
        let section = contract
            .paper
            .sections
            .iter()
            .find(|section| section.id == clause.section.id)?;
        section
            .table
            .clone()
            .filter(|table| clause.number.ends_with(&format!(".{}", table.after)))
    };
    for clause in &new.clauses {
        let table = table_of(new, clause);
        let former = old_clauses
            .iter()
            .find(|former| former.source.key() == clause.source.key());
        let lead = match (former, old) {
            (Some(former), Some(old))
                if former.written.line.gist() == clause.written.line.gist() && table_of(old, former) == table =>
            {
                continue;
            }
            (Some(former), _) => WORDS.phrase("amend", &former.number),
            (None, Some(_)) => WORDS.phrase("supplement", ""),
            (None, None) if says_the_users(clause, deal) => WORDS.phrase("agree", ""),
            (None, None) => continue,
        };
        changes.clauses.push(
            Line::from(lead.as_str())
                .append(clause.written.line.without_full_stop())
                .then("»."),
        );
        if let Some(table) = table {
            changes.table = Some(paper::Table {
                after: changes.clauses.len(),
                ..table
            });
        }
    }
    for former in old_clauses {
        if new
            .clauses
            .iter()
            .all(|clause| clause.source.key() != former.source.key())
        {
            changes
                .clauses
                .push(Line::from(WORDS.phrase("delete", &former.number).as_str()));
        }
    }
    if old.is_some_and(|old| old.paper.signatories != new.paper.signatories) {
        changes
            .clauses
            .push(Line::from(WORDS.phrase("new_details", "").as_str()));
    }
    let mut paper = side_paper("addendum", profile, deal, today)?;
    if let Some(first) = paper.sections.first_mut().filter(|_| !changes.clauses.is_empty()) {
        first.clauses = changes.clauses;
        first.table = changes.table;
    }
    Some(paper)
}

/// A description only tells which contract is meant.
fn says_the_users(clause: &Placed<'_>, deal: &Deal) -> bool {
    let is_change = |slot: &Slot| {
        let describes = ["item.name", "item.detail", "address"].contains(&slot.term.as_str());
        !describes && deal.get(slot).is_some()
    };
    matches!(clause.source, Source::Own(_)) || clause.written.expressed.iter().any(is_change)
}
