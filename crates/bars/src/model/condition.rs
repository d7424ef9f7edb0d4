//! A test of one figure of a day, or of the days before it.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Figure;

/// A test of earlier days is written with this before its figure, so that it can't be taken for a test of the day.
const PREVIOUS: &str = "previous_";

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "WrittenCondition", into = "WrittenCondition")]
pub struct Condition {
    pub figure: Figure,
    pub op: Comparison,
    pub value: f64,
    /// With 0 it tests the day itself. Otherwise each of this many days before it must pass.
    pub days_before: u16,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct WrittenCondition {
    field: String,
    op: Comparison,
    value: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    days: Option<u16>,
}

impl Condition {
    /// Makes the test that a flag is set, or that it isn't.
    pub fn flag(figure: Figure, is_set: bool) -> Self {
        Self {
            figure,
            op: if is_set { Comparison::Above } else { Comparison::AtMost },
            value: 0.0,
            days_before: 0,
        }
    }
}

impl TryFrom<WrittenCondition> for Condition {
    type Error = String;

    fn try_from(written: WrittenCondition) -> Result<Self, String> {
        let (name, days_before) = match written.field.strip_prefix(PREVIOUS) {
            Some(name) => (name, written.days.unwrap_or(1).max(1)),
            None => (written.field.as_str(), 0),
        };
        Ok(Self {
            figure: Figure::named(name).ok_or_else(|| format!("there is no figure `{name}`"))?,
            op: written.op,
            value: written.value,
            days_before,
        })
    }
}

impl From<Condition> for WrittenCondition {
    fn from(condition: Condition) -> Self {
        let is_previous = condition.days_before > 0;
        let prefix = if is_previous { PREVIOUS } else { "" };
        Self {
            field: format!("{prefix}{}", condition.figure.name),
            op: condition.op,
            value: condition.value,
            days: is_previous.then_some(condition.days_before),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum Comparison {
    #[serde(rename = ">")]
    Above,
    #[serde(rename = ">=")]
    AtLeast,
    #[serde(rename = "<")]
    Below,
    #[serde(rename = "<=")]
    AtMost,
}

impl Comparison {
    pub fn sign(self) -> &'static str {
        match self {
            Self::Above => ">",
            Self::AtLeast => ">=",
            Self::Below => "<",
            Self::AtMost => "<=",
        }
    }

    pub fn is_lower_bound(self) -> bool {
        matches!(self, Self::Above | Self::AtLeast)
    }

    /// Gives the comparison that holds when both of its sides change their signs.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Above => Self::Below,
            Self::AtLeast => Self::AtMost,
            Self::Below => Self::Above,
            Self::AtMost => Self::AtLeast,
        }
    }

    /// Gives the comparison that holds when this one doesn't.
    pub fn negated(self) -> Self {
        match self {
            Self::Above => Self::AtMost,
            Self::AtLeast => Self::Below,
            Self::Below => Self::AtLeast,
            Self::AtMost => Self::Above,
        }
    }
}
