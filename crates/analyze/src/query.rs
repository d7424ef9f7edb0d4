//! The typed query. It is part of the API's output and of stored state, so a new field needs a default.

use std::fmt;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sufler_bars::{Condition, Direction, Figure, Grouping, Hours, Measure, SortKey, Stat, Unit};

pub(crate) const DEFAULT_OPENING_MINUTES: u16 = 15;
/// The session that is the whole trading day.
pub(crate) const WHOLE_DAY: &str = "ETH";
/// The session that "the first hour" belongs to, unless another is named.
pub(crate) const MAIN_SESSION: &str = "RTH";
/// Every day's row has these, and its prices.
pub(crate) const DAY_FIGURES: [&str; 5] = ["range", "change_pct", "return_pct", "gap_pct", "volume"];
const BY_DATE: &str = "date";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct ParsedQuery {
    pub(crate) what: What,
    pub(crate) symbol: Option<String>,
    pub(crate) period: Option<Period>,
    pub(crate) filters: Filters,
    #[schemars(with = "Option<String>")]
    pub(crate) group_by: Option<GroupBy>,
    pub(crate) order_by: Option<Order>,
    pub(crate) top_n: Option<usize>,
    pub(crate) items: Vec<String>,
    // What is asked for, if `what` doesn't say it. Each is a further column.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) measures: Vec<Measure>,
    // The days that a share or a streak counts meet these.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) counted: Vec<Condition>,
    // The period is then that of the data's last days.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) last_days: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) opening_minutes: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) correlated_with: Option<String>,
    // Whether the session is the report's own, and not the user's choice.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[schemars(skip)]
    pub(crate) has_default_session: bool,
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

// Trading days, inclusive.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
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
    #[schemars(with = "Option<String>")]
    pub(crate) event: Option<Figure>,
    pub(crate) conditions: Vec<Condition>,
}

#[derive(JsonSchema)]
#[expect(dead_code, reason = "it is only the schema of `Hours`")]
struct Window {
    start: String,
    end: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Order {
    pub(crate) metric: String,
    pub(crate) dir: Direction,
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

/// It is written `month`, `month,weekday` or `step`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) enum GroupBy {
    Keys(Vec<Grouping>),
    /// The equal steps of a histogram.
    Steps,
}

/// Reads a unit variant by the name that it is written with.
pub(crate) fn named<T: for<'de> Deserialize<'de>>(name: &str) -> Option<T> {
    serde_json::from_value(name.into()).ok()
}

impl TryFrom<String> for GroupBy {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        if text == "step" {
            return Ok(Self::Steps);
        }
        let keys: Option<Vec<Grouping>> = text.split(',').map(|key| named(key.trim())).collect();
        keys.map(Self::Keys)
            .ok_or_else(|| "`group_by` names no known grouping".to_owned())
    }
}

impl From<GroupBy> for String {
    fn from(group_by: GroupBy) -> Self {
        match group_by {
            GroupBy::Steps => "step".to_owned(),
            GroupBy::Keys(keys) => keys.iter().map(|key| key.name()).collect::<Vec<_>>().join(","),
        }
    }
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
}

impl fmt::Display for Weekday {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl What {
    pub(crate) fn is_event_time(self) -> bool {
        matches!(self, Self::EventTimeHigh | Self::EventTimeLow)
    }

    /// Gives the figure whose mean it asks for.
    pub(crate) fn figure(self) -> Option<Figure> {
        match self {
            Self::Volatility => Some(Figure::built_in("range")),
            Self::Volume => Some(Figure::built_in("volume")),
            Self::Change => Some(Figure::built_in("change_pct")),
            _ => None,
        }
    }

    /// Gives the kind of the grouped rows that hold these measures.
    pub(crate) fn of(measures: &[Measure]) -> Self {
        let kind = |measure: &Measure| match measure.field.as_ref().map(|figure| figure.family.as_str()) {
            Some("range" | "true_range") => Self::Volatility,
            Some("volume") => Self::Volume,
            Some("change" | "return") => Self::Change,
            _ => Self::Statistics,
        };
        let mut kinds = measures.iter().map(kind);
        let first = kinds.next().unwrap_or_default();
        if kinds.all(|kind| kind == first) {
            first
        } else {
            Self::Statistics
        }
    }
}

impl Period {
    pub(crate) fn new(start: Date, end: Date) -> Self {
        Self {
            start: Some(start),
            end: Some(end),
        }
    }

