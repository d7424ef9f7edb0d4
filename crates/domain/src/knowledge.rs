//! An owner's files as a skill sees them, and the search over them.

use std::{collections::HashSet, ops::Range, sync::Arc};

use serde::{Serialize, Serializer};
use serde_json::json;

use crate::{Citation, DocumentId};

/// One topic: a whole file, or a part of one that holds several.
#[derive(Debug, Clone)]
pub struct Document {
    pub id: DocumentId,
    /// The id by which users know its file. For a file of one topic it is the same.
    pub file: DocumentId,
    /// The path under `knowledge/`.
    pub name: String,
    pub title: String,
    /// The headings of its subsections: unique, in order.
    pub subsections: Vec<String>,
    pub passages: Vec<Arc<Passage>>,
    /// The owner's example questions, each with the ordinal of the passage that answers it.
    pub questions: Vec<(usize, String)>,
}

impl Document {
    pub fn new(id: DocumentId, file: DocumentId, name: &str, title: &str) -> Self {
        Self {
            id,
            file,
            name: name.into(),
            title: title.into(),
            subsections: Vec::new(),
            passages: Vec::new(),
            questions: Vec::new(),
        }
    }

    /// Gives a question to the first of a file's passages that has this heading or clause number, or to its very first.
    /// Tells whether there was one.
    pub fn attach(topics: &mut [Self], heading: Option<&str>, question: &str) -> bool {
        let is_meant = |Citation { heading: own, path, clause, .. }: &Citation| {
            heading.is_none_or(|heading| path.iter().chain([own]).chain(clause).any(|own| own == heading))
        };
        let found = topics
            .iter_mut()
            .find_map(|topic| Some((topic.passages.iter().position(|passage| is_meant(&passage.citation))?, topic)));
        found.map(|(ordinal, topic)| topic.questions.push((ordinal, question.into()))).is_some()
    }
}

/// A section, a numbered clause, or a part of a long one.
#[derive(Debug, PartialEq)]
pub struct Passage {
    pub document: DocumentId,
    /// Its place among the document's passages.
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

    /// The headings between the title and the text.
    pub fn headings(&self) -> impl Iterator<Item = &str> {
        let all = self.citation.path.iter().chain([&self.citation.heading]);
        all.map(String::as_str).filter(|heading| *heading != self.title)
    }
}

/// What can be known of the files without searching.
pub trait Library: Send + Sync {
    fn documents(&self) -> &[Document];

    fn document(&self, id: &DocumentId) -> Option<&Document>;

    /// How many passages there are, or how many hold the lemma in their text or headings.
    fn passages(&self, lemma: Option<&str>) -> usize;

    /// How many files these topics come from.
    fn files(&self, topics: &[DocumentId]) -> usize {
        let files: HashSet<_> = topics.iter().filter_map(|id| self.document(id)).map(|topic| &topic.file).collect();
        files.len()
    }

    /// Whether the lemma occurs anywhere in the document.
    fn mentions(&self, document: &DocumentId, lemma: &str) -> bool;

    /// The files' lemmas that start with these two or more letters.
    fn lemmas_from(&self, prefix: &str) -> Vec<&str>;
}

#[derive(Debug, Clone, Default)]
pub struct Query {
    /// The user's own words, which always weigh the most.
    pub text: String,
    pub terms: Vec<Term>,
    /// Other wordings, from an expansion.
    pub phrases: Vec<String>,
    /// When not empty, nothing outside these documents is found.
    pub scope: Vec<DocumentId>,
    /// The best passages of these documents are returned even if they rank below the limit.
    pub favoured: Vec<DocumentId>,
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
    /// 1 for the word itself; less for a correction, a word of the same root, or a synonym.
    pub closeness: f32,
}

#[derive(Debug, Clone)]
pub struct Hit {
    pub passage: Arc<Passage>,
    /// In standard deviations above the average passage. It orders hits, and says nothing of whether one answers.
    pub score: f32,
    /// Absent until the vectors are ready.
    pub similarity: Option<Similarity>,
}

impl Serialize for Hit {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut shown = json!(self.passage.citation);
        (shown["text"], shown["score"]) = (json!(self.passage.text), json!(self.score));
        shown.serialize(serializer)
    }
}

/// Closeness in meaning to the query: 0 for unrelated texts and 1 for equal ones, whatever the embedding model.
#[derive(Debug, Clone)]
pub struct Similarity {
    pub passage: f32,
    pub heading: f32,
    /// One for each of the passage's sentences.
    pub sentences: Vec<f32>,
}
