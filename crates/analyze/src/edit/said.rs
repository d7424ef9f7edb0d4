//! A condition as far as one message says it, and completing it from the one that it replaces.

use sufler_bars::{Comparison, Figure, Side, Unit};
use sufler_reader::values::{self, Quantity};

use super::criterion::Criterion;
use crate::{
    operation::{Operation, Slot, Verb},
    understanding::{Obstacle, Reason},
};

/// A change or a gap with no unit is in points from this size up, and in percent below it.
const MIN_POINTS: f64 = 15.0;

pub(super) struct Said<'a> {
    /// The operation that named the figure, or that stands in for one.
    pub(super) head: Operation<'a>,
    pub(super) criterion: Criterion,
    pub(super) thresholds: Vec<Threshold>,
}

#[derive(Clone, Copy)]
pub(super) struct Threshold {
    pub(super) slot: Slot,
    pub(super) quantity: Quantity,
    pub(super) op: Option<Comparison>,
    /// The number is added to the old threshold, times this.
    pub(super) shift: Option<f64>,
    /// Whether the condition's other bound stays.
    pub(super) is_added: bool,
}

impl Threshold {
    /// A length of time has no unit that a figure could have.
    pub(super) fn unit(self) -> Option<Unit> {
        Some(match self.quantity.unit? {
            values::Unit::Percent => Unit::Percent,
            values::Unit::Points => Unit::Points,
            values::Unit::Contracts => Unit::Contracts,
            values::Unit::Minutes | values::Unit::Days => Unit::Flag,
        })
    }

    pub(super) fn fits(self, figure: Figure) -> bool {
        match self.unit() {
            _ if figure.is_flag() => false,
            None | Some(Unit::Points) if figure.unit == Unit::Price => true,
            None => self.slot != Slot::Level || figure.unit == Unit::Contracts,
            Some(unit) => figure.in_unit(unit).is_some(),
        }
    }

    /// Sets its bounds and its unit on a criterion. `old` is the bound that it replaces.
    fn apply(self, criterion: &mut Criterion, old: Option<(Comparison, f64)>) -> Option<()> {
        let mut value = self.quantity.value;
        let is_large = criterion.figure.unit == Unit::Percent && value.abs() >= MIN_POINTS;
        if let Some(unit) = self.unit().or(is_large.then_some(Unit::Points))
            && !criterion.is_level()
        {
            criterion.figure = criterion.figure.in_unit(unit)?;
        }
        if let Some(sign) = self.shift {
            value = old?.1 + sign * value;
        }
        match self.quantity.up_to {
            Some(other) => {
                criterion.set_bound(Comparison::AtLeast, value.min(other));
                criterion.set_bound(Comparison::AtMost, value.max(other));
            }
            None => criterion.set_bound(self.op.or(old.map(|(op, _)| op)).unwrap_or(Comparison::AtLeast), value),
        }
        Some(())
    }
}

impl<'a> Said<'a> {
    pub(super) fn new(head: &Operation<'a>, figure: Figure, side: Option<Side>) -> Self {
        Self {
            head: head.clone(),
            criterion: Criterion {
                side,
                is_negated: head.takes_away(),
                days_before: head.is_previous.into(),
                is_counted: head.is_counted,
                ..Criterion::new(figure)
            },
            thresholds: Vec::new(),
        }
    }

    pub(super) fn has_bounds(&self) -> bool {
        !self.thresholds.is_empty() || !self.criterion.bounds.is_empty()
    }

    /// Takes in another mention of the same condition. It tells whether that is one.
    pub(super) fn absorb(&mut self, other: &Self) -> bool {
        let (own, new) = (&mut self.criterion, &other.criterion);
        let is_removed = |said: &Operation<'_>| said.verb == Verb::Remove;
        if self.head.is_previous != other.head.is_previous || is_removed(&self.head) != is_removed(&other.head) {
            return false;
        }
        let are_opposite = own.side.zip(new.side).is_some_and(|(a, b)| a != b) && !new.figure.is_flag();
        let is_same = own.figure.family == new.figure.family || own.is_akin(new) && !own.is_level();
        if !is_same && own.is_break() && new.is_break() {
            // In "breaks the high of the opening range", the break is that range's.
            own.figure = Figure::built_in("opening_any");
        } else if !is_same || are_opposite {
            return false;
        }
        if let Some(side) = new.side {
            own.add_side(side);
        }
        own.is_counted |= new.is_counted;
        own.is_negated |= new.is_negated;
        self.head.place[1] = other.head.place[1];
        true
    }

