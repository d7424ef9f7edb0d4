//! The `consult` skill on the demo bases, searching by words alone unless a test says otherwise.

mod excerpts;
mod model;

use serde_json::{Value, json};
use sufler_testkit::{MockProvider, Script};

use crate::{Home, Server, text};

/// The outputs of one new chat.
async fn talk<const N: usize>(server: &Server, assistant: &str, messages: [&str; N]) -> [Value; N] {
    let chat = server.chat(assistant).await;
    let mut outputs = Vec::new();
    for message in messages {
        outputs.push(server.say(&chat, message).await["output"].take());
    }
    outputs.try_into().unwrap()
}

fn source(output: &Value) -> (&str, &str) {
    (
        text(&output["citations"][0]["document"]),
        text(&output["citations"][0]["heading"]),
    )
}

fn says(output: &Value, words: &str) -> bool {
    text(&output["answer"]).contains(words)
}

async fn document_ids(server: &Server, assistant: &str, names: &[&str]) -> Value {
    let listed = server.get(&format!("/api/assistants/{assistant}/documents")).await;
    let chosen = listed["documents"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|document| names.contains(&text(&document["name"])));
    chosen.map(|document| document["id"].clone()).collect()
}

#[tokio::test]
async fn a_follow_up_keeps_its_subject_and_a_new_subject_drops_it() {
    let home = Home::new();
    let server = home.serve().await;
    let [price, term, other] = talk(
        &server,
        "clinic",
        ["сколько стоит имплантация?", "а по срокам?", "а сколько стоят виниры?"],
    )
    .await;
    assert_eq!(
        (source(&price).1, &price["meta_stage"]),
        ("Стоимость имплантации", &json!("interest"))
    );
    assert_eq!(source(&term), ("implants.md", "Этапы, сроки приживления"));
    assert_eq!(source(&other), ("veneers.md", "Стоимость виниров"));
}

#[tokio::test]
async fn yes_opens_the_offered_subsection_with_no_search_and_regeneration_covers_nothing_more() {
    let home = Home::new();
    let server = home.serve().await;
    let chat = server.chat("clinic").await;
    let opening = server.say(&chat, "расскажите про имплантацию").await["output"].take();
    assert_eq!(source(&opening), ("implants.md", "Коротко"));
    let accepted = server.say(&chat, "да").await;
    assert_eq!(source(&accepted["output"]).1, opening["offered_topic"]);

    let again = server
        .post(
            &format!("/api/messages/{}/regenerate", text(&accepted["messageId"])),
            json!({}),
        )
        .await;
    assert_eq!(again["output"], accepted["output"]);
    let report = server.get(&format!("{chat}/pipeline-debug")).await;
    assert!(
        report["steps"]
            .as_array()
            .unwrap()
            .iter()
            .all(|step| step["name"] != "search")
    );
    assert_eq!(report["state"]["current_topics"].as_array().unwrap().len(), 4);
    assert_eq!(report["state"]["covered_topics"], json!([opening["offered_topic"]]));
}

#[tokio::test]
async fn a_declined_offer_is_not_pressed_again() {
    let home = Home::new();
    let server = home.serve().await;
    let [opening, prices, rest @ ..] = talk(
        &server,
        "clinic",
        ["имплантация", "нет, лучше про цены", "да", "да", "ещё"],
    )
    .await;
    assert_eq!(source(&prices).1, "Стоимость имплантации");
    assert!(
        rest.iter()
            .chain([&prices])
            .all(|output| output["offered_topic"] != opening["offered_topic"])
    );
    assert_eq!(rest[2]["outcome"], "exhausted");
}

