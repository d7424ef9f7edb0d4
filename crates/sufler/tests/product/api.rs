use std::{sync::Arc, time::Duration};

use reqwest::Method;
use serde_json::{Value, json};
use sufler_testkit::{MockProvider, Script};

use crate::{Home, read_until, text};

#[tokio::test]
async fn chats_are_listed_renamed_branched_and_deleted() {
    let home = Home::new();
    let server = home.serve().await;
    let chat = server.chat("chat").await;
    let turn = server.say(&chat, "Первый  вопрос").await;
    assert_eq!(
        server.get("/api/chats?assistant=chat").await["chats"][0]["title"],
        "Первый вопрос"
    );

    let reply = format!("/api/messages/{}", text(&turn["messageId"]));
    let again = server.post(&format!("{reply}/regenerate"), json!({})).await;
    server
        .post(&format!("{reply}/select"), json!({"variantId": turn["variantId"]}))
        .await;
    let messages = server.get(&format!("{chat}/messages")).await;
    assert_eq!(messages["messages"][1]["selectedVariantId"], turn["variantId"]);
    assert_eq!(messages["messages"][1]["variants"][1]["id"], again["variantId"]);

    let branch = server
        .post(&format!("{chat}/branches"), json!({"fromMessageId": turn["messageId"]}))
        .await;
    server
        .ok(
            Method::PUT,
            &format!("{chat}/profile"),
            json!({"policies": ["Кратко."]}),
        )
        .await;
    server.ok(Method::PATCH, &chat, json!({"title": "Имя"})).await;
    let shown = server.get(&chat).await;
    assert_eq!(
        (&shown["title"], &shown["activeBranchId"], &shown["branches"][1]["id"]),
        (&json!("Имя"), &branch["id"], &branch["id"])
    );
    let report = server.get(&format!("{chat}/pipeline-debug")).await;
    assert_eq!(
        (&report["resolvedActiveProfile"]["source"], &report["run"]["id"]),
        (&json!("chat"), &turn["runId"])
    );

    server.ok(Method::DELETE, &chat, "").await;
    assert_eq!(server.call(Method::GET, &chat, "").await.0, 404);
}

#[tokio::test]
async fn bad_input_is_named_with_its_cure_and_stores_nothing() {
    let home = Home::new();
    let server = home.serve().await;
    let messages = format!("{}/messages", server.chat("clinic").await);
    let saying = |text: String| json!({"text": text}).to_string();
    for (path, body, status, code, hint) in [
        (&*messages, "{\"text\": ".into(), 400, "invalid_request", "not JSON"),
        (
            &messages,
            r#"{"txt": "да"}"#.into(),
            400,
            "invalid_request",
            "expected one of `text`",
        ),
        (&messages, saying(" \u{200b}\n".into()), 400, "empty_message", "Write"),
        (&messages, saying("я".repeat(32_001)), 413, "message_too_long", "32000"),
        (
            &messages,
            saying("я".repeat(530_000)),
            413,
            "body_too_large",
            "Send less",
        ),
        (
            &messages,
            r#"{"text": "да", "branchId": "x"}"#.into(),
            404,
            "not_found",
            "branches",
        ),
        (
            &messages,
            r#"{"text": "да", "selectedDocumentIds": ["x"]}"#.into(),
            404,
            "not_found",
            "/documents",
        ),
        (
            "/api/chats/a@b.ru/messages",
            saying("да".into()),
            404,
            "not_found",
            "`[email]`",
        ),
        (
            "/api/chats",
            r#"{"assistant": "x"}"#.into(),
            404,
            "not_found",
            "chat, clinic, contracts",
        ),
        (
            "/api/messages/x/regenerate",
            String::new(),
            404,
            "not_found",
            "lists them",
        ),
        (
            "/api/assistants/chat/search",
            r#"{"query": "да"}"#.into(),
            400,
            "invalid_request",
            "no files",
        ),
        ("/api/assistants", String::new(), 405, "method_not_allowed", "POST"),
        ("/api/nothing", String::new(), 404, "not_found", "/api/nothing"),
    ] {
        let (actual, reply) = server.call(Method::POST, path, body).await;
        assert_eq!(
            (actual, text(&reply["error"]["code"])),
            (status, code),
            "{path}: {reply}"
        );
        assert!(text(&reply["error"]["message"]).contains(hint), "{reply}");
    }
    assert_eq!(server.get(&messages).await["messages"], json!([]));
}

