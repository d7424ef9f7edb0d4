//! `sufler eval`: an owner's regression dialogues.

use std::{fs, path::PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde::Deserialize;
use serde_json::json;
use sufler_cases::{Dialogue, Played, Score};

use crate::{
    assistants,
    folder::Folder,
    owner::Output,
    settings::Settings,
    start::{start_engine, start_settled},
};

const CASES: &str = "cases";

#[derive(Args)]
pub(crate) struct Eval {
    assistant: String,
    /// Case files [default: those in the assistant's `cases` folder]
    files: Vec<PathBuf>,
    /// Answer by code alone, even if a model is connected
    #[arg(long)]
    no_model: bool,
    /// The `--json` output of an earlier run. Only what was right then must be right now
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// Pass from this share of right replies [default: all of them]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    min_score: Option<f64>,
    /// Print this chat as a case, and play nothing
    #[arg(long, value_name = "CHAT", conflicts_with_all = ["files", "baseline", "min_score"])]
    record: Option<String>,
}

fn share(text: &str) -> Result<f64> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).context("Give a share from 0 to 1, such as 0.9.")
}

#[derive(Deserialize)]
struct Earlier {
    played: Vec<Played>,
}

impl Eval {
    pub(crate) async fn run(self, settings: &Settings) -> Result<Output> {
        if let Some(chat) = self.record {
            let case = Dialogue::record(&start_engine(settings, Some(&self.assistant)).await?.0, chat.into()).await?;
            return Ok(Output::new(format!("{case}\n"), case));
        }
        let (own, here) = (assistants::root(settings)?.join(&self.assistant).join(CASES), Folder::Disk(PathBuf::new()));
        let named = self.files.iter().map(|path| (&here, path.to_string_lossy().into_owned()));
        let files: Vec<_> = if self.files.is_empty() {
            own.files(1).into_iter().map(|name| (&own, name)).collect()
        } else {
            named.collect()
        };
        let mut cases = Vec::new();
        for (folder, name) in files {
            cases.extend(
                sufler_cases::parse(&folder.text(&name)?)
                    .with_context(|| format!("Correct {}", folder.describe(&name)))?,
            );
        }
        ensure!(!cases.is_empty(), "There are no cases. Name a file of them, or put one in {}.", own.describe(""));
        let read = |path: &PathBuf| -> Result<Earlier> { Ok(serde_json::from_slice(&fs::read(path)?)?) };
        let earlier = self
            .baseline
            .map(|path| {
                read(&path).with_context(|| format!("{} is not what `sufler eval --json` prints", path.display()))
            })
            .transpose()?;

        let settings = if self.no_model { &settings.without_models() } else { settings };
        let (engine, mut played) = (start_settled(settings, &self.assistant).await?, Vec::new());
        for case in cases {
            played.extend(case.play(&engine, &self.assistant).await?);
        }
        let missed_before = |turn: &Played| {
            earlier
                .iter()
                .flat_map(|earlier| &earlier.played)
                .any(|then| (&then.case, &then.said) == (&turn.case, &turn.said) && then.miss.is_some())
        };
        let line = |turn: &Played| match (turn.miss.is_some(), missed_before(turn)) {
            (true, false) if earlier.is_some() => Some(format!("NEW    {turn}")),
            (true, _) => Some(format!("miss   {turn}")),
            (false, was_missed) => was_missed.then(|| format!("fixed  {turn}")),
        };
        let (score, new_misses) =
            (Score::of(&played), played.iter().filter(|turn| turn.miss.is_some() && !missed_before(turn)).count());
        let failure = match self.min_score {
            Some(least) => (score.right < least).then(|| format!("The score is below {least}.")),
            None => (new_misses > 0).then(|| format!("Misses to look at: {new_misses}.")),
        };
        let before = earlier.as_ref().map(|earlier| format!("Before: {:.3}", Score::of(&earlier.played).right));
        Ok(Output {
            failure,
            ..Output::lines(
                played.iter().filter_map(line).chain([score.to_string()]).chain(before),
                "",
                json!({"score": score, "played": played}),
            )
        })
    }
}
