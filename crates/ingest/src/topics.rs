//! Which of a file's headings are topics, and which are subsections to offer. `docs/files.md` states the rules.

use sufler_domain::{DocumentId, Topic};
use sufler_lang::clause_number;
use sufler_tables::VOCABULARY;

use crate::{
    Block, ColumnChoice, Outline,
    hidden_columns::Hider,
    passages::Builder,
    structure::{CAPTION_LEVEL, section_number},
};

const MARKDOWN_SUBSECTION: u8 = 3;
/// More headings than this, with none under them, are a list of separate subjects.
const MOST_SUBSECTIONS: usize = 7;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Shape<'a> {
    pub(crate) title: Option<&'a str>,
    /// The level of the headings that each start a topic, if the file has several.
    pub(crate) topic: Option<u8>,
    pub(crate) subsection: Option<u8>,
}

impl Outline {
    pub(crate) fn headings(&self) -> impl Iterator<Item = (u8, &str, Option<usize>)> + Clone {
        self.blocks.iter().filter_map(|block| match block {
            Block::Heading { level, text, line } if *level < CAPTION_LEVEL => Some((*level, text.as_str(), *line)),
            _ => None,
        })
    }

    pub(crate) fn shape(&self) -> Shape<'_> {
        let mut headings: Vec<(u8, &str)> = self.headings().map(|(level, text, _)| (level, text)).collect();
        let is_numbered = |text: &str| section_number(text).is_some() || clause_number(text).is_some();
        let lines = self.blocks.iter().flat_map(|block| {
            if let Block::Text(text) = block {
                text.lines()
            } else {
                "".lines()
            }
        });
        let is_contract = lines.filter(|line| clause_number(line).is_some()).count() >= 3.max(headings.len() / 2);
        // A contract's first heading is its title only at the very top: lower down it is a section, or half a title.
        let opening = self
            .blocks
            .iter()
            .find(|block| !matches!(block, Block::Page(_) | Block::Sheet(_)));
        let opens = matches!(opening, Some(Block::Heading { .. }));
        let first = headings.first().filter(|(top, text)| match self.markdown {
            true => *top < MARKDOWN_SUBSECTION && headings[1..].iter().all(|(level, _)| level > top),
            false if is_contract => opens && !is_numbered(text),
            false => !is_numbered(text) && headings[1..].iter().all(|(level, _)| level > top),
        });
        let title = first.map(|(_, text)| *text);
        headings.drain(..usize::from(title.is_some()));

        let top = headings.iter().map(|(level, _)| *level).min().unwrap_or(0);
        let upper = headings.iter().filter(|(level, _)| *level == top).count();
        let next = headings
            .iter()
            .map(|(level, _)| *level)
            .filter(|level| *level > top)
            .min();
        let (topic, subsection) = match next {
            _ if is_contract => (None, None),
            _ if self.markdown && (top >= MARKDOWN_SUBSECTION || next.is_none()) => (None, Some(MARKDOWN_SUBSECTION)),
            Some(next) if self.markdown => (
                (upper > 1 && headings.iter().all(|(level, text)| *level != top || !is_numbered(text))).then_some(top),
                Some(
                    next.max(MARKDOWN_SUBSECTION)
                        .min(if top == 1 && upper > 1 { next } else { u8::MAX }),
                ),
            ),
            Some(next) if upper > 1 => (Some(top), Some(next)),
            _ if upper > MOST_SUBSECTIONS => (Some(top), None),
            _ => (None, Some(top)),
        };
        Shape {
            title,
            topic,
            subsection,
        }
    }

    /// `name` is the file's path under `knowledge/`. Every topic keeps it, and the file's id.
    pub fn topics(&self, document: &DocumentId, name: &str) -> Vec<Topic> {
        let all = ColumnChoice {
            shown: self.column_names(),
            ..ColumnChoice::default()
        };
        self.visible_topics(document, name, &all)
    }

    /// The hidden columns are left out of every table.
    pub fn visible_topics(&self, document: &DocumentId, name: &str, choice: &ColumnChoice) -> Vec<Topic> {
        let mut hider = Hider::new(self.hidden_columns(choice));
        let shape = self.shape();
        let base = name.rsplit('/').next().unwrap_or(name);
        let title = shape
            .title
            .unwrap_or(base.rsplit_once('.').map_or(base, |(stem, _)| stem));
        let mut builder = Builder::new(document, name, title, shape.subsection);
        let currency_note = self.currency_note();
        for block in &self.blocks {
            match block {
                Block::Heading { level, text, .. } => {
                    if Some(*level) == shape.topic {
                        builder.start_topic(text);
                    }
                    builder.heading(*level, text);
                }
                Block::Entry { question, answer } => {
                    builder.start_topic(question);
                    builder.line(answer);
                    builder.start_topic(title);
                }
                Block::Text(text) => text.lines().for_each(|line| builder.line(line)),
                Block::Table(table) => builder.table(hider.visible(table), currency_note),
                Block::Page(number) => builder.page(*number, self.recognised_pages.contains(number)),
                Block::Sheet(sheet) => builder.sheet(sheet),
            }
        }
        let mut topics = builder.finish();
        for (heading, question) in &self.questions {
            Topic::attach_question(&mut topics, heading.as_deref(), question);
        }
        topics
    }

    /// Finds a line such as «Цены указаны в рублях», which holds for the tables that name no currency.
    fn currency_note(&self) -> &str {
        let texts = self.blocks.iter().filter_map(|block| match block {
            Block::Text(text) | Block::Heading { text, .. } => Some(text),
            _ => None,
        });
        if self.tables().next().is_none() {
            return "";
        }
        let is_note = |line: &&str| VOCABULARY.price.is_in(line) && VOCABULARY.currency_in(line).is_some();
        texts.flat_map(|text| text.lines()).find(is_note).unwrap_or_default()
    }
}
