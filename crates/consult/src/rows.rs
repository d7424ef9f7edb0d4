//! Answers from the rows of tables.
//!
//! `labels` tells which words of a message name an item, and a `request` has them as terms, with what to do with the rows.
//! `choice` finds the rows that some terms name, `items` decides how many things are asked for, and `reply` words the
//! result and does the arithmetic. With a model, `proposal` lets it choose among the rows that code has found.

mod choice;
mod items;
pub(crate) mod labels;
mod proposal;
mod reply;
mod request;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sufler_domain::{Host, Library, Passage, Topic, TopicId, TopicTable};
use sufler_tables::{Dataset, Figure, Role};

pub(crate) use self::reply::{Answer, Verdict};
use self::{
    items::Finding,
    request::{Reading, Request},
};
use crate::{Consult, message::Message, phrases::Voice};

const MAX_REMEMBERED_ROWS: usize = 8;

/// What a follow-up may lean on. This is a stored format.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Memory {
    /// Whether the last answer came from rows.
    pub(crate) is_current: bool,
    /// Whether it listed several, so that the next message may only pick one.
    pub(crate) has_listed: bool,
    /// The words that found them.
    words: String,
    /// The single rows that have been told, the latest last.
    told: Vec<ToldRow>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
struct ToldRow {
    topic: TopicId,
    table: usize,
    row: usize,
    /// It shows whether the file has changed since.
    name: String,
    columns: Vec<usize>,
    quantity: Option<f64>,
}

/// One of the tables that a chat may be answered from.
#[derive(Clone, Copy)]
struct Source<'a> {
    topic: &'a Topic,
    /// Its place among its topic's tables.
    number: usize,
    table: &'a TopicTable,
}

/// A row, and what to tell of it.
#[derive(Clone)]
struct Pick<'a> {
    source: Source<'a>,
    row: usize,
    /// The columns that were asked for, or else its prices.
    columns: Vec<usize>,
    /// Whether its group is part of what was asked for.
    is_named_by_group: bool,
    /// How many of what its price is for are wanted.
    quantity: Option<f64>,
}

impl<'a> Pick<'a> {
    fn dataset(&self) -> &'a Dataset {
        &self.source.table.dataset
    }

    fn passage(&self) -> &'a Arc<Passage> {
        &self.source.topic.passages[self.source.table.places[self.row].0]
    }

    /// Tells whether a number stands alone in its name or in a measure's column, as the sides of a size may.
    fn has_size_apart(&self) -> bool {
        let dataset = self.dataset();
        let mut columns = dataset.columns_of(Role::Name).chain(dataset.columns_of(Role::Measure));
        columns.any(|column| {
            Figure::parse(dataset.cell(self.row, column)).is_some_and(|figure| !figure.tail.contains(char::is_numeric))
        })
    }

    fn is_muddled(&self) -> bool {
        self.dataset().is_muddled(self.row)
    }

    fn is_same_row(&self, other: &Self) -> bool {
        std::ptr::eq(self.source.table, other.source.table) && self.row == other.row
    }
}

/// All that a lookup needs besides the message.
pub(crate) struct Tables<'a> {
    consult: &'a Consult,
    library: &'a dyn Library,
    sources: Vec<Source<'a>>,
    memory: &'a Memory,
    voice: Voice<'a>,
}

impl<'a> Tables<'a> {
    /// Gives `None` if the files in scope have no tables.
    pub(crate) fn new(
        consult: &'a Consult,
        library: &'a dyn Library,
        scope: &[TopicId],
        memory: &'a Memory,
        voice: Voice<'a>,
    ) -> Option<Self> {
        let mut sources = Vec::new();
        for topic in library.topics_with_tables() {
            if scope.contains(&topic.id) || scope.is_empty() && !crate::topics::is_repealed(topic, consult) {
                sources.extend(
                    topic
                        .tables
                        .iter()
                        .enumerate()
                        .map(|(number, table)| Source { topic, number, table }),
                );
            }
        }
        (!sources.is_empty()).then_some(Self {
            consult,
            library,
            sources,
            memory,
            voice,
        })
    }

    /// `subject` is what the chat is about, if the last answer was not from rows.
    pub(crate) fn by_code(&self, message: &Message, subject: &str) -> Option<Answer> {
        let (request, finding) = self.read(message, subject);
        self.answer(&request, finding?)
    }

