//! An owner's files as a skill sees them, and the search over them.
//!
//! A document is a file. It holds one topic or several, and a topic is cut into passages.

use std::{collections::HashSet, ops::Range, sync::Arc};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sufler_tables::Dataset;

use crate::{DocumentId, TopicId};

/// A whole file, or a part of one that holds several subjects.
#[derive(Debug, Clone)]
pub struct Topic {
    pub id: TopicId,
    pub document: DocumentId,
    /// Its file's path under `knowledge/`.
    pub name: String,
    pub title: String,
    /// The headings of its subsections, in order and with no repeats.
    pub subsections: Vec<String>,
    pub passages: Vec<Arc<Passage>>,
    /// The owner's example questions, each with the ordinal of the passage that answers it.
    pub questions: Vec<(usize, String)>,
    pub tables: Vec<Arc<TopicTable>>,
}

/// A table of a topic. Each of its rows is also a sentence of one of the topic's passages.
#[derive(Debug)]
pub struct TopicTable {
    pub dataset: Dataset,
    /// For each row, the ordinal of its passage and its place among that passage's sentences.
    pub places: Vec<(usize, usize)>,
}

impl Topic {
    pub fn new(id: TopicId, document: DocumentId, name: &str, title: &str) -> Self {
        Self {
            id,
            document,
            name: name.into(),
            title: title.into(),
            subsections: Vec::new(),
            passages: Vec::new(),
            questions: Vec::new(),
            tables: Vec::new(),
        }
    }

    /// Gives a question to the first of a file's passages that has this heading or clause number, or to its very first
    /// if none is named. It tells whether there was such a passage.
    pub fn attach_question(topics: &mut [Self], heading: Option<&str>, question: &str) -> bool {
        let is_meant = |passage: &Arc<Passage>| heading.is_none_or(|heading| passage.citation.is_under(heading));
        for topic in topics {
            if let Some(ordinal) = topic.passages.iter().position(is_meant) {
                topic.questions.push((ordinal, question.into()));
                return true;
            }
        }
        false
    }
}

/// A section, a numbered clause, or a part of a long one.
#[derive(Debug, PartialEq)]
pub struct Passage {
    pub topic: TopicId,
    /// Its place among the topic's passages.
    pub ordinal: usize,
    pub title: String,
    pub citation: Citation,
    /// The subsection that holds it, if one does.
    pub subsection: Option<String>,
    pub text: String,
    /// The sentences, list items and table rows of `text`.
    pub sentences: Vec<Range<usize>>,
}

impl Passage {
    pub fn sentence(&self, index: usize) -> &str {
        &self.text[self.sentences[index].clone()]
    }

    /// Gives the headings between the title and the text.
    pub fn headings(&self) -> impl Iterator<Item = &str> {
        let all = self.citation.path.iter().chain([&self.citation.heading]);
        all.map(String::as_str).filter(|heading| *heading != self.title)
    }
}

/// Where a passage stands in its file.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Citation {
    /// The file's name.
    pub document: String,
    /// The section's own heading, verbatim.
    pub heading: String,
    /// The headings above it.
    pub path: Vec<String>,
    pub clause: Option<String>,
    pub page: Option<usize>,
    pub sheet: Option<String>,
    /// Its place among the file's passages.
    pub passage: usize,
    /// Whether its text was recognised in a picture, so that a figure may be misread.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub recognised: bool,
}

impl Citation {
    /// Tells whether a reader would take both for one, as with the parts of one long section.
    pub fn reads_as(&self, other: &Self) -> bool {
        *self
            == Self {
                passage: self.passage,
                ..other.clone()
            }
    }

    /// Writes it on one line, as in «Договор.pdf › 4. Оплата, 4.1, p. 3».
    pub fn label(&self) -> String {
        let mut label = format!("{} › {}", self.document, self.heading);
        let page = self.page.map(|page| format!("p. {page}"));
        for place in [&self.clause, &page, &self.sheet].into_iter().flatten() {
            label += ", ";
            label += place;
        }
        label
    }

    fn is_under(&self, heading_or_clause: &str) -> bool {
        self.path
            .iter()
            .chain([&self.heading])
            .chain(&self.clause)
            .any(|own| own == heading_or_clause)
    }
}

/// A question that the owner has attached to the passage that answers it.
#[derive(Debug, Clone)]
pub struct ExampleQuestion {
    pub question: String,
    pub passage: Arc<Passage>,
    /// How close in meaning it is to the user's text, once the vectors are ready.
    pub closeness: Option<f32>,
}

/// What can be known of the files without searching.
pub trait Library: Send + Sync {
    /// Gives every topic, in the order of the files' names.
    fn topics(&self) -> Vec<&Topic>;

    /// Gives the topics that have tables, in the same order.
    fn topics_with_tables(&self) -> Vec<&Topic>;

    fn topic(&self, id: &TopicId) -> Option<&Topic>;

    fn passage_count(&self) -> usize;

    /// Counts the passages that hold the lemma in their text or headings.
    fn passages_with(&self, lemma: &str) -> usize;

    /// Counts the files that these topics come from.
    fn document_count(&self, topics: &[TopicId]) -> usize {
        let topics = topics.iter().filter_map(|id| self.topic(id));
        topics.map(|topic| &topic.document).collect::<HashSet<_>>().len()
    }

    /// Tells whether the lemma occurs anywhere in the topic.
    fn mentions(&self, topic: &TopicId, lemma: &str) -> bool;

    /// Gives the files' lemmas that start with these two or more letters, sorted.
    fn lemmas_from(&self, prefix: &str) -> Vec<&str>;
}

#[derive(Debug, Clone, Default)]
pub struct Query {
    /// The user's own words, which always weigh the most.
    pub text: String,
    pub terms: Vec<Term>,
    /// Other wordings, from an expansion.
    pub phrases: Vec<String>,
    /// If this is not empty, nothing outside these topics is found.
    pub scope: Vec<TopicId>,
    /// The best passages of these topics are returned even if they rank below the limit.
    pub favoured: Vec<TopicId>,
    pub limit: usize,
}

/// One word or set phrase of a query, with every way in which the files might spell it.
#[derive(Debug, Clone, PartialEq)]
pub struct Term {
    pub weight: f32,
    pub spellings: Vec<Spelling>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Spelling {
    /// A text matches when it holds all of these.
    pub lemmas: Vec<String>,
    /// It is 1 for the word itself, and less for a correction, a word of the same root, or a synonym.
    pub closeness: f32,
}

#[derive(Debug, Clone)]
pub struct Hit {
    pub passage: Arc<Passage>,
    /// This is in standard deviations above the average passage. It orders hits, and says nothing of whether one answers.
    pub score: f32,
    /// It is absent until the vectors are ready.
    pub similarity: Option<Similarity>,
}

/// Closeness in meaning to the query: 0 for unrelated texts and 1 for equal ones, whatever the embedding model.
#[derive(Debug, Clone)]
pub struct Similarity {
    pub passage: f32,
    pub heading: f32,
    /// There is one for each of the passage's sentences.
    pub sentences: Vec<f32>,
}
