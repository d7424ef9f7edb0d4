//! An owner's file, from bytes to topics of passages. It reads no disk: callers bring the bytes.
//!
//! Each of the `formats` gives paragraphs and tables, `structure` finds the headings among them, and the result is an
//! [`Outline`], which can be stored. `topics` and `passages` then cut it up for search.

mod formats;
mod lint;
mod passages;
mod structure;
mod table;
#[cfg(test)]
mod tests;
mod topics;

pub use lint::{Advice, lint};
use serde::{Deserialize, Serialize};
use sufler_domain::{Digest, ErrorCode, Message, Result, message};

pub const MAX_FILE_BYTES: usize = 100 << 20;
/// The limit on a file's text, once it is read.
const MAX_TEXT_BYTES: usize = 64 << 20;

/// Raised whenever a reader learns to leave out or correct something, so that stored uploads are read again.
const READERS_VERSION: u32 = 1;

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
    readers_version: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Block {
    Heading {
        level: u8,
        text: String,
        line: Option<usize>,
    },
    /// A paragraph, a list or a table, with a line for each item or row.
    Text(String),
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
    read_outline(name, bytes).map_err(|cause| ErrorCode::UnreadableFile.with(message!("file_refused", name, cause)))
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

fn read_outline(name: &str, bytes: &[u8]) -> Result<Outline, Message> {
    let outline = formats::read(&extension_of(name), bytes)?;
    let text_bytes = outline.text_bytes();
    if text_bytes == 0 && outline.has_hidden {
        return Err(message!("file_all_hidden"));
    }
    if text_bytes == 0 {
        return Err(message!("file_only_headings"));
    }
    if text_bytes > MAX_TEXT_BYTES {
        return Err(message!("file_text_too_long", mebibytes = MAX_TEXT_BYTES >> 20));
    }
    Ok(Outline {
        readers_version: READERS_VERSION,
        ..outline
    })
}

impl Outline {
    /// Whether today's readers might make something else of its file.
    pub fn is_outdated(&self) -> bool {
        self.readers_version < READERS_VERSION
    }

    /// As Markdown, to show what was read.
    pub fn text(&self) -> String {
        let block = |block: &Block| match block {
            Block::Heading { level, text, .. } => format!("{} {text}", "#".repeat(usize::from(*level).min(6))),
            Block::Text(text) => text.clone(),
            Block::Entry { question, answer } => format!("## {question}\n\n{answer}"),
            Block::Page(number) => format!("<!-- page {number} -->"),
            Block::Sheet(name) => format!("<!-- sheet {name} -->"),
        };
        self.blocks.iter().map(block).collect::<Vec<_>>().join("\n\n") + "\n"
    }

    /// Measures the text outside the headings.
    fn text_bytes(&self) -> usize {
        let length = |block: &Block| match block {
            Block::Text(text) | Block::Entry { answer: text, .. } => text.len(),
            _ => 0,
        };
        self.blocks.iter().map(length).sum()
    }
}
