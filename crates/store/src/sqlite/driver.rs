use std::path::Path;

use rusqlite::{
    Connection, ToSql, params_from_iter,
    types::{Assign, FromSql, FromSqlResult, ValueRef},
};
use sufler_domain::Result;

use super::{failed, files};
use crate::{
    Db,
    db::Driver,
    dialect::Dialect,
    value::{Value, damaged},
};

impl Driver for Connection {
    fn dialect(&self) -> Dialect {
        Dialect::Sqlite
    }

    fn script(&self, sql: &str) -> Result<()> {
        self.execute_batch(sql).map_err(failed)
    }

    fn execute(&self, sql: &str, params: &[Value]) -> Result<usize> {
        self.prepare_cached(sql).and_then(|mut statement| statement.execute(params_from_iter(params))).map_err(failed)
    }

    fn query(&self, sql: &str, params: &[Value], each: &mut dyn FnMut(Vec<Value>) -> Result<()>) -> Result<()> {
        let mut statement = self.prepare_cached(sql).map_err(failed)?;
        let columns = statement.column_count();
        let rows = statement.query_map(params_from_iter(params), |row| (0..columns).map(|at| row.get(at)).collect());
        rows.map_err(failed)?.try_for_each(|row| each(row.map_err(failed)?))
    }

    fn column_names(&self, sql: &str, _: &[Value]) -> Result<Vec<String>> {
        Ok(self.prepare_cached(sql).map_err(failed)?.column_names().map(String::from).collect())
    }

    fn insert_all(&self, table: &str, rows: &[Vec<Value>]) -> Result<()> {
        let Some(first) = rows.first() else { return Ok(()) };
        let sql = format!("INSERT INTO {table} VALUES ({})", vec!["?"; first.len()].join(", "));
        let mut statement = self.prepare_cached(&sql).map_err(failed)?;
        rows.iter().try_for_each(|row| statement.execute(params_from_iter(row)).map(drop)).map_err(failed)
    }

    /// There is only ever one write at a time.
    fn hold(&self, _: &str, _: &[Value]) -> Result<()> {
        Ok(())
    }

    fn is_leased(&self, name: &str) -> Result<bool> {
        Ok(files::is_locked(&files::leases(Path::new(self.path().unwrap_or_default())).join(name)))
    }

    fn format(&self) -> Result<usize> {
        self.pragma_query_value(None, "user_version", |row| row.get::<_, u16>(0)).map(usize::from).map_err(failed)
    }

    fn set_format(&self, format: usize) -> Result<()> {
        self.script(&format!("PRAGMA user_version = {format}"))
    }

    fn check(&self) -> Result<()> {
        let fault = Db(self).one("PRAGMA quick_check(1)", &[], |row| row.take::<String>())?;
        fault.filter(|fault| fault != "ok").map(damaged).map_or(Ok(()), Err)
    }
}

impl ToSql for Value {
    fn to_sql(&self, place: Assign<'_>) -> rusqlite::Result<()> {
        match self {
            Self::Null => rusqlite::types::Null.to_sql(place),
            Self::Integer(number) => number.to_sql(place),
            Self::Real(number) => number.to_sql(place),
            Self::Text(text) => text.to_sql(place),
            Self::Blob(bytes) => bytes.to_sql(place),
        }
    }
}

impl FromSql for Value {
    fn column_result(stored: ValueRef<'_>) -> FromSqlResult<Self> {
        Ok(match stored {
            ValueRef::Null => Self::Null,
            ValueRef::Integer(number) => Self::Integer(number),
            ValueRef::Real(number) => Self::Real(number),
            ValueRef::Text(_) => Self::Text(stored.as_str()?.into()),
            ValueRef::Blob(bytes) => Self::Blob(bytes.into()),
        })
    }
}
