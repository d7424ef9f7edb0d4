//! Skills' own tables.

use std::{sync::mpsc, time::Duration};

use sufler_domain::sql::Migration;
use tokio::{sync::oneshot, time::timeout};

use super::*;

on_both_databases!(
    a_dataset_has_each_migration_once_and_a_newer_one_is_refused,
    current_datasets_wait_for_no_write,
    a_backup_and_a_move_carry_a_dataset,
    a_move_refuses_to_leave_a_dataset_behind,
    a_skill_waits_for_a_lease_until_its_holder_drops_it,
);

const CREATE_TOYS: Migration = Migration {
    sqlite: "CREATE TABLE toys (name TEXT PRIMARY KEY)",
    postgres: r#"CREATE TABLE toys (name TEXT COLLATE "C" PRIMARY KEY)"#,
};
const ADD_PRICE: Migration = Migration {
    sqlite: "ALTER TABLE toys ADD COLUMN price REAL NOT NULL DEFAULT 2.5",
    postgres: "ALTER TABLE toys ADD COLUMN price DOUBLE PRECISION NOT NULL DEFAULT 2.5",
};
const OLD_TOYS: Dataset = Dataset {
    name: "toys",
    tables: &["toys"],
    migrations: &[CREATE_TOYS],
};
const TOYS: Dataset = Dataset {
    name: "toys",
    tables: &["toys"],
    migrations: &[CREATE_TOYS, ADD_PRICE],
};

async fn open_with(scratch: &Scratch, dataset: Dataset) -> Result<Store> {
    scratch.open_again().await?.with_datasets(vec![BARS, dataset]).await
}

async fn add_ball(store: &Store) {
    let database = store.database();
    let insert = "INSERT INTO toys (name) VALUES ('мяч')";
    database
        .write(Durability::Crash, move |transaction| transaction.execute(insert, &[]))
        .await
        .unwrap();
}

async fn price_of_ball(store: &Store) -> Option<f64> {
    let database = store.database();
    let select = "SELECT price FROM toys WHERE name = 'мяч'";
    database
        .read(move |transaction| transaction.one(select, &[], |row| row.take::<f64>()))
        .await
        .unwrap()
}

async fn a_dataset_has_each_migration_once_and_a_newer_one_is_refused(postgres: Option<ScratchDatabase>) {
    let scratch = Scratch::new(postgres).await;
    add_ball(&open_with(&scratch, OLD_TOYS).await.unwrap()).await;
    // Either migration would fail if it ran a second time.
    open_with(&scratch, OLD_TOYS).await.unwrap();
    open_with(&scratch, TOYS).await.unwrap();
    let store = open_with(&scratch, TOYS).await.unwrap();
    assert_eq!(price_of_ball(&store).await, Some(2.5));

    let refusal = open_with(&scratch, OLD_TOYS).await.err().unwrap();
    assert_eq!(refusal.message.reason, "dataset_too_new");
}

async fn current_datasets_wait_for_no_write(postgres: Option<ScratchDatabase>) {
    let scratch = Scratch::new(postgres).await;
    let server = open_with(&scratch, TOYS).await.unwrap();
    let (report_start, started) = oneshot::channel();
    let (finish, finished) = mpsc::channel::<()>();
    let long_write = server.write_alone(move |_| {
        report_start.send(()).unwrap();
        finished.recv().ok();
        Ok(())
    });
    let open_meanwhile = async {
        started.await.unwrap();
        let opened = timeout(Duration::from_secs(20), open_with(&scratch, TOYS)).await;
        drop(finish);
        opened
    };
    let (written, opened) = tokio::join!(long_write, open_meanwhile);
    written.unwrap();
    opened.unwrap().unwrap();
}

async fn a_backup_and_a_move_carry_a_dataset(postgres: Option<ScratchDatabase>) {
    let scratch = Scratch::new(postgres).await;
    let source = open_with(&scratch, TOYS).await.unwrap();
    add_ball(&source).await;

    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("backup.db");
    source.back_up(&file).await.unwrap();
    let restored = Store::restore(&file, &folder.path().join("restored")).unwrap();
    let restored = restored.with_datasets(vec![BARS, TOYS]).await.unwrap();
    assert_eq!(price_of_ball(&restored).await, Some(2.5));

    let target = scratch.another().await;
    assert_eq!(source.migrate_to(&target.store).await, Ok(1));
    let moved = open_with(&target, TOYS).await.unwrap();
    assert_eq!(price_of_ball(&moved).await, Some(2.5));
    moved.compact().await.unwrap();
}

async fn a_move_refuses_to_leave_a_dataset_behind(postgres: Option<ScratchDatabase>) {
    let source = Scratch::new(postgres).await;
    let target = source.another().await;
    source.write(new_chat).await;
    open_with(&source, TOYS).await.unwrap();

    let refusal = source.store.migrate_to(&target.store).await.unwrap_err();
    assert_eq!(refusal.message.reason, "dataset_unknown");
    assert!(refusal.to_string().contains("`toys`"), "{refusal}");
    assert!(
        target
            .store
            .read(|db| db.chats(&everything()))
            .await
            .unwrap()
            .is_empty()
    );
}

async fn a_skill_waits_for_a_lease_until_its_holder_drops_it(postgres: Option<ScratchDatabase>) {
    let scratch = Scratch::new(postgres).await;
    let database = scratch.store.database();
    let first = database.lease("import").await.unwrap();
    assert!(timeout(Duration::from_secs(1), database.lease("import")).await.is_err());
    drop(first);
    database.lease("import").await.unwrap();
}
