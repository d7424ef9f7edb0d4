//! What `calamine` doesn't tell of an old workbook: its cells' formats, and its hidden rows and columns.
//!
//! The records are those of [MS-XLS].

use std::{
    collections::HashMap,
    io::{Cursor, Read as _},
};

use super::{
    hidden::{Hidden, number},
    shown::Format,
};
use crate::formats::{Read, damaged};

const END: u32 = 0x0a;
const FONT: u32 = 0x31;
const CODE_PAGE: u32 = 0x42;
const COLUMNS: u32 = 0x7d;
const SHEET: u32 = 0x85;
const STYLE: u32 = 0xe0;
const ROW: u32 = 0x208;
const NUMBER_FORMAT: u32 = 0x41e;
/// MulRk holds several numbers of a row.
const NUMBERS: u32 = 0xbd;
/// Formula, LabelSst, Number, Label and RK.
const CELLS: [u32; 5] = [0x06, 0xfd, 0x203, 0x204, 0x27e];

pub(super) struct Book {
    stream: Vec<u8>,
    is_excel_5: bool,
    number_formats: HashMap<u32, String>,
}

impl Book {
    pub(super) fn read(bytes: &[u8]) -> Read<Self> {
        let mut file = cfb::CompoundFile::open(Cursor::new(bytes)).map_err(damaged)?;
        let is_current = file.is_stream("/Workbook");
        let mut book = Self {
            stream: Vec::new(),
            is_excel_5: !is_current,
            number_formats: HashMap::new(),
        };
        let mut stream = file
            .open_stream(if is_current { "/Workbook" } else { "/Book" })
            .map_err(damaged)?;
        stream.read_to_end(&mut book.stream).map_err(damaged)?;
        // Excel 5 writes its texts differently, and its formats are left alone.
        let formats = book.records(0, NUMBER_FORMAT).filter(|_| is_current);
        book.number_formats = formats
            .map(|record| (number(record, 0, 2), text(record.get(2..).unwrap_or_default())))
            .collect();
        Ok(book)
    }

    fn all_records(&self, mut at: usize) -> impl Iterator<Item = (u32, &[u8])> {
        std::iter::from_fn(move || {
            let head = self.stream.get(at..)?;
            let record = head.get(4..4 + number(head, 2, 2) as usize)?;
            at += 4 + record.len();
            Some((number(head, 0, 2), record)).filter(|(kind, _)| *kind != END)
        })
    }

    fn records(&self, at: usize, wanted: u32) -> impl Iterator<Item = &[u8]> {
        self.all_records(at)
            .filter(move |(kind, _)| *kind == wanted)
            .map(|(_, record)| record)
    }

    /// 1C names no code page in its exports, and Excel then goes by the fonts' character set.
    pub(super) fn implied_code_page(&self) -> Option<u16> {
        const CYRILLIC: u32 = 204;
        let is_named = self.records(0, CODE_PAGE).next().is_some();
        let is_cyrillic = self.records(0, FONT).any(|font| number(font, 12, 1) == CYRILLIC);
        (self.is_excel_5 && !is_named && is_cyrillic).then_some(1251)
    }

    fn sheet_starts(&self) -> impl Iterator<Item = usize> {
        self.records(0, SHEET).map(|sheet| number(sheet, 0, 4) as usize)
    }

    /// Gives what each sheet hides, in the workbook's order.
    pub(super) fn hidden(&self) -> Vec<Hidden> {
        let mut sheets = Vec::new();
        for start in self.sheet_starts() {
            let mut hidden = Hidden::default();
            for (kind, record) in self.all_records(start) {
                let first = number(record, 0, 2);
                if kind == ROW {
                    let flags = number(record, 12, 1);
                    hidden.mark(first..=first, flags & 0x20 != 0, flags & 7);
                } else if kind == COLUMNS && (number(record, 8, 1) & 1 != 0 || number(record, 4, 2) == 0) {
                    hidden.columns.push(first..=number(record, 2, 2));
                }
            }
            sheets.push(hidden.settled());
        }
        sheets
    }

    /// Gives the formats of a sheet's cells, by their rows and columns.
    pub(super) fn formats(&self, sheet: usize) -> HashMap<(u32, u32), Format<'_>> {
        let fonts: Vec<&[u8]> = self.records(0, FONT).collect();
        let mut styles = Vec::new();
        for style in self.records(0, STYLE) {
            // No font has the number 4.
            let font = number(style, 0, 2) as usize;
            let font = fonts.get(font - usize::from(font > 4)).copied().unwrap_or_default();
            let id = number(style, 2, 2);
            styles.push(Format {
                code: self
                    .number_formats
                    .get(&id)
                    .map(String::as_str)
                    .or(ssfmt::format_code_from_id(id))
                    .unwrap_or_default(),
                is_bold: number(font, 6, 2) >= 700,
                is_struck: number(font, 2, 1) & 8 != 0,
            });
        }
        let mut formats = HashMap::new();
        for (kind, record) in self
            .sheet_starts()
            .nth(sheet)
            .into_iter()
            .flat_map(|start| self.all_records(start))
        {
            let count = if kind == NUMBERS {
                record.len().saturating_sub(6) / 6
            } else {
                usize::from(CELLS.contains(&kind))
            };
            for cell in 0..count {
                let place = (number(record, 0, 2), number(record, 2, 2) + cell as u32);
                formats.extend(
                    styles
                        .get(number(record, 4 + 6 * cell, 2) as usize)
                        .map(|style| (place, *style)),
                );
            }
        }
        formats
    }
}

/// A text has its length, a flag for two bytes to a letter, and its letters.
fn text(record: &[u8]) -> String {
    let width = 1 + (number(record, 2, 1) & 1) as usize;
    let units: Vec<u16> = (0..number(record, 0, 2) as usize)
        .map(|at| number(record, 3 + at * width, width) as u16)
        .collect();
    String::from_utf16_lossy(&units)
}
