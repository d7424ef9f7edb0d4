//! Runs. A run is the work on one reply, or on one search outside a chat.

use jiff::Timestamp;
use serde_json::Value;
use sufler_domain::{
    BranchId, ChatId, Digest, DocumentId, Error, ErrorCode, Result, RunId, Step, VariantId, WorkerId, message,
    sql::{Param, Params, Row, json},
};

use crate::{Db, Status};

#[derive(Debug, Clone)]
pub struct Run {
    pub id: RunId,
    pub assistant: String,
    pub chat_id: Option<ChatId>,
    pub branch_id: Option<BranchId>,
    /// The reply that it writes.
    pub variant_id: Option<VariantId>,
    pub request_id: Option<String>,
    /// The digest of the request's text, which tells a repeat from a reused id.
    pub request_digest: Option<Digest>,
    pub selected: Vec<DocumentId>,
    pub profile: Value,
    pub worker_id: WorkerId,
    pub status: Status,
    pub error: Option<Error>,
    pub steps: Vec<Step>,
    pub started_at: Timestamp,
    pub finished_at: Option<Timestamp>,
}

const RUN_COLUMNS: &str = "id, assistant, chat_id, branch_id, variant_id, request_id, request_digest, selected, \
    profile, worker_id, status, error, steps, started_at, finished_at";

fn read_run(row: &mut Row) -> Result<Run> {
    Ok(Run {
        id: row.take()?,
        assistant: row.take()?,
        chat_id: row.take()?,
        branch_id: row.take()?,
        variant_id: row.take()?,
        request_id: row.take()?,
        request_digest: row.take()?,
        selected: row.json()?,
        profile: row.json()?,
        worker_id: row.take()?,
        status: row.take()?,
        error: row.json()?,
        steps: row.json()?,
        started_at: row.take()?,
        finished_at: row.take()?,
    })
}

impl Db<'_> {
    pub fn open_run(&self, run: &Run) -> Result<()> {
        let sql = format!(
            "INSERT INTO runs ({RUN_COLUMNS})
             VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, 'running', NULL, '[]', ?11, NULL)"
        );
        self.execute(
            &sql,
            &[
                &run.id,
                &run.assistant,
                &run.chat_id,
                &run.branch_id,
                &run.variant_id,
                &run.request_id,
                &run.request_digest,
                &json(&run.selected)?,
                &json(&run.profile)?,
                &run.worker_id,
                &run.started_at,
            ],
        )?;
        Ok(())
    }

    /// Saves how it ended. This fails if the run has gone with its chat, or if another process has given it up for dead.
    pub fn close_run(&self, run: &Run) -> Result<()> {
        self.lock(run.chat_id.as_ref().map_or(run.id.as_str(), ChatId::as_str))?;
        let changed = self.execute(
            "UPDATE runs SET status = ?2, error = ?3, steps = ?4, finished_at = ?5
             WHERE id = ?1 AND status = 'running'",
            &[
                &run.id,
                &run.status,
                &json(&run.error)?,
                &json(&run.steps)?,
                &Timestamp::now(),
            ],
        )?;
        if changed > 0 {
            return Ok(());
        }
        let stored = self.runs_where("id = ?1", &[&run.id])?.pop();
        match stored.and_then(|stored| stored.error) {
            Some(error) => Err(error),
            None => Err(ErrorCode::NotFound.with(message!("run_deleted_with_chat", id = run.id))),
        }
    }

    /// Leaves a mark that the process working on the run looks for.
    pub fn ask_to_stop(&self, run: &RunId) -> Result<()> {
        self.execute(
            "UPDATE runs SET stop_asked = 1 WHERE id = ?1 AND status = 'running'",
            &[run],
        )?;
        Ok(())
    }

    pub fn asked_to_stop(&self) -> Result<Vec<RunId>> {
        self.all(
            "SELECT id FROM runs WHERE status = 'running' AND stop_asked = 1",
            &[],
            |row| row.take(),
        )
    }

    /// Lists the open runs of processes that have died.
    pub fn orphans(&self) -> Result<Vec<RunId>> {
        let sql = "SELECT DISTINCT worker_id FROM runs WHERE status = 'running'";
        let workers = self.all(sql, &[], |row| row.take::<WorkerId>())?;
        let mut orphans = Vec::new();
        for worker in &workers {
            if !self.is_leased(worker.as_str())? {
                let sql = "SELECT id FROM runs WHERE status = 'running' AND worker_id = ?1";
                orphans.extend(self.all(sql, &[worker], |row| row.take::<RunId>())?);
            }
        }
        Ok(orphans)
    }

    /// In a write it also locks the run's chat.
    pub fn run(&self, id: &RunId) -> Result<Run> {
        self.0
            .lock("(SELECT coalesce(chat_id, id) FROM runs WHERE id = ?1)", &[id.bind()])?;
        let run = self.runs_where("id = ?1", &[id])?.pop();
        run.ok_or_else(|| ErrorCode::NotFound.with(message!("run_not_found", id)))
    }

    pub fn run_of_request(&self, chat: &ChatId, request_id: &str) -> Result<Option<Run>> {
        Ok(self
            .runs_where("chat_id = ?1 AND request_id = ?2", &[chat, &request_id])?
            .pop())
    }

    pub fn last_run(&self, branch: &BranchId) -> Result<Option<Run>> {
        Ok(self
            .runs_where("branch_id = ?1 ORDER BY id DESC LIMIT 1", &[branch])?
            .pop())
    }

    pub fn running_on(&self, branch: &BranchId) -> Result<Option<Run>> {
        Ok(self
            .runs_where("status = 'running' AND branch_id = ?1", &[branch])?
            .pop())
    }

    pub fn running(&self) -> Result<Vec<Run>> {
        self.runs_where("status = 'running'", &[])
    }

    fn runs_where(&self, condition: &str, params: Params<'_>) -> Result<Vec<Run>> {
        self.all(
            &format!("SELECT {RUN_COLUMNS} FROM runs WHERE {condition}"),
            params,
            read_run,
        )
    }
}
