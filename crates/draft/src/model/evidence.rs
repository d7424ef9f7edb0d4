//! Checking that a value which a model proposes is in the user's words.

use jiff::civil::Date;
use sufler_lang::{Word, amounts, respell, spoken_amounts, words};

use crate::{calendar::days, reader::values::ungrouped, value::Value, vocabulary::WORDS};

/// Gives every number that some words may mean.
fn numbers(quote: &str) -> Vec<f64> {
    let text = &ungrouped(&respell(quote));
    let words = words(text);
    let mut numbers: Vec<f64> = words.iter().filter_map(|word| word.form.parse().ok()).collect();
    for amount in amounts(text, &words).into_iter().chain(spoken_amounts(text, &words)) {
        numbers.push(amount.value);
        numbers.extend(
            amount
                .unit
                .minutes()
                .map(|minutes| amount.value * minutes / (24.0 * 60.0)),
        );
    }
    let fractions: Vec<f64> = words
        .iter()
        .flat_map(|word| &word.lemmas)
        .filter_map(|lemma| WORDS.fractions.get(lemma).copied())
        .collect();
    numbers.extend(fractions.iter().flat_map(|fraction| [*fraction, 2.0 * fraction]));
    numbers
}

/// Tells whether a quotation shows a figure: as it is, in thousands, or as a change of the `old` one.
pub(super) fn shows(quote: &str, value: &Value, old: Option<&Value>, today: Date) -> bool {
    let said = numbers(quote);
    let is_said = |number: f64| said.iter().any(|own| (own - number).abs() < 0.005);
    let is_change = |new: f64| {
        let old = old.and_then(Value::number).unwrap_or(f64::NAN);
        [1.0, 1e-3, 100.0 / old]
            .iter()
            .any(|scale| is_said((new - old).abs() * scale))
    };
    match value {
        Value::Money(money) => {
            let sum = money.value();
            [1.0, 1e3, 1e6].iter().any(|scale| is_said(sum / scale))
                || is_change(sum)
                || is_said(sum.trunc()) && is_said((sum.fract() * 100.0).round())
        }
        Value::Period(period) => {
            is_said(period.count().into()) || is_said(period.days()) || is_change(period.count().into())
        }
        Value::Percent(number) | Value::Quantity(number, _) => {
            is_said(*number) || is_change(*number) || *number == 1.0 || is_said(number / 12.0)
        }
        Value::Days(days) => days.iter().all(|day| is_said((*day).into())),
        Value::Date(date) => {
            let text = &respell(quote);
            let is_that = |other: Date| (other.month(), other.day()) == (date.month(), date.day());
            let named = days(text, &words(text));
            let mut readings = named
                .iter()
                .flat_map(|day| [false, true].map(|is_last| day.resolve(today, today, is_last)));
            readings.any(|other| other.is_some_and(is_that)) || is_said(date.day().into())
        }
        Value::Choice(_) | Value::Text(_) | Value::Words(_) => true,
    }
}

/// Tells whether a description is the user's, though it may be spelt right and put in other forms and plainer words.
pub(super) fn describes(said: &str, description: &str) -> bool {
    let said = words(&respell(said));
    let is_said = |word: &Word| {
        let is_plain_word = |own: &Word| {
            own.lemmas
                .iter()
                .filter_map(|lemma| WORDS.plain_words.get(lemma))
                .any(|plain| words(plain).iter().any(|other| other.resembles(word)))
        };
        said.iter().any(|own| {
            own.resembles(word)
                || own.is_kin_of(word)
                || sufler_lang::is_typo_of(&own.form, &word.form)
                || is_plain_word(own)
        })
    };
    let own = words(description);
    let telling: Vec<&Word> = own
        .iter()
        .filter(|word| word.is_content() && word.form.chars().count() > 2)
        .collect();
    let has_own_figures = own
        .iter()
        .filter(|word| word.form.starts_with(|letter: char| letter.is_ascii_digit()))
        .all(|word| {
            is_said(word)
                || word
                    .form
                    .parse()
                    .is_ok_and(|number: f64| said.iter().any(|own| numbers(&own.form).contains(&number)))
        });
    has_own_figures && 3 * telling.iter().filter(|word| is_said(word)).count() >= telling.len()
}