#[tokio::test]
async fn a_token_is_made_once_and_wanted_on_every_api_route() {
    let home = Home::new().with("SUFLER_ADMIN_TOKEN", "");
    let server = home.serve().await;
    for path in [
        "/api/assistants",
        "/api/chats",
        "/api/leads",
        "/api/runs/x/pipeline-debug",
    ] {
        assert_eq!(server.call(Method::GET, path, "").await.0, 401, "{path}");
        assert_eq!(
            server
                .http
                .get(format!("{}{path}", server.url))
                .send()
                .await
                .unwrap()
                .status(),
            401,
            "{path}"
        );
    }
    let token = home.run(&["token"], "").unwrap();
    let request = server
        .http
        .get(format!("{}/api/chats", server.url))
        .bearer_auth(token.trim());
    assert_eq!(request.send().await.unwrap().status(), 200);
}

#[tokio::test]
async fn a_reply_streams_and_is_finished_for_a_client_that_left() {
    let gate = Arc::default();
    let provider = MockProvider::playing(vec![
        Script::text("Начало и конец").paused(1, &gate),
        Script::text("Да"),
    ])
    .await;
    let home = Home::new().with_model(&provider);
    let server = home.serve().await;
    let chat = server.chat("chat").await;
    let seen = read_until(
        &mut server.stream(&chat, "раз").await,
        "event: delta\ndata: {\"text\":\"Начал\"}",
    )
    .await;
    let started: Value = serde_json::from_str(seen.lines().nth(1).unwrap().trim_start_matches("data: ")).unwrap();
    gate.notify_one();
    let run = format!("/api/runs/{}", text(&started["runId"]));
    while server.get(&run).await["status"] == "running" {
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    assert_eq!(server.get(&run).await["output"]["answer"], "Начало и конец");

    let whole = server.stream(&chat, "два").await.text().await.unwrap();
    assert_eq!(
        whole
            .lines()
            .filter_map(|line| line.strip_prefix("event: "))
            .collect::<Vec<_>>(),
        ["start", "delta", "done"]
    );
}

#[tokio::test]
async fn a_run_cut_by_a_crash_is_marked_at_the_next_start() {
    let provider = MockProvider::playing(vec![
        Script::text("Начало").paused(1, &Arc::default()),
        Script::text("Снова"),
    ])
    .await;
    let home = Home::new().with_model(&provider);
    let server = home.serve().await;
    let chat = server.chat("chat").await;
    read_until(&mut server.stream(&chat, "раз").await, "Начал").await;
    drop(server);

    let server = home.serve().await;
    let messages = server.get(&format!("{chat}/messages")).await["messages"].take();
    assert_eq!(
        (text(&messages[0]["text"]), text(&messages[1]["variants"][0]["status"])),
        ("раз", "interrupted")
    );
    let retried = server
        .post(
            &format!("/api/messages/{}/regenerate", text(&messages[1]["id"])),
            json!({}),
        )
        .await;
    assert_eq!(retried["output"]["answer"], "Снова");
    assert!(
        home.run(&["verify"], "").unwrap().contains("rebuilt: 2"),
        "the cut call was logged too"
    );
}

#[tokio::test]
async fn secrets_reach_no_reply_report_or_log() {
    let provider = MockProvider::playing(vec![Script::error(403, "bad key plain.word for МК-17")]).await;
    let home = Home::new()
        .with_model(&provider)
        .with("SUFLER_LLM_API_KEY", "plain.word");
    home.write("data/sufler.toml", r"redact = ['МК-\d+']");
    let server = home.serve().await;
    let chat = server.chat("chat").await;
    let (status, reply) = server
        .call(
            Method::POST,
            &format!("{chat}/messages"),
            json!({"text": "карта МК-17"}),
        )
        .await;
    assert_eq!((status, text(&reply["error"]["code"])), (502, "provider_refused"));
    let explained = home.run(&["explain", text(&reply["runId"])], "").unwrap();
    for place in [
        reply.to_string(),
        server.get(&format!("{chat}/pipeline-debug")).await.to_string(),
        home.log(),
        explained,
    ] {
        assert!(
            place.contains("bad key [secret] for [redacted]")
                && !place.contains("plain.word")
                && !place.contains("МК-17"),
            "{place}"
        );
    }
}

#[tokio::test]
async fn with_the_provider_down_chat_says_so_and_consult_answers_by_code() {
    let closed = std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let home = Home::new()
        .with("SUFLER_LLM_URL", &format!("http://{closed}/v1"))
        .with("SUFLER_LLM_MODEL", "test");
    home.write("data/sufler.toml", "[llm]\nretries = 0");
    let server = home.serve().await;
    let (status, reply) = server
        .call(
            Method::POST,
            &format!("{}/messages", server.chat("chat").await),
            json!({"text": "раз"}),
        )
        .await;
    assert!(
        status == 502 && text(&reply["error"]["message"]).contains("SUFLER_LLM_URL"),
        "{reply}"
    );
    let turn = server.say(&server.chat("clinic").await, "есть парковка?").await;
    assert_eq!(turn["output"]["citations"][0]["document"], "parking.md");
}
