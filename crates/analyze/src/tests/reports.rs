//! Random queries give the same rows in SQL as in a plain loop over the bars.

use std::collections::HashSet;

use fastrand::Rng;
use jiff::{ToSpan, civil::date};
use serde_json::{Value, json};
use sufler_bars::{Bar, Figure, Unit, instruments};
use sufler_domain::Language;
use sufler_store::{IfMissing, Store};
use sufler_testkit::ScratchDatabase;

use super::{plain_loop, series};
use crate::{
    answer::{Answer, text, value},
    planner::Planner,
    query::ParsedQuery,
    reply::{Teller, Wording},
};

const QUERIES: usize = 400;

/// Gives five-minute bars for three months of 2024, with a break in April, some bars missing and some days cut short.
fn random_bars(seed: u64) -> Vec<Bar> {
    let mut dice = Rng::with_seed(seed);
    let mut price = 1000.0;
    let mut bars = Vec::new();
    for day in date(2024, 2, 12).series(1.day()).take(95) {
        if day.weekday().to_monday_one_offset() > 5 || (date(2024, 4, 2)..date(2024, 4, 12)).contains(&day) {
            continue;
        }
        let length = if dice.u8(..12) == 0 { 700 } else { 1380 };
        for minute in (0..length).step_by(5) {
            let open = price + f64::from(dice.i8(-2..=2)) / 4.0;
            price += f64::from(dice.i8(-8..=8)) / 4.0;
            let bar = Bar {
                day,
                minute,
                at: day.duration_since(date(1970, 1, 1)).as_mins() + i64::from(minute),
                span: 5,
                open,
                high: open.max(price) + f64::from(dice.u8(..4)) / 4.0,
                low: open.min(price) - f64::from(dice.u8(..4)) / 4.0,
                close: price,
                volume: dice.u8(1..100).into(),
            };
            bars.extend((bar.at % 23 != 0).then_some(bar));
        }
    }
    bars
}

fn pick<T: Clone>(dice: &mut Rng, options: &[T]) -> T {
    options[dice.usize(..options.len())].clone()
}

fn sometimes(dice: &mut Rng, share: f32, value: impl FnOnce(&mut Rng) -> Value) -> Value {
    if dice.f32() < share { value(dice) } else { Value::Null }
}

fn random_condition(dice: &mut Rng, may_look_back: bool) -> Value {
    let unchecked = ["quad_witching", "cpi", "nfp", "cbr"];
    let figure = pick(
        dice,
        &Figure::all()
            .filter(|figure| !unchecked.contains(&figure.name))
            .collect::<Vec<_>>(),
    );
    let (op, value) = match figure.unit {
        Unit::Flag | Unit::Event => (pick(dice, &[">", "<="]), 0.0),
        Unit::Price => (pick(dice, &[">", "<"]), 1000.0),
        Unit::Contracts => (pick(dice, &[">", "<"]), 4000.0),
        Unit::Points => (pick(dice, &[">", ">=", "<", "<="]), pick(dice, &[0.0, 5.0, 20.0])),
        Unit::Percent => (pick(dice, &[">", "<"]), pick(dice, &[0.0, 0.513, 2.017])),
    };
    if may_look_back && dice.u8(..3) == 0 {
        return json!({"field": format!("previous_{}", figure.name), "op": op, "value": value, "days": dice.u8(1..4)});
    }
    json!({"field": figure.name, "op": op, "value": value})
}

