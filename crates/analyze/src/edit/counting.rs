//! Deciding whether the days that meet a query's conditions are chosen, or counted among others in a share or a streak.

use sufler_bars::{Measure, Side, Stat, Unit};

use super::{Editor, criterion::Criterion};
use crate::{
    operation::{Operation, Part, Report, Verb},
    query::What,
    understanding::{Obstacle, Reason},
};

/// A count of days by these figures alone is a list of them. Any other count is a share, which also gives the count.
const LISTED_FIGURES: [&str; 4] = ["range", "change_pct", "gap_pct", "volume"];

impl Editor<'_> {
    /// `names_measures` says that the message has asked for other measures than the query had.
    pub(super) fn edit_counting(&mut self, names_measures: bool) -> Result<(), Obstacle> {
        let stat = self.counting_stat(names_measures);
        // A gap's fill speaks of gaps already, and their side or size only narrows them.
        if self.tests(|criterion| criterion.figure.is("gap_fill")) {
            let narrows = |gap: &Criterion| gap.side.is_some_and(|side| side != Side::Both) || !gap.bounds.is_empty();
            self.criteria
                .retain(|criterion| !criterion.figure.is("gap") || narrows(criterion));
            for criterion in &mut self.criteria {
                criterion.is_counted &= !criterion.figure.is("gap");
            }
        }
        match stat {
            Some(stat) => self.count(stat, names_measures),
            None => {
                self.stop_counting(names_measures);
                Ok(())
            }
        }
    }

    /// The first rule that holds decides.
    fn counting_stat(&self, names_measures: bool) -> Option<Stat> {
        let request = &self.request;
        let old = self
            .query
            .measures
            .iter()
            .map(|measure| measure.stat)
            .find(|stat| stat.counts());
        let is_marked = request.marks_an_outcome();
        let is_own_pattern = |operation: &Operation<'_>| {
            operation.tested().is_some_and(|figure| figure.is_flag())
                && !operation.is_previous
                && operation.verb != Verb::Remove
        };
        let names_pattern = request.0.iter().any(is_own_pattern);
        let is_listed = |criterion: &Criterion| {
            criterion.is_event() || LISTED_FIGURES.contains(&criterion.figure.name) && !criterion.is_previous()
        };
        let counts_unlisted = !self.criteria.iter().all(is_listed) && self.tests(Criterion::is_of_own_prices);
        let is_plain_list =
            self.lists_days() && self.order.is_none() && !request.says(|part| part.is_show() || part.is_sort());
        let ranks_groups = request.ranks() && !self.query.groupings().is_empty();
        let rules = [
            (request.asks(Report::Streak), Some(Stat::Streak)),
            (request.asks(Report::Share), Some(Stat::Share)),
            // "And in percent?" follows a count.
            (
                is_plain_list && request.has(&Part::Unit(Unit::Percent)),
                Some(Stat::Share),
            ),
            (
                request.asks(Report::Count),
                (old.is_some() || counts_unlisted).then_some(Stat::Share),
            ),
            (request.asks(Report::Days) && !ranks_groups, None),
            (names_measures && !self.measures.is_empty() && !is_marked, None),
            // A pattern that is named alone asks how often it comes: "ORB in March".
            (
                names_pattern && (self.is_new || is_marked) && !request.ranks(),
                old.or(Some(Stat::Share)),
            ),
            (is_marked && !self.lists_days(), old.or(Some(Stat::Share))),
            (request.asks(Report::Stats) && !names_pattern, None),
        ];
        rules
            .into_iter()
            .find(|(holds, _)| *holds)
            .map_or(old, |(_, stat)| stat)
    }

    /// With no outcome marked, it is the patterns, or else all that the day's own prices must meet.
    fn count(&mut self, stat: Stat, names_measures: bool) -> Result<(), Obstacle> {
        if !self.tests(|criterion| criterion.is_counted) {
            let is_pattern = |criterion: &Criterion| criterion.is_of_own_prices() && criterion.figure.is_flag();
            let has_pattern = self.tests(is_pattern);
            for criterion in &mut self.criteria {
                criterion.is_counted = is_pattern(criterion) || !has_pattern && criterion.is_of_own_prices();
            }
        }
        if !self.tests(|criterion| criterion.is_counted) {
            return Err(self
                .request
                .obstacle(Reason::Unclear, |part| matches!(part, Part::Report(_))));
        }
        self.measures.retain(|measure| names_measures && !measure.stat.counts());
        self.measures.insert(0, Measure::new(stat));
        self.query.what = What::Statistics;
        Ok(())
    }

    /// What was counted now chooses the days, if the message lists them or points at them. But after a share of the days
    /// that follow a fall, their mean change is that of them all, and a drawdown needs every day.
    fn stop_counting(&mut self, names_measures: bool) {
        self.measures.retain(|measure| !measure.stat.counts());
        let needs_every_day = [Stat::Drawdown, Stat::Correlation, Stat::Atr]
            .iter()
            .any(|stat| self.measure(*stat).is_some());
        let points_at_them = self.context.points_at_days() || self.tests(|own| own.is_counted && own.is_fresh);
        if names_measures && (needs_every_day || !points_at_them || self.tests(Criterion::is_previous)) {
            self.criteria.retain(|criterion| !criterion.is_counted);
        }
        for criterion in &mut self.criteria {
            criterion.is_counted = false;
        }
    }
}
