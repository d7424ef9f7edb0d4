//! Putting the conditions that a message says into the query, in the place of those that they change.

use super::{Editor, criterion::Criterion, said::Said};
use crate::{
    item::Item,
    operation::{Part, Report, Slot, Verb},
    understanding::{Obstacle, Reason},
};

impl Editor<'_> {
    pub(super) fn edit_criteria(&mut self) -> Result<(), Obstacle> {
        let mut said = self.gather_conditions()?;
        self.drop_one_bound();
        self.move_to_the_day_before(&mut said)?;
        for one in &said {
            self.merge(one)?;
        }
        if let Some(days) = self.request.numbers(Slot::Run).first() {
            let unfit = self.request.obstacle(Reason::Unfit, |part| part.is_number(Slot::Run));
            let earlier = self.criteria.iter_mut().rfind(|criterion| criterion.is_previous());
            earlier.ok_or(unfit)?.days_before = (*days as u16).max(1);
        }
        Ok(())
    }

    /// Reads "drop the upper bound".
    fn drop_one_bound(&mut self) {
        for edge in self.request.unwanted().filter(|edge| edge.part.is_edge()) {
            let keeps_lower = edge.part == Part::End;
            for criterion in self.criteria.iter_mut().filter(|criterion| criterion.bounds.len() > 1) {
                criterion.bounds.retain(|(op, _)| op.is_lower_bound() == keeps_lower);
            }
        }
    }

    /// In "and the day after them?", the days that were chosen or counted become the day before.
    fn move_to_the_day_before(&mut self, said: &mut [Said<'_>]) -> Result<(), Obstacle> {
        let has_day_before = self.tests(Criterion::is_previous) || said.iter().any(|said| said.criterion.is_previous());
        let names_the_date = self
            .request
            .says(|part| matches!(part, Part::Item(Item::Period(day)) if day.is_one_day()));
        // In "the day after an inside day", the days that were chosen are only named again.
        for said in said.iter().filter(|said| said.criterion.is_previous()) {
            let is_next = self.request.asks(Report::Next);
            self.criteria
                .retain(|old| !is_next || old.is_counted || old.is_previous() || !old.is_akin(&said.criterion));
        }
        if !self.request.asks(Report::Next) || has_day_before || names_the_date && said.is_empty() {
            return Ok(());
        }
        self.criteria
            .extend(self.query.filters.event.take().map(Criterion::new));
        let mut moved: Vec<&mut Criterion> = self.criteria.iter_mut().collect();
        if self.is_new {
            moved.extend(
                said.iter_mut()
                    .map(|said| &mut said.criterion)
                    .filter(|criterion| !criterion.is_counted),
            );
        }
        // The top days are chosen by no condition.
        if moved.is_empty() || self.query.top_n.is_some() {
            return Err(self
                .request
                .obstacle(Reason::Unfit, |part| *part == Part::Report(Report::Next)));
        }
        for criterion in moved {
            criterion.days_before = 1;
            criterion.is_counted = false;
        }
        Ok(())
    }

    fn merge(&mut self, said: &Said<'_>) -> Result<(), Obstacle> {
        let kin = self.find_kin(said)?;
        // In "how many didn't fill?", what is taken away is what to count.
        let counts = self.request.asks(Report::Count) || self.request.asks(Report::Share);
        if said.head.verb == Verb::Remove && !counts {
            if let Some(place) = kin {
                self.criteria.remove(place);
                return Ok(());
            }
            if !said.criterion.figure.is_flag() && said.criterion.side.is_none() && !said.has_bounds() {
                return Err(said.head.obstacle(Reason::Unclear));
            }
        }
        let is_about_gaps = self.implied_figure().is_some_and(|figure| figure.is("gap")) && !self.lists_days()
            || self.request.tests(|figure| figure.is("gap_fill"));
        let mut criterion = said.complete(kin.map(|place| &self.criteria[place]), is_about_gaps)?;
        criterion.is_fresh = true;
        match kin {
            Some(place) => self.criteria[place] = criterion,
            None if said.head.verb == Verb::Add => self.criteria.push(criterion),
            None => self.replace_rivals(criterion, said.head.term().map_or(&[], |term| &term.rivals)),
        }
        Ok(())
    }

    /// A new outcome, a new day before and a rival pattern each take the place and the role of the old.
    fn replace_rivals(&mut self, mut new: Criterion, rivals: &[String]) {
        self.criteria.retain(|old| {
            let has_same_role = old.is_counted && new.is_counted || old.is_previous() && new.is_previous();
            let is_replaced = !old.is_fresh && (has_same_role || rivals.contains(&old.figure.family));
            if is_replaced {
                new.is_counted |= old.is_counted;
                new.days_before = new.days_before.max(old.days_before.min(1));
            }
            !is_replaced
        });
        self.criteria.push(new);
    }

    /// Finds the query's condition that a message speaks of. Two that fit equally are a question.
    fn find_kin(&self, said: &Said<'_>) -> Result<Option<usize>, Obstacle> {
        let new = &said.criterion;
        let mut fits = Vec::new();
        for (place, old) in self.criteria.iter().enumerate() {
            let has_other_role = new.is_previous() && !old.is_previous() || new.is_counted && old.is_previous();
            if old.is_akin(new) && !has_other_role && !old.is_fresh {
                let likenesses = [
                    new.side.is_some() && old.side == new.side,
                    old.bounds.is_empty() == said.thresholds.is_empty(),
                    new.is_counted && old.is_counted,
                ];
                fits.push((likenesses.iter().filter(|holds| **holds).count(), place));
            }
        }
        fits.sort_unstable();
        match fits[..] {
            [.., (second, _), (best, _)] if second == best => Err(said.head.obstacle(Reason::Unclear)),
            _ => Ok(fits.last().map(|(_, place)| *place)),
        }
    }
}
