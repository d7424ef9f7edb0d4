//! Connections: one writer on a thread of its own, which commits waiting writes together, and a few readers.

use std::{
    fs, iter,
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use parking_lot::Mutex;
use rusqlite::Connection;
use sufler_domain::{Error, ErrorCode, Result};
use tokio::sync::{Semaphore, oneshot};

use crate::{
    Db,
    backup::private_file,
    db::storage,
    migrate::{copy_if_outdated, migrate},
};

pub(crate) const FILE: &str = "sufler.db";
const READERS: usize = 4;
const MOST_WRITES_A_COMMIT: usize = 64;
/// How long to wait for another process's transaction.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

/// What a write has survived by the time it returns.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Durability {
    /// The death of the process. Any later `PowerLoss` write carries it to the disk.
    Crash,
    PowerLoss,
}

#[derive(Clone)]
pub struct Store {
    folder: PathBuf,
    writes: mpsc::Sender<Write>,
    idle_readers: Arc<Mutex<Vec<Connection>>>,
    reading: Arc<Semaphore>,
}

struct Write {
    durability: Durability,
    /// Does the work, and returns how to answer once the commit's fate is known.
    work: Box<dyn FnOnce(&Connection) -> Acknowledge + Send>,
}

type Acknowledge = Box<dyn FnOnce(Result<()>)>;

impl Store {
    /// Opens the database in `folder`, creating both if need be.
    pub fn open(folder: &Path) -> Result<Self> {
        create_folder(folder)?;
        // SQLite gives its other files the same permissions. If this fails, the file exists or opening it will say why.
        private_file(&folder.join(FILE)).ok();
        let mut writer = connect(folder)?;
        writer.execute_batch("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON").map_err(storage)?;
        copy_if_outdated(&writer, folder)?;
        migrate(&mut writer)?;

        let (writes, queue) = mpsc::channel();
        thread::Builder::new().name("store".into()).spawn(move || write_all(&writer, &queue)).map_err(storage)?;
        Ok(Self {
            folder: folder.to_owned(),
            writes,
            idle_readers: Arc::default(),
            reading: Semaphore::new(READERS).into(),
        })
    }

    /// For commands that inspect: an empty database made by a mistyped path would pass any check.
    pub fn open_existing(folder: &Path) -> Result<Self> {
        if !folder.join(FILE).is_file() {
            let folder = folder.display();
            return Err(
                ErrorCode::NotFound.with(format!("There is no database in {folder}. Name its folder with --data."))
            );
        }
        Self::open(folder)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Runs `work` on one consistent snapshot.
    pub async fn read<T: Send + 'static>(&self, work: impl FnOnce(&Db<'_>) -> Result<T> + Send + 'static) -> Result<T> {
        let permit = self.reading.clone().acquire_owned().await.map_err(Error::internal)?;
        let (idle, folder) = (self.idle_readers.clone(), self.folder.clone());
        let task = tokio::task::spawn_blocking(move || {
            let _permit = permit;
            let pooled = idle.lock().pop();
            let mut connection = pooled.map_or_else(|| connect(&folder), Ok)?;
            let result = work(&Db(&*connection.transaction().map_err(storage)?));
            idle.lock().push(connection);
            result
        });
        task.await.map_err(Error::internal)?
    }

    /// Runs `work` atomically: if it fails, nothing of it stays. It goes ahead even if the caller stops waiting.
    pub async fn write<T: Send + 'static>(
        &self,
        durability: Durability,
        work: impl FnOnce(&Db<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (answer, answered) = oneshot::channel();
        let work = Box::new(move |connection: &Connection| -> Acknowledge {
            let result = in_savepoint(&Db(connection), work);
            Box::new(move |committed| drop(answer.send(result.and_then(|value| committed.map(|()| value)))))
        });
        self.writes.send(Write { durability, work }).map_err(|_| storage("its writer has stopped"))?;
        answered.await.map_err(|_| storage("it is locked by another process, or the disk is full"))?
    }
}

pub(crate) fn create_folder(folder: &Path) -> Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder).map_err(|error| {
        ErrorCode::Storage.with(format!("Can't create {}: {error}. Choose another with --data.", folder.display()))
    })
}

pub(crate) fn connect(folder: &Path) -> Result<Connection> {
    let connection = Connection::open(folder.join(FILE)).map_err(storage)?;
    connection.busy_timeout(BUSY_TIMEOUT).map_err(storage)?;
    crate::aggregates::register(&connection).map_err(storage)?;
    connection.set_prepared_statement_cache_capacity(64);
    Ok(connection)
}

fn write_all(connection: &Connection, queue: &mpsc::Receiver<Write>) {
    while let Ok(first) = queue.recv() {
        let batch: Vec<_> = iter::once(first).chain(queue.try_iter()).take(MOST_WRITES_A_COMMIT).collect();
        let begin = match batch.iter().any(|write| write.durability == Durability::PowerLoss) {
            true => "PRAGMA synchronous = FULL; BEGIN IMMEDIATE",
            false => "PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE",
        };
        let begun = connection.execute_batch(begin).map_err(storage);
        // SQLite ends the transaction itself on some errors; the writes after that must not run outside it.
        let open = batch.into_iter().take_while(|_| !connection.is_autocommit());
        let acknowledgements: Vec<_> = open.map(|write| (write.work)(connection)).collect();
        let committed = begun.and_then(|()| Db(connection).execute("COMMIT", &[]).map(drop));
        if !connection.is_autocommit() {
            connection.execute_batch("ROLLBACK").ok();
        }
        for acknowledge in acknowledgements {
            acknowledge(committed.clone());
        }
    }
}

fn in_savepoint<T>(db: &Db<'_>, work: impl FnOnce(&Db<'_>) -> Result<T>) -> Result<T> {
    db.execute("SAVEPOINT work", &[])?;
    let result =
        catch_unwind(AssertUnwindSafe(|| work(db))).unwrap_or_else(|_| Err(Error::internal("a write panicked")));
    let undone = if result.is_err() { db.execute("ROLLBACK TO work", &[]) } else { Ok(0) };
    let released = undone.and_then(|_| db.execute("RELEASE work", &[]));
    result.and_then(|value| released.map(|_| value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_failed_write_leaves_nothing_and_spares_its_neighbours() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path()).unwrap();
        let create = |assistant: &'static str, fail: bool| {
            store.write(Durability::PowerLoss, move |db| {
                db.create_chat(assistant, crate::Channel::Api, None)?;
                if fail { Err(Error::internal("on purpose")) } else { Ok(()) }
            })
        };
        let (first, second, third) = tokio::join!(create("a", false), create("b", true), create("c", false));
        assert!(first.is_ok() && second.is_err() && third.is_ok());
        let chats = store.read(|db| db.chats(&crate::Filter { limit: 10, ..Default::default() })).await.unwrap();
        let mut assistants: Vec<_> = chats.into_iter().map(|chat| chat.assistant).collect();
        assistants.sort();
        assert_eq!(assistants, ["a", "c"]);
    }
}
