//! XLSX, XLSB, XLS and ODS.

mod hidden;

use std::io::Cursor;

use calamine::{Data, Dimensions, Range, Reader, SheetVisible, Sheets, open_workbook_auto_from_rs};
use sufler_domain::message;

use self::hidden::Hidden;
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
    let mut pieces = Vec::new();
    let hidden_by_sheet = hidden::find(&book, bytes)?;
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
        let merged = match &mut book {
            Sheets::Xlsx(book) => book.merge_cells_by_sheet_name(&sheet.name).ok(),
            Sheets::Xls(book) => book.merge_cells_by_sheet_name(&sheet.name).ok(),
            _ => None,
        };
        let mut merged = merged.unwrap_or_default();
        merged
            .iter_mut()
            .for_each(|region| start_where_visible(region, &mut range, hidden));
        let styles = if let Sheets::Xlsx(book) = &mut book {
            book.worksheet_style(&sheet.name).ok()
        } else {
            None
        };
        let (top, left) = range.start().unwrap_or_default();
        let cell = |place, value| {
            let format = styles
                .as_ref()
                .and_then(|styles| styles.get(place)?.number_format.as_ref());
            Cell::from(text(value, format.map_or("", |format| &format.format_code)))
        };
        let row = |(row, values)| {
            std::iter::zip(left.., values)
                .map(|(column, value)| cell((row, column), value))
                .collect()
        };
        let mut rows: Vec<Vec<Cell>> = (top..).zip(range.rows()).map(row).collect();
        for region in merged {
            let rows = (top..)
                .zip(&mut rows)
                .skip(region.start.0.saturating_sub(top) as usize)
                .take_while(|(row, _)| *row <= region.end.0);
            for (row, cells) in rows {
                let inside = (left..).zip(cells).filter(|(column, _)| {
                    (region.start.1..=region.end.1).contains(column) && (row, *column) != region.start
                });
                inside.for_each(|(column, cell)| {
                    *cell = if column > region.start.1 {
                        Cell::Left
                    } else {
                        Cell::Above
                    }
                });
            }
        }
        let is_hidden = |(row, column, _): (usize, usize, &Data)| {
            hidden.has_row(top + row as u32) || hidden.has_column(left + column as u32)
        };
        pieces.extend(range.used_cells().any(is_hidden).then_some(Piece::Hidden));
        let visible_cells = |cells: Vec<Cell>| {
            (left..)
                .zip(cells)
                .filter(|(column, _)| !hidden.has_column(*column))
                .map(|(_, cell)| cell)
                .collect()
        };
        let visible_rows = (top..).zip(rows).filter(|(row, _)| !hidden.has_row(*row));
        pieces.extend([
            Piece::Sheet(sheet.name),
            Piece::Table(visible_rows.map(|(_, cells)| visible_cells(cells)).collect()),
        ]);
    }
    Ok(pieces)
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

/// Of a cell's number format only a percent sign counts, since that one changes the figure, and `;;;`, which hides it.
fn text(value: &Data, format: &str) -> String {
    // Sums that a formula gave carry the noise of binary fractions.
    let rounded = |number: f64| (number * 1e6).round() / 1e6;
    let is_percent = format
        .split('"')
        .step_by(2)
        .any(|unquoted| unquoted.replace("\\%", "").contains('%'));
    match value {
        _ if format == ";;;" => String::new(),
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
