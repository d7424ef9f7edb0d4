use std::collections::HashMap;

use roxmltree::Node;

use super::{
    Read,
    archive::{Archive, Xml, parse},
    numbering::{Level, List},
};
use crate::{
    structure::{Paragraph, Piece},
    table::Cell,
};

/// How far a style's ancestry is followed: it may be a loop.
const MOST_ANCESTORS: usize = 12;

pub(super) fn read(archive: &mut Archive<'_>) -> Read<Vec<Piece>> {
    let [body, styles, numbering, notes] =
        ["document", "styles", "numbering", "footnotes"].map(|part| archive.text(&format!("word/{part}.xml")));
    let (body, styles, numbering, notes) = (body?, styles?, numbering?, notes?);
    let (body, styles, numbering, notes) = (parse(&body)?, parse(&styles)?, parse(&numbering)?, parse(&notes)?);
    let by_id = |root: Node<'_, '_>| {
        root.all("abstractNum")
            .filter_map(|list| Some((list.value("abstractNumId")?.to_owned(), levels(list))))
            .collect()
    };
    let mut reader = Reader {
        styles: styles
            .root()
            .all("style")
            .filter_map(|style| Some((style.value("styleId")?, style)))
            .collect(),
        instances: numbering
            .root()
            .all("num")
            .filter_map(|instance| Some((instance.value("numId")?, (instance, false))))
            .collect(),
        lists: by_id(numbering.root()),
        has_hidden: false,
    };
    let mut pieces = reader.pieces(body.root());
    pieces.extend(reader.pieces(notes.root()));
    pieces.extend(reader.has_hidden.then_some(Piece::Hidden));
    Ok(pieces)
}

fn levels(definition: Node<'_, '_>) -> List {
    let mut list = List::default();
    definition.all("lvl").for_each(|level| define(&mut list, level));
    list
}

fn define(list: &mut List, level: Node<'_, '_>) {
    if let Some(own) = level
        .value("ilvl")
        .and_then(|index| list.levels.get_mut(index.parse::<usize>().ok()?))
    {
        let text = |name| level.property(name).unwrap_or_default().to_owned();
        *own = Level {
            start: text("start").parse().unwrap_or(1),
            format: text("numFmt"),
            pattern: text("lvlText"),
        };
    }
}

struct Reader<'a, 'i> {
    styles: HashMap<&'a str, Node<'a, 'i>>,
    /// Each with whether it has been used. Instances of one list share its counters.
    instances: HashMap<&'a str, (Node<'a, 'i>, bool)>,
    lists: HashMap<String, List>,
    has_hidden: bool,
}

impl<'a, 'i> Reader<'a, 'i> {
    fn pieces(&mut self, parent: Node<'a, 'i>) -> Vec<Piece> {
        let mut pieces = Vec::new();
        for node in parent.children() {
            match node.name() {
                "p" => {
                    pieces.push(Piece::Paragraph(self.paragraph(node)));
                    // Text boxes hang inside a paragraph's runs.
                    pieces.extend(self.pieces(node));
                }
                "tbl" => pieces.push(Piece::Table(own(node, "tr", "tbl").map(|row| self.row(row)).collect())),
                // A hidden run may hold a text box.
                "r" if node.child("rPr").and_then(|own| own.child("vanish")).is_some_and(is_on) => {}
                "Fallback" | "del" | "moveFrom" => {}
                _ => pieces.extend(self.pieces(node)),
            }
        }
        pieces
    }

    fn row(&mut self, row: Node<'a, 'i>) -> Vec<Cell> {
        let skipped = row
            .child("trPr")
            .and_then(|properties| properties.property("gridBefore")?.parse().ok());
        let mut cells = vec![Cell::Own(Vec::new()); skipped.unwrap_or(0_u8).into()];
        for cell in own(row, "tc", "tr") {
            let properties = cell.child("tcPr");
            let continues = |name| {
                properties
                    .and_then(|all| all.child(name))
                    .is_some_and(|merge| merge.value("val") != Some("restart"))
            };
            cells.push(match () {
                () if continues("vMerge") => Cell::Above,
                () if continues("hMerge") => Cell::Left,
                () => Cell::Own(self.pieces(cell)),
            });
            let span: u8 = properties
                .and_then(|all| all.property("gridSpan")?.parse().ok())
                .unwrap_or(1);
            cells.extend((1..span).map(|_| Cell::Left));
        }
        cells
    }

