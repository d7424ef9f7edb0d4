//! Dates, and stretches of them.

use jiff::{Span, ToSpan, civil::Date};

use super::{Clause, Cursor};
use crate::{
    lexeme::{Lex, Tag},
    query::Period,
};

/// A date as far as it was said.
#[derive(Debug, Clone, Copy, Default)]
struct Point {
    year: Option<i16>,
    /// The first month, and how many there are.
    months: Option<(i8, i8)>,
    day: Option<i8>,
}

impl Point {
    /// Its first and last days. A winter starts in the December before its year.
    fn bounds(self) -> Option<(Date, Date)> {
        let (month, count) = self.months.unwrap_or((1, 12));
        let start = Date::new(self.year? - i16::from(month + count > 13), month, self.day.unwrap_or(1)).ok()?;
        Some((
            start,
            if self.day.is_some() {
                start
            } else {
                start.checked_add(count.months()).ok()?.yesterday().ok()?
            },
        ))
    }
}

pub(super) fn period(cursor: &mut Cursor<'_>) -> Option<Clause> {
    if let Some(period) = cursor.attempt(relative) {
        return Some(Clause::Period(period));
    }
    let opener = cursor.tag(&[Tag::From, Tag::Between, Tag::After, Tag::Before, Tag::To]);
    let edge = cursor.tag(&[Tag::Start, Tag::End]);
    let second_point = |cursor: &mut Cursor<'_>| {
        cursor.link(opener)?;
        cursor.tag(&[Tag::End]);
        point(cursor, true)
    };
    // The first end may be a bare number that the second explains: «с 10 по 20 октября», «22–24 годы».
    let bare = cursor.attempt(|cursor| {
        let (number, second) = (cursor.number()?.within(1..=99)?, second_point(cursor)?);
        let first = match second {
            Point { day: Some(_), .. } => Point {
                day: Some(number as i8),
                ..second
            },
            Point {
                months: Some((_, 3)), ..
            } if number <= 4 => Point {
                months: Some((number as i8 * 3 - 2, 3)),
                ..second
            },
            Point { months: None, .. } => Point {
                year: Some(2000 + number),
                ..second
            },
            _ => return None,
        };
        Some((first, Some(second)))
    });
    let (mut first, second) = bare.or_else(|| {
        let first = point(cursor, false)?;
        let day_of_it = |cursor: &mut Cursor<'_>| {
            cursor.link(opener)?;
            let day = cursor.number()?.within(1..=31).filter(|_| first.day.is_some())?;
            Some(Point {
                day: Some(day as i8),
                year: trailing_year(cursor),
                ..first
            })
        };
        let is_whole = |second: &Point| second.months.is_some() || first.day.is_none();
        Some((
            first,
            cursor
                .attempt(|cursor| second_point(cursor).filter(is_whole))
                .or_else(|| cursor.attempt(day_of_it)),
        ))
    })?;
    let open_ended = cursor.tag(&[Tag::Now]).is_some();

    let mut last = second.unwrap_or(first);
    let is_stretch = second.is_some() || !matches!(opener, Some(Tag::From | Tag::After | Tag::Before | Tag::To));
    let plain_months = first.day.is_none() && last.day.is_none() && is_stretch && first.year.or(last.year).is_none();
    let known_year = cursor.previous.and_then(|previous| previous.period?.only_year());
    if let (true, Some((from, _)), Some((to, count))) = (plain_months, first.months, last.months)
        && (known_year.is_none() || count == 1 || to % 3 != 1)
    {
        let length = (to + count - 1 - from).rem_euclid(12);
        return Some(Clause::Months(
            (from..=from + length)
                .map(|month| (month as usize - 1) % 12 + 1)
                .collect(),
        ));
    }
    let latest = |point: Point| {
        let this_year = Point {
            year: Some(cursor.today.year()),
            ..point
        };
        cursor.today.year() - i16::from(this_year.bounds().is_some_and(|(start, _)| start > cursor.today))
    };
    let wraps = first.months.zip(last.months).is_some_and(|(from, to)| from.0 > to.0);
    last.year = last
        .year
        .or(first.year.map(|year| year + i16::from(wraps)))
        .or(known_year)
        .or(Some(latest(last)));
    first.year = first.year.or(last.year.map(|year| year - i16::from(wraps)));

    let Some(((start, first_end), (_, end))) = first
        .bounds()
        .zip(last.bounds())
        .filter(|((start, _), (_, end))| start <= end)
    else {
        return Some(Clause::Single(Lex::Impossible));
    };
    let (start, end) = match (opener, edge) {
        _ if second.is_some() => (Some(start), Some(end)),
        (Some(Tag::After), _) => (first_end.tomorrow().ok(), None),
        (Some(Tag::Before), Some(Tag::End)) | (Some(Tag::To), _) => (None, Some(end)),
        (Some(Tag::Before), _) => (
            None,
            if first.day.is_some() {
                Some(end)
            } else {
                start.yesterday().ok()
            },
        ),
        // «с конца года» and «в начале года» name no date.
        (None, Some(_)) | (_, Some(Tag::End)) => return None,
        (Some(Tag::From), _) => (Some(start), None),
        _ => (Some(start), Some(end).filter(|_| !open_ended)),
    };
    Some(Clause::Period(Period { start, end }))
}

