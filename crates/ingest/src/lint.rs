//! What an owner should know about a file: what was left out of it, and what would make for poor offers.

use sufler_domain::{Message, excerpt, message};
use sufler_lang::{fold, words};

use crate::Outline;

const MAX_HEADING_WORDS: usize = 7;
/// The headings that don't say what is under them, one on a line and in lower case.
const VAGUE_HEADINGS: &str = include_str!("../data/vague-headings.txt");

#[derive(Debug, Clone, PartialEq)]
pub struct Advice {
    /// Only text formats have lines.
    pub line: Option<usize>,
    /// Its reason is the advice's code, such as `no_summary`.
    pub message: Message,
}

pub fn lint(outline: &Outline, is_summary: &dyn Fn(&str) -> bool) -> Vec<Advice> {
    let mut advice = Vec::new();
    if outline.has_hidden {
        advice.push(Advice {
            line: None,
            message: message!("hidden_content"),
        });
    }
    let partly_read = [
        (
            &outline.unread_pages,
            message!("unread_pages", pages = page_list(&outline.unread_pages)),
        ),
        (
            &outline.recognised_pages,
            message!("recognised_pages", pages = page_list(&outline.recognised_pages)),
        ),
    ];
    for (_, message) in partly_read.into_iter().filter(|(pages, _)| !pages.is_empty()) {
        advice.push(Advice { line: None, message });
    }
    let private = Vec::from_iter(outline.private_columns());
    if !private.is_empty() {
        advice.push(Advice {
            line: None,
            message: message!("private_columns", columns = private.join("», «")),
        });
    }
    for table in outline.tables().filter(|table| table.is_muddled()) {
        let mut cells = table.rows.iter().flat_map(|row| &row.cells);
        let first = cells.find(|cell| cell.contains(char::is_alphanumeric));
        advice.push(Advice {
            line: None,
            message: message!("muddled_table", row = excerpt(first.map_or("", String::as_str))),
        });
    }
    let shape = outline.shape();
    let headings: Vec<_> = outline.headings().collect();
    let second_topic = headings.iter().filter(|(level, ..)| Some(*level) == shape.topic).nth(1);
    if let Some(&(_, heading, line)) = second_topic {
        advice.push(Advice {
            line,
            message: message!("several_topics", heading),
        });
    }
    for topic in headings.chunk_by(|_, (level, ..)| Some(*level) != shape.topic) {
        let subsections: Vec<_> = topic
            .iter()
            .copied()
            .filter(|(level, ..)| Some(*level) == shape.subsection)
            .collect();
        let has_summary = subsections.iter().any(|&(_, heading, _)| is_summary(heading));
        if !subsections.is_empty() && !has_summary {
            let (_, heading, line) = topic[0];
            advice.push(Advice {
                line,
                message: message!("no_summary", heading),
            });
        }
        let mut earlier = Vec::new();
        for (_, heading, line) in subsections {
            if !is_summary(heading)
                && let Some(message) = heading_fault(heading, &earlier)
            {
                advice.push(Advice { line, message });
            }
            earlier.push(fold(heading));
        }
    }
    advice
}

/// Writes «1–3, 7».
fn page_list(pages: &[usize]) -> String {
    let mut runs = Vec::new();
    for run in pages.chunk_by(|page, next| page + 1 == *next) {
        match run {
            [first, .., last] => runs.push(format!("{first}–{last}")),
            _ => runs.push(run[0].to_string()),
        }
    }
    runs.join(", ")
}

/// Says why a subsection's heading would make a poor offer. `earlier` has the folded headings before it in its topic.
fn heading_fault(heading: &str, earlier: &[String]) -> Option<Message> {
    let folded = fold(heading);
    if earlier.contains(&folded) {
        return Some(message!("duplicate_heading", heading));
    }
    if is_technical(heading) {
        return Some(message!("technical_heading", heading));
    }
    if words(heading).len() > MAX_HEADING_WORDS {
        return Some(message!("long_heading", heading));
    }
    if VAGUE_HEADINGS.lines().any(|vague| vague == folded) {
        return Some(message!("vague_heading", heading));
    }
    None
}

fn is_technical(heading: &str) -> bool {
    let first_word = heading.split(' ').next().unwrap_or_default();
    let is_numbered = first_word.starts_with(|letter: char| letter.is_ascii_digit()) && first_word.contains('.');
    is_numbered || heading.contains(['_', '/', '`', '{', '=', '#'])
}
