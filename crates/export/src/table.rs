//! A table as a file. Text stays text: a spreadsheet must not run it as a formula.

use csv::{QuoteStyle, Terminator, WriterBuilder};
use rust_xlsxwriter::{Format, Workbook, XlsxError};
use serde_json::Value;
use sufler_domain::{Error, ExportedFile, Result, Table};

/// Excel misreads UTF-8 that doesn't start with this.
const BYTE_ORDER_MARK: &str = "\u{feff}";
/// A spreadsheet takes a cell that starts with one of these for a formula.
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

pub fn csv(table: &Table) -> ExportedFile {
    let mut bytes = BYTE_ORDER_MARK.as_bytes().to_vec();
    write_csv(table, &mut bytes).expect("writing to memory can't fail");
    ExportedFile {
        name: "table.csv".into(),
        media_type: "text/csv; charset=utf-8",
        bytes,
    }
}

pub fn xlsx(table: &Table) -> Result<ExportedFile> {
    Ok(ExportedFile {
        name: "table.xlsx".into(),
        media_type: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        bytes: write_xlsx(table).map_err(Error::internal)?,
    })
}

fn write_csv(table: &Table, bytes: &mut Vec<u8>) -> csv::Result<()> {
    // The writer quotes by a cell's look and not by its type: it would leave the text «007» bare, and quote a null.
    let mut writer = WriterBuilder::new()
        .quote_style(QuoteStyle::Never)
        .terminator(Terminator::CRLF)
        .flexible(true)
        .from_writer(bytes);
    writer.write_record(table.columns.iter().map(|column| quoted(&column.label)))?;
    for row in &table.rows {
        writer.write_record(row.iter().map(csv_cell))?;
    }
    writer.flush()?;
    Ok(())
}

fn csv_cell(value: &Value) -> String {
    match value {
        Value::String(text) => quoted(text),
        Value::Null => String::new(),
        number => number.to_string(),
    }
}

fn quoted(text: &str) -> String {
    let guard = if text.starts_with(FORMULA_STARTS) { "'" } else { "" };
    format!("\"{guard}{}\"", text.replace('"', "\"\""))
}

fn write_xlsx(table: &Table) -> Result<Vec<u8>, XlsxError> {
    let bold = Format::new().set_bold();
    let decimal = Format::new().set_num_format("#,##0.00");
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    sheet.write_row_with_format(0, 0, table.columns.iter().map(|column| &column.label), &bold)?;
    for (row, cells) in (1..).zip(&table.rows) {
        for (column, cell) in (0..).zip(cells) {
            if let Some(text) = cell.as_str() {
                sheet.write_string(row, column, text)?;
                continue;
            }
            let Some(number) = cell.as_f64() else { continue };
            if cell.is_f64() {
                sheet.write_number_with_format(row, column, number, &decimal)?;
            } else {
                sheet.write_number(row, column, number)?;
            }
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
        let table = json!({"columns": [{"key": "key", "label": "Час"}], "rows": [["=1+\"1\"", -0.5, null]]});
        let file = csv(&serde_json::from_value(table).unwrap());
        assert_eq!(
            String::from_utf8(file.bytes).unwrap(),
            "\u{feff}\"Час\"\r\n\"'=1+\"\"1\"\"\",-0.5,\r\n"
        );
    }
}
