//! API keys, and telling who holds a token.

use std::sync::Arc;

use jiff::Timestamp;
use subtle::ConstantTimeEq;
use sufler_domain::{Access, Digest, ErrorCode, KeyId, Result, message};
use sufler_store::{Durability::PowerLoss, Key, Store};

use super::assistants::public_config;
use crate::{
    Caller,
    api::{CreatedKey, KeyView, NewKey},
    caller::visitor_owner,
    knowledge::Knowledge,
    new_token,
};

pub struct Authenticator {
    pub(super) store: Store,
    pub(super) knowledge: Arc<Knowledge>,
}

impl Authenticator {
    /// A visitor's token is good only while its assistant is public.
    pub async fn identify(&self, token: Option<&str>, admin_token: &str) -> Result<Caller> {
        let unknown = || ErrorCode::Unauthorized.with(message!("token_missing_or_wrong"));
        let token = token.ok_or_else(unknown)?;
        if token.as_bytes().ct_eq(admin_token.as_bytes()).into() {
            return Ok(Caller::Owner);
        }
        let digest = Digest::of(token);
        let owner = visitor_owner(token);
        let (key, chat) = self
            .store
            .read(move |db| Ok((db.key(&digest)?, db.latest_chat_of(&owner)?)))
            .await?;
        if let Some(Key {
            id, role, assistants, ..
        }) = key
        {
            return Ok(Caller::Key { id, role, assistants });
        }
        match chat {
            Some(chat) if public_config(&self.knowledge, &chat.assistant).is_ok() => Ok(Caller::Visitor {
                owner: visitor_owner(token),
            }),
            _ => Err(unknown()),
        }
    }
}

/// It needs only the database, so a command can use it without loading any assistant.
pub struct Keys {
    store: Store,
}

impl Keys {
    pub fn new(store: Store) -> Self {
        Self { store }
    }

    pub async fn create(&self, caller: &Caller, request: NewKey) -> Result<CreatedKey> {
        caller.check(Access::Owner)?;
        let NewKey { name, role, assistants } = request;
        let key = Key {
            id: KeyId::generate(),
            name,
            role,
            assistants,
            created_at: Timestamp::now(),
        };
        let token = new_token()?;
        let write = self.store.write(PowerLoss, move |db| {
            db.create_key(&key, &Digest::of(&token))?;
            Ok(CreatedKey { key: key.into(), token })
        });
        write.await
    }

    pub async fn list(&self, caller: &Caller) -> Result<Vec<KeyView>> {
        caller.check(Access::Owner)?;
        Ok(self
            .store
            .read(|db| db.keys())
            .await?
            .into_iter()
            .map(KeyView::from)
            .collect())
    }

    pub async fn revoke(&self, caller: &Caller, name: String) -> Result<()> {
        caller.check(Access::Owner)?;
        self.store.write(PowerLoss, move |db| db.revoke_key(&name)).await
    }
}
