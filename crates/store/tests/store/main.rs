//! One suite for both databases.
#![cfg(test)]

mod chats;
mod processes;
mod records;

use jiff::Timestamp;
use serde_json::json;
use sufler_domain::{Digest, ErrorCode, MessageId, Purpose, Result, Role, RunId, WorkerId};
use sufler_store::{
    Channel, Chat, Db, Durability, Filter, Generation, IfMissing, Run, Status, Store, Variant, VariantKind,
};
use sufler_testkit::{ScratchDatabase, on_both_databases};
use tempfile::TempDir;

/// An empty database, and a process's way into it.
struct Scratch {
    store: Store,
    folder: TempDir,
    postgres: Option<ScratchDatabase>,
}

impl Scratch {
    async fn new(postgres: Option<ScratchDatabase>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { store: open(&folder, postgres.as_ref()).await.unwrap(), folder, postgres }
    }

    /// As another process would.
    async fn open_again(&self) -> Result<Store> {
        open(&self.folder, self.postgres.as_ref()).await
    }

    async fn write<T: Send + 'static>(&self, work: impl FnOnce(&Db<'_>) -> Result<T> + Send + 'static) -> T {
        self.store.write(Durability::Crash, work).await.unwrap()
    }
}

async fn open(folder: &TempDir, postgres: Option<&ScratchDatabase>) -> Result<Store> {
    match postgres {
        Some(postgres) => Store::connect(&postgres.url, IfMissing::Create).await,
        None => Store::open(folder.path(), IfMissing::Create),
    }
}

fn everything() -> Filter {
    Filter { limit: 100, ..Filter::default() }
}

fn new_chat(db: &Db<'_>) -> Result<Chat> {
    db.create_chat("shop", Channel::Api, None)
}

fn say(db: &Db<'_>, chat: &Chat, text: &str) -> Result<Variant> {
    let variant = Variant::new(MessageId::generate(), VariantKind::Original, text);
    db.append_message(&chat.active_branch_id, Role::User, &variant).map(|_| variant)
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
    db.open_run(&run).map(|()| run)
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
