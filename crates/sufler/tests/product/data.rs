//! Backups, and databases that releases have written.

use super::*;

/// One for each released format, with the same things in it. Never change one: add the next.
const RELEASED: &[&[u8]] = &[include_bytes!("../fixtures/format-5.db")];

#[tokio::test]
async fn a_backup_made_while_serving_restores_whole_and_overwrites_nothing() {
    let (home, other) = (Home::new(), Home::new());
    for home in [&home, &other] {
        home.write("assistants/shop/assistant.toml", "skills = ['draft']");
    }
    let server = home.serve().await;
    let chat = server.chat("shop").await;
    server.say(&chat, "нужен договор поставки кирпича").await;
    let file = other.path("копия.db").display().to_string();
    home.run(&["backup", &file], "").unwrap();
    assert!(home.run(&["backup", &file], "").unwrap_err().contains("it exists"));
    assert!(home.run(&["restore", &file], "").unwrap_err().contains("has a database already"));
    assert!(other.run(&["restore", "assistants/shop/assistant.toml"], "").unwrap_err().contains("is no backup"));

    other.run(&["restore", &file], "").unwrap();
    let messages = format!("{chat}/messages");
    assert_eq!(other.serve().await.get(&messages).await, server.get(&messages).await);
    assert!(other.run(&["verify"], "").unwrap().contains("Every hash matches"));
}

#[tokio::test]
async fn a_released_database_opens_verifies_and_its_chats_go_on() {
    for bytes in RELEASED {
        let home = Home::new();
        home.write("assistants/all/assistant.toml", "skills = ['consult', 'draft', 'analyze']\nbooking = true");
        fs::create_dir(home.path("data")).unwrap();
        fs::write(home.path("data/sufler.db"), bytes).unwrap();
        let audit: Value = serde_json::from_str(&home.run(&["verify", "--json"], "").unwrap()).unwrap();
        assert!(audit["prompts"].as_u64() > Some(3) && audit["mismatches"] == json!([]), "{audit}");
        assert!(home.run(&["keys", "list"], "").unwrap().contains("site"));

        let server = home.serve().await;
        assert_eq!(server.get("/api/leads").await["leads"][0]["name"], "Анна");
        let chats = server.get("/api/chats").await["chats"].take();
        for (title, said, expected) in
            [("доставку", "да", "два дня"), ("договор", "хватит, делай", "кирпич"), ("волатильность", "топ 1", "10:00")]
        {
            let chat = chats.as_array().unwrap().iter().find(|chat| text(&chat["title"]).contains(title)).unwrap();
            let turn = server.say(&format!("/api/chats/{}", text(&chat["id"])), said).await;
            assert!(turn.to_string().contains(expected), "{turn}");
        }
    }
}
