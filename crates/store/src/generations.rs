//! Logged prompts, and the immutable texts that they refer to.

use std::collections::BTreeMap;

use serde_json::Value;
use sufler_domain::{Digest, Purpose, Result, RunId, VariantId};

use crate::{Db, db::Params, value::json};

#[derive(Debug, Clone)]
pub struct Generation {
    pub run_id: RunId,
    pub ordinal: usize,
    pub task: String,
    pub purpose: Purpose,
    pub model: Option<String>,
    /// JSON, left unparsed so that one damaged recipe is a finding and not a failed query.
    pub recipe: String,
    pub prompt_hash: Digest,
    pub result: Option<Value>,
}

/// How a model's proposals for one task have fared.
#[derive(Debug, Clone, serde::Serialize)]
pub struct Acceptance {
    pub model: String,
    pub task: String,
    pub accepted: usize,
    pub proposed: usize,
}

const GENERATION: &str = "run_id, ordinal, task, purpose, model, recipe, prompt_hash, result";

impl Db<'_> {
    pub fn log_generation(&self, generation: &Generation) -> Result<()> {
        let Generation { run_id, ordinal, task, purpose, model, recipe, prompt_hash, result } = generation;
        self.execute(
            &format!("INSERT INTO generations ({GENERATION}) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)"),
            &[run_id, ordinal, task, purpose, model, recipe, prompt_hash, &json(result)?],
        )
        .map(drop)
    }

    pub fn settle_generation(&self, run: &RunId, ordinal: usize, result: &impl serde::Serialize) -> Result<()> {
        let sql = "UPDATE generations SET result = ?3 WHERE run_id = ?1 AND ordinal = ?2";
        self.execute(sql, &[run, &ordinal, &json(result)?]).map(drop)
    }

    pub fn generations_of(&self, run: &RunId) -> Result<Vec<Generation>> {
        self.generations("run_id = ?1 ORDER BY ordinal", &[run])
    }

    /// Among the latest calls.
    pub fn acceptance(&self, calls: usize) -> Result<Vec<Acceptance>> {
        let sql = "SELECT model, task, result FROM generations WHERE model IS NOT NULL ORDER BY run_id DESC LIMIT ?1";
        let mut tallies = BTreeMap::<(String, String), (usize, usize)>::new();
        for (call, result) in self.all(sql, &[&calls], |row| Ok(((row.take()?, row.take()?), row.json::<Value>()?)))? {
            if let Some(status @ ("accepted" | "rejected")) = result["status"].as_str() {
                let (accepted, proposed) = tallies.entry(call).or_default();
                (*accepted, *proposed) = (*accepted + usize::from(status == "accepted"), *proposed + 1);
            }
        }
        Ok(tallies
            .into_iter()
            .map(|((model, task), (accepted, proposed))| Acceptance { model, task, accepted, proposed })
            .collect())
    }

    /// A page of the whole log.
    pub fn generations_after(&self, last: Option<&Generation>, limit: usize) -> Result<Vec<Generation>> {
        let (run, ordinal) = last.map_or(("", 0), |last| (last.run_id.as_str(), last.ordinal));
        self.generations("(run_id, ordinal) > (?1, ?2) ORDER BY run_id, ordinal LIMIT ?3", &[&run, &ordinal, &limit])
    }

    fn generations(&self, condition: &str, params: Params<'_>) -> Result<Vec<Generation>> {
        self.all(&format!("SELECT {GENERATION} FROM generations WHERE {condition}"), params, |row| {
            Ok(Generation {
                run_id: row.take()?,
                ordinal: row.take()?,
                task: row.take()?,
                purpose: row.take()?,
                model: row.take()?,
                recipe: row.take()?,
                prompt_hash: row.take()?,
                result: row.json()?,
            })
        })
    }

    pub fn pin_revision(&self, digest: &Digest, body: &str) -> Result<()> {
        self.execute("INSERT INTO revisions (digest, body) VALUES (?1, ?2) ON CONFLICT DO NOTHING", &[digest, &body])
            .map(drop)
    }

    pub fn revision(&self, digest: &Digest) -> Result<Option<String>> {
        self.one("SELECT body FROM revisions WHERE digest = ?1", &[digest], |row| row.take())
    }

    pub fn prompt_text(&self, variant: &VariantId) -> Result<Option<String>> {
        self.one("SELECT prompt_text FROM variants WHERE id = ?1", &[variant], |row| row.take())
    }
}
