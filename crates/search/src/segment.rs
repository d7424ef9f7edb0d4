//! A segment: some files, indexed together. It never changes, except that its vectors arrive later.

use std::{collections::HashMap, ops::Range, sync::Arc};

use sufler_domain::{DocumentId, ExampleQuestion, Passage, Topic, TopicId};
use sufler_lang::words;

use crate::{
    TextSet,
    bm25::InvertedIndex,
    layout::Layout,
    lexical::{grams, lemmas},
};

pub struct Segment {
    pub(crate) topics: Vec<Topic>,
    pub(crate) topic_numbers: HashMap<TopicId, usize>,
    pub(crate) topics_of_document: HashMap<DocumentId, Range<usize>>,
    pub(crate) passages: Vec<NumberedPassage>,
    pub(crate) fields: Fields,
    /// The lemmas of the passages, sorted.
    pub(crate) vocabulary: Vec<String>,
    pub(crate) layout: Layout,
    pub(crate) passage_texts: Arc<TextSet>,
    /// Each comes with its topic's number, in the order of `question_texts`.
    pub(crate) questions: Vec<(usize, ExampleQuestion)>,
    pub(crate) question_texts: Arc<TextSet>,
}

pub(crate) struct NumberedPassage {
    pub(crate) topic_number: usize,
    pub(crate) passage: Arc<Passage>,
}

#[derive(Default)]
pub(crate) struct Fields {
    /// This has each passage's headings, clause number and text.
    pub(crate) text: InvertedIndex<String>,
    pub(crate) headings: InvertedIndex<String>,
    pub(crate) grams: InvertedIndex<u64>,
    /// Unlike the others, this has a text for each topic.
    pub(crate) whole_topics: InvertedIndex<String>,
}

impl Segment {
    /// Indexes whole files, whose topics must stand together. It takes as long as they are large.
    pub fn new(topics: Vec<Topic>) -> Self {
        let mut topic_numbers = HashMap::new();
        let mut topics_of_document = HashMap::new();
        let mut passages = Vec::new();
        let mut questions = Vec::new();
        let mut fields = Fields::default();
        for (topic_number, topic) in topics.iter().enumerate() {
            topic_numbers.insert(topic.id.clone(), topic_number);
            topics_of_document
                .entry(topic.document.clone())
                .or_insert(topic_number..topic_number)
                .end += 1;
            fields.add_topic(topic);
            for passage in &topic.passages {
                passages.push(NumberedPassage {
                    topic_number,
                    passage: passage.clone(),
                });
            }
            for (ordinal, question) in &topic.questions {
                let passage = topic.passages[*ordinal].clone();
                questions.push((
                    topic_number,
                    ExampleQuestion {
                        question: question.clone(),
                        passage,
                        closeness: None,
                    },
                ));
            }
        }
        fields.shrink_to_fit();

        let mut vocabulary: Vec<_> = fields.text.keys().cloned().collect();
        vocabulary.sort_unstable();
        let (layout, passage_texts) = Layout::new(&topics);
        let question_texts = questions.iter().map(|(_, example)| example.question.clone()).collect();
        Self {
            topics,
            topic_numbers,
            topics_of_document,
            passages,
            fields,
            vocabulary,
            layout,
            passage_texts: TextSet::of_passages(passage_texts).into(),
            questions,
            question_texts: TextSet::new(question_texts).into(),
        }
    }

    pub fn text_sets(&self) -> [&Arc<TextSet>; 2] {
        [&self.question_texts, &self.passage_texts]
    }

    pub fn text_bytes(&self) -> usize {
        self.passages.iter().map(|numbered| numbered.passage.text.len()).sum()
    }
}

impl Fields {
    fn add_topic(&mut self, topic: &Topic) {
        let mut topic_lemmas = Vec::new();
        for passage in &topic.passages {
            let heading = full_heading(passage);
            let clause = passage.citation.clause.as_deref().unwrap_or_default();
            let passage_words = words(&format!("{heading}\n{clause}\n{}\n", passage.text));
            self.grams.push(grams(&passage_words));
            let passage_lemmas = lemmas(passage_words);
            topic_lemmas.extend_from_slice(&passage_lemmas);
            self.text.push(passage_lemmas);
            self.headings.push(lemmas(words(&heading)));
        }
        self.whole_topics.push(topic_lemmas);
    }

    fn shrink_to_fit(&mut self) {
        self.text.shrink_to_fit();
        self.headings.shrink_to_fit();
        self.grams.shrink_to_fit();
        self.whole_topics.shrink_to_fit();
    }
}

/// Gives a passage's title and headings as one text.
pub(crate) fn full_heading(passage: &Passage) -> String {
    let mut heading = passage.title.clone();
    for part in passage.headings() {
        heading += ". ";
        heading += part;
    }
    heading
}
