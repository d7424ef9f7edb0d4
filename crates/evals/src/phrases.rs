//! Reading Duckling's Russian examples of numerals, sums and durations.

use std::path::Path;

use anyhow::Result;
use serde_json::Value;
use sufler_lang::{Amount, Unit, spoken_amounts, words};

use crate::bench::read_lines;

pub(crate) fn report(folder: &Path) -> Result<()> {
    let (mut right, mut all) = (0, 0);
    for kind in ["numeral", "money", "duration"] {
        let examples: Vec<Value> = read_lines(&folder.join(format!("duckling_{kind}.jsonl")))?;
        for example in examples
            .iter()
            .filter(|example| kind != "money" || example["expected"]["currency"] == "RUB")
        {
            let text = example["text"].as_str().unwrap_or_default();
            let is_right = matches!(&spoken_amounts(text, &words(text))[..], [amount] if is_expected(amount, &example["expected"]));
            if !is_right {
                println!("misread: {text}");
            }
            (right, all) = (right + usize::from(is_right), all + 1);
        }
    }
    println!("{right} of {all} read right: {:.3}", right as f64 / all as f64);
    Ok(())
}

fn is_expected(amount: &Amount, expected: &Value) -> bool {
    let unit = match expected["unit"].as_str() {
        Some("second") => Unit::Seconds,
        Some("minute") => Unit::Minutes,
        Some("hour") => Unit::Hours,
        Some("day") => Unit::Days,
        Some("week") => Unit::Weeks,
        Some("month") => Unit::Months,
        Some("quarter") => Unit::Quarters,
        Some(_) => Unit::Years,
        None if expected["currency"].is_string() => Unit::Roubles,
        None => Unit::Other,
    };
    let value = expected["value"]
        .as_f64()
        .or(expected["values"][0].as_f64())
        .unwrap_or(f64::NAN);
    (amount.unit == Unit::Other) == (unit == Unit::Other)
        && amount.agrees_with(&Amount {
            value,
            unit,
            words: 0..0,
        })
}
