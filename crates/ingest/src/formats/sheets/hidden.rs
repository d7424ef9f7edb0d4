//! Which rows and columns a workbook hides. `calamine` reads their cells and doesn't say, so each format gets a pass here.

use std::{collections::HashMap, ops::RangeInclusive};

use quick_xml::events::{BytesStart, Event};

use crate::formats::{
    Read,
    archive::{Archive, Xml, parse},
    damaged,
};

/// What one sheet hides. Rows and columns are counted from 0.
#[derive(Default)]
pub(super) struct Hidden {
    /// In order, once they are settled.
    rows: Vec<RangeInclusive<u32>>,
    pub(super) columns: Vec<RangeInclusive<u32>>,
    /// The rows that are hidden or grouped, until they are settled.
    marked: Vec<MarkedRows>,
}

struct MarkedRows {
    rows: RangeInclusive<u32>,
    is_hidden: bool,
    /// How many groups they lie in.
    level: u32,
}

impl Hidden {
    pub(super) fn has_row(&self, row: u32) -> bool {
        self.rows
            .get(self.rows.partition_point(|rows| *rows.end() < row))
            .is_some_and(|rows| rows.contains(&row))
    }

    pub(super) fn has_column(&self, column: u32) -> bool {
        self.columns.iter().any(|columns| columns.contains(&column))
    }

    pub(super) fn mark(&mut self, rows: RangeInclusive<u32>, is_hidden: bool, level: u32) {
        if is_hidden || level > 0 {
            self.marked.push(MarkedRows { rows, is_hidden, level });
        }
    }

    /// A group whose rows are all hidden is only collapsed, as the sections of an exported price list are, and a click
    /// opens it. Such rows stay. A collapsed group of columns is how purchase prices are put away, so those go.
    pub(super) fn settled(mut self) -> Self {
        const DEEPEST_LEVEL: u32 = 7;
        self.marked.sort_by_key(|marked| *marked.rows.start());
        let mut is_left_out: Vec<bool> = self.marked.iter().map(|marked| marked.is_hidden).collect();
        for level in 1..=DEEPEST_LEVEL {
            let is_one_group = |a: &MarkedRows, b: &MarkedRows| {
                a.level >= level && b.level >= level && a.rows.end().saturating_add(1) == *b.rows.start()
            };
            let mut first = 0;
            for group in self.marked.chunk_by(is_one_group) {
                if group.iter().all(|marked| marked.is_hidden && marked.level >= level) {
                    is_left_out[first..first + group.len()].fill(false);
                }
                first += group.len();
            }
        }
        let left_out = self
            .marked
            .drain(..)
            .zip(is_left_out)
            .filter(|(_, is_left_out)| *is_left_out);
        self.rows = left_out.map(|(marked, _)| marked.rows).collect();
        self
    }
}

/// For each sheet, in the workbook's order.
pub(super) fn find(bytes: &[u8]) -> Read<Vec<Hidden>> {
    let mut archive = Archive::open(bytes)?;
    let sheets = if archive.has("xl/workbook.bin") {
        xlsb(&mut archive)?
    } else {
        xlsx(&mut archive)?
    };
    Ok(sheets.into_iter().map(Hidden::settled).collect())
}

/// The paths of a workbook's parts, by the ids of their relationships.
fn parts(archive: &mut Archive<'_>, workbook: &str) -> Read<HashMap<String, String>> {
    let links = archive.text(&format!("xl/_rels/{workbook}.rels"))?;
    let mut parts = HashMap::new();
    for link in parse(&links)?.root().all("Relationship") {
        if let Some((id, target)) = link.value("Id").zip(link.value("Target")) {
            parts.insert(
                id.to_owned(),
                format!("xl/{}", target.trim_start_matches('/').trim_start_matches("xl/")),
            );
        }
    }
    Ok(parts)
}