    fn paragraph(&mut self, node: Node<'a, 'i>) -> Paragraph {
        let style = |id: Option<&str>| self.styles.get(id?).copied();
        let first = style(node.child("pPr").and_then(|properties| properties.property("pStyle")));
        let lineage = |first| {
            std::iter::successors(first, |own: &Node<'a, 'i>| style(own.property("basedOn"))).take(MOST_ANCESTORS)
        };
        let ancestry: Vec<_> = lineage(first).collect();
        let properties = || {
            [node]
                .into_iter()
                .chain(ancestry.iter().copied())
                .filter_map(|holder| holder.child("pPr"))
        };
        let by_name = ancestry
            .iter()
            .find_map(|style| match style.property("name")?.to_lowercase() {
                title if title == "title" => Some(0),
                name => name.strip_prefix("heading ")?.parse().ok(),
            });
        let by_outline = || {
            Some(
                properties()
                    .find_map(|own| own.property("outlineLvl"))?
                    .parse::<u8>()
                    .ok()
                    .filter(|level| *level < 9)?
                    + 1,
            )
        };

        let (mut paragraph, mut is_plain) = (
            Paragraph {
                level: by_name.or_else(by_outline),
                ..Paragraph::default()
            },
            false,
        );
        let mut has_hidden = false;
        for run in
            own(node, "r", "p").filter(|run| !run.ancestors().any(|above| ["del", "moveFrom"].contains(&above.name())))
        {
            let looks = || {
                [run]
                    .into_iter()
                    .chain(lineage(style(run.child("rPr").and_then(|own| own.property("rStyle")))))
                    .chain(ancestry.iter().copied())
                    .filter_map(|holder| holder.child("rPr"))
            };
            let text: String = run.children().map(content).collect();
            if looks().find_map(|own| own.child("vanish")).is_some_and(is_on) {
                has_hidden |= text.contains(char::is_alphanumeric);
                continue;
            }
            if text.contains(char::is_alphabetic) {
                is_plain |= !looks().find_map(|own| own.child("b")).is_some_and(is_on);
                paragraph.size = looks()
                    .find_map(|own| own.property("sz")?.parse::<f32>().ok())
                    .map(|halves| halves / 2.0);
            }
            paragraph.text += &text;
        }
        paragraph.bold = !is_plain;
        self.has_hidden |= has_hidden;
        let numbering = |name| properties().find_map(|own| own.child("numPr")?.property(name));
        let label = numbering("numId")
            .and_then(|id| self.label(id, numbering("ilvl").and_then(|level| level.parse().ok()).unwrap_or(0)));
        paragraph.text.insert_str(
            0,
            &label.filter(|_| !paragraph.text.trim().is_empty()).unwrap_or_default(),
        );
        paragraph
    }

    fn label(&mut self, instance: &str, level: usize) -> Option<String> {
        let (node, used) = self.instances.get_mut(instance)?;
        let list = self.lists.get_mut(node.property("abstractNumId")?)?;
        for change in node.all("lvlOverride").filter(|_| !*used) {
            change.all("lvl").for_each(|level| define(list, level));
            if let Some((level, start)) = change
                .value("ilvl")
                .and_then(|level| level.parse().ok())
                .zip(change.property("startOverride").and_then(|start| start.parse().ok()))
            {
                list.set_next(level, start);
            }
        }
        *used = true;
        Some(list.next(level))
    }
}

/// A switch such as `<w:b/>` is on unless its value says otherwise.
fn is_on(switch: Node<'_, '_>) -> bool {
    !matches!(switch.value("val"), Some("0" | "false" | "off"))
}

/// The descendants of this name, less those of a nested `holder`.
fn own<'a, 'i>(parent: Node<'a, 'i>, name: &'static str, holder: &'static str) -> impl Iterator<Item = Node<'a, 'i>> {
    parent
        .all(name)
        .filter(move |node| node.ancestors().find(|above| above.name() == holder) == Some(parent))
}

fn content<'a>(node: Node<'a, '_>) -> &'a str {
    match node.name() {
        "t" => node.text().unwrap_or_default(),
        "tab" | "ptab" => " ",
        "br" | "cr" => "\n",
        "noBreakHyphen" => "-",
        _ => "",
    }
}