#[tokio::test]
async fn the_three_empty_cases_differ() {
    let home = Home::new();
    let server = home.serve().await;
    let [nothing, near_miss, reference] = talk(
        &server,
        "clinic",
        ["какая ставка по ипотеке?", "пирсинг языка делаете?", "есть парковка?"],
    )
    .await;
    for declined in [nothing, near_miss] {
        assert_eq!(
            (&declined["outcome"], &declined["citations"]),
            (&json!("not_found"), &json!([]))
        );
    }
    assert!(reference["offered_topic"].is_null() && text(&reference["answer"]).ends_with('?'));

    let [.., last, exhausted] = talk(&server, "clinic", ["лечение дёсен", "ещё", "ещё", "ещё"]).await;
    assert_eq!(
        (&last["meta_stage"], &last["ui_ctaIntent"]),
        (&json!("ready"), &json!("booking"))
    );
    assert_eq!(exhausted["outcome"], "exhausted");
}

#[tokio::test]
async fn sources_that_disagree_are_asked_about_and_selected_ones_are_each_answered_from() {
    let home = Home::new();
    home.write("assistants/a/assistant.toml", "skills = ['consult']");
    for (name, rate) in [("Альфа", "0,1"), ("Омега", "0,5"), ("Сигма", "0,9")] {
        home.write(
            &format!("assistants/a/knowledge/{name}.md"),
            &format!(
                "# Договор с ООО «{name}»\n## Ответственность\n4.1. Неустойка за просрочку оплаты — {rate}% в день."
            ),
        );
    }
    let server = home.serve().await;
    let [asked, chosen] = talk(&server, "a", ["размер неустойки за просрочку?", "с омегой"]).await;
    assert!(asked["outcome"] == "clarify" && says(&asked, "Альфа") && !says(&asked, "%"));
    assert!(says(&chosen, "0,5%") && !says(&chosen, "0,1%") && chosen["citations"][0]["clause"] == "4.1");

    let selected = document_ids(&server, "a", &["Альфа.md", "Сигма.md"]).await;
    let message = json!({"text": "что там о просрочке оплаты?", "selectedDocumentIds": selected});
    let both = server
        .post(&format!("{}/messages", server.chat("a").await), message)
        .await["output"]
        .take();
    assert!(
        says(&both, "0,1%") && says(&both, "0,9%") && !says(&both, "0,5%"),
        "{both}"
    );
}

#[tokio::test]
async fn a_two_part_question_gets_both_parts_or_says_which_is_missing() {
    let home = Home::new();
    let server = home.serve().await;
    let [both] = talk(
        &server,
        "clinic",
        ["сколько стоит панорамный снимок и есть ли рассрочка?"],
    )
    .await;
    assert!(says(&both, "1 600") && says(&both, "12 месяцев"), "{both}");
    let [half] = talk(&server, "clinic", ["есть ли парковка и есть ли бассейн?"]).await;
    assert!(says(&half, "9 мест") && says(&half, "«есть ли бассейн»"), "{half}");
}

#[tokio::test]
async fn a_booking_takes_a_name_and_a_valid_phone_and_stores_one_lead() {
    let home = Home::new();
    let server = home.serve().await;
    let [wish, bad, phone, name] = talk(
        &server,
        "clinic",
        ["запишите меня на чистку", "8 900 123", "8 900 123-45-67", "Ольга"],
    )
    .await;
    assert!(
        [&wish, &bad, &phone, &name]
            .iter()
            .all(|output| output["outcome"] == "lead" && output["meta_stage"] == "ready")
    );
    assert!(says(&bad, "ошибка") && says(&name, "Ольга"));
    let leads = server.get("/api/leads").await["leads"].take();
    assert_eq!(leads.as_array().unwrap().len(), 1);
    assert_eq!(
        ["name", "phone", "request"].map(|field| text(&leads[0][field])),
        ["Ольга", "+79001234567", "запишите меня на чистку"]
    );

    let [_, waits, .., cancelled] = talk(
        &server,
        "clinic",
        [
            "хочу записаться",
            "секунду",
            "Вера 89000000001",
            "ой, правильный 89000000002",
            "отмените запись",
        ],
    )
    .await;
    let leads = server.get("/api/leads").await["leads"].take();
    assert!(says(&waits, "жду") && cancelled["meta_shouldHandoff"] == true && leads.as_array().unwrap().len() == 2);
    assert_eq!(
        ["name", "phone", "request"].map(|field| text(&leads[0][field])),
        ["Вера", "+79000000002", "хочу записаться"]
    );
    assert_eq!(leads[0]["status"], "cancelled");

    let [refused] = talk(&server, "finance", ["запишите меня"]).await;
    assert_eq!(refused["outcome"], "handoff");
}

