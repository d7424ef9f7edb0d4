//! Whole dialogues with no model and no vectors, as transcripts in `snapshots/`.
#![cfg(test)]

use sufler_consult::{Consult, Settings};
use sufler_domain::SkillContext;
use sufler_testkit::{FakeHost, transcript};

const FILES: [(&str, &str); 3] = [
    (
        "delivery.md",
        "## Доставка\n### Коротко\nПривозим заказы по городу и области.\n### Сроки доставки\nПо городу привозим за два дня, по области — за пять.\n\
         ### Стоимость доставки\nДоставка по городу стоит 300 ₽. При заказе от 5 000 ₽ она бесплатная.",
    ),
    (
        "returns.md",
        "## Возврат\nТовар можно вернуть в течение 14 дней, если сохранилась упаковка.",
    ),
    (
        "assembly.md",
        "## Сборка мебели\nСборка стоит 10% от цены товара. Мастер приезжает на следующий день.",
    ),
];

async fn play(messages: &[&str]) -> String {
    let consult = Consult::new(
        Settings {
            booking: true,
            ..Settings::default()
        },
        SkillContext::default(),
    )
    .unwrap();
    transcript(&consult, &FakeHost::new(&FILES, None).await, messages).await
}

#[tokio::test]
async fn an_answer_an_accepted_offer_and_a_new_subject() {
    insta::assert_snapshot!(play(&["Сколько стоит доставка?", "да", "А вернуть товар можно?", "спасибо"]).await);
}

#[tokio::test]
async fn a_question_that_the_files_do_not_answer() {
    insta::assert_snapshot!(play(&["Есть ли у вас рассрочка?", "позовите человека"]).await);
}

#[tokio::test]
async fn a_booking_with_a_corrected_phone() {
    let messages = [
        "Запишите меня на сборку мебели",
        "Вера, 8 921 404-17-62",
        "ой, номер другой: 8 921 404-17-63",
    ];
    insta::assert_snapshot!(play(&messages).await);
}