    pub(crate) fn months(year: i16, first: i8, last: i8) -> Option<Self> {
        Some(Self::new(
            Date::new(year, first, 1).ok()?,
            Date::new(year, last, 1).ok()?.last_of_month(),
        ))
    }

    pub(crate) fn year(year: i16) -> Option<Self> {
        Self::months(year, 1, 12)
    }

    pub(crate) fn is_whole_year(self) -> bool {
        matches!(self.as_months(), Some((_, 1, 12)))
    }

    /// Gives the one year that it lies in.
    pub(crate) fn only_year(self) -> Option<i16> {
        Some(self.start?.year()).filter(|year| self.end.is_some_and(|end| end.year() == *year))
    }

    /// Gives its year and its first and last month, if it is whole months of one year.
    pub(crate) fn as_months(self) -> Option<(i16, i8, i8)> {
        let months = (self.only_year()?, self.start?.month(), self.end?.month());
        (Self::months(months.0, months.1, months.2) == Some(self)).then_some(months)
    }

    pub(crate) fn is_one_day(self) -> bool {
        self.start.is_some() && self.start == self.end
    }
}

impl ParsedQuery {
    pub(crate) fn groupings(&self) -> &[Grouping] {
        match &self.group_by {
            Some(GroupBy::Keys(keys)) => keys,
            _ => &[],
        }
    }

    /// Gives the measures that are asked for, be it by `what`.
    pub(crate) fn asked_measures(&self) -> Vec<Measure> {
        match self.what.figure() {
            Some(figure) if self.measures.is_empty() => vec![Measure::of(Stat::Mean, figure)],
            _ => self.measures.clone(),
        }
    }

    pub(crate) fn has_stat(&self, stat: Stat) -> bool {
        self.measures.iter().any(|measure| measure.stat == stat)
    }

    /// Tells whether it says which days it is about, other than by their dates.
    pub(crate) fn chooses_days(&self) -> bool {
        let has_kind = self.filters.event.is_some() || !self.filters.weekdays.is_empty();
        has_kind || self.all_conditions().next().is_some() || self.top_n.is_some() || self.last_days.is_some()
    }

    pub(crate) fn all_conditions(&self) -> impl Iterator<Item = &Condition> {
        self.filters.conditions.iter().chain(&self.counted)
    }

    /// Gives the figure that the rows are chiefly about.
    pub(crate) fn main_figure(&self) -> Figure {
        let is_own = |condition: &&Condition| condition.days_before == 0 && !condition.figure.is_flag();
        let tested = self
            .filters
            .conditions
            .iter()
            .find(is_own)
            .filter(|_| self.what == What::Days);
        let asked = self.asked_measures().iter().find_map(|measure| measure.field);
        asked
            .or(tested.map(|condition| condition.figure))
            .unwrap_or(Figure::built_in("range"))
    }

    /// Tells whether every bar between its first and its last counts.
    pub(crate) fn is_unbroken(&self) -> bool {
        let filters = &self.filters;
        let takes_whole_days = filters.time.is_none() && filters.session.as_ref().is_none_or(|name| name == WHOLE_DAY);
        let takes_all_days = filters.weekdays.is_empty() && filters.months.is_empty();
        takes_whole_days && takes_all_days && filters.event.is_none() && filters.conditions.is_empty()
    }

    /// Gives the column that stands for a figure, or for the query's subject. An unbroken month's change is its whole
    /// return, unless the mean is asked for.
    pub(crate) fn key_for(&self, figure: Option<Figure>) -> SortKey {
        if self.what == What::Days {
            return SortKey::Figure(figure.unwrap_or(self.main_figure()));
        }
        let measures = self.asked_measures();
        let asked = measures
            .iter()
            .find(|measure| figure.is_none() || measure.field == figure);
        let measure = asked
            .copied()
            .unwrap_or(Measure::of(Stat::Mean, figure.unwrap_or(self.main_figure())));
        let is_of_periods = match self.groupings() {
            [] => self
                .items
                .iter()
                .all(|item| crate::item::Item::is_stretch_of_days(item)),
            groupings => groupings.iter().all(|grouping| grouping.is_period()),
        };
        let is_change = measure == Measure::of(Stat::Mean, Figure::built_in("change_pct"));
        if is_change && is_of_periods && self.is_unbroken() && !self.measures.contains(&measure) {
            return SortKey::TotalChange;
        }
        SortKey::Measure(measure)
    }