/// `is_second` allows a short year with nothing after it: the «24» of «2022–24».
fn point(cursor: &mut Cursor<'_>, is_second: bool) -> Option<Point> {
    if let Some(date) = cursor.take(|lex| if let Lex::Date(date) = lex { Some(*date) } else { None }) {
        cursor.tag(&[Tag::Year]);
        return Some(Point {
            year: Some(date.year()),
            months: Some((date.month(), 1)),
            day: Some(date.day()),
        });
    }
    if let Some(point) = cursor.attempt(part_of_year) {
        return Some(Point {
            year: trailing_year(cursor),
            ..point
        });
    }
    let after_preposition = ["за", "в", "in", "for"].contains(&&*cursor.rest.first()?.after);
    let number = cursor.number()?;
    // «а за второй?» after a question about a quarter.
    let earlier = cursor
        .previous
        .and_then(|previous| previous.period)
        .and_then(|period| Some((period.start?, period.end?)));
    if let Some(((start, end), order)) = earlier
        .zip(number.within(1..=4))
        .filter(|_| number.ordinal && !matches!(cursor.peek(0), Some(Lex::Number(_))))
    {
        let count = Some(end.month() - start.month() + 1).filter(|count| matches!(count, 3 | 6))?;
        return Some(Point {
            year: Some(start.year()),
            months: Some(((order as i8 - 1) * count + 1, count)),
            day: None,
        });
    }
    // «21 и 22 годы».
    let is_listed = matches!(cursor.peek(1), Some(Lex::Number(_)))
        && cursor.is(0, &[Tag::And, Tag::Compare])
        && cursor.is(2, &[Tag::Year]);
    let is_marked = cursor.tag(&[Tag::Year]).is_some()
        || is_listed
        || number.ordinal
        || is_second
        || after_preposition && !cursor.is(0, &[Tag::Day, Tag::Hour, Tag::Week, Tag::Month]);
    let year = number
        .within(1990..=2100)
        .or(number.within(15..=40).filter(|_| is_marked).map(|short| 2000 + short))?;
    // «2024 Q1».
    let part = cursor.attempt(|cursor| {
        part_of_year(cursor).filter(|part| part.day.is_none() && trailing_year(&mut { *cursor }).is_none())
    });
    Some(Point {
        year: Some(year),
        ..part.unwrap_or_default()
    })
}

