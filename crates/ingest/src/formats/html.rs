mod visible;

use html5gum::Token;
use sufler_domain::message;

use super::Read;
use crate::{
    structure::{Paragraph, Piece},
    table::Cell,
};

/// Tables are read by recursion, and no real page nests them this deep.
const MAX_NESTED_TABLES: usize = 100;

/// Nothing inside these is the page's own text.
const SKIPPED: &[&str] = &[
    "title", "script", "style", "noscript", "template", "svg", "nav", "select", "button", "iframe",
];
const BLOCKS: &[&str] = &[
    "p",
    "div",
    "section",
    "article",
    "header",
    "footer",
    "main",
    "aside",
    "blockquote",
    "pre",
    "br",
    "hr",
    "dt",
    "dd",
    "caption",
    "figcaption",
    "address",
    "summary",
    "details",
    "form",
];

pub(super) fn is_html(text: &str, extension: &str) -> bool {
    let start = text[..text.floor_char_boundary(1024)].trim_start().to_lowercase();
    start.starts_with('<')
        && (["<!doctype html", "<html", "<body", "<head"]
            .iter()
            .any(|tag| start.contains(tag))
            || extension != "md" && text.contains("</"))
}

/// The words of a piece of HTML, less those that it hides; and whether it hides any.
pub(super) fn visible_text(html: &str) -> (String, bool) {
    let page = visible::page(html);
    let mut text = String::new();
    for token in page.tokens {
        if let Token::String(words) = token {
            text += &String::from_utf8_lossy(&words);
        }
    }
    (text, page.has_hidden)
}

pub(super) fn read(html: &str) -> Read<Vec<Piece>> {
    let page = visible::page(html);
    let mut reader = Reader::default();
    reader.pieces.extend(page.has_hidden.then_some(Piece::Hidden));
    for token in page.tokens {
        if reader.tables.len() > MAX_NESTED_TABLES {
            return Err(message!("file_tables_too_deep", depth = MAX_NESTED_TABLES));
        }
        match token {
            Token::StartTag(tag) if !tag.self_closing || tag.name.as_slice() == b"br" => {
                let number = |name: &str| {
                    tag.attributes
                        .get(name.as_bytes())
                        .and_then(|value| String::from_utf8_lossy(value).parse::<u8>().ok())
                };
                reader.start(&String::from_utf8_lossy(&tag.name), number);
            }
            Token::EndTag(tag) => reader.end(&String::from_utf8_lossy(&tag.name)),
            Token::String(text) if reader.skipping.is_none() => {
                let text = String::from_utf8_lossy(&text);
                reader.is_plain |= reader.bold == 0 && text.contains(char::is_alphabetic);
                reader.paragraph.text += &text.replace('\n', " ");
            }
            _ => {}
        }
    }
    // The page's end closes whatever is still open.
    reader.skipping = None;
    while !reader.tables.is_empty() {
        reader.end("table");
    }
    reader.flush();
    Ok(reader.pieces)
}

#[derive(Default)]
struct Reader {
    pieces: Vec<Piece>,
    paragraph: Paragraph,
    /// The marker of a list's item, until its first text comes.
    marker: String,
    bold: usize,
    is_plain: bool,
    skipping: Option<String>,
    /// The last number of each open list; `None` for bullets.
    lists: Vec<Option<usize>>,
    tables: Vec<Table>,
}

#[derive(Default)]
struct Table {
    rows: Vec<Vec<Cell>>,
    /// For each column, the row up to which a cell above reaches.
    reach: Vec<usize>,
}

