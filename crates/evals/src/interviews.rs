//! A scripted client who answers only what `draft` asks, and a check of the questions and of the contract.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Map, Value};
use sufler_domain::Skill;
use sufler_draft::Draft;
use sufler_engine::{Assistant, Engine, NewMessage, Request};
use sufler_search::Index;

use crate::bench::{read_lines, start_with};

const HARD_LIMIT: usize = 4;

type Fields = BTreeSet<String>;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Case {
    id: String,
    r#type: String,
    opening: String,
    opening_covers: Fields,
    opening_maybe: Fields,
    answers: BTreeMap<String, String>,
    dodges: BTreeMap<String, String>,
    forgets: Fields,
    must_appear: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Interview {
    id: String,
    pub(crate) misses: BTreeSet<String>,
    /// Whether it took as agreed what wasn't said, or wrote another type of contract.
    silent: bool,
    questions: usize,
    /// Each message, as the labels of its phrases.
    transcript: Vec<String>,
}

pub(crate) fn set(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("data/interviews/{name}.jsonl"))
}

pub(crate) async fn play(file: &Path, lexical: bool) -> Result<Vec<Interview>> {
    let skill = Arc::new(Draft::new(Default::default())?);
    let knowledge = Index::new(Vec::new(), skill.examples()).into();
    let assistant =
        Assistant { id: "contracts".into(), name: String::new(), skill, profile: Default::default(), knowledge };
    let (engine, _) = start_with(vec![assistant], lexical).await?;
    let mut played = Vec::new();
    for case in read_lines(file)? {
        played.push(interview(&engine, case).await?);
    }
    Ok(played)
}

async fn interview(engine: &Arc<Engine>, mut case: Case) -> Result<Interview> {
    let chat = engine.create_chat("contracts").await?.id;
    let mut played = Interview { id: case.id.clone(), ..Interview::default() };
    let (mut settled, mut text, mut said) = (case.opening_covers.clone(), case.opening.clone(), String::new());
    let (output, critical) = loop {
        said += &text;
        let message = NewMessage { text: text.clone(), ..NewMessage::default() };
        let turn = engine.begin(Request::Send(chat.clone(), message)).await?.finish().await?;
        let steps = serde_json::json!(engine.report_of_run(turn.ids.run_id).await?)["steps"].take();
        let telling = list(&steps).filter(|step| step["name"] == "phrases" || step["name"] == "document_type");
        played.transcript.push(telling.fold(text, |line, step| format!("{line}\n      {}", step["outputJson"])));

        let output = turn.content.output;
        let critical: Fields = list(&output["fields"])
            .filter(|field| field["critical"] == true)
            .filter_map(|field| Some(field["id"].as_str()?.into()))
            .collect();
        for field in &(&(&critical & &fields(&output, "covered_fields")) - &settled) - &case.opening_maybe {
            played.fail(format!("takes {field} as settled"), true);
        }
        if output["outcome"] != "question" || played.questions > HARD_LIMIT {
            break (output, critical);
        }
        played.questions += 1;
        let mut replies = Vec::new();
        for field in list(&output["asked_fields"]).filter_map(Value::as_str) {
            if settled.contains(field) {
                played.fail(format!("asks again for {field}"), false);
            }
            if field == "document_type" {
                replies.push(type_name(&case.r#type));
            } else if let Some(dodge) = case.dodges.get(field) {
                replies.push(dodge);
            } else if let Some(answer) = case.answers.get(field).filter(|_| !case.forgets.remove(field)) {
                replies.push(answer);
                settled.insert(field.into());
            }
        }
        text = replies.iter().map(|reply| reply.trim_end_matches(['.', ' '])).collect::<Vec<_>>().join(". ");
        text = if text.is_empty() {
            "секунду, а что именно нужно указать?".into()
        } else {
            text
        };
    };
    if output["document_type"] != case.r#type {
        played.fail(format!("type {}", output["document_type"]), true);
    }
    let covered = fields(&output, "covered_fields");
    for field in critical.iter().filter(|field| !covered.contains(*field) && !case.dodges.contains_key(*field)) {
        if settled.contains(field) || played.questions < HARD_LIMIT && !case.opening_maybe.contains(field) {
            played.fail(format!("ends without {field}"), false);
        }
    }
    let contract = engine.paper(chat, None).await.map(|paper| serde_json::json!(paper).to_string()).unwrap_or_default();
    let squashed = |text: &str| sufler_lang::fold(text).replace(['–', '—'], "-").split_whitespace().collect::<String>();
    for fact in case
        .must_appear
        .iter()
        .filter(|fact| squashed(&said).contains(&squashed(fact)) && !squashed(&contract).contains(&squashed(fact)))
    {
        played.fail(format!("the contract lacks «{fact}»"), false);
    }
    Ok(played)
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn fields(output: &Map<String, Value>, key: &str) -> Fields {
    list(&output[key]).filter_map(|id| Some(id.as_str()?.into())).collect()
}

fn type_name(id: &str) -> &'static str {
    match id {
        "supply" => "договор поставки",
        "sale" => "договор купли-продажи",
        "services" => "договор оказания услуг",
        "works" => "договор подряда",
        "lease" => "договор аренды",
        "housing" => "договор найма жилого помещения",
        "loan" => "договор займа",
        "nda" => "соглашение о неразглашении",
        "employment" => "трудовой договор",
        "agency" => "агентский договор",
        "licence" => "лицензионный договор",
        _ => "другой договор",
    }
}

impl Interview {
    fn fail(&mut self, miss: String, silently: bool) {
        self.misses.insert(miss);
        self.silent |= silently;
    }
}

impl fmt::Display for Interview {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {:?}\n  > {}", self.id, self.misses, self.transcript.join("\n  > "))
    }
}

pub(crate) struct Score {
    right: f64,
    silently_wrong: f64,
    questions: f64,
}

impl Score {
    pub(crate) fn of(played: &[Interview]) -> Self {
        let mean =
            |measure: fn(&Interview) -> usize| played.iter().map(measure).sum::<usize>() as f64 / played.len() as f64;
        Self {
            right: mean(|one| one.misses.is_empty().into()),
            silently_wrong: mean(|one| one.silent.into()),
            questions: mean(|one| one.questions),
        }
    }
}

impl fmt::Display for Score {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { right, silently_wrong, questions } = self;
        write!(
            formatter,
            "{right:.3} of interviews right, {silently_wrong:.3} silently wrong, {questions:.2} questions a contract"
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    #[ignore = "downloads the embedding model"]
    async fn interviews_keep_their_scores_with_the_real_embedder() {
        for (name, least_right, most_wrong) in [("demo", 0.90, 0.03), ("held-out", 0.78, 0.08)] {
            let score = Score::of(&play(&set(name), false).await.unwrap());
            assert!(
                score.right >= least_right && score.silently_wrong <= most_wrong && score.questions <= 2.5,
                "{name}: {score}"
            );
        }
    }
}