/// A sheet may be too large for a tree, so its tags are read as a stream. `visit` gets `None` for an end tag.
fn each_tag(xml: &str, mut visit: impl FnMut(&str, Option<&BytesStart<'_>>)) -> Read<()> {
    let mut reader = quick_xml::Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    loop {
        match reader.read_event().map_err(damaged)? {
            Event::Start(tag) => visit(tag.local_name().as_ref(), Some(&tag)),
            Event::End(tag) => visit(tag.local_name().as_ref(), None),
            Event::Eof => return Ok(()),
            _ => {}
        }
    }
}

fn attribute<T: std::str::FromStr>(tag: &BytesStart<'_>, name: &str) -> Option<T> {
    let found = tag
        .attributes()
        .flatten()
        .find(|own| own.key.local_name().as_ref() == name)?;
    found.value.parse().ok()
}

fn xlsx(archive: &mut Archive<'_>) -> Read<Vec<Hidden>> {
    let parts = parts(archive, "workbook.xml")?;
    let workbook = archive.text("xl/workbook.xml")?;
    let mut sheets = Vec::new();
    for sheet in parse(&workbook)?.root().all("sheet") {
        let path = sheet
            .value("id")
            .and_then(|id| parts.get(id))
            .map_or("", String::as_str);
        let mut hidden = Hidden::default();
        let mut next_row = 0_u32;
        each_tag(&archive.text(path)?, |name, tag| {
            let Some(tag) = tag else { return };
            let is_hidden = |size| {
                matches!(attribute::<String>(tag, "hidden").as_deref(), Some("1" | "true"))
                    || attribute(tag, size) == Some(0.0)
            };
            let index = |name| attribute::<u32>(tag, name).map(|number| number.saturating_sub(1));
            if name == "row" {
                let row = index("r").unwrap_or(next_row);
                next_row = row.saturating_add(1);
                hidden.mark(row..=row, is_hidden("ht"), attribute(tag, "outlineLevel").unwrap_or(0));
            } else if name == "col" && is_hidden("width") {
                hidden
                    .columns
                    .extend(index("min").zip(index("max")).map(|(first, last)| first..=last));
            }
        })?;
        sheets.push(hidden);
    }
    Ok(sheets)
}

/// A little-endian number within a record. What lies past the record's end reads as zero.
pub(super) fn number(record: &[u8], at: usize, bytes: usize) -> u32 {
    record
        .iter()
        .skip(at)
        .take(bytes)
        .rev()
        .fold(0, |number, byte| number << 8 | u32::from(*byte))
}

/// The records are those of [MS-XLSB]: BrtBundleSh, BrtRowHdr and BrtColInfo.
fn xlsb(archive: &mut Archive<'_>) -> Read<Vec<Hidden>> {
    const SHEET: usize = 156;
    const ROW: usize = 0;
    const COLUMNS: usize = 60;
    let parts = parts(archive, "workbook.bin")?;
    let workbook = archive.bytes("xl/workbook.bin")?;
    let mut sheets = Vec::new();
    for (_, sheet) in xlsb_records(&workbook).filter(|(kind, _)| *kind == SHEET) {
        let id_units = sheet
            .get(12..)
            .unwrap_or_default()
            .as_chunks()
            .0
            .iter()
            .take(number(sheet, 8, 4) as usize);
        let id = String::from_utf16_lossy(&id_units.map(|unit| u16::from_le_bytes(*unit)).collect::<Vec<_>>());
        let mut hidden = Hidden::default();
        for (kind, record) in xlsb_records(&archive.bytes(parts.get(&id).map_or("", String::as_str))?) {
            let first = number(record, 0, 4);
            if kind == ROW {
                let flags = number(record, 11, 1);
                hidden.mark(first..=first, flags & 0x10 != 0, flags & 7);
            } else if kind == COLUMNS && number(record, 16, 1) & 1 != 0 {
                hidden.columns.push(first..=number(record, 4, 4));
            }
        }
        sheets.push(hidden);
    }
    Ok(sheets)
}

/// A record starts with its kind and its length, each written seven bits to a byte.
fn xlsb_records(mut rest: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    fn short_number(rest: &mut &[u8]) -> Option<usize> {
        let length = rest.iter().take(4).position(|byte| byte & 0x80 == 0)? + 1;
        Some(
            rest.split_off(..length)?
                .iter()
                .rev()
                .fold(0, |number, byte| number << 7 | usize::from(byte & 0x7f)),
        )
    }
    std::iter::from_fn(move || {
        let kind = short_number(&mut rest)?;
        let length = short_number(&mut rest)?;
        Some((kind, rest.split_off(..length)?))
    })
}
