//! The database as an import uses it: from a blocking thread, alone among imports, and in transactions so short that
//! turns go on between them.

use std::time::Instant;

use jiff::civil::Date;
use sufler_domain::{
    Error, Result,
    sql::{Database, Durability, Transaction},
};
use tokio::runtime::Handle;

use crate::{Series, imported_series, sql};

const LEASE: &str = "bars";
const MAX_TRANSACTION_DAYS: usize = 10;

pub(crate) struct BlockingDatabase {
    database: Database,
    runtime: Handle,
}

impl BlockingDatabase {
    /// Waits for any other import, in any process, and runs `work` on a blocking thread. Whatever `work` leaves staged
    /// or discarded is then deleted.
    pub(crate) async fn run_exclusively<T: Send + 'static>(
        database: &Database,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let lease = database.lease(LEASE).await?;
        let blocking = Self {
            database: database.clone(),
            runtime: Handle::current(),
        };
        let task = tokio::task::spawn_blocking(move || {
            let outcome = work(&blocking);
            if let Err(error) = blocking.delete_abandoned_series() {
                tracing::warn!("Bars that are no longer used stay until the next import. {error}");
            }
            drop(lease);
            outcome
        });
        task.await.map_err(Error::internal)?
    }

    pub(super) fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(Transaction<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.runtime.block_on(self.database.read(work))
    }

    /// Makes one of the many writes to a series that no question sees. It need not survive a loss of power.
    pub(super) fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(Transaction<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.runtime.block_on(self.database.write(Durability::Crash, work))
    }

    /// Makes the write that changes which series is live, and carries all the earlier ones to the disk.
    pub(crate) fn commit(&self, work: impl FnOnce(Transaction<'_>) -> Result<()> + Send + 'static) -> Result<()> {
        self.runtime.block_on(self.database.write(Durability::PowerLoss, work))
    }

    pub(crate) fn imported_series(&self, symbol: &str) -> Result<Option<Series>> {
        let all = self.runtime.block_on(imported_series(&self.database))?;
        Ok(all
            .into_iter()
            .find(|series| series.instrument.symbol.eq_ignore_ascii_case(symbol)))
    }

    pub(super) fn copy_series(&self, from: usize, to: usize) -> Result<()> {
        self.write_by_days(from, move |transaction, first, last| {
            sql::bars::copy_days(transaction, from, to, first, last)
        })
    }

    fn delete_abandoned_series(&self) -> Result<()> {
        for series in self.read(sql::series::abandoned)? {
            self.write_by_days(series, move |transaction, first, last| {
                sql::bars::delete_days(transaction, series, first, last)
            })?;
            self.write(move |transaction| sql::series::delete(transaction, series))?;
        }
        Ok(())
    }

    /// Gives `work` the first and the last of a few days at a time, until it has had all the days of the series.
    fn write_by_days(
        &self,
        series: usize,
        work: impl Fn(Transaction<'_>, Date, Date) -> Result<()> + Copy + Send + 'static,
    ) -> Result<()> {
        let prices = self.read(move |transaction| sql::bars::opens_and_closes(transaction, series))?;
        let days: Vec<Date> = prices.into_keys().collect();
        for chunk in days.chunks(MAX_TRANSACTION_DAYS) {
            let first = chunk[0];
            let last = chunk[chunk.len() - 1];
            let started = Instant::now();
            self.write(move |transaction| work(transaction, first, last))?;
            // Another process gets SQLite's lock only if it happens to try while the lock is free.
            std::thread::sleep(started.elapsed() / 2);
        }
        Ok(())
    }
}
