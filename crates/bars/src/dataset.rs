//! The tables of bars, and what other crates can do with them.

use jiff::civil::Date;
use sufler_domain::{
    Result,
    sql::{Database, Dataset, Durability},
};

use crate::{
    Bar, Instrument, Plan, Rows, Series, Source,
    sql::{self, series::Origin},
};

/// It has no migrations yet, because the store's own migrations 3 and 7 made these tables.
pub const DATASET: Dataset = Dataset {
    name: "bars",
    tables: &["series", "bars", "rollups", "calendar"],
    migrations: &[],
};

/// Gives the live series that are not made up, in the order of their symbols.
pub async fn imported_series(database: &Database) -> Result<Vec<Series>> {
    let mut all = database.read(sql::series::live).await?;
    all.retain(|series| !series.synthetic);
    Ok(all)
}

/// Runs a plan on one snapshot of its series.
pub async fn query(database: &Database, plan: Plan) -> Result<Rows> {
    database
        .read(move |transaction| sql::query_builder::query(transaction, &plan))
        .await
}

/// Gives the first and the last of the last `count` days that have a candle.
pub async fn last_days(database: &Database, source: Source, count: usize) -> Result<Option<(Date, Date)>> {
    database
        .read(move |transaction| sql::query_builder::last_days(transaction, source, count))
        .await
}

/// Makes these bars an instrument's live series, in one transaction and with none of an import's checks. It is meant
/// for tests and measurements. The bars must not overlap.
pub async fn store_series(database: &Database, instrument: &Instrument, bars: &[Bar]) -> Result<()> {
    let instrument = instrument.clone();
    let mut bars = bars.to_vec();
    bars.sort_by_key(|bar| bar.day);
    let write = database.write(Durability::Crash, move |transaction| {
        let series = sql::series::stage(transaction, &instrument, &Origin::default())?;
        for day_bars in bars.chunk_by(|a, b| a.day == b.day) {
            sql::bars::save_day(transaction, series, day_bars[0].day, day_bars)?;
        }
        sql::series::swap(transaction, series, &instrument)
    });
    write.await
}