impl Reader {
    fn start(&mut self, name: &str, number: impl Fn(&str) -> Option<u8>) {
        match name {
            _ if self.skipping.is_some() => {}
            _ if SKIPPED.contains(&name) => self.skipping = Some(name.into()),
            "b" | "strong" => self.bold += 1,
            _ if !self.breaks(name) => {}
            "ul" => self.lists.push(None),
            "ol" => self
                .lists
                .push(Some(usize::from(number("start").unwrap_or(1)).saturating_sub(1))),
            "li" => {
                let number = self
                    .lists
                    .last_mut()
                    .and_then(Option::as_mut)
                    .map(|last| std::mem::replace(last, *last + 1) + 1);
                self.marker = number.map_or("- ".into(), |number| format!("{number}. "));
            }
            "table" => self.tables.push(Table::default()),
            "tr" => self.tables.last_mut().into_iter().for_each(Table::next_row),
            "td" | "th" => self
                .tables
                .last_mut()
                .into_iter()
                .for_each(|table| table.next_cell(number("colspan").unwrap_or(1), number("rowspan").unwrap_or(1))),
            _ => self.paragraph.level = heading_level(name),
        }
    }

    fn end(&mut self, name: &str) {
        match name {
            _ if self.skipping.is_some() => _ = self.skipping.take_if(|skipped| skipped == name),
            "b" | "strong" => self.bold = self.bold.saturating_sub(1),
            _ if !self.breaks(name) => {}
            "ul" | "ol" => _ = self.lists.pop(),
            "table" => {
                if let Some(mut table) = self.tables.pop() {
                    table.next_row();
                    self.target().push(Piece::Table(table.rows));
                }
            }
            _ => {}
        }
    }

    /// Ends the paragraph if the tag does, and tells whether it did.
    fn breaks(&mut self, name: &str) -> bool {
        if name == "br" && self.paragraph.level.is_some() {
            self.paragraph.text.push(' ');
            return false;
        }
        if is_block(name) {
            self.flush();
        }
        is_block(name)
    }

    fn flush(&mut self) {
        let mut paragraph = Paragraph {
            bold: !std::mem::take(&mut self.is_plain),
            ..std::mem::take(&mut self.paragraph)
        };
        if !paragraph.text.trim().is_empty() {
            paragraph.text.insert_str(0, &std::mem::take(&mut self.marker));
            self.target().push(Piece::Paragraph(paragraph));
        }
    }

    /// The open cell, or else the page.
    fn target(&mut self) -> &mut Vec<Piece> {
        let cells = self
            .tables
            .iter_mut()
            .rev()
            .filter_map(|table| table.rows.last_mut())
            .flat_map(|row| row.iter_mut().rev());
        cells
            .into_iter()
            .find_map(|cell| {
                if let Cell::Own(pieces) = cell {
                    Some(pieces)
                } else {
                    None
                }
            })
            .unwrap_or(&mut self.pieces)
    }
}

impl Table {
    fn fill_from_above(&mut self) {
        let number = self.rows.len();
        while let Some(row) = self
            .rows
            .last_mut()
            .filter(|row| self.reach.get(row.len()).is_some_and(|reach| *reach >= number))
        {
            row.push(Cell::Above);
        }
    }

    fn next_row(&mut self) {
        self.fill_from_above();
        self.rows.push(Vec::new());
    }

    fn next_cell(&mut self, columns: u8, rows: u8) {
        self.rows.resize_with(self.rows.len().max(1), Vec::new);
        self.fill_from_above();
        let reach = self.rows.len() + usize::from(rows.max(1)) - 1;
        let Some(row) = self.rows.last_mut() else { return };
        let first = row.len();
        row.extend(
            [Cell::Own(Vec::new())]
                .into_iter()
                .chain((1..columns).map(|_| Cell::Left)),
        );
        self.reach.resize(self.reach.len().max(row.len()), 0);
        self.reach[first..row.len()].fill(reach);
    }
}

fn is_block(tag: &str) -> bool {
    BLOCKS.contains(&tag)
        || heading_level(tag).is_some()
        || ["ul", "ol", "li", "table", "tr", "td", "th"].contains(&tag)
}

fn heading_level(tag: &str) -> Option<u8> {
    tag.strip_prefix('h')?.parse().ok()
}
