//! A reply's table as a file. Text stays text: a spreadsheet must not run it as a formula.

use axum::{
    extract::State,
    http::header::{CONTENT_DISPOSITION, CONTENT_TYPE},
    response::{IntoResponse, Response},
};
use rust_xlsxwriter::{Format as Style, Workbook, XlsxError};
use serde::Deserialize;
use serde_json::Value;
use sufler_domain::{Block, Error, RunId, Table};

use crate::{
    App,
    extract::{Id, Params},
    failure::Failure,
};

#[derive(Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Format {
    #[default]
    Csv,
    Xlsx,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Wanted {
    #[serde(default)]
    format: Format,
}

pub(crate) async fn table(
    State(engine): App,
    Id(run): Id<RunId>,
    Params(wanted): Params<Wanted>,
) -> Result<Response, Failure> {
    let blocks = engine.turn(run.clone()).await?.content.blocks;
    let table = blocks.iter().find_map(|block| if let Block::Table(table) = block { Some(table) } else { None });
    let table =
        table.ok_or_else(|| Error::not_found("table in run", run, "Only a reply with a `table` block has one."))?;
    let (kind, name, bytes) = match wanted.format {
        Format::Csv => ("text/csv; charset=utf-8", "table.csv", csv(table).into_bytes()),
        Format::Xlsx => (
            "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
            "table.xlsx",
            xlsx(table).map_err(Error::internal)?,
        ),
    };
    Ok(([(CONTENT_TYPE, kind), (CONTENT_DISPOSITION, &format!("attachment; filename=\"{name}\""))], bytes)
        .into_response())
}

/// With a BOM, without which Excel misreads UTF-8.
fn csv(table: &Table) -> String {
    let cell = |value: &Value| match value {
        Value::String(text) => format!(
            "\"{}{}\"",
            if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" },
            text.replace('"', "\"\"")
        ),
        Value::Null => String::new(),
        number => number.to_string(),
    };
    let header: Vec<Value> = table.columns.iter().map(|column| column.label.as_str().into()).collect();
    let lines =
        [&header].into_iter().chain(&table.rows).map(|row| row.iter().map(cell).collect::<Vec<_>>().join(",") + "\r\n");
    lines.fold("\u{feff}".to_owned(), |file, line| file + &line)
}

fn xlsx(table: &Table) -> Result<Vec<u8>, XlsxError> {
    let mut workbook = Workbook::new();
    let (sheet, decimal) = (workbook.add_worksheet(), Style::new().set_num_format("#,##0.00"));
    sheet.write_row_with_format(0, 0, table.columns.iter().map(|column| &column.label), &Style::new().set_bold())?;
    for (row, cells) in (1..).zip(&table.rows) {
        for (column, cell) in (0..).zip(cells) {
            match (cell.as_str(), cell.as_f64()) {
                (Some(text), _) => sheet.write_string(row, column, text)?,
                (_, Some(number)) if cell.is_f64() => sheet.write_number_with_format(row, column, number, &decimal)?,
                (_, Some(number)) => sheet.write_number(row, column, number)?,
                _ => continue,
            };
        }
    }
    sheet.set_freeze_panes(1, 0)?.autofit();
    workbook.save_to_buffer()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn text_that_looks_like_a_formula_stays_text() {
        let table = serde_json::from_value(
            json!({"columns": [{"key": "key", "label": "Час"}], "rows": [["=1+\"1\"", -0.5, null]]}),
        )
        .unwrap();
        assert_eq!(csv(&table), "\u{feff}\"Час\"\r\n\"'=1+\"\"1\"\"\",-0.5,\r\n");
    }
}
