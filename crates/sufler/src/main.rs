//! The command line: reads settings, loads assistants, registers the skills, and starts the engine.

mod assistants;
mod bars;
mod explain;
mod folder;
mod logging;
mod serve;
mod settings;
mod skills;
mod synthetic;
mod terminal;
mod token;

use std::{path::PathBuf, process::ExitCode, sync::Arc};

use anyhow::{Context, Result, bail};
use clap::{Args, Parser, Subcommand};
use sufler_engine::{Engine, Setup};
use sufler_llm::Client;
use sufler_store::Store;

use crate::settings::Settings;

const DEFAULT_ADDRESS: &str = "127.0.0.1:8787";

/// A self-hosted assistant server: code decides, the model proposes. With no command, it serves.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    places: Places,
}

#[derive(Args)]
struct Places {
    /// The folder of the database [default: the platform's data folder]
    #[arg(long, global = true, value_name = "DIR", env = "SUFLER_DATA")]
    data: Option<PathBuf>,
    /// A folder with a subfolder for each assistant [default: the demo assistants]
    #[arg(long, global = true, value_name = "DIR", env = "SUFLER_ASSISTANTS")]
    assistants: Option<PathBuf>,
    /// The settings file [default: sufler.toml in the data folder, if it is there]
    #[arg(long, global = true, value_name = "FILE", env = "SUFLER_CONFIG")]
    config: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the HTTP API
    Serve {
        #[arg(long, value_name = "ADDRESS", default_value = DEFAULT_ADDRESS)]
        listen: String,
    },
    /// Talk to an assistant in the terminal
    Chat { assistant: String },
    /// Print why a reply came out as it did
    Explain {
        /// A turn's runId
        run: String,
        /// Print the report as the API gives it
        #[arg(long)]
        json: bool,
    },
    /// Rebuild every logged prompt from the database, and compare hashes
    Verify,
    /// Manage the price bars that `analyze` answers from
    #[command(subcommand)]
    Bars(bars::Command),
    /// Print the admin token
    Token,
}

#[tokio::main]
async fn main() -> ExitCode {
    match run(Cli::parse()).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("sufler: {}", format!("{error:#}").trim_end());
            ExitCode::FAILURE
        }
    }
}

async fn run(Cli { command, places }: Cli) -> Result<()> {
    let data = places.data.or_else(|| Some(dirs::data_dir()?.join("sufler")));
    let data = data.context("This user has no home folder. Name a data folder with --data.")?;
    let settings = Settings::load(data, places.config, places.assistants)?;
    logging::start(&settings);
    match command.unwrap_or(Command::Serve { listen: DEFAULT_ADDRESS.into() }) {
        Command::Serve { listen } => serve::serve(&settings, &listen).await,
        Command::Chat { assistant } => terminal::chat(&settings, &assistant).await,
        Command::Explain { run, json } => {
            let report =
                sufler_engine::report_of_run(&Store::open_existing(&settings.data)?, settings.redactor, run.into())
                    .await?;
            terminal::print(&if json {
                format!("{:#}\n", serde_json::json!(report))
            } else {
                explain::explain(&report)
            })
        }
        Command::Verify => verify(&Store::open_existing(&settings.data)?).await,
        Command::Bars(command) => bars::run(command, &settings).await,
        Command::Token => {
            Store::open(&settings.data)?;
            terminal::print(&format!("{}\n", token::admin_token(&settings)?))
        }
    }
}

/// `only` names the one assistant to load, if the others are not needed.
async fn start_engine(settings: &Settings, only: Option<&str>) -> Result<Arc<Engine>> {
    let setup = Setup {
        assistants: assistants::load(settings, only)?,
        model: settings.model.clone().map(Client::new).transpose()?,
        store: Store::open(&settings.data)?,
        profile: settings.profile.clone(),
        redactor: settings.redactor.clone(),
    };
    let (store, instruments) = (setup.store.clone(), settings.instruments.clone());
    let engine = Engine::start(setup).await?;
    if settings.assistants.is_none() && engine.assistants().any(|assistant| assistant.skill.name() == "analyze") {
        engine.allow_synthetic_bars(async move { synthetic::top_up(&store, &instruments).await }).await;
    }
    if let Some(source) = settings.embeddings.clone() {
        engine.index_with(sufler_embed::Embedder::open(source));
    }
    Ok(engine)
}

async fn verify(store: &Store) -> Result<()> {
    let audit = sufler_engine::verify(store).await?;
    for mismatch in &audit.mismatches {
        terminal::print(&format!("{}: the `{}` prompt fails: {}\n", mismatch.run, mismatch.task, mismatch.reason))?;
    }
    if let Some(first) = audit.mismatches.first() {
        let (failed, all, run) = (audit.mismatches.len(), audit.prompts, &first.run);
        bail!(
            "{failed} of {all} prompts don't match their hashes, first in {run}. The database was altered: compare it with a backup."
        );
    }
    terminal::print(&format!("Prompts rebuilt: {}. Every hash matches.\n", audit.prompts))
}
