//! A name that one live process holds at a time. That tells a live process's runs from a dead one's, and picks the one
//! process that talks to Telegram.

use std::{
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use sufler_domain::{Error, Result};
use tokio::sync::watch;

use crate::{
    Store,
    pg::SessionLock,
    sqlite::files::{self, FileLock},
    store::Backend,
};

const HEARTBEAT: Duration = Duration::from_millis(500);

pub(crate) trait Lock: Send {
    /// Takes the lock or checks that it is still held, and tells whether it is.
    fn keep(&mut self) -> Result<bool>;
}

/// A claim to a name. Until it is dropped, it keeps trying to hold the name.
pub struct Lease {
    is_held: watch::Receiver<Result<bool>>,
    /// Dropping this stops the thread that keeps the lock.
    _stop_on_drop: mpsc::Sender<()>,
}

impl Store {
    pub fn lease(&self, name: &str) -> Result<Lease> {
        let mut lock: Box<dyn Lock> = match &self.backend {
            Backend::Sqlite(sqlite) => {
                files::sweep_leases(&sqlite.file);
                Box::new(FileLock::new(&sqlite.file, name))
            }
            Backend::Postgres(postgres) => Box::new(SessionLock::new(postgres.address.clone(), name)),
        };
        let (status, is_held) = watch::channel(Ok(false));
        let (stop_on_drop, stopped) = mpsc::channel();
        let keep_lock = move || {
            loop {
                status.send_replace(lock.keep()).ok();
                if stopped.recv_timeout(HEARTBEAT) != Err(RecvTimeoutError::Timeout) {
                    return;
                }
            }
        };
        thread::Builder::new()
            .name("lease".into())
            .spawn(keep_lock)
            .map_err(Error::internal)?;
        Ok(Lease {
            is_held,
            _stop_on_drop: stop_on_drop,
        })
    }
}

impl Lease {
    /// Waits while another process has it. After an error it goes on trying.
    pub async fn gained(&mut self) -> Result<()> {
        let is_held = self
            .is_held
            .wait_for(|is_held| *is_held != Ok(false))
            .await
            .map_err(Error::internal)?;
        match &*is_held {
            Ok(_) => Ok(()),
            Err(error) => Err(error.clone()),
        }
    }

    pub async fn lost(&mut self) {
        self.is_held.wait_for(|is_held| *is_held != Ok(true)).await.ok();
    }
}
