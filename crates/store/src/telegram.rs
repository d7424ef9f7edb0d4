//! What is remembered of Telegram: the update that each bot expects, and the chats that have changed their ids.

use jiff::Timestamp;
use sufler_domain::Result;

use crate::Db;

impl Db<'_> {
    /// Gives the id that a Telegram chat has now.
    pub fn current_peer(&self, peer: i64) -> Result<i64> {
        let new_peer = self.one(
            "SELECT new_peer FROM moved_peers WHERE old_peer = ?1",
            &[&peer],
            |row| row.take(),
        )?;
        Ok(new_peer.unwrap_or(peer))
    }

    pub fn move_peer(&self, old: i64, new: i64) -> Result<()> {
        let sql = "INSERT INTO moved_peers VALUES (?1, ?2) ON CONFLICT (old_peer) DO UPDATE SET new_peer = ?2";
        self.execute(sql, &[&old, &new])?;
        Ok(())
    }

    /// Gives the update that a bot expects, if it has had one since that time.
    pub fn next_update(&self, bot: &str, since: Timestamp) -> Result<Option<i64>> {
        self.lock(bot)?;
        self.one(
            "SELECT next_update FROM bots WHERE id = ?1 AND updated_at > ?2",
            &[&bot, &since],
            |row| row.take(),
        )
    }

    pub fn expect_update(&self, bot: &str, update: i64) -> Result<()> {
        let sql =
            "INSERT INTO bots VALUES (?1, ?2, ?3) ON CONFLICT (id) DO UPDATE SET next_update = ?2, updated_at = ?3";
        self.execute(sql, &[&bot, &update, &Timestamp::now()])?;
        Ok(())
    }
}
