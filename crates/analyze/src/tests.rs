use jiff::civil::{Date, date};
use proptest::{prelude::*, sample::select, test_runner::RngSeed};
use serde_json::{Value, json};
use sufler_bars::{
    Bar, Clock, Comparison, Condition, Direction, Grouping, Hours, Metric, Order, Resolution, Series, instruments,
};
use sufler_domain::Task;
use sufler_lang::Language;
use sufler_store::{IfMissing, Store};
use sufler_testkit::ScratchDatabase;

use crate::{
    composer::Composer,
    edit::{self, Reading},
    grammar::phrases,
    lexeme::lexemes,
    model::{Parse, Summary},
    query::{Event, Filters, ParsedQuery, Period, Weekday, What},
    responder::{text, value},
    restate::restate,
};

const TODAY: Date = date(2026, 5, 20);

fn read(message: &str, previous: Option<&ParsedQuery>) -> Reading {
    let instruments = instruments("").unwrap();
    edit::read(
        &phrases(&lexemes(message, &instruments), TODAY, previous),
        previous,
        Some("NQ"),
        &instruments,
    )
}

fn series() -> Vec<Series> {
    let resolutions = vec![Resolution {
        span: 5,
        phase: 0,
        first: date(2020, 1, 1),
        last: TODAY,
        days: 1,
    }];
    let futures = instruments("")
        .unwrap()
        .into_iter()
        .filter(|instrument| ["NQ", "ES"].contains(&&*instrument.symbol));
    futures
        .map(|instrument| Series {
            id: 1,
            instrument,
            synthetic: false,
            has_utc_days: false,
            is_outdated: false,
            can_undo: false,
            resolutions: resolutions.clone(),
        })
        .collect()
}

#[test]
fn expiries_follow_each_exchanges_calendar() {
    let all = instruments("").unwrap();
    let expiry = |symbol: &str, day: Date| {
        let instrument = all.iter().find(|instrument| instrument.symbol == symbol).unwrap();
        instrument
            .calendar
            .expiries(day, day)
            .iter()
            .map(Date::to_string)
            .collect::<String>()
    };
    assert_eq!(expiry("ES", date(2024, 9, 1)), "2024-09-20");
    assert_eq!(expiry("ES", date(2022, 4, 1)), "2022-04-14", "Good Friday");
    assert_eq!(expiry("SI", date(2024, 9, 1)), "2024-09-19");
    assert_eq!(expiry("SI", date(2015, 12, 1)), "2015-12-15");
    assert_eq!(expiry("SI", date(2022, 3, 1)), "", "the exchange was closed");
    assert_eq!(expiry("BR", date(2022, 5, 1)), "2022-05-04");
}

#[test]
fn periods_count_from_today() {
    for (words, start, end) in [
        ("за прошлый квартал", "2026-01-01", "2026-03-31"),
        ("last 30 days", "2026-04-21", "2026-05-20"),
        ("с начала года", "2026-01-01", "2026-05-20"),
        ("на прошлой неделе", "2026-05-11", "2026-05-17"),
        ("за 15 октября", "2025-10-15", "2025-10-15"),
        ("за март прошлого года", "2025-03-01", "2025-03-31"),
    ] {
        let reading = read(&format!("статистика {words}"), None);
        assert_eq!(
            (json!(reading.query.period), reading.leftover),
            (json!({"start": start, "end": end}), vec![]),
            "{words}"
        );
    }
}

#[test]
fn what_the_query_cannot_say_is_left_over() {
    for (message, word) in [
        ("вола по часам в полнолуние", "полнолуние"),
        ("объем за 2020 и 2023", "2023"),
        ("вола кроме rth", "rth"),
        ("вола по часам и по месяцам", "по месяцам"),
    ] {
        assert!(
            read(message, None).leftover.iter().any(|left| left == word),
            "{message}"
        );
    }
}

