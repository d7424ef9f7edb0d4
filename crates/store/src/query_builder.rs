//! A typed [`Plan`] to parameterised SQL. Every figure that `analyze` shows is computed here.

use serde::Deserialize;
use sufler_domain::{
    Result,
    market::{Coverage, DAY_MINUTES, Direction, Grouping, Plan, Rows, Shape},
};

use crate::{
    Db,
    bars::{BARS, GRAINS},
    db::{Param, storage},
};

/// A gap is measured from a close at most this many days back.
const GAP_DAYS: usize = 7;

const CANDLE: &str = "first_by(open, at, 0) AS open, max(high) AS high, min(low) AS low, first_by(close, -at, 0) AS close, sum(volume) AS volume";
const MOVES: &str = "high - low AS range, (close - open) / open * 100 AS change_pct";
const STATISTICS: &str =
    "count(*) AS count, avg(range) AS avg_range, avg(change_pct) AS avg_change_pct, avg(volume) AS avg_volume,
  median(range) AS median_range,
  sqrt(max(0, sum(change_pct * change_pct) - sum(change_pct) * avg(change_pct)) / (count(*) - 1)) AS stdev_change_pct,
  avg(change_pct > 0) * 100 AS up_pct";
const TOTAL: &str =
    "(first_by(close, -day, 0) - first_by(open, day, 0)) / first_by(open, day, 0) * 100 AS total_change_pct";

impl Db<'_> {
    pub fn query(&self, plan: &Plan) -> Result<Rows> {
        let mut builder = QueryBuilder { plan, params: Vec::new(), filters_days: false };
        let (bars, grain) = builder.bars();
        let days = builder.days(&bars);
        let (select, order) = builder.select(&bars, grain);
        let sql = match plan.order.filter(|_| plan.against_mean).map(|order| order.metric.column()) {
            Some(column) => format!(
                "SELECT *, {column} / avg({column}) OVER () AS to_mean FROM ({days}{select})\nORDER BY {order}key LIMIT {}",
                plan.limit
            ),
            None => format!(
                "{days}{select}\nORDER BY {order}{} LIMIT {}",
                if plan.shape == Shape::Groups(Some(Grouping::Weekday)) { "min(weekday_number)" } else { "key" },
                plan.limit
            ),
        };
        let coverage = format!(
            "{days}
             SELECT count(*) AS days, min(date) AS first, max(date) AS last,
               coalesce(sum(extent < 0.9 * (SELECT median(extent) FROM days)), 0) AS incomplete,
               (SELECT count(*) FROM days WHERE pause > 5 AND day > (SELECT min(day) FROM chosen) AND day <= (SELECT max(day) FROM chosen)) AS holes
             FROM chosen"
        );
        let params: Vec<&dyn Param> = builder.params.iter().map(Box::as_ref).collect();
        let coverage =
            Coverage::deserialize(self.objects(&coverage, &params)?.pop().unwrap_or_default()).map_err(storage)?;
        Ok(Rows { rows: self.objects(&sql, &params)?, sql, coverage })
    }
}

struct QueryBuilder<'a> {
    plan: &'a Plan,
    params: Vec<Box<dyn Param>>,
    filters_days: bool,
}

