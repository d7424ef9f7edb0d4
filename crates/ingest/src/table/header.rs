//! Telling a table's header from its rows and from the letterhead above it.

use sufler_tables::{Figure, VOCABULARY};

use super::{
    body::Body,
    grid::{Origin, Row, Text},
};

const MAX_NAME_CHARS: usize = 120;
const MAX_PLAIN_NAME_WORDS: usize = 8;
const MAX_HEIGHT: usize = 4;
/// How far down a header may stand, under a title and a firm's details.
const MAX_LETTERHEAD_ROWS: usize = 30;
/// How many group rows may stand between a header and its first row.
const MAX_ROWS_TO_DATA: usize = 12;

#[derive(Default)]
pub(super) struct Header {
    pub(super) names: Vec<String>,
    /// For each column, whether a cell of the header starts in it.
    pub(super) is_named: Vec<bool>,
    pub(super) notes: Vec<String>,
    pub(super) height: usize,
}

impl Header {
    /// A header right under another says more of the same columns. Its first cell only names its own row.
    pub(super) fn put_under(&mut self, above: &Self) {
        let corner = self.names.iter().find(|name| !name.is_empty()).cloned();
        for (column, (name, upper)) in self.names.iter_mut().zip(&above.names).enumerate() {
            self.is_named[column] |= above.is_named[column];
            if !upper.is_empty() && name != upper {
                let own = if corner.as_ref() == Some(name) {
                    ""
                } else {
                    name.as_str()
                };
                *name = format!("{upper} {own}").trim_end().to_owned();
            }
        }
        self.notes.extend_from_slice(&above.notes);
    }
}

fn word_count(text: &str) -> usize {
    text.split_whitespace().count()
}

fn names_price(cell: &Text) -> bool {
    let is_currency = !cell.text.contains(char::is_numeric)
        && VOCABULARY.currency_in(&cell.text).is_some()
        && cell.text.contains([',', '(']);
    !cell.is_amount && (VOCABULARY.price.is_in(&cell.text) || is_currency)
}

fn names_column(cell: &Text) -> bool {
    let words = &*VOCABULARY;
    let lists = [
        &words.name,
        &words.kind,
        &words.code,
        &words.description,
        &words.question,
        &words.answer,
        &words.measure,
        &words.stock,
    ];
    let is_short = word_count(&cell.text) <= 3 && !cell.text.contains(char::is_numeric);
    names_price(cell) || cell.text.starts_with('№') || is_short && lists.iter().any(|list| list.starts(&cell.text))
}

fn could_name_columns(row: &Row) -> bool {
    let is_name = |(_, cell): (usize, &Text)| cell.text.chars().count() <= MAX_NAME_CHARS && !cell.text.contains("__");
    row.filled().count() > 1 && row.filled().all(is_name)
}

/// Tells whether a row's own words make it a header, wherever it stands.
fn is_evident(row: &Row) -> bool {
    let named = || row.filled().filter(|(_, cell)| names_column(cell));
    let is_price_name = |(_, cell): (usize, &Text)| {
        names_price(cell)
            && (word_count(&cell.text) <= 2
                || VOCABULARY.currency_in(&cell.text).is_some()
                || VOCABULARY.per.is_in(&cell.text)
                || row.is_bold()
                || named().count() > 1)
    };
    could_name_columns(row) && row.amounts().next().is_none() && row.filled().skip(1).any(is_price_name)
}

