//! The price, and how it is paid.

use std::ops::Range;

use sufler_lang::{Amount, Class, Unit, Word};

use super::sum_or_share;
use crate::{
    facts::{Facts, Value},
    legal::{Period, percent, sum},
    profile::{Field, Kind},
    scan::{Found, Scan, Stance},
    vocabulary::Cue,
};

/// One price with what it is for. Several in a message make a list.
const LINE: &str = "price_line";

const RHYTHMS: [(Unit, &str, &str); 5] = [
    (Unit::Days, "в сутки", "ежедневно"),
    (Unit::Weeks, "в неделю", "еженедельно"),
    (Unit::Months, "в месяц", "ежемесячно"),
    (Unit::Quarters, "в квартал", "ежеквартально"),
    (Unit::Years, "в год", "ежегодно"),
];

pub(super) fn read(scan: &mut Scan<'_>) {
    if scan.in_passing() {
        price(scan);
    } else {
        deposit(scan);
        payday(scan);
        advance(scan);
        price(scan);
        thousands_in_slang(scan);
        deferral(scan);
        billing(scan);
    }
    // The rest of an advance is paid afterwards as it is.
    if scan.said("advance").is_some() {
        let after = Kind::Price
            .choices()
            .iter()
            .filter(|choice| choice.term.starts_with("payment="));
        after.for_each(|choice| _ = scan.take_all(&choice.patterns));
    }
    scan.choices();
}

fn deposit(scan: &mut Scan<'_>) {
    let Some(at) = scan
        .position(Cue::Deposit)
        .filter(|at| !scan.phrase.is_before(*at, &["без"]))
    else {
        return;
    };
    let nearest = scan
        .amounts()
        .into_iter()
        .min_by_key(|amount| (amount.words.start < at, amount.words.start.abs_diff(at)));
    let Some(amount) = nearest.filter(|amount| amount.words.start > at || amount.words.end == at) else {
        return;
    };
    let text = match Period::of(amount, false) {
        Some(period) => Some(format!("платы за {}", period.written(sufler_lang::Case::Accusative))),
        None => sum_or_share(scan, amount, "цены"),
    };
    if text.is_some_and(|text| scan.give("deposit", Value::Text(text))) {
        scan.take_with_lead(amount.words.clone());
        scan.take_all(&Cue::Deposit);
    }
}

fn payday(scan: &mut Scan<'_>) {
    let days = days_of_month(scan);
    if !days.is_empty() {
        scan.extend("payday", " и ", Value::Text(format!("{} числа", days.join(" и "))));
    }
}

/// Takes «10 и 25 числа» or «до 5-го», and gives «10-го», «25-го».
pub(super) fn days_of_month(scan: &mut Scan<'_>) -> Vec<String> {
    let is_day = |amount: &&Amount| {
        let ending =
            scan.phrase.slice(amount.words.clone()).ends_with("го") || scan.phrase.is_at(amount.words.end, &["го"]);
        (amount.unit == Unit::Date || amount.unit == Unit::Other && ending) && (1.0..=31.0).contains(&amount.value)
    };
    let days: Vec<_> = scan.amounts().into_iter().filter(is_day).collect();
    for day in &days {
        let end = day.words.end + usize::from(scan.phrase.is_at(day.words.end, &["го"]));
        scan.take_with_lead(day.words.start..end);
    }
    days.iter().map(|day| format!("{}-го", day.value)).collect()
}