fn random_measure(dice: &mut Rng) -> Value {
    let field = pick(
        dice,
        &Figure::all().filter(|figure| !figure.is_flag()).collect::<Vec<_>>(),
    );
    match pick(
        dice,
        &[
            "mean",
            "median",
            "percentile",
            "sum",
            "stdev",
            "max",
            "min",
            "first",
            "last",
            "atr",
            "share",
            "share",
            "share",
            "streak",
            "drawdown",
            "correlation",
        ],
    ) {
        "percentile" => json!({"stat": "percentile", "field": field, "n": pick(dice, &[0.0, 2.5, 25.0, 90.0, 100.0])}),
        "atr" => json!({"stat": "atr", "field": pick(dice, &["true_range", "true_range_pct"]), "n": dice.u8(1..16)}),
        stat @ ("first" | "last") => json!({"stat": stat, "field": pick(dice, &["open", "close"])}),
        stat @ ("share" | "streak" | "drawdown" | "correlation") => json!({"stat": stat}),
        stat => json!({"stat": stat, "field": field}),
    }
}

fn random_query(dice: &mut Rng) -> ParsedQuery {
    let day = |dice: &mut Rng| json!(date(2024, 2, 15) + dice.i32(0..90).days());
    let clock = |dice: &mut Rng| format!("{:02}:{:02}", dice.u8(..24), dice.u8(..12) * 5);
    let groupings = [
        "hour",
        "day",
        "weekday",
        "week",
        "month",
        "month_of_year",
        "quarter",
        "year",
        "month,weekday",
        "weekday,hour",
    ];
    let measures: Vec<Value> = (0..dice.u8(..3)).map(|_| random_measure(dice)).collect();
    let query = json!({
        "what": pick(dice, &["statistics", "statistics", "statistics", "days"]),
        "symbol": "ES",
        "period": {"start": sometimes(dice, 0.3, day), "end": sometimes(dice, 0.3, day)},
        "last_days": sometimes(dice, 0.1, |dice| json!(dice.u8(1..40))),
        "filters": {
            "weekdays": pick(dice, &[vec![], vec![], vec![], vec!["friday"], vec!["monday", "tuesday"]]),
            "months": pick(dice, &[vec![], vec![], vec![], vec![3, 5]]),
            "session": sometimes(dice, 0.4, |dice| json!(pick(dice, &["RTH", "ETH", "OVERNIGHT", "ASIAN", "EUROPEAN"]))),
            "time": sometimes(dice, 0.2, |dice| json!({"start": clock(dice), "end": clock(dice)})),
            "event": sometimes(dice, 0.1, |dice| json!(pick(dice, &["opex", "fomc", "month_end"]))),
            "conditions": (0..dice.u8(..4) / 2).map(|_| random_condition(dice, true)).collect::<Vec<_>>(),
        },
        "group_by": sometimes(dice, 0.6, |dice| json!(pick(dice, &groupings))),
        "measures": measures,
        "counted": (0..1 + dice.u8(..4) / 3).map(|_| random_condition(dice, false)).collect::<Vec<_>>(),
        "opening_minutes": pick(dice, &[5, 15, 30, 60, 75]),
        "correlated_with": "NQ",
    });
    serde_json::from_value::<ParsedQuery>(query).unwrap().tidy()
}

sufler_testkit::on_both_databases!(every_report_equals_a_plain_loop_over_the_bars);

