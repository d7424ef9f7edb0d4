//! Editing what a query computes: its figures, and the statistic of each.

use sufler_bars::{Figure, Measure, Stat};

use super::Editor;
use crate::{
    operation::{Operation, Part, Report, Slot, Verb},
    semantics::term,
    understanding::{Obstacle, Reason},
};

const QUARTILE: f64 = 25.0;

/// A statistic with no figure yet, and the operation that named it.
type NamedStat<'a> = (Operation<'a>, Measure);

impl<'a> Editor<'a> {
    /// Tells whether the measures have changed.
    pub(super) fn edit_measures(&mut self) -> Result<bool, Obstacle> {
        let stats = self.stats()?;
        let shows = self.shows();
        let mut said = self.pair_up(&shows, &stats);
        if said.is_empty() {
            said = self.with_old_figures(&stats);
        }
        self.add_reports(&mut said, !shows.is_empty())?;

        let before = self.measures.clone();
        let is_subject = |part: &Part| part.is_show() || part.is_stat() || matches!(part, Part::Report(_));
        let adds = self
            .request
            .0
            .iter()
            .any(|operation| operation.verb == Verb::Add && is_subject(&operation.part));
        if !adds && (!said.is_empty() || self.request.asks(Report::Stats)) {
            self.has_named_stat &= !said.is_empty() && shows.is_empty();
            self.measures.clear();
        }
        self.take_away_measures(!said.is_empty());
        for measure in said {
            if !self.measures.contains(&measure) {
                self.measures.push(measure);
            }
        }
        self.has_named_stat |= !stats.is_empty();
        Ok(self.measures != before)
    }

