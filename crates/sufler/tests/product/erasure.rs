//! What an erasure takes, what it leaves, and what it says.

use super::*;

const DOCUMENTS: &str = "/api/assistants/shop/documents";
const ERASE: &str = "/api/assistants/shop/erase";

fn holds(home: &Home, words: &str) -> bool {
    let files = walkdir::WalkDir::new(home.path("data"))
        .into_iter()
        .filter_map(|file| fs::read(file.unwrap().path()).ok());
    files
        .into_iter()
        .any(|bytes| String::from_utf8_lossy(&bytes).to_lowercase().contains(words))
}

fn shop() -> Home {
    let home = Home::new();
    home.write("assistants/shop/assistant.toml", "skills = ['consult', 'draft']");
    home
}

#[tokio::test]
async fn a_contract_outlives_a_file_that_its_chat_had_asked_about() {
    let home = shop();
    let server = home.serve().await;
    server
        .upload(DOCUMENTS, "Скидки.md", "## Скидки\nСкидки даёт директор Кукушкин.")
        .await;
    let chat = server.chat("shop").await;
    assert!(answer(&server.say(&chat, "кто даёт скидки?").await).contains("Кукушкин"));
    for said in ["нужен договор поставки кирпича", "хватит, делай"] {
        server.say(&chat, said).await;
    }
    assert_eq!(
        server.post(ERASE, json!({"document": "Скидки.md"})).await["complete"],
        true
    );
    assert!(!holds(&home, "кукушкин"));
    assert!(
        server
            .say(&chat, "поменяй цену на 70 000 рублей")
            .await
            .to_string()
            .contains("кирпич")
    );
    assert!(home.run(&["verify"], "").unwrap().contains("Every hash matches"));
}

#[tokio::test]
async fn a_file_that_was_found_and_never_cited_is_erased_too() {
    let provider = MockProvider::counting().await;
    let home = shop().with_model(&provider);
    for number in 0..6 {
        let text = format!("## Доставка {number}\nСроки доставки мебели — {number} дней.");
        home.write(&format!("assistants/shop/knowledge/{number}.md"), &text);
    }
    let server = home.serve().await;
    server
        .upload(
            DOCUMENTS,
            "Смена.md",
            "## Кукушкинская смена\nСторож Кукушкин встречает доставку ночью.",
        )
        .await;
    let turn = server.say(&server.chat("shop").await, "сроки доставки мебели").await;
    assert!(!turn["output"].to_string().contains("Кукушкин"));
    server.post(ERASE, json!({"document": "Смена.md"})).await;
    assert!(!holds(&home, "кукушкин"));
}

#[tokio::test]
async fn an_erasure_names_the_copies_that_it_cannot_reach_and_can_be_repeated() {
    let home = shop();
    fs::create_dir(home.path("data")).unwrap();
    fs::write(home.path("data/sufler.db"), include_bytes!("../fixtures/format-6.db")).unwrap();
    let server = home.serve().await;
    let erase = format!(
        "/api/chats/{}/erase",
        text(&server.get("/api/chats").await["chats"][0]["id"])
    );
    let first = server.post(&erase, json!({})).await;
    assert_eq!(first["complete"], false);
    let copy = text(&first["left"][0]).split(' ').next().unwrap();
    fs::remove_file(home.path("data").join(copy)).unwrap();
    assert_eq!(server.post(&erase, json!({})).await["complete"], true);
}

#[tokio::test]
async fn erased_text_is_in_no_file_and_the_rest_still_verifies() {
    let provider = MockProvider::counting().await;
    for home in [Home::new(), Home::new().with_model(&provider)] {
        home.write("assistants/shop/assistant.toml", "skills = ['consult']\nbooking = true");
        home.write(
            "assistants/shop/knowledge/a.md",
            "## Доставка\n### Сроки доставки\nПривозим за два дня.",
        );
        let server = home.serve().await;
        let secret = "## Скидки\n### Коротко\nСкидки даёт директор Кукушкин.\n### Условия для кукушкинских дилеров\nОтсрочка на месяц.";
        server
            .upload("/api/assistants/shop/documents", "Скидки.md", secret)
            .await;
        let asker = server.chat("shop").await;
        let patient = server.chat("shop").await;
        for said in ["расскажите про скидки", "да", "спасибо", "сроки доставки?"]
        {
            server.say(&asker, said).await;
        }
        server
            .post("/api/assistants/shop/search", json!({"query": "скидки"}))
            .await;
        server
            .upload(&format!("{patient}/documents"), "карта.txt", "Мой диагноз: бруксизм.")
            .await;
        for said in ["какой мой диагноз?", "запишите меня", "Анна, +7 916 555-44-33"] {
            server.say(&patient, said).await;
        }
        server.say(&server.chat("shop").await, "сроки доставки?").await;
        assert!(
            ["кукушкин", "бруксизм", "9165554433"]
                .iter()
                .all(|words| holds(&home, words))
        );

        server.post(&format!("{patient}/erase"), json!({})).await;
        assert!(!holds(&home, "бруксизм") && !holds(&home, "9165554433") && !holds(&home, "555-44-33"));
        assert!(
            home.run(&["erase", "document", "shop", "Скитки.md"], "")
                .unwrap_err()
                .contains("There is no document")
        );
        home.run(&["erase", "document", "shop", "Скидки.md"], "").unwrap();
        assert!(!holds(&home, "кукушкин") && !holds(&home, "отсрочка"));
        assert_eq!(
            server.get(&format!("{asker}/messages")).await["messages"][0]["text"],
            "расскажите про скидки"
        );
        assert!(answer(&server.say(&asker, "сроки доставки?").await).contains("два дня"));
        let report = home.run(&["verify"], "").unwrap();
        assert!(
            report.matches("was erased").count() == 2 && report.contains("Every hash matches"),
            "{report}"
        );
    }
}