fn advance(scan: &mut Scan<'_>) {
    let has_price = scan.said(LINE).is_some() || scan.context.facts.terms.contains_key("price");
    let halves = scan.take_all(&Cue::Halves);
    let is_part = |amount: &&Amount| {
        amount.unit == Unit::Percent
            && !scan.phrase.is_at(amount.words.end, &["от", "с", "со"])
            && !scan.phrase.is_before(amount.words.start, &["ндс"])
    };
    let share = scan.amounts().into_iter().find(is_part);
    // A bare «15%» may be the price itself.
    let cue = scan
        .position(Cue::Prepay)
        .or(scan.position(Cue::Upfront).filter(|_| share.is_some()));
    let Some(at) = cue
        .filter(|at| !scan.phrase.is_before(*at, &["без"]))
        .or(halves.then_some(0))
    else {
        if let Some(rest) = share.filter(|_| scan.said("advance").is_some()) {
            scan.take(rest.words.clone());
        }
        return;
    };
    let fraction = [("треть", "одной трети цены"), ("четверть", "одной четверти цены")]
        .into_iter()
        .find_map(|(name, text)| Some((scan.words().iter().position(|word| word.form == name)?, text)));
    let mut sums: Vec<_> = scan
        .amounts()
        .into_iter()
        .filter(|amount| scan.is_money(amount) && unit(scan, amount).is_none())
        .collect();
    sums.sort_by_key(|amount| amount.words.start.abs_diff(at));
    let part = match (share, fraction, sums.first()) {
        _ if halves => Some((0..0, format!("{} цены", percent(50.0)))),
        (Some(share), ..) if share.value >= 100.0 => {
            scan.take(share.words.clone());
            None
        }
        (Some(share), ..) => sum_or_share(scan, share, "цены").map(|text| (share.words.clone(), text)),
        (_, Some((word, text)), _) => Some((word..word + 1, text.into())),
        (.., Some(amount)) if (has_price || sums.len() > 1) && (amount.value >= 1000.0 || amount.unit.is_money()) => {
            sum(amount.value, amount.unit).map(|text| (amount.words.clone(), text))
        }
        _ => None,
    };
    let is_understood = match part {
        Some((words, text)) => {
            scan.take(words);
            scan.give("advance", Value::Text(text)) && scan.choose("payment", "advance")
        }
        // «Аванс» with no size is not the whole price.
        None if has_price
            && (!sums.is_empty()
                || scan
                    .words()
                    .iter()
                    .any(|word| word.is_any(&["остальное", "остальной", "остаток"])))
            || scan.words()[at].form.starts_with("аванс") && scan.words()[at].form != "авансом"
            || scan.phrase.is_before(at, &["часть", "частичный"]) =>
        {
            scan.choose("payment", "advance")
        }
        None => scan.choose(
            "payment",
            if scan.words()[at].form == "сразу" {
                "signing"
            } else {
                "prepaid"
            },
        ),
    };
    if is_understood {
        scan.take_all(&Cue::Prepay);
        scan.take_all(&Cue::Upfront);
        let rest = scan
            .amounts()
            .into_iter()
            .filter(|amount| amount.unit == Unit::Percent && amount.words.start > at);
        scan.take(rest.flat_map(|amount| amount.words.clone()).collect::<Vec<_>>());
    }
}

