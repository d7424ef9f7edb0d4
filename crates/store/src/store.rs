//! The way into a database, whichever it is.

use std::{
    fmt,
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
    sync::Arc,
};

use sufler_domain::{Error, Result, sql::Dataset};

use crate::{Db, Durability, health::Health, pg::Postgres, sqlite::Sqlite};

/// What to do when there is no database yet.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum IfMissing {
    Create,
    /// Commands that inspect use this, because an empty database made by a mistyped name would pass any check.
    Fail,
}

#[derive(Clone)]
pub struct Store {
    pub(crate) backend: Backend,
    pub(crate) health: Arc<Health>,
    pub(crate) datasets: Arc<[Dataset]>,
}

#[derive(Clone)]
pub(crate) enum Backend {
    Sqlite(Arc<Sqlite>),
    Postgres(Arc<Postgres>),
}

pub trait Work<T>: FnOnce(&Db<'_>) -> Result<T> + Send + 'static {}

impl<T, F: FnOnce(&Db<'_>) -> Result<T> + Send + 'static> Work<T> for F {}

impl Store {
    /// Opens the SQLite database in `folder`.
    pub fn open(folder: &Path, if_missing: IfMissing) -> Result<Self> {
        let sqlite = Sqlite::in_folder(folder, if_missing)?;
        Ok(Self::new(Backend::Sqlite(Arc::new(sqlite))))
    }

    /// Connects to the PostgreSQL database at `url`.
    pub async fn connect(url: &str, if_missing: IfMissing) -> Result<Self> {
        let postgres = Postgres::connect(url, if_missing).await?;
        Ok(Self::new(Backend::Postgres(Arc::new(postgres))))
    }

    fn new(backend: Backend) -> Self {
        Self {
            backend,
            health: Arc::default(),
            datasets: Arc::default(),
        }
    }

    /// Runs `work` on one consistent snapshot.
    pub async fn read<T: Send + 'static>(&self, work: impl Work<T>) -> Result<T> {
        let result = match &self.backend {
            Backend::Sqlite(sqlite) => sqlite.read(work).await,
            Backend::Postgres(postgres) => postgres.read(work).await,
        };
        self.health.observe(result)
    }

    /// Runs `work` atomically: if it fails, nothing of it stays. It goes ahead even if the caller stops waiting.
    pub async fn write<T: Send + 'static>(&self, durability: Durability, work: impl Work<T>) -> Result<T> {
        let result = match &self.backend {
            Backend::Sqlite(sqlite) => sqlite.write(durability, work).await,
            Backend::Postgres(postgres) => postgres.write(durability, work).await,
        };
        self.health.observe(result)
    }

    /// Makes a durable write, during which no process makes another.
    pub async fn write_alone<T: Send + 'static>(&self, work: impl Work<T>) -> Result<T> {
        let result = match &self.backend {
            Backend::Sqlite(sqlite) => sqlite.write(Durability::PowerLoss, work).await,
            Backend::Postgres(postgres) => postgres.write_alone(work).await,
        };
        self.health.observe(result)
    }

    /// Rewrites the database's files, so that no deleted text is left in them. Writes wait meanwhile.
    pub async fn compact(&self) -> Result<()> {
        let result = match &self.backend {
            Backend::Sqlite(sqlite) => sqlite.compact().await,
            Backend::Postgres(postgres) => postgres.compact(&self.datasets).await,
        };
        self.health.observe(result)
    }
}

/// Shows its folder, or its address with no password.
impl fmt::Display for Store {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.backend {
            Backend::Sqlite(sqlite) => write!(formatter, "{}", sqlite.folder().display()),
            Backend::Postgres(postgres) => write!(formatter, "{}", postgres.address),
        }
    }
}

/// Turns a panic into an error, because the threads that hold connections must outlive any one piece of work.
pub(crate) fn run_catching_panics<T>(db: &Db<'_>, work: impl Work<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(|| work(db))).unwrap_or_else(|_| Err(Error::internal("a transaction panicked")))
}