    pub(crate) fn sort(&mut self, key: SortKey, dir: Direction) {
        let metric = if key == SortKey::Date {
            BY_DATE.to_owned()
        } else {
            key.column()
        };
        self.order_by = Some(Order { metric, dir });
    }

    /// Gives what `order_by` names, if that is a column of such rows or could be.
    pub(crate) fn sort_key(&self) -> Option<SortKey> {
        let metric = &self.order_by.as_ref()?.metric;
        if metric == BY_DATE {
            return Some(SortKey::Date);
        }
        let mut keys: Vec<SortKey> = self.measures.iter().copied().map(SortKey::Measure).collect();
        keys.extend([SortKey::TotalChange, SortKey::Measure(Measure::new(Stat::Count))]);
        for figure in Figure::all().filter(|figure| !figure.is_flag()) {
            keys.extend([
                SortKey::Figure(figure),
                SortKey::Measure(Measure::of(Stat::Mean, figure)),
            ]);
        }
        keys.into_iter().find(|key| key.column() == *metric)
    }

    /// Gives the column that the reply is about.
    pub(crate) fn main_key(&self) -> SortKey {
        self.sort_key()
            .filter(|key| *key != SortKey::Date)
            .unwrap_or(self.key_for(None))
    }

    /// Tells whether two queries differ only in what code fills in, or in which of the same columns they lead with.
    pub(crate) fn has_same_rows(&self, other: &Self) -> bool {
        let bare = |query: &Self| {
            let mut bare = query.clone();
            bare.filters
                .session
                .take_if(|_| std::mem::take(&mut bare.has_default_session));
            bare.period.take_if(|_| bare.last_days.is_some());
            bare.measures = query.asked_measures();
            bare.measures.retain(|measure| {
                query.what != What::Days
                    || measure
                        .field
                        .is_some_and(|figure| figure.unit != Unit::Price && !DAY_FIGURES.contains(&figure.name))
            });
            let is_usual = |measure: &Measure| {
                What::of(&[*measure])
                    .figure()
                    .is_some_and(|figure| *measure == Measure::of(Stat::Mean, figure))
            };
            bare.measures
                .retain(|measure| query.what != What::Compare || !is_usual(measure));
            bare.measures.sort_by_key(|measure| measure.column());
            bare.items.sort();
            bare
        };
        bare(self) == bare(other)
    }

    /// Gives one spelling to queries that mean the same.
    pub(crate) fn tidy(mut self) -> Self {
        let key = self.sort_key();
        if self.what == What::Days && self.groupings() == [Grouping::Day] {
            self.group_by = None;
        }
        if self.what != What::Compare {
            self.items.clear();
        }
        if !self.measures.iter().any(|measure| measure.stat.counts()) {
            self.counted.clear();
        }
        if !self.has_stat(Stat::Correlation) {
            self.correlated_with = None;
        }
        let has_opening_range = self
            .all_conditions()
            .any(|condition| condition.figure.needs_opening_range());
        self.opening_minutes = has_opening_range.then_some(self.opening_minutes.unwrap_or(DEFAULT_OPENING_MINUTES));
        let is_implied = |figure: Figure| self.measures == [Measure::of(Stat::Mean, figure)];
        if self.what != What::Change && self.what.figure().is_some_and(is_implied) {
            self.measures.clear();
        }
        if let (Some(key), Some(order)) = (key, &self.order_by) {
            let fitting = match key {
                SortKey::Date => key,
                SortKey::Measure(_) if self.what != What::Days => key,
                _ => self.key_for(figure_of(key)),
            };
            self.sort(fitting, order.dir);
        }
        self.period.take_if(|period| *period == Period::default());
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

pub(crate) fn figure_of(key: SortKey) -> Option<Figure> {
    match key {
        SortKey::Date => None,
        SortKey::Figure(figure) => Some(figure),
        SortKey::Measure(measure) => measure.field,
        SortKey::TotalChange => Some(Figure::built_in("change_pct")),
    }
}
