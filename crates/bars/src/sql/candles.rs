//! Reading candles from the coarsest rollups that a query's hours allow.

use std::ops::Range;

use jiff::civil::Date;
use sufler_domain::sql::{Dialect, Param};

use super::bars::GRAINS;
use crate::{DAY_MINUTES, Direction, Source};

/// Candles that cut through the finest rollups are made of those that they hold whole, and of bars.
const MIXED_GRAIN: u16 = 1;
const FINEST_GRAIN: u16 = GRAINS[0];
pub(super) const HOUR_GRAIN: u16 = 60;

/// A file with no volume is stored with zeros, and a candle with none has null.
pub(super) const PRICES: &str = "open, high, low, close, nullif(volume, 0) AS volume";

/// Collects the values that a statement refers to.
#[derive(Default)]
pub(super) struct Binder {
    params: Vec<Box<dyn Param>>,
}

impl Binder {
    /// Gives the value's placeholder.
    pub(super) fn bind(&mut self, value: impl Param + 'static) -> String {
        self.params.push(Box::new(value));
        format!("?{}", self.params.len())
    }

    pub(super) fn among<T: Param + Copy + 'static>(&mut self, column: &str, values: &[T]) -> String {
        if values.is_empty() {
            return "FALSE".to_owned();
        }
        let placeholders: Vec<String> = values.iter().map(|value| self.bind(*value)).collect();
        format!("{column} IN ({})", placeholders.join(", "))
    }

    pub(super) fn params(&self) -> Vec<&dyn Param> {
        self.params.iter().map(Box::as_ref).collect()
    }
}

/// One source's bars between two dates.
pub(super) struct Candles {
    source: Source,
    dialect: Dialect,
    /// The condition on the series and the days.
    scope: String,
    /// The placeholders of the days on which the source's hours changed.
    changes: Vec<String>,
}

impl Candles {
    pub(super) fn new(source: Source, dates: [Option<Date>; 2], dialect: Dialect, binder: &mut Binder) -> Self {
        let mut tests = vec![format!("series = {}", binder.bind(source.series))];
        let [first, last] = dates;
        tests.extend(first.map(|first| format!("day >= {}", binder.bind(first))));
        tests.extend(last.map(|last| format!("day <= {}", binder.bind(last))));
        let mut changes = Vec::new();
        if !source.takes_whole_days() {
            changes.extend(source.later_stretches.iter().map(|(since, _)| binder.bind(*since)));
        }
        Self {
            source,
            dialect,
            scope: tests.join(" AND "),
            changes,
        }
    }

    /// Writes a query for each day's candle, with its `extent` in minutes. With `extreme`, it also has the `price` and
    /// the `minute` of the day's high (`Desc`) or low (`Asc`).
    pub(super) fn daily(&self, extreme: Option<Direction>) -> String {
        let grain = coarsest_grain(&self.source.cuts());
        let rows = self.rows(grain);
        let extreme = match extreme {
            None if grain == DAY_MINUTES => {
                return format!("SELECT day, {PRICES}, until - at AS extent\n  FROM {rows}");
            }
            None => String::new(),
            Some(Direction::Desc) => {
                let minute = self.dialect.first_by("high_minute", "-high", "at");
                format!(", max(high) AS price, {minute} AS minute")
            }
            Some(Direction::Asc) => {
                let minute = self.dialect.first_by("low_minute", "low", "at");
                format!(", min(low) AS price, {minute} AS minute")
            }
        };
        let candle = self.candle();
        format!("SELECT day, {candle},\n    max(until) - min(at) AS extent{extreme}\n  FROM {rows} GROUP BY day")
    }

    /// Writes a query for the candle of each hour of the clock. `filter` is empty or starts with `AND`.
    pub(super) fn hourly(&self, filter: &str) -> String {
        let hour = self.hour();
        let rows = format!("{} AND minute < {DAY_MINUTES}{filter}", self.rows(self.hourly_grain()));
        if self.hourly_grain() == HOUR_GRAIN {
            return format!("SELECT day, {hour} AS hour, minute, {PRICES}\n  FROM {rows}");
        }
        let candle = self.candle();
        format!("SELECT day, {hour} AS hour, {candle}\n  FROM {rows} GROUP BY day, hour")
    }

