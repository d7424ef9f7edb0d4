//! Turning a typed [`Plan`] into parameterised SQL. Every figure that `analyze` shows is computed here.

use std::ops::Range;

use sufler_domain::{
    Result,
    sql::{Dialect, Param, Transaction},
};

use super::{
    bars::{BARS, GRAINS, count_days},
    coverage::coverage,
    statistics::statistics,
};
use crate::{DAY_MINUTES, Direction, Grouping, Metric, Plan, Rows, Shape};

/// A gap is measured from a close at most this many days back.
const MAX_GAP_DAYS: usize = 7;
/// Below one day in this many, seeking the chosen days beats reading every hour in its index's order.
const SPARSE_RATIO: usize = 3;
/// This grain stands for the bars themselves.
const RAW_GRAIN: u16 = 1;
const HOUR_GRAIN: u16 = 60;

/// A file with no volume is stored with zeros, and a candle with none has null.
const PRICES: &str = "open, high, low, close, nullif(volume, 0) AS volume";
const MOVES: &str = "high - low AS range, (close - open) / nullif(open, 0) * 100 AS change_pct";

pub(crate) fn query(transaction: Transaction<'_>, plan: &Plan) -> Result<Rows> {
    let mut binder = Binder::default();
    let bar_filter = binder.bar_filter(plan);
    let day_filter = binder.day_filter(plan);
    let params: Vec<&dyn Param> = binder.params.iter().map(Box::as_ref).collect();

    let builder = QueryBuilder {
        plan,
        dialect: transaction.dialect(),
        bar_filter,
        day_filter,
    };
    let with_days = builder.with_days();
    let coverage = coverage(transaction, &with_days, builder.day_filter.as_deref(), &params)?;
    let chosen_days = if coverage.days * SPARSE_RATIO < count_days(transaction, plan.series)? {
        ChosenDays::Few
    } else if builder.day_filter.is_some() {
        ChosenDays::Most
    } else {
        ChosenDays::All
    };
    let sql = builder.statement(&with_days, chosen_days);
    let rows = transaction.objects(&sql, &params)?;
    Ok(Rows { sql, rows, coverage })
}

/// The share of the series' days that a plan chooses.
#[derive(Clone, Copy, PartialEq)]
enum ChosenDays {
    Few,
    Most,
    /// It chooses all the days up to its end.
    All,
}

/// Writes a plan's conditions, and collects the values that they refer to.
#[derive(Default)]
struct Binder {
    params: Vec<Box<dyn Param>>,
}

impl Binder {
    /// Gives the value's placeholder.
    fn bind(&mut self, value: impl Param + 'static) -> String {
        self.params.push(Box::new(value));
        format!("?{}", self.params.len())
    }

    /// Writes the condition that the bars which count meet.
    fn bar_filter(&mut self, plan: &Plan) -> String {
        let mut tests = vec![format!("series = {}", self.bind(plan.series))];
        if let Some(start) = plan.start {
            tests.push(format!("day >= {} - {MAX_GAP_DAYS}", self.bind(start)));
        }
        if let Some(end) = plan.end {
            tests.push(format!("day <= {}", self.bind(end)));
        }
        if !plan.takes_whole_days() {
            let mut hours = self.within(&plan.stretches);
            for (since, stretches) in &plan.later_stretches {
                let since = self.bind(*since);
                let later_hours = self.within(stretches);
                hours = format!("CASE WHEN day >= {since} THEN {later_hours} ELSE {hours} END");
            }
            tests.push(hours);
        }
        tests.join(" AND ")
    }

    /// Writes the condition that the chosen days meet, unless all are chosen.
    fn day_filter(&mut self, plan: &Plan) -> Option<String> {
        let mut tests = Vec::new();
        if let Some(start) = plan.start {
            tests.push(format!("day >= {}", self.bind(start)));
        }
        if !plan.weekdays.is_empty() {
            tests.push(self.among("weekday_number", &plan.weekdays));
        }
        if !plan.months.is_empty() {
            tests.push(self.among("month_number", &plan.months));
        }
        if let Some(dates) = &plan.dates {
            tests.push(self.among("day", dates));
        }
        for condition in &plan.conditions {
            let value = self.bind(condition.value);
            tests.push(format!("{} {} {value}", condition.field.column(), condition.op.sign()));
        }
        if tests.is_empty() {
            return None;
        }
        Some(tests.join(" AND "))
    }

