//! Measures the skills with no language model, and fits `consult`'s weights. `docs/quality.md` has the method and the figures.

mod bench;
mod dialogues;
mod fit;
mod interviews;
mod logistic;
mod phrases;
mod queries;
mod reader;
mod retrieval;
mod timing;
mod train;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, Subcommand};
use sufler_cases::{Played, Score};

use crate::dialogues::Set;

#[derive(Parser)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Search by words alone
    #[arg(long, global = true)]
    lexical: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Play the dialogues, and print each set's score and the time of a turn
    Dialogues {
        /// Print each miss too
        #[arg(long)]
        misses: bool,
    },
    /// Play the traders' dialogues against `analyze`, and print their score
    Queries,
    /// Play clients against `draft`, and print each set's score
    Interviews {
        /// Print each failed interview too
        #[arg(long)]
        misses: bool,
        /// Case files [default: the repository's sets]
        files: Vec<PathBuf>,
    },
    /// Print how many numerals, rouble sums and durations are read right, for a folder of Duckling's examples
    Phrases { folder: PathBuf },
    /// Fit the weights on the demo and the fitted sets, and write them into the consult crate
    Fit,
    /// Train the classifiers of bookings, alarms and items, and write them into the consult crate
    Train {
        /// Train only these; by default, all
        #[arg(value_enum)]
        only: Option<train::Subject>,
        /// Print each held-out line that is misread too
        #[arg(long)]
        misses: bool,
    },
    /// Fit the reader of a skill to its labelled sentences, and write its weights into that skill's crate
    TrainReader { skill: reader::Skill },
    /// Print nDCG@10 with and without expansion, for folders with corpus.jsonl and queries.jsonl
    Retrieval { folders: Vec<PathBuf> },
    /// Time the default embedding model, for a JSON file of `queries` and `passages`
    TimeEmbedding { file: PathBuf },
    /// Time search with made-up vectors, for a JSON file of `sections` and `queries`
    TimeSearch { file: PathBuf },
}

fn report(name: &str, played: &[Played], misses: bool) {
    played
        .iter()
        .filter(|turn| misses && turn.miss.is_some())
        .for_each(|turn| println!("{turn}"));
    println!("{name}: {}", Score::of(played));
}

#[tokio::main]
async fn main() -> Result<()> {
    let Cli { command, lexical } = Cli::parse();
    match command {
        Command::Dialogues { misses } => {
            for set in [Set::Demo, Set::Fitted, Set::HeldOut] {
                let played = dialogues::play(set, lexical, false).await?;
                report(&format!("{set:?}"), &played, misses);
            }
        }
        Command::Queries => println!("{}", queries::score().await?),
        Command::Interviews { misses, files } => {
            let files = if files.is_empty() {
                ["demo", "fitted", "held-out"]
                    .map(|name| bench::data(&format!("interviews/{name}.jsonl")))
                    .into()
            } else {
                files
            };
            for file in files {
                report(
                    &file.file_stem().unwrap_or_default().to_string_lossy(),
                    &interviews::play(&file, lexical).await?,
                    misses,
                );
            }
        }
        Command::Phrases { folder } => phrases::report(&folder)?,
        Command::TimeEmbedding { file } => println!("{}", timing::embedding(&file).await?),
        Command::TimeSearch { file } => println!("{}", timing::search(&file)?),
        Command::Fit => fit::fit(lexical).await?,
        Command::Train { only, misses } => train::train(only, misses).await?,
        Command::TrainReader { skill } => reader::train(skill)?,
        Command::Retrieval { folders } => {
            for folder in folders {
                let [with, without] = retrieval::ndcg(&folder, lexical).await?;
                println!("{}: {with:.3} with expansion, {without:.3} without", folder.display());
            }
        }
    }
    Ok(())
}
