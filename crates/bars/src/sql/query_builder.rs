//! Turning a typed [`Plan`] into parameterised SQL. Every figure that `analyze` shows is computed here.

use jiff::civil::Date;
use sufler_domain::{
    Result,
    sql::{Dialect, Params, Transaction},
};

use super::{
    bars::count_days,
    candles::{Binder, Candles, HOUR_GRAIN},
    coverage::coverage,
    days::{Days, day_figures},
    measures::Columns,
};
use crate::{Direction, Figure, Grouping, MONTHS, Plan, Rows, Shape, SortKey, Source, Stat, round_step};

/// Below one day in this many, seeking the chosen days beats reading every hour in its index's order.
const SPARSE_RATIO: usize = 3;
/// A histogram has at most about this many steps.
const HISTOGRAM_STEPS: f64 = 20.0;

pub(crate) fn query(transaction: Transaction<'_>, plan: &Plan) -> Result<Rows> {
    let mut binder = Binder::default();
    let dialect = transaction.dialect();
    let days = Days::new(plan, dialect, &mut binder);
    let params = binder.params();
    let coverage = coverage(transaction, &days, &params)?;
    let builder = QueryBuilder {
        plan,
        dialect,
        with_chosen: format!(
            "{}, chosen AS (\n  SELECT * FROM days JOIN calendar USING (day) WHERE {} AND {}\n)",
            days.with, days.dates_filter, days.figures_filter
        ),
        has_few_days: coverage.days * SPARSE_RATIO < count_days(transaction, plan.source.series)?,
        days,
    };
    let select = match &plan.shape {
        Shape::Days => builder.select_days(),
        Shape::Groups(groupings) => builder.select_groups(groupings),
        Shape::Extremes(direction) => builder.select_extremes(*direction),
        Shape::Histogram(figure) => builder.select_histogram(transaction, *figure, &params)?,
    };
    let sql = format!("{}{select} LIMIT {}", builder.with_chosen, plan.limit);
    let rows = transaction.objects(&sql, &params)?;
    Ok(Rows { sql, rows, coverage })
}

/// Gives the first and the last of a source's last `count` days.
pub(crate) fn last_days(transaction: Transaction<'_>, source: Source, count: usize) -> Result<Option<(Date, Date)>> {
    let mut binder = Binder::default();
    let candles = Candles::new(source, [None, None], transaction.dialect(), &mut binder).daily(None);
    let sql = format!("SELECT day FROM ({candles}) AS candles ORDER BY day DESC LIMIT {count}");
    let days: Vec<Date> = transaction.all(&sql, &binder.params(), |row| row.take())?;
    Ok(days.last().copied().zip(days.first().copied()))
}

struct QueryBuilder<'a> {
    plan: &'a Plan,
    dialect: Dialect,
    days: Days,
    /// The clause of `days`, with the table `chosen` added.
    with_chosen: String,
    has_few_days: bool,
}

