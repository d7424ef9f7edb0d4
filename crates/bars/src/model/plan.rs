//! The typed plan of a query, and what running it gives.

use std::ops::Range;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Hours;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Grouping {
    Hour,
    Day,
    Weekday,
    Week,
    Month,
    Quarter,
    Year,
}

impl Grouping {
    /// Tells whether a group is a run of days, with a first open and a last close.
    pub fn is_period(self) -> bool {
        matches!(self, Self::Week | Self::Month | Self::Quarter | Self::Year)
    }
}

/// A column to test or to sort by: the first four are a day's, the rest a group's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    Range,
    ChangePct,
    GapPct,
    Volume,
    AvgRange,
    AvgChangePct,
    AvgVolume,
    TotalChangePct,
}

impl Metric {
    pub fn column(self) -> &'static str {
        match self {
            Self::Range => "range",
            Self::ChangePct => "change_pct",
            Self::GapPct => "gap_pct",
            Self::Volume => "volume",
            Self::AvgRange => "avg_range",
            Self::AvgChangePct => "avg_change_pct",
            Self::AvgVolume => "avg_volume",
            Self::TotalChangePct => "total_change_pct",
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
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Condition {
    pub field: Metric,
    pub op: Comparison,
    pub value: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Asc,
    Desc,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Order {
    pub metric: Metric,
    pub dir: Direction,
}

/// All that the database needs to answer. It holds no text from a user or a model.
#[derive(Debug, Clone)]
pub struct Plan {
    pub series: usize,
    pub day: Hours,
    /// The minutes of the trading day whose bars count.
    pub stretches: Vec<Range<u16>>,
    /// If a session's hours have changed, these take the place of `stretches`, each from its day on. They are in order.
    pub later_stretches: Vec<(Date, Vec<Range<u16>>)>,
    pub start: Option<Date>,
    pub end: Option<Date>,
    /// Monday is 1. An empty list means all, as it does for `months`.
    pub weekdays: Vec<usize>,
    pub months: Vec<usize>,
    /// Only these days count, if there is a list.
    pub dates: Option<Vec<Date>>,
    pub conditions: Vec<Condition>,
    pub shape: Shape,
    pub order: Option<Order>,
    /// Whether to add the column `to_mean`, which is the sorted figure over its mean across all the rows.
    pub against_mean: bool,
    pub limit: usize,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Shape {
    Groups(Option<Grouping>),
    Days,
    /// The hours in which the days' highs (`Desc`) or lows (`Asc`) came.
    Extremes(Direction),
}

impl Plan {
    /// Tells whether every bar between its first and its last counts.
    pub fn is_unbroken(&self) -> bool {
        let is_filtered =
            !self.weekdays.is_empty() || !self.months.is_empty() || self.dates.is_some() || !self.conditions.is_empty();
        !is_filtered && self.takes_whole_days()
    }

    pub(crate) fn takes_whole_days(&self) -> bool {
        self.stretches.first() == Some(&(0..self.day.length()))
    }

    /// Gives the minutes of the day at which the plan cuts. No bar or rollup may lie across one.
    pub fn cuts(&self) -> Vec<u16> {
        let mut cuts = Vec::new();
        let later_stretches = self.later_stretches.iter().flat_map(|(_, stretches)| stretches);
        for stretch in self.stretches.iter().chain(later_stretches) {
            cuts.extend([stretch.start, stretch.end]);
        }
        let is_by_hour = matches!(self.shape, Shape::Groups(Some(Grouping::Hour)) | Shape::Extremes(_));
        if is_by_hour {
            cuts.extend((0..self.day.length()).filter(|minute| self.day.clock(*minute).0.is_multiple_of(60)));
        }
        cuts.retain(|minute| (1..self.day.length()).contains(minute));
        cuts
    }
}

pub type Row = Map<String, Value>;

#[derive(Debug, Clone, Default)]
pub struct Rows {
    pub sql: String,
    pub rows: Vec<Row>,
    pub coverage: Coverage,
}

/// The days that the rows rest on.
#[derive(Debug, Clone, Default)]
pub struct Coverage {
    pub days: usize,
    pub first: Option<Date>,
    pub last: Option<Date>,
    /// The number of days whose bars span less than nine tenths of the usual time.
    pub incomplete: usize,
    /// The number of runs of five or more dates with no bars, between the first and the last day.
    pub holes: usize,
    /// The number of days that have no volume.
    pub without_volume: usize,
    /// The days, from the first to the last, that open far from the close before them.
    pub jumps: Vec<Date>,
}
