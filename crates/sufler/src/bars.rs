//! `sufler bars`: importing, listing and removing price bars.

use std::{
    fs::File,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use clap::{Args, Subcommand, ValueEnum};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::json;
use sufler_domain::{
    ErrorCode,
    market::{Bar, DAY_MINUTES, Instrument, Series},
};
use sufler_ingest::bars::{self, DateOrder, Hints, Survey};
use sufler_server::{BarImporter, BarOptions};
use sufler_store::{Db, Durability, IfMissing, Store};

use crate::{owner::Output, settings::Settings};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Import CSV files of bars, plain or gzipped
    Import(Import),
    /// List the loaded symbols
    List,
    /// Delete a symbol's imported bars
    Remove { symbol: String },
}

#[derive(Args)]
pub(crate) struct Import {
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    #[arg(long)]
    symbol: String,
    /// The zone of times that name none, such as America/New_York
    #[arg(long)]
    timezone: Option<String>,
    /// Which end of a bar its time names [default: open; close for NinjaTrader]
    #[arg(long)]
    stamp: Option<End>,
    /// How to read dates such as 01/02/24, if the file doesn't show it
    #[arg(long)]
    date_order: Option<Order>,
    /// The length of a bar, if the file doesn't show it
    #[arg(long, value_name = "MINUTES", value_parser = clap::value_parser!(u16).range(1..=1440))]
    span: Option<u16>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum End {
    Open,
    Close,
}

#[derive(Clone, Copy, ValueEnum)]
enum Order {
    Dmy,
    Mdy,
    Ymd,
}

pub(crate) async fn run(command: Command, settings: &Settings) -> Result<Output> {
    let store = settings.store(IfMissing::Create).await?;
    Ok(match command {
        Command::Import(import) => {
            let report = import.run(&store, &settings.instruments).await?;
            Output::new(report.clone(), json!({"report": report}))
        }
        Command::Remove { symbol } => {
            let series = imported(&store, &symbol).await?.with_context(|| {
                format!("No bars of {symbol} were imported. `sufler bars list` shows those that were.")
            })?;
            store.write(Durability::PowerLoss, move |db| db.remove_series(series.id)).await?;
            Output::new(String::new(), json!({"symbol": symbol, "deleted": true}))
        }
        Command::List => {
            let all = store.read(|db| db.series()).await?;
            let lines = all.iter().map(|Series { instrument, synthetic, resolutions, .. }| {
                let (zone, kind) = (
                    instrument.timezone.as_deref().unwrap_or("its file's clock"),
                    if *synthetic { ", synthetic" } else { "" },
                );
                let parts = resolutions.iter().map(|part| {
                    format!("\n  {} to {}: {} days of {} bars", part.first, part.last, part.days, length(part.span))
                });
                format!("{} ({zone}, day {}{kind}){}", instrument.symbol, instrument.day, parts.collect::<String>())
            });
            Output::lines(
                lines,
                "No bars yet. Load some with `sufler bars import FILE --symbol NQ`.",
                json!({"series": all.iter().map(Series::summary).collect::<Vec<_>>()}),
            )
        }
    })
}

async fn imported(store: &Store, symbol: &str) -> Result<Option<Series>> {
    let all = store.read(|db| db.series()).await?;
    Ok(all.into_iter().find(|series| !series.synthetic && series.instrument.symbol.eq_ignore_ascii_case(symbol)))
}

/// The same import for an upload, whose errors name the route's parameters in place of the flags.
pub(crate) fn importer(store: Store, instruments: Vec<Instrument>) -> BarImporter {
    fn choice<T: ValueEnum>(name: &str, value: Option<String>) -> Result<Option<T>> {
        value
            .map(|value| {
                T::from_str(&value, true)
                    .ok()
                    .with_context(|| format!("`{value}` is no value of `{name}`. docs/analyze.md lists them."))
            })
            .transpose()
    }
    Box::new(move |file, BarOptions { symbol, timezone, stamp, date_order, span }| {
        let (store, instruments, runtime) = (store.clone(), instruments.clone(), tokio::runtime::Handle::current());
        let import = tokio::task::spawn_blocking(move || {
            ensure!(
                span.is_none_or(|span| (1..=DAY_MINUTES).contains(&span)),
                "`span` must be from 1 to {DAY_MINUTES} minutes."
            );
            let import = Import {
                files: vec![file],
                symbol,
                timezone,
                stamp: choice("stamp", stamp)?,
                date_order: choice("dateOrder", date_order)?,
                span,
            };
            runtime.block_on(import.run(&store, &instruments))
        });
        let refusal = |error| {
            ErrorCode::InvalidRequest
                .with(format!("{error:#}").replace("--date-order", "dateOrder").replace(" --", " "))
        };
        Box::pin(async move { import.await.map_err(sufler_domain::Error::internal)?.map_err(refusal) })
    })
}

impl Import {
    async fn run(self, store: &Store, instruments: &[Instrument]) -> Result<String> {
        let configured =
            instruments.iter().find(|instrument| instrument.symbol.eq_ignore_ascii_case(&self.symbol)).cloned();
        let known = configured.or(imported(store, &self.symbol).await?.map(|series| series.instrument));
        let is_name = (1..=32).contains(&self.symbol.len())
            && self.symbol.chars().all(|c| c.is_ascii_alphanumeric() || "._-=".contains(c));
        ensure!(is_name, "A symbol is up to 32 Latin letters, digits and . _ - = signs, such as NQ.");
        self.timezone.as_deref().map(bars::zone).transpose()?;
        let hints = Hints {
            timezone: self.timezone,
            stamped_at_close: self.stamp.map(|end| end == End::Close),
            date_order: self.date_order.map(|order| [DateOrder::Dmy, DateOrder::Mdy, DateOrder::Ymd][order as usize]),
            span: self.span,
        };
        let is_new = known.is_none();
        let mut instrument =
            known.unwrap_or(Instrument { symbol: self.symbol.to_uppercase(), ..Instrument::default() });

        let mut surveys = Vec::new();
        for path in self.files {
            let survey = open(&path, "Checking").and_then(|file| Ok(bars::survey(file, &instrument, &hints)?));
            surveys.push((survey.with_context(|| format!("Nothing was imported. {}", path.display()))?, path));
        }
        let zoned = surveys.iter().find_map(|(survey, _)| {
            survey.timezone.clone().or(survey.absolute.then(|| hints.timezone.clone().unwrap_or("UTC".into())))
        });
        if is_new {
            instrument.timezone = zoned;
        } else {
            ensure!(
                zoned.is_none() || instrument.timezone.is_some(),
                "The stored bars of {0} have no time zone, and these have one. Run `sufler bars remove {0}`, and import all its files together with --timezone.",
                instrument.symbol
            );
        }

        let report = store.write(Durability::PowerLoss, move |db| {
            let series = db.open_series(&instrument, false)?;
            let lines = surveys.iter().map(|(survey, path)| import(db, series, &instrument, survey, path));
            lines
                .collect::<Result<String>>()
                .map_err(|error| ErrorCode::InvalidRequest.with(format!("Nothing was imported. {error:#}")))
        });
        Ok(report.await?)
    }
}

/// Stores one file a trading day at a time, and says what it understood.
fn import(db: &Db<'_>, series: usize, instrument: &Instrument, survey: &Survey, path: &Path) -> Result<String> {
    let (mut pending, mut days, mut changed) = (Vec::<Bar>::new(), std::collections::BTreeSet::new(), 0);
    let mut flush = |pending: &mut Vec<Bar>| -> sufler_domain::Result<()> {
        let Some(day) = pending.first().map(|bar| bar.day) else { return Ok(()) };
        let stored = db.bars_of(series, day)?;
        let merged = bars::merge(&stored, pending);
        pending.clear();
        days.insert(day);
        changed += usize::from(merged != stored);
        if merged == stored { Ok(()) } else { db.save_day(series, day, &merged) }
    };
    let outside = survey.read(open(path, "Importing")?, instrument, |bar| {
        if pending.last().is_some_and(|last| last.day != bar.day) {
            flush(&mut pending)?;
        }
        pending.push(bar);
        Ok(())
    })?;
    flush(&mut pending)?;

    let zone = match &survey.timezone {
        _ if survey.span == DAY_MINUTES => "dates only".into(),
        Some(zone) => format!("times in {zone}"),
        None if survey.absolute => "times with their own offset".into(),
        None => "times taken as written".into(),
    };
    let mut facts = vec![survey.vendor.to_owned(), format!("{} {} bars", survey.rows, length(survey.span)), zone];
    facts.extend(survey.stamped_at_close.then(|| "stamped at the close".into()));
    facts.extend((!survey.has_volume).then(|| "no volume".into()));
    facts.extend((outside > 0).then(|| format!("{outside} left out as outside the trading day ({})", instrument.day)));
    let (first, last) =
        days.first().zip(days.last()).context("all its bars lie outside the trading day. Check --timezone.")?;
    Ok(format!(
        "{}: {}.\n  {}, {first} to {last}: {} days, {changed} of them new or changed.\n",
        path.display(),
        facts.join("; "),
        instrument.symbol,
        days.len()
    ))
}

/// Unzips and decodes UTF-16 as need be, behind a progress bar.
fn open(path: &Path, doing: &'static str) -> Result<Box<dyn BufRead>> {
    let file = File::open(path).context("it can't be opened")?;
    let bar = ProgressBar::new(file.metadata()?.len())
        .with_style(ProgressStyle::with_template("{msg} {wide_bar} {percent}%")?)
        .with_message(doing);
    let mut file: Box<dyn BufRead> = Box::new(BufReader::with_capacity(1 << 16, bar.wrap_read(file)));
    if file.fill_buf()?.starts_with(&[0x1f, 0x8b]) {
        file = Box::new(BufReader::new(MultiGzDecoder::new(file)));
    }
    ensure!(
        !file.fill_buf()?.starts_with(b"PK\x03\x04"),
        "it is a ZIP archive or a workbook. Unpack it, or save it as CSV."
    );
    Ok(Box::new(BufReader::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).build(file))))
}

fn length(span: u16) -> String {
    if span == DAY_MINUTES { "daily".into() } else { format!("{span}-minute") }
}
