//! Stored values in PostgreSQL's binary protocol.

use std::{borrow::Cow, error::Error};

use bytes::BytesMut;
use postgres::types::{FromSql, IsNull, ToSql, Type, to_sql_checked};
use sufler_domain::sql::Value;

type WireResult<T> = Result<T, Box<dyn Error + Sync + Send>>;

/// PostgreSQL's text can't hold a NUL, yet a prompt must rebuild exactly. So a NUL is stored as this noncharacter and
/// `0`, and the noncharacter as itself and `1`.
const ESCAPE: char = '\u{FDD0}';
const ESCAPED_NUL: &str = "\u{FDD0}0";
const ESCAPED_ESCAPE: &str = "\u{FDD0}1";

/// pgvector's type has a length, a reserved field, and big-endian floats. In a blob they are little-endian.
const VECTOR: &str = "vector";
const VECTOR_HEADER_BYTES: usize = 4;

/// The server works out the type of a null, and whether a blob is bytes or a vector.
pub(super) fn type_of(value: &Value) -> Type {
    match value {
        Value::Integer(_) => Type::INT8,
        Value::Real(_) => Type::FLOAT8,
        Value::Text(_) => Type::TEXT,
        Value::Null | Value::Blob(_) => Type::UNKNOWN,
    }
}

/// A value on its way to PostgreSQL.
#[derive(Debug)]
pub(super) struct Encoded<'a>(pub(super) &'a Value);

impl ToSql for Encoded<'_> {
    fn to_sql(&self, kind: &Type, out: &mut BytesMut) -> WireResult<IsNull> {
        match self.0 {
            Value::Null => Ok(IsNull::Yes),
            Value::Integer(number) => number.to_sql_checked(kind, out),
            Value::Real(number) => number.to_sql_checked(kind, out),
            Value::Text(text) => escape(text).to_sql_checked(kind, out),
            Value::Blob(floats) if kind.name() == VECTOR => {
                let dimensions = u16::try_from(floats.len() / size_of::<f32>())?;
                out.extend_from_slice(&dimensions.to_be_bytes());
                out.extend_from_slice(&[0, 0]);
                out.extend(swap_bytes(floats));
                Ok(IsNull::No)
            }
            Value::Blob(bytes) => bytes.to_sql_checked(kind, out),
        }
    }

    fn accepts(_: &Type) -> bool {
        true
    }

    to_sql_checked!();
}

/// A value that has come from PostgreSQL.
pub(super) struct Decoded(pub(super) Value);

impl FromSql<'_> for Decoded {
    fn from_sql(kind: &Type, raw: &[u8]) -> WireResult<Self> {
        let value = match *kind {
            Type::INT4 => Value::Integer(i32::from_sql(kind, raw)?.into()),
            Type::INT8 => Value::Integer(FromSql::from_sql(kind, raw)?),
            Type::FLOAT8 => Value::Real(FromSql::from_sql(kind, raw)?),
            Type::TEXT => Value::Text(unescape(FromSql::from_sql(kind, raw)?)),
            Type::BYTEA => Value::Blob(raw.into()),
            _ if kind.name() == VECTOR => {
                let floats = raw.get(VECTOR_HEADER_BYTES..).unwrap_or_default();
                Value::Blob(swap_bytes(floats).collect())
            }
            _ => return Err(format!("a column has the type {kind}").into()),
        };
        Ok(Self(value))
    }

    fn from_sql_null(_: &Type) -> WireResult<Self> {
        Ok(Self(Value::Null))
    }

    fn accepts(_: &Type) -> bool {
        true
    }
}

fn swap_bytes(floats: &[u8]) -> impl Iterator<Item = u8> {
    floats
        .as_chunks()
        .0
        .iter()
        .flat_map(|float| u32::from_le_bytes(*float).to_be_bytes())
}

fn escape(text: &str) -> Cow<'_, str> {
    if !text.contains(['\0', ESCAPE]) {
        return Cow::Borrowed(text);
    }
    Cow::Owned(text.replace(ESCAPE, ESCAPED_ESCAPE).replace('\0', ESCAPED_NUL))
}

fn unescape(text: &str) -> String {
    if !text.contains(ESCAPE) {
        return text.to_owned();
    }
    text.replace(ESCAPED_NUL, "\0")
        .replace(ESCAPED_ESCAPE, &ESCAPE.to_string())
}
