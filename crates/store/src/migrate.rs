use rusqlite::{Connection, TransactionBehavior};
use sufler_domain::{ErrorCode, Result};

use crate::db::storage;

/// Append only. The database's `user_version` is the number applied.
const MIGRATIONS: &[&str] = &[
    include_str!("../migrations/0001_chats.sql"),
    include_str!("../migrations/0002_knowledge.sql"),
    include_str!("../migrations/0003_bars.sql"),
    include_str!("../migrations/0004_owners.sql"),
    include_str!("../migrations/0005_channels.sql"),
];

/// How many migrations it has had. One from a newer version is refused.
pub(crate) fn format_of(connection: &Connection) -> Result<usize> {
    let applied: u16 = connection.pragma_query_value(None, "user_version", |row| row.get(0)).map_err(storage)?;
    match MIGRATIONS.len() {
        known if usize::from(applied) > known => Err(ErrorCode::Storage.with(format!(
            "The database has format {applied}, from a newer Sufler; this one reads up to {known}. Upgrade Sufler."
        ))),
        _ => Ok(applied.into()),
    }
}

/// Leaves the earlier version a database that it can still open.
pub(crate) fn copy_if_outdated(connection: &Connection, folder: &std::path::Path) -> Result<()> {
    let format = format_of(connection)?;
    let file = folder.join(format!("sufler-format-{format}-{}.db", jiff::Timestamp::now().as_millisecond()));
    if (1..MIGRATIONS.len()).contains(&format) { crate::backup::copy(connection, &file) } else { Ok(()) }
}

pub(crate) fn migrate(connection: &mut Connection) -> Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate).map_err(storage)?;
    for (migration, version) in MIGRATIONS.iter().zip(1..).skip(format_of(&transaction)?) {
        transaction.execute_batch(migration).map_err(storage)?;
        transaction.pragma_update(None, "user_version", version).map_err(storage)?;
    }
    transaction.commit().map_err(storage)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_outdated_database_is_copied_before_it_is_migrated_and_only_then() {
        let folder = tempfile::tempdir().unwrap();
        let old = crate::store::connect(folder.path()).unwrap();
        old.execute_batch(&format!("{}; PRAGMA user_version = 1", MIGRATIONS[0])).unwrap();
        drop([crate::Store::open(folder.path()).unwrap(), crate::Store::open(folder.path()).unwrap()]);
        let files = std::fs::read_dir(folder.path()).unwrap().map(|file| file.unwrap().path());
        let copies = files.filter(|file| file.to_string_lossy().contains("sufler-format-1-"));
        assert_eq!(copies.map(|file| format_of(&Connection::open(file).unwrap())).collect::<Vec<_>>(), [Ok(1)]);
    }

    #[test]
    fn an_older_database_is_upgraded_and_a_newer_one_refused() {
        let mut connection = Connection::open_in_memory().unwrap();
        connection.execute_batch(MIGRATIONS[0]).unwrap();
        connection.execute_batch("INSERT INTO revisions VALUES ('a', 'b'); PRAGMA user_version = 1").unwrap();
        migrate(&mut connection).unwrap();
        let count = "SELECT (SELECT count(*) FROM revisions) + (SELECT count(*) FROM vectors)";
        assert_eq!(connection.query_row(count, [], |row| row.get(0)), Ok(1));

        connection.pragma_update(None, "user_version", 999).unwrap();
        assert!(migrate(&mut connection).unwrap_err().message.contains("Upgrade Sufler"));
    }
}
