//! Whether a message calls for a person: it reports an emergency, complains, or asks for one.
//!
//! Keywords mislead here: «в крови» is in a question about a blood test too. So a classifier decides, which is trained on
//! `data/alarms`, where each kind has its lookalikes.

use std::sync::LazyLock;

use sufler_lang::words;

use crate::{
    classifier::{Classifier, Sight},
    features,
    triggers::Cue,
};

/// For each cue: its label, and the probabilities from which it is acted on at once and from which it is acted on if
/// the files have no answer. An emergency that is only suspected is asked about, since an ordinary question must not
/// be told to call 112.
const THRESHOLDS: [(Cue, &str, f32, f32); 3] = [
    (Cue::Emergency, "emergency", 0.85, 0.35),
    (Cue::Complaint, "complaint", 0.8, 0.35),
    (Cue::Person, "person", 0.8, 0.5),
];

static ALARMS: LazyLock<Classifier> = LazyLock::new(|| {
    Classifier::parse(
        include_str!("../data/models/alarm-words.tsv"),
        include_str!("../data/models/alarm-meaning.tsv"),
    )
});

#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub(crate) struct Alarm {
    pub(crate) cue: Cue,
    /// If it is not, an answer from the files comes first.
    pub(crate) is_sure: bool,
    pub(crate) percent: u8,
}

pub(crate) fn alarm(text: &str, vector: Option<&[f32]>) -> Option<Alarm> {
    let guess = ALARMS.guess(&sight(text, vector));
    let (cue, label, sure, _) = THRESHOLDS
        .into_iter()
        .find(|(_, label, _, likely)| guess.probability(label) >= *likely)?;
    let probability = guess.probability(label);
    Some(Alarm {
        cue,
        is_sure: probability >= sure,
        percent: (probability * 100.0) as u8,
    })
}

pub fn sight(text: &str, vector: Option<&[f32]>) -> Sight {
    let mut names = features::bag(&words(text));
    names.extend(text.matches(['?', '!']).map(String::from));
    Sight::new(features::of_unit_length(names), vec![("bias".into(), 0.3)], vector)
}
