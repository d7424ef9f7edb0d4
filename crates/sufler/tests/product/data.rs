//! Backups, erasure, and databases that releases have written.

use sufler_testkit::on_both_databases;

use super::*;

on_both_databases!(
    a_backup_made_while_serving_restores_whole_and_overwrites_nothing,
    a_released_database_opens_verifies_and_its_chats_go_on
);

/// One for each released format, with the same things in it. Never change one: add the next.
const RELEASED: &[&[u8]] = &[
    include_bytes!("../fixtures/format-5.db"),
    include_bytes!("../fixtures/format-6.db"),
];

async fn a_backup_made_while_serving_restores_whole_and_overwrites_nothing(postgres: Option<ScratchDatabase>) {
    let empty = postgres.as_ref().map(|_| ScratchDatabase::create());
    let home = Home::new().on(postgres.as_ref());
    let other = Home::new().on(empty.as_ref());
    for home in [&home, &other] {
        home.write("assistants/shop/assistant.toml", "skills = ['draft']");
    }
    let server = home.serve().await;
    let chat = server.chat("shop").await;
    server.say(&chat, "нужен договор поставки кирпича").await;
    let file = other.path("копия.db").display().to_string();
    home.run(&["backup", &file], "").unwrap();
    assert!(home.run(&["backup", &file], "").unwrap_err().contains("it exists"));
    assert!(home.run(&["restore", &file], "").unwrap_err().contains(" already. "));
    assert!(
        other
            .run(&["restore", "assistants/shop/assistant.toml"], "")
            .unwrap_err()
            .contains("is no backup")
    );

    other.run(&["restore", &file], "").unwrap();
    let messages = format!("{chat}/messages");
    assert_eq!(other.serve().await.get(&messages).await, server.get(&messages).await);
    assert!(other.run(&["verify"], "").unwrap().contains("Every hash matches"));
}

#[tokio::test]
async fn only_chats_past_the_retention_period_are_deleted() {
    let home = Home::new();
    home.write("assistants/shop/assistant.toml", "skills = ['draft']");
    home.write("data/sufler.toml", "retention_days = 30");
    for words in ["старый договор", "новый договор"] {
        home.run(&["ask", "shop", words], "").unwrap();
    }
    let age = "UPDATE chats SET updated_at = updated_at - 86400000000 * iif(title LIKE 'старый%', 31, 29)";
    rusqlite::Connection::open(home.path("data/sufler.db"))
        .unwrap()
        .execute(age, [])
        .unwrap();
    let server = home.serve().await;
    until(async || server.get("/api/chats").await["chats"].as_array().unwrap().len() == 1).await;
    assert_eq!(server.get("/api/chats").await["chats"][0]["title"], "новый договор");
}

/// A limit on the size of the server's files stands in for a full disk.
#[tokio::test]
async fn a_full_disk_refuses_turns_and_damages_nothing() {
    let home = Home::new();
    home.write("assistants/shop/assistant.toml", "skills = ['draft']\npublic = true");
    let serve = home.command(&["serve", "--listen", "127.0.0.1:0"]);
    let mut limited = Command::new("sh");
    limited
        .args(["-c", "trap '' XFSZ; ulimit -f 2000; exec \"$@\"", "sh"])
        .arg(serve.get_program())
        .args(serve.get_args());
    limited
        .current_dir(home.path(""))
        .env_clear()
        .envs(home.variables.iter().cloned());
    let server = home.serve_by(limited).await;
    let messages = format!("{}/messages", server.chat("shop").await);
    let mut kept = Vec::new();
    let refusal = loop {
        match server
            .call(Method::POST, &messages, json!({"text": "нужен договор"}))
            .await
        {
            (200, turn) if kept.len() < 1000 => kept.push(turn["variantId"].clone()),
            (_, refusal) => break refusal,
        }
    };
    assert!(
        !kept.is_empty() && text(&refusal["error"]["message"]).contains("free space"),
        "{refusal}"
    );
    until(async || server.call(Method::GET, "/readyz", "").await.0 == 503).await;
    assert!(home.log().contains("free space"));
    let visit = server
        .http
        .post(format!("{}/api/public/shop/chats", server.url))
        .send()
        .await
        .unwrap();
    assert!(!visit.text().await.unwrap().contains("free space"));
    drop(server);

    let server = home.serve().await;
    let stored = server.get(&format!("{messages}?limit=1000")).await.to_string();
    assert!(kept.iter().all(|variant| stored.contains(text(variant))));
    server.post(&messages, json!({"text": "договор поставки"})).await;
    assert!(home.run(&["verify"], "").unwrap().contains("Every hash matches"));
}

async fn a_released_database_opens_verifies_and_its_chats_go_on(postgres: Option<ScratchDatabase>) {
    for bytes in RELEASED {
        let postgres = postgres.as_ref().map(|_| ScratchDatabase::create());
        let home = Home::new().on(postgres.as_ref());
        home.write(
            "assistants/all/assistant.toml",
            "skills = ['consult', 'draft', 'analyze']\nbooking = true",
        );
        fs::create_dir(home.path("data")).unwrap();
        fs::write(home.path("data/sufler.db"), bytes).unwrap();
        if postgres.is_some() {
            assert!(
                home.run(&["migrate-to"], "")
                    .unwrap()
                    .contains("Every table reads back the same")
            );
            fs::remove_dir_all(home.path("data")).unwrap();
        }
        let audit: Value = serde_json::from_str(&home.run(&["verify", "--json"], "").unwrap()).unwrap();
        assert!(
            audit["prompts"].as_u64() > Some(3) && audit["mismatches"] == json!([]),
            "{audit}"
        );
        assert!(home.run(&["keys", "list"], "").unwrap().contains("site"));

        let server = home.serve().await;
        assert_eq!(server.get("/api/leads").await["leads"][0]["name"], "Анна");
        let chats = server.get("/api/chats").await["chats"].take();
        for (title, said, expected) in [
            ("доставку", "да", "два дня"),
            ("договор", "хватит, делай", "кирпич"),
            ("волатильность", "топ 1", "10:00"),
        ] {
            let chat = chats
                .as_array()
                .unwrap()
                .iter()
                .find(|chat| text(&chat["title"]).contains(title))
                .unwrap();
            let turn = server.say(&format!("/api/chats/{}", text(&chat["id"])), said).await;
            assert!(turn.to_string().contains(expected), "{turn}");
        }
    }
}
