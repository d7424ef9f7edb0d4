//! `sufler eval`: an owner's regression dialogues.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde::Deserialize;
use serde_json::json;
use sufler_cases::{Case, Dialogue, Played, Score};

use crate::{
    assistants,
    folder::Folder,
    output::Output,
    settings::Settings,
    start::{start_services, start_settled},
};

const CASES_FOLDER: &str = "cases";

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
    text.parse()
        .ok()
        .filter(|share| (0.0..=1.0).contains(share))
        .context("Give a share from 0 to 1, such as 0.9.")
}

/// What an earlier run printed with `--json`.
#[derive(Deserialize)]
struct Baseline {
    played: Vec<Played>,
}

impl Baseline {
    fn read(path: &Path) -> Result<Self> {
        let parse = || -> Result<Self> { Ok(serde_json::from_slice(&fs::read(path)?)?) };
        parse().with_context(|| format!("{} is not what `sufler eval --json` prints", path.display()))
    }

    fn has_missed(&self, turn: &Played) -> bool {
        self.played
            .iter()
            .any(|earlier| earlier.case == turn.case && earlier.said == turn.said && earlier.miss.is_some())
    }
}

impl Eval {
    pub(crate) async fn run(self, settings: &Settings) -> Result<Output> {
        if let Some(chat) = self.record {
            let services = start_services(settings, Some(&self.assistant)).await?;
            let case = Dialogue::record(&services, chat.into()).await?;
            return Ok(Output::new(format!("{case}\n"), case));
        }
        let cases = self.read_cases(settings)?;
        let baseline = self.baseline.as_deref().map(Baseline::read).transpose()?;
        let settings = if self.no_model {
            &settings.without_models()
        } else {
            settings
        };
        let services = start_settled(settings, &self.assistant).await?;
        let mut played = Vec::new();
        for case in cases {
            played.extend(case.play(&services, &self.assistant).await?);
        }
        Ok(self.report(&played, baseline.as_ref()))
    }

    fn read_cases(&self, settings: &Settings) -> Result<Vec<Case>> {
        let own_folder = assistants::root(settings)?.join(&self.assistant).join(CASES_FOLDER);
        let mut folder = Folder::Disk(PathBuf::new());
        let mut names: Vec<_> = self
            .files
            .iter()
            .map(|path| path.to_string_lossy().into_owned())
            .collect();
        if names.is_empty() {
            folder = own_folder.clone();
            names = folder.files(1);
        }
        let mut cases = Vec::new();
        for name in names {
            let parsed = sufler_cases::parse(&folder.read_text(&name)?);
            cases.extend(parsed.with_context(|| format!("Correct {}", folder.path_of(&name)))?);
        }
        ensure!(
            !cases.is_empty(),
            "There are no cases. Name a file of them, or put one in {}.",
            own_folder.path_of("")
        );
        Ok(cases)
    }

    fn report(&self, played: &[Played], baseline: Option<&Baseline>) -> Output {
        let mut lines = Vec::new();
        let mut new_misses = 0;
        for turn in played {
            let was_missed = baseline.is_some_and(|baseline| baseline.has_missed(turn));
            let is_new_miss = turn.miss.is_some() && !was_missed;
            new_misses += usize::from(is_new_miss);
            if is_new_miss && baseline.is_some() {
                lines.push(format!("NEW    {turn}"));
            } else if turn.miss.is_some() {
                lines.push(format!("miss   {turn}"));
            } else if was_missed {
                lines.push(format!("fixed  {turn}"));
            }
        }
        let score = Score::of(played);
        lines.push(score.to_string());
        if let Some(baseline) = baseline {
            lines.push(format!("Before: {:.3}", Score::of(&baseline.played).right));
        }
        let failure = match self.min_score {
            Some(min) if score.right < min => Some(format!("The score is below {min}.")),
            None if new_misses > 0 => Some(format!("Misses to look at: {new_misses}.")),
            _ => None,
        };
        Output {
            failure,
            ..Output::lines(lines, "", json!({"score": score, "played": played}))
        }
    }
}
