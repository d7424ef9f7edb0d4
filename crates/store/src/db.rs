//! What the store's queries see of a database.

use sufler_domain::{
    Result,
    sql::{Connection, Dialect, Params, Row, Transaction},
};

/// A connection inside a transaction. The store's queries are its methods.
pub struct Db<'a>(pub(crate) &'a dyn Driver);

/// What the store needs of a database, beyond what a skill may do with it.
pub(crate) trait Driver: Connection {
    /// Runs several statements that have no parameters.
    fn script(&self, sql: &str) -> Result<()>;

    /// Tells whether a live process has this [`Lease`](crate::Lease).
    fn is_leased(&self, name: &str) -> Result<bool>;

    /// Tells how many of the store's migrations the database has had.
    fn format(&self) -> Result<usize>;

    fn set_format(&self, format: usize) -> Result<()>;

    /// Looks for damage.
    fn check(&self) -> Result<()>;
}

impl Db<'_> {
    /// Tells whether a live process has this [`Lease`](crate::Lease).
    pub fn is_leased(&self, name: &str) -> Result<bool> {
        self.0.is_leased(name)
    }

    pub(crate) fn transaction(&self) -> Transaction<'_> {
        Transaction(self.0)
    }

    pub(crate) fn dialect(&self) -> Dialect {
        self.transaction().dialect()
    }

    /// PostgreSQL runs writes side by side, so one that reads and then changes something must lock its name first.
    pub(crate) fn lock(&self, name: &str) -> Result<()> {
        self.transaction().lock(name)
    }

    /// Returns how many rows changed.
    pub(crate) fn execute(&self, sql: &str, params: Params<'_>) -> Result<usize> {
        self.transaction().execute(sql, params)
    }

    pub(crate) fn all<T>(&self, sql: &str, params: Params<'_>, read: impl Fn(&mut Row) -> Result<T>) -> Result<Vec<T>> {
        self.transaction().all(sql, params, read)
    }

    /// Runs a query that gives at most one row.
    pub(crate) fn one<T>(
        &self,
        sql: &str,
        params: Params<'_>,
        read: impl Fn(&mut Row) -> Result<T>,
    ) -> Result<Option<T>> {
        self.transaction().one(sql, params, read)
    }

    /// Tells whether a query gives a row. It should give one at most.
    pub(crate) fn exists(&self, sql: &str, params: Params<'_>) -> Result<bool> {
        Ok(self.one(sql, params, |_| Ok(()))?.is_some())
    }
}
