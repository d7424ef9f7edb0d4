//! Price bars from vendors' CSV files. A file is read twice: [`survey`] checks every row and works out what the file
//! doesn't say, and only then does [`Reading::read`] give the bars.

mod columns;
mod days;
mod merge;
mod numbers;
mod rows;
mod stamp;
mod steps;
mod table;
#[cfg(test)]
mod tests;

use std::{fmt::Display, io::BufRead};

use jiff::{SignedDuration, Timestamp, civil::DateTime, tz::TimeZone};
use serde::{Deserialize, Serialize};
use sufler_domain::{Error, ErrorCode, Message, Result, excerpt, message};

pub use self::{columns::Vendor, merge::merge, stamp::DateOrder};
use self::{
    columns::{Columns, Record},
    days::{EveningStamps, clock, place},
    stamp::Stamp,
    steps::Steps,
};
use crate::{Bar, DAY_MINUTES, Instrument, MESSAGES};

/// Zones in which futures' bars are commonly stamped, besides the instrument's own.
const USUAL_ZONES: [&str; 3] = ["UTC", "America/Chicago", "Europe/Moscow"];

/// What the user has said about the files.
#[derive(Debug, Clone, Default)]
pub struct Hints {
    pub timezone: Option<String>,
    pub stamped_at_close: Option<bool>,
    pub date_order: Option<DateOrder>,
    /// The length of a bar, in minutes.
    pub span: Option<u16>,
    pub option_names: OptionNames,
}

/// The names by which the user gives the hints, for the messages that ask for one. The default has the command line's.
#[derive(Debug, Clone)]
pub struct OptionNames {
    pub timezone: String,
    pub stamp: String,
    pub date_order: String,
    pub span: String,
}

impl Default for OptionNames {
    fn default() -> Self {
        Self {
            timezone: "--timezone".to_owned(),
            stamp: "--stamp".to_owned(),
            date_order: "--date-order".to_owned(),
            span: "--span".to_owned(),
        }
    }
}

/// What a file turned out to be.
#[derive(Debug)]
pub struct Survey {
    pub vendor: Vendor,
    pub rows: usize,
    /// How many rows have a date and no prices.
    pub blank_rows: usize,
    /// The instrument that the file itself names.
    pub ticker: Option<String>,
    /// Whether the stamps are instants, whatever the zone.
    pub absolute: bool,
    pub has_volume: bool,
    /// Whether its only volume is a count of price changes.
    pub counts_ticks: bool,
    /// Whether its daily bars run from midnight to midnight in UTC, while the instrument's day is another.
    pub has_utc_days: bool,
    pub reading: Reading,
}

/// All that decides where a file's bars are put. This is a stored format: a series keeps it for each of its files.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    pub span: u16,
    pub stamped_at_close: bool,
    /// The zone of the stamps, unless they carry their own, are dates, or are taken as written.
    pub timezone: Option<String>,
    order: DateOrder,
    evening_stamps: EveningStamps,
}

fn refuse(message: Message) -> Error {
    ErrorCode::InvalidRequest.with(message)
}

fn refuse_line(line: u64, cause: Message) -> Error {
    refuse(message!(MESSAGES, "row_refused", line, cause))
}

pub(crate) fn unreadable(error: impl Display) -> Error {
    refuse(message!(MESSAGES, "file_unreadable", cause = error.to_string()))
}

pub fn zone(name: &str) -> Result<TimeZone> {
    TimeZone::get(name).map_err(|_| refuse(message!(MESSAGES, "timezone_unknown", name = excerpt(name))))
}

/// Checks every row of a file, which may be in any encoding, and works out how to read it.
pub fn survey(file: impl BufRead, instrument: &Instrument, hints: &Hints) -> Result<Survey> {
    let orders = hints.date_order.map_or(DateOrder::ALL.to_vec(), |order| vec![order]);
    let mut readings: Vec<(DateOrder, Steps)> = orders.into_iter().map(|order| (order, Steps::default())).collect();
    let mut tally = Tally::default();
    let mut blank_rows = 0;
    let mut table = table::open(file)?;
    while table.advance()? {
        let Some(record) = table.record()? else {
            blank_rows += 1;
            continue;
        };
        tally.add(&record);
        readings.retain_mut(|(order, steps)| {
            let Some(stamp) = Stamp::read(record.date, record.time, *order) else {
                return false;
            };
            steps.add(stamp);
            true
        });
        if readings.is_empty() {
            let date = excerpt(record.date);
            let time = excerpt(record.time);
            return Err(table.refuse_row(message!(MESSAGES, "row_stamp_invalid", date, time)));
        }
    }
    if tally.mixes_instruments() {
        return Err(refuse(message!(MESSAGES, "file_mixes_contracts")));
    }
    let columns = &table.columns;
    let (order, steps) = steps::settle_order(readings, &hints.option_names)?;
    let span = match hints.span {
        Some(span) => span,
        None => steps.span(&hints.option_names)?,
    };
    let is_daily = span == DAY_MINUTES;
    let stamped_at_close =
        span < DAY_MINUTES && hints.stamped_at_close.unwrap_or(columns.vendor == Vendor::NinjaTrader);
    let timezone = if steps.absolute || is_daily {
        None
    } else if let Some(known) = known_zone(columns, instrument, hints) {
        Some(known.to_owned())
    } else {
        infer_zone(&steps, instrument, stamped_at_close, &hints.option_names)?
    };
    let evening_stamps = if is_daily {
        EveningStamps::of(&steps, instrument, hints)?
    } else {
        EveningStamps::SameDay
    };
    Ok(Survey {
        vendor: columns.vendor,
        rows: tally.rows,
        blank_rows,
        ticker: columns.ticker(),
        absolute: steps.absolute,
        has_volume: tally.has_volume,
        counts_ticks: columns.counts_ticks,
        has_utc_days: is_daily && days::are_utc_days(&steps, instrument, columns.timezone),
        reading: Reading {
            span,
            stamped_at_close,
            timezone,
            order,
            evening_stamps,
        },
    })
}

