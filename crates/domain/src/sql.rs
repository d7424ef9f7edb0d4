//! SQL as a skill sees it: a [`Dataset`] of its own tables, and transactions on whichever database is in use.
//!
//! These are only the interfaces. `store` implements them for SQLite and PostgreSQL, and writes its own queries against
//! the same [`Transaction`].

mod dialect;
mod value;

use std::{any::Any, sync::Arc};

use async_trait::async_trait;
use serde_json::Map;

pub use self::{
    dialect::Dialect,
    value::{Column, Param, Row, Value, damaged, json},
};
use crate::{Error, Result};

/// A skill's own tables. The store migrates them, and takes them along in backups and moves.
#[derive(Debug, Clone, Copy)]
pub struct Dataset {
    /// The database records under this name how many of the migrations it has had.
    pub name: &'static str,
    /// Each table comes after those that it refers to.
    pub tables: &'static [&'static str],
    /// This list is append-only.
    pub migrations: &'static [Migration],
}

/// One change of the schema, as plain SQL for each database. Both must give the same columns in the same order.
#[derive(Debug, Clone, Copy)]
pub struct Migration {
    pub sqlite: &'static str,
    pub postgres: &'static str,
}

impl Migration {
    pub fn sql(&self, dialect: Dialect) -> &'static str {
        match dialect {
            Dialect::Sqlite => self.sqlite,
            Dialect::Postgres => self.postgres,
        }
    }
}

/// What a write has survived by the time it returns.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Durability {
    /// It survives the death of the process. Any later `PowerLoss` write carries it to the disk.
    Crash,
    PowerLoss,
}

pub type Params<'a> = &'a [&'a dyn Param];

/// What a database's driver provides. Parameters are written `?1`, `?2` for both databases.
pub trait Connection {
    fn dialect(&self) -> Dialect;

    /// Returns how many rows changed.
    fn execute(&self, sql: &str, params: &[Value]) -> Result<usize>;

    fn query(&self, sql: &str, params: &[Value], each: &mut dyn FnMut(Vec<Value>) -> Result<()>) -> Result<()>;

    fn column_names(&self, sql: &str, params: &[Value]) -> Result<Vec<String>>;

    /// Inserts whole rows, by the quickest way that there is.
    fn insert_all(&self, table: &str, rows: &[Vec<Value>]) -> Result<()>;

    /// In a write, keeps other writes that lock the same name waiting until this one ends. `name` is an SQL expression.
    fn lock(&self, name: &str, params: &[Value]) -> Result<()>;
}

/// A connection inside a transaction.
#[derive(Clone, Copy)]
pub struct Transaction<'a>(pub &'a dyn Connection);

impl Transaction<'_> {
    pub fn dialect(&self) -> Dialect {
        self.0.dialect()
    }

    /// PostgreSQL runs writes side by side, so one that reads and then changes something must lock its name first.
    pub fn lock(&self, name: &str) -> Result<()> {
        self.0.lock("?1", &[name.bind()])
    }

    /// Returns how many rows changed.
    pub fn execute(&self, sql: &str, params: Params<'_>) -> Result<usize> {
        self.0.execute(sql, &bind(params))
    }

    pub fn insert_all(&self, table: &str, rows: &[Vec<Value>]) -> Result<()> {
        self.0.insert_all(table, rows)
    }

    pub fn all<T>(&self, sql: &str, params: Params<'_>, read: impl Fn(&mut Row) -> Result<T>) -> Result<Vec<T>> {
        let mut found = Vec::new();
        self.0.query(sql, &bind(params), &mut |values| {
            found.push(read(&mut Row::from(values))?);
            Ok(())
        })?;
        Ok(found)
    }

    /// Runs a query that gives at most one row.
    pub fn one<T>(&self, sql: &str, params: Params<'_>, read: impl Fn(&mut Row) -> Result<T>) -> Result<Option<T>> {
        Ok(self.all(sql, params, read)?.pop())
    }

    /// Gives rows as JSON objects, by their columns' names.
    pub fn objects(&self, sql: &str, params: Params<'_>) -> Result<Vec<Map<String, serde_json::Value>>> {
        let names = self.0.column_names(sql, &bind(params))?;
        self.all(sql, params, |row| {
            Ok(names.iter().cloned().zip(row.rest().map(Value::into_json)).collect())
        })
    }
}

pub fn bind(params: Params<'_>) -> Vec<Value> {
    params.iter().map(|param| param.bind()).collect()
}

/// A value whose type only its maker knows.
pub type Opaque = Box<dyn Any + Send>;
pub type Job = Box<dyn FnOnce(Transaction<'_>) -> Result<Opaque> + Send>;

/// What the store provides. [`Database`] gives it types.
#[async_trait]
pub trait Storage: Send + Sync {
    async fn run_read(&self, job: Job) -> Result<Opaque>;

    async fn run_write(&self, durability: Durability, job: Job) -> Result<Opaque>;

    async fn acquire_lease(&self, name: &str) -> Result<Opaque>;
}

#[derive(Clone)]
pub struct Database(Arc<dyn Storage>);

impl Database {
    pub fn new(storage: impl Storage + 'static) -> Self {
        Self(Arc::new(storage))
    }

    /// Runs `work` on one consistent snapshot.
    pub async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(Transaction<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        unbox(self.0.run_read(boxed(work)).await?)
    }

    /// Runs `work` atomically: if it fails, nothing of it stays.
    pub async fn write<T: Send + 'static>(
        &self,
        durability: Durability,
        work: impl FnOnce(Transaction<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        unbox(self.0.run_write(durability, boxed(work)).await?)
    }

    /// Waits until no other process or task has this name, and then keeps it until the result is dropped.
    pub async fn lease(&self, name: &str) -> Result<Opaque> {
        self.0.acquire_lease(name).await
    }
}

fn boxed<T: Send + 'static>(work: impl FnOnce(Transaction<'_>) -> Result<T> + Send + 'static) -> Job {
    Box::new(move |transaction| Ok(Box::new(work(transaction)?)))
}

fn unbox<T: 'static>(value: Opaque) -> Result<T> {
    match value.downcast() {
        Ok(value) => Ok(*value),
        Err(_) => Err(Error::internal("a transaction returned another's result")),
    }
}
