//! XLSX, XLS and ODS.

use std::io::Cursor;

use calamine::{Data, Reader, SheetVisible, Sheets, open_workbook_auto_from_rs};

use super::{PROTECTED, Read, damaged};
use crate::{structure::Piece, table::Cell};

pub(super) fn read(bytes: &[u8]) -> Read<Vec<Piece>> {
    let refusal = |error: calamine::Error| {
        if error.to_string().to_lowercase().contains("password") { PROTECTED.into() } else { damaged(error) }
    };
    let mut book = open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(refusal)?;
    let mut pieces = Vec::new();
    for sheet in book.sheets_metadata().to_vec().into_iter().filter(|sheet| sheet.visible == SheetVisible::Visible) {
        // A sheet that is only a chart has no range.
        let Ok(range) = book.worksheet_range(&sheet.name) else { continue };
        let mut rows: Vec<Vec<Cell>> =
            range.rows().map(|row| row.iter().map(|value| text(value).into()).collect()).collect();
        let merged = match &mut book {
            Sheets::Xlsx(book) => book.merge_cells_by_sheet_name(&sheet.name).ok(),
            Sheets::Xls(book) => book.merge_cells_by_sheet_name(&sheet.name).ok(),
            _ => None,
        };
        let (top, left) = range.start().unwrap_or_default();
        for region in merged.unwrap_or_default() {
            let rows = (top..)
                .zip(&mut rows)
                .skip(region.start.0.saturating_sub(top) as usize)
                .take_while(|(row, _)| *row <= region.end.0);
            for (row, cells) in rows {
                let inside = (left..).zip(cells).filter(|(column, _)| {
                    (region.start.1..=region.end.1).contains(column) && (row, *column) != region.start
                });
                inside
                    .for_each(|(column, cell)| *cell = if column > region.start.1 { Cell::Left } else { Cell::Above });
            }
        }
        pieces.extend([Piece::Sheet(sheet.name), Piece::Table(rows)]);
    }
    Ok(pieces)
}

fn text(value: &Data) -> String {
    match value {
        // Sums that a formula gave carry the noise of binary fractions.
        Data::Float(number) => ((number * 1e6).round() / 1e6).to_string(),
        Data::DateTime(moment) => match moment.to_ymd_hms_milli() {
            (.., hour, minute, _, _) if moment.as_f64() < 1.0 => format!("{hour:02}:{minute:02}"),
            (year, month, day, 0, 0, ..) => format!("{day:02}.{month:02}.{year}"),
            (year, month, day, hour, minute, ..) => format!("{day:02}.{month:02}.{year} {hour:02}:{minute:02}"),
        },
        Data::Error(_) => String::new(),
        other => other.to_string(),
    }
}
