//! A table as a file. Text stays text: a spreadsheet must not run it as a formula.

use rust_xlsxwriter::{Format as Style, Workbook, XlsxError};
use serde_json::Value;
use sufler_domain::Table;

/// With a BOM, without which Excel misreads UTF-8.
pub(crate) fn csv(table: &Table) -> String {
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

pub(crate) fn xlsx(table: &Table) -> Result<Vec<u8>, XlsxError> {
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
