//! A stretch of the day: between two times, before or after one, or the first or last minutes of a session.

use super::{Cue, Number, Part};
use crate::{
    Span,
    token::{Kind, Token},
};

const HOUR: u16 = 60;
const NOON: u16 = 12 * HOUR;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Window {
    pub start: Moment,
    pub end: Moment,
}

/// A time of day, in minutes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Moment {
    Clock(u16),
    AfterOpen(u16),
    BeforeClose(u16),
}

/// A time as it was written, with `Am` or `Pm` if that was said.
struct Time {
    moment: Moment,
    half_of_day: Option<Cue>,
}

impl Span<'_> {
    /// Gives the first time of day that it may name, in minutes, whatever else it holds.
    pub fn clock(&self) -> Option<u16> {
        let is_figure = |token: &Token| matches!(token.kind, Kind::Clock | Kind::Number);
        let start = self.place.start + self.tokens().iter().position(is_figure)?;
        // A word after the figure may say which half of the day it is in.
        let ends = [self.place.end.min(start + 2), start + 1];
        let (times, _) = ends
            .into_iter()
            .find_map(|end| times(&self.with_place(start..end).parts("hours")?))?;
        match times.first()?.on_the_clock() {
            Moment::Clock(minutes) => Some(minutes),
            _ => None,
        }
    }

    /// Gives the minutes that it moves a time by, as "an hour earlier" does.
    pub fn shift(&self) -> Option<i32> {
        let parts = self.parts("hours")?;
        let (direction, length) = parts.split_last()?;
        let sign = match direction.cue()? {
            Cue::After => 1,
            Cue::Before => -1,
            _ => return None,
        };
        let (minutes, edges) = length_and_edges(length)?;
        edges.is_empty().then_some(sign * i32::from(minutes))
    }

    /// Gives one window, or several that are listed.
    pub fn hours(&self) -> Option<Vec<Window>> {
        let mut parts = self.parts("hours")?;
        // In "the first half hour, 9:30-10:00", the times say it all.
        if let [.., from @ Part::Clock(..), link, to @ Part::Clock(..)] = parts[..]
            && parts
                .iter()
                .any(|part| matches!(part.cue(), Some(Cue::First | Cue::Trailing | Cue::Last)))
        {
            parts = vec![from, link, to];
        }
        let has = |cue: Cue| parts.contains(&Part::Cue(cue));
        let has_length = has(Cue::Hour) || has(Cue::Minute);
        let is_anchored = has_length && !has(Cue::From) && (has(Cue::Start) || has(Cue::End));
        if has(Cue::First) || has(Cue::Trailing) || has(Cue::Last) || is_anchored {
            return edges_of_session(&parts);
        }
        let (times, links) = times(&parts)?;
        let is_range = |link: &Option<Cue>| match link {
            Some(Cue::And) => has(Cue::Between),
            link => matches!(link, Some(Cue::To | Cue::Before | Cue::Upon | Cue::Dash)),
        };
        let mut windows = Vec::new();
        let mut place = 0;
        while let Some(time) = times.get(place) {
            if let Some(end) = times.get(place + 1).filter(|_| is_range(&links[place + 1])) {
                windows.push(between(time, end));
                place += 2;
                continue;
            }
            let moment = time.on_the_clock();
            let (start, end) = match (links[place], moment) {
                (Some(Cue::From | Cue::After), _) => (moment, Moment::BeforeClose(0)),
                (Some(Cue::Before | Cue::To), _) => (Moment::AfterOpen(0), moment),
                (_, Moment::Clock(minutes)) if minutes % HOUR == 0 => {
                    (moment, Moment::Clock((minutes + HOUR) % (2 * NOON)))
                }
                _ => return None,
            };
            windows.push(Window { start, end });
            place += 1;
        }
        Some(windows).filter(|windows| !windows.is_empty())
    }
}

/// Gives a length in minutes, and the ends of the session that it is counted from.
fn length_and_edges(parts: &[Part]) -> Option<(u16, Vec<Cue>)> {
    let mut amount = None;
    let mut minutes = 0.0;
    let mut edges = Vec::new();
    for part in parts {
        match part {
            Part::Number(number) if !number.is_ordinal => amount = Some(number.value),
            Part::Cue(Cue::Hour) => minutes += amount.take().unwrap_or(1.0) * f64::from(HOUR),
            Part::Cue(Cue::Minute) => minutes += amount.take().unwrap_or(1.0),
            Part::Cue(Cue::First | Cue::Start) => edges.push(Cue::Start),
            Part::Cue(Cue::Trailing | Cue::Last | Cue::End) => edges.push(Cue::End),
            Part::Cue(Cue::After | Cue::Before | Cue::From | Cue::Day | Cue::And | Cue::Dash | Cue::Upon) => {}
            _ => return None,
        }
    }
    edges.dedup();
    let minutes = minutes as u16;
    (1..NOON).contains(&minutes).then_some((minutes, edges))
}

