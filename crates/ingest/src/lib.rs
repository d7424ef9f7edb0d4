//! An owner's file, from bytes to topics of passages. It reads no disk: callers bring the bytes.
//!
//! Each of the `formats` gives paragraphs and tables, `structure` finds the headings among them, and the result is an
//! [`Outline`], which can be stored. `topics` and `passages` then cut it up for search.

mod captions;
mod formats;
mod hidden_columns;
mod items;
mod labelled_entries;
mod lint;
mod notes;
mod passages;
mod structure;
mod table;
#[cfg(test)]
mod tests;
mod topics;

pub use formats::scan::Recogniser;
pub use hidden_columns::ColumnChoice;
pub use lint::{Advice, lint};
use serde::{Deserialize, Serialize};
use sufler_domain::{Digest, ErrorCode, Message, Result, message};
use sufler_tables::{Dataset, Table};

pub const MAX_FILE_BYTES: usize = 100 << 20;
/// The limit on a file's text, once it is read.
const MAX_TEXT_BYTES: usize = 64 << 20;

/// Raised whenever a reader learns to leave out or correct something, so that stored uploads are read again.
const READERS_VERSION: u32 = 2;

/// A file's text and structure. This is a stored format.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Outline {
    blocks: Vec<Block>,
    /// Whether its author chose the levels of its headings, so that level 3 is a subsection.
    markdown: bool,
    /// Example questions, each with the heading that answers it, if it names one.
    questions: Vec<(Option<String>, String)>,
    /// Whether text that the file hides from its readers was left out.
    has_hidden: bool,
    /// The pages that are pictures, and have not been read.
    unread_pages: Vec<usize>,
    /// The pages whose text was recognised in a picture.
    recognised_pages: Vec<usize>,
    /// Whether recognition has been tried on its unread pages.
    has_tried_recognition: bool,
    readers_version: u32,
}

/// What to do with the pages that are pictures.
#[derive(Clone, Copy)]
pub enum Scans<'a> {
    /// They are left out, and a file that has nothing else is refused.
    Skip,
    /// They are left for a later reading, so a file that has nothing else gives an empty outline.
    Defer,
    Recognise(&'a dyn Recogniser),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Block {
    Heading {
        level: u8,
        text: String,
        line: Option<usize>,
    },
    /// A paragraph, or a list with a line for each item.
    Text(String),
    Table(Table),
    /// A row of a question-and-answer table.
    Entry {
        question: String,
        answer: String,
    },
    /// What follows is on this page or slide.
    Page(usize),
    Sheet(String),
}

/// The type is told by content. A parser may panic or never end on a damaged file, so run it in a process of its own.
pub fn read(name: &str, bytes: &[u8]) -> Result<Outline> {
    read_with(name, bytes, Scans::Skip)
}

pub fn read_with(name: &str, bytes: &[u8], scans: Scans<'_>) -> Result<Outline> {
    read_outline(name, bytes, scans)
        .map_err(|cause| ErrorCode::UnreadableFile.with(message!("file_refused", name, cause)))
}

/// Gives a key under which the outline of a file can be kept: files with equal keys have equal outlines. A refusal
/// quotes the whole name, so it can't be kept under this key.
pub fn cache_key(name: &str, content: &Digest) -> Digest {
    let version = READERS_VERSION.to_string();
    let extension = extension_of(name);
    Digest::of_parts([version.as_str(), content.as_str(), extension.as_str()])
}

/// Gives all that the readers may know of a file's name.
fn extension_of(name: &str) -> String {
    name.rsplit_once('.')
        .map(|(_, extension)| extension.to_lowercase())
        .unwrap_or_default()
}

fn read_outline(name: &str, bytes: &[u8], scans: Scans<'_>) -> Result<Outline, Message> {
    let mut outline = formats::read(&extension_of(name), bytes, scans)?;
    outline.readers_version = READERS_VERSION;
    outline.has_tried_recognition = matches!(scans, Scans::Recognise(_));
    let text_bytes = outline.text_bytes();
    if text_bytes == 0 && !outline.unread_pages.is_empty() {
        return match scans {
            Scans::Skip => Err(message!("file_needs_recognition")),
            Scans::Defer => Ok(outline),
            Scans::Recognise(_) => Err(message!("file_not_recognised")),
        };
    }
    if text_bytes == 0 && outline.has_hidden {
        return Err(message!("file_all_hidden"));
    }
    if text_bytes == 0 {
        return Err(message!("file_only_headings"));
    }
    if text_bytes > MAX_TEXT_BYTES {
        return Err(message!("file_text_too_long", mebibytes = MAX_TEXT_BYTES >> 20));
    }
    Ok(outline)
}

impl Outline {
    /// Whether today's readers might make something else of its file.
    pub fn is_outdated(&self) -> bool {
        self.readers_version < READERS_VERSION
    }

    /// Tells whether it has pages that are pictures, on which recognition has not been tried.
    pub fn wants_recognition(&self) -> bool {
        !self.unread_pages.is_empty() && !self.has_tried_recognition
    }

    pub fn is_empty(&self) -> bool {
        self.text_bytes() == 0
    }

    fn tables(&self) -> impl Iterator<Item = &Table> {
        self.blocks.iter().filter_map(|block| {
            if let Block::Table(table) = block {
                Some(table)
            } else {
                None
            }
        })
    }

    /// As Markdown, to show what was read.
    pub fn text(&self) -> String {
        let block = |block: &Block| match block {
            Block::Heading { level, text, .. } => format!("{} {text}", "#".repeat(usize::from(*level).min(6))),
            Block::Text(text) => text.clone(),
            Block::Table(table) => rows_as_text(table),
            Block::Entry { question, answer } => format!("## {question}\n\n{answer}"),
            Block::Page(number) if self.unread_pages.contains(number) => format!("<!-- page {number}: not read -->"),
            Block::Page(number) if self.recognised_pages.contains(number) => {
                format!("<!-- page {number}: recognised -->")
            }
            Block::Page(number) => format!("<!-- page {number} -->"),
            Block::Sheet(name) => format!("<!-- sheet {name} -->"),
        };
        self.blocks.iter().map(block).collect::<Vec<_>>().join("\n\n") + "\n"
    }

    /// Measures the text outside the headings.
    fn text_bytes(&self) -> usize {
        let length = |block: &Block| match block {
            Block::Text(text) | Block::Entry { answer: text, .. } => text.len(),
            Block::Table(table) => table.rows.iter().flat_map(|row| &row.cells).map(String::len).sum(),
            _ => 0,
        };
        self.blocks.iter().map(length).sum()
    }
}

fn rows_as_text(table: &Table) -> String {
    let dataset = Dataset::new(table.clone(), Vec::new(), "");
    let mut lines = Vec::new();
    let mut groups: &[String] = &[];
    for (index, row) in table.rows.iter().enumerate() {
        if row.groups != groups {
            groups = &row.groups;
            lines.push(format!("\n**{}**\n", groups.join(" › ")));
        }
        lines.push(dataset.whole_line(index));
    }
    lines.join("\n").trim_start().to_owned()
}
