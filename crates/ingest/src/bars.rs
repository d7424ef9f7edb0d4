//! Price bars from vendors' CSV files. A file is read twice: [`survey`] checks every row and works out what the file
//! doesn't say, and only then does [`Survey::read`] give the bars.

mod columns;
mod merge;
mod stamp;
mod steps;

use std::io::{self, BufRead, Read};

use jiff::{
    SignedDuration, Timestamp,
    civil::{DateTime, Time},
    tz::TimeZone,
};
pub use merge::merge;
pub use stamp::DateOrder;
use sufler_domain::{
    Error, ErrorCode, Result,
    market::{Bar, Clock, DAY_MINUTES, Instrument},
};

use self::{
    columns::{Columns, Record},
    stamp::Stamp,
    steps::Steps,
};

/// Zones in which futures' bars are commonly stamped, besides the instrument's own.
const USUAL_ZONES: [&str; 3] = ["UTC", "America/Chicago", "Europe/Moscow"];

/// What the user has said about the files.
#[derive(Debug, Clone, Default)]
pub struct Hints {
    pub timezone: Option<String>,
    pub stamped_at_close: Option<bool>,
    pub date_order: Option<DateOrder>,
    /// Minutes.
    pub span: Option<u16>,
}

/// What a file turned out to be.
#[derive(Debug)]
pub struct Survey {
    pub vendor: &'static str,
    pub rows: usize,
    pub span: u16,
    pub stamped_at_close: bool,
    /// The zone of the stamps, unless they carry their own, are dates, or are taken as written.
    pub timezone: Option<String>,
    /// Whether the stamps are instants, whatever the zone.
    pub absolute: bool,
    pub has_volume: bool,
    order: DateOrder,
}

fn refuse(message: impl Into<String>) -> Error {
    ErrorCode::InvalidRequest.with(message)
}

pub fn zone(name: &str) -> Result<TimeZone> {
    TimeZone::get(name).map_err(|_| {
        refuse(format!("`{name}` is not a time zone. Name one like America/New_York, Europe/Moscow or UTC."))
    })
}

pub fn survey(file: impl BufRead, instrument: &Instrument, hints: &Hints) -> Result<Survey> {
    let orders = hints.date_order.map_or(DateOrder::ALL.to_vec(), |order| vec![order]);
    let mut readings: Vec<(DateOrder, Steps)> = orders.into_iter().map(|order| (order, Steps::default())).collect();
    let mut rows = 0;
    let columns = each_record(file, |record| {
        rows += 1;
        readings.retain_mut(|(order, steps)| {
            Stamp::read(record.date, record.time, *order).map(|stamp| steps.add(stamp)).is_some()
        });
        if readings.is_empty() {
            Err(format!("«{} {}» is not a date and time", record.date, record.time))
        } else {
            Ok(())
        }
    })?;
    let (order, steps) = steps::settle_order(readings)?;
    let span = hints.span.map_or_else(|| steps.span(), Ok)?;
    let stamped_at_close = span < DAY_MINUTES && hints.stamped_at_close.unwrap_or(columns.vendor == "NinjaTrader");
    let timezone = match (&hints.timezone, columns.timezone) {
        _ if steps.absolute || span == DAY_MINUTES => None,
        (Some(named), _) => Some(named.clone()),
        (None, Some(vendors)) => Some(vendors.to_owned()),
        (None, None) => infer_zone(&steps, instrument, stamped_at_close)?,
    };
    Ok(Survey {
        vendor: columns.vendor,
        rows,
        span,
        stamped_at_close,
        timezone,
        absolute: steps.absolute,
        has_volume: columns.has_volume(),
        order,
    })
}

/// The one zone in which the file falls silent during the instrument's daily break.
fn infer_zone(steps: &Steps, instrument: &Instrument, stamped_at_close: bool) -> Result<Option<String>> {
    let Some(own) = &instrument.timezone else { return Ok(None) };
    let home = zone(own)?;
    let mut fitting = Vec::new();
    for name in [own.as_str()].into_iter().chain(USUAL_ZONES.into_iter().filter(|usual| usual != own)) {
        let candidate = zone(name)?;
        let at_home =
            |time: &DateTime| {
                Some(home.to_datetime(
                    candidate.to_timestamp(*time).ok()? - SignedDuration::from_mins(stamped_at_close.into()),
                ))
            };
        let in_break =
            steps.sample.iter().filter_map(at_home).filter(|time| !instrument.day.holds(clock(time.time()))).count();
        fitting.extend((in_break * 500 <= steps.sample.len()).then_some(name));
    }
    match fitting[..] {
        [only] => Ok(Some(only.to_owned())),
        _ => Err(refuse(format!(
            "its times name no zone, and the bars don't show which it is. Add --timezone, such as {own} or UTC."
        ))),
    }
}

