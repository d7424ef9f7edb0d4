//! Routes over assistants and their files.

use axum::{Json, extract::State};
use serde::Deserialize;
use serde_json::{Value, json};
use sufler_domain::{DocumentId, ErrorCode, Lookup, Role};
use sufler_engine::Shelf;

use crate::{
    App,
    access::Caller,
    extract::{Body, Id},
    failure::Answer,
};

const DEFAULT_HITS: usize = 10;
const MOST_HITS: usize = 200;
const HISTORY_MESSAGES: usize = 6;

pub(crate) async fn list(State(engine): App, caller: Caller) -> Json<Value> {
    let assistants = engine
        .assistants()
        .into_iter()
        .filter(|assistant| caller.reaches(&assistant.id))
        .map(|assistant| assistant.summary());
    Json(
        json!({"assistants": assistants.collect::<Value>(), "model": engine.model_name(), "vectors": *engine.vector_status().borrow()}),
    )
}

pub(crate) async fn findings(State(engine): App, Id(id): Id<String>) -> Answer {
    Ok(Json(json!({"findings": engine.current(&Shelf::Assistant(id)).await?.findings()})))
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Search {
    query: String,
    limit: Option<usize>,
    history: Option<Vec<Earlier>>,
    selected_document_ids: Option<Vec<DocumentId>>,
    expand: Option<bool>,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(untagged, expecting = "each item of `history` must be a string or {role, content}")]
enum Earlier {
    Text(String),
    Message {
        role: Role,
        #[serde(alias = "text")]
        content: String,
    },
}

pub(crate) async fn search(State(engine): App, Id(id): Id<String>, Body(search): Body<Search>) -> Answer {
    let limit = search.limit.unwrap_or(DEFAULT_HITS);
    if !(1..=MOST_HITS).contains(&limit) {
        return Err(ErrorCode::InvalidRequest.with(format!("`limit` must be from 1 to {MOST_HITS}.")).into());
    }
    let said = search.history.into_iter().flatten().filter_map(|earlier| match earlier {
        Earlier::Text(content) | Earlier::Message { role: Role::User, content } => Some(content),
        Earlier::Message { .. } => None,
    });
    let mut history: Vec<String> = said.collect();
    history.drain(..history.len().saturating_sub(HISTORY_MESSAGES));
    let selected = search.selected_document_ids.unwrap_or_default();
    let found = engine
        .look_up(&id, Lookup { query: search.query, history, selected, limit, expand: search.expand.unwrap_or(true) })
        .await?;
    Ok(Json(json!(found)))
}
