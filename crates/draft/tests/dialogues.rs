//! Whole interviews with no model and no vectors, as transcripts in `snapshots/`.
#![cfg(test)]

use sufler_domain::SkillContext;
use sufler_draft::{Draft, Settings};
use sufler_testkit::{FakeHost, transcript};

async fn play(settings: Settings, messages: &[&str]) -> String {
    let draft = Draft::new(settings, SkillContext::default()).unwrap();
    transcript(&draft, &FakeHost::new(&[], None).await, messages).await
}

#[tokio::test]
async fn a_loan_from_the_first_message_to_an_edit() {
    let messages = [
        "Нужен договор займа",
        "Займодавец Иванов Иван Иванович, заёмщик Петров Пётр Петрович, 300 000 рублей без процентов, вернуть до 1 декабря 2025 года",
        "хватит, делай",
        "поменяй сумму на 350 000 рублей",
    ];
    insta::assert_snapshot!(play(Settings::default(), &messages).await);
}

#[tokio::test]
async fn the_owners_limit_ends_the_interview() {
    let settings = Settings {
        hard_limit: Some(1),
        ..Settings::default()
    };
    insta::assert_snapshot!(play(settings, &["Нужен договор поставки", "пока не знаю"]).await);
}
