//! What is accepted of a model: its reading of a message, and its wording of rows.

use serde_json::{Value, json};
use sufler_bars::instruments;
use sufler_domain::{Language, Rejection, Task};

use super::series;
use crate::{
    code_reader,
    model_reader::Parse,
    planner::Planner,
    summary::Summary,
    understanding::{Reason, Understanding},
};

fn validate(message: &str, proposal: Value) -> Result<Option<Understanding>, Rejection> {
    let parse = Parse {
        message,
        earlier_messages: &["меня интересует только 2023 год".to_owned()],
        previous: None,
        pending: None,
        default_symbol: Some("NQ"),
        planner: Planner {
            series: &series(),
            language: Language::Russian,
        },
    };
    parse.validate(serde_json::from_value(proposal).unwrap())
}

#[test]
fn a_query_is_accepted_only_with_the_users_words_and_figures() {
    let message = "Дни, когда упали сильнее 2,5%";
    let proposal = |value: f64, symbol: &str, evidence: &[(&str, &str)]| {
        let evidence: Vec<Value> = evidence
            .iter()
            .map(|(field, quote)| json!({"field": field, "quote": quote}))
            .collect();
        let query = json!({
            "what": "days",
            "symbol": symbol,
            "period": {"start": "2023-01-01", "end": "2023-12-31"},
            "filters": {"conditions": [{"field": "change_pct", "op": "<", "value": value}]},
        });
        validate(
            message,
            json!({"outcome": "data", "query": query, "evidence": evidence}),
        )
    };
    let period = ("period", "2023 год");
    let fall = ("filters.conditions", "упали сильнее 2.5 %");
    assert!(matches!(
        proposal(-2.5, "NQ", &[period, fall]),
        Ok(Some(Understanding::Query(_)))
    ));
    for (rejected, reason) in [
        (proposal(-3.0, "NQ", &[period, fall]), "didn't say -3"),
        (proposal(-2.5, "NQ", &[fall]), "`period` was set with no quote"),
        (
            proposal(-2.5, "NQ", &[("period", "в прошлом году"), fall]),
            "not the user's exact words",
        ),
        (
            proposal(-2.5, "CL", &[period, fall, ("symbol", "дни")]),
            "no bars of CL",
        ),
    ] {
        assert!(
            rejected.as_ref().is_err_and(|rejection| rejection.0.contains(reason)),
            "{rejected:?}"
        );
    }
}

#[test]
fn a_refusal_shows_its_reason_and_only_the_users_words() {
    let refusal = |quote: &str| {
        let evidence = json!([{"field": "what", "quote": quote}]);
        validate(
            "дельта по часам",
            json!({"outcome": "unsupported", "reason": "inexpressible", "evidence": evidence}),
        )
    };
    assert_eq!(
        refusal("дельта"),
        Ok(Some(Understanding::blocked(Reason::Inexpressible, "дельта")))
    );
    assert!(refusal("купите наш курс").is_err());
}

#[test]
fn a_wording_may_round_the_rows_figures_and_add_none() {
    let row = json!({"key": "09", "avg_range": 61.257, "avg_change_pct": -0.031, "avg_volume": 84_310.4});
    let vocabulary = crate::vocabulary(&instruments("").unwrap());
    let summary = Summary {
        query: "Волатильность за 2024 год".into(),
        rows: &[row.as_object().unwrap().clone()],
        language: Language::Russian,
        finding: String::new(),
        advises: &|text| code_reader::is_forecast(text, &vocabulary),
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
        let wording = serde_json::from_value(json!({"text": text})).unwrap();
        assert_eq!(summary.validate(wording).is_ok(), is_sound, "{text}");
    }
}
