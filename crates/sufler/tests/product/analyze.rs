//! The `analyze` skill and `sufler bars`, on a few made-up days.

use reqwest::Method;
use serde_json::{Value, json};
use sufler_testkit::{MockProvider, Script};

use crate::{Home, Server, text};

/// Half-hour bars of 4–8 March 2024 for NQ and ES. The 14:30Z bar, New York's open, is 47 points wide; others are 1.
fn with_bars(home: Home) -> Home {
    let bar = |day, slot: u32| {
        format!(
            "2024-03-{day:02}T{:02}:{:02}Z,100,{},100,101,10\n",
            slot / 2,
            slot % 2 * 30,
            if slot == 29 { 147 } else { 101 }
        )
    };
    home.write(
        "bars.csv",
        &(4..=8)
            .flat_map(|day| (0..44).map(move |slot| bar(day, slot)))
            .collect::<String>(),
    );
    home.write("assistants/m/assistant.toml", "skills = ['analyze']\nsymbol = 'NQ'");
    for symbol in ["NQ", "ES"] {
        home.run(&["bars", "import", "bars.csv", "--symbol", symbol], "")
            .unwrap();
    }
    home
}

async fn last_of(server: &Server, messages: &[&str]) -> Value {
    let chat = server.chat("m").await;
    let mut turn = Value::Null;
    for message in messages {
        turn = server.say(&chat, message).await;
    }
    turn
}

/// Whether `whole` has everything that `part` has.
fn includes(whole: &Value, part: &Value) -> bool {
    part.as_object().map_or(whole == part, |fields| {
        fields.iter().all(|(name, value)| includes(&whole[name], value))
    })
}

/// The first question, the follow-up, and what its query must then hold.
fn scenarios() -> Vec<(&'static str, &'static str, Value)> {
    let hours = "волатильность по часам";
    let stats = "статистика за 2024";
    let period = |from: u16, to: u16| json!({"start": format!("{from}-01-01"), "end": format!("{to}-12-31")});
    let by_hour = |mut more: Value| {
        (more["what"], more["group_by"]) = (json!("volatility"), json!("hour"));
        more
    };
    vec![
        (hours, "топ 5", by_hour(json!({"top_n": 5}))),
        (
            hours,
            "какой час самый волатильный?",
            by_hour(json!({"top_n": 1, "order_by": {"metric": "avg_range", "dir": "desc"}})),
        ),
        (hours, "а по дням?", json!({"what": "volatility", "group_by": "day"})),
        (
            hours,
            "только пятницы",
            by_hour(json!({"filters": {"weekdays": ["friday"]}})),
        ),
        (hours, "за 2023", by_hour(json!({"period": period(2023, 2023)}))),
        (
            stats,
            "только RTH",
            json!({"what": "statistics", "period": period(2024, 2024), "filters": {"session": "RTH"}}),
        ),
        (
            stats,
            "за 2023",
            json!({"what": "statistics", "period": period(2023, 2023)}),
        ),
        (
            hours,
            stats,
            json!({"what": "statistics", "period": period(2024, 2024), "group_by": null}),
        ),
        (
            hours,
            "когда был хай в январе?",
            json!({"what": "event_time_high", "filters": {"months": [1]}, "group_by": null}),
        ),
        (
            stats,
            "сравни RTH и ETH",
            json!({"what": "compare", "items": ["RTH", "ETH"], "period": null}),
        ),
        (hours, "покажи то же самое но для ES", by_hour(json!({"symbol": "ES"}))),
        (
            hours,
            "переделай по месяцам за 2020-2024",
            json!({"what": "volatility", "group_by": "month", "period": period(2020, 2024)}),
        ),
    ]
}

#[tokio::test]
async fn code_refines_or_replaces_the_query() {
    let home = with_bars(Home::new());
    let server = home.serve().await;
    for (first, then, expected) in scenarios() {
        let output = last_of(&server, &[first, then]).await["output"].take();
        assert!(
            output["outcome"] == "data" && includes(&output["parsed_query"], &expected),
            "{then}: {output}"
        );
    }
}

