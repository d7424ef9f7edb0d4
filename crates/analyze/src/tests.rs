mod plain_loop;
mod proposals;
mod reading;
mod reports;

use jiff::civil::{Date, date};
use serde_json::Value;
use sufler_bars::{Resolution, Series, instruments};

const LAST_DAY: Date = date(2026, 4, 16);

/// Gives ES and NQ as if their five-minute bars were loaded, in that order.
fn series() -> Vec<Series> {
    let mut futures = instruments("").unwrap();
    futures.retain(|instrument| ["NQ", "ES"].contains(&&*instrument.symbol));
    let with_bars = |(id, instrument)| Series {
        id,
        instrument,
        synthetic: false,
        has_utc_days: false,
        is_outdated: false,
        can_undo: false,
        resolutions: vec![Resolution {
            span: 5,
            phase: 0,
            first: date(2020, 1, 1),
            last: LAST_DAY,
            days: 1,
        }],
    };
    (1..).zip(futures).map(with_bars).collect()
}

/// Tells whether `whole` has everything that `part` has.
fn includes(whole: &Value, part: &Value) -> bool {
    match part {
        Value::Object(fields) => fields.iter().all(|(name, value)| includes(&whole[name], value)),
        Value::Array(items) => {
            let own = whole.as_array().map_or(&[][..], Vec::as_slice);
            own.len() == items.len() && own.iter().zip(items).all(|(own, item)| includes(own, item))
        }
        Value::Number(number) => whole.as_f64() == number.as_f64(),
        _ => whole == part,
    }
}
