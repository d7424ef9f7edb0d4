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
use sufler_domain::{Error, ErrorCode, Result};
use tokio::sync::oneshot;

pub(crate) use self::address::Address;
use self::driver::Session;
use crate::{
    Db, Durability, IfMissing,
    db::Driver,
    lease::Lock,
    store::{Work, attempt},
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
        let postgres = Self { readers: Pool::new(&address, READERS)?, writers: Pool::new(&address, WRITERS)?, address };
        match postgres.read(|db| db.outdated_format()).await? {
            Some(0) if if_missing == IfMissing::Fail => {
                let address = &postgres.address;
                return Err(ErrorCode::NotFound.with(format!("{address} holds no data of Sufler's. Check the URL.")));
            }
            Some(_) => postgres.write_alone(|db| driver::prepare_database(db).and_then(|()| db.migrate())).await?,
            None => {}
        }
        Ok(postgres)
    }

    pub(crate) async fn read<T: Send + 'static>(&self, work: impl Work<T>) -> Result<T> {
        self.readers.run(|line| line.transact(READ, work)).await
    }

    pub(crate) async fn write<T: Send + 'static>(&self, durability: Durability, work: impl Work<T>) -> Result<T> {
        let begin = if durability == Durability::PowerLoss { WRITE } else { WRITE_LAZILY };
        self.writers.run(|line| line.transact(begin, work)).await
    }

    pub(crate) async fn write_alone<T: Send + 'static>(&self, work: impl Work<T>) -> Result<T> {
        self.writers.run(|line| line.transact(WRITE_ALONE, work)).await
    }

    /// Rewrites the tables that hold text. The others are large, and only have their dead rows freed.
    pub(crate) async fn compact(&self) -> Result<()> {
        let texts = TABLES.into_iter().filter(|table| !["bars", "rollups", "calendar", "vectors"].contains(table));
        let rewrite = format!("VACUUM (FULL, ANALYZE) {}", texts.collect::<Vec<_>>().join(", "));
        self.writers.run(move |line| line.start(&rewrite)?.script("VACUUM vectors")).await
    }
}

type Job = Box<dyn FnOnce(&mut Line) + Send>;

struct Pool(mpsc::Sender<Job>);

impl Pool {
    fn new(address: &Arc<Address>, size: usize) -> Result<Self> {
        let (jobs, queue) = mpsc::channel::<Job>();
        let queue = Arc::new(Mutex::new(queue));
        for _ in 0..size {
            let (queue, mut line) = (queue.clone(), Line { address: address.clone(), session: None });
            let serve = move || std::iter::from_fn(|| queue.lock().recv().ok()).for_each(|job| job(&mut line));
            thread::Builder::new().name("store".into()).spawn(serve).map_err(Error::internal)?;
        }
        Ok(Self(jobs))
    }

    async fn run<T: Send + 'static>(&self, job: impl FnOnce(&mut Line) -> Result<T> + Send + 'static) -> Result<T> {
        let (answer, answered) = oneshot::channel();
        self.0.send(Box::new(|line| drop(answer.send(job(line))))).map_err(Error::internal)?;
        answered.await.map_err(Error::internal)?
    }
}

/// A connection that is made when it is needed, and again after the server has restarted.
struct Line {
    address: Arc<Address>,
    session: Option<Session>,
}

impl Line {
    /// Runs a first statement, which is safe to repeat, and so finds out whether the connection is alive.
    fn start(&mut self, sql: &str) -> Result<&mut Session> {
        let session = match self.session.take().filter(|session| session.script(sql).is_ok()) {
            Some(session) => session,
            None => Session::open(&self.address).and_then(|session| session.script(sql).map(|()| session))?,
        };
        Ok(self.session.insert(session))
    }

    fn transact<T>(&mut self, begin: &str, work: impl Work<T>) -> Result<T> {
        let session = self.start(begin)?;
        session.is_writing = begin != READ;
        let result = attempt(&Db(session), work);
        let ended = session.script(if result.is_ok() { "COMMIT" } else { "ROLLBACK" });
        result.and_then(|value| ended.map(|()| value))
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
        Self { address, name: name.into(), session: None, is_held: false }
    }
}

impl Lock for SessionLock {
    fn keep(&mut self) -> Result<bool> {
        let session = match self.session.take() {
            Some(session) => session,
            None => {
                self.is_held = false;
                let session = Session::open(&self.address)?;
                session.script("SET idle_session_timeout = '20s'").map(|()| session)?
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
