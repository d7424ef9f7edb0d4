//! A number, or a range of two, with its sign and unit.

use super::{Cue, Part};
use crate::Span;

/// A number before «m» is in millions if it is less than this, and in minutes otherwise.
const MIN_MINUTES: f64 = 5.0;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Quantity {
    pub value: f64,
    /// The other end of a range.
    pub up_to: Option<f64>,
    pub unit: Option<Unit>,
    pub is_ordinal: bool,
    /// Whether something is set *to* it, as against moved *by* it.
    pub is_target: bool,
    /// Whether only its unit was said.
    pub is_implied: bool,
    /// Whether a plus follows it, as in `300+`.
    pub is_or_more: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Unit {
    Percent,
    Points,
    Contracts,
    Minutes,
    Days,
}

impl Quantity {
    pub fn of(value: f64) -> Self {
        Self {
            value,
            ..Self::default()
        }
    }
}

impl Span<'_> {
    pub fn quantity(&self) -> Option<Quantity> {
        quantity(&self.parts("quantity")?)
    }

    /// Reads one quantity, or a list of them.
    pub fn quantities(&self) -> Option<Vec<Quantity>> {
        let parts = self.parts("quantity")?;
        let word_before = self
            .with_place(self.place.start.saturating_sub(1)..self.place.start)
            .parts("quantity");
        if matches!(word_before.as_deref(), Some([Part::Cue(Cue::To | Cue::Before)])) {
            return Some(vec![Quantity {
                is_target: true,
                ..quantity(&parts)?
            }]);
        }
        if parts.contains(&Part::Cue(Cue::Between)) {
            return Some(vec![quantity(&parts)?]);
        }
        let listed = parts.split(|part| *part == Part::Cue(Cue::And));
        listed.filter(|parts| !parts.is_empty()).map(quantity).collect()
    }
}

fn quantity(parts: &[Part]) -> Option<Quantity> {
    let mut quantity = Quantity::default();
    let mut values: Vec<f64> = Vec::new();
    let mut sign = 1.0;
    let mut scale = 1.0;
    let mut is_range = false;
    for part in parts {
        if let Part::Number(number) = part {
            values.push(sign * number.value);
            quantity.is_ordinal = number.is_ordinal;
            sign = 1.0;
            continue;
        }
        match part.cue()? {
            Cue::Dash | Cue::To | Cue::Before | Cue::And if values.len() == 1 && !is_range => is_range = true,
            Cue::To | Cue::Before if values.is_empty() => quantity.is_target = true,
            Cue::Dash | Cue::Minus => sign = -1.0,
            Cue::Plus => quantity.is_or_more = !values.is_empty(),
            Cue::MillionsOrMinutes if *values.last()? >= MIN_MINUTES => quantity.unit = Some(Unit::Minutes),
            Cue::Millions | Cue::MillionsOrMinutes => scale = 1e6,
            Cue::Thousands => scale = 1e3,
            Cue::Percent => quantity.unit = Some(Unit::Percent),
            Cue::Points => quantity.unit = Some(Unit::Points),
            Cue::Contracts => quantity.unit = Some(Unit::Contracts),
            Cue::Minute => quantity.unit = Some(Unit::Minutes),
            Cue::Hour => (quantity.unit, scale) = (Some(Unit::Minutes), 60.0),
            Cue::Day => quantity.unit = quantity.unit.or(Some(Unit::Days)),
            Cue::First | Cue::Trailing | Cue::Last | Cue::From | Cue::Between | Cue::Inclusive | Cue::Upon => {}
            _ => return None,
        }
    }
    // A percent or an hour with no number is one of it, and so is the word for "first".
    let is_first = parts.contains(&Part::Cue(Cue::First));
    if values.is_empty()
        && (parts.contains(&Part::Cue(Cue::Percent)) || parts.contains(&Part::Cue(Cue::Hour)) || is_first)
    {
        values.push(sign);
        quantity.is_implied = true;
        quantity.is_ordinal = quantity.unit.is_none();
    }
    match values[..] {
        [value] => quantity.value = value * scale,
        [from, to] if is_range => (quantity.value, quantity.up_to) = (from * scale, Some(to * scale)),
        _ => return None,
    }
    Some(quantity).filter(|quantity| quantity.value.is_finite())
}
