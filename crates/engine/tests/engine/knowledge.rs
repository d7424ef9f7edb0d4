//! The knowledge service: what is parsed when, and who finds what.

use async_trait::async_trait;
use parking_lot::Mutex;
use sufler_domain::{Host, Query, Reply, Skill, Turn};
use sufler_engine::{
    FolderFile,
    api::{DocumentOwner, DocumentToErase},
};

use super::*;

/// It answers with the names of the files that have the message's words.
struct Finder;

#[async_trait]
impl Skill for Finder {
    fn name(&self) -> &'static str {
        "finder"
    }

    fn reads_files(&self) -> bool {
        true
    }

    async fn reply(&self, turn: &Turn, host: &dyn Host) -> Result<Reply> {
        let hits = host
            .search(&Query {
                limit: 100,
                ..sufler_search::plain_query(&turn.text)
            })
            .await;
        let mut names: Vec<_> = hits.iter().map(|hit| hit.passage.citation.document.as_str()).collect();
        names.sort_unstable();
        Ok(Reply::text(format!("[{}]", names.join(" "))))
    }
}

/// An engine with the one assistant `shop`, and the names of the files that it has parsed.
struct Shop {
    stage: Stage,
    parsed: Arc<Mutex<Vec<String>>>,
}

const FILES: [(&str, &str); 2] = [
    ("delivery.md", "Доставка за два дня."),
    ("garage.md", "Гараж во дворе."),
];

fn config(files: &[(&str, &str)]) -> AssistantConfig {
    let folder_files = files
        .iter()
        .map(|(name, text)| FolderFile::in_memory(name, text).into())
        .collect();
    AssistantConfig {
        folder_files,
        ..AssistantConfig::new("shop", Finder)
    }
}

fn own_files() -> DocumentOwner {
    DocumentOwner::Assistant("shop".into())
}

impl Shop {
    async fn new() -> Self {
        Self::start(tempfile::tempdir().unwrap().into(), &FILES).await
    }

    /// Starts another process on the same database.
    async fn beside(&self, files: &[(&str, &str)]) -> Self {
        Self::start(self.stage.folder.clone(), files).await
    }

    async fn start(folder: Arc<TempDir>, files: &[(&str, &str)]) -> Self {
        let store = Store::open(folder.path(), IfMissing::Create).unwrap();
        let parsed = Arc::new(Mutex::new(Vec::new()));
        let log = parsed.clone();
        let reader = Arc::new(move |name: &str, bytes: &[u8], _| {
            log.lock().push(name.to_owned());
            sufler_ingest::read(name, bytes)
        });
        let services = Services::start(Setup {
            reader,
            ..Setup::new(store.clone(), vec![config(files)])
        })
        .await
        .unwrap();
        Self {
            stage: Stage {
                services,
                store,
                folder,
            },
            parsed,
        }
    }

    fn take_parsed(&self) -> String {
        let mut names = std::mem::take(&mut *self.parsed.lock());
        names.sort();
        names.join(" ")
    }

    async fn upload(&self, owner: &DocumentOwner, name: &str, text: &str) {
        self.stage
            .services
            .documents
            .upload(&Caller::Owner, owner, name, text.into())
            .await
            .unwrap();
    }

    async fn find(&self, words: &str) -> String {
        self.stage
            .say(&self.stage.chat("shop").await, words)
            .await
            .answer()
            .into()
    }

    fn cached_outlines(&self) -> u8 {
        self.stage
            .database()
            .query_row("SELECT count(*) FROM outlines", [], |row| row.get(0))
            .unwrap()
    }
}

#[tokio::test]
async fn a_restart_parses_only_the_files_whose_content_is_new() {
    let shop = Shop::new().await;
    assert_eq!(shop.take_parsed(), "delivery.md garage.md");
    shop.upload(&own_files(), "pay.md", "Оплата картой.").await;
    assert_eq!(shop.take_parsed(), "pay.md");

    let unchanged = shop.beside(&FILES).await;
    assert_eq!(unchanged.take_parsed(), "");
    assert_eq!(unchanged.find("доставка оплата").await, "[delivery.md pay.md]");

    let edited = shop
        .beside(&[("delivery.md", "Самовывоз со склада."), ("renamed.md", FILES[1].1)])
        .await;
    assert_eq!(edited.take_parsed(), "delivery.md");
    assert_eq!(edited.find("самовывоз гараж").await, "[delivery.md renamed.md]");
    assert_eq!(edited.cached_outlines(), 2, "the outline of the old name is dropped");
}

#[tokio::test]
async fn outlines_of_an_older_reader_are_made_again_and_only_once() {
    let shop = Shop::new().await;
    shop.upload(&own_files(), "pay.md", "Оплата картой.").await;
    for table in ["outlines", "uploads"] {
        let outdate = format!("UPDATE {table} SET outline = json_set(outline, '$.readers_version', 0)");
        shop.stage.database().execute(&outdate, []).unwrap();
    }
    assert_eq!(shop.beside(&FILES).await.take_parsed(), "delivery.md garage.md pay.md");
    assert_eq!(shop.beside(&FILES).await.take_parsed(), "");
}