#[tokio::test]
async fn doubt_is_an_objection_and_an_upset_user_gets_a_person_and_no_booking() {
    let home = Home::new();
    let server = home.serve().await;
    let [doubt] = talk(&server, "clinic", ["боюсь, что имплант не приживётся"]).await;
    assert_eq!(
        (&doubt["meta_stage"], &doubt["meta_shouldHandoff"]),
        (&json!("objection"), &json!(false))
    );

    let [complaint, .., last] = talk(
        &server,
        "clinic",
        ["мне нахамили, это безобразие", "лечение дёсен", "ещё", "ещё"],
    )
    .await;
    assert_eq!(
        (&complaint["meta_shouldHandoff"], &last["ui_ctaIntent"]),
        (&json!(true), &json!("none"))
    );
    for message in [
        "позовите оператора",
        "ребёнок задыхается",
        "второй месяц не могу добиться от вас ответа, сил уже нет",
    ] {
        assert_eq!(
            talk(&server, "clinic", [message]).await[0]["meta_shouldHandoff"],
            true,
            "{message}"
        );
    }
    let repeats = talk(
        &server,
        "clinic",
        [
            "какая гарантия на имплантаты?",
            "так какая гарантия?",
            "не понял, гарантия какая?",
        ],
    )
    .await;
    assert_eq!(
        repeats.map(|output| output["meta_shouldHandoff"] == true),
        [false, false, true]
    );
}

#[tokio::test]
async fn an_emergency_is_remembered_and_a_clause_is_found_by_its_number() {
    let home = Home::new();
    let server = home.serve().await;
    assert!(says(
        &talk(&server, "clinic", ["температура 39, трудно дышать", "что делать?"]).await[1],
        "112"
    ));
    assert!(says(
        &talk(&server, "finance", ["что в пункте 4.2 договора аренды?"]).await[0],
        "125 000"
    ));
}

#[tokio::test]
async fn no_piece_of_a_secret_in_a_question_reaches_the_report() {
    let home = Home::new();
    let server = home.serve().await;
    let chat = server.chat("clinic").await;
    server
        .say(
            &chat,
            "сколько стоит имплант 8 916 123 45 75, пароль: hunter22, ivan.petrov@mail.ru",
        )
        .await;
    let report = server.get(&format!("{chat}/pipeline-debug")).await.to_string();
    assert!(
        !["8916123", "hunter", "petrov"]
            .iter()
            .any(|piece| report.contains(piece)),
        "{report}"
    );
}

#[tokio::test]
async fn an_owner_sets_summaries_phrases_and_synonyms_and_replies_follow_the_language() {
    let home = Home::new();
    home.write(
        "assistants/a/assistant.toml",
        "skills = ['consult']\nsummary_headings = ['Суть', 'Gist']",
    );
    home.write(
        "assistants/a/phrases.ru.toml",
        "offer_about = ['Поведать про {about}?']",
    );
    home.write("assistants/a/synonyms.txt", "тучка > облако");
    home.write(
        "assistants/a/knowledge/ru.md",
        "## Облако\n### Суть\nХраним файлы.\n### Резервная копия\nДелаем её ночью.",
    );
    home.write(
        "assistants/a/knowledge/en.md",
        "## Delivery\n### Gist\nWe deliver by courier.\n### Prices\nDelivery costs $5.",
    );
    let server = home.serve().await;
    let [russian, english, accepted] =
        talk(&server, "a", ["что за тучка?", "Do you have delivery?", "yes please"]).await;
    assert_eq!(russian["answer"], "Храним файлы.\n\nПоведать про резервную копию?");
    assert!(
        says(&english, "by courier") && says(&english, "“Prices”") && says(&accepted, "$5"),
        "{english}"
    );
}

