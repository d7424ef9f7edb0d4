//! An owner's own Word file, with placeholders such as `{{price}}`, filled in place so that it keeps its look.
//!
//! Only the text of runs is touched. Word cuts typed text into runs at will, so a placeholder may lie across several:
//! its value goes into the first, and the others lose their share of it.

use std::{
    collections::{BTreeSet, HashMap},
    io::{Cursor, Read, Write},
    ops::Range,
};

use base64::{Engine, engine::general_purpose::STANDARD};
use roxmltree::{Document, Node};
use sufler_domain::{Message, message};
use zip::{ZipArchive, ZipWriter, write::SimpleFileOptions};

use crate::{
    MESSAGES,
    assemble::{Placed, Source, Writer, Written},
    deal::Slot,
    facts::Facts,
    paper::{FilledTemplate, Line, Paper},
    template::{Part, Template},
    term::record_kind,
};

/// Each version of a contract stores its filled file.
const MAX_KILOBYTES: usize = 512;
const MAX_PART_BYTES: u64 = 8 << 20;
const BODY: &str = "word/document.xml";

pub(crate) struct WordTemplate {
    file: Vec<u8>,
    /// The body comes first, and then the headers and footers.
    parts: Vec<XmlPart>,
}

struct XmlPart {
    name: String,
    xml: String,
    blocks: Vec<Block>,
}

/// A paragraph, or a table's row that is repeated for each record of a kind.
struct Block {
    range: Range<usize>,
    each: Option<String>,
    paragraphs: Vec<Paragraph>,
}

struct Paragraph {
    /// Each text element's place in the XML, and its place in `text`.
    runs: Vec<(Range<usize>, Range<usize>)>,
    text: String,
    /// Each has its place in `text`.
    placeholders: Vec<(Range<usize>, Part)>,
}

impl WordTemplate {
    /// `{{@own}}` stands for the clauses that the user has dictated.
    pub(crate) const OWN_CLAUSES: &str = "own";

    pub(crate) fn read(file: Vec<u8>) -> Result<Self, Message> {
        if file.len() > MAX_KILOBYTES * 1024 {
            return Err(message!(MESSAGES, "template_too_large", limit = MAX_KILOBYTES));
        }
        let unreadable = || message!(MESSAGES, "template_unreadable");
        let mut archive = ZipArchive::new(Cursor::new(&file)).map_err(|_| unreadable())?;
        let is_margin = |name: &&str| name.starts_with("word/header") || name.starts_with("word/footer");
        let names: Vec<String> = [BODY]
            .into_iter()
            .chain(archive.file_names().filter(is_margin))
            .map(String::from)
            .collect();
        let mut parts = Vec::new();
        for name in names {
            let mut xml = String::new();
            let entry = archive.by_name(&name).map_err(|_| unreadable())?;
            entry
                .take(MAX_PART_BYTES)
                .read_to_string(&mut xml)
                .map_err(|_| unreadable())?;
            let mut blocks = Vec::new();
            find_blocks(
                Document::parse(&xml).map_err(|_| unreadable())?.root_element(),
                &mut blocks,
            )?;
            parts.push(XmlPart { name, xml, blocks });
        }
        Ok(Self { file, parts })
    }

    pub(crate) fn placeholders(&self) -> impl Iterator<Item = &Part> {
        let paragraphs = self
            .parts
            .iter()
            .flat_map(|part| &part.blocks)
            .flat_map(|block| &block.paragraphs);
        paragraphs
            .flat_map(|paragraph| &paragraph.placeholders)
            .map(|(_, part)| part)
    }

    /// Puts the filled template in the place of a paper's text, and gives the user's values that it expresses.
    /// `clauses` are those that the type's own file gives, which `{{@id}}` takes from.
    pub(crate) fn fill(&self, facts: &Facts<'_>, clauses: &[Placed<'_>], paper: &mut Paper) -> BTreeSet<Slot> {
        let mut filler = Filler {
            facts,
            clauses,
            expressed: BTreeSet::new(),
            paragraphs: Vec::new(),
        };
        let filled: HashMap<&str, String> = self
            .parts
            .iter()
            .map(|part| (part.name.as_str(), filler.part(part)))
            .collect();
        *paper = Paper {
            title: std::mem::take(&mut paper.title),
            template: Some(FilledTemplate {
                paragraphs: filler.paragraphs,
                // The file was read whole at load, and is written to memory, so this doesn't fail.
                file: STANDARD.encode(self.with_parts(&filled).unwrap_or_default()),
            }),
            ..Paper::default()
        };
        filler.expressed
    }

    fn with_parts(&self, filled: &HashMap<&str, String>) -> zip::result::ZipResult<Vec<u8>> {
        let mut archive = ZipArchive::new(Cursor::new(&self.file))?;
        let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
        for index in 0..archive.len() {
            let entry = archive.by_index_raw(index)?;
            match filled.get(entry.name()) {
                Some(xml) => {
                    writer.start_file(entry.name(), SimpleFileOptions::default())?;
                    writer.write_all(xml.as_bytes())?;
                }
                None => writer.raw_copy_file(entry)?,
            }
        }
        Ok(writer.finish()?.into_inner())
    }
}

