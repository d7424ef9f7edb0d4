//! Reading a span's words as a value of its term's type. Words that hold two figures, or none, have no value.

use std::sync::LazyLock;

use jiff::{ToSpan, civil::Date};
use regex::{Captures, Regex};
use sufler_lang::{Amount, Unit, Word, amounts, spoken_amounts, words};

use super::descriptions;
use crate::{
    calendar::days,
    legal::{Currency, Money, Period},
    term::{PeriodUnit, Term, ValueType},
    value::Value,
    vocabulary::{Cue, WORDS},
};

/// A contract's own date with no year lies no further back than this.
const PAST_MONTHS: i32 = 10;

/// What a value is read against.
#[derive(Clone, Copy)]
pub(crate) struct Setting<'a> {
    pub(crate) today: Date,
    /// A date with no year is the first such from this one on.
    pub(crate) earliest: Date,
    /// The value that it replaces, which lends a bare number its unit.
    pub(crate) old: Option<&'a Value>,
}

pub(crate) fn parse(text: &str, term: &Term, setting: Setting<'_>) -> Option<Value> {
    let text = &ungrouped(text);
    let words = &words(text);
    match term.value_type {
        ValueType::Choice | ValueType::Side => None,
        ValueType::Money => money(text, words),
        ValueType::Percent => percent(text, words, true),
        ValueType::Amount => {
            let was_share = matches!(setting.old, Some(Value::Percent(_)));
            let is_tiny = only(amounts(text, words)).is_some_and(|amount| amount.value < 1.0);
            percent(text, words, was_share || is_tiny).or_else(|| money(text, words))
        }
        ValueType::Deposit => period(text, words, None).or_else(|| money(text, words)),
        ValueType::Count => {
            let count = only(amounts(text, words)).or_else(|| only(spoken_amounts(text, words)))?;
            let months_in_unit = if count.unit == Unit::Years { 12.0 } else { 1.0 };
            let count = count.value * months_in_unit;
            (count >= 1.0 && count.fract() == 0.0).then(|| Value::Quantity(count, String::new()))
        }
        ValueType::Quantity => match (quantity(text, words)?, setting.old) {
            (Value::Quantity(count, own), Some(Value::Quantity(_, unit))) if own.is_empty() => {
                Some(Value::Quantity(count, unit.clone()))
            }
            (value, _) => Some(value),
        },
        ValueType::Unit => Some(unit(text, words)).filter(|unit| !unit.is_empty()).map(Value::Text),
        ValueType::Period => {
            let of_bare_number = match (setting.old, term.unit) {
                (Some(Value::Period(old)), _) => Some(*old),
                (_, Some(PeriodUnit::Days)) => Some(Period::Days(1)),
                _ => None,
            };
            period(text, words, of_bare_number)
        }
        ValueType::Date | ValueType::LastDate | ValueType::PastDate => date(text, words, term.value_type, setting),
        ValueType::Days => {
            let days: Vec<f64> = amounts(text, words).iter().map(|amount| amount.value).collect();
            let are_days = days.iter().all(|day| (1.0..=31.0).contains(day) && day.fract() == 0.0);
            (are_days && (1..=2).contains(&days.len()))
                .then(|| Value::Days(days.iter().map(|day| *day as u8).collect()))
        }
        ValueType::Code => Some(Value::Text(text.trim_start_matches(['№', ' ']).to_owned())),
        worded => descriptions::describe(text, worded).map(Value::Words),
    }
}

/// Takes the points out of «250.000». Before a word such as «млн», a point is a decimal one.
pub(crate) fn ungrouped(text: &str) -> String {
    static GROUPED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?<number>[\d.,]*\d[.,]\d{3}\b)(?<rest>[.,]\d\d\b)?(?<after>\s*[\w%]*)")
            .expect("the pattern is valid")
    });
    let replace = |found: &Captures<'_>| {
        let groups: Vec<&str> = found["number"].split(['.', ',']).collect();
        let is_grouped = (1..=3).contains(&groups[0].len())
            && !groups[0].starts_with('0')
            && groups[1..].iter().all(|group| group.len() == 3);
        if !is_grouped || found["after"].contains('%') || Cue::Scale.occur_in(&words(&found["after"])) {
            return found[0].to_owned();
        }
        groups.concat() + found.name("rest").map_or("", |rest| rest.as_str()) + &found["after"]
    };
    GROUPED.replace_all(text, replace).into_owned()
}

/// A figure may be repeated in words.
fn only(mut amounts: Vec<Amount>) -> Option<Amount> {
    let last = amounts.pop()?;
    amounts.iter().all(|other| other.value == last.value).then_some(last)
}

