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

pub(super) fn read(archive: &mut Archive<'_>) -> Read<Vec<Piece>> {
    let (content, styles) = (archive.text("content.xml")?, archive.text("styles.xml")?);
    let (content, styles) = (parse(&content)?, parse(&styles)?);
    let named = |name| {
        styles
            .root()
            .all(name)
            .chain(content.root().all(name))
            .filter_map(|node| Some((node.value("name")?, node)))
    };
    let mut reader = Reader {
        styles: named("style").collect(),
        lists: named("list-style")
            .chain(named("outline-style"))
            .map(|(name, style)| (name, list(style)))
            .collect(),
    };
    let Some(body) = content.root().all("body").next() else {
        return Ok(Vec::new());
    };
    let mut pieces = reader.pieces(body, None);
    let is_worded =
        |node: &Node<'_, '_>| node.is_text() && node.text().is_some_and(|text| text.contains(char::is_alphanumeric));
    if body.descendants().filter(is_worded).any(|text| reader.is_hidden(text)) {
        pieces.push(Piece::Hidden);
    }
    Ok(pieces)
}

fn list(style: Node<'_, '_>) -> List {
    let mut list = List::default();
    for level in style.children() {
        let number = |name| {
            level
                .value(name)
                .and_then(|value| value.parse::<usize>().ok())
                .unwrap_or(1)
        };
        let (own, text) = (number("level").clamp(1, 10), |name| {
            level.value(name).unwrap_or_default()
        });
        let shown: Vec<_> = ((own + 1).saturating_sub(number("display-levels")).max(1)..=own)
            .map(|above| format!("%{above}"))
            .collect();
        let format = match text("num-format") {
            _ if level.name().ends_with("bullet") => "bullet",
            "" => "none",
            format => format,
        };
        if level.is_element() {
            list.levels[own - 1] = Level {
                start: number("start-value"),
                format: format.into(),
                pattern: [text("num-prefix"), &shown.join("."), text("num-suffix")].concat(),
                is_legal: false,
            };
        }
    }
    list
}

struct Reader<'a, 'i> {
    styles: HashMap<&'a str, Node<'a, 'i>>,
    lists: HashMap<&'a str, List>,
}

impl<'a, 'i> Reader<'a, 'i> {
    /// `within` is the style and the depth of the list around it.
    fn pieces(&mut self, parent: Node<'a, 'i>, within: Option<(&'a str, usize)>) -> Vec<Piece> {
        let mut pieces = Vec::new();
        for node in parent.children() {
            match node.name() {
                "p" | "h" => {
                    let mut paragraph = self.paragraph(node);
                    let is_item = parent.name() == "list-item" && parent.first_element_child() == Some(node);
                    let by_outline = paragraph
                        .level
                        .filter(|_| within.is_none() && node.name() == "h")
                        .map(|level| ("Outline", usize::from(level).saturating_sub(1)));
                    let label = within
                        .filter(|_| is_item)
                        .or(by_outline)
                        .and_then(|(style, depth)| Some(self.lists.get_mut(style)?.next(depth)));
                    paragraph.text.insert_str(0, &label.unwrap_or_default());
                    pieces.push(Piece::Paragraph(paragraph));
                    pieces.extend(self.pieces(node, None));
                }
                "list" => {
                    let style = node
                        .value("style-name")
                        .or(within.map(|(style, _)| style))
                        .unwrap_or_default();
                    let continues = within.is_some()
                        || node.value("continue-numbering") == Some("true")
                        || node.value("continue-list").is_some();
                    self.lists
                        .get_mut(style)
                        .into_iter()
                        .filter(|_| !continues)
                        .for_each(List::restart);
                    pieces.extend(self.pieces(node, Some((style, within.map_or(0, |(_, depth)| depth + 1)))));
                }
                "table" => {
                    let rows = node
                        .all("table-row")
                        .filter(|row| row.ancestors().find(|above| above.name() == "table") == Some(node));
                    pieces.push(Piece::Table(rows.map(|row| self.row(row)).collect()));
                }
                "tracked-changes" | "annotation" | "note" => {}
                name => {
                    if let Some(((style, depth), start)) = within
                        .filter(|_| name == "list-item")
                        .zip(node.value("start-value").and_then(|start| start.parse().ok()))
                    {
                        self.lists
                            .get_mut(style)
                            .into_iter()
                            .for_each(|list| list.set_next(depth, start));
                    }
                    pieces.extend(self.pieces(node, within));
                }
            }
        }
        pieces
    }

    fn row(&mut self, row: Node<'a, 'i>) -> Vec<Cell> {
        let mut spanned = 0_usize;
        let cell = |cell: Node<'a, 'i>| {
            if cell.name() == "table-cell" {
                spanned = cell
                    .value("number-columns-spanned")
                    .and_then(|span| span.parse().ok())
                    .unwrap_or(1);
                return Cell::Own(self.pieces(cell, None));
            }
            spanned = spanned.saturating_sub(1);
            if spanned > 0 { Cell::Left } else { Cell::Above }
        };
        row.children().filter(Node::is_element).map(cell).collect()
    }

    /// The styles of a paragraph or a span, its own first.
    fn ancestry(&self, holder: Node<'a, 'i>) -> impl Iterator<Item = Node<'a, 'i>> {
        let style = |name: Option<&str>| self.styles.get(name?).copied();
        std::iter::successors(style(holder.value("style-name")), move |own| {
            style(own.value("parent-style-name"))
        })
        .take(12)
    }

    fn look(&self, text: Node<'a, 'i>, name: &str) -> Option<&'a str> {
        text.ancestors()
            .flat_map(|holder| self.ancestry(holder))
            .find_map(|style| style.child("text-properties")?.value(name))
    }