#[tokio::test]
async fn search_expands_what_needs_it_and_stays_in_scope() {
    let home = Home::new();
    let server = home.serve().await;
    let search = |body: Value| server.post("/api/assistants/finance/search", body);
    for (query, expands) in [
        ("Добрый день!", false),
        ("уставный капитал", false),
        ("Размер пени", true),
        ("Как расторгнуть договор?", true),
    ] {
        let expansion = search(json!({"query": query})).await["expansion"].take();
        let [refinements, subqueries] =
            ["refinements", "subqueries"].map(|list| expansion[list].as_array().unwrap().len());
        assert!(
            if expands {
                (1..=3).contains(&refinements) && (2..=6).contains(&subqueries)
            } else {
                refinements + subqueries == 0
            },
            "{query}: {expansion}"
        );
        assert!(!text(&expansion["notes"]).is_empty());
    }
    let parts = search(json!({"query": "залог, комиссии и штрафы"})).await["expansion"]["subqueries"].take();
    assert_eq!(parts.as_array().unwrap()[..3], ["залог", "комиссия", "штраф"]);
    let follow_up =
        search(json!({"query": "а неустойки?", "history": [{"role": "user", "content": "аренда склада"}]})).await;
    assert!(follow_up["hits"][0]["document"] == "lease.md" && follow_up["expansion"].to_string().contains("склада"));

    let scoped = search(json!({"query": "аренда склада, неустойка", "selectedDocumentIds": document_ids(&server, "finance", &["bank-loan.md"]).await})).await;
    let hits = scoped["hits"].as_array().unwrap();
    assert!(!hits.is_empty() && hits.iter().all(|hit| hit["document"] == "bank-loan.md"));
}

#[tokio::test]
async fn vectors_come_from_an_endpoint_and_only_new_texts_are_embedded_again() {
    let provider = MockProvider::start(|request, _| {
        let vector = |input: &Value| json!({"embedding": (0..8).map(|axis| u8::from(text(input).len() % 8 == axis)).collect::<Vec<_>>()});
        Script::json(200, &json!({"data": request["input"].as_array().unwrap().iter().map(vector).collect::<Value>()}))
    })
    .await;
    let home = Home::new()
        .with("SUFLER_EMBEDDINGS", "on")
        .with("SUFLER_EMBEDDINGS_URL", &provider.url)
        .with("SUFLER_EMBEDDINGS_MODEL", "test");
    home.write("assistants/a/assistant.toml", "skills = ['consult']");
    home.write("assistants/a/knowledge/a.md", "## Раз\nПервый текст.");
    home.write("assistants/a/knowledge/b.md", "## Два\nВторой текст.");
    assert_eq!(home.serve().await.get("/readyz").await["vectors"], "ready");

    let calls = provider.requests().len();
    home.write("assistants/a/knowledge/b.md", "## Два\nНовый текст.");
    home.serve().await;
    assert_eq!(
        provider.requests()[calls..]
            .iter()
            .map(|request| &request["input"])
            .collect::<Vec<_>>(),
        [&json!(["Два. Новый текст.", "Новый текст."])]
    );
}

#[tokio::test]
async fn without_its_embedding_model_the_server_says_so_and_answers_by_words() {
    let home = Home::new()
        .with("SUFLER_EMBEDDINGS", "on")
        .with("SUFLER_EMBEDDINGS_DIR", "nowhere");
    let server = home.serve().await;
    assert_eq!(server.get("/readyz").await["vectors"], "unavailable");
    assert!(home.log().contains("Searching by words alone") && home.log().contains("nowhere"));
    assert_eq!(
        source(&talk(&server, "clinic", ["что взять на первый прием?"]).await[0]).0,
        "first-visit.md"
    );
}
