//! What a message is doing when no trigger says so, by the examples that it is like: «звучит заманчиво» agrees.

use serde::Serialize;
use sufler_domain::OwnerFiles;
use sufler_lang::{Classifier, Word, respell, shared_subjects, words};

use crate::lists::own_text;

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

/// How close in meaning, or in its subjects, a message must be to an owner's example to be taken for the same.
const SAME_MEANING: f32 = 0.8;
const SAME_SUBJECTS: f32 = 0.75;

pub(crate) struct Intents {
    classifier: Classifier,
    /// The owner's examples, each with its place among all and its words.
    own: Vec<(Intent, usize, Vec<Word>)>,
}

impl Intents {
    /// An owner's examples are added to the built-in ones.
    pub(crate) fn load(files: &dyn OwnerFiles) -> Self {
        let mut classifier = Classifier::default();
        let mut own = Vec::new();
        for (intent, file, built_in) in LISTS {
            let added = own_text(files, file);
            let class = classifier.learn(built_in.lines().chain(added.lines()));
            for &index in classifier.indexes(class) {
                let example = &classifier.examples()[index];
                if added.lines().any(|line| line.trim() == example) {
                    own.push((intent, index, words(&respell(example))));
                }
            }
        }
        Self { classifier, own }
    }

    pub(crate) fn examples(&self) -> &[String] {
        self.classifier.examples()
    }

    /// The intent of the owner's example that the message all but repeats. It overrules the trained classifiers.
    pub(crate) fn taught(&self, said: &[Word], resemblance: Option<&[f32]>) -> Option<Intent> {
        let closeness = |(intent, index, example): &(Intent, usize, Vec<Word>)| {
            let by_meaning = resemblance.map_or(0.0, |closeness| closeness[*index] / SAME_MEANING);
            (*intent, by_meaning.max(shared_subjects(said, example) / SAME_SUBJECTS))
        };
        let nearest = self.own.iter().map(closeness).max_by(|a, b| a.1.total_cmp(&b.1));
        nearest
            .filter(|(_, closeness)| *closeness >= 1.0)
            .map(|(intent, _)| intent)
    }

    /// The likeliest intent and its probability. `resemblance` is the message's closeness to each example.
    pub(crate) fn guess(&self, text: &str, resemblance: Option<&[f32]>) -> (Intent, f32) {
        let scores = self.classifier.weigh(
            text,
            resemblance,
            &(0..LISTS.len()).map(|class| vec![class]).collect::<Vec<_>>(),
        );
        let best = (0..scores.len())
            .max_by(|a, b| scores[*a].total_cmp(&scores[*b]))
            .unwrap_or(0);
        (LISTS[best].0, scores[best].exp())
    }
}
