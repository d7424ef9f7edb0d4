//! `sufler keys`: API keys.

use anyhow::Result;
use clap::{Subcommand, ValueEnum};
use serde_json::json;
use sufler_domain::{Digest, KeyId};
use sufler_store::{Durability::PowerLoss, IfMissing, Key, KeyRole};

use crate::{owner::Output, settings::Settings};

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Make a key, and print it this once
    Create {
        name: String,
        #[arg(long, default_value = "chat")]
        role: Role,
        /// Limit it to these assistants [default: all]
        #[arg(long = "assistant", value_name = "ID", value_delimiter = ',')]
        only: Vec<String>,
    },
    List,
    /// It stops working at once
    Revoke {
        name: String,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Role {
    /// Its own chats
    Chat,
    /// All chats, leads and reports; answers as an operator
    Operator,
    /// Also changes documents, examples and profiles
    Admin,
}

pub(crate) async fn run(command: Command, settings: &Settings) -> Result<Output> {
    let store = settings.store(IfMissing::Create).await?;
    Ok(match command {
        Command::Create { name, role, only } => {
            for id in &only {
                crate::assistants::wanted(&crate::assistants::root(settings)?, Some(id))?;
            }
            let role = [KeyRole::Chat, KeyRole::Operator, KeyRole::Admin][role as usize];
            let key = Key {
                id: KeyId::generate(),
                name,
                role,
                assistants: Some(only).filter(|only| !only.is_empty()),
                created_at: jiff::Timestamp::now(),
            };
            let token = sufler_engine::new_token()?;
            let (output, digest) =
                (Output::new(format!("{token}\n"), json!({"key": key, "token": token})), Digest::of(&token));
            store.write(PowerLoss, move |db| db.create_key(&key, &digest)).await?;
            output
        }
        Command::List => {
            let keys = store.read(|db| db.keys()).await?;
            let line = |key: &Key| {
                format!(
                    "{:20} {:9} {}",
                    key.name,
                    format!("{:?}", key.role).to_lowercase(),
                    key.assistants.as_ref().map_or("all assistants".into(), |only| only.join(", "))
                )
            };
            Output::lines(
                keys.iter().map(line),
                "There are no keys. Make one with `sufler keys create NAME`.",
                json!({"keys": keys}),
            )
        }
        Command::Revoke { name } => {
            let output = Output::new(format!("`{name}` is revoked.\n"), json!({"name": name, "revoked": true}));
            store.write(PowerLoss, move |db| db.revoke_key(&name)).await?;
            output
        }
    })
}