fn price(scan: &mut Scan<'_>) {
    for amount in scan.amounts() {
        let (start, is_share) = (amount.words.start, amount.unit == Unit::Percent);
        if scan.taken[start]
            || !is_share && !scan.is_money(amount)
            || scan.words()[start].is("половина")
            || scan.phrase.is_before(start, &["ндс", "vat"])
        {
            continue;
        }
        if is_adjustment(scan, amount) {
            formula(scan, amount);
            continue;
        }
        let range = range(scan, amount);
        let amount = range.as_ref().unwrap_or(amount);
        let per = if is_share {
            base(scan, amount)
        } else {
            unit(scan, amount)
        };
        let is_named = scan.words()[start.saturating_sub(2)..start]
            .iter()
            .any(|word| Kind::Price.topic().hold(word));
        let is_led = scan.phrase.is_before(start, &["за", "по", "for", "at"]);
        let is_large = amount.unit.is_money() || amount.value >= 1000.0 && !(1990.0..2100.0).contains(&amount.value);
        let is_plain = if is_share {
            is_named
                || scan.phrase.is_before(start, &["за"])
                || per.is_some()
                    && !scan.phrase.has(Cue::Penalty)
                    && !scan.phrase.has(Cue::Fine)
                    && !scan.phrase.has(Cue::Daily)
        } else {
            is_large && (is_named || is_led || per.is_some()) || is_led && per.is_some()
        };
        // Once there is a price, another figure with no goods of its own is a part of it, or something else.
        let first_unread = (0..start).rfind(|at| scan.taken[*at]).map_or(0, |at| at + 1);
        let item = (first_unread..start).find(|at| scan.is_left_over(*at));
        if scan.in_passing() && !is_plain
            || scan.stance == Stance::Offered
                && !is_plain
                && !is_large
                && !is_named
                && !is_led
                && per.is_none()
                && !is_share
            || scan.said(LINE).is_some() && (item.is_none() || scan.said("payment").is_some())
        {
            continue;
        }
        let figure = match () {
            () if range.is_some() => Some(scan.phrase.slice(amount.words.clone()).to_owned()),
            () if is_share => Some(percent(amount.value)),
            () => sum(amount.value, amount.unit),
        };
        let Some(figure) = figure else { continue };
        let line = match item.filter(|_| !scan.in_passing()) {
            Some(item) => {
                format!(
                    "{} — {figure}",
                    scan.phrase.slice(item..start - usize::from(is_led && item + 1 < start))
                )
            }
            None => figure.clone(),
        };
        let line = [Some(line), per.as_ref().map(|(_, text, _)| text.clone())]
            .into_iter()
            .flatten()
            .collect::<Vec<_>>()
            .join(" ");
        scan.found.push(Found {
            name: LINE.into(),
            value: Value::Text(line),
            quote: scan.phrase.text.clone(),
        });
        // «Оклад 85» is hardly 85 roubles.
        let is_doubtful = !is_share
            && !is_large
            && per.as_ref().is_none_or(|(.., pricing)| *pricing != "unit")
            && !scan.phrase.is_before(start, &["по"])
            && scan.context.facts.value("pricing") != Some(&Value::Choice("unit".into()));
        scan.give(
            "price",
            if range.is_some() {
                Value::Words(figure)
            } else if is_doubtful {
                Value::Words(format!("{} (уточнить: рублей или тысяч рублей)", amount.value))
            } else {
                Value::Text(figure)
            },
        );
        give_unit(scan, amount, per);
    }
    if !scan.in_passing()
        && scan.said("pricing").is_none()
        && scan.said("price").is_some()
        && scan.take_all(&Cue::Whole)
    {
        scan.choose("pricing", "total");
    }
}

/// «Со скидкой 7%», «биржевая плюс 5%», «на 10% ниже»: the figure changes a price, and is not one.
fn is_adjustment(scan: &Scan<'_>, amount: &Amount) -> bool {
    let (words, Range { start, end }) = (scan.words(), amount.words.clone());
    let is_led_by =
        |at: usize| Cue::Adjustment.hold(&words[at]) && (at + 1..start).all(|next| !words[next].is_content());
    // «Плюс» also joins prices: «40 000 плюс 5% от продаж».
    let joins = |word: &Word| word.is_any(&["плюс", "plus"]);
    (start.saturating_sub(2)..start).any(|at| is_led_by(at) && !(joins(&words[at]) && scan.said(LINE).is_some()))
        || scan.phrase.gap_before(start).contains('+') && start > 0 && scan.said(LINE).is_none()
        || words
            .get(end)
            .is_some_and(|next| Cue::Adjustment.hold(next) && !joins(next) && !next.is_any(&["минус", "minus"]))
}

/// A price that is reckoned from another stays in the user's words. Beside a price, an adjustment is left to be a note.
fn formula(scan: &mut Scan<'_>, adjustment: &Amount) {
    let is_base = |(at, word): (usize, &Word)| {
        word.is_content() && !Cue::Adjustment.hold(word) && !adjustment.words.contains(&at)
    };
    let has_price = scan.said(LINE).is_some() || scan.context.facts.terms.contains_key("price");
    if !scan.in_passing() && !has_price && scan.words().iter().enumerate().any(is_base) {
        scan.give("price", Value::Words(scan.phrase.text.clone()));
        scan.choose("pricing", "list");
        scan.take(0..scan.words().len());
    }
}

