//! The commands that look after the database.

use std::{num::NonZeroU16, path::PathBuf, sync::Arc, time::Duration};

use anyhow::Result;
use clap::Subcommand;
use jiff::{SignedDuration, Timestamp};
use serde_json::json;
use sufler_engine::Engine;
use sufler_store::{Erasure, Store};

use crate::{owner::Output, settings::Settings, start::start_engine};

const EXPIRE_EVERY: Duration = Duration::from_hours(24);

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Rebuild every logged prompt from the database, and compare hashes
    Verify,
    /// Copy the database to a new file. A server may be running
    Backup { file: PathBuf },
    /// Put a backup into a data folder that has no database
    Restore { file: PathBuf },
    /// Take a chat's or a document's text out of the database, for good
    #[command(subcommand)]
    Erase(Subject),
}

#[derive(Subcommand)]
pub(crate) enum Subject {
    /// With its attachments and its lead
    Chat { id: String },
    /// With every reply that drew on it
    Document { assistant: String, name: String },
}

pub(crate) async fn run(command: Command, settings: &Settings) -> Result<Output> {
    match command {
        Command::Verify => verify(&settings.existing_store()?).await,
        Command::Backup { file } => {
            settings.existing_store()?.back_up(&file)?;
            let text = format!("Wrote {}. Assistants' folders and sufler.toml are not in it.\n", file.display());
            Ok(Output::new(text, json!({"file": file.to_string_lossy()})))
        }
        Command::Restore { file } => verify(&Store::restore(&file, &settings.data)?).await,
        Command::Erase(subject) => {
            let (engine, _) = start_engine(settings, None).await?;
            let erasure = match subject {
                Subject::Chat { id } => engine.erase_chat(id.into()).await?,
                Subject::Document { assistant, name } => engine.erase_document(&assistant, name).await?,
            };
            Ok(Output::new(line(&erasure) + "\n", json!(erasure)))
        }
    }
}

/// At the start, and daily.
pub(crate) async fn keep_for(days: NonZeroU16, engine: Arc<Engine>) {
    loop {
        match engine.expire(Timestamp::now() - SignedDuration::from_hours(24 * i64::from(days.get()))).await {
            Ok(0) => {}
            Ok(count) => tracing::info!("Chats and searches older than {days} days are deleted: {count}."),
            Err(error) => tracing::warn!("Old chats could not be deleted. {error}"),
        }
        tokio::time::sleep(EXPIRE_EVERY).await;
    }
}

fn line(Erasure { subject, prompts, erased_at }: &Erasure) -> String {
    format!("{subject} was erased on {}. Prompts that went with it: {prompts}.", erased_at.strftime("%F"))
}

async fn verify(store: &Store) -> Result<Output> {
    let audit = sufler_engine::verify(store).await?;
    let (failed, all) = (audit.mismatches.len(), audit.prompts);
    let failure = audit.mismatches.first().map(|first| {
        format!("{failed} of {all} prompts don't match their hashes, first in {}. The database was altered: compare it with a backup.", first.run)
    });
    let mismatches = audit
        .mismatches
        .iter()
        .map(|mismatch| format!("{}: the `{}` prompt fails: {}", mismatch.run, mismatch.task, mismatch.reason));
    let verdict = failure.is_none().then(|| format!("Prompts rebuilt: {all}. Every hash matches."));
    let lines = audit.erased.iter().map(line).chain(mismatches).chain(verdict);
    Ok(Output { failure, ..Output::lines(lines, "", json!(audit)) })
}
