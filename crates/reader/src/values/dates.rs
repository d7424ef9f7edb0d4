//! Dates as people name them: points of the calendar, joined into ranges and lists.

use jiff::{ToSpan, civil::Date};

use super::{
    Cue, Part,
    point::{Point, full_year, span_of, start_of},
};
use crate::Span;

#[derive(Debug, Clone, PartialEq)]
pub enum Dates {
    Stretches(Vec<Stretch>),
    /// Months that were named with no year.
    Months(Vec<i8>),
    /// So many of the data's last days.
    LastDays(usize),
}

/// Both ends are included.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Stretch {
    pub start: Option<Date>,
    pub end: Option<Date>,
}

/// What dates are counted from.
#[derive(Debug, Clone, Copy)]
pub struct Timeline {
    /// "Last year" and "yesterday" count from this.
    pub today: Date,
    /// "The last three months" end on this.
    pub end_of_data: Date,
    /// What the conversation has been about. It gives a date its year, and "the month before" its place.
    pub previous: Option<Stretch>,
}

impl Span<'_> {
    /// Tells whether it only points at a stretch, as "that year" does.
    pub fn is_pointer(&self) -> bool {
        let is_bare = |part: &Part| {
            matches!(
                part.cue(),
                Some(Cue::This | Cue::Same | Cue::Day | Cue::Week | Cue::Month | Cue::Quarter | Cue::Year)
            )
        };
        self.parts("dates").is_some_and(|parts| parts.iter().all(is_bare))
    }

    /// Tells whether it counts back from the end, as "the last ten days" does.
    pub fn counts_back(&self) -> bool {
        let is_last = |part: &Part| matches!(part.cue(), Some(Cue::Trailing | Cue::Last));
        self.parts("dates").is_some_and(|parts| parts.iter().any(is_last))
    }

    pub fn dates(&self, timeline: &Timeline) -> Option<Dates> {
        let parts = self.parts("dates")?;
        let is_between = parts.contains(&Part::Cue(Cue::Between));
        let (mut points, links) = points(&parts, self.is_latin())?;
        share_among(&mut points, timeline);
        let joins = |place: usize| match links.get(place) {
            Some(Some(Cue::And)) => is_between,
            Some(Some(Cue::Upon)) => links[place - 1] != Some(Cue::Upon),
            link => matches!(link, Some(Some(Cue::To | Cue::Before | Cue::Dash))),
        };
        if let [point] = &points[..]
            && let Some(count) = last_days(point)
        {
            return Some(Dates::LastDays(count));
        }
        let is_open = |place: usize| matches!(links[place], Some(Cue::From | Cue::After | Cue::Before | Cue::To));
        let is_yearless = |point: &Point| {
            point.year.is_none()
                && point.day.is_none()
                && !point.has(Cue::Same)
                && !point.is_numbered
                && point.months.is_some()
                && !takes_an_edge(point)
        };
        let are_months = points.iter().all(is_yearless) && (points.len() > 1 || !is_open(0) || points[0].months?.1 > 1);

        let mut stretches = Vec::new();
        let mut months = Vec::new();
        let mut place = 0;
        while let Some(point) = points.get(place) {
            let is_range = joins(place + 1);
            let last = &points[place + usize::from(is_range)];
            if are_months {
                let (first_month, _) = point.months?;
                let (last_month, length) = last.months?;
                let count = (last_month + length - 1 - first_month).rem_euclid(12) + 1;
                months.extend((0..count).map(|step| (first_month - 1 + step) % 12 + 1));
            } else if is_range {
                stretches.push(range(point, last, timeline)?);
            } else {
                // In «сравни 2022 с 2023» the second point opens no range.
                let link = links[place].filter(|link| place == 0 || *link != Cue::From);
                stretches.push(one_point(point, link, timeline)?);
            }
            place += 1 + usize::from(is_range);
        }
        Some(if are_months {
            Dates::Months(months)
        } else {
            Dates::Stretches(stretches)
        })
    }
}

/// Splits the parts at the words that link points, and gives each point with the word that leads to it.
fn points(parts: &[Part], is_latin: bool) -> Option<(Vec<Point>, Vec<Option<Cue>>)> {
    let mut groups: Vec<(Option<Cue>, Vec<Part>)> = vec![(None, Vec::new())];
    for (place, part) in parts.iter().enumerate() {
        let (link, group) = groups.last_mut()?;
        // In "March 5, 2023" the comma links nothing.
        let precedes_year = matches!(parts.get(place + 1), Some(Part::Number(year)) if year.value > 1900.0);
        let lacks_year = matches!(group[..], [Part::Month(_), Part::Number(day)] if day.value <= 31.0)
            || matches!(group[..], [Part::Number(_), Part::Month(_)]);
        match part.cue() {
            Some(Cue::And) if precedes_year && lacks_year => {}
            // A link with nothing after it points back: «годом раньше».
            Some(Cue::Before) if place + 1 == parts.len() => group.push(Part::Cue(Cue::Preceding)),
            Some(Cue::After) if place + 1 == parts.len() => group.push(Part::Cue(Cue::Following)),
            Some(
                cue
                @ (Cue::From | Cue::To | Cue::Before | Cue::After | Cue::Upon | Cue::Between | Cue::And | Cue::Dash),
            ) => {
                if group.is_empty() {
                    *link = Some(cue);
                } else {
                    groups.push((Some(cue), Vec::new()));
                }
            }
            _ => group.push(*part),
        }
    }
    groups.retain(|(_, group)| !group.is_empty());
    let points: Option<Vec<Point>> = groups.iter().map(|(_, group)| Point::parse(group, is_latin)).collect();
    Some((
        points.filter(|points| !points.is_empty())?,
        groups.iter().map(|(link, _)| *link).collect(),
    ))
}

