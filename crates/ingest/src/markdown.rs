//! Markdown to blocks of plain text. Links and code keep their marks; emphasis and HTML tags go.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use sufler_lang::clause_number;

use crate::Block;

/// Stands for a soft break until the lines on both sides of it are known.
const SOFT_BREAK: char = '\u{1}';
/// A line shorter than this was not wrapped by an editor.
const WRAPPED_LINE_CHARS: usize = 55;

pub(crate) fn blocks(source: &str) -> Vec<Block> {
    let options = Options::ENABLE_TABLES | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let mut reader = Reader::default();
    Parser::new_ext(&mend_headings(source), options).for_each(|event| reader.take(event));
    reader.blocks
}

/// People write `##Title`, which CommonMark reads as a paragraph.
fn mend_headings(source: &str) -> String {
    let mut fenced = false;
    let mend = |line: &str| {
        fenced ^= line.starts_with("```") || line.starts_with("~~~");
        let title = line.trim_start_matches('#');
        let marks = &line[..line.len() - title.len()];
        let glued = !fenced && !marks.is_empty() && title.starts_with(|c: char| c.is_uppercase() || c == '\u{a0}');
        if glued { format!("{marks} {}", title.trim_start()) } else { line.to_owned() }
    };
    source.split_inclusive('\n').map(mend).collect()
}

#[derive(Default)]
struct Reader {
    blocks: Vec<Block>,
    text: String,
    /// The next number of each open list; `None` for bullets.
    lists: Vec<Option<u64>>,
    links: Vec<String>,
    columns: Vec<String>,
    cells: Vec<String>,
    rows: Vec<String>,
    in_code: bool,
    in_metadata: bool,
    in_html_tag: bool,
}

impl Reader {
    fn take(&mut self, event: Event<'_>) {
        match event {
            Event::Start(tag) => self.start(tag),
            Event::End(tag) => self.end(tag),
            Event::Text(_) if self.in_metadata => {}
            Event::Text(code) if self.in_code => {
                self.text
                    .extend(code.lines().filter(|line| !line.trim().is_empty()).flat_map(|line| ["`", line, "`\n"]));
            }
            Event::Text(text) => self.text.push_str(&text),
            Event::Code(code) => self.text.extend(["`", &code, "`"]),
            Event::Html(html) => self.html(&html),
            Event::InlineHtml(tag) if tag.starts_with("<br") => self.text.push(' '),
            Event::SoftBreak => self.text.push(SOFT_BREAK),
            Event::HardBreak => self.text.push('\n'),
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag<'_>) {
        match tag {
            Tag::List(first) => self.lists.push(first),
            Tag::Item => {
                let number =
                    self.lists.last_mut().and_then(Option::as_mut).map(|next| std::mem::replace(next, *next + 1));
                self.text += &number.map_or("\n- ".to_owned(), |number| format!("\n{number}. "));
            }
            Tag::Link { dest_url, .. } => {
                self.text.push('[');
                self.links.push(dest_url.into_string());
            }
            Tag::Heading { .. } | Tag::Table(_) => self.flush(),
            Tag::CodeBlock(_) => self.in_code = true,
            Tag::MetadataBlock(_) => self.in_metadata = true,
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Heading(level) => {
                let text = self.take_line();
                self.blocks.extend((!text.is_empty()).then_some(Block::Heading { level: level as u8, text }));
            }
            TagEnd::Link => self.text += &format!("]({})", self.links.pop().unwrap_or_default()),
            TagEnd::TableCell => {
                let cell = self.take_line();
                self.cells.push(cell);
            }
            TagEnd::TableHead => self.columns = std::mem::take(&mut self.cells),
            TagEnd::TableRow => {
                let cells = self.columns.iter().zip(self.cells.drain(..)).filter(|(_, cell)| !cell.is_empty());
                let cells: Vec<_> = cells
                    .map(|(column, cell)| if column.is_empty() { cell } else { format!("{column}: {cell}") })
                    .collect();
                self.rows.extend((!cells.is_empty()).then(|| format!("- {}", cells.join("; "))));
            }
            TagEnd::Table => {
                self.text = std::mem::take(&mut self.rows).join("\n");
                self.flush();
            }
            TagEnd::MetadataBlock(_) => self.in_metadata = false,
            TagEnd::Paragraph | TagEnd::CodeBlock | TagEnd::HtmlBlock | TagEnd::List(_) => {
                self.in_code = false;
                if matches!(tag, TagEnd::List(_)) {
                    self.lists.pop();
                }
                if self.lists.is_empty() { self.flush() } else { self.text.push('\n') }
            }
            _ => {}
        }
    }

    fn html(&mut self, html: &str) {
        for c in html.chars() {
            match c {
                '<' | '>' => self.in_html_tag = c == '<',
                _ if !self.in_html_tag => self.text.push(c),
                _ => {}
            }
        }
    }

    fn take_line(&mut self) -> String {
        std::mem::take(&mut self.text).replace(SOFT_BREAK, " ").trim().to_owned()
    }

    fn flush(&mut self) {
        let (mut text, mut previous) = (String::new(), "");
        for line in self.text.split(SOFT_BREAK) {
            let finished =
                previous.ends_with(['.', '!', '?', ':', ';']) || previous.chars().count() < WRAPPED_LINE_CHARS;
            let own_line = clause_number(line).is_some() || (finished && !line.starts_with(char::is_lowercase));
            text.extend([if own_line { "\n" } else { " " }, line]);
            previous = line;
        }
        let lines: Vec<_> = text.lines().map(str::trim).filter(|line| line.contains(char::is_alphanumeric)).collect();
        self.blocks.extend((!lines.is_empty()).then(|| Block::Text(lines.join("\n"))));
        self.text.clear();
    }
}
