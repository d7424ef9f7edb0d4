//! A web page as its visitor sees it.

mod cards;
mod visible;

use std::sync::LazyLock;

use scraper::{ElementRef, Html, Node};
use serde::Deserialize;
use sufler_domain::message;

use self::visible::Visibility;
use super::Read;
use crate::{
    notes,
    structure::{Paragraph, Piece},
    table::Spans,
};

/// A page is read by recursion, and no real one nests its elements this deep.
const MAX_DEPTH: usize = 400;
const MAX_SPAN: usize = 256;
/// The level of a question that opens its answer: under any `<h…>`.
const SUMMARY_LEVEL: u8 = 7;

/// Nothing inside these is the page's own text.
const SKIPPED: &str = "head title script style noscript template svg nav select textarea iframe s del strike";
const BLOCKS: &str = "p div section article header footer main aside blockquote pre hr dl dt dd caption figure figcaption \
    address summary details form fieldset center ul ol li h1 h2 h3 h4 h5 h6 body";

#[derive(Deserialize)]
struct Marks {
    furniture: Vec<String>,
    struck: Vec<String>,
    price: Vec<String>,
    title: Vec<String>,
    panel: Vec<String>,
    shown: Vec<String>,
    actions: Vec<String>,
    hiding: Vec<String>,
}

static MARKS: LazyLock<Marks> =
    LazyLock::new(|| toml::from_str(include_str!("../../data/page.toml")).expect("the built-in marks are valid"));

fn is_listed(list: &str, name: &str) -> bool {
    list.split(' ').any(|own| own == name)
}

fn is_marked(element: ElementRef<'_>, parts: &[String]) -> bool {
    let marks = ["class", "id"].into_iter().filter_map(|name| element.attr(name));
    marks
        .map(str::to_lowercase)
        .any(|mark| parts.iter().any(|part| mark.contains(part)))
}

pub(super) fn is_html(text: &str, extension: &str) -> bool {
    let start = text[..text.floor_char_boundary(1024)].trim_start().to_lowercase();
    let has_root = ["<!doctype html", "<html", "<body", "<head"]
        .iter()
        .any(|tag| start.contains(tag));
    let is_named = ["html", "htm"].contains(&extension);
    (start.starts_with('<') || is_named) && (has_root || extension != "md" && text.contains("</"))
}

/// Gives the words of a piece of HTML, less those that it hides; and whether it hides any.
pub(super) fn visible_text(html: &str) -> (String, bool) {
    let mut lines = Vec::new();
    let mut has_hidden = false;
    for piece in read(html).unwrap_or_default() {
        match piece {
            Piece::Paragraph(paragraph) => lines.push(paragraph.text.trim().to_owned()),
            Piece::Item(item) => lines.push(item.line()),
            Piece::Hidden => has_hidden = true,
            _ => {}
        }
    }
    (lines.join("\n"), has_hidden)
}

pub(super) fn read(html: &str) -> Read<Vec<Piece>> {
    let page = Html::parse_document(html);
    let mut reader = Reader {
        visibility: Visibility::of(&page),
        flow: Flow::default(),
        follows_question: false,
        has_hidden: false,
    };
    reader.element(page.root_element(), Style::default())?;
    reader.flow.flush();
    let mut pieces: Vec<Piece> = reader.flow.parts.into_iter().map(|part| part.piece).collect();
    pieces.extend(reader.has_hidden.then_some(Piece::Hidden));
    Ok(pieces)
}

/// What an element passes on to those inside it.
#[derive(Clone, Copy, Default)]
struct Style {
    depth: usize,
    level: Option<u8>,
    is_bold: bool,
    is_raised: bool,
    is_link: bool,
    is_price: bool,
    /// Whether it lies in a part of the page that is marked as having prices.
    is_among_prices: bool,
    is_preformatted: bool,
}

struct Part {
    piece: Piece,
    /// Whether all of its text is in links.
    is_link: bool,
    /// Whether the page marks it as a price.
    is_price: bool,
}

/// The pieces so far, and the paragraph that is being read.
#[derive(Default)]
struct Flow {
    parts: Vec<Part>,
    paragraph: Paragraph,
    /// The marker of a list's item, until its first text comes.
    marker: String,
    has_plain: bool,
    has_unlinked: bool,
    has_unpriced: bool,
}

