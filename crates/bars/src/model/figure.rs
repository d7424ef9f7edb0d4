//! What can be computed of one candle. `data/figures.toml` defines each figure.

use std::{borrow::Cow, collections::BTreeMap, fmt, ops::Deref, sync::LazyLock};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

static FIGURES: LazyLock<BTreeMap<String, Definition>> =
    LazyLock::new(|| toml::from_str(include_str!("../../data/figures.toml")).expect("the built-in figures are valid"));

/// One of the built-in figures. It is written as its name.
#[derive(Clone, Copy)]
pub struct Figure {
    pub name: &'static str,
    definition: &'static Definition,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Definition {
    pub family: String,
    pub unit: Unit,
    #[serde(default)]
    pub is_signed: bool,
    pub side: Option<Side>,
    pub session: Option<String>,
    #[serde(default)]
    breakdown: Vec<String>,
    #[serde(default)]
    pub(crate) sql: String,
    pub(crate) among: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    Price,
    Points,
    Percent,
    Contracts,
    Flag,
    Event,
}

/// The way in which a price moved, or left a range.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Up,
    Down,
    UpOnly,
    DownOnly,
    Both,
    Neither,
}

impl Figure {
    pub fn all() -> impl Iterator<Item = Self> {
        FIGURES.iter().map(|(name, definition)| Self { name, definition })
    }

    pub fn named(name: &str) -> Option<Self> {
        let (name, definition) = FIGURES.get_key_value(name)?;
        Some(Self { name, definition })
    }

    /// Gives a figure that the code itself names.
    pub fn built_in(name: &'static str) -> Self {
        Self::named(name).expect("the code names only figures that are defined")
    }

    pub fn is(self, family: &str) -> bool {
        self.family == family
    }

    /// Tells whether it is a change of the price, from the open or from the previous close.
    pub fn is_change(self) -> bool {
        self.is("change") || self.is("return")
    }

    /// Tells whether it is 1 or 0, for yes or no.
    pub fn is_flag(self) -> bool {
        matches!(self.unit, Unit::Flag | Unit::Event)
    }

    pub fn needs_previous_day(self) -> bool {
        self.sql.contains("previous_")
    }

    pub fn needs_opening_range(self) -> bool {
        self.sql.contains("opening_")
    }

    pub fn breakdown(self) -> impl Iterator<Item = Self> {
        self.definition.breakdown.iter().filter_map(|name| Self::named(name))
    }

    pub fn in_unit(self, unit: Unit) -> Option<Self> {
        Self::find(&self.family, unit, self.is_signed, self.side)
    }

    pub fn with_sign(self, is_signed: bool) -> Option<Self> {
        Self::find(&self.family, self.unit, is_signed, self.side)
    }

    pub fn on_side(self, side: Side) -> Option<Self> {
        Self::find(&self.family, self.unit, self.is_signed, Some(side))
    }

    pub fn on_any_side(self) -> Option<Self> {
        Self::find(&self.family, self.unit, self.is_signed, None)
    }

    pub fn in_family(self, family: &str) -> Option<Self> {
        Self::find(family, self.unit, self.is_signed, self.side)
    }

    fn find(family: &str, unit: Unit, is_signed: bool, side: Option<Side>) -> Option<Self> {
        Self::all().find(|other| {
            other.family == family && other.unit == unit && other.is_signed == is_signed && other.side == side
        })
    }
}

impl Deref for Figure {
    type Target = Definition;

    fn deref(&self) -> &Definition {
        self.definition
    }
}

impl PartialEq for Figure {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Debug for Figure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name)
    }
}

impl Serialize for Figure {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name)
    }
}

impl<'de> Deserialize<'de> for Figure {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let name = String::deserialize(deserializer)?;
        Self::named(&name).ok_or_else(|| D::Error::custom(format!("there is no figure `{name}`")))
    }
}

impl JsonSchema for Figure {
    fn schema_name() -> Cow<'static, str> {
        "Figure".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "enum": FIGURES.keys().collect::<Vec<_>>()})
    }
}
