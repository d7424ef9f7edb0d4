//! Importing files of bars.
//!
//! An import surveys its files, merges them into a staged copy of the series, and swaps that in unless the owner has to
//! be asked first.

mod database;
mod diff;
mod file;
mod merger;
mod outcome;
mod report;
mod ticker;

use std::{collections::BTreeMap, sync::Arc};

use serde_json::json;
use sufler_domain::{ErrorCode, InputFile, Result, message, sql::Database};

pub(crate) use self::{database::BlockingDatabase, outcome::Outcome};
use self::{
    diff::SeriesDiff,
    file::{SurveyedFile, blame_file},
    merger::{Merger, Target},
    outcome::Question,
    ticker::is_ticker_of,
};
use crate::{
    Instrument, MESSAGES, Series,
    sql::{self, series::Origin},
    vendor::{self, Hints},
};

const MAX_SYMBOL_LENGTH: usize = 32;

#[derive(Clone)]
pub(crate) struct Import {
    pub(crate) files: Vec<Arc<dyn InputFile>>,
    pub(crate) symbol: String,
    /// The instrument of that symbol, if the settings have one.
    pub(crate) configured: Option<Instrument>,
    pub(crate) hints: Hints,
    pub(crate) intent: Intent,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Intent {
    /// The import stores nothing.
    Preview,
    /// The import stores the bars unless it has a question.
    Add,
    /// The import stores the bars whatever its question is.
    Replace,
}

/// What an import adds its bars to.
#[derive(Default)]
struct Base {
    /// The live series, unless there is none or the import starts over.
    series: Option<usize>,
    origin: Origin,
}

impl Import {
    pub(crate) async fn run(self, database: &Database) -> Result<Outcome> {
        self.validate()?;
        let work = move |database: &BlockingDatabase| {
            let outcome = self.run_blocking(database);
            outcome.map_err(|cause| cause.code.with(message!(MESSAGES, "import_failed", cause)))
        };
        BlockingDatabase::run_exclusively(database, work).await
    }

    fn validate(&self) -> Result<()> {
        let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "._-=".contains(letter);
        let is_symbol = (1..=MAX_SYMBOL_LENGTH).contains(&self.symbol.len()) && self.symbol.chars().all(is_allowed);
        if !is_symbol {
            return Err(ErrorCode::InvalidRequest.with(message!(MESSAGES, "symbol_invalid", max = MAX_SYMBOL_LENGTH)));
        }
        if self.files.is_empty() {
            return Err(ErrorCode::InvalidRequest.with(message!(MESSAGES, "import_has_no_files")));
        }
        if let Some(name) = &self.hints.timezone {
            vendor::zone(name)?;
        }
        Ok(())
    }

    fn run_blocking(&self, database: &BlockingDatabase) -> Result<Outcome> {
        let live = database.imported_series(&self.symbol)?;
        let mut base = Base::load(database, live.as_ref())?;
        let mut instrument = self.instrument(live.as_ref());
        let files = self.survey(&instrument)?;

        // An import that has all the files of the stored series may correct its zone.
        let is_repeat = base
            .origin
            .files
            .keys()
            .all(|digest| files.iter().any(|file| file.digest == *digest));
        if self.configured.is_none() && (is_repeat || instrument.timezone.is_none()) {
            instrument.timezone = self.zone_of(&files);
        }
        let starts_over = live.is_some_and(|live| live.is_outdated || !live.instrument.cuts_days_as(&instrument));
        if starts_over {
            base = Base::default();
        }

        let target = match self.intent {
            Intent::Preview => Target::Compared(base.series),
            Intent::Add | Intent::Replace => Target::Staged(base.stage_copy(database, &instrument, &files)?),
        };
        let diff = base.empty_diff(database)?;
        let mut merger = Merger {
            database,
            instrument: &instrument,
            hints: &self.hints,
            target,
            diff,
        };
        let mut report = String::new();
        for file in &files {
            let merged = merger
                .merge_file(file, &base.origin)
                .map_err(|cause| blame_file(&*file.input, cause))?;
            report += &report::describe_file(file, &merged, &instrument);
        }
        let diff = merger.diff;

        let mut tickers = files.iter().filter_map(|file| file.survey.ticker.clone());
        let file_ticker = tickers.find(|ticker| !is_ticker_of(&instrument, ticker));
        // One yes answers all the questions, so the gravest is the one that is asked.
        let question = if starts_over {
            Some(Question::StartOver)
        } else {
            question_of(&diff, file_ticker.as_deref())
        };
        let mut outcome = Outcome::new(&instrument, &files, &diff, question, file_ticker);
        outcome.report = report + &report::describe_warnings(&outcome);

        let may_store = question.is_none() || self.intent == Intent::Replace;
        if let Target::Staged(staged) = target
            && may_store
            && !diff.changed_days.is_empty()
        {
            database.commit(move |transaction| sql::series::swap(transaction, staged, &instrument))?;
        }
        Ok(outcome)
    }

