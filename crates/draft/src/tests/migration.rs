//! States as the flat format stored them, in `tests/data/released-states.jsonl`.

use serde_json::{Value, from_value};

use super::{CATALOG, TODAY, deal_after, profile, text_of, unplaced};
use crate::{migration, state::State};

fn upgraded(name: &str) -> State {
    let lines = include_str!("../../tests/data/released-states.jsonl").lines();
    let mut stored = lines.map(|line| serde_json::from_str::<Value>(line).unwrap());
    let old = stored.find(|stored| stored["name"] == name).unwrap()["state"].take();
    assert!(migration::is_needed(&old));
    let mut state: State = from_value(old.clone()).unwrap();
    migration::upgrade(from_value(old).unwrap(), &mut state, &CATALOG, TODAY);
    assert!(!migration::is_needed(&serde_json::json!(state)));
    state
}

#[test]
fn a_stored_contract_keeps_every_term() {
    let supply = [
        "«Керам» (далее — Поставщик) в лице директора Шубина",
        "7701234560",
        "Кирпич М150",
        "один раз в неделю",
        "18 (восемнадцать) рублей 00 копеек за штуку",
        "50 % цены",
        "0,1 %",
        "Поддоны возвращаются Поставщику.",
        "г. Тверь",
        "Товар передаётся у ворот склада.",
    ];
    for (id, wanted) in [
        ("supply", &supply[..]),
        (
            "lease",
            &[
                "офис 42 метра",
                "Заводская 8",
                "55 000 (пятьдесят пять тысяч) рублей 00 копеек в месяц",
                "10-го числа",
                "обеспечительный платёж",
                "60 (шестьдесят) дней",
                "11 (одиннадцать) месяцев",
            ],
        ),
        ("loan", &["1,5 % в месяц", "1 декабря 2027 г.", "5 000 (пять тысяч)"]),
        ("works", &["ремонт крыши", "от 80 до 100 тысяч", "10 (десяти) дней"]),
        (
            "employment",
            &[
                "Петрова Анна Сергеевна (далее — Работник)",
                "52 000",
                "10-го и 25-го числа",
                "Лесная 4",
            ],
        ),
    ] {
        let deal = upgraded(id).deal;
        let text = text_of(profile(id), &deal);
        for words in wanted {
            assert!(text.contains(words), "{words}: {text}");
        }
        assert_eq!(unplaced(profile(id), &deal), [""; 0], "{id}");
    }
}

#[test]
fn a_stored_contract_takes_edits_and_an_interview_keeps_its_place() {
    let state = upgraded("supply");
    assert!(state.earlier.is_some() && state.deal.removed.contains("confidentiality"));
    let text = text_of(
        profile("supply"),
        &deal_after(profile("supply"), state.deal, &["поменяй цену на 20 рублей"]),
    );
    assert!(
        text.contains("20 (двадцать) рублей 00 копеек за штуку") && !text.contains("восемнадцать"),
        "{text}"
    );

    let waiting = upgraded("undecided");
    assert!(waiting.waiting_question().is_some());
    assert_eq!(waiting.texts(), ["нужен договор, будем возить муку"]);
}
