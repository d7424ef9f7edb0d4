//! Telling a live process's runs from a dead one's. Each process holds a lock on a file of its own, which the
//! system releases however the process ends. So a terminal chat can share the database with a server.

use std::{
    fs::{self, File},
    path::PathBuf,
};

use sufler_domain::{Result, WorkerId};

use crate::{Durability, Store, db::storage};

#[derive(Debug)]
pub struct Worker {
    pub id: WorkerId,
    folder: PathBuf,
    _lock: File,
}

impl Store {
    pub async fn enlist(&self) -> Result<Worker> {
        let folder = self.folder().join("workers");
        // The write lock keeps another process from sweeping our file before we have locked it.
        self.write(Durability::Crash, move |_| {
            fs::create_dir_all(&folder).map_err(storage)?;
            for file in fs::read_dir(&folder).map_err(storage)?.flatten().map(|entry| entry.path()) {
                if File::open(&file).is_ok_and(|lock| lock.try_lock().is_ok()) {
                    fs::remove_file(file).ok();
                }
            }
            let id = WorkerId::generate();
            let lock = File::create(folder.join(id.as_str())).map_err(storage)?;
            lock.lock().map_err(storage)?;
            Ok(Worker { id, folder, _lock: lock })
        })
        .await
    }
}

impl Worker {
    pub fn sees_alive(&self, other: &WorkerId) -> bool {
        File::open(self.folder.join(other.as_str())).is_ok_and(|lock| lock.try_lock_shared().is_err())
    }
}
