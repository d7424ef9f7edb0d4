use std::{
    cell::{RefCell, RefMut},
    collections::HashMap,
    error::Error as _,
};

use postgres::{Client, Statement, binary_copy::BinaryCopyInWriter, fallible_iterator::FallibleIterator};
use sufler_domain::{Error, ErrorCode, Result};

use super::{Address, wire};
use crate::{
    Db,
    db::Driver,
    dialect::Dialect,
    value::{Param, Value},
};

const MOST_PREPARED: usize = 256;
/// A process that freezes inside a transaction must not keep its locks.
const SETTINGS: &str = "SET jit = off; SET idle_in_transaction_session_timeout = '60s'";
/// Sets leases apart from the names that writes hold.
const LEASE: &str = "hashtextextended(?1, 1)";

pub(super) struct Session {
    client: RefCell<Client>,
    prepared: RefCell<HashMap<String, Statement>>,
    pub(super) is_writing: bool,
}

impl Session {
    pub(super) fn open(address: &Address) -> Result<Self> {
        let session = Self { client: address.connect()?.into(), prepared: RefCell::default(), is_writing: false };
        session.script(SETTINGS).map(|()| session)
    }

    pub(super) fn try_lease(&self, name: &str) -> Result<bool> {
        self.is_true(&format!("pg_try_advisory_lock({LEASE})"), &[name.bind()])
    }

    fn is_true(&self, condition: &str, params: &[Value]) -> Result<bool> {
        Ok(self.execute(&format!("SELECT WHERE {condition}"), params)? > 0)
    }

    fn client(&self) -> RefMut<'_, Client> {
        self.client.borrow_mut()
    }

    fn prepare(&self, sql: &str, params: &[Value]) -> Result<Statement> {
        let mut prepared = self.prepared.borrow_mut();
        if let Some(statement) = prepared.get(sql) {
            return Ok(statement.clone());
        }
        if prepared.len() >= MOST_PREPARED {
            prepared.clear();
        }
        let types: Vec<_> = params.iter().map(wire::type_of).collect();
        let statement = self.client().prepare_typed(&sql.replace('?', "$"), &types).map_err(failed)?;
        prepared.insert(sql.into(), statement.clone());
        Ok(statement)
    }
}

impl Driver for Session {
    fn dialect(&self) -> Dialect {
        Dialect::Postgres
    }

    fn script(&self, sql: &str) -> Result<()> {
        self.client().batch_execute(sql).map_err(failed)
    }

    fn execute(&self, sql: &str, params: &[Value]) -> Result<usize> {
        let (statement, mut client) = (self.prepare(sql, params)?, self.client());
        let mut rows = client.query_raw(&statement, params).map_err(failed)?;
        while rows.next().map_err(failed)?.is_some() {}
        Ok(rows.rows_affected().unwrap_or(0) as usize)
    }

    fn query(&self, sql: &str, params: &[Value], each: &mut dyn FnMut(Vec<Value>) -> Result<()>) -> Result<()> {
        let (statement, mut client) = (self.prepare(sql, params)?, self.client());
        let rows = client.query_raw(&statement, params).map_err(failed)?;
        let mut rows = rows.map(|row| (0..row.len()).map(|at| row.try_get(at)).collect()).iterator();
        rows.try_for_each(|row| each(row.map_err(failed)?))
    }

    fn column_names(&self, sql: &str, params: &[Value]) -> Result<Vec<String>> {
        Ok(self.prepare(sql, params)?.columns().iter().map(|column| column.name().into()).collect())
    }

    fn insert_all(&self, table: &str, rows: &[Vec<Value>]) -> Result<()> {
        let columns = self.prepare(&format!("SELECT * FROM {table}"), &[])?;
        let types: Vec<_> = columns.columns().iter().map(|column| column.type_().clone()).collect();
        let (copy, mut client) = (self.prepare(&format!("COPY {table} FROM STDIN BINARY"), &[])?, self.client());
        let mut writer = BinaryCopyInWriter::new(client.copy_in(&copy).map_err(failed)?, &types);
        rows.iter().try_for_each(|row| writer.write_raw(row)).and_then(|()| writer.finish()).map(drop).map_err(failed)
    }

    fn hold(&self, name: &str, params: &[Value]) -> Result<()> {
        if self.is_writing {
            self.execute(&format!("SELECT pg_advisory_xact_lock(hashtextextended({name}, 0))"), params)?;
        }
        Ok(())
    }

    fn is_leased(&self, name: &str) -> Result<bool> {
        self.is_true(&format!("NOT pg_try_advisory_xact_lock_shared({LEASE})"), &[name.bind()])
    }

    fn format(&self) -> Result<usize> {
        if !self.is_true("to_regclass('sufler_format') IS NOT NULL", &[])? {
            return Ok(0);
        }
        Ok(Db(self).one("SELECT version FROM sufler_format", &[], |row| row.take())?.unwrap_or(0))
    }

    fn set_format(&self, format: usize) -> Result<()> {
        self.script(&format!("DELETE FROM sufler_format; INSERT INTO sufler_format VALUES ({format})"))
    }

    /// The server looks after its own pages.
    fn check(&self) -> Result<()> {
        self.format().map(drop)
    }
}

/// What the migrations take for granted.
pub(super) fn prepare_database(db: &Db<'_>) -> Result<()> {
    let unfit =
        |fault: &str, cure: &str| ErrorCode::InvalidSettings.with(format!("The PostgreSQL database {fault}. {cure}"));
    if db.execute("SELECT WHERE current_setting('server_encoding') = 'UTF8'", &[])? == 0 {
        return Err(unfit("is not in UTF-8", "Make one with `createdb --encoding UTF8 --template template0 NAME`."));
    }
    db.0.script("CREATE EXTENSION IF NOT EXISTS vector").map_err(|_| {
        unfit(
            "lacks pgvector",
            "Install it on the server, and run `CREATE EXTENSION vector` in this database as a superuser.",
        )
    })?;
    db.0.script("CREATE TABLE IF NOT EXISTS sufler_format (version BIGINT NOT NULL)")
}

/// Without the server's details, which may quote users' text.
pub(super) fn cause(error: &postgres::Error) -> String {
    match (error.as_db_error(), error.source()) {
        (Some(refusal), _) => refusal.message().into(),
        (None, Some(source)) => format!("{error}: {source}"),
        (None, None) => error.to_string(),
    }
}

fn failed(error: postgres::Error) -> Error {
    ErrorCode::Storage.with(format!("The database failed: {}. PostgreSQL's log may say more.", cause(&error)))
}
