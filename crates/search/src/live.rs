//! A segment as one index sees it: less the files that have been removed or replaced since it was built.

use std::{collections::HashSet, sync::Arc};

use sufler_domain::{DocumentId, Topic, TopicId};

use crate::Segment;

pub(crate) struct LiveSegment {
    pub(crate) segment: Arc<Segment>,
    pub(crate) removed: HashSet<DocumentId>,
    pub(crate) topics: Numbering,
    pub(crate) passages: Numbering,
    pub(crate) lengths: Lengths,
}

/// How many keys the live passages have in each field.
pub(crate) struct Lengths {
    pub(crate) text: u64,
    pub(crate) headings: u64,
    pub(crate) grams: u64,
}

/// Gives each live item of a segment a rank, with no gaps for the removed ones.
pub(crate) struct Numbering {
    ranks: Vec<Option<u32>>,
    live: Vec<u32>,
}

impl Numbering {
    fn new(are_live: impl Iterator<Item = bool>) -> Self {
        let mut ranks = Vec::new();
        let mut live = Vec::new();
        for (number, is_live) in are_live.enumerate() {
            if is_live {
                ranks.push(Some(live.len() as u32));
                live.push(number as u32);
            } else {
                ranks.push(None);
            }
        }
        Self { ranks, live }
    }

    pub(crate) fn len(&self) -> usize {
        self.live.len()
    }

    /// Gives `None` for an item that has been removed.
    pub(crate) fn rank(&self, number: usize) -> Option<usize> {
        self.ranks[number].map(|rank| rank as usize)
    }

    /// Gives the numbers that the live items have in their segment.
    pub(crate) fn live(&self) -> impl Iterator<Item = usize> {
        self.live.iter().map(|number| *number as usize)
    }
}

impl LiveSegment {
    pub(crate) fn new(segment: Arc<Segment>, removed: HashSet<DocumentId>) -> Self {
        let topics = Numbering::new(segment.topics.iter().map(|topic| !removed.contains(&topic.document)));
        let passages = Numbering::new(
            segment
                .passages
                .iter()
                .map(|passage| topics.rank(passage.topic_number).is_some()),
        );
        let lengths = Lengths {
            text: segment.fields.text.total_length(&passages),
            headings: segment.fields.headings.total_length(&passages),
            grams: segment.fields.grams.total_length(&passages),
        };
        Self {
            segment,
            removed,
            topics,
            passages,
            lengths,
        }
    }

    pub(crate) fn holds(&self, document: &DocumentId) -> bool {
        self.segment.topics_of_document.contains_key(document) && !self.removed.contains(document)
    }

    pub(crate) fn live_topics(&self) -> impl Iterator<Item = &Topic> {
        self.topics.live().map(|number| &self.segment.topics[number])
    }

    /// Gives the number that a live topic has in the segment.
    pub(crate) fn topic_number(&self, id: &TopicId) -> Option<usize> {
        let number = *self.segment.topic_numbers.get(id)?;
        self.topics.rank(number)?;
        Some(number)
    }

    pub(crate) fn passages_with(&self, lemma: &str) -> usize {
        let postings = self.segment.fields.text.postings(lemma);
        if self.removed.is_empty() {
            return postings.len();
        }
        postings
            .iter()
            .filter(|posting| self.passages.rank(posting.text as usize).is_some())
            .count()
    }
}
