//! Histories that clients resend, by digest.

use sufler_domain::{Digest, Result, RunId};

use crate::Db;

impl Db<'_> {
    pub fn note_thread(&self, digest: &Digest, run: &RunId) -> Result<()> {
        self.execute(
            "INSERT INTO threads VALUES (?1, ?2, 0) ON CONFLICT DO NOTHING",
            &[digest, run],
        )?;
        Ok(())
    }

    /// Gives a run that ended this history, and tells whether someone has gone on from it before. One that nobody has is
    /// preferred, so that two users who open with the same words keep a chat each.
    pub fn take_thread(&self, digest: &Digest) -> Result<Option<(RunId, bool)>> {
        let sql = "SELECT run_id FROM threads WHERE digest = ?1 ORDER BY continued, run_id DESC LIMIT 1";
        let Some(run) = self.one(sql, &[digest], |row| row.take::<RunId>())? else {
            return Ok(None);
        };
        let changed = self.execute(
            "UPDATE threads SET continued = 1 WHERE run_id = ?1 AND continued = 0",
            &[&run],
        )?;
        let was_continued = changed == 0;
        Ok(Some((run, was_continued)))
    }
}
