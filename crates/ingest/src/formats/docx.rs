use std::collections::HashMap;

use roxmltree::Node;

use super::{
    Read,
    archive::{Archive, Xml, parse},
    numbering::{Level, List},
};
use crate::{
    notes,
    structure::{Paragraph, Piece},
    table::Cell,
};

/// How far a style's ancestry is followed: it may be a loop.
const MOST_ANCESTORS: usize = 12;

pub(super) fn read(archive: &mut Archive<'_>) -> Read<Vec<Piece>> {
    let mut parts = Vec::new();
    for part in ["document", "styles", "numbering", "footnotes", "endnotes"] {
        parts.push(archive.text(&format!("word/{part}.xml"))?);
    }
    let body = parse(&parts[0])?;
    let styles = parse(&parts[1])?;
    let numbering = parse(&parts[2])?;
    let footnotes = parse(&parts[3])?;
    let endnotes = parse(&parts[4])?;
    let notes = footnotes.root().all("footnote").chain(endnotes.root().all("endnote"));
    let mut reader = Reader {
        notes: notes
            .filter_map(|note| Some(((note.name(), note.value("id")?), note)))
            .collect(),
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
        lists: lists(numbering.root()),
        has_hidden: false,
    };
    let mut pieces = reader.pieces(body.root());

    pieces.extend(reader.has_hidden.then_some(Piece::Hidden));
    Ok(pieces)
}

/// A list may only name a style, whose levels another list defines.
fn lists(numbering: Node<'_, '_>) -> HashMap<String, List> {
    let by_style: HashMap<_, _> = numbering
        .all("abstractNum")
        .filter_map(|list| Some((list.property("styleLink")?, list)))
        .collect();
    let mut lists = HashMap::new();
    for own in numbering.all("abstractNum") {
        let linked = own.property("numStyleLink").and_then(|style| by_style.get(style));
        let mut list = List::default();
        for level in linked.unwrap_or(&own).all("lvl") {
            define(&mut list, level);
        }
        lists.insert(own.value("abstractNumId").unwrap_or_default().to_owned(), list);
    }
    lists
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
            is_legal: level.child("isLgl").is_some_and(is_on),
        };
    }
}

struct Reader<'a, 'i> {
    styles: HashMap<&'a str, Node<'a, 'i>>,
    /// Each with whether it has been used. Instances of one list share its counters.
    instances: HashMap<&'a str, (Node<'a, 'i>, bool)>,
    lists: HashMap<String, List>,
    /// The footnotes and endnotes that have not been referred to yet, by their kinds and ids.
    notes: HashMap<(&'i str, &'a str), Node<'a, 'i>>,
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
                "tbl" => {
                    let is_kept = |row: &Node<'_, '_>| row.child("trPr").and_then(|own| own.child("del")).is_none();
                    let rows = own(node, "tr", "tbl").filter(is_kept).map(|row| self.row(row));
                    pieces.push(Piece::Table(rows.collect()));
                }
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
        let mut referred = Vec::new();
        for run in own(node, "r", "p").filter(|run| !run.ancestors().any(is_not_text)) {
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
            if ["strike", "dstrike"]
                .iter()
                .any(|name| looks().find_map(|own| own.child(name)).is_some_and(is_on))
            {
                continue;
            }
            let reference = run
                .children()
                .find_map(|child| Some((child.name().strip_suffix("Reference")?, child.value("id")?)));
            if let Some(note) = reference {
                referred.push((paragraph.text.len(), note));
                continue;
            }
            if looks().find_map(|own| own.property("vertAlign")) == Some("superscript") {
                paragraph.text += &notes::raised(&text, &paragraph.text);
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
        let list = numbering("numId");
        let level = numbering("ilvl").and_then(|level| level.parse().ok()).unwrap_or(0);
        for (at, note) in referred.into_iter().rev() {
            if let Some(note) = self.notes.remove(&note) {
                let text: Vec<String> = note.all("p").map(|own| self.paragraph(own).text).collect();
                paragraph.text.insert_str(at, &notes::inline(&text.join(" ")));
            }
        }
        // A deleted paragraph takes no number.
        let is_deleted = node
            .child("pPr")
            .and_then(|own| own.child("rPr")?.child("del"))
            .is_some();
        let label = list.filter(|_| !is_deleted).and_then(|id| self.label(id, level));
        if let Some(label) = label.filter(|_| !paragraph.text.trim().is_empty()) {
            paragraph.text.insert_str(0, &label);
        }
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

/// Tells what holds deleted runs, or the prompt of a field that nobody has filled in.
fn is_not_text(holder: Node<'_, '_>) -> bool {
    let is_prompt = holder.name() == "sdt"
        && holder
            .child("sdtPr")
            .and_then(|own| own.child("showingPlcHdr"))
            .is_some();
    is_prompt || ["del", "moveFrom"].contains(&holder.name())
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
        "tab" | "ptab" => "\t",
        "sym" if node.value("font") == Some("Symbol") => symbol(node.value("char").unwrap_or_default()),
        "br" | "cr" => "\n",
        "noBreakHyphen" => "-",
        _ => "",
    }
}

/// Gives the signs of the Symbol font that change a figure's meaning.
fn symbol(code: &str) -> &'static str {
    match u16::from_str_radix(code, 16).map(|code| code & 0xff) {
        Ok(0x2d) => "−",
        Ok(0x3c) => "<",
        Ok(0x3e) => ">",
        Ok(0x6d) => "µ",
        Ok(0xa3) => "≤",
        Ok(0xb0) => "°",
        Ok(0xb1) => "±",
        Ok(0xb3) => "≥",
        Ok(0xb4) => "×",
        Ok(0xb9) => "≠",
        Ok(0xbb) => "≈",
        Ok(0xbe) => "—",
        Ok(0xc6) => "Ø",
        _ => " ",
    }
}
