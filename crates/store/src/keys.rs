//! API keys. Only a key's digest is kept: it is random, so a fast hash is enough.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use sufler_domain::{Digest, Error, ErrorCode, KeyId, Result};

use crate::{Db, db::Params, value::json};

/// Each can do all that the one before it can.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KeyRole {
    Chat,
    Operator,
    Admin,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Key {
    pub id: KeyId,
    pub name: String,
    pub role: KeyRole,
    /// `None` for all.
    pub assistants: Option<Vec<String>>,
    pub created_at: Timestamp,
}

impl Db<'_> {
    pub fn create_key(&self, key: &Key, digest: &Digest) -> Result<()> {
        self.hold("keys")?;
        if !self.keys_where("name = ?1", &[&key.name])?.is_empty() {
            return Err(ErrorCode::InvalidRequest
                .with(format!("There is a key named `{}` already. Revoke it, or choose another name.", key.name)));
        }
        self.execute(
            "INSERT INTO keys VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
            &[&key.id, &key.name, digest, &key.role, &json(&key.assistants)?, &key.created_at],
        )
        .map(drop)
    }

    pub fn revoke_key(&self, name: &str) -> Result<()> {
        match self.execute("DELETE FROM keys WHERE name = ?1", &[&name])? {
            0 => Err(Error::not_found("key", name, "`sufler keys list` shows their names.")),
            _ => Ok(()),
        }
    }

    pub fn key(&self, digest: &Digest) -> Result<Option<Key>> {
        Ok(self.keys_where("digest = ?1", &[digest])?.pop())
    }

    pub fn keys(&self) -> Result<Vec<Key>> {
        self.keys_where("1 = 1 ORDER BY name", &[])
    }

    fn keys_where(&self, condition: &str, params: Params<'_>) -> Result<Vec<Key>> {
        self.all(&format!("SELECT id, name, role, assistants, created_at FROM keys WHERE {condition}"), params, |row| {
            Ok(Key {
                id: row.take()?,
                name: row.take()?,
                role: row.take()?,
                assistants: row.json()?,
                created_at: row.take()?,
            })
        })
    }
}