fn part_of_year(cursor: &mut Cursor<'_>) -> Option<Point> {
    let months = |first: i8, count: i8| Point {
        months: Some((first, count)),
        ..Point::default()
    };
    let month = |cursor: &mut Cursor<'_>| {
        cursor.take(|lex| {
            if let Lex::Month(month) = lex {
                Some(*month)
            } else {
                None
            }
        })
    };
    if let Some(season) = cursor.tag(&[Tag::Spring, Tag::Summer, Tag::Autumn, Tag::Winter]) {
        cursor.tag(&[Tag::Month]);
        return Some(months(3 * (season as i8 - Tag::Spring as i8 + 1), 3));
    }
    let in_english = cursor.rest.first()?.text.is_ascii();
    if let Some(month) = month(cursor) {
        let day = cursor.attempt(|cursor| {
            cursor
                .number()?
                .within(1..=31)
                .filter(|_| in_english && !cursor.is(0, &[Tag::Year]))
        });
        cursor.tag(&[Tag::Month]);
        return Some(Point {
            day: day.map(|day| day as i8),
            ..months(month, 1)
        });
    }
    if cursor.tag(&[Tag::Last]).is_some() {
        let count = if cursor.tag(&[Tag::Quarter, Tag::Half])? == Tag::Quarter {
            3
        } else {
            6
        };
        return trailing_year(&mut { *cursor }).map(|_| months(13 - count, count));
    }
    let number = cursor.number()?;
    if let Some((day @ 1..=31, month @ 1..=12)) = number.dotted {
        return Some(Point {
            day: Some(day),
            ..months(month, 1)
        });
    }
    if let Some(month) = month(cursor) {
        return Some(Point {
            day: Some(number.within(1..=99)? as i8),
            ..months(month, 1)
        });
    }
    // «3 квартала» is a count; «3 квартал» and «в 3 квартале» are one quarter.
    let is_count = !number.ordinal
        && cursor
            .rest
            .first()
            .is_some_and(|next| ["квартала", "кварталов", "quarters"].contains(&&*next.text));
    let count = if cursor.tag(&[Tag::Quarter, Tag::Half])? == Tag::Quarter {
        3
    } else {
        6
    };
    number
        .within(1..=(12 / count).into())
        .filter(|_| !is_count)
        .map(|order| months((order as i8 - 1) * count + 1, count))
}

fn trailing_year(cursor: &mut Cursor<'_>) -> Option<i16> {
    cursor.attempt(|cursor| {
        let after_comma = cursor.take(|lex| (*lex == Lex::Break).then_some(())).is_some();
        if let Some(which) = cursor.tag(&[Tag::This, Tag::Previous]) {
            return cursor
                .tag(&[Tag::Year])
                .map(|_| cursor.today.year() - i16::from(which == Tag::Previous));
        }
        let number = cursor.number()?;
        cursor.tag(&[Tag::Year]);
        number.within(1990..=2100).or(number
            .within(15..=40)
            .filter(|_| !after_comma)
            .map(|short| 2000 + short))
    })
}

/// «за прошлый квартал», "last 30 days", «с начала года».
fn relative(cursor: &mut Cursor<'_>) -> Option<Period> {
    let today = cursor.today;
    let period = |start: Date, end: Date| {
        Some(Period {
            start: Some(start),
            end: Some(end),
        })
    };
    let since_start = cursor
        .attempt(|cursor| cursor.tag(&[Tag::From]).and(cursor.tag(&[Tag::Start])))
        .is_some();
    let which = cursor
        .tag(&[
            Tag::Last,
            Tag::Previous,
            Tag::This,
            Tag::Today,
            Tag::Yesterday,
            Tag::ToDate,
        ])
        .or(since_start.then_some(Tag::This))?;
    match which {
        Tag::Today => return period(today, today),
        Tag::Yesterday => return period(today.yesterday().ok()?, today.yesterday().ok()?),
        Tag::ToDate => return period(today.first_of_year(), today),
        _ => {}
    }
    let count = cursor.attempt(|cursor| cursor.number()?.within(1..=9999));
    let unit = cursor.tag(&[Tag::Day, Tag::Week, Tag::Month, Tag::Quarter, Tag::HalfYear, Tag::Year])?;
    let first_of = |month: i8| Date::new(today.year(), month, 1).ok();
    let (length, start_of_this): (Span, Date) = match unit {
        Tag::Day => (1.day(), today),
        Tag::Week => (
            1.week(),
            today.checked_sub(today.weekday().to_monday_zero_offset().days()).ok()?,
        ),
        Tag::Month => (1.month(), today.first_of_month()),
        Tag::Quarter => (3.months(), first_of((today.month() - 1) / 3 * 3 + 1)?),
        Tag::HalfYear => (6.months(), first_of((today.month() - 1) / 6 * 6 + 1)?),
        _ => (1.year(), today.first_of_year()),
    };
    match (which, count) {
        // «последний квартал 2023» is no period before today.
        _ if trailing_year(&mut { *cursor }).is_some() => None,
        (Tag::This, None) if unit != Tag::Day => period(start_of_this, today),
        (Tag::This, _) => None,
        (Tag::Previous, None) => period(start_of_this.checked_sub(length).ok()?, start_of_this.yesterday().ok()?),
        (_, count) => period(
            today
                .checked_sub(length.checked_mul(count.unwrap_or(1).into()).ok()?)
                .ok()?
                .tomorrow()
                .ok()?,
            today,
        ),
    }
}
