//! A query in words. The grammar reads them back to the same query, so a restatement can be offered as a choice.

use jiff::civil::Date;
use sufler_bars::{Direction, Metric};
use sufler_domain::Chip;
use sufler_lang::Language;

use crate::query::{Event, ParsedQuery, Period, Weekday, What, day_field};

pub(crate) fn restate(query: &ParsedQuery, language: Language) -> String {
    parts(query, language).join(", ")
}

/// Each part, with the restatement of the query that lacks it.
pub(crate) fn chips(query: &ParsedQuery, language: Language) -> Vec<Chip> {
    let removals: [fn(&mut ParsedQuery); 9] = [
        |query| (query.group_by, query.order_by, query.top_n) = (None, None, None),
        |query| query.period = None,
        |query| query.filters.session = None,
        |query| query.filters.time = None,
        |query| query.filters.weekdays.clear(),
        |query| query.filters.months.clear(),
        |query| query.filters.event = None,
        |query| (query.order_by, query.top_n) = (None, None),
        |query| query.top_n = None,
    ];
    let without = |remove: &dyn Fn(&mut ParsedQuery)| {
        let mut lesser = query.clone();
        remove(&mut lesser);
        parts(&lesser, language)
    };
    let conditions =
        (0..query.filters.conditions.len()).map(|index| without(&|query| _ = query.filters.conditions.remove(index)));
    let lessers: Vec<_> = removals
        .iter()
        .map(|remove| without(remove))
        .chain(conditions)
        .collect();
    let chip = |label: String| {
        let lesser = lessers
            .iter()
            .filter(|lesser| !lesser.contains(&label))
            .max_by_key(|lesser| lesser.len());
        Chip {
            remove: lesser.map(|parts| format!("{}: {}", language.say("Заново", "From scratch"), parts.join(", "))),
            label,
        }
    };
    parts(query, language).into_iter().map(chip).collect()
}

/// The parts that the new query has and the old one lacked, and the other way round.
pub(crate) fn changes(old: &ParsedQuery, new: &ParsedQuery, language: Language) -> (Vec<String>, Vec<String>) {
    let (old, new) = (parts(old, language), parts(new, language));
    let only_in = |a: &[String], b: &[String]| a.iter().filter(|part| !b.contains(part)).cloned().collect();
    (only_in(&new, &old), only_in(&old, &new))
}

fn parts(query: &ParsedQuery, language: Language) -> Vec<String> {
    let (say, filters) = (
        |ru: &'static str, en: &'static str| language.say(ru, en),
        &query.filters,
    );
    let list = |items: Vec<String>| items.join(say(" и ", " and "));
    let subject = match query.what {
        What::Volatility => say("Волатильность", "Volatility").into(),
        What::Statistics => say("Статистика", "Statistics").into(),
        What::Volume => say("Объём", "Volume").into(),
        What::Change => say("Изменение цены", "Price change").into(),
        What::Days => say("Список дней", "List of days").into(),
        What::EventTimeHigh => say("Время максимума дня", "Time of the daily high").into(),
        What::EventTimeLow => say("Время минимума дня", "Time of the daily low").into(),
        What::Compare => format!(
            "{} {}",
            say("Сравнение:", "Comparison:"),
            list(query.items.iter().map(|item| key(item, language)).collect())
        ),
    };
    let mut parts = vec![subject];
    parts.extend(query.symbol.clone().filter(|symbol| !query.items.contains(symbol)));
    parts.extend(query.group_by.map(|unit| {
        let russian = [
            "по часам",
            "по дням",
            "по дням недели",
            "по неделям",
            "по месяцам",
            "по кварталам",
            "по годам",
        ];
        say(
            russian[unit as usize],
            [
                "by hour",
                "by day",
                "by weekday",
                "by week",
                "by month",
                "by quarter",
                "by year",
            ][unit as usize],
        )
        .into()
    }));
    parts.extend(query.period.map(|period| self::period(period, language)));
    parts.extend(
        filters
            .session
            .as_ref()
            .map(|name| language.say(format!("сессия {name}"), format!("{name} session"))),
    );
    parts.extend(
        filters
            .time
            .map(|time| format!("{} {} {} {}", say("с", "from"), time.start, say("до", "to"), time.end)),
    );
    let only = |items: Vec<String>| (!items.is_empty()).then(|| format!("{} {}", say("только", "only"), list(items)));
    parts.extend(only(
        filters.weekdays.iter().map(|day| key(&day.key(), language)).collect(),
    ));
    parts.extend(only(
        filters
            .months
            .iter()
            .map(|number| month(*number, language).into())
            .collect(),
    ));
    parts.extend(filters.event.map(|event| match event {
        Event::Opex => say("в дни экспирации", "on opex days").into(),
        Event::QuadWitching => say("в дни квартальной экспирации", "on quad witching days").into(),
    }));
    for condition in &filters.conditions {
        let name = figure(condition.field, language)[0];
        let unit = if matches!(condition.field, Metric::ChangePct | Metric::GapPct) {
            "%"
        } else {
            ""
        };
        parts.push(format!(
            "{} {name} {} {}{unit}",
            say("где", "where"),
            condition.op.sign(),
            condition.value
        ));
    }
    parts.extend(query.order_by.map(|order| {
        let direction = if order.dir == Direction::Desc {
            say("по убыванию", "descending")
        } else {
            say("по возрастанию", "ascending")
        };
        format!(
            "{} {} {direction}",
            say("сортировка по", "sorted by"),
            figure(order.metric, language)[1]
        )
    }));
    parts.extend(query.top_n.map(|count| format!("{} {count}", say("топ", "top"))));
    parts
}