#[tokio::test]
async fn a_model_does_the_same_for_words_that_code_cannot_read() {
    const ODD: &str = "абракадабра";
    let provider = MockProvider::start(|request, _| {
        let asked = text(&request["messages"].as_array().unwrap().last().unwrap()["content"]).to_owned();
        let found = scenarios().into_iter().find(|(first, then, _)| asked.contains(&format!("\n{ODD} {then}\n")) && request.to_string().contains(&format!("\"{first}\"")));
        let Some((_, then, query)) = found.filter(|_| asked.contains("<previous_parsed>\n{")) else { return Script::text("{}") };
        let fields = ["what", "symbol", "period", "weekdays", "months", "session", "group_by", "top_n", "items"];
        Script::text(&json!({"outcome": "data", "query": query, "evidence": fields.map(|field| json!({"field": field, "quote": format!("{ODD} {then}")}))}).to_string())
    })
    .await;
    let home = with_bars(Home::new().with_model(&provider));
    let server = home.serve().await;
    for (first, then, expected) in scenarios() {
        let output = last_of(&server, &[first, &format!("{ODD} {then}")]).await["output"].take();
        assert!(
            output["outcome"] == "data" && includes(&output["parsed_query"], &expected),
            "{then}: {output}"
        );
    }
    let talk = last_of(
        &server,
        &[
            "волатильность по часам",
            "спасибо",
            "что такое RTH?",
            "что означают эти данные?",
            "топ 2",
        ],
    )
    .await;
    assert_eq!(talk["output"]["row_count"], 2);
    home.run(&["verify"], "").unwrap();
}

#[tokio::test]
async fn talk_that_is_not_a_query_leaves_the_query_in_place() {
    let home = with_bars(Home::new());
    let server = home.serve().await;
    for (aside, outcome, words) in [
        ("спасибо", "small_talk", "Пожалуйста"),
        ("привет", "small_talk", "статистику"),
        ("что такое RTH?", "concept", "09:30"),
        ("почему такой пик?", "explain", "открытие рынка акций"),
        (
            "почему в 10 утра пик?",
            "explain",
            "10:00: средний диапазон 1 пункт. Самый волатильный час",
        ),
        (
            "что означают эти данные?",
            "explain",
            "**09:00**: средний диапазон 47 пунктов",
        ),
        ("куда пойдёт рынок завтра?", "unsupported", "Прогнозов"),
    ] {
        let said = last_of(&server, &["волатильность по часам", aside]).await["output"].take();
        assert!(
            said["outcome"] == outcome && text(&said["answer"]).contains(words),
            "{said}"
        );
        assert_eq!(
            last_of(&server, &["волатильность по часам", aside, "топ 1"]).await["output"]["rows"][0]["key"],
            "09"
        );
    }
}

#[tokio::test]
async fn an_unknown_word_or_too_fine_a_question_runs_nothing() {
    let home = with_bars(Home::new());
    let server = home.serve().await;
    let asked = last_of(&server, &["объём по часам в полнолуние"]).await;
    assert!(
        asked["output"]["outcome"] == "unsupported"
            && text(&asked["output"]["answer"]).contains("полнолуние»")
            && asked["output"]["sql"].is_null()
    );
    for reply in ["да", text(&asked["blocks"][0]["choices"][0])] {
        assert_eq!(
            last_of(&server, &["объём по часам в полнолуние", reply]).await["output"]["parsed_query"]["what"],
            "volume"
        );
    }
    assert!(text(&last_of(&server, &["вола с 9:35 до 10:00"]).await["output"]["answer"]).contains("бары по 30 мин"));
    let empty = last_of(&server, &["статистика за 2019"]).await["output"].take();
    assert!(
        empty["outcome"] == "data" && text(&empty["answer"]).contains("04.03.2024 — 08.03.2024"),
        "{empty}"
    );
}

