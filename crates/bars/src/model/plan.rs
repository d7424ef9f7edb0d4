//! The typed plan of a query, and what running it gives.

use std::ops::Range;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Condition, EventDays, Figure, Hours, Measure};

/// The keys of the months of the year.
pub const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

/// Gives the next number that is 1, 2 or 5 times a power of ten.
pub fn round_step(rough: f64) -> f64 {
    let power = 10_f64.powf(rough.log10().floor());
    let mut steps = [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power);
    steps.find(|step| *step >= rough).unwrap_or(10.0 * power)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Grouping {
    Hour,
    Day,
    Weekday,
    Week,
    Month,
    MonthOfYear,
    Quarter,
    Year,
}

impl Grouping {
    pub fn name(self) -> &'static str {
        match self {
            Self::Hour => "hour",
            Self::Day => "day",
            Self::Weekday => "weekday",
            Self::Week => "week",
            Self::Month => "month",
            Self::MonthOfYear => "month_of_year",
            Self::Quarter => "quarter",
            Self::Year => "year",
        }
    }

    /// Tells whether a group is a run of days, with a first open and a last close.
    pub fn is_period(self) -> bool {
        matches!(self, Self::Week | Self::Month | Self::Quarter | Self::Year)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Asc,
    Desc,
}

impl Direction {
    pub fn reversed(self) -> Self {
        match self {
            Self::Asc => Self::Desc,
            Self::Desc => Self::Asc,
        }
    }
}

/// What rows are sorted by.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum SortKey {
    Date,
    /// A figure of a day.
    Figure(Figure),
    /// A figure of a group.
    Measure(Measure),
    /// A period's change from its first open to its last close.
    TotalChange,
}

impl SortKey {
    pub fn column(self) -> String {
        match self {
            Self::Date => "key".to_owned(),
            Self::Figure(figure) => figure.name.to_owned(),
            Self::Measure(measure) => measure.column(),
            Self::TotalChange => "total_change_pct".to_owned(),
        }
    }
}

/// The bars that a day's candle is made of.
#[derive(Debug, Clone)]
pub struct Source {
    pub series: usize,
    pub day: Hours,
    /// The minutes of the trading day whose bars count.
    pub stretches: Vec<Range<u16>>,
    /// If a session's hours have changed, these take the place of `stretches`, each from its day on. They are in order.
    pub later_stretches: Vec<(Date, Vec<Range<u16>>)>,
}

impl Source {
    pub fn takes_whole_days(&self) -> bool {
        self.stretches.first() == Some(&(0..self.day.length()))
    }

    /// Keeps only the first minutes of each day.
    pub(crate) fn opening(&self, minutes: u16) -> Self {
        let first_minutes = |stretches: &[Range<u16>]| {
            let first = stretches.iter().take(1);
            first
                .map(|stretch| stretch.start..stretch.end.min(stretch.start.saturating_add(minutes)))
                .collect()
        };
        let later = self.later_stretches.iter();
        Self {
            stretches: first_minutes(&self.stretches),
            later_stretches: later.map(|(since, later)| (*since, first_minutes(later))).collect(),
            ..*self
        }
    }

    /// Gives the minutes of the day at which it cuts. No bar or rollup may lie across one.
    pub fn cuts(&self) -> Vec<u16> {
        let mut cuts = Vec::new();
        let later_stretches = self.later_stretches.iter().flat_map(|(_, stretches)| stretches);
        for stretch in self.stretches.iter().chain(later_stretches) {
            cuts.extend([stretch.start, stretch.end]);
        }
        cuts.retain(|minute| (1..self.day.length()).contains(minute));
        cuts
    }

    /// Gives the same with the start of each hour of the clock.
    pub(crate) fn hourly_cuts(&self) -> Vec<u16> {
        let mut cuts = self.cuts();
        cuts.extend((1..self.day.length()).filter(|minute| self.day.clock(*minute).0.is_multiple_of(60)));
        cuts
    }
}

/// All that the database needs to answer. It holds no text from a user or a model.
#[derive(Debug, Clone)]
pub struct Plan {
    pub source: Source,
    /// The bars that a correlation is with.
    pub other_source: Option<Source>,
    pub start: Option<Date>,
    pub end: Option<Date>,
    /// Monday is 1. An empty list means all, as it does for `months`.
    pub weekdays: Vec<usize>,
    pub months: Vec<usize>,
    /// The chosen days meet these.
    pub conditions: Vec<Condition>,
    /// A share or a streak counts the chosen days that meet these.
    pub counted: Vec<Condition>,
    /// The days of each event that a condition tests.
    pub events: Vec<EventDays>,
    /// The length of the opening range.
    pub opening_minutes: u16,
    pub shape: Shape,
    /// These are computed besides the columns that every row of its shape has.
    pub measures: Vec<Measure>,
    pub order: Option<(SortKey, Direction)>,
    /// The column `to_mean` is this measure over its mean across all the groups.
    pub against_mean: Option<Measure>,
    pub limit: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Shape {
    /// A row for each combination of these, or one row if there are none.
    Groups(Vec<Grouping>),
    Days,
    /// The hours in which the days' highs (`Desc`) or lows (`Asc`) came.
    Extremes(Direction),
    /// How many days fall into each equal step of a figure.
    Histogram(Figure),
}

impl Plan {
    pub fn is_by_hour(&self) -> bool {
        matches!(&self.shape, Shape::Groups(groupings) if groupings.contains(&Grouping::Hour))
    }

    /// Gives the figures that it tests, measures or sorts by. One may come twice.
    pub fn figures(&self) -> Vec<Figure> {
        let mut figures = Vec::new();
        for condition in self.conditions.iter().chain(&self.counted) {
            figures.push(condition.figure);
        }
        figures.extend(self.breakdown());
        figures.extend(self.measures.iter().filter_map(|measure| measure.field));
        match self.order {
            Some((SortKey::Figure(figure), _)) => figures.push(figure),
            Some((SortKey::Measure(measure), _)) => figures.extend(measure.field),
            _ => {}
        }
        if let Shape::Histogram(figure) = self.shape {
            figures.push(figure);
        }
        figures
    }

    /// Gives the flags whose shares are told beside the counted one.
    pub fn breakdown(&self) -> Vec<Figure> {
        match self.counted[..] {
            [only] if only.days_before == 0 => only.figure.breakdown().collect(),
            _ => Vec::new(),
        }
    }

    /// Gives the minutes of the day at which the plan cuts its own source. No bar may lie across one.
    pub fn cuts(&self) -> Vec<u16> {
        let mut cuts = self.source.cuts();
        if self.is_by_hour() || matches!(self.shape, Shape::Extremes(_)) {
            cuts = self.source.hourly_cuts();
        }
        if self.figures().iter().any(|figure| figure.needs_opening_range()) {
            cuts.extend(self.source.opening(self.opening_minutes).cuts());
        }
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
    /// The number of days that there are before the conditions choose among them.
    pub candidates: usize,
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
