//! What a message does to a booking and what it gives, by four classifiers that are trained on `data/booking`.

use std::{ops::Range, sync::LazyLock};

use serde::{Deserialize, Serialize};
use sufler_lang::{Case, Guess, Linear, Phone, Word, name_in_case};

use super::{
    Request,
    tokens::{Context, Tokens},
};
use crate::classifier::Classifier;

const MOST_NAMES: usize = 5;
const MOST_NAME_WORDS: usize = 3;
const MOST_NAME_CHARS: usize = 60;
/// The doubt up to which a number is taken for the customer's phone, and that up to which it is asked about. The
/// likeliest number of a request is taken even then, since a user who never answers the question would be lost.
const DOUBT_UNASKED: f32 = 0.5;
const DOUBT_WHEN_ASKED: f32 = 0.7;
const SURELY_ANOTHERS: f32 = 0.85;
const LIKELY_NAME: f32 = 0.5;
/// Less is asked of a word that the dictionary knows as a name, beside a phone or in a correction, and of a capitalised
/// word that is the whole answer to a request for a name.
const EXPECTED_NAME: f32 = 0.2;
/// A wish that is kept for nothing costs staff a glance, and one that is dropped costs a customer.
const LIKELY_WISH: f32 = 0.25;

static ACTS: LazyLock<Classifier> = LazyLock::new(|| {
    Classifier::parse(
        include_str!("../../data/models/act-words.tsv"),
        include_str!("../../data/models/act-meaning.tsv"),
    )
});
static NUMBERS: LazyLock<Classifier> = LazyLock::new(|| {
    Classifier::parse(
        include_str!("../../data/models/number-words.tsv"),
        include_str!("../../data/models/number-meaning.tsv"),
    )
});
static NAMES: LazyLock<Linear> = LazyLock::new(|| Linear::parse(include_str!("../../data/models/name-words.tsv")));
static WISHES: LazyLock<Linear> = LazyLock::new(|| Linear::parse(include_str!("../../data/models/wish-words.tsv")));

/// `data/booking/README.md` explains each.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Act {
    Book,
    Another,
    Fix,
    Wish,
    Cancel,
    Restore,
    Move,
    Refuse,
    Wait,
    #[default]
    Other,
}

pub(crate) struct Reading {
    pub(crate) context: Context,
    pub(crate) act: Act,
    /// The probability of that act.
    pub(crate) confidence: f32,
    pub(super) acts: Guess<'static>,
    pub(super) numbers: Vec<Number>,
    /// Whether it has a new number beside one that a request has already.
    pub(super) quotes_a_phone: bool,
    /// Those whom the requests are for.
    pub(super) names: Vec<Name>,
    pub(super) is_only_a_name: bool,
    /// The writer, if the request is for somebody else.
    pub(super) caller: Option<Name>,
    pub(super) wishes: Vec<String>,
    pub(super) words: Vec<Word>,
}

pub(super) struct Number {
    pub(super) phone: Phone,
    pub(super) roles: Guess<'static>,
    /// The probability that it is no way to reach the customer.
    pub(super) doubt: f32,
    /// Whether it is taken as a way to reach the customer.
    pub(super) is_contact: bool,
}

/// This is a stored format.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Name {
    /// In the nominative, with capitals.
    pub(super) text: String,
    /// Whether it was written so: «запишите Алису» is not about the writer.
    pub(super) is_nominative: bool,
    pub(super) at: usize,
}

impl Reading {
    pub(crate) fn of(text: &str, context: Context, vector: Option<&[f32]>) -> Self {
        let tokens = Tokens::new(text, context);
        let acts = ACTS.guess(&tokens.act_sight(vector));
        let (label, confidence) = acts.best();
        let most_doubt = if context == Context::Asked {
            DOUBT_WHEN_ASKED
        } else {
            DOUBT_UNASKED
        };
        let number = |(index, (_, phone)): (usize, &(usize, Phone))| {
            let roles = NUMBERS.guess(&tokens.number_sight(index, vector));
            // A number can be the wrong one only beside another, in the message or in a request.
            let has_a_rival = tokens.phones.len() > 1 || matches!(context, Context::Naming | Context::Done);
            let doubt = roles.probability("not") + if has_a_rival { roles.probability("wrong") } else { 0.0 };
            Number {
                phone: phone.clone(),
                roles,
                doubt,
                is_contact: doubt < most_doubt,
            }
        };
        let mut reading = Self {
            context,
            act: serde_json::from_value(label.into()).unwrap_or_default(),
            confidence,
            acts,
            numbers: tokens.phones.iter().enumerate().map(number).collect(),
            quotes_a_phone: false,
            names: Vec::new(),
            is_only_a_name: false,
            caller: None,
            wishes: Vec::new(),
            words: Vec::new(),
        };
        if reading.act == Act::Book && !reading.gives_a_phone() {
            let whole = reading
                .numbers
                .iter_mut()
                .filter(|number| number.phone.number.is_some());
            if let Some(likeliest) = whole.min_by(|a, b| a.doubt.total_cmp(&b.doubt)) {
                likeliest.is_contact = likeliest.doubt < SURELY_ANOTHERS;
            }
        }
        // Most messages have nothing to do with a booking, and their words need no labels.
        if context != Context::New || reading.acts.probability("other") < 0.99 || !reading.numbers.is_empty() {
            let is_name = reading.read_names(&tokens);
            reading.is_only_a_name = !is_name.is_empty() && !is_name.contains(&false);
            reading.read_wishes(&tokens, &is_name);
        }
        reading.words = tokens.words;
        reading
    }

