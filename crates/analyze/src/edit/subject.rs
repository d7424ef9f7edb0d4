//! Editing what a query computes, and over which rows.

use sufler_bars::{Figure, Grouping, Measure, Side, Stat, Unit};

use super::{Editor, criterion::Criterion};
use crate::{
    operation::{Operation, Part, Report, Slot, Verb},
    query::{GroupBy, What},
    understanding::{Obstacle, Reason},
};

/// A count of days by these figures alone is a list of them. Any other count is a share, which also gives the count.
const LISTED_FIGURES: [&str; 4] = ["range", "change_pct", "gap_pct", "volume"];
const QUARTILE: f64 = 25.0;

impl Editor<'_> {
    pub(super) fn edit_subject(&mut self) -> Result<(), Obstacle> {
        self.edit_grouping()?;
        let before = self.measures.clone();
        if !self.edit_extreme_time()? {
            self.edit_measures()?;
            self.edit_counting(self.measures != before)?;
            self.choose_rows();
        }
        self.restyle_figures();
        for length in self.numbers(Slot::Length) {
            if self
                .criteria
                .iter()
                .any(|criterion| criterion.figure.needs_opening_range())
            {
                self.query.opening_minutes = Some(length as u16);
            } else if self.measures.iter().all(|measure| measure.stat != Stat::Atr) {
                return Err(self.obstacle_at(|part| matches!(part, Part::Number(Slot::Length, _)), Reason::Unclear));
            }
        }
        Ok(())
    }

    pub(super) fn obstacle_at(&self, test: impl Fn(&Part) -> bool, reason: Reason) -> Obstacle {
        Obstacle::new(reason, self.find(test).map_or("", |operation| operation.words))
    }

    fn edit_grouping(&mut self) -> Result<(), Obstacle> {
        let mut groupings = self.query.groupings().to_vec();
        let mut has_set = false;
        let is_swap = self
            .operations
            .iter()
            .any(|operation| matches!(operation.part, Part::Group(_)) && operation.takes_away());
        for operation in &self.operations {
            let Part::Group(grouping) = operation.part else {
                continue;
            };
            let ranks_old_rows = self.ranks() && groupings.len() > 1 && groupings.contains(&grouping);
            if operation.verb == Verb::Set && !has_set && !(is_swap && groupings.len() > 1) && !ranks_old_rows {
                // A ranking of months that follows their seasonality is still of the months of the year.
                groupings.retain(|old| *old == Grouping::MonthOfYear && grouping == Grouping::Month && self.ranks());
                has_set = true;
            }
            groupings.retain(|old| *old != grouping);
            groupings.extend((!operation.takes_away()).then_some(grouping));
            // Seasonality is by month of the year, unless it is said to be by something else.
            if groupings.len() > 1 && groupings.contains(&Grouping::MonthOfYear) {
                let is_by_month = groupings.contains(&Grouping::Month);
                groupings.retain(|own| {
                    *own != if is_by_month {
                        Grouping::Month
                    } else {
                        Grouping::MonthOfYear
                    }
                });
            }
            if groupings.len() > 2 {
                return Err(operation.obstacle(Reason::Inexpressible));
            }
            self.query.group_by = Some(GroupBy::Keys(groupings.clone())).filter(|_| !groupings.is_empty());
        }
        if self.asks(Report::Distribution) && !has_set {
            self.query.group_by = Some(GroupBy::Steps);
        } else if self.query.group_by == Some(GroupBy::Steps)
            && self
                .find(|part| matches!(part, Part::Stat(_) | Part::Report(_)))
                .is_some()
        {
            self.query.group_by = None;
        }
        Ok(())
    }

    /// Reads "when does the high come", and "and the low?" after it. It tells whether that is the subject.
    fn edit_extreme_time(&mut self) -> Result<bool, Obstacle> {
        let mut sides = Vec::new();
        let mut names_other_subject = false;
        for operation in self.operations.iter().filter(|operation| !operation.takes_away()) {
            match operation.part {
                Part::Show(term) if term.side.is_some() => sides.extend(term.side),
                Part::Show(term) => names_other_subject |= term.figure.is_some_and(|figure| figure.unit != Unit::Price),
                Part::Report(report) => {
                    names_other_subject |= !matches!(
                        report,
                        Report::Time | Report::Share | Report::Distribution | Report::Compare
                    )
                }
                _ => {}
            }
        }
        sides.dedup();
        let is_by_hour = self.find(|part| *part == Part::Group(Grouping::Hour)).is_some();
        let is_asked = (self.asks(Report::Time) || is_by_hour) && !sides.is_empty();
        if !is_asked && (!self.query.what.is_event_time() || names_other_subject) {
            if self.query.what.is_event_time() {
                self.query.what = What::Statistics;
            }
            if self.asks(Report::Time) && self.query.group_by.is_none() {
                self.query.group_by = Some(GroupBy::Keys(vec![Grouping::Hour]));
            }
            return Ok(false);
        }
        self.query.what = match sides[..] {
            [] => self.query.what,
            [Side::Up] => What::EventTimeHigh,
            [_] => What::EventTimeLow,
            _ => return Err(self.obstacle_at(|part| matches!(part, Part::Show(_)), Reason::Unclear)),
        };
        if is_by_hour || self.find(|part| matches!(part, Part::Group(_))).is_none() {
            self.query.group_by = None;
        }
        self.measures.clear();
        self.criteria.retain(|criterion| !criterion.is_counted);
        Ok(true)
    }

    fn edit_measures(&mut self) -> Result<(), Obstacle> {
        let is_sort_key = self.find(|part| matches!(part, Part::Sort(_))).is_some() && !self.is_new;
        let mut shows: Vec<&Operation<'_>> = self
            .operations
            .iter()
            .filter(|operation| matches!(operation.part, Part::Show(_)))
            .collect();
        // "The price" adds nothing beside another figure: «изменение цены», «цена открытия».
        if shows.len() > 1 {
            let price = crate::semantics::term("show", "price").map(Part::Show);
            shows.retain(|show| Some(&show.part) != price.as_ref());
        }
        let stats = self.stats()?;
        let is_rank_key =
            self.ranks() && (is_sort_key || self.query.what == What::Days || !self.is_new && self.measures.len() != 1);
        let mut said: Vec<Measure> = Vec::new();
        for show in shows
            .iter()
            .filter(|show| !show.takes_away() && !(is_rank_key && stats.is_empty()))
        {
            let Some(figure) = show.figure() else { continue };
            let kept = self
                .measures
                .iter()
                .find(|old| old.field.is_some_and(|old| old.family == figure.family));
            let figure = kept.and_then(|old| old.field).unwrap_or(figure);
            // Each statistic belongs to the figure nearest to it, and a figure with none takes the one before it.
            let is_own = |(word, _): &&(Operation<'_>, Measure)| {
                shows
                    .iter()
                    .rev()
                    .min_by_key(|other| other.distance(word))
                    .is_some_and(|nearest| nearest.place == show.place)
            };
            let mut own: Vec<Measure> = stats.iter().filter(is_own).map(|(_, measure)| *measure).collect();
            if own.is_empty() {
                let inherited = said
                    .last()
                    .or(stats.first().map(|(_, measure)| measure))
                    .or(self.measures.first());
                let is_portable = |old: &&Measure| {
                    matches!(old.stat, Stat::Median | Stat::Percentile | Stat::Stdev)
                        || old.stat == Stat::Mean && !stats.is_empty()
                };
                own.push(
                    inherited
                        .filter(is_portable)
                        .copied()
                        .unwrap_or(Measure::new(usual_stat(figure))),
                );
            }
            said.extend(own.into_iter().map(|measure| Measure {
                field: Some(figure),
                ..measure
            }));
        }
        if said.is_empty() {
            said = self.with_old_figures(&stats);
        }
        if self.asks(Report::Atr)
            || self.measures.iter().any(|measure| measure.stat == Stat::Atr) && !self.numbers(Slot::Length).is_empty()
        {
            let old = self.measures.iter().find(|measure| measure.stat == Stat::Atr).copied();
            let atr = old.unwrap_or(Measure::of(Stat::Atr, Figure::built_in("true_range")));
            said.retain(|measure| {
                measure.field.is_some_and(|figure| figure.family != "true_range") && !shows.is_empty()
            });
            let lengths = self.numbers(Slot::Length);
            said.extend(
                lengths
                    .iter()
                    .map(|days| Measure { n: Some(*days), ..atr })
                    .chain(lengths.is_empty().then_some(atr)),
            );
        }
        if self.asks(Report::Correlation) || self.asks(Report::Drawdown) {
            let is_other_figure = |measure: &Measure| {
                measure
                    .field
                    .is_some_and(|figure| !matches!(figure.family.as_str(), "change" | "close"))
            };
            if self.asks(Report::Correlation) && said.iter().any(is_other_figure) && !shows.is_empty() {
                return Err(self.obstacle_at(|part| matches!(part, Part::Show(_)), Reason::Inexpressible));
            }
            said.retain(|measure| is_other_figure(measure) && !shows.is_empty());
            said.insert(
                0,
                Measure::new(if self.asks(Report::Correlation) {
                    Stat::Correlation
                } else {
                    Stat::Drawdown
                }),
            );
        }

        let is_subject = |operation: &&Operation<'_>| {
            matches!(
                operation.part,
                Part::Show(_) | Part::Stat(_) | Part::Report(_) | Part::Number(Slot::Nth, _)
            )
        };
        let adds = self
            .operations
            .iter()
            .filter(is_subject)
            .any(|operation| operation.verb == Verb::Add);
        let mut measures = self.measures.clone();
        if !adds && (!said.is_empty() || self.asks(Report::Stats)) {
            self.has_named_stat &= !said.is_empty() && stats.is_empty() && shows.is_empty();
            measures.clear();
        }
        for gone in self.operations.iter().filter(|operation| operation.takes_away()) {
            match gone.part {
                Part::Show(term) => {
                    let is_named = |figure: Figure| term.figure.is_some_and(|named| named.family == figure.family);
                    let tested_count = self.criteria.len();
                    self.criteria
                        .retain(|criterion| !is_named(criterion.figure) || !said.is_empty());
                    if self.criteria.len() == tested_count {
                        measures.retain(|measure| !measure.field.is_some_and(is_named));
                    }
                }
                Part::Stat(stat) => measures.retain(|measure| measure.stat != stat),
                _ => {}
            }
        }
        for measure in said {
            if !measures.contains(&measure) {
                measures.push(measure);
            }
        }
        self.has_named_stat |= !stats.is_empty() || measures.iter().any(|measure| measure.stat != Stat::Mean);
        self.measures = measures;
        Ok(())
    }

    /// Gives the statistics that the message names, each with its words and with no figure yet.
    fn stats(&self) -> Result<Vec<(Operation<'static>, Measure)>, Obstacle> {
        let has_quartiles = self.find(|part| *part == Part::Quartile).is_some();
        let has_numbers = !self.numbers(Slot::Nth).is_empty();
        let mut stats = Vec::new();
        for operation in self.operations.iter().filter(|operation| !operation.takes_away()) {
            let percentiles = match operation.part {
                Part::Number(Slot::Nth, nth) if has_quartiles && nth.value <= 3.0 => vec![nth.value * QUARTILE],
                Part::Number(Slot::Nth, nth) if nth.value < 1.0 => vec![(nth.value * 1e4).round() / 100.0],
                Part::Number(Slot::Nth, nth) => [nth.value].into_iter().chain(nth.up_to).collect(),
                Part::Quartile | Part::Stat(Stat::Percentile) if has_numbers => continue,
                Part::Quartile => vec![QUARTILE, 2.0 * QUARTILE, 3.0 * QUARTILE],
                Part::Stat(Stat::Percentile) => {
                    let old = self.measures.iter().find(|measure| measure.stat == Stat::Percentile);
                    vec![old.and_then(|old| old.n).ok_or(operation.obstacle(Reason::Unclear))?]
                }
                Part::Stat(_) => Vec::new(),
                _ => continue,
            };
            let word = Operation {
                words: "",
                part: operation.part.clone(),
                ..*operation
            };
            if let (Part::Stat(stat), true) = (&operation.part, percentiles.is_empty()) {
                stats.push((word.clone(), Measure::new(*stat)));
            }
            for n in percentiles {
                stats.push((
                    word.clone(),
                    Measure {
                        n: Some(n),
                        ..Measure::new(Stat::Percentile)
                    },
                ));
            }
        }
        Ok(stats)
    }

    /// Applies statistics that came with no figure to those of the query: "and the median?".
    fn with_old_figures(&self, stats: &[(Operation<'_>, Measure)]) -> Vec<Measure> {
        let mut figures: Vec<Figure> = self.measures.iter().filter_map(|measure| measure.field).collect();
        figures.dedup();
        let is_only_mean = stats.iter().all(|(_, measure)| measure.stat == Stat::Mean);
        if figures.is_empty() && (!is_only_mean || self.query.what == What::Days) {
            let tested = self
                .criteria
                .iter()
                .find(|criterion| !criterion.figure.is_flag() && criterion.days_before == 0);
            figures.push(tested.map_or(self.query.main_figure(), |criterion| criterion.figure));
        }
        let mut measures = Vec::new();
        for figure in figures {
            measures.extend(stats.iter().map(|(_, measure)| Measure {
                field: Some(figure),
                ..*measure
            }));
        }
        measures
    }

    /// Decides whether days that meet conditions are counted among others, or chosen.
    fn edit_counting(&mut self, names_measures: bool) -> Result<(), Obstacle> {
        let own_day = || {
            self.criteria
                .iter()
                .filter(|criterion| criterion.days_before == 0 && criterion.figure.unit != Unit::Event)
        };
        let is_pattern = |part: &Part| matches!(part, Part::Test(term) if term.figure.is_some_and(Figure::is_flag));
        let names_pattern = self
            .operations
            .iter()
            .any(|operation| is_pattern(&operation.part) && !operation.is_previous && operation.verb != Verb::Remove);
        let old = self
            .measures
            .iter()
            .map(|measure| measure.stat)
            .find(|stat| stat.counts());
        let is_listed = self.criteria.iter().all(|criterion| {
            LISTED_FIGURES.contains(&criterion.figure.name) && criterion.days_before == 0
                || criterion.figure.unit == Unit::Event
        });
        let has_list = self.query.what == What::Days && self.order.is_none();
        let wants_percent =
            has_list && !names_measures && self.find(|part| *part == Part::Unit(Unit::Percent)).is_some();
        let is_marked = self.operations.iter().any(|operation| operation.is_counted);
        let names_rows = self.asks(Report::Days) && !(self.ranks() && !self.query.groupings().is_empty());
        let stat = if self.asks(Report::Streak) {
            Some(Stat::Streak)
        } else if self.asks(Report::Share)
            || wants_percent
            || self.asks(Report::Count) && (old.is_some() || !is_listed && own_day().next().is_some())
        {
            Some(Stat::Share)
        } else if names_rows || self.asks(Report::Count) || names_measures && !self.measures.is_empty() && !is_marked {
            None
        } else if names_pattern && (self.is_new || is_marked) && !self.ranks()
            || is_marked && self.query.what != What::Days
        {
            old.or(Some(Stat::Share))
        } else {
            old.or(self
                .query
                .measures
                .iter()
                .map(|measure| measure.stat)
                .find(|stat| stat.counts() && names_pattern))
        };
        // A gap's fill speaks of gaps already.
        if self
            .criteria
            .iter()
            .any(|criterion| criterion.figure.family == "gap_fill")
        {
            self.criteria.retain(|criterion| {
                criterion.figure.family != "gap"
                    || criterion.side.is_some_and(|side| side != Side::Both)
                    || !criterion.bounds.is_empty()
            });
            self.criteria
                .iter_mut()
                .for_each(|criterion| criterion.is_counted &= criterion.figure.family != "gap");
        }
        let Some(stat) = stat else {
            self.measures.retain(|measure| !measure.stat.counts());
            // After a share of rising days that follow a fall, their mean change is that of all the days that follow one.
            let has_day_before = self.criteria.iter().any(|criterion| criterion.days_before > 0);
            self.criteria
                .retain(|criterion| !(criterion.is_counted && has_day_before && names_measures));
            self.criteria
                .iter_mut()
                .for_each(|criterion| criterion.is_counted = false);
            return Ok(());
        };
        if self.criteria.iter().all(|criterion| !criterion.is_counted) {
            let has_pattern = self
                .criteria
                .iter()
                .any(|criterion| criterion.figure.unit == Unit::Flag && criterion.days_before == 0);
            for criterion in self.criteria.iter_mut().filter(|criterion| criterion.days_before == 0) {
                criterion.is_counted = if has_pattern {
                    criterion.figure.unit == Unit::Flag
                } else {
                    criterion.figure.unit != Unit::Event
                };
            }
        }
        if self.criteria.iter().all(|criterion| !criterion.is_counted) {
            return Err(self.obstacle_at(|part| matches!(part, Part::Report(_)), Reason::Unclear));
        }
        self.measures.retain(|measure| names_measures && !measure.stat.counts());
        self.measures.insert(0, Measure::new(stat));
        self.query.what = What::Statistics;
        Ok(())
    }

    /// Decides between single days and groups of them.
    fn choose_rows(&mut self) {
        let has = |test: fn(&Part) -> bool| {
            self.operations
                .iter()
                .any(|operation| test(&operation.part) && !operation.takes_away())
        };
        let names_grouping = has(|part| matches!(part, Part::Group(grouping) if *grouping != Grouping::Day))
            || self.asks(Report::Distribution);
        let is_summary = |measure: &Measure| !measure.stat.takes_a_figure() || measure.stat == Stat::Atr;
        let has_summary = self
            .measures
            .iter()
            .any(|measure| is_summary(measure) && measure.stat != Stat::Count);
        let names_stat = has(|part| matches!(part, Part::Stat(_) | Part::Quartile | Part::Number(Slot::Nth, _)));
        let is_one_day = self.query.period.is_some_and(|period| period.is_one_day()) || self.query.last_days == Some(1);
        let is_price = !self.measures.is_empty()
            && self
                .measures
                .iter()
                .all(|measure| measure.field.is_some_and(|figure| figure.unit == Unit::Price));
        let is_ungrouped = self.query.group_by.is_none() && self.compared.is_none();
        // «Какой день?» after weekdays or their comparison asks which of them.
        let means_weekday = self.ranks()
            && !self.is_new
            && self.numbers(Slot::Top).iter().all(|count| *count < 5.0)
            && (self.query.groupings() == [Grouping::Weekday]
                || self.compared == Some(crate::item::Dimension::Weekday));
        let only_tests = self.is_new
            && self.measures.is_empty()
            && !self.asks(Report::Stats)
            && self
                .criteria
                .iter()
                .any(|criterion| criterion.days_before == 0 && criterion.figure.unit != Unit::Event);
        let shows_figure =
            has(|part| matches!(part, Part::Show(_))) && !self.ranks() && self.order.is_none() && !is_price;

        let lists_prices = self.query.groupings() == [Grouping::Day]
            || self.query.last_days.is_some()
                && self
                    .measures
                    .iter()
                    .all(|measure| matches!(measure.stat, Stat::First | Stat::Last));
        // One day's range, asked again for a month, is the month's mean.
        let outgrows_its_day = !is_one_day
            && !is_price
            && !self.measures.is_empty()
            && self
                .context
                .previous
                .is_some_and(|query| query.period.is_some_and(|period| period.is_one_day()));

        let lists_days = if has_summary || names_grouping || self.compared.is_some() {
            false
        } else if self.asks(Report::Count) || self.asks(Report::Days) {
            !means_weekday && !(names_stat && !self.ranks())
        } else if is_one_day && is_ungrouped && !self.measures.is_empty() && !names_stat
            || is_price && lists_prices
            || is_ungrouped && (self.ranks() || only_tests || !self.numbers(Slot::Top).is_empty())
        {
            true
        } else {
            self.query.what == What::Days
                && !(names_stat
                    || outgrows_its_day
                    || shows_figure && !is_one_day
                    || self.asks(Report::Stats)
                    || self.asks(Report::Next))
        };
        if lists_days {
            self.query.what = What::Days;
            self.query.group_by = None;
            self.measures.retain(|measure| measure.field.is_some());
            return;
        }
        let was_list = self.query.what == What::Days;
        let counts = self.asks(Report::Count)
            || was_list
                && names_grouping
                && !names_stat
                && !shows_figure
                && !self.asks(Report::Stats)
                && self.order.is_none();
        if counts && !has_summary && !self.asks(Report::Distribution) {
            self.measures = vec![Measure::new(Stat::Count)];
        }
        if self.measures.is_empty() && self.query.groupings() == [Grouping::MonthOfYear] && self.is_new {
            self.measures
                .push(Measure::of(Stat::Mean, Figure::built_in("change_pct")));
        }
        if was_list && self.measures.is_empty() && !self.asks(Report::Stats) {
            let sorted_by = self.order.and_then(|(key, _)| crate::query::figure_of(key?));
            self.measures
                .extend(sorted_by.map(|figure| Measure::of(Stat::Mean, figure)));
        }
        self.query.what = What::Statistics;
    }

    fn restyle_figures(&mut self) {
        let basis = self.find(|part| matches!(part, Part::Basis(_))).is_some();
        if basis && self.measures.is_empty() && self.criteria.is_empty() && !self.ranks() && self.order.is_none() {
            self.measures
                .push(Measure::of(Stat::Mean, Figure::built_in("change_pct")));
        }
        for place in 0..self.measures.len() {
            self.measures[place].field = self.measures[place].field.map(|figure| self.restyled(figure));
        }
        for place in 0..self.criteria.len() {
            // A threshold's unit is its own, and so is its direction.
            let Criterion { figure, side, .. } = self.criteria[place];
            let restyled = self.restyled(figure).in_unit(figure.unit).unwrap_or(figure);
            let is_signed = restyled.is_signed || side.is_some() && figure.is_signed;
            self.criteria[place].figure = restyled.with_sign(is_signed).unwrap_or(figure);
        }
    }

    /// Applies "in percent", "by size" and "close to close" to a figure, if it has such a form.
    pub(super) fn restyled(&self, mut figure: Figure) -> Figure {
        for operation in self.operations.iter().rev() {
            let restyled = match operation.part {
                Part::Size => figure.with_sign(operation.takes_away()),
                _ if operation.takes_away() => None,
                Part::Unit(unit) => figure.in_unit(unit),
                Part::Basis(family) if matches!(figure.family.as_str(), "change" | "return") => {
                    figure.in_family(family)
                }
                _ => None,
            };
            figure = restyled.unwrap_or(figure);
        }
        figure
    }
}

/// A period's high is its highest, and its close is its last.
fn usual_stat(figure: Figure) -> Stat {
    match figure.name {
        "high" => Stat::Max,
        "low" => Stat::Min,
        "open" => Stat::First,
        "close" => Stat::Last,
        _ => Stat::Mean,
    }
}