    /// Gives the figures that are asked for. "The price" adds nothing beside another: «изменение цены».
    fn shows(&self) -> Vec<Operation<'a>> {
        let mut shows: Vec<Operation<'a>> = self
            .request
            .wanted()
            .filter(|show| show.part.is_show())
            .cloned()
            .collect();
        if shows.iter().any(|show| show.term() != term("show", "price")) {
            shows.retain(|show| show.term() != term("show", "price"));
        }
        shows
    }

    fn stats(&self) -> Result<Vec<NamedStat<'a>>, Obstacle> {
        let has_quartiles = self.request.has(&Part::Quartile);
        let has_numbers = !self.request.numbers(Slot::Nth).is_empty();
        let mut stats = Vec::new();
        for operation in self.request.wanted() {
            let percentiles = match operation.part {
                Part::Number(Slot::Nth, nth) if has_quartiles && nth.value <= 3.0 => vec![nth.value * QUARTILE],
                // A quantile is a fraction.
                Part::Number(Slot::Nth, nth) if nth.value < 1.0 => vec![(nth.value * 1e4).round() / 100.0],
                Part::Number(Slot::Nth, nth) => [nth.value].into_iter().chain(nth.up_to).collect(),
                Part::Quartile | Part::Stat(Stat::Percentile) if has_numbers => continue,
                Part::Quartile => vec![QUARTILE, 2.0 * QUARTILE, 3.0 * QUARTILE],
                Part::Stat(Stat::Percentile) => {
                    let old = self.measure(Stat::Percentile).and_then(|old| old.n);
                    vec![old.ok_or(operation.obstacle(Reason::Unclear))?]
                }
                Part::Stat(stat) => {
                    stats.push((operation.clone(), Measure::new(stat)));
                    continue;
                }
                _ => continue,
            };
            for n in percentiles {
                stats.push((operation.clone(), Measure::new(Stat::Percentile).with_n(n)));
            }
        }
        Ok(stats)
    }

    /// Each statistic belongs to the figure nearest to it, and a figure with none takes the one before it.
    fn pair_up(&self, shows: &[Operation<'_>], stats: &[NamedStat<'_>]) -> Vec<Measure> {
        let only_sorts = !self.is_new && (self.request.says(Part::is_sort) || self.measures.len() != 1);
        if self.request.ranks() && stats.is_empty() && (only_sorts || self.lists_days()) {
            return Vec::new();
        }
        let mut said: Vec<Measure> = Vec::new();
        for show in shows {
            let Some(figure) = self.as_measured(show) else { continue };
            let count = said.len();
            for (word, stat) in stats {
                let nearest = shows.iter().rev().min_by_key(|other| other.distance(word));
                if nearest.is_some_and(|nearest| nearest.place == show.place) {
                    said.push(stat.with_field(figure));
                }
            }
            if said.len() == count {
                let before = said
                    .last()
                    .or(stats.first().map(|(_, stat)| stat))
                    .or(self.measures.first());
                let is_portable = |old: &&Measure| match old.stat {
                    Stat::Mean => !stats.is_empty(),
                    stat => matches!(stat, Stat::Median | Stat::Percentile | Stat::Stdev),
                };
                said.push(
                    before
                        .filter(is_portable)
                        .map_or(usual_measure(figure), |old| old.with_field(figure)),
                );
            }
        }
        said
    }

    /// Gives a figure in the unit and on the basis that the query has it in, unless the message says otherwise.
    fn as_measured(&self, show: &Operation<'_>) -> Option<Figure> {
        let figure = show.shown()?;
        let is_kin =
            |old: &Figure| old.family == figure.family || old.is_change() && figure.is_change() && show.basis.is_none();
        self.measures
            .iter()
            .filter_map(|measure| measure.field)
            .find(is_kin)
            .or(Some(figure))
    }

    /// Applies statistics that came with no figure to those of the query: "and the median?".
    fn with_old_figures(&self, stats: &[NamedStat<'_>]) -> Vec<Measure> {
        let mut figures: Vec<Figure> = self.measures.iter().filter_map(|measure| measure.field).collect();
        figures.dedup();
        // Statistics are means already.
        let are_means = stats.iter().all(|(_, measure)| measure.stat == Stat::Mean) && !self.lists_days();
        if figures.is_empty() && !are_means {
            let tested = self.criteria.iter().find(|criterion| criterion.is_own_figure());
            figures.push(tested.map_or(self.query.main_figure(), |criterion| criterion.figure));
        }
        let mut measures = Vec::new();
        for figure in figures {
            measures.extend(stats.iter().map(|(_, stat)| stat.with_field(figure)));
        }
        measures
    }

    /// Adds an ATR, a drawdown or a correlation. A figure that only describes it, as in "the correlation of returns", goes.
    fn add_reports(&self, said: &mut Vec<Measure>, names_figures: bool) -> Result<(), Obstacle> {
        let request = &self.request;
        let lengths = request.numbers(Slot::Length);
        let old_atr = self.measure(Stat::Atr);
        if request.asks(Report::Atr) || old_atr.is_some() && !lengths.is_empty() {
            let atr = old_atr.unwrap_or(Measure::of(Stat::Atr, Figure::built_in("true_range")));
            said.retain(|measure| names_figures && measure.field.is_some_and(|figure| !figure.is("true_range")));
            said.extend(lengths.iter().map(|days| atr.with_n(*days)));
            said.extend(lengths.is_empty().then_some(atr));
        }
        for (report, stat) in [
            (Report::Correlation, Stat::Correlation),
            (Report::Drawdown, Stat::Drawdown),
        ] {
            if !request.asks(report) {
                continue;
            }
            let describes = |figure: Figure| figure.is_change() || figure.is("close");
            said.retain(|measure| measure.field.is_none_or(|figure| names_figures && !describes(figure)));
            if stat == Stat::Correlation && !said.is_empty() {
                return Err(request.obstacle(Reason::Inexpressible, Part::is_show));
            }
            said.insert(0, Measure::new(stat));
        }
        Ok(())
    }

    /// "Drop the volume" is about a condition if there is one on it, and nothing is asked for in its place.
    fn take_away_measures(&mut self, is_replaced: bool) {
        for gone in self.request.unwanted() {
            if let Part::Stat(stat) = gone.part {
                self.measures.retain(|measure| measure.stat != stat);
            }
            let Some(named) = gone.shown() else { continue };
            let is_named = |figure: Figure| figure.family == named.family;
            if !is_replaced && self.criteria.iter().any(|criterion| is_named(criterion.figure)) {
                self.criteria.retain(|criterion| !is_named(criterion.figure));
            } else {
                self.measures.retain(|measure| !measure.field.is_some_and(is_named));
            }
        }
    }

    pub(super) fn restyle_figures(&mut self) {
        let has_nothing = self.measures.is_empty() && self.criteria.is_empty() && self.order.is_none();
        if has_nothing && !self.request.ranks() && self.request.says(|part| matches!(part, Part::Basis(_))) {
            self.measures.push(usual_measure(Figure::built_in("change_pct")));
        }
        for measure in &mut self.measures {
            measure.field = measure.field.map(|figure| self.request.restyled(figure));
        }
        for criterion in &mut self.criteria {
            // A threshold's unit is its own, and so is its direction.
            let old = criterion.figure;
            let new = self.request.restyled(old).in_unit(old.unit).unwrap_or(old);
            let is_signed = new.is_signed || criterion.side.is_some() && old.is_signed;
            criterion.figure = new.with_sign(is_signed).unwrap_or(old);
        }
    }
}

/// A period's high is its highest, and its close is its last.
fn usual_measure(figure: Figure) -> Measure {
    let stat = match figure.name {
        "high" => Stat::Max,
        "low" => Stat::Min,
        "open" => Stat::First,
        "close" => Stat::Last,
        _ => Stat::Mean,
    };
    Measure::of(stat, figure)
}
