//! The channels that match words: by lemma, and by runs of letters, which forgive typos and word formation.

use std::hash::{DefaultHasher, Hash, Hasher};

use sufler_domain::{Query, Spelling, Term};
use sufler_lang::{Word, words};

use crate::bm25::Bm25;

const GRAM_LENGTHS: [usize; 2] = [4, 5];

/// One field of every passage or document.
pub(crate) struct Field {
    pub(crate) lemmas: Bm25<String>,
}

pub(crate) struct Grams(Bm25<u64>);

impl Grams {
    pub(crate) fn new(texts: &[String]) -> Self {
        Self(Bm25::new(texts.iter().map(|text| grams(text))))
    }

    pub(crate) fn score(&self, text: &str) -> Vec<f32> {
        self.0.score(&distinct(grams(text)))
    }
}

impl Field {
    pub(crate) fn new(texts: &[String]) -> Self {
        Self { lemmas: Bm25::new(texts.iter().map(|text| lemmas(text))) }
    }

    /// A term counts once in a text, by its best spelling there.
    pub(crate) fn by_terms(&self, terms: &[Term]) -> Vec<f32> {
        let (mut scores, mut best) = (self.lemmas.zeros(), self.lemmas.zeros());
        for term in terms {
            let found: Vec<_> =
                term.spellings.iter().map(|spelling| (spelling.closeness, self.matches(spelling))).collect();
            // A rare synonym of a common word is no better evidence than the word itself.
            let own = found.iter().filter(|(closeness, _)| *closeness >= 1.0).map(|(_, matches)| matches.len()).max();
            for (closeness, matches) in &found {
                let weight = closeness * self.lemmas.idf(matches.len().max(own.unwrap_or(0)));
                for (number, frequency) in matches {
                    best[*number as usize] = best[*number as usize].max(weight * frequency);
                }
            }
            for (number, _) in found.iter().flat_map(|(_, matches)| matches) {
                scores[*number as usize] += term.weight * std::mem::take(&mut best[*number as usize]);
            }
        }
        scores
    }

    pub(crate) fn by_lemmas(&self, text: &str) -> Vec<f32> {
        self.lemmas.score(&distinct(lemmas(text)))
    }

    fn matches(&self, spelling: &Spelling) -> Vec<(u32, f32)> {
        let mut lists = spelling.lemmas.iter().map(|lemma| self.lemmas.postings(lemma));
        let mut matches = lists.next().unwrap_or_default().to_vec();
        for list in lists {
            matches.retain(|(number, _)| list.binary_search_by_key(number, |(other, _)| *other).is_ok());
        }
        matches
    }
}

/// A text's own words, of equal weight and with no synonyms.
pub fn plain_query(text: &str) -> Query {
    let term = |word: Word| Term {
        weight: 1.0,
        spellings: word.lemmas.into_iter().map(|lemma| Spelling { lemmas: vec![lemma], closeness: 1.0 }).collect(),
    };
    Query { text: text.into(), terms: words(text).into_iter().map(term).collect(), ..Query::default() }
}

fn lemmas(text: &str) -> Vec<String> {
    words(text)
        .into_iter()
        .filter(|word| word.is_content() || word.is_negation())
        .flat_map(|word| word.lemmas)
        .collect()
}

/// Numbers have none: 1 500 is no misspelling of 15 000.
fn grams(text: &str) -> Vec<u64> {
    let mut grams = Vec::new();
    for word in words(text).into_iter().filter(|word: &Word| word.is_content() && !word.is_number()) {
        let letters: Vec<char> = format!(" {} ", word.form).chars().collect();
        for gram in GRAM_LENGTHS.iter().flat_map(|length| letters.windows(*length)) {
            let mut hasher = DefaultHasher::new();
            gram.hash(&mut hasher);
            grams.push(hasher.finish());
        }
    }
    grams
}

fn distinct<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items.dedup();
    items
}
