//! Playing traders' dialogues, and comparing each parsed query with the labelled ones.

use std::{path::Path, sync::Arc};

use anyhow::Result;
use serde_json::{Value, json};
use sufler_analyze::{Analyze, instruments};
use sufler_domain::market::Bar;
use sufler_engine::{Assistant, Engine, NewMessage, Request, Setup};
use sufler_search::Index;
use sufler_store::{Durability, Store};

use crate::bench::read_lines;

/// The shares of turns that are right, and that give rows for another query.
pub(crate) async fn score(set: &str) -> Result<(f64, f64)> {
    let folder = tempfile::tempdir()?;
    let (store, known) = (Store::open(folder.path())?, instruments("")?);
    // Only queries are compared, so one bar for each symbol will do.
    let bar = Bar {
        day: jiff::civil::date(2024, 3, 8),
        minute: 0,
        at: 0,
        span: 1,
        open: 1.0,
        high: 1.0,
        low: 1.0,
        close: 1.0,
        volume: 1.0,
    };
    for instrument in known.iter().filter(|instrument| ["NQ", "ES"].contains(&&*instrument.symbol)).cloned() {
        store
            .write(Durability::Crash, move |db| db.save_day(db.open_series(&instrument, false)?, bar.day, &[bar]))
            .await?;
    }
    let (skill, knowledge) = (Arc::new(Analyze::new(Some("NQ".into()), known)), Index::new(Vec::new(), &[]).into());
    let assistants =
        vec![Assistant { id: "markets".into(), name: String::new(), skill, profile: Default::default(), knowledge }];
    let engine = Engine::start(Setup {
        store,
        assistants,
        profile: Default::default(),
        model: None,
        redactor: Default::default(),
    })
    .await?;

    let (mut turns, mut right, mut wrong) = (0.0, 0.0, 0.0);
    for case in read_lines::<Value>(&Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("data/queries/{set}.jsonl")))? {
        let chat = engine.create_chat("markets").await?.id;
        for line in list(&case["turns"]) {
            let message = NewMessage { text: line["say"].as_str().unwrap_or_default().into(), ..NewMessage::default() };
            let output = engine.begin(Request::Send(chat.clone(), message)).await?.finish().await?.content.output;
            let (has_rows, expect) = (output["outcome"] == "data", &line["expect"]);
            let is_meant = |wanted: &Value| {
                let ordered = wanted.get("order_by").is_some();
                canonical(&output["parsed_query"], ordered) == canonical(wanted, ordered)
            };
            let is_right = list(&expect["outcome"]).contains(&output["outcome"])
                && (!has_rows || list(&expect["query"]).iter().any(is_meant));
            (turns, right, wrong) =
                (turns + 1.0, right + f64::from(is_right), wrong + f64::from(has_rows && !is_right));
        }
    }
    Ok((right / turns, wrong / turns))
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// One spelling for queries that ask for the same rows.
fn canonical(query: &Value, ordered: bool) -> Value {
    let sorted = |value: &Value, spell: fn(&Value) -> String| {
        list(value).iter().map(spell).collect::<std::collections::BTreeSet<_>>()
    };
    let (filters, items) = (&query["filters"], sorted(&query["items"], Value::to_string));
    let lists_days = query["what"] == "days" || query["group_by"] == "day" && !query["top_n"].is_null();
    let metric = query["order_by"]["metric"]
        .as_str()
        .map(|metric| metric.trim_start_matches("avg_").trim_start_matches("total_"));
    json!([
        if lists_days { json!("days") } else { json!([query["what"], query["group_by"]]) },
        Some(query["symbol"].as_str().unwrap_or("NQ")).filter(|_| !items.contains("\"NQ\"")),
        [&query["period"]["start"], &query["period"]["end"], &filters["time"], &filters["event"], &query["top_n"]],
        filters["session"].as_str().filter(|session| *session != "ETH"),
        Some(sorted(&filters["weekdays"], Value::to_string)).filter(|days| (1..5).contains(&days.len())),
        sorted(&filters["months"], Value::to_string),
        sorted(&filters["conditions"], |test| format!("{} {} {:?}", test["field"], test["op"], test["value"].as_f64())),
        ordered.then_some((metric, &query["order_by"]["dir"])),
        items,
    ])
}

#[cfg(test)]
mod tests {
    #[tokio::test]
    async fn traders_dialogues_keep_their_scores() {
        for (set, least_right, most_wrong) in [("demo", 0.97, 0.01), ("held-out", 0.88, 0.02)] {
            let (right, wrong) = super::score(set).await.unwrap();
            assert!(right >= least_right && wrong <= most_wrong, "{set}: {right}, {wrong}");
        }
    }
}