async fn every_report_equals_a_plain_loop_over_the_bars(postgres: Option<ScratchDatabase>) {
    let folder = tempfile::tempdir().unwrap();
    let store = match &postgres {
        Some(postgres) => Store::connect(&postgres.url, IfMissing::Create).await.unwrap(),
        None => Store::open(folder.path(), IfMissing::Create).unwrap(),
    };
    let database = store.database();
    let bars = [random_bars(7), random_bars(8)];
    for (own, bars) in series().iter().zip(&bars) {
        sufler_bars::store_series(&database, &own.instrument, bars)
            .await
            .unwrap();
    }
    let mut stored = sufler_bars::imported_series(&database).await.unwrap();
    for (stored, own) in stored.iter_mut().zip(series()) {
        stored.instrument = own.instrument;
    }
    let series = stored;
    let planner = Planner {
        series: &series,
        language: Language::English,
    };

    let mut dice = Rng::with_seed(4);
    let mut checked = HashSet::new();
    let mut answered = 0;
    while answered < QUERIES {
        let Ok(answer) = Answer::to(random_query(&mut dice), planner, &database).await.unwrap() else {
            continue;
        };
        answered += 1;
        let query = json!(answer.query);
        let expected = plain_loop::rows(&answer.query, &bars[0], &bars[1], &series[0].instrument);
        assert_eq!(answer.rows.len(), expected.len(), "{query}");
        for row in &answer.rows {
            for (column, wanted) in &expected[text(row, "key")] {
                let found = value(row, column);
                let agrees = found
                    .zip(*wanted)
                    .map_or(found == *wanted, |(a, b)| (a - b).abs() <= 1e-5 * b.abs().max(1.0));
                assert!(
                    agrees,
                    "{column} of {} is {found:?}, not {wanted:?}: {query}",
                    row["key"]
                );
            }
            checked.extend(
                answer
                    .query
                    .measures
                    .iter()
                    .map(|measure| format!("{:?}", measure.stat)),
            );
        }
        for language in [Language::Russian, Language::English] {
            let teller = Teller {
                answer: &answer,
                wording: Wording(language),
            };
            let said = format!("{} {}", teller.finding(), teller.wording.restate(&answer.query));
            assert!(
                !said.contains('_') && !teller.reply(said.clone()).answer.contains("NaN"),
                "{said}"
            );
        }
    }
    assert_eq!(checked.len(), 14, "{checked:?}");

    for figure in ["range", "change_pct", "gap_pct", "volume"] {
        let query =
            json!({"symbol": "ES", "filters": {"session": "RTH"}, "measures": [{"stat": "mean", "field": figure}]});
        let mut days: ParsedQuery = serde_json::from_value(query).unwrap();
        let steps = ParsedQuery {
            group_by: Some(crate::query::GroupBy::Steps),
            ..days.clone()
        };
        days.what = crate::query::What::Days;
        let values = plain_loop::rows(&days, &bars[0], &bars[1], &series[0].instrument);
        let values: Vec<f64> = values.values().filter_map(|row| row[figure]).collect();
        let histogram = Answer::to(steps, planner, &database).await.unwrap().ok().unwrap().rows;
        let mut total = 0;
        for row in &histogram {
            let step = value(row, "step_from").unwrap()..value(row, "step_to").unwrap();
            let count = values.iter().filter(|value| step.contains(value)).count();
            assert_eq!(row["count"], count, "{figure} in {step:?}");
            total += count;
        }
        assert!(total == values.len() && (5..=22).contains(&histogram.len()), "{figure}");
    }
}

#[test]
fn events_follow_each_exchanges_calendar() {
    let all = instruments("").unwrap();
    for (symbol, event, month, days) in [
        ("ES", "opex", "2024-09", "2024-09-20"),
        // Good Friday moves it.
        ("ES", "opex", "2022-04", "2022-04-14"),
        ("ES", "quad_witching", "2024-08", ""),
        ("ES", "cpi", "2025-10", "2025-10-24"),
        ("ES", "nfp", "2026-02", "2026-02-11"),
        ("SI", "opex", "2024-09", "2024-09-19"),
        ("SI", "opex", "2015-12", "2015-12-15"),
        // The exchange was closed.
        ("SI", "opex", "2022-03", ""),
        ("SI", "cbr", "2022-02", "2022-02-11 2022-02-28"),
        ("BR", "opex", "2022-05", "2022-05-04"),
    ] {
        let calendar = &all
            .iter()
            .find(|instrument| instrument.symbol == symbol)
            .unwrap()
            .calendar;
        let first = format!("{month}-01").parse().unwrap();
        let mut found: Vec<String> = calendar
            .event_days(Figure::built_in(event), first, first)
            .days
            .iter()
            .map(ToString::to_string)
            .collect();
        found.retain(|day| day.starts_with(month));
        assert_eq!(found.join(" "), days, "{symbol} {event} {month}");
    }
}
