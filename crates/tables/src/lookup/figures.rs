//! Whether a figure of a question is the one in a row.

use crate::{Unit, Value, dataset::Item};

/// The distances of the ways to fit, the best first. A band adds up to 1, by how far its one end is.
const NO_UNIT: f32 = 0.05;
const RESCALED: f32 = 0.1;
pub(super) const IN_BAND: f32 = 1.0;
pub(super) const MULTIPLE: f32 = 3.0;

fn same(a: f64, b: f64) -> bool {
    a == b || (a - b).abs() < 1e-6
}

/// Tells how far the asked values are from the items that `items` start with. It gives `None` if they don't fit.
pub(super) fn distance(asked: &[Value], items: &[Item]) -> Option<f32> {
    match asked {
        [only] => single(*only, items[0].value),
        _ => size(asked, items.get(..asked.len())?),
    }
}

/// A size may be given in centimetres where the table has millimetres, with its length in metres, or turned around.
fn size(asked: &[Value], items: &[Item]) -> Option<f32> {
    let number = |value: Value| match value {
        Value::Number(number, _) => number,
        _ => f64::NAN,
    };
    let pairs = || {
        asked
            .iter()
            .zip(items)
            .map(|(asked, item)| (number(*asked), number(item.value)))
    };
    if pairs().all(|(asked, own)| same(asked, own)) {
        return Some(0.0);
    }
    let is_scaled = [10.0, 0.1, 100.0, 1e3, 1e-3]
        .iter()
        .any(|scale| pairs().all(|(asked, own)| same(asked * scale, own)));
    let has_metres = asked.len() > 2
        && pairs().all(|(asked, own)| same(asked, own) || same(asked * 1e3, own) || same(asked, own * 1e3));
    let is_turned = asked.len() == 2
        && asked
            .iter()
            .rev()
            .zip(items)
            .all(|(asked, item)| same(number(*asked), number(item.value)));
    (is_scaled || has_metres || is_turned).then_some(RESCALED)
}

/// Gives the asked number in the row's unit.
fn converted(number: f64, asked: Option<Unit>, own: Option<Unit>) -> Option<f64> {
    match asked.zip(own) {
        Some((asked, own)) if asked.kind == own.kind => Some(number * asked.size / own.size),
        Some((asked, own)) if asked.counts_things() && own.counts_things() => Some(number),
        Some(_) => None,
        None => Some(number),
    }
}

fn single(asked: Value, own: Value) -> Option<f32> {
    match (asked, own) {
        (Value::Days(asked), Value::Days(own)) if asked & own != 0 => Some((own & !asked).count_ones() as f32 / 7.0),
        (Value::Per(asked), Value::Per(own)) if asked == own => Some(0.0),
        (Value::Per(asked), Value::Number(..) | Value::Band(..)) if own.unit().is_some() => {
            let as_one = single(Value::Number(1.0, Some(asked)), own).filter(|distance| *distance < MULTIPLE);
            as_one.or((own.unit() == Some(asked)).then_some(MULTIPLE))
        }
        (Value::Number(number, Some(unit)), Value::Per(own)) if unit.kind == own.kind => {
            Some(if same(number * unit.size, own.size) {
                0.0
            } else {
                multiple(unit, own)
            })
        }
        (Value::Number(number, unit), Value::Number(own, own_unit)) => {
            if same(converted(number, unit, own_unit)?, own) {
                return Some(if unit.is_some() && own_unit.is_none() {
                    NO_UNIT
                } else {
                    0.0
                });
            }
            // «6 метров» is the 6000 of a size, and «3 часа» are three of «1 час».
            let is_in_base_units = own_unit.is_none()
                && unit.is_some_and(|unit| same(number * unit.size, own) || same(number * unit.size, own * 1e3));
            let multiples = unit
                .zip(own_unit)
                .filter(|_| own == 1.0)
                .map(|(unit, own)| multiple(unit, own));
            is_in_base_units.then_some(RESCALED).or(multiples)
        }
        (Value::Number(number, unit), Value::Band(low, high, own_unit)) => {
            let number = converted(number, unit, own_unit)?;
            let period = own_unit
                .and_then(Unit::period)
                .filter(|_| number < low && high.is_finite());
            let number = number + period.unwrap_or(0.0);
            if !(low..=high).contains(&number) {
                return None;
            }
            let slack = if low.is_infinite() {
                1.0 - number / high
            } else if high.is_infinite() {
                1.0 - low / number
            } else {
                // An hour or a day at which one period ends is the first of the next.
                f64::from(number == high && own_unit == Some(Unit::CLOCK))
            };
            Some(IN_BAND + (slack as f32).clamp(0.0, 1.0))
        }
        (Value::Band(low, high, unit), Value::Band(own_low, own_high, own_unit)) => {
            let low = converted(low, unit, own_unit)?;
            let high = converted(high, unit, own_unit)?;
            if (same(low, own_low) || low.is_infinite()) && (same(high, own_high) || high.is_infinite()) {
                return Some(0.0);
            }
            // A month is in every season that has some of it.
            if unit == Some(Unit::DATE) {
                let overlaps = |shift: f64| low + shift < own_high && high + shift > own_low;
                return (own_unit == unit && (overlaps(0.0) || overlaps(1200.0))).then_some(IN_BAND);
            }
            // «Свыше 5» lies just inside the band that starts at 5.
            let inside = if high.is_infinite() { low + 1e-3 } else { high };
            single(Value::Number(inside, own_unit), own)
                .filter(|_| low.is_infinite() || high.is_infinite() || low >= own_low)
        }
        (Value::Band(low, high, unit), Value::Number(own, own_unit)) if low.is_infinite() || high.is_infinite() => {
            let end = if high.is_infinite() { low } else { high };
            same(converted(end, unit, own_unit)?, own).then_some(RESCALED)
        }
        _ => None,
    }
}

/// A price by the asked unit is nearer than one by another of its kind.
fn multiple(asked: Unit, own: Unit) -> f32 {
    MULTIPLE + f32::from(asked != own)
}
