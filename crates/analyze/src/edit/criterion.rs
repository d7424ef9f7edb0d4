//! A condition as people say it: a figure, a direction and a size. "Fell by over 2%" is the condition `change_pct < -2`.

use sufler_bars::{Comparison, Condition, Figure, Side, Unit};

use crate::understanding::{Obstacle, Reason};

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Criterion {
    pub(super) figure: Figure,
    pub(super) side: Option<Side>,
    /// With a side, these bound the size of the move.
    pub(super) bounds: Vec<(Comparison, f64)>,
    pub(super) is_negated: bool,
    pub(super) days_before: u16,
    pub(super) is_counted: bool,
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
                criterion.set_bounds(group.iter().map(|condition| (condition.op, condition.value)).collect());
            }
            criteria.push(criterion);
        }
        criteria
    }

    /// Takes bounds on the figure itself. If they keep it on one side of zero, that becomes the side.
    pub(super) fn set_bounds(&mut self, bounds: Vec<(Comparison, f64)>) {
        self.bounds = bounds;
        self.side = None;
        if !self.figure.is_signed {
            return;
        }
        if self
            .bounds
            .iter()
            .any(|(op, value)| op.is_lower_bound() && *value >= 0.0)
        {
            self.side = Some(Side::Up);
        } else if self
            .bounds
            .iter()
            .any(|(op, value)| !op.is_lower_bound() && *value <= 0.0)
        {
            self.side = Some(Side::Down);
            self.bounds = mirrored(&self.bounds);
        }
        if self.side.is_some() {
            self.bounds.retain(|bound| *bound != (Comparison::Above, 0.0));
        }
    }

    /// A change counts as one family, whatever it is measured from, and so do prices.
    pub(super) fn is_akin(&self, other: &Self) -> bool {
        let is_change = |criterion: &Self| matches!(criterion.figure.family.as_str(), "change" | "return");
        self.figure.family == other.figure.family
            || is_change(self) && is_change(other)
            || self.is_level() && other.is_level()
    }

    pub(super) fn is_level(&self) -> bool {
        self.figure.unit == Unit::Price
    }

    pub(super) fn takes_a_side(&self) -> bool {
        self.figure.with_sign(true).is_some() || self.figure.on_side(Side::Up).is_some()
    }

    pub(super) fn conditions(&self) -> Result<Vec<Condition>, Obstacle> {
        let unclear = || Obstacle::new(Reason::Unclear, "");
        let mut figure = self.figure;
        let mut bounds = self.bounds.clone();
        match self.side {
            // "Not neither way" is any way.
            Some(Side::Neither)
                if self.is_negated
                    && let Some(any) = Figure::all().find(|any| any.family == figure.family && any.side.is_none()) =>
            {
                return Self {
                    figure: any,
                    side: None,
                    is_negated: false,
                    ..self.clone()
                }
                .conditions();
            }
            _ if figure.is_flag() => {
                figure = self
                    .side
                    .map_or(Some(figure), |side| figure.on_side(side))
                    .ok_or_else(unclear)?;
                bounds = vec![(Comparison::Above, 0.0)];
            }
            Some(side @ (Side::Up | Side::UpOnly | Side::Down | Side::DownOnly)) => {
                figure = figure.with_sign(true).ok_or_else(unclear)?;
                if !bounds.iter().any(|(op, _)| op.is_lower_bound()) {
                    bounds.insert(0, (Comparison::Above, 0.0));
                }
                if matches!(side, Side::Down | Side::DownOnly) {
                    bounds = mirrored(&bounds);
                }
            }
            // With no bounds, a figure that has a sign only has to be there, as in "days with a gap".
            _ if bounds.is_empty() && self.takes_a_side() => {
                figure = figure.with_sign(false).ok_or_else(unclear)?;
                bounds.push((Comparison::Above, 0.0));
            }
            Some(_) => figure = figure.with_sign(false).ok_or_else(unclear)?,
            None => {}
        }
        match &mut bounds[..] {
            [] => return Err(unclear()),
            [(op, _)] if self.is_negated => *op = op.negated(),
            _ if self.is_negated => return Err(Obstacle::new(Reason::Inexpressible, "")),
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
}

fn mirrored(bounds: &[(Comparison, f64)]) -> Vec<(Comparison, f64)> {
    // Subtracting keeps a zero positive.
    bounds.iter().map(|(op, value)| (op.mirrored(), 0.0 - value)).collect()
}
