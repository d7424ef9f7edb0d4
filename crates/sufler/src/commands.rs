//! The commands: their arguments, and which module runs each.

mod chat;
mod check;
mod data;
mod doctor;
mod eval;
mod explain;
mod init;
mod keys;
mod owner;
mod reply_text;
mod serve;
mod tools;

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use serde_json::json;

use crate::{
    logging,
    output::{Format, Output, print},
    settings::Settings,
    skills::REGISTRY,
    token,
};

const DEFAULT_ADDRESS: &str = "127.0.0.1:8787";

/// A self-hosted assistant server: code decides, the model proposes. With no command, it serves.
#[derive(Parser)]
#[command(name = "sufler", version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    options: GlobalOptions,
}

#[derive(Args)]
struct GlobalOptions {
    /// The folder of the database [default: the platform's data folder]
    #[arg(long, global = true, value_name = "DIR", env = "SUFLER_DATA")]
    data: Option<PathBuf>,
    /// A folder with a subfolder for each assistant [default: `assistants` in the data folder, or else the demos]
    #[arg(long, global = true, value_name = "DIR", env = "SUFLER_ASSISTANTS")]
    assistants: Option<PathBuf>,
    /// The settings file [default: sufler.toml in the data folder, if it is there]
    #[arg(long, global = true, value_name = "FILE", env = "SUFLER_CONFIG")]
    config: Option<PathBuf>,
    /// Print JSON, for programs
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Serve the web app and the HTTP API
    Serve {
        #[arg(long, value_name = "ADDRESS", default_value = DEFAULT_ADDRESS)]
        listen: String,
    },
    /// Make an assistant
    Init(init::Init),
    /// Talk to an assistant in the terminal
    Chat { assistant: String },
    #[command(flatten)]
    Owner(owner::Command),
    /// Lint assistants. Fails on an error, and not on advice
    Check { assistant: Option<String> },
    /// Play regression dialogues, and fail on a miss
    Eval(eval::Eval),
    /// Try the database, the embedding model and each provider
    Doctor,
    /// Print why a reply came out as it did
    Explain {
        /// A turn's runId
        run: String,
    },
    #[command(flatten)]
    Data(data::Command),
    /// Manage API keys
    #[command(subcommand)]
    Keys(keys::Command),
    /// Print the admin token
    Token,
    /// Print the OpenAPI document of the HTTP API
    Openapi,
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

/// Gives the commands above, and one for each skill's group of tools.
fn command_line() -> clap::Command {
    Cli::command().subcommands(REGISTRY.tool_groups().map(tools::command))
}

pub(crate) async fn run() -> Result<()> {
    let matches = command_line().get_matches();
    let options = GlobalOptions::from_arg_matches(&matches)?;
    let format = if options.json { Format::Json } else { Format::Text };
    let data = options.data.or_else(|| Some(dirs::data_dir()?.join("sufler")));
    let data = data.context("This user has no home folder. Name a data folder with --data.")?;
    let settings = &Settings::load(data, options.config, options.assistants)?;
    logging::start(settings);

    if let Some((tool, arguments)) = tools::chosen(&REGISTRY, &matches) {
        return tools::run(tool, arguments, settings).await?.print(format);
    }
    let command = Cli::from_arg_matches(&matches)?.command;
    let output = match command.unwrap_or(Command::Serve {
        listen: DEFAULT_ADDRESS.into(),
    }) {
        Command::Serve { listen } => return serve::serve(settings, &listen).await,
        Command::Init(init) => return init.run(settings),
        Command::Chat { assistant } => return chat::run(settings, &assistant).await,
        Command::Completions { shell } => return print_completions(shell),
        Command::Openapi => return print(&format!("{:#}\n", sufler_server::openapi_document(&REGISTRY))),
        Command::Owner(command) => owner::run(command, settings).await?,
        Command::Check { assistant } => check::run(settings, assistant.as_deref()).await?,
        Command::Eval(eval) => eval.run(settings).await?,
        Command::Explain { run } => explain::run(settings, run.into()).await?,
        Command::Doctor => doctor::run(settings).await?,
        Command::Data(command) => data::run(command, settings).await?,
        Command::Keys(command) => keys::run(command, settings).await?,
        Command::Token => {
            let token = token::admin_token(settings)?;
            Output::new(format!("{token}\n"), json!({"token": token}))
        }
    };
    output.print(format)
}

fn print_completions(shell: clap_complete::Shell) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command_line(), "sufler", &mut script);
    print(&String::from_utf8(script)?)
}
