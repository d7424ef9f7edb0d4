//! Ranking. Every passage is scored by its words. Vectors cost more, so in a large index only a shortlist is compared
//! with the query's: the passages that are best by words, those that seem nearest in meaning, and an even sample.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use sufler_domain::{Digest, Hit, Passage, Query, Similarity, TopicId};

use crate::{
    Index, Segment,
    lexical::Channel,
    math::{Distribution, dot, top_scored},
    text_set::{MAX_SCANNED_TEXTS, Vectors},
};

/// In a large index, the passages of this many of the nearest texts join the shortlist.
pub const NEAREST_TEXTS: usize = 400;
/// Each favoured topic may add this many passages beyond the limit.
const FAVOURED_PASSAGES: usize = 40;
/// The sample tells how close in meaning an ordinary passage is.
const SAMPLE_SIZE: usize = 256;
const BEST_BY_WORDS: usize = 200;
/// The nearest vectors of a whole index say little about a few selected files, so more of those are looked at.
const BEST_IN_SCOPE: usize = 2000;

type Measure = fn(&Similarity) -> f32;

/// These are the channels that match meaning, each with its weight.
const MEANING_CHANNELS: [(f32, Measure); 3] = [
    (1.5, |similarity| similarity.passage),
    (1.25, |similarity| similarity.heading),
    (2.0, |similarity| {
        similarity.sentences.iter().copied().fold(0.0, f32::max)
    }),
];

/// A search that is half done. Passages and topics are known by their numbers among the live ones of the whole index.
pub struct Shortlist<'a> {
    index: &'a Index,
    embedding: Option<&'a [f32]>,
    limit: usize,
    scope: Option<BTreeSet<usize>>,
    favoured: BTreeSet<usize>,
    /// For each passage, this has its segment and its number there.
    addresses: Vec<(&'a Segment, usize)>,
    topic_of_passage: Vec<usize>,
    channels: Vec<Channel>,
    /// For each passage, this has the weighted sum of those channels' z-scores.
    word_scores: Vec<f32>,
    /// The passages to rank. The sample comes first.
    candidates: Vec<usize>,
    sample_size: usize,
}

impl Index {
    /// Gives the best passages first. `embedding` is the unit vector of the query's text.
    pub fn search(&self, query: &Query, embedding: Option<&[f32]>) -> Vec<Hit> {
        self.shortlist(query, embedding, &[]).rank(&HashMap::new())
    }