fn find_blocks(node: Node<'_, '_>, blocks: &mut Vec<Block>) -> Result<(), Message> {
    let is = |node: &Node<'_, '_>, name: &str| node.tag_name().name() == name;
    let holds = |name: &str| node.descendants().skip(1).any(|inner| is(&inner, name));
    if is(&node, "p") || is(&node, "tr") && !holds("tr") {
        let mut paragraphs = Vec::new();
        for paragraph in node.descendants().filter(|inner| is(inner, "p")) {
            paragraphs.push(Paragraph::read(paragraph)?);
        }
        let mut placeholders = paragraphs.iter().flat_map(|paragraph| &paragraph.placeholders);
        let each = placeholders.find_map(|(_, part)| match part {
            Part::Term { name, .. } if !crate::facts::is_of_party(name) => record_kind(name).map(String::from),
            _ => None,
        });
        blocks.push(Block {
            range: node.range(),
            each,
            paragraphs,
        });
        return Ok(());
    }
    for child in node.children() {
        find_blocks(child, blocks)?;
    }
    Ok(())
}

impl Paragraph {
    fn read(node: Node<'_, '_>) -> Result<Self, Message> {
        let mut runs = Vec::new();
        let mut text = String::new();
        for run in node.descendants().filter(|inner| inner.tag_name().name() == "t") {
            // A text box holds paragraphs of its own.
            if run.ancestors().find(|outer| outer.tag_name().name() == "p") == Some(node) {
                let start = text.len();
                text += run.text().unwrap_or_default();
                runs.push((run.range(), start..text.len()));
            }
        }
        let mut placeholders = Vec::new();
        let mut from = 0;
        while let Some(start) = text[from..].find("{{").map(|at| from + at) {
            let length = text[start..]
                .find("}}")
                .ok_or_else(|| message!(MESSAGES, "clause_brace_unclosed"))?;
            from = start + length + 2;
            placeholders.push((start..from, Part::parse(text[start + 2..from - 2].trim())?));
        }
        Ok(Self {
            runs,
            text,
            placeholders,
        })
    }
}

struct Filler<'a> {
    facts: &'a Facts<'a>,
    clauses: &'a [Placed<'a>],
    expressed: BTreeSet<Slot>,
    paragraphs: Vec<Line>,
}

impl Filler<'_> {
    fn part(&mut self, part: &XmlPart) -> String {
        let mut xml = String::new();
        let mut copied = 0;
        for block in &part.blocks {
            xml += &part.xml[copied..block.range.start];
            copied = block.range.end;
            let of_kind = self
                .facts
                .records
                .iter()
                .filter(|(_, kind)| Some(*kind) == block.each.as_deref());
            let mut records: Vec<Option<u32>> = of_kind.map(|(id, _)| Some(*id)).collect();
            if records.is_empty() {
                records.push(None);
            }
            for record in records {
                let mut edits = Vec::new();
                for paragraph in &block.paragraphs {
                    edits.extend(self.paragraph(paragraph, record));
                }
                edits.sort_by_key(|(range, _)| range.start);
                let mut at = block.range.start;
                for (range, element) in edits {
                    xml += &part.xml[at..range.start];
                    xml += &element;
                    at = range.end;
                }
                xml += &part.xml[at..block.range.end];
            }
        }
        xml + &part.xml[copied..]
    }

    /// Gives the text elements to replace, and what with.
    fn paragraph(&mut self, paragraph: &Paragraph, record: Option<u32>) -> Vec<(Range<usize>, String)> {
        let values: Vec<Line> = paragraph
            .placeholders
            .iter()
            .map(|(_, part)| self.value(part, record))
            .collect();
        let mut whole = Line::default();
        let mut edits = Vec::new();
        for (element, own) in &paragraph.runs {
            let mut line = Line::default();
            let mut at = own.start;
            for ((place, _), value) in paragraph.placeholders.iter().zip(&values) {
                if own.contains(&place.start) {
                    line = line.then(&paragraph.text[at..place.start]).append(value.clone());
                }
                if place.start < own.end {
                    at = at.max(place.end.min(own.end));
                }
            }
            line.push(&paragraph.text[at..own.end], None);
            if line.text() != paragraph.text[own.clone()] {
                let text = line
                    .text()
                    .replace(char::is_control, " ")
                    .replace('&', "&amp;")
                    .replace('<', "&lt;")
                    .replace('>', "&gt;");
                edits.push((element.clone(), format!(r#"<w:t xml:space="preserve">{text}</w:t>"#)));
            }
            whole = whole.append(line);
        }
        self.paragraphs.extend(Some(whole).filter(|line| !line.is_empty()));
        edits
    }

    fn value(&mut self, part: &Part, record: Option<u32>) -> Line {
        let mut written = Written::default();
        if let Part::Reference(id) = part {
            for placed in self.clauses {
                let is_meant = match &placed.source {
                    Source::Clause(clause, _) => clause.id == *id,
                    Source::Own(_) => id == WordTemplate::OWN_CLAUSES,
                    Source::Withheld(_) => false,
                };
                if is_meant {
                    let space = if written.line.is_empty() { "" } else { " " };
                    written.line = written.line.then(space).append(placed.written.line.clone());
                    written.expressed.extend(placed.written.expressed.iter().cloned());
                }
            }
        } else {
            let writer = Writer {
                facts: self.facts,
                record,
                numbers: &HashMap::new(),
            };
            written = writer.write(&Template(vec![part.clone()])).unwrap_or_default();
        }
        self.expressed.extend(written.expressed);
        written.line
    }
}
