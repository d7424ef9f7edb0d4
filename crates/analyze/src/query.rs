//! The typed query. It is part of the API's output and of stored state.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sufler_bars::{Condition, Grouping, Hours, Metric, Order};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct ParsedQuery {
    pub(crate) what: What,
    pub(crate) symbol: Option<String>,
    pub(crate) period: Option<Period>,
    pub(crate) filters: Filters,
    pub(crate) group_by: Option<Grouping>,
    pub(crate) order_by: Option<Order>,
    pub(crate) top_n: Option<usize>,
    pub(crate) items: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum What {
    Volatility,
    #[default]
    Statistics,
    Volume,
    Change,
    Days,
    EventTimeHigh,
    EventTimeLow,
    Compare,
}

/// Trading days, inclusive.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Period {
    #[schemars(with = "Option<String>")]
    pub(crate) start: Option<Date>,
    #[schemars(with = "Option<String>")]
    pub(crate) end: Option<Date>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct Filters {
    pub(crate) weekdays: Vec<Weekday>,
    pub(crate) months: Vec<usize>,
    pub(crate) session: Option<String>,
    #[schemars(with = "Option<Window>")]
    pub(crate) time: Option<Hours>,
    pub(crate) event: Option<Event>,
    pub(crate) conditions: Vec<Condition>,
}

#[derive(JsonSchema)]
#[expect(dead_code, reason = "it is only the schema of `Hours`")]
struct Window {
    start: String,
    end: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Weekday {
    Monday,
    Tuesday,
    Wednesday,
    Thursday,
    Friday,
    Saturday,
    Sunday,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Event {
    Opex,
    QuadWitching,
}

impl Weekday {
    pub(crate) const ALL: [Self; 7] = [
        Self::Monday,
        Self::Tuesday,
        Self::Wednesday,
        Self::Thursday,
        Self::Friday,
        Self::Saturday,
        Self::Sunday,
    ];

    pub(crate) fn key(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub(crate) fn of(key: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|day| day.key() == key)
    }
}

impl What {
    pub(crate) fn is_event_time(self) -> bool {
        matches!(self, Self::EventTimeHigh | Self::EventTimeLow)
    }

    /// The day's figure that it is about.
    pub(crate) fn field(self) -> Option<Metric> {
        match self {
            Self::Volatility => Some(Metric::Range),
            Self::Volume => Some(Metric::Volume),
            Self::Change => Some(Metric::ChangePct),
            _ => None,
        }
    }

    pub(crate) fn about(field: Metric) -> Self {
        match day_field(field) {
            Metric::Volume => Self::Volume,
            Metric::ChangePct => Self::Change,
            Metric::GapPct => Self::Days,
            _ => Self::Volatility,
        }
    }
}

impl Period {
    pub(crate) fn year(year: i16) -> Option<Self> {
        let start = Date::new(year, 1, 1).ok()?;
        Some(Self {
            start: Some(start),
            end: Some(start.last_of_year()),
        })
    }

    /// The one year that it lies in.
    pub(crate) fn only_year(self) -> Option<i16> {
        Some(self.start?.year()).filter(|year| self.end.is_some_and(|end| end.year() == *year))
    }
}

/// The day's figure that a metric averages.
pub(crate) fn day_field(metric: Metric) -> Metric {
    match metric {
        Metric::AvgRange => Metric::Range,
        Metric::AvgVolume => Metric::Volume,
        Metric::AvgChangePct | Metric::TotalChangePct => Metric::ChangePct,
        field => field,
    }
}

impl ParsedQuery {
    /// The column of this query's rows that stands for a day's figure. A month's change is its whole return.
    pub(crate) fn metric(&self, field: Metric) -> Metric {
        match day_field(field) {
            field if self.what == What::Days => field,
            Metric::Range => Metric::AvgRange,
            Metric::Volume => Metric::AvgVolume,
            Metric::ChangePct if self.group_by.is_some_and(Grouping::is_period) => Metric::TotalChangePct,
            Metric::ChangePct => Metric::AvgChangePct,
            other => other,
        }
    }

    /// The figure that the rows are chiefly about.
    pub(crate) fn main_field(&self) -> Metric {
        let tested = self
            .filters
            .conditions
            .first()
            .map(|condition| condition.field)
            .filter(|_| self.what == What::Days);
        self.order_by
            .map(|order| day_field(order.metric))
            .or(self.what.field())
            .or(tested)
            .unwrap_or(Metric::Range)
    }

    /// One spelling for queries that mean the same.
    pub(crate) fn tidy(mut self) -> Self {
        if self.what == What::Days && self.group_by == Some(Grouping::Day) {
            self.group_by = None;
        }
        if self.what != What::Compare {
            self.items.clear();
        }
        self.period.take_if(|period| *period == Period::default());
        self.order_by = self.order_by.map(|order| Order {
            metric: self.metric(order.metric),
            ..order
        });
        self.filters.weekdays.sort();
        self.filters.weekdays.dedup();
        self.filters.months.sort_unstable();
        self.filters.months.dedup();
        if self.filters.months.len() == 12 {
            self.filters.months.clear();
        }
        self
    }
}
