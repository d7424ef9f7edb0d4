//! The command line: it reads settings and assistants from the disk, and starts the engine with the skills.

mod assistants;
mod commands;
mod folder;
mod knowledge_folder;
mod logging;
mod output;
mod sandbox;
mod settings;
mod skills;
mod start;
mod tesseract;
mod token;
mod watch;

use std::{process::ExitCode, time::Duration};

use anyhow::Result;

/// A turn makes many small allocations, and frees them on other threads.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    if let Err(error) = run() {
        eprintln!("sufler: {}", format!("{error:#}").trim_end());
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn run() -> Result<()> {
    let arguments: Vec<_> = std::env::args_os()
        .skip(1)
        .map(|argument| argument.to_string_lossy().into_owned())
        .collect();
    if let Some((first, rest)) = arguments.split_first()
        && first == sandbox::READER_FLAG
    {
        return Ok(sandbox::run_reader(rest)?);
    }
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(commands::run());
    // Dropping the runtime would wait for every blocking thread, such as that of a turn which was given up.
    runtime.shutdown_timeout(Duration::from_secs(1));
    outcome
}
