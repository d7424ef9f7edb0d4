//! Merging a file's bars into a series, a few days to a transaction.

use std::collections::BTreeSet;

use jiff::civil::Date;
use serde::Deserialize;
use sufler_domain::{ErrorCode, Result, message, sql::Transaction};

use super::{
    database::BlockingDatabase,
    diff::{DayChange, SeriesDiff},
    file::SurveyedFile,
};
use crate::{
    Bar, Instrument, MESSAGES,
    sql::{self, series::Origin},
    vendor::{self, Hints, Reading},
};

/// A transaction ends with the day in which it reaches either of these.
const MAX_TRANSACTION_BARS: usize = 5_000;
const MAX_TRANSACTION_DAYS: usize = 200;

/// The series into which bars are merged.
#[derive(Clone, Copy)]
pub(super) enum Target {
    Staged(usize),
    /// A preview only compares the bars with those of this series, if there is one.
    Compared(Option<usize>),
}

pub(super) struct Merger<'a> {
    pub(super) database: &'a BlockingDatabase,
    pub(super) instrument: &'a Instrument,
    pub(super) hints: &'a Hints,
    pub(super) target: Target,
    pub(super) diff: SeriesDiff,
}

/// What one file has come to.
pub(super) struct MergedFile {
    pub(super) first_day: Date,
    pub(super) last_day: Date,
    pub(super) days: usize,
    pub(super) new_or_changed_days: usize,
    pub(super) rows_outside_day: usize,
}

/// What one pass over a file has found.
struct Pass {
    days: BTreeSet<Date>,
    rows_outside_day: usize,
}

/// Gives what a day's stored bars become, from those and a file's bars of that day.
type Combine = fn(&[Bar], &[Bar]) -> Vec<Bar>;

impl Merger<'_> {
    /// Merges a file's bars. If `earlier` has the same file read in another way, the bars that it gave then go first.
    pub(super) fn merge_file(&mut self, file: &SurveyedFile, earlier: &Origin) -> Result<MergedFile> {
        let earlier_reading = earlier
            .files
            .get(&file.digest)
            .and_then(|reading| Reading::deserialize(reading).ok());
        if let Some(earlier_reading) = earlier_reading
            && earlier_reading != file.survey.reading
        {
            self.apply(file, &earlier_reading, subtract)?;
        }
        let Pass { days, rows_outside_day } = self.apply(file, &file.survey.reading, vendor::merge)?;
        let (Some(&first_day), Some(&last_day)) = (days.first(), days.last()) else {
            let option = &self.hints.option_names.timezone;
            return Err(ErrorCode::InvalidRequest.with(message!(MESSAGES, "bars_outside_trading_day", option)));
        };
        let new_or_changed_days = days.intersection(&self.diff.changed_days).count();
        self.diff.file_days.extend(&days);
        Ok(MergedFile {
            first_day,
            last_day,
            days: days.len(),
            new_or_changed_days,
            rows_outside_day,
        })
    }

    fn apply(&mut self, file: &SurveyedFile, reading: &Reading, combine: Combine) -> Result<Pass> {
        let mut days = BTreeSet::new();
        let mut batch = Vec::<Bar>::new();
        let mut batch_days = 0;
        let rows_outside_day = reading.read(file.reopen()?, self.instrument, |bar| {
            let starts_a_day = batch.last().is_none_or(|last| last.day != bar.day);
            if starts_a_day {
                if batch.len() >= MAX_TRANSACTION_BARS || batch_days >= MAX_TRANSACTION_DAYS {
                    self.apply_batch(std::mem::take(&mut batch), combine)?;
                    batch_days = 0;
                }
                batch_days += 1;
                days.insert(bar.day);
            }
            batch.push(bar);
            Ok(())
        })?;
        self.apply_batch(batch, combine)?;
        Ok(Pass { days, rows_outside_day })
    }

    fn apply_batch(&mut self, mut bars: Vec<Bar>, combine: Combine) -> Result<()> {
        bars.sort_by_key(|bar| bar.day);
        let target = self.target;
        let work = move |transaction: Transaction<'_>| combine_days(transaction, target, &bars, combine);
        let changes = match target {
            Target::Staged(_) => self.database.write(work)?,
            Target::Compared(_) => self.database.read(work)?,
        };
        for change in &changes {
            self.diff.add(change);
        }
        Ok(())
    }
}

fn subtract(stored: &[Bar], unwanted: &[Bar]) -> Vec<Bar> {
    stored.iter().filter(|bar| !unwanted.contains(bar)).copied().collect()
}

/// Combines bars that are sorted by day with the target's, and saves the changed days if the target is staged.
fn combine_days(
    transaction: Transaction<'_>,
    target: Target,
    bars: &[Bar],
    combine: Combine,
) -> Result<Vec<DayChange>> {
    let mut changes = Vec::new();
    for day_bars in bars.chunk_by(|a, b| a.day == b.day) {
        let day = day_bars[0].day;
        let stored = match target {
            Target::Staged(series) | Target::Compared(Some(series)) => sql::bars::load_day(transaction, series, day)?,
            Target::Compared(None) => Vec::new(),
        };
        let merged = combine(&stored, day_bars);
        if let Target::Staged(series) = target
            && merged != stored
        {
            sql::bars::save_day(transaction, series, day, &merged)?;
        }
        changes.push(DayChange { day, stored, merged });
    }
    Ok(changes)
}
