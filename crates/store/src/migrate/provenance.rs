//! The part of migration 7 that has to read JSON. It stores each skill's state apart, makes a chat's one contact the
//! first of its requests, and finds the files that earlier runs drew on.
//!
//! Like the migration's SQL, it describes formats 6 and 7, so what it does must never change.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde_json::{Map, Value, json};
use sufler_domain::{DocumentId, Result};

use crate::Db;

pub(super) const FORMAT: usize = 7;
/// In format 6, the name of the skill that replied last stood among the states, under this key.
const LAST_SKILL: &str = "skill";
/// The only skill of format 6 that read files.
const READING_SKILL: &str = "consult";

pub(super) fn fill(db: &Db<'_>) -> Result<()> {
    for chat in db.all("SELECT id FROM chats", &[], |row| row.take::<String>())? {
        split_states(db, &chat)?;
    }
    // These are the files that each chat's last answer cited. Their headings stayed in its state, and so in its later
    // steps.
    let mut last_cited = HashMap::new();
    for run in db.all("SELECT id FROM runs ORDER BY id", &[], |row| row.take::<String>())? {
        find_sources(db, &run, &mut last_cited)?;
    }
    Ok(())
}

/// A skill's latest state in a chat.
struct LatestState {
    state: Value,
    /// The variant that holds it.
    holder: String,
}

fn split_states(db: &Db<'_>, chat: &str) -> Result<()> {
    let sql = "SELECT v.id FROM branches b JOIN messages m ON m.branch_id = b.id JOIN variants v ON v.message_id = m.id
        WHERE b.chat_id = ?1 AND v.state IS NOT NULL ORDER BY v.id";
    let mut latest_by_skill = HashMap::<String, LatestState>::new();
    for variant in db.all(sql, &[&chat], |row| row.take::<String>())? {
        let stored = db.one("SELECT state FROM variants WHERE id = ?1", &[&variant], |row| {
            row.json()
        })?;
        let mut states: Map<String, Value> = stored.unwrap_or_default();
        let last_skill = states.remove(LAST_SKILL);
        if let Some(Value::Object(state)) = states.get_mut(READING_SKILL) {
            turn_contact_into_request(state);
        }
        let mut holders = BTreeMap::new();
        for (skill, state) in states {
            let has_changed = latest_by_skill.get(&skill).is_none_or(|latest| latest.state != state);
            if has_changed {
                db.execute(
                    "INSERT INTO states VALUES (?1, ?2, ?3)",
                    &[&variant, &skill, &state.to_string()],
                )?;
                latest_by_skill.insert(
                    skill.clone(),
                    LatestState {
                        state,
                        holder: variant.clone(),
                    },
                );
            }
            let holder = latest_by_skill[&skill].holder.clone();
            holders.insert(skill, holder);
        }
        let index = json!({"holders": holders, "last_skill": last_skill}).to_string();
        db.execute("UPDATE variants SET state = ?2 WHERE id = ?1", &[&variant, &index])?;
    }
    Ok(())
}

fn turn_contact_into_request(state: &mut Map<String, Value>) {
    let Some(contact) = state.shift_remove("contact") else {
        return;
    };
    let is_blank = contact["request"] == "" && contact["phone"].is_null();
    if !is_blank {
        state.insert("requests".into(), json!([contact]));
    }
}

/// A run as format 6 stored it.
struct OldRun {
    assistant: String,
    /// Its chat's id, or its own if it has no chat.
    chat: String,
    status: String,
    selected: Vec<String>,
    steps: Value,
    /// The content of its reply.
    content: Value,
}

fn read_run(db: &Db<'_>, id: &str) -> Result<Option<OldRun>> {
    let sql = "SELECT r.assistant, coalesce(r.chat_id, r.id), r.status, r.selected, r.steps, v.content
        FROM runs r LEFT JOIN variants v ON v.id = r.variant_id WHERE r.id = ?1";
    db.one(sql, &[&id], |row| {
        Ok(OldRun {
            assistant: row.take()?,
            chat: row.take()?,
            status: row.take()?,
            selected: row.json()?,
            steps: row.json()?,
            content: row.json()?,
        })
    })
}

fn find_sources(db: &Db<'_>, run_id: &str, last_cited: &mut HashMap<String, BTreeSet<String>>) -> Result<()> {
    let Some(run) = read_run(db, run_id)? else {
        return Ok(());
    };

    let mut cited = BTreeSet::new();
    add_named_files(&run.content, &run.assistant, &mut cited);
    let mut seen = cited.clone();
    add_named_files(&run.steps, &run.assistant, &mut seen);
    add_files_in_prompts(db, run_id, &run.assistant, &mut seen)?;

    // A reply that was cut short, or that lists files to choose from, has their words and no citation.
    let may_quote_any = run.status == "aborted" || run.content["output"]["outcome"] == "clarify";
    let quoted = if may_quote_any { seen.clone() } else { cited.clone() };
    if run.content["skill"] == READING_SKILL {
        let cited_before = last_cited.entry(run.chat).or_default();
        seen.extend(cited_before.iter().cloned());
        seen.extend(run.selected);
        if !cited.is_empty() {
            *cited_before = cited;
        }
    }
    for file in &seen {
        let sql = "INSERT INTO run_sources VALUES (?1, ?2, ?3, ?4)";
        db.execute(sql, &[&run_id, file, &READING_SKILL, &quoted.contains(file)])?;
    }
    Ok(())
}

fn add_files_in_prompts(db: &Db<'_>, run_id: &str, assistant: &str, files: &mut BTreeSet<String>) -> Result<()> {
    for recipe in db.all("SELECT recipe FROM generations WHERE run_id = ?1", &[&run_id], |row| {
        row.take::<String>()
    })? {
        // A damaged recipe is for `verify` to report, and must not stop the migration.
        let recipe: Value = serde_json::from_str(&recipe).unwrap_or_default();
        let Some(digests) = recipe["passages"].as_array() else {
            continue;
        };
        for digest in digests.iter().filter_map(Value::as_str) {
            let body = db.one("SELECT body FROM revisions WHERE digest = ?1", &[&digest], |row| {
                row.take::<String>()
            })?;
            let passage: Value = serde_json::from_str(&body.unwrap_or_default()).unwrap_or_default();
            add_named_files(&passage, assistant, files);
        }
    }
    Ok(())
}

/// Citations, hits and passages all named their file in a field `document`.
fn add_named_files(value: &Value, assistant: &str, files: &mut BTreeSet<String>) {
    if let Some(name) = value["document"].as_str() {
        files.insert(DocumentId::of(assistant, name).to_string());
    }
    match value {
        Value::Object(fields) => {
            for field in fields.values() {
                add_named_files(field, assistant, files);
            }
        }
        Value::Array(items) => {
            for item in items {
                add_named_files(item, assistant, files);
            }
        }
        _ => {}
    }
}
