//! Putting a message's figures, directions and thresholds together into conditions, and those into the query.

use sufler_bars::{Comparison, Figure, Side, Unit};
use sufler_reader::values::{self, Quantity};

use super::{Editor, criterion::Criterion};
use crate::{
    item::Item,
    operation::{Operation, Part, Report, Slot, Verb},
    query::What,
    understanding::{Obstacle, Reason},
};

/// A change or a gap with no unit is in points from this size up, and in percent below it.
const MIN_POINTS: f64 = 15.0;

/// A condition as far as the message says it.
struct Said<'a> {
    head: Operation<'a>,
    criterion: Criterion,
    thresholds: Vec<Threshold>,
}

#[derive(Clone, Copy)]
struct Threshold {
    op: Option<Comparison>,
    /// The number is added to the old threshold, times this.
    shift: Option<f64>,
    quantity: Quantity,
    is_added: bool,
}

impl<'a> Editor<'a> {
    pub(super) fn edit_criteria(&mut self) -> Result<(), Obstacle> {
        let mut said = self.heads();
        self.attach_sides(&mut said)?;
        self.attach_thresholds(&mut said)?;
        // In «закрылся выше вчерашнего закрытия», the close is tested against no level.
        let has_level = self.criteria.iter().any(Criterion::is_level);
        let has_others = said.len() > 1;
        said.retain(|said| {
            !said.criterion.is_level() || said.has_bounds() || has_level && !has_others || said.head.takes_away()
        });
        // A figure that is ranked by isn't tested.
        said.retain(|said| {
            !self.ranks()
                || said.has_bounds()
                || said.criterion.side.is_some()
                || said.criterion.figure.is_flag()
                || said.head.takes_away()
        });
        self.drop_one_bound();
        let names_the_day_before = said.iter().any(|said| said.head.is_previous);
        if self.asks(Report::Next) && !names_the_day_before {
            self.move_to_the_day_before(&mut said)?;
        }
        let mut is_fresh = vec![false; self.criteria.len()];
        for one in said {
            self.merge(one, &mut is_fresh)?;
        }
        let run = self.find(|part| matches!(part, Part::Number(Slot::Run, _))).cloned();
        if let (Some(run), Some(days)) = (run, self.numbers(Slot::Run).first()) {
            let earlier = self.criteria.iter_mut().rfind(|criterion| criterion.days_before > 0);
            earlier.ok_or(run.obstacle(Reason::Inexpressible))?.days_before = (*days as u16).max(1);
        }
        Ok(())
    }

    fn drop_one_bound(&mut self) {
        let Some(edge) = self
            .operations
            .iter()
            .find(|edge| matches!(edge.part, Part::Start | Part::End) && edge.takes_away())
        else {
            return;
        };
        for criterion in self.criteria.iter_mut().filter(|criterion| criterion.bounds.len() > 1) {
            criterion
                .bounds
                .retain(|(op, _)| op.is_lower_bound() == (edge.part == Part::End));
        }
    }

