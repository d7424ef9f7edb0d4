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

pub(crate) fn migrate(connection: &mut Connection) -> Result<()> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate).map_err(storage)?;
    let applied: u32 = transaction.pragma_query_value(None, "user_version", |row| row.get(0)).map_err(storage)?;
    let pending = MIGRATIONS.get(applied as usize..).ok_or_else(|| {
        let known = MIGRATIONS.len();
        ErrorCode::Storage.with(format!(
            "The database has format {applied}, from a newer Sufler; this one reads up to {known}. Upgrade Sufler."
        ))
    })?;
    for (migration, version) in pending.iter().zip(applied + 1..) {
        transaction.execute_batch(migration).map_err(storage)?;
        transaction.pragma_update(None, "user_version", version).map_err(storage)?;
    }
    transaction.commit().map_err(storage)
}

#[cfg(test)]
mod tests {
    use super::*;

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
