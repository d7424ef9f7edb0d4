//! Sorting short texts by examples. Two weak readers vote: naive Bayes over words, and the nearest examples by meaning.

use std::collections::HashMap;

use crate::{Class, Word, respell, words};

const SMOOTHING: f32 = 0.2;
/// About this share of a class's features is in no class before it.
const DISTINCT_SHARE: f32 = 0.75;
/// Features of one message are far from independent, so their evidence is discounted.
const WORDS_WEIGHT: f32 = 0.5;
/// How fast an example's say falls with its distance.
const SHARPNESS: f32 = 20.0;

#[derive(Default)]
pub struct Classifier {
    /// In the order learnt.
    examples: Vec<String>,
    classes: Vec<Examples>,
}

#[derive(Default, Clone)]
struct Examples {
    indexes: Vec<usize>,
    counts: HashMap<String, f32>,
    total: f32,
}

impl Classifier {
    /// Adds a class, and returns its number. Blank lines and `#` comments among the examples are skipped.
    pub fn learn<'a>(&mut self, examples: impl IntoIterator<Item = &'a str>) -> usize {
        let mut class = Examples::default();
        for example in examples
            .into_iter()
            .map(str::trim)
            .filter(|line| !line.is_empty() && !line.starts_with('#'))
        {
            for feature in features(&respell(example)) {
                *class.counts.entry(feature).or_default() += 1.0;
                class.total += 1.0;
            }
            class.indexes.push(self.examples.len());
            self.examples.push(example.to_owned());
        }
        self.classes.push(class);
        self.classes.len() - 1
    }

    pub fn examples(&self) -> &[String] {
        &self.examples
    }

    /// Where a class's examples stand among all.
    pub fn indexes(&self, class: usize) -> &[usize] {
        &self.classes[class].indexes
    }

    /// The logarithm of each label's probability. A label is one class, or several taken as one.
    /// `resemblance` is the text's closeness to each example.
    pub fn weigh(&self, text: &str, resemblance: Option<&[f32]>, labels: &[Vec<usize>]) -> Vec<f32> {
        let labels: Vec<Vec<&Examples>> = labels
            .iter()
            .map(|classes| classes.iter().map(|class| &self.classes[*class]).collect())
            .collect();
        let mut features = features(text);
        features.retain(|feature| labels.iter().flatten().any(|class| class.counts.contains_key(feature)));
        let vocabulary = labels.iter().flatten().map(|class| class.counts.len()).sum::<usize>() as f32 * DISTINCT_SHARE;
        let score = |classes: &Vec<&Examples>| {
            let total = classes.iter().map(|class| class.total).sum::<f32>() + SMOOTHING * vocabulary;
            let count = |feature| {
                classes
                    .iter()
                    .filter_map(|class| class.counts.get(feature))
                    .sum::<f32>()
            };
            let by_words: f32 = features
                .iter()
                .map(|feature| ((count(feature) + SMOOTHING) / total).ln())
                .sum();
            // With no vectors every example is equally near, which leaves the labels' sizes as the prior.
            let nearness = |index: &usize| resemblance.map_or(1.0, |closeness| (SHARPNESS * closeness[*index]).exp());
            let by_meaning: f32 = classes.iter().flat_map(|class| &class.indexes).map(nearness).sum();
            WORDS_WEIGHT * by_words + by_meaning.max(f32::MIN_POSITIVE).ln()
        };
        normalized(labels.iter().map(score).collect())
    }
}

/// Shifts logarithms of odds so that the probabilities sum to one.
pub fn normalized(scores: Vec<f32>) -> Vec<f32> {
    let best = scores.iter().copied().fold(f32::MIN, f32::max);
    let sum = best + scores.iter().map(|score| (score - best).exp()).sum::<f32>().ln();
    scores.into_iter().map(|score| score - sum).collect()
}

/// Lemmas and their pairs, and the beginnings and endings of words: an ending tells a past tense or an order.
fn features(text: &str) -> Vec<String> {
    let words = words(text);
    let name = |word: &Word| {
        if word.is_number() {
            "#".to_owned()
        } else {
            word.lemma().to_owned()
        }
    };
    let mut features: Vec<String> = words.iter().map(name).collect();
    features.extend(
        words
            .windows(2)
            .map(|pair| format!("{} {}", name(&pair[0]), name(&pair[1]))),
    );
    features.extend(words.first().map(|first| format!("^{}", first.form)));
    for word in words.iter().filter(|word| word.is_content() && !word.is_number()) {
        let letters: Vec<char> = word.form.chars().collect();
        features.push(letters.iter().take(4).chain(&['*']).collect());
        if word.class == Class::Verb {
            features.push(
                ['*']
                    .iter()
                    .chain(&letters[letters.len().saturating_sub(2)..])
                    .collect(),
            );
        }
    }
    features.extend(text.matches(['?', '!']).map(String::from));
    features.push(format!("length {}", words.len().max(1).ilog2()));
    features.sort_unstable();
    features.dedup();
    features
}
