//! Bringing the store's own tables up to the current format.

mod provenance;

use sufler_domain::{ErrorCode, Result, message, sql::Migration};

use crate::Db;

macro_rules! migration {
    ($file:literal) => {
        Migration {
            sqlite: include_str!(concat!("../migrations/", $file)),
            postgres: include_str!(concat!("../migrations/postgres/", $file)),
        }
    };
}

/// This list is append-only. A database's format is how many of them it has had.
///
/// On PostgreSQL every text column is `COLLATE "C"`, which sorts by bytes, as SQLite does.
const MIGRATIONS: &[Migration] = &[
    migration!("0001_chats.sql"),
    migration!("0002_knowledge.sql"),
    migration!("0003_bars.sql"),
    migration!("0004_owners.sql"),
    migration!("0005_channels.sql"),
    migration!("0006_replicas.sql"),
    migration!("0007_provenance.sql"),
    migration!("0008_datasets.sql"),
    migration!("0009_hidden_columns.sql"),
];

impl Db<'_> {
    /// Gives the database's format, unless that is the current one. A format from a newer version is refused.
    pub(crate) fn outdated_format(&self) -> Result<Option<usize>> {
        let format = self.0.format()?;
        let known = MIGRATIONS.len();
        if format > known {
            return Err(ErrorCode::Storage.with(message!("database_too_new", format, known)));
        }
        if format == known {
            return Ok(None);
        }
        Ok(Some(format))
    }

    pub(crate) fn migrate(&self) -> Result<()> {
        let Some(format) = self.outdated_format()? else {
            return Ok(());
        };
        for (index, migration) in MIGRATIONS.iter().enumerate().skip(format) {
            self.0.script(migration.sql(self.dialect()))?;
            let reached_format = index + 1;
            if reached_format == provenance::FORMAT {
                provenance::fill(self)?;
            }
        }
        self.0.set_format(MIGRATIONS.len())
    }
}

#[cfg(test)]
mod tests {
    use rusqlite::Connection;
    use sufler_domain::sql::Dataset;

    use super::*;
    use crate::{
        IfMissing, Store,
        db::Driver,
        sqlite::{FILE, SqliteDriver},
        transfer::all_tables,
    };

    #[test]
    fn an_outdated_database_is_copied_before_it_is_migrated_and_only_then() {
        let folder = tempfile::tempdir().unwrap();
        let old = Connection::open(folder.path().join(FILE)).unwrap();
        old.execute_batch(MIGRATIONS[0].sqlite).unwrap();
        SqliteDriver(&old).set_format(1).unwrap();

        let _first = Store::open(folder.path(), IfMissing::Fail).unwrap();
        let _second = Store::open(folder.path(), IfMissing::Fail).unwrap();

        let mut formats_of_copies = Vec::new();
        for entry in std::fs::read_dir(folder.path()).unwrap() {
            let file = entry.unwrap().path();
            if file.to_string_lossy().contains("sufler-format-1-") {
                let copy = Connection::open(file).unwrap();
                formats_of_copies.push(SqliteDriver(&copy).format().unwrap());
            }
        }
        assert_eq!(formats_of_copies, [1]);
    }

    #[test]
    fn an_older_database_is_upgraded_and_a_newer_one_refused() {
        let connection = Connection::open_in_memory().unwrap();
        let driver = SqliteDriver(&connection);
        driver.script(MIGRATIONS[0].sqlite).unwrap();
        driver
            .script("INSERT INTO revisions VALUES ('a', 'b'); PRAGMA user_version = 1")
            .unwrap();
        Db(&driver).migrate().unwrap();
        let count = "SELECT (SELECT count(*) FROM revisions) + (SELECT count(*) FROM vectors)";
        assert_eq!(connection.query_row(count, [], |row| row.get(0)), Ok(1));

        driver.set_format(999).unwrap();
        assert!(
            Db(&driver)
                .migrate()
                .unwrap_err()
                .to_string()
                .contains("Upgrade Sufler")
        );
    }

    #[test]
    fn a_transfer_knows_every_table() {
        let connection = Connection::open_in_memory().unwrap();
        let driver = SqliteDriver(&connection);
        Db(&driver).migrate().unwrap();
        // Migrations 3 and 7 made this dataset's tables.
        let bars = Dataset {
            name: "bars",
            tables: &["series", "bars", "rollups", "calendar"],
            migrations: &[],
        };
        let mut known = all_tables(&[bars]);
        known.push("datasets");
        known.sort_unstable();
        let sql = "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY name";
        assert_eq!(Db(&driver).all(sql, &[], |row| row.take::<String>()).unwrap(), known);
    }
}
