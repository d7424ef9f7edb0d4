//! Dates in an edit: a month's year, moving one end of a period, and joining or cutting periods.

use super::Editor;
use crate::{
    item::{Dimension, Item},
    operation::{Operation, Part, Verb},
    query::Period,
};

impl Editor<'_> {
    /// A month with no year is that of every year, unless the message or the query is about one year.
    pub(super) fn give_months_their_year(&mut self) -> Option<()> {
        let said = periods(&self.request.items(Dimension::Period, &[Verb::Set]));
        let asked = periods(&self.current(Dimension::Period));
        let has_months_of_every_year = !self.current(Dimension::Month).is_empty();
        let period = match (&said[..], &asked[..]) {
            ([year], _) if year.is_whole_year() => *year,
            ([], _) if has_months_of_every_year => return None,
            ([], [only]) => *only,
            ([], [.., last]) if !last.is_whole_year() => *last,
            _ => return None,
        };
        let year = period.only_year()?;
        let mut has_months = false;
        for operation in &mut self.request.0 {
            // A month that is taken out of a whole year stays a filter.
            if let Part::Item(Item::Month(month)) = operation.part
                && !(operation.takes_away() && period.is_whole_year())
            {
                operation.part = Part::Item(Item::Period(Period::months(year, month as i8, month as i8)?));
                has_months = true;
            }
        }
        if has_months && !said.is_empty() {
            self.request.consume(|part| *part == Part::Item(Item::Period(period)));
        }
        Some(())
    }

    /// Reads "move the end to May", and "drop the start".
    pub(super) fn move_one_end(&mut self) -> Option<()> {
        let edge = self.request.find(Part::is_edge)?.clone();
        let may_mean_a_threshold = self.tests(|criterion| criterion.bounds.len() > 1);
        let new = match periods(&self.request.wanted_items(Dimension::Period))[..] {
            [new] => new,
            [] if edge.takes_away() && !may_mean_a_threshold => Period::default(),
            _ => return None,
        };
        let mut period = self.query.period.unwrap_or_default();
        if edge.part == Part::Start {
            period.start = new.start.or(new.end);
        } else {
            period.end = new.end.or(new.start);
        }
        self.request
            .consume(|part| part.is_edge() || part.dimension() == Some(Dimension::Period));
        self.request.0.push(Operation {
            verb: Verb::Set,
            part: Part::Item(Item::Period(period)),
            ..edge
        });
        Some(())
    }
}

fn periods(items: &[Item]) -> Vec<Period> {
    let mut periods = Vec::new();
    for item in items {
        if let Item::Period(period) = item {
            periods.push(*period);
        }
    }
    periods
}

/// Gives periods as one, with the months to keep of it if they are some months of a year.
pub(super) fn merged(items: &[Item]) -> Option<(Period, Vec<usize>)> {
    let mut periods = periods(items);
    // One end that is named alone moves that end of the period before it.
    if let [first, last] = periods[..]
        && (last.start.is_none() || last.end.is_none())
        && (first.end.is_none() || last.start.is_none() || last.start <= first.end)
    {
        let period = Period {
            start: last.start.or(first.start),
            end: last.end.or(first.end),
        };
        return Some((period, Vec::new()));
    }
    periods.sort();
    let mut whole = periods.first().copied().unwrap_or_default();
    let mut has_gaps = false;
    for period in periods.iter().skip(1) {
        has_gaps |= whole.end.is_some_and(|end| period.start > end.tomorrow().ok());
        whole.end = whole.end.zip(period.end).map(|(a, b)| a.max(b));
    }
    if !has_gaps {
        return Some((whole, Vec::new()));
    }
    let mut months = Vec::new();
    for period in periods {
        let (_, first, last) = period.as_months()?;
        months.extend(first as usize..=last as usize);
    }
    Some((Period::year(whole.only_year()?)?, months))
}

/// Gives what is left of a period without a part of it, if a query can say that.
pub(super) fn cut_out(hole: Period, items: &[Item]) -> Option<Vec<Item>> {
    let period = match periods(items)[..] {
        [] => Period::default(),
        [period] => period,
        _ => return None,
    };
    let mut left = Vec::new();
    if let Some(start) = hole.start.filter(|start| period.start < Some(*start)) {
        let end = period.end.into_iter().chain(start.yesterday()).min();
        left.push(Item::Period(Period { end, ..period }));
    }
    if let Some(end) = hole.end.filter(|end| period.end.is_none_or(|own| *end < own)) {
        let start = period.start.max(end.tomorrow().ok());
        left.push(Item::Period(Period { start, ..period }));
    }
    (!left.is_empty() && merged(&left).is_some()).then_some(left)
}
