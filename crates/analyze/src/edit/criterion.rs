//! A condition as people say it: a figure, a direction and a size. "Fell by over 2%" is the condition `change_pct < -2`.

use sufler_bars::{Comparison, Condition, Figure, Side, Unit};

use crate::understanding::{Obstacle, Reason};

type Bounds = Vec<(Comparison, f64)>;

const POSITIVE: (Comparison, f64) = (Comparison::Above, 0.0);

#[derive(Debug, Clone)]
pub(super) struct Criterion {
    pub(super) figure: Figure,
    pub(super) side: Option<Side>,
    /// The lower one comes first. With a side, they bound the size of the move.
    pub(super) bounds: Bounds,
    pub(super) is_negated: bool,
    pub(super) days_before: u16,
    pub(super) is_counted: bool,
    /// Whether this message has set it.
    pub(super) is_fresh: bool,
}

impl Criterion {
    pub(super) fn new(figure: Figure) -> Self {
        Self {
            figure,
            side: figure.side,
            bounds: Vec::new(),
            is_negated: false,
            days_before: 0,
            is_counted: false,
            is_fresh: false,
        }
    }

    pub(super) fn excluding(flag: Figure) -> Self {
        Self {
            is_negated: true,
            ..Self::new(flag)
        }
    }

    /// Puts together the conditions on each figure.
    pub(super) fn of_all(conditions: &[Condition], is_counted: bool) -> Vec<Self> {
        let mut criteria = Vec::new();
        for group in conditions.chunk_by(|a, b| (a.figure, a.days_before) == (b.figure, b.days_before)) {
            let mut criterion = Self {
                days_before: group[0].days_before,
                is_counted,
                ..Self::new(group[0].figure)
            };
            if criterion.figure.is_flag() {
                criterion.is_negated = !group[0].op.is_lower_bound();
            } else {
                criterion.set_signed_bounds(group.iter().map(|condition| (condition.op, condition.value)).collect());
            }
            criteria.push(criterion);
        }
        criteria
    }

    pub(super) fn is_previous(&self) -> bool {
        self.days_before > 0
    }

    pub(super) fn is_event(&self) -> bool {
        self.figure.unit == Unit::Event
    }

    pub(super) fn is_level(&self) -> bool {
        self.figure.unit == Unit::Price
    }

    pub(super) fn is_break(&self) -> bool {
        self.figure.is_flag() && self.takes_a_side()
    }

    /// Tells whether it tests what prices did on the day itself.
    pub(super) fn is_of_own_prices(&self) -> bool {
        !self.is_previous() && !self.is_event()
    }

    pub(super) fn is_own_figure(&self) -> bool {
        !self.is_previous() && !self.figure.is_flag()
    }

    /// A change counts as one family, whatever it is measured from, and so do prices.
    pub(super) fn is_akin(&self, other: &Self) -> bool {
        let are_changes = self.figure.is_change() && other.figure.is_change();
        self.figure.family == other.figure.family || are_changes || self.is_level() && other.is_level()
    }

    pub(super) fn takes_a_side(&self) -> bool {
        self.figure.with_sign(true).is_some() || self.figure.on_side(Side::Up).is_some()
    }

    /// Two opposite sides are both.
    pub(super) fn add_side(&mut self, side: Side) {
        self.side = Some(match (self.side, side) {
            (Some(Side::Up | Side::Both), Side::Down) | (Some(Side::Down | Side::Both), Side::Up) => Side::Both,
            _ => side,
        });
    }

    /// Replaces the lower bound or the upper one.
    pub(super) fn set_bound(&mut self, op: Comparison, value: f64) {
        self.bounds
            .retain(|(own, _)| own.is_lower_bound() != op.is_lower_bound());
        let place = if op.is_lower_bound() { 0 } else { self.bounds.len() };
        self.bounds.insert(place, (op, value));
    }

    /// Takes bounds on the figure itself. If they keep it on one side of zero, that becomes the side.
    pub(super) fn set_signed_bounds(&mut self, bounds: Bounds) {
        let is_up = bounds.iter().any(|(op, value)| op.is_lower_bound() && *value >= 0.0);
        let is_down = bounds.iter().any(|(op, value)| !op.is_lower_bound() && *value <= 0.0);
        self.side = None;
        self.bounds = bounds;
        if self.figure.is_signed && is_up {
            self.side = Some(Side::Up);
        } else if self.figure.is_signed && is_down {
            self.side = Some(Side::Down);
            self.bounds = mirrored(&self.bounds);
        }
        if self.side.is_some() {
            self.bounds.retain(|bound| *bound != POSITIVE);
        }
    }

    pub(super) fn conditions(&self) -> Result<Vec<Condition>, Obstacle> {
        // "Not neither way" is any way.
        if self.is_negated
            && self.side == Some(Side::Neither)
            && let Some(any) = self.figure.on_any_side()
        {
            let condition = Condition::flag(any, true);
            return Ok(vec![Condition {
                days_before: self.days_before,
                ..condition
            }]);
        }
        let (figure, mut bounds) = self.signed_bounds().ok_or(Obstacle::new(Reason::Unclear, ""))?;
        match &mut bounds[..] {
            [] => return Err(Obstacle::new(Reason::Unclear, "")),
            [(op, _)] if self.is_negated => *op = op.negated(),
            _ if self.is_negated => return Err(Obstacle::new(Reason::Unfit, "")),
            _ => {}
        }
        let conditions = bounds.into_iter().map(|(op, value)| Condition {
            figure,
            op,
            value,
            days_before: self.days_before,
        });
        Ok(conditions.collect())
    }

    /// Gives the figure that has its side, and the bounds on that figure itself.
    fn signed_bounds(&self) -> Option<(Figure, Bounds)> {
        let figure = self.figure;
        if figure.is_flag() {
            return Some((
                self.side.map_or(Some(figure), |side| figure.on_side(side))?,
                vec![POSITIVE],
            ));
        }
        let mut bounds = self.bounds.clone();
        let needs_a_move = bounds.iter().all(|(op, _)| !op.is_lower_bound());
        match self.side {
            Some(Side::Up | Side::UpOnly | Side::Down | Side::DownOnly) if needs_a_move => bounds.insert(0, POSITIVE),
            // A gap with no side and no size only has to be there.
            _ if bounds.is_empty() && self.takes_a_side() => return Some((figure.with_sign(false)?, vec![POSITIVE])),
            _ => {}
        }
        Some(match self.side {
            Some(Side::Up | Side::UpOnly) => (figure.with_sign(true)?, bounds),
            Some(Side::Down | Side::DownOnly) => (figure.with_sign(true)?, mirrored(&bounds)),
            Some(Side::Both | Side::Neither) => (figure.with_sign(false)?, bounds),
            None => (figure, bounds),
        })
    }
}

fn mirrored(bounds: &Bounds) -> Bounds {
    // Subtracting keeps a zero positive.
    bounds.iter().map(|(op, value)| (op.mirrored(), 0.0 - value)).collect()
}