    /// Gives the instrument of the settings, or else the stored one, or else one that has nothing but the symbol.
    fn instrument(&self, live: Option<&Series>) -> Instrument {
        if let Some(configured) = &self.configured {
            return configured.clone();
        }
        match live {
            Some(series) => series.instrument.clone(),
            None => Instrument {
                symbol: self.symbol.to_uppercase(),
                ..Instrument::default()
            },
        }
    }

    fn survey(&self, instrument: &Instrument) -> Result<Vec<SurveyedFile>> {
        let mut files = Vec::new();
        for input in &self.files {
            let surveyed = SurveyedFile::new(input.clone(), instrument, &self.hints);
            files.push(surveyed.map_err(|cause| blame_file(&**input, cause))?);
        }
        Ok(files)
    }

    /// Chooses the zone of an instrument that the settings don't know.
    fn zone_of(&self, files: &[SurveyedFile]) -> Option<String> {
        for SurveyedFile { survey, .. } in files {
            if let Some(zone) = &survey.reading.timezone {
                return Some(zone.clone());
            }
            if survey.absolute {
                return Some(self.hints.timezone.as_deref().unwrap_or("UTC").to_owned());
            }
        }
        None
    }
}

/// Gives the gravest question of an import that keeps the stored series. `file_ticker` is another instrument's.
fn question_of(diff: &SeriesDiff, file_ticker: Option<&str>) -> Option<Question> {
    if file_ticker.is_some() {
        return Some(Question::Ticker);
    }
    if diff.replaced_bars > 0 {
        return Some(Question::Replace);
    }
    if diff.jumps_next_to_stored_days() {
        return Some(Question::Ticker);
    }
    None
}

impl Base {
    fn load(database: &BlockingDatabase, live: Option<&Series>) -> Result<Self> {
        let Some(live) = live else { return Ok(Self::default()) };
        let series = live.id;
        let origin = database.read(move |transaction| sql::series::origin(transaction, series))?;
        Ok(Self {
            series: Some(series),
            origin,
        })
    }

    /// Stages a series that has the same bars, and has `files` added to its origin. Gives its id.
    fn stage_copy(
        &self,
        database: &BlockingDatabase,
        instrument: &Instrument,
        files: &[SurveyedFile],
    ) -> Result<usize> {
        let mut origin = self.origin.clone();
        for SurveyedFile { digest, survey, .. } in files {
            origin.files.insert(digest.clone(), json!(survey.reading));
            origin.has_utc_days |= survey.has_utc_days;
        }
        let instrument = instrument.clone();
        let staged = database.write(move |transaction| sql::series::stage(transaction, &instrument, &origin))?;
        if let Some(series) = self.series {
            database.copy_series(series, staged)?;
        }
        Ok(staged)
    }

    fn empty_diff(&self, database: &BlockingDatabase) -> Result<SeriesDiff> {
        let prices = match self.series {
            Some(series) => database.read(move |transaction| sql::bars::opens_and_closes(transaction, series))?,
            None => BTreeMap::new(),
        };
        Ok(SeriesDiff::new(prices))
    }
}
