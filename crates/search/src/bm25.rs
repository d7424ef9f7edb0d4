use std::{borrow::Borrow, collections::HashMap, hash::Hash};

const K1: f32 = 1.2;
const B: f32 = 0.75;

/// An inverted index over numbered texts.
pub(crate) struct Bm25<K> {
    /// Ascending text numbers, each with its term frequency, saturated and normalised for length.
    postings: HashMap<K, Vec<(u32, f32)>>,
    texts: usize,
}

impl<K: Hash + Eq> Bm25<K> {
    pub(crate) fn new(texts: impl Iterator<Item = impl IntoIterator<Item = K>>) -> Self {
        let (mut postings, mut lengths) = (HashMap::<K, Vec<(u32, f32)>>::new(), Vec::new());
        for (number, keys) in (0..).zip(texts) {
            let mut length = 0.0;
            for key in keys {
                length += 1.0;
                match postings.entry(key).or_default() {
                    list if list.last().is_none_or(|(last, _)| *last != number) => list.push((number, 1.0)),
                    list => list.last_mut().into_iter().for_each(|(_, count)| *count += 1.0),
                }
            }
            lengths.push(length);
        }
        let average = (lengths.iter().sum::<f32>() / lengths.len() as f32).max(1.0);
        for (number, count) in postings.values_mut().flatten() {
            *count = *count * (K1 + 1.0) / (*count + K1 * (1.0 - B + B * lengths[*number as usize] / average));
        }
        postings.values_mut().for_each(Vec::shrink_to_fit);
        Self { postings, texts: lengths.len() }
    }

    pub(crate) fn zeros(&self) -> Vec<f32> {
        vec![0.0; self.texts]
    }

    pub(crate) fn keys(&self) -> impl Iterator<Item = &K> {
        self.postings.keys()
    }

    pub(crate) fn postings<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> &[(u32, f32)]
    where
        K: Borrow<Q>,
    {
        self.postings.get(key).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn idf(&self, matches: usize) -> f32 {
        (1.0 + ((self.texts - matches) as f32 + 0.5) / (matches as f32 + 0.5)).ln()
    }

    pub(crate) fn score<'a>(&self, keys: impl IntoIterator<Item = &'a K>) -> Vec<f32>
    where
        K: 'a,
    {
        let mut scores = self.zeros();
        for postings in keys.into_iter().map(|key| self.postings(key)) {
            let idf = self.idf(postings.len());
            postings.iter().for_each(|(number, frequency)| scores[*number as usize] += idf * frequency);
        }
        scores
    }
}