    /// Word order misleads about which of two numbers corrects the other, and the chat's requests leave no doubt: the
    /// new one is the one that they don't have.
    pub(crate) fn compare_with(&mut self, requests: &[Request]) {
        let is_known = |number: &Number| {
            number.phone.number.is_some() && requests.iter().any(|request| request.phone == number.phone.number)
        };
        let is_new = |number: &Number| {
            number.phone.number.is_some() && !is_known(number) && number.roles.probability("not") < 0.5
        };
        if self.numbers.iter().any(is_known) && self.numbers.iter().any(is_new) {
            self.quotes_a_phone = true;
            for number in &mut self.numbers {
                number.is_contact = is_new(number);
            }
        }
    }

    /// Whether it gives a whole number at which to call.
    pub(crate) fn gives_a_phone(&self) -> bool {
        self.numbers
            .iter()
            .any(|number| number.is_contact && number.phone.number.is_some())
    }

    /// A whole number that is probably not the customer's, though not so surely as to be passed over in silence.
    pub(super) fn doubtful_phone(&self) -> Option<&str> {
        // No number that answers our own request for one is passed over.
        let is_an_answer = self.context == Context::Asked && self.act != Act::Refuse;
        let doubtful = self
            .numbers
            .iter()
            .filter(|number| is_an_answer || number.doubt < SURELY_ANOTHERS);
        doubtful.filter_map(|number| number.phone.number.as_deref()).next()
    }

    /// Returns, for each word, whether it is part of a name.
    fn read_names(&mut self, tokens: &Tokens<'_>) -> Vec<bool> {
        let guess = |word: usize| {
            let guess = Some(word)
                .filter(|word| !tokens.words[*word].is_number())
                .map(|word| NAMES.guess(&tokens.name_features(word)));
            let is_the_answer = matches!(self.context, Context::Asked | Context::Naming)
                && tokens.words.len() == 1
                && tokens.text.trim_start().starts_with(char::is_uppercase);
            let is_expected = is_the_answer
                || tokens.words[word].is_personal_name() && (self.act == Act::Fix || self.gives_a_phone());
            guess.filter(|guess| {
                1.0 - guess.probability("none") >= if is_expected { EXPECTED_NAME } else { LIKELY_NAME }
            })
        };
        let guesses: Vec<_> = (0..tokens.words.len()).map(guess).collect();
        let mut runs: Vec<Range<usize>> = Vec::new();
        for word in (0..guesses.len()).filter(|word| guesses[*word].is_some()) {
            let goes_on = |run: &Range<usize>| {
                // «Ершова, Мария» is one person, and «Пётр, Мария» are two.
                let are_two = tokens.words[word].can_be_first_name()
                    && tokens.words[run.clone()].iter().any(Word::can_be_first_name);
                let gap = tokens.gap_before(word);
                run.end == word && run.len() < MOST_NAME_WORDS && (["", "-"].contains(&gap) || gap == "," && !are_two)
            };
            match runs.last_mut() {
                Some(run) if goes_on(run) => run.end += 1,
                _ => runs.push(word..word + 1),
            }
        }
        let phones = self
            .numbers
            .iter()
            .filter(|number| number.is_contact && number.roles.best().0 != "spare")
            .count();
        for run in runs.iter().take(MOST_NAMES) {
            let share = |label| {
                guesses[run.clone()]
                    .iter()
                    .flatten()
                    .map(|guess| guess.probability(label))
                    .sum::<f32>()
            };
            let written = capitalised(&tokens.text[tokens.span(run)].replace(',', ""));
            let text = name_in_case(&written, Case::Nominative);
            let name = Name {
                is_nominative: text == written,
                text,
                at: tokens.span(run).start,
            };
            // A writer who leaves a phone for each name is booked too.
            let is_caller = share("caller") > share("name") && runs.len() > phones.max(1);
            if is_caller && self.caller.is_none() {
                self.caller = Some(name);
            } else if self.names.iter().all(|known| known.text != name.text) {
                self.names.push(name);
            }
        }
        guesses.iter().map(Option::is_some).collect()
    }

    fn read_wishes(&mut self, tokens: &Tokens<'_>, is_name: &[bool]) {
        let mut wishes: Vec<Range<usize>> = Vec::new();
        for clause in tokens.clauses(is_name) {
            // A question that comes with the contacts is not answered, so staff must see it.
            let is_question = tokens.gap_before(clause.end).contains('?') && self.context != Context::New;
            if !is_question && WISHES.guess(&tokens.wish_features(clause.clone())).probability("wish") < LIKELY_WISH {
                continue;
            }
            match wishes.last_mut() {
                Some(wish) if wish.end == clause.start => wish.end = clause.end,
                _ => wishes.push(clause),
            }
        }
        self.wishes = wishes
            .iter()
            .map(|wish| tokens.text[tokens.span(wish)].to_owned())
            .collect();
    }
}

fn capitalised(name: &str) -> String {
    let mut capitalised = String::new();
    for letter in name.chars().take(MOST_NAME_CHARS) {
        if capitalised.ends_with(char::is_alphabetic) {
            capitalised.push(letter);
        } else {
            capitalised.extend(letter.to_uppercase());
        }
    }
    capitalised
}
