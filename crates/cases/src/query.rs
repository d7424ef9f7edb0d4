//! Comparing a parsed query with a labelled one.

use serde_json::{Value, json};

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// `order_by` counts only if the label has it.
pub(crate) fn is_meant(parsed: &Value, label: &Value) -> bool {
    let ordered = label.get("order_by").is_some();
    canonical(parsed, ordered) == canonical(label, ordered)
}

/// One spelling for queries that ask for the same rows.
fn canonical(query: &Value, ordered: bool) -> Value {
    let sorted = |value: &Value, spell: fn(&Value) -> String| {
        list(value).iter().map(spell).collect::<std::collections::BTreeSet<_>>()
    };
    let filters = &query["filters"];
    let items = sorted(&query["items"], Value::to_string);
    let lists_days = query["what"] == "days" || query["group_by"] == "day" && !query["top_n"].is_null();
    let metric = query["order_by"]["metric"]
        .as_str()
        .map(|metric| metric.trim_start_matches("avg_").trim_start_matches("total_"));
    json!([
        if lists_days {
            json!("days")
        } else {
            json!([query["what"], query["group_by"]])
        },
        Some(query["symbol"].as_str().unwrap_or("NQ")).filter(|_| !items.contains("\"NQ\"")),
        [
            &query["period"]["start"],
            &query["period"]["end"],
            &filters["time"],
            &filters["event"],
            &query["top_n"]
        ],
        filters["session"].as_str().filter(|session| *session != "ETH"),
        Some(sorted(&filters["weekdays"], Value::to_string)).filter(|days| (1..5).contains(&days.len())),
        sorted(&filters["months"], Value::to_string),
        sorted(&filters["conditions"], |test| format!(
            "{} {} {:?}",
            test["field"],
            test["op"],
            test["value"].as_f64()
        )),
        ordered.then_some((metric, &query["order_by"]["dir"])),
        items,
    ])
}
