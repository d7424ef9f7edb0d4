//! Running statements on a PostgreSQL connection.

use std::{
    cell::{RefCell, RefMut},
    collections::HashMap,
    error::Error as _,
};

use postgres::{Client, Statement, binary_copy::BinaryCopyInWriter, fallible_iterator::FallibleIterator};
use sufler_domain::{
    Error, ErrorCode, Result, message,
    sql::{Connection, Dialect, Param, Value},
};

use super::{
    Address,
    wire::{self, Decoded, Encoded},
};
use crate::{Db, db::Driver};

const MAX_PREPARED_STATEMENTS: usize = 256;
/// A process that freezes inside a transaction must not keep its locks.
const SETTINGS: &str = "SET jit = off; SET idle_in_transaction_session_timeout = '60s'";
/// The seed 1 sets leases apart from the names that writes lock.
const LEASE_KEY: &str = "hashtextextended(?1, 1)";

pub(super) struct Session {
    client: RefCell<Client>,
    prepared: RefCell<HashMap<String, Statement>>,
    pub(super) is_writing: bool,
}

impl Session {
    pub(super) fn open(address: &Address) -> Result<Self> {
        let session = Self {
            client: RefCell::new(address.connect()?),
            prepared: RefCell::default(),
            is_writing: false,
        };
        session.script(SETTINGS)?;
        Ok(session)
    }

    pub(super) fn try_lease(&self, name: &str) -> Result<bool> {
        self.is_true(&format!("pg_try_advisory_lock({LEASE_KEY})"), &[name.bind()])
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
        if prepared.len() >= MAX_PREPARED_STATEMENTS {
            prepared.clear();
        }
        let types: Vec<_> = params.iter().map(wire::type_of).collect();
        let statement = self
            .client()
            .prepare_typed(&sql.replace('?', "$"), &types)
            .map_err(failed)?;
        prepared.insert(sql.into(), statement.clone());
        Ok(statement)
    }
}

impl Connection for Session {
    fn dialect(&self) -> Dialect {
        Dialect::Postgres
    }

    fn execute(&self, sql: &str, params: &[Value]) -> Result<usize> {
        let statement = self.prepare(sql, params)?;
        let mut client = self.client();
        let mut rows = client
            .query_raw(&statement, params.iter().map(Encoded))
            .map_err(failed)?;
        // The count comes after the last row.
        while rows.next().map_err(failed)?.is_some() {}
        Ok(rows.rows_affected().unwrap_or(0) as usize)
    }

    fn query(&self, sql: &str, params: &[Value], each: &mut dyn FnMut(Vec<Value>) -> Result<()>) -> Result<()> {
        let statement = self.prepare(sql, params)?;
        let mut client = self.client();
        let mut rows = client
            .query_raw(&statement, params.iter().map(Encoded))
            .map_err(failed)?;
        while let Some(row) = rows.next().map_err(failed)? {
            let mut values = Vec::with_capacity(row.len());
            for column in 0..row.len() {
                let decoded: Decoded = row.try_get(column).map_err(failed)?;
                values.push(decoded.0);
            }
            each(values)?;
        }
        Ok(())
    }

    fn column_names(&self, sql: &str, params: &[Value]) -> Result<Vec<String>> {
        let statement = self.prepare(sql, params)?;
        Ok(statement
            .columns()
            .iter()
            .map(|column| column.name().to_owned())
            .collect())
    }

    fn insert_all(&self, table: &str, rows: &[Vec<Value>]) -> Result<()> {
        let select = self.prepare(&format!("SELECT * FROM {table}"), &[])?;
        let types: Vec<_> = select.columns().iter().map(|column| column.type_().clone()).collect();
        let copy = self.prepare(&format!("COPY {table} FROM STDIN BINARY"), &[])?;
        let mut client = self.client();
        let mut writer = BinaryCopyInWriter::new(client.copy_in(&copy).map_err(failed)?, &types);
        for row in rows {
            writer.write_raw(row.iter().map(Encoded)).map_err(failed)?;
        }
        writer.finish().map_err(failed)?;
        Ok(())
    }

    fn lock(&self, name: &str, params: &[Value]) -> Result<()> {
        if self.is_writing {
            self.execute(
                &format!("SELECT pg_advisory_xact_lock(hashtextextended({name}, 0))"),
                params,
            )?;
        }
        Ok(())
    }
}

impl Driver for Session {
    fn script(&self, sql: &str) -> Result<()> {
        self.client().batch_execute(sql).map_err(failed)
    }

    fn is_leased(&self, name: &str) -> Result<bool> {
        self.is_true(
            &format!("NOT pg_try_advisory_xact_lock_shared({LEASE_KEY})"),
            &[name.bind()],
        )
    }

    fn format(&self) -> Result<usize> {
        if !self.is_true("to_regclass('sufler_format') IS NOT NULL", &[])? {
            return Ok(0);
        }
        Ok(Db(self)
            .one("SELECT version FROM sufler_format", &[], |row| row.take())?
            .unwrap_or(0))
    }

    fn set_format(&self, format: usize) -> Result<()> {
        self.script(&format!(
            "DELETE FROM sufler_format; INSERT INTO sufler_format VALUES ({format})"
        ))
    }

    /// The server looks after its own pages, so it is enough that it answers.
    fn check(&self) -> Result<()> {
        self.format()?;
        Ok(())
    }
}

/// Sets up what the migrations take for granted.
pub(super) fn prepare_database(db: &Db<'_>) -> Result<()> {
    let is_utf8 = db.execute("SELECT WHERE current_setting('server_encoding') = 'UTF8'", &[])? > 0;
    if !is_utf8 {
        return Err(ErrorCode::InvalidSettings.with(message!("postgres_not_utf8")));
    }
    if db.0.script("CREATE EXTENSION IF NOT EXISTS vector").is_err() {
        return Err(ErrorCode::InvalidSettings.with(message!("postgres_lacks_pgvector")));
    }
    db.0.script("CREATE TABLE IF NOT EXISTS sufler_format (version BIGINT NOT NULL)")
}

/// Describes an error without the server's details, which may quote users' text.
pub(super) fn cause_of(error: &postgres::Error) -> String {
    if let Some(refusal) = error.as_db_error() {
        return refusal.message().to_owned();
    }
    match error.source() {
        Some(source) => format!("{error}: {source}"),
        None => error.to_string(),
    }
}

fn failed(error: postgres::Error) -> Error {
    ErrorCode::Storage.with(message!("postgres_failed", cause = cause_of(&error)))
}
