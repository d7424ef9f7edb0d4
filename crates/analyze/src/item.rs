//! One value of a dimension. A query can be narrowed to it, or can compare it with others of its dimension.

use std::fmt;

use jiff::{
    ToSpan,
    civil::{Date, ISOWeekDate},
};
use sufler_bars::{Clock, Condition, Figure, Hours, Instrument, MONTHS, Unit};

use crate::query::{ParsedQuery, Period, Weekday, named};

const OTHER_DAYS: &str = "other_days";

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Item {
    Symbol(String),
    Session(String),
    Hours(Hours),
    Period(Period),
    /// A month of every year.
    Month(usize),
    Weekday(Weekday),
    Event(Figure),
    /// The days that have none of the compared events.
    OtherDays,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Dimension {
    Symbol,
    Session,
    Hours,
    Period,
    Month,
    Weekday,
    Event,
}

impl Dimension {
    pub(crate) const ALL: [Self; 7] = [
        Self::Symbol,
        Self::Session,
        Self::Hours,
        Self::Period,
        Self::Month,
        Self::Weekday,
        Self::Event,
    ];

    /// Tells whether a query can be narrowed to several of its values.
    pub(crate) fn is_listable(self) -> bool {
        matches!(self, Self::Month | Self::Weekday)
    }
}

impl Item {
    /// Reads a member of `items`, or a row's key that is a date, a week, a month, a quarter or a year.
    pub(crate) fn parse(text: &str, instruments: &[Instrument]) -> Self {
        let hours = text.split_once('-').and_then(|(start, end)| {
            Some(Hours {
                start: Clock::try_from(start.to_owned()).ok()?,
                end: Clock::try_from(end.to_owned()).ok()?,
            })
        });
        if let Some(weekday) = named(text) {
            Self::Weekday(weekday)
        } else if let Some(month) = MONTHS.iter().position(|name| *name == text) {
            Self::Month(month + 1)
        } else if let Some(event) = Figure::named(text).filter(|figure| figure.unit == Unit::Event) {
            Self::Event(event)
        } else if let Some(period) = period(text) {
            Self::Period(period)
        } else if let Some(hours) = hours {
            Self::Hours(hours)
        } else if text == OTHER_DAYS {
            Self::OtherDays
        } else if instruments
            .iter()
            .any(|instrument| instrument.sessions.contains_key(text))
        {
            Self::Session(text.to_owned())
        } else {
            Self::Symbol(text.to_owned())
        }
    }

    /// Tells whether a compared item leaves out no bars between its first and its last.
    pub(crate) fn is_stretch_of_days(text: &str) -> bool {
        match Self::parse(text, &[]) {
            Self::Symbol(name) => crate::semantics::term("session", &name).is_none(),
            item => item.dimension() == Dimension::Period,
        }
    }

    pub(crate) fn dimension(&self) -> Dimension {
        match self {
            Self::Symbol(_) => Dimension::Symbol,
            Self::Session(_) => Dimension::Session,
            Self::Hours(_) => Dimension::Hours,
            Self::Period(_) => Dimension::Period,
            Self::Month(_) => Dimension::Month,
            Self::Weekday(_) => Dimension::Weekday,
            Self::Event(_) | Self::OtherDays => Dimension::Event,
        }
    }
}

impl fmt::Display for Item {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = match self {
            Self::Symbol(name) | Self::Session(name) => name.clone(),
            Self::Hours(hours) => format!("{}-{}", hours.start, hours.end),
            Self::Month(month) => MONTHS.get(month.wrapping_sub(1)).unwrap_or(&"").to_string(),
            Self::Weekday(weekday) => weekday.to_string(),
            Self::Event(event) => event.name.to_owned(),
            Self::OtherDays => OTHER_DAYS.to_owned(),
            Self::Period(period) => match period.as_months() {
                Some((year, 1, 12)) => year.to_string(),
                Some((year, first, last)) if first == last => format!("{year}-{first:02}"),
                Some((year, first, last)) if first + 2 == last && last % 3 == 0 => format!("{year}-Q{}", last / 3),
                _ => {
                    let [start, end] =
                        [period.start, period.end].map(|day| day.map(|day| day.to_string()).unwrap_or_default());
                    if start == end { start } else { format!("{start}..{end}") }
                }
            },
        };
        formatter.write_str(&text)
    }
}

