//! Input and outages that must not hang the server, fill its disk, or go unnoticed.

use std::{io::Read, net::TcpStream, sync::Arc};

use futures_util::future::join_all;
use sufler_testkit::{Loopback, Script};

use super::*;

const DELIVERY: &str = "## Доставка\n### Сроки доставки\nПривозим заказ за два дня.\n";

fn shop() -> Home {
    let home = Home::new();
    home.write(
        "assistants/shop/assistant.toml",
        "skills = ['consult', 'draft', 'analyze']\npublic = true",
    );
    home.write("assistants/shop/knowledge/a.md", DELIVERY);
    home
}

async fn knows_delivery(server: &Server) -> bool {
    answer(&server.say(&server.chat("shop").await, "какие сроки доставки?").await).contains("два дня")
}

/// A turn that computes for too long fails, and `say` takes only one that has not.
#[tokio::test]
async fn the_longest_repetitive_messages_are_answered() {
    let home = shop();
    let server = home.serve().await;
    for (start, piece) in [
        ("Нужен договор аренды. ", "7 и "),
        ("Нужен договор подряда. ", "Сидоров Пётр Ильич "),
        ("Нужен договор займа. ", "3 р "),
        ("есть ли у вас ", "ы"),
        ("волатильность ", "за 2021 и "),
    ] {
        let message: String = start.chars().chain(piece.chars().cycle()).take(32_000).collect();
        let turn = server.say(&server.chat("shop").await, &message).await;
        assert_eq!(turn["status"], "complete", "{piece}");
    }
}

#[tokio::test]
async fn a_page_of_endless_nested_tables_fails_alone() {
    let home = shop();
    let server = home.serve().await;
    let page = format!("<html>{}итого", "<table><tr><td>".repeat(60_000));
    let (status, refusal) = server
        .upload(&format!("{}/documents", server.chat("shop").await), "a.html", page)
        .await;
    assert!(
        status == 422 && text(&refusal["error"]["message"]).contains("a.html"),
        "{refusal}"
    );
    assert!(knows_delivery(&server).await);
}

#[tokio::test]
async fn a_contract_and_a_visitors_chat_stop_growing_at_their_limits() {
    let home = shop();
    home.write("data/sufler.toml", "access.visitor_per_minute = 10000");
    let server = home.serve().await;
    let visitor = server.post("/api/public/shop/chats", json!({})).await;
    let messages = format!("/api/chats/{}/messages", text(&visitor["id"]));
    let say = async |said: String| {
        let request = server
            .http
            .post(format!("{}{messages}", server.url))
            .bearer_auth(text(&visitor["token"]));
        request
            .json(&json!({"text": said}))
            .send()
            .await
            .unwrap()
            .json::<Value>()
            .await
            .unwrap()
    };
    say("нужен договор поставки муки. хватит, делай".into()).await;
    let mut has_refused_a_clause = false;
    let mut last = Value::Null;
    for number in 0..400 {
        last = say(format!(
            "добавь пункт: партия {number} {}",
            "хранится в сухом месте, ".repeat(400)
        ))
        .await;
        if last["error"].is_object() {
            break;
        }
        has_refused_a_clause |= answer(&last).contains("не поместится");
    }
    assert!(
        has_refused_a_clause && last["error"]["code"] == "chat_full",
        "{}",
        last["error"]
    );
    assert!(server.get(&format!("{messages}?limit=1000")).await.to_string().len() < 8 << 20);
}

#[tokio::test]
async fn a_silent_connection_is_closed() {
    let home = shop();
    let server = home.serve().await;
    let mut silent = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    silent.set_read_timeout(Some(Duration::from_mins(5))).unwrap();
    assert!(silent.read_to_end(&mut Vec::new()).is_ok());
}

