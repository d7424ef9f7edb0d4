//! Markdown to blocks of plain text. Links and code keep their marks; emphasis and HTML tags go.

use super::{Read, html, html::visible_text, plain::unwrapped};
use crate::{
    Block, Outline, notes,
    structure::{Piece, outline, section_number},
    table::Cell,
};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// Stands for a soft break until the lines on both sides of it are known.
const SOFT_BREAK: char = '\u{1}';
/// A numbered list is no sign: plain text has those too.
pub(super) fn is_markdown(text: &str) -> bool {
    let is_marked = |line: &str| {
        ["#", "```", "|", "===", "---", "**", "> "]
            .iter()
            .any(|mark| line.starts_with(mark))
    };
    text.lines().any(is_marked) || ["](", "**", "</"].iter().any(|mark| text.contains(mark))
}

pub(super) fn read(source: &str) -> Read<Outline> {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_FOOTNOTES;
    let (source, mut reader, mut counted) = (
        mend_headings(source),
        Reader {
            line: 1,
            ..Reader::default()
        },
        0,
    );
    for (event, place) in Parser::new_ext(&source, options).into_offset_iter() {
        if matches!(event, Event::Start(Tag::Heading { .. })) && place.start > counted {
            reader.line += source[counted..place.start].matches('\n').count();
            counted = place.start;
        }
        // The asterisks of «20*30*40» are no emphasis, though CommonMark reads them so.
        let is_emphasis = matches!(event, Event::Start(Tag::Emphasis) | Event::End(TagEnd::Emphasis));
        if is_emphasis && source[..place.start].ends_with(char::is_alphanumeric) {
            reader.text.push('*');
        }
        // One tilde says «about», and only two strike a text out.
        let is_struck = matches!(
            event,
            Event::Start(Tag::Strikethrough) | Event::End(TagEnd::Strikethrough)
        );
        if is_struck && !source[place.start..].starts_with("~~") {
            reader.text.push('~');
            continue;
        }
        reader.take(event)?;
    }
    Ok(Outline {
        markdown: true,
        questions: questions(&reader.metadata),
        has_hidden: reader.has_hidden,
        ..outline(reader.pieces)
    })
}

/// The front matter's `questions`: a list, or a list under each heading.
fn questions(metadata: &str) -> Vec<(Option<String>, String)> {
    let unquoted = |text: &str| text.trim().trim_matches(['"', '\'']).to_owned();
    let mut lines = metadata
        .lines()
        .skip_while(|line| !line.to_lowercase().starts_with("questions:"));
    let inline = lines
        .next()
        .and_then(|line| line.split_once('[')?.1.rsplit_once(']'))
        .map_or("", |(list, _)| list);
    let separator = if inline.contains('"') { "\"," } else { "," };
    let (mut found, mut heading): (Vec<_>, _) = (
        inline
            .split_terminator(separator)
            .map(|question| (None, unquoted(question)))
            .collect(),
        None,
    );
    for line in lines
        .take_while(|line| line.is_empty() || line.starts_with([' ', '\t', '-']))
        .map(str::trim)
    {
        match line.strip_prefix("- ") {
            Some(question) => found.push((heading.clone(), unquoted(question))),
            None => heading = line.strip_suffix(':').map(unquoted).or(heading),
        }
    }
    found
}

/// People write `##Title`, or make a line bold, and CommonMark reads either as a paragraph.
fn mend_headings(source: &str) -> String {
    let (mut fenced, has_subsections) = (false, source.contains("\n###"));
    let mend = |line: &str| {
        fenced ^= line.starts_with("```") || line.starts_with("~~~");
        let title = line.trim_start_matches('#');
        let marks = &line[..line.len() - title.len()];
        let glued = !fenced && !marks.is_empty() && title.starts_with(|c: char| c.is_uppercase() || c == '\u{a0}');
        let bold = line
            .trim_end()
            .strip_prefix("**")
            .and_then(|rest| rest.trim_end_matches(':').strip_suffix("**"));
        let is_title = |text: &&str| {
            !fenced
                && !text.contains("**")
                && text.chars().count() <= 80
                && (!text.ends_with(['.', '!']) || section_number(text).is_some())
        };
        if let Some(title) = bold.filter(is_title) {
            let marks = if has_subsections {
                "####"
            } else if section_number(title).is_some() {
                "##"
            } else {
                "###"
            };
            format!("{marks} {}\n", title.trim_end_matches(':'))
        } else if glued {
            format!("{marks} {}", title.trim_start())
        } else {
            line.to_owned()
        }
    };
    source.split_inclusive('\n').map(mend).collect()
}

#[derive(Default)]
struct Reader {
    pieces: Vec<Piece>,
    text: String,
    /// The next number of each open list; `None` for bullets.
    lists: Vec<Option<u64>>,
    links: Vec<String>,
    cells: Vec<Cell>,
    rows: Vec<Vec<Cell>>,
    /// The footnotes' labels. Each is written as its place here, raised.
    note_labels: Vec<String>,
    is_struck: bool,
    is_raised: bool,
    in_code: bool,
    in_metadata: bool,
    metadata: String,
    /// Of the latest heading.
    line: usize,
    /// The block of HTML that is being read.
    html: String,
    /// The name of the hidden HTML element that the text is in, and how many of that name are open.
    hiding: Option<(String, usize)>,
    has_hidden: bool,
}

