//! Who carries the goods, where to, and how often.

use sufler_lang::{Case, Class, Unit, capitalised, name_in_case};

use super::{address, price::days_of_month};
use crate::{calendar::weekday, facts::Value, legal::Period, scan::Scan, vocabulary::Cue};

const ON_WEEKDAYS: [&str; 7] = [
    "понедельникам",
    "вторникам",
    "средам",
    "четвергам",
    "пятницам",
    "субботам",
    "воскресеньям",
];

pub(super) fn read(scan: &mut Scan<'_>) {
    scan.choices();
    if scan.in_passing() && scan.said("delivery").is_none() {
        return;
    }
    if let Some(day) = scan
        .phrase
        .days
        .iter()
        .find(|day| !scan.taken[day.words.start] && !scan.phrase.is_before(day.words.start, &["с", "со"]))
        && let Some(date) = day.resolve(
            scan.context.today,
            scan.context.today,
            !scan.phrase.is_before(day.words.start, &["до", "к"]),
        )
        && scan.give("deadline", Value::Date(date))
    {
        scan.take_with_lead(day.words.clone());
    }
    schedule(scan);
    let is_wait = |first: usize| {
        scan.phrase.is_before(first, &["через", "за", "течение", "within"]) || scan.phrase.has(Cue::Order)
    };
    if let Some((amount, period)) = scan
        .periods()
        .into_iter()
        .find(|(amount, _)| is_wait(amount.words.start))
        && scan.give("lead_time", Value::Period(period))
    {
        scan.take_with_lead(amount.words.clone());
        scan.take_all(&Cue::Order);
    }
    place(scan);
}

fn schedule(scan: &mut Scan<'_>) {
    let (phrase, words) = (scan.phrase, scan.words());
    let mut parts = Vec::new();
    for amount in scan.amounts() {
        let (first, Some(period)) = (amount.words.start, Period::of(amount, false)) else {
            continue;
        };
        let every = match period {
            Period::Days(1) => "день".to_owned(),
            Period::Weeks(1) => "неделю".into(),
            Period::Months(1) => "месяц".into(),
            _ => period.written(Case::Accusative),
        };
        if phrase.is_before(first, &["каждый", "every"]) {
            parts.push(if period == Period::Days(1) {
                "ежедневно".into()
            } else {
                format!("один раз в {every}")
            });
            scan.take(first - 1..amount.words.end);
        } else if first > 1
            && phrase.is_before(first, &["в"])
            && phrase.is_before(first - 1, &["раз", "дважды", "трижды"])
        {
            let times = phrase
                .amounts
                .iter()
                .find(|times| times.unit == Unit::Other && (first - 2..first).contains(&times.words.end));
            let count = times.map_or(1, |times| times.value as u64);
            let figure = if count == 1 {
                "один".into()
            } else {
                count.to_string()
            };
            parts.push(format!(
                "{figure} {} в {every}",
                sufler_lang::counted(count, ["раз", "раза", "раз"])
            ));
            scan.take(times.map_or(first - 2, |times| times.words.start)..amount.words.end);
        }
    }
    let days = days_of_month(scan);
    parts.extend((!days.is_empty()).then(|| format!("до {} числа", days.join(" и "))));
    let mut weekdays = Vec::new();
    for (at, word) in words
        .iter()
        .enumerate()
        .filter(|(at, _)| !scan.taken[*at])
        .collect::<Vec<_>>()
    {
        if let Some(day) = weekday(word) {
            weekdays.push(ON_WEEKDAYS[day]);
        } else if word.is_any(&["ежедневно", "еженедельно", "ежемесячно", "ежеквартально"])
        {
            parts.push(word.form.clone());
        } else {
            continue;
        }
        scan.take([at]);
    }
    parts.extend((!weekdays.is_empty()).then(|| format!("по {}", weekdays.join(", "))));
    parts.extend(scan.take_all(&Cue::OnRequest).then(|| "по заявкам".into()));
    if !parts.is_empty() {
        scan.extend("schedule", ", ", Value::Text(parts.join(", ")));
    }
}

fn place(scan: &mut Scan<'_>) {
    let (phrase, words) = (scan.phrase, scan.words());
    let named = (1..words.len()).find_map(|at| {
        let lead = (at.saturating_sub(2)..at)
            .rev()
            .find(|lead| phrase.is_at(*lead, &["на", "в", "во", "до", "с", "со", "из", "to", "from"]))?;
        (Cue::Place.hold(&words[at]) && !scan.taken[at] && (lead + 1 == at || !words[lead + 1].is_content()))
            .then_some((lead, at))
    });
    let street = address(phrase).filter(|street| !scan.taken[street.start]);
    let town = named.map(|(_, at)| at + 1..at + 3).filter(|town| {
        phrase.is_at(town.start, &["в", "во", "на", "под"])
            && words.get(town.start + 1).is_some_and(|word| word.class == Class::Name)
    });
    let mut parts = Vec::new();
    if let Some((lead, at)) = named {
        // Goods go from the first party's place to the second's.
        let is_source = phrase.is_at(lead, &["с", "со", "из", "from"])
            || scan.said("delivery") == Some(&Value::Choice("pickup".into()));
        if is_source && scan.said("delivery") != Some(&Value::Choice("pickup".into())) {
            return;
        }
        let noun = if words[at].is("проходная") {
            "проходная"
        } else {
            words[at].lemma()
        };
        parts.push(format!(
            "{noun} {}",
            capitalised(&name_in_case(
                &scan.context.profile.roles[usize::from(!is_source)].name.to_lowercase(),
                Case::Genitive
            ))
        ));
        scan.take(lead..=at);
    }
    if let Some(words) = town.or(street) {
        parts.push(phrase.slice(words.clone()).to_owned());
        scan.take_with_lead(words);
    }
    if !parts.is_empty() {
        scan.extend("place", ", ", Value::Text(parts.join(" ")));
    }
}