    /// Gives the whole criterion. `is_about_gaps` says that a gap with no direction is meant by its size.
    pub(super) fn complete(&self, old: Option<&Criterion>, is_about_gaps: bool) -> Result<Criterion, Obstacle> {
        let unclear = || self.head.obstacle(Reason::Unclear);
        let mut new = old.map_or(self.criterion.clone(), |old| self.inherit_from(old));
        let old_bound = old.and_then(|old| old.bounds.first().copied());
        for threshold in &self.thresholds {
            threshold.apply(&mut new, old_bound).ok_or_else(unclear)?;
        }
        let is_traded = match self.head.tested().and(self.head.term()) {
            Some(term) => term.is_traded,
            None => new.figure.is("high") || new.figure.is("low"),
        };
        if let Some((op, _)) = new.bounds.first().filter(|_| is_traded) {
            new.figure = Figure::built_in(if op.is_lower_bound() { "high" } else { "low" });
        }
        let is_only_capped = new.bounds.iter().all(|(op, _)| !op.is_lower_bound());
        if self.thresholds.iter().any(|threshold| threshold.quantity.value < 0.0) {
            self.read_sign(&mut new).ok_or_else(unclear)?;
        } else if new.side.is_none() && new.figure.is("gap") && (is_about_gaps || is_only_capped) {
            new.figure = new.figure.with_sign(false).ok_or_else(unclear)?;
        }
        Ok(new)
    }

    /// Fills in from an old criterion what the message leaves unsaid.
    fn inherit_from(&self, old: &Criterion) -> Criterion {
        let mut new = self.criterion.clone();
        // "Moved either way" is the one thing that takes a direction away.
        let keeps_direction = new.figure.is_signed || new.figure.is_flag() || self.head.tested().is_none();
        if keeps_direction {
            new.side = new.side.or(old.side);
        }
        if !new.is_level() {
            let figure = old
                .figure
                .with_sign(false)
                .filter(|_| !keeps_direction)
                .unwrap_or(old.figure);
            new.figure = self
                .head
                .basis
                .and_then(|family| figure.in_family(family))
                .unwrap_or(figure);
        }
        // "Only up" is followed by "and down?".
        if (old.side, new.side) == (Some(Side::UpOnly), Some(Side::Down)) {
            new.side = Some(Side::DownOnly);
        }
        new.days_before = old.days_before.max(new.days_before);
        new.is_counted |= old.is_counted;
        let adds = self.head.verb == Verb::Add || self.thresholds.iter().any(|threshold| threshold.is_added);
        if !self.has_bounds() || adds {
            new.bounds.clone_from(&old.bounds);
        }
        new
    }

    /// A negative threshold bounds the figure itself, and not the size of its move.
    fn read_sign(&self, criterion: &mut Criterion) -> Option<()> {
        let exceeds = |threshold: &Threshold| threshold.op.is_none_or(Comparison::is_lower_bound);
        // "Fell by more than -2%" only says the direction twice.
        if self.criterion.side == Some(Side::Down) && self.thresholds.iter().all(exceeds) {
            for (_, value) in &mut criterion.bounds {
                *value = value.abs();
            }
            return Some(());
        }
        criterion.figure = criterion.figure.with_sign(true)?;
        let mut bounds = criterion.bounds.clone();
        if let ([(op, _)], [Threshold { op: None, .. }]) = (&mut bounds[..], &self.thresholds[..]) {
            *op = op.mirrored();
        }
        criterion.set_signed_bounds(bounds);
        Some(())
    }
}
