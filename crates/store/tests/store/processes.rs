//! Several processes on one database, and moving between databases.

use sufler_store::Errand;
use tokio::task::JoinSet;

use super::*;

on_both_databases!(
    writes_to_one_chat_from_two_processes_take_turns,
    a_lease_passes_on_when_its_holder_goes,
    a_backup_restores_and_migrates_into_an_empty_database_alone,
);

async fn writes_to_one_chat_from_two_processes_take_turns(postgres: Option<ScratchDatabase>) {
    let scratch = Scratch::new(postgres).await;
    let (stores, chat) = ([scratch.store.clone(), scratch.open_again().await.unwrap()], scratch.write(new_chat).await);
    let mut writes = JoinSet::new();
    for store in stores.into_iter().cycle().take(40) {
        let id = chat.id.clone();
        let lengthen = move |db: &Db<'_>| {
            let mut chat = db.chat(&id)?;
            chat.title.push('.');
            say(db, &chat, "ещё").and_then(|_| db.save_chat(&mut chat))
        };
        writes.spawn(async move { store.write(Durability::Crash, lengthen).await.unwrap() });
    }
    writes.join_all().await;
    let lengths =
        move |db: &Db<'_>| Ok((db.chat(&chat.id)?.title.len(), db.timeline(&chat.active_branch_id, 99, 99)?.len()));
    assert_eq!(scratch.store.read(lengths).await, Ok((40, 40)));
}

async fn a_lease_passes_on_when_its_holder_goes(postgres: Option<ScratchDatabase>) {
    let (scratch, worker) = (Scratch::new(postgres).await, WorkerId::generate());
    let other = scratch.open_again().await.unwrap();
    let mut first = scratch.store.lease(worker.as_str()).unwrap();
    first.gained().await.unwrap();
    let mut second = other.lease(worker.as_str()).unwrap();
    let abandon =
        |db: &Db<'_>| open_run(db, &new_chat(db)?, worker).and(open_run(db, &new_chat(db)?, WorkerId::generate()));
    let orphan = scratch.write(abandon).await.id;
    assert_eq!(other.read(|db| db.orphans()).await.unwrap(), [orphan]);

    assert!(tokio::time::timeout(std::time::Duration::from_secs(1), second.gained()).await.is_err());
    drop(first);
    second.gained().await.unwrap();
}

async fn a_backup_restores_and_migrates_into_an_empty_database_alone(postgres: Option<ScratchDatabase>) {
    let target = Scratch::new(postgres.as_ref().map(|_| ScratchDatabase::create())).await;
    let (source, folder) = (Scratch::new(postgres).await, tempfile::tempdir().unwrap());
    let post = |db: &Db<'_>| db.post("shop", None, &Errand::Webhook(json!("ноль\0")));
    let said = source.write(move |db| post(db).and(say(db, &new_chat(db)?, "ноль\0"))).await;

    let file = folder.path().join("backup.db");
    source.store.back_up(&file).await.unwrap();
    let restored = Store::restore(&file, &folder.path().join("restored")).unwrap();
    assert_eq!(restored.migrate_to(&target.store).await, Ok(6));
    assert!(restored.migrate_to(&target.store).await.unwrap_err().message.contains("has data already"));
    let go_on = move |db: &Db<'_>| post(db).and(Ok((db.prompt_text(&said.id)?, db.waiting_letters()?)));
    assert_eq!(target.write(go_on).await, (Some("ноль\0".into()), 2));
}

#[tokio::test]
#[ignore = "needs PostgreSQL with pgvector: see docs/postgres.md"]
async fn on_postgres_cut_connections_are_made_again_and_a_newer_format_is_refused() {
    let scratch = Scratch::new(Some(ScratchDatabase::create())).await;
    let (postgres, mut lease) = (scratch.postgres.as_ref().unwrap(), scratch.store.lease("channels").unwrap());
    lease.gained().await.unwrap();
    let chat = scratch.write(new_chat).await;
    postgres.cut_connections();
    scratch.write(move |db| say(db, &chat, "снова")).await;
    while !scratch.store.read(|db| db.is_leased("channels")).await.unwrap() {
        tokio::time::sleep(std::time::Duration::from_millis(50)).await;
    }

    postgres.run("UPDATE sufler_format SET version = 999");
    assert!(scratch.open_again().await.err().unwrap().message.contains("Upgrade Sufler"));
}
