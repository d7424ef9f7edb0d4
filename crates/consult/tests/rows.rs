//! Questions to price lists, as transcripts in `snapshots/`.
#![cfg(test)]

use serde_json::json;
use sufler_consult::{Consult, Settings};
use sufler_domain::SkillContext;
use sufler_testkit::{FakeHost, transcript};

const TESTS: &str = "Код;Исследование;Срок, дней;Цена, руб.\nВитамины;;;\n11-01;Витамин D;2;600\n11-02;Витамин D, свободная фракция;7;2900\n\
    11-03;Витамин B12;1;450\nОбмен железа;;;\n12-01;Ферритин;1;220\n12-02;Трансферрин;1;от 310*\n* Зависит от метода.;;;\n";
const STORE: &str = "Товар;Ед. изм.;Розница, руб.;Опт, руб.\nКабель ВВГ 3х1,5;м;62;55\nКабель ВВГ 3х2,5;м;94;86\nКабель ПВС 2х1,5;м;48;41\n\
    Труба профильная 80х80х3;м;710;650\nТруба профильная 40х20х2;м;150;131\nРозетка двойная;шт;260;215\nВыключатель;шт;180;150\n";
const TERMS: &str = "## Доставка\n| Расстояние | Цена, руб. |\n|-|-|\n| до 10 км | 400 |\n| 10–30 км | 750 |\n| свыше 30 км | 1300 |\n\n\
    ## Часы работы\n| Филиал | Пн–Пт | Сб | Вс |\n|-|-|-|-|\n| Северный | 8:00–20:00 | 9:00–15:00 | выходной |\n| Южный | 9:00–19:00 | 10:00–17:00 | 10:00–14:00 |\n";

fn consult() -> Consult {
    Consult::new(Settings::default(), SkillContext::default()).unwrap()
}

/// Each dialogue is a new chat.
async fn play(name: &str, file: &str, dialogues: &[&[&str]]) -> String {
    let consult = consult();
    let host = FakeHost::new(&[(name, file)], None).await;
    let mut transcripts = Vec::new();
    for messages in dialogues {
        transcripts.push(transcript(&consult, &host, messages).await);
    }
    transcripts.join("\n\n---\n\n")
}

#[tokio::test]
async fn the_plain_item_beats_a_longer_name_and_a_follow_up_keeps_it() {
    let dialogues: &[&[&str]] = &[
        &["Почём витамин Д?", "а сколько делается?"],
        &["сколько стоит трансферрин"],
        &["цена 12-01"],
        &["Сколько стоит витамин К?"],
    ];
    insta::assert_snapshot!(play("lab.csv", TESTS, dialogues).await);
}

#[tokio::test]
async fn a_size_matches_however_it_is_typed_and_a_missing_one_is_absent() {
    let dialogues: &[&[&str]] = &[
        &["почем BBГ 3x2.5 оптом", "а 3*1,5?"],
        &["труба 80 на 80 цена"],
        &["Сколько стоит кабель ВВГ 4х10?"],
        &["сколько стоит кабель"],
    ];
    insta::assert_snapshot!(play("store.csv", STORE, dialogues).await);
}

#[tokio::test]
async fn code_does_the_arithmetic_and_shows_it() {
    let dialogues: &[&[&str]] = &[
        &["Сколько выйдет 25 метров кабеля ПВС?"],
        &["3 розетки и 2 выключателя, сколько всего?"],
        &["какой кабель самый дешёвый?"],
        &["какие трубы есть до 200 рублей?"],
    ];
    insta::assert_snapshot!(play("store.csv", STORE, dialogues).await);
}

#[tokio::test]
async fn the_dearest_is_of_the_last_item_unless_the_whole_list_is_named() {
    for (question, dearest) in [
        ("а какой самый дорогой?", "Кабель ВВГ 3х2,5"),
        ("какой товар самый дорогой?", "Труба профильная 80х80х3"),
    ] {
        let replies = play("store.csv", STORE, &[&["почём кабель", question]]).await;
        let (_, reply) = replies.split_once(question).unwrap();
        assert!(reply.contains(dearest), "{reply}");
    }
}

#[tokio::test]
async fn a_follow_up_does_not_take_a_count_for_a_part_of_the_name() {
    let reply = play("store.csv", STORE, &[&["сколько выйдут 3 розетки", "а оптом?"]]).await;
    assert!(reply.contains("215") && !reply.contains("«3»"), "{reply}");
}

#[tokio::test]
async fn a_value_finds_its_band_and_a_weekday_its_column() {
    let dialogues: &[&[&str]] = &[
        &["Сколько стоит доставка на 20 км?"],
        &["До скольки работаете в субботу?"],
    ];
    insta::assert_snapshot!(play("terms.md", TERMS, dialogues).await);
}

