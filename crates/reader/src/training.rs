//! Fitting a [`Model`] to labelled sentences. The same sentences give the same weights.

mod descent;
mod sentence;
mod variation;

use std::collections::{BTreeMap, BTreeSet, HashMap};

pub use self::sentence::Sentence;
use self::{descent::Descent, variation::Variations};
use crate::{
    Model, Vocabulary,
    features::{self, FORM},
    model::Names,
    network::{Input, Network},
    token::{Kind, Token},
};

const SENTENCES_IN_A_BATCH: usize = 32;
/// A feature that is rarer than this is not learnt. A sequence of letters must be far commoner than a word.
const MIN_USES: usize = 2;
const MIN_USES_OF_LETTERS: usize = 20;

#[derive(Clone, Copy)]
pub struct Effort {
    pub networks: u64,
    pub epochs: usize,
    /// This share of words is shown as if never seen, so that their neighbours learn to speak for them.
    pub hidden_share: f32,
    /// This share of the network's units is dropped at each step.
    pub dropped_share: f32,
    /// This share of spans takes the words of another span with its label.
    pub swapped_share: f32,
    /// This share of messages is cut at a full stop and joined to a part of another. It suits long messages of
    /// independent parts, which a network would otherwise learn by heart.
    pub spliced_share: f32,
}

/// What is right for each row of a batch.
type Answers = Vec<Answer>;

struct Answer {
    /// The columns that should win.
    winners: Vec<usize>,
    previous_label: usize,
}

pub fn train(sentences: &[Sentence], vocabulary: &Vocabulary, effort: Effort) -> Model {
    let names = names(sentences, vocabulary);
    let untrained = Model::new(names.clone(), Vec::new());
    let variations = Variations::new(sentences, effort);
    let networks = std::thread::scope(|scope| {
        let mut threads = Vec::new();
        for seed in 0..effort.networks {
            let trainer = Trainer {
                model: &untrained,
                vocabulary,
                variations: &variations,
                effort,
                dice: fastrand::Rng::with_seed(seed),
                corrected: HashMap::new(),
            };
            threads.push(scope.spawn(move || trainer.fit(sentences)));
        }
        threads
            .into_iter()
            .map(|thread| thread.join().expect("training doesn't panic"))
            .collect()
    });
    Model::new(names, networks)
}

/// Lists the labels, marks, acts and features that the sentences have.
fn names(sentences: &[Sentence], vocabulary: &Vocabulary) -> Names {
    let mut labels = BTreeSet::from([String::new()]);
    let mut marks = BTreeSet::from([String::new()]);
    let mut acts = BTreeSet::new();
    let mut uses = BTreeMap::<String, usize>::new();
    for sentence in sentences {
        acts.insert(sentence.act.clone());
        labels.extend(sentence.pieces.iter().map(|piece| piece.label.clone()));
        marks.extend(sentence.pieces.iter().map(|piece| piece.mark.clone()));
        let tokens = vocabulary.tokens(&sentence.text());
        let mut features: Vec<_> = tokens
            .iter()
            .map(|token| features::of_spelling(token, &|_| true))
            .collect();
        features::add_proposals(&mut features, &tokens, vocabulary);
        for (name, _) in features.into_iter().flatten() {
            *uses.entry(name).or_default() += 1;
        }
    }
    let mut common: Vec<(String, usize)> = uses.into_iter().collect();
    common.retain(|(name, uses)| {
        *uses
            >= if name.starts_with('~') {
                MIN_USES_OF_LETTERS
            } else {
                MIN_USES
            }
    });
    common.sort_by_key(|(_, uses)| std::cmp::Reverse(*uses));
    // The first feature is that of a message's own row.
    let mut features = vec![FORM.to_owned()];
    features.extend(features::of_new_words());
    features.extend(common.into_iter().map(|(name, _)| name));
    Names {
        labels: labels.into_iter().collect(),
        marks: marks.into_iter().collect(),
        acts: acts.into_iter().collect(),
        features,
    }
}

struct Trainer<'a> {
    model: &'a Model,
    vocabulary: &'a Vocabulary,
    variations: &'a Variations<'a>,
    effort: Effort,
    dice: fastrand::Rng,
    /// Correcting a word is slow, and the same slips come again.
    corrected: HashMap<String, (Token, features::Features)>,
}

impl Trainer<'_> {
    fn fit(mut self, sentences: &[Sentence]) -> Network {
        let epochs = self.effort.epochs;
        let steps = epochs * sentences.len().div_ceil(SENTENCES_IN_A_BATCH);
        let mut descent = Descent::new(self.model, steps, &mut self.dice);
        let mut order: Vec<&Sentence> = sentences.iter().collect();
        for _ in 0..epochs {
            self.dice.shuffle(&mut order);
            for batch in order.chunks(SENTENCES_IN_A_BATCH) {
                let mut input = Input::default();
                let mut answers = Answers::new();
                for sentence in batch {
                    let varied = self.variations.of(sentence, &mut self.dice);
                    self.add(&varied, &mut input, &mut answers);
                }
                descent.step(&input, &answers, self.effort.dropped_share, &mut self.dice);
            }
        }
        descent.network
    }

    fn add(&mut self, sentence: &Sentence, input: &mut Input, answers: &mut Answers) {
        let mut tokens = self.vocabulary.tokens(&sentence.text());
        let mut features = Vec::new();
        for token in &mut tokens {
            let (corrected, own) = self.corrected.entry(token.form().to_owned()).or_insert_with(|| {
                let mut corrected = token.clone();
                self.model.correct(&mut corrected, self.vocabulary);
                let own = self.model.features(&corrected);
                (corrected, own)
            });
            token.spellings.extend_from_slice(&corrected.spellings[1..]);
            features.push(own.clone());
        }
        for (token, own) in tokens.iter().zip(&mut features) {
            if token.kind == Kind::Word && token.word().is_content() && self.dice.f32() < self.effort.hidden_share {
                *own = features::of_unseen_word(token.word());
            }
        }
        features::add_proposals(&mut features, &tokens, self.vocabulary);
        self.model.add_message(input, &tokens, &features);

        let names = &self.model.names;
        let [labels, marks, acts] = names.columns();
        let place = |all: &[String], name: &String| all.binary_search(name).unwrap_or_default();
        let mut previous_label = 0;
        answers.push(Answer {
            winners: vec![acts.start + place(&names.acts, &sentence.act)],
            previous_label,
        });
        for token in &tokens {
            let mut answer = Answer {
                winners: Vec::new(),
                previous_label,
            };
            if let Some(piece) = sentence
                .piece_at(token.bytes.start)
                .filter(|_| self.variations.has_spans(&sentence.act))
            {
                previous_label = place(&names.labels, &piece.label);
                answer.winners.push(labels.start + previous_label);
                if !piece.label.is_empty() {
                    answer.winners.push(marks.start + place(&names.marks, &piece.mark));
                }
            }
            answers.push(answer);
        }
    }
}
