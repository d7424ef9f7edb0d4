//! Times of day, and stretches between them.

use std::fmt;

use serde::{Deserialize, Serialize};
use sufler_domain::{Message, excerpt, message};

use crate::MESSAGES;

pub const DAY_MINUTES: u16 = 24 * 60;

/// A time of day, in minutes since midnight. It is written `09:30`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Clock(pub u16);

impl Clock {
    fn parse(text: &str) -> Option<Self> {
        let (hour, minute) = text.split_once(':')?;
        let hour: u16 = hour.parse().ok()?;
        let minute: u16 = minute.parse().ok()?;
        if hour == 24 && minute == 0 {
            return Some(Self(0));
        }
        if hour >= 24 || minute >= 60 {
            return None;
        }
        Some(Self(hour * 60 + minute))
    }
}

impl TryFrom<String> for Clock {
    type Error = Message;

    fn try_from(text: String) -> Result<Self, Message> {
        Self::parse(&text).ok_or_else(|| message!(MESSAGES, "clock_invalid", text = excerpt(&text)))
    }
}

impl From<Clock> for String {
    fn from(clock: Clock) -> Self {
        clock.to_string()
    }
}

impl fmt::Display for Clock {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:02}:{:02}", self.0 / 60, self.0 % 60)
    }
}

/// A stretch of the clock that excludes its end. It may cross midnight, and equal ends make a whole day.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Hours {
    pub start: Clock,
    pub end: Clock,
}

impl Hours {
    /// Counts the minutes from its start to the next time that the clock shows `clock`.
    pub fn offset(self, clock: Clock) -> u16 {
        (clock.0 + DAY_MINUTES - self.start.0) % DAY_MINUTES
    }

    pub fn length(self) -> u16 {
        (self.offset(self.end) + DAY_MINUTES - 1) % DAY_MINUTES + 1
    }

    /// Gives the time of day that lies `offset` minutes after its start.
    pub fn clock(self, offset: u16) -> Clock {
        Clock((self.start.0 + offset) % DAY_MINUTES)
    }

    pub fn contains(self, inner: Self) -> bool {
        self.offset(inner.start) + inner.length() <= self.length()
    }

    pub fn holds(self, clock: Clock) -> bool {
        self.offset(clock) < self.length()
    }
}

impl fmt::Display for Hours {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let end = if self.end.0 == 0 { Clock(DAY_MINUTES) } else { self.end };
        write!(formatter, "{}–{end}", self.start)
    }
}
