//! Several servers on one database, and moving an installation to PostgreSQL.

use std::sync::Arc;

use sufler_testkit::{ScratchDatabase, Script, on_both_databases};

use super::{channels::Telegram, *};

on_both_databases!(
    any_replica_serves_any_turn_and_finds_any_upload,
    a_branch_has_one_run_which_another_replica_can_stop_or_outlive,
    one_replica_talks_to_telegram_and_another_takes_over,
);

async fn any_replica_serves_any_turn_and_finds_any_upload(postgres: Option<ScratchDatabase>) {
    let home = Home::new().on(postgres.as_ref());
    home.write("assistants/shop/assistant.toml", "skills = ['consult']");
    let first = home.serve().await;
    let second = home.serve().await;
    let chat = first.chat("shop").await;
    assert_eq!(
        second.say(&chat, "расскажите про доставку").await["output"]["outcome"],
        "not_found"
    );

    let delivery = "## Доставка\n### Коротко\nДоставка по всему городу.\n### Сроки\nПривозим за два дня.";
    first
        .upload("/api/assistants/shop/documents", "Доставка.md", delivery)
        .await;
    assert!(answer(&second.say(&chat, "расскажите про доставку").await).contains("по всему городу"));
    assert!(answer(&first.say(&chat, "да").await).contains("два дня"));

    second
        .post("/api/assistants/shop/erase", json!({"document": "Доставка.md"}))
        .await;
    assert_eq!(
        first.say(&chat, "расскажите про доставку").await["output"]["outcome"],
        "not_found"
    );
    assert!(home.run(&["verify"], "").unwrap().contains("Every hash matches"));
}

async fn a_branch_has_one_run_which_another_replica_can_stop_or_outlive(postgres: Option<ScratchDatabase>) {
    let endless = Script::text("начало и конец").paused(1, &Arc::default());
    let provider = MockProvider::playing(vec![endless.clone(), endless, Script::text("готово")]).await;
    let home = Home::new().with_model(&provider).on(postgres.as_ref());
    home.write("assistants/talk/assistant.toml", "skills = ['chat']");
    let first = home.serve().await;
    let second = home.serve().await;
    let chat = first.chat("talk").await;
    let hello = json!({"text": "привет"});
    let messages = format!("{chat}/messages");
    let last_reply = async || {
        second.get(&messages).await["messages"]
            .as_array_mut()
            .unwrap()
            .pop()
            .unwrap()["variants"][0]
            .take()
    };

    let mut stream = first.stream(&chat, "раз").await;
    read_until(&mut stream, "начал").await;
    assert_eq!(
        second.call(Method::POST, &messages, &hello).await.1["error"]["code"],
        "branch_busy"
    );
    second
        .post(
            &format!("/api/runs/{}/abort", text(&last_reply().await["runId"])),
            json!({}),
        )
        .await;
    assert!(stream.text().await.unwrap().contains("aborted"));

    let mut stream = first.stream(&chat, "два").await;
    read_until(&mut stream, "начал").await;
    drop(first);
    until(async || last_reply().await["status"] == "interrupted").await;
    assert_eq!(answer(&second.post(&messages, hello).await), "готово");
}

async fn one_replica_talks_to_telegram_and_another_takes_over(postgres: Option<ScratchDatabase>) {
    let telegram = Telegram::start().await;
    let provider = MockProvider::counting().await;
    let home = Home::new().with_model(&provider).on(postgres.as_ref());
    home.write(
        "assistants/talk/assistant.toml",
        &format!("skills = ['chat']\n{}", telegram.table()),
    );
    let first = home.serve().await;
    telegram.types(1, "раз");
    telegram.received(channels::PEER, 1).await;

    // The second replica would call a Telegram of its own, so any call of its is told from the first's.
    let spare = Telegram::start().await;
    let other = Home::new().with_model(&provider).on(postgres.as_ref());
    other.write(
        "assistants/talk/assistant.toml",
        &format!("skills = ['chat']\n{}", spare.table()),
    );
    fs::create_dir_all(home.path("data")).unwrap();
    std::os::unix::fs::symlink(home.path("data"), other.path("data")).unwrap();
    let second = other.serve().await;
    telegram.types(2, "два");
    telegram.received(channels::PEER, 2).await;
    channels::until_all_is_sent(&second).await;
    assert!(spare.api.seen("").is_empty());

    drop(first);
    spare.types(2, "два");
    spare.types(3, "три");
    assert_eq!(spare.received(channels::PEER, 1).await[0]["text"], "ответ-3");
    assert!(
        provider
            .last_prompt()
            .ends_with("user: два\nassistant: ответ-2\nuser: три\n")
    );
}

#[tokio::test]
#[ignore = "needs PostgreSQL with pgvector: see docs/postgres.md"]
async fn on_postgres_a_large_base_is_searched_by_meaning_in_the_database() {
    // Texts about cats point one way, and the others scatter behind them. HNSW can't find a point that no slope leads to.
    let embed = |input: &Value| {
        if text(input).contains("кошк") || text(input).contains("мурлы") {
            json!({"embedding": [1.0, 0.0, 0.0]})
        } else {
            json!({"embedding": [fastrand::f32(), fastrand::f32() - 0.5, 1.0]})
        }
    };
    let provider = MockProvider::start(move |request, _| {
        let indexed = request["input"].as_array().unwrap().iter().map(embed).enumerate();
        let data = indexed.map(|(index, item)| json!({"index": index, "embedding": item["embedding"]}));
        Script::json(200, &json!({"data": data.collect::<Vec<_>>()}))
    });
    let provider = provider.await;
    let postgres = ScratchDatabase::create();
    let home = (Home::new().on(Some(&postgres)))
        .with("SUFLER_EMBEDDINGS", "on")
        .with("SUFLER_EMBEDDINGS_URL", &provider.url)
        .with("SUFLER_EMBEDDINGS_MODEL", "test");
    home.write("assistants/shop/assistant.toml", "skills = ['consult']");
    home.write(
        "assistants/shop/knowledge/pets.md",
        "## Питомцы\nКошкам и кошкиным хозяевам рады, кошки живут даром.",
    );
    for file in 0..21 {
        let sections: String = (0..1000)
            .map(|at| format!("### Лот {file}-{at}\nПартия {file}-{at} на складе.\n"))
            .collect();
        home.write(
            &format!("assistants/shop/knowledge/{file}.md"),
            &format!("## Склад {file}\n{sections}"),
        );
    }
    let server = home.serve().await;
    until(async || server.get("/api/assistants").await["vectors"]["state"] == "ready").await;
    let found = server
        .post("/api/assistants/shop/search", json!({"query": "мурлыка"}))
        .await;
    assert_eq!(found["hits"][0]["document"], "pets.md", "{}", home.log());
    assert_eq!(
        postgres.run("SELECT count(*) FROM pg_indexes WHERE indexname = 'vectors_near_3'"),
        ["1"]
    );
}
