//! Text with no markup, whose lines may have been wrapped.

use sufler_lang::clause_number;

use crate::{items::priced_line, structure::Piece};

/// A line shorter than this was not wrapped by an editor.
const WRAPPED_LINE_CHARS: usize = 55;

pub(super) fn read(text: &str) -> Vec<Piece> {
    unwrapped(text.lines())
        .lines()
        .map(|line| Piece::Paragraph(line.to_owned().into()))
        .collect()
}

/// Joins the lines that belong to one paragraph.
pub(super) fn unwrapped<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let (mut text, mut previous) = (String::new(), "");
    for line in lines.map(str::trim) {
        let finished = previous.ends_with(['.', '!', '?', ':', ';']) || previous.chars().count() < WRAPPED_LINE_CHARS;
        let own_line = previous.is_empty()
            || line.is_empty()
            || starts_an_item(line)
            || previous.ends_with(char::is_numeric)
                && line.ends_with(char::is_numeric)
                && line.starts_with(char::is_uppercase)
            || priced_line(previous).is_some() && priced_line(line).is_some()
            || finished && !line.starts_with(char::is_lowercase);
        text.extend([if own_line { "\n" } else { " " }, line]);
        previous = line;
    }
    text
}

pub(super) fn starts_an_item(line: &str) -> bool {
    let label = line.split_whitespace().next().unwrap_or_default();
    let is_counted = label.chars().count() <= 3
        && (label.ends_with(')') || label.ends_with('.') && label.starts_with(|c: char| c.is_ascii_digit()));
    clause_number(line).is_some() || is_counted || ["-", "•", "·", "*", "\u{f0b7}"].contains(&label)
}
