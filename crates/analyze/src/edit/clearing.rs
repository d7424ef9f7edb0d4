//! Taking a part of the query away by its kind: "for all time", "drop the session filter".

use super::Editor;
use crate::{
    item::Dimension,
    operation::{Clearing, Operation, Part, Verb},
    query::{Period, WHOLE_DAY},
};

impl Editor<'_> {
    pub(super) fn clear(&mut self) {
        let mut removed = self.request.0.iter().filter(|operation| operation.verb == Verb::Remove);
        let removes_one = removed.any(|operation| matches!(operation.part, Part::Test(_) | Part::Item(_)));
        for operation in self.request.clone().0 {
            let Part::Clear(clearing) = operation.part else {
                continue;
            };
            // In "drop Fridays, I want all the days", both halves say one thing: no weekday is chosen any more.
            let is_broad = matches!(
                clearing,
                Clearing::Conditions | Clearing::Days | Clearing::Event | Clearing::Filters
            );
            let is_explained = self.clear_what_is_removed(clearing) || is_broad && removes_one;
            if !is_explained {
                self.clear_one(clearing);
            }
        }
    }

    /// Clears those of a clearing's filters of which the message also removes a value. It tells whether there are any.
    fn clear_what_is_removed(&mut self, clearing: Clearing) -> bool {
        let mut has_cleared = false;
        for dimension in self.dimensions_of(clearing) {
            let is_chosen = !self.query.selection(*dimension).is_empty();
            if is_chosen && !self.request.items(*dimension, &[Verb::Remove]).is_empty() {
                self.query.select(*dimension, &[]);
                let is_removal = |operation: &Operation<'_>| {
                    operation.verb == Verb::Remove && operation.part.dimension() == Some(*dimension)
                };
                self.request.0.retain(|operation| !is_removal(operation));
                has_cleared = true;
            }
        }
        has_cleared
    }

    fn clear_one(&mut self, clearing: Clearing) {
        let before = self.query.clone();
        for dimension in self.dimensions_of(clearing) {
            self.query.select(*dimension, &[]);
        }
        let had_no_filter = self.query == before;
        let had_default_session = self.context.previous.is_some_and(|query| query.has_default_session);
        match clearing {
            Clearing::Period => self.query.last_days = None,
            // The report's own session would only come back.
            Clearing::Session | Clearing::Hours if had_default_session => {
                self.query.filters.session = Some(WHOLE_DAY.to_owned())
            }
            Clearing::Month if had_no_filter => {
                let year = self.query.period.and_then(Period::only_year);
                self.query.period = year.and_then(Period::year).or(self.query.period);
            }
            Clearing::Event => self.criteria.retain(|criterion| !criterion.is_event()),
            Clearing::Conditions | Clearing::Filters => self.criteria.retain(|criterion| criterion.is_counted),
            Clearing::Days if had_no_filter && self.query.top_n.is_none() => {
                self.criteria.retain(|criterion| criterion.is_counted)
            }
            Clearing::Group => self.query.group_by = None,
            _ => {}
        }
        // With no such filter, "all the hours" asks for the rows beyond the top.
        let names_rows = matches!(
            clearing,
            Clearing::Days | Clearing::Weekday | Clearing::Hours | Clearing::Month
        );
        if names_rows && had_no_filter || matches!(clearing, Clearing::Top | Clearing::Sort | Clearing::Group) {
            self.query.top_n = None;
            self.order = None;
        }
    }

    /// People call a session "the hours", and hours "the session".
    fn dimensions_of(&self, clearing: Clearing) -> &'static [Dimension] {
        use Dimension::{Event, Hours, Month, Period, Session, Weekday};
        let filters = &self.query.filters;
        match clearing {
            Clearing::Period => &[Period],
            Clearing::Session if filters.session.is_none() => &[Hours],
            Clearing::Session => &[Session],
            Clearing::Hours if filters.time.is_none() => &[Session],
            Clearing::Hours => &[Hours],
            Clearing::Weekday => &[Weekday],
            Clearing::Month => &[Month],
            Clearing::Event => &[Event],
            Clearing::Days => &[Weekday, Event],
            Clearing::Filters => &[Session, Hours, Month, Weekday, Event],
            Clearing::Conditions | Clearing::Top | Clearing::Sort | Clearing::Group => &[],
        }
    }
}
