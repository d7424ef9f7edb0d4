//! PostgreSQL's connections, each on a thread of its own. Readers have their own, so that writes that wait for a lock
//! never hold them up.

mod address;
mod driver;
mod wire;

use std::{
    sync::{Arc, mpsc},
    thread,
};

use parking_lot::Mutex;
use sufler_domain::{Error, ErrorCode, Result, message, sql::Dataset};
use tokio::sync::oneshot;

pub(crate) use self::address::Address;
use self::driver::Session;
use crate::{
    Db, Durability, IfMissing,
    db::Driver,
    lease::Lock,
    store::{Work, run_catching_panics},
    transfer::TABLES,
};

const READERS: usize = 4;
const WRITERS: usize = 8;

const READ: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
// Every write shares one lock, which a write that must be alone takes whole.
const WRITE: &str = "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock_shared(0, 0)";
const WRITE_LAZILY: &str = "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock_shared(0, 0); SET LOCAL synchronous_commit = off";
const WRITE_ALONE: &str = "BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(0, 0)";

pub(crate) struct Postgres {
    pub(crate) address: Arc<Address>,
    readers: Pool,
    writers: Pool,
}

impl Postgres {
    pub(crate) async fn connect(url: &str, if_missing: IfMissing) -> Result<Self> {
        let address = Arc::new(Address::parse(url)?);
        let readers = Pool::new(&address, READERS)?;
        let writers = Pool::new(&address, WRITERS)?;
        let postgres = Self {
            address,
            readers,
            writers,
        };

        let outdated_format = postgres.read(|db| db.outdated_format()).await?;
        if outdated_format == Some(0) && if_missing == IfMissing::Fail {
            return Err(
                ErrorCode::NotFound.with(message!("postgres_has_no_data", address = postgres.address.to_string()))
            );
        }
        if outdated_format.is_some() {
            let migration = postgres.write_alone(|db| {
                driver::prepare_database(db)?;
                db.migrate()
            });
            migration.await?;
        }
        Ok(postgres)
    }

    pub(crate) async fn read<T: Send + 'static>(&self, work: impl Work<T>) -> Result<T> {
        self.readers.run(|session| session.transact(READ, work)).await
    }

    pub(crate) async fn write<T: Send + 'static>(&self, durability: Durability, work: impl Work<T>) -> Result<T> {
        let begin = match durability {
            Durability::PowerLoss => WRITE,
            Durability::Crash => WRITE_LAZILY,
        };
        self.writers.run(move |session| session.transact(begin, work)).await
    }

    pub(crate) async fn write_alone<T: Send + 'static>(&self, work: impl Work<T>) -> Result<T> {
        self.writers.run(|session| session.transact(WRITE_ALONE, work)).await
    }

    /// Rewrites the tables that hold text. Vectors and datasets are large, and only have their dead rows freed.
    pub(crate) async fn compact(&self, datasets: &[Dataset]) -> Result<()> {
        let mut text_tables = TABLES.to_vec();
        text_tables.retain(|table| *table != "vectors");
        let mut large_tables = vec!["vectors"];
        for dataset in datasets {
            large_tables.extend_from_slice(dataset.tables);
        }
        let rewrite = format!("VACUUM (FULL, ANALYZE) {}", text_tables.join(", "));
        let free_dead_rows = format!("VACUUM {}", large_tables.join(", "));
        self.writers
            .run(move |session| session.start(&rewrite)?.script(&free_dead_rows))
            .await
    }
}

type Job = Box<dyn FnOnce(&mut LazySession) + Send>;

struct Pool(mpsc::Sender<Job>);

impl Pool {
    fn new(address: &Arc<Address>, size: usize) -> Result<Self> {
        let (jobs, queue) = mpsc::channel::<Job>();
        let queue = Arc::new(Mutex::new(queue));
        for _ in 0..size {
            let queue = queue.clone();
            let session = LazySession {
                address: address.clone(),
                session: None,
            };
            thread::Builder::new()
                .name("store".into())
                .spawn(move || serve_jobs(&queue, session))
                .map_err(Error::internal)?;
        }
        Ok(Self(jobs))
    }

    async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut LazySession) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (answer, answered) = oneshot::channel();
        let job = move |session: &mut LazySession| {
            // The caller may have stopped waiting.
            answer.send(work(session)).ok();
        };
        self.0.send(Box::new(job)).map_err(Error::internal)?;
        answered.await.map_err(Error::internal)?
    }
}

fn serve_jobs(queue: &Mutex<mpsc::Receiver<Job>>, mut session: LazySession) {
    loop {
        // The queue must be unlocked before the job runs, which it would not be in a `while let`.
        let next = queue.lock().recv();
        let Ok(job) = next else { return };
        job(&mut session);
    }
}

/// A connection that is made when it is needed, and again after the server has restarted.
struct LazySession {
    address: Arc<Address>,
    session: Option<Session>,
}

impl LazySession {
    /// Runs a first statement, which is safe to repeat, and so finds out whether the connection is alive.
    fn start(&mut self, sql: &str) -> Result<&mut Session> {
        if let Some(session) = self.session.take()
            && session.script(sql).is_ok()
        {
            return Ok(self.session.insert(session));
        }
        let session = Session::open(&self.address)?;
        session.script(sql)?;
        Ok(self.session.insert(session))
    }

    fn transact<T>(&mut self, begin: &str, work: impl Work<T>) -> Result<T> {
        let session = self.start(begin)?;
        session.is_writing = begin != READ;
        match run_catching_panics(&Db(&*session), work) {
            Ok(value) => {
                session.script("COMMIT")?;
                Ok(value)
            }
            Err(error) => {
                // The work's own error is the one to tell, whatever happens to the rollback.
                session.script("ROLLBACK").ok();
                Err(error)
            }
        }
    }
}

/// An advisory lock, which the server releases when the connection closes or falls silent.
pub(crate) struct SessionLock {
    address: Arc<Address>,
    name: String,
    session: Option<Session>,
    is_held: bool,
}

impl SessionLock {
    pub(crate) fn new(address: Arc<Address>, name: &str) -> Self {
        Self {
            address,
            name: name.into(),
            session: None,
            is_held: false,
        }
    }
}

impl Lock for SessionLock {
    fn keep(&mut self) -> Result<bool> {
        let session = match self.session.take() {
            Some(session) => session,
            None => {
                self.is_held = false;
                let session = Session::open(&self.address)?;
                session.script("SET idle_session_timeout = '20s'")?;
                session
            }
        };
        if self.is_held {
            session.script("SELECT")?;
        } else {
            self.is_held = session.try_lease(&self.name)?;
        }
        self.session = Some(session);
        Ok(self.is_held)
    }
}