#[tokio::test]
async fn a_story_is_not_held_against_the_item() {
    let dialogues: &[&[&str]] = &[
        &["Добрый день! Сосед посоветовал поставить в коридоре двойную розетку. Сколько она у вас стоит?"],
        &["Затеяли ремонт на даче, электрик велел купить выключатели. Нужно 4 штуки, сколько выйдет?"],
    ];
    insta::assert_snapshot!(play("store.csv", STORE, dialogues).await);
}

#[tokio::test]
async fn a_size_may_be_a_row_and_a_column() {
    let file = "## Цены на зеркала, руб.\n| Высота | 400 | 600 | 800 |\n|-|-|-|-|\n| 400 | 910 | 1320 | 1730 |\n| 600 | 1340 | 1950 | 2560 |\n";
    let reply = play("mirrors.md", file, &[&["сколько стоит зеркало 600х600"]]).await;
    assert!(reply.contains("1950") && !reply.contains("1340"), "{reply}");
}

#[tokio::test]
async fn a_month_is_not_priced_as_a_part_of_a_year() {
    let file = "Услуга;Цена, руб.\nАбонемент 1 год;24000\nПолотенце;100\n";
    let reply = play("gym.csv", file, &[&["Сколько стоит абонемент на 1 месяц?"]]).await;
    assert!(!reply.contains("[outcome] answered") && !reply.contains('×'), "{reply}");
}

#[tokio::test]
async fn a_follow_up_that_no_row_bears_out_is_not_answered() {
    let file = "Работа;Цена, руб.\nУстановка двухполюсного УЗО до 63 А;400\nНадзор за монтажом;2000\nЗажим;300\n";
    for dialogue in [
        ["сколько стоит установка двухполюсного УЗО", "а четырехполюсного?"],
        ["сколько стоит надзор", "а за месяц?"],
    ] {
        let replies = play("works.csv", file, &[&dialogue]).await;
        let (first, second) = replies.split_once(dialogue[1]).unwrap();
        assert!(first.contains("[outcome] answered"), "{first}");
        assert!(!second.contains("[outcome] answered"), "{second}");
    }
}

#[tokio::test]
async fn no_price_is_told_from_a_table_that_was_not_understood() {
    let file = "Изделие;Цена, руб.\nВизитки;900 1200 1500\nБланки;1400 1900 2600\nКонверты;700\n";
    for question in ["сколько стоят визитки", "конверты", "почём визитки с золотом"]
    {
        let reply = play("print.csv", file, &[&[question]]).await;
        assert!(!reply.contains("900") && !reply.contains("700"), "{reply}");
    }
}

#[tokio::test]
async fn the_zeros_of_a_blank_order_form_are_no_prices() {
    let file = "Товар;Розница;Заказ;Сумма\nБолт;12;;0\nГайка;7;;0\nШайба;3;;0\nВинт;9;;0\nШуруп;4;;0\n";
    let reply = play("order.csv", file, &[&["сколько выйдет 10 штук гаек"]]).await;
    assert!(reply.contains("10 × 7 = 70") && !reply.contains("× 0"), "{reply}");
}

#[tokio::test]
async fn a_long_list_gives_its_last_row_and_its_cheapest() {
    let mut file = String::from("Товар;Цена, руб.\n");
    for length in 1..=500 {
        file += &format!(
            "Болт стальной 8х{length};{}\nГайка медная 8х{length};7\n",
            2000 - length
        );
    }
    for question in ["почём болт 8 на 500", "какой болт самый дешёвый"] {
        let reply = play("bolts.csv", &file, &[&[question]]).await;
        assert!(reply.contains("Болт стальной 8х500 — 1500 ₽"), "{reply}");
    }
}

/// The file has so few rows that the model is offered all of them, in their order.
async fn with_proposal(message: &str, item: serde_json::Value) -> String {
    let file = "Услуга;Цена, руб.\nЗамена дисплея;4600\nЗамена аккумулятора;1500\n";
    let host = FakeHost::new(&[("repair.csv", file)], None).await;
    host.queue_model_reply(&json!({"items": [item], "total": false}).to_string());
    transcript(&consult(), &host, &[message]).await
}

#[tokio::test]
async fn a_model_picks_a_row_and_code_tells_its_price() {
    let item = json!({"words": "замена", "found": true, "rows": [2], "columns": [], "quantity": null});
    let reply = with_proposal("Садится за час, сколько стоит замена?", item).await;
    assert!(
        reply.contains("Замена аккумулятора — 1500 ₽") && !reply.contains("4600"),
        "{reply}"
    );
}

#[tokio::test]
async fn a_row_or_a_quantity_that_a_model_invents_is_not_told() {
    for (row, quantity) in [(9, None), (1, Some(3))] {
        let item =
            json!({"words": "замена дисплея", "found": true, "rows": [row], "columns": [], "quantity": quantity});
        let reply = with_proposal("Сколько стоит замена дисплея?", item).await;
        assert!(
            reply.contains("Замена дисплея — 4600 ₽.") && !reply.contains('×'),
            "{reply}"
        );
    }
}
