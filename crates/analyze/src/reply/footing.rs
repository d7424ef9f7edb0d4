//! The hours, the zone and the dates that an answer's figures really rest on, and whatever should make one doubt them.

use std::ops::Range;

use sufler_bars::Hours;
use sufler_domain::{Message, message};

use super::Teller;
use crate::{MESSAGES, planner::Leg};

const MAX_NAMED_JUMPS: usize = 10;

impl Teller<'_> {
    /// Says each thing once, even if it holds for several of the series.
    pub(crate) fn footing(&self) -> String {
        let legs = &self.answer.legs;
        let mut hours: Vec<String> = legs.iter().map(|leg| self.hours(leg)).collect();
        hours.dedup();
        let mut notes = vec![message!(MESSAGES, "hours_used", hours = hours.join("; "))];
        notes.extend(self.dates());
        notes.extend(self.gaps_in_the_data());
        for leg in legs {
            notes.extend(self.cautions(leg));
        }
        notes.extend(self.jumps());
        if legs.iter().any(|leg| leg.series.synthetic) {
            notes.push(message!(MESSAGES, "synthetic"));
        }
        let mut sentences = Vec::new();
        for sentence in notes.iter().map(|note| self.wording.say(note)) {
            if !sentences.contains(&sentence) {
                sentences.push(sentence);
            }
        }
        sentences.join(" ")
    }

    fn hours(&self, leg: &Leg<'_>) -> String {
        let source = &leg.plan.source;
        let written = |stretches: &[Range<u16>]| {
            let hours = stretches.iter().map(|stretch| Hours {
                start: source.day.clock(stretch.start),
                end: source.day.clock(stretch.end),
            });
            hours.map(|hours| hours.to_string()).collect::<Vec<_>>().join(", ")
        };
        let mut parts = vec![written(&source.stretches)];
        for (since, later) in &source.later_stretches {
            let since = self.wording.date(*since);
            parts.push(
                self.wording
                    .say(&message!(MESSAGES, "later_hours", since, hours = written(later))),
            );
        }
        let zone = match &leg.series.instrument.timezone {
            Some(zone) => zone.replace('_', " "),
            None => self.wording.say(&message!(MESSAGES, "file_clock")),
        };
        format!("{} ({zone})", parts.join(", "))
    }

    fn dates(&self) -> Option<Message> {
        let coverage = &self.answer.coverage;
        let date = |day| self.wording.date(day);
        if let (Some(first), Some(last)) = (coverage.first, coverage.last) {
            return Some(message!(
                MESSAGES,
                "dates_used",
                first = date(first),
                last = date(last),
                days = coverage.days
            ));
        }
        let legs = &self.answer.legs;
        let first = date(legs.iter().filter_map(|leg| leg.series.first_day()).min()?);
        let last = date(legs.iter().filter_map(|leg| leg.series.last_day()).max()?);
        Some(message!(MESSAGES, "dates_loaded", first, last))
    }

    fn gaps_in_the_data(&self) -> Vec<Message> {
        let coverage = &self.answer.coverage;
        let mut notes = Vec::new();
        if coverage.incomplete > 0 {
            notes.push(message!(MESSAGES, "incomplete_days", count = coverage.incomplete));
        }
        if coverage.holes > 0 {
            notes.push(message!(MESSAGES, "holes", count = coverage.holes));
        }
        match coverage.without_volume {
            0 => {}
            count if count == coverage.days => notes.push(message!(MESSAGES, "all_without_volume")),
            count => notes.push(message!(MESSAGES, "some_without_volume", count)),
        }
        notes
    }

    /// Says how a series' days differ from what a trader would take them for.
    fn cautions(&self, leg: &Leg<'_>) -> Vec<Message> {
        let series = leg.series;
        let instrument = &series.instrument;
        let coverage = &self.answer.coverage;
        let mut cautions = Vec::new();
        for days in &leg.plan.events {
            let asked = [
                leg.plan.start.max(series.first_day()),
                leg.plan.end.into_iter().chain(series.last_day()).min(),
            ];
            let is_unknown = |day: &jiff::civil::Date| {
                series
                    .resolutions
                    .iter()
                    .any(|part| (part.first..=part.last).contains(day))
                    && !days.known.contains(day)
            };
            if asked.iter().flatten().any(is_unknown) {
                let [first, last] = [days.known.start(), days.known.end()].map(|day| day.year().to_string());
                cautions.push(message!(
                    MESSAGES,
                    "event_years",
                    event = self.wording.name(days.event.name),
                    first,
                    last
                ));
            }
        }
        if series.is_outdated {
            cautions.push(message!(MESSAGES, "outdated", symbol = instrument.symbol));
            return cautions;
        }
        if series.has_utc_days {
            cautions.push(message!(MESSAGES, "utc_days", symbol = instrument.symbol));
        }
        if instrument
            .calendar
            .weekend_sessions_since
            .is_some_and(|since| coverage.last >= Some(since))
        {
            cautions.push(message!(MESSAGES, "weekends"));
        }
        if let Some(evening) = instrument.evening
            && coverage.first.is_some_and(|first| first <= evening.until)
        {
            cautions.push(message!(MESSAGES, "evenings", until = self.wording.date(evening.until)));
        }
        cautions
    }

    fn jumps(&self) -> Option<Message> {
        let jumps = &self.answer.coverage.jumps;
        let mut days: Vec<String> = jumps
            .iter()
            .take(MAX_NAMED_JUMPS)
            .map(|day| self.wording.date(*day))
            .collect();
        if jumps.len() > MAX_NAMED_JUMPS {
            days.push("…".to_owned());
        }
        (!days.is_empty()).then(|| message!(MESSAGES, "jumps", days = days.join(", ")))
    }
}
