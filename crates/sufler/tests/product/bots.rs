//! Who may talk to a bot and how much, and alerts that don't get through.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use sufler_testkit::{Loopback, Script};

use super::{
    channels::{PEER, Telegram, until_all_is_sent},
    *,
};

fn shop(settings: &str) -> Home {
    let home = Home::new();
    home.write(
        "assistants/shop/assistant.toml",
        &format!("skills = ['consult']\nbooking = true\n{settings}"),
    );
    home.write(
        "assistants/shop/knowledge/a.md",
        "## Доставка\nДоставка занимает два дня.",
    );
    home
}

#[tokio::test]
async fn the_bot_of_a_private_assistant_answers_only_listed_users() {
    for (listed, expected) in [(PEER + 1, "закрытый"), (PEER, "два дня")] {
        let telegram = Telegram::start().await;
        let home = shop(&telegram.table_for(listed));
        let _server = home.serve().await;
        telegram.types(1, "сколько занимает доставка?");
        assert!(text(&telegram.received(PEER, 1).await[0]["text"]).contains(expected));
    }
}

#[tokio::test]
async fn a_peer_over_its_rate_is_told_once_and_not_answered() {
    let telegram = Telegram::start().await;
    let home = shop(&telegram.table());
    home.write("data/sufler.toml", "access.visitor_per_minute = 2");
    for update in 1..=6 {
        telegram.types(update, "привет");
    }
    let server = home.serve().await;
    telegram.received(PEER, 3).await;
    until_all_is_sent(&server).await;
    assert_eq!(telegram.received(PEER, 3).await.len(), 3);
}

#[tokio::test]
async fn a_message_whose_turns_keep_being_cut_is_given_up() {
    let telegram = Telegram::start().await;
    let provider = MockProvider::playing(vec![Script::text("…").paused(0, &Arc::default())]).await;
    let home = Home::new().with_model(&provider);
    home.write("data/sufler.toml", "llm.timeout = 600");
    home.write(
        "assistants/talk/assistant.toml",
        &format!("skills = ['chat']\n{}", telegram.table()),
    );
    telegram.types(1, "раз");
    for attempt in 1..=3 {
        let _server = home.serve().await;
        until(async || provider.requests().len() == attempt).await;
    }
    let _server = home.serve().await;
    assert!(text(&telegram.received(PEER, 1).await[0]["text"]).contains("Не получилось"));
    assert_eq!(provider.requests().len(), 3);
}

#[tokio::test]
async fn a_shared_contact_is_a_lead() {
    let telegram = Telegram::start().await;
    let home = shop(&telegram.table());
    let server = home.serve().await;
    telegram.types(1, "запишите меня");
    telegram.sends(
        2,
        "contact",
        json!({"first_name": "Вера", "phone_number": "4915123456789"}),
    );
    telegram.received(PEER, 2).await;
    let lead = server.get("/api/leads").await["leads"][0].take();
    assert_eq!((text(&lead["name"]), text(&lead["phone"])), ("Вера", "+4915123456789"));
}

#[tokio::test]
async fn an_alert_that_was_refused_waits_for_a_retry() {
    let is_mended = Arc::new(AtomicBool::new(false));
    let state = is_mended.clone();
    let receiver =
        Loopback::start(move |_| Script::json(if state.load(Ordering::Relaxed) { 200 } else { 400 }, &json!({}))).await;
    let home = shop(&format!("webhook = {{url = '{}', secret = 'тайна'}}", receiver.url));
    let server = home.serve().await;
    server
        .say(&server.chat("shop").await, "запишите меня, Вера 89214041762")
        .await;
    let undelivered = async || server.get("/api/undelivered").await["undelivered"].take();
    until(async || undelivered().await != json!([])).await;

    is_mended.store(true, Ordering::Relaxed);
    let retry = format!("/api/undelivered/{}/retry", undelivered().await[0]["id"]);
    assert_eq!(
        server.request(Method::POST, &retry, "").send().await.unwrap().status(),
        204
    );
    until(async || receiver.seen("").len() == 2 && undelivered().await == json!([])).await;
    assert_eq!(receiver.seen("")[1].json()["lead"]["phone"], "+79214041762");
}

#[tokio::test]
async fn an_alert_follows_a_group_to_its_new_id() {
    let api = Loopback::start(|request| {
        if request.json()["chat_id"] == -5 {
            return Script::json(400, &json!({"ok": false, "parameters": {"migrate_to_chat_id": -1005}}));
        }
        Script::json(200, &json!({"ok": true, "result": []}))
    })
    .await;
    let home = shop(&format!(
        "[telegram]\ntoken = '1:token'\nowner_chat = -5\napi = '{}'",
        api.url
    ));
    let server = home.serve().await;
    server
        .say(&server.chat("shop").await, "запишите меня, Вера 89214041762")
        .await;
    let has_come = |sent: &sufler_testkit::Seen| sent.json()["chat_id"] == -1005 && sent.body.contains("9214041762");
    until(async || api.seen("sendMessage").iter().any(has_come)).await;
}