fn queries() -> impl Strategy<Value = ParsedQuery> {
    let maybe = prop::option::weighted;
    let day = || (0..90i64).prop_map(|offset| date(2024, 2, 15) + jiff::Span::new().days(offset));
    let clock = || (0..288u16).prop_map(|step| Clock(step * 5));
    let fields = vec![
        (Metric::Range, 30.0),
        (Metric::ChangePct, -0.1),
        (Metric::GapPct, 0.05),
        (Metric::Volume, 13_800.0),
    ];
    let condition = (
        select(fields),
        select(vec![
            Comparison::Above,
            Comparison::AtLeast,
            Comparison::Below,
            Comparison::AtMost,
        ]),
    );
    let filters = (
        prop::sample::subsequence(Weekday::ALL[..5].to_vec(), 0..3),
        prop::sample::subsequence(vec![2, 3, 4, 5], 0..3),
        prop::option::weighted(0.4, select(vec!["RTH", "OVERNIGHT", "ASIAN", "EUROPEAN"])),
        prop::option::weighted(0.3, (clock(), clock())),
        prop::option::weighted(0.1, select(vec![Event::Opex, Event::QuadWitching])),
        prop::option::weighted(0.3, condition),
    );
    let groupings = vec![
        Grouping::Hour,
        Grouping::Day,
        Grouping::Weekday,
        Grouping::Week,
        Grouping::Month,
        Grouping::Quarter,
        Grouping::Year,
    ];
    let shape = (
        select(vec![
            What::Volatility,
            What::Statistics,
            What::Volume,
            What::Change,
            What::Days,
        ]),
        prop::option::weighted(0.8, select(groupings)),
    );
    let ranking = (
        select(vec![Metric::Range, Metric::Volume, Metric::ChangePct]),
        select(vec![Direction::Asc, Direction::Desc]),
        1..20usize,
    );
    (
        shape,
        filters,
        (maybe(0.4, day()), maybe(0.4, day())),
        prop::option::weighted(0.4, ranking),
    )
        .prop_map(|((what, group_by), filters, (start, end), ranking)| {
            let (weekdays, months, session, time, event, condition) = filters;
            let group_by = group_by.filter(|_| what != What::Days);
            let ranking = ranking.filter(|_| group_by.is_some() || what == What::Days);
            let filters = Filters {
                weekdays,
                months,
                session: session.map(String::from),
                time: time.map(|(start, end)| Hours { start, end }),
                event,
                conditions: condition
                    .into_iter()
                    .map(|((field, value), op)| Condition { field, op, value })
                    .collect(),
            };
            let (order_by, top_n) = ranking
                .map(|(metric, dir, count)| (Order { metric, dir }, count))
                .unzip();
            ParsedQuery {
                what,
                symbol: Some("NQ".into()),
                period: Some(Period { start, end }),
                filters,
                group_by,
                order_by,
                top_n,
                items: Vec::new(),
            }
            .tidy()
        })
}

fn seeded(cases: u32) -> proptest::test_runner::TestRunner {
    proptest::test_runner::TestRunner::new(ProptestConfig {
        rng_seed: RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::with_cases(cases)
    })
}

#[test]
fn a_restatement_parses_back_to_its_query() {
    let series = series();
    let check = |query: ParsedQuery| {
        prop_assume!(
            Composer {
                series: &series,
                language: Language::English
            }
            .compose(&query)
            .is_ok()
        );
        for language in [Language::Russian, Language::English] {
            let words = restate(&query, language);
            let reading = read(&words, None);
            prop_assert_eq!((&reading.query, reading.leftover), (&query, vec![]), "{}", words);
        }
        Ok(())
    };
    seeded(200).run(&queries(), check).unwrap();
}

#[test]
fn no_message_makes_the_parser_panic() {
    let pieces = "с|по|до|не|а|и|без|вместо|топ|сравни|0|5|31|2024|99999999999|-|,|%|9:30|25:61|30.02.24|q1|март|пятница|rth|вола|дни|год|больше|первый|последние|half|самый|убери|все";
    let messages = prop::collection::vec(select(pieces.split('|').collect::<Vec<_>>()), 0..8);
    let previous = read("топ 3 дня с гэпом больше 1% за март 2024", None).query;
    let check = |words: Vec<&str>| {
        prop_assert!(read(&words.join(" "), Some(&previous)).query.symbol.is_some());
        Ok(())
    };
    seeded(600).run(&messages, check).unwrap();
}

/// Open, high, low, close and volume.
fn candle<'a>(bars: impl IntoIterator<Item = &'a Bar>) -> Option<[f64; 5]> {
    let join = |a: [f64; 5], b: [f64; 5]| [a[0], a[1].max(b[1]), a[2].min(b[2]), b[3], a[4] + b[4]];
    bars.into_iter()
        .map(|bar| [bar.open, bar.high, bar.low, bar.close, bar.volume])
        .reduce(join)
}

