//! Measures the skills with no language model, and fits `consult`'s weights. `docs/quality.md` has the method and the figures.

mod bench;
mod dialogues;
mod fit;
mod interviews;
mod phrases;
mod queries;
mod retrieval;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, Subcommand};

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
    /// Play the traders' dialogues against `analyze`, and print each set's score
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
    /// Print nDCG@10 with and without expansion, for folders with corpus.jsonl and queries.jsonl
    Retrieval { folders: Vec<PathBuf> },
}

#[tokio::main]
async fn main() -> Result<()> {
    let Cli { command, lexical } = Cli::parse();
    match command {
        Command::Dialogues { misses } => {
            for set in [Set::Demo, Set::Fitted, Set::HeldOut] {
                let played = dialogues::play(set, lexical, false).await?;
                for turn in played.iter().filter(|_| misses) {
                    turn.miss.iter().for_each(|miss| println!("{} «{}»: {}", turn.case, turn.said, miss.what));
                }
                println!("{set:?}: {}", dialogues::Score::of(&played));
            }
        }
        Command::Queries => {
            for set in ["demo", "fitted", "held-out"] {
                let (right, wrong) = queries::score(set).await?;
                println!("{set}: {right:.3} of turns right, {wrong:.3} silently wrong");
            }
        }
        Command::Interviews { misses, files } => {
            let files =
                if files.is_empty() { ["demo", "fitted", "held-out"].map(interviews::set).into() } else { files };
            for file in files {
                let played = interviews::play(&file, lexical).await?;
                played
                    .iter()
                    .filter(|interview| misses && !interview.misses.is_empty())
                    .for_each(|interview| println!("{interview}"));
                println!("{}: {}", file.file_stem().unwrap_or_default().display(), interviews::Score::of(&played));
            }
        }
        Command::Phrases { folder } => phrases::report(&folder)?,
        Command::Fit => fit::fit(lexical).await?,
        Command::Retrieval { folders } => {
            for folder in folders {
                let [with, without] = retrieval::ndcg(&folder, lexical).await?;
                println!("{}: {with:.3} with expansion, {without:.3} without", folder.display());
            }
        }
    }
    Ok(())
}
