//! The period, and the months.

use jiff::civil::Date;

use super::{Editor, filters::NEGATIONS};
use crate::{grammar::Clause, lexeme::Tag, query::Period};

impl Editor<'_> {
    pub(super) fn dates(&mut self) {
        let mut months = self.take_all(|clause| {
            if let Clause::Months(months) = clause {
                Some(months.clone())
            } else {
                None
            }
        });
        let old = self.query.period;
        let mut period: Option<Period> = None;
        for (at, new) in self.free().filter_map(|(at, clause)| {
            if let Clause::Period(new) = clause {
                Some((at, *new))
            } else {
                None
            }
        }) {
            let is_negated = self.operator(at).is_some_and(|(_, tag)| NEGATIONS.contains(&tag));
            let next = match period.or(old.filter(|_| self.adds(at) && self.says(&[Tag::Add]))) {
                _ if is_negated => old.and_then(|old| without(old, new)),
                Some(so_far) => joined(so_far, new),
                // «за те же даты 2023 года».
                None if self.says(&[Tag::Same])
                    && new.only_year().is_some()
                    && self.take_tag(&[Tag::Dates, Tag::Month, Tag::Quarter]).is_some() =>
                {
                    old.zip(new.only_year()).and_then(|(old, year)| moved(old, year))
                }
                None if at > 0
                    && self.is(at - 1, &[Tag::By])
                    && old.is_some_and(|old| old.end.is_none() && old.start < new.end) =>
                {
                    old.map(|old| Period { end: new.end, ..old })
                }
                // «по 2024» after «с 2020», or «до конца 2023» after a start, completes the period.
                None => Some(Period {
                    start: new
                        .start
                        .or(old.and_then(|old| old.start).filter(|start| Some(*start) < new.end)),
                    ..new
                }),
            };
            if next.is_some() {
                (period, self.used[at]) = (next, true);
                self.negated(at);
            }
        }
        let month_of = |period: Period| {
            period
                .start
                .filter(|start| start.day() == 1 && period.end == Some(start.last_of_month()))
        };
        match (period, &months[..]) {
            // «январь и февраль 2024».
            (Some(last), [.., (at, _)])
                if month_of(last).is_some() && self.operator(*at).is_none_or(|(_, tag)| tag == Tag::Only) =>
            {
                months.extend(month_of(last).map(|start| (*at, vec![start.month() as usize])));
                period = last.only_year().and_then(Period::year);
            }
            // «а за апрель» after «март 2023».
            (None, [(at, said)])
                if !self.says(&[Tag::AllTime, Tag::All])
                    && self.operator(*at).is_none_or(|(_, tag)| tag == Tag::Only)
                    && old.is_some_and(|old| old.only_year().is_some_and(|year| Period::year(year) != Some(old))) =>
            {
                let first_of = |month: Option<&usize>| Date::new(old?.only_year()?, *month? as i8, 1).ok();
                period = Some(Period {
                    start: first_of(said.first()),
                    end: first_of(said.last()).map(Date::last_of_month),
                });
                months.clear();
            }
            _ => {}
        }
        if period.is_some_and(|period| {
            period
                .only_year()
                .is_some_and(|year| Period::year(year) != Some(period))
        }) {
            self.query.filters.months.clear();
        }
        self.query.period = period.or(old);
        self.query.filters.months = self.edited(self.query.filters.months.clone(), months, &Vec::from_iter(1..=12));
    }
}

/// Two periods as one, if they touch: the query has no room for a hole.
fn joined(a: Period, b: Period) -> Option<Period> {
    if a == b || a.end.is_none() && b.start.is_none() {
        return Some(Period {
            start: a.start,
            end: b.end,
        });
    }
    let touch = b.start? <= a.end?.tomorrow().ok()? && a.start? <= b.end?.tomorrow().ok()?;
    touch.then(|| Period {
        start: a.start.min(b.start),
        end: a.end.max(b.end),
    })
}

/// The same dates of another year.
fn moved(period: Period, year: i16) -> Option<Period> {
    let years = jiff::Span::new().try_years(year - period.only_year()?).ok()?;
    Some(Period {
        start: period.start?.checked_add(years).ok(),
        end: period.end?.checked_add(years).ok(),
    })
}

/// A period less one of its ends.
fn without(whole: Period, part: Period) -> Option<Period> {
    match (whole.start == part.start, whole.end == part.end) {
        (true, true) => Some(Period::default()),
        (true, false) => Some(Period {
            start: part.end?.tomorrow().ok(),
            ..whole
        }),
        (false, true) => Some(Period {
            end: part.start?.yesterday().ok(),
            ..whole
        }),
        (false, false) => None,
    }
}
