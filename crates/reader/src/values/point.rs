//! One named piece of the calendar, such as «15 марта», "Q2 2023" or "the last three weeks". It may lack its year or its
//! month, which its neighbours then give.

use jiff::{Span, ToSpan, civil::Date};

use super::{Cue, Number, Part, Timeline};

/// A bare number from this one up is a year, and a smaller one before a word for years is how many.
const MIN_SHORT_YEAR: f64 = 15.0;

#[derive(Debug, Clone, Default)]
pub(super) struct Point {
    pub(super) year: Option<i16>,
    /// Its first month, and its length in months.
    pub(super) months: Option<(i8, i8)>,
    /// Whether those are a quarter or a half, which always belongs to a year.
    pub(super) is_numbered: bool,
    pub(super) day: Option<i8>,
    /// A number that may be a day, a quarter or a year.
    pub(super) bare: Option<Number>,
    /// A length of time, such as three weeks.
    pub(super) length: Option<(i64, Cue)>,
    pub(super) cues: Vec<Cue>,
}

impl Point {
    pub(super) fn parse(parts: &[Part], is_latin: bool) -> Option<Self> {
        let mut point = Self::default();
        let has_month = parts.iter().any(|part| matches!(part, Part::Month(_)));
        let mut rest = parts;
        while let Some((part, after)) = rest.split_first() {
            rest = after;
            let next = after.first().and_then(Part::cue);
            match *part {
                Part::Date([year, month, day]) => {
                    point.year = Some(full_year(year));
                    point.months = Some((month as i8, 1));
                    point.day = Some(day as i8);
                }
                Part::Month(month) if point.months.is_none() => point.months = Some((month, 1)),
                Part::Season(month) => point.months = Some((month, 3)),
                Part::Cue(sign @ (Cue::QuarterSign | Cue::HalfSign | Cue::Apostrophe | Cue::Quarter))
                    if starts_with_its_number(sign, after) =>
                {
                    let Part::Number(number) = after[0] else { return None };
                    point.count(
                        Number {
                            is_ordinal: true,
                            ..number
                        },
                        if sign == Cue::Apostrophe { Cue::Year } else { sign },
                        has_month,
                    )?;
                    rest = &after[1..];
                }
                Part::Cue(Cue::First)
                    if matches!(next, Some(Cue::Quarter)) || next == Some(Cue::Half) && !has_month =>
                {
                    point.count(
                        Number {
                            value: 1.0,
                            is_ordinal: true,
                            halves: None,
                        },
                        next?,
                        has_month,
                    )?;
                    rest = &after[1..];
                }
                Part::Cue(Cue::First) if matches!(after.first(), Some(Part::Month(_))) => point.day = Some(1),
                Part::Number(number) => {
                    let unit_place = usize::from(next == Some(Cue::Calendar));
                    match after.get(unit_place).and_then(Part::cue).filter(|cue| is_unit(*cue)) {
                        Some(unit) => {
                            point.cues.extend(next.filter(|cue| *cue == Cue::Calendar));
                            point.count(number, unit, has_month)?;
                            rest = &after[unit_place + 1..];
                        }
                        None => point.place(number, after, is_latin)?,
                    }
                }
                other => point.cues.push(other.cue()?),
            }
        }
        // A unit with no number is one of it, unless it only says what the point is, as in «в марте месяце».
        // In "the quarter a year earlier", it is the second unit that counts.
        let is_moved = point.has(Cue::Preceding) || point.has(Cue::Following) || point.has(Cue::Ago);
        let mut units = point.cues.iter().copied().filter(|cue| is_unit(*cue));
        let unit = if is_moved { units.next_back() } else { units.next() };
        point.length = point.length.or(unit.map(|unit| (1, unit)));
        Some(point)
    }

    pub(super) fn has(&self, cue: Cue) -> bool {
        self.cues.contains(&cue)
    }

    /// Takes a number that stands with a unit.
    fn count(&mut self, number: Number, unit: Cue, has_month: bool) -> Option<()> {
        let value = number.value;
        let is_counted = self.has(Cue::Trailing) || self.has(Cue::Last) || self.has(Cue::First);
        let months = match unit {
            Cue::Quarter | Cue::QuarterSign => 3,
            Cue::Half | Cue::HalfSign if !has_month => 6,
            _ => 0,
        };
        let is_year =
            value > 1900.0 || unit == Cue::Year && (number.is_ordinal || value >= MIN_SHORT_YEAR && !is_counted);
        if is_year {
            self.year = Some(full_year(value as i16));
        } else if months > 0 && !is_counted && (1.0..=f64::from(12 / months)).contains(&value) {
            self.months = Some(((value as i8 - 1) * months + 1, months));
            self.is_numbered = true;
        } else if unit == Cue::Half && value == 2.0 {
            self.cues.extend([Cue::Trailing, Cue::Half]);
        } else if number.is_ordinal || !(1.0..=10_000.0).contains(&value) {
            return None;
        } else if value.fract() == 0.0 {
            self.length = Some((value as i64, unit));
        } else {
            self.length = (unit == Cue::Year).then_some(((value * 12.0) as i64, Cue::Month));
            self.length?;
        }
        Some(())
    }