    /// Gives a condition for each figure or pattern that the message tests. One that is named twice counts once.
    fn heads(&mut self) -> Vec<Said<'a>> {
        let mut said: Vec<Said<'a>> = Vec::new();
        for operation in &self.operations {
            let (figure, side) = match operation.part {
                Part::Test(term) => (operation.figure(), term.side),
                Part::Item(Item::Event(event)) if operation.is_previous => (Some(event), None),
                _ => continue,
            };
            let Some(figure) = figure else { continue };
            if let Part::Test(term) = operation.part {
                self.query.opening_minutes = term.minutes.or(self.query.opening_minutes);
            }
            let mut new = Said::new(operation, figure);
            new.criterion.side = side;
            let is_same = |old: &&mut Said<'_>| {
                let agrees =
                    old.criterion.side.is_none() || side.is_none() || old.criterion.side == side || figure.is_flag();
                let is_one_role = old.head.is_previous == operation.is_previous
                    && (old.head.verb == Verb::Remove) == (operation.verb == Verb::Remove);
                let are_two_prices = old.criterion.is_level() && old.criterion.figure != figure;
                old.criterion.is_akin(&new.criterion) && is_one_role && agrees && !are_two_prices
            };
            let is_opening = |figure: Figure| matches!(figure.family.as_str(), "opening" | "break");
            match said.iter_mut().find(is_same) {
                Some(old) => old.absorb(&new),
                None => match said.iter_mut().find(|old| {
                    is_opening(old.criterion.figure)
                        && is_opening(figure)
                        && old.head.is_previous == operation.is_previous
                }) {
                    // In "breaks the high of the opening range", the break is that range's.
                    Some(old) => {
                        old.absorb(&new);
                        old.criterion.figure = Figure::built_in("opening_any");
                    }
                    None => said.push(new),
                },
            }
        }
        said
    }

    /// Gives the figure that a direction or a threshold with no figure of its own is about, if the query implies one.
    fn implied_figure(&self, said: &[Said<'_>]) -> Option<Figure> {
        let mut tested = said.iter().map(|said| &said.criterion).chain(&self.criteria);
        if tested.any(|criterion| criterion.figure.family == "gap_fill") {
            return Some(Figure::built_in("gap_pct"));
        }
        let shown = self
            .operations
            .iter()
            .find_map(|operation| operation.figure().filter(|_| matches!(operation.part, Part::Show(_))));
        shown.or(self.measures.iter().find_map(|measure| measure.field))
    }

    fn attach_sides(&mut self, said: &mut Vec<Said<'a>>) -> Result<(), Obstacle> {
        let has_break = self
            .criteria
            .iter()
            .any(|criterion| criterion.figure.is_flag() && criterion.takes_a_side());
        let switches_break = has_break
            && self
                .find(|part| matches!(part, Part::Stat(_) | Part::Report(Report::Time)))
                .is_none();
        // A list of the ways to break a range asks for all of them, which every share of its breaks gives.
        let lists_all = [Side::UpOnly, Side::DownOnly].into_iter().all(|side| {
            self.operations
                .iter()
                .any(|own| own.part == Part::Side(side) && !own.takes_away())
        });
        for operation in self.operations.clone() {
            let side = match operation.part {
                Part::Side(_) if lists_all => continue,
                Part::Side(side) if operation.verb != Verb::Remove => side,
                Part::Show(term) if switches_break && let Some(side) = term.side => {
                    self.operations.retain(|other| other.part != operation.part);
                    side
                }
                _ => continue,
            };
            let heads = said.iter_mut().filter(|said| said.criterion.takes_a_side());
            if let Some(head) = heads.min_by_key(|said| (said.criterion.side.is_some(), said.head.distance(&operation)))
            {
                head.criterion.side = Some(either(head.criterion.side, side));
                head.criterion.is_negated |= operation.verb == Verb::Exclude && side == Side::Neither;
                continue;
            }
            let mut old = self.criteria.iter().filter(|criterion| criterion.takes_a_side());
            let figure = old.next().map(|criterion| criterion.figure);
            if figure.is_none() && (self.ranks() || self.order.is_some() && self.query.what == What::Days) {
                continue;
            }
            let implied = self
                .implied_figure(said)
                .filter(|figure| figure.with_sign(true).is_some());
            let figure = figure.or(implied).ok_or(operation.obstacle(Reason::Unclear))?;
            let mut new = Said::new(&operation, figure);
            new.criterion.side = Some(side);
            new.criterion.is_counted = false;
            said.push(new);
        }
        Ok(())
    }

    fn attach_thresholds(&self, said: &mut Vec<Said<'a>>) -> Result<(), Obstacle> {
        let is_threshold =
            |operation: &&Operation<'_>| matches!(operation.part, Part::Number(Slot::Value | Slot::Level, _));
        let numbers: Vec<&Operation<'a>> = self.operations.iter().filter(is_threshold).collect();
        let has_new_number = numbers.iter().any(|number| number.verb != Verb::Remove);
        for number in &numbers {
            let Part::Number(slot, quantity) = number.part else {
                continue;
            };
            if number.verb == Verb::Remove && has_new_number {
                continue;
            }
            let mut threshold = Threshold {
                op: quantity.is_or_more.then_some(Comparison::AtLeast),
                shift: None,
                quantity,
                is_added: number.verb == Verb::Add,
            };
            // A comparison belongs to the number nearest to it, and on a tie to the one after it.
            for word in self.operations.iter().filter(|word| word.verb != Verb::Remove) {
                let nearest = numbers.iter().rev().min_by_key(|other| other.distance(word));
                match word.part {
                    _ if nearest.is_none_or(|nearest| nearest.place != number.place) => {}
                    Part::Op(op) => threshold.op = Some(op),
                    Part::Shift(sign) if !quantity.is_target => threshold.shift = Some(sign),
                    _ => {}
                }
            }
            if quantity.is_implied && threshold.op.is_none() {
                return Err(number.obstacle(Reason::Unclear));
            }
            // Of two bounds, the one that is named moves alone.
            if let Some(edge) = self.find(|part| matches!(part, Part::Start | Part::End)) {
                let bounds = self.criteria.iter().flat_map(|criterion| &criterion.bounds);
                let old = bounds
                    .map(|(op, _)| *op)
                    .find(|op| op.is_lower_bound() == (edge.part == Part::Start));
                let usual = if edge.part == Part::Start {
                    Comparison::AtLeast
                } else {
                    Comparison::AtMost
                };
                threshold.op = threshold
                    .op
                    .filter(|op| op.is_lower_bound() == usual.is_lower_bound() && old.is_none())
                    .or(old)
                    .or(Some(usual));
                threshold.is_added = true;
            }
            // A number belongs to the figure before it, unless that has one already and a later one is nearer.
            let fitting = said
                .iter_mut()
                .filter(|said| fits(said.criterion.figure, slot, quantity));
            let head = fitting.min_by_key(|said| {
                let is_later = said.head.place > number.place;
                said.head.distance(number) + if is_later { 3 } else { 4 * said.thresholds.len().min(1) }
            });
            match head {
                Some(head) => head.thresholds.push(threshold),
                None => {
                    let figure = self
                        .figure_for(slot, threshold, said)
                        .ok_or(number.obstacle(Reason::Unclear))?;
                    let mut new = Said::new(number, figure);
                    new.thresholds.push(threshold);
                    said.push(new);
                }
            }
        }
        // A comparison with no number turns the query's own: "and less?".
        let has_direction = said
            .iter()
            .any(|said| said.criterion.side.is_some() || said.criterion.figure.is_flag());
        if let Some(word) = self
            .find(|part| matches!(part, Part::Op(_) | Part::Shift(_)))
            .filter(|word| numbers.is_empty() && !has_direction && word.verb != Verb::Remove)
        {
            let mut bounded = self.criteria.iter().filter(|criterion| criterion.bounds.len() == 1);
            let (Part::Op(op), Some(old), None) = (&word.part, bounded.next(), bounded.next()) else {
                return Err(word.obstacle(Reason::Unclear));
            };
            if !said.iter().any(|said| said.criterion.is_akin(old)) {
                said.push(Said::new(word, old.figure));
            }
            for own in said.iter_mut().filter(|said| said.criterion.is_akin(old)) {
                own.criterion.bounds = vec![(*op, old.bounds[0].1)];
            }
        }
        Ok(())
    }

    /// Chooses the figure of a threshold that names none: that of the query's nearest threshold, or what its unit implies.
    fn figure_for(&self, slot: Slot, threshold: Threshold, said: &[Said<'_>]) -> Option<Figure> {
        let quantity = threshold.quantity;
        let remoteness = |criterion: &&Criterion| {
            let unit_differs = unit(quantity).is_some_and(|unit| unit != criterion.figure.unit);
            let ratio = criterion
                .bounds
                .first()
                .map_or(1e9, |(_, value)| (value / quantity.value).abs().ln().abs());
            ratio + f64::from(unit_differs) * 100.0
        };
        let fitting = self.criteria.iter().filter(|criterion| {
            fits(criterion.figure, slot, quantity) || quantity.unit.is_none() && !criterion.bounds.is_empty()
        });
        let old = fitting
            .min_by(|a, b| remoteness(a).total_cmp(&remoteness(b)))
            .map(|criterion| criterion.figure);
        if old.is_some() || slot == Slot::Level {
            return old.or(threshold.op.map(|_| Figure::built_in("high")));
        }
        let by_unit = unit(quantity).map(|unit| match unit {
            Unit::Percent => "change_pct",
            Unit::Contracts => "volume",
            _ => "range",
        });
        let implied = self.implied_figure(said).filter(|figure| fits(*figure, slot, quantity));
        implied.or(by_unit.map(Figure::built_in))
    }

    /// In "and the day after them?", the days that were chosen or counted become the day before.
    fn move_to_the_day_before(&mut self, said: &mut [Said<'_>]) -> Result<(), Obstacle> {
        if self.criteria.iter().any(|criterion| criterion.days_before > 0) {
            return Ok(());
        }
        self.criteria
            .extend(self.query.filters.event.take().map(Criterion::new));
        let own = said
            .iter_mut()
            .filter(|said| !said.head.is_counted && self.is_new)
            .map(|said| &mut said.criterion);
        let mut has_moved = false;
        for criterion in self.criteria.iter_mut().chain(own) {
            criterion.days_before = 1;
            criterion.is_counted = false;
            has_moved = true;
        }
        match self.find(|part| *part == Part::Report(Report::Next)) {
            Some(next) if !has_moved || self.query.top_n.is_some() => Err(next.obstacle(Reason::Inexpressible)),
            _ => Ok(()),
        }
    }

    /// Puts a condition into the query. It takes the place of its kin, whose unsaid parts it keeps.
    fn merge(&mut self, said: Said<'_>, is_fresh: &mut Vec<bool>) -> Result<(), Obstacle> {
        let kin = self.find_kin(&said, is_fresh)?;
        if said.head.verb == Verb::Remove && !self.asks(Report::Count) && !self.asks(Report::Share) {
            if let Some(place) = kin {
                self.criteria.remove(place);
                is_fresh.remove(place);
                return Ok(());
            }
            if !said.criterion.figure.is_flag() && said.criterion.side.is_none() && said.thresholds.is_empty() {
                return Err(said.head.obstacle(Reason::Unclear));
            }
        }
        let fills_gaps = self.implied_figure(&[]).is_some_and(|figure| figure.family == "gap") && self.query.what != What::Days
            || self.find(|part| matches!(part, Part::Test(term) if term.figure.is_some_and(|figure| figure.family == "gap_fill"))).is_some();
        let criterion = said.complete(kin.map(|place| &self.criteria[place]), fills_gaps)?;
        if let Some(place) = kin {
            self.criteria[place] = criterion;
            is_fresh[place] = true;
            return Ok(());
        }
        // A new outcome, a new day before and a rival pattern each replace the old, unless they are added.
        let rivals = if let Part::Test(term) = said.head.part {
            &term.rivals[..]
        } else {
            &[]
        };
        let mut criterion = criterion;
        for place in (0..self.criteria.len()).rev() {
            let old = &self.criteria[place];
            let is_rival = rivals.contains(&old.figure.family);
            let has_same_role =
                old.is_counted && criterion.is_counted || old.days_before > 0 && criterion.days_before > 0;
            if !is_fresh[place] && said.head.verb != Verb::Add && (is_rival || has_same_role) {
                criterion.is_counted |= old.is_counted;
                criterion.days_before = criterion.days_before.max(old.days_before.min(1));
                self.criteria.remove(place);
                is_fresh.remove(place);
            }
        }
        self.criteria.push(criterion);
        is_fresh.push(true);
        Ok(())
    }

    /// Finds the query's condition that a message speaks of. Two that fit equally are a question.
    fn find_kin(&self, said: &Said<'_>, is_fresh: &[bool]) -> Result<Option<usize>, Obstacle> {
        let new = &said.criterion;
        let mut fits = Vec::new();
        for (place, old) in self.criteria.iter().enumerate() {
            let has_other_role = new.days_before > 0 && old.days_before == 0 || new.is_counted && old.days_before > 0;
            if old.is_akin(new) && !has_other_role && !is_fresh[place] {
                let sameness = u8::from(new.side.is_some() && old.side == new.side)
                    + u8::from(old.bounds.is_empty() == said.thresholds.is_empty());
                fits.push((sameness + u8::from(new.is_counted && old.is_counted), place));
            }
        }
        fits.sort_unstable();
        match fits[..] {
            [.., (second, _), (best, _)] if second == best => Err(said.head.obstacle(Reason::Unclear)),
            _ => Ok(fits.last().map(|(_, place)| *place)),
        }
    }
}

impl<'a> Said<'a> {
    fn new(head: &Operation<'a>, figure: Figure) -> Self {
        Self {
            head: head.clone(),
            criterion: Criterion {
                is_negated: head.takes_away(),
                days_before: head.is_previous.into(),
                is_counted: head.is_counted,
                side: None,
                ..Criterion::new(figure)
            },
            thresholds: Vec::new(),
        }
    }

    fn has_bounds(&self) -> bool {
        !self.thresholds.is_empty() || !self.criterion.bounds.is_empty()
    }

    fn absorb(&mut self, other: &Self) {
        self.criterion.side = other
            .criterion
            .side
            .map(|side| either(self.criterion.side, side))
            .or(self.criterion.side);
        self.criterion.is_counted |= other.criterion.is_counted;
        self.criterion.is_negated |= other.criterion.is_negated;
        self.head.place[1] = other.head.place[1];
    }

    /// Gives the whole criterion. `fills_gaps` says that a gap with no direction is meant by its size.
    fn complete(&self, old: Option<&Criterion>, fills_gaps: bool) -> Result<Criterion, Obstacle> {
        let unclear = || self.head.obstacle(Reason::Unclear);
        let mut new = self.criterion.clone();
        if let Some(old) = old {
            let keeps_direction =
                new.figure.is_signed || new.figure.is_flag() || !matches!(self.head.part, Part::Test(_));
            new.side = new.side.or(old.side.filter(|_| keeps_direction));
            if !new.is_level() {
                new.figure = if keeps_direction {
                    old.figure
                } else {
                    old.figure.with_sign(false).unwrap_or(new.figure)
                };
                new.figure = self
                    .head
                    .basis
                    .and_then(|family| new.figure.in_family(family))
                    .unwrap_or(new.figure);
            }
            new.days_before = old.days_before.max(new.days_before);
            new.is_counted |= old.is_counted;
            // "Only up" is followed by "and down?".
            if matches!((old.side, new.side), (Some(Side::UpOnly), Some(Side::Down))) {
                new.side = Some(Side::DownOnly);
            }
            let adds = self.head.verb == Verb::Add || self.thresholds.iter().any(|threshold| threshold.is_added);
            if new.bounds.is_empty() && (self.thresholds.is_empty() || adds) {
                new.bounds.clone_from(&old.bounds);
            }
        }
        let old_bound = old.and_then(|old| old.bounds.first().copied());
        let mut has_sign = false;
        for threshold in &self.thresholds {
            let Quantity { mut value, up_to, .. } = threshold.quantity;
            let is_large =
                threshold.quantity.unit.is_none() && new.figure.unit == Unit::Percent && value.abs() >= MIN_POINTS;
            if let Some(unit) = unit(threshold.quantity)
                .filter(|_| new.figure.unit != Unit::Price)
                .or(is_large.then_some(Unit::Points))
            {
                new.figure = new.figure.in_unit(unit).ok_or_else(unclear)?;
            }
            if let Some(sign) = threshold.shift {
                value = old_bound.ok_or_else(unclear)?.1 + sign * value;
            }
            has_sign |= value < 0.0;
            let op = threshold
                .op
                .or(old_bound.map(|(op, _)| op))
                .unwrap_or(Comparison::AtLeast);
            let bounds = up_to.map_or(vec![(op, value)], |up_to| {
                vec![
                    (Comparison::AtLeast, value.min(up_to)),
                    (Comparison::AtMost, value.max(up_to)),
                ]
            });
            new.bounds
                .retain(|(own, _)| bounds.iter().all(|(op, _)| op.is_lower_bound() != own.is_lower_bound()));
            new.bounds.extend(bounds);
        }
        new.bounds.sort_by_key(|(op, _)| !op.is_lower_bound());
        let follows_its_bound = match self.head.part {
            Part::Test(term) => term.is_traded,
            _ => matches!(new.figure.name, "high" | "low"),
        };
        if let Some((op, _)) = new.bounds.first().filter(|_| follows_its_bound) {
            new.figure = Figure::built_in(if op.is_lower_bound() { "high" } else { "low" });
        }
        if has_sign
            && self.criterion.side == Some(Side::Down)
            && self
                .thresholds
                .iter()
                .all(|threshold| threshold.op.is_none_or(Comparison::is_lower_bound))
        {
            // "Fell by more than -2%" says the direction twice.
            new.bounds.iter_mut().for_each(|(_, value)| *value = value.abs());
        } else if has_sign {
            new.figure = new.figure.with_sign(true).ok_or_else(unclear)?;
            if let ([(op, _)], [Threshold { op: None, .. }]) = (&mut new.bounds[..], &self.thresholds[..]) {
                *op = op.mirrored();
            }
            new.set_bounds(new.bounds.clone());
        } else if new.side.is_none()
            && new.figure.family == "gap"
            && (fills_gaps || new.bounds.iter().all(|(op, _)| !op.is_lower_bound()))
        {
            new.figure = new.figure.with_sign(false).ok_or_else(unclear)?;
        }
        Ok(new)
    }
}

/// Two opposite sides are both.
fn either(old: Option<Side>, new: Side) -> Side {
    match (old, new) {
        (Some(Side::Up), Side::Down) | (Some(Side::Down), Side::Up) | (Some(Side::Both), Side::Up | Side::Down) => {
            Side::Both
        }
        _ => new,
    }
}

fn unit(quantity: Quantity) -> Option<Unit> {
    match quantity.unit? {
        values::Unit::Percent => Some(Unit::Percent),
        values::Unit::Points => Some(Unit::Points),
        values::Unit::Contracts => Some(Unit::Contracts),
        values::Unit::Minutes | values::Unit::Days => Some(Unit::Flag),
    }
}

/// Tells whether a number can be a threshold of a figure.
fn fits(figure: Figure, slot: Slot, quantity: Quantity) -> bool {
    match unit(quantity) {
        _ if figure.is_flag() => false,
        None | Some(Unit::Points) if figure.unit == Unit::Price => true,
        None => slot != Slot::Level || figure.unit == Unit::Contracts,
        Some(unit) => figure.in_unit(unit).is_some(),
    }
}
