//! Storing bars a trading day at a time, with their rollups.

use jiff::civil::{Date, Weekday};
use sufler_domain::{
    ErrorCode, Result,
    market::{Bar, DAY_MINUTES, Instrument, Resolution, Series},
};

use crate::{Db, db::bind, value::json};

/// Each is built from the one before it, and the first from the bars.
pub(crate) const GRAINS: [u16; 3] = [30, 60, DAY_MINUTES];

/// Bars, with a rollup's columns.
pub(crate) const BARS: &str = "(SELECT *, at + span AS until, minute % span AS phase, minute AS high_minute, minute AS low_minute FROM bars) AS bars";

impl Db<'_> {
    /// Every series that has bars.
    pub fn series(&self) -> Result<Vec<Series>> {
        let mut all = self.all("SELECT id, instrument, synthetic FROM series ORDER BY symbol", &[], |row| {
            Ok(Series { id: row.take()?, instrument: row.json()?, synthetic: row.take()?, resolutions: Vec::new() })
        })?;
        let sql = "SELECT span, phase, min(day), max(day), count(*) FROM rollups WHERE series = ?1 AND grain = ?2 GROUP BY span, phase ORDER BY 3";
        for series in &mut all {
            series.resolutions = self.all(sql, &[&series.id, &DAY_MINUTES], |row| {
                Ok(Resolution {
                    span: row.take()?,
                    phase: row.take()?,
                    first: row.take()?,
                    last: row.take()?,
                    days: row.take()?,
                })
            })?;
        }
        all.retain(|series| !series.resolutions.is_empty());
        Ok(all)
    }

    pub(crate) fn days_in(&self, series: usize) -> Result<usize> {
        let sql = "SELECT count(*) FROM rollups WHERE series = ?1 AND grain = ?2";
        Ok(self.one(sql, &[&series, &DAY_MINUTES], |row| row.take())?.unwrap_or_default())
    }

    /// The id of an instrument's series, made if need be. Stored bars can't be cut into other days.
    pub fn open_series(&self, instrument: &Instrument, synthetic: bool) -> Result<usize> {
        self.hold("series")?;
        let symbol = &instrument.symbol;
        let sql = "SELECT id, instrument FROM series WHERE symbol = ?1 AND synthetic = ?2";
        match self.one(sql, &[symbol, &synthetic], |row| Ok((row.take()?, row.json::<Instrument>()?)))? {
            Some((id, stored)) if (&stored.timezone, stored.day) == (&instrument.timezone, instrument.day) => Ok(id),
            Some(_) => Err(ErrorCode::InvalidSettings.with(format!(
                "{symbol}'s stored bars were cut by another time zone or trading day. Restore those, or run `sufler bars remove {symbol}` first."
            ))),
            None => {
                let sql = "INSERT INTO series SELECT coalesce(max(id), 0) + 1, ?1, ?2, ?3 FROM series RETURNING id";
                Ok(self.one(sql, &[symbol, &synthetic, &json(instrument)?], |row| row.take())?.unwrap_or_default())
            }
        }
    }

    pub fn remove_series(&self, id: usize) -> Result<()> {
        self.hold("series")?;
        let statements = [
            "DELETE FROM bars WHERE series = ?1",
            "DELETE FROM rollups WHERE series = ?1",
            "DELETE FROM series WHERE id = ?1",
        ];
        statements.into_iter().try_for_each(|sql| self.execute(sql, &[&id]).map(drop))
    }

    /// In order of time.
    pub fn bars_of(&self, series: usize, day: Date) -> Result<Vec<Bar>> {
        let sql = "SELECT minute, at, span, open, high, low, close, volume FROM bars WHERE series = ?1 AND day = ?2 ORDER BY at";
        self.all(sql, &[&series, &day], |row| {
            let (minute, at, span) = (row.take()?, row.take()?, row.take()?);
            Ok(Bar {
                day,
                minute,
                at,
                span,
                open: row.take()?,
                high: row.take()?,
                low: row.take()?,
                close: row.take()?,
                volume: row.take()?,
            })
        })
    }

    /// Replaces a day's bars with these, which don't overlap.
    pub fn save_day(&self, series: usize, day: Date, bars: &[Bar]) -> Result<()> {
        self.execute("DELETE FROM bars WHERE series = ?1 AND day = ?2", &[&series, &day])?;
        let row = |Bar { at, minute, span, open, high, low, close, volume, .. }: &Bar| {
            bind(&[&series, &day, at, minute, span, open, high, low, close, volume])
        };
        self.0.insert_all("bars", &bars.iter().map(row).collect::<Vec<_>>())?;

        let [phase, open, close, high_minute, low_minute] = [
            ["phase", "-span", "at"],
            ["open", "at", "0"],
            ["close", "-at", "0"],
            ["high_minute", "-high", "at"],
            ["low_minute", "low", "at"],
        ]
        .map(|[value, key, tiebreak]| self.dialect().first_by(value, key, tiebreak));

        let mut source = format!("{BARS} WHERE");
        for grain in GRAINS {
            self.execute(
                "DELETE FROM rollups WHERE series = ?1 AND grain = ?3 AND day = ?2",
                &[&series, &day, &grain],
            )?;
            let roll_up = format!(
                "INSERT INTO rollups SELECT ?1, ?3, ?2, minute / ?3 * ?3, min(at), max(until), max(span), {phase},
                     {open}, max(high), min(low), {close}, sum(volume), {high_minute}, {low_minute}
                 FROM {source} series = ?1 AND day = ?2 GROUP BY minute / ?3"
            );
            self.execute(&roll_up, &[&series, &day, &grain])?;
            source = format!("rollups WHERE grain = {grain} AND");
        }

        let key = |format: &str| day.strftime(format).to_string().to_lowercase();
        let (week, quarter) =
            (day.strftime("%G-W%V").to_string(), format!("{}-Q{}", day.year(), (day.month() + 2) / 3));
        let third_friday = day.weekday() == Weekday::Friday && (15..=21).contains(&day.day());
        let numbers = [day.weekday().to_monday_one_offset(), day.month(), third_friday.into()].map(i64::from);
        self.execute(
            "INSERT INTO calendar VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10) ON CONFLICT DO NOTHING",
            &[
                &day,
                &key("%F"),
                &key("%A"),
                &week,
                &key("%Y-%m"),
                &quarter,
                &key("%Y"),
                &numbers[0],
                &numbers[1],
                &numbers[2],
            ],
        )
        .map(drop)
    }
}
