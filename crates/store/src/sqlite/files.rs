//! The files around a SQLite database. They are their owner's alone: a database holds chats and phone numbers.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use rusqlite::Connection;
use sufler_domain::{Error, ErrorCode, Result, message};

use super::failed;
use crate::lease::Lock;

/// Creates the data folder, for its owner alone.
pub fn create_folder(folder: &Path) -> Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder).map_err(|error| {
        let folder = folder.display().to_string();
        ErrorCode::Storage.with(message!(
            "database_folder_not_created",
            folder,
            cause = error.to_string()
        ))
    })
}

pub(crate) fn create_private(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(path)
}

/// Has `fill` write a new file, which appears under its name only once it is whole and on the disk.
pub(crate) fn create_whole(file: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    if file.exists() {
        return Err(ErrorCode::Storage.with(message!("database_copy_exists", file = file.display().to_string())));
    }
    let partial = file.with_added_extension(format!("{}.part", std::process::id()));
    let handle = create_private(&partial).map_err(|error| not_written(file, &error))?;
    let write = || -> Result<()> {
        fill(&partial)?;
        handle.sync_all().map_err(|error| not_written(file, &error))?;
        fs::rename(&partial, file).map_err(|error| not_written(file, &error))
    };
    let written = write();
    if written.is_err() {
        fs::remove_file(&partial).ok();
    }
    written
}

fn not_written(file: &Path, error: &io::Error) -> Error {
    let file = file.display().to_string();
    ErrorCode::Storage.with(message!("database_copy_not_written", file, cause = error.to_string()))
}

/// Makes a consistent copy, while others write.
pub(crate) fn copy(source: &Connection, file: &Path) -> Result<()> {
    create_whole(file, |partial| {
        source
            .execute("VACUUM INTO ?1", [partial.to_string_lossy()])
            .map_err(failed)?;
        Ok(())
    })
}

/// Gives the folder that has a locked file for each lease. The system releases a lock however its process ends.
pub(crate) fn leases_folder(database: &Path) -> PathBuf {
    database.with_file_name("workers")
}

pub(crate) fn is_locked(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| file.try_lock_shared().is_err())
}

/// Deletes the files that dead processes have left, and tells whether any live one remains.
pub(crate) fn sweep_leases(database: &Path) -> bool {
    let Ok(entries) = fs::read_dir(leases_folder(database)) else {
        return false;
    };
    let mut is_any_live = false;
    for entry in entries.flatten() {
        let path = entry.path();
        let Ok(file) = File::open(&path) else { continue };
        if file.try_lock().is_ok() {
            fs::remove_file(path).ok();
        } else {
            is_any_live = true;
        }
    }
    is_any_live
}

pub(crate) struct FileLock {
    path: PathBuf,
    held: Option<File>,
}

impl FileLock {
    pub(crate) fn new(database: &Path, name: &str) -> Self {
        Self {
            path: leases_folder(database).join(name),
            held: None,
        }
    }
}

impl Lock for FileLock {
    fn keep(&mut self) -> Result<bool> {
        while self.held.is_none() {
            if let Some(folder) = self.path.parent() {
                fs::create_dir_all(folder).map_err(failed)?;
            }
            let file = File::create(&self.path).map_err(failed)?;
            if file.try_lock().is_err() {
                return Ok(false);
            }
            // Another process may have swept the file away just before it was locked.
            if is_locked(&self.path) {
                self.held = Some(file);
            }
        }
        Ok(true)
    }
}
