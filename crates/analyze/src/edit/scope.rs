//! Editing the dimensions of a query: its symbol, session, hours, dates, weekdays and events, and comparisons among them.

use sufler_bars::{Instrument, Stat};

use super::{Editor, criterion::Criterion};
use crate::{
    item::{Dimension, Item},
    operation::{Operation, Part, Report, Verb},
    query::{Period, Weekday},
    understanding::{Obstacle, Reason},
};

impl Editor<'_> {
    pub(super) fn edit_scope(&mut self) -> Result<(), Obstacle> {
        self.give_months_their_year();
        self.move_one_end();
        self.edit_correlation()?;
        let mut selections = Vec::new();
        for dimension in Dimension::ALL {
            selections.push((dimension, self.selection(dimension)?));
        }
        self.compared = self.choose_compared(&mut selections)?;
        self.query.items.clear();
        for (dimension, items) in selections {
            if self.compared == Some(dimension) {
                self.query.items = items.iter().map(Item::to_string).collect();
                self.query.select(dimension, &[]);
            } else {
                self.narrow(dimension, items)?;
            }
        }
        self.settle_clashes()
    }

    /// Gives the values of a dimension that the message names with these verbs. The day before's are conditions.
    fn said(&self, dimension: Dimension, verbs: &[Verb]) -> Vec<Item> {
        let mut items = Vec::new();
        for operation in &self.operations {
            if let Part::Item(item) = &operation.part
                && item.dimension() == dimension
                && verbs.contains(&operation.verb)
                && !operation.is_previous
                && !items.contains(item)
            {
                items.push(item.clone());
            }
        }
        items
    }

    fn current(&self, dimension: Dimension) -> Vec<Item> {
        if self.compared == Some(dimension) {
            return self
                .query
                .items
                .iter()
                .map(|item| Item::parse(item, self.context.instruments))
                .collect();
        }
        self.query.selection(dimension)
    }

    fn obstacle_in(&self, dimension: Dimension, reason: Reason) -> Obstacle {
        let said = self
            .operations
            .iter()
            .rfind(|operation| matches!(&operation.part, Part::Item(item) if item.dimension() == dimension));
        Obstacle::new(reason, said.map_or("", |operation| operation.words))
    }

    /// A month with no year is that of every year, unless the message or the query is about one year.
    fn give_months_their_year(&mut self) {
        let said = self.said(Dimension::Period, &[Verb::Set]);
        let has_own_year = !said.is_empty();
        let periods = if has_own_year {
            said
        } else {
            self.current(Dimension::Period)
        };
        let Some(Item::Period(period)) = periods.last() else {
            return;
        };
        let is_whole_year = matches!(period.as_months(), Some((_, 1, 12)));
        let is_cleared = self.compared == Some(Dimension::Month) || !self.query.filters.months.is_empty();
        let Some(year) = period.only_year().filter(|_| {
            if has_own_year {
                is_whole_year && periods.len() == 1
            } else {
                !is_cleared && (periods.len() == 1 || !is_whole_year)
            }
        }) else {
            return;
        };
        let mut has_months = false;
        for operation in &mut self.operations {
            let removes_from_year = operation.takes_away() && is_whole_year;
            if let Part::Item(Item::Month(month)) = operation.part
                && let Some(period) = Period::months(year, month as i8, month as i8).filter(|_| !removes_from_year)
            {
                operation.part = Part::Item(Item::Period(period));
                has_months = true;
            }
        }
        if has_months && has_own_year {
            self.operations
                .retain(|operation| operation.part != Part::Item(periods[0].clone()));
        }
    }

    /// Reads "move the end to May", and "drop the start".
    fn move_one_end(&mut self) {
        let Some(edge) = self.find(|part| matches!(part, Part::Start | Part::End)).cloned() else {
            return;
        };
        let said = self.said(Dimension::Period, &[Verb::Set, Verb::Add]);
        let has_two_bounds = self.criteria.iter().any(|criterion| criterion.bounds.len() > 1);
        let Some(old) = self.query.period else { return };
        let new = match &said[..] {
            [Item::Period(new)] if edge.part == Part::Start => Period {
                start: new.start.or(new.end),
                ..old
            },
            [Item::Period(new)] => Period {
                end: new.end.or(new.start),
                ..old
            },
            [] if edge.takes_away() && !has_two_bounds && edge.part == Part::Start => Period { start: None, ..old },
            [] if edge.takes_away() && !has_two_bounds => Period { end: None, ..old },
            _ => return,
        };
        self.operations
            .retain(|operation| !matches!(operation.part, Part::Item(Item::Period(_)) | Part::Start | Part::End));
        self.operations.push(Operation {
            verb: Verb::Set,
            part: Part::Item(Item::Period(new)),
            ..edge
        });
    }

    fn edit_correlation(&mut self) -> Result<(), Obstacle> {
        let goes_on = self.query.has_stat(Stat::Correlation) && !self.operations.iter().any(super::names_subject);
        if !self.asks(Report::Correlation) && !goes_on {
            return Ok(());
        }
        let mut symbols = self.said(Dimension::Symbol, &[Verb::Set, Verb::Add]);
        if symbols.len() < 2 {
            let mut known = self.current(Dimension::Symbol);
            known.extend(self.query.correlated_with.clone().map(Item::Symbol));
            if let [a, b] = self.context.loaded_symbols {
                known.extend([a, b].map(|symbol| Item::Symbol(symbol.clone())));
            }
            let first = known.first().cloned();
            symbols.splice(0..0, first.filter(|first| !symbols.contains(first)));
            let other = known.into_iter().find(|other| !symbols.contains(other));
            symbols.extend(other.filter(|_| symbols.len() < 2));
        }
        let [Item::Symbol(own), Item::Symbol(other)] = &symbols[..] else {
            return Err(self.obstacle_in(Dimension::Symbol, Reason::Unclear));
        };
        self.query.symbol = Some(own.clone());
        self.query.correlated_with = Some(other.clone());
        self.compared.take_if(|compared| *compared == Dimension::Symbol);
        self.operations
            .retain(|operation| !matches!(operation.part, Part::Item(Item::Symbol(_))));
        Ok(())
    }

    /// Gives a dimension's values once the message has set, added and taken away its own.
    fn selection(&mut self, dimension: Dimension) -> Result<Vec<Item>, Obstacle> {
        let mut items = self.current(dimension);
        let set = self.said(dimension, &[Verb::Set]);
        let removed = self.said(dimension, &[Verb::Remove]);
        let is_swap = items.len() > 1 && removed.iter().any(|item| items.contains(item));
        if !set.is_empty() && !is_swap {
            let is_a_rival = set.len() == 1 && self.compared == Some(dimension) && !items.contains(&set[0]);
            if is_a_rival && self.asks(Report::Compare) {
                items.truncate(1);
            } else if is_a_rival {
                return Err(self.obstacle_in(dimension, Reason::Unclear));
            } else {
                items.clear();
            }
        }
        if self.is_new && dimension == Dimension::Symbol && self.said(dimension, &[Verb::Add]).len() > 1 {
            items.clear();
        }
        for item in set.iter().cloned().chain(self.said(dimension, &[Verb::Add])) {
            if let Item::Event(event) = item {
                self.criteria.retain(|criterion| criterion.figure != event);
            }
            if !items.contains(&item) {
                items.push(item);
            }
        }
        for item in self.said(dimension, &[Verb::Remove, Verb::Exclude]) {
            let is_excluded = !removed.contains(&item);
            let was_there = items.contains(&item);
            items.retain(|other| *other != item);
            let is_done = if is_excluded {
                was_there && !items.is_empty()
            } else {
                was_there || !set.is_empty()
            };
            if !is_done {
                items = self.exclude(item, items, was_there)?;
            }
        }
        Ok(items)
    }

    /// Gives the values that are left without one that wasn't listed, or was the only one.
    fn exclude(&mut self, item: Item, items: Vec<Item>, was_there: bool) -> Result<Vec<Item>, Obstacle> {
        let trades_weekends = self
            .instrument()
            .is_some_and(|instrument| instrument.exchange.is_none());
        let all: Vec<Item> = match &item {
            Item::Weekday(_) => Weekday::ALL[..if trades_weekends { 7 } else { 5 }]
                .iter()
                .copied()
                .map(Item::Weekday)
                .collect(),
            Item::Month(_) => (1..=12).map(Item::Month).collect(),
            Item::Event(event) => {
                let was_excluded = self.criteria.iter().any(|criterion| criterion.figure == *event);
                self.criteria.retain(|criterion| criterion.figure != *event);
                if !was_excluded || !self.said(Dimension::Event, &[Verb::Exclude]).is_empty() {
                    self.criteria.push(Criterion::excluding(*event));
                }
                return Ok(items);
            }
            Item::Period(hole) => {
                return cut_out(*hole, &items).ok_or(self.obstacle_in(Dimension::Period, Reason::Inexpressible));
            }
            _ if was_there || !items.is_empty() && item.dimension() != Dimension::Hours => return Ok(items),
            _ => return Err(self.obstacle_in(item.dimension(), Reason::Inexpressible)),
        };
        if !items.is_empty() {
            return Ok(items);
        }
        Ok(all.into_iter().filter(|other| *other != item).collect())
    }

    fn instrument(&self) -> Option<&Instrument> {
        self.context.instrument(&self.operations)
    }

    /// Says which dimension's values are set side by side. A rival that the message leaves unsaid is added to them.
    fn choose_compared(&self, selections: &mut [(Dimension, Vec<Item>)]) -> Result<Option<Dimension>, Obstacle> {
        let said_count = |dimension: Dimension| self.said(dimension, &[Verb::Set, Verb::Add]).len();
        let is_several = |dimension: Dimension| {
            selections
                .iter()
                .any(|(own, items)| *own == dimension && items.len() > 1)
        };
        let in_message_order = || {
            self.operations.iter().filter_map(|operation| match &operation.part {
                Part::Item(item) => Some(item.dimension()),
                _ => None,
            })
        };
        let is_dropped = self
            .operations
            .iter()
            .any(|operation| operation.part == Part::Report(Report::Compare) && operation.takes_away());
        let kept = self.compared.filter(|compared| is_several(*compared) && !is_dropped);
        let cannot_merge = |(dimension, items): &&(Dimension, Vec<Item>)| match dimension {
            Dimension::Month | Dimension::Weekday => false,
            Dimension::Period => merged(items).is_none(),
            _ => items.len() > 1,
        };
        let forced = selections.iter().find(cannot_merge).map(|(dimension, _)| *dimension);
        let lists_sessions = self.find(|part| *part == Part::EachSession).is_some() && !is_several(Dimension::Session);
        let mut rivals = None;
        if lists_sessions {
            rivals = self.instrument().map(parts_of_the_day);
        } else if !self.asks(Report::Compare) {
            return Ok(kept.or(forced));
        } else if let Some(dimension) = in_message_order().find(|dimension| said_count(*dimension) > 1) {
            return Ok(forced.filter(|forced| said_count(*forced) > 1).or(Some(dimension)));
        } else if let Some(dimension) = kept.or(in_message_order().find(|dimension| is_several(*dimension))) {
            return Ok(Some(dimension));
        }
        for dimension in in_message_order() {
            let said = self.said(dimension, &[Verb::Set, Verb::Add]);
            let mut both = self.current(dimension);
            both.retain(|item| !self.is_new && !said.contains(item));
            let others = (dimension == Dimension::Event && both.is_empty()).then_some(Item::OtherDays);
            both.extend(said.into_iter().chain(others));
            rivals = rivals.or(Some(both).filter(|both| both.len() > 1));
        }
        // "Compare the two" follows a query that changed one value of the one before it.
        for dimension in Dimension::ALL
            .into_iter()
            .filter(|_| in_message_order().next().is_none())
        {
            let earlier = self
                .context
                .earlier
                .map(|earlier| earlier.selection(dimension))
                .unwrap_or_default();
            if let ([first], [second]) = (&earlier[..], &self.current(dimension)[..]) {
                rivals = rivals.or((first != second).then(|| vec![first.clone(), second.clone()]));
            }
        }
        let alone_with_event = self.query.filters.event.filter(|_| in_message_order().next().is_none());
        let Some(rivals) = rivals.or(alone_with_event.map(|event| vec![Item::Event(event), Item::OtherDays])) else {
            let compares_otherwise = self.find(|part| matches!(part, Part::Group(_))).is_some()
                || self
                    .operations
                    .iter()
                    .filter(|operation| matches!(operation.part, Part::Show(_) | Part::Stat(_)))
                    .count()
                    > 1;
            let several = selections
                .iter()
                .find(|(_, items)| items.len() > 1)
                .map(|(dimension, _)| *dimension);
            return match self.find(|part| *part == Part::Report(Report::Compare)) {
                Some(compare) if !compares_otherwise && several.is_none() => Err(compare.obstacle(Reason::Unclear)),
                _ => Ok(several.filter(|_| !compares_otherwise)),
            };
        };
        let dimension = rivals.first().map(Item::dimension);
        for (_, items) in selections.iter_mut().filter(|(own, _)| Some(*own) == dimension) {
            items.clone_from(&rivals);
        }
        Ok(dimension)
    }

    fn narrow(&mut self, dimension: Dimension, items: Vec<Item>) -> Result<(), Obstacle> {
        let is_listable = matches!(dimension, Dimension::Month | Dimension::Weekday);
        if dimension == Dimension::Period && items.len() > 1 {
            let (period, months) = merged(&items).ok_or(self.obstacle_in(dimension, Reason::Inexpressible))?;
            self.query.period = Some(period);
            // The months of a list that has gaps are set after the months' own turn.
            self.query.filters.months = months;
        } else if items.len() > 1 && !is_listable {
            return Err(self.obstacle_in(dimension, Reason::Inexpressible));
        } else if dimension != Dimension::Month || items != self.months_before() {
            self.query.select(dimension, &items);
        }
        Ok(())
    }

    fn months_before(&self) -> Vec<Item> {
        let before = self.context.previous.filter(|_| !self.is_new);
        before
            .map(|query| query.selection(Dimension::Month))
            .unwrap_or_default()
    }

    /// What the message sets takes the place of older filters that would contradict it.
    fn settle_clashes(&mut self) -> Result<(), Obstacle> {
        let sets = |dimension: Dimension| !self.said(dimension, &[Verb::Set, Verb::Add]).is_empty();
        let [sets_session, sets_hours, sets_period, sets_months] = [
            Dimension::Session,
            Dimension::Hours,
            Dimension::Period,
            Dimension::Month,
        ]
        .map(sets);
        let instrument = self.instrument().cloned().unwrap_or_default();
        let filters = &mut self.query.filters;
        if let (Some(session), Some(hours)) = (
            filters.session.as_ref().and_then(|name| instrument.sessions.get(name)),
            filters.time,
        ) {
            let is_inside = session.offset(hours.start) + hours.length() <= session.length();
            if *session == hours || sets_session && !sets_hours {
                filters.time = None;
            } else if !is_inside && !sets_session {
                filters.session = None;
            }
        }
        let is_short = self
            .query
            .period
            .is_some_and(|period| period.only_year().is_some() && !matches!(period.as_months(), Some((_, 1, 12))));
        if sets_period && !sets_months && is_short {
            filters.months.clear();
        }
        if sets_period {
            self.query.last_days = None;
        }
        for operation in &self.operations {
            match operation.part {
                Part::LastDays(_) if sets_period || operation.verb != Verb::Set => {
                    return Err(operation.obstacle(Reason::Inexpressible));
                }
                Part::LastDays(count) => self.query.last_days = Some(count),
                Part::Timezone(zone) if instrument.timezone.as_deref() != Some(zone) => {
                    return Err(operation.obstacle(Reason::Inexpressible));
                }
                _ => {}
            }
        }
        if self.query.last_days.is_some() {
            self.query.period = None;
        }
        Ok(())
    }
}

