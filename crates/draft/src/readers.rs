//! A reader for each kind of field. Parties have their own, since they are no terms.

mod delivery;
mod description;
mod price;
mod term;

pub(crate) use description::{address, is_specific};
pub(crate) use price::settle_price;
use sufler_lang::{Amount, Unit};

use crate::{
    facts::Value,
    legal::{percent, sum},
    profile::Kind,
    scan::{Scan, Stance},
    vocabulary::Cue,
};

pub(crate) fn read(scan: &mut Scan<'_>) {
    match scan.field.kind {
        Kind::Parties => {}
        Kind::Text | Kind::Work | Kind::Property | Kind::Licence | Kind::Workplace => description::read(scan),
        Kind::Price => price::read(scan),
        Kind::Term => term::read(scan),
        Kind::Delivery => delivery::read(scan),
        Kind::Sum => loan_sum(scan),
        Kind::Liability => liability(scan),
        Kind::Termination => termination(scan),
        Kind::Interest => interest(scan),
        Kind::Agency => scan.choices(),
    }
}

/// A sum, or a share of `whole`.
fn sum_or_share(scan: &Scan<'_>, amount: &Amount, whole: &str) -> Option<String> {
    match amount.unit {
        Unit::Percent => Some(format!("{} {whole}", percent(amount.value))),
        unit => sum(amount.value, unit).filter(|_| scan.is_money(amount)),
    }
}

fn loan_sum(scan: &mut Scan<'_>) {
    let is_clear = |amount: &&Amount| scan.is_money(amount) && (amount.value >= 1000.0 || amount.unit.is_money());
    let is_instalment = scan.stance != Stance::Asked
        && [Cue::Monthly, Cue::Daily, Cue::Fine]
            .iter()
            .any(|cue| scan.phrase.has(*cue));
    if let Some(amount) = scan.amounts().into_iter().find(is_clear).filter(|_| !is_instalment)
        && let Some(text) = sum(amount.value, amount.unit)
        && scan.give("sum", Value::Text(text))
    {
        scan.take_with_lead(amount.words.clone());
    }
}

fn liability(scan: &mut Scan<'_>) {
    let is_named = Kind::Liability.topic().occur_in(scan.words());
    if !is_named && (scan.in_passing() || !scan.phrase.has(Cue::Daily) && scan.stance != Stance::Asked) {
        if !scan.in_passing() {
            scan.choices();
        }
        return;
    }
    let is_daily = scan.phrase.has(Cue::Daily)
        || scan.phrase.has(Cue::Penalty)
            && !scan.phrase.has(Cue::Fine)
            && !scan.phrase.has(Cue::Monthly)
            && !scan.phrase.has(Cue::Yearly);
    let (name, whole) = if is_daily {
        ("penalty", "от суммы просроченного обязательства")
    } else {
        ("fine", "цены")
    };
    if let Some((amount, text)) = scan
        .amounts()
        .into_iter()
        .find_map(|amount| Some((amount, sum_or_share(scan, amount, whole)?)))
        && scan.give(name, Value::Text(text))
    {
        scan.take(amount.words.clone());
        scan.take_all(&Cue::Daily);
        scan.take_all(Kind::Liability.topic());
    }
    if scan.said("penalty").or(scan.said("fine")).is_none() {
        scan.choices();
    }
}

fn termination(scan: &mut Scan<'_>) {
    if scan.in_passing() {
        return;
    }
    let is_notice = |amount: &Amount| {
        scan.phrase.is_before(amount.words.start, &["за", "на"]) || Kind::Termination.topic().occur_in(scan.words())
    };
    if let Some((amount, period)) = scan.periods().into_iter().find(|(amount, _)| is_notice(amount))
        && scan.give("notice", Value::Period(period))
    {
        scan.take_with_lead(amount.words.clone());
    }
    scan.choices();
}

fn interest(scan: &mut Scan<'_>) {
    let periods = [
        (Cue::Yearly, "годовых"),
        (Cue::Monthly, "в месяц"),
        (Cue::Daily, "в день"),
    ];
    let is_penalty = scan.phrase.has(Cue::Penalty) || scan.phrase.has(Cue::Fine);
    for amount in scan
        .amounts()
        .into_iter()
        .filter(|amount| amount.value < 1000.0 && !is_penalty)
    {
        let period = periods
            .into_iter()
            .find(|(cue, _)| cue.matches(scan.words()).any(|words| words[0] == amount.words.end));
        let is_under = scan.phrase.is_before(amount.words.start, &["под"]);
        let is_rate = match amount.unit {
            Unit::Percent => !scan.in_passing() || is_under || period.is_some(),
            Unit::Other => {
                period.is_some_and(|(cue, _)| {
                    cue == Cue::Yearly
                        || scan.stance == Stance::Asked && !scan.phrase.is_before(amount.words.start, &["по"])
                }) || is_under && !scan.in_passing()
            }
            _ => false,
        };
        let value = match period {
            _ if !is_rate => continue,
            _ if amount.value == 0.0 => ("interest", Value::Choice("none".into())),
            Some((_, period)) => ("rate", Value::Text(format!("{} {period}", percent(amount.value)))),
            // Most likely yearly, but that is a guess.
            None => ("rate", Value::Words(format!("{} годовых", percent(amount.value)))),
        };
        if scan.give(value.0, value.1) {
            scan.take_with_lead(amount.words.clone());
            period.map(|(cue, _)| scan.take_all(&cue));
        }
    }
    if scan.said("rate").is_none() {
        scan.choices();
    }
}
