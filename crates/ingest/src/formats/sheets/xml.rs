//! XML Spreadsheet 2003, which many programs export under the name `.xls`.

use std::collections::HashMap;

use calamine::Data;
use roxmltree::Node;

use super::{
    hidden::Hidden,
    shown::{Format, Formatter},
    visible,
};
use crate::{
    formats::{
        Read,
        archive::{Xml, parse},
    },
    structure::Piece,
    table::{Cell, Spans},
};

/// The format has no more columns than this.
const MAX_COLUMNS: usize = 256;

pub(in crate::formats) fn is_spreadsheet(text: &str) -> bool {
    let start = &text[..text.floor_char_boundary(2048)];
    start.trim_start().starts_with('<')
        && start.contains("Workbook")
        && start.contains("urn:schemas-microsoft-com:office:spreadsheet")
}

pub(in crate::formats) fn read(text: &str) -> Read<Vec<Piece>> {
    let book = parse(text.trim_start())?;
    let formats: HashMap<_, _> = book
        .root()
        .all("Style")
        .filter_map(|style| Some((style.value("ID")?, format(style))))
        .collect();
    let mut formatter = Formatter::for_texts(book.root().all("Data").filter_map(|data| data.text()));
    let mut pieces = Vec::new();
    for sheet in book.root().all("Worksheet") {
        if sheet.all("Visible").any(|state| state.text() != Some("SheetVisible")) {
            pieces.push(Piece::Hidden);
            continue;
        }
        let mut grid = Spans::default();
        let mut hidden = hidden_columns(sheet);
        for (index, row) in (0..).zip(sheet.all("Row")) {
            hidden.mark(index..=index, row.value("Hidden") == Some("1"), 0);
            grid.next_row();
            for cell in row.children().filter(|cell| cell.name() == "Cell") {
                grid.skip_to(count(cell, "Index").saturating_sub(1));
                let format = cell
                    .value("StyleID")
                    .and_then(|id| formats.get(id))
                    .copied()
                    .unwrap_or_default();
                if let Cell::Own(own) = formatter.cell(&value(cell), format) {
                    grid.push(own, count(cell, "MergeAcross") + 1, count(cell, "MergeDown") + 1);
                }
            }
        }
        pieces.extend(visible(
            sheet.value("Name").unwrap_or_default().into(),
            grid.finish(),
            (0, 0),
            &hidden.settled(),
        ));
    }
    Ok(pieces)
}

fn count(node: Node<'_, '_>, name: &str) -> usize {
    node.value(name)
        .and_then(|count| count.parse().ok())
        .unwrap_or(0)
        .min(MAX_COLUMNS)
}

fn hidden_columns(sheet: Node<'_, '_>) -> Hidden {
    let mut hidden = Hidden::default();
    let mut next = 0;
    for column in sheet.all("Column") {
        let first = count(column, "Index").checked_sub(1).unwrap_or(next);
        next = first + count(column, "Span") + 1;
        if column.value("Hidden") == Some("1") {
            hidden.columns.push(first as u32..=next as u32 - 1);
        }
    }
    hidden
}

fn format<'a>(style: Node<'a, '_>) -> Format<'a> {
    let has = |look| style.child("Font").and_then(|font| font.value(look)) == Some("1");
    let code = match style
        .child("NumberFormat")
        .and_then(|format| format.value("Format"))
        .unwrap_or_default()
    {
        "Percent" => "0.00%",
        "Fixed" => "0.00",
        "Standard" | "Currency" | "Euro Currency" => "#,##0.00",
        "General Number" => "",
        code => code,
    };
    Format {
        code,
        is_bold: has("Bold"),
        is_struck: has("StrikeThrough"),
    }
}

fn value(cell: Node<'_, '_>) -> Data {
    let Some(data) = cell.child("Data") else {
        return Data::Empty;
    };
    let is_shown = |node: &Node<'_, '_>| node.is_text() && !node.ancestors().any(|holder| holder.name() == "S");
    let text: String = data
        .descendants()
        .filter(is_shown)
        .filter_map(|node| node.text())
        .collect();
    match data.value("Type") {
        Some("Number") => text.trim().parse().map_or(Data::String(text), Data::Float),
        Some("DateTime") => Data::String(text.trim_end_matches("T00:00:00.000").to_owned()),
        Some("Error") => Data::Empty,
        _ => Data::String(text),
    }
}
