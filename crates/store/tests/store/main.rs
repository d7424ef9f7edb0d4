//! One suite for both databases.
#![cfg(test)]

mod chats;
mod datasets;
mod documents;
mod processes;
mod records;

use jiff::Timestamp;
use serde_json::json;
use sufler_domain::{Digest, ErrorCode, MessageId, Purpose, Result, Role, RunId, WorkerId, sql::Dataset};
use sufler_store::{
    Channel, Chat, ChatFilter, Db, Durability, Generation, IfMissing, Run, Status, Store, Variant, VariantKind,
};
use sufler_testkit::{ScratchDatabase, on_both_databases};
use tempfile::TempDir;

/// A stand-in for the dataset that every database has, because migrations 3 and 7 made its tables.
const BARS: Dataset = Dataset {
    name: "bars",
    tables: &["series", "bars", "rollups", "calendar"],
    migrations: &[],
};

/// An empty database, and a process's way into it.
struct Scratch {
    store: Store,
    folder: TempDir,
    postgres: Option<ScratchDatabase>,
}

impl Scratch {
    async fn new(postgres: Option<ScratchDatabase>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let store = open(&folder, postgres.as_ref()).await.unwrap();
        Self {
            store,
            folder,
            postgres,
        }
    }

    /// Makes another empty database of the same kind.
    async fn another(&self) -> Self {
        Self::new(self.postgres.as_ref().map(|_| ScratchDatabase::create())).await
    }

    /// Opens the database as another process would.
    async fn open_again(&self) -> Result<Store> {
        open(&self.folder, self.postgres.as_ref()).await
    }

    async fn write<T: Send + 'static>(&self, work: impl FnOnce(&Db<'_>) -> Result<T> + Send + 'static) -> T {
        self.store.write(Durability::Crash, work).await.unwrap()
    }
}

async fn open(folder: &TempDir, postgres: Option<&ScratchDatabase>) -> Result<Store> {
    let store = match postgres {
        Some(postgres) => Store::connect(&postgres.url, IfMissing::Create).await?,
        None => Store::open(folder.path(), IfMissing::Create)?,
    };
    store.with_datasets(vec![BARS]).await
}

fn everything() -> ChatFilter {
    ChatFilter {
        limit: 100,
        ..ChatFilter::default()
    }
}

fn new_chat(db: &Db<'_>) -> Result<Chat> {
    db.create_chat("shop", Channel::Api, None)
}

fn say(db: &Db<'_>, chat: &Chat, text: &str) -> Result<Variant> {
    let variant = Variant::new(MessageId::generate(), VariantKind::Original, text);
    db.append_message(&chat.active_branch_id, Role::User, &variant)?;
    Ok(variant)
}

fn open_run(db: &Db<'_>, chat: &Chat, worker_id: WorkerId) -> Result<Run> {
    let run = Run {
        id: RunId::generate(),
        assistant: chat.assistant.clone(),
        chat_id: Some(chat.id.clone()),
        branch_id: Some(chat.active_branch_id.clone()),
        variant_id: None,
        request_id: Some("first".into()),
        request_digest: None,
        selected: Vec::new(),
        profile: json!({}),
        worker_id,
        status: Status::Running,
        error: None,
        steps: Vec::new(),
        started_at: Timestamp::now(),
        finished_at: None,
    };
    db.open_run(&run)?;
    Ok(run)
}

/// Logs a prompt that is rebuilt from this text.
fn log_prompt(db: &Db<'_>, run: &Run, text: &str) -> Result<Digest> {
    let digest = Digest::of(text);
    db.pin_revision(&digest, text)?;
    db.log_generation(&Generation {
        run_id: run.id.clone(),
        ordinal: 0,
        task: "answer".into(),
        purpose: Purpose::Reply,
        model: Some("test".into()),
        recipe: json!({"template": digest}).to_string(),
        prompt_hash: digest.clone(),
        result: None,
    })?;
    Ok(digest)
}