impl Reader {
    fn take(&mut self, event: Event<'_>) -> Read<()> {
        match event {
            Event::End(TagEnd::HtmlBlock) if self.hiding.is_none() && self.html.contains("<table") => {
                let pieces = html::read(&std::mem::take(&mut self.html))?;
                self.has_hidden |= pieces.iter().any(|piece| matches!(piece, Piece::Hidden));
                self.pieces.extend(pieces);
            }
            Event::Text(_) | Event::Code(_) if self.is_struck => {}
            Event::Text(text) if self.is_raised && self.hiding.is_none() => {
                self.text += &notes::raised(&text, &self.text)
            }
            Event::FootnoteReference(label) => self.mark_note(&label),
            Event::Start(tag) => self.start(tag),
            Event::End(tag) => self.end(tag),
            Event::Text(_) | Event::Code(_) if self.hiding.is_some() => self.has_hidden = true,
            Event::Text(text) if self.in_metadata => self.metadata += &text,
            Event::Text(code) if self.in_code => {
                self.text.extend(
                    code.lines()
                        .filter(|line| !line.trim().is_empty())
                        .flat_map(|line| ["`", line, "`\n"]),
                );
            }
            Event::Text(text) => self.text.push_str(&text),
            Event::Code(code) => self.text.extend(["`", &code, "`"]),
            Event::Html(html) => self.html += &html,
            Event::InlineHtml(tag) if tag.starts_with("<br") => self.text.push(' '),
            Event::InlineHtml(tag) if ["s", "del", "strike"].contains(&tag.trim_matches(['<', '/', '>'])) => {
                self.is_struck = !tag.starts_with("</");
            }
            Event::InlineHtml(tag) if tag.trim_matches(['<', '/', '>']) == "sup" => {
                self.is_raised = !tag.starts_with("</")
            }
            Event::InlineHtml(tag) => self.follow_hiding(&tag),
            Event::SoftBreak => self.text.push(SOFT_BREAK),
            Event::HardBreak => self.text.push('\n'),
            _ => {}
        }
        Ok(())
    }

    fn mark_note(&mut self, label: &str) {
        let known = self.note_labels.iter().position(|own| own == label);
        if known.is_none() {
            self.note_labels.push(label.to_owned());
        }
        let number = known.map_or(self.note_labels.len(), |place| place + 1);
        self.text += &notes::raised(&number.to_string(), "");
    }

    /// A hidden element may open in one piece of HTML and close in another, with Markdown between them.
    fn follow_hiding(&mut self, html: &str) {
        if self.hiding.is_none() && !visible_text(&format!("{html}<p>.")).0.ends_with('.') {
            let name = html.split(|c: char| !c.is_alphanumeric()).find(|word| !word.is_empty());
            self.hiding = name.map(|name| (name.to_lowercase(), 0));
        }
        if let Some((name, depth)) = &mut self.hiding {
            let count = |start: &str| html.to_lowercase().matches(&format!("{start}{name}")).count();
            *depth = (*depth + count("<")).saturating_sub(count("</"));
        }
        self.hiding.take_if(|(_, depth)| *depth == 0);
    }

    fn start(&mut self, tag: Tag<'_>) {
        match tag {
            Tag::List(first) => self.lists.push(first),
            Tag::Item => {
                let number = self
                    .lists
                    .last_mut()
                    .and_then(Option::as_mut)
                    .map(|next| std::mem::replace(next, *next + 1));
                self.text += &number.map_or("\n- ".to_owned(), |number| format!("\n{number}. "));
            }
            Tag::Link { dest_url, .. } => {
                self.text.push('[');
                self.links.push(dest_url.into_string());
            }
            Tag::Heading { .. } | Tag::Table(_) => self.flush(),
            Tag::Strikethrough => self.is_struck = true,
            Tag::FootnoteDefinition(label) => {
                self.mark_note(&label);
                self.text.push(' ');
            }
            Tag::CodeBlock(_) => self.in_code = true,
            Tag::MetadataBlock(_) => self.in_metadata = true,
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Heading(level) => {
                let text = self.take_line();
                if !text.is_empty() {
                    self.pieces.push(Piece::Block(Block::Heading {
                        level: level as u8,
                        text,
                        line: Some(self.line),
                    }));
                }
            }
            TagEnd::Link => self.text += &format!("]({})", self.links.pop().unwrap_or_default()),
            TagEnd::TableCell => {
                let cell = self.take_line();
                self.cells.push(cell.into());
            }
            TagEnd::TableHead | TagEnd::TableRow => self.rows.push(std::mem::take(&mut self.cells)),
            TagEnd::Table => self.pieces.push(Piece::Table(std::mem::take(&mut self.rows))),
            TagEnd::Strikethrough => self.is_struck = false,
            TagEnd::MetadataBlock(_) => self.in_metadata = false,
            TagEnd::Paragraph | TagEnd::CodeBlock | TagEnd::HtmlBlock | TagEnd::List(_) => {
                self.in_code = false;
                if matches!(tag, TagEnd::HtmlBlock) {
                    let html = std::mem::take(&mut self.html);
                    let (text, has_hidden) = visible_text(&html);
                    self.text.extend(self.hiding.is_none().then_some(text));
                    self.follow_hiding(&html);
                    self.has_hidden |= has_hidden;
                }
                if matches!(tag, TagEnd::List(_)) {
                    self.lists.pop();
                }
                if self.lists.is_empty() {
                    self.flush()
                } else {
                    self.text.push('\n')
                }
            }
            _ => {}
        }
    }

    fn take_line(&mut self) -> String {
        std::mem::take(&mut self.text)
            .replace(SOFT_BREAK, " ")
            .trim()
            .to_owned()
    }

    fn flush(&mut self) {
        let text = unwrapped(self.text.split(SOFT_BREAK));
        let lines: Vec<_> = text
            .lines()
            .map(str::trim)
            .filter(|line| line.contains(char::is_alphanumeric))
            .collect();
        if !lines.is_empty() {
            self.pieces.push(Piece::Block(Block::Text(lines.join("\n"))));
        }
        self.is_struck = false;
        self.is_raised = false;
        self.text.clear();
    }
}
