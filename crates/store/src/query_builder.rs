//! A typed [`Plan`] to parameterised SQL. Every figure that `analyze` shows is computed here.

use serde::Deserialize;
use sufler_domain::{
    Error, Result,
    market::{Coverage, DAY_MINUTES, Direction, Grouping, Plan, Rows, Shape},
};

use crate::{
    Db,
    bars::{BARS, GRAINS},
    dialect::Dialect,
    value::Param,
};

/// A gap is measured from a close at most this many days back.
const GAP_DAYS: usize = 7;

const PRICES: &str = "open, high, low, close, volume";
const MOVES: &str = "high - low AS range, (close - open) / nullif(open, 0) * 100 AS change_pct";
const COUNT: &str = "CAST(count(*) AS DOUBLE PRECISION)";

impl Db<'_> {
    pub fn query(&self, plan: &Plan) -> Result<Rows> {
        let mut builder = QueryBuilder { plan, dialect: self.dialect(), params: Vec::new(), filters_days: false };
        let (bars, grain) = builder.bars();
        let days = builder.days(&bars);
        let (select, order) = builder.select(&bars, grain);
        let sql = match plan.order.filter(|_| plan.against_mean).map(|order| order.metric.column()) {
            Some(column) => format!(
                "SELECT *, {column} / nullif(avg({column}) OVER (), 0) AS to_mean FROM ({days}{select}) AS found\nORDER BY {order}key LIMIT {}",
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
               count(*) FILTER (WHERE extent < 0.9 * (SELECT {} FROM days)) AS incomplete,
               (SELECT count(*) FROM days WHERE pause > 5 AND day > (SELECT min(day) FROM chosen) AND day <= (SELECT max(day) FROM chosen)) AS holes
             FROM chosen",
            self.dialect().median("extent")
        );
        let params: Vec<&dyn Param> = builder.params.iter().map(Box::as_ref).collect();
        let coverage = self.objects(&coverage, &params)?.pop().unwrap_or_default();
        Ok(Rows {
            rows: self.objects(&sql, &params)?,
            sql,
            coverage: Coverage::deserialize(coverage).map_err(Error::internal)?,
        })
    }
}

struct QueryBuilder<'a> {
    plan: &'a Plan,
    dialect: Dialect,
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
            tests.push(format!("({})", if stretches.is_empty() { "FALSE".into() } else { stretches.join(" OR ") }));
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

    fn candle(&self) -> String {
        let (open, close) = (self.dialect.first_by("open", "at", "0"), self.dialect.first_by("close", "-at", "0"));
        format!("{open} AS open, max(high) AS high, min(low) AS low, {close} AS close, sum(volume) AS volume")
    }

    fn statistics(&self) -> String {
        format!(
            "count(*) AS count, avg(range) AS avg_range, avg(change_pct) AS avg_change_pct, avg(volume) AS avg_volume,
  {} AS median_range,
  {} AS stdev_change_pct,
  count(*) FILTER (WHERE change_pct > 0) / {COUNT} * 100 AS up_pct",
            self.dialect.median("range"),
            self.dialect.deviation("change_pct")
        )
    }

    /// `days` has each day's candle; `chosen`, those that pass the filters. Gaps are taken before the filters.
    fn days(&mut self, bars: &impl Fn(u16) -> String) -> String {
        let (plan, dialect) = (self.plan, self.dialect);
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
            Shape::Extremes(Direction::Desc) => {
                format!(", max(high) AS price, {} AS minute", dialect.first_by("high_minute", "-high", "at"))
            }
            Shape::Extremes(Direction::Asc) => {
                format!(", min(low) AS price, {} AS minute", dialect.first_by("low_minute", "low", "at"))
            }
            _ => String::new(),
        };
        let (candle, source) = (self.candle(), bars(coarsest(&Plan { shape: Shape::Days, ..plan.clone() }.cuts())));
        format!(
            "WITH candles AS (
  SELECT day, {candle},
    max(until) - min(at) AS extent{extreme}
  FROM {source} GROUP BY day
), days AS (
  SELECT *, {MOVES}, day - lag(day) OVER w AS pause,
    CASE WHEN day - lag(day) OVER w <= {GAP_DAYS} THEN (open - lag(close) OVER w) / nullif(lag(close) OVER w, 0) * 100 END AS gap_pct
  FROM candles WINDOW w AS (ORDER BY day)
), chosen AS (
  SELECT * FROM days JOIN calendar USING (day){filter}
)"
        )
    }

    /// The rest of the statement, and the start of its `ORDER BY`.
    fn select(&self, bars: &impl Fn(u16) -> String, grain: u16) -> (String, String) {
        let (plan, dialect, statistics) = (self.plan, self.dialect, self.statistics());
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
                    60 => (format!("minute, {PRICES}"), "", "minute"),
                    _ => (self.candle(), " GROUP BY day, hour", "hour"),
                };
                let chosen = if self.filters_days { " AND +day IN (SELECT day FROM chosen)" } else { "" };
                let hours = format!("SELECT {hour} AS hour, {candle}\n  FROM {}{chosen}{regroup}", bars(grain));
                format!(
                    ", hours AS (\n  {hours}\n)\nSELECT {} AS key, {statistics}\nFROM (SELECT *, {MOVES} FROM hours) AS moves GROUP BY {group}",
                    dialect.two_digits("min(hour)")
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
                let (open, close) = (dialect.first_by("open", "day", "0"), dialect.first_by("close", "-day", "0"));
                let total = match grouping.is_none_or(Grouping::is_period) {
                    true => format!(",\n  ({close} - {open}) / nullif({open}, 0) * 100 AS total_change_pct"),
                    false => String::new(),
                };
                format!("\nSELECT {key} AS key, {statistics}{total}\nFROM chosen GROUP BY key")
            }
            Shape::Extremes(direction) => {
                let at_extreme = |value| {
                    dialect.first_by(value, if direction == Direction::Desc { "-price" } else { "price" }, "day")
                };
                format!(
                    "\nSELECT {} AS key, count(*) AS count, {COUNT} * 100 / (SELECT count(*) FROM chosen) AS share_pct,
  {} AS extreme, {} AS extreme_date,
  {} AS extreme_time
FROM chosen GROUP BY key",
                    dialect.two_digits(&hour),
                    at_extreme("price"),
                    dialect.date(&at_extreme("day")),
                    dialect.clock(&format!("{} + {}", at_extreme("minute"), plan.day.start.0))
                )
            }
        };
        let order = plan.order.map(|order| {
            format!(
                "{} {} NULLS LAST, ",
                order.metric.column(),
                if order.dir == Direction::Desc { "DESC" } else { "ASC" }
            )
        });
        (select, order.unwrap_or_default())
    }
}

/// The largest grain that none of the cuts falls inside; 1 stands for the bars themselves.
fn coarsest(cuts: &[u16]) -> u16 {
    GRAINS.into_iter().rev().find(|grain| cuts.iter().all(|cut| cut % grain == 0 && *grain < DAY_MINUTES)).unwrap_or(1)
}
