//! Times of day.

use sufler_bars::{Clock, DAY_MINUTES, Hours};

use super::{Clause, Cursor};
use crate::lexeme::{Lex, Tag};

const NOON: u16 = 12 * 60;

#[derive(Clone, Copy)]
struct Time {
    minutes: u16,
    /// `Some(true)` for the afternoon.
    half: Option<bool>,
    /// It can only be a time: it has a colon, «часов» or «утра».
    certain: bool,
}

impl Time {
    fn clock(self) -> Clock {
        Clock(
            self.half.map_or(self.minutes, |afternoon| {
                self.minutes % NOON + NOON * u16::from(afternoon)
            }) % DAY_MINUTES,
        )
    }
}

pub(super) fn window(cursor: &mut Cursor<'_>) -> Option<Clause> {
    if let Some(edge) = cursor.attempt(edge) {
        return Some(edge);
    }
    let opener = cursor.tag(&[Tag::From, Tag::Between, Tag::After, Tag::Before, Tag::To]);
    let mut start = time(cursor)?;
    let Some(mut end) = cursor.attempt(|cursor| cursor.link(opener).and_then(|()| time(cursor))) else {
        let clock = Some(start.clock()).filter(|_| start.certain)?;
        return Some(match opener {
            None => Clause::Time(Hours {
                start: clock,
                end: Clock((clock.0 + 60) % DAY_MINUTES),
            }),
            Some(opener) => Clause::Until {
                from: matches!(opener, Tag::From | Tag::After),
                clock,
            },
        });
    };
    // «с 10 по 20 октября», «с 22 по 24 год».
    let is_dated = matches!(cursor.peek(0), Some(Lex::Month(_))) || cursor.is(0, &[Tag::Year, Tag::Quarter]);
    if !start.certain && !end.certain && (is_dated || opener.is_none()) {
        return None;
    }
    if start.half.is_none() && end.half == Some(true) && start.minutes + NOON < end.clock().0 {
        start.half = Some(true);
    }
    // «с 9:30 до 4» ends in the afternoon, but «с 09:30 до 04:00» is as written.
    if end.half.is_none() && !end.certain && end.minutes < start.clock().0 && start.clock().0 < end.minutes + NOON {
        end.half = Some(true);
    }
    Some(Clause::Time(Hours {
        start: start.clock(),
        end: end.clock(),
    }))
}

fn time(cursor: &mut Cursor<'_>) -> Option<Time> {
    // «половина десятого» is 09:30.
    let half_to = cursor.attempt(|cursor| {
        cursor
            .tag(&[Tag::Half])
            .and(cursor.number())
            .filter(|number| number.ordinal)?
            .within(1..=12)
    });
    let half_to = half_to.map(|hour| (if hour == 1 { 12 } else { hour as u16 - 1 } * 60 + 30, true));
    let (minutes, mut certain) = half_to.or_else(|| {
        cursor.take(|lex| match lex {
            Lex::Clock(clock) => Some((clock.0, true)),
            Lex::Tag(Tag::Noon) => Some((NOON, true)),
            Lex::Tag(Tag::Midnight) => Some((0, true)),
            Lex::Number(number) if !number.ordinal => match number.dotted {
                Some((hour @ 0..24, minute @ (0 | 15 | 30 | 45))) => Some((hour as u16 * 60 + minute as u16, true)),
                _ => Some((number.within(0..=24)? as u16 * 60, false)),
            },
            _ => None,
        })
    })?;
    // «5 часов» alone is more often a count of rows.
    if cursor.is(0, &[Tag::Hour])
        && (cursor.is(1, &[Tag::Am, Tag::Pm]) || !cursor.is(1, &[Tag::Before, Tag::To]) || !certain)
    {
        cursor.tag(&[Tag::Hour]);
    }
    let by_day = cursor.rest.first().is_some_and(|next| next.text == "дня")
        && certain | (minutes <= NOON)
        && cursor.peek(1).is_none_or(|next| *next != Lex::Tag(Tag::By));
    let at_night = cursor.rest.first().is_some_and(|next| next.text == "ночи") && (9 * 60..NOON).contains(&minutes);
    let half = cursor
        .tag(if by_day { &[Tag::Day] } else { &[Tag::Am, Tag::Pm] })
        .map(|half| half != Tag::Am || at_night);
    certain |= half.is_some() && !by_day;
    Some(Time {
        minutes,
        half: half.filter(|_| minutes < 13 * 60),
        certain,
    })
}

/// «первый час», «последние 30 минут».
fn edge(cursor: &mut Cursor<'_>) -> Option<Clause> {
    let first = cursor.take(|lex| match lex {
        Lex::Number(number) if number.ordinal && number.value == 1.0 => Some(true),
        Lex::Tag(Tag::Last | Tag::Previous) => Some(false),
        _ => None,
    })?;
    let count = cursor.number().map_or(1.0, |number| number.value);
    let length = match cursor.tag(&[Tag::Hour, Tag::HalfHour, Tag::Minute])? {
        Tag::Hour => 60.0,
        Tag::HalfHour => 30.0,
        _ => 1.0,
    };
    // «… после открытия» is what a first hour means anyway.
    let is_bound = |word: &str| word.starts_with("откры") || word.starts_with("закры") || word == "open";
    if let Some(at) = cursor.rest.iter().take(2).position(|next| is_bound(&next.text)) {
        cursor.rest = &cursor.rest[at + 1..];
    }
    Some(Clause::Edge {
        first,
        minutes: (count * length) as u16,
    })
    .filter(|_| (1.0..=720.0).contains(&(count * length)))
}
