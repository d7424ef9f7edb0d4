//! Reading the numbers, dates and times within a span. `data/values.toml` turns its words into [`Part`]s, and a small
//! grammar for each kind of value reads those. A span with any word that is left over has no value.

mod dates;
mod hours;
mod point;
mod quantity;

use std::{collections::BTreeMap, sync::LazyLock};

use serde::Deserialize;
use sufler_lang::{Word, leading_number};

pub use self::{
    dates::{Dates, Stretch, Timeline},
    hours::{Moment, Window},
    quantity::{Quantity, Unit},
};
use crate::{
    Span, Vocabulary,
    token::{Kind, Token},
    vocabulary::Match,
};

const SHARED_TABLE: &str = "any";
/// No number is spelt with more words than this.
const MAX_NUMBER_WORDS: usize = 8;

pub(crate) static WORDS: LazyLock<Vocabulary> = LazyLock::new(|| {
    let tables: BTreeMap<String, BTreeMap<String, Vec<String>>> =
        toml::from_str(include_str!("../data/values.toml")).expect("the built-in words are valid");
    let mut vocabulary = Vocabulary::default();
    for (table, entries) in &tables {
        for (parts, names) in entries {
            for name in names {
                vocabulary.add(table, parts, name);
            }
        }
    }
    vocabulary
});

#[derive(Debug, Clone, Copy, PartialEq)]
enum Part {
    Number(Number),
    /// The three numbers of a date, with the year first. They may make no real date.
    Date([i16; 3]),
    /// Hours and minutes.
    Clock(u16, u16),
    Month(i8),
    /// A season, by its first month.
    Season(i8),
    /// Monday is 1.
    Weekday(i8),
    Cue(Cue),
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct Number {
    value: f64,
    is_ordinal: bool,
    /// What stands on each side of its point, if that may be a day and a month, or hours and minutes.
    halves: Option<(i8, i8)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[rustfmt::skip]
enum Cue {
    Nothing, Ordinal, Cardinal, Apostrophe,
    From, To, Before, After, Upon, Between, And, Dash, Inclusive, Origin, Onwards,
    Minute, Hour, Day, Week, Month, Quarter, QuarterSign, Half, HalfSign, Year, Years, Calendar, Am, Pm,
    First, Last, Trailing, Start, End, This, Same, Previous, BeforePrevious, Preceding, Following, Ago,
    Percent, Points, Contracts, Thousands, Millions, MillionsOrMinutes, Minus, Plus,
}

impl Part {
    /// Reads a part as `data/values.toml` writes it.
    fn parse(written: &str) -> Option<Self> {
        if let Ok(value) = written.parse() {
            return Some(Self::number(value));
        }
        match written.split_once(':') {
            Some(("month", number)) => number.parse().ok().map(Self::Month),
            Some(("season", number)) => number.parse().ok().map(Self::Season),
            Some(("weekday", number)) => number.parse().ok().map(Self::Weekday),
            _ => Cue::deserialize(toml::Value::from(written)).ok().map(Self::Cue),
        }
    }

    fn number(value: f64) -> Self {
        Self::Number(Number {
            value,
            ..Number::default()
        })
    }

    fn cue(&self) -> Option<Cue> {
        match self {
            Self::Cue(cue) => Some(*cue),
            _ => None,
        }
    }
}

impl Span<'_> {
    /// Gives the weekdays that it names, with Monday as 1.
    pub fn weekdays(&self) -> Option<Vec<i8>> {
        let parts = self.parts("weekdays")?;
        let mut days: Vec<i8> = Vec::new();
        let mut is_range = false;
        let has_from = parts.contains(&Part::Cue(Cue::From));
        for part in parts {
            match (part, days.last()) {
                (Part::Weekday(last), Some(first)) if is_range && *first < last => days.extend(first + 1..=last),
                (Part::Weekday(day), _) if !is_range => days.push(day),
                (Part::Cue(Cue::Dash | Cue::To | Cue::Before), Some(_)) => is_range = true,
                (Part::Cue(Cue::Upon), Some(_)) if has_from => is_range = true,
                (Part::Cue(Cue::From | Cue::Upon | Cue::And | Cue::Inclusive), _) => {}
                _ => return None,
            }
            is_range &= !matches!(part, Part::Weekday(_));
        }
        Some(days).filter(|days| !days.is_empty())
    }

    fn parts(&self, table: &str) -> Option<Vec<Part>> {
        // Respelling is slow, and seldom needed.
        self.parts_of(self.tokens(), table)
            .or_else(|| self.parts_of(&self.respelt(&WORDS), table))
    }

    fn parts_of(&self, tokens: &[Token], table: &str) -> Option<Vec<Part>> {
        let mut parts = Vec::new();
        let mut start = 0;
        while start < tokens.len() {
            let named = best_name(tokens, start, table);
            let number = number_at(&tokens[start..]);
            let named = named
                .filter(|named| number.is_none_or(|(_, length)| named.distance < 2 && named.tokens.len() >= length));
            if let Some(named) = named {
                for written in named.term.id.split(' ') {
                    push(&mut parts, Part::parse(written)?);
                }
                start = named.tokens.end;
            } else if let Some((number, length)) = number {
                parts.push(Part::Number(number));
                start += length;
            } else {
                parts.extend(date_or_clock(&tokens[start], self.is_latin())?);
                start += 1;
            }
        }
        Some(parts)
    }
}

/// Gives every number in a text, in figures or in words.
pub fn numbers_in(text: &str) -> Vec<f64> {
    let tokens = crate::token::tokens(text);
    let mut numbers = Vec::new();
    for start in 0..tokens.len() {
        numbers.extend(number_at(&tokens[start..]).map(|(number, _)| number.value));
        let named = best_name(&tokens, start, "quantity");
        numbers.extend(named.and_then(|named| named.term.id.split(' ').next()?.parse::<f64>().ok()));
    }
    numbers
}

/// A misspelling that is as near to another month or weekday names neither.
fn best_name(tokens: &[Token], start: usize, table: &str) -> Option<Match<'static>> {
    let mut matches = WORDS.matches_at(tokens, start);
    matches.retain(|found| found.term.role == table || found.term.role == SHARED_TABLE);
    matches.sort_by_key(|found| {
        (
            std::cmp::Reverse(found.tokens.len()),
            found.distance,
            found.term.role != table,
        )
    });
    let best = matches.first()?;
    let is_rival = |other: &Match<'_>| other.term.id != best.term.id && other.term.id.contains(':');
    let is_doubtful = best.distance > 1 && best.term.id.contains(':') && matches.iter().any(is_rival);
    (!is_doubtful).then(|| best.clone())
}

