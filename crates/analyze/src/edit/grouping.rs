//! Editing what a query's rows are grouped by. The hour of the day's high or low is a grouping of its own kind.

use sufler_bars::{Grouping, Side, Unit};

use super::Editor;
use crate::{
    item::Dimension,
    operation::{Part, Report, Verb},
    query::{GroupBy, What},
    understanding::{Obstacle, Reason},
};

const MAX_GROUPINGS: usize = 2;

impl Editor<'_> {
    pub(super) fn edit_grouping(&mut self) -> Result<(), Obstacle> {
        if self.request.find(Part::is_group).is_some() {
            let groupings = self.groupings();
            if groupings.len() > MAX_GROUPINGS {
                return Err(self.request.obstacle(Reason::Unfit, Part::is_group));
            }
            // One weekday that was chosen earlier would leave one row.
            let names_weekday = self.request.says(|part| part.dimension() == Some(Dimension::Weekday));
            if groupings == [Grouping::Weekday] && self.query.filters.weekdays.len() == 1 && !names_weekday {
                self.query.filters.weekdays.clear();
            }
            self.query.group_by = (!groupings.is_empty()).then_some(GroupBy::Keys(groupings));
        } else if self.request.asks(Report::Distribution) {
            self.query.group_by = Some(GroupBy::Steps);
        } else if self
            .request
            .says(|part| matches!(part, Part::Stat(_) | Part::Report(_)))
        {
            self.query.group_by.take_if(|group_by| *group_by == GroupBy::Steps);
        }
        Ok(())
    }

    fn groupings(&self) -> Vec<Grouping> {
        let old = self.query.groupings();
        let ranks = self.request.ranks();
        let mut said = Vec::new();
        for operation in &self.request.0 {
            if let Part::Group(grouping) = operation.part {
                said.push((operation.verb, grouping));
            }
        }
        let is_swap = old.len() > 1 && said.iter().any(|(verb, _)| *verb == Verb::Remove);
        // Asking which month wins, after their seasonality or after months by weekday, keeps those rows.
        let ranks_old_rows = |grouping: &Grouping| {
            ranks
                && (old.len() > 1 && old.contains(grouping)
                    || *grouping == Grouping::Month && old == [Grouping::MonthOfYear])
        };
        let replaces = said
            .iter()
            .any(|(verb, grouping)| *verb == Verb::Set && !ranks_old_rows(grouping));
        let mut groupings = if replaces && !is_swap { Vec::new() } else { old.to_vec() };
        for (verb, grouping) in said {
            groupings.retain(|own| *own != grouping);
            if matches!(verb, Verb::Set | Verb::Add) {
                groupings.push(grouping);
            }
        }
        // Seasonality is by month of the year, unless it is said to be by something else.
        if groupings.contains(&Grouping::MonthOfYear) && groupings.contains(&Grouping::Month) {
            groupings.retain(|own| *own != Grouping::Month);
        } else if groupings.len() > 1 && replaces {
            groupings.retain(|own| *own != Grouping::MonthOfYear);
        }
        groupings
    }

    /// Reads "when does the high come", and "and the low?" after it. It tells whether that is the subject.
    pub(super) fn edit_extreme_time(&mut self) -> Result<bool, Obstacle> {
        let request = &self.request;
        let shown = request.wanted().filter(|operation| operation.shown().is_some());
        let mut sides: Vec<Side> = shown.filter_map(|operation| operation.term()?.side).collect();
        sides.dedup();
        let names_other_subject = request.wanted().any(|operation| match operation.part {
            Part::Report(report) => !matches!(
                report,
                Report::Time | Report::Share | Report::Distribution | Report::Compare
            ),
            _ => operation.shown().is_some_and(|figure| figure.unit != Unit::Price),
        });
        let is_by_hour = request.has(&Part::Group(Grouping::Hour));
        let is_asked = !sides.is_empty() && (request.asks(Report::Time) || is_by_hour);
        let goes_on = self.query.what.is_event_time() && !names_other_subject;
        if !is_asked && !goes_on {
            if self.query.what.is_event_time() {
                self.query.what = What::Statistics;
            }
            // "When is volume highest" is by hour.
            if request.asks(Report::Time) {
                self.query.group_by.get_or_insert(GroupBy::Keys(vec![Grouping::Hour]));
            }
            return Ok(false);
        }
        self.query.what = match sides[..] {
            [] => self.query.what,
            [Side::Up] => What::EventTimeHigh,
            [_] => What::EventTimeLow,
            _ => return Err(request.obstacle(Reason::Unclear, Part::is_show)),
        };
        if is_by_hour || !request.says(Part::is_group) {
            self.query.group_by = None;
        }
        self.measures.clear();
        self.criteria.retain(|criterion| !criterion.is_counted);
        Ok(true)
    }
}
