use std::collections::HashMap;

use serde::Deserialize;
use sufler_domain::{OwnerFiles, Result};
use sufler_lang::Language;

use crate::lists;

/// The lists of `data/phrases.ru.toml`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Phrase {
    Greeting,
    Thanks,
    Farewell,
    Identity,
    Listening,
    Declined,
    Offer,
    OfferAbout,
    OfferQuestion,
    OfferBooking,
    AnythingElse,
    NotFound,
    NotFoundSelected,
    PartNotFound,
    Exhausted,
    Clarify,
    WhatExactly,
    Doubt,
    Clause,
    Quoting,
    Recognised,
    Variants,
    ManyVariants,
    Guesses,
    MoreRows,
    ItemAbsent,
    Nearest,
    NotStated,
    Muddled,
    NoValue,
    Cheapest,
    Dearest,
    WithinLimit,
    NoneWithinLimit,
    RowCount,
    Total,
    NoTotal,
    From,
    NameColumn,
    PriceColumn,
    Handoff,
    HandoffWithPhone,
    Complaint,
    Emergency,
    EmergencyWithPhone,
    IsItUrgent,
    Repeated,
    Callback,
    NoBooking,
    Consent,
    AskContact,
    AskPhone,
    AskPhoneOnly,
    AskName,
    AskWhom,
    BadPhone,
    RetypePhone,
    WhichPhone,
    ConfirmPhone,
    SamePhone,
    Corrected,
    Noted,
    PassedOn,
    WhyPhone,
    Waiting,
    Cancellation,
    ConfirmCancellation,
    Cancelled,
    Booked,
    BookedFor,
    ChoiceYes,
    ChoiceBook,
}

type Book = HashMap<Phrase, Vec<String>>;

pub(crate) struct Phrases {
    russian: Book,
    english: Book,
}

/// The phrases of one language, on one turn.
#[derive(Clone, Copy)]
pub(crate) struct Voice<'a> {
    book: &'a Book,
    pub(crate) language: Language,
    turn: usize,
}

impl Phrases {
    pub(crate) fn load(files: &dyn OwnerFiles) -> Result<Self> {
        Ok(Self {
            russian: lists::load("phrases.ru.toml", include_str!("../data/phrases.ru.toml"), files)?,
            english: lists::load("phrases.en.toml", include_str!("../data/phrases.en.toml"), files)?,
        })
    }

    pub(crate) fn voice(&self, language: Language, turn: usize) -> Voice<'_> {
        let book = match language {
            Language::Russian => &self.russian,
            Language::English => &self.english,
        };
        Voice { book, language, turn }
    }
}

impl Voice<'_> {
    pub(crate) fn say(self, phrase: Phrase) -> String {
        self.fill(phrase, &[])
    }

    /// An owner's empty list says nothing.
    pub(crate) fn fill(self, phrase: Phrase, values: &[(&str, &str)]) -> String {
        let wording = self
            .book
            .get(&phrase)
            .and_then(|wordings| wordings.get(self.turn.checked_rem(wordings.len())?));
        values
            .iter()
            .fold(wording.cloned().unwrap_or_default(), |text, (name, value)| {
                text.replace(&format!("{{{name}}}"), value)
            })
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn both_languages_have_the_same_phrases() {
        let Phrases { russian, english } = Phrases::load(&BTreeMap::<String, String>::new()).unwrap();
        assert_eq!(russian.len(), Phrase::ChoiceBook as usize + 1);
        assert!(russian.keys().all(|phrase| english.contains_key(phrase)));
    }

    #[test]
    fn an_owner_replaces_or_extends_a_list_and_a_typo_is_named() {
        let load = |own: &str| Phrases::load(&BTreeMap::from([("phrases.ru.toml".to_owned(), own.to_owned())]));
        let phrases = load(r#"greeting = ["Мяу!", "..."]"#).unwrap();
        let greetings = [0, 1].map(|turn| phrases.voice(Language::Russian, turn).say(Phrase::Greeting));
        assert_eq!(greetings, ["Мяу!", "Здравствуйте! Чем могу помочь?"]);
        let error = load("greting = []").err().unwrap().to_string();
        assert!(
            error.starts_with("phrases.ru.toml") && error.contains("greting"),
            "{error}"
        );
    }
}