    /// Starts a search in an index that has external vectors. `nearest_external` are those nearest to the query.
    pub fn shortlist<'a>(
        &'a self,
        query: &Query,
        embedding: Option<&'a [f32]>,
        nearest_external: &[Digest],
    ) -> Shortlist<'a> {
        let mut addresses = Vec::new();
        let mut topic_of_passage = Vec::new();
        let mut first_topic = 0;
        for live in &self.segments {
            for number in live.passages.live() {
                let topic_rank = live.topics.rank(live.segment.passages[number].topic_number);
                addresses.push((&*live.segment, number));
                topic_of_passage.push(first_topic + topic_rank.unwrap_or_default());
            }
            first_topic += live.topics.len();
        }

        let channels = self.word_channels(query, &topic_of_passage);
        let mut word_scores = vec![0.0; addresses.len()];
        for channel in &channels {
            Distribution::of(&channel.scores).add_z_scores(&mut word_scores, channel.weight, &channel.scores);
        }

        let stride = if self.is_large() {
            addresses.len().div_ceil(SAMPLE_SIZE).max(1)
        } else {
            1
        };
        let sample: Vec<_> = (0..addresses.len()).step_by(stride).collect();
        let mut shortlist = Shortlist {
            index: self,
            embedding,
            limit: query.limit,
            scope: if query.scope.is_empty() {
                None
            } else {
                Some(self.topic_numbers(&query.scope))
            },
            favoured: self.topic_numbers(&query.favoured),
            addresses,
            topic_of_passage,
            channels,
            word_scores,
            sample_size: sample.len(),
            candidates: sample,
        };
        if stride > 1 {
            let mut promising = shortlist.best_by_words();
            if let Some(embedding) = embedding {
                promising.extend(self.nearest_passages(embedding, nearest_external));
            }
            shortlist
                .candidates
                .extend(promising.into_iter().filter(|passage| passage % stride != 0));
        }
        shortlist
    }

    /// Tells whether searches go by a shortlist that is shorter than the index.
    pub(crate) fn is_large(&self) -> bool {
        let text_counts = self
            .segments
            .iter()
            .map(|live| live.segment.passage_texts.texts().len());
        text_counts.sum::<usize>() > MAX_SCANNED_TEXTS
    }

    fn topic_numbers(&self, ids: &[TopicId]) -> BTreeSet<usize> {
        let mut numbers = BTreeSet::new();
        let mut first = 0;
        for live in &self.segments {
            let ranks = ids.iter().filter_map(|id| live.topics.rank(live.topic_number(id)?));
            numbers.extend(ranks.map(|rank| first + rank));
            first += live.topics.len();
        }
        numbers
    }

    fn nearest_passages(&self, embedding: &[f32], nearest_external: &[Digest]) -> Vec<usize> {
        let mut passages = Vec::new();
        let mut first = 0;
        for live in &self.segments {
            let texts = &live.segment.passage_texts;
            let rows = if let Some(Vectors::External { rows, .. }) = texts.vectors() {
                nearest_external
                    .iter()
                    .filter_map(|digest| rows.get(digest).copied())
                    .collect()
            } else if let Some(matrix) = texts.matrix_for(embedding) {
                matrix.nearest(embedding, NEAREST_TEXTS)
            } else {
                Vec::new()
            };
            for number in rows.into_iter().flat_map(|row| live.segment.layout.passages_of(row)) {
                passages.extend(live.passages.rank(number).map(|rank| first + rank));
            }
            first += live.passages.len();
        }
        passages
    }
}

