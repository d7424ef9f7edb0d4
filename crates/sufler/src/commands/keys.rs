//! `sufler keys`: API keys.

use anyhow::Result;
use clap::{Subcommand, ValueEnum};
use serde_json::json;
use sufler_engine::{
    Caller,
    api::{KeyRole, KeyView, NewKey},
    services::Keys,
};
use sufler_store::IfMissing;

use crate::{assistants, output::Output, settings::Settings};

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

impl From<Role> for KeyRole {
    fn from(role: Role) -> Self {
        match role {
            Role::Chat => Self::Chat,
            Role::Operator => Self::Operator,
            Role::Admin => Self::Admin,
        }
    }
}

pub(crate) async fn run(command: Command, settings: &Settings) -> Result<Output> {
    let keys = Keys::new(settings.open_store(IfMissing::Create).await?);
    match command {
        Command::Create { name, role, only } => {
            for id in &only {
                assistants::wanted(&assistants::root(settings)?, Some(id))?;
            }
            let assistants = if only.is_empty() { None } else { Some(only) };
            let created = keys
                .create(
                    &Caller::Owner,
                    NewKey {
                        name,
                        role: role.into(),
                        assistants,
                    },
                )
                .await?;
            Ok(Output::new(format!("{}\n", created.token), json!(created)))
        }
        Command::List => {
            let all = keys.list(&Caller::Owner).await?;
            let if_none = "There are no keys. Make one with `sufler keys create NAME`.";
            Ok(Output::lines(all.iter().map(line), if_none, json!({"keys": all})))
        }
        Command::Revoke { name } => {
            keys.revoke(&Caller::Owner, name.clone()).await?;
            Ok(Output::new(
                format!("`{name}` is revoked.\n"),
                json!({"name": name, "revoked": true}),
            ))
        }
    }
}

fn line(key: &KeyView) -> String {
    let role = format!("{:?}", key.role).to_lowercase();
    let assistants = match &key.assistants {
        Some(only) => only.join(", "),
        None => "all assistants".into(),
    };
    format!("{:20} {role:9} {assistants}", key.name)
}