impl Flow {
    fn write(&mut self, text: &str, style: Style) {
        if text.contains(char::is_alphanumeric) {
            self.has_plain |= !style.is_bold && text.contains(char::is_alphabetic);
            self.has_unlinked |= !style.is_link;
            let is_figure =
                style.is_among_prices && !style.is_bold && !text.contains(char::is_alphabetic) && text.trim().len() > 2;
            self.has_unpriced |= !style.is_price && !is_figure;
            self.paragraph.level = style.level;
        }
        let own = &mut self.paragraph.text;
        if style.is_raised {
            *own += &notes::raised(text, own);
        } else if style.is_preformatted {
            *own += text;
        } else {
            for letter in text.chars() {
                if !letter.is_ascii_whitespace() {
                    own.push(letter);
                } else if !own.ends_with(' ') {
                    own.push(' ');
                }
            }
        }
    }

    fn flush(&mut self) {
        let mut paragraph = std::mem::take(&mut self.paragraph);
        paragraph.bold = !std::mem::take(&mut self.has_plain) && paragraph.text.contains(char::is_alphabetic);
        let is_link = !std::mem::take(&mut self.has_unlinked);
        let is_price = !std::mem::take(&mut self.has_unpriced);
        if paragraph.text.trim().is_empty() {
            return;
        }
        let marker = std::mem::take(&mut self.marker);
        if paragraph.level.is_none() && !paragraph.text.trim_end().ends_with('?') {
            paragraph.text.insert_str(0, &marker);
        }
        self.parts.push(Part {
            piece: Piece::Paragraph(paragraph),
            is_link,
            is_price,
        });
    }
}

struct Reader {
    visibility: Visibility,
    flow: Flow,
    /// Whether the last text ended in a question mark. What is hidden after that is an answer that a click opens.
    follows_question: bool,
    has_hidden: bool,
}

impl Reader {
    fn is_left_out(&mut self, element: ElementRef<'_>) -> bool {
        let name = element.value().name();
        let length = || element.text().map(|text| text.trim().len()).take(200).sum::<usize>();
        let is_furniture = !["html", "body"].contains(&name) && is_marked(element, &MARKS.furniture) && length() < 1500;
        let is_struck = is_marked(element, &MARKS.struck) && length() < 60
            || element
                .attr("style")
                .is_some_and(|style| style.contains("line-through"));
        if is_listed(SKIPPED, name) || is_furniture || is_struck {
            return true;
        }
        let is_hidden = !self.follows_question && self.visibility.hides(element);
        self.has_hidden |= is_hidden && element.text().any(|text| text.contains(char::is_alphanumeric));
        is_hidden
    }

    fn element(&mut self, element: ElementRef<'_>, outer: Style) -> Read<()> {
        if outer.depth > MAX_DEPTH {
            return Err(message!("file_nested_too_deep", depth = MAX_DEPTH));
        }
        if self.is_left_out(element) {
            return Ok(());
        }
        let name = element.value().name();
        let style = style_of(element, outer);
        // A button is text only where it opens a section.
        let opens_section =
            style.level.is_some() || element.attr("aria-expanded").is_some() || is_marked(element, &MARKS.panel);
        if name == "button" && !opens_section && !element.text().any(|text| text.contains('?')) {
            return Ok(());
        }
        if name == "br" && style.level.is_some() {
            self.flow.write(" ", style);
        } else if name == "br" {
            self.flow.flush();
        } else if name == "table" {
            self.table(element, style)?;
        } else if is_listed(BLOCKS, name) || name == "button" {
            self.block(element, style)?;
        } else {
            self.inline(element, style)?;
        }
        Ok(())
    }

    fn children(&mut self, parent: ElementRef<'_>, style: Style) -> Read<()> {
        let mut number = parent
            .attr("start")
            .and_then(|start| start.parse::<usize>().ok())
            .unwrap_or(1);
        for child in parent.children() {
            if let Node::Text(text) = child.value() {
                if text.contains(|letter: char| letter.is_alphanumeric() || letter == '?') {
                    self.follows_question = text.trim_end().ends_with('?');
                }
                self.flow.write(text, style);
            }
            let Some(element) = ElementRef::wrap(child) else {
                continue;
            };
            if element.value().name() == "li" {
                self.flow.flush();
                self.flow.marker = if parent.value().name() == "ol" {
                    format!("{number}. ")
                } else {
                    "- ".into()
                };
                number = number.saturating_add(1);
            }
            self.element(element, style)?;
        }
        Ok(())
    }

    fn block(&mut self, element: ElementRef<'_>, style: Style) -> Read<()> {
        self.flow.flush();
        let start = self.flow.parts.len();
        self.children(element, style)?;
        self.flow.flush();
        if element.value().name() == "li" {
            self.flow.marker.clear();
        }
        cards::settle(&mut self.flow.parts, start);
        Ok(())
    }