#[tokio::test]
async fn half_a_request_does_not_keep_the_server_from_stopping() {
    let home = shop();
    let mut server = home.serve().await;
    let mut client = TcpStream::connect(server.url.trim_start_matches("http://")).unwrap();
    client.write_all(b"POST /api/chats HTTP/1.1\r\nHost: a").unwrap();
    server.get("/readyz").await;
    Command::new("sh")
        .args(["-c", &format!("kill {}", server.child.id())])
        .status()
        .unwrap();
    until(async || server.child.try_wait().unwrap().is_some()).await;
    assert!(server.child.wait().unwrap().success());
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_database_that_has_gone_is_reported_to_the_owner_and_not_to_strangers() {
    let postgres = ScratchDatabase::create();
    let home = shop().on(Some(&postgres));
    let server = home.serve().await;
    drop(postgres);
    until(async || server.call(Method::GET, "/readyz", "").await.0 == 503).await;
    let visit = server
        .http
        .post(format!("{}/api/public/shop/chats", server.url))
        .send()
        .await
        .unwrap();
    assert_eq!(visit.json::<Value>().await.unwrap()["error"]["code"], "unavailable");
    assert!(home.log().contains("ERROR") && home.run(&["doctor"], "").unwrap_err().contains("FAILED database"));
}

#[tokio::test]
async fn the_server_stays_ready_while_an_upload_waits_for_its_vectors() {
    let provider = MockProvider::start(|request, _| {
        let vectors: Value = request["input"]
            .as_array()
            .unwrap()
            .iter()
            .map(|_| json!({"embedding": [1, 0]}))
            .collect();
        let script = Script::json(200, &json!({"data": vectors}));
        // The skills' own examples are embedded too, so the word must be one that they lack.
        if request.to_string().contains("козетки") {
            script.paused(0, &Arc::default())
        } else {
            script
        }
    })
    .await;
    let home = shop()
        .with("SUFLER_EMBEDDINGS", "on")
        .with("SUFLER_EMBEDDINGS_URL", &provider.url)
        .with("SUFLER_EMBEDDINGS_MODEL", "test");
    let server = home.serve().await;
    server
        .upload(
            "/api/assistants/shop/documents",
            "b.md",
            "## Гарантия\nНа козетки она два года.",
        )
        .await;
    until(async || json!(provider.requests()).to_string().contains("козетки")).await;
    assert_eq!(server.get("/readyz").await["ready"], true);
}

#[tokio::test]
async fn code_answers_when_a_provider_with_no_timeout_of_its_own_is_silent() {
    let silent = MockProvider::playing(vec![Script::text("…").paused(0, &Arc::default())]).await;
    let home = shop().with_model(&silent);
    let server = home.serve().await;
    let turn = server.say(&server.chat("shop").await, "какие сроки доставки?").await;
    assert!(answer(&turn).contains("два дня"));
    let report = server
        .get(&format!("/api/runs/{}/pipeline-debug", text(&turn["runId"])))
        .await
        .to_string();
    assert!(report.contains("18 s"), "{report}");
}

#[tokio::test]
async fn files_whose_folder_has_gone_stay_in_use_with_a_warning() {
    let home = shop();
    let server = home.serve().await;
    fs::rename(home.path("assistants/shop/knowledge"), home.path("away")).unwrap();
    let findings = async || server.get("/api/assistants/shop/findings").await.to_string();
    until(async || findings().await.contains("folder_missing")).await;
    assert!(server.get("/api/assistants").await["assistants"][0]["error"].is_string() && knows_delivery(&server).await);

    fs::rename(home.path("away"), home.path("assistants/shop/knowledge")).unwrap();
    until(async || !findings().await.contains("folder_missing")).await;
}

#[tokio::test]
async fn the_demos_never_stand_in_for_assistants_that_have_vanished() {
    let home = Home::new();
    home.write("data/assistants/shop/assistant.toml", "skills = ['consult']");
    home.write("data/assistants/shop/knowledge/a.md", DELIVERY);
    let server = home.serve().await;
    fs::remove_dir_all(home.path("data/assistants")).unwrap();
    until(async || home.log().contains("gone or empty")).await;
    assert!(knows_delivery(&server).await && !server.get("/api/assistants").await.to_string().contains("clinic"));
    assert!(
        home.run(&["assistants"], "")
            .unwrap_err()
            .contains("assistants are gone")
    );
}

#[tokio::test]
async fn the_caps_on_attachments_hold_for_many_at_once_and_for_one_too_large() {
    let home = shop();
    let server = home.serve().await;
    let documents = format!("{}/documents", server.chat("shop").await);
    let names: Vec<_> = (0..27).map(|number| format!("{number}.txt")).collect();
    let uploads = join_all(
        names
            .iter()
            .map(|name| server.upload(&documents, name, format!("Это файл {name}."))),
    )
    .await;
    assert_eq!(uploads.iter().filter(|(status, _)| *status == 200).count(), 20);
    assert_eq!(server.get(&documents).await["documents"].as_array().unwrap().len(), 20);
    assert_eq!(
        server
            .upload("/api/assistants/shop/documents", "a.txt", vec![b'a'; 105 << 20])
            .await
            .0,
        413
    );
}

#[tokio::test]
async fn a_page_from_the_model_hub_is_not_cached_as_the_model() {
    let hub = Loopback::start(|_| Script::raw(200, "text/html", vec![b"<html>Sign in</html>".to_vec()])).await;
    let home = shop().with("SUFLER_EMBEDDINGS", "on").with("HF_ENDPOINT", &hub.url);
    let cache = home.path("cache");
    let home = home
        .with("XDG_CACHE_HOME", cache.to_str().unwrap())
        .with("HOME", cache.to_str().unwrap());
    assert_eq!(home.serve().await.get("/readyz").await["vectors"], "unavailable");
    assert!(home.log().contains("checksum") && !hub.seen("config.json").is_empty());
    assert!(
        walkdir::WalkDir::new(cache)
            .into_iter()
            .all(|entry| entry.unwrap().file_name() != "config.json")
    );
}
