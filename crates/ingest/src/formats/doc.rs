//! Word's old binary format. The library leaves out deleted and hidden text.

use std::{collections::HashMap, io::Cursor};

use office_oxide::{
    Document, DocumentFormat,
    ir::{Element, InlineContent, List, Table, VerticalAlign},
};
use sufler_domain::message;

use super::{Read, damaged};
use crate::{
    notes,
    structure::{Paragraph, Piece},
    table::Cell,
};

/// No table has a cell that spans more rows or columns.
const MAX_SPAN: u32 = 256;

pub(super) fn read(bytes: &[u8]) -> Read<Vec<Piece>> {
    let document = Document::from_reader(Cursor::new(bytes.to_vec()), DocumentFormat::Doc).map_err(|error| {
        let cause = error.to_string().to_lowercase();
        if cause.contains("password") || cause.contains("encrypt") {
            message!("file_protected")
        } else {
            damaged(error)
        }
    })?;
    let document = document.to_ir();
    let elements = || document.sections.iter().flat_map(|section| &section.elements);
    let mut reader = Reader::default();
    for element in elements() {
        if let Element::Footnote(note) | Element::Endnote(note) = element {
            let mut text = String::new();
            for piece in reader.pieces(&note.content) {
                if let Piece::Paragraph(paragraph) = piece {
                    text.extend([&paragraph.text, " "]);
                }
            }
            reader
                .notes
                .insert((matches!(element, Element::Endnote(_)), note.id), text);
        }
    }
    Ok(elements()
        .flat_map(|element| reader.pieces(std::slice::from_ref(element)))
        .collect())
}

#[derive(Default)]
struct Reader {
    /// By whether it is an endnote, and by its id.
    notes: HashMap<(bool, u32), String>,
}

impl Reader {
    fn pieces(&self, elements: &[Element]) -> Vec<Piece> {
        let mut pieces = Vec::new();
        for element in elements {
            match element {
                Element::Heading(heading) => pieces.push(Piece::Paragraph(Paragraph {
                    level: Some(heading.level),
                    ..self.paragraph(&heading.content)
                })),
                Element::Paragraph(paragraph) => pieces.push(Piece::Paragraph(self.paragraph(&paragraph.content))),
                Element::Table(table) => pieces.push(Piece::Table(self.grid(table))),
                Element::List(list) => self.list(list, &mut Vec::new(), &mut pieces),
                Element::TextBox(frame) => pieces.extend(self.pieces(&frame.content)),
                _ => {}
            }
        }
        pieces
    }

    /// `numbers` are those of the items that the list lies in.
    fn list(&self, list: &List, numbers: &mut Vec<u32>, pieces: &mut Vec<Piece>) {
        for (number, item) in (list.start_number.unwrap_or(1)..).zip(&list.items) {
            numbers.push(number);
            let mut own = self.pieces(&item.content);
            if let Some(Piece::Paragraph(first)) = own.first_mut() {
                let label: String = numbers.iter().map(|number| format!("{number}.")).collect();
                first.text = format!("{} {}", if list.ordered { &label } else { "-" }, first.text);
            }
            pieces.extend(own);
            if let Some(nested) = &item.nested {
                self.list(nested, numbers, pieces);
            }
            numbers.pop();
        }
    }

    fn grid(&self, table: &Table) -> Vec<Vec<Cell>> {
        let mut grid = crate::table::Spans::default();
        for row in &table.rows {
            grid.next_row();
            for cell in &row.cells {
                grid.push(
                    self.pieces(&cell.content),
                    cell.col_span.min(MAX_SPAN) as usize,
                    cell.row_span.min(MAX_SPAN) as usize,
                );
            }
        }
        grid.finish()
    }

    fn paragraph(&self, content: &[InlineContent]) -> Paragraph {
        let mut paragraph = Paragraph {
            bold: true,
            ..Paragraph::default()
        };
        for inline in content {
            match inline {
                InlineContent::Text(span) if span.strikethrough => {}
                InlineContent::Text(span) if span.vertical_align == Some(VerticalAlign::Superscript) => {
                    paragraph.text += &notes::raised(&span.text, &paragraph.text);
                }
                InlineContent::Text(span) => {
                    if span.text.contains(char::is_alphabetic) {
                        paragraph.bold &= span.bold;
                        paragraph.size = span.font_size_half_pt.map(|halves| halves as f32 / 2.0);
                    }
                    paragraph.text += &span.text;
                }
                InlineContent::LineBreak => paragraph.text.push('\n'),
                InlineContent::FootnoteRef(note) | InlineContent::EndnoteRef(note) => {
                    let key = (matches!(inline, InlineContent::EndnoteRef(_)), note.note_id);
                    paragraph
                        .text
                        .extend(self.notes.get(&key).map(|note| notes::inline(note)));
                }
                _ => {}
            }
        }
        paragraph
    }
}