impl Survey {
    /// Hands over each bar, and returns how many rows were left out as lying outside the trading day.
    pub fn read(
        &self,
        file: impl BufRead,
        instrument: &Instrument,
        mut take: impl FnMut(Bar) -> Result<()>,
    ) -> Result<usize> {
        let home = instrument.timezone.as_deref().map_or(Ok(TimeZone::UTC), zone)?;
        let written_in = self.timezone.as_deref().map_or(Ok(home.clone()), zone)?;
        let (mut outside, mut failure, mut previous) = (0, None, Timestamp::MIN);
        let read = each_record(file, |record| {
            let stamp =
                Stamp::read(record.date, record.time, self.order).ok_or("it changed while it was being read")?;
            let instant = match stamp.instant {
                Some(instant) => instant,
                None => {
                    // When the clock goes back, an hour comes twice: the second is the one that follows the row before.
                    let time = written_in.to_ambiguous_timestamp(stamp.local);
                    let (first, second) =
                        time.earlier().ok().zip(time.later().ok()).ok_or("its date is out of range")?;
                    if first <= previous && previous < second { second } else { first }
                }
            };
            previous = instant;
            let opening = instant - SignedDuration::from_mins(i64::from(self.span) * i64::from(self.stamped_at_close));
            let bar = match self.span {
                DAY_MINUTES => Some(record.bar(stamp.local.date(), 0, opening, self.span)),
                _ => place(home.to_datetime(opening), instrument)
                    .map(|(day, minute)| record.bar(day, minute, opening, self.span)),
            };
            outside += usize::from(bar.is_none());
            bar.map_or(Ok(()), &mut take).map_err(|error| failure.insert(error).to_string())
        });
        failure.map_or(read, Err).map(|_| outside)
    }
}

fn clock(time: Time) -> Clock {
    Clock(time.hour() as u16 * 60 + time.minute() as u16)
}

/// The trading day and the minute of it, unless the time lies in the break.
pub fn place(local: DateTime, instrument: &Instrument) -> Option<(jiff::civil::Date, u16)> {
    let (day, now) = (instrument.day, clock(local.time()));
    let is_the_evening_before = day.start.0 + day.length() > DAY_MINUTES && now >= day.start;
    let date = if is_the_evening_before { local.date().tomorrow().ok()? } else { local.date() };
    day.holds(now).then(|| (date, day.offset(now)))
}

/// Finds the table in the file, and passes each of its rows on. A failure gets its line's number.
fn each_record(mut file: impl BufRead, mut take: impl FnMut(Record<'_>) -> Result<(), String>) -> Result<Columns> {
    let (mut bytes, mut heading, mut columns, mut number) = (Vec::new(), Vec::new(), None::<Columns>, 0);
    let unreadable = |error: io::Error| refuse(format!("it can't be read: {error}."));
    // Excel's "CSV (Macintosh)" ends lines with a lone CR.
    let mut start = Vec::new();
    (&mut file).take(1 << 16).read_to_end(&mut start).map_err(unreadable)?;
    let line_end = if start.contains(&b'\r') && !start.contains(&b'\n') { b'\r' } else { b'\n' };
    let mut file = start.as_slice().chain(file);
    while {
        bytes.clear();
        (&mut file).take(1 << 20).read_until(line_end, &mut bytes).map_err(unreadable)? > 0
    } {
        number += 1;
        let line = str::from_utf8(&bytes).map_or_else(|_| encoding_rs::WINDOWS_1251.decode(&bytes).0, Into::into);
        let line = line.trim_matches(['\u{feff}', '\r', '\n', '\u{1a}']);
        if !line.contains(char::is_alphanumeric) {
            continue;
        }
        if columns.is_none() {
            columns = Columns::find(&heading, line).map_err(|why| refuse(format!("line {number}: {why}.")))?;
        }
        match &columns {
            // Joined files repeat their header.
            Some(_) if heading.iter().any(|earlier| earlier == line) || line.starts_with('#') => {}
            Some(columns) => {
                let taken = columns.record(line, &mut take);
                taken.map_err(|why| refuse(format!("line {number}: {why}. Correct or delete that line.")))?;
            }
            None if heading.len() < 50 => heading.push(line.to_owned()),
            None => break,
        }
    }
    columns
        .ok_or_else(|| refuse("it has no rows of a date, an open, a high, a low and a close. Export the bars as CSV."))
}

#[cfg(test)]
mod tests;