#[tokio::test]
async fn uploads_replacements_and_removals_are_seen_at_once_here_and_by_another_process() {
    let shop = Shop::new().await;
    let other = shop.beside(&FILES).await;
    // This many uploads make merges run while more arrive.
    for number in 10..40 {
        shop.upload(&own_files(), &format!("{number}.md"), &format!("Артикул {number}."))
            .await;
        assert_eq!(shop.find(&number.to_string()).await, format!("[{number}.md]"));
    }
    shop.upload(&own_files(), "10.md", "Ремонт год.").await;
    shop.upload(&own_files(), "delivery.md", "Ремонт месяц.").await;
    let documents = &shop.stage.services.documents;
    for name in ["11.md", "garage.md"] {
        let id = documents.named(&Caller::Owner, "shop", name).await.unwrap().id;
        documents.remove(&Caller::Owner, &own_files(), &id).await.unwrap();
    }
    for process in [&shop, &other] {
        assert_eq!(process.find("11 12 39 доставка гараж").await, "[12.md 39.md]");
        assert_eq!(process.find("ремонт").await, "[10.md delivery.md]");
    }
    assert_eq!(other.take_parsed(), "");
}

#[tokio::test]
async fn an_attachment_is_found_beside_the_assistants_files_and_in_its_own_chat_alone() {
    let shop = Shop::new().await;
    let mut chats = Vec::new();
    for number in 0..12 {
        let chat = shop.stage.chat("shop").await;
        shop.upload(
            &DocumentOwner::Chat(chat.clone()),
            &format!("own-{number}.md"),
            "Доставка бесплатная.",
        )
        .await;
        chats.push(chat);
    }
    shop.upload(&own_files(), "later.md", "Доставка по выходным.").await;
    shop.take_parsed();
    for (number, chat) in chats.iter().enumerate() {
        assert_eq!(
            shop.stage.say(chat, "доставка").await.answer(),
            format!("[delivery.md later.md own-{number}.md]")
        );
    }
    assert_eq!(shop.find("доставка").await, "[delivery.md later.md]");
    assert_eq!(shop.take_parsed(), "");
}

#[tokio::test]
async fn an_erased_file_that_stays_in_the_folder_never_returns_to_the_cache() {
    let shop = Shop::new().await;
    let request = DocumentToErase {
        document: "garage.md".into(),
    };
    let erased = shop
        .stage
        .services
        .erasures
        .erase_document(&Caller::Owner, "shop", request)
        .await
        .unwrap();
    assert!(!erased.complete);
    shop.stage.services.lifecycle.install(config(&FILES)).await.unwrap();
    let restarted = shop.beside(&FILES).await;
    assert_eq!((restarted.take_parsed().as_str(), restarted.cached_outlines()), ("", 1));
    assert_eq!(restarted.find("гараж").await, "[]");
}

#[tokio::test]
async fn a_removed_file_stays_out_whether_it_breaks_before_or_after() {
    let broken = [FILES[0], ("garage.md", "")];
    for (before, after) in [(FILES, broken), (broken, FILES)] {
        let shop = Shop::new().await;
        let services = &shop.stage.services;
        services.lifecycle.install(config(&before)).await.unwrap();
        let id = services
            .documents
            .named(&Caller::Owner, "shop", "garage.md")
            .await
            .unwrap()
            .id;
        services
            .documents
            .remove(&Caller::Owner, &own_files(), &id)
            .await
            .unwrap();
        assert_eq!(shop.find("гараж").await, "[]");
        services.lifecycle.install(config(&after)).await.unwrap();
        assert_eq!(shop.find("гараж").await, "[]");
    }
}

#[tokio::test]
async fn erasing_a_file_that_is_gone_and_was_never_quoted_leaves_no_trace_of_it() {
    let shop = Shop::new().await;
    let is_on_disk = || {
        let files = ["sufler.db", "sufler.db-wal"].map(|name| std::fs::read(shop.stage.folder.path().join(name)));
        files
            .into_iter()
            .flatten()
            .any(|bytes| String::from_utf8_lossy(&bytes).contains("во дворе"))
    };
    assert!(is_on_disk());
    let services = &shop.stage.services;
    services.lifecycle.install(config(&FILES[..1])).await.unwrap();
    let request = DocumentToErase {
        document: "garage.md".into(),
    };
    let refusal = services
        .erasures
        .erase_document(&Caller::Owner, "shop", request)
        .await
        .unwrap_err();
    assert_eq!(refusal.message.reason, "document_to_erase_not_found");
    assert!(!is_on_disk());
}

#[tokio::test]
async fn the_outlines_of_a_deleted_assistant_are_dropped() {
    let shop = Shop::new().await;
    let copy = "INSERT INTO outlines SELECT 'old' || document_id, 'old', content_key, outline FROM outlines";
    shop.stage.database().execute(copy, []).unwrap();
    let lifecycle = &shop.stage.services.lifecycle;
    lifecycle.forget_deleted_assistants().await.unwrap();
    assert_eq!(shop.cached_outlines(), 2);
    lifecycle.retire("shop").await.unwrap();
    assert_eq!(shop.cached_outlines(), 0);
}

#[tokio::test]
async fn a_file_that_breaks_keeps_its_last_good_text_and_says_so_in_both_languages() {
    let shop = Shop::new().await;
    let services = &shop.stage.services;
    services
        .lifecycle
        .install(config(&[FILES[0], ("garage.md", "")]))
        .await
        .unwrap();
    assert_eq!(shop.find("гараж").await, "[garage.md]");
    let problem = json!(services.assistants.list(&Caller::Owner).unwrap().assistants[0].problem);
    assert_eq!(
        (&problem["file"], &problem["reason"]),
        (&json!("garage.md"), &json!("file_empty"))
    );
    assert_eq!(
        problem["message"],
        "garage.md is empty. Copy it again. Its last good version is in use."
    );
    assert!(problem["translations"]["ru"].as_str().unwrap().contains("Файл пустой"));

    services.lifecycle.install(config(&FILES)).await.unwrap();
    assert!(
        services.assistants.list(&Caller::Owner).unwrap().assistants[0]
            .problem
            .is_none()
    );
}