    pub(super) fn hourly_grain(&self) -> u16 {
        coarsest_grain(&self.source.hourly_cuts())
    }

    /// Writes the hour of the clock in which a row's `minute` lies.
    pub(super) fn hour(&self) -> String {
        format!("(CAST(minute AS INTEGER) + {}) / 60 % 24", self.source.day.start.0)
    }

    /// Writes the aggregates that make one candle of a group of bars.
    fn candle(&self) -> String {
        let open = self.dialect.first_by("open", "at", "0");
        let close = self.dialect.first_by("close", "-at", "0");
        format!(
            "{open} AS open, max(high) AS high, min(low) AS low, {close} AS close, nullif(sum(volume), 0) AS volume"
        )
    }

    /// Writes what follows `FROM` to get the rollups or bars that count. It ends in a condition.
    fn rows(&self, grain: u16) -> String {
        let scope = &self.scope;
        let inside = self.within(|stretch| between(stretch.start, stretch.end));
        if grain != MIXED_GRAIN {
            let seek = if grain == FINEST_GRAIN { self.seek() } else { "" };
            return format!("rollups WHERE grain = {grain} AND {scope}{seek} AND {inside}");
        }
        let rollups = format!("rollups WHERE grain = {FINEST_GRAIN} AND {scope}{}", self.seek());
        let start_of = |minute: u16| minute - minute % FINEST_GRAIN;
        // A rollup can't be used if an hour of the clock starts within it.
        let mut whole = self.within(|stretch| between(stretch.start, start_of(stretch.end)));
        if !self.source.day.start.0.is_multiple_of(FINEST_GRAIN) {
            whole = "FALSE".to_owned();
        }
        let touched = self.within(|stretch| between(start_of(stretch.start), stretch.end));
        format!(
            "(
    SELECT day, minute, at, until, open, high, low, close, volume, high_minute, low_minute FROM {rollups} AND {whole}
    UNION ALL
    SELECT day, minute, at, at + span, open, high, low, close, volume, minute, minute
    FROM (
      SELECT series AS cut_series, day AS cut_day, minute AS cut_minute, at AS cut_at, until AS cut_until
      FROM {rollups} AND {touched} AND NOT {whole}
    ) AS cut CROSS JOIN bars
    WHERE series = cut_series AND day = cut_day AND at >= cut_at AND at < cut_until
      AND minute / {FINEST_GRAIN} = cut_minute / {FINEST_GRAIN} AND {inside}
  ) AS pieces WHERE TRUE"
        )
    }

    /// Naming the days makes SQLite seek one stretch of each, where it would read every half hour.
    fn seek(&self) -> &'static str {
        let is_one_stretch = self.source.stretches.len() == 1 && self.changes.is_empty();
        if self.dialect == Dialect::Sqlite && is_one_stretch && !self.source.takes_whole_days() {
            return " AND day IN (SELECT day FROM calendar)";
        }
        ""
    }

    /// Writes the condition that a row meets `test` for one of its day's stretches.
    fn within(&self, test: impl Fn(&Range<u16>) -> String) -> String {
        if self.source.takes_whole_days() {
            return "TRUE".to_owned();
        }
        let any_of = |stretches: &[Range<u16>]| {
            let tests: Vec<String> = stretches.iter().map(&test).collect();
            if tests.is_empty() {
                return "FALSE".to_owned();
            }
            format!("({})", tests.join(" OR "))
        };
        let mut hours = any_of(&self.source.stretches);
        for (since, (_, stretches)) in self.changes.iter().zip(&self.source.later_stretches) {
            hours = format!("CASE WHEN day >= {since} THEN {} ELSE {hours} END", any_of(stretches));
        }
        hours
    }
}

fn between(start: u16, end: u16) -> String {
    format!("minute >= {start} AND minute < {end}")
}

/// Gives the largest grain that isn't cut through.
fn coarsest_grain(cuts: &[u16]) -> u16 {
    let fits = |grain: &u16| cuts.iter().all(|cut| cut % grain == 0 && *grain < DAY_MINUTES);
    GRAINS.into_iter().rev().find(fits).unwrap_or(MIXED_GRAIN)
}
