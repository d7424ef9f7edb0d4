//! A grid's cells as text, with merged cells resolved.

use std::ops::Range;

use sufler_tables::{Figure, VOCABULARY};

use crate::{
    Block,
    notes::{self, Marked},
    structure::{Piece, tidy},
};

/// What stands where a price would, such as «по запросу», is no longer than this.
const MAX_UNPRICED_CHARS: usize = 40;

#[derive(Debug, Clone)]
pub(crate) enum Cell {
    Own(Vec<Piece>),
    /// Merged into the cell on its left.
    Left,
    /// Merged into the cell above it.
    Above,
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        if text.is_empty() {
            return Self::Own(Vec::new());
        }
        Self::Own(vec![Piece::Paragraph(text.into())])
    }
}

impl Cell {
    pub(super) fn pieces(&self) -> &[Piece] {
        if let Self::Own(pieces) = self { pieces } else { &[] }
    }
}

/// Tells whether a text may be a price, or says why there is none.
pub(crate) fn is_amount(text: &str) -> bool {
    match Figure::parse(text) {
        Some(figure) => figure.may_be_money() && !text.starts_with(['>', '<', '≥', '≤']),
        None => text.chars().count() <= MAX_UNPRICED_CHARS && VOCABULARY.unpriced.is_in(text),
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) enum Origin {
    #[default]
    Own,
    Left,
    Above,
}

/// A cell that is merged downwards has the text of the one above it. One that is merged sideways has none.
#[derive(Debug, Clone, Default)]
pub(super) struct Text {
    pub(super) text: String,
    pub(super) notes: Vec<String>,
    pub(super) origin: Origin,
    pub(super) is_amount: bool,
    pub(super) is_bold: bool,
}

impl Text {
    fn new(written: &str, is_bold: bool) -> Self {
        let Marked { text, notes } = notes::extract(written);
        Self {
            is_amount: is_amount(&text),
            text,
            notes,
            origin: Origin::Own,
            is_bold,
        }
    }

    pub(super) fn is_own(&self) -> bool {
        self.origin == Origin::Own && !self.text.is_empty()
    }
}

#[derive(Debug, Clone)]
pub(super) struct Row {
    pub(super) cells: Vec<Text>,
    pub(super) follows_blank: bool,
}

impl Row {
    pub(super) fn filled(&self) -> impl Iterator<Item = (usize, &Text)> + Clone {
        self.cells.iter().enumerate().filter(|(_, cell)| !cell.text.is_empty())
    }

    pub(super) fn cell(&self, column: usize) -> Option<&Text> {
        self.cells.get(column).filter(|cell| !cell.text.is_empty())
    }

    /// Gives the amounts after its first filled cell, which may be its number.
    pub(super) fn amounts(&self) -> impl Iterator<Item = (usize, &Text)> {
        self.filled().skip(1).filter(|(_, cell)| cell.is_amount)
    }

    pub(super) fn is_bold(&self) -> bool {
        self.filled().all(|(_, cell)| cell.is_bold)
    }

    /// Tells whether it is one text across the table: a group, a caption or a note. A group may have its number apart.
    pub(super) fn is_line(&self, next: Option<&Self>) -> bool {
        let mut filled = self.filled();
        let (Some((column, first)), Some((title_at, title))) = (filled.next(), filled.next()) else {
            return true;
        };
        let number = first.text.trim_end_matches('.');
        let is_number = number.len() <= 8
            && number
                .chars()
                .all(|letter| letter.is_ascii_digit() || ".IVX".contains(letter));
        let numbers_next = next.and_then(|next| next.cell(column)).is_some_and(|below| {
            below
                .text
                .strip_prefix(number)
                .is_some_and(|rest| rest.len() > 1 && rest.starts_with(['.', ',']))
        });
        let is_spanning = self
            .cells
            .get(title_at + 1)
            .is_some_and(|cell| cell.origin == Origin::Left);
        let stands_out = numbers_next || title.is_bold || is_spanning || title.text.ends_with(':');
        filled.next().is_none() && is_number && !title.is_amount && stands_out
    }

    /// Gives its cells as a line of text, with their footnotes.
    pub(super) fn plain(&self) -> String {
        let texts: Vec<String> = self
            .filled()
            .map(|(_, cell)| notes::restore(&cell.text, &cell.notes))
            .collect();
        texts.join(if texts.len() == 2 && texts[0].ends_with([':', '.']) {
            " "
        } else {
            " — "
        })
    }

    /// Gives the part of the row that lies in these columns, unless it is empty.
    pub(super) fn part(&self, columns: Range<usize>) -> Option<Self> {
        let mut cells: Vec<Text> = self
            .cells
            .iter()
            .take(columns.end)
            .skip(columns.start)
            .cloned()
            .collect();
        // A line across both halves belongs to each.
        if cells.first()?.origin == Origin::Left && self.filled().count() == 1 {
            cells[0] = self.filled().next()?.1.clone();
        }
        cells.iter().any(Text::is_own).then_some(Self {
            cells,
            follows_blank: self.follows_blank,
        })
    }
}

/// Gives the rows that have something of their own.
pub(super) fn rows(grid: Vec<Vec<Cell>>) -> Vec<Row> {
    let mut rows: Vec<Row> = Vec::new();
    let mut above: Vec<Text> = Vec::new();
    let mut follows_blank = false;
    for cells in grid {
        let lines: Vec<Vec<String>> = cells.iter().map(|cell| lines_of(cell.pieces())).collect();
        let count = stacked_count(&lines);
        for part in 0..count {
            let mut texts = Vec::new();
            for (column, cell) in cells.iter().enumerate() {
                texts.push(match cell {
                    Cell::Own(pieces) => Text::new(&part_of(&lines[column], part, count), is_bold(pieces)),
                    Cell::Left => Text {
                        origin: Origin::Left,
                        ..Text::default()
                    },
                    Cell::Above => Text {
                        origin: Origin::Above,
                        ..above.get(column).cloned().unwrap_or_default()
                    },
                });
            }
            above.clone_from(&texts);
            if texts.iter().any(Text::is_own) {
                rows.push(Row {
                    cells: texts,
                    follows_blank: std::mem::take(&mut follows_blank),
                });
            } else {
                follows_blank |= texts.iter().all(|text| text.text.is_empty());
            }
        }
    }
    rows
}

fn is_bold(pieces: &[Piece]) -> bool {
    matches!(pieces.first(), Some(Piece::Paragraph(first)) if first.bold || first.level.is_some())
}

fn lines_of(pieces: &[Piece]) -> Vec<String> {
    let mut lines = Vec::new();
    for piece in pieces {
        match piece {
            Piece::Paragraph(paragraph) => lines.extend(paragraph.text.lines().map(tidy)),
            Piece::Block(Block::Text(text) | Block::Heading { text, .. }) => lines.push(tidy(text)),
            Piece::Item(item) => lines.push(item.line()),
            Piece::Table(rows) => {
                for row in rows {
                    let cells: Vec<String> = row.iter().flat_map(|cell| lines_of(cell.pieces())).collect();
                    lines.push(cells.join(" "));
                }
            }
            _ => {}
        }
    }
    lines.retain(|line| !line.is_empty());
    lines
}

/// People type several items into one cell, and their prices line by line into the next. This tells how many.
fn stacked_count(cells: &[Vec<String>]) -> usize {
    let is_prices = |lines: &&Vec<String>| lines.len() > 1 && lines.iter().all(|line| is_amount(line));
    let Some(count) = cells.iter().rfind(is_prices).map(Vec::len) else {
        return 1;
    };
    let names_them = |lines: &Vec<String>| !is_prices(&lines) && (count..=count + 1).contains(&lines.len());
    if cells.iter().any(names_them) { count } else { 1 }
}

/// A cell with one line more than there are items starts with what they share.
fn part_of(lines: &[String], part: usize, count: usize) -> String {
    if count > 1 && lines.len() == count {
        return lines[part].clone();
    }
    if count > 1 && lines.len() == count + 1 {
        return format!("{} {}", lines[0], lines[part + 1].trim_start_matches(['-', '–', ' ']));
    }
    let is_prices = lines.len() > 1
        && lines
            .iter()
            .all(|line| Figure::parse(line).is_some_and(|figure| figure.may_be_money()));
    lines.join(if is_prices { " / " } else { " " })
}