impl Shortlist<'_> {
    /// Gives the texts whose vectors are external, and whose cosines with the query [`Self::rank`] needs.
    pub fn external_texts(&self) -> Vec<Digest> {
        let mut texts = Vec::new();
        for passage in &self.candidates {
            let (segment, number) = self.addresses[*passage];
            if let Some(Vectors::External { digests, .. }) = segment.passage_texts.vectors() {
                texts.extend(segment.layout.rows_of(number).all().map(|row| digests[row].clone()));
            }
        }
        texts
    }

    /// Ranks by the weighted mean of the channels' z-scores. If any candidate has no vector yet, all go by words alone,
    /// since scores with and without meaning can't be compared.
    pub fn rank(&self, external_cosines: &HashMap<Digest, f64>) -> Vec<Hit> {
        let candidates = &self.candidates;
        let has_words = |passage: &usize| self.channels.iter().any(|channel| channel.scores[*passage] > 0.0);
        let mut is_matched: Vec<bool> = candidates.iter().map(has_words).collect();
        let mut scores: Vec<f32> = candidates.iter().map(|passage| self.word_scores[*passage]).collect();
        let mut total_weight: f32 = self.channels.iter().map(|channel| channel.weight).sum();

        let similarities = self.similarities(external_cosines);
        if let Some(similarities) = &similarities {
            for (weight, measure) in MEANING_CHANNELS {
                let channel: Vec<f32> = similarities.iter().map(measure).collect();
                Distribution::of(&channel[..self.sample_size]).add_z_scores(&mut scores, weight, &channel);
                for (is_matched, score) in is_matched.iter_mut().zip(channel) {
                    *is_matched |= score > 0.0;
                }
                total_weight += weight;
            }
        }

        let to_hit = |place: usize| Hit {
            passage: self.passage(candidates[place]).clone(),
            score: scores[place] / total_weight,
            similarity: similarities.as_ref().map(|all| all[place].clone()),
        };
        self.choose(&scores, &is_matched).into_iter().map(to_hit).collect()
    }

    /// Gives the places of the candidates to return, in order.
    fn choose(&self, scores: &[f32], is_matched: &[bool]) -> Vec<usize> {
        let topic_at = |place: usize| self.topic_of_passage[self.candidates[place]];
        let is_wanted = |place: &usize| {
            let topic = topic_at(*place);
            self.is_in_scope(topic) && (is_matched[*place] || self.favoured.contains(&topic))
        };
        // Ties go by the file's name and then by the order in the file, which merging segments doesn't change.
        let position = |place: usize| {
            let citation = &self.passage(self.candidates[place]).citation;
            (&citation.document, citation.passage)
        };
        let mut chosen: Vec<usize> = (0..self.candidates.len()).filter(is_wanted).collect();
        chosen.sort_unstable_by(|a, b| {
            scores[*b]
                .total_cmp(&scores[*a])
                .then_with(|| position(*a).cmp(&position(*b)))
        });
        let beyond_limit = chosen.split_off(self.limit.min(chosen.len()));
        let mut of_favoured: Vec<Vec<usize>> = Vec::new();
        for topic in &self.favoured {
            let own = beyond_limit.iter().copied().filter(|place| topic_at(*place) == *topic);
            of_favoured.push(own.take(FAVOURED_PASSAGES).collect());
        }
        of_favoured.sort_by_key(|places| places.first().map(|place| position(*place)));
        chosen.extend(of_favoured.concat());
        chosen
    }

    fn similarities(&self, external_cosines: &HashMap<Digest, f64>) -> Option<Vec<Similarity>> {
        let embedding = self.embedding?;
        let calibration = self.index.calibration(embedding)?;
        if !self
            .index
            .segments
            .iter()
            .all(|live| live.segment.passage_texts.is_embedded())
        {
            return None;
        }
        let mut similarities = Vec::new();
        for passage in &self.candidates {
            let (segment, number) = self.addresses[*passage];
            let texts = &segment.passage_texts;
            let closeness = |row: usize| {
                let cosine = match texts.vectors()? {
                    Vectors::External { digests, .. } => *external_cosines.get(&digests[row])? as f32,
                    Vectors::InMemory(_) => dot(texts.matrix_for(embedding)?.row(row), embedding),
                };
                Some(calibration.closeness(cosine))
            };
            let rows = segment.layout.rows_of(number);
            similarities.push(Similarity {
                passage: closeness(rows.whole)?,
                heading: closeness(rows.heading)?,
                sentences: rows
                    .sentences
                    .iter()
                    .map(|row| closeness(*row))
                    .collect::<Option<_>>()?,
            });
        }
        Some(similarities)
    }

    fn passage(&self, passage: usize) -> &Arc<Passage> {
        let (segment, number) = self.addresses[passage];
        &segment.passages[number].passage
    }

    fn is_in_scope(&self, topic: usize) -> bool {
        self.scope.as_ref().is_none_or(|scope| scope.contains(&topic))
    }

    /// Gives the passages that are best by words: within the scope, and within each favoured topic.
    fn best_by_words(&self) -> BTreeSet<usize> {
        let best_of = |count: usize, is_wanted: &dyn Fn(usize) -> bool| {
            let scored = self.word_scores.iter().copied().enumerate();
            top_scored(
                count,
                scored.filter(|(passage, _)| is_wanted(self.topic_of_passage[*passage])),
            )
        };
        let count = if self.scope.is_some() {
            BEST_IN_SCOPE
        } else {
            BEST_BY_WORDS
        };
        let mut best = BTreeSet::from_iter(best_of(count.max(self.limit), &|topic| self.is_in_scope(topic)));
        for favoured in &self.favoured {
            best.extend(best_of(BEST_BY_WORDS, &|topic| topic == *favoured));
        }
        best
    }
}
