//! Ranking. Every passage is scored by its words. Vectors cost more, so in a large index only a shortlist is compared
//! with the query's: the passages that are best by words, those that seem nearest in meaning, and an even sample.

use std::collections::BTreeSet;

use sufler_domain::{DocumentId, Hit, Query, Similarity};

use crate::{
    Index,
    math::{Spread, best},
};

/// How many passages each favoured document may add beyond the limit.
const FAVOURED_PASSAGES: usize = 40;
/// The sample tells how close in meaning an ordinary passage is.
const SAMPLED: usize = 256;
const BEST_BY_WORDS: usize = 200;
/// The nearest vectors of a whole index say little about a few selected files, so more of those are looked at.
const BEST_IN_SCOPE: usize = 2000;

type Measure = fn(&Similarity) -> f32;

/// Each channel's weight, and what it measures.
const BY_MEANING: [(f32, Measure); 3] = [
    (1.5, |similarity| similarity.passage),
    (1.25, |similarity| similarity.heading),
    (2.0, |similarity| similarity.sentences.iter().copied().fold(0.0, f32::max)),
];

pub struct Shortlist<'a> {
    index: &'a Index,
    limit: usize,
    scope: Option<BTreeSet<usize>>,
    favoured: BTreeSet<usize>,
    /// Each channel's weight, and its score for every passage.
    channels: [(f32, Vec<f32>); 5],
    /// For every passage, the weighted sum of those channels' z-scores.
    by_words: Vec<f32>,
    /// The sample comes first.
    passages: Vec<usize>,
    sampled: usize,
}

impl Index {
    /// `near` are the places among [`Self::texts_to_embed`] of the texts that seem nearest to the query.
    pub fn shortlist(&self, query: &Query, near: &[usize]) -> Shortlist<'_> {
        let numbers = |ids: &[DocumentId]| ids.iter().filter_map(|id| self.numbers.get(id).copied()).collect();
        let (channels, count) = (self.channels(query), self.passages.len());
        let mut by_words = vec![0.0; count];
        channels.iter().for_each(|(weight, scores)| Spread::of(scores).add_z_scores(&mut by_words, *weight, scores));

        let stride = if self.is_large() { count.div_ceil(SAMPLED).max(1) } else { 1 };
        let passages: Vec<_> = (0..count).step_by(stride).collect();
        let scope = if query.scope.is_empty() { None } else { Some(numbers(&query.scope)) };
        let (limit, favoured, sampled) = (query.limit, numbers(&query.favoured), passages.len());
        let mut list = Shortlist { index: self, limit, scope, favoured, channels, by_words, passages, sampled };
        if stride > 1 {
            let most = limit.max(if list.scope.is_some() { BEST_IN_SCOPE } else { BEST_BY_WORDS });
            let mut more = BTreeSet::from_iter(list.best_by_words(most, |document| list.is_in_scope(document)));
            for favoured in &list.favoured {
                more.extend(list.best_by_words(BEST_BY_WORDS, |document| document == *favoured));
            }
            more.extend(near.iter().flat_map(|row| self.layout.passages_of(*row)));
            list.passages.extend(more.into_iter().filter(|number| number % stride != 0));
        }
        list
    }
}

impl Shortlist<'_> {
    /// The places among [`Index::texts_to_embed`] of the texts to compare with the query.
    pub fn rows(&self) -> impl Iterator<Item = usize> {
        self.passages.iter().flat_map(|number| self.index.layout.rows_of(*number))
    }

    /// Best first, by the weighted mean of the channels' z-scores. `cosines` has one for each of [`Self::rows`].
    pub fn rank(&self, cosines: Option<&[f32]>) -> Vec<Hit> {
        let Self { index, passages, .. } = self;
        let similarities = index.vectors.get().zip(cosines).map(|(vectors, cosines)| {
            index.layout.similarities(passages, cosines.iter().map(|cosine| vectors.closeness(*cosine)))
        });
        let mut scores: Vec<f32> = passages.iter().map(|number| self.by_words[*number]).collect();
        let mut matched: Vec<bool> =
            passages.iter().map(|number| self.channels.iter().any(|(_, scores)| scores[*number] > 0.0)).collect();
        let mut total: f32 = self.channels.iter().map(|(weight, _)| weight).sum();
        for (all, (weight, measure)) in similarities.iter().flat_map(|all| BY_MEANING.map(|channel| (all, channel))) {
            let channel: Vec<f32> = all.iter().map(measure).collect();
            Spread::of(&channel[..self.sampled]).add_z_scores(&mut scores, weight, &channel);
            matched.iter_mut().zip(channel).for_each(|(matched, score)| *matched |= score > 0.0);
            total += weight;
        }

        let document = |at: usize| index.passages[passages[at]].0;
        let is_wanted =
            |at: &usize| self.is_in_scope(document(*at)) && (matched[*at] || self.favoured.contains(&document(*at)));
        let mut ranked: Vec<usize> = (0..passages.len()).filter(is_wanted).collect();
        ranked.sort_unstable_by(|a, b| scores[*b].total_cmp(&scores[*a]).then(passages[*a].cmp(&passages[*b])));
        let beyond = ranked.split_off(self.limit.min(ranked.len()));
        for favoured in &self.favoured {
            ranked.extend(beyond.iter().filter(|at| document(**at) == *favoured).take(FAVOURED_PASSAGES));
        }
        let hit = |at: usize| Hit {
            passage: index.passages[passages[at]].1.clone(),
            score: scores[at] / total,
            similarity: similarities.as_ref().map(|all| all[at].clone()),
        };
        ranked.into_iter().map(hit).collect()
    }

    fn is_in_scope(&self, document: usize) -> bool {
        self.scope.as_ref().is_none_or(|scope| scope.contains(&document))
    }

    fn best_by_words(&self, most: usize, is_wanted: impl Fn(usize) -> bool) -> Vec<usize> {
        let scored = self.by_words.iter().copied().zip(&self.index.passages).enumerate();
        best(
            most,
            scored.filter(|(_, (_, (document, _)))| is_wanted(*document)).map(|(number, (score, _))| (number, score)),
        )
    }
}