/// Gives the header that `rows` start with, if they do. `open` is the table above them.
pub(super) fn at(rows: &[Row], open: Option<&Body>) -> Option<Header> {
    let row = &rows[0];
    let has_amounts = row.amounts().next().is_some();
    let is_fresh = open.is_none() || row.follows_blank;
    if has_amounts && !is_fresh || !could_name_columns(row) || row.is_line(rows.get(1)) {
        return None;
    }
    let header = read(rows);
    let below = rows[header.height..].iter().take(MAX_ROWS_TO_DATA);
    let first = below
        .clone()
        .find(|row| row.amounts().next().is_some())
        .or(below.clone().find(|row| row.filled().count() > 1))?;
    let is_named = |column: usize| header.names.get(column).is_some_and(|name| !name.is_empty());
    let named = first.filled().filter(|(column, _)| is_named(*column)).count();
    let covers_row = 5 * named >= 3 * first.filled().count();
    let named_amounts = first
        .amounts()
        .filter(|(column, _)| is_named(*column) && !row.cell(*column).is_some_and(is_placeholder))
        .count();

    // A row that only lacks its price has a longer text than a column's name.
    let is_wordy = row
        .filled()
        .any(|(_, cell)| word_count(&cell.text) > MAX_PLAIN_NAME_WORDS)
        && !row.filled().any(|(_, cell)| names_column(cell));
    let is_header = if is_wordy {
        false
    } else if has_amounts {
        is_scale(row, first)
    } else if is_evident(row) {
        below
            .clone()
            .any(|row| row.filled().filter(|(column, _)| is_named(*column)).count() > 1)
    } else if open.is_none() {
        let has_prices = first.amounts().next().is_some();
        let is_form = row.filled().all(|(_, cell)| cell.text.ends_with(':'))
            || row.filled().count() == 2 && row.plain().contains(':');
        let has_figure = row
            .filled()
            .skip(1)
            .any(|(_, cell)| Figure::parse(&cell.text).is_some());
        covers_row
            && !is_form
            && !is_evident_below(&rows[header.height..])
            && if has_prices { named_amounts > 0 } else { !has_figure }
    } else {
        let stands_out = row.follows_blank || row.is_bold() && !first.is_bold() || header.height > 1;
        covers_row && named_amounts > usize::from(!stands_out) && named_amounts == first.amounts().count()
    };
    is_header.then_some(header)
}

/// A dash stands for a missing price, and names no column.
fn is_placeholder(cell: &Text) -> bool {
    !cell.text.contains(char::is_alphanumeric)
}

/// A header may be all figures: «Радиус | 13 | 14 | 15».
fn is_scale(row: &Row, first: &Row) -> bool {
    let values: Vec<f64> = row
        .filled()
        .skip(1)
        .filter_map(|(_, cell)| cell.text.parse().ok())
        .collect();
    let is_rising = values.len() > 1 && values.len() + 1 == row.filled().count() && values.is_sorted_by(|a, b| a < b);
    let Some((column, corner)) = row.filled().next() else {
        return false;
    };
    let has_no_corner = corner.is_amount && first.filled().next().is_some_and(|(own, _)| own < column);
    let is_axis = VOCABULARY.measure.starts(&corner.text) || VOCABULARY.name.is_all_of(&corner.text);
    is_rising && (has_no_corner || is_axis || row.is_bold() && !first.is_bold())
}

fn is_evident_below(rows: &[Row]) -> bool {
    let mut priced = 0;
    for row in rows.iter().take(MAX_LETTERHEAD_ROWS) {
        if is_evident(row) {
            return true;
        }
        priced += usize::from(row.amounts().next().is_some());
        if priced == 2 {
            break;
        }
    }
    false
}

/// Tells whether the first row only stands above a table: it has no price, or a header soon follows it.
pub(super) fn is_letterhead(rows: &[Row]) -> bool {
    let has_currency = |(_, cell): (usize, &Text)| VOCABULARY.currency_in(&cell.text).is_some();
    rows[0].amounts().next().is_none() || is_evident_below(rows) && !rows[0].amounts().any(has_currency)
}

/// «Цена» over «опт» and «розница» makes two names.
fn read(rows: &[Row]) -> Header {
    let mut header = Header::default();
    while header.height == 0 || header.height < MAX_HEIGHT && continues(rows, header.height) {
        let row = &rows[header.height];
        header.height += 1;
        if header.height > 1 && numbers_columns(row) {
            break;
        }
        let width = header.names.len().max(row.cells.len());
        header.names.resize(width, String::new());
        header.is_named.resize(width, false);
        let mut spanning = "";
        for (column, cell) in row.cells.iter().enumerate() {
            match cell.origin {
                Origin::Own => spanning = &cell.text,
                Origin::Above => spanning = "",
                Origin::Left => {}
            }
            header.is_named[column] |= cell.is_own();
            header.names[column] = format!("{} {spanning}", header.names[column]).trim().to_owned();
            header
                .notes
                .extend(cell.notes.iter().filter(|_| cell.is_own()).cloned());
        }
    }
    let corner = rows[0]
        .filled()
        .next()
        .filter(|(_, corner)| VOCABULARY.measure.starts(&corner.text));
    if let Some((_, corner)) = corner {
        for (column, cell) in rows[0].amounts() {
            header.names[column] = format!("{} {}", corner.text, cell.text);
        }
    }
    header
}

/// Official forms number their columns in a row under the header.
fn numbers_columns(row: &Row) -> bool {
    row.filled().count() > 2
        && (1..)
            .zip(row.filled())
            .all(|(number, (_, cell))| cell.text == number.to_string())
}

