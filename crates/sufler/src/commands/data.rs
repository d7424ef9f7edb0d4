//! The commands that look after the database.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::Subcommand;
use serde_json::json;
use sufler_engine::{
    Caller,
    api::{DocumentToErase, ErasureView},
};
use sufler_store::{IfMissing, Store};

use crate::{output::Output, settings::Settings, skills::REGISTRY, start::start_services};

#[derive(Subcommand)]
pub(super) enum Command {
    /// Rebuild every logged prompt from the database, and compare hashes
    Verify,
    /// Copy the database to a new file. A server may be running
    Backup { file: PathBuf },
    /// Put a backup into a data folder that has no database, or into an empty PostgreSQL one
    Restore { file: PathBuf },
    /// Copy the data folder's database into an empty PostgreSQL one, and verify the copy
    MigrateTo {
        /// postgres://USER:PASSWORD@HOST/DATABASE
        #[arg(env = "SUFLER_DATABASE_URL", hide_env_values = true)]
        url: String,
    },
    /// Take a chat's or a document's text out of the database, for good
    #[command(subcommand)]
    Erase(Subject),
}

#[derive(Subcommand)]
pub(super) enum Subject {
    /// With its attachments and its leads
    Chat { id: String },
    /// With every reply that quotes it
    Document { assistant: String, name: String },
}

pub(super) async fn run(command: Command, settings: &Settings) -> Result<Output> {
    match command {
        Command::Verify => verify(&settings.open_store(IfMissing::Fail).await?).await,
        Command::Backup { file } => {
            settings.open_store(IfMissing::Fail).await?.back_up(&file).await?;
            let text = format!(
                "Wrote {}. Assistants' folders and sufler.toml are not in it.\n",
                file.display()
            );
            Ok(Output::new(text, json!({"file": file.to_string_lossy()})))
        }
        Command::Restore { file } => restore(settings, &file).await,
        Command::MigrateTo { url } => {
            let mut output = copy_to_postgres(Store::open(&settings.data, IfMissing::Fail)?, &url).await?;
            output.text +=
                "Set SUFLER_DATABASE_URL to that URL, and start the server. The SQLite file is left as it was.\n";
            Ok(output)
        }
        Command::Erase(subject) => erase(settings, subject).await,
    }
}

async fn restore(settings: &Settings, backup: &Path) -> Result<Output> {
    let Some(url) = &settings.database_url else {
        return verify(&Store::restore(backup, &settings.data)?).await;
    };
    // An older backup is migrated on the way, and must itself stay as it is.
    let scratch = tempfile::tempdir()?;
    copy_to_postgres(Store::restore(backup, scratch.path())?, url).await
}

async fn copy_to_postgres(source: Store, url: &str) -> Result<Output> {
    let source = source.with_datasets(REGISTRY.datasets()).await?;
    let target = Store::connect(url, IfMissing::Create).await?;
    let rows = source.migrate_to(&target).await?;
    let mut output = verify(&target).await?;
    output.text.insert_str(
        0,
        &format!("Rows copied to {target}: {rows}. Every table reads back the same.\n"),
    );
    output.json["rows"] = rows.into();
    Ok(output)
}

async fn erase(settings: &Settings, subject: Subject) -> Result<Output> {
    let erasures = &start_services(settings, None).await?.erasures;
    let erased = match subject {
        Subject::Chat { id } => erasures.erase_chat(&Caller::Owner, id.into()).await?,
        Subject::Document { assistant, name } => {
            erasures
                .erase_document(&Caller::Owner, &assistant, DocumentToErase { document: name })
                .await?
        }
    };
    let mut lines = vec![describe(&erased.erasure)];
    lines.extend_from_slice(&erased.left);
    Ok(Output::lines(lines, "", json!(erased)))
}

fn describe(erasure: &ErasureView) -> String {
    let subject = &erasure.subject;
    let day = erasure.erased_at.strftime("%F");
    if !erasure.compacted {
        return format!(
            "{subject} was deleted on {day}, but may still be read from the database's files. Erase it again."
        );
    }
    format!(
        "{subject} was erased on {day}. Prompts that went with it: {}.",
        erasure.prompts
    )
}

async fn verify(store: &Store) -> Result<Output> {
    let audit = sufler_engine::verify(store).await?;
    let mut lines: Vec<_> = audit.erased.iter().map(describe).collect();
    for mismatch in &audit.mismatches {
        lines.push(format!(
            "{}: the `{}` prompt fails: {}",
            mismatch.run, mismatch.task, mismatch.reason
        ));
    }
    let Some(first) = audit.mismatches.first() else {
        lines.push(format!("Prompts rebuilt: {}. Every hash matches.", audit.prompts));
        return Ok(Output::lines(lines, "", json!(audit)));
    };
    let failure = format!(
        "{} of {} prompts don't match their hashes, first in {}. The database was altered: compare it with a backup.",
        audit.mismatches.len(),
        audit.prompts,
        first.run
    );
    Ok(Output {
        failure: Some(failure),
        ..Output::lines(lines, "", json!(audit))
    })
}
