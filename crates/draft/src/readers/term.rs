//! When a deal starts and ends.

use std::ops::Range;

use jiff::{ToSpan, civil::Date};
use sufler_lang::Unit;

use crate::{
    facts::Value,
    legal::Period,
    profile::Kind,
    scan::{Scan, Stance},
    vocabulary::Cue,
};

pub(super) fn read(scan: &mut Scan<'_>) {
    if let Some(at) = scan.position(Cue::Probation)
        && let Some((amount, period)) = scan
            .periods()
            .into_iter()
            .min_by_key(|(amount, _)| amount.words.start.abs_diff(at))
        && scan.give("probation", Value::Period(period))
    {
        scan.take_with_lead(amount.words.clone());
        scan.take_all(&Cue::Probation);
    }
    dates(scan);
    duration(scan);
    if !scan.in_passing()
        && scan.phrase.has(Cue::Signing)
        && scan.give("start", Value::Text("даты подписания Договора".into()))
    {
        scan.take_all(&Cue::Signing);
    }
    scan.choices();
}

/// The nearest cue before a word tells whether it is about the start or the end.
fn is_start(scan: &Scan<'_>, word: usize) -> Option<bool> {
    let nearest = |cue: Cue| {
        cue.matches(scan.words())
            .map(|words| words[0])
            .filter(|at| *at < word)
            .max()
    };
    let (start, end) = (nearest(Cue::Starts), nearest(Cue::Ends));
    start.or(end).map(|_| start > end)
}

fn take_with_cues(scan: &mut Scan<'_>, words: Range<usize>) {
    let cues = Cue::Starts
        .matches(scan.words())
        .chain(Cue::Ends.matches(scan.words()))
        .flatten();
    scan.take(cues.filter(|cue| *cue <= words.end));
    scan.take_with_lead(words);
}

fn dates(scan: &mut Scan<'_>) {
    let (phrase, today) = (scan.phrase, scan.context.today);
    let is_loan = scan.context.profile.fields.iter().any(|field| field.kind == Kind::Sum);
    for (index, day) in phrase.days.iter().enumerate() {
        let first = day.words.start;
        let by_preposition = match () {
            () if phrase.is_before(first, &["с", "со", "from"]) => Some(true),
            () if phrase.is_before(first, &["до", "по", "к", "позднее", "позже", "until", "to", "by"]) => {
                Some(false)
            }
            () => None,
        };
        if scan.taken[first] || scan.in_passing() && by_preposition.is_none() {
            continue;
        }
        let by_order = scan.said("start").is_none() && (index + 1 < phrase.days.len() || !is_loan);
        let starts = by_preposition.or(is_start(scan, first)).unwrap_or(by_order);
        let anchor = match scan.said("start").or(scan.context.facts.value("start")) {
            Some(Value::Date(start)) if !starts => *start,
            _ => today,
        };
        let inclusive = !starts && !phrase.is_before(first, &["до", "к"]);
        if let Some(date) = day
            .resolve(today, anchor, inclusive)
            .filter(|date| starts || *date >= anchor)
            && scan.give(if starts { "start" } else { "end" }, Value::Date(date))
        {
            take_with_cues(scan, day.words.clone());
        }
    }
    // «На 2027 год».
    for amount in scan.amounts() {
        let year = |month, day| {
            Date::new(amount.value as i16, month, day)
                .ok()
                .filter(|date| date.year() >= today.year())
        };
        if amount.unit == Unit::Date
            && phrase.is_before(amount.words.start, &["на", "весь"])
            && let Some((first, last)) = year(1, 1).zip(year(12, 31))
        {
            scan.give("start", Value::Date(first));
            scan.give("end", Value::Date(last));
            scan.take_with_lead(amount.words.clone());
        }
    }
}

fn duration(scan: &mut Scan<'_>) {
    for (amount, period) in scan.periods() {
        let first = amount.words.start;
        let is_led = scan.phrase.is_before(first, &["на", "срок", "for"]);
        // Unasked, «три года» may be anything: someone's age, or how long the user has waited.
        let is_all = scan.left_over().all(|word| amount.words.contains(&word))
            && (amount.words.len() > 1 || amount.unit != Unit::Days);
        let is_meant = is_led
            || scan.stance == Stance::Asked
            || !scan.in_passing() && (is_all || scan.phrase.has(Cue::Within) && is_start(scan, first).is_some());
        if !is_meant || matches!(period, Period::Hours(_)) && !is_led {
            continue;
        }
        let is_given = match scan.phrase.is_before(first, &["через", "in"]) && is_start(scan, first) == Some(true)
        {
            true => after(scan.context.today, period).is_some_and(|start| scan.give("start", Value::Date(start))),
            false => scan.give("duration", Value::Period(period)),
        };
        if is_given {
            take_with_cues(scan, amount.words.clone());
        }
    }
}

fn after(date: Date, period: Period) -> Option<Date> {
    let span = match period {
        Period::Days(count) => i64::from(count).days(),
        Period::Weeks(count) => i64::from(count).weeks(),
        Period::Months(count) => i64::from(count).months(),
        Period::Hours(_) | Period::WorkingDays(_) | Period::Years(_) => return None,
    };
    date.checked_add(span).ok()
}
