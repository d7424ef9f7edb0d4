//! Fitting the reader of `analyze` to its labelled sentences.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use sufler_reader::training::{self, Effort, Sentence};

const EFFORT: Effort = Effort {
    networks: 4,
    epochs: 20,
};

pub(crate) fn train() -> Result<()> {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("../analyze/data");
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
    let vocabulary = sufler_analyze::vocabulary(&sufler_bars::instruments("")?);
    let weights = training::train(&sentences, &vocabulary, EFFORT).to_bytes();
    println!("{} sentences gave {} bytes of weights", sentences.len(), weights.len());
    Ok(fs::write(data.join("reader.bin"), weights)?)
}
