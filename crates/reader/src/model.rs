//! Fitted networks, with the names of their features and labels, and the file that holds them.

use std::{collections::HashMap, ops::Range};

use ndarray::{Array1, Array2, s};
use serde::{Deserialize, Serialize};
use sufler_lang::Word;

use crate::{
    Vocabulary,
    features::{self, FORM, Features},
    network::{AFTER_LABEL, Input, Network, softmax},
    spelling::{MAX_CORRECTIONS, Speller, nearest_words},
    token::{Kind, Token},
};

pub struct Model {
    pub(crate) names: Names,
    /// Their probabilities are averaged. They were fitted from different starts, so where they differ the mean is unsure.
    pub(crate) networks: Vec<Network>,
    places: HashMap<String, usize>,
    speller: Speller,
}

/// A row's scores are those of the labels, then of the marks, and then of the acts.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Names {
    /// The first is empty, and is the label of a word outside any span.
    pub(crate) labels: Vec<String>,
    pub(crate) marks: Vec<String>,
    pub(crate) acts: Vec<String>,
    /// The commonest come first.
    pub(crate) features: Vec<String>,
}

impl Names {
    /// Gives the columns of the labels, the marks and the acts.
    pub(crate) fn columns(&self) -> [Range<usize>; 3] {
        let marks = self.labels.len();
        let acts = marks + self.marks.len();
        [0..marks, marks..acts, acts..acts + self.acts.len()]
    }

    pub(crate) fn shapes(&self) -> Vec<(usize, usize)> {
        Network::shapes(self.features.len(), self.labels.len(), self.columns()[2].end)
    }
}

impl Model {
    pub(crate) fn new(names: Names, networks: Vec<Network>) -> Self {
        let mut speller = Speller::default();
        for form in names.features.iter().filter_map(|feature| feature.strip_prefix(FORM)) {
            speller.add(form);
        }
        Self {
            places: names.features.iter().cloned().zip(0..).collect(),
            names,
            networks,
            speller,
        }
    }

    /// Reads a line of JSON with the names, and then each matrix as a scale and a byte for each weight.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (header, mut rest) = bytes.split_at(bytes.iter().position(|byte| *byte == b'\n')? + 1);
        let names: Names = serde_json::from_slice(header).ok()?;
        let mut networks = Vec::new();
        while !rest.is_empty() {
            let mut matrices = Vec::new();
            for (rows, columns) in names.shapes() {
                let (scale, after_scale) = rest.split_first_chunk()?;
                let (weights, after_weights) = after_scale.split_at_checked(rows * columns)?;
                let scale = f32::from_le_bytes(*scale);
                let weights = weights.iter().map(|weight| f32::from(*weight as i8) * scale);
                matrices.push(Array2::from_shape_vec((rows, columns), weights.collect()).ok()?);
                rest = after_weights;
            }
            networks.push(Network { matrices });
        }
        Some(Self::new(names, networks))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = format!("{}\n", serde_json::json!(self.names)).into_bytes();
        for matrix in self.networks.iter().flat_map(|network| &network.matrices) {
            let scale = matrix.fold(f32::EPSILON, |greatest, weight| greatest.max(weight.abs())) / f32::from(i8::MAX);
            bytes.extend(scale.to_le_bytes());
            bytes.extend(matrix.iter().map(|weight| (weight / scale).round() as i8 as u8));
        }
        bytes
    }

    pub(crate) fn correct(&self, token: &mut Token, vocabulary: &Vocabulary) {
        let spellers = [&self.speller, &vocabulary.speller];
        if token.kind == Kind::Word && !spellers.iter().any(|speller| speller.knows(token.form())) {
            let nearest = nearest_words(token.word(), spellers);
            token
                .spellings
                .extend(nearest.into_iter().take(MAX_CORRECTIONS).map(Word::new));
        }
    }

    /// Gives a token with all the words that it may be a slip for, even if it has been seen so in training. That suits
    /// a span whose role says what to look for. A real word is respelt only where a unit is expected.
    pub(crate) fn respelt(&self, token: &Token, vocabulary: &Vocabulary, follows_number: bool) -> Token {
        let mut respelt = token.clone();
        if token.kind == Kind::Word
            && (follows_number || !token.word().known)
            && !vocabulary.speller.knows(token.form())
        {
            respelt.spellings.truncate(1);
            let nearest = nearest_words(token.word(), [&vocabulary.speller, &self.speller]);
            respelt.spellings.extend(nearest.into_iter().map(Word::new));
        }
        respelt
    }

    /// Tells whether a word is in no dictionary, and near to none that was learnt. Latin words have no dictionary.
    pub(crate) fn is_unreadable(&self, token: &Token, vocabulary: &Vocabulary) -> bool {
        let is_learnt = self.speller.knows(token.form()) || vocabulary.speller.knows(token.form());
        let may_be_real = token.word().known || token.form().is_ascii();
        token.kind == Kind::Word && token.spellings.len() == 1 && !is_learnt && !may_be_real
    }

    pub(crate) fn has_learnt(&self, token: &Token) -> bool {
        let is_slip = !token.word().known && token.spellings.len() > 1;
        is_slip || self.places.contains_key(&format!("lemma {}", token.word().lemma()))
    }

    pub(crate) fn features(&self, token: &Token) -> Features {
        features::of_spelling(token, &|name| self.places.contains_key(name))
    }

    /// Adds a message to an input. Its first row stands for the whole message, and gives its act.
    pub(crate) fn add_message(&self, input: &mut Input, tokens: &[Token], features: &[Features]) {
        let start = input.rows.len();
        input.rows.push(vec![(0, 1.0)]);
        let mut clause_start = start;
        for (token, own) in tokens.iter().zip(features) {
            let known = own
                .iter()
                .filter_map(|(name, weight)| Some((*self.places.get(name)?, *weight)));
            input.rows.push(known.collect());
            if token.ends_clause() {
                input.clauses.push(clause_start..input.rows.len());
                clause_start = input.rows.len();
            }
        }
        input.clauses.push(clause_start..input.rows.len());
        input.messages.push(start..input.rows.len());
    }

    /// Gives a row's probabilities, from each network's scores of a message and the label of the token before.
    pub(crate) fn probabilities(&self, scores: &[Array2<f32>], row: usize, previous_label: usize) -> Array1<f32> {
        let mut mean = Array1::zeros(self.names.columns()[2].end);
        for (network, own) in self.networks.iter().zip(scores) {
            let mut row = &own.slice(s![row..=row, ..]) + &network.matrices[AFTER_LABEL].row(previous_label);
            self.normalize(&mut row);
            mean.scaled_add(1.0 / self.networks.len() as f32, &row.row(0));
        }
        mean
    }

    pub(crate) fn normalize(&self, scores: &mut Array2<f32>) {
        for mut row in scores.rows_mut() {
            let Some(row) = row.as_slice_mut() else { continue };
            for columns in self.names.columns() {
                softmax(&mut row[columns]);
            }
        }
    }
}
