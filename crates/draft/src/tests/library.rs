//! The clause library as a whole, and an owner's own types.

use super::{CATALOG, TODAY, heard, profile, text_of, unplaced};
use crate::{Style, assemble::assemble, catalog::Catalog, deal::Deal, paper::Mark, reader::Tagged};

#[test]
fn each_type_is_known_by_its_names() {
    for profile in &CATALOG.profiles {
        for name in [Some(&profile.name), profile.name_en.as_ref()].into_iter().flatten() {
            let named = CATALOG.named(&Tagged::new(name).phrases(), true);
            assert_eq!(named.map(|named| &named.id), Some(&profile.id), "{name}");
        }
    }
}

#[test]
fn with_nothing_said_a_contract_has_blanks_and_each_style_its_own_text() {
    for profile in &CATALOG.profiles {
        let styles = [Style::Formal, Style::Plain, Style::Short];
        let [formal, plain, short] = styles.map(|style| assemble(profile, &Deal::default(), style, TODAY).paper);
        let reworded = formal.clauses().zip(plain.clauses()).filter(|(a, b)| a != b).count();
        assert!(
            short.sections.len() >= 5 && short.clauses().count() < formal.clauses().count(),
            "{}",
            profile.id
        );
        assert!(reworded * 2 > formal.clauses().count(), "{}", profile.id);
        assert!(
            short
                .clauses()
                .any(|(_, clause)| clause.marked(Mark::Blank).next().is_some()),
            "{}",
            profile.id
        );
    }
}

#[test]
fn a_mistake_in_an_owners_type_names_the_file_and_the_clause() {
    let broken = include_str!("../../contracts/loan.toml").replacen("{sum}", "{summ}", 1);
    let error = Catalog::load(&[("debt.toml".into(), broken)])
        .err()
        .unwrap()
        .to_string();
    assert!(
        error.contains("contracts/debt.toml") && error.contains("uses `summ`"),
        "{error}"
    );
}

#[test]
fn a_term_in_doubt_withholds_its_standard_clause() {
    let mut deal = Deal::default();
    assert!(text_of(profile("supply"), &deal).contains("налог считается включённым"));
    deal.unplaced.push(crate::deal::Unplaced {
        about: Some("vat".into()),
        ..Default::default()
    });
    let text = text_of(profile("supply"), &deal);
    assert!(
        text.contains("[НДС: условие нужно уточнить]") && !text.contains("налог считается включённым"),
        "{text}"
    );
}

/// It has the single terms of a type with no repeated clauses, and a term of its own.
const OWNERS_TYPE: &str = r#"
name = "договор хранения"
title = "Договор хранения"
law = "глава 47 ГК РФ"
names = ["договор хранение"]
roles = [{ name = "Хранитель" }, { name = "Поклажедатель" }]
fields = [
  { id = "parties", kind = "parties", label = "Стороны", ask = "", example = "", explain = "" },
  { id = "price", kind = "price", label = "Цена", ask = "", example = "", explain = "" },
]
terms = [{ id = "insured", label = "Страховая сумма", type = "money" }]

[[sections]]
id = "all"
title = "Условия"
mandatory = true
clauses = [
  { id = "price", text = "Цена — {price}.[ Аванс — {advance}.][ Оплата в течение {deferral:gen}.]" },
  { id = "late", when = ["penalty"], text = "Любая Сторона платит {penalty} в день." },
  { id = "insured", when = ["insured"], text = "Вещи страхуются на {insured}." },
]
"#;

#[test]
fn an_owners_type_takes_simple_terms_and_its_own_and_names_what_it_cannot_say() {
    let catalog = Catalog::load(&[("storage.toml".into(), OWNERS_TYPE.into())]).unwrap();
    let storage = catalog.profile("storage").unwrap();
    let deal = heard(
        storage,
        &[
            "цена 90 тысяч, аванс 30%, остаток в течение 10 дней",
            "пеня 0,1% в день",
            "страховая сумма 2 млн",
        ],
    );
    let text = text_of(storage, &deal);
    for words in [
        "90 000",
        "Аванс — 30 % цены",
        "в течение 10 (десяти) дней",
        "платит 0,1 % от суммы",
        "страхуются на 2 000 000",
    ] {
        assert!(text.contains(words), "{words}: {text}");
    }
    assert_eq!(unplaced(storage, &deal), [""; 0]);

    let one_sided = heard(storage, &["за просрочку оплаты пеня 0,1% в день"]);
    assert!(!text_of(storage, &one_sided).contains("Любая Сторона"));
    assert_eq!(unplaced(storage, &one_sided).len(), 1);
}
