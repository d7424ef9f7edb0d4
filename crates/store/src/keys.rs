//! API keys. Only a key's digest is kept: it is random, so a fast hash is enough.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sufler_domain::{
    Digest, ErrorCode, KeyId, Result, excerpt, message,
    sql::{Row, json},
    stored_as_text,
};

use crate::Db;

/// What a key may do. An operator's key can do all that a chat key can, and an admin's can do everything.
// This is a stored format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum KeyRole {
    Chat,
    Operator,
    Admin,
}

stored_as_text!(KeyRole);

#[derive(Debug, Clone)]
pub struct Key {
    pub id: KeyId,
    pub name: String,
    pub role: KeyRole,
    /// `None` stands for all of them.
    pub assistants: Option<Vec<String>>,
    pub created_at: Timestamp,
}

const KEY_COLUMNS: &str = "id, name, role, assistants, created_at";

fn read_key(row: &mut Row) -> Result<Key> {
    Ok(Key {
        id: row.take()?,
        name: row.take()?,
        role: row.take()?,
        assistants: row.json()?,
        created_at: row.take()?,
    })
}

impl Db<'_> {
    pub fn create_key(&self, key: &Key, digest: &Digest) -> Result<()> {
        self.lock("keys")?;
        if self.exists("SELECT 1 FROM keys WHERE name = ?1", &[&key.name])? {
            return Err(ErrorCode::InvalidRequest.with(message!("key_name_taken", name = excerpt(&key.name))));
        }
        self.execute(
            "INSERT INTO keys VALUES (?1, ?2, ?3, ?4, ?5, ?6)",
            &[
                &key.id,
                &key.name,
                digest,
                &key.role,
                &json(&key.assistants)?,
                &key.created_at,
            ],
        )?;
        Ok(())
    }

    pub fn revoke_key(&self, name: &str) -> Result<()> {
        let deleted = self.execute("DELETE FROM keys WHERE name = ?1", &[&name])?;
        if deleted == 0 {
            return Err(ErrorCode::NotFound.with(message!("key_not_found", name = excerpt(name))));
        }
        Ok(())
    }

    pub fn key(&self, digest: &Digest) -> Result<Option<Key>> {
        self.one(
            &format!("SELECT {KEY_COLUMNS} FROM keys WHERE digest = ?1"),
            &[digest],
            read_key,
        )
    }

    pub fn keys(&self) -> Result<Vec<Key>> {
        self.all(&format!("SELECT {KEY_COLUMNS} FROM keys ORDER BY name"), &[], read_key)
    }
}
