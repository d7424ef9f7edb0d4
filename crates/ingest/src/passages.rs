//! Blocks to passages: one for each section or numbered clause, and several for a long one.

use std::sync::Arc;

use sufler_domain::{Citation, Document, DocumentId, Passage};
use sufler_lang::{clause_number, sentences};

use crate::Block;

const SUBSECTION_LEVEL: u8 = 3;
/// A passage is closed at the first line break after this many characters...
const TARGET_CHARS: usize = 600;
/// ...and at the first end of a sentence after this many.
const LONG_CHARS: usize = 1000;
/// Text with no punctuation at all is cut at a space.
const LONGEST_SENTENCE_BYTES: usize = 2400;

pub(crate) fn document(id: DocumentId, name: &str, stem: &str, blocks: &[Block]) -> Document {
    let title = title(blocks).unwrap_or(stem).to_owned();
    let document = Document { id, name: name.to_owned(), title, subsections: Vec::new(), passages: Vec::new() };
    let mut builder = Builder { document, headings: Vec::new(), clause: None, text: String::new() };
    for block in blocks {
        match block {
            Block::Heading { level, text } => builder.heading(*level, text),
            Block::Text(text) => text.lines().for_each(|line| builder.line(line)),
        }
    }
    builder.close();
    builder.document
}

/// The first heading, if it stands above all the others.
fn title(blocks: &[Block]) -> Option<&str> {
    let mut headings = blocks.iter().filter_map(|block| match block {
        Block::Heading { level, text } => Some((*level, text.as_str())),
        Block::Text(_) => None,
    });
    let (top, title) = headings.next()?;
    (top < SUBSECTION_LEVEL && headings.all(|(level, _)| level > top)).then_some(title)
}

struct Builder<'a> {
    document: Document,
    headings: Vec<(u8, &'a str)>,
    clause: Option<&'a str>,
    text: String,
}

impl<'a> Builder<'a> {
    fn heading(&mut self, level: u8, text: &'a str) {
        self.close();
        self.clause = None;
        self.headings.retain(|(above, _)| *above < level);
        self.headings.push((level, text));
    }

    fn line(&mut self, mut line: &'a str) {
        if let Some((number, rest)) = clause_number(line) {
            self.close();
            (self.clause, line) = (Some(number), rest);
        } else if self.text.chars().count() >= TARGET_CHARS && !self.text.ends_with(':') {
            self.close();
        }
        let mut joint = "\n";
        for piece in sentences(line).into_iter().flat_map(|sentence| pieces(&line[sentence])) {
            if self.text.chars().count() >= LONG_CHARS {
                self.close();
            }
            self.text.extend([if self.text.is_empty() { "" } else { joint }, piece]);
            joint = " ";
        }
    }

    fn close(&mut self) {
        let text = std::mem::take(&mut self.text);
        if text.is_empty() {
            return;
        }
        let document = &mut self.document;
        let mut path: Vec<String> = self.headings.iter().map(|(_, heading)| (*heading).to_owned()).collect();
        let heading = path.pop().unwrap_or_else(|| document.title.clone());
        let subsection = self
            .headings
            .iter()
            .find(|(level, _)| *level == SUBSECTION_LEVEL)
            .map(|(_, heading)| (*heading).to_owned());
        document.subsections.extend(subsection.clone().filter(|heading| !document.subsections.contains(heading)));
        document.passages.push(Arc::new(Passage {
            document: document.id.clone(),
            ordinal: document.passages.len(),
            title: document.title.clone(),
            citation: Citation {
                document: document.name.clone(),
                heading,
                path,
                clause: self.clause.map(str::to_owned),
            },
            subsection,
            sentences: sentences(&text),
            text,
        }));
    }
}

fn pieces(mut sentence: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let head = &sentence[..sentence.floor_char_boundary(LONGEST_SENTENCE_BYTES)];
        let end = if head.len() == sentence.len() { head.len() } else { head.rfind(' ').unwrap_or(head.len()) };
        let piece = &sentence[..end];
        sentence = sentence[end..].trim_start();
        (!piece.is_empty()).then_some(piece)
    })
}
