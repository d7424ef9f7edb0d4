//! Choosing what is set side by side: the items of a comparison, or the two symbols of a correlation.

use sufler_bars::{Grouping, Instrument, Stat};

use super::{Editor, periods, scope::Selections};
use crate::{
    item::{Dimension, Item},
    operation::{Part, Report},
    understanding::{Obstacle, Reason},
};

impl Editor<'_> {
    /// Says which dimension's values are compared. A rival that the message leaves unsaid is added to them.
    pub(super) fn choose_compared(&self, selections: &mut Selections) -> Result<Option<Dimension>, Obstacle> {
        let request = &self.request;
        let mut several = Vec::new();
        // Two sessions or two symbols can only be compared, where two weekdays can also be a filter.
        let mut forced = None;
        for (dimension, items) in selections.iter().filter(|(_, items)| items.len() > 1) {
            several.push(*dimension);
            let can_merge =
                dimension.is_listable() || *dimension == Dimension::Period && periods::merged(items).is_some();
            forced = forced.or((!can_merge).then_some(*dimension));
        }
        let is_dropped = request
            .unwanted()
            .any(|operation| operation.part == Part::Report(Report::Compare));
        let kept = self
            .compared
            .filter(|compared| several.contains(compared) && !is_dropped);
        let lists_sessions = request.has(&Part::EachSession) && !several.contains(&Dimension::Session);
        if !lists_sessions && !request.asks(Report::Compare) {
            return Ok(kept.or(forced));
        }

        let names_several = |dimension: &Dimension| request.wanted_items(*dimension).len() > 1;
        let named = forced
            .filter(names_several)
            .or(request.dimensions().into_iter().find(names_several));
        let extended = request
            .dimensions()
            .into_iter()
            .find(|dimension| several.contains(dimension));
        let rivals = if lists_sessions {
            self.instrument().map(parts_of_the_day)
        } else if let Some(dimension) = named.or(kept).or(extended) {
            return Ok(Some(dimension));
        } else {
            self.unsaid_rivals()
        };
        if let Some(rivals) = rivals {
            let dimension = rivals.first().map(Item::dimension);
            for (_, items) in selections.iter_mut().filter(|(own, _)| Some(*own) == dimension) {
                items.clone_from(&rivals);
            }
            return Ok(dimension);
        }
        let figures = request
            .0
            .iter()
            .filter(|operation| matches!(operation.part, Part::Show(_) | Part::Stat(_)));
        // "Compare the months" is a grouping, and "compare the mean and the median" is two measures.
        if request.says(Part::is_group) || figures.count() > 1 {
            return Ok(None);
        }
        let unclear = request.obstacle(Reason::Unclear, |part| *part == Part::Report(Report::Compare));
        several.first().copied().map(Some).ok_or(unclear)
    }

    /// Gives the rivals of a message that names one of them, or none.
    fn unsaid_rivals(&self) -> Option<Vec<Item>> {
        let named = self.request.dimensions();
        // "Compare with ES" sets it against the query's own, and an event is set against the other days.
        for dimension in &named {
            let said = self.request.wanted_items(*dimension);
            let mut rivals = self.current(*dimension);
            rivals.retain(|item| !self.is_new && !said.contains(item));
            let others = (*dimension == Dimension::Event && rivals.is_empty()).then_some(Item::OtherDays);
            rivals.extend(said.into_iter().chain(others));
            if rivals.len() > 1 {
                return Some(rivals);
            }
        }
        if !named.is_empty() {
            return None;
        }
        // "Compare the two" follows a query that changed one value of the one before it.
        for dimension in Dimension::ALL {
            let earlier = self.context.earlier.map(|query| query.selection(dimension));
            if let (Some([first]), [second]) = (earlier.as_deref(), &self.current(dimension)[..])
                && first != second
            {
                return Some(vec![first.clone(), second.clone()]);
            }
        }
        Some(vec![Item::Event(self.query.filters.event?), Item::OtherDays])
    }

    /// In "which year was calmer, 2020 or 2022", the years are the rows already.
    pub(super) fn drop_grouping_by_rivals(&mut self) {
        let &[grouping] = self.query.groupings() else { return };
        let is_one_row = |item: &String| match Item::parse(item, &[]) {
            Item::Period(period) => period.enclosing(grouping.name()).is_some(),
            Item::Weekday(_) => grouping == Grouping::Weekday,
            Item::Month(_) => grouping == Grouping::MonthOfYear,
            _ => false,
        };
        if self.compared.is_some() && self.query.items.iter().all(is_one_row) {
            self.query.group_by = None;
        }
    }

    /// A symbol that a correlation leaves unsaid is the query's own, or the only other one that is loaded.
    pub(super) fn edit_correlation(&mut self) -> Result<(), Obstacle> {
        let goes_on = self.query.has_stat(Stat::Correlation) && !self.request.names_subject();
        if !self.request.asks(Report::Correlation) && !goes_on {
            return Ok(());
        }
        let mut known = self.current(Dimension::Symbol);
        known.extend(self.query.correlated_with.clone().map(Item::Symbol));
        if self.context.loaded_symbols.len() == 2 {
            known.extend(self.context.loaded_symbols.iter().cloned().map(Item::Symbol));
        }
        let mut symbols = self.request.wanted_items(Dimension::Symbol);
        for (place, symbol) in known.into_iter().enumerate() {
            if symbols.len() < 2 && !symbols.contains(&symbol) {
                symbols.insert(place.min(symbols.len()), symbol);
            }
        }
        let [Item::Symbol(own), Item::Symbol(other)] = &symbols[..] else {
            return Err(self.request.obstacle_in(Dimension::Symbol, Reason::Unclear));
        };
        self.query.symbol = Some(own.clone());
        self.query.correlated_with = Some(other.clone());
        self.compared.take_if(|compared| *compared == Dimension::Symbol);
        self.request.consume(|part| part.dimension() == Some(Dimension::Symbol));
        Ok(())
    }
}

/// Gives the sessions that hold no other, in the order of the day.
fn parts_of_the_day(instrument: &Instrument) -> Vec<Item> {
    let all = &instrument.sessions;
    let mut sessions: Vec<_> = all.iter().collect();
    sessions.retain(|(_, outer)| all.values().all(|inner| inner == *outer || !outer.contains(*inner)));
    sessions.sort_by_key(|(_, hours)| instrument.day.offset(hours.start));
    sessions
        .into_iter()
        .map(|(name, _)| Item::Session(name.clone()))
        .collect()
}
