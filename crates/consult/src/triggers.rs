use serde::{Deserialize, Serialize};
use sufler_domain::{OwnerFiles, Result};
use sufler_lang::{Pattern, Word};

use crate::lists;

/// The lists of `data/triggers.ru.toml`, which explains them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Cue {
    Greeting,
    Thanks,
    Farewell,
    Identity,
    Acknowledgement,
    Confusion,
    Yes,
    Assent,
    No,
    More,
    Filler,
    Price,
    Duration,
    When,
    Place,
    Rate,
    Count,
    Compare,
    Detail,
    Tariff,
    Cheapest,
    Dearest,
    Total,
    Both,
    HowMany,
    Listing,
    Stock,
    Generic,
    WholeList,
    Repealed,
    Person,
    Complaint,
    Emergency,
    Doubt,
    Booking,
    Cancellation,
    Keep,
    AboutBooking,
    Mine,
    All,
    LastDigits,
    AreaCode,
    EarlierPhone,
    Refusal,
    Offer,
}

impl Cue {
    /// A dialogue act, whose words are no part of a question.
    pub(crate) fn is_act(self) -> bool {
        self <= Self::Filler
    }

    /// Looked for in a model's reply, and not in a user's message.
    pub(crate) fn is_models(self) -> bool {
        self >= Self::Refusal
    }

    /// A kind of answer that a question can ask for.
    pub(crate) fn is_aspect(self) -> bool {
        (Self::Price..=Self::Count).contains(&self)
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Match {
    pub(crate) cue: Cue,
    /// Ascending, and never empty.
    pub(crate) words: Vec<usize>,
}

/// Both languages' triggers: people mix them.
pub(crate) struct Triggers(Vec<(Cue, Pattern)>);

impl Triggers {
    pub(crate) fn load(files: &dyn OwnerFiles) -> Result<Self> {
        let russian = lists::load::<Cue>("triggers.ru.toml", include_str!("../data/triggers.ru.toml"), files)?;
        let english = lists::load("triggers.en.toml", include_str!("../data/triggers.en.toml"), files)?;
        let lists = russian.into_iter().chain(english);
        let mut patterns: Vec<_> = lists
            .flat_map(|(cue, list)| list.into_iter().map(move |source| (cue, Pattern::new(&source))))
            .collect();
        patterns.sort_by_key(|(cue, _)| *cue);
        Ok(Self(patterns))
    }

    /// Every match of the wanted cues, the longest first.
    pub(crate) fn find(&self, words: &[Word], wanted: impl Fn(Cue) -> bool) -> Vec<Match> {
        let patterns = self.0.iter().filter(|(cue, _)| wanted(*cue));
        let mut found: Vec<_> = patterns
            .flat_map(|(cue, pattern)| pattern.matches(words).map(|words| Match { cue: *cue, words }))
            .collect();
        found.sort_by_key(|found| std::cmp::Reverse(found.words.len()));
        found
    }
}
