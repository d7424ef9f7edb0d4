//! A table as a file. Text stays text: a spreadsheet must not run it as a formula.

use csv::{QuoteStyle, Terminator, WriterBuilder};
use rust_xlsxwriter::{Format, Workbook, XlsxError};
use serde_json::Value;
use sufler_domain::{Error, ExportedFile, Result, Table};

/// Excel misreads UTF-8 that doesn't start with this.
const BYTE_ORDER_MARK: &str = "\u{feff}";
/// A spreadsheet takes a cell that starts with one of these for a formula.
const FORMULA_STARTS: [char; 6] = ['=', '+', '-', '@', '\t', '\r'];

/// A file's name has at most this many characters of its table's title.
const MAX_NAME_CHARS: usize = 100;

pub fn csv(table: &Table) -> ExportedFile {
    let mut bytes = BYTE_ORDER_MARK.as_bytes().to_vec();
    write_csv(table, &mut bytes).expect("writing to memory can't fail");
    ExportedFile {
        name: file_name(table, "csv"),
        media_type: "text/csv; charset=utf-8",
        bytes,
    }
}

pub fn xlsx(table: &Table) -> Result<ExportedFile> {
    Ok(ExportedFile {
        name: file_name(table, "xlsx"),
        media_type: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
        bytes: write_xlsx(table).map_err(Error::internal)?,
    })
}

/// Names a file after its table's title, with look-alikes for the signs that file systems forbid.
fn file_name(table: &Table, extension: &str) -> String {
    let mut name = String::new();
    for letter in table.title.as_deref().unwrap_or("table").chars().take(MAX_NAME_CHARS) {
        name.push(match letter {
            '>' => '›',
            '<' => '‹',
            ':' => '.',
            '"' | '*' | '/' | '?' | '\\' | '|' => '_',
            _ if letter.is_control() => ' ',
            _ => letter,
        });
    }
    format!(
        "{}.{extension}",
        name.replace(". ", " ").trim_end_matches([' ', ',', '.'])
    )
}

fn write_csv(table: &Table, bytes: &mut Vec<u8>) -> csv::Result<()> {
    // The writer quotes by a cell's look and not by its type: it would leave the text «007» bare, and quote a null.
    let mut writer = WriterBuilder::new()
        .quote_style(QuoteStyle::Never)
        .terminator(Terminator::CRLF)
        .flexible(true)
        .from_writer(bytes);
    let mut header: Vec<String> = table.columns.iter().map(|column| quoted(&column.label)).collect();
    // The title heads an empty last column, so that the first line is still the header, and the rest are still rows.
    header.extend(table.title.as_deref().map(quoted));
    writer.write_record(header)?;
    for row in &table.rows {
        let under_title = table.title.as_ref().map(|_| String::new());
        writer.write_record(row.iter().map(csv_cell).chain(under_title))?;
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
    if let Some(title) = &table.title {
        sheet.write_string(0, table.columns.len() as u16 + 1, title)?;
    }
    workbook.save_to_buffer()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_file_is_named_after_its_query_and_holds_it() {
        let table =
            json!({"title": "Дни: гэп > 1%, с 09:30", "columns": [{"key": "key", "label": "дата"}], "rows": [["a"]]});
        let file = csv(&serde_json::from_value(table).unwrap());
        assert_eq!(file.name, "Дни гэп › 1%, с 09.30.csv");
        assert_eq!(
            String::from_utf8(file.bytes).unwrap(),
            "\u{feff}\"дата\",\"Дни: гэп > 1%, с 09:30\"\r\n\"a\",\r\n"
        );
    }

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
