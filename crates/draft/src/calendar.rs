//! Dates as a deal names them. One with no year is the next such date.

use std::ops::Range;

use jiff::{ToSpan, civil::Date};
use sufler_lang::{Unit, Word, leading_number, month};

const WEEKDAYS: [[&str; 3]; 7] = [
    ["понедельник", "пн", "monday"],
    ["вторник", "вт", "tuesday"],
    ["среда", "ср", "wednesday"],
    ["четверг", "чт", "thursday"],
    ["пятница", "пт", "friday"],
    ["суббота", "сб", "saturday"],
    ["воскресенье", "вс", "sunday"],
];

/// From 0 for Monday.
pub(crate) fn weekday(word: &Word) -> Option<usize> {
    WEEKDAYS.iter().position(|names| word.is_any(names))
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Day {
    pub(crate) words: Range<usize>,
    when: When,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum When {
    In {
        year: Year,
        month: i8,
        day: Part,
    },
    /// Of the month this many months ahead.
    Month(i8, Part),
    DaysAhead(i8),
    Weekday(usize),
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Year {
    Unsaid,
    Ahead(i16),
    Named(i16),
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Part {
    Day(i8),
    Last,
    /// A month with no day.
    Whole,
}

impl Day {
    /// The first such date from `anchor` on. A bare month gives its last day if it is `inclusive`.
    /// `None` for a date that doesn't exist.
    pub(crate) fn resolve(&self, today: Date, anchor: Date, inclusive: bool) -> Option<Date> {
        let within = |month: Date, part| match part {
            Part::Day(day) => Date::new(month.year(), month.month(), day).ok(),
            Part::Whole if !inclusive => Some(month.first_of_month()),
            Part::Whole | Part::Last => Some(month.last_of_month()),
        };
        match self.when {
            When::In { year, month, day } => {
                let of = |year| within(Date::new(year, month, 1).ok()?, day);
                match year {
                    Year::Named(year) => of(year),
                    Year::Ahead(years) => of(today.year() + years),
                    Year::Unsaid => (anchor.year()..anchor.year() + 5)
                        .filter_map(of)
                        .find(|date| *date >= anchor),
                }
            }
            When::Month(ahead, part) => within(today.checked_add(ahead.months()).ok()?, part),
            When::DaysAhead(days) => today.checked_add(days.days()).ok(),
            When::Weekday(day) => today
                .nth_weekday(1, jiff::civil::Weekday::from_monday_zero_offset(day as i8).ok()?)
                .ok(),
        }
    }
}

pub(crate) fn days(text: &str, words: &[Word]) -> Vec<Day> {
    let (mut found, mut at) = (Vec::<Day>::new(), 0);
    while at < words.len() {
        let Some((when, taken)) = date_at(words, at) else {
            at += 1;
            continue;
        };
        // «С 1 по 30 июня», «1–30 июня».
        let joined = at > 1 && words[at - 1].is_any(&["по", "до", "to", "и"]);
        let dashed = at > 0 && ["-", "–", "—"].contains(&text[words[at - 1].span.end..words[at].span.start].trim());
        let first = at.saturating_sub(if joined { 2 } else { 1 });
        if let When::In {
            year,
            month,
            day: Part::Day(last),
        } = when
            && (dashed
                || joined && (words[at - 1].is("и") || first > 0 && words[first - 1].is_any(&["с", "со", "from"])))
            && found.last().is_none_or(|previous| previous.words.end <= first)
            && let Some((day, _)) = day_number(&words[first..=first]).filter(|(day, _)| *day < last)
        {
            found.push(Day {
                words: first..first + 1,
                when: When::In {
                    year,
                    month,
                    day: Part::Day(day),
                },
            });
        }
        found.push(Day {
            words: at..at + taken,
            when,
        });
        at += taken;
    }
    found
}

fn date_at(all: &[Word], at: usize) -> Option<(When, usize)> {
    let words = &all[at..];
    let is = |index: usize, lemmas: &[&str]| words.get(index).is_some_and(|word| word.is_any(lemmas));
    let follows = |lemmas: &[&str]| at > 0 && all[at - 1].is_any(lemmas);
    let after_preposition = follows(&["с", "со", "до", "по", "к", "from", "until", "by"]);
    let named_month = |index: usize, day: Part| {
        let month = month(words.get(index)?)? as i8;
        let (year, taken) = year(&words[index + 1..]).unwrap_or((Year::Unsaid, 0));
        Some((When::In { year, month, day }, index + 1 + taken))
    };
    if let Some(when) = in_figures(&words[0].form)
        .filter(|_| words[0].form.len() > 5 || after_preposition && words.get(1).and_then(Unit::named_by).is_none())
    {
        return Some((when, 1 + usize::from(is(1, &["г", "год"]))));
    }
    if let Some((day, taken)) = day_number(words) {
        return named_month(taken + usize::from(is(taken, &["го", "е", "of"])), Part::Day(day));
    }
    let parts = [
        (&["начало", "start"], Part::Day(1)),
        (&["середина", "mid"], Part::Day(15)),
        (&["конец", "end"], Part::Last),
    ];
    if let Some((_, part)) = parts.into_iter().find(|(names, _)| is(0, *names)) {
        let next = 1 + usize::from(is(1, &["of"]));
        let of_year = |(year, taken)| {
            Some((
                When::In {
                    year,
                    month: if part == Part::Last { 12 } else { 1 },
                    day: part,
                },
                next + taken,
            ))
            .filter(|_| part != Part::Day(15))
        };
        let season = ["зима", "весна", "лето", "осень"]
            .iter()
            .position(|season| is(next, &[season]))
            .filter(|_| part == Part::Last);
        let ahead = i8::from(is(next, &["следующий", "next"]));
        let month_at = next + usize::from(is(next, &["следующий", "этот", "текущий", "next", "this"]));
        return named_month(next, part)
            .or_else(|| {
                Some((
                    When::In {
                        year: Year::Unsaid,
                        month: 2 + 3 * season? as i8,
                        day: part,
                    },
                    next + 1,
                ))
            })
            .or_else(|| year(&words[next.min(words.len())..]).and_then(of_year))
            .or_else(|| {
                is(next, &["год", "year"])
                    .then_some((Year::Unsaid, 1))
                    .and_then(of_year)
            })
            .or_else(|| {
                (is(month_at, &["месяц", "month"]) && after_preposition)
                    .then_some((When::Month(ahead, part), month_at + 1))
            });
    }
    if is(0, &["новый"]) && is(1, &["год"]) && after_preposition {
        let (month, day) = if follows(&["с"]) {
            (1, Part::Day(1))
        } else {
            (12, Part::Last)
        };
        return Some((
            When::In {
                year: Year::Unsaid,
                month,
                day,
            },
            2,
        ));
    }
    if is(0, &["следующий", "next"]) && is(1, &["месяц", "month"]) && follows(&["с", "со", "from"]) {
        return Some((When::Month(1, Part::Whole), 2));
    }
    if let Some(ahead) = ["сегодня", "завтра", "послезавтра"]
        .iter()
        .position(|name| is(0, &[name]))
    {
        return Some((When::DaysAhead(ahead as i8), 1));
    }
    if let Some(day) = weekday(&words[0]).filter(|_| {
        follows(&["с", "со", "в", "во", "до", "к", "следующий", "ближайший"])
            && !words[1..].iter().any(|word| weekday(word).is_some())
    }) {
        return Some((When::Weekday(day), 1));
    }
    // In English the month may come first.
    match words.get(1..).and_then(day_number).filter(|_| words[0].form.is_ascii()) {
        Some((day, 1)) => named_month(0, Part::Day(day)).map(|(when, _)| (when, 2)),
        _ => named_month(0, Part::Whole).filter(|_| words[0].form != "may" || after_preposition),
    }
}

fn day_number(words: &[Word]) -> Option<(i8, usize)> {
    leading_number(words)
        .filter(|(day, _)| (1.0..=31.0).contains(day) && day.fract() == 0.0)
        .map(|(day, taken)| (day as i8, taken))
}

/// «31.03.2027», «31.03.27», «31.03».
fn in_figures(form: &str) -> Option<When> {
    let parts: Vec<&str> = form.split('.').collect();
    let year = match parts[..] {
        [_, month] if month.len() == 2 => Year::Unsaid,
        [_, _, year] => Year::Named(
            year.parse::<i16>()
                .ok()
                .map(|year| if year < 100 { year + 2000 } else { year })?,
        ),
        _ => return None,
    };
    let month = parts[1].parse().ok().filter(|month| (1..=12).contains(month))?;
    Some(When::In {
        year,
        month,
        day: Part::Day(parts[0].parse().ok()?),
    })
}

fn year(words: &[Word]) -> Option<(Year, usize)> {
    let (first, says_year) = (
        words.first()?,
        words.get(1).is_some_and(|word| word.is_any(&["год", "г", "year"])),
    );
    match first.form.parse::<i16>() {
        Ok(year @ 1990..2100) => Some((Year::Named(year), 1 + usize::from(says_year))),
        _ if says_year && first.is_any(&["следующий", "будущий", "next"]) => Some((Year::Ahead(1), 2)),
        _ if says_year && first.is_any(&["этот", "текущий", "this"]) => Some((Year::Ahead(0), 2)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    #[test]
    fn a_date_with_no_year_is_the_next_one() {
        let today = date(2026, 11, 20);
        for (text, expected) in [
            ("до конца марта", "2027-03-31"),
            ("с первого декабря", "2026-12-01"),
            ("с 1 по 30 июня 2028 г", "2028-06-01 2028-06-30"),
            ("до 15.02.27", "2027-02-15"),
            ("до конца следующего года", "2027-12-31"),
            ("с понедельника до нового года", "2026-11-23 2026-12-31"),
            ("31 февраля, станок 2019 года, 1.5 тонны", ""),
        ] {
            let found = days(text, &sufler_lang::words(text));
            let dates: Vec<_> = found
                .iter()
                .filter_map(|day| Some(day.resolve(today, today, false)?.to_string()))
                .collect();
            assert_eq!(dates.join(" "), expected, "{text}");
        }
    }
}
