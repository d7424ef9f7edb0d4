//! Deciding whether a query's rows are single days or groups of them.

use sufler_bars::{Figure, Grouping, Measure, Stat, Unit};

use super::{Editor, criterion::Criterion};
use crate::{
    item::Dimension,
    operation::{Part, Report, Slot},
    query::{Period, What, figure_of},
};

const WEEKDAYS: f64 = 5.0;

impl Editor<'_> {
    pub(super) fn choose_rows(&mut self) {
        if self.wants_days() {
            self.query.what = What::Days;
            self.query.group_by = None;
            self.measures.retain(|measure| measure.field.is_some());
        } else {
            self.give_groups_a_measure();
            self.query.what = What::Statistics;
        }
    }

    /// The first rule that holds decides, and with none the rows stay what they were.
    fn wants_days(&self) -> bool {
        let request = &self.request;
        let query = &self.query;
        let names_stat = request.says(Part::is_stat);
        let names_days = request.asks(Report::Count) || request.asks(Report::Days);
        let is_ungrouped = query.group_by.is_none();
        let is_one_day = query.period.is_some_and(Period::is_one_day) || query.last_days == Some(1);
        let was_one_day = self
            .context
            .previous
            .and_then(|query| query.period)
            .is_some_and(Period::is_one_day);
        let has_measures = !self.measures.is_empty();
        let only_tests =
            self.is_new && !has_measures && !request.asks(Report::Stats) && self.tests(Criterion::is_of_own_prices);
        let are_ends = self
            .measures
            .iter()
            .all(|measure| matches!(measure.stat, Stat::First | Stat::Last));
        let rules = [
            (
                self.has_summary() || self.names_grouping() || self.compared.is_some(),
                false,
            ),
            (names_days && self.ranks_weekdays(), false),
            // "The mean range of those days" is one figure.
            (names_days, !names_stat || request.ranks()),
            (is_one_day && is_ungrouped && has_measures && !names_stat, true),
            // "Closes by day" and "the last five closes" are lists.
            (
                self.shows_prices() && (query.groupings() == [Grouping::Day] || query.last_days.is_some() && are_ends),
                true,
            ),
            (
                is_ungrouped && (request.ranks() || !request.numbers(Slot::Top).is_empty() || only_tests),
                true,
            ),
            (
                names_stat || request.asks(Report::Stats) || request.asks(Report::Next),
                false,
            ),
            (self.shows_a_figure() && !is_one_day, false),
            // One day's range, asked again for a month, is the month's mean.
            (
                was_one_day && !is_one_day && has_measures && !self.shows_prices(),
                false,
            ),
        ];
        let decided = rules.into_iter().find(|(holds, _)| *holds);
        decided.map_or(self.lists_days(), |(_, wants_days)| wants_days)
    }

    /// Groups that were a list of days count them, or go on with what they were ranked by. Seasonality is of change.
    fn give_groups_a_measure(&mut self) {
        let request = &self.request;
        let was_list = self.lists_days() && !request.asks(Report::Stats);
        let names_figure = request.says(Part::is_stat) || self.shows_a_figure();
        let regroups_a_list = was_list && self.order.is_none() && self.names_grouping() && !names_figure;
        if (request.asks(Report::Count) || regroups_a_list)
            && !self.has_summary()
            && !request.asks(Report::Distribution)
        {
            self.measures = vec![Measure::new(Stat::Count)];
        }
        let is_seasonal = self.is_new && self.query.groupings() == [Grouping::MonthOfYear];
        let sorted_by = self.order.and_then(|(key, _)| figure_of(key?)).filter(|_| was_list);
        let figure = sorted_by.or(is_seasonal.then(|| Figure::built_in("change_pct")));
        if self.measures.is_empty() {
            self.measures
                .extend(figure.map(|figure| Measure::of(Stat::Mean, figure)));
        }
    }

    /// Tells whether a measure is one that no single day has.
    fn has_summary(&self) -> bool {
        self.measures
            .iter()
            .any(|measure| measure.stat.needs_days_in_order() || measure.stat == Stat::Share)
    }

    fn names_grouping(&self) -> bool {
        let is_coarse = |part: &Part| matches!(part, Part::Group(grouping) if *grouping != Grouping::Day);
        self.request.says(is_coarse) || self.request.asks(Report::Distribution)
    }

    fn shows_prices(&self) -> bool {
        let is_price = |measure: &Measure| measure.field.is_some_and(|figure| figure.unit == Unit::Price);
        !self.measures.is_empty() && self.measures.iter().all(is_price)
    }

    /// Tells whether the message asks for a figure, and not for sorting by one.
    fn shows_a_figure(&self) -> bool {
        self.request.says(Part::is_show) && !self.request.ranks() && self.order.is_none() && !self.shows_prices()
    }

    /// «Какой день?» after weekdays asks which of them.
    fn ranks_weekdays(&self) -> bool {
        let has_weekdays = self.query.groupings() == [Grouping::Weekday] || self.compared == Some(Dimension::Weekday);
        let fits_a_week = self.request.numbers(Slot::Top).iter().all(|count| *count < WEEKDAYS);
        self.request.ranks() && !self.is_new && has_weekdays && fits_a_week
    }
}
