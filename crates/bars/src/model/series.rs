//! A bar, and a symbol's series of them.

use jiff::civil::Date;

use super::Instrument;

/// A day that opens this far from the last close, as a share of it, is more likely a split or another contract than a
/// move.
const MIN_JUMP: f64 = 0.25;

pub(crate) fn is_jump(close: f64, next_open: f64) -> bool {
    (next_open / close - 1.0).abs() >= MIN_JUMP
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Bar {
    pub day: Date,
    /// The minutes from the start of the trading day to its opening, by the clock. A bar of a weekend session has a
    /// whole day added for each day by which it is early, which keeps it out of the weekday's sessions and hours.
    pub minute: u16,
    /// Its opening in minutes since the Unix epoch, which orders bars even when the clock goes back.
    pub at: i64,
    /// Its length in minutes.
    pub span: u16,
    pub open: f64,
    pub high: f64,
    pub low: f64,
    pub close: f64,
    pub volume: f64,
}

/// One symbol's bars, which are all real or all made up.
#[derive(Debug, Clone)]
pub struct Series {
    pub id: usize,
    pub instrument: Instrument,
    pub synthetic: bool,
    /// Whether some of its daily bars run from midnight to midnight in UTC, and so are not trading days.
    pub has_utc_days: bool,
    /// Whether it was stored under rules that put some bars on the wrong days, which only its files can mend.
    pub is_outdated: bool,
    pub can_undo: bool,
    /// There is at least one, and they are sorted by their first days.
    pub resolutions: Vec<Resolution>,
}

impl Series {
    pub fn first_day(&self) -> Option<Date> {
        self.resolutions.iter().map(|resolution| resolution.first).min()
    }

    pub fn last_day(&self) -> Option<Date> {
        self.resolutions.iter().map(|resolution| resolution.last).max()
    }
}

/// The days whose longest bars are `span` minutes long, and start `phase` minutes past a multiple of that.
#[derive(Debug, Clone, Copy)]
pub struct Resolution {
    pub span: u16,
    pub phase: u16,
    pub first: Date,
    pub last: Date,
    pub days: usize,
}
