//! An index: its segments, and what can be asked of them without ranking.

use std::{collections::HashSet, ops::Range, sync::Arc};

use sufler_domain::{DocumentId, ExampleQuestion, Library, Topic, TopicId};

use crate::{Segment, TextSet, live::LiveSegment, math::dot};

/// These texts have nothing in common. Their mean cosine is the model's zero: about 0 for some models, 0.7 for others.
const UNRELATED_TEXTS: &str = include_str!("../data/unrelated.txt");
const MAX_UNRELATED_COSINE: f32 = 0.95;

/// A copy shares its segments with the original, so it is cheap, and changing it leaves the original as it was.
#[derive(Clone)]
pub struct Index {
    pub(crate) segments: Vec<Arc<LiveSegment>>,
    unrelated: Arc<TextSet>,
    examples: Arc<TextSet>,
}

/// Turns a cosine into a closeness, which is 0 for unrelated texts and 1 for equal ones.
#[derive(Clone, Copy)]
pub(crate) struct Calibration {
    unrelated_cosine: f32,
}

impl Calibration {
    pub(crate) fn closeness(self, cosine: f32) -> f32 {
        (cosine - self.unrelated_cosine) / (1.0 - self.unrelated_cosine)
    }
}

impl Default for Index {
    fn default() -> Self {
        Self {
            segments: Vec::new(),
            unrelated: TextSet::new(UNRELATED_TEXTS.lines().map(String::from).collect()).into(),
            examples: TextSet::new(Vec::new()).into(),
        }
    }
}

impl Index {
    pub fn from_topics(topics: Vec<Topic>, examples: &[String]) -> Self {
        let mut index = Self::default();
        index.set_examples(examples);
        index.add(Segment::new(topics).into());
        index
    }

    /// Sets the skills' own texts, which are embedded along with the passages and never found.
    pub fn set_examples(&mut self, examples: &[String]) {
        if self.examples.texts() != examples {
            self.examples = TextSet::new(examples.to_vec()).into();
        }
    }

    /// Adds a segment's files. They replace those of the same ids.
    pub fn add(&mut self, segment: Arc<Segment>) {
        self.remove(&segment.topics_of_document.keys().cloned().collect::<Vec<_>>());
        self.push(LiveSegment::new(segment, HashSet::new()));
    }

    pub fn remove(&mut self, documents: &[DocumentId]) {
        for live in std::mem::take(&mut self.segments) {
            let mut held = documents.iter().filter(|document| live.holds(document)).peekable();
            if held.peek().is_none() {
                self.segments.push(live);
                continue;
            }
            let removed = live.removed.iter().chain(held).cloned().collect();
            self.push(LiveSegment::new(live.segment.clone(), removed));
        }
    }

    pub(crate) fn push(&mut self, live: LiveSegment) {
        if live.topics.len() > 0 {
            self.segments.push(live.into());
        }
    }

    pub fn segment_count(&self) -> usize {
        self.segments.len()
    }

    pub fn topics_of(&self, document: &DocumentId) -> &[Topic] {
        let Some(live) = self.segments.iter().find(|live| live.holds(document)) else {
            return &[];
        };
        &live.segment.topics[live.segment.topics_of_document[document].clone()]
    }

    /// Gives all the texts that the index wants vectors for. An index with nothing to compare wants none.
    pub fn text_sets(&self) -> Vec<&Arc<TextSet>> {
        if self.segments.is_empty() && self.examples.texts().is_empty() {
            return Vec::new();
        }
        let mut sets = vec![&self.unrelated, &self.examples];
        for live in &self.segments {
            sets.extend(live.segment.text_sets());
        }
        sets
    }

    /// Tells whether a text's vector would have anything to be compared with.
    pub fn has_vectors(&self) -> bool {
        self.unrelated.is_embedded() && self.examples.is_embedded()
    }

    /// Gives `None` until the vectors are ready, and for a vector of another model.
    pub(crate) fn calibration(&self, embedding: &[f32]) -> Option<Calibration> {
        let unrelated = self.unrelated.matrix_for(embedding)?;
        let mut cosines = Vec::new();
        for first in 0..unrelated.len() {
            for second in 0..first {
                cosines.push(dot(unrelated.row(first), unrelated.row(second)));
            }
        }
        let mean = cosines.iter().sum::<f32>() / cosines.len() as f32;
        Some(Calibration {
            unrelated_cosine: mean.min(MAX_UNRELATED_COSINE),
        })
    }

