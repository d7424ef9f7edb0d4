//! The rows under one header, with their groups.

use sufler_tables::{Table, VOCABULARY};

use super::{
    grid::{Origin, Row, Text},
    header::Header,
};
use crate::{Block, structure::Piece};

const MAX_GROUP_CHARS: usize = 200;
/// A line longer than this that ends as a sentence does is a note.
const MAX_DOTTED_GROUP_CHARS: usize = 70;
const MAX_DEPTH: usize = 5;
/// A longer text that is merged across columns is told once.
const MAX_SPANNING_CHARS: usize = 30;
const MAX_PLAN_ROWS: usize = 30;

/// What sets the group rows of one level apart from those of another.
#[derive(Clone, Copy, PartialEq)]
struct Look {
    column: usize,
    is_bold: bool,
    is_capitals: bool,
    /// How many parts its number has.
    depth: usize,
}

struct Group {
    look: Look,
    title: Text,
}

#[derive(Default)]
pub(super) struct Body {
    pub(super) header: Header,
    path: Vec<Group>,
    rows: Vec<(Vec<Text>, Vec<Text>)>,
    remarks: Vec<String>,
}

impl Group {
    fn of(line: &Row) -> Option<Self> {
        let (column, first) = line.filled().next()?;
        let (_, title) = line.filled().last()?;
        let length = title.text.chars().count();
        let last_word = title.text.rsplit(' ').next().unwrap_or_default();
        let is_stopped =
            title.text.ends_with(['.', '!']) && (last_word.chars().count() > 4 || length > MAX_DOTTED_GROUP_CHARS);
        let has_figure = title.text.chars().skip(4).any(char::is_numeric);
        let is_sentence = is_stopped
            && title.text.split(' ').count() > 4
            && (has_figure || length > MAX_DOTTED_GROUP_CHARS && !title.is_bold);
        if length > MAX_GROUP_CHARS || is_sentence || crate::notes::definition(&title.text).is_some() {
            return None;
        }
        let number = first
            .text
            .split(' ')
            .next()
            .filter(|label| label.contains('.') || first.text != title.text);
        let parts = number
            .unwrap_or_default()
            .split('.')
            .filter(|part| part.parse::<u16>().is_ok());
        Some(Self {
            look: Look {
                column,
                is_bold: title.is_bold,
                is_capitals: title.text.matches(char::is_uppercase).count() > 4
                    && !title.text.contains(char::is_lowercase),
                depth: parts.count(),
            },
            title: title.clone(),
        })
    }
}

impl Body {
    pub(super) fn new(header: Header) -> Self {
        Self {
            header,
            ..Self::default()
        }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    /// `lines` are the rows of one cell right above this row.
    pub(super) fn push(&mut self, lines: &[&Row], row: &Row) {
        let mut groups = Vec::new();
        for line in lines {
            match Group::of(line) {
                Some(group) => groups.push(group),
                None => self.remarks.push(line.plain()),
            }
        }
        self.enter(groups);
        let titles = self.path.iter().map(|group| group.title.clone()).collect();
        self.rows.push((titles, row.cells.clone()));
    }

    /// So many group rows in a row replace as many of the innermost groups. One that looks like an outer group replaces that.
    fn enter(&mut self, mut groups: Vec<Group>) {
        groups.drain(..groups.len().saturating_sub(MAX_DEPTH));
        let Some(first) = groups.first() else { return };
        let by_count = self.path.len().saturating_sub(groups.len());
        let by_look = self
            .path
            .iter()
            .take(by_count + 1)
            .rposition(|group| group.look == first.look);
        let is_numbered_deeper = self
            .path
            .last()
            .is_some_and(|last| last.look.depth > 0 && first.look.depth > last.look.depth);
        let depth = if is_numbered_deeper {
            self.path.len()
        } else {
            by_look.unwrap_or(by_count)
        };
        self.path.truncate(depth.min(MAX_DEPTH - groups.len()));
        self.path.extend(groups);
    }

    pub(super) fn finish(self) -> Vec<Piece> {
        let spans = self.column_spans();
        let name = |span: &Vec<usize>| {
            span.iter()
                .filter_map(|column| self.header.names.get(*column))
                .find(|name| !name.is_empty())
        };
        let mut table = Table {
            columns: spans
                .iter()
                .map(|span| name(span).map(|name| in_words(name)).unwrap_or_default())
                .collect(),
            ..Table::default()
        };
        for (groups, cells) in &self.rows {
            let mut notes = self.header.notes.clone();
            for note in groups.iter().chain(cells).flat_map(|cell| &cell.notes) {
                if !notes.contains(note) {
                    notes.push(note.clone());
                }
            }
            table.rows.push(sufler_tables::Row {
                groups: groups.iter().map(|group| group.text.clone()).collect(),
                cells: spans.iter().map(|span| text_in(cells, span)).collect(),
                notes,
                line: None,
            });
        }
        repeat_names(&mut table);
        let blocks = entries(&table).unwrap_or_else(|| vec![Block::Table(upright(table))]);
        let remarks = self.remarks.into_iter().map(Block::Text);
        blocks.into_iter().chain(remarks).map(Piece::Block).collect()
    }

    /// Gives the grid's columns that make each of the table's. Merged cells and indents spread one column over several.
    fn column_spans(&self) -> Vec<Vec<usize>> {
        let rows = || self.rows.iter().map(|(_, cells)| cells);
        let has_text = |cells: &[Text], column: usize| cells.get(column).is_some_and(|cell| !cell.text.is_empty());
        let mut spans: Vec<Vec<usize>> = Vec::new();
        for column in 0..rows().map(Vec::len).max().unwrap_or(0) {
            let is_named = self.header.is_named.get(column) == Some(&true);
            if !is_named && !rows().any(|cells| has_text(cells, column)) {
                continue;
            }
            let is_alternative = |span: &&mut Vec<usize>| {
                !is_named
                    && !rows().any(|cells| has_text(cells, column) && span.iter().any(|own| has_text(cells, *own)))
            };
            match spans.last_mut().filter(is_alternative) {
                Some(span) => span.push(column),
                None => spans.push(vec![column]),
            }
        }
        spans.retain(|span| rows().any(|cells| !text_in(cells, span).is_empty()));
        spans
    }
}

/// A program's export names a column «draftPrice», where a person writes «draft price».
fn in_words(name: &str) -> String {
    let first_word = name.bytes().take_while(u8::is_ascii_lowercase).count();
    if first_word < 2 || !name.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        return name.to_owned();
    }
    let mut words = String::new();
    let mut follows_small = false;
    for letter in name.chars() {
        if follows_small && letter.is_ascii_uppercase() {
            words.push(' ');
        }
        follows_small = letter.is_ascii_lowercase();
        words.push(letter.to_ascii_lowercase());
    }
    words
}

