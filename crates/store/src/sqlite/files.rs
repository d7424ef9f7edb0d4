//! The files around a SQLite database. They are their owner's alone: a database holds chats and phone numbers.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use rusqlite::Connection;
use sufler_domain::{ErrorCode, Result};

use super::failed;
use crate::lease::Lock;

/// The data folder, for its owner alone.
pub fn create_folder(folder: &Path) -> Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder).map_err(|error| {
        ErrorCode::Storage.with(format!("Can't create {}: {error}. Choose another with --data.", folder.display()))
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
    let refusal = |cause: &dyn std::fmt::Display| {
        ErrorCode::Storage
            .with(format!("Can't write {}: {cause}. Choose a new name in a folder with room.", file.display()))
    };
    if file.exists() {
        return Err(refusal(&"it exists"));
    }
    let partial = file.with_added_extension(format!("{}.part", std::process::id()));
    let handle = create_private(&partial).map_err(|error| refusal(&error))?;
    let keep = |()| handle.sync_all().and_then(|()| fs::rename(&partial, file)).map_err(|error| refusal(&error));
    fill(&partial).and_then(keep).inspect_err(|_| drop(fs::remove_file(&partial)))
}

/// A consistent copy, made while others write.
pub(crate) fn copy(source: &Connection, file: &Path) -> Result<()> {
    create_whole(file, |partial| {
        source.execute("VACUUM INTO ?1", [partial.to_string_lossy()]).map(drop).map_err(failed)
    })
}

/// The folder with a locked file for each lease. The system releases a lock however its process ends.
pub(crate) fn leases(database: &Path) -> PathBuf {
    database.with_file_name("workers")
}

pub(crate) fn is_locked(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| file.try_lock_shared().is_err())
}

/// Deletes the files that dead processes have left, and tells whether any live one remains.
pub(crate) fn sweep_leases(database: &Path) -> bool {
    let paths = fs::read_dir(leases(database)).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut is_any_live = false;
    for (file, path) in paths.filter_map(|path| Some((File::open(&path).ok()?, path))) {
        match file.try_lock() {
            Ok(()) => drop(fs::remove_file(path)),
            Err(_) => is_any_live = true,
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
        Self { path: leases(database).join(name), held: None }
    }
}

impl Lock for FileLock {
    fn keep(&mut self) -> Result<bool> {
        while self.held.is_none() {
            self.path.parent().map(fs::create_dir_all).transpose().map_err(failed)?;
            let file = File::create(&self.path).map_err(failed)?;
            if file.try_lock().is_err() {
                return Ok(false);
            }
            // Another process may have swept the file away just before it was locked.
            self.held = is_locked(&self.path).then_some(file);
        }
        Ok(true)
    }
}
