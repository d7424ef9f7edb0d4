//! SQLite's connections: one writer on a thread of its own, which commits waiting writes together, and a few readers.

mod driver;
pub(crate) mod files;
mod functions;

use std::{
    fmt, iter,
    path::{Path, PathBuf},
    sync::{Arc, mpsc},
    thread,
    time::Duration,
};

use jiff::Timestamp;
use parking_lot::Mutex;
use rusqlite::{Connection, TransactionBehavior, config::DbConfig};
use sufler_domain::{Error, ErrorCode, Result, message};
use tokio::sync::{Semaphore, oneshot};

pub(crate) use self::driver::SqliteDriver;
use crate::{
    Db, Durability, IfMissing,
    store::{Work, run_catching_panics},
};

pub(crate) const FILE: &str = "sufler.db";
/// How the name of a copy made before a migration starts.
pub(crate) const COPY_PREFIX: &str = "sufler-format-";
const READERS: usize = 4;
const MAX_WRITES_PER_COMMIT: usize = 64;
/// How long to wait for another process's transaction.
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);

pub(crate) struct Sqlite {
    pub(crate) file: PathBuf,
    writes: mpsc::Sender<Write>,
    idle_readers: Mutex<Vec<Connection>>,
    read_permits: Arc<Semaphore>,
}

struct Write {
    durability: Durability,
    /// Does the work, and returns how to answer once it is known whether the commit succeeded.
    work: Box<dyn FnOnce(&Db<'_>) -> Acknowledge + Send>,
}

type Acknowledge = Box<dyn FnOnce(Result<()>)>;

impl Sqlite {
    pub(crate) fn in_folder(folder: &Path, if_missing: IfMissing) -> Result<Self> {
        let file = folder.join(FILE);
        if if_missing == IfMissing::Fail && !file.is_file() {
            return Err(ErrorCode::NotFound.with(message!(
                "database_not_in_folder",
                folder = folder.display().to_string()
            )));
        }
        files::create_folder(folder)?;
        // SQLite gives its other files the same permissions. If this fails, the file exists or opening it will say why.
        files::create_private(&file).ok();
        let mut writer = connect(&file)?;
        writer
            .execute_batch("PRAGMA journal_mode = WAL; PRAGMA foreign_keys = ON")
            .map_err(failed)?;
        migrate_if_outdated(&mut writer, folder)?;

        let (writes, queue) = mpsc::channel();
        thread::Builder::new()
            .name("store".into())
            .spawn(move || serve_writes(&writer, &queue))
            .map_err(failed)?;
        Ok(Self {
            file,
            writes,
            idle_readers: Mutex::default(),
            read_permits: Arc::new(Semaphore::new(READERS)),
        })
    }

    pub(crate) fn folder(&self) -> &Path {
        self.file.parent().unwrap_or(&self.file)
    }

    pub(crate) async fn read<T: Send + 'static>(self: &Arc<Self>, work: impl Work<T>) -> Result<T> {
        let permit = self
            .read_permits
            .clone()
            .acquire_owned()
            .await
            .map_err(Error::internal)?;
        let sqlite = self.clone();
        let task = tokio::task::spawn_blocking(move || {
            let result = sqlite.read_blocking(work);
            drop(permit);
            result
        });
        task.await.map_err(Error::internal)?
    }

    fn read_blocking<T>(&self, work: impl Work<T>) -> Result<T> {
        let idle_reader = self.idle_readers.lock().pop();
        let connection = match idle_reader {
            Some(connection) => connection,
            None => connect(&self.file)?,
        };
        let driver = SqliteDriver(&connection);
        let db = Db(&driver);
        db.execute("BEGIN", &[])?;
        let result = work(&db);
        if db.execute("ROLLBACK", &[]).is_ok() {
            self.idle_readers.lock().push(connection);
        }
        result
    }

    pub(crate) async fn write<T: Send + 'static>(&self, durability: Durability, work: impl Work<T>) -> Result<T> {
        let (answer, answered) = oneshot::channel();
        let work = Box::new(move |db: &Db<'_>| -> Acknowledge {
            let result = in_savepoint(db, work);
            Box::new(move |committed: Result<()>| {
                // The caller may have stopped waiting.
                answer.send((result, committed)).ok();
            })
        });
        if self.writes.send(Write { durability, work }).is_err() {
            return Err(ErrorCode::Storage.with(message!("sqlite_writer_stopped")));
        }
        let Ok((result, committed)) = answered.await else {
            return Err(ErrorCode::Storage.with(message!("sqlite_locked_or_full")));
        };
        let value = result?;
        committed?;
        Ok(value)
    }

    /// Rewrites the database's file, and empties its log.
    pub(crate) async fn compact(&self) -> Result<()> {
        let file = self.file.clone();
        tokio::task::spawn_blocking(move || vacuum(&file))
            .await
            .map_err(Error::internal)?
    }
}

