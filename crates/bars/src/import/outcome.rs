//! What an import has found, and what it has to ask.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;
use sufler_domain::{Message, excerpt, message};

use super::{diff::SeriesDiff, file::SurveyedFile};
use crate::{Instrument, MESSAGES};

/// The reason why an import stores nothing until the owner agrees.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "BarImportQuestion")]
pub(super) enum Question {
    Ticker,
    StartOver,
    Replace,
}

/// What an import did, or what it would do.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "BarImport")]
pub(crate) struct Outcome {
    /// What was understood, as English text.
    pub(crate) report: String,
    symbol: String,
    #[schemars(with = "Option<String>", extend("format" = "date"))]
    first: Option<Date>,
    #[schemars(with = "Option<String>", extend("format" = "date"))]
    last: Option<Date>,
    /// The number of days for which the files have bars.
    days: usize,
    new_days: usize,
    changed_days: usize,
    /// The number of stored bars that get other prices.
    replaced_bars: usize,
    /// The number of rows that have no prices.
    skipped_rows: usize,
    has_volume: bool,
    /// The dates on which prices jump by a quarter or more.
    #[schemars(with = "Vec<String>")]
    pub(super) jumps: Vec<Date>,
    question: Option<Question>,
    /// The file's own ticker, if it is another instrument's.
    file_ticker: Option<String>,
}

impl Outcome {
    /// Makes an outcome whose report is still empty.
    pub(super) fn new(
        instrument: &Instrument,
        files: &[SurveyedFile],
        diff: &SeriesDiff,
        question: Option<Question>,
        file_ticker: Option<String>,
    ) -> Self {
        let new_days = diff.count_new_days();
        Self {
            report: String::new(),
            symbol: instrument.symbol.clone(),
            first: diff.file_days.first().copied(),
            last: diff.file_days.last().copied(),
            days: diff.file_days.len(),
            new_days,
            changed_days: diff.changed_days.len() - new_days,
            replaced_bars: diff.replaced_bars,
            skipped_rows: files.iter().map(|file| file.survey.blank_rows).sum(),
            has_volume: files.iter().all(|file| file.survey.has_volume),
            jumps: diff.jump_days(),
            question,
            file_ticker,
        }
    }

    /// Words all that the owner would agree to, if the import has a question.
    pub(crate) fn doubts(&self) -> Option<Message> {
        let question = self.question?;
        let symbol = &self.symbol;
        let mut doubts = Vec::new();
        if let Some(ticker) = &self.file_ticker {
            doubts.push(message!(
                MESSAGES,
                "doubt_other_ticker",
                ticker = excerpt(ticker),
                symbol
            ));
        } else if question == Question::Ticker {
            doubts.push(message!(MESSAGES, "doubt_distant_prices", symbol));
        }
        if question == Question::StartOver {
            doubts.push(message!(MESSAGES, "doubt_other_rules", symbol));
        }
        if self.replaced_bars > 0 {
            doubts.push(message!(
                MESSAGES,
                "doubt_replaced_bars",
                symbol,
                count = self.replaced_bars
            ));
        }
        doubts
            .into_iter()
            .reduce(|first, second| message!(MESSAGES, "doubts_joined", first, second))
    }
}
