//! From pages of lines to paragraphs, without the running headers.

use std::collections::{HashMap, HashSet};

use sufler_lang::Word;

use super::{Line, Part};
use crate::{
    formats::plain::starts_an_item,
    items::priced_line,
    structure::{Paragraph, Piece},
};

/// How many parts at a page's top and bottom may be a running header.
const MARGIN_PARTS: usize = 2;

pub(in crate::formats) fn pieces(mut pages: Vec<Vec<Part>>) -> Vec<Piece> {
    drop_running_lines(&mut pages);
    let mut pieces = Vec::new();
    // The place of the paragraph that may go on, with its last line and that line's margin.
    let mut open: Option<(usize, Line, f64)> = None;
    for (number, parts) in (1..).zip(pages) {
        pieces.push(Piece::Page(number));
        for part in parts {
            let (line, margin) = match part {
                Part::Line(line, margin) => (line, margin),
                Part::Table(rows) => {
                    pieces.push(Piece::Table(rows));
                    open = None;
                    continue;
                }
            };
            let continued = open
                .take()
                .filter(|(_, last, margin)| goes_on(last, *margin, &line))
                .map(|(at, ..)| at);
            match continued.and_then(|at| pieces.get_mut(at)) {
                Some(Piece::Paragraph(paragraph)) => join(&mut paragraph.text, &line.text()),
                _ => pieces.push(Piece::Paragraph(Paragraph {
                    size: Some((line.size * 2.0).round() as f32 / 2.0),
                    ..line.text().into()
                })),
            }
            open = Some((continued.unwrap_or(pieces.len() - 1), line, margin));
        }
    }
    pieces
}

fn goes_on(last: &Line, margin: f64, line: &Line) -> bool {
    let text = line.text();
    let last_text = last.text();
    let is_lower_case = text.starts_with(char::is_lowercase);
    // A line was wrapped if the next one's first word would not have fitted on it.
    let first_word = text.split(' ').next().unwrap_or_default().chars().count() as f64;
    let first_width = first_word * (line.right() - line.left()) / text.chars().count() as f64;
    let is_wrapped =
        last.right() + first_width + 1.5 * line.size > margin && !last_text.ends_with(['.', ':', ';', '!', '?']);
    // A line that stands higher than the last one starts a page or a column.
    let is_near = line.y - last.y < 1.7 * line.size || is_lower_case;
    let is_priced = priced_line(&last_text).is_some() && (!is_lower_case || priced_line(&text).is_some());
    is_near
        && (last.size - line.size).abs() < 0.6
        && !starts_an_item(&text)
        && !is_priced
        && (is_wrapped || is_lower_case)
}

/// Drops what stands at the edge of most pages, its figures apart.
fn drop_running_lines(pages: &mut [Vec<Part>]) {
    let key = |parts: &[Part], at: usize| {
        let Part::Line(line, _) = &parts[at] else { return None };
        let text = line.text();
        let is_at_edge = at < MARGIN_PARTS || at + MARGIN_PARTS >= parts.len();
        let words = text.replace(|letter: char| letter.is_numeric() || letter.is_whitespace(), "");
        (is_at_edge && priced_line(&text).is_none()).then(|| (words, (line.y / 8.0).round() as i64))
    };
    let mut counts = HashMap::<_, usize>::new();
    for parts in pages.iter() {
        for own in (0..parts.len()).filter_map(|at| key(parts, at)).collect::<HashSet<_>>() {
            *counts.entry(own).or_default() += 1;
        }
    }
    let least = (pages.len() * 2 / 5).max(2);
    for parts in pages {
        let is_running = |at| {
            key(parts, at)
                .and_then(|own| counts.get(&own))
                .is_some_and(|count| *count >= least)
        };
        let mut verdicts = (0..parts.len()).map(is_running).collect::<Vec<_>>().into_iter();
        parts.retain(|_| verdicts.next() != Some(true));
    }
}

/// A hyphen at a line's end goes, unless both sides of it are words and the whole is not: «бизнес-класс».
pub(super) fn join(text: &mut String, next: &str) {
    if text.is_empty() || next.is_empty() {
        return text.push_str(next);
    }
    let Some(head) = text
        .strip_suffix(['-', '\u{ad}', '\u{2010}'])
        .filter(|head| head.ends_with(char::is_alphabetic))
    else {
        return text.extend([" ", next]);
    };
    let first = head
        .rsplit(|letter: char| !letter.is_alphabetic())
        .next()
        .unwrap_or_default();
    let second = next
        .split(|letter: char| !letter.is_alphabetic())
        .next()
        .unwrap_or_default();
    let is_compound = !second.starts_with(char::is_lowercase)
        || matches!(second, "либо" | "нибудь")
        || !Word::new(&[first, second].concat()).known && Word::new(first).known && Word::new(second).known;
    *text = [head, if is_compound { "-" } else { "" }, next].concat();
}