/// Adds a part. An ending joins the number before it.
fn push(parts: &mut Vec<Part>, part: Part) {
    match part {
        Part::Cue(Cue::Nothing) => {}
        Part::Cue(ending @ (Cue::Ordinal | Cue::Cardinal)) => {
            parts.pop_if(|last| *last == Part::Cue(Cue::Dash));
            if let Some(Part::Number(number)) = parts.last_mut() {
                number.is_ordinal = ending == Cue::Ordinal;
            }
        }
        other => parts.push(other),
    }
}

/// Reads a number in figures. A comma before exactly three digits separates thousands.
pub(crate) fn figures(written: &str) -> Option<f64> {
    let is_grouped = written
        .rsplit_once(',')
        .is_some_and(|(head, tail)| tail.len() == 3 && head != "0");
    let plain: String = written.split_whitespace().collect();
    plain.replace(',', if is_grouped { "" } else { "." }).parse().ok()
}

/// Gives the number that the tokens start with, in figures or in words, and how many tokens it takes.
fn number_at(tokens: &[Token]) -> Option<(Number, usize)> {
    let mut words = Vec::new();
    for token in tokens.iter().take(MAX_NUMBER_WORDS) {
        let is_numeral = |word: &&Word| leading_number(std::slice::from_ref(word)).is_some();
        let spellings = if token.word().known {
            &token.spellings[..1]
        } else {
            &token.spellings[..]
        };
        match token.kind {
            Kind::Word => words.push(spellings.iter().find(is_numeral).unwrap_or(token.word()).clone()),
            Kind::Number if words.is_empty() => words.push(Word {
                form: figures(token.form())?.to_string(),
                ..token.word().clone()
            }),
            _ => break,
        }
    }
    let (value, length) = leading_number(&words)?;
    let halves = tokens[0].form().split_once('.').filter(|(_, tail)| tail.len() == 2);
    let number = Number {
        value,
        is_ordinal: words[length - 1].class == sufler_lang::Class::Adjective,
        halves: halves.and_then(|(head, tail)| head.parse().ok().zip(tail.parse().ok())),
    };
    Some((number, length))
}

/// A date with slashes has its month first in a message in Latin letters, unless that is impossible.
fn date_or_clock(token: &Token, is_latin: bool) -> Option<Vec<Part>> {
    let pieces = token.form().split(['-', '.', '/', ':']);
    let numbers: Vec<i16> = pieces.filter_map(|piece| piece.parse().ok()).collect();
    let has_slashes = token.form().contains('/');
    match (token.kind, &numbers[..]) {
        (Kind::Clock, &[hours, minutes]) => Some(vec![Part::Clock(hours as u16, minutes as u16)]),
        (Kind::Month, &[a, b]) => Some(vec![Part::Month(a.min(b) as i8), Part::number(a.max(b).into())]),
        (Kind::Date, &[year @ (1000..), month, day]) => Some(vec![Part::Date([year, month, day])]),
        (Kind::Date, &[a, b, year]) if has_slashes && (b > 12 || a <= 12 && is_latin) => {
            Some(vec![Part::Date([year, a, b])])
        }
        (Kind::Date, &[day, month, year]) => Some(vec![Part::Date([year, month, day])]),
        _ => None,
    }
}
