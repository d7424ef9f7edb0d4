//! The days of expiries, month ends and scheduled news.

use std::{collections::BTreeMap, ops::RangeInclusive, sync::LazyLock};

use jiff::{ToSpan, civil::Date};

use super::{Calendar, Figure};

/// Each kind of news with its days, in order.
static NEWS: LazyLock<BTreeMap<String, Vec<Date>>> = LazyLock::new(|| {
    let file: BTreeMap<String, BTreeMap<String, String>> =
        toml::from_str(include_str!("../../data/events.toml")).expect("the built-in events are valid");
    let mut news = BTreeMap::<String, Vec<Date>>::new();
    for (event, years) in file {
        for (year, days) in years {
            for day in days.split(' ') {
                let date = format!("{year}-{day}").parse().expect("a built-in date is valid");
                news.entry(event.clone()).or_default().push(date);
            }
        }
    }
    news
});

#[derive(Debug, Clone)]
pub struct EventDays {
    pub event: Figure,
    pub days: Vec<Date>,
    /// Outside these dates, it isn't known which days had the event.
    pub known: RangeInclusive<Date>,
}

impl Calendar {
    /// Gives an event's days in the months from that of `first` to that of `last`, and perhaps in others.
    pub fn event_days(&self, event: Figure, first: Date, last: Date) -> EventDays {
        if let Some(days) = NEWS.get(event.name)
            && let (Some(earliest), Some(latest)) = (days.first(), days.last())
        {
            return EventDays {
                event,
                days: days.clone(),
                known: earliest.first_of_year()..=latest.last_of_year(),
            };
        }
        let mut days = self.expiries(first, last);
        match event.name {
            "quad_witching" => days.retain(|day| day.month() % 3 == 0),
            "month_end" => days = self.month_ends(first, last),
            _ => {}
        }
        EventDays {
            event,
            days,
            known: first..=last,
        }
    }

    fn month_ends(&self, first: Date, last: Date) -> Vec<Date> {
        let mut ends = Vec::new();
        for month in first
            .first_of_month()
            .series(1.month())
            .take_while(|month| *month <= last)
        {
            let mut backwards = month.last_of_month().series((-1).day());
            ends.extend(backwards.find(|day| self.is_working_day(*day)));
        }
        ends
    }
}
