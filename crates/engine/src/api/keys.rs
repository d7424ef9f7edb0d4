//! API keys.

use jiff::Timestamp;
use serde::Serialize;
use sufler_domain::KeyId;
use sufler_store::{Key, KeyRole};

#[derive(Debug)]
pub struct NewKey {
    pub name: String,
    pub role: KeyRole,
    /// With none, the key is for all assistants.
    pub assistants: Option<Vec<String>>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct KeyView {
    pub id: KeyId,
    pub name: String,
    pub role: KeyRole,
    pub assistants: Option<Vec<String>>,
    pub created_at: Timestamp,
}

impl From<Key> for KeyView {
    fn from(key: Key) -> Self {
        let Key {
            id,
            name,
            role,
            assistants,
            created_at,
        } = key;
        Self {
            id,
            name,
            role,
            assistants,
            created_at,
        }
    }
}

#[derive(Debug, Serialize)]
pub struct CreatedKey {
    pub key: KeyView,
    /// Only its digest is stored, so it can't be shown again.
    pub token: String,
}