    fn inline(&mut self, element: ElementRef<'_>, style: Style) -> Read<()> {
        // Styles set a name and its price apart, though no space stands between them.
        let previous = element
            .prev_siblings()
            .find(|node| node.value().as_text().is_none_or(|text| !text.trim().is_empty()));
        let previous = previous.and_then(ElementRef::wrap);
        let is_set_apart = previous.is_some_and(|previous| previous.attr("class") != element.attr("class"));
        let starts_figure = element
            .text()
            .find(|text| !text.trim().is_empty())
            .is_some_and(|text| text.trim_start().starts_with(char::is_numeric));
        let follows_name =
            self.flow.has_unpriced && !style.is_raised && crate::items::is_worded(&self.flow.paragraph.text);
        if follows_name && (is_set_apart && (starts_figure || style.is_price) || is_marked(element, &MARKS.price)) {
            self.flow.paragraph.text.push('\t');
        }
        // A link that is styled as a button stands on a line of its own.
        if element.value().name() == "a" && is_set_apart && !self.flow.has_unpriced {
            self.flow.flush();
        }
        let parts = self.flow.parts.len();
        let start = self.flow.paragraph.text.len();
        self.children(element, style)?;
        if self.flow.parts.len() > parts {
            // It had blocks inside, as a link around a card has.
            cards::settle(&mut self.flow.parts, parts);
            return Ok(());
        }
        let address = element
            .attr("href")
            .filter(|href| href.starts_with("http") && !href.contains([' ', '(', ')']));
        let text = &mut self.flow.paragraph.text;
        let is_in_sentence = self.flow.has_unlinked && style.level.is_none() && text.len() > start;
        if let Some(address) = address.filter(|_| is_in_sentence && text.is_char_boundary(start)) {
            text.insert(start, '[');
            *text += &format!("]({address})");
        }
        Ok(())
    }

    fn table(&mut self, table: ElementRef<'_>, style: Style) -> Read<()> {
        self.flow.flush();
        let mut grid = Spans::default();
        for section in table.child_elements() {
            if section.value().name() == "caption" {
                self.element(section, style)?;
                continue;
            }
            if self.is_left_out(section) {
                continue;
            }
            for row in section.child_elements().filter(|row| row.value().name() == "tr") {
                if !self.is_left_out(row) {
                    self.row(row, style, &mut grid)?;
                }
            }
        }
        self.flow.parts.push(Part {
            piece: Piece::Table(grid.finish()),
            is_link: false,
            is_price: false,
        });
        Ok(())
    }

    fn row(&mut self, row: ElementRef<'_>, style: Style, grid: &mut Spans) -> Read<()> {
        grid.next_row();
        for cell in row
            .child_elements()
            .filter(|cell| ["td", "th"].contains(&cell.value().name()))
        {
            let start = self.flow.parts.len();
            // A hidden cell keeps its place, so that those after it stay under their names.
            if !self.is_left_out(cell) {
                self.children(cell, style_of(cell, style))?;
                self.flow.flush();
            }
            let span = |name| {
                cell.attr(name)
                    .and_then(|span| span.trim().parse::<usize>().ok())
                    .unwrap_or(1)
                    .min(MAX_SPAN)
            };
            let pieces = self.flow.parts.drain(start..).map(|part| part.piece).collect();
            grid.push(pieces, span("colspan"), span("rowspan"));
        }
        Ok(())
    }
}

fn style_of(element: ElementRef<'_>, outer: Style) -> Style {
    let name = element.value().name();
    let is_asked = name == "dt" && element.text().any(|text| text.contains('?'));
    let by_tag = name
        .strip_prefix('h')
        .and_then(|level| level.parse().ok())
        .filter(|level| (1..=6).contains(level));
    let opener = (name == "summary" || is_asked).then_some(SUMMARY_LEVEL);
    // A class says something of an element's text only if little else is inside it.
    let is_leaf = element.descendants().take(12).count() < 12
        && element
            .child_elements()
            .filter(|child| is_listed(BLOCKS, child.value().name()))
            .count()
            < 2;
    let is_title = is_leaf && is_marked(element, &MARKS.title);
    Style {
        depth: outer.depth + 1,
        level: by_tag.or(outer.level).or(opener),
        is_bold: outer.is_bold || is_title || ["b", "strong", "th"].contains(&name),
        is_raised: outer.is_raised || name == "sup",
        is_link: outer.is_link
            || name == "a"
                && element
                    .attr("href")
                    .is_some_and(|href| !href.starts_with("tel:") && !href.starts_with("mailto:")),
        is_price: !is_title && (outer.is_price || is_leaf && is_marked(element, &MARKS.price)),
        is_among_prices: outer.is_among_prices || outer.depth > 1 && is_marked(element, &MARKS.price),
        is_preformatted: outer.is_preformatted || name == "pre",
    }
}
