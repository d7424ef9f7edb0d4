//! Telegram and webhooks, against loopback servers.

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

use hmac::{Hmac, KeyInit, Mac};
use parking_lot::Mutex;
use sufler_testkit::{Loopback, Script};

use super::*;

pub(super) const PEER: i64 = 77;
const OWNER: i64 = -5;

/// It hands over every update from the offset on, and refuses the first message with a 429.
pub(super) struct Telegram {
    pub(super) api: Loopback,
    updates: Arc<Mutex<Vec<Value>>>,
}

impl Telegram {
    pub(super) async fn start() -> Self {
        let updates = Arc::new(Mutex::new(Vec::<Value>::new()));
        let mut has_refused = false;
        let held = updates.clone();
        let api = Loopback::start(
            move |request| match request.path.strip_prefix("/bot1:token/").unwrap() {
                "getUpdates" => {
                    held.lock()
                        .retain(|update| update["update_id"].as_i64() >= request.json()["offset"].as_i64());
                    Script::json(200, &json!({"ok": true, "result": *held.lock()}))
                }
                "sendMessage" if !std::mem::replace(&mut has_refused, true) => Script::json(
                    429,
                    &json!({"ok": false, "description": "Too Many Requests", "parameters": {"retry_after": 1}}),
                ),
                _ => Script::json(200, &json!({"ok": true, "result": {}})),
            },
        );
        Self {
            api: api.await,
            updates,
        }
    }

    pub(super) fn table(&self) -> String {
        self.table_for(PEER)
    }

    pub(super) fn table_for(&self, user: i64) -> String {
        let api = &self.api.url;
        format!("[telegram]\ntoken = '1:token'\nowner_chat = {OWNER}\nallowed_users = [{user}]\napi = '{api}'\n")
    }

    pub(super) fn types(&self, update: i64, text: &str) {
        self.sends(update, "text", text.into());
    }

    pub(super) fn sends(&self, update: i64, field: &str, value: Value) {
        let message = json!({"chat": {"id": PEER, "type": "private"}, "date": 1, field: value});
        self.updates
            .lock()
            .push(json!({"update_id": update, "message": message}));
    }

    /// Once there are this many.
    pub(super) async fn received(&self, peer: i64, count: usize) -> Vec<Value> {
        let all = || {
            self.api
                .seen("sendMessage")
                .iter()
                .skip(1)
                .map(|seen| seen.json())
                .filter(|body| body["chat_id"] == peer)
                .collect::<Vec<_>>()
        };
        until(async || all().len() >= count).await;
        all()
    }
}

pub(super) async fn until_all_is_sent(server: &Server) {
    let metrics = async || {
        server
            .request(Method::GET, "/metrics", "")
            .send()
            .await
            .unwrap()
            .text()
            .await
            .unwrap()
    };
    until(async || metrics().await.contains("sufler_letters_waiting 0")).await;
}

#[tokio::test]
async fn a_conversation_outlives_a_rate_limit_and_a_crash_with_each_update_answered_once() {
    let telegram = Telegram::start().await;
    let gate = Arc::default();
    let provider = MockProvider::playing(vec![
        Script::text("первый"),
        Script::text("…").paused(0, &gate),
        Script::text("второй"),
        Script::text("третий"),
    ])
    .await;
    let home = Home::new().with_model(&provider);
    home.write(
        "assistants/talk/assistant.toml",
        &format!("skills = ['chat']\n{}", telegram.table()),
    );
    let server = home.serve().await;
    telegram.types(1, "раз");
    telegram.received(PEER, 1).await;
    until_all_is_sent(&server).await;
    telegram.types(2, "два");
    until(async || provider.requests().len() == 2).await;
    drop(server);

    telegram.types(3, "три");
    let _server = home.serve().await;
    telegram.received(PEER, 3).await;
    assert!(
        provider
            .last_prompt()
            .ends_with("user: раз\nassistant: первый\nuser: два\nassistant: второй\nuser: три\n")
    );
    telegram.types(4, "/new");
    telegram.types(5, "снова");
    let texts: Vec<_> = telegram
        .received(PEER, 5)
        .await
        .iter()
        .map(|message| message["text"].clone())
        .collect();
    assert!(
        texts.len() == 5 && texts[..3] == ["первый", "второй", "третий"] && text(&texts[3]).contains("/new"),
        "{texts:?}"
    );
    assert!(!provider.last_prompt().contains("первый") && !home.log().contains("1:token"));
}

