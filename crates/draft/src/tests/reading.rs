//! Code's reader, from words to a contract's text.

use sufler_lang::Language;

use super::{TODAY, heard, profile, text_of, unplaced};
use crate::assemble::warnings;

const PARTIES: &str = "поставщик ООО «Колос», покупатель ИП Орлова";

/// A case has a type, the messages, what the contract must say, and what it must not.
type Case<'a> = (&'a str, &'a [&'a str], &'a [&'a str], &'a [&'a str]);

fn check(cases: &[Case<'_>]) {
    let mut misses = Vec::new();
    for (id, messages, wanted, unwanted) in cases {
        let text = text_of(profile(id), &heard(profile(id), messages));
        misses.extend(
            wanted
                .iter()
                .filter(|words| !text.contains(*words))
                .map(|words| format!("{messages:?} lacks «{words}»")),
        );
        misses.extend(
            unwanted
                .iter()
                .filter(|words| text.contains(*words))
                .map(|words| format!("{messages:?} says «{words}»")),
        );
    }
    assert!(misses.is_empty(), "{misses:#?}");
}

#[test]
fn figures_are_taken_as_they_are_said() {
    check(&[
        ("supply", &["ноутбуки, 10 штук"], &["ноутбуки, 10 шт."], &["10 000"]),
        (
            "sale",
            &["цена 250.000 рублей"],
            &["250 000 (двести пятьдесят тысяч)"],
            &[],
        ),
        (
            "sale",
            &["цена 100 тысяч без учета НДС, НДС 22%"],
            &["сверх цены по ставке 22 %", "122 000"],
            &["включает НДС"],
        ),
        (
            "sale",
            &["цена 122 000, в т.ч. НДС 22%"],
            &["включает НДС по ставке 22 %", "22 000 (двадцать две"],
            &[],
        ),
        (
            "works",
            &["цена полтора ляма, треть вперёд"],
            &["1 500 000", "1/3 цены", "500 000 (пятьсот тысяч)"],
            &[],
        ),
        (
            "works",
            &["работы с 1 мая до конца марта"],
            &["1 мая 2027 г.", "31 марта 2028 г."],
            &[],
        ),
        ("loan", &["под полтора процента в месяц"], &["1,5 % в месяц"], &[]),
        (
            "lease",
            &["аренда 80 тысяч в месяц", "повышать не больше чем на 7%"],
            &["80 000", "не более чем на 7 %"],
            &[],
        ),
    ]);
}

#[test]
fn an_edit_changes_one_cell_and_the_total_follows() {
    let items = "мука 100 кг по 45 руб, сахар 50 кг по 70 руб, итого 8000 рублей";
    check(&[
        (
            "supply",
            &[items, "поменяй цену муки на 52"],
            &["100 кг | 52 руб.", "50 кг | 70 руб.", "8 700"],
            &["8 000", "45 руб"],
        ),
        ("supply", &["кирпич, 2 тонны по 38 руб за кг"], &["76 000"], &[]),
        ("sale", &["цена 620 тысяч", "не 620, а 590"], &["590 000"], &["620 000"]),
        (
            "services",
            &["45000 в месяц", "подними цену на 5 тысяч"],
            &["50 000"],
            &["45 000"],
        ),
    ]);
}

#[test]
fn each_party_keeps_its_role_and_its_own_penalty() {
    check(&[
        (
            "supply",
            &["мы ООО «Альфа», покупаем у ИП Котовой Анны"],
            &["Котова Анна (далее — Поставщик)"],
            &[],
        ),
        (
            "sale",
            &["продавец ООО «Бор», покупатель ИП Ким", "банк продавца АО ТБанк"],
            &["«Бор» (далее — Продавец)", "Банк: АО ТБанк"],
            &[],
        ),
        (
            "supply",
            &[PARTIES, "пеня 0,5% в день только для поставщика, но не больше 10%"],
            &["Поставщик уплачивает пеню в размере 0,5 %", "не более 10 %"],
            &["нарушившая Сторона уплачивает"],
        ),
    ]);
}

#[test]
fn what_is_not_placed_is_named_and_never_pasted() {
    for (id, said, named) in [
        ("supply", "скидка 5% при заказе от ста коробок", "скидка 5%"),
        ("works", "цена от 80 до 100 тысяч", "100 тысяч"),
        ("employment", "оклад 85", "оклад 85"),
        (
            "supply",
            "стулья 100 штук по 4500 рублей, всего 400 000 рублей",
            "400 000",
        ),
        ("works", "цена 100 тысяч. аванс 50%, после акта 60%", "60%"),
        ("supply", "договор между ООО «Бор» и ООО «Луг»", "ООО «Бор»"),
    ] {
        let deal = heard(profile(id), &[said]);
        assert!(
            unplaced(profile(id), &deal).iter().any(|words| words.contains(named)),
            "{said}: {deal:?}"
        );
        assert!(!text_of(profile(id), &deal).contains(said), "{said}");
    }
}

#[test]
fn what_is_not_an_answer_settles_nothing() {
    let supply = profile("supply");
    for text in [
        "пока не решили",
        "а ты кто?",
        "а 40 тысяч это нормально?",
        "привет, как дела",
        "что значит предмет договора?",
    ] {
        let deal = heard(supply, &[text]);
        assert!(
            !supply.fields.iter().any(|field| deal.covers(field, supply)),
            "{text}: {deal:?}"
        );
    }
}

#[test]
fn an_unlawful_term_is_warned_of_with_its_article() {
    for (id, said, article) in [
        ("employment", "договор на 10 лет", "58"),
        ("employment", "оклад 15 тысяч в месяц", "133"),
        ("housing", "сдаю квартиру на 7 лет", "683"),
        ("lease", "сдаю офис на 3 года", "651"),
        ("supply", "цена 100 тысяч, в том числе НДС 20%", "164"),
    ] {
        let warnings = warnings(profile(id), &heard(profile(id), &[said]), TODAY, Language::Russian);
        assert!(
            warnings.iter().any(|warning| warning.contains(article)),
            "{said}: {warnings:?}"
        );
    }
    check(&[
        (
            "lease",
            &["сдаю автомобиль на 2 года, адрес Тверь, Советская 1"],
            &[],
            &["государственной регистрации"],
        ),
        ("sale", &["продаю квартиру"], &["ЕГРН"], &["вручения Товара"]),
    ]);
}
