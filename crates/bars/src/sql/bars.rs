//! Storing bars a trading day at a time, with their rollups.

use std::collections::BTreeMap;

use jiff::civil::Date;
use sufler_domain::{
    Result,
    sql::{Transaction, bind},
};

use crate::{Bar, DAY_MINUTES};

/// The lengths of the rollups, in minutes. Each is built from the one before it, and the first from the bars.
pub(super) const GRAINS: [u16; 3] = [30, 60, DAY_MINUTES];

/// The table of bars, with a rollup's columns added.
const BARS: &str = "(SELECT *, at + span AS until, minute % span AS phase, minute AS high_minute, minute AS low_minute FROM bars) AS bars";

#[derive(Debug, Clone, Copy)]
pub(crate) struct OpenAndClose {
    pub(crate) open: f64,
    pub(crate) close: f64,
}

pub(super) fn count_days(transaction: Transaction<'_>, series: usize) -> Result<usize> {
    let sql = "SELECT count(*) FROM rollups WHERE series = ?1 AND grain = ?2";
    let count: Option<usize> = transaction.one(sql, &[&series, &DAY_MINUTES], |row| row.take())?;
    Ok(count.unwrap_or_default())
}

pub(crate) fn opens_and_closes(transaction: Transaction<'_>, series: usize) -> Result<BTreeMap<Date, OpenAndClose>> {
    let sql = "SELECT day, open, close FROM rollups WHERE series = ?1 AND grain = ?2";
    let days = transaction.all(sql, &[&series, &DAY_MINUTES], |row| {
        let day: Date = row.take()?;
        Ok((
            day,
            OpenAndClose {
                open: row.take()?,
                close: row.take()?,
            },
        ))
    })?;
    Ok(days.into_iter().collect())
}

/// Gives a day's bars, in order of time.
pub(crate) fn load_day(transaction: Transaction<'_>, series: usize, day: Date) -> Result<Vec<Bar>> {
    let sql =
        "SELECT minute, at, span, open, high, low, close, volume FROM bars WHERE series = ?1 AND day = ?2 ORDER BY at";
    transaction.all(sql, &[&series, &day], |row| {
        Ok(Bar {
            day,
            minute: row.take()?,
            at: row.take()?,
            span: row.take()?,
            open: row.take()?,
            high: row.take()?,
            low: row.take()?,
            close: row.take()?,
            volume: row.take()?,
        })
    })
}

/// Replaces a day's bars with these, which must not overlap.
pub(crate) fn save_day(transaction: Transaction<'_>, series: usize, day: Date, bars: &[Bar]) -> Result<()> {
    transaction.execute("DELETE FROM bars WHERE series = ?1 AND day = ?2", &[&series, &day])?;
    let mut rows = Vec::with_capacity(bars.len());
    for Bar {
        at,
        minute,
        span,
        open,
        high,
        low,
        close,
        volume,
        ..
    } in bars
    {
        rows.push(bind(&[&series, &day, at, minute, span, open, high, low, close, volume]));
    }
    transaction.insert_all("bars", &rows)?;
    roll_up(transaction, series, day)?;
    add_to_calendar(transaction, day)
}

fn roll_up(transaction: Transaction<'_>, series: usize, day: Date) -> Result<()> {
    let dialect = transaction.dialect();
    let phase = dialect.first_by("phase", "-span", "at");
    let open = dialect.first_by("open", "at", "0");
    let close = dialect.first_by("close", "-at", "0");
    let high_minute = dialect.first_by("high_minute", "-high", "at");
    let low_minute = dialect.first_by("low_minute", "low", "at");

    let mut source = format!("{BARS} WHERE");
    for grain in GRAINS {
        let delete = "DELETE FROM rollups WHERE series = ?1 AND grain = ?3 AND day = ?2";
        transaction.execute(delete, &[&series, &day, &grain])?;
        // A day's candle takes in its weekend sessions, whose minutes lie beyond the day's.
        let part = if grain == DAY_MINUTES {
            "minute % ?3 / ?3"
        } else {
            "minute / ?3"
        };
        let insert = format!(
            "INSERT INTO rollups SELECT ?1, ?3, ?2, {part} * ?3, min(at), max(until), max(span), {phase},
                 {open}, max(high), min(low), {close}, sum(volume), {high_minute}, {low_minute}
             FROM {source} series = ?1 AND day = ?2 GROUP BY {part}"
        );
        transaction.execute(&insert, &[&series, &day, &grain])?;
        source = format!("rollups WHERE grain = {grain} AND");
    }
    Ok(())
}

/// Stores the keys by which queries group and filter a day.
fn add_to_calendar(transaction: Transaction<'_>, day: Date) -> Result<()> {
    let date = day.strftime("%F").to_string();
    let weekday = day.strftime("%A").to_string().to_lowercase();
    let week = day.strftime("%G-W%V").to_string();
    let month = day.strftime("%Y-%m").to_string();
    let quarter = format!("{}-Q{}", day.year(), (day.month() + 2) / 3);
    let year = day.strftime("%Y").to_string();
    let weekday_number = i64::from(day.weekday().to_monday_one_offset());
    let month_number = i64::from(day.month());
    transaction.execute(
        "INSERT INTO calendar VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9) ON CONFLICT DO NOTHING",
        &[
            &day,
            &date,
            &weekday,
            &week,
            &month,
            &quarter,
            &year,
            &weekday_number,
            &month_number,
        ],
    )?;
    Ok(())
}

/// Copies the days from `first` to `last`, with their rollups, to another series.
pub(crate) fn copy_days(transaction: Transaction<'_>, from: usize, to: usize, first: Date, last: Date) -> Result<()> {
    let statements = [
        "INSERT INTO bars SELECT ?2, day, at, minute, span, open, high, low, close, volume
         FROM bars WHERE series = ?1 AND day BETWEEN ?3 AND ?4",
        "INSERT INTO rollups
         SELECT ?2, grain, day, minute, at, until, span, phase, open, high, low, close, volume, high_minute, low_minute
         FROM rollups WHERE series = ?1 AND grain IN (30, 60, 1440) AND day BETWEEN ?3 AND ?4",
    ];
    for sql in statements {
        transaction.execute(sql, &[&from, &to, &first, &last])?;
    }
    Ok(())
}

/// Deletes the days from `first` to `last`, with their rollups.
pub(crate) fn delete_days(transaction: Transaction<'_>, series: usize, first: Date, last: Date) -> Result<()> {
    let statements = [
        "DELETE FROM bars WHERE series = ?1 AND day BETWEEN ?2 AND ?3",
        "DELETE FROM rollups WHERE series = ?1 AND grain IN (30, 60, 1440) AND day BETWEEN ?2 AND ?3",
    ];
    for sql in statements {
        transaction.execute(sql, &[&series, &first, &last])?;
    }
    Ok(())
}
