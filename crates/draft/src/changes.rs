//! What differs between two versions of a contract, as paragraphs of Markdown. A clause that only moved is no change.

use sufler_domain::{escape_markdown, message};
use sufler_lang::Language;

use crate::{
    MESSAGES,
    paper::{Line, Mark, Paper},
};

const MOST_CHANGES_SHOWN: usize = 5;
/// A new clause is shown as an edit of an old one if they share this much of their words.
const MIN_LIKENESS: f32 = 0.5;

pub(crate) fn changes(old: &Paper, new: &Paper, language: Language) -> Vec<String> {
    let mut parts = Vec::new();
    for section in old
        .sections
        .iter()
        .filter(|section| new.sections.iter().all(|own| own.id != section.id))
    {
        parts.push(message!(MESSAGES, "section_removed", title = escape_markdown(&section.title)).text(language));
    }
    for section in new
        .sections
        .iter()
        .filter(|section| old.sections.iter().all(|own| own.id != section.id))
    {
        parts.push(message!(MESSAGES, "section_added", title = escape_markdown(&section.title)).text(language));
    }
    let written = only_in(new, old);
    let mut dropped = only_in(old, new);
    let mut shown = Vec::new();
    for (number, text) in &written {
        let nearest =
            (0..dropped.len()).max_by(|a, b| likeness(&dropped[*a].1, text).total_cmp(&likeness(&dropped[*b].1, text)));
        let former = nearest
            .filter(|at| likeness(&dropped[*at].1, text) >= MIN_LIKENESS)
            .map(|at| dropped.remove(at).1);
        let text = former.map_or_else(|| escape_markdown(text), |former| difference(&former, text, language));
        shown.push(if number.is_empty() {
            text
        } else {
            message!(MESSAGES, "clause_now", number, text).text(language)
        });
    }
    for (number, text) in dropped {
        shown.push(message!(MESSAGES, "clause_removed", number, text = escape_markdown(&text)).text(language));
    }
    let hidden = shown.len().saturating_sub(MOST_CHANGES_SHOWN);
    parts.extend(shown.into_iter().take(MOST_CHANGES_SHOWN));
    if hidden > 0 {
        parts.push(message!(MESSAGES, "more_changes", count = hidden).text(language));
    }
    let rows = |paper: &Paper| -> Vec<String> {
        let tables = paper.sections.iter().filter_map(|section| section.table.as_ref());
        tables
            .flat_map(|table| &table.rows)
            .map(|row| row[1..].join(", "))
            .collect()
    };
    for row in rows(new)
        .into_iter()
        .filter(|row| !rows(old).contains(row))
        .take(MOST_CHANGES_SHOWN)
    {
        parts.push(message!(MESSAGES, "row_now", row = escape_markdown(&row)).text(language));
    }
    let heading = |paper: &Paper| [&paper.number, &paper.place, &paper.date].map(Line::text).join(", ");
    if heading(old) != heading(new) {
        parts.push(message!(MESSAGES, "heading_now", text = escape_markdown(&heading(new))).text(language));
    }
    for (_, signatory) in old
        .signatories
        .iter()
        .zip(&new.signatories)
        .filter(|(old, new)| old != new)
    {
        let known = signatory
            .details
            .iter()
            .enumerate()
            .filter(|(index, line)| *index == 0 || line.marked(Mark::Blank).next().is_none());
        let known: Vec<String> = known.map(|(_, line)| escape_markdown(&line.text())).collect();
        parts.push(format!(
            "**{}:** {}",
            escape_markdown(&signatory.role),
            known.join("; ")
        ));
    }
    if old.preamble != new.preamble {
        parts.push(
            message!(
                MESSAGES,
                "preamble_now",
                text = difference(&old.preamble.text(), &new.preamble.text(), language)
            )
            .text(language),
        );
    }
    parts
}

/// Gives the numbers and texts of the clauses that one paper has and the other lacks, in the sections that both have.
fn only_in(paper: &Paper, other: &Paper) -> Vec<(String, String)> {
    let others: std::collections::HashSet<String> = other.clauses().map(|(_, clause)| clause.gist()).collect();
    let is_shared = |number: &str| {
        let section = number
            .split('.')
            .next()
            .and_then(|number| paper.sections.get(number.parse::<usize>().ok()? - 1));
        section.is_none_or(|section| other.sections.iter().any(|own| own.id == section.id))
    };
    let own = paper
        .clauses()
        .filter(|(number, clause)| is_shared(number) && !others.contains(&clause.gist()));
    own.map(|(number, clause)| (number, clause.text())).collect()
}

fn likeness(a: &str, b: &str) -> f32 {
    let others: std::collections::HashSet<&str> = b.split(' ').collect();
    let shared = a.split(' ').filter(|word| others.contains(word)).count();
    shared as f32 / a.split(' ').count().max(b.split(' ').count()) as f32
}

/// Gives a new text with the stretch that changed in bold, and what stood there before.
fn difference(old: &str, new: &str, language: Language) -> String {
    let old: Vec<&str> = old.split(' ').collect();
    let new: Vec<&str> = new.split(' ').collect();
    let start = old.iter().zip(&new).take_while(|(a, b)| a == b).count();
    let end = old[start..]
        .iter()
        .rev()
        .zip(new[start..].iter().rev())
        .take_while(|(a, b)| a == b)
        .count();
    let text = |words: &[&str]| escape_markdown(&words.join(" "));
    let added = Some(text(&new[start..new.len() - end])).filter(|added| !added.is_empty());
    let pieces = [
        Some(text(&new[..start])),
        added.map(|added| format!("**{added}**")),
        Some(text(&new[new.len() - end..])),
    ];
    let marked = pieces
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" ")
        .trim()
        .to_owned();
    match text(&old[start..old.len() - end]) {
        former if former.is_empty() => marked,
        former => message!(MESSAGES, "with_former", text = marked, former).text(language),
    }
}
