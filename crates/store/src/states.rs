//! The skills' states. Each is stored once, by the reply that changed it, and later replies refer to it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sufler_domain::{BranchId, Result, VariantId, sql::json};

use crate::Db;

/// Where each skill's state is to be found after a reply.
// This is a stored format.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct StateIndex {
    /// The variant that stored each skill's state.
    pub holders: BTreeMap<String, VariantId>,
    /// The skill that replied last, if the assistant has several.
    pub last_skill: Option<String>,
}

#[derive(Debug, Clone)]
pub struct StoredState {
    pub holder: VariantId,
    pub skill: String,
    pub state: Value,
}

impl Db<'_> {
    /// Gives the index as the selected replies before a position left it.
    pub fn state_before(&self, branch: &BranchId, position: usize) -> Result<StateIndex> {
        let sql = "SELECT v.state FROM timeline t JOIN variants v ON v.id = t.variant_id
            WHERE t.branch_id = ?1 AND t.position < ?2 AND v.state IS NOT NULL ORDER BY t.position DESC LIMIT 1";
        let index = self.one(sql, &[branch, &position], |row| row.json::<StateIndex>())?;
        Ok(index.unwrap_or_default())
    }

    /// Gives the states by skill. One that an erasure has emptied is left out.
    pub fn states(&self, index: &StateIndex) -> Result<Map<String, Value>> {
        let sql = "SELECT state FROM states WHERE variant_id = ?1 AND skill = ?2 AND state IS NOT NULL";
        let mut states = Map::new();
        for (skill, holder) in &index.holders {
            if let Some(state) = self.one(sql, &[holder, skill], |row| row.json())? {
                states.insert(skill.clone(), state);
            }
        }
        Ok(states)
    }

    pub fn save_state(&self, stored: &StoredState) -> Result<()> {
        let sql = "INSERT INTO states VALUES (?1, ?2, ?3) ON CONFLICT (variant_id, skill) DO UPDATE SET state = ?3";
        self.execute(sql, &[&stored.holder, &stored.skill, &json(&stored.state)?])?;
        Ok(())
    }
}
