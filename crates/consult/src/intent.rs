//! What a message is doing when no trigger says so: «вторую неделю не могу добиться ответа» is a complaint.

use serde::Serialize;
use sufler_lang::Classifier;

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

pub(crate) struct Intents(Classifier);

impl Intents {
    /// An owner's examples are added to the built-in ones.
    pub(crate) fn load(own_file: OwnFile<'_>) -> Self {
        let mut classifier = Classifier::default();
        for (_, file, built_in) in LISTS {
            classifier.learn(built_in.lines().chain(own_file(file).unwrap_or_default().lines()));
        }
        Self(classifier)
    }

    pub(crate) fn examples(&self) -> &[String] {
        self.0.examples()
    }

    /// The likeliest intent and its probability. `resemblance` is the message's closeness to each example.
    pub(crate) fn guess(&self, text: &str, resemblance: Option<&[f32]>) -> (Intent, f32) {
        let scores = self.0.weigh(text, resemblance, &(0..LISTS.len()).map(|class| vec![class]).collect::<Vec<_>>());
        let best = (0..scores.len()).max_by(|a, b| scores[*a].total_cmp(&scores[*b])).unwrap_or(0);
        (LISTS[best].0, scores[best].exp())
    }
}
