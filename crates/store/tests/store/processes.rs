//! Several processes on one database, and moving between databases.

use std::time::Duration;

use sufler_store::OutboxPayload;
use tokio::task::JoinSet;

use super::*;

on_both_databases!(
    writes_to_one_chat_from_two_processes_take_turns,
    a_lease_passes_on_when_its_holder_goes,
    a_backup_restores_and_migrates_into_an_empty_database_alone,
);

async fn writes_to_one_chat_from_two_processes_take_turns(postgres: Option<ScratchDatabase>) {
    let scratch = Scratch::new(postgres).await;
    let stores = [scratch.store.clone(), scratch.open_again().await.unwrap()];
    let chat = scratch.write(new_chat).await;
    let mut writes = JoinSet::new();
    for store in stores.into_iter().cycle().take(40) {
        let id = chat.id.clone();
        let lengthen = move |db: &Db<'_>| -> Result<()> {
            let mut chat = db.chat(&id)?;
            chat.title.push('.');
            say(db, &chat, "ещё")?;
            db.save_chat(&mut chat)
        };
        writes.spawn(async move { store.write(Durability::Crash, lengthen).await.unwrap() });
    }
    writes.join_all().await;
    let check = move |db: &Db<'_>| {
        assert_eq!(db.chat(&chat.id)?.title.len(), 40);
        assert_eq!(db.timeline(&chat.active_branch_id, 99, 99)?.len(), 40);
        Ok(())
    };
    scratch.store.read(check).await.unwrap();
}

async fn a_lease_passes_on_when_its_holder_goes(postgres: Option<ScratchDatabase>) {
    let scratch = Scratch::new(postgres).await;
    let other = scratch.open_again().await.unwrap();
    let worker = WorkerId::generate();
    let mut first = scratch.store.lease(worker.as_str()).unwrap();
    first.gained().await.unwrap();
    let mut second = other.lease(worker.as_str()).unwrap();
    let open_live_run_and_orphan = move |db: &Db<'_>| -> Result<Run> {
        open_run(db, &new_chat(db)?, worker)?;
        open_run(db, &new_chat(db)?, WorkerId::generate())
    };
    let orphan = scratch.write(open_live_run_and_orphan).await.id;
    assert_eq!(other.read(|db| db.orphans()).await.unwrap(), [orphan]);

    assert!(
        tokio::time::timeout(Duration::from_secs(1), second.gained())
            .await
            .is_err()
    );
    drop(first);
    second.gained().await.unwrap();
}

fn enqueue_webhook(db: &Db<'_>) -> Result<()> {
    db.enqueue("shop", None, &OutboxPayload::Webhook(json!("ноль\0")))
}

async fn a_backup_restores_and_migrates_into_an_empty_database_alone(postgres: Option<ScratchDatabase>) {
    let source = Scratch::new(postgres).await;
    let target = source.another().await;
    source.write(enqueue_webhook).await;
    let said = source.write(|db| say(db, &new_chat(db)?, "ноль\0")).await;

    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("backup.db");
    source.store.back_up(&file).await.unwrap();
    let restored = Store::restore(&file, &folder.path().join("restored")).unwrap();
    let restored = restored.with_datasets(vec![BARS]).await.unwrap();
    assert_eq!(restored.migrate_to(&target.store).await, Ok(6));
    let refusal = restored.migrate_to(&target.store).await.unwrap_err();
    assert!(refusal.to_string().contains("has data already"), "{refusal}");

    let go_on = move |db: &Db<'_>| {
        enqueue_webhook(db)?;
        assert_eq!(db.prompt_text(&said.id)?.as_deref(), Some("ноль\0"));
        assert_eq!(db.outbox_length()?, 2);
        Ok(())
    };
    target.write(go_on).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL with pgvector: see docs/postgres.md"]
async fn on_postgres_cut_connections_are_made_again_and_a_newer_format_is_refused() {
    let scratch = Scratch::new(Some(ScratchDatabase::create())).await;
    let postgres = scratch.postgres.as_ref().unwrap();
    let mut lease = scratch.store.lease("channels").unwrap();
    lease.gained().await.unwrap();
    let chat = scratch.write(new_chat).await;
    postgres.cut_connections();
    scratch.write(move |db| say(db, &chat, "снова")).await;
    while !scratch.store.read(|db| db.is_leased("channels")).await.unwrap() {
        tokio::time::sleep(Duration::from_millis(50)).await;
    }

    postgres.run("UPDATE sufler_format SET version = 999");
    let refusal = scratch.open_again().await.err().unwrap();
    assert!(refusal.to_string().contains("Upgrade Sufler"), "{refusal}");
}