fn continues(rows: &[Row], height: usize) -> bool {
    let Some(row) = rows
        .get(height)
        .filter(|row| !row.follows_blank && rows.len() > height + 1)
    else {
        return false;
    };
    let top = &rows[height - 1];
    let own = || row.cells.iter().enumerate().filter(|(_, cell)| cell.is_own());
    let is_spanned = |column: usize| top.cells.get(column).is_some_and(|cell| cell.origin == Origin::Left);
    let is_under_span = |column: usize| is_spanned(column) || is_spanned(column + 1) || top.cell(column).is_none();
    let first_column = rows[0].filled().next().map_or(0, |(column, _)| column);
    let starts_row = own().any(|(column, _)| column <= first_column);
    if numbers_columns(row) {
        return true;
    }
    if own().any(|(_, cell)| cell.is_amount) {
        let is_bare = own().all(|(_, cell)| VOCABULARY.currency_in(&cell.text).is_none());
        // Among many sizes such as «R13», one that is a plain number makes no row of prices.
        let is_mostly_worded = own().filter(|(_, cell)| cell.is_amount).count() * 4 <= own().count();
        let has_no_corner = own().all(|(column, _)| column != first_column || is_spanned(column + 1));
        return (!starts_row || is_mostly_worded && has_no_corner)
            && is_bare
            && own().count() > 1
            && own().all(|(column, _)| is_under_span(column))
            && own().any(|(column, _)| is_spanned(column));
    }
    let splits = own().count() > 1 && own().any(|(column, _)| is_spanned(column) || top.cell(column).is_none());
    let is_merged = row
        .cells
        .iter()
        .any(|cell| cell.origin == Origin::Above && !cell.text.is_empty());
    let is_bracketed = own().count() > 1 && own().all(|(_, cell)| cell.text.starts_with('('));
    let goes_on = is_bracketed
        || !starts_row
            && own().all(|(_, cell)| !cell.text.starts_with(char::is_uppercase) && cell.text.chars().count() < 20);
    own().all(|(_, cell)| cell.text.chars().count() <= MAX_NAME_CHARS) && (splits || is_merged || goes_on)
}

/// Finds two tables that stand side by side: the column at which the second starts, and how many rows they take.
pub(super) fn side_by_side(rows: &[Row], has_header: bool) -> Option<(usize, usize)> {
    let cut = if has_header {
        repeated_from(&rows[0])?
    } else {
        second_list_from(rows)?
    };
    let has_ended =
        |row: &Row| is_evident(row) && row.follows_blank && row.cell(cut).is_some() && repeated_from(row).is_none();
    let length = rows
        .iter()
        .skip(1)
        .position(has_ended)
        .map_or(rows.len(), |last| last + 1);
    Some((cut, length))
}

fn repeated_from(header: &Row) -> Option<usize> {
    let mut filled = header.filled();
    let (_, first) = filled.next()?;
    let (_, second) = filled.next()?;
    let repeats = |(column, cell): &(usize, &Text)| {
        let next = header.filled().find(|(own, _)| own > column);
        let is_same = |a: &Text, b: &Text| a.text.to_lowercase() == b.text.to_lowercase();
        // With two columns to a table, the first may be named after its goods.
        let is_pair = names_price(second)
            && !names_price(cell)
            && !cell.is_amount
            && next.is_some_and(|(_, next)| is_same(next, second));
        is_pair || next.is_some() && is_same(cell, first)
    };
    filled.find(repeats).map(|(column, _)| column)
}

/// With no header, the sign is rows of a name, a price, another name and another price.
fn second_list_from(rows: &[Row]) -> Option<usize> {
    let cut_of = |row: &Row| {
        let [(_, name), (price_at, price), (cut, other), (_, other_price)] = row.filled().collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let is_named = |cell: &Text| !cell.is_amount && cell.text.matches(char::is_alphabetic).count() > 3;
        let is_apart = cut > price_at + 1
            || [price, other_price]
                .iter()
                .all(|cell| VOCABULARY.currency_in(&cell.text).is_some());
        (is_named(name) && is_named(other) && price.is_amount && other_price.is_amount && is_apart).then_some(cut)
    };
    let sample = &rows[..rows.len().min(MAX_ROWS_TO_DATA)];
    let cut = sample.iter().take(3).find_map(cut_of)?;
    (sample.iter().filter(|row| cut_of(row) == Some(cut)).count() * 2 > sample.len()).then_some(cut)
}
