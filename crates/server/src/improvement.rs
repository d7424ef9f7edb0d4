//! Routes over votes, unanswered questions and examples.

use axum::{Json, extract::State};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use sufler_domain::{ExampleId, RunId};
use sufler_engine::NewExample;
use sufler_store::{Example, Vote};

use crate::{
    App,
    extract::{Body, Id, Item},
    failure::Answer,
};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Ballot {
    vote: Option<Vote>,
}

pub(crate) async fn vote(State(engine): App, Id(run): Id<RunId>, Body(Ballot { vote }): Body<Ballot>) -> Answer {
    engine.vote(run.clone(), vote).await?;
    Ok(Json(json!({"runId": run, "vote": vote})))
}

pub(crate) async fn unanswered(State(engine): App, Id(assistant): Id<String>) -> Answer {
    Ok(Json(json!({"groups": engine.unanswered(&assistant).await?})))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Dismissal {
    run_ids: Vec<RunId>,
}

pub(crate) async fn dismiss(
    State(engine): App,
    Id(assistant): Id<String>,
    Body(Dismissal { run_ids }): Body<Dismissal>,
) -> Answer {
    engine.dismiss(&assistant, run_ids.clone()).await?;
    Ok(Json(json!({"runIds": run_ids})))
}

pub(crate) async fn examples(State(engine): App, Id(assistant): Id<String>) -> Answer {
    Ok(Json(json!({"examples": engine.examples(&assistant).await?})))
}

pub(crate) async fn teach(
    State(engine): App,
    Id(assistant): Id<String>,
    Body(example): Body<NewExample>,
) -> Answer<Example> {
    Ok(Json(engine.teach(&assistant, example).await?))
}

pub(crate) async fn forget(State(engine): App, Id(assistant): Id<String>, Item(example): Item<ExampleId>) -> Answer {
    engine.forget_example(assistant, example.clone()).await?;
    Ok(Json(json!({"id": example, "deleted": true})))
}
