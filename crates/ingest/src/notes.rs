//! Footnotes. Each is told with the sentence or the row that it qualifies.
//!
//! A note is tied to its place either by the format, or only by a mark that people type: asterisks, or a raised figure.

use std::collections::HashMap;

use sufler_tables::VOCABULARY;

use crate::Block;

/// A reader puts a note's own text between these, where the note is referred to.
const OPEN: char = '\u{e000}';
const CLOSE: char = '\u{e001}';
const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
const MAX_NOTE_CHARS: usize = 400;

pub(crate) fn inline(note: &str) -> String {
    format!("{OPEN}{}{CLOSE}", note.replace(['\n', '\t', OPEN, CLOSE], " ").trim())
}

/// Writes a superscript so that it can't run into the figure before it.
pub(crate) fn raised(text: &str, before: &str) -> String {
    let is_cents = text.trim().len() == 2 && text.trim().bytes().all(|byte| byte.is_ascii_digit());
    if is_cents && before.ends_with(|letter: char| letter.is_ascii_digit()) {
        return format!(",{text}");
    }
    let raise = |letter: char| letter.to_digit(10).map_or(letter, |digit| RAISED[digit as usize]);
    text.chars().map(raise).collect()
}

/// A text without its notes. Each note is a mark, or its own text if the format gave that.
pub(crate) struct Marked {
    pub(crate) text: String,
    pub(crate) notes: Vec<String>,
}

fn is_mark(letter: char) -> bool {
    letter == '*' || RAISED.contains(&letter)
}

/// Gives the length of the note or the mark at this place, if there is one.
fn note_at(text: &str, at: usize) -> Option<usize> {
    let (before, rest) = text.split_at(at);
    if rest.starts_with(OPEN) {
        return Some(rest.find(CLOSE).map_or(rest.len(), |end| end + CLOSE.len_utf8()));
    }
    let length = rest.find(|letter| !is_mark(letter)).unwrap_or(rest.len());
    if length == 0 || before.trim().is_empty() || before.ends_with(is_mark) {
        return None;
    }
    let after = &rest[length..];
    let is_product = rest.starts_with('*')
        && after.trim_start().starts_with(char::is_numeric)
        && before.trim_end().ends_with(char::is_numeric);
    let last_word = before
        .rsplit(|letter: char| !letter.is_alphabetic())
        .next()
        .unwrap_or_default();
    let is_power =
        rest.starts_with(['²', '³']) && last_word.chars().count() <= 2 && last_word.ends_with(['м', 'm', 'М']);
    (!is_product && !is_power && !after.starts_with(char::is_alphanumeric)).then_some(length)
}

/// `replace` gets each note or mark with the text before it, and tells whether it has dealt with it.
fn rewrite(text: &str, mut replace: impl FnMut(&str, &mut String) -> bool) -> String {
    let mut plain = String::new();
    let mut at = 0;
    while let Some(found) = text[at..].find(|letter| letter == OPEN || is_mark(letter)) {
        plain += &text[at..at + found];
        at += found;
        let length = note_at(text, at);
        let end = length.map_or(text.ceil_char_boundary(at + 1), |length| at + length);
        let note = &text[at..end];
        at = end;
        // A note doesn't part a figure from its currency.
        if length.is_some() && plain.ends_with(char::is_numeric) {
            let currency = leading_currency(&text[at..]);
            plain += currency;
            at += currency.len();
        }
        if length.is_none() || !replace(note.trim_matches([OPEN, CLOSE]), &mut plain) {
            plain += note;
        }
    }
    plain + &text[at..]
}

/// Gives the currency that a text starts with, and the space before it.
fn leading_currency(text: &str) -> &str {
    let rest = text.trim_start();
    let word = rest.split([' ', '.', ',', ';', '/']).next().unwrap_or_default();
    if VOCABULARY.currency_sign(word).is_none() {
        return "";
    }
    &text[..text.len() - rest.len() + word.len()]
}

pub(crate) fn extract(text: &str) -> Marked {
    let mut notes = Vec::new();
    let text = rewrite(text, |note, before| {
        before.truncate(before.trim_end().len());
        notes.push(note.to_owned());
        true
    });
    Marked { text, notes }
}

/// Undoes [`extract`], with all the notes at the end.
pub(crate) fn restore(text: &str, notes: &[String]) -> String {
    let mut restored = text.to_owned();
    for note in notes {
        restored += &if note.chars().all(is_mark) {
            note.clone()
        } else {
            inline(note)
        };
    }
    restored
}

/// Splits a line such as «* без учёта материала» into its mark and its text.
pub(crate) fn definition(line: &str) -> Option<(&str, &str)> {
    let (mark, text) = line.split_at(line.find(|letter| !is_mark(letter))?);
    let text = text.trim_start_matches([' ', '-', '–', '—', ')', '.']);
    (!mark.is_empty() && text.contains(char::is_alphabetic)).then_some((mark, text))
}

/// Words a note to stand in brackets inside a sentence.
fn as_aside(note: &str) -> String {
    let sentences = sufler_lang::sentences(note);
    let mut aside = String::new();
    for sentence in sentences.into_iter().map(|range| &note[range]) {
        if !aside.is_empty() && aside.chars().count() + sentence.chars().count() > MAX_NOTE_CHARS {
            break;
        }
        let first = sentence.split(' ').next().unwrap_or_default();
        let word = sufler_lang::Word::new(first);
        let is_common =
            word.known && word.class != sufler_lang::Class::Name && !first.chars().skip(1).any(char::is_uppercase);
        aside += if aside.is_empty() { "" } else { "; " };
        aside += &if is_common {
            first.to_lowercase()
        } else {
            first.to_owned()
        };
        aside += sentence[first.len()..].trim_end_matches('.');
    }
    aside
}

/// A mark means the nearest note below it that has that mark, or else the last one above.
pub(crate) fn resolve(blocks: &mut [Block]) {
    let definitions = |block: &Block| {
        let Block::Text(text) = block else { return Vec::new() };
        let found = text.lines().rev().filter_map(definition);
        found.map(|(mark, note)| (mark.to_owned(), as_aside(note))).collect()
    };
    let mut known: HashMap<String, String> = blocks.iter().flat_map(definitions).collect();
    for block in blocks.iter_mut().rev() {
        known.extend(definitions(block));
        let meaning = |note: &str| {
            if note.chars().all(is_mark) {
                known.get(note).cloned()
            } else {
                Some(as_aside(note))
            }
        };
        let tell = |text: &mut String| {
            *text = rewrite(text, |note, before| {
                let Some(note) = meaning(note) else {
                    return note.is_empty();
                };
                let stop = before.ends_with(['.', '!', ';']).then(|| before.pop()).flatten();
                *before = format!("{} ({note})", before.trim_end());
                before.extend(stop);
                true
            });
        };
        match block {
            Block::Text(text) | Block::Heading { text, .. } | Block::Entry { answer: text, .. } => tell(text),
            Block::Table(table) => {
                for row in &mut table.rows {
                    row.notes = row.notes.iter().filter_map(|note| meaning(note)).collect();
                    row.line.iter_mut().for_each(tell);
                }
            }
            Block::Page(_) | Block::Sheet(_) => {}
        }
    }
}
