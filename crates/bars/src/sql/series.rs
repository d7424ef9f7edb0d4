//! Series of bars, and how an import replaces one.
//!
//! An import fills a staged copy in small transactions, and swaps that with the live series in one more. The series
//! that it replaced is kept, for undo.

use std::collections::BTreeMap;

use sufler_domain::{
    ErrorCode, Result, excerpt, message,
    sql::{Param, Transaction, Value, json},
};

use crate::{DAY_MINUTES, Instrument, MESSAGES, Resolution, Series};

/// A write that adds a series or changes a status locks this name first.
const LOCK: &str = "series";

/// The files that a series' bars came from.
#[derive(Debug, Clone, Default)]
pub(crate) struct Origin {
    /// How each file was read, by its digest. The empty digest stands for files that were not recorded.
    pub(crate) files: BTreeMap<String, serde_json::Value>,
    pub(crate) has_utc_days: bool,
}

#[derive(Clone, Copy)]
enum Status {
    /// An import is filling it, and no question sees it yet.
    Staged,
    Live,
    /// Undo would return to it.
    Previous,
    /// It is waiting to be deleted.
    Discarded,
}

impl Param for Status {
    fn bind(&self) -> Value {
        let name = match self {
            Self::Staged => "staged",
            Self::Live => "live",
            Self::Previous => "previous",
            Self::Discarded => "discarded",
        };
        Value::Text(name.to_owned())
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Imported,
    Synthetic,
}

/// Gives every live series that has bars, in the order of their symbols.
pub(crate) fn live(transaction: Transaction<'_>) -> Result<Vec<Series>> {
    let sql = "SELECT id, instrument, synthetic, utc_days, outdated,
            (SELECT count(*) FROM series p WHERE p.symbol = s.symbol AND p.status = 'previous' AND s.synthetic = 0)
        FROM series s WHERE status = 'live' ORDER BY symbol";
    let mut all = transaction.all(sql, &[], |row| {
        Ok(Series {
            id: row.take()?,
            instrument: row.json()?,
            synthetic: row.take()?,
            has_utc_days: row.take()?,
            is_outdated: row.take()?,
            can_undo: row.take()?,
            resolutions: Vec::new(),
        })
    })?;
    for series in &mut all {
        series.resolutions = resolutions(transaction, series.id)?;
    }
    all.retain(|series| !series.resolutions.is_empty());
    Ok(all)
}

fn resolutions(transaction: Transaction<'_>, series: usize) -> Result<Vec<Resolution>> {
    let sql = "SELECT span, phase, min(day), max(day), count(*) FROM rollups WHERE series = ?1 AND grain = ?2
        GROUP BY span, phase ORDER BY 3";
    transaction.all(sql, &[&series, &DAY_MINUTES], |row| {
        Ok(Resolution {
            span: row.take()?,
            phase: row.take()?,
            first: row.take()?,
            last: row.take()?,
            days: row.take()?,
        })
    })
}

pub(crate) fn origin(transaction: Transaction<'_>, series: usize) -> Result<Origin> {
    let sql = "SELECT files, utc_days FROM series WHERE id = ?1";
    let origin = transaction.one(sql, &[&series], |row| {
        Ok(Origin {
            files: row.json()?,
            has_utc_days: row.take()?,
        })
    })?;
    Ok(origin.unwrap_or_default())
}

/// Gives the id of an instrument's made-up series.
pub(crate) fn find_or_add_synthetic(transaction: Transaction<'_>, instrument: &Instrument) -> Result<usize> {
    transaction.lock(LOCK)?;
    let sql = "SELECT id FROM series WHERE symbol = ?1 AND synthetic = 1";
    let found: Option<usize> = transaction.one(sql, &[&instrument.symbol], |row| row.take())?;
    match found {
        Some(id) => Ok(id),
        None => add(
            transaction,
            instrument,
            Kind::Synthetic,
            Status::Live,
            &Origin::default(),
        ),
    }
}

/// Adds an empty series that no question sees yet, and gives its id.
pub(crate) fn stage(transaction: Transaction<'_>, instrument: &Instrument, origin: &Origin) -> Result<usize> {
    add(transaction, instrument, Kind::Imported, Status::Staged, origin)
}

fn add(
    transaction: Transaction<'_>,
    instrument: &Instrument,
    kind: Kind,
    status: Status,
    origin: &Origin,
) -> Result<usize> {
    transaction.lock(LOCK)?;
    let sql = "INSERT INTO series SELECT coalesce(max(id), 0) + 1, ?1, ?2, ?3, ?4, ?5, 0, ?6 FROM series RETURNING id";
    let is_synthetic = kind == Kind::Synthetic;
    let instrument_json = json(instrument)?;
    let files_json = json(&origin.files)?;
    let params: [&dyn Param; 6] = [
        &instrument.symbol,
        &is_synthetic,
        &instrument_json,
        &status,
        &origin.has_utc_days,
        &files_json,
    ];
    let id: Option<usize> = transaction.one(sql, &params, |row| row.take())?;
    Ok(id.unwrap_or_default())
}

/// Makes a staged series the live one. After a first import, undo returns to an empty series.
pub(crate) fn swap(transaction: Transaction<'_>, staged: usize, instrument: &Instrument) -> Result<()> {
    transaction.lock(LOCK)?;
    change_status(transaction, &instrument.symbol, Status::Previous, Status::Discarded)?;
    let replaced = change_status(transaction, &instrument.symbol, Status::Live, Status::Previous)?;
    if replaced == 0 {
        add(
            transaction,
            instrument,
            Kind::Imported,
            Status::Previous,
            &Origin::default(),
        )?;
    }
    transaction.execute("UPDATE series SET status = 'live' WHERE id = ?1", &[&staged])?;
    Ok(())
}

pub(crate) fn undo_import(transaction: Transaction<'_>, symbol: &str) -> Result<()> {
    transaction.lock(LOCK)?;
    change_status(transaction, symbol, Status::Live, Status::Discarded)?;
    let restored = change_status(transaction, symbol, Status::Previous, Status::Live)?;
    if restored == 0 {
        return Err(ErrorCode::NotFound.with(message!(MESSAGES, "undo_not_possible", symbol = excerpt(symbol))));
    }
    Ok(())
}

/// Takes an imported series away, with the one that undo would return to.
pub(crate) fn discard(transaction: Transaction<'_>, symbol: &str) -> Result<()> {
    transaction.lock(LOCK)?;
    change_status(transaction, symbol, Status::Live, Status::Discarded)?;
    change_status(transaction, symbol, Status::Previous, Status::Discarded)?;
    Ok(())
}

/// Returns how many imported series it changed.
fn change_status(transaction: Transaction<'_>, symbol: &str, from: Status, to: Status) -> Result<usize> {
    let sql = "UPDATE series SET status = ?3 WHERE symbol = ?1 AND synthetic = 0 AND status = ?2";
    transaction.execute(sql, &[&symbol, &from, &to])
}

/// Gives the series that were discarded, or staged and never swapped. Ask only while no import is under way.
pub(crate) fn abandoned(transaction: Transaction<'_>) -> Result<Vec<usize>> {
    transaction.all(
        "SELECT id FROM series WHERE status IN ('staged', 'discarded')",
        &[],
        |row| row.take(),
    )
}

/// Deletes a series whose days have been deleted already.
pub(crate) fn delete(transaction: Transaction<'_>, series: usize) -> Result<()> {
    transaction.lock(LOCK)?;
    transaction.execute("DELETE FROM series WHERE id = ?1", &[&series])?;
    Ok(())
}
