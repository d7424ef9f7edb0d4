//! A trained linear classifier over named features. `sufler-evals` fits its weights.

use std::collections::HashMap;

use crate::normalized;

/// Each feature's name and value.
pub type Features = Vec<(String, f32)>;

#[derive(Debug, Clone, Default)]
pub struct Linear {
    pub labels: Vec<String>,
    /// For each feature, a weight for each label.
    pub weights: HashMap<String, Vec<f32>>,
}

impl Linear {
    /// Reads a table with tabs between its cells: a row of labels, and then a row for each feature, in hundredths.
    pub fn parse(table: &str) -> Self {
        let mut rows = table.lines().filter_map(|line| line.split_once('\t'));
        let labels = rows
            .next()
            .into_iter()
            .flat_map(|(_, labels)| labels.split('\t'))
            .map(String::from)
            .collect();
        let weight = |cell: &str| cell.parse::<i32>().unwrap_or(0) as f32 / 100.0;
        let weights = rows.map(|(feature, cells)| (feature.to_owned(), cells.split('\t').map(weight).collect()));
        Self {
            labels,
            weights: weights.collect(),
        }
    }

    /// The table that [`Self::parse`] reads.
    pub fn table(&self) -> String {
        let mut rows = Vec::new();
        for (feature, weights) in &self.weights {
            let cells: Vec<_> = weights
                .iter()
                .map(|weight| ((weight * 100.0).round() as i32).to_string())
                .collect();
            rows.push(format!("{feature}\t{}\n", cells.join("\t")));
        }
        rows.sort();
        format!("feature\t{}\n{}", self.labels.join("\t"), rows.concat())
    }

    /// The logarithm of each label's odds.
    pub fn scores(&self, features: &Features) -> Vec<f32> {
        let mut scores = vec![0.0; self.labels.len()];
        for (feature, value) in features {
            for (score, weight) in scores.iter_mut().zip(self.weights.get(feature).into_iter().flatten()) {
                *score += weight * value;
            }
        }
        scores
    }

    pub fn guess(&self, features: &Features) -> Guess<'_> {
        self.guess_from(self.scores(features))
    }

    pub fn guess_from(&self, scores: Vec<f32>) -> Guess<'_> {
        Guess {
            labels: &self.labels,
            probabilities: normalized(scores).into_iter().map(f32::exp).collect(),
        }
    }
}

#[derive(Debug, Clone)]
pub struct Guess<'a> {
    labels: &'a [String],
    probabilities: Vec<f32>,
}

impl<'a> Guess<'a> {
    pub fn probability(&self, label: &str) -> f32 {
        self.labels
            .iter()
            .position(|known| known == label)
            .map_or(0.0, |index| self.probabilities[index])
    }

    /// The likeliest label, and its probability.
    pub fn best(&self) -> (&'a str, f32) {
        let pairs = self
            .labels
            .iter()
            .map(String::as_str)
            .zip(self.probabilities.iter().copied());
        pairs.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
    }
}
