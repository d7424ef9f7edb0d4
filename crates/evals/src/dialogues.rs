//! Playing labelled dialogues, and scoring each turn.

use std::{
    fmt, fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};
use sufler_consult::Settings;
use sufler_domain::{ChatId, DocumentId};
use sufler_engine::{Engine, NewMessage, Request, TurnView};

use crate::bench::{self, Base, read_lines};

const MOST_DRAINED: usize = 12;

#[derive(Debug, Clone, Copy)]
pub(crate) enum Set {
    Demo,
    Fitted,
    /// Never fitted on, and its misses are not to be fixed one by one.
    HeldOut,
}

#[derive(Deserialize)]
struct Case {
    id: String,
    kb: String,
    turns: Vec<Line>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Line {
    say: String,
    /// Repeated until nothing is offered, and once more.
    drain: Option<String>,
    select: Vec<String>,
    expect: Expect,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(crate) struct Expect {
    pub(crate) outcome: Vec<String>,
    pub(crate) document: Vec<String>,
    pub(crate) contains: Vec<String>,
    offer: Option<bool>,
    accepts_offer: bool,
    handoff: Option<bool>,
}

pub(crate) struct Played {
    pub(crate) case: String,
    pub(crate) said: String,
    pub(crate) expect: Expect,
    pub(crate) miss: Option<Miss>,
    pub(crate) steps: Vec<Value>,
    took: Duration,
}

pub(crate) struct Miss {
    pub(crate) what: String,
    /// A confident answer that a user would not know to be wrong.
    silent: bool,
}

impl Set {
    /// Each base's knowledge folder and its cases.
    fn bases(self) -> Result<Vec<(PathBuf, PathBuf)>> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR"));
        let demo = |name| {
            (root.join("../sufler/demo").join(name).join("knowledge"), root.join(format!("data/demo/{name}.jsonl")))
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
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

pub(crate) async fn play(set: Set, lexical: bool, log_candidates: bool) -> Result<Vec<Played>> {
    let (mut bases, mut cases) = (Vec::new(), Vec::new());
    for (knowledge, file) in set.bases()? {
        let own: Vec<Case> = read_lines(&file)?;
        let booking = own
            .iter()
            .flat_map(|case| &case.turns)
            .any(|line| line.expect.outcome.iter().any(|outcome| outcome == "lead"));
        let read = |path: PathBuf| {
            Ok((path.file_name().unwrap_or_default().to_string_lossy().into_owned(), fs::read_to_string(path)?))
        };
        let files = listed(&knowledge)?.into_iter().map(read).collect::<Result<_>>()?;
        bases.push(Base {
            id: own[0].kb.clone(),
            files,
            settings: Settings { booking, log_candidates, ..Settings::default() },
        });
        cases.extend(own);
    }

    let ((engine, store), mut played) = (bench::start(bases, lexical).await?, Vec::new());
    for case in cases {
        let (chat, mut offered) = (engine.create_chat(&case.kb).await?.id, Value::Null);
        for mut line in case.turns {
            if let Some(text) = line.drain {
                for _ in 0..MOST_DRAINED {
                    if !offered.is_null() {
                        offered = say(&engine, &chat, &text, Vec::new()).await?.content.output["offered_topic"].take();
                    }
                }
                (line.say, line.expect.outcome) = (text, vec!["exhausted".into()]);
            }
            let started = Instant::now();
            let turn =
                say(&engine, &chat, &line.say, line.select.iter().map(|name| DocumentId::of(&case.kb, name)).collect())
                    .await?;
            let (took, mut output) = (started.elapsed(), json!(turn.content.output));
            let steps = store.read(move |db| db.run(&turn.ids.run_id)).await?.steps;
            played.push(Played {
                case: case.id.clone(),
                said: line.say,
                miss: line.expect.miss(&output, &offered),
                expect: line.expect,
                steps,
                took,
            });
            offered = output["offered_topic"].take();
        }
        engine.delete_chat(chat).await?;
    }
    Ok(played)
}

async fn say(engine: &Arc<Engine>, chat: &ChatId, text: &str, selected: Vec<DocumentId>) -> Result<TurnView> {
    let message = NewMessage { text: text.into(), selected_document_ids: Some(selected), ..NewMessage::default() };
    Ok(engine.begin(Request::Send(chat.clone(), message)).await?.finish().await?)
}

/// Whether a text holds a fact, whatever its case, spaces and dashes.
pub(crate) fn holds(text: &str, fact: &str) -> bool {
    let plain = |text: &str| {
        sufler_lang::fold(text).replace(['–', '—', '−'], "-").replace(|c: char| c.is_whitespace() || c == '*', "")
    };
    plain(text).contains(&plain(fact))
}

impl Expect {
    fn miss(&self, output: &Value, offered: &Value) -> Option<Miss> {
        let (outcome, citations) = (&output["outcome"], output["citations"].as_array()?);
        let (answered, source) = (outcome == "answered", &output["citations"][0]["document"]);
        let miss = |what: String, silent| Some(Miss { what, silent });
        if !self.outcome.iter().any(|allowed| outcome == allowed) {
            return miss(format!("the outcome is {outcome}"), answered);
        }
        if answered && !self.document.is_empty() && !self.document.iter().any(|allowed| source == allowed) {
            return miss(format!("cites {source}, not {:?}", self.document), true);
        }
        if answered && self.accepts_offer && citations.iter().all(|citation| citation["heading"] != *offered) {
            return miss("doesn't open the offered subsection".into(), true);
        }
        if let Some(fact) =
            self.contains.iter().find(|fact| !holds(output["answer"].as_str().unwrap_or_default(), fact))
        {
            return miss(format!("lacks «{fact}»"), false);
        }
        let flags = [
            ("offer", self.offer, !output["offered_topic"].is_null()),
            ("handoff", self.handoff, output["meta_shouldHandoff"] == true),
        ];
        let (name, _, actual) = flags.into_iter().find(|(_, expected, actual)| *expected == Some(!actual))?;
        miss(format!("{name} is {actual}"), false)
    }
}

#[derive(Debug)]
pub(crate) struct Score {
    turns: usize,
    right: f64,
    silently_wrong: f64,
    median: Duration,
}

impl Score {
    pub(crate) fn of(played: &[Played]) -> Self {
        let share = |pick: fn(&&Played) -> bool| played.iter().filter(pick).count() as f64 / played.len() as f64;
        let mut times: Vec<_> = played.iter().map(|turn| turn.took).collect();
        times.sort();
        Self {
            turns: played.len(),
            right: share(|turn| turn.miss.is_none()),
            silently_wrong: share(|turn| turn.miss.as_ref().is_some_and(|miss| miss.silent)),
            median: times.get(times.len() / 2).copied().unwrap_or_default(),
        }
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { turns, right, silently_wrong, median } = self;
        write!(
            f,
            "{right:.3} of {turns} turns right, {silently_wrong:.3} silently wrong; the median turn took {median:.1?}"
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    #[ignore = "downloads the embedding model"]
    async fn dialogues_keep_their_scores_with_the_real_embedder() {
        for (set, least_right, most_wrong) in [(Set::Demo, 0.88, 0.05), (Set::HeldOut, 0.78, 0.10)] {
            let score = Score::of(&play(set, false, false).await.unwrap());
            assert!(score.right >= least_right && score.silently_wrong <= most_wrong, "{set:?}: {score}");
        }
    }
}
