//! The validators on a model's replies.

use serde::Deserialize;
use serde_json::{Value, json};
use sufler_domain::Task;
use sufler_lang::language_of;

use super::{context, heard, profile, text_of, unplaced};
use crate::{
    deal::Deal,
    ledger::OpenItem,
    model::{Clauses, Extraction, Wording},
};

#[derive(Deserialize)]
struct Sample {
    task: String,
    r#type: String,
    said: String,
    #[serde(default)]
    missing: Vec<String>,
    reply: Value,
}

fn run<T: Task>(task: T, reply: &Value) -> Result<T::Answer, String> {
    task.validate(serde_json::from_value(reply.clone()).unwrap())
        .map_err(|rejection| rejection.0)
}

fn verdict(sample: &Sample) -> Result<(), String> {
    let profile = profile(&sample.r#type);
    let deal = &Deal::default();
    if sample.task == "question" {
        let task = Wording {
            profile,
            fields: &sample
                .missing
                .iter()
                .map(|id| profile.field(id).unwrap())
                .collect::<Vec<_>>(),
            deal,
            said: sample.said.clone(),
            language: language_of(&sample.said).unwrap_or_default(),
        };
        return run(task, &sample.reply).map(drop);
    }
    let condition = OpenItem {
        words: vec![sample.said.clone()],
        question: None,
        guesses: Vec::new(),
        dismissal: Vec::new(),
    };
    run(
        Clauses::new(context(profile, deal, 1), vec![condition], vec![&sample.said], false).unwrap(),
        &sample.reply,
    )
    .map(drop)
}

#[test]
fn good_questions_and_clauses_are_accepted() {
    let lines = include_str!("../../tests/data/proposals.jsonl").lines();
    let samples: Vec<Sample> = lines.map(|line| serde_json::from_str(line).unwrap()).collect();
    let refused: Vec<String> = samples.iter().filter_map(|sample| verdict(sample).err()).collect();
    assert!(
        refused.len() * 10 <= samples.len(),
        "{} refused: {refused:#?}",
        refused.len()
    );
}

#[test]
fn bad_questions_and_clauses_are_rejected() {
    let question = |text: &str| json!({"question": text, "covers": [{"field": "price", "words": "Сколько стоит"}]});
    let clause = |text: &str| json!({"clauses": [{"condition": 1, "text": text}]});
    for (task, said, reply, cause) in [
        (
            "question",
            "кирпич",
            question("Сколько стоит кирпич, 20 рублей?"),
            "figure",
        ),
        (
            "question",
            "кирпич",
            question("Сколько стоит кирпич и какая нужна пеня?"),
            "`responsibility`",
        ),
        ("question", "кирпич", question("Кто покупатель?"), "`price`"),
        (
            "clauses",
            "поддоны возвращаем за 10 дней",
            clause("Покупатель возвращает поддоны в течение 15 дней."),
            "figure",
        ),
        (
            "clauses",
            "поддоны возвращаем за 10 дней",
            clause("Покупатель возвращает поддоны."),
            "leave out",
        ),
        (
            "clauses",
            "поддоны возвращаем",
            clause("Покупатель возвращает поддоны в ООО «Тара»."),
            "name",
        ),
    ] {
        let sample = Sample {
            task: task.into(),
            r#type: "supply".into(),
            said: said.into(),
            missing: vec!["price".into()],
            reply,
        };
        assert!(verdict(&sample).unwrap_err().contains(cause), "{}", sample.reply);
    }
}

/// Each operation is an action, a term, a value and a quotation.
fn extracted(mut deal: Deal, text: &str, operations: &[[&str; 4]]) -> Result<Deal, String> {
    let lease = profile("lease");
    let operations: Vec<Value> = operations
        .iter()
        .map(|[action, term, value, quote]| json!({"action": action, "term": term, "value": value, "quote": quote}))
        .collect();
    let task = Extraction {
        context: context(lease, &deal, 9),
        text,
        said: vec![text],
    };
    for operation in run(task, &json!({"operations": operations}))?.unwrap().operations {
        deal.apply(operation, lease);
    }
    Ok(deal)
}

#[test]
fn a_models_operations_are_applied_and_a_figure_that_it_skips_is_named() {
    let rent = heard(profile("lease"), &["аренда 80 тысяч в месяц"]);
    let operations = [
        ["set", "price", "85000", "накинь 5 тыщ"],
        ["set", "indexation_cap", "7%", "не больше чем на 7%"],
    ];
    let deal = extracted(
        rent,
        "накинь 5 тыщ, повышать не больше чем на 7%, парковка на 2 машины",
        &operations,
    )
    .unwrap();
    let text = text_of(profile("lease"), &deal);
    assert!(
        text.contains("85 000") && text.contains("не более чем на 7 %"),
        "{text}"
    );
    assert_eq!(unplaced(profile("lease"), &deal), ["парковка на 2 машины"]);
}

#[test]
fn an_operation_with_no_evidence_is_rejected() {
    for (operation, cause) in [
        (["set", "price", "20000", "20 тысяч"], "exact words"),
        (["set", "price", "90000", "80 тысяч"], "not in its quote"),
        (["set", "price", "7%", "80 тысяч"], "doesn't fit"),
        (["set", "rent", "80000", "80 тысяч"], "not one of those"),
        (["set", "item.name", "ангар для самолёта", "офис"], "not in its quote"),
        (["party", "provider", "ООО «Луг»", "ООО Бор"], "name"),
        (["detail", "provider.inn", "7701234560", "ООО Бор"], "not the user's"),
    ] {
        let rejection = extracted(Deal::default(), "ООО Бор сдаёт офис за 80 тысяч", &[operation]).unwrap_err();
        assert!(rejection.contains(cause), "{operation:?}: {rejection}");
    }
}
