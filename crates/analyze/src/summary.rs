//! A model's wording of a few rows, for an owner who asks for it.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use sufler_bars::Row;
use sufler_domain::{Prompt, Purpose, Rejection, Table, Task};
use sufler_lang::{Language, amounts, words};

const MAX_CHARS: usize = 700;
/// A number up to this one that is written as a word may be a count of the rows, and isn't checked.
const MAX_UNCHECKED: f64 = 5.0;

pub(crate) struct Summary<'a> {
    /// The query in words.
    pub(crate) query: String,
    pub(crate) rows: &'a [Row],
    pub(crate) language: Language,
    /// Code's own wording.
    pub(crate) finding: String,
    /// Tells whether a text is a forecast or advice.
    pub(crate) advises: &'a (dyn Fn(&str) -> bool + Sync),
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Wording {
    text: String,
}

impl Task for Summary<'_> {
    const PROMPT: &'static Prompt = &Prompt {
        task: "summary",
        purpose: Purpose::Reply,
        system: include_str!("../prompts/summary.liquid"),
        request: include_str!("../prompts/summary.request.liquid"),
    };
    type Proposal = Wording;
    type Answer = String;

    fn variables(&self) -> Value {
        let preview = (self.rows.len() <= Table::TOLD_ROWS).then(|| json!(self.rows).to_string());
        json!({"language": format!("{:?}", self.language), "query": self.query, "row_count": self.rows.len(), "rows": preview})
    }

    fn validate(&self, Wording { text }: Wording) -> Result<String, Rejection> {
        let is_plain = text.chars().count() <= MAX_CHARS && !text.contains(['<', '[', '/']);
        if !is_plain || !self.is_grounded(&text)? || text.split([',', '.', ';']).any(self.advises) {
            return Err(Rejection::new(
                "give the rows' figures in up to three plain sentences, with no forecast, advice or reason",
            ));
        }
        Ok(text.trim().to_owned())
    }

    fn fallback(self) -> String {
        self.finding
    }
}

impl Summary<'_> {
    /// Tells whether a text has a figure of the rows. Each of its figures must be one of those, rounded, or the query's.
    fn is_grounded(&self, text: &str) -> Result<bool, Rejection> {
        let cells = || self.rows.iter().flat_map(Row::values);
        let values: Vec<f64> = cells().filter_map(Value::as_f64).collect();
        let mut named = vec![0.0, 59.0];
        for label in cells().filter_map(Value::as_str).chain([self.query.as_str()]) {
            named.extend(runs_of_digits(label));
        }
        // English groups thousands with commas, which Russian reads as a decimal point.
        let plain = text.replace(',', self.language.say(",", ""));
        let said = words(&plain);
        let mut is_grounded = false;
        for amount in amounts(&plain, &said) {
            let written = &said[amount.words.start];
            let digits = written.form.parse::<f64>().ok().filter(|digits| *digits > 0.0);
            if amount.value <= MAX_UNCHECKED && !written.form.starts_with(|c: char| c.is_ascii_digit()) {
                continue;
            }
            let decimals = written.form.split_once('.').map_or(0, |(_, decimals)| decimals.len());
            let slack = 0.5001 * digits.map_or(1.0, |digits| amount.value / digits) / 10_f64.powi(decimals as i32);
            let sign = plain[..written.span.start].chars().next_back();
            let agrees = |value: &f64| {
                let has_other_sign = sign == Some('+') && *value < 0.0 || sign == Some('−') && *value > 0.0;
                (value.abs() - amount.value).abs() <= slack && !has_other_sign
            };
            if values.iter().any(agrees) {
                is_grounded = true;
            } else if !runs_of_digits(&written.form).iter().all(|part| named.contains(part)) {
                return Err(Rejection(format!("{} is not in the rows", written.form)));
            }
        }
        Ok(is_grounded)
    }
}

fn runs_of_digits(text: &str) -> Vec<f64> {
    text.split(|c: char| !c.is_ascii_digit())
        .filter_map(|run| run.parse().ok())
        .collect()
}
