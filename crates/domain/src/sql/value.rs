//! Rust's types to stored values, and back.

use jiff::{
    SignedDuration, Timestamp,
    civil::{Date, date},
};
use serde::{Serialize, de::DeserializeOwned};

use crate::{
    BranchId, ChatId, Digest, DocumentId, Error, ErrorCode, ExampleId, KeyId, LeadId, LeadStatus, MessageId, Purpose,
    Result, Role, RunId, VariantId, WorkerId, message,
};

const EPOCH: Date = date(1970, 1, 1);

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Value {
    #[default]
    Null,
    Integer(i64),
    Real(f64),
    Text(String),
    Blob(Vec<u8>),
}

impl Value {
    pub fn into_json(self) -> serde_json::Value {
        match self {
            Self::Integer(number) => number.into(),
            Self::Real(number) => number.into(),
            Self::Text(text) => text.into(),
            Self::Null | Self::Blob(_) => serde_json::Value::Null,
        }
    }
}

pub fn damaged(cause: impl std::fmt::Display) -> Error {
    ErrorCode::Storage.with(message!("database_damaged", cause = cause.to_string()))
}

/// Columns are taken in the order of the `SELECT`.
pub struct Row(std::vec::IntoIter<Value>);

impl From<Vec<Value>> for Row {
    fn from(values: Vec<Value>) -> Self {
        Self(values.into_iter())
    }
}

impl Row {
    pub fn take<T: Column>(&mut self) -> Result<T> {
        T::decode(self.0.next().unwrap_or_default())
    }

    pub fn json<T: DeserializeOwned>(&mut self) -> Result<T> {
        serde_json::from_str(self.take::<Option<String>>()?.as_deref().unwrap_or("null")).map_err(damaged)
    }

    pub fn rest(&mut self) -> impl Iterator<Item = Value> {
        self.0.by_ref()
    }
}

/// Gives a JSON column's text. JSON's null becomes SQL's.
pub fn json(value: &impl Serialize) -> Result<Option<String>> {
    Ok(Some(serde_json::to_string(value).map_err(Error::internal)?).filter(|text| text != "null"))
}

pub trait Param {
    fn bind(&self) -> Value;
}

pub trait Column: Sized {
    fn decode(stored: Value) -> Result<Self>;
}

impl<T: Param + ?Sized> Param for &T {
    fn bind(&self) -> Value {
        (*self).bind()
    }
}

impl<T: Param> Param for Option<T> {
    fn bind(&self) -> Value {
        self.as_ref().map_or(Value::Null, T::bind)
    }
}

impl<T: Column> Column for Option<T> {
    fn decode(stored: Value) -> Result<Self> {
        match stored {
            Value::Null => Ok(None),
            stored => Ok(Some(T::decode(stored)?)),
        }
    }
}

impl Param for str {
    fn bind(&self) -> Value {
        Value::Text(self.into())
    }
}

macro_rules! stored_as {
    ($kind:ident: $($type:ty),+; |$value:ident| $bind:expr, |$column:ident| $decode:expr) => {$(
        impl Param for $type {
            fn bind(&self) -> Value {
                let $value = self;
                Value::$kind($bind)
            }
        }

        impl Column for $type {
            fn decode(stored: Value) -> Result<Self> {
                let Value::$kind($column) = stored else {
                    return Err(damaged(concat!("a column holds no ", stringify!($type))));
                };
                $decode
            }
        }
    )+};
}

stored_as!(Text: String; |text| text.clone(), |text| Ok(text));
stored_as!(Blob: Vec<u8>; |bytes| bytes.clone(), |bytes| Ok(bytes));
stored_as!(
    Blob: Vec<f32>;
    |vector| vector.iter().flat_map(|value| value.to_le_bytes()).collect(),
    |bytes| Ok(bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect())
);
stored_as!(Real: f64; |number| *number, |number| Ok(number));
stored_as!(Integer: usize; |count| i64::try_from(*count).unwrap_or(i64::MAX), |count| count.try_into().map_err(damaged));
stored_as!(Integer: Timestamp; |time| time.as_microsecond(), |micros| Timestamp::from_microsecond(micros).map_err(damaged));
stored_as!(Integer: bool; |flag| i64::from(*flag), |flag| Ok(flag != 0));
stored_as!(Integer: i64, u16; |number| Into::<i64>::into(*number), |number| TryInto::try_into(number).map_err(damaged));
stored_as!(
    Integer: Date;
    |day| day.duration_since(EPOCH).as_hours() / 24,
    |days| EPOCH.checked_add(SignedDuration::from_secs(days.saturating_mul(86_400))).map_err(damaged)
);

/// Lets ids and plain enums be bound and read, as the strings that serde writes for them.
#[macro_export]
macro_rules! stored_as_text {
    ($($type:ty),+ $(,)?) => {$(
        impl $crate::sql::Param for $type {
            fn bind(&self) -> $crate::sql::Value {
                $crate::sql::Value::Text(serde_json::json!(self).as_str().unwrap_or_default().to_owned())
            }
        }

        impl $crate::sql::Column for $type {
            fn decode(stored: $crate::sql::Value) -> $crate::Result<Self> {
                let word: String = $crate::sql::Column::decode(stored)?;
                serde_json::from_value(word.into()).map_err($crate::sql::damaged)
            }
        }
    )+};
}

stored_as_text!(
    BranchId, ChatId, DocumentId, ExampleId, KeyId, LeadId, MessageId, RunId, VariantId, WorkerId
);
stored_as_text!(Digest, LeadStatus, Purpose, Role);
