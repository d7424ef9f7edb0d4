//! Whether the database takes writes, and telling the log when it doesn't.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use sufler_domain::{ErrorCode, Result, message};

use crate::{Durability, Store, store::Backend};

/// A failure that lasts is logged once in this time, and not once for each request.
const LOG_EVERY: Duration = Duration::from_secs(10);
/// Anyone may ask whether the server is ready, so an answer is reused for this long.
const PROBE_EVERY: Duration = Duration::from_millis(500);
const PROBE_TIMEOUT: Duration = Duration::from_secs(5);
const SMALL_WRITE_BYTES: usize = 64;
/// A small write may fit into pages that the database has already, while a turn doesn't.
const LARGE_WRITE_BYTES: usize = 1 << 20;
const MIN_FREE_BYTES: u64 = 8 << 20;

#[derive(Default)]
pub(crate) struct Health {
    has_failed: AtomicBool,
    last_logged: Mutex<Option<Instant>>,
    last_probe: tokio::sync::Mutex<Option<(Instant, Result<()>)>>,
}

impl Health {
    /// Takes note if the result is a failure of the database, and passes it on.
    pub(crate) fn observe<T>(&self, result: Result<T>) -> Result<T> {
        if let Err(error) = &result
            && error.code == ErrorCode::Storage
        {
            self.has_failed.store(true, Ordering::Relaxed);
            let mut last_logged = self.last_logged.lock();
            if last_logged.is_none_or(|at| at.elapsed() >= LOG_EVERY) {
                *last_logged = Some(Instant::now());
                tracing::error!("{error}");
            }
        }
        result
    }
}

impl Store {
    /// Checks that a turn could be stored now. After any failure, only a large write shows that it could.
    pub async fn probe(&self) -> Result<()> {
        let mut last_probe = self.health.last_probe.lock().await;
        if let Some((at, outcome)) = &*last_probe
            && at.elapsed() < PROBE_EVERY
        {
            return outcome.clone();
        }
        let has_failed = self.health.has_failed.swap(false, Ordering::Relaxed);
        let bytes = if has_failed {
            LARGE_WRITE_BYTES
        } else {
            SMALL_WRITE_BYTES
        };
        let outcome = match tokio::time::timeout(PROBE_TIMEOUT, self.try_to_write(bytes)).await {
            Ok(outcome) => outcome,
            Err(_) => {
                Err(ErrorCode::Storage.with(message!("database_takes_no_writes", seconds = PROBE_TIMEOUT.as_secs())))
            }
        };
        *last_probe = Some((Instant::now(), outcome.clone()));
        self.health.observe(outcome)
    }

    /// Looks for damage, and makes a large write.
    pub async fn examine(&self) -> Result<()> {
        self.read(|db| db.0.check()).await?;
        self.try_to_write(LARGE_WRITE_BYTES).await
    }

    async fn try_to_write(&self, bytes: usize) -> Result<()> {
        if let Backend::Sqlite(sqlite) = &self.backend
            && fs4::available_space(sqlite.folder()).is_ok_and(|free| free < MIN_FREE_BYTES)
        {
            return Err(ErrorCode::Storage.with(message!("sqlite_disk_nearly_full", mebibytes = MIN_FREE_BYTES >> 20)));
        }
        let write = self.write(Durability::Crash, move |db| {
            db.execute("DELETE FROM probes", &[])?;
            db.execute("INSERT INTO probes VALUES (?1)", &[&vec![1_u8; bytes]])
        });
        write.await?;
        self.write(Durability::Crash, |db| db.execute("DELETE FROM probes", &[]))
            .await?;
        Ok(())
    }
}
