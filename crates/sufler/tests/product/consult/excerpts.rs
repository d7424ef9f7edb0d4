//! How much of a passage is quoted, and what is never quoted though it seems to fit.

use super::{says, talk};
use crate::Home;

fn studio() -> Home {
    let home = Home::new();
    home.write("assistants/studio/assistant.toml", "skills = ['consult']");
    for (name, text) in [
        (
            "faq.md",
            "## Вопросы\n### Можно ли прийти с собакой?\nДа, если она на поводке.\n### Есть ли душ?\nНет.",
        ),
        (
            "hours.md",
            "## Режим работы\nЧасы работы студии:\n\nпн–пт — с 9 до 21\n\nсуббота — с 10 до 16",
        ),
        (
            "lessons.md",
            "## Уроки вокала\n### Цена урока\nУрок вокала стоит 2 000 ₽. Занятия ведут выпускники консерватории. \
             Ноты выдаём на месте. Запись пришлём вечером. Распевка занимает четверть часа. Чай наливаем всем. \
             Сменную обувь приносите свою. Раз в месяц устраиваем концерт.",
        ),
    ] {
        home.write(&format!("assistants/studio/knowledge/{name}"), text);
    }
    home
}

#[tokio::test]
async fn a_yes_is_shown_with_its_question_and_never_given_to_another() {
    let home = studio();
    let [own, other] = talk(
        &home.serve().await,
        "studio",
        ["с собакой можно?", "можно ли прийти с коляской?"],
    )
    .await;
    assert!(
        says(&own, "Можно ли прийти с собакой?") && says(&own, "на поводке"),
        "{own}"
    );
    assert_eq!(other["outcome"], "not_found", "{other}");
}

#[tokio::test]
async fn lines_with_no_markers_come_with_the_line_that_leads_to_them() {
    let home = studio();
    let [hours] = talk(&home.serve().await, "studio", ["какие часы работы?"]).await;
    assert!(says(&hours, "с 9 до 21") && says(&hours, "с 10 до 16"), "{hours}");
}

#[tokio::test]
async fn a_request_for_detail_finishes_the_passage_and_a_doubt_does_not_repeat_the_price() {
    let home = studio();
    let server = home.serve().await;
    let [price, rest] = talk(&server, "studio", ["сколько стоит урок вокала?", "подробнее"]).await;
    assert!(says(&price, "2 000") && !says(&price, "концерт"), "{price}");
    assert!(says(&rest, "концерт") && !says(&rest, "2 000"), "{rest}");
    let [_, doubt] = talk(&server, "studio", ["сколько стоит урок вокала?", "дорого"]).await;
    assert!(doubt["meta_stage"] == "objection" && !says(&doubt, "2 000"), "{doubt}");
}
