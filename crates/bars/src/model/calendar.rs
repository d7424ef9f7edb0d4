//! An exchange's working days and expiries.

use std::collections::BTreeSet;

use jiff::{
    ToSpan,
    civil::{Date, Weekday},
};
use serde::Deserialize;

/// The default one has no holidays, and its contracts expire on the third Friday.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Calendar {
    pub expiry: Expiry,
    /// Until this date, contracts expired on the 15th of the month or on the first working day after it.
    pub expiry_on_the_15th_until: Option<Date>,
    /// Weekdays with no trading day of their own.
    pub holidays: BTreeSet<Date>,
    /// Saturdays and Sundays that were trading days of their own.
    pub working_weekends: BTreeSet<Date>,
    /// From this date, trading on any other Saturday or Sunday, or on a holiday, belongs to the next working day.
    pub weekend_sessions_since: Option<Date>,
}

/// The day of each month on which contracts expire.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Expiry {
    /// The month's third Thursday.
    Thursday,
    /// The month's third Friday.
    #[default]
    Friday,
    FirstWorkingDay,
}

impl Calendar {
    pub fn is_working_day(&self, day: Date) -> bool {
        if is_weekend(day) {
            self.working_weekends.contains(&day)
        } else {
            !self.holidays.contains(&day)
        }
    }

    pub fn next_working_day(&self, day: Date) -> Date {
        day.series(1.day())
            .skip(1)
            .find(|next| self.is_working_day(*next))
            .unwrap_or(day)
    }

    /// Gives the trading day to which the trading of a date belongs.
    pub fn trading_day(&self, date: Date) -> Date {
        let has_weekend_sessions = self.weekend_sessions_since.is_some_and(|since| since <= date);
        if has_weekend_sessions && !self.is_working_day(date) {
            return self.next_working_day(date);
        }
        date
    }

    /// Gives the expiry of each month from that of `first` to that of `last`. One that falls on a holiday moves to the
    /// working day before it, unless the exchange was closed all that week.
    pub fn expiries(&self, first: Date, last: Date) -> Vec<Date> {
        let months = first
            .first_of_month()
            .series(1.month())
            .take_while(|month| *month <= last);
        months.filter_map(|month| self.expiry_of(month)).collect()
    }

    fn expiry_of(&self, month: Date) -> Option<Date> {
        let weekday = match self.expiry {
            Expiry::FirstWorkingDay => return self.working_day_from(month),
            Expiry::Thursday => Weekday::Thursday,
            Expiry::Friday => Weekday::Friday,
        };
        if self.expiry_on_the_15th_until.is_some_and(|until| month < until) {
            return self.working_day_from(month.with().day(15).build().ok()?);
        }
        let third = month.nth_weekday_of_month(3, weekday).ok()?;
        let mut back_to_monday = third.series((-1).day()).take_while(|day| !is_weekend(*day));
        back_to_monday.find(|day| self.is_working_day(*day))
    }

    fn working_day_from(&self, first: Date) -> Option<Date> {
        first.series(1.day()).find(|day| self.is_working_day(*day))
    }
}

fn is_weekend(day: Date) -> bool {
    matches!(day.weekday(), Weekday::Saturday | Weekday::Sunday)
}