fn money(text: &str, words: &[Word]) -> Option<Value> {
    let mut all = spoken_amounts(text, words);
    all.retain(|amount| amount.unit.minutes().is_none() || words[amount.words.start].is_number());
    // In «380 тысяч одним платежом», the second numeral is no sum.
    if all.len() > 1 {
        all.retain(|amount| {
            amount.value != 1.0
                || amount.unit != Unit::Other
                || words[amount.words.start].form.starts_with(char::is_numeric)
        });
    }
    let is_measured = |amount: &Amount| {
        let next = words.get(amount.words.end).filter(|_| amount.unit == Unit::Other);
        next.is_some_and(|next| {
            !text[..next.span.start].ends_with('/') && WORDS.units.values().any(|unit| unit.said.hold(next))
        })
    };
    if all.iter().any(is_measured) {
        return None;
    }
    let is_kopecks = |amount: &mut Amount| words.get(amount.words.end).is_some_and(|next| Cue::Kopecks.hold(next));
    let kopecks = all.pop_if(is_kopecks).map_or(0.0, |kopecks| kopecks.value / 100.0);
    let amount = if all.is_empty() && kopecks > 0.0 {
        None
    } else {
        Some(only(all)?)
    };
    let currency = match amount.as_ref().map_or(Unit::Roubles, |amount| amount.unit) {
        Unit::Roubles | Unit::Other => Currency::Roubles,
        Unit::Dollars => Currency::Dollars,
        Unit::Euros => Currency::Euros,
        _ => return None,
    };
    Money::new(amount.map_or(0.0, |amount| amount.value) + kopecks, currency).map(Value::Money)
}

/// Tells whether a sum is a small number with no currency, which people say for so many thousands.
pub(crate) fn is_bare(text: &str) -> bool {
    let text = &ungrouped(text);
    let words = &words(text);
    let is_small =
        |amount: Amount| amount.unit == Unit::Other && amount.value < 1000.0 && amount.words.len() == words.len();
    only(amounts(text, words)).is_some_and(is_small)
}

fn percent(text: &str, words: &[Word], may_be_bare: bool) -> Option<Value> {
    let fraction = words
        .iter()
        .find_map(|word| word.lemmas.iter().find_map(|lemma| WORDS.fractions.get(lemma)));
    let value = match (only(amounts(text, words)), fraction) {
        (Some(amount), _) if amount.unit == Unit::Percent => amount.value,
        (Some(amount), Some(fraction)) if amount.value <= 2.0 => amount.value * fraction,
        (Some(amount), None) if amount.unit == Unit::Other && may_be_bare && amount.value <= 100.0 => amount.value,
        (None, Some(fraction)) => *fraction,
        (None, None) if words.iter().all(|word| Unit::named_by(word) == Some(Unit::Percent)) && !words.is_empty() => {
            1.0
        }
        _ => return None,
    };
    (0.0..=1000.0).contains(&value).then_some(Value::Percent(value))
}

pub(super) fn is_period(text: &str) -> bool {
    period(text, &words(text), None).is_some()
}

fn period(text: &str, words: &[Word], of_bare_number: Option<Period>) -> Option<Value> {
    let mut all = spoken_amounts(text, words);
    // In «первые два месяца», the first numeral counts nothing.
    if all.len() > 1 {
        all.retain(|amount| amount.unit != Unit::Other || amount.value != 1.0);
    }
    let amount = only(all)?;
    if amount.unit == Unit::Other {
        let kind = WORDS.kind_of_days(words)(1);
        let unit = if kind == Period::Days(1) { of_bare_number? } else { kind };
        let is_count = amount.value.fract() == 0.0 && (1.0..1000.0).contains(&amount.value);
        return is_count.then(|| Value::Period(unit.with_count(amount.value as u32)));
    }
    Period::of(&amount, WORDS.kind_of_days(words)).map(Value::Period)
}

fn quantity(text: &str, words: &[Word]) -> Option<Value> {
    let amount = amounts(text, words)
        .into_iter()
        .next()
        .filter(|amount| amount.value > 0.0 && !amount.unit.is_money())?;
    let number_end = amount.words.end - usize::from(amount.unit != Unit::Other && amount.words.len() > 1);
    let before = &text[..words[amount.words.start].span.start];
    let rest = format!("{before} {}", &text[words[number_end - 1].span.end..]);
    let rest = rest.trim_matches([' ', '.', '-']);
    let unit = unit(rest, &sufler_lang::words(rest));
    (!unit.contains(|letter: char| letter.is_ascii_digit())).then_some(Value::Quantity(amount.value, unit))
}

/// Gives a known unit as it is written, and any other as the user said it.
fn unit(text: &str, words: &[Word]) -> String {
    let is_whole = |said: Vec<usize>| said.len() == words.len();
    let known = WORDS
        .units
        .iter()
        .find(|(_, unit)| unit.said.matches(words).any(is_whole));
    known.map_or(text.trim(), |(name, _)| name).to_owned()
}

fn date(text: &str, words: &[Word], value_type: ValueType, setting: Setting<'_>) -> Option<Value> {
    if let Ok(date) = text.parse() {
        return Some(Value::Date(date));
    }
    let earliest = match value_type {
        ValueType::PastDate => setting.today.checked_sub(PAST_MONTHS.months()).ok()?,
        _ => setting.earliest,
    };
    // Some dates are told only by the preposition before them, which a span leaves out.
    let framed = format!(
        "{} {text}",
        WORDS.phrase(
            if value_type == ValueType::LastDate {
                "until"
            } else {
                "from"
            },
            ""
        )
    );
    let found = days(&framed, &sufler_lang::words(&framed));
    match (&found[..], setting.old, only(amounts(text, words))) {
        ([day], ..) => day.resolve(setting.today, earliest, value_type == ValueType::LastDate),
        // «Не до 10, а до 15» keeps the month.
        ([], Some(Value::Date(old)), Some(day)) => old.with().day(day.value as i8).build().ok(),
        _ => None,
    }
    .map(Value::Date)
}