impl QueryBuilder<'_> {
    /// Writes the `ORDER BY` clause. `natural` is the order of rows that tie, or aren't sorted.
    fn order_by(&self, natural: &str) -> String {
        match self.plan.order {
            None => format!("\nORDER BY {natural}"),
            Some((key, Direction::Asc)) => format!("\nORDER BY {} ASC NULLS LAST, {natural}", key.column()),
            Some((key, Direction::Desc)) => format!("\nORDER BY {} DESC NULLS LAST, {natural}", key.column()),
        }
    }

    fn select_days(&self) -> String {
        let mut columns = vec!["date AS key, open, high, low, close"];
        columns.extend(
            day_figures(self.plan)
                .iter()
                .filter(|figure| !figure.is_flag())
                .map(|figure| figure.name),
        );
        let rankable = match self.plan.order {
            Some((SortKey::Figure(figure), _)) => format!(" WHERE {} IS NOT NULL", figure.name),
            _ => String::new(),
        };
        let order_by = self.order_by("day");
        format!(
            "\nSELECT {}, volume FROM chosen{rankable}{order_by}",
            columns.join(", ")
        )
    }

    fn select_groups(&self, groupings: &[Grouping]) -> String {
        let mut columns = Columns::of_groups(self.plan, groupings, self.dialect);
        let mut groups = Vec::new();
        let mut keys = Vec::new();
        let mut natural_order = Vec::new();
        for grouping in groupings {
            let (group, key, place) = self.grouping(*grouping, groupings.len() == 1);
            if groupings.len() > 1 {
                columns.add(grouping.name(), &key);
            }
            groups.push(group);
            keys.push(key);
            natural_order.push(format!("min({place})"));
        }
        let (tables, from) = if self.plan.is_by_hour() {
            self.hours(groupings.len() > 1)
        } else {
            self.running_figures(&groups.join(", "))
        };
        let columns = columns.sql();
        if groupings.is_empty() {
            return format!("{tables}\nSELECT 'all' AS key, {columns}\nFROM {from} GROUP BY key");
        }
        let key = keys.join(" || ' · ' || ");
        let order_by = self.order_by(&natural_order.join(", "));
        format!(
            "{tables}\nSELECT {key} AS key, {columns}\nFROM {from} GROUP BY {}{order_by}",
            groups.join(", ")
        )
    }

    /// Gives the column to group by, an aggregate that is a group's key, and the column that puts groups in order.
    fn grouping(&self, grouping: Grouping, is_alone: bool) -> (&'static str, String, &'static str) {
        match grouping {
            Grouping::Hour => {
                let is_in_index_order =
                    is_alone && self.days.candles.hourly_grain() == HOUR_GRAIN && !self.has_few_days;
                let group = if is_in_index_order { "minute" } else { "hour" };
                (group, self.dialect.two_digits("min(hour)"), "hour")
            }
            Grouping::MonthOfYear => {
                let mut key = "CASE min(month_number)".to_owned();
                for (number, name) in (1..).zip(MONTHS) {
                    key += &format!(" WHEN {number} THEN '{name}'");
                }
                ("month_number", key + " END", "month_number")
            }
            Grouping::Weekday => ("weekday_number", "min(weekday)".to_owned(), "weekday_number"),
            Grouping::Day => ("date", "min(date)".to_owned(), "date"),
            period => (period.name(), format!("min({})", period.name()), period.name()),
        }
    }

    /// Gives the tables to add for the chosen days' hours, and what to select from.
    fn hours(&self, needs_calendar: bool) -> (String, String) {
        let plan = self.plan;
        let takes_all_days =
            plan.start.is_none() && plan.weekdays.is_empty() && plan.months.is_empty() && plan.conditions.is_empty();
        let filter = if self.has_few_days {
            " AND day IN (SELECT day FROM chosen)"
        } else if takes_all_days {
            ""
        } else {
            // The plus keeps SQLite from seeking by day.
            " AND +day IN (SELECT day FROM chosen)"
        };
        let mut columns = String::new();
        for figure in day_figures(plan) {
            if !figure.is_flag() && !figure.needs_previous_day() {
                columns += &format!(", {} AS {}", figure.sql, figure.name);
            }
        }
        let calendar = if needs_calendar {
            " JOIN calendar USING (day)"
        } else {
            ""
        };
        (
            format!(", hours AS (\n  {}\n)", self.days.candles.hourly(filter)),
            format!("(SELECT *{columns} FROM hours{calendar}) AS moves"),
        )
    }

    /// Gives the tables to add for the measures that follow the days of a group in order, and what to select from.
    fn running_figures(&self, groups: &str) -> (String, String) {
        let has = |stat: Stat| self.plan.measures.iter().any(|measure| measure.stat == stat);
        let partition = if groups.is_empty() {
            String::new()
        } else {
            format!("PARTITION BY {groups} ")
        };
        let mut columns = String::new();
        if has(Stat::Drawdown) {
            columns += &format!(", max(close) OVER ({partition}ORDER BY day) AS peak");
        }
        if has(Stat::Atr) {
            columns += &format!(", max(day) OVER ({partition}) AS last_day");
        }
        if has(Stat::Streak) {
            columns += &format!(", sum(CASE WHEN hit > 0 THEN 0 ELSE 1 END) OVER ({partition}ORDER BY day) AS misses");
        }
        if columns.is_empty() {
            return (String::new(), "chosen".to_owned());
        }
        let mut tables = format!(", running AS (\n  SELECT *{columns} FROM chosen\n)");
        if !has(Stat::Streak) {
            return (tables, "running".to_owned());
        }
        let run = if groups.is_empty() {
            "chain, misses".to_owned()
        } else {
            format!("{groups}, chain, misses")
        };
        tables += &format!(
            ", runs AS (
  SELECT *, sum(coalesce(hit, 0)) OVER so_far AS run, min(CASE WHEN hit > 0 THEN day END) OVER so_far AS run_start
  FROM running WINDOW so_far AS (PARTITION BY {run} ORDER BY day)
)"
        );
        (tables, "runs".to_owned())
    }

    fn select_extremes(&self, direction: Direction) -> String {
        let furthest_first = match direction {
            Direction::Asc => "price",
            Direction::Desc => "-price",
        };
        let at_extreme = |value: &str| self.dialect.first_by(value, furthest_first, "day");
        let mut columns = Columns::new(self.dialect);
        columns.add_rate("share", "count(*)", "CAST(sum(count(*)) OVER () AS DOUBLE PRECISION)");
        columns.add("extreme", &at_extreme("price"));
        columns.add("extreme_date", &self.dialect.date(&at_extreme("day")));
        let minutes = format!("{} + {}", at_extreme("minute"), self.plan.source.day.start.0);
        columns.add("extreme_time", &self.dialect.clock(&minutes));
        let key = self.dialect.two_digits(&self.days.candles.hour());
        let order_by = self.order_by("key");
        format!(
            "\nSELECT {key} AS key, {}\nFROM chosen GROUP BY key{order_by}",
            columns.sql()
        )
    }

    /// A step's key is its number, counted from zero.
    fn select_histogram(&self, transaction: Transaction<'_>, figure: Figure, params: Params<'_>) -> Result<String> {
        let figure = figure.name;
        let sql = format!("{} SELECT max({figure}) - min({figure}) FROM chosen", self.with_chosen);
        let spread: Option<Option<f64>> = transaction.one(&sql, params, |row| row.take())?;
        let spread = spread.flatten().filter(|spread| *spread > 0.0).unwrap_or(1.0);
        let width = format!("CAST({:e} AS DOUBLE PRECISION)", round_step(spread / HISTOGRAM_STEPS));
        let mut columns = Columns::new(self.dialect);
        columns.add_rate("share", "count(*)", "CAST(sum(count(*)) OVER () AS DOUBLE PRECISION)");
        Ok(format!(
            "
SELECT CAST(step AS TEXT) AS key, step * {width} AS step_from, (step + 1) * {width} AS step_to, {}
FROM (SELECT CAST(floor({figure} / {width}) AS BIGINT) AS step FROM chosen WHERE {figure} IS NOT NULL) AS steps
GROUP BY step ORDER BY step",
            columns.sql()
        ))
    }
}
