//! Playing visitors' dialogues against `consult`.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::Result;
use sufler_cases::Played;
use sufler_consult::Settings;

use crate::bench::{self, Base, play_file};

#[derive(Debug, Clone, Copy)]
pub(crate) enum Set {
    Demo,
    Fitted,
    /// Never fitted on, and its misses are not to be fixed one by one.
    HeldOut,
}

impl Set {
    /// Each base's knowledge folder and its cases.
    fn bases(self) -> Result<Vec<(PathBuf, PathBuf)>> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        let demo = |name| {
            (
                root.join("../sufler/demo").join(name).join("knowledge"),
                root.join(format!("data/demo/{name}.jsonl")),
            )
        };
        let folder = match self {
            Self::Demo => return Ok(["clinic", "finance"].map(demo).into()),
            Self::Fitted => "data/fitted",
            Self::HeldOut => "data/held-out",
        };
        Ok(listed(&root.join(folder))?
            .into_iter()
            .map(|base| (base.join("knowledge"), base.join("cases.jsonl")))
            .collect())
    }
}

fn listed(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

pub(crate) async fn play(set: Set, lexical: bool, log_candidates: bool) -> Result<Vec<Played>> {
    let (mut bases, mut files) = (Vec::new(), Vec::new());
    for (number, (knowledge, cases)) in set.bases()?.into_iter().enumerate() {
        let read = |path: PathBuf| {
            Ok((
                path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
                fs::read_to_string(path)?,
            ))
        };
        let settings = Settings {
            booking: fs::read_to_string(&cases)?.contains("\"lead\""),
            log_candidates,
            ..Settings::default()
        };
        bases.push(Base {
            id: number.to_string(),
            files: listed(&knowledge)?.into_iter().map(read).collect::<Result<_>>()?,
            settings,
        });
        files.push(cases);
    }
    let (engine, mut played) = (bench::start(bases, lexical).await?, Vec::new());
    for (number, file) in files.iter().enumerate() {
        played.extend(play_file(&engine, &number.to_string(), file).await?);
    }
    Ok(played)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    #[ignore = "downloads the embedding model"]
    async fn dialogues_keep_their_scores_with_the_real_embedder() {
        for (set, least_right, most_wrong) in [(Set::Demo, 0.88, 0.05), (Set::HeldOut, 0.76, 0.06)] {
            let score = sufler_cases::Score::of(&play(set, false, false).await.unwrap());
            assert!(
                score.right >= least_right && score.silently_wrong <= most_wrong,
                "{set:?}: {score}"
            );
        }
    }
}
