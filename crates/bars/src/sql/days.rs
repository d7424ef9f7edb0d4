//! The part of a statement that gives each day its figures, and says which days are chosen.

use jiff::{ToSpan, civil::Date};
use sufler_domain::sql::Dialect;

use super::candles::{Binder, Candles};
use crate::{Condition, Figure, Plan, Shape, Stat, Unit};

/// A day follows the one before it only if that lies at most this many days back.
const MAX_BREAK_DAYS: i64 = 7;

pub(super) struct Days {
    pub(super) candles: Candles,
    /// A `WITH` clause whose table `days` has each day's candle and figures. No day is filtered out yet, so a day's
    /// neighbour is the same whether that is chosen or not.
    pub(super) with: String,
    /// The conditions that the calendar puts on a row of `days JOIN calendar`.
    pub(super) dates_filter: String,
    /// Those that the figures put on it.
    pub(super) figures_filter: String,
}

impl Days {
    pub(super) fn new(plan: &Plan, dialect: Dialect, binder: &mut Binder) -> Self {
        let dates = [plan.start.map(|start| first_needed_day(plan, start)), plan.end];
        let candles = Candles::new(plan.source.clone(), dates, dialect, binder);
        let figures = day_figures(plan);
        let extreme = match plan.shape {
            Shape::Extremes(direction) => Some(direction),
            _ => None,
        };
        let mut tables = vec![("candles", candles.daily(extreme))];
        let mut last = "candles".to_owned();

        let mut history = Vec::new();
        let mut tests = Vec::new();
        for condition in &plan.conditions {
            tests.push(test(condition, &mut history, binder));
        }
        let hit = hit_column(plan, &mut history, binder);
        history.extend(atr_columns(plan));
        let needs_chains = !history.is_empty() || plan.measures.iter().any(|measure| measure.stat == Stat::Streak);

        if needs_chains || figures.iter().any(|figure| figure.needs_previous_day()) {
            tables.push(("linked", linked("candles")));
            last = "linked".to_owned();
        }
        if let Some(source) = &plan.other_source {
            let other = Candles::new(source.clone(), dates, dialect, binder);
            tables.extend([("others", other.daily(extreme)), ("linked_others", linked("others"))]);
            tables.push(("paired", paired()));
            last = "paired".to_owned();
        }
        if figures.iter().any(|figure| figure.needs_opening_range()) {
            let first_minutes = Candles::new(plan.source.opening(plan.opening_minutes), dates, dialect, binder);
            tables.push(("first_minutes", first_minutes.daily(None)));
            let range = "SELECT day, high AS opening_high, low AS opening_low FROM first_minutes";
            last += &format!(" LEFT JOIN ({range}) AS opening USING (day)");
        }

        let mut columns = figure_columns(&figures, plan, binder);
        if needs_chains {
            columns += ",\n    sum(CASE WHEN previous_close IS NULL THEN 1 ELSE 0 END) OVER (ORDER BY day) AS chain";
        }
        tables.push(("figures", format!("SELECT *{columns}\n  FROM {last}")));
        tables.push(("history", format!("SELECT *{} FROM figures", history.concat())));
        tables.push(("days", format!("SELECT *{hit} FROM history")));
        let tables: Vec<String> = tables
            .iter()
            .map(|(name, sql)| format!("{name} AS (\n  {sql}\n)"))
            .collect();
        Self {
            candles,
            with: format!("WITH {}", tables.join(", ")),
            dates_filter: dates_filter(plan, binder),
            figures_filter: all_of(&tests),
        }
    }
}

/// Gives the figures that each day needs: those that the plan names, and those that every row of its shape has.
pub(super) fn day_figures(plan: &Plan) -> Vec<Figure> {
    let usual: &[&str] = match plan.shape {
        Shape::Days => &["range", "change_pct", "gap_pct", "return_pct"],
        Shape::Groups(_) if !plan.is_by_hour() => &["range", "change_pct", "return_pct"],
        _ => &["range", "change_pct"],
    };
    let mut figures = Vec::new();
    for figure in usual.iter().map(|name| Figure::built_in(name)).chain(plan.figures()) {
        // A candle has its prices and its volume already.
        if !figures.contains(&figure) && figure.sql != figure.name {
            figures.push(figure);
        }
    }
    figures
}

/// Writes each figure as a column, with a comma before it.
fn figure_columns(figures: &[Figure], plan: &Plan, binder: &mut Binder) -> String {
    let mut columns = String::new();
    for figure in figures {
        let sql = match figure.unit {
            Unit::Event => event_flag(*figure, plan, binder),
            Unit::Flag if figure.needs_opening_range() => flag("opening_high IS NOT NULL", &figure.sql),
            Unit::Flag => flag(
                figure.among.as_deref().unwrap_or("previous_close IS NOT NULL"),
                &figure.sql,
            ),
            _ => figure.sql.clone(),
        };
        columns += &format!(",\n    {sql} AS {}", figure.name);
    }
    columns
}