#[tokio::test]
async fn a_models_figures_never_show_and_long_results_never_reach_it() {
    let provider = MockProvider::playing(vec![Script::text(r#"{"text": "Средний диапазон 777 пунктов."}"#)]).await;
    let home = with_bars(Home::new().with_model(&provider));
    home.write(
        "assistants/w/assistant.toml",
        "skills = ['analyze']\nsymbol = 'NQ'\nword_results = true",
    );
    let server = home.serve().await;
    let asks_for_wording = || {
        provider
            .requests()
            .iter()
            .any(|request| request.to_string().contains("<data_preview>"))
    };
    let mut long = Value::Null;
    for (assistant, words_results) in [("m", false), ("w", true)] {
        let chat = server.chat(assistant).await;
        long = server.say(&chat, "волатильность по часам").await;
        assert!(!asks_for_wording() && long["blocks"].to_string().contains("<title>09:00: 47 пунктов</title>"));
        let short = server.say(&chat, "топ 1").await["output"].take();
        assert_eq!(asks_for_wording(), words_results);
        assert!(
            text(&short["answer"]).contains("47 пунктов") && !text(&short["answer"]).contains("777"),
            "{short}"
        );
    }
    assert!(
        !provider
            .requests()
            .iter()
            .any(|request| request.to_string().contains("13:00"))
    );

    let download = |format: &str| {
        server
            .request(
                Method::GET,
                &format!("/api/runs/{}/table?format={format}", text(&long["runId"])),
                "",
            )
            .send()
    };
    let csv = download("csv").await.unwrap();
    assert!(csv.headers()["content-disposition"].to_str().unwrap().contains("NQ"));
    let csv = csv.text().await.unwrap();
    let lines: Vec<&str> = csv.lines().collect();
    assert!(
        lines[0].ends_with("\"Волатильность, NQ, по часам\"") && lines[1].starts_with("\"19:00\""),
        "{csv}"
    );
    assert!(csv.contains("\r\n\"09:00\",47.0,"), "{csv}");
    assert!(
        download("xlsx")
            .await
            .unwrap()
            .bytes()
            .await
            .unwrap()
            .starts_with(b"PK")
    );
}

#[test]
fn importing_twice_changes_nothing_and_a_bad_file_imports_nothing() {
    let home = with_bars(Home::new());
    assert!(
        home.run(&["bars", "import", "bars.csv", "--symbol", "nq"], "")
            .unwrap()
            .contains("5 days, 0 of them new")
    );
    home.write("bad.csv", "2024-03-11T10:00Z,1,1,1,1,1\n2024-03-11T10:30Z,1,один,1,1,1");
    assert!(
        home.run(&["bars", "import", "bars.csv", "bad.csv", "--symbol", "YM"], "")
            .unwrap_err()
            .contains("bad.csv: line 2")
    );
    home.run(&["bars", "remove", "ES"], "").unwrap();
    assert_eq!(
        home.run(&["bars", "list"], "").unwrap(),
        "NQ (America/New_York, day 18:00–17:00)\n  2024-03-04 to 2024-03-08: 5 days of 30-minute bars\n"
    );
}

#[test]
fn the_demo_labels_its_bars_as_synthetic_until_real_ones_come() {
    let home = Home::new();
    let talk = home.run(&["chat", "markets"], "какой час самый объёмный?\n").unwrap();
    assert!(talk.contains("**10:00**") && talk.contains("синтетические"), "{talk}");
    home.write("real.csv", "2024-03-04,1,2,1,2,5\n2024-03-05,1,2,1,2,5");
    home.run(&["bars", "import", "real.csv", "--symbol", "NQ"], "").unwrap();
    let talk = home.run(&["chat", "markets"], "статистика\nа для ES?\n").unwrap();
    assert!(
        talk.contains("торговых дней: 2") && talk.contains("Баров ES у меня нет") && !talk.contains("синтетические"),
        "{talk}"
    );
}
