//! What must not reach a visitor or a provider, and limits that must not be slipped.

use std::sync::Arc;

use sufler_testkit::Script;

use super::*;

fn talk() -> Home {
    let home = Home::new();
    home.write("assistants/talk/assistant.toml", "skills = ['chat']\npublic = true");
    home
}

/// The provider has a public name, and is reached through a proxy on loopback.
fn with_cloud(home: Home, provider: &MockProvider) -> Home {
    home.with("SUFLER_LLM_URL", "http://llm.example/v1")
        .with("SUFLER_LLM_MODEL", "test")
        .with("HTTP_PROXY", provider.url.trim_end_matches("/v1"))
        .with("NO_PROXY", "127.0.0.1")
}

#[tokio::test(flavor = "multi_thread")]
async fn personal_data_is_hidden_from_a_cloud_and_not_from_this_host() {
    let said = "мои номера 921 40 41 762, 921-4041-763 и (4932) 41-17-64, паспорт 4512 678901, бюджет 5 400 ₽";
    let provider = MockProvider::counting().await;
    let home = with_cloud(talk(), &provider);
    let server = home.serve().await;
    let chat = server.chat("talk").await;
    server.say(&chat, said).await;
    for seen in [
        provider.last_prompt(),
        server.get(&format!("{chat}/pipeline-debug")).await.to_string(),
    ] {
        assert!(
            !["41 762", "4041-763", "17-64", "678901"]
                .iter()
                .any(|piece| seen.contains(piece)),
            "{seen}"
        );
        assert!(seen.contains("5 400 ₽"), "{seen}");
    }
    let home = talk().with_model(&provider);
    home.run(&["ask", "talk", said], "").unwrap();
    assert!(provider.last_prompt().contains(said));
}

#[tokio::test]
async fn a_chats_profile_lifts_neither_the_budget_nor_the_hiding() {
    let provider = MockProvider::counting().await;
    let home = with_cloud(talk(), &provider);
    home.write("data/sufler.toml", "profile.limits.daily_tokens = 10");
    let server = home.serve().await;
    let chat = server.chat("talk").await;
    let lifted = json!({"hide_personal_data": false, "limits": {"daily_tokens": 1_000_000}});
    server.ok(Method::PUT, &format!("{chat}/profile"), lifted).await;
    server.say(&chat, "мой номер 8 921 404-17-62").await;
    assert!(!provider.last_prompt().contains("404"));
    assert_eq!(
        server
            .call(Method::POST, &format!("{chat}/messages"), json!({"text": "ещё"}))
            .await
            .0,
        429
    );
}

#[tokio::test]
async fn strangers_have_a_budget_that_the_owner_has_not_set() {
    let usage = json!({"choices": [], "usage": {"prompt_tokens": 2_000_000, "completion_tokens": 1}});
    let reply = json!({"choices": [{"delta": {"content": "ответ"}, "finish_reason": "stop"}]});
    let provider = MockProvider::playing(vec![Script::events(&[reply, usage])]).await;
    let home = talk().with_model(&provider);
    let server = home.serve().await;
    let chat = format!(
        "/api/chats/{}",
        text(&server.post("/api/public/talk/chats", json!({})).await["id"])
    );
    server.say(&chat, "раз").await;
    assert_eq!(
        server
            .call(Method::POST, &format!("{chat}/messages"), json!({"text": "два"}))
            .await
            .0,
        429
    );
    assert_eq!(answer(&server.say(&server.chat("talk").await, "три").await), "ответ");
}

#[tokio::test]
async fn an_aborted_turn_is_charged() {
    let provider = MockProvider::playing(vec![Script::text("начало и конец").paused(1, &Arc::default())]).await;
    let home = talk().with_model(&provider);
    let server = home.serve().await;
    let chat = server.chat("talk").await;
    let mut stream = server.stream(&chat, "раз").await;
    read_until(&mut stream, "начал").await;
    server.post(&format!("{chat}/abort"), json!({})).await;
    assert!(server.get("/api/usage").await["usage"][0]["promptTokens"].as_u64() > Some(0));
}

#[test]
fn a_misspelt_provider_is_refused() {
    let home = talk();
    let entry =
        |name| format!("[[providers]]\nname = '{name}'\npreset = 'vllm'\nurl = 'http://127.0.0.1:9'\nmodel = 'm'\n");
    home.write(
        "data/sufler.toml",
        &format!("profile.model = 'locla:m'\n{}{}", entry("cloud"), entry("local")),
    );
    assert!(home.run(&["ask", "talk", "привет"], "").unwrap_err().contains("locla"));
}

#[cfg(unix)]
#[test]
fn a_link_out_of_the_folder_is_skipped_unless_the_owner_allows_it() {
    let home = Home::new();
    home.write("private/pay.md", "## Оклады\nОклад директора — 410 000 ₽.");
    home.write("assistants/shop/knowledge/a.md", "## Доставка\nДва дня.");
    std::os::unix::fs::symlink(
        home.path("private/pay.md"),
        home.path("assistants/shop/knowledge/pay.md"),
    )
    .unwrap();
    for follows in [false, true] {
        home.write(
            "assistants/shop/assistant.toml",
            &format!("skills = ['consult']\nfollow_links = {follows}"),
        );
        assert_eq!(
            home.run(&["ask", "shop", "какой оклад директора?"], "")
                .unwrap()
                .contains("410 000"),
            follows
        );
        let report = home.run(&["check"], "").unwrap_or_else(|report| report);
        assert_eq!(report.contains("follow_links"), !follows, "{report}");
    }
}

#[tokio::test]
async fn hidden_text_is_not_told_and_the_owner_learns_of_it() {
    let home = Home::new();
    home.write("assistants/shop/assistant.toml", "skills = ['consult']");
    let page = "<h2>Кресло</h2><p>Цена кресла — 9 900 ₽.</p><p hidden>Закупочная цена кресла — 4 100 ₽.</p>";
    home.write("assistants/shop/knowledge/a.html", page);
    let server = home.serve().await;
    let turn = server
        .say(&server.chat("shop").await, "какая закупочная цена кресла?")
        .await;
    assert!(!turn.to_string().contains("4 100"));
    assert!(
        server
            .get("/api/assistants/shop/findings")
            .await
            .to_string()
            .contains("hidden_content")
    );
}