/// Lets each point take what it lacks from the next, from the one before, and from the conversation.
fn share_among(points: &mut [Point], timeline: &Timeline) {
    let count = points.len();
    let pairs = (1..count).rev().map(|next| (next - 1, next));
    let pairs: Vec<(usize, usize)> = pairs.chain((1..count).map(|place| (place, place - 1))).collect();
    for (place, neighbour) in &pairs {
        let other = points[*neighbour].clone();
        points[*place].borrow_from(&other);
    }
    for point in points.iter_mut() {
        // «Последние 10» are days.
        if point.has(Cue::Trailing) || point.has(Cue::Last) {
            point.length = point
                .bare
                .take()
                .map(|count| (count.value as i64, Cue::Day))
                .or(point.length);
        }
        if let Some(asked) = timeline
            .previous
            .and_then(as_point)
            .filter(|_| count == 1 && point.bare.is_none_or(|bare| bare.is_ordinal))
        {
            point.borrow_from(&asked);
        }
        if let Some(number) = point.bare.take_if(|number| number.value > 4.0 && point.year.is_none()) {
            point.year = Some(full_year(number.value as i16));
        }
        // "The same month of 2026" takes its months from the conversation.
        if let Some((start, end)) = timeline.previous.and_then(|asked| asked.start.zip(asked.end))
            && point.has(Cue::Same)
            && point.year.is_some()
            && point.months.is_none()
            && start.year() == end.year()
        {
            point.months = Some((start.month(), end.month() - start.month() + 1));
            point.day = (start == end).then_some(start.day());
        }
        if point.year.is_none() && point.months.is_some() {
            point.year = point.relative_year(timeline);
        }
    }
    for (place, neighbour) in pairs {
        let (Some(year), Some((other_month, _))) = (
            points[neighbour].year,
            points[neighbour].months.or(points[place].months),
        ) else {
            continue;
        };
        let point = &mut points[place];
        if let (None, Some((month, _))) = (point.year, point.months) {
            // "From November to February 2023" starts in the year before.
            let is_out_of_order = month.cmp(&other_month) == neighbour.cmp(&place) && count == 2;
            let step = if place < neighbour { -1 } else { 1 };
            point.year = Some(year + step * i16::from(is_out_of_order));
        }
    }
}

/// Gives a day, a quarter or a half year as the point that would name it.
fn as_point(stretch: Stretch) -> Option<Point> {
    let (start, end) = stretch.start.zip(stretch.end)?;
    let length = end.month() - start.month() + 1;
    let is_numbered = start.year() == end.year() && [3, 6].contains(&length) && (start.month() - 1) % length == 0;
    (start == end || is_numbered).then(|| Point {
        months: Some((start.month(), length)),
        day: (start == end).then_some(start.day()),
        is_numbered,
        ..Point::default()
    })
}

/// Days are the data's own, unless they are said to be the calendar's.
fn last_days(point: &Point) -> Option<usize> {
    let is_placed = point.year.is_some() || point.months.is_some() || point.has(Cue::Calendar) || point.has(Cue::First);
    match point.length? {
        (count, Cue::Day) if !is_placed && (count > 1 && !point.has(Cue::Ago) || point.has(Cue::Trailing)) => {
            Some(count as usize)
        }
        _ => None,
    }
}

fn takes_an_edge(point: &Point) -> bool {
    point.length.is_some() && (point.has(Cue::First) || point.has(Cue::Trailing) || point.has(Cue::Last))
}

fn range(first: &Point, last: &Point, timeline: &Timeline) -> Option<Stretch> {
    let (last_start, last_end) = days(last, timeline)?;
    let is_bare_start = first.cues == [Cue::Start] && first.year.is_none() && first.months.is_none();
    if first.has(Cue::Origin) || is_bare_start && last.day.is_some() {
        return one_point(last, Some(Cue::To), timeline);
    }
    // "From the start to the end of March" names the month once.
    let (start, _) = if is_bare_start {
        (last_start, last_end)
    } else {
        days(first, timeline)?
    };
    let is_yearless = last.year.is_none() && last.months.is_none() && last.has(Cue::End);
    let end = match last.length {
        Some((1, unit)) if is_yearless && last.anchor(timeline).is_none() => unit_around(start, unit, 0)?.1,
        _ if last.has(Cue::Start) => last_start.yesterday().ok()?,
        _ => last_end,
    };
    Some(Stretch {
        start: Some(start),
        end: Some(end),
    })
}

