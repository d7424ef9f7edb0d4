//! Stored values in PostgreSQL's binary protocol.

use std::{borrow::Cow, error::Error};

use bytes::BytesMut;
use postgres::types::{FromSql, IsNull, ToSql, Type, to_sql_checked};

use crate::value::Value;

type Outcome<T> = Result<T, Box<dyn Error + Sync + Send>>;

/// PostgreSQL's text can't hold a NUL, yet a prompt must rebuild exactly. So a NUL is stored as this noncharacter and
/// `0`, and the noncharacter as itself and `1`.
const ESCAPE: char = '\u{FDD0}';
const ESCAPED_NUL: &str = "\u{FDD0}0";
const ESCAPED_ESCAPE: &str = "\u{FDD0}1";

/// pgvector's type: a length, a reserved field, and big-endian floats. In a blob they are little-endian.
const VECTOR: &str = "vector";
const VECTOR_HEADER: usize = 4;

/// The server works out the type of a null, and whether a blob is bytes or a vector.
pub(super) fn type_of(value: &Value) -> Type {
    match value {
        Value::Integer(_) => Type::INT8,
        Value::Real(_) => Type::FLOAT8,
        Value::Text(_) => Type::TEXT,
        Value::Null | Value::Blob(_) => Type::UNKNOWN,
    }
}

impl ToSql for Value {
    fn to_sql(&self, kind: &Type, out: &mut BytesMut) -> Outcome<IsNull> {
        match self {
            Self::Null => Ok(IsNull::Yes),
            Self::Integer(number) => number.to_sql_checked(kind, out),
            Self::Real(number) => number.to_sql_checked(kind, out),
            Self::Text(text) => escape(text).to_sql_checked(kind, out),
            Self::Blob(floats) if kind.name() == VECTOR => {
                out.extend(u16::try_from(floats.len() / size_of::<f32>())?.to_be_bytes().into_iter().chain([0, 0]));
                out.extend(swap_bytes(floats));
                Ok(IsNull::No)
            }
            Self::Blob(bytes) => bytes.to_sql_checked(kind, out),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

impl FromSql<'_> for Value {
    fn from_sql(kind: &Type, raw: &[u8]) -> Outcome<Self> {
        Ok(match *kind {
            Type::INT4 => Self::Integer(i32::from_sql(kind, raw)?.into()),
            Type::INT8 => Self::Integer(FromSql::from_sql(kind, raw)?),
            Type::FLOAT8 => Self::Real(FromSql::from_sql(kind, raw)?),
            Type::TEXT => Self::Text(unescape(FromSql::from_sql(kind, raw)?)),
            Type::BYTEA => Self::Blob(raw.into()),
            _ if kind.name() == VECTOR => {
                Self::Blob(swap_bytes(raw.get(VECTOR_HEADER..).unwrap_or_default()).collect())
            }
            _ => return Err(format!("a column has the type {kind}").into()),
        })
    }

    fn from_sql_null(_: &Type) -> Outcome<Self> {
        Ok(Self::Null)
    }

    fn accepts(_: &Type) -> bool {
        true
    }
}

fn swap_bytes(floats: &[u8]) -> impl Iterator<Item = u8> {
    floats.as_chunks().0.iter().flat_map(|float| u32::from_le_bytes(*float).to_be_bytes())
}

fn escape(text: &str) -> Cow<'_, str> {
    match text.contains(['\0', ESCAPE]) {
        true => text.replace(ESCAPE, ESCAPED_ESCAPE).replace('\0', ESCAPED_NUL).into(),
        false => text.into(),
    }
}

fn unescape(text: &str) -> String {
    match text.contains(ESCAPE) {
        true => text.replace(ESCAPED_NUL, "\0").replace(ESCAPED_ESCAPE, &ESCAPE.to_string()),
        false => text.into(),
    }
}
