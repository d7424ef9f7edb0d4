//! Logged prompts, and the immutable texts that they refer to.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::Value;
use sufler_domain::{
    Digest, Purpose, Result, RunId, VariantId,
    sql::{Params, Row, json},
};

use crate::Db;

#[derive(Debug, Clone)]
pub struct Generation {
    pub run_id: RunId,
    pub ordinal: usize,
    pub task: String,
    pub purpose: Purpose,
    pub model: Option<String>,
    /// This JSON is left unparsed, so that one damaged recipe is a finding and not a failed query.
    pub recipe: String,
    pub prompt_hash: Digest,
    pub result: Option<Value>,
}

/// How a model's proposals for one task have fared.
#[derive(Debug, Clone)]
pub struct Acceptance {
    pub model: String,
    pub task: String,
    pub accepted: usize,
    pub proposed: usize,
}

const GENERATION_COLUMNS: &str = "run_id, ordinal, task, purpose, model, recipe, prompt_hash, result";

fn read_generation(row: &mut Row) -> Result<Generation> {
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
}

impl Db<'_> {
    pub fn log_generation(&self, generation: &Generation) -> Result<()> {
        let Generation {
            run_id,
            ordinal,
            task,
            purpose,
            model,
            recipe,
            prompt_hash,
            result,
        } = generation;
        self.execute(
            &format!("INSERT INTO generations ({GENERATION_COLUMNS}) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)"),
            &[
                run_id,
                ordinal,
                task,
                purpose,
                model,
                recipe,
                prompt_hash,
                &json(result)?,
            ],
        )?;
        Ok(())
    }

    pub fn settle_generation(&self, run: &RunId, ordinal: usize, result: &impl Serialize) -> Result<()> {
        let sql = "UPDATE generations SET result = ?3 WHERE run_id = ?1 AND ordinal = ?2";
        self.execute(sql, &[run, &ordinal, &json(result)?])?;
        Ok(())
    }

    pub fn generations_of(&self, run: &RunId) -> Result<Vec<Generation>> {
        self.generations_where("run_id = ?1 ORDER BY ordinal", &[run])
    }

    /// Counts the proposals among this many of the latest calls, by model and task.
    pub fn acceptance(&self, calls: usize) -> Result<Vec<Acceptance>> {
        let sql = "SELECT model, task, result FROM generations WHERE model IS NOT NULL ORDER BY run_id DESC LIMIT ?1";
        let latest: Vec<(String, String, Value)> =
            self.all(sql, &[&calls], |row| Ok((row.take()?, row.take()?, row.json()?)))?;
        let mut tallies = BTreeMap::<(String, String), Acceptance>::new();
        for (model, task, result) in latest {
            let is_accepted = result["status"] == "accepted";
            let is_rejected = result["status"] == "rejected";
            if !is_accepted && !is_rejected {
                continue;
            }
            let tally = tallies
                .entry((model, task))
                .or_insert_with_key(|(model, task)| Acceptance {
                    model: model.clone(),
                    task: task.clone(),
                    accepted: 0,
                    proposed: 0,
                });
            tally.proposed += 1;
            if is_accepted {
                tally.accepted += 1;
            }
        }
        Ok(tallies.into_values().collect())
    }

    /// Gives the page of the whole log that follows `last`.
    pub fn generations_after(&self, last: Option<&Generation>, limit: usize) -> Result<Vec<Generation>> {
        let run = last.map_or("", |last| last.run_id.as_str());
        let ordinal = last.map_or(0, |last| last.ordinal);
        let condition = "(run_id, ordinal) > (?1, ?2) ORDER BY run_id, ordinal LIMIT ?3";
        self.generations_where(condition, &[&run, &ordinal, &limit])
    }

    fn generations_where(&self, condition: &str, params: Params<'_>) -> Result<Vec<Generation>> {
        self.all(
            &format!("SELECT {GENERATION_COLUMNS} FROM generations WHERE {condition}"),
            params,
            read_generation,
        )
    }

    pub fn pin_revision(&self, digest: &Digest, body: &str) -> Result<()> {
        self.execute(
            "INSERT INTO revisions (digest, body) VALUES (?1, ?2) ON CONFLICT DO NOTHING",
            &[digest, &body],
        )?;
        Ok(())
    }

    pub fn revision(&self, digest: &Digest) -> Result<Option<String>> {
        self.one("SELECT body FROM revisions WHERE digest = ?1", &[digest], |row| {
            row.take()
        })
    }

    pub fn prompt_text(&self, variant: &VariantId) -> Result<Option<String>> {
        self.one("SELECT prompt_text FROM variants WHERE id = ?1", &[variant], |row| {
            row.take()
        })
    }
}
