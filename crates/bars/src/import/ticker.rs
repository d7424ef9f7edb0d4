//! Telling whether the ticker that a file names is an instrument's.

use crate::Instrument;

/// The letters that stand for the months in a future's code.
const MONTH_CODES: &str = "FGHJKMNQUVXZ";

/// Tells whether a ticker such as `NQ.c.0`, `NQH5` or `SPFB.RTS` has the instrument's symbol or one of its aliases.
pub(super) fn is_ticker_of(instrument: &Instrument, ticker: &str) -> bool {
    let names: Vec<String> = instrument
        .aliases
        .iter()
        .chain([&instrument.symbol])
        .map(|name| simplify(name))
        .collect();
    for part in ticker.split(is_punctuation).chain([ticker]) {
        let part = simplify(part);
        if names
            .iter()
            .any(|name| part.strip_prefix(name.as_str()).is_some_and(is_contract_suffix))
        {
            return true;
        }
    }
    false
}

fn is_punctuation(letter: char) -> bool {
    !letter.is_alphanumeric()
}

fn simplify(name: &str) -> String {
    name.to_uppercase().replace(is_punctuation, "")
}

/// A future's code goes on with the letter of its month and its year, or with the number of a continuous series.
fn is_contract_suffix(suffix: &str) -> bool {
    let number = suffix.trim_start_matches(|letter: char| MONTH_CODES.contains(letter));
    number.bytes().all(|byte| byte.is_ascii_digit())
}
