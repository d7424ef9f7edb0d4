//! OpenDocument spreadsheets, which store each cell's text as it is shown.

use std::collections::HashMap;

use roxmltree::Node;

use super::{hidden::Hidden, visible};
use crate::{
    formats::{
        Read,
        archive::{Xml, parse},
    },
    structure::{Paragraph, Piece},
    table::Cell,
};

/// A file repeats its last empty cell and row up to the sheet's edge, and nothing else this often.
const MAX_REPEATS: u32 = 256;

type Styles<'a, 'i> = HashMap<&'a str, Node<'a, 'i>>;

pub(in crate::formats) fn read(content: &str) -> Read<Vec<Piece>> {
    let content = parse(content)?;
    let styles: Styles<'_, '_> = content
        .root()
        .all("style")
        .filter_map(|style| Some((style.value("name")?, style)))
        .collect();
    let mut pieces = Vec::new();
    for sheet in content.root().all("table") {
        if property(&styles, sheet, "display") == Some("false") {
            pieces.push(Piece::Hidden);
            continue;
        }
        let mut hidden = Hidden::default();
        let mut next = 0_u32;
        for column in sheet.all("table-column") {
            let first = next;
            next = next.saturating_add(repeats(column, "number-columns-repeated"));
            hidden.columns.extend(is_hidden(column).then_some(first..=next - 1));
        }
        let mut rows = Vec::new();
        for row in sheet.all("table-row") {
            let cells = cells(&styles, row);
            let level = row
                .ancestors()
                .filter(|above| above.name() == "table-row-group")
                .count();
            for _ in 0..repeats(row, "number-rows-repeated").min(if cells.is_empty() { 1 } else { MAX_REPEATS }) {
                hidden.mark(rows.len() as u32..=rows.len() as u32, is_hidden(row), level as u32);
                rows.push(cells.clone());
            }
        }
        pieces.extend(visible(
            sheet.value("name").unwrap_or_default().into(),
            rows,
            (0, 0),
            &hidden.settled(),
        ));
    }
    Ok(pieces)
}

fn repeats(node: Node<'_, '_>, name: &str) -> u32 {
    node.value(name)
        .and_then(|count| count.parse().ok())
        .unwrap_or(1)
        .max(1)
}

fn is_hidden(node: Node<'_, '_>) -> bool {
    node.value("visibility")
        .is_some_and(|visibility| visibility != "visible")
}

fn property<'a>(styles: &Styles<'a, '_>, node: Node<'_, '_>, name: &str) -> Option<&'a str> {
    styles
        .get(node.value("style-name")?)?
        .children()
        .find_map(|properties| properties.value(name))
}

fn cells(styles: &Styles<'_, '_>, row: Node<'_, '_>) -> Vec<Cell> {
    let mut cells = Vec::new();
    let mut spanned = 0;
    for cell in row.children().filter(Node::is_element) {
        for _ in 0..repeats(cell, "number-columns-repeated").min(MAX_REPEATS) {
            if cell.name() == "table-cell" {
                spanned = repeats(cell, "number-columns-spanned") - 1;
                let paragraphs = cell.children().filter(|child| child.name() == "p");
                cells.push(Cell::Own(paragraphs.map(|own| paragraph(styles, own)).collect()));
            } else if spanned > 0 {
                spanned -= 1;
                cells.push(Cell::Left);
            } else {
                cells.push(Cell::Above);
            }
        }
    }
    while cells
        .pop_if(|last| matches!(last, Cell::Own(pieces) if pieces.is_empty()))
        .is_some()
    {}
    cells
}

fn paragraph(styles: &Styles<'_, '_>, node: Node<'_, '_>) -> Piece {
    let look = |inner: Node<'_, '_>, name| inner.ancestors().find_map(|holder| property(styles, holder, name));
    let mut paragraph = Paragraph {
        bold: look(node, "font-weight") == Some("bold"),
        ..Paragraph::default()
    };
    for inner in node
        .descendants()
        .filter(|inner| look(*inner, "text-line-through-style").is_none_or(|style| style == "none"))
    {
        let text = if inner.name() == "s" {
            " "
        } else {
            inner.text().filter(|_| inner.is_text()).unwrap_or_default()
        };
        if look(inner, "text-position")
            .is_some_and(|position| position.starts_with("super") || position.starts_with("33"))
        {
            paragraph.text += &crate::notes::raised(text, &paragraph.text);
        } else {
            paragraph.text += text;
        }
    }
    Piece::Paragraph(paragraph)
}