/// What a file's rows come to.
#[derive(Default)]
struct Tally {
    rows: usize,
    has_volume: bool,
    /// The last row's date, time and prices.
    last: (String, String, [f64; 4]),
    /// How many rows have the time of the row before them, and other prices.
    clashes: usize,
    /// The last row's contract, if the file tells them apart.
    contract: String,
    has_parallel_contracts: bool,
}

impl Tally {
    fn add(&mut self, record: &Record<'_>) {
        self.rows += 1;
        self.has_volume |= record.volume > 0.0;
        let is_same_time = self.last.0 == record.date && self.last.1 == record.time;
        self.clashes += usize::from(is_same_time && self.last.2 != record.prices);
        if self.contract != record.contract {
            // A continuous series changes its contract too, but its time goes on. Stamps of one layout sort as text.
            let goes_on = (record.date, record.time) > (self.last.0.as_str(), self.last.1.as_str());
            self.has_parallel_contracts |= self.rows > 1 && !goes_on;
            record.contract.clone_into(&mut self.contract);
        }
        record.date.clone_into(&mut self.last.0);
        record.time.clone_into(&mut self.last.1);
        self.last.2 = record.prices;
    }

    /// A few clashes are corrected rows, or the hour that comes twice when the clock goes back.
    fn mixes_instruments(&self) -> bool {
        self.has_parallel_contracts || self.clashes > 2 && self.clashes * 100 > self.rows
    }
}

/// Gives the zone of the stamps, if the user has named it or the file's layout shows it.
fn known_zone<'a>(columns: &Columns, instrument: &Instrument, hints: &'a Hints) -> Option<&'a str> {
    if let Some(named) = &hints.timezone {
        return Some(named.as_str());
    }
    let likely = columns
        .likely_timezone
        .filter(|likely| instrument.timezone.as_deref() == Some(*likely));
    columns.timezone.or(likely)
}

/// Finds the one zone in which the file falls silent during the instrument's daily break.
fn infer_zone(
    steps: &Steps,
    instrument: &Instrument,
    stamped_at_close: bool,
    option_names: &OptionNames,
) -> Result<Option<String>> {
    let Some(own) = &instrument.timezone else {
        return Ok(None);
    };
    let home = zone(own)?;
    let mut fitting = Vec::new();
    for name in [own.as_str()]
        .into_iter()
        .chain(USUAL_ZONES.into_iter().filter(|usual| usual != own))
    {
        let candidate = zone(name)?;
        let at_home = |time: &DateTime| {
            let instant = candidate.to_timestamp(*time).ok()?;
            Some(home.to_datetime(instant - SignedDuration::from_mins(stamped_at_close.into())))
        };
        let in_break = steps
            .sample
            .iter()
            .filter_map(at_home)
            .filter(|time| !instrument.day.holds(clock(time.time())))
            .count();
        if in_break * 500 <= steps.sample.len() {
            fitting.push(name);
        }
    }
    match fitting[..] {
        [only] => Ok(Some(only.to_owned())),
        _ => Err(refuse(message!(
            MESSAGES,
            "timezone_unclear",
            option = option_names.timezone,
            zone = own
        ))),
    }
}

impl Reading {
    /// Hands over each bar, and returns how many rows were left out as lying outside the trading day.
    pub fn read(
        &self,
        file: impl BufRead,
        instrument: &Instrument,
        mut take: impl FnMut(Bar) -> Result<()>,
    ) -> Result<usize> {
        let home = instrument.timezone.as_deref().map_or(Ok(TimeZone::UTC), zone)?;
        let written_in = self.timezone.as_deref().map_or(Ok(home.clone()), zone)?;
        let mut outside = 0;
        let mut previous = Timestamp::MIN;
        let mut table = table::open(file)?;
        while table.advance()? {
            let Some(record) = table.record()? else { continue };
            let Some(stamp) = Stamp::read(record.date, record.time, self.order) else {
                return Err(table.refuse_row(message!(MESSAGES, "row_changed")));
            };
            let Some(instant) = instant_of(stamp, &written_in, previous) else {
                return Err(table.refuse_row(message!(MESSAGES, "row_date_out_of_range")));
            };
            previous = instant;
            let opening = instant - SignedDuration::from_mins(i64::from(self.span) * i64::from(self.stamped_at_close));
            let place = match self.span {
                DAY_MINUTES => self.evening_stamps.place(stamp, home.to_datetime(opening), instrument),
                _ => place(home.to_datetime(opening), instrument),
            };
            match place {
                Some((day, minute)) => take(record.bar(day, minute, opening, self.span))?,
                None => outside += 1,
            }
        }
        Ok(outside)
    }
}

/// Gives the instant of a stamp that is written in a zone. `previous` is that of the row before.
fn instant_of(stamp: Stamp, written_in: &TimeZone, previous: Timestamp) -> Option<Timestamp> {
    if let Some(instant) = stamp.instant {
        return Some(instant);
    }
    // When the clock goes back, an hour comes twice: the second is the one that follows the row before.
    let time = written_in.to_ambiguous_timestamp(stamp.local);
    let first = time.earlier().ok()?;
    let second = time.later().ok()?;
    Some(if first <= previous && previous < second {
        second
    } else {
        first
    })
}
