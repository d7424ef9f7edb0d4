//! Editing the order of a query's rows, and how many of them are kept.

use sufler_bars::{Direction, Figure, Measure, Side, SortKey, Stat, Unit};

use super::{Editor, criterion::Criterion};
use crate::{
    operation::{Operation, Part, Report, Slot},
    query::{What, figure_of},
    semantics::Term,
    understanding::{Obstacle, Reason},
};

/// "The top" and "the widest days" are so many, unless the message or the query has a number.
const USUAL_TOP_DAYS: usize = 10;
const USUAL_TOP_GROUPS: usize = 5;

impl Editor<'_> {
    pub(super) fn edit_ranking(&mut self) -> Result<(), Obstacle> {
        let count = self
            .request
            .numbers(Slot::Top)
            .first()
            .map(|count| count.abs() as usize);
        if !self.has_rows() {
            return self.drop_ranking(count);
        }
        let is_asked = self.request.ranks() || count.is_some();
        if !is_asked && self.order.is_none() {
            return Ok(());
        }
        let terms = self.ranking_terms();
        let with_figure = terms.iter().rfind(|term| term.figure.is_some() || term.is_by_date);
        let named = with_figure.or(terms.iter().rfind(|term| term.dir.is_some())).copied();
        let key = self.key(named);
        // "The best and the worst" are both in the sorted rows. In «наименее волатильный», only one word names a figure.
        let has = |dir: Direction| terms.iter().any(|term| term.dir == Some(dir));
        if has(Direction::Asc) && has(Direction::Desc) && terms.iter().filter(|term| term.figure.is_some()).count() != 1
        {
            self.order = Some((key, Direction::Desc));
            self.query.top_n = None;
            return count.map_or(Ok(()), |_| Err(self.request.obstacle(Reason::Unfit, Part::is_ranking)));
        }

        let figure = key.and_then(figure_of).or(self.measured_figure());
        let old = self.order.filter(|(old, _)| !is_asked || key.is_none() || *old == key);
        self.order = Some((key, self.direction(named, figure, old.map(|(_, dir)| dir))));
        // "The biggest falls" says a direction, and chooses no days.
        let is_top = named.is_some() || count.is_some() || self.lists_days() && self.query.top_n.is_some();
        if is_top && self.side().is_some() {
            let is_only_a_side =
                |own: &Criterion| Some(own.figure) == figure && own.bounds.is_empty() && !own.is_previous();
            self.criteria.retain(|criterion| !is_only_a_side(criterion));
        }
        self.query.top_n = count.or(self.unsaid_count());
        Ok(())
    }

    /// One row ranks nothing. The hours of the high or the low are ranked only by how often it comes in them.
    fn drop_ranking(&mut self, count: Option<usize>) -> Result<(), Obstacle> {
        let was = self.context.previous.map(|query| query.what);
        self.order = None;
        if self.query.what.is_event_time() {
            self.query.top_n = count.or(self.query.top_n.filter(|_| was.is_some_and(What::is_event_time)));
            return Ok(());
        }
        // A mean of the top days can't be had, as no condition chooses them.
        let limits_days = self.query.top_n.take().is_some() && was == Some(What::Days) && !self.request.ranks();
        if count.is_some() || limits_days {
            return Err(self
                .request
                .obstacle(Reason::Unfit, |part| part.is_number(Slot::Top) || part.is_stat()));
        }
        Ok(())
    }

    fn ranking_terms(&self) -> Vec<&'static Term> {
        let rankings = self.request.wanted().filter(|operation| operation.part.is_ranking());
        rankings.filter_map(Operation::term).collect()
    }

    fn unsaid_count(&self) -> Option<usize> {
        let request = &self.request;
        let several = self.query.top_n.filter(|count| *count > 1);
        if request.says(|part| matches!(part, Part::Winner(_))) {
            Some(1)
        } else if request.says(Part::is_sort) {
            several
        } else if request.says(|part| matches!(part, Part::Rank(term) if !term.is_reversal)) {
            several.or(Some(if self.lists_days() {
                USUAL_TOP_DAYS
            } else {
                USUAL_TOP_GROUPS
            }))
        } else {
            self.query.top_n
        }
    }

    /// `old` is the direction that the rows were sorted in by the same key.
    fn direction(&self, named: Option<&Term>, figure: Option<Figure>, old: Option<Direction>) -> Direction {
        let is_negative = self.is_negative(figure);
        let usual = if is_negative || self.seeks_small(figure) {
            Direction::Asc
        } else {
            Direction::Desc
        };
        if named.is_none() && self.ranking_terms().iter().any(|term| term.is_reversal) {
            return old.unwrap_or(usual).reversed();
        }
        let sorted = self.request.wanted().rev().find_map(|operation| match operation.part {
            Part::Sort(dir) => dir,
            _ => None,
        });
        let ranked = named.and_then(|term| {
            Some(if term.is_size && is_negative {
                term.dir?.reversed()
            } else {
                term.dir?
            })
        });
        let side = self.side().filter(|_| figure.is_some_and(|figure| figure.is_signed));
        let sided = side.map(|side| {
            if side == Side::Down {
                Direction::Asc
            } else {
                Direction::Desc
            }
        });
        sorted.or(ranked).or(sided).or(old).unwrap_or(usual)
    }

    /// Chooses what to sort by. Ranking groups by a figure also makes that their subject.
    fn key(&mut self, term: Option<&Term>) -> Option<SortKey> {
        if term.is_some_and(|term| term.is_by_date) {
            return Some(SortKey::Date);
        }
        let old = self.order.and_then(|(key, _)| key);
        let subject = old.and_then(figure_of).or(self.measured_figure());
        let Some(named) = self.named_figure(term, subject) else {
            let restyled = old.and_then(figure_of).map(|figure| self.request.restyled(figure));
            return restyled.map(SortKey::Figure).or(old);
        };
        let mut known = self.measures.iter().filter_map(|measure| measure.field).chain(subject);
        let figure = self
            .request
            .restyled(known.find(|own| own.family == named.family).unwrap_or(named));
        let is_measured = self.measures.iter().any(|measure| measure.field == Some(figure));
        let has_several = !self.is_new && self.measures.len() != 1 || self.request.asks(Report::Stats);
        if self.lists_days() {
            self.measures.clear();
        } else if self.request.ranks() && !self.request.says(Part::is_sort) && !is_measured && !has_several {
            self.measures = vec![Measure::of(Stat::Mean, figure)];
        }
        Some(SortKey::Figure(figure))
    }

    /// Gives the figure that the message ranks by: the one shown nearest to its ranking word, the one that the word
    /// implies, or one that is tested against nothing.
    fn named_figure(&self, term: Option<&Term>, subject: Option<Figure>) -> Option<Figure> {
        let request = &self.request;
        let family = match self.measures.first() {
            Some(Measure { field: None, .. }) => Some("share".to_owned()),
            _ => subject.map(|figure| figure.family.clone()),
        };
        let yields = |term: &&Term| family.as_ref().is_some_and(|family| term.yields_to.contains(family));
        let implied = term.filter(|term| !yields(term)).and_then(|term| term.figure);
        let word = request.find(Part::is_ranking);
        let shows = request.wanted().filter(|show| show.part.is_show());
        let shown = shows
            .min_by_key(|show| word.map(|word| word.distance(show)))
            .and_then(Operation::shown);
        let is_unbounded =
            |figure: &Figure| !self.tests(|own| own.figure.family == figure.family && !own.bounds.is_empty());
        let mut tested = request
            .wanted()
            .filter(|test| !test.is_previous)
            .filter_map(Operation::tested);
        let tested = tested.find(|figure| !figure.is_flag() && is_unbounded(figure));
        let shown = shown.filter(|figure| implied.is_none() || figure.unit != Unit::Price);
        shown
            .or(implied)
            .or(tested.filter(|_| self.lists_days() && word.is_some()))
    }

    fn measured_figure(&self) -> Option<Figure> {
        self.measures.iter().find_map(|measure| measure.field)
    }

    fn side(&self) -> Option<Side> {
        self.request.0.iter().find_map(|operation| match operation.part {
            Part::Side(side) => Some(side),
            Part::Test(term) if !operation.is_previous => term.side,
            _ => None,
        })
    }

    /// Gives the condition on the sorted figure. Days with no such figure are sorted by the first that they test.
    fn own_criterion(&self, figure: Option<Figure>) -> Option<&Criterion> {
        let is_sorted = |criterion: &Criterion| figure.map_or(self.lists_days(), |figure| criterion.figure == figure);
        self.criteria
            .iter()
            .find(|criterion| criterion.is_own_figure() && is_sorted(criterion))
    }

    /// Tells whether the rows' figure is a fall, whose biggest is its lowest.
    fn is_negative(&self, figure: Option<Figure>) -> bool {
        let own = self.own_criterion(figure);
        let is_signed = figure
            .or(own.map(|criterion| criterion.figure))
            .is_some_and(|figure| figure.is_signed);
        let side = own.and_then(|criterion| criterion.side).or(self.side());
        self.measures
            .first()
            .is_some_and(|measure| measure.stat == Stat::Drawdown)
            || is_signed && side == Some(Side::Down)
    }

    /// Tells whether the days were chosen for how small the figure is.
    fn seeks_small(&self, figure: Option<Figure>) -> bool {
        let is_capped = |criterion: &Criterion| matches!(criterion.bounds[..], [(op, _)] if !op.is_lower_bound());
        self.lists_days() && self.own_criterion(figure).is_some_and(is_capped)
    }
}