    /// Gives the closeness of a unit vector to each of some of the skills' examples.
    pub fn similarity_to_examples(&self, embedding: &[f32], among: Range<usize>) -> Option<Vec<f32>> {
        let calibration = self.calibration(embedding)?;
        if among.is_empty() {
            return Some(Vec::new());
        }
        let examples = self.examples.matrix_for(embedding)?;
        Some(
            among
                .map(|row| calibration.closeness(dot(examples.row(row), embedding)))
                .collect(),
        )
    }

    pub fn has_example_questions(&self) -> bool {
        self.segments.iter().any(|live| !live.segment.questions.is_empty())
    }

    /// Gives the owner's example questions. The nearest come first, and those that have no vector yet come last.
    pub fn example_questions(&self, embedding: Option<&[f32]>) -> Vec<ExampleQuestion> {
        let calibration = embedding.and_then(|embedding| self.calibration(embedding));
        let mut examples = Vec::new();
        for live in &self.segments {
            let matrix = embedding.and_then(|embedding| live.segment.question_texts.matrix_for(embedding));
            for (row, (topic_number, example)) in live.segment.questions.iter().enumerate() {
                if live.topics.rank(*topic_number).is_none() {
                    continue;
                }
                let mut example = example.clone();
                if let (Some(matrix), Some(embedding), Some(calibration)) = (matrix, embedding, calibration) {
                    example.closeness = Some(calibration.closeness(dot(matrix.row(row), embedding)));
                }
                examples.push(example);
            }
        }
        let closeness = |example: &ExampleQuestion| example.closeness.unwrap_or(f32::NEG_INFINITY);
        examples.sort_by(|a, b| {
            let by_name = || a.passage.citation.document.cmp(&b.passage.citation.document);
            closeness(b).total_cmp(&closeness(a)).then_with(by_name)
        });
        examples
    }
}

impl Library for Index {
    fn topics(&self) -> Vec<&Topic> {
        let mut topics: Vec<_> = self.segments.iter().flat_map(|live| live.live_topics()).collect();
        topics.sort_by_key(|topic| &topic.name);
        topics
    }

    fn topics_with_tables(&self) -> Vec<&Topic> {
        let all = self.segments.iter().flat_map(|live| live.live_topics());
        let mut topics: Vec<_> = all.filter(|topic| !topic.tables.is_empty()).collect();
        topics.sort_by_key(|topic| &topic.name);
        topics
    }

    fn topic(&self, id: &TopicId) -> Option<&Topic> {
        self.segments
            .iter()
            .find_map(|live| Some(&live.segment.topics[live.topic_number(id)?]))
    }

    fn passage_count(&self) -> usize {
        self.segments.iter().map(|live| live.passages.len()).sum()
    }

    fn passages_with(&self, lemma: &str) -> usize {
        self.segments.iter().map(|live| live.passages_with(lemma)).sum()
    }

    fn mentions(&self, topic: &TopicId, lemma: &str) -> bool {
        for live in &self.segments {
            if let Some(number) = live.topic_number(topic) {
                let postings = live.segment.fields.whole_topics.postings(lemma);
                return postings
                    .binary_search_by_key(&number, |posting| posting.text as usize)
                    .is_ok();
            }
        }
        false
    }

    fn lemmas_from(&self, prefix: &str) -> Vec<&str> {
        let mut lemmas = Vec::new();
        for live in &self.segments {
            let vocabulary = &live.segment.vocabulary;
            let first = vocabulary.partition_point(|lemma| lemma.as_str() < prefix);
            for lemma in vocabulary[first..].iter().take_while(|lemma| lemma.starts_with(prefix)) {
                if live.removed.is_empty() || live.passages_with(lemma) > 0 {
                    lemmas.push(lemma.as_str());
                }
            }
        }
        lemmas.sort();
        lemmas.dedup();
        lemmas
    }
}
