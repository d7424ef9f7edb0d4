//! Running statements on a SQLite connection.

use std::path::Path;

use rusqlite::{
    ToSql, params_from_iter,
    types::{Assign, FromSql, FromSqlResult, ValueRef},
};
use sufler_domain::{
    Result,
    sql::{Connection, Dialect, Value, damaged},
};

use super::{failed, files};
use crate::{Db, db::Driver};

pub(crate) struct SqliteDriver<'a>(pub(crate) &'a rusqlite::Connection);

impl Connection for SqliteDriver<'_> {
    fn dialect(&self) -> Dialect {
        Dialect::Sqlite
    }

    fn execute(&self, sql: &str, params: &[Value]) -> Result<usize> {
        let mut statement = self.0.prepare_cached(sql).map_err(failed)?;
        statement
            .execute(params_from_iter(params.iter().map(Encoded)))
            .map_err(failed)
    }

    fn query(&self, sql: &str, params: &[Value], each: &mut dyn FnMut(Vec<Value>) -> Result<()>) -> Result<()> {
        let mut statement = self.0.prepare_cached(sql).map_err(failed)?;
        let columns = statement.column_count();
        let mut rows = statement
            .query(params_from_iter(params.iter().map(Encoded)))
            .map_err(failed)?;
        while let Some(row) = rows.next().map_err(failed)? {
            let mut values = Vec::with_capacity(columns);
            for column in 0..columns {
                let decoded: Decoded = row.get(column).map_err(failed)?;
                values.push(decoded.0);
            }
            each(values)?;
        }
        Ok(())
    }

    fn column_names(&self, sql: &str, _: &[Value]) -> Result<Vec<String>> {
        let statement = self.0.prepare_cached(sql).map_err(failed)?;
        let names = statement.column_names().map(String::from).collect();
        Ok(names)
    }

    fn insert_all(&self, table: &str, rows: &[Vec<Value>]) -> Result<()> {
        let Some(first) = rows.first() else { return Ok(()) };
        let sql = format!("INSERT INTO {table} VALUES ({})", vec!["?"; first.len()].join(", "));
        let mut statement = self.0.prepare_cached(&sql).map_err(failed)?;
        for row in rows {
            statement
                .execute(params_from_iter(row.iter().map(Encoded)))
                .map_err(failed)?;
        }
        Ok(())
    }

    /// There is only ever one write at a time.
    fn lock(&self, _: &str, _: &[Value]) -> Result<()> {
        Ok(())
    }
}

impl Driver for SqliteDriver<'_> {
    fn script(&self, sql: &str) -> Result<()> {
        self.0.execute_batch(sql).map_err(failed)
    }

    fn is_leased(&self, name: &str) -> Result<bool> {
        let database = Path::new(self.0.path().unwrap_or_default());
        Ok(files::is_locked(&files::leases_folder(database).join(name)))
    }

    fn format(&self) -> Result<usize> {
        let format: u16 = self
            .0
            .pragma_query_value(None, "user_version", |row| row.get(0))
            .map_err(failed)?;
        Ok(usize::from(format))
    }

    fn set_format(&self, format: usize) -> Result<()> {
        self.script(&format!("PRAGMA user_version = {format}"))
    }

    fn check(&self) -> Result<()> {
        match Db(self).one("PRAGMA quick_check(1)", &[], |row| row.take::<String>())? {
            Some(verdict) if verdict != "ok" => Err(damaged(verdict)),
            _ => Ok(()),
        }
    }
}

/// A value on its way to SQLite.
struct Encoded<'a>(&'a Value);

impl ToSql for Encoded<'_> {
    fn to_sql(&self, parameter: Assign<'_>) -> rusqlite::Result<()> {
        match self.0 {
            Value::Null => rusqlite::types::Null.to_sql(parameter),
            Value::Integer(number) => number.to_sql(parameter),
            Value::Real(number) => number.to_sql(parameter),
            Value::Text(text) => text.to_sql(parameter),
            Value::Blob(bytes) => bytes.to_sql(parameter),
        }
    }
}

/// A value that has come from SQLite.
struct Decoded(Value);

impl FromSql for Decoded {
    fn column_result(stored: ValueRef<'_>) -> FromSqlResult<Self> {
        let value = match stored {
            ValueRef::Null => Value::Null,
            ValueRef::Integer(number) => Value::Integer(number),
            ValueRef::Real(number) => Value::Real(number),
            ValueRef::Text(_) => Value::Text(stored.as_str()?.into()),
            ValueRef::Blob(bytes) => Value::Blob(bytes.into()),
        };
        Ok(Self(value))
    }
}
