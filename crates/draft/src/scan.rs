//! Reading one phrase for one field, keeping count of which words are accounted for.

use std::ops::Range;

use jiff::civil::Date;
use sufler_lang::{Amount, Class, Unit, Word};

use crate::{
    facts::{Facts, Value},
    legal::Period,
    phrase::Phrase,
    profile::{Field, Profile},
    vocabulary::{Cue, Patterns},
};

/// What holds for a whole message.
#[derive(Clone, Copy)]
pub(crate) struct Context<'a> {
    pub(crate) profile: &'a Profile,
    pub(crate) facts: &'a Facts,
    pub(crate) today: Date,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Stance {
    /// The phrase is about something else, so only what is unmistakable counts.
    Passing,
    /// The phrase is about this field.
    Offered,
    /// And the field was asked for.
    Asked,
}

pub(crate) struct Scan<'a> {
    pub(crate) context: Context<'a>,
    pub(crate) field: &'a Field,
    pub(crate) phrase: &'a Phrase,
    pub(crate) stance: Stance,
    pub(crate) taken: &'a mut [bool],
    /// The terms of the whole message so far, each with its quotation.
    pub(crate) found: &'a mut Vec<Found>,
}

#[derive(Debug, Clone)]
pub(crate) struct Found {
    pub(crate) name: String,
    pub(crate) value: Value,
    pub(crate) quote: String,
}

impl<'a> Scan<'a> {
    pub(crate) fn in_passing(&self) -> bool {
        self.stance == Stance::Passing
    }

