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
        let styles = if let Sheets::Xlsx(book) = &mut book { book.worksheet_style(&sheet.name).ok() } else { None };
        let (top, left) = range.start().unwrap_or_default();
        let cell = |place, value| {
            let format = styles.as_ref().and_then(|styles| styles.get(place)?.number_format.as_ref());
            Cell::from(text(value, format.map_or("", |format| &format.format_code)))
        };
        let row =
            |(row, values)| std::iter::zip(left.., values).map(|(column, value)| cell((row, column), value)).collect();
        let mut rows: Vec<Vec<Cell>> = (top..).zip(range.rows()).map(row).collect();
        let merged = match &mut book {
            Sheets::Xlsx(book) => book.merge_cells_by_sheet_name(&sheet.name).ok(),
            Sheets::Xls(book) => book.merge_cells_by_sheet_name(&sheet.name).ok(),
            _ => None,
        };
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

/// Of a cell's number format only a percent sign counts, since that one changes the figure.
fn text(value: &Data, format: &str) -> String {
    // Sums that a formula gave carry the noise of binary fractions.
    let rounded = |number: f64| (number * 1e6).round() / 1e6;
    let is_percent = format.split('"').step_by(2).any(|unquoted| unquoted.replace("\\%", "").contains('%'));
    match value {
        Data::Float(number) if is_percent => format!("{}%", rounded(number * 100.0)),
        Data::Float(number) => rounded(*number).to_string(),
        Data::DateTime(moment) => match moment.to_ymd_hms_milli() {
            (.., hour, minute, _, _) if moment.as_f64() < 1.0 => format!("{hour:02}:{minute:02}"),
            (year, month, day, 0, 0, ..) => format!("{day:02}.{month:02}.{year}"),
            (year, month, day, hour, minute, ..) => format!("{day:02}.{month:02}.{year} {hour:02}:{minute:02}"),
        },
        Data::Error(_) => String::new(),
        other => other.to_string(),
    }
}
