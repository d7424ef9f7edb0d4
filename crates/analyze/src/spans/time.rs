//! Spans of dates and of hours, read against the conversation and the instrument's sessions.

use sufler_bars::{Clock, DAY_MINUTES, Hours, Instrument, Stat};
use sufler_reader::{
    Span,
    values::{Dates, Moment, Stretch, Timeline, Unit, Window},
};

use crate::{
    edit::Context,
    item::Item,
    operation::{Clearing, Operation, Part, Slot},
    query::{MAIN_SESSION, Period, WHOLE_DAY},
};

/// A bare number from this one up is a year, and not a count of days.
const MIN_YEAR: f64 = 1000.0;

/// Neighbouring spans of one kind are read as one if they can be, so that they share a year or a half of the day.
pub(super) fn joined<'a>(spans: &[Span<'a>], context: &Context<'_>) -> Vec<Span<'a>> {
    let is_readable = |span: &Span<'_>| match span.role {
        "period" => span.dates(&timeline(context)).is_some(),
        "hours" => span.hours().is_some(),
        "weekday" => span.weekdays().is_some(),
        _ => false,
    };
    let mut joined: Vec<Span<'a>> = Vec::new();
    for span in spans {
        match joined.last_mut() {
            Some(last)
                if (last.role, last.mark) == (span.role, span.mark)
                    && last.adjoins(span)
                    && is_readable(&last.through(span)) =>
            {
                *last = last.through(span);
            }
            _ => joined.push(span.clone()),
        }
    }
    joined
}

fn timeline(context: &Context<'_>) -> Timeline {
    let previous = context.previous.and_then(|query| query.period);
    Timeline {
        today: context.today,
        end_of_data: context.end_of_data,
        previous: previous.map(|Period { start, end }| Stretch { start, end }),
    }
}

pub(super) fn dates(span: &Span<'_>, context: &Context<'_>) -> Option<Vec<Part>> {
    // «За 30» after the last days is more of them, and after an ATR its length. «25-й» after a percentile is another.
    if let (Some(previous), Some(number)) = (context.previous, span.quantity()) {
        if previous.last_days.is_some() && number.value < MIN_YEAR && !number.is_ordinal {
            return Some(vec![Part::LastDays(number.value as usize)]);
        }
        if previous.has_stat(Stat::Atr) && number.unit == Some(Unit::Days) && !span.counts_back() {
            return Some(vec![Part::Number(Slot::Length, number)]);
        }
        if previous.has_stat(Stat::Percentile) && number.is_ordinal && span.text().starts_with(char::is_numeric) {
            return Some(vec![Part::Number(Slot::Nth, number)]);
        }
    }
    let month = |number: i8| Part::Item(Item::Month(number as usize));
    let period = |Stretch { start, end }| Part::Item(Item::Period(Period { start, end }));
    Some(match span.dates(&timeline(context))? {
        Dates::LastDays(count) => vec![Part::LastDays(count)],
        Dates::Months(months) => months.into_iter().map(month).collect(),
        Dates::Stretches(stretches) => {
            // «За весь 2026 год» is more than the months that were chosen.
            let had_months = context.previous.is_some_and(|old| !old.filters.months.is_empty());
            let is_whole = had_months && span.names("cue").contains(&"all");
            let clearing = is_whole.then_some(Part::Clear(Clearing::Month));
            clearing.into_iter().chain(stretches.into_iter().map(period)).collect()
        }
    })
}

pub(super) fn hours(span: &Span<'_>, others: &[Operation<'_>], context: &Context<'_>) -> Option<Vec<Part>> {
    let filters = context.previous.map(|query| &query.filters);
    let old = filters.and_then(|filters| filters.time);
    let edge = others.iter().find(|other| other.part.is_edge());
    if let Some(minutes) = span.shift() {
        let mut hours = old?;
        for (end, clock) in [(Part::Start, &mut hours.start), (Part::End, &mut hours.end)] {
            if edge.is_none_or(|edge| edge.part == end) {
                clock.0 = (i32::from(clock.0) + minutes).rem_euclid(DAY_MINUTES.into()) as u16;
            }
        }
        return Some(vec![Part::Item(Item::Hours(hours))]);
    }
    if let (Some(mut hours), Some(edge), Some(minutes)) = (old, edge, span.clock()) {
        let moved = if edge.part == Part::Start {
            &mut hours.start
        } else {
            &mut hours.end
        };
        *moved = Clock(minutes);
        return Some(vec![Part::Item(Item::Hours(hours))]);
    }
    let said = others.iter().find_map(|other| match &other.part {
        Part::Item(Item::Session(name)) if !other.takes_away() => Some(name.as_str()),
        _ => None,
    });
    let session = said.or(filters.and_then(|filters| filters.session.as_deref()));
    let mut parts = Vec::new();
    for window in span.hours()? {
        let mut hours = on_the_clock(window, session, context.instrument(others)?);
        // «А до 12?» after a window moves its end alone.
        if let (Some(old), Moment::AfterOpen(0), Moment::Clock(_)) = (old, window.start, window.end)
            && old.start < hours.end
        {
            hours.start = old.start;
        }
        parts.push(match window.end {
            Moment::AfterOpen(minutes @ 1..) => Part::FirstMinutes(minutes, hours),
            _ => Part::Item(Item::Hours(hours)),
        });
    }
    Some(parts)
}

/// With no session named, "the first hour" is that of the main session, and "after two" lasts until the day ends.
fn on_the_clock(window: Window, session: Option<&str>, instrument: &Instrument) -> Hours {
    let is_open_ended = matches!((window.start, window.end), (Moment::Clock(_), Moment::BeforeClose(0)));
    let name = session.unwrap_or(if is_open_ended { WHOLE_DAY } else { MAIN_SESSION });
    let session = instrument.sessions.get(name).copied().unwrap_or(instrument.day);
    let clock = |moment: Moment| match moment {
        Moment::Clock(minutes) => Clock(minutes),
        Moment::AfterOpen(minutes) => session.clock(minutes),
        Moment::BeforeClose(minutes) => Clock((session.end.0 + DAY_MINUTES - minutes) % DAY_MINUTES),
    };
    let end = clock(window.end);
    // "Before eight" ends before the session opens, so it reaches back to the start of the day.
    let precedes_session = window.start == Moment::AfterOpen(0) && session.offset(end) > session.length();
    let start = if precedes_session {
        instrument.day.start
    } else {
        clock(window.start)
    };
    Hours { start, end }
}
