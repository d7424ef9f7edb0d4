//! Skills' own tables: migrating them, and giving a skill its way to them.

use std::sync::Arc;

use async_trait::async_trait;
use sufler_domain::{
    ErrorCode, Result, message,
    sql::{Database, Dataset, Job, Migration, Opaque, Storage},
};

use crate::{Db, Durability, Store};

impl Store {
    /// Brings these datasets up to date, and takes them along in later backups and moves. It refuses a dataset that a
    /// newer version has migrated.
    pub async fn with_datasets(mut self, datasets: Vec<Dataset>) -> Result<Self> {
        self.datasets = Arc::from(datasets);
        // Commands that only inspect run beside a server, and must not hold up its writes.
        let datasets = self.datasets.clone();
        let are_current = self.read(move |db| db.are_datasets_current(&datasets)).await?;
        if !are_current {
            let datasets = self.datasets.clone();
            self.write_alone(move |db| db.migrate_datasets(&datasets)).await?;
        }
        Ok(self)
    }

    /// Gives the store as a skill sees it.
    pub fn database(&self) -> Database {
        Database::new(self.clone())
    }
}

#[async_trait]
impl Storage for Store {
    async fn run_read(&self, job: Job) -> Result<Opaque> {
        self.read(move |db: &Db<'_>| job(db.transaction())).await
    }

    async fn run_write(&self, durability: Durability, job: Job) -> Result<Opaque> {
        self.write(durability, move |db: &Db<'_>| job(db.transaction())).await
    }

    async fn acquire_lease(&self, name: &str) -> Result<Opaque> {
        let mut lease = self.lease(name)?;
        lease.gained().await?;
        let lease: Opaque = Box::new(lease);
        Ok(lease)
    }
}

impl Db<'_> {
    pub(crate) fn migrate_datasets(&self, datasets: &[Dataset]) -> Result<()> {
        for dataset in datasets {
            let missing = self.missing_migrations(dataset)?;
            if missing.is_empty() {
                continue;
            }
            for migration in missing {
                self.0.script(migration.sql(self.dialect()))?;
            }
            let sql = "INSERT INTO datasets VALUES (?1, ?2) ON CONFLICT (name) DO UPDATE SET version = ?2";
            self.execute(sql, &[&dataset.name, &dataset.migrations.len()])?;
        }
        Ok(())
    }

    /// Fails if the database may have tables that these datasets don't list, which a transfer would leave behind.
    pub(crate) fn check_datasets_are_known(&self, datasets: &[Dataset]) -> Result<()> {
        for name in self.all("SELECT name FROM datasets ORDER BY name", &[], |row| {
            row.take::<String>()
        })? {
            let Some(dataset) = datasets.iter().find(|dataset| dataset.name == name) else {
                return Err(ErrorCode::InvalidRequest.with(message!("dataset_unknown", name)));
            };
            // A newer version may have added tables to it since this process started.
            self.missing_migrations(dataset)?;
        }
        Ok(())
    }

    fn are_datasets_current(&self, datasets: &[Dataset]) -> Result<bool> {
        for dataset in datasets {
            if !self.missing_migrations(dataset)?.is_empty() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Fails if the dataset has had more migrations than are known here.
    fn missing_migrations(&self, dataset: &Dataset) -> Result<&'static [Migration]> {
        let sql = "SELECT version FROM datasets WHERE name = ?1";
        let version = self.one(sql, &[&dataset.name], |row| row.take::<usize>())?.unwrap_or(0);
        let known = dataset.migrations.len();
        if version > known {
            return Err(ErrorCode::Storage.with(message!("dataset_too_new", name = dataset.name, version, known)));
        }
        Ok(&dataset.migrations[version..])
    }
}
