//! Editing the order of a query's rows, and how many of them are kept.

use sufler_bars::{Direction, Figure, Measure, Side, SortKey, Stat};

use super::Editor;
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
        let mut terms: Vec<&Term> = Vec::new();
        let mut sorting = None;
        for operation in &self.operations {
            match operation.part {
                Part::Rank(_) | Part::Winner(_) | Part::Sort(_) if operation.takes_away() => {}
                Part::Rank(term) | Part::Winner(term) => terms.push(term),
                Part::Sort(dir) => sorting = Some(dir.or(sorting.flatten())),
                _ => {}
            }
        }
        let count = self.numbers(Slot::Top).first().map(|count| *count as usize);
        let is_asked = !terms.is_empty() || sorting.is_some() || count.is_some();
        let has_rows = self.query.what == What::Days || !self.query.groupings().is_empty() || self.compared.is_some();
        if self.query.what.is_event_time() {
            let had_hours = self.context.previous.is_some_and(|query| query.what.is_event_time());
            self.query.top_n = count.or(self.query.top_n.filter(|_| had_hours));
            self.order = None;
            return Ok(());
        }
        if !has_rows {
            // "The longest streak" ranks nothing, and a mean of the top days can't be had.
            let limits_days = self.query.top_n.is_some()
                && self.context.previous.is_some_and(|query| query.what == What::Days)
                && !self.ranks();
            if count.is_some() || limits_days {
                return Err(self.obstacle_at(
                    |part| matches!(part, Part::Number(Slot::Top, _) | Part::Stat(_)),
                    Reason::Inexpressible,
                ));
            }
            self.query.top_n = None;
            self.order = None;
            return Ok(());
        }
        let dirs: Vec<Direction> = terms.iter().filter_map(|term| term.dir).collect();
        let named = terms
            .iter()
            .rfind(|term| term.figure.is_some() || term.is_by_date)
            .or(terms.iter().rfind(|term| term.dir.is_some()))
            .copied();
        if dirs.contains(&Direction::Asc)
            && dirs.contains(&Direction::Desc)
            && terms.iter().filter(|term| term.figure.is_some()).count() != 1
        {
            // Both ends are in the sorted rows.
            self.order = Some((self.key(named), Direction::Desc));
            self.query.top_n = None;
            return if count.is_some() {
                Err(self.obstacle_at(|part| matches!(part, Part::Rank(_)), Reason::Inexpressible))
            } else {
                Ok(())
            };
        }
        if !is_asked && self.order.is_none() {
            return Ok(());
        }

        let key = self.key(named);
        let old = self
            .order
            .filter(|(old, _)| !is_asked || key.is_none() || *old == key)
            .map(|(_, dir)| dir);
        let figure = key
            .and_then(figure_of)
            .or(self.measures.iter().find_map(|measure| measure.field));
        let is_negative = self.is_negative(figure);
        let said = named.and_then(|term| {
            term.dir.map(|dir| {
                if term.is_size && is_negative {
                    dir.reversed()
                } else {
                    dir
                }
            })
        });
        let sided = self.side().map(|side| {
            if side == Side::Down {
                Direction::Asc
            } else {
                Direction::Desc
            }
        });
        let usual = if is_negative || self.seeks_small(figure) {
            Direction::Asc
        } else {
            Direction::Desc
        };
        let mut dir = sorting
            .flatten()
            .or(said)
            .or(sided.filter(|_| figure.is_some_and(|figure| figure.is_signed)))
            .or(old)
            .unwrap_or(usual);
        if dirs.is_empty() && terms.iter().any(|term| term.is_reversal) {
            dir = old.unwrap_or(usual).reversed();
        }
        self.order = Some((key, dir));
        // "The biggest falls" says a direction, and chooses no days.
        if said.is_some() || count.is_some() {
            if self.side().is_some() && self.query.what == What::Days {
                self.criteria.retain(|criterion| {
                    Some(criterion.figure) != figure || !criterion.bounds.is_empty() || criterion.days_before > 0
                });
            }
        }

        let wants_winner = self.find(|part| matches!(part, Part::Winner(_))).is_some();
        let wants_top = self
            .find(|part| matches!(part, Part::Rank(term) if !term.is_reversal))
            .is_some();
        if count.is_some() || wants_winner {
            self.query.top_n = count.or(Some(1));
        } else if wants_top && self.query.top_n.is_none_or(|count| count == 1) && sorting.is_none() {
            self.query.top_n = Some(if self.query.what == What::Days {
                USUAL_TOP_DAYS
            } else {
                USUAL_TOP_GROUPS
            });
        } else if sorting.is_some() {
            self.query.top_n.take_if(|count| *count == 1);
        }
        Ok(())
    }

    /// Chooses what to sort by. Ranking groups by a figure also makes that their subject.
    fn key(&mut self, term: Option<&Term>) -> Option<SortKey> {
        if term.is_some_and(|term| term.is_by_date) {
            return Some(SortKey::Date);
        }
        let ranking = self.find(|part| matches!(part, Part::Rank(_) | Part::Winner(_) | Part::Sort(_)));
        let shows = self
            .operations
            .iter()
            .filter(|operation| matches!(operation.part, Part::Show(_)) && !operation.takes_away());
        let nearest = shows.min_by_key(|show| ranking.map(|ranking| ranking.distance(show)));
        let shown = nearest.and_then(Operation::figure);
        let old = self.order.and_then(|(key, _)| key);
        let subject = old
            .and_then(figure_of)
            .or(self.measures.iter().find_map(|measure| measure.field));
        let subject_family = match self.measures.first() {
            Some(measure) if measure.field.is_none() => Some("share"),
            _ => subject.as_ref().map(|figure| figure.family.as_str()),
        };
        let yields = term.is_some_and(|term| {
            term.yields_to
                .iter()
                .any(|family| Some(family.as_str()) == subject_family)
        });
        let implied = term.and_then(|term| term.figure).filter(|_| !yields);
        let tests = self
            .operations
            .iter()
            .filter(|test| matches!(test.part, Part::Test(_)) && !test.is_previous && !test.takes_away());
        let is_bare = |figure: &Figure| {
            !figure.is_flag()
                && self
                    .criteria
                    .iter()
                    .all(|criterion| criterion.figure.family != figure.family || criterion.bounds.is_empty())
        };
        let tested = tests
            .filter_map(Operation::figure)
            .find(is_bare)
            .filter(|_| self.query.what == What::Days && ranking.is_some());
        let Some(mut figure) = shown
            .filter(|figure| implied.is_none() || figure.unit != sufler_bars::Unit::Price)
            .or(implied)
            .or(tested)
        else {
            return old
                .and_then(figure_of)
                .map(|figure| SortKey::Figure(self.restyled(figure)))
                .or(old);
        };
        let known = self.measures.iter().filter_map(|measure| measure.field).chain(subject);
        figure = self.restyled(
            known
                .into_iter()
                .find(|own| own.family == figure.family)
                .unwrap_or(figure),
        );
        let is_measured = self.measures.iter().any(|measure| measure.field == Some(figure));
        let only_sorts = self.find(|part| matches!(part, Part::Sort(_))).is_some()
            || !self.is_new && self.measures.len() != 1
            || self.asks(Report::Stats);
        if self.query.what == What::Days {
            self.measures.clear();
        } else if !is_measured && !only_sorts && ranking.is_some() {
            self.measures = vec![Measure::of(Stat::Mean, figure)];
        }
        Some(SortKey::Figure(figure))
    }

    fn side(&self) -> Option<Side> {
        self.operations.iter().find_map(|operation| match operation.part {
            Part::Side(side) => Some(side),
            Part::Test(term) if !operation.is_previous => term.side,
            _ => None,
        })
    }

    /// Tells whether the rows' figure is a fall, whose biggest is its lowest.
    fn is_negative(&self, figure: Option<Figure>) -> bool {
        if self
            .measures
            .first()
            .is_some_and(|measure| measure.stat == Stat::Drawdown)
        {
            return true;
        }
        let figure = figure.or(self.tested_figure());
        let own = self
            .criteria
            .iter()
            .find(|criterion| Some(criterion.figure) == figure && criterion.days_before == 0);
        let side = own.and_then(|criterion| criterion.side).or(self.side());
        figure.is_some_and(|figure| figure.is_signed) && side == Some(Side::Down)
    }

    /// Tells whether the days were chosen for how small the figure is.
    fn seeks_small(&self, figure: Option<Figure>) -> bool {
        let figure = figure.or(self.tested_figure());
        let own = self.criteria.iter().find(|criterion| Some(criterion.figure) == figure);
        self.query.what == What::Days
            && own.is_some_and(|criterion| matches!(criterion.bounds[..], [(op, _)] if !op.is_lower_bound()))
    }

    fn tested_figure(&self) -> Option<Figure> {
        let own = self
            .criteria
            .iter()
            .find(|criterion| criterion.days_before == 0 && !criterion.figure.is_flag());
        own.map(|criterion| criterion.figure)
            .filter(|_| self.query.what == What::Days)
    }
}