#[tokio::test]
async fn offers_are_buttons_charts_pictures_contracts_files_and_an_operator_can_step_in() {
    let telegram = Telegram::start().await;
    let home = Home::new();
    home.write(
        "assistants/all/assistant.toml",
        &format!("skills = ['consult', 'draft', 'analyze']\n{}", telegram.table()),
    );
    home.write(
        "assistants/all/knowledge/a.md",
        "## Доставка\n### Коротко\nВозим по городу.\n### Сроки и цены доставки\nДва дня.",
    );
    let server = home.serve().await;
    let rows =
        (10 * 60..16 * 60 + 30).map(|minute| format!("2024-03-04 {}:{:02},10,12,9,11,5\n", minute / 60, minute % 60));
    let bars: String = ["time,open,high,low,close,volume\n".into()]
        .into_iter()
        .chain(rows)
        .collect();
    let (status, report) = server
        .upload(
            "/api/bars?symbol=NQ&timezone=America/New_York&stamp=open",
            "a.csv",
            bars,
        )
        .await;
    assert_eq!(status, 200, "{report}");
    let said = [
        "расскажите про доставку",
        "волатильность NQ по часам",
        "нужен договор поставки",
        "хватит, делай",
        "/new",
        "позовите оператора",
    ];
    for (update, text) in (1..).zip(said) {
        telegram.types(update, text);
    }
    assert!(text(&telegram.received(OWNER, 1).await[0]["text"]).contains("позовите оператора"));
    until_all_is_sent(&server).await;
    let messages = telegram.received(PEER, 6).await;
    assert!(
        messages[0]["reply_markup"]["keyboard"][0][0]["text"].is_string(),
        "{messages:?}"
    );
    assert!(telegram.api.seen("sendPhoto")[0].body.contains("PNG"));
    assert!(
        telegram
            .api
            .seen("sendDocument")
            .iter()
            .any(|sent| sent.body.contains("поставки.docx"))
    );

    let chat = text(&server.get("/api/handoffs").await["handoffs"][0]["chatId"]).to_owned();
    server
        .post(&format!("/api/chats/{chat}/operator"), json!({"text": "Слушаю вас"}))
        .await;
    telegram.types(7, "расскажите про доставку");
    until(async || telegram.updates.lock().is_empty()).await;
    until_all_is_sent(&server).await;
    assert_eq!(
        telegram.received(PEER, messages.len() + 1).await.pop().unwrap()["text"],
        "Слушаю вас"
    );
}

#[tokio::test]
async fn a_receiver_that_was_down_gets_every_lead_signed() {
    let is_up = Arc::new(AtomicBool::new(false));
    let state = is_up.clone();
    let taken = Arc::new(Mutex::new(Vec::new()));
    let keep = taken.clone();
    let receiver = Loopback::start(move |request| {
        let is_up = state.load(Ordering::Relaxed);
        keep.lock().extend(is_up.then(|| request.clone()));
        Script::json(if is_up { 200 } else { 503 }, &json!({}))
    })
    .await;
    let home = Home::new().with("HOOK", "тайна");
    home.write(
        "assistants/shop/assistant.toml",
        &format!(
            "skills = ['consult']\nbooking = true\nwebhook = {{url = '{}', secret_env = 'HOOK'}}",
            receiver.url
        ),
    );
    home.write("assistants/shop/knowledge/a.md", "## Доставка\nДва дня.");
    let server = home.serve().await;
    for phone in ["+7 916 000-00-01", "+7 916 000-00-02"] {
        let chat = server.chat("shop").await;
        server.say(&chat, "запишите меня").await;
        server.say(&chat, &format!("Анна, {phone}")).await;
    }
    until(async || !receiver.seen("").is_empty()).await;
    drop(server);

    is_up.store(true, Ordering::Relaxed);
    until_all_is_sent(&home.serve().await).await;
    let taken = taken.lock();
    assert_eq!(
        taken
            .iter()
            .map(|request| text(&request.json()["lead"]["phone"]).chars().last().unwrap())
            .collect::<String>(),
        "12"
    );
    let mac = Hmac::<sha2::Sha256>::new_from_slice("тайна".as_bytes()).unwrap();
    let mac = mac.chain_update(format!("{}.{}", taken[0].header("sufler-timestamp"), taken[0].body));
    assert_eq!(
        taken[0].header("sufler-signature"),
        format!("sha256={}", hex::encode(mac.finalize().into_bytes()))
    );
}