fn one_point(point: &Point, link: Option<Cue>, timeline: &Timeline) -> Option<Stretch> {
    let (first, last) = days(point, timeline)?;
    let takes_its_end = point.day.is_some() || point.has(Cue::End) || point.has(Cue::Inclusive);
    let (start, end) = match link {
        _ if point.has(Cue::Onwards) => (Some(first), None),
        Some(Cue::From) if point.has(Cue::End) => return None,
        Some(Cue::From) => (Some(first), None),
        Some(Cue::After) => (last.tomorrow().ok(), None),
        Some(Cue::Before) if !takes_its_end => (None, first.yesterday().ok()),
        Some(Cue::Before | Cue::To) => (None, Some(last)),
        Some(Cue::Upon) if takes_its_end => (None, Some(last)),
        // "Early March" has no agreed length.
        _ if point.has(Cue::Start) => return None,
        _ => (Some(first), Some(last)),
    };
    Some(Stretch { start, end })
}

/// Gives a point's first and last day.
fn days(point: &Point, timeline: &Timeline) -> Option<(Date, Date)> {
    if point.bare.is_some() {
        return None;
    }
    if point.year.is_none() && point.months.is_none() {
        return relative_days(point, timeline);
    }
    let year = point.year.or(timeline
        .previous
        .and_then(|asked| Some(asked.end.or(asked.start)?.year())));
    let (first, last) = match year {
        Some(year) => point.days_in(year)?,
        None if point.has(Cue::Same) => return None,
        None => {
            let mut years = (0..=4).filter_map(|back| point.days_in(timeline.end_of_data.year() - back));
            years.find(|(first, _)| *first <= timeline.end_of_data)?
        }
    };
    let Some((count, unit)) = point.length.filter(|(count, _)| takes_an_edge(point) || *count > 1) else {
        return Some((first, last));
    };
    let length = if unit == Cue::Half && point.months.is_some() {
        15.days()
    } else {
        span_of(count, unit)?
    };
    if unit == Cue::Half && point.months.is_some() && !point.has(Cue::First) {
        return Some((first.checked_add(length).ok()?, last));
    }
    if point.has(Cue::Trailing) || point.has(Cue::Last) {
        return Some((last.tomorrow().ok()?.checked_sub(length).ok()?, last));
    }
    Some((first, first.checked_add(length).ok()?.yesterday().ok()?))
}

/// Reads "last year", "a month earlier" and "the last three weeks".
fn relative_days(point: &Point, timeline: &Timeline) -> Option<(Date, Date)> {
    let asked = timeline.previous.and_then(|previous| previous.start.zip(previous.end));
    let Some((count, unit)) = point.length else {
        return asked.filter(|_| point.has(Cue::Same) || point.has(Cue::This));
    };
    // "This month" is the one under discussion, if there is no data for the present one.
    if let Some(asked) = asked.filter(|asked| point.has(Cue::This) && unit_around(asked.0, unit, 0) == Some(*asked))
        && start_of(timeline.today, unit)? > timeline.end_of_data
    {
        return Some(asked);
    }
    if let Some((anchor, steps)) = point.anchor(timeline) {
        // A stretch that is shorter than the unit moves by it: March, a year earlier, is March.
        if let Some((start, end)) = asked.filter(|(start, _)| steps != 0 && (*start == anchor || point.has(Cue::Same)))
            && (point.has(Cue::Same) || matches!(unit, Cue::Year | Cue::Years))
        {
            let step = span_of(steps, unit)?;
            return Some((
                start.checked_add(step).ok()?,
                end.tomorrow().ok()?.checked_add(step).ok()?.yesterday().ok()?,
            ));
        }
        return unit_around(anchor, unit, steps);
    }
    if point.has(Cue::First) || point.has(Cue::Following) || point.has(Cue::Same) {
        return None;
    }
    let is_trailing = count > 1 || point.has(Cue::Trailing);
    if let Some((start, end)) = asked.filter(|_| !is_trailing)
        && start_of(start, unit) == start_of(end, unit)
    {
        return unit_around(start, unit, 0);
    }
    if !is_trailing && (point.has(Cue::Start) || point.has(Cue::End)) {
        return unit_around(timeline.today, unit, 0);
    }
    let start = timeline
        .end_of_data
        .checked_sub(span_of(count, unit)?)
        .ok()?
        .tomorrow()
        .ok()?;
    (is_trailing || unit != Cue::Day).then_some((start, timeline.end_of_data))
}

/// Gives the week, month or other unit that lies so many steps from the one that holds a day.
fn unit_around(day: Date, unit: Cue, steps: i64) -> Option<(Date, Date)> {
    let start = start_of(day, unit)?.checked_add(span_of(steps, unit)?).ok()?;
    Some((start, start.checked_add(span_of(1, unit)?).ok()?.yesterday().ok()?))
}
