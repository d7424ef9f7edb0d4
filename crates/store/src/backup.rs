//! Backups. A backup is a SQLite file, whichever database it was made from.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::mpsc,
};

use rusqlite::{Connection, OpenFlags};
use sufler_domain::{Error, ErrorCode, Result, message, sql::Dataset};

use crate::{
    Db, IfMissing, Store,
    sqlite::{COPY_PREFIX, FILE, SqliteDriver, connect, failed, files},
    store::Backend,
    transfer::{self, Chunk},
};

impl Store {
    /// Copies the database as it is at one moment, though others may be writing. `file` must not exist.
    pub async fn back_up(&self, file: &Path) -> Result<()> {
        if let Backend::Sqlite(sqlite) = &self.backend {
            return files::copy(&connect(&sqlite.file)?, file);
        }
        let (sender, receiver) = transfer::channel();
        let file = file.to_owned();
        let datasets = self.datasets.clone();
        let writing = tokio::task::spawn_blocking(move || {
            files::create_whole(&file, |partial| receive_into_file(partial, &datasets, receiver))
        });
        let datasets = self.datasets.clone();
        let sent = self.read(move |db| db.send_all(&datasets, sender)).await;
        let written = writing.await.map_err(Error::internal)?;
        sent?;
        written
    }

    /// Lists the databases that Sufler has left behind in a data folder: the copies made before migrations, and the
    /// SQLite file after a move to PostgreSQL.
    pub fn earlier_copies(&self, folder: &Path) -> Vec<PathBuf> {
        let Ok(entries) = fs::read_dir(folder) else {
            return Vec::new();
        };
        let has_moved = matches!(self.backend, Backend::Postgres(_));
        let mut copies = Vec::new();
        for entry in entries.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.starts_with(COPY_PREFIX) || (has_moved && name == FILE) {
                copies.push(entry.path());
            }
        }
        copies.sort();
        copies
    }

    /// Restores a backup into a folder that has no database, so that nothing is ever overwritten.
    pub fn restore(file: &Path, folder: &Path) -> Result<Self> {
        let database = folder.join(FILE);
        let log = folder.join(format!("{FILE}-wal"));
        if database.exists() || log.exists() {
            let folder = folder.display().to_string();
            return Err(ErrorCode::InvalidRequest.with(message!("database_already_in_folder", folder, file = FILE)));
        }
        let Some(backup) = open_backup(file) else {
            return Err(
                ErrorCode::InvalidRequest.with(message!("database_backup_invalid", file = file.display().to_string()))
            );
        };
        let driver = SqliteDriver(&backup);
        let db = Db(&driver);
        // This refuses a backup from a newer version.
        db.outdated_format()?;
        db.0.check()?;
        files::create_folder(folder)?;
        files::copy(&backup, &database)?;
        Self::open(folder, IfMissing::Fail)
    }
}

fn receive_into_file(file: &Path, datasets: &[Dataset], receiver: mpsc::Receiver<Chunk>) -> Result<()> {
    let mut connection = connect(file)?;
    let transaction = connection.transaction().map_err(failed)?;
    let driver = SqliteDriver(&transaction);
    let db = Db(&driver);
    db.migrate()?;
    db.receive_all(datasets, receiver)?;
    transaction.commit().map_err(failed)
}

/// Opens a file for reading, if it is a database of Sufler's.
fn open_backup(file: &Path) -> Option<Connection> {
    let connection = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_ONLY).ok()?;
    connection.prepare("SELECT recipe FROM generations").ok()?;
    Some(connection)
}
