//! An instrument: its names, its trading day and its sessions.

use std::{collections::BTreeMap, sync::Arc};

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::{Calendar, Clock, Hours};

/// This is a stored format: a series keeps the instrument that its bars were cut by.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Instrument {
    pub symbol: String,
    pub aliases: Vec<String>,
    /// An IANA name. With none, bars keep the clock of their file.
    pub timezone: Option<String>,
    /// The trading day. One that crosses midnight bears the date on which it ends.
    pub day: Hours,
    pub sessions: BTreeMap<String, Hours>,
    pub schedule: Vec<Moment>,
    /// The sessions whose hours have changed, by the first trading day of the new hours.
    pub sessions_since: BTreeMap<Date, BTreeMap<String, Hours>>,
    pub evening: Option<Evening>,
    /// The name of its exchange's calendar.
    pub exchange: Option<String>,
    /// It comes from the settings and is not stored, because a calendar grows every year.
    #[serde(skip)]
    pub calendar: Arc<Calendar>,
}

impl Instrument {
    /// Tells whether bars that were stored by its rules may be joined by bars that are cut into days by another's.
    pub fn cuts_days_as(&self, other: &Self) -> bool {
        let has_same_exchange = self.exchange == other.exchange && self.evening == other.evening;
        let has_same_calendar = self.exchange.is_none() || has_same_exchange;
        self.timezone == other.timezone && self.day == other.day && has_same_calendar
    }
}

/// An evening session that belonged to the next trading day, until a date.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Evening {
    pub start: Clock,
    /// The first date whose evening is its own.
    pub until: Date,
}

/// Something that usually happens at a time of day.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Moment {
    pub at: Clock,
    pub ru: String,
    pub en: String,
}
