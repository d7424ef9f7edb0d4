//! Lines to passages: one for each section or numbered clause, and several for a long one.

use std::{collections::HashSet, sync::Arc};

use sufler_domain::{Citation, DocumentId, Passage, Topic, TopicId};
use sufler_lang::{clause_number, sentences};

/// A passage is closed at the first line break after this many characters...
const TARGET_CHARS: usize = 600;
/// ...and at the first end of a sentence after this many.
const LONG_CHARS: usize = 1000;
/// Text with no punctuation at all is cut at a space.
const LONGEST_SENTENCE_BYTES: usize = 2400;

pub(crate) struct Builder<'a> {
    finished: Vec<Topic>,
    topic: Topic,
    ids: HashSet<DocumentId>,
    subsection_level: Option<u8>,
    headings: Vec<(u8, &'a str)>,
    /// Where the passage in hand starts. Its heading and path are filled in when it closes.
    place: Citation,
    page: Option<usize>,
    text: String,
}

impl<'a> Builder<'a> {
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
            text: String::new(),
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

    pub(crate) fn heading(&mut self, level: u8, text: &'a str) {
        self.close();
        self.place.clause = None;
        self.headings.retain(|(above, _)| *above < level);
        self.headings.push((level, text));
    }

    pub(crate) fn page(&mut self, number: usize) {
        // A clause is cited by the page on which it starts.
        if self.place.clause.is_none() {
            self.close();
        }
        self.page = Some(number);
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
            if self.text.chars().count() >= LONG_CHARS {
                self.close();
            }
            if self.text.is_empty() {
                (self.place.page, joint) = (self.page, "");
            }
            self.text.extend([joint, piece]);
            joint = " ";
        }
    }

    fn close(&mut self) {
        let text = std::mem::take(&mut self.text);
        if text.is_empty() {
            return;
        }
        let topic = &mut self.topic;
        let mut path: Vec<String> = self.headings.iter().map(|(_, heading)| (*heading).to_owned()).collect();
        let heading = path.pop().unwrap_or_else(|| topic.title.clone());
        let subsection = self
            .headings
            .iter()
            .find(|(level, _)| Some(*level) == self.subsection_level)
            .map(|(_, heading)| (*heading).to_owned());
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
            sentences: sentences(&text),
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
