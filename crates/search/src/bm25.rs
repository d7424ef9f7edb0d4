//! BM25 over the live texts of several segments.

use std::{borrow::Borrow, collections::HashMap, hash::Hash};

use crate::live::Numbering;

const K1: f32 = 1.2;
const B: f32 = 0.75;

#[derive(Clone, Copy)]
pub(crate) struct Posting {
    pub(crate) text: u32,
    count: u32,
}

/// One field of one segment's texts.
pub(crate) struct InvertedIndex<K> {
    /// Each list is in the order of the texts.
    postings: HashMap<K, Vec<Posting>>,
    lengths: Vec<u32>,
}

impl<K> Default for InvertedIndex<K> {
    fn default() -> Self {
        Self {
            postings: HashMap::new(),
            lengths: Vec::new(),
        }
    }
}

impl<K: Hash + Eq> InvertedIndex<K> {
    /// Adds the next text.
    pub(crate) fn push(&mut self, keys: Vec<K>) {
        let text = self.lengths.len() as u32;
        self.lengths.push(keys.len() as u32);
        for key in keys {
            let postings = self.postings.entry(key).or_default();
            match postings.last_mut() {
                Some(last) if last.text == text => last.count += 1,
                _ => postings.push(Posting { text, count: 1 }),
            }
        }
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        for postings in self.postings.values_mut() {
            postings.shrink_to_fit();
        }
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &K> {
        self.postings.keys()
    }

    pub(crate) fn postings<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> &[Posting]
    where
        K: Borrow<Q>,
    {
        self.postings.get(key).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn total_length(&self, texts: &Numbering) -> u64 {
        texts.live().map(|text| u64::from(self.lengths[text])).sum()
    }
}

/// A text that holds a key. Its weight is the key's frequency there, saturated and normalised for the text's length.
#[derive(Clone, Copy)]
pub(crate) struct Match {
    pub(crate) text: usize,
    pub(crate) weight: f32,
}

/// One field of a whole index, whose live texts are numbered through all its segments.
pub(crate) struct Bm25<'a, K> {
    segments: Vec<(&'a InvertedIndex<K>, &'a Numbering)>,
    text_count: usize,
    total_length: u64,
}

impl<K> Default for Bm25<'_, K> {
    fn default() -> Self {
        Self {
            segments: Vec::new(),
            text_count: 0,
            total_length: 0,
        }
    }
}

impl<'a, K: Hash + Eq> Bm25<'a, K> {
    pub(crate) fn add_segment(&mut self, field: &'a InvertedIndex<K>, texts: &'a Numbering, total_length: u64) {
        self.segments.push((field, texts));
        self.text_count += texts.len();
        self.total_length += total_length;
    }

    pub(crate) fn zero_scores(&self) -> Vec<f32> {
        vec![0.0; self.text_count]
    }

    /// Gives the texts that hold the key, in ascending order.
    pub(crate) fn matches(&self, key: &K) -> Vec<Match> {
        let average_length = (self.total_length as f32 / self.text_count as f32).max(1.0);
        let length_factor = K1 * B / average_length;
        let mut matches = Vec::new();
        let mut first = 0;
        for (field, texts) in &self.segments {
            let postings = field.postings(key);
            matches.reserve(postings.len());
            for posting in postings {
                let Some(rank) = texts.rank(posting.text as usize) else {
                    continue;
                };
                let count = posting.count as f32;
                let length = field.lengths[posting.text as usize] as f32;
                let weight = count * (K1 + 1.0) / (count + K1 * (1.0 - B) + length_factor * length);
                matches.push(Match {
                    text: first + rank,
                    weight,
                });
            }
            first += texts.len();
        }
        matches
    }

    pub(crate) fn idf(&self, match_count: usize) -> f32 {
        (1.0 + ((self.text_count - match_count) as f32 + 0.5) / (match_count as f32 + 0.5)).ln()
    }

    /// Scores every text. A key counts once, however often it is given.
    pub(crate) fn score(&self, mut keys: Vec<K>) -> Vec<f32>
    where
        K: Ord,
    {
        keys.sort_unstable();
        keys.dedup();
        let mut scores = self.zero_scores();
        for key in &keys {
            let matches = self.matches(key);
            let idf = self.idf(matches.len());
            for found in matches {
                scores[found.text] += idf * found.weight;
            }
        }
        scores
    }
}