/// «От 400 до 450», «400–450» or «от 400», as one amount of its upper end. Neither end is the price.
fn range(scan: &Scan<'_>, low: &Amount) -> Option<Amount> {
    let (phrase, end) = (scan.phrase, low.words.end);
    let is_led = phrase.is_before(low.words.start, &["от", "from"]);
    let is_upper = |high: &&Amount| {
        let is_linked = high.words.start == end && ["-", "–", "—", "..", "…"].contains(&phrase.gap_before(end).trim())
            || high.words.start == end + 1 && is_led && phrase.is_at(end, &["до", "to"]);
        is_linked
            && high.value > low.value
            && (high.unit == low.unit || low.unit == Unit::Other && high.unit.is_money())
    };
    let high = scan
        .amounts()
        .into_iter()
        .find(is_upper)
        .or((is_led && low.unit != Unit::Percent).then_some(low))?;
    Some(Amount {
        words: low.words.start - usize::from(is_led)..high.words.end,
        ..high.clone()
    })
}

/// «Пятнашка» and «36 штук» are thousands only as the answer to a question about the price, and even then a guess.
fn thousands_in_slang(scan: &mut Scan<'_>) {
    const NOUNS: [(&str, f64); 9] = [
        ("пятерк", 5.0),
        ("десятк", 10.0),
        ("пятнашк", 15.0),
        ("двадцатк", 20.0),
        ("тридцатк", 30.0),
        ("тридцатник", 30.0),
        ("сороковник", 40.0),
        ("полтинник", 50.0),
        ("сотк", 100.0),
    ];
    let noun = scan.words().iter().enumerate().find_map(|(at, word)| {
        Some((
            at..at + 1,
            NOUNS.iter().find(|(stem, _)| word.form.starts_with(stem))?.1,
        ))
    });
    let counted = || {
        scan.amounts()
            .into_iter()
            .find(|amount| (5.0..1000.0).contains(&amount.value) && scan.phrase.is_at(amount.words.end, &["штука"]))
            .map(|amount| (amount.words.start..amount.words.end + 1, amount.value))
    };
    let Some((words, thousands)) = noun
        .or_else(counted)
        .filter(|(words, _)| scan.stance == Stance::Asked && scan.said(LINE).is_none() && !scan.taken[words.start])
    else {
        return;
    };
    let amount = Amount {
        value: thousands * 1000.0,
        unit: Unit::Roubles,
        words,
    };
    let Some(figure) = sum(amount.value, amount.unit) else {
        return;
    };
    scan.found.push(Found {
        name: LINE.into(),
        value: Value::Text(figure.clone()),
        quote: scan.phrase.text.clone(),
    });
    scan.give("price", Value::Words(figure));
    let per = unit(scan, &amount);
    give_unit(scan, &amount, per);
}

fn give_unit(scan: &mut Scan<'_>, amount: &Amount, per: Option<Per>) {
    scan.take_with_lead(amount.words.clone());
    if let Some((words, text, pricing)) = per {
        scan.take(words);
        scan.give("price_unit", Value::Text(text));
        scan.choose("pricing", pricing);
    } else if amount.unit == Unit::Percent {
        scan.choose("pricing", "share");
    } else if scan.take_all(&Cue::Whole) {
        scan.choose("pricing", "total");
    }
}