/// A figure that is merged across several columns holds in each of them.
fn text_in(cells: &[Text], span: &[usize]) -> String {
    if let Some(own) = span
        .iter()
        .filter_map(|column| cells.get(*column))
        .find(|cell| !cell.text.is_empty())
    {
        return own.text.clone();
    }
    let before = cells.get(..=span[0]).unwrap_or_default();
    let start = before.iter().rposition(|cell| cell.origin != Origin::Left);
    let is_value = |start: &usize| {
        cells[..*start]
            .iter()
            .any(|cell| !cell.text.is_empty() && !cell.is_amount)
    };
    start
        .filter(is_value)
        .filter(|start| cells[*start].is_amount || cells[*start].text.chars().count() <= MAX_SPANNING_CHARS)
        .map(|start| cells[start].text.clone())
        .unwrap_or_default()
}

/// A name is often written only in the first row of its variants.
fn repeat_names(table: &mut Table) {
    let is_worded = |cell: &str| cell.matches(char::is_alphabetic).count() > 2 && !super::is_amount(cell);
    let Some(column) = table
        .rows
        .first()
        .and_then(|first| first.cells.iter().position(|cell| is_worded(cell)))
    else {
        return;
    };
    for at in 1..table.rows.len() {
        let row = &table.rows[at];
        let is_variant =
            row.cells[column].is_empty() && row.cells[column + 1..].iter().filter(|cell| !cell.is_empty()).count() > 1;
        let is_total = row.cells.iter().any(|cell| VOCABULARY.total.starts(cell));
        if is_variant && !is_total && row.groups == table.rows[at - 1].groups {
            table.rows[at].cells[column] = table.rows[at - 1].cells[column].clone();
        }
    }
}

/// A table of questions and answers is no data: each row is a topic.
fn entries(table: &Table) -> Option<Vec<Block>> {
    let question = table.columns.iter().position(|name| VOCABULARY.question.is_in(name))?;
    let answer = (0..table.columns.len())
        .find(|column| *column != question && VOCABULARY.answer.is_in(&table.columns[*column]))?;
    let mut blocks = Vec::new();
    for row in &table.rows {
        let question = row.cells[question].clone();
        let answer = crate::notes::restore(&row.cells[answer], &row.notes);
        if question.is_empty() || answer.is_empty() {
            blocks.push(Block::Text(question + &answer));
        } else {
            blocks.push(Block::Entry { question, answer });
        }
    }
    Some(blocks)
}

/// A comparison of plans has a plan in each column, and their prices in one row. It is turned to have a plan in each row.
fn upright(table: Table) -> Table {
    let is_price_row = |row: &&sufler_tables::Row| {
        VOCABULARY.price.starts(row.cell(0)) && row.cells[1..].iter().all(|cell| super::is_amount(cell))
    };
    let has_header = table.columns.iter().any(|name| !name.is_empty());
    let names_plans = table.columns.len() > 2
        && table.columns[1..]
            .iter()
            .all(|name| !name.is_empty() && !VOCABULARY.price.is_in(name));
    let price_rows = table.rows.iter().filter(is_price_row).count();
    let has_features = table
        .rows
        .iter()
        .any(|row| !is_price_row(&row) && !row.cells[1..].iter().any(|cell| VOCABULARY.currency_in(cell).is_some()));
    if price_rows == 0
        || table.rows.len() > MAX_PLAN_ROWS
        || table.columns.len() < 2
        || !names_plans && (has_header || !has_features || table.rows.len() > 6)
    {
        return table;
    }
    let mut turned = Table {
        columns: vec![table.columns[0].clone()],
        ..Table::default()
    };
    turned.columns.extend(table.rows.iter().map(|row| row.cells[0].clone()));
    for (column, plan) in table.columns.iter().enumerate().skip(1) {
        let mut row = sufler_tables::Row::default();
        row.cells.push(plan.clone());
        row.cells.extend(table.rows.iter().map(|own| own.cells[column].clone()));
        row.notes
            .extend(table.rows.iter().filter(is_price_row).flat_map(|own| own.notes.clone()));
        turned.rows.push(row);
    }
    turned
}
