//! The channels that match words: by lemma, and by runs of letters, which forgive typos and word formation.

use std::hash::{DefaultHasher, Hash, Hasher};

use sufler_domain::{Query, Spelling, Term};
use sufler_lang::{Word, words};

use crate::{
    Index,
    bm25::{Bm25, Match},
};

const GRAM_LENGTHS: [usize; 2] = [4, 5];
/// Other wordings of a query count for less than the user's own.
const PHRASE_WEIGHT: f32 = 0.25;

pub(crate) struct Channel {
    pub(crate) weight: f32,
    /// There is one for each live passage of the index.
    pub(crate) scores: Vec<f32>,
}

impl Index {
    /// `topic_of_passage` has the number of each passage's topic.
    pub(crate) fn word_channels(&self, query: &Query, topic_of_passage: &[usize]) -> Vec<Channel> {
        let mut text = Bm25::default();
        let mut headings = Bm25::default();
        let mut whole_topics = Bm25::default();
        let mut letters = Bm25::default();
        for live in &self.segments {
            let fields = &live.segment.fields;
            text.add_segment(&fields.text, &live.passages, live.lengths.text);
            headings.add_segment(&fields.headings, &live.passages, live.lengths.headings);
            whole_topics.add_segment(&fields.whole_topics, &live.topics, live.lengths.text);
            letters.add_segment(&fields.grams, &live.passages, live.lengths.grams);
        }
        let by_topic = score_terms(&whole_topics, &query.terms);
        vec![
            Channel {
                weight: 1.0,
                scores: score_terms(&text, &query.terms),
            },
            Channel {
                weight: 1.0,
                scores: score_terms(&headings, &query.terms),
            },
            Channel {
                weight: 1.0,
                scores: topic_of_passage.iter().map(|topic| by_topic[*topic]).collect(),
            },
            Channel {
                weight: 1.0,
                scores: letters.score(grams(&words(&query.text))),
            },
            Channel {
                weight: PHRASE_WEIGHT,
                scores: text.score(lemmas(words(&query.phrases.join("\n")))),
            },
        ]
    }
}

/// A term counts once in a text, by its best spelling there.
fn score_terms(field: &Bm25<'_, String>, terms: &[Term]) -> Vec<f32> {
    let mut scores = field.zero_scores();
    let mut best_of_term = field.zero_scores();
    for term in terms {
        let mut spellings = Vec::new();
        let mut own_match_count = 0;
        for spelling in &term.spellings {
            let matches = match_spelling(field, spelling);
            if spelling.closeness >= 1.0 {
                own_match_count = own_match_count.max(matches.len());
            }
            spellings.push((spelling.closeness, matches));
        }
        for (closeness, matches) in &spellings {
            // A rare synonym of a common word is no better evidence than the word itself.
            let idf = field.idf(matches.len().max(own_match_count));
            for found in matches {
                best_of_term[found.text] = best_of_term[found.text].max(closeness * idf * found.weight);
            }
        }
        for found in spellings.iter().flat_map(|(_, matches)| matches) {
            scores[found.text] += term.weight * std::mem::take(&mut best_of_term[found.text]);
        }
    }
    scores
}

fn match_spelling(field: &Bm25<'_, String>, spelling: &Spelling) -> Vec<Match> {
    let Some((first, others)) = spelling.lemmas.split_first() else {
        return Vec::new();
    };
    let mut matches = field.matches(first);
    for lemma in others {
        let required = field.matches(lemma);
        matches.retain(|found| required.binary_search_by_key(&found.text, |other| other.text).is_ok());
    }
    matches
}

/// Makes a query of a text's own words, of equal weight and with no synonyms.
pub fn plain_query(text: &str) -> Query {
    let mut terms = Vec::new();
    for word in words(text) {
        let spellings = word.lemmas.into_iter().map(|lemma| Spelling {
            lemmas: vec![lemma],
            closeness: 1.0,
        });
        terms.push(Term {
            weight: 1.0,
            spellings: spellings.collect(),
        });
    }
    Query {
        text: text.into(),
        terms,
        ..Query::default()
    }
}

pub(crate) fn lemmas(words: Vec<Word>) -> Vec<String> {
    let meaningful = words.into_iter().filter(|word| word.is_content() || word.is_negation());
    meaningful.flat_map(|word| word.lemmas).collect()
}

/// Gives the hashes of the words' runs of letters. Numbers have none, because 1 500 is no misspelling of 15 000.
pub(crate) fn grams(words: &[Word]) -> Vec<u64> {
    let mut grams = Vec::new();
    for word in words.iter().filter(|word| word.is_content() && !word.is_number()) {
        let letters: Vec<char> = format!(" {} ", word.form).chars().collect();
        for gram in GRAM_LENGTHS.iter().flat_map(|length| letters.windows(*length)) {
            let mut hasher = DefaultHasher::new();
            gram.hash(&mut hasher);
            grams.push(hasher.finish());
        }
    }
    grams
}
