//! Code's reader, from words to a query.

use jiff::civil::date;
use serde_json::{Value, json};
use sufler_bars::instruments;
use sufler_reader::Vocabulary;

use super::{LAST_DAY, includes};
use crate::{code_reader, edit::Context, query::ParsedQuery, understanding::Understanding};

/// Reads messages one after another, and gives what the last means.
fn read(messages: &[&str], vocabulary: &Vocabulary) -> Understanding {
    let instruments = instruments("").unwrap();
    let mut previous: Option<ParsedQuery> = None;
    let mut understanding = Understanding::Hello;
    for message in messages {
        let context = Context {
            previous: previous.as_ref(),
            earlier: None,
            defined: &[],
            leader: &[],
            pronouns: &[],
            was_refused: false,
            instruments: &instruments,
            loaded_symbols: &["ES".to_owned(), "NQ".to_owned()],
            default_symbol: Some("NQ"),
            today: date(2026, 5, 20),
            end_of_data: LAST_DAY,
        };
        understanding = code_reader::read(message, vocabulary, &context).understanding;
        if let Understanding::Query(query) = &understanding {
            previous = Some(*query.clone());
        }
    }
    understanding
}

fn check(cases: &[(&[&str], Value)]) {
    let vocabulary = crate::vocabulary(&instruments("").unwrap());
    let mut misses = Vec::new();
    for (messages, expected) in cases {
        match read(messages, &vocabulary) {
            Understanding::Query(query) if includes(&json!(query), expected) => {}
            Understanding::Query(query) => misses.push(format!("{messages:?}: {}", json!(query))),
            other => misses.push(format!("{messages:?}: {other:?}")),
        }
    }
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

fn period(start: &str, end: &str) -> Value {
    json!({"period": {"start": start, "end": end}})
}

fn conditions(tests: &[(&str, &str, f64)]) -> Value {
    let tests: Vec<Value> = tests
        .iter()
        .map(|(field, op, value)| json!({"field": field, "op": op, "value": value}))
        .collect();
    json!({"filters": {"conditions": tests}})
}

#[test]
fn named_periods_count_from_today_and_the_last_ones_from_the_end_of_the_data() {
    check(&[
        (&["статистика за прошлый квартал"], period("2026-01-01", "2026-03-31")),
        (
            &["статистика с начала года"],
            json!({"period": {"start": "2026-01-01"}}),
        ),
        (&["статистика на прошлой неделе"], period("2026-05-11", "2026-05-17")),
        (&["статистика за 15 октября"], period("2025-10-15", "2025-10-15")),
        (
            &["статистика за март прошлого года"],
            period("2025-03-01", "2025-03-31"),
        ),
        (
            &["статистика с ноября по февраль 2023"],
            period("2022-11-01", "2023-02-28"),
        ),
        (
            &["статистика за последние 3 месяца"],
            period("2026-01-17", "2026-04-16"),
        ),
        (&["stats for the last 20 days"], json!({"last_days": 20})),
        (
            &["статистика за март 2023", "а годом раньше?"],
            period("2022-03-01", "2022-03-31"),
        ),
        (&["вола за 2021 гол"], period("2021-01-01", "2021-12-31")),
        (
            &["объём с начала данных по 31 декабря 2022"],
            json!({"period": {"start": null, "end": "2022-12-31"}}),
        ),
    ]);
}

#[test]
fn hours_are_read_as_spoken_and_can_be_moved() {
    let hours = |start: &str, end: &str| json!({"filters": {"time": {"start": start, "end": end}}});
    check(&[
        (&["вола с половины десятого до одиннадцати"], hours("09:30", "11:00")),
        (
            &["вола с 9:30 до 10:30", "сдвинь на час вперёд"],
            hours("10:30", "11:30"),
        ),
        (
            &["вола с 9:30 до 10:30", "а на полчаса раньше?"],
            hours("09:00", "10:00"),
        ),
    ]);
}

#[test]
fn counted_days_become_a_filter_only_when_they_are_pointed_at() {
    let share = "как часто NQ растёт";
    check(&[
        (&[share, "а медиана диапазона?"], conditions(&[])),
        (
            &[share, "а медиана диапазона в такие дни?"],
            conditions(&[("change_pct", ">", 0.0)]),
        ),
    ]);
}

#[test]
fn a_word_is_taken_in_its_role() {
    check(&[
        (
            &["вола с 11 до 13 в мае"],
            json!({"filters": {"time": {"start": "11:00", "end": "13:00"}, "months": [5]}}),
        ),
        (
            &["на сколько вырос ES за 2023 год"],
            json!({"what": "change", "filters": {"conditions": []}}),
        ),
        (
            &["дни, когда NQ закрывался выше 25000"],
            conditions(&[("close", ">", 25000.0)]),
        ),
        (
            &["дни с ренджем больше 300", "а больше 400?"],
            json!({"top_n": null, "filters": {"conditions": [{"value": 400}]}}),
        ),
        (
            &["как часто закрывается гэп?"],
            json!({"measures": [{"stat": "share"}], "counted": [{"field": "gap_filled"}]}),
        ),
    ]);
}

#[test]
fn an_edit_changes_the_part_that_it_names() {
    let two_conditions = "дни с объемом больше 800к и ренджем больше 300";
    check(&[
        (
            &[two_conditions, "условие по объему убери"],
            conditions(&[("range", ">", 300.0)]),
        ),
        (
            &["дни с падением больше 2%", "подними порог до 3%"],
            conditions(&[("change_pct", "<", -3.0)]),
        ),
        (
            &["сравни 2022 и 2023", "добавь 2024"],
            json!({"items": ["2022", "2023", "2024"]}),
        ),
        (
            &["как часто закрывается гэп", "только гэпы больше 0,5%"],
            conditions(&[("gap_size_pct", ">", 0.5)]),
        ),
        (
            &["как часто закрывается гэп вверх", "а вниз?"],
            conditions(&[("gap_pct", "<", 0.0)]),
        ),
        (
            &[
                "Спасибо большое! Я только учусь, поэтому покажите, пожалуйста, волатильнсть по часам",
                "тока пятнцы",
            ],
            json!({"what": "volatility", "group_by": "hour", "filters": {"weekdays": ["friday"]}}),
        ),
    ]);
}

#[test]
fn what_the_query_cannot_say_is_named() {
    let vocabulary = crate::vocabulary(&instruments("").unwrap());
    for (message, words) in [
        ("вола по часам в полнолуние", "полнолуние"),
        ("вола по часам, когда RSI выше 70", "RSI"),
        ("объём по какао за 2023", "какао"),
        ("статистика за 30 февраля 2024", "30 февраля"),
    ] {
        let understanding = read(&[message], &vocabulary);
        let is_named = matches!(&understanding, Understanding::Blocked(obstacle, _) if obstacle.words.contains(words));
        assert!(is_named, "{message}: {understanding:?}");
    }
}

#[test]
fn an_owners_instrument_is_known_by_its_names() {
    let own = "[[instrument]]\nsymbols = { KZTK = [\"казахтелеком\"] }\ntimezone = \"Asia/Almaty\"";
    let vocabulary = crate::vocabulary(&instruments(own).unwrap());
    for message in ["объём по казахтелекому за 2024", "KZTK volume by month"] {
        let understanding = read(&[message], &vocabulary);
        let is_found = matches!(&understanding, Understanding::Query(query) if query.symbol.as_deref() == Some("KZTK"));
        assert!(is_found, "{message}: {understanding:?}");
    }
}

#[test]
fn no_message_makes_the_reader_panic() {
    let pieces = "с|по|до|не|а|и|без|вместо|топ|сравни|0|5|31|2024|9999|99999999999|-|,|%|9:30|25:61|30.02.24|12.99|q1|март|пятница|rth|вола|дни|\
        год|лет|часов|минут|больше|первый|последние|назад|half|самый|убери|все|atr|перцентиль|гэп|подряд|после|конец";
    let pieces: Vec<&str> = pieces.split('|').collect();
    let vocabulary = crate::vocabulary(&instruments("").unwrap());
    let mut dice = fastrand::Rng::with_seed(4);
    let mut queries = 0;
    for _ in 0..500 {
        let words: Vec<&str> = (0..dice.usize(..8))
            .map(|_| pieces[dice.usize(..pieces.len())])
            .collect();
        let understanding = read(
            &["топ 3 дня с гэпом больше 1% за март 2024", &words.join(" ")],
            &vocabulary,
        );
        queries += usize::from(matches!(understanding, Understanding::Query(_)));
    }
    assert!(queries > 0);
}
