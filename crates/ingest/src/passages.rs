//! Lines to passages: one for each section or numbered clause, and several for a long one.

use std::{collections::HashSet, ops::Range, sync::Arc};

use sufler_domain::{Citation, DocumentId, Passage, Topic, TopicId, TopicTable};
use sufler_lang::{clause_number, sentences};
use sufler_tables::{Dataset, Table};

use crate::structure::CAPTION_LEVEL;

/// A passage is closed at the first line break after this many characters...
const TARGET_CHARS: usize = 600;
/// ...and at the first end of a sentence after this many.
const LONG_CHARS: usize = 1000;
/// Text with no punctuation at all is cut at a space.
const LONGEST_SENTENCE_BYTES: usize = 2400;

const PHONE_DIGITS: usize = 10;

pub(crate) struct Builder {
    finished: Vec<Topic>,
    topic: Topic,
    ids: HashSet<DocumentId>,
    subsection_level: Option<u8>,
    headings: Vec<(u8, String)>,
    /// Where the passage in hand starts. Its heading and path are filled in when it closes.
    place: Citation,
    page: Option<usize>,
    is_recognised: bool,
    text: String,
    sentences: Vec<Range<usize>>,
}

impl Builder {
    pub(crate) fn new(document: &DocumentId, name: &str, title: &str, subsection_level: Option<u8>) -> Self {
        Self {
            finished: Vec::new(),
            topic: Topic::new(TopicId::from(document.clone()), document.clone(), name, title),
            ids: HashSet::new(),
            subsection_level,
            headings: Vec::new(),
            place: Citation {
                document: name.into(),
                ..Citation::default()
            },
            page: None,
            is_recognised: false,
            text: String::new(),
            sentences: Vec::new(),
        }
    }

    /// A topic's id comes from its title, so that a dialogue keeps its place when the file is edited.
    pub(crate) fn start_topic(&mut self, title: &str) {
        self.close();
        self.headings.clear();
        self.place.clause = None;
        let Topic { document, name, .. } = &self.topic;
        let mut id = DocumentId::of(document.as_str(), title);
        if !self.ids.insert(id.clone()) {
            id = DocumentId::of(id.as_str(), &self.finished.len().to_string());
        }
        let next = Topic::new(TopicId::from(id), document.clone(), name, title);
        let done = std::mem::replace(&mut self.topic, next);
        self.finished.extend((!done.passages.is_empty()).then_some(done));
    }

    pub(crate) fn finish(mut self) -> Vec<Topic> {
        self.start_topic("");
        self.finished
    }

    pub(crate) fn heading(&mut self, level: u8, text: &str) {
        self.close();
        self.place.clause = None;
        self.headings.retain(|(above, _)| *above < level);
        self.headings.push((level, text.to_owned()));
    }

    pub(crate) fn page(&mut self, number: usize, is_recognised: bool) {
        // A clause is cited by the page on which it starts.
        if self.place.clause.is_none() || is_recognised != self.is_recognised {
            self.close();
        }
        self.page = Some(number);
        self.is_recognised = is_recognised;
    }

    pub(crate) fn sheet(&mut self, name: &str) {
        self.close();
        self.headings.clear();
        self.place.sheet = Some(name.into());
    }

    pub(crate) fn line(&mut self, mut line: &str) {
        if let Some((number, rest)) = clause_number(line) {
            self.close();
            (self.place.clause, line) = (Some(number.into()), rest);
        } else if self.text.chars().count() >= TARGET_CHARS && !self.text.ends_with(':') {
            self.close();
        }
        let mut joint = "\n";
        for piece in sentences(line).into_iter().flat_map(|sentence| pieces(&line[sentence])) {
            self.sentence(joint, piece);
            joint = " ";
        }
    }

    fn sentence(&mut self, joint: &str, sentence: &str) {
        if self.text.chars().count() >= LONG_CHARS {
            self.close();
        }
        if self.text.is_empty() {
            self.place.page = self.page;
            self.place.recognised = self.is_recognised;
        } else {
            self.text += joint;
        }
        self.sentences.push(self.text.len()..self.text.len() + sentence.len());
        self.text += sentence;
    }

    /// Each row becomes one sentence, whatever full stops it has. `currency_note` may name the currency of its prices.
    pub(crate) fn table(&mut self, table: Table, currency_note: &str) {
        let mut headings = vec![self.topic.title.clone()];
        headings.extend(self.place.sheet.clone());
        headings.extend(self.headings.iter().map(|(_, heading)| heading.clone()));
        // A sheet's name is seldom its subject, unless nothing else names that.
        if self.headings.is_empty()
            && self
                .place
                .sheet
                .as_ref()
                .is_some_and(|sheet| sheet.contains(char::is_numeric))
        {
            headings.reverse();
        }
        let dataset = Dataset::new(table, headings, currency_note);
        let mut places = Vec::new();
        let mut groups: &[String] = &[];
        for (index, row) in dataset.table.rows.iter().enumerate() {
            if row.groups != groups {
                groups = &row.groups;
                self.leave_groups();
                for (level, group) in (CAPTION_LEVEL..).zip(groups) {
                    self.heading(level, group);
                }
            }
            let line = dataset.whole_line(index);
            if self.text.chars().count() >= TARGET_CHARS && !self.text.ends_with(':') {
                self.close();
            }
            self.sentence("\n", &line[..line.floor_char_boundary(LONGEST_SENTENCE_BYTES)]);
            places.push((self.topic.passages.len(), self.sentences.len() - 1));
        }
        if !groups.is_empty() {
            self.leave_groups();
        }
        self.topic.tables.push(Arc::new(TopicTable { dataset, places }));
    }

    fn leave_groups(&mut self) {
        self.close();
        self.headings.retain(|(level, _)| *level < CAPTION_LEVEL);
    }

    fn close(&mut self) {
        let text = std::mem::take(&mut self.text);
        if text.is_empty() {
            return;
        }
        let topic = &mut self.topic;
        let mut path: Vec<String> = self.headings.iter().map(|(_, heading)| heading.clone()).collect();
        let heading = path.pop().unwrap_or_else(|| topic.title.clone());
        let subsection = self
            .headings
            .iter()
            .find(|(level, _)| Some(*level) == self.subsection_level)
            // A page may set a phone number as a heading, and that is nothing to offer.
            .filter(|(_, heading)| heading.matches(char::is_numeric).count() < PHONE_DIGITS)
            .map(|(_, heading)| heading.clone());
        topic.subsections.extend(
            subsection
                .clone()
                .filter(|heading| !topic.subsections.contains(heading)),
        );
        topic.passages.push(Arc::new(Passage {
            topic: topic.id.clone(),
            ordinal: topic.passages.len(),
            title: topic.title.clone(),
            citation: Citation {
                heading,
                path,
                ..self.place.clone()
            },
            subsection,
            sentences: std::mem::take(&mut self.sentences),
            text,
        }));
        self.place.passage += 1;
    }
}

fn pieces(mut sentence: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let head = &sentence[..sentence.floor_char_boundary(LONGEST_SENTENCE_BYTES)];
        let end = if head.len() == sentence.len() {
            head.len()
        } else {
            head.rfind(' ').unwrap_or(head.len())
        };
        let piece = &sentence[..end];
        sentence = sentence[end..].trim_start();
        (!piece.is_empty()).then_some(piece)
    })
}