    pub(crate) async fn with_model(&self, message: &Message, subject: &str, host: &dyn Host) -> Option<Answer> {
        let (request, by_code) = self.read(message, subject);
        self.answer(&request, self.propose(&request, by_code, host).await?)
    }

    fn read(&self, message: &Message, subject: &str) -> (Request, Option<Finding<'a>>) {
        let earlier = if self.memory.is_current {
            &self.memory.words
        } else {
            subject
        };
        let request = Request::read(message, earlier, Reading::Plain, self);
        let finding = self.find(&request);
        if finding.as_ref().is_some_and(Finding::is_found) {
            return (request, finding);
        }
        let has_size = request
            .terms
            .iter()
            .any(|term| term.tokens.len() > 1 && !term.tokens[0].is_code);
        for (reading, differs) in [
            (Reading::SizesApart, has_size),
            (Reading::QuestionAlone, request.has_statement()),
        ] {
            if !differs {
                continue;
            }
            let other = Request::read(message, earlier, reading, self);
            let fits = |finding: &Finding<'_>| {
                let mut picks = finding.items.iter().flat_map(|item| &item.picks);
                finding.is_found() && (reading != Reading::SizesApart || picks.all(Pick::has_size_apart))
            };
            if let Some(finding) = self.find(&other).filter(fits) {
                return (other, Some(finding));
            }
        }
        (request, finding)
    }

    fn answer(&self, request: &Request, finding: Finding<'a>) -> Option<Answer> {
        let mut memory = self.memory.clone();
        memory.is_current = true;
        memory.has_listed = finding
            .items
            .iter()
            .any(|item| item.picks.len() > 1 || item.absent.is_some());
        memory.words = finding
            .items
            .last()
            .map(|item| item.words.clone())
            .filter(|words| !words.is_empty())
            .unwrap_or(memory.words);
        for item in finding.items.iter().filter(|item| item.absent.is_none()) {
            let [pick] = &item.picks[..] else { continue };
            let told = ToldRow {
                topic: pick.source.topic.id.clone(),
                table: pick.source.number,
                row: pick.row,
                name: pick.dataset().name(pick.row).to_owned(),
                columns: pick.columns.clone(),
                quantity: pick.quantity,
            };
            memory
                .told
                .retain(|other| (&other.topic, other.table, other.row) != (&told.topic, told.table, told.row));
            memory.told.push(told);
        }
        memory
            .told
            .drain(..memory.told.len().saturating_sub(MAX_REMEMBERED_ROWS));
        reply::write(request, &finding, self.voice, memory)
    }

    /// Gives the rows that were told, as long as their files still have them.
    fn told(&self) -> Vec<Pick<'a>> {
        let mut picks = Vec::new();
        for told in &self.memory.told {
            let source = self
                .sources
                .iter()
                .find(|source| source.topic.id == told.topic && source.number == told.table);
            let is_there = |source: &&Source<'_>| {
                let dataset = &source.table.dataset;
                told.row < dataset.table.rows.len() && dataset.name(told.row) == told.name
            };
            let Some(source) = source.filter(is_there) else {
                continue;
            };
            let prices: Vec<usize> = source.table.dataset.columns_of(Role::Price).collect();
            let asked: Vec<usize> = prices
                .iter()
                .copied()
                .filter(|column| told.columns.contains(column))
                .collect();
            picks.push(Pick {
                source: *source,
                row: told.row,
                columns: if asked.is_empty() { prices } else { asked },
                is_named_by_group: false,
                quantity: told.quantity,
            });
        }
        picks
    }
}

/// Tells whether a passage's topic has a price list.
pub(crate) fn has_prices(library: &dyn Library, passage: &Passage) -> bool {
    let mut tables = library
        .topic(&passage.topic)
        .into_iter()
        .flat_map(|topic| &topic.tables);
    tables.any(|table| table.dataset.has(Role::Price))
}

/// Gives the table and the row that a passage's sentence is, if it is one.
pub(crate) fn row_at<'a>(library: &'a dyn Library, passage: &Passage, sentence: usize) -> Option<(&'a Dataset, usize)> {
    library.topic(&passage.topic)?.tables.iter().find_map(|table| {
        let row = table.places.binary_search(&(passage.ordinal, sentence)).ok()?;
        Some((&table.dataset, row))
    })
}
