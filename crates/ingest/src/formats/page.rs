//! A page read by position. A PDF and a scan both give words with their places, and the rules drawn between them.
//!
//! `ruled` takes the tables that have rules, `columns` puts the other lines in reading order, `aligned` finds the tables
//! among those, and `paragraphs` joins what is left.

mod aligned;
mod columns;
mod paragraphs;
mod ruled;

pub(super) use self::paragraphs::pieces;
use crate::{notes, table::Cell};

/// Words further apart than this many letter heights are in different cells.
const CELL_GAP: f64 = 1.1;

/// A word, or some words that stand together. `y` grows down the page, and is that of the baseline.
#[derive(Debug, Clone)]
pub(super) struct Span {
    pub(super) text: String,
    pub(super) left: f64,
    pub(super) right: f64,
    pub(super) y: f64,
    pub(super) size: f64,
}

impl Span {
    fn middle(&self) -> (f64, f64) {
        ((self.left + self.right) / 2.0, self.y - 0.3 * self.size)
    }
}

/// A straight line that stands `at` some place, and runs across that direction from `start` to `end`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Rule {
    pub(super) at: f64,
    pub(super) start: f64,
    pub(super) end: f64,
}

/// All is measured in points.
#[derive(Debug, Default)]
pub(super) struct Page {
    pub(super) words: Vec<Span>,
    pub(super) horizontal: Vec<Rule>,
    pub(super) vertical: Vec<Rule>,
}

/// Its spans are in order, and there is at least one.
#[derive(Debug, Clone)]
pub(super) struct Line {
    spans: Vec<Span>,
    y: f64,
    size: f64,
}

impl Line {
    fn left(&self) -> f64 {
        self.spans[0].left
    }

    fn right(&self) -> f64 {
        self.spans[self.spans.len() - 1].right
    }

    fn text(&self) -> String {
        self.spans
            .iter()
            .map(|span| span.text.as_str())
            .collect::<Vec<_>>()
            .join("\t")
    }
}

pub(super) enum Part {
    /// A line, with the right edge of the column that it stands in.
    Line(Line, f64),
    Table(Vec<Vec<Cell>>),
}

impl Page {
    pub(super) fn parts(mut self) -> Vec<Part> {
        ruled::join_rules(&mut self.horizontal);
        ruled::join_rules(&mut self.vertical);
        self.drop_struck_words();
        let tables = ruled::take_tables(&mut self);
        let mut lines = lines(self.words);
        let mut parts = Vec::new();
        for (top, table) in tables {
            let above: Vec<Line> = lines.extract_if(.., |line| line.y <= top).collect();
            flow(above, &mut parts);
            parts.push(Part::Table(table));
        }
        flow(lines, &mut parts);
        parts
    }

    /// A rule strikes words out if it runs through their middle and ends with them.
    fn drop_struck_words(&mut self) {
        for rule in &self.horizontal {
            let is_crossed = |word: &Span| {
                let is_within = word.left > rule.start - word.size / 2.0 && word.right < rule.end + word.size / 2.0;
                is_within && (0.18..0.45).contains(&((word.y - rule.at) / word.size))
            };
            let width: f64 = self
                .words
                .iter()
                .filter(|word| is_crossed(word))
                .map(|word| word.right - word.left)
                .sum();
            if width > 0.7 * (rule.end - rule.start) {
                self.words.retain(|word| !is_crossed(word));
            }
        }
    }
}

fn flow(lines: Vec<Line>, parts: &mut Vec<Part>) {
    for column in columns::in_reading_order(lines) {
        aligned::read(column, parts);
    }
}

/// Puts words into lines, from the top down.
fn lines(mut words: Vec<Span>) -> Vec<Line> {
    words.sort_by(|a, b| a.y.total_cmp(&b.y));
    let mut rows: Vec<(f64, f64, Vec<Span>)> = Vec::new();
    for word in words {
        match rows
            .last_mut()
            .filter(|(y, size, _)| word.y - *y < 0.5 * size.max(word.size).min(2.0 * size.min(word.size)))
        {
            Some((y, size, row)) => {
                if word.size > *size * 1.1 {
                    *y = word.y;
                    *size = word.size;
                }
                row.push(word);
            }
            None => rows.push((word.y, word.size, vec![word])),
        }
    }
    rows.into_iter().map(|(y, _, row)| line(y, row)).collect()
}

fn line(y: f64, mut words: Vec<Span>) -> Line {
    words.sort_by(|a, b| a.left.total_cmp(&b.left));
    let size = words
        .iter()
        .max_by_key(|word| word.text.len())
        .map_or(0.0, |word| word.size);
    let mut spans: Vec<Span> = Vec::new();
    for word in words {
        let Some(last) = spans
            .last_mut()
            .filter(|last| word.left - last.right < CELL_GAP * last.size.min(word.size).max(size * 0.7))
        else {
            spans.push(word);
            continue;
        };
        // Some programs make type bold by drawing it twice.
        if word.right < last.right + 0.1 * size && last.text.contains(&word.text) && word.left < last.right - 0.2 * size
        {
            continue;
        }
        if word.size < 0.85 * last.size && last.y - word.y > 0.2 * last.size {
            last.text += &notes::raised(word.text.trim(), &last.text);
        } else {
            let is_apart = word.left - last.right > 0.12 * word.size && !last.text.ends_with(' ');
            last.text.extend([if is_apart { " " } else { "" }, &word.text]);
        }
        last.right = last.right.max(word.right);
    }
    for span in &mut spans {
        span.text.truncate(span.text.trim_end().len());
    }
    Line { spans, y, size }
}