    pub(crate) fn words(&self) -> &'a [Word] {
        &self.phrase.words
    }

    pub(crate) fn take(&mut self, words: impl IntoIterator<Item = usize>) {
        words.into_iter().for_each(|word| self.taken[word] = true);
    }

    /// Takes some words, and the prepositions before them.
    pub(crate) fn take_with_lead(&mut self, words: Range<usize>) {
        const LEADS: &[&str] = &[
            "в",
            "во",
            "на",
            "за",
            "по",
            "с",
            "со",
            "до",
            "к",
            "под",
            "от",
            "через",
            "течение",
            "срок",
            "for",
            "from",
            "at",
            "until",
            "by",
        ];
        let lead = (0..words.start)
            .rev()
            .take_while(|at| self.phrase.is_at(*at, LEADS))
            .count();
        self.take(words.start - lead..words.end);
    }

    /// Takes every match, and tells whether there was one.
    pub(crate) fn take_all(&mut self, patterns: &Patterns) -> bool {
        let words: Vec<usize> = patterns.matches(self.words()).flatten().collect();
        self.take(words.iter().copied());
        !words.is_empty()
    }

    /// Where a cue's first match starts.
    pub(crate) fn position(&self, cue: Cue) -> Option<usize> {
        cue.matches(self.words()).map(|words| words[0]).min()
    }

    /// The amounts that nothing has taken yet.
    pub(crate) fn amounts(&self) -> Vec<&'a Amount> {
        self.phrase
            .amounts
            .iter()
            .filter(|amount| !self.taken[amount.words.start])
            .collect()
    }

    /// The same, of lengths of time only, and not those of a rate: «в месяц», «каждую неделю».
    pub(crate) fn periods(&self) -> Vec<(&'a Amount, Period)> {
        let is_rate = |amount: &Amount| {
            self.phrase.is_before(
                amount.words.start,
                &["в", "каждый", "конец", "начало", "per", "a", "every"],
            ) && amount.words.len() == 1
                || self.phrase.is_before(amount.words.start, &["каждый"])
                || amount.words.start > 1 && self.phrase.is_before(amount.words.start - 1, &["раз"])
        };
        let period = |amount: &'a Amount| {
            let working = amount.words.clone().any(|word| {
                self.phrase
                    .is_at(word, &["рабочий", "банковский", "working", "business"])
            });
            Some((amount, Period::of(amount, working)?))
        };
        self.amounts()
            .into_iter()
            .filter(|amount| !is_rate(amount))
            .filter_map(period)
            .collect()
    }

    /// Whether an amount is money: it has a currency, or it is a number that counts nothing else.
    pub(crate) fn is_money(&self, amount: &Amount) -> bool {
        let (first, end) = (&self.words()[amount.words.start], amount.words.end);
        let is_part_of_name = [amount.words.start, end].iter().any(|at| {
            let gap = self.phrase.gap_before(*at);
            (1..self.words().len()).contains(at) && (gap.is_empty() || gap == "-" || gap.contains('№'))
        });
        let is_counted = |next: &Word| {
            let is_about_money = self.field.kind.is_filler(next)
                || Cue::Prepay.hold(next)
                || Cue::Whole.hold(next)
                || Cue::Deposit.hold(next)
                || Cue::Fine.hold(next)
                || self
                    .field
                    .kind
                    .choices()
                    .iter()
                    .any(|choice| choice.patterns.hold(next));
            matches!(next.class, Class::Noun | Class::Adjective | Class::Name)
                && !is_about_money
                && !self.is_unit_price(amount)
        };
        let counts_next = self
            .words()
            .get(end)
            .is_some_and(|next| self.phrase.gap_before(end).trim().is_empty() && is_counted(next));
        let is_ordinal = first.class == Class::Adjective || self.phrase.slice(amount.words.clone()).contains('-');
        let is_scaled = amount.value >= 1000.0 && amount.words.len() > 1;
        amount.unit.is_money()
            || amount.unit == Unit::Other
                && amount.value >= 10.0
                && !is_part_of_name
                && !is_ordinal
                && (is_scaled
                    && !self
                        .words()
                        .get(end)
                        .is_some_and(|next| Cue::Measure.hold(next) || next.form == "штук")
                    || !counts_next)
    }

    /// «1650 мешок»: a count of 1650 would be «мешков».
    pub(crate) fn is_unit_price(&self, amount: &Amount) -> bool {
        let unit = self
            .words()
            .get(amount.words.end)
            .filter(|unit| Cue::Unit.hold(unit) && unit.form.chars().count() > 2 && unit.form != "шт");
        self.stance == Stance::Asked && amount.value % 10.0 != 1.0 && unit.is_some_and(|unit| unit.form == unit.lemma())
    }

    /// A term that this message has given already.
    pub(crate) fn said(&self, name: &str) -> Option<&Value> {
        self.found
            .iter()
            .find(|found| found.name == name)
            .map(|found| &found.value)
    }

    /// Gives a term, unless the message has given it already. Tells whether the term now has this value.
    pub(crate) fn give(&mut self, name: &str, value: Value) -> bool {
        if let Some(said) = self.said(name) {
            return *said == value;
        }
        self.found.push(Found {
            name: name.into(),
            value,
            quote: self.phrase.text.clone(),
        });
        true
    }

    pub(crate) fn choose(&mut self, name: &str, choice: &str) -> bool {
        self.give(name, Value::Choice(choice.into()))
    }

    /// Gives a term, or adds to what the message has given for it.
    pub(crate) fn extend(&mut self, name: &str, separator: &str, value: Value) {
        let Some(found) = self.found.iter_mut().find(|found| found.name == name) else {
            self.give(name, value);
            return;
        };
        found.value = match (&found.value, value) {
            (Value::Text(first), Value::Text(next)) => Value::Text([first, separator, &next].concat()),
            (Value::Text(first) | Value::Words(first), Value::Text(next) | Value::Words(next)) => {
                Value::Words([first, separator, &next].concat())
            }
            (_, value) => value,
        };
        if !found.quote.ends_with(&self.phrase.text) {
            found.quote = format!("{}, {}", found.quote, self.phrase.text);
        }
    }

    /// Reads the terms that are a choice among a few.
    pub(crate) fn choices(&mut self) {
        for choice in self
            .field
            .kind
            .choices()
            .iter()
            .filter(|choice| choice.passing || self.stance != Stance::Passing)
            .collect::<Vec<_>>()
        {
            let (name, value) = choice.term.split_once('=').unwrap_or((&choice.term, "yes"));
            let is_denied = |words: &[usize]| self.phrase.is_before(words[0], &["не", "not"]);
            let fresh: Vec<_> = choice
                .patterns
                .matches(self.words())
                .filter(|words| words.iter().all(|word| !self.taken[*word]) && !is_denied(words))
                .collect();
            let by_side = ["ours", "theirs"]
                .iter()
                .any(|side| value == *side || self.said(name) == Some(&Value::Choice((*side).into())));
            if !fresh.is_empty() && (self.choose(name, value) || by_side) {
                fresh.into_iter().for_each(|words| self.take(words));
            }
        }
    }

    /// What the phrase says beyond its terms: «плюс премия». Unasked, words before the first term are mere chat.
    pub(crate) fn remainder(&self) -> Option<&'a str> {
        let (words, profile) = (self.words(), self.context.profile);
        let Some(first_taken) = self.taken.iter().position(|taken| *taken) else {
            return self.left_over().next().map(|_| &*self.phrase.text);
        };
        let is_deal = |word: &Word| {
            [Cue::Transfer, Cue::Person, Cue::Generic]
                .iter()
                .any(|cue| cue.hold(word))
                || profile.names.hold(word)
                || profile.roles.iter().any(|role| role.verbs.hold(word))
        };
        let left: Vec<_> = self
            .left_over()
            .filter(|at| !is_deal(&words[*at]) && (self.stance == Stance::Asked || *at > first_taken))
            .collect();
        let (first, last) = (*left.first()?, *left.last()?);
        let lead = (0..first)
            .rev()
            .take_while(|at| !self.taken[*at] && !words[*at].is_any(&["и", "а", "но"]))
            .count();
        let tail = (last + 1..words.len()).take_while(|at| !self.taken[*at]).count();
        Some(self.phrase.slice(first - lead..last + 1 + tail))
    }

    /// The words that say something, and that nothing has accounted for.
    pub(crate) fn left_over(&self) -> impl Iterator<Item = usize> {
        (0..self.words().len()).filter(|at| self.is_left_over(*at))
    }

    pub(crate) fn is_left_over(&self, at: usize) -> bool {
        let word = &self.words()[at];
        let is_idle = || {
            !word.is_content() && !word.is_negation()
                || self.field.kind.is_filler(word)
                || [Cue::Padding, Cue::Change, Cue::Add].iter().any(|cue| cue.hold(word))
                || self.context.profile.roles.iter().any(|role| role.nouns.hold(word))
        };
        !self.taken[at] && !is_idle()
    }
}