/// Gives the sessions that hold no other, in the order of the day.
fn parts_of_the_day(instrument: &Instrument) -> Vec<Item> {
    let mut sessions: Vec<_> = instrument.sessions.iter().collect();
    sessions.retain(|(_, outer)| {
        let holds = |inner: &sufler_bars::Hours| {
            inner != *outer && outer.offset(inner.start) + inner.length() <= outer.length()
        };
        !instrument.sessions.values().any(holds)
    });
    sessions.sort_by_key(|(_, hours)| instrument.day.offset(hours.start));
    sessions
        .into_iter()
        .map(|(name, _)| Item::Session(name.clone()))
        .collect()
}

/// Gives periods as one, with the months to keep of it if they are some months of a year.
fn merged(items: &[Item]) -> Option<(Period, Vec<usize>)> {
    let mut periods: Vec<Period> = items
        .iter()
        .filter_map(|item| {
            if let Item::Period(period) = item {
                Some(*period)
            } else {
                None
            }
        })
        .collect();
    // One end that is named alone moves that end of the period before it.
    if let [first, last] = periods[..]
        && (last.start.is_none() || last.end.is_none())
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
    Some((Period::months(whole.only_year()?, 1, 12)?, months))
}

/// Gives what is left of a period without a part of it.
fn cut_out(hole: Period, items: &[Item]) -> Option<Vec<Item>> {
    let [Item::Period(period)] = items else { return None };
    let mut left = Vec::new();
    if let Some(end) = hole
        .start
        .filter(|start| period.start < Some(*start))
        .and_then(|start| start.yesterday().ok())
    {
        left.push(Period {
            end: Some(period.end.map_or(end, |own| own.min(end))),
            ..*period
        });
    }
    if let Some(start) = hole
        .end
        .filter(|end| period.end.is_none_or(|own| *end < own))
        .and_then(|end| end.tomorrow().ok())
    {
        left.push(Period {
            start: period.start.max(Some(start)),
            ..*period
        });
    }
    let left: Vec<Item> = left.into_iter().map(Item::Period).collect();
    let is_sayable = left.len() == 1 || period.only_year().is_some() && merged(&left).is_some();
    (is_sayable && !left.is_empty()).then_some(left)
}