/// Each row's key, and its candles' count and mean range, change and volume: by a plain loop.
fn by_loop(query: &ParsedQuery, days: &[Vec<Bar>], series: &Series) -> Vec<(String, [f64; 4])> {
    let (filters, instrument, period) = (&query.filters, &series.instrument, query.period.unwrap_or_default());
    let windows: Vec<Hours> = filters
        .session
        .iter()
        .map(|name| instrument.sessions[name])
        .chain(filters.time)
        .collect();
    let (mut groups, mut before) = (
        std::collections::BTreeMap::<String, Vec<[f64; 5]>>::new(),
        None::<(Date, f64)>,
    );
    for bars in days {
        let (day, clock) = (bars[0].day, |bar: &Bar| instrument.day.clock(bar.minute));
        let bars: Vec<_> = bars
            .iter()
            .filter(|bar| windows.iter().all(|window| window.holds(clock(bar))))
            .collect();
        let Some(whole @ [open, high, low, close, volume]) = candle(bars.iter().copied()) else {
            continue;
        };
        let gap = before
            .replace((day, close))
            .filter(|(then, _)| day.duration_since(*then).as_hours() <= 7 * 24)
            .map(|(_, close)| (open - close) / close * 100.0);
        let holds = |condition: &Condition| {
            let figure =
                [Some(high - low), Some((close - open) / open * 100.0), gap, Some(volume)][condition.field as usize];
            figure.is_some_and(|figure| {
                [
                    figure > condition.value,
                    figure >= condition.value,
                    figure < condition.value,
                    figure <= condition.value,
                ][condition.op as usize]
            })
        };
        let (weekday, opex) = (
            Weekday::ALL[day.weekday().to_monday_zero_offset() as usize],
            day.nth_weekday_of_month(3, jiff::civil::Weekday::Friday).ok() == Some(day),
        );
        let passes = period.start.is_none_or(|start| start <= day)
            && period.end.is_none_or(|end| day <= end)
            && (filters.weekdays.is_empty() || filters.weekdays.contains(&weekday))
            && (filters.months.is_empty() || filters.months.contains(&(day.month() as usize)))
            && filters
                .event
                .is_none_or(|event| opex && (event == Event::Opex || day.month() % 3 == 0))
            && filters.conditions.iter().all(holds);
        let key = match query.group_by {
            _ if !passes => continue,
            Some(Grouping::Hour) => {
                for hour in bars.chunk_by(|a, b| clock(a).0 / 60 == clock(b).0 / 60) {
                    groups
                        .entry(format!("{:02}", clock(hour[0]).0 / 60))
                        .or_default()
                        .extend(candle(hour.iter().copied()));
                }
                continue;
            }
            None if query.what != What::Days => "all".into(),
            None | Some(Grouping::Day) => day.to_string(),
            Some(Grouping::Weekday) => weekday.key(),
            Some(Grouping::Week) => day.strftime("%G-W%V").to_string(),
            Some(Grouping::Month) => day.strftime("%Y-%m").to_string(),
            Some(Grouping::Quarter) => format!("{}-Q{}", day.year(), (day.month() + 2) / 3),
            Some(Grouping::Year) => day.year().to_string(),
        };
        groups.entry(key).or_default().push(whole);
    }
    let means = |candles: Vec<[f64; 5]>| {
        let mean = |figure: fn(&[f64; 5]) -> f64| candles.iter().map(figure).sum::<f64>() / candles.len() as f64;
        [
            candles.len() as f64,
            mean(|c| c[1] - c[2]),
            mean(|c| (c[3] - c[0]) / c[0] * 100.0),
            mean(|c| c[4]),
        ]
    };
    groups.into_iter().map(|(key, candles)| (key, means(candles))).collect()
}

sufler_testkit::on_both_databases!(rollups_give_the_same_rows_as_a_plain_loop_over_the_bars);