/// What a sum is paid for: its words, how a contract says it, and the kind of pricing that this makes.
type Per = (Range<usize>, String, &'static str);

fn unit(scan: &Scan<'_>, amount: &Amount) -> Option<Per> {
    let (phrase, words) = (scan.phrase, scan.words());
    let at_word = |at: usize| {
        if let Some((_, text, _)) = RHYTHMS.iter().find(|(.., adverb)| phrase.is_at(at, &[adverb])) {
            return Some((at..at + 1, (*text).to_owned(), "period"));
        }
        let slashed = phrase.gap_before(at).contains('/') || at == amount.words.end && scan.is_unit_price(amount);
        let first = at + usize::from(!slashed);
        let is_led =
            slashed || phrase.is_at(at, &["за", "в", "с", "каждый", "per", "a"]) && !phrase.is_before(at, &["раз"]);
        if phrase.is_at(at, &["за"]) && at + 2 == words.len() && words[at + 1].is("каждый") {
            return Some((at..at + 2, phrase.slice(at..at + 2).into(), "unit"));
        }
        let noun = (first..words.len()).find(|word| {
            words[*word].class != Class::Adjective && !words[*word].is_any(&["каждый", "1", "один"])
                || Cue::Unit.hold(&words[*word])
        })?;

        if !is_led || Cue::Whole.matches(words).any(|whole| whole[0] == at) {
            return None;
        }
        if let Some((_, text, _)) = RHYTHMS.iter().find(|(unit, ..)| {
            Unit::named_by(&words[noun]) == Some(*unit) && !phrase.is_at(noun + 1, &["подписание", "сделка"])
        }) {
            return Some((
                at..noun + 1,
                if words[noun].is("день") {
                    "в день".into()
                } else {
                    (*text).to_owned()
                },
                "period",
            ));
        }

        let noun = noun
            + usize::from(
                words[noun].is_any(&["кв", "куб", "погонный", "пог", "квадратный"])
                    && phrase.is_at(noun + 1, &["м", "метр"]),
            );
        let each = (first..noun).any(|word| words[word].is("каждый"))
            || scan.field.per.as_ref().is_some_and(|per| per.starts_with("за"));
        let text = match &*words[noun].form {
            "кг" | "кило" | "kg" => "за 1 кг".into(),
            "шт" | "штука" | "piece" | "pieces" => "за штуку".into(),
            "час" | "ч" | "hour" => "за час".into(),
            "квадрат" | "м2" => "за 1 кв. м".into(),
            "куб" | "м3" => "за 1 куб. м".into(),
            short if slashed && short.chars().count() <= 3 => format!("за 1 {short}"),
            _ if slashed || !phrase.is_at(at, &["за"]) => {
                format!(
                    "за {}",
                    sufler_lang::accusative(words[noun].lemma()).unwrap_or(words[noun].lemma().into())
                )
            }
            _ => format!("за {}", phrase.slice(first..noun + 1)),
        };
        let is_unit =
            Cue::Unit.hold(&words[noun]) || each && words[noun].class == Class::Noun && phrase.is_at(at, &["за"]);
        is_unit.then_some((at..noun + 1, text, "unit"))
    };
    // «С НДС» or «на руки» may stand between.
    let following = (amount.words.end..words.len())
        .take(4)
        .take_while(|at| !words[*at].is_number() && !Cue::Prepay.hold(&words[*at]));
    let preceding = || {
        (0..amount.words.start)
            .filter_map(at_word)
            .find(|(found, ..)| found.end + 1 >= amount.words.start && found.end <= amount.words.start)
    };
    following
        .filter(|at| !scan.taken[*at])
        .find_map(at_word)
        .or_else(preceding)
}

/// What a share is taken of: «от выручки», «с каждой сделки».
fn base(scan: &Scan<'_>, amount: &Amount) -> Option<Per> {
    let (start, words) = (amount.words.end, scan.words());
    let goes_on = |at: &usize| {
        !scan.taken[*at]
            && !matches!(words[*at].class, Class::Adverb)
            && !words[*at].is_any(&["раз", "по", "и", "плюс", "без", "после", "в"])
    };
    let end = start + 1 + (start + 1..words.len()).take_while(goes_on).count();
    (scan.phrase.is_at(start, &["от", "с", "со", "за", "of"]) && end > start + 1)
        .then(|| (start..end, scan.phrase.slice(start..end).into(), "share"))
}

fn deferral(scan: &mut Scan<'_>) {
    let is_delay = |amount: &Amount| {
        scan.position(Cue::Within).is_some_and(|cue| cue <= amount.words.end)
            || scan.phrase.is_at(amount.words.end, &["после", "с", "со", "after"])
    };
    if let Some((amount, period)) = scan.periods().into_iter().find(|(amount, _)| is_delay(amount))
        && scan.give("deferral", Value::Period(period))
    {
        scan.take_with_lead(amount.words.clone());
        scan.take_all(&Cue::Within);
        if scan.words().iter().any(|word| word.is("отсрочка")) && scan.said("advance").is_none() {
            scan.choose("payment", "after");
        }
    }
}

fn billing(scan: &mut Scan<'_>) {
    let (phrase, words) = (scan.phrase, scan.words());
    for at in (0..words.len()).filter(|at| !scan.taken[*at]).collect::<Vec<_>>() {
        let lead = (0..at)
            .rev()
            .take_while(|word| phrase.is_at(*word, &["раз", "в", "каждый", "конец", "по", "итог"]))
            .count();
        let is_rhythm = |(unit, _, adverb): &&(Unit, &str, &str)| {
            words[at].is(adverb)
                || Unit::named_by(&words[at]) == Some(*unit)
                    && (lead > 1 || phrase.is_before(at, &["каждый"]))
                    && !phrase
                        .amounts
                        .iter()
                        .any(|amount| amount.words.end + lead == at && amount.value > 1.0)
        };
        let monthly = [("понедельн", 1), ("помесячн", 2), ("поквартальн", 3)]
            .into_iter()
            .find(|(stem, _)| words[at].form == format!("{stem}о"))
            .map(|(_, rhythm)| &RHYTHMS[rhythm]);
        if let Some((.., adverb)) = RHYTHMS.iter().find(is_rhythm).or(monthly)
            && scan.give("billing", Value::Text((*adverb).into()))
        {
            scan.take(at - lead..=at);
            if (at - lead..at).any(|word| phrase.is_at(word, &["конец", "итог"])) {
                scan.choose("payment", "after");
            }
        }
    }
}

/// Completes a message's price: several make a list, and a first one with no unit gets the field's usual unit.
/// Returns the quotations that a list has used up.
pub(crate) fn settle_price(found: &mut Vec<Found>, field: &Field, facts: &Facts) -> Vec<String> {
    let lines: Vec<Found> = found.extract_if(.., |found| found.name == LINE).collect();
    let Some(first) = lines.first() else { return Vec::new() };
    let term = |name: &str, value| Found {
        name: name.into(),
        value,
        quote: first.quote.clone(),
    };
    if lines.len() > 1 {
        let list: Vec<_> = lines
            .iter()
            .filter_map(|line| {
                if let Value::Text(text) = &line.value {
                    Some(text.as_str())
                } else {
                    None
                }
            })
            .collect();
        found.retain(|found| !["price", "price_unit", "pricing"].contains(&&*found.name));
        found.extend([
            term("price", Value::Words(list.join("; "))),
            term("pricing", Value::Choice("list".into())),
        ]);
        return lines.iter().map(|line| line.quote.clone()).collect();
    }
    found.retain(|found| found.value != Value::Choice("free".into()));
    let keeps_unit =
        matches!(facts.value("pricing"), Some(Value::Choice(kind)) if ["total", "unit", "period"].contains(&&**kind));
    if !keeps_unit && !found.iter().any(|found| found.name == "pricing") {
        let pricing = field
            .per
            .as_ref()
            .map_or("total", |per| if per.starts_with("за") { "unit" } else { "period" });
        found.push(term("pricing", Value::Choice(pricing.into())));
        found.extend(field.per.clone().map(|per| term("price_unit", Value::Words(per))));
    }
    Vec::new()
}