fn event_flag(event: Figure, plan: &Plan, binder: &mut Binder) -> String {
    let Some(days) = plan.events.iter().find(|days| days.event == event) else {
        return flag("FALSE", "FALSE");
    };
    let first = binder.bind(*days.known.start());
    let last = binder.bind(*days.known.end());
    flag(
        &format!("day >= {first} AND day <= {last}"),
        &binder.among("day", &days.days),
    )
}

fn flag(is_known: &str, holds: &str) -> String {
    format!("CAST(CASE WHEN {is_known} THEN CASE WHEN {holds} THEN 1 ELSE 0 END END AS DOUBLE PRECISION)")
}

/// Writes a query that adds to each candle the prices of the day before.
fn linked(candles: &str) -> String {
    let mut columns = String::new();
    for price in ["close", "high", "low"] {
        let is_near = format!("day - lag(day) OVER by_day <= {MAX_BREAK_DAYS}");
        columns += &format!(",\n    CASE WHEN {is_near} THEN lag({price}) OVER by_day END AS previous_{price}");
    }
    format!("SELECT *{columns}\n  FROM {candles} WINDOW by_day AS (ORDER BY day)")
}

/// Adds the other series' return to each day. SQLite would join the two by nested loops, so they are sorted together.
fn paired() -> String {
    let other_return = &Figure::built_in("return_pct").sql;
    format!(
        "SELECT * FROM (
    SELECT *, CASE WHEN lag(day) OVER by_day = day THEN lag({other_return}) OVER by_day END AS other_return_pct
    FROM (SELECT *, 0 AS is_own FROM linked_others UNION ALL SELECT *, 1 FROM linked) AS mixed
    WINDOW by_day AS (ORDER BY day, is_own)
  ) AS sorted WHERE is_own = 1"
    )
}

/// Writes a condition. One on earlier days needs a column, which is added to `history`.
fn test(condition: &Condition, history: &mut Vec<String>, binder: &mut Binder) -> String {
    let value = binder.bind(condition.value);
    let test = format!("{} {} {value}", condition.figure.name, condition.op.sign());
    let days = condition.days_before;
    if days == 0 {
        return test;
    }
    let column = format!("passed_{}", history.len());
    let window = format!("PARTITION BY chain ORDER BY day ROWS BETWEEN {days} PRECEDING AND 1 PRECEDING");
    history.push(format!(
        ",\n    sum(CASE WHEN {test} THEN 1 ELSE 0 END) OVER ({window}) AS {column}"
    ));
    format!("{column} = {days}")
}

/// Writes the flag `hit`, which says whether a day meets the counted conditions.
fn hit_column(plan: &Plan, history: &mut Vec<String>, binder: &mut Binder) -> String {
    if plan.counted.is_empty() {
        return String::new();
    }
    let mut tests = Vec::new();
    let mut known = Vec::new();
    for condition in &plan.counted {
        let test = test(condition, history, binder);
        known.push(format!("({test}) IS NOT NULL"));
        tests.push(test);
    }
    format!(", {} AS hit", flag(&all_of(&known), &all_of(&tests)))
}

/// Writes each ATR as it stood on each day. It is null until there are days enough with no break between them.
fn atr_columns(plan: &Plan) -> Vec<String> {
    let mut columns = Vec::new();
    for measure in plan.measures.iter().filter(|measure| measure.stat == Stat::Atr) {
        let Some(figure) = measure.field else { continue };
        let days = measure.atr_days();
        let window = format!(
            "PARTITION BY chain ORDER BY day ROWS {} PRECEDING",
            days.saturating_sub(1)
        );
        columns.push(format!(
            ",\n    CASE WHEN count(*) OVER ({window}) = {days} THEN avg({}) OVER ({window}) END AS daily_{}",
            figure.name,
            measure.column()
        ));
    }
    columns
}

fn dates_filter(plan: &Plan, binder: &mut Binder) -> String {
    let mut tests = Vec::new();
    if let Some(start) = plan.start {
        tests.push(format!("day >= {}", binder.bind(start)));
    }
    if !plan.weekdays.is_empty() {
        tests.push(binder.among("weekday_number", &plan.weekdays));
    }
    if !plan.months.is_empty() {
        tests.push(binder.among("month_number", &plan.months));
    }
    all_of(&tests)
}

fn all_of(tests: &[String]) -> String {
    if tests.is_empty() {
        return "TRUE".to_owned();
    }
    tests.join(" AND ")
}

/// Gives the earliest day that the figures of the period's first day can rest on.
fn first_needed_day(plan: &Plan, start: Date) -> Date {
    let runs = plan
        .conditions
        .iter()
        .chain(&plan.counted)
        .map(|condition| condition.days_before);
    let atrs = plan.measures.iter().filter(|measure| measure.stat == Stat::Atr);
    let neighbours = runs.chain(atrs.map(|measure| measure.atr_days())).max().unwrap_or(0);
    start.saturating_sub(((i64::from(neighbours) + 1) * MAX_BREAK_DAYS).days())
}