/// A figure's name, and the same after «по».
fn figure(metric: Metric, language: Language) -> [&'static str; 2] {
    match day_field(metric) {
        Metric::Volume => language.say(["объём", "объёму"], ["volume"; 2]),
        Metric::ChangePct => language.say(["изменение", "изменению"], ["change"; 2]),
        Metric::GapPct => language.say(["гэп", "гэпу"], ["gap"; 2]),
        _ => language.say(["диапазон", "диапазону"], ["range"; 2]),
    }
}

fn period(period: Period, language: Language) -> String {
    let (from, to) = (
        period.start.map(|day| date(day, language)),
        period.end.map(|day| date(day, language)),
    );
    match (
        period.only_year().filter(|year| Period::year(*year) == Some(period)),
        from,
        to,
    ) {
        (Some(year), ..) => language.say(format!("за {year} год"), format!("in {year}")),
        (_, Some(from), Some(to)) if from == to => format!("{} {from}", language.say("за", "on")),
        (_, Some(from), Some(to)) => language.say(format!("с {from} по {to}"), format!("from {from} to {to}")),
        (_, Some(from), None) => format!("{} {from}", language.say("с", "since")),
        (_, None, to) => format!("{} {}", language.say("вплоть до", "through"), to.unwrap_or_default()),
    }
}

pub(crate) fn date(day: Date, language: Language) -> String {
    day.strftime(language.say("%d.%m.%Y", "%Y-%m-%d")).to_string()
}

fn month(number: usize, language: Language) -> &'static str {
    let russian = "январь февраль март апрель май июнь июль август сентябрь октябрь ноябрь декабрь";
    let english = "January February March April May June July August September October November December";
    language
        .say(russian, english)
        .split(' ')
        .nth(number.wrapping_sub(1))
        .unwrap_or("?")
}

/// A row's key as a person would say it.
pub(crate) fn key(key: &str, language: Language) -> String {
    if let Some((item, group)) = key.split_once(" · ") {
        return format!("{} · {}", self::key(item, language), self::key(group, language));
    }
    let russian = [
        "понедельник",
        "вторник",
        "среда",
        "четверг",
        "пятница",
        "суббота",
        "воскресенье",
    ];
    match (
        Weekday::of(key),
        key.parse::<Date>(),
        key.split_once('-').map(|(year, rest)| (year, rest.parse::<usize>())),
    ) {
        (Some(day), ..) => language.say(russian[day as usize].into(), format!("{day:?}")),
        (_, Ok(day), _) => date(day, language),
        (_, _, Some((year, Ok(number)))) => format!("{} {year}", month(number, language)),
        _ if key == "all" => language.say("Весь период", "The whole period").into(),
        _ if key.len() == 2 && key.parse::<u8>().is_ok() => format!("{key}:00"),
        _ => key.to_owned(),
    }
}