    /// Text is hidden by its style, by its section, or by a field.
    fn is_hidden(&self, text: Node<'a, 'i>) -> bool {
        let is_hiding = |field: Node<'a, 'i>| field.value("is-hidden") == Some("true");
        let hides = |holder: Node<'a, 'i>| match holder.name() {
            "section" => holder.value("display") == Some("none") || is_hiding(holder),
            "hidden-text" => is_hiding(holder),
            "p" | "h" => holder.child("hidden-paragraph").is_some_and(is_hiding),
            _ => false,
        };
        self.look(text, "display") == Some("none") || text.ancestors().any(hides)
    }

    fn paragraph(&self, node: Node<'a, 'i>) -> Paragraph {
        let is_own = |inner: &Node<'_, '_>| {
            inner
                .ancestors()
                .find(|above| ["p", "h", "note-citation", "note-body", "annotation"].contains(&above.name()))
                == Some(node)
        };
        let is_title = self.ancestry(node).any(|style| style.value("name") == Some("Title"));
        let level = (node.name() == "h").then(|| {
            node.value("outline-level")
                .and_then(|level| level.parse().ok())
                .unwrap_or(1)
        });
        let mut paragraph = Paragraph {
            level: level.or(is_title.then_some(0)),
            bold: true,
            ..Paragraph::default()
        };
        for inner in node
            .descendants()
            .filter(is_own)
            .filter(|inner| !self.is_hidden(*inner))
        {
            let text = match inner.name() {
                "s" => " ",
                "tab" => "\t",
                "note" => {
                    let note: Vec<String> = inner.all("p").map(|own| self.paragraph(own).text).collect();
                    paragraph.text += &notes::inline(&note.join(" "));
                    continue;
                }
                "line-break" => "\n",
                _ => inner.text().filter(|_| inner.is_text()).unwrap_or_default(),
            };
            if self
                .look(inner, "text-line-through-style")
                .is_some_and(|style| style != "none")
            {
                continue;
            }
            let position = self.look(inner, "text-position");
            if position.is_some_and(|position| !position.starts_with(['-', '0']) && !position.starts_with("sub")) {
                paragraph.text += &notes::raised(text, &paragraph.text);
                continue;
            }
            if text.contains(char::is_alphabetic) {
                let look = |name| self.look(inner, name);
                paragraph.bold &= look("font-weight") == Some("bold");
                paragraph.size = look("font-size").and_then(|size| size.strip_suffix("pt")?.parse().ok());
            }
            paragraph.text += text;
        }
        paragraph
    }
}