impl QueryBuilder<'_> {
    fn bind(&mut self, value: impl Param + 'static) -> String {
        self.params.push(Box::new(value));
        format!("?{}", self.params.len())
    }

    fn among(&mut self, column: &str, values: &[usize]) -> Option<String> {
        let values: Vec<_> = values.iter().map(|value| self.bind(*value)).collect();
        (!values.is_empty()).then(|| format!("{column} IN ({})", values.join(", ")))
    }

    /// The bars that count, from the coarsest rollup that the plan doesn't cut through; and that rollup's grain.
    fn bars(&mut self) -> (impl Fn(u16) -> String + use<>, u16) {
        let plan = self.plan;
        let mut tests = vec![format!("series = {}", self.bind(plan.series))];
        tests.extend(plan.start.map(|start| format!("day >= {} - {GAP_DAYS}", self.bind(start))));
        tests.extend(plan.end.map(|end| format!("day <= {}", self.bind(end))));
        let whole_day = plan.stretches.first() == Some(&(0..plan.day.length()));
        if !whole_day {
            let stretches: Vec<_> = plan
                .stretches
                .iter()
                .map(|stretch| {
                    format!("minute >= {} AND minute < {}", self.bind(stretch.start), self.bind(stretch.end))
                })
                .collect();
            tests.push(format!("({})", if stretches.is_empty() { "0".into() } else { stretches.join(" OR ") }));
        }
        let tests = tests.join(" AND ");
        let source = move |grain| {
            if grain == 1 {
                format!("{BARS} WHERE {tests}")
            } else {
                format!("rollups WHERE grain = {grain} AND {tests}")
            }
        };
        (source, coarsest(&plan.cuts()))
    }

    /// `days` has each day's candle; `chosen`, those that pass the filters. Gaps are taken before the filters.
    fn days(&mut self, bars: &impl Fn(u16) -> String) -> String {
        let plan = self.plan;
        let mut tests: Vec<_> = plan.start.map(|start| format!("day >= {}", self.bind(start))).into_iter().collect();
        tests.extend(self.among("weekday_number", &plan.weekdays));
        tests.extend(self.among("month_number", &plan.months));
        tests.extend(plan.third_fridays.then(|| "third_friday = 1".into()));
        for condition in &plan.conditions {
            tests.push(format!("{} {} {}", condition.field.column(), condition.op.sign(), self.bind(condition.value)));
        }
        self.filters_days = !tests.is_empty();
        let filter = if tests.is_empty() { String::new() } else { format!(" WHERE {}", tests.join(" AND ")) };
        let extreme = match plan.shape {
            Shape::Extremes(Direction::Desc) => ", max(high) AS price, first_by(high_minute, -high, at) AS minute",
            Shape::Extremes(Direction::Asc) => ", min(low) AS price, first_by(low_minute, low, at) AS minute",
            _ => "",
        };
        let source = bars(coarsest(&Plan { shape: Shape::Days, ..plan.clone() }.cuts()));
        format!(
            "WITH candles AS (
  SELECT day, {CANDLE},
    max(until) - min(at) AS extent{extreme}
  FROM {source} GROUP BY day
), days AS (
  SELECT *, {MOVES}, day - lag(day) OVER w AS pause,
    CASE WHEN day - lag(day) OVER w <= {GAP_DAYS} THEN (open - lag(close) OVER w) / lag(close) OVER w * 100 END AS gap_pct
  FROM candles WINDOW w AS (ORDER BY day)
), chosen AS (
  SELECT * FROM days JOIN calendar USING (day){filter}
)"
        )
    }

    /// The rest of the statement, and the start of its `ORDER BY`.
    fn select(&self, bars: &impl Fn(u16) -> String, grain: u16) -> (String, String) {
        let plan = self.plan;
        let hour = format!("(CAST(minute AS INTEGER) + {}) / 60 % 24", plan.day.start.0);
        let select = match plan.shape {
            Shape::Days => {
                let rankable =
                    plan.order.map(|order| format!(" WHERE {} IS NOT NULL", order.metric.column())).unwrap_or_default();
                format!(
                    "\nSELECT date AS key, open, high, low, close, range, change_pct, gap_pct, volume FROM chosen{rankable}"
                )
            }
            Shape::Groups(Some(Grouping::Hour)) => {
                // An hourly rollup is an hour's candle already.
                let (candle, regroup, group) = match grain {
                    60 => ("minute, open, high, low, close, volume", "", "minute"),
                    _ => (CANDLE, " GROUP BY day, hour", "hour"),
                };
                let chosen = if self.filters_days { " AND +day IN (SELECT day FROM chosen)" } else { "" };
                let hours = format!("SELECT {hour} AS hour, {candle}\n  FROM {}{chosen}{regroup}", bars(grain));
                format!(
                    ", hours AS (\n  {hours}\n)\nSELECT printf('%02d', hour) AS key, {STATISTICS}\nFROM (SELECT *, {MOVES} FROM hours) GROUP BY {group}"
                )
            }
            Shape::Groups(grouping) => {
                let key = match grouping {
                    None => "'all'",
                    Some(Grouping::Weekday) => "weekday",
                    Some(Grouping::Week) => "week",
                    Some(Grouping::Month) => "month",
                    Some(Grouping::Quarter) => "quarter",
                    Some(Grouping::Year) => "year",
                    Some(Grouping::Day | Grouping::Hour) => "date",
                };
                let total =
                    if grouping.is_none_or(Grouping::is_period) { format!(",\n  {TOTAL}") } else { String::new() };
                format!("\nSELECT {key} AS key, {STATISTICS}{total}\nFROM chosen GROUP BY key")
            }
            Shape::Extremes(direction) => {
                let sign = if direction == Direction::Desc { "-" } else { "" };
                format!(
                    "\nSELECT printf('%02d', {hour}) AS key, count(*) AS count, count(*) * 100.0 / (SELECT count(*) FROM chosen) AS share_pct,
  first_by(price, {sign}price, day) AS extreme, date(first_by(day, {sign}price, day) * 86400, 'unixepoch') AS extreme_date,
  strftime('%H:%M', (first_by(minute, {sign}price, day) + {}) * 60, 'unixepoch') AS extreme_time
FROM chosen GROUP BY key",
                    plan.day.start.0
                )
            }
        };
        let order = plan.order.map(|order| {
            format!("{} {}, ", order.metric.column(), if order.dir == Direction::Desc { "DESC" } else { "ASC" })
        });
        (select, order.unwrap_or_default())
    }
}

/// The largest grain that none of the cuts falls inside; 1 stands for the bars themselves.
fn coarsest(cuts: &[u16]) -> u16 {
    GRAINS.into_iter().rev().find(|grain| cuts.iter().all(|cut| cut % grain == 0 && *grain < DAY_MINUTES)).unwrap_or(1)
}
