use roxmltree::Node;

use super::{
    Read,
    archive::{Archive, Xml, parse},
};
use crate::{
    structure::{Paragraph, Piece},
    table::Cell,
};

pub(super) fn read(archive: &mut Archive<'_>) -> Read<Vec<Piece>> {
    let (order, links) = (
        archive.text("ppt/presentation.xml")?,
        archive.text("ppt/_rels/presentation.xml.rels")?,
    );
    let (order, links) = (parse(&order)?, parse(&links)?);
    let target = |slide: Node<'_, '_>| {
        let id = slide
            .attributes()
            .find(|own| own.name() == "id" && own.namespace().is_some())?
            .value();
        links
            .root()
            .all("Relationship")
            .find(|link| link.value("Id") == Some(id))?
            .value("Target")
    };
    let mut pieces = Vec::new();
    for (number, path) in (1..).zip(order.root().all("sldId").filter_map(target)) {
        let slide = archive.text(&format!("ppt/{}", path.trim_start_matches("/ppt/")))?;
        let slide = parse(&slide)?;
        if matches!(slide.root_element().value("show"), Some("0" | "false")) {
            pieces.push(Piece::Hidden);
            continue;
        }
        let kind = |shape: Node<'_, '_>| {
            shape
                .all("ph")
                .next()
                .and_then(|holder| holder.value("type"))
                .unwrap_or_default()
                .to_lowercase()
        };
        let mut shapes: Vec<_> = slide
            .descendants()
            .filter(|node| ["sp", "tbl"].contains(&node.name()) && !["sldnum", "ftr", "dt"].contains(&&*kind(*node)))
            .collect();
        let is_title = |shape: Node<'_, '_>| ["title", "ctrtitle"].contains(&&*kind(shape));
        shapes.sort_by_key(|shape| !is_title(*shape));
        pieces.push(Piece::Page(number));
        for shape in shapes {
            match shape.name() {
                _ if shape.ancestors().any(is_hidden) => pieces.push(Piece::Hidden),
                "tbl" => pieces.push(Piece::Table(
                    shape.all("tr").map(|row| row.all("tc").map(cell).collect()).collect(),
                )),
                _ if is_title(shape) => pieces.push(Piece::Paragraph(Paragraph {
                    level: Some(1),
                    ..shape.all("p").map(text).collect::<Vec<_>>().join(" ").into()
                })),
                _ => pieces.extend(paragraphs(shape)),
            }
        }
    }
    Ok(pieces)
}

/// A shape, a frame or a group has its name and its visibility in its first child.
fn is_hidden(shape: Node<'_, '_>) -> bool {
    let properties = shape.first_element_child().and_then(|first| first.child("cNvPr"));
    matches!(properties.and_then(|own| own.value("hidden")), Some("1" | "true"))
}

fn cell(cell: Node<'_, '_>) -> Cell {
    match (cell.value("hMerge"), cell.value("vMerge")) {
        (Some(_), _) => Cell::Left,
        (_, Some(_)) => Cell::Above,
        _ => Cell::Own(paragraphs(cell)),
    }
}

fn paragraphs(shape: Node<'_, '_>) -> Vec<Piece> {
    shape
        .all("p")
        .map(|paragraph| Piece::Paragraph(text(paragraph).into()))
        .collect()
}

fn text(paragraph: Node<'_, '_>) -> String {
    let part = |node: Node<'_, '_>| match node.name() {
        "t" => node.text().unwrap_or_default().to_owned(),
        "br" => " ".into(),
        _ => String::new(),
    };
    paragraph.descendants().map(part).collect()
}