pub(crate) fn failed(cause: impl fmt::Display) -> Error {
    ErrorCode::Storage.with(message!("sqlite_failed", cause = cause.to_string()))
}

pub(crate) fn connect(file: &Path) -> Result<Connection> {
    let connection = Connection::open(file).map_err(failed)?;
    connection.busy_timeout(BUSY_TIMEOUT).map_err(failed)?;
    // Without this, a statement with a bound `LIMIT` is compiled again each time that it runs.
    connection
        .set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)
        .map_err(failed)?;
    functions::register(&connection).map_err(failed)?;
    connection.set_prepared_statement_cache_capacity(128);
    Ok(connection)
}

fn migrate_if_outdated(connection: &mut Connection, folder: &Path) -> Result<()> {
    let outdated_format = Db(&SqliteDriver(connection)).outdated_format()?;
    let Some(format) = outdated_format else { return Ok(()) };
    if format > 0 {
        // The copy leaves the earlier version a database that it can still open.
        let copy = format!("{COPY_PREFIX}{format}-{}.db", Timestamp::now().as_millisecond());
        files::copy(connection, &folder.join(copy))?;
    }
    let transaction = connection
        .transaction_with_behavior(TransactionBehavior::Immediate)
        .map_err(failed)?;
    Db(&SqliteDriver(&transaction)).migrate()?;
    transaction.commit().map_err(failed)
}

fn vacuum(file: &Path) -> Result<()> {
    let connection = connect(file)?;
    connection.execute_batch("VACUUM").map_err(failed)?;
    let is_busy: bool = connection
        .query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))
        .map_err(failed)?;
    if is_busy {
        return Err(ErrorCode::Storage.with(message!("sqlite_log_in_use")));
    }
    Ok(())
}

fn serve_writes(connection: &Connection, queue: &mpsc::Receiver<Write>) {
    while let Ok(first) = queue.recv() {
        let batch = iter::once(first)
            .chain(queue.try_iter())
            .take(MAX_WRITES_PER_COMMIT)
            .collect();
        commit_together(connection, batch);
    }
}

/// A write that can't be run is dropped with no acknowledgement, which its caller takes for a failure.
fn commit_together(connection: &Connection, batch: Vec<Write>) {
    let driver = SqliteDriver(connection);
    let db = Db(&driver);
    let must_reach_disk = batch.iter().any(|write| write.durability == Durability::PowerLoss);
    let begin = if must_reach_disk {
        "PRAGMA synchronous = FULL; BEGIN IMMEDIATE"
    } else {
        "PRAGMA synchronous = NORMAL; BEGIN IMMEDIATE"
    };
    let begun = db.0.script(begin);

    let mut acknowledgements = Vec::with_capacity(batch.len());
    for write in batch {
        // SQLite ends the transaction itself on some errors, and the writes after that must not run outside it.
        if connection.is_autocommit() {
            break;
        }
        acknowledgements.push((write.work)(&db));
    }

    let committed = begun.and_then(|()| commit(&db));
    if !connection.is_autocommit() {
        db.execute("ROLLBACK", &[]).ok();
    }
    for acknowledge in acknowledgements {
        acknowledge(committed.clone());
    }
}

fn commit(db: &Db<'_>) -> Result<()> {
    db.execute("COMMIT", &[])?;
    Ok(())
}

fn in_savepoint<T>(db: &Db<'_>, work: impl Work<T>) -> Result<T> {
    db.execute("SAVEPOINT work", &[])?;
    match run_catching_panics(db, work) {
        Ok(value) => {
            db.execute("RELEASE work", &[])?;
            Ok(value)
        }
        Err(error) => {
            // The work's own error is the one to tell, whatever happens to the rollback.
            if db.execute("ROLLBACK TO work", &[]).is_ok() {
                db.execute("RELEASE work", &[]).ok();
            }
            Err(error)
        }
    }
}
