//! The only place that binds parameters and decodes columns.

use jiff::{
    SignedDuration, Timestamp,
    civil::{Date, date},
};
use rusqlite::{
    Connection, params_from_iter,
    types::{FromSql, Value as Bound},
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};
use sufler_domain::{
    BranchId, ChatId, Digest, DocumentId, Error, ErrorCode, ExampleId, KeyId, MessageId, Purpose, Result, Role, RunId,
    VariantId, WorkerId,
};

use crate::{Channel, KeyRole, Lack, Status, VariantKind, Vote};

/// A connection inside a transaction.
pub struct Db<'a>(pub(crate) &'a Connection);

pub(crate) type Params<'a> = &'a [&'a dyn Param];

impl Db<'_> {
    /// Looks for damage.
    pub fn check(&self) -> Result<()> {
        match self.one("PRAGMA quick_check(1)", &[], |row| row.take::<String>())? {
            Some(fault) if fault != "ok" => {
                Err(ErrorCode::Storage.with(format!("The database is damaged ({fault}). Restore it from a backup.")))
            }
            _ => Ok(()),
        }
    }

    /// Returns how many rows changed.
    pub(crate) fn execute(&self, sql: &str, params: Params<'_>) -> Result<usize> {
        let params = params_from_iter(params.iter().map(|param| param.bind()));
        self.0.prepare_cached(sql).and_then(|mut statement| statement.execute(params)).map_err(storage)
    }

    pub(crate) fn all<T>(
        &self,
        sql: &str,
        params: Params<'_>,
        read: impl Fn(&mut Row<'_>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut statement = self.0.prepare_cached(sql).map_err(storage)?;
        let mut rows = statement.query(params_from_iter(params.iter().map(|param| param.bind()))).map_err(storage)?;
        let mut found = Vec::new();
        while let Some(row) = rows.next().map_err(storage)? {
            found.push(read(&mut Row { row, next: 0 })?);
        }
        Ok(found)
    }

    /// Runs one statement for each row of parameters.
    pub(crate) fn execute_each<'a, const N: usize>(
        &self,
        sql: &str,
        mut rows: impl Iterator<Item = [&'a dyn Param; N]>,
    ) -> Result<()> {
        let mut statement = self.0.prepare_cached(sql).map_err(storage)?;
        rows.try_for_each(|row| statement.execute(params_from_iter(row.map(Param::bind))).map(drop)).map_err(storage)
    }

    /// Rows as objects, by their columns' names. The statement isn't cached.
    pub(crate) fn objects(&self, sql: &str, params: Params<'_>) -> Result<Vec<Map<String, Value>>> {
        let mut statement = self.0.prepare(sql).map_err(storage)?;
        let names: Vec<String> = statement.column_names().map(String::from).collect();
        let value = |stored| match stored {
            Bound::Integer(number) => number.into(),
            Bound::Real(number) => number.into(),
            Bound::Text(text) => text.into(),
            Bound::Null | Bound::Blob(_) => Value::Null,
        };
        let object = |row: &rusqlite::Row<'_>| {
            names.iter().enumerate().map(|(index, name)| Ok((name.clone(), value(row.get(index)?)))).collect()
        };
        statement
            .query_map(params_from_iter(params.iter().map(|param| param.bind())), object)
            .and_then(Iterator::collect)
            .map_err(storage)
    }

    /// For a query that gives at most one row.
    pub(crate) fn one<T>(
        &self,
        sql: &str,
        params: Params<'_>,
        read: impl Fn(&mut Row<'_>) -> Result<T>,
    ) -> Result<Option<T>> {
        Ok(self.all(sql, params, read)?.pop())
    }
}

pub(crate) fn storage(cause: impl std::fmt::Display) -> Error {
    ErrorCode::Storage
        .with(format!("The database failed: {cause}. Check the data folder's free space and permissions."))
}

/// Columns are taken in the order of the `SELECT`.
pub(crate) struct Row<'a> {
    row: &'a rusqlite::Row<'a>,
    next: usize,
}

impl Row<'_> {
    pub(crate) fn take<T: Column>(&mut self) -> Result<T> {
        self.next += 1;
        T::decode(self.row.get(self.next - 1).map_err(storage)?)
    }

    pub(crate) fn json<T: DeserializeOwned>(&mut self) -> Result<T> {
        serde_json::from_str(self.take::<Option<String>>()?.as_deref().unwrap_or("null")).map_err(storage)
    }
}

/// A JSON column's text; JSON's null is SQL's.
pub(crate) fn json(value: &impl Serialize) -> Result<Option<String>> {
    Ok(Some(serde_json::to_string(value).map_err(Error::internal)?).filter(|text| text != "null"))
}

pub(crate) trait Param {
    fn bind(&self) -> Bound;
}

pub(crate) trait Column: Sized {
    type Stored: FromSql;
    fn decode(stored: Self::Stored) -> Result<Self>;
}

impl<T: Param + ?Sized> Param for &T {
    fn bind(&self) -> Bound {
        (*self).bind()
    }
}

impl<T: Param> Param for Option<T> {
    fn bind(&self) -> Bound {
        self.as_ref().map_or(Bound::Null, T::bind)
    }
}

impl<T: Column> Column for Option<T> {
    type Stored = Option<T::Stored>;
    fn decode(stored: Self::Stored) -> Result<Self> {
        stored.map(T::decode).transpose()
    }
}

impl Param for str {
    fn bind(&self) -> Bound {
        self.to_owned().into()
    }
}

macro_rules! stored_as {
    ($stored:ty: $($type:ty),+; |$value:ident| $bind:expr, |$column:ident| $decode:expr) => {$(
        impl Param for $type {
            fn bind(&self) -> Bound {
                let $value = self;
                $bind.into()
            }
        }

        impl Column for $type {
            type Stored = $stored;
            fn decode($column: $stored) -> Result<Self> {
                $decode
            }
        }
    )+};
}

stored_as!(String: String; |text| text.clone(), |text| Ok(text));
stored_as!(Vec<u8>: Vec<u8>; |bytes| bytes.clone(), |bytes| Ok(bytes));
stored_as!(i64: usize; |count| i64::try_from(*count).unwrap_or(i64::MAX), |count| count.try_into().map_err(storage));
stored_as!(i64: Timestamp; |time| time.as_microsecond(), |micros| Timestamp::from_microsecond(micros).map_err(storage));
stored_as!(i64: bool; |flag| i64::from(*flag), |flag| Ok(flag != 0));
stored_as!(f64: f64; |number| *number, |number| Ok(number));
stored_as!(i64: i64, u16; |number| Into::<i64>::into(*number), |number| TryInto::try_into(number).map_err(storage));
stored_as!(
    i64: Date;
    |day| day.duration_since(date(1970, 1, 1)).as_hours() / 24,
    |days| date(1970, 1, 1).checked_add(SignedDuration::from_secs(days.saturating_mul(86_400))).map_err(storage)
);
// Ids and plain enums: whatever serde writes as a string.
stored_as!(
    String: ChatId, BranchId, MessageId, VariantId, RunId, WorkerId, Digest, Role, Purpose, Status, VariantKind,
        DocumentId, ExampleId, KeyId, Channel, Vote, Lack, KeyRole;
    |word| serde_json::json!(word).as_str().unwrap_or_default().to_owned(),
    |word| serde_json::from_value(Value::String(word)).map_err(storage)
);