async fn rollups_give_the_same_rows_as_a_plain_loop_over_the_bars(postgres: Option<ScratchDatabase>) {
    let (mut dice, mut price) = (fastrand::Rng::with_seed(7), 1000.0);
    let has_bars =
        |day: &Date| day.weekday().to_monday_one_offset() <= 5 && !(date(2024, 4, 2)..date(2024, 4, 12)).contains(day);
    let mut day_of_bars = |day: Date| -> Vec<Bar> {
        let bars = (0..1380).step_by(5).map(|minute: u16| {
            let (open, close) = (
                price + f64::from(dice.i8(-2..=2)) / 4.0,
                price + f64::from(dice.i8(-8..=8)) / 4.0,
            );
            price = close;
            let at = day.duration_since(date(1970, 1, 1)).as_mins() + i64::from(minute);
            Bar {
                day,
                minute,
                at,
                span: 5,
                open,
                high: open.max(close) + dice.f64(),
                low: open.min(close) - dice.f64(),
                close,
                volume: dice.u8(1..100).into(),
            }
        });
        bars.filter(|bar| bar.at % 23 != 0).collect()
    };
    let days: Vec<_> = date(2024, 2, 12)
        .series(jiff::Span::new().days(1))
        .take(95)
        .filter(has_bars)
        .map(&mut day_of_bars)
        .collect();
    let folder = tempfile::tempdir().unwrap();
    let runtime = tokio::runtime::Handle::current();
    let store = match &postgres {
        Some(postgres) => Store::connect(&postgres.url, IfMissing::Create).await.unwrap(),
        None => Store::open(folder.path(), IfMissing::Create).unwrap(),
    };
    let database = store.database();

    // Both symbols have the id 1 here, which is what the first series of a database gets.
    let series = series();
    sufler_bars::store_series(&database, &series[0].instrument, &days.concat())
        .await
        .unwrap();

    let check = move |query: ParsedQuery| {
        let query = ParsedQuery {
            order_by: None,
            top_n: None,
            ..query
        };
        let Ok(mut legs) = (Composer {
            series: &series,
            language: Language::English,
        })
        .compose(&query) else {
            return Err(TestCaseError::reject("invalid"));
        };
        let (expected, plan) = (by_loop(&query, &days, legs[0].series), legs.remove(0).plan);
        let mut rows = runtime.block_on(sufler_bars::query(&database, plan)).unwrap().rows;
        rows.sort_by_key(|row| text(row, "key").to_owned());
        prop_assert_eq!(
            rows.iter().map(|row| text(row, "key")).collect::<Vec<_>>(),
            expected.iter().map(|(key, _)| key).collect::<Vec<_>>()
        );
        for (row, (_, figures)) in rows.iter().zip(expected) {
            let mean = |name: &str| value(row, name).or(value(row, &format!("avg_{name}"))).unwrap();
            let actual = [
                value(row, "count").unwrap_or(1.0),
                mean("range"),
                mean("change_pct"),
                mean("volume"),
            ];
            prop_assert!(
                actual
                    .iter()
                    .zip(figures)
                    .all(|(actual, expected)| (actual - expected).abs() < 1e-9),
                "{actual:?} {figures:?}"
            );
        }
        Ok(())
    };
    tokio::task::spawn_blocking(|| seeded(300).run(&queries(), check).unwrap())
        .await
        .unwrap();
}

#[test]
fn good_proposals_for_questions_beyond_the_grammar_are_accepted() {
    let series = series();
    let composer = Composer {
        series: &series,
        language: Language::Russian,
    };
    let is_accepted = |line: &&str| {
        let sample: Value = serde_json::from_str(line).unwrap();
        let previous: Option<ParsedQuery> = serde_json::from_value(sample["previous"].clone()).unwrap();
        let previous = previous.map(|query| {
            ParsedQuery {
                symbol: query.symbol.clone().or(Some("NQ".into())),
                ..query
            }
            .tidy()
        });
        let parse = Parse {
            message: sample["say"].as_str().unwrap(),
            previous: previous.as_ref(),
            default_symbol: Some("NQ"),
            leftover: &[],
            composer: &composer,
        };
        parse
            .validate(serde_json::from_value(sample["proposal"].clone()).unwrap())
            .is_ok_and(|parsed| parsed.is_some())
    };
    let accepted = include_str!("../tests/data/proposals.jsonl")
        .lines()
        .filter(is_accepted)
        .count();
    println!("{accepted} of 50 good proposals are accepted");
    assert!(accepted >= 45);
}

#[test]
fn a_wording_may_round_the_rows_figures_and_add_none() {
    let rows = [
        json!({"key": "09", "avg_range": 61.257, "avg_change_pct": -0.031, "avg_volume": 84_310.4})
            .as_object()
            .unwrap()
            .clone(),
    ];
    let summary = Summary {
        query: "Волатильность за 2024 год".into(),
        rows: &rows,
        language: Language::Russian,
        own: String::new(),
    };
    for (text, is_sound) in [
        (
            "В 2024 году самый широкий час — с 9:00: в среднем 61,3 пункта при объёме 84 тысячи.",
            true,
        ),
        ("Диапазон 71,3 пункта.", false),
        ("Диапазон 61,3, изменение +0,03%.", false),
        ("Диапазон 61,3, завтра будет шире.", false),
        ("Рынок прекрасен.", false),
    ] {
        assert_eq!(
            summary
                .validate(serde_json::from_value(json!({"text": text})).unwrap())
                .is_ok(),
            is_sound,
            "{text}"
        );
    }
}