    /// Takes a number that has no unit, by where it stands.
    fn place(&mut self, number: Number, after: &[Part], is_latin: bool) -> Option<()> {
        let value = number.value;
        let follows_month = self.months.is_some_and(|(_, length)| length == 1) && self.day.is_none();
        let year_follows = matches!(after.first(), Some(Part::Number(_)));
        let is_day_after_month =
            follows_month && (year_follows || is_latin && (number.is_ordinal || !(20.0..=26.0).contains(&value)));
        if let Some((day, month)) = number.halves {
            self.day = Some(day);
            self.months = Some((month, 1));
        } else if value.fract() != 0.0 || value >= 100.0 && !(1900.0..2200.0).contains(&value) || value < 1.0 {
            return None;
        } else if value <= 31.0 && (matches!(after.first(), Some(Part::Month(_))) || is_day_after_month) {
            self.day = Some(value as i8);
        } else if value >= 100.0 || self.months.is_some() {
            if self.year.replace(full_year(value as i16)).is_some() {
                return None;
            }
        } else if self.bare.replace(number).is_some() {
            return None;
        }
        Some(())
    }

    /// Takes the meaning of a bare number from a neighbour, and then whatever else it lacks.
    pub(super) fn borrow_from(&mut self, other: &Self) {
        if self.has(Cue::First) && self.length.is_none() && self.months.is_none() && self.bare.is_none() {
            self.cues.retain(|cue| *cue != Cue::First);
            self.bare = Some(Number {
                value: 1.0,
                is_ordinal: true,
                halves: None,
            });
        }
        match (self.bare, other.months) {
            (Some(number), _) if other.day.is_some() && number.value <= 31.0 => {
                self.day = Some(number.value as i8);
                self.months = other.months;
                self.bare = None;
            }
            (Some(number), Some((_, length)))
                if other.is_numbered && (1.0..=f64::from(12 / length)).contains(&number.value) =>
            {
                self.months = Some(((number.value as i8 - 1) * length + 1, length));
                self.is_numbered = true;
                self.bare = None;
            }
            _ => {}
        }
    }

    /// Gives the year that a word such as "last" or "the same" puts it in.
    pub(super) fn relative_year(&self, timeline: &Timeline) -> Option<i16> {
        let (anchor, steps) = self.anchor(timeline)?;
        let year = anchor.year() + steps as i16;
        // "Last March" may be this year's.
        let is_past =
            self.length.is_none() && steps == -1 && self.months.is_some_and(|(month, _)| month < anchor.month());
        Some(year + i16::from(is_past && !self.has(Cue::Preceding)))
    }

    /// Gives the day that it is counted from, and how many units away it lies.
    pub(super) fn anchor(&self, timeline: &Timeline) -> Option<(Date, i64)> {
        let count = self.length.map_or(1, |(count, _)| count);
        let asked = timeline.previous.and_then(|previous| previous.start);
        self.cues
            .iter()
            .find_map(|cue| match cue {
                Cue::This => Some((timeline.today, 0)),
                Cue::Previous | Cue::Last if count == 1 && self.year.is_none() => Some((timeline.today, -1)),
                Cue::BeforePrevious => Some((timeline.today, -2)),
                Cue::Ago => Some((asked.unwrap_or(timeline.today), -count)),
                Cue::Preceding => Some((asked.unwrap_or(timeline.today), -count)),
                Cue::Following => Some((asked?, count)),
                _ => None,
            })
            .or(asked.filter(|_| self.has(Cue::Same)).map(|asked| (asked, 0)))
    }

    /// Gives its first and last day in a year. Winter begins in the year before.
    pub(super) fn days_in(&self, year: i16) -> Option<(Date, Date)> {
        let (month, length) = self.months.unwrap_or((1, 12));
        let year = if month + length > 13 { year - 1 } else { year };
        let first = Date::new(year, month, self.day.unwrap_or(1)).ok()?;
        if self.day.is_some() {
            return Some((first, first));
        }
        Some((
            first,
            first.checked_add(i64::from(length).months()).ok()?.yesterday().ok()?,
        ))
    }
}

fn starts_with_its_number(sign: Cue, after: &[Part]) -> bool {
    matches!(after.first(), Some(Part::Number(number)) if sign == Cue::Apostrophe || number.value <= 4.0)
}

fn is_unit(cue: Cue) -> bool {
    use Cue::{Day, Half, HalfSign, Month, Quarter, QuarterSign, Week, Year, Years};
    matches!(
        cue,
        Day | Week | Month | Quarter | QuarterSign | Half | HalfSign | Year | Years
    )
}

pub(super) fn full_year(year: i16) -> i16 {
    if year < 100 { 2000 + year } else { year }
}

pub(super) fn span_of(count: i64, unit: Cue) -> Option<Span> {
    let span = Span::new();
    match unit {
        Cue::Day => span.try_days(count),
        Cue::Week => span.try_weeks(count),
        Cue::Month => span.try_months(count),
        Cue::Quarter => span.try_months(3 * count),
        Cue::Half => span.try_months(6 * count),
        _ => span.try_years(count),
    }
    .ok()
}

/// Gives the first day of the week, month or other unit that a day lies in.
pub(super) fn start_of(day: Date, unit: Cue) -> Option<Date> {
    let months = match unit {
        Cue::Day => return Some(day),
        Cue::Week => {
            return day
                .checked_sub(i64::from(day.weekday().to_monday_zero_offset()).days())
                .ok();
        }
        Cue::Month => 1,
        Cue::Quarter => 3,
        Cue::Half => 6,
        _ => 12,
    };
    Date::new(day.year(), (day.month() - 1) / months * months + 1, 1).ok()
}
