//! A classifier in two halves: one sees a message's words, and the other its vector.

use sufler_lang::{Features, Guess, Linear};

/// The default embedding model, on whose vectors the second halves were fitted. With any other, words decide alone.
pub const FITTED_EMBEDDER: &str = "local:rev_494c9208adc6";
const MEANING_SHARE: f32 = 0.5;

/// What each half sees of the thing to be labelled.
#[derive(Clone)]
pub struct Sight {
    pub words: Features,
    pub meaning: Option<Features>,
}

impl Sight {
    /// A vector says nothing of where the chat stands, so both halves see the `circumstances`.
    pub(crate) fn new(mut words: Features, circumstances: Features, vector: Option<&[f32]>) -> Self {
        let meaning = vector.map(|vector| {
            let axes = (0..).zip(vector).map(|(axis, value)| (format!("{axis:03}"), *value));
            axes.chain(circumstances.clone()).collect()
        });
        words.extend(circumstances);
        Self { words, meaning }
    }
}

pub struct Classifier {
    pub by_words: Linear,
    pub by_meaning: Linear,
}

impl Classifier {
    pub(crate) fn parse(by_words: &str, by_meaning: &str) -> Self {
        Self {
            by_words: Linear::parse(by_words),
            by_meaning: Linear::parse(by_meaning),
        }
    }

    pub fn guess(&self, sight: &Sight) -> Guess<'_> {
        let mut scores = self.by_words.scores(&sight.words);
        if let Some(meaning) = &sight.meaning {
            for (score, meant) in scores.iter_mut().zip(self.by_meaning.scores(meaning)) {
                *score += MEANING_SHARE * (meant - *score);
            }
        }
        self.by_words.guess_from(scores)
    }
}