fn period(text: &str) -> Option<Period> {
    if let Some((start, end)) = text.split_once("..") {
        let day = |text: &str| {
            if text.is_empty() {
                Some(None)
            } else {
                text.parse().ok().map(Some)
            }
        };
        return Some(Period {
            start: day(start)?,
            end: day(end)?,
        });
    }
    let (year, rest) = text.split_once('-').unwrap_or((text, ""));
    let year: i16 = year.parse().ok().filter(|year| (1900..2200).contains(year))?;
    if let Some(quarter) = rest.strip_prefix('Q') {
        let last = quarter.parse::<i8>().ok()?.checked_mul(3)?;
        return Period::months(year, last.checked_sub(2)?, last);
    }
    if let Some(week) = rest.strip_prefix('W') {
        let monday = ISOWeekDate::new(year, week.parse().ok()?, jiff::civil::Weekday::Monday)
            .ok()?
            .date();
        return Some(Period::new(monday, monday.checked_add(6.days()).ok()?));
    }
    match rest.parse() {
        _ if rest.is_empty() => Period::months(year, 1, 12),
        Ok(month) => Period::months(year, month, month),
        Err(_) => text.parse().ok().map(|day: Date| Period::new(day, day)),
    }
}

impl Period {
    /// Gives the day, week, month, quarter or year that holds all of it.
    pub(crate) fn enclosing(self, unit: &str) -> Option<Self> {
        let key = |day: Date| match unit {
            "day" => Some(day.to_string()),
            "week" => Some(day.strftime("%G-W%V").to_string()),
            "month" => Some(day.strftime("%Y-%m").to_string()),
            "quarter" => Some(format!("{}-Q{}", day.year(), (day.month() + 2) / 3)),
            "year" => Some(day.year().to_string()),
            _ => None,
        };
        let first = key(self.start?)?;
        period(&first).filter(|_| self.end.and_then(key) == Some(first))
    }
}

impl ParsedQuery {
    /// Gives the values of a dimension that it is narrowed to.
    pub(crate) fn selection(&self, dimension: Dimension) -> Vec<Item> {
        let filters = &self.filters;
        match dimension {
            Dimension::Symbol => self.symbol.iter().cloned().map(Item::Symbol).collect(),
            Dimension::Session => filters.session.iter().cloned().map(Item::Session).collect(),
            Dimension::Hours => filters.time.into_iter().map(Item::Hours).collect(),
            Dimension::Period => self.period.into_iter().map(Item::Period).collect(),
            Dimension::Month => filters.months.iter().copied().map(Item::Month).collect(),
            Dimension::Weekday => filters.weekdays.iter().copied().map(Item::Weekday).collect(),
            Dimension::Event => filters.event.into_iter().map(Item::Event).collect(),
        }
    }

    /// Narrows it to these values of a dimension. Only months and weekdays can be several; with none it isn't narrowed.
    pub(crate) fn select(&mut self, dimension: Dimension, items: &[Item]) {
        let filters = &mut self.filters;
        match dimension {
            Dimension::Symbol => {}
            Dimension::Session => filters.session = None,
            Dimension::Hours => filters.time = None,
            Dimension::Period => self.period = None,
            Dimension::Month => filters.months.clear(),
            Dimension::Weekday => filters.weekdays.clear(),
            Dimension::Event => filters.event = None,
        }
        for item in items.iter().cloned() {
            match item {
                Item::Symbol(symbol) => self.symbol = Some(symbol),
                Item::Session(session) => filters.session = Some(session),
                Item::Hours(hours) => filters.time = Some(hours),
                Item::Period(period) => self.period = Some(period),
                Item::Month(month) => filters.months.push(month),
                Item::Weekday(weekday) => filters.weekdays.push(weekday),
                Item::Event(event) => filters.event = Some(event),
                Item::OtherDays => {
                    let events = self.items.iter().filter_map(|other| Figure::named(other));
                    filters
                        .conditions
                        .extend(events.map(|event| Condition::flag(event, false)));
                }
            }
        }
    }
}
