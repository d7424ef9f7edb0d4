//! Fitting a skill's reader to its labelled sentences.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use sufler_reader::training::{self, Effort, Sentence};

const ANALYZE: Effort = Effort {
    networks: 4,
    epochs: 20,
    hidden_share: 0.015,
    dropped_share: 0.1,
    swapped_share: 0.2,
    spliced_share: 0.0,
};
const DRAFT: Effort = Effort {
    networks: 2,
    epochs: 18,
    hidden_share: 0.06,
    dropped_share: 0.25,
    swapped_share: 0.5,
    spliced_share: 0.5,
};

#[derive(Clone, Copy, clap::ValueEnum)]
pub(crate) enum Skill {
    Analyze,
    Draft,
}

pub(crate) fn train(skill: Skill) -> Result<()> {
    let (folder, vocabulary, effort) = match skill {
        Skill::Analyze => (
            "analyze",
            sufler_analyze::vocabulary(&sufler_bars::instruments("")?),
            ANALYZE,
        ),
        Skill::Draft => ("draft", sufler_draft::vocabulary(), DRAFT),
    };
    let data = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("..")
        .join(folder)
        .join("data");
    let mut files = Vec::new();
    for entry in fs::read_dir(data.join("sentences"))? {
        files.push(entry?.path());
    }
    files.retain(|file| file.extension().is_some_and(|extension| extension == "txt"));
    files.sort();
    let mut sentences = Vec::new();
    for file in files {
        for (number, line) in (1..).zip(fs::read_to_string(&file)?.lines()) {
            if !line.is_empty() && !line.starts_with('#') {
                let place = || format!("{}:{number} is not `act | words {{label words}}`", file.display());
                sentences.push(Sentence::parse(line).with_context(place)?);
            }
        }
    }
    let weights = training::train(&sentences, &vocabulary, effort).to_bytes();
    println!("{} sentences gave {} bytes of weights", sentences.len(), weights.len());
    Ok(fs::write(data.join("reader.bin"), weights)?)
}
