//! What a message is doing when no trigger says so: «вторую неделю не могу добиться ответа» is a complaint.
//!
//! Two weak readers of the example messages vote: naive Bayes over their words, and the nearest examples by meaning.

use std::collections::HashMap;

use serde::Serialize;
use sufler_lang::{respell, words};

use crate::lists::OwnFile;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Intent {
    Question,
    Yes,
    No,
    Social,
    Booking,
    Person,
    Complaint,
    Emergency,
}

macro_rules! lists {
    ($($intent:ident $file:literal),*) => {
        [$((Intent::$intent, $file, include_str!(concat!("../data/", $file)))),*]
    };
}

const LISTS: [(Intent, &str, &str); 8] = lists![
    Question "examples/question.txt", Yes "examples/yes.txt", No "examples/no.txt", Social "examples/social.txt",
    Booking "examples/booking.txt", Person "examples/person.txt", Complaint "examples/complaint.txt",
    Emergency "examples/emergency.txt"
];

/// A value for each of `LISTS`.
type Votes = [f32; LISTS.len()];

const SMOOTHING: f32 = 0.2;
/// Features of one message are far from independent, so their evidence is discounted.
const WORDS_WEIGHT: f32 = 0.5;
const MEANING_WEIGHT: f32 = 1.0;
/// How fast an example's say falls with its distance.
const SHARPNESS: f32 = 20.0;

pub(crate) struct Intents {
    pub(crate) examples: Vec<String>,
    /// For each example, the index of its list.
    labels: Vec<usize>,
    counts: HashMap<String, Votes>,
    totals: Votes,
}

impl Intents {
    /// An owner's examples are added to the built-in ones.
    pub(crate) fn load(own_file: OwnFile<'_>) -> Self {
        let mut intents =
            Self { examples: Vec::new(), labels: Vec::new(), counts: HashMap::new(), totals: Votes::default() };
        for (label, (_, file, built_in)) in LISTS.into_iter().enumerate() {
            let own = own_file(file).unwrap_or_default();
            for example in built_in
                .lines()
                .chain(own.lines())
                .map(str::trim)
                .filter(|line| !line.is_empty() && !line.starts_with('#'))
            {
                for feature in features(&respell(example)) {
                    intents.counts.entry(feature).or_default()[label] += 1.0;
                    intents.totals[label] += 1.0;
                }
                intents.examples.push(example.to_owned());
                intents.labels.push(label);
            }
        }
        intents
    }

    /// The likeliest intent and its probability. `resemblance` is the message's closeness to each example.
    pub(crate) fn guess(&self, text: &str, resemblance: Option<&[f32]>) -> (Intent, f32) {
        let mut scores = Votes::default();
        for counts in features(text).iter().filter_map(|feature| self.counts.get(feature)) {
            for (label, score) in scores.iter_mut().enumerate() {
                *score += WORDS_WEIGHT
                    * ((counts[label] + SMOOTHING) / (self.totals[label] + SMOOTHING * self.counts.len() as f32)).ln();
            }
        }
        let mut nearness = [f32::MIN_POSITIVE; LISTS.len()];
        for (example, label) in self.labels.iter().enumerate() {
            // With no vectors every example is equally near, which leaves the lists' sizes as the prior.
            nearness[*label] += resemblance.map_or(1.0, |closeness| (SHARPNESS * closeness[example]).exp());
        }
        scores.iter_mut().zip(nearness).for_each(|(score, nearness)| *score += MEANING_WEIGHT * nearness.ln());

        let best = (0..scores.len()).max_by(|a, b| scores[*a].total_cmp(&scores[*b])).unwrap_or(0);
        (LISTS[best].0, scores.iter().map(|score| (score - scores[best]).exp()).sum::<f32>().recip())
    }
}

/// Lemmas and their pairs, and the beginnings and endings of words: an ending tells a past tense or an order.
fn features(text: &str) -> Vec<String> {
    let words = words(text);
    let name = |word: &sufler_lang::Word| if word.is_number() { "#".to_owned() } else { word.lemma().to_owned() };
    let mut features: Vec<String> = words.iter().map(name).collect();
    features.extend(words.windows(2).map(|pair| format!("{} {}", name(&pair[0]), name(&pair[1]))));
    features.extend(words.first().map(|first| format!("^{}", first.form)));
    for word in words.iter().filter(|word| word.is_content() && !word.is_number()) {
        let letters: Vec<char> = word.form.chars().collect();
        features.push(letters.iter().take(4).chain(&['*']).collect());
        if word.class == sufler_lang::Class::Verb {
            features.push(['*'].iter().chain(&letters[letters.len().saturating_sub(2)..]).collect());
        }
    }
    features.extend(text.matches(['?', '!']).map(String::from));
    features.push(format!("length {}", words.len().max(1).ilog2()));
    features.sort_unstable();
    features.dedup();
    features
}
