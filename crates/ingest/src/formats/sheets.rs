//! Workbooks. Excel's are read here, and the others in `ods` and `xml`.

mod hidden;
pub(super) mod ods;
mod rich;
mod shown;
mod xls;
pub(super) mod xml;

use std::{collections::HashMap, io::Cursor};

use calamine::{Data, Dimensions, Range, Reader, SheetVisible, Sheets, Xls, XlsOptions, open_workbook_auto_from_rs};
use sufler_domain::message;

use self::{
    hidden::Hidden,
    shown::{Format, Formatter},
};
use super::{Read, damaged};
use crate::{structure::Piece, table::Cell};

pub(super) fn read(bytes: &[u8]) -> Read<Vec<Piece>> {
    let refusal = |error: calamine::Error| {
        if error.to_string().to_lowercase().contains("password") {
            message!("file_protected")
        } else {
            damaged(error)
        }
    };
    let mut book = open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(refusal)?;
    let old_book = match book {
        Sheets::Xls(_) => Some(xls::Book::read(bytes)?),
        _ => None,
    };
    if let Some(code_page) = old_book.as_ref().and_then(xls::Book::implied_code_page) {
        let mut options = XlsOptions::default();
        options.force_codepage = Some(code_page);
        book = Sheets::Xls(Xls::new_with_options(Cursor::new(bytes), options).map_err(damaged)?);
    }
    let hidden_by_sheet = match &old_book {
        Some(old_book) => old_book.hidden(),
        None => hidden::find(bytes)?,
    };
    let rich_texts = match book {
        Sheets::Xlsx(_) => rich::shown_texts(bytes)?,
        _ => HashMap::new(),
    };
    let mut pieces = Vec::new();
    for (index, sheet) in book.sheets_metadata().to_vec().into_iter().enumerate() {
        if sheet.visible != SheetVisible::Visible {
            pieces.push(Piece::Hidden);
            continue;
        }
        // A sheet that is only a chart has no range.
        let Ok(mut range) = book.worksheet_range(&sheet.name) else {
            continue;
        };
        let hidden = hidden_by_sheet
            .get(index)
            .ok_or_else(|| message!("file_sheet_list_broken"))?;
        let mut merged = match &mut book {
            Sheets::Xlsx(book) => book.merge_cells_by_sheet_name(&sheet.name).unwrap_or_default(),
            Sheets::Xls(book) => book.merge_cells_by_sheet_name(&sheet.name).unwrap_or_default(),
            Sheets::Xlsb(book) => book.merge_cells_by_sheet_name(&sheet.name).unwrap_or_default(),
            Sheets::Ods(_) => Vec::new(),
        };
        for region in &mut merged {
            start_where_visible(region, &mut range, hidden);
        }
        let styles = book.worksheet_style(&sheet.name).ok();
        let old_formats = old_book.as_ref().map(|old_book| old_book.formats(index));
        let format_at = |place: (u32, u32)| match &old_formats {
            Some(formats) => formats.get(&place).copied().unwrap_or_default(),
            None => styles
                .as_ref()
                .and_then(|styles| styles.get(place))
                .map(Format::of)
                .unwrap_or_default(),
        };
        let mut rows = cells(&range, &rich_texts, format_at);
        merge(&mut rows, range.start().unwrap_or_default(), &merged);
        pieces.extend(visible(sheet.name, rows, range.start().unwrap_or_default(), hidden));
    }
    Ok(pieces)
}

fn cells<'a>(
    range: &Range<Data>,
    rich_texts: &HashMap<String, String>,
    format_at: impl Fn((u32, u32)) -> Format<'a>,
) -> Vec<Vec<Cell>> {
    let (top, left) = range.start().unwrap_or_default();
    let texts = range.used_cells().filter_map(|(.., value)| {
        if let Data::String(text) = value {
            Some(text.as_str())
        } else {
            None
        }
    });
    let mut formatter = Formatter::for_texts(texts);
    let mut rows = Vec::new();
    for (row, values) in (top..).zip(range.rows()) {
        let cell = |(column, value)| match value {
            &Data::Empty => Cell::Own(Vec::new()),
            Data::String(text) if let Some(shown) = rich_texts.get(text.trim()) => {
                // The cell's own font is that of its first run, which may be the struck one.
                let format = Format {
                    is_struck: false,
                    ..format_at((row, column))
                };
                formatter.cell(&Data::String(shown.clone()), format)
            }
            value => formatter.cell(value, format_at((row, column))),
        };
        rows.push((left..).zip(values).map(cell).collect());
    }
    rows
}

/// `corner` is the place of the first cell on the sheet.
fn merge(rows: &mut [Vec<Cell>], (top, left): (u32, u32), regions: &[Dimensions]) {
    for region in regions {
        let from_region = (top..)
            .zip(&mut *rows)
            .skip(region.start.0.saturating_sub(top) as usize);
        for (row, cells) in from_region.take_while(|(row, _)| *row <= region.end.0) {
            let from_region = (left..).zip(cells).skip(region.start.1.saturating_sub(left) as usize);
            for (column, cell) in from_region.take_while(|(column, _)| *column <= region.end.1) {
                if column > region.start.1 {
                    *cell = Cell::Left;
                } else if row > region.start.0 {
                    *cell = Cell::Above;
                }
            }
        }
    }
}

/// Gives a sheet's pieces, less its hidden rows and columns.
fn visible(name: String, rows: Vec<Vec<Cell>>, (top, left): (u32, u32), hidden: &Hidden) -> Vec<Piece> {
    let mut has_hidden = false;
    let mut shown = Vec::new();
    for (row, cells) in (top..).zip(rows) {
        let is_row_hidden = hidden.has_row(row);
        let mut kept = Vec::new();
        for (column, cell) in (left..).zip(cells) {
            if is_row_hidden || hidden.has_column(column) {
                has_hidden |= matches!(cell, Cell::Own(pieces) if !pieces.is_empty());
            } else {
                kept.push(cell);
            }
        }
        if !is_row_hidden {
            shown.push(kept);
        }
    }
    let mut pieces = vec![Piece::Sheet(name), Piece::Table(shown)];
    pieces.extend(has_hidden.then_some(Piece::Hidden));
    pieces
}

/// A merged cell shows its value for as long as any part of it is visible.
fn start_where_visible(region: &mut Dimensions, range: &mut Range<Data>, hidden: &Hidden) {
    let Some(last) = range.end() else { return };
    let row = (region.start.0..=region.end.0.min(last.0)).find(|row| !hidden.has_row(*row));
    let column = (region.start.1..=region.end.1.min(last.1)).find(|column| !hidden.has_column(*column));
    if let Some(start) = row.zip(column).filter(|start| *start != region.start)
        && let Some(value) = range.get_value(region.start).cloned()
    {
        range.set_value(region.start, Data::Empty);
        range.set_value(start, value);
        region.start = start;
    }
}
