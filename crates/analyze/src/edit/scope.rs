//! Editing the dimensions of a query: its symbol, session, hours, dates, weekdays and events.

use sufler_bars::Grouping;

use super::{Editor, criterion::Criterion, periods};
use crate::{
    item::{Dimension, Item},
    operation::{Part, Report, Verb},
    query::Weekday,
    understanding::{Obstacle, Reason},
};

/// Each dimension with its values.
pub(super) type Selections = Vec<(Dimension, Vec<Item>)>;

const WORKING_DAYS: usize = 5;

impl Editor<'_> {
    pub(super) fn edit_scope(&mut self) -> Result<(), Obstacle> {
        self.give_months_their_year();
        self.move_one_end();
        self.edit_correlation()?;
        let months_before = self.current(Dimension::Month);
        let mut selections = Selections::new();
        for dimension in Dimension::ALL {
            selections.push((dimension, self.selection(dimension)?));
        }
        self.compared = self.choose_compared(&mut selections)?;
        self.query.items.clear();
        for (dimension, items) in selections {
            if self.compared == Some(dimension) {
                self.query.items = items.iter().map(Item::to_string).collect();
                self.query.select(dimension, &[]);
            } else if dimension != Dimension::Month || items != months_before {
                // Months that the message leaves alone may have been set just now, by a period with gaps.
                self.narrow(dimension, &items)?;
            }
        }
        self.settle_hours();
        self.settle_dates()
    }

    pub(super) fn current(&self, dimension: Dimension) -> Vec<Item> {
        if self.compared != Some(dimension) {
            return self.query.selection(dimension);
        }
        let items = self.query.items.iter();
        items.map(|item| Item::parse(item, self.context.instruments)).collect()
    }

    /// Gives a dimension's values once the message has set, added and taken away its own.
    fn selection(&mut self, dimension: Dimension) -> Result<Vec<Item>, Obstacle> {
        let set = self.request.items(dimension, &[Verb::Set]);
        let removed = self.request.items(dimension, &[Verb::Remove]);
        let mut items = self.kept(dimension, &set, &removed)?;
        for item in self.request.wanted_items(dimension) {
            if let Item::Event(event) = item {
                self.criteria.retain(|criterion| criterion.figure != event);
            }
            if !items.contains(&item) {
                items.push(item);
            }
        }
        // Hours that are added at one end of a window stretch it.
        if let [Item::Hours(old), Item::Hours(new)] = items[..]
            && (old.start == new.start || old.end == new.end)
            && set.is_empty()
            && self.compared.is_none()
            && !self.request.asks(Report::Compare)
        {
            items.remove(0);
        }
        for item in self.request.items(dimension, &[Verb::Remove, Verb::Exclude]) {
            let was_there = items.contains(&item);
            items.retain(|other| *other != item);
            let is_done = if removed.contains(&item) {
                was_there || !set.is_empty()
            } else {
                was_there && !items.is_empty()
            };
            if !is_done {
                items = self.exclude(item, items, was_there)?;
            }
        }
        Ok(items)
    }

    /// Gives the old values that stay. Setting a value replaces them all, unless it is swapped for one of them.
    fn kept(&self, dimension: Dimension, set: &[Item], removed: &[Item]) -> Result<Vec<Item>, Obstacle> {
        let mut items = self.current(dimension);
        let is_swap = items.len() > 1 && removed.iter().any(|item| items.contains(item));
        let adds_to_nothing = self.is_new && self.request.items(dimension, &[Verb::Add]).len() > 1;
        match set {
            [] if !adds_to_nothing => {}
            _ if is_swap => {}
            // One new value in a comparison may join it or replace any of its items, unless it is what to compare with.
            [rival] if self.compared == Some(dimension) && !items.contains(rival) => {
                if !self.request.asks(Report::Compare) {
                    return Err(self.request.obstacle_in(dimension, Reason::Unclear));
                }
                items.truncate(1);
            }
            _ => items.clear(),
        }
        Ok(items)
    }

    /// Gives the values that are left without one that wasn't listed, or was the only one.
    fn exclude(&mut self, item: Item, items: Vec<Item>, was_there: bool) -> Result<Vec<Item>, Obstacle> {
        let unfit = self.request.obstacle_in(item.dimension(), Reason::Unfit);
        let mut all: Vec<Item> = match &item {
            Item::Event(event) => {
                // Removing an event that is excluded lifts the exclusion.
                let was_excluded = self.tests(|criterion| criterion.figure == *event);
                self.criteria.retain(|criterion| criterion.figure != *event);
                if !was_excluded || self.request.items(Dimension::Event, &[Verb::Exclude]).contains(&item) {
                    self.criteria.push(Criterion::excluding(*event));
                }
                return Ok(items);
            }
            Item::Period(hole) => return periods::cut_out(*hole, &items).ok_or(unfit),
            Item::Hours(_) if !was_there => return Err(unfit),
            _ if !items.is_empty() => return Ok(items),
            Item::Weekday(_) => {
                let trades_weekends = self
                    .instrument()
                    .is_some_and(|instrument| instrument.exchange.is_none());
                let count = if trades_weekends {
                    Weekday::ALL.len()
                } else {
                    WORKING_DAYS
                };
                Weekday::ALL.into_iter().take(count).map(Item::Weekday).collect()
            }
            Item::Month(_) => (1..=12).map(Item::Month).collect(),
            _ if was_there => return Ok(items),
            _ => return Err(unfit),
        };
        all.retain(|other| *other != item);
        Ok(all)
    }

    fn narrow(&mut self, dimension: Dimension, items: &[Item]) -> Result<(), Obstacle> {
        if items.len() <= 1 || dimension.is_listable() {
            self.query.select(dimension, items);
            return Ok(());
        }
        let merged = periods::merged(items).filter(|_| dimension == Dimension::Period);
        let (period, months) = merged.ok_or(self.request.obstacle_in(dimension, Reason::Unfit))?;
        self.query.period = Some(period);
        self.query.filters.months = months;
        Ok(())
    }

    /// A session or hours that the message sets take the place of older ones that would contradict them.
    fn settle_hours(&mut self) -> Option<()> {
        let sets_session = !self.request.wanted_items(Dimension::Session).is_empty();
        let sets_hours = !self.request.wanted_items(Dimension::Hours).is_empty();
        let instrument = self.instrument()?;
        let filters = &mut self.query.filters;
        let session = instrument.sessions.get(filters.session.as_ref()?)?;
        let hours = filters.time?;
        if *session == hours || sets_session && !sets_hours {
            filters.time = None;
        } else if !session.contains(hours) && !sets_session {
            filters.session = None;
        }
        Some(())
    }

    fn settle_dates(&mut self) -> Result<(), Obstacle> {
        let sets_period = !self.request.wanted_items(Dimension::Period).is_empty();
        let sets_months = !self.request.wanted_items(Dimension::Month).is_empty();
        let is_short = self
            .query
            .period
            .is_some_and(|period| period.only_year().is_some() && !period.is_whole_year());
        // A month that stood for the dates gives way to the last days, and to the months of a period side by side.
        let stood_for_dates = self.context.previous.is_some_and(|old| old.period.is_none());
        let outgrows_month = self.request.says(|part| matches!(part, Part::LastDays(_)))
            || sets_period && self.query.filters.months.len() == 1 && self.request.has(&Part::Group(Grouping::Month));
        if !sets_months && (sets_period && is_short || stood_for_dates && outgrows_month) {
            self.query.filters.months.clear();
        }
        if sets_period {
            self.query.last_days = None;
        }
        let timezone = self.instrument().and_then(|instrument| instrument.timezone.as_deref());
        for operation in &self.request.0 {
            match operation.part {
                Part::LastDays(count) if !sets_period && operation.verb == Verb::Set => {
                    self.query.last_days = Some(count)
                }
                Part::LastDays(_) => return Err(operation.obstacle(Reason::Unfit)),
                Part::Timezone(zone) if timezone != Some(zone) => return Err(operation.obstacle(Reason::Inexpressible)),
                _ => {}
            }
        }
        if self.query.last_days.is_some() {
            self.query.period = None;
        }
        Ok(())
    }
}
