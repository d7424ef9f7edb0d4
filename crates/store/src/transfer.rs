//! Copying every row from one database into an empty one, of either kind.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    mem,
    sync::mpsc,
};

use sufler_domain::{
    Error, ErrorCode, Result, message,
    sql::{Dataset, Dialect, Value},
};

use crate::{Db, Store, sqlite::files, store::Backend};

/// The store's own tables, each after those that it refers to. The table `datasets` is not among them, because it
/// describes a database's own schema.
pub(crate) const TABLES: &[&str] = &[
    "chats",
    "branches",
    "messages",
    "variants",
    "timeline",
    "runs",
    "generations",
    "revisions",
    "vectors",
    "leads",
    "uploads",
    "removals",
    "column_choices",
    "examples",
    "shelves",
    "unanswered",
    "handoffs",
    "usage",
    "keys",
    "letters",
    "bots",
    "threads",
    "erasures",
    "states",
    "run_sources",
    "lead_versions",
    "moved_peers",
    "probes",
    "outlines",
];
const BATCH_BYTES: usize = 1 << 20;
const MAX_CHUNKS_IN_FLIGHT: usize = 4;

/// Lists every table that a transfer copies, in the order in which it must.
pub(crate) fn all_tables(datasets: &[Dataset]) -> Vec<&'static str> {
    let mut tables = TABLES.to_vec();
    for dataset in datasets {
        tables.extend_from_slice(dataset.tables);
    }
    tables
}

pub(crate) enum Chunk {
    Rows(&'static str, Vec<Vec<Value>>),
    EndOfTable(&'static str, Tally),
}

pub(crate) struct ChunkSender {
    channel: mpsc::SyncSender<Chunk>,
    is_receiver_gone: bool,
}

impl ChunkSender {
    fn send(&mut self, chunk: Chunk) -> Result<()> {
        if let Err(error) = self.channel.send(chunk) {
            self.is_receiver_gone = true;
            return Err(Error::internal(error));
        }
        Ok(())
    }
}

pub(crate) fn channel() -> (ChunkSender, mpsc::Receiver<Chunk>) {
    let (channel, receiver) = mpsc::sync_channel(MAX_CHUNKS_IN_FLIGHT);
    (
        ChunkSender {
            channel,
            is_receiver_gone: false,
        },
        receiver,
    )
}

/// What some rows add up to, in any order.
#[derive(Default, PartialEq)]
pub(crate) struct Tally {
    rows: usize,
    checksum: u64,
}

impl Tally {
    /// Returns about how many bytes the row takes.
    fn add(&mut self, row: &[Value]) -> usize {
        let mut hasher = DefaultHasher::new();
        let mut bytes = size_of_val(row);
        for value in row {
            let content: &[u8] = match value {
                Value::Null => &[],
                Value::Integer(number) => &number.to_le_bytes(),
                // SQLite doesn't keep the sign of a zero.
                Value::Real(number) => &(number + 0.0).to_le_bytes(),
                Value::Text(text) => text.as_bytes(),
                Value::Blob(blob) => blob,
            };
            (mem::discriminant(value), content).hash(&mut hasher);
            bytes += content.len();
        }
        self.rows += 1;
        self.checksum = self.checksum.wrapping_add(hasher.finish());
        bytes
    }
}

impl Store {
    /// Copies all of it or nothing, datasets included, and returns how many rows that was. The source is left as it is.
    pub async fn migrate_to(&self, target: &Self) -> Result<usize> {
        // What a server wrote after the copy would be left behind.
        if let Backend::Sqlite(sqlite) = &self.backend
            && files::sweep_leases(&sqlite.file)
        {
            return Err(ErrorCode::InvalidRequest.with(message!("database_in_use", database = self.to_string())));
        }
        let (sender, receiver) = channel();
        let datasets = self.datasets.clone();
        let sending = self.read(move |db| db.send_all(&datasets, sender));
        let datasets = self.datasets.clone();
        let receiving = target.write_alone(move |db| db.receive_all(&datasets, receiver));
        let (sent, received) = tokio::join!(sending, receiving);
        sent?;
        received
    }
}

impl Db<'_> {
    /// Stops quietly if the receiver has given up, because its error is the one to tell.
    pub(crate) fn send_all(&self, datasets: &[Dataset], mut sender: ChunkSender) -> Result<()> {
        self.check_datasets_are_known(datasets)?;
        for table in all_tables(datasets) {
            let sent = self.send_table(table, &mut sender);
            if sender.is_receiver_gone {
                return Ok(());
            }
            sent?;
        }
        Ok(())
    }

    fn send_table(&self, table: &'static str, sender: &mut ChunkSender) -> Result<()> {
        let mut tally = Tally::default();
        let mut batch = Vec::new();
        let mut batch_bytes = 0;
        self.scan(table, |row| {
            batch_bytes += tally.add(&row);
            batch.push(row);
            if batch_bytes >= BATCH_BYTES {
                batch_bytes = 0;
                sender.send(Chunk::Rows(table, mem::take(&mut batch)))?;
            }
            Ok(())
        })?;
        sender.send(Chunk::Rows(table, batch))?;
        sender.send(Chunk::EndOfTable(table, tally))
    }

    /// Installs the datasets, stores all that arrives, and returns how many rows that was.
    pub(crate) fn receive_all(&self, datasets: &[Dataset], receiver: mpsc::Receiver<Chunk>) -> Result<usize> {
        self.migrate_datasets(datasets)?;
        let tables = all_tables(datasets);
        self.check_empty(&tables)?;

        let mut rows = 0;
        let mut finished_tables = 0;
        for chunk in receiver {
            match chunk {
                Chunk::Rows(table, batch) => self.transaction().insert_all(table, &batch)?,
                Chunk::EndOfTable(table, sent) => {
                    self.check_copy(table, &sent)?;
                    rows += sent.rows;
                    finished_tables += 1;
                }
            }
        }
        if finished_tables < tables.len() {
            return Err(Error::internal("the copy broke off"));
        }

        if self.dialect() == Dialect::Postgres {
            self.0
                .script("SELECT setval(pg_get_serial_sequence('letters', 'id'), max(id)) FROM letters")?;
            self.0.script(&format!("ANALYZE {}", tables.join(", ")))?;
        }
        Ok(rows)
    }

    fn check_empty(&self, tables: &[&str]) -> Result<()> {
        for table in tables {
            if self.exists(&format!("SELECT 1 FROM {table} LIMIT 1"), &[])? {
                return Err(ErrorCode::InvalidRequest.with(message!("database_target_not_empty")));
            }
        }
        Ok(())
    }

    /// Reads a table back, and compares it with what was sent.
    fn check_copy(&self, table: &str, sent: &Tally) -> Result<()> {
        let mut stored = Tally::default();
        self.scan(table, |row| {
            stored.add(&row);
            Ok(())
        })?;
        if stored != *sent {
            return Err(Error::internal(format!(
                "the copy of `{table}` differs, so nothing was kept"
            )));
        }
        Ok(())
    }

    fn scan(&self, table: &str, mut each: impl FnMut(Vec<Value>) -> Result<()>) -> Result<()> {
        self.0.query(&format!("SELECT * FROM {table}"), &[], &mut each)
    }
}