/// Reads "the first 30 minutes", "the last hour", and both together.
fn edges_of_session(parts: &[Part]) -> Option<Vec<Window>> {
    let (minutes, edges) = length_and_edges(parts)?;
    let window = |edge: Cue| match edge {
        Cue::Start => Window {
            start: Moment::AfterOpen(0),
            end: Moment::AfterOpen(minutes),
        },
        _ => Window {
            start: Moment::BeforeClose(minutes),
            end: Moment::BeforeClose(0),
        },
    };
    Some(edges.into_iter().map(window).collect())
}

/// Gives the times, and the word that leads to each.
fn times(parts: &[Part]) -> Option<(Vec<Time>, Vec<Option<Cue>>)> {
    let mut times: Vec<Time> = Vec::new();
    let mut links = Vec::new();
    let mut link = None;
    for (place, part) in parts.iter().enumerate() {
        let follows_a_time = !times.is_empty() && link.is_none();
        let moment = match *part {
            Part::Clock(hours, minutes) => clock(hours, minutes)?,
            // «Половина десятого» is half way through the tenth hour.
            Part::Cue(Cue::Half) if matches!(parts.get(place + 1), Some(Part::Number(hour)) if hour.is_ordinal) => {
                continue;
            }
            Part::Cue(Cue::Half) => return None,
            Part::Number(hour) if parts[..place].last() == Some(&Part::Cue(Cue::Half)) => {
                clock((hour.value as u16 + 10) % 12 + 1, HOUR / 2)?
            }
            Part::Number(Number {
                halves: Some((hours, minutes)),
                ..
            }) => clock(hours as u16, minutes as u16)?,
            // In «9 30» and «9-30», the second number is the minutes.
            Part::Number(number)
                if !times.is_empty()
                    && (link.is_none() || link == Some(Cue::Dash) && !(1.0..=24.0).contains(&number.value)) =>
            {
                let Moment::Clock(whole) = times.last()?.moment else {
                    return None;
                };
                times.last_mut()?.moment = clock(whole / HOUR, number.value as u16)?;
                link = None;
                continue;
            }
            Part::Number(number) if number.value >= 100.0 => {
                clock(number.value as u16 / 100, number.value as u16 % 100)?
            }
            Part::Number(number) if number.value.fract() == 0.0 => clock(number.value as u16, 0)?,
            Part::Cue(Cue::Start) => Moment::AfterOpen(0),
            Part::Cue(Cue::End) => Moment::BeforeClose(0),
            // The word for an hour alone is one o'clock.
            Part::Cue(Cue::Hour)
                if !follows_a_time
                    && !matches!(
                        parts.get(place + 1),
                        Some(Part::Number(_) | Part::Clock(..) | Part::Cue(Cue::From))
                    ) =>
            {
                clock(1, 0)?
            }
            Part::Cue(Cue::Hour | Cue::Minute | Cue::Inclusive) => continue,
            Part::Cue(cue @ (Cue::Am | Cue::Pm | Cue::Day)) => {
                if let Some(time) = times.last_mut() {
                    time.half_of_day = Some(if cue == Cue::Am { Cue::Am } else { Cue::Pm });
                }
                continue;
            }
            other => {
                link = Some(other.cue()?);
                continue;
            }
        };
        links.push(link.take());
        times.push(Time {
            moment,
            half_of_day: None,
        });
    }
    Some((times, links))
}

fn clock(hours: u16, minutes: u16) -> Option<Moment> {
    let is_real = hours < 24 && minutes < HOUR || (hours, minutes) == (24, 0);
    is_real.then(|| Moment::Clock(hours % 24 * HOUR + minutes))
}

/// The end's half of the day holds for the start too, unless that would put them out of order.
fn between(start: &Time, end: &Time) -> Window {
    let mut window = Window {
        start: start.on_the_clock(),
        end: end.on_the_clock(),
    };
    let (Moment::Clock(from), Moment::Clock(to)) = (window.start, window.end) else {
        return window;
    };
    if start.half_of_day.is_none() && end.half_of_day == Some(Cue::Pm) && from + NOON < to {
        window.start = Moment::Clock(from + NOON);
    }
    // "From 11 to 2" ends in the afternoon.
    let start_is_afternoon = start.half_of_day == Some(Cue::Pm) && from < to + NOON;
    if end.half_of_day.is_none() && (1..from).contains(&to) && to < NOON && (from < NOON + HOUR || start_is_afternoon) {
        window.end = Moment::Clock(to + NOON);
    }
    window
}

impl Time {
    fn on_the_clock(&self) -> Moment {
        match (self.moment, self.half_of_day) {
            (Moment::Clock(minutes), Some(Cue::Pm)) if minutes < NOON => Moment::Clock(minutes + NOON),
            (Moment::Clock(minutes), Some(Cue::Am)) if minutes / HOUR == 12 => Moment::Clock(minutes - NOON),
            (moment, _) => moment,
        }
    }
}