    fn among<T: Param + Copy + 'static>(&mut self, column: &str, values: &[T]) -> String {
        if values.is_empty() {
            return "FALSE".to_owned();
        }
        let mut placeholders = Vec::new();
        for value in values {
            placeholders.push(self.bind(*value));
        }
        format!("{column} IN ({})", placeholders.join(", "))
    }

    fn within(&mut self, stretches: &[Range<u16>]) -> String {
        if stretches.is_empty() {
            return "(FALSE)".to_owned();
        }
        let mut tests = Vec::new();
        for stretch in stretches {
            let start = self.bind(stretch.start);
            let end = self.bind(stretch.end);
            tests.push(format!("minute >= {start} AND minute < {end}"));
        }
        format!("({})", tests.join(" OR "))
    }
}

struct QueryBuilder<'a> {
    plan: &'a Plan,
    dialect: Dialect,
    bar_filter: String,
    day_filter: Option<String>,
}

impl QueryBuilder<'_> {
    /// Writes what follows `FROM` to get the bars that count, or their rollups of a grain. It ends in a condition.
    fn source(&self, grain: u16) -> String {
        let filter = &self.bar_filter;
        if grain == RAW_GRAIN {
            return format!("{BARS} WHERE {filter}");
        }
        format!("rollups WHERE grain = {grain} AND {filter}")
    }

    /// Writes the aggregates that make one candle of a group of bars.
    fn candle(&self) -> String {
        let open = self.dialect.first_by("open", "at", "0");
        let close = self.dialect.first_by("close", "-at", "0");
        format!(
            "{open} AS open, max(high) AS high, min(low) AS low, {close} AS close, nullif(sum(volume), 0) AS volume"
        )
    }

    /// Writes the hour of the clock in which a row's `minute` lies.
    fn hour(&self) -> String {
        format!("(CAST(minute AS INTEGER) + {}) / 60 % 24", self.plan.day.start.0)
    }

    /// Writes a `WITH` clause whose table `days` has each day's candle. No day is filtered out yet, so a gap is
    /// measured from the day before, whether that is chosen or not.
    fn with_days(&self) -> String {
        let grain = coarsest_grain(&Plan {
            shape: Shape::Days,
            ..self.plan.clone()
        });
        let source = self.source(grain);
        let extreme = self.extreme_columns();
        let candles = if grain == DAY_MINUTES && extreme.is_empty() {
            // A daily rollup is a day's candle already.
            format!("{PRICES}, until - at AS extent\n  FROM {source}")
        } else {
            format!(
                "{},\n    max(until) - min(at) AS extent{extreme}\n  FROM {source} GROUP BY day",
                self.candle()
            )
        };
        let gap = self.gap_column(&source);
        format!("WITH candles AS (\n  SELECT day, {candles}\n), days AS (\n  SELECT *, {MOVES}{gap} FROM candles\n)")
    }

    /// Writes the `price` and the `minute` of a day's high or low, or nothing if the plan doesn't ask for them.
    fn extreme_columns(&self) -> String {
        match self.plan.shape {
            Shape::Extremes(Direction::Desc) => {
                format!(
                    ", max(high) AS price, {} AS minute",
                    self.dialect.first_by("high_minute", "-high", "at")
                )
            }
            Shape::Extremes(Direction::Asc) => {
                format!(
                    ", min(low) AS price, {} AS minute",
                    self.dialect.first_by("low_minute", "low", "at")
                )
            }
            Shape::Groups(_) | Shape::Days => String::new(),
        }
    }

    /// Writes a day's `gap_pct`, or nothing if the plan neither shows nor tests it.
    fn gap_column(&self, source: &str) -> String {
        let tests_gap = self
            .plan
            .conditions
            .iter()
            .any(|condition| condition.field == Metric::GapPct);
        if self.plan.shape != Shape::Days && !tests_gap {
            return String::new();
        }
        format!(
            ", (
    SELECT (candles.open - close) / nullif(close, 0) * 100 FROM {source}
      AND day BETWEEN candles.day - {MAX_GAP_DAYS} AND candles.day - 1 ORDER BY day DESC, at DESC LIMIT 1
  ) AS gap_pct"
        )
    }

    /// Writes the whole statement, which starts with the clause that [`Self::with_days`] gave.
    fn statement(&self, with_days: &str, chosen_days: ChosenDays) -> String {
        let filter = match &self.day_filter {
            Some(filter) => format!(" WHERE {filter}"),
            None => String::new(),
        };
        let select = match self.plan.shape {
            Shape::Days => self.select_days(),
            Shape::Groups(Some(Grouping::Hour)) => self.select_hours(chosen_days),
            Shape::Groups(grouping) => self.select_groups(grouping),
            Shape::Extremes(direction) => self.select_extremes(direction),
        };
        let chosen = format!("chosen AS (\n  SELECT * FROM days JOIN calendar USING (day){filter}\n)");
        self.sort_and_limit(&format!("{with_days}, {chosen}{select}"))
    }

    fn sort_and_limit(&self, select: &str) -> String {
        let limit = self.plan.limit;
        let is_by_weekday = self.plan.shape == Shape::Groups(Some(Grouping::Weekday));
        let key = if is_by_weekday { "min(weekday_number)" } else { "key" };
        let Some(order) = self.plan.order else {
            return format!("{select}\nORDER BY {key} LIMIT {limit}");
        };
        let column = order.metric.column();
        let direction = match order.dir {
            Direction::Asc => "ASC",
            Direction::Desc => "DESC",
        };
        let order_by = format!("ORDER BY {column} {direction} NULLS LAST");
        if self.plan.against_mean {
            let to_mean = format!("{column} / nullif(avg({column}) OVER (), 0) AS to_mean");
            return format!("SELECT *, {to_mean} FROM ({select}) AS found\n{order_by}, key LIMIT {limit}");
        }
        format!("{select}\n{order_by}, {key} LIMIT {limit}")
    }

    fn select_days(&self) -> String {
        let rankable = match self.plan.order {
            Some(order) => format!(" WHERE {} IS NOT NULL", order.metric.column()),
            None => String::new(),
        };
        format!(
            "\nSELECT date AS key, open, high, low, close, range, change_pct, gap_pct, volume FROM chosen{rankable}"
        )
    }

    fn select_hours(&self, chosen_days: ChosenDays) -> String {
        let grain = coarsest_grain(self.plan);
        let source = self.source(grain);
        let hour = self.hour();
        let of_chosen_days = match chosen_days {
            ChosenDays::Few => " AND day IN (SELECT day FROM chosen)",
            // The plus keeps SQLite from seeking by day.
            ChosenDays::Most => " AND +day IN (SELECT day FROM chosen)",
            ChosenDays::All => "",
        };
        let from = format!("FROM {source} AND minute < {DAY_MINUTES}{of_chosen_days}");
        let hours = if grain == HOUR_GRAIN {
            // An hourly rollup is an hour's candle already.
            format!("SELECT {hour} AS hour, minute, {PRICES}\n  {from}")
        } else {
            format!("SELECT {hour} AS hour, {}\n  {from} GROUP BY day, hour", self.candle())
        };
        let is_in_index_order = grain == HOUR_GRAIN && chosen_days != ChosenDays::Few;
        let group = if is_in_index_order { "minute" } else { "hour" };
        let key = self.dialect.two_digits("min(hour)");
        let figures = statistics(self.dialect);
        format!(
            ", hours AS (
  {hours}
)
SELECT {key} AS key, {figures}
FROM (SELECT *, {MOVES} FROM hours) AS moves GROUP BY {group}"
        )
    }

    fn select_groups(&self, grouping: Option<Grouping>) -> String {
        let key = match grouping {
            None => "'all'",
            Some(Grouping::Weekday) => "weekday",
            Some(Grouping::Week) => "week",
            Some(Grouping::Month) => "month",
            Some(Grouping::Quarter) => "quarter",
            Some(Grouping::Year) => "year",
            Some(Grouping::Day | Grouping::Hour) => "date",
        };
        let mut figures = statistics(self.dialect);
        if grouping.is_none_or(Grouping::is_period) {
            let open = self.dialect.first_by("open", "day", "0");
            let close = self.dialect.first_by("close", "-day", "0");
            figures += &format!(",\n  ({close} - {open}) / nullif({open}, 0) * 100 AS total_change_pct");
        }
        format!("\nSELECT {key} AS key, {figures}\nFROM chosen GROUP BY key")
    }

    fn select_extremes(&self, direction: Direction) -> String {
        let furthest_first = match direction {
            Direction::Asc => "price",
            Direction::Desc => "-price",
        };
        let at_extreme = |value: &str| self.dialect.first_by(value, furthest_first, "day");
        let key = self.dialect.two_digits(&self.hour());
        let share = "CAST(count(*) AS DOUBLE PRECISION) * 100 / (SELECT count(*) FROM chosen)";
        let price = at_extreme("price");
        let date = self.dialect.date(&at_extreme("day"));
        let time = self
            .dialect
            .clock(&format!("{} + {}", at_extreme("minute"), self.plan.day.start.0));
        format!(
            "
SELECT {key} AS key, count(*) AS count, {share} AS share_pct,
  {price} AS extreme, {date} AS extreme_date,
  {time} AS extreme_time
FROM chosen GROUP BY key"
        )
    }
}

/// Gives the largest grain that the plan doesn't cut through.
fn coarsest_grain(plan: &Plan) -> u16 {
    let cuts = plan.cuts();
    let fits = |grain: &u16| cuts.iter().all(|cut| cut % grain == 0 && *grain < DAY_MINUTES);
    GRAINS.into_iter().rev().find(fits).unwrap_or(RAW_GRAIN)
}
