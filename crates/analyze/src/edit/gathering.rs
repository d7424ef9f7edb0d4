//! Putting a message's figures, directions, comparisons and numbers together into the conditions that it says.

use sufler_bars::{Comparison, Figure, Side, Unit};

use super::{
    Editor,
    criterion::Criterion,
    said::{Said, Threshold},
};
use crate::{
    item::Item,
    operation::{Operation, Part, Report, Slot, Verb},
    understanding::{Obstacle, Reason},
};

/// A number belongs to the figure before it. One that follows it, or that has a number already, counts as so many words
/// further away.
const LATER_FIGURE_PENALTY: usize = 3;
const TAKEN_FIGURE_PENALTY: usize = 4;

impl<'a> Editor<'a> {
    pub(super) fn gather_conditions(&mut self) -> Result<Vec<Said<'a>>, Obstacle> {
        self.refer_directions_to_level();
        let mut said = self.heads();
        self.attach_sides(&mut said)?;
        self.attach_thresholds(&mut said)?;
        self.turn_old_threshold(&mut said)?;
        let keeps_old_level = self.tests(Criterion::is_level) && said.len() == 1;
        let ranks = self.request.ranks();
        said.retain(|said| {
            let criterion = &said.criterion;
            let is_whole = said.has_bounds() || criterion.side.is_some() || criterion.figure.is_flag();
            // A price with no level only explains another condition, and a figure that is ranked by isn't tested.
            let is_idle = ranks || criterion.is_level() && !keeps_old_level;
            is_whole || said.head.takes_away() || !is_idle
        });
        Ok(said)
    }

    /// Gives the figure that a direction or a threshold with no figure of its own is about, if the query implies one.
    pub(super) fn implied_figure(&self) -> Option<Figure> {
        if self.request.tests(|figure| figure.is("gap_fill")) || self.tests(|criterion| criterion.figure.is("gap_fill"))
        {
            return Some(Figure::built_in("gap_pct"));
        }
        let shown = self.request.0.iter().find_map(Operation::shown);
        shown.or(self.measures.iter().find_map(|measure| measure.field))
    }

    /// After a price level, "and closed below?" is about that level, and not about a down day.
    fn refer_directions_to_level(&mut self) {
        if !self.tests(Criterion::is_level) || !self.request.tests(|figure| figure.unit == Unit::Price) {
            return;
        }
        for operation in &mut self.request.0 {
            match operation.part {
                _ if operation.basis.is_some() => {}
                Part::Test(term) if term.side == Some(Side::Up) => operation.part = Part::Op(Comparison::Above),
                Part::Test(term) if term.side == Some(Side::Down) => operation.part = Part::Op(Comparison::Below),
                _ => {}
            }
        }
    }

    /// Gives a condition for each figure or pattern that the message tests.
    fn heads(&mut self) -> Vec<Said<'a>> {
        let mut said: Vec<Said<'a>> = Vec::new();
        for operation in &self.request.0 {
            let new = match (&operation.part, operation.tested()) {
                (Part::Test(term), Some(figure)) => {
                    self.query.opening_minutes = term.minutes.or(self.query.opening_minutes);
                    Said::new(operation, figure, term.side)
                }
                (Part::Item(Item::Event(event)), _) if operation.is_previous => Said::new(operation, *event, None),
                _ => continue,
            };
            if !said.iter_mut().any(|old| old.absorb(&new)) {
                said.push(new);
            }
        }
        said
    }

    /// Gives the directions that the message names. After a break of the high, "and the low?" is one.
    fn sides(&mut self) -> Vec<(Operation<'a>, Side)> {
        let asks_other_report = self.request.says(Part::is_stat) || self.request.asks(Report::Time);
        let switches_break = self.tests(Criterion::is_break) && !asks_other_report;
        // A list of the ways to break a range asks for all of them, which every share of its breaks gives.
        let lists_all = self.request.has(&Part::Side(Side::UpOnly)) && self.request.has(&Part::Side(Side::DownOnly));
        let mut sides = Vec::new();
        for operation in self.request.clone().0 {
            match operation.part {
                Part::Side(side) if operation.verb != Verb::Remove && !lists_all => sides.push((operation, side)),
                Part::Show(term) if switches_break && let Some(side) = term.side => {
                    self.request.consume(|part| *part == operation.part);
                    sides.push((operation, side));
                }
                _ => {}
            }
        }
        sides
    }

    fn attach_sides(&mut self, said: &mut Vec<Said<'a>>) -> Result<(), Obstacle> {
        for (word, side) in self.sides() {
            let heads = said.iter_mut().filter(|said| said.criterion.takes_a_side());
            if let Some(head) = heads.min_by_key(|said| (said.criterion.side.is_some(), said.head.distance(&word))) {
                head.criterion.add_side(side);
                head.criterion.is_negated |= word.verb == Verb::Exclude && side == Side::Neither;
                continue;
            }
            let old = self.criteria.iter().find(|criterion| criterion.takes_a_side());
            let directs_a_ranking = self.request.ranks() || self.order.is_some() && self.lists_days();
            if old.is_none() && (directs_a_ranking || side == Side::Both) {
                continue;
            }
            let implied = self.implied_figure().filter(|figure| figure.with_sign(true).is_some());
            let figure = old.map(|criterion| criterion.figure).or(implied);
            said.push(Said::new(
                &word,
                figure.ok_or(word.obstacle(Reason::Unclear))?,
                Some(side),
            ));
        }
        Ok(())
    }

    fn attach_thresholds(&self, said: &mut Vec<Said<'a>>) -> Result<(), Obstacle> {
        let mut numbers: Vec<&Operation<'a>> = self
            .request
            .0
            .iter()
            .filter(|number| number.part.is_threshold())
            .collect();
        // In "not 300 but 400", the first number only names what is replaced.
        if numbers.iter().any(|number| number.verb != Verb::Remove) {
            numbers.retain(|number| number.verb != Verb::Remove);
        }
        for number in &numbers {
            let unclear = || number.obstacle(Reason::Unclear);
            let threshold = self.threshold(number, &numbers).ok_or_else(unclear)?;
            let remoteness = |said: &&mut Said<'_>| {
                let distance = said.head.distance(number);
                if said.head.place > number.place {
                    return distance + LATER_FIGURE_PENALTY;
                }
                distance + if said.has_bounds() { TAKEN_FIGURE_PENALTY } else { 0 }
            };
            let fitting = said.iter_mut().filter(|said| threshold.fits(said.criterion.figure));
            if let Some(head) = fitting.min_by_key(remoteness) {
                head.thresholds.push(threshold);
                continue;
            }
            let mut new = Said::new(number, self.figure_for(threshold).ok_or_else(unclear)?, None);
            new.thresholds.push(threshold);
            said.push(new);
        }
        Ok(())
    }

    /// Gives a number with its comparison, which is the one nearest to it. On a tie, a comparison goes with the later number.
    fn threshold(&self, number: &Operation<'_>, all: &[&Operation<'_>]) -> Option<Threshold> {
        let Part::Number(slot, quantity) = number.part else {
            return None;
        };
        let mut threshold = Threshold {
            slot,
            quantity,
            op: quantity.is_or_more.then_some(Comparison::AtLeast),
            shift: None,
            is_added: number.verb == Verb::Add,
        };
        for word in self.request.0.iter().filter(|word| word.verb != Verb::Remove) {
            let nearest = all.iter().rev().min_by_key(|other| other.distance(word))?;
            match word.part {
                _ if nearest.place != number.place => {}
                Part::Op(op) => threshold.op = Some(op),
                Part::Shift(sign) if !quantity.is_target => threshold.shift = Some(sign),
                _ => {}
            }
        }
        // "Percent" is one percent only in "more than a percent".
        if quantity.is_implied && threshold.op.is_none() {
            return None;
        }
        // Of two bounds, the one that is named moves alone.
        if let Some(edge) = self.request.find(Part::is_edge) {
            let usual = if edge.part == Part::Start {
                Comparison::AtLeast
            } else {
                Comparison::AtMost
            };
            let old = self
                .criteria
                .iter()
                .flat_map(|criterion| &criterion.bounds)
                .map(|(op, _)| *op);
            let fitting = old
                .chain(threshold.op)
                .find(|op| op.is_lower_bound() == usual.is_lower_bound());
            threshold.op = fitting.or(Some(usual));
            threshold.is_added = true;
        }
        Some(threshold)
    }

    /// Chooses the figure of a threshold that names none: that of the query's likeliest threshold, or what its unit implies.
    fn figure_for(&self, threshold: Threshold) -> Option<Figure> {
        let remoteness = |criterion: &&Criterion| {
            let unit_differs = threshold.unit().is_some_and(|unit| unit != criterion.figure.unit);
            let ratio = |(_, value): &(Comparison, f64)| (value / threshold.quantity.value).abs().ln().abs();
            (
                criterion.bounds.is_empty(),
                unit_differs,
                criterion.bounds.first().map_or(0.0, ratio).to_bits(),
            )
        };
        let fits = |criterion: &&Criterion| {
            threshold.fits(criterion.figure) || threshold.unit().is_none() && !criterion.bounds.is_empty()
        };
        if let Some(old) = self.criteria.iter().filter(fits).min_by_key(remoteness) {
            return Some(old.figure);
        }
        if threshold.slot == Slot::Level {
            return threshold.op.map(|_| Figure::built_in("high"));
        }
        let by_unit = threshold.unit().map(|unit| match unit {
            Unit::Percent => "change_pct",
            Unit::Contracts => "volume",
            _ => "range",
        });
        let implied = self.implied_figure().filter(|figure| threshold.fits(*figure));
        implied.or(by_unit.map(Figure::built_in))
    }

    /// A comparison with no number turns the query's only threshold: "and less?".
    fn turn_old_threshold(&self, said: &mut Vec<Said<'a>>) -> Result<(), Obstacle> {
        let is_whole =
            |said: &Said<'_>| said.has_bounds() || said.criterion.side.is_some() || said.criterion.figure.is_flag();
        let word = self.request.find(|part| matches!(part, Part::Op(_) | Part::Shift(_)));
        let Some(word) = word.filter(|word| word.verb != Verb::Remove && !said.iter().any(is_whole)) else {
            return Ok(());
        };
        let bounded: Vec<&Criterion> = self
            .criteria
            .iter()
            .filter(|criterion| criterion.bounds.len() == 1)
            .collect();
        let (Part::Op(op), [old]) = (&word.part, &bounded[..]) else {
            return Err(word.obstacle(Reason::Unclear));
        };
        if !said.iter().any(|said| said.criterion.is_akin(old)) {
            said.push(Said::new(word, old.figure, None));
        }
        for own in said.iter_mut().filter(|said| said.criterion.is_akin(old)) {
            own.criterion.set_bound(*op, old.bounds[0].1);
        }
        Ok(())
    }
}
