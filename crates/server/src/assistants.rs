//! Routes over assistants and their files.

use axum::{Json, extract::State};
use serde::Deserialize;
use serde_json::{Value, json};
use sufler_domain::{DocumentId, ErrorCode, Hit, Library, Lookup, Role};

use crate::{
    App,
    extract::{Body, Id},
    failure::Answer,
};

const DEFAULT_HITS: usize = 10;
const MOST_HITS: usize = 200;
const HISTORY_MESSAGES: usize = 6;

pub(crate) async fn list(State(engine): App) -> Json<Value> {
    let assistants = engine.assistants().map(|assistant| {
        json!({"id": assistant.id, "name": assistant.name, "skills": [assistant.skill.name()], "documents": assistant.knowledge.documents().len()})
    });
    Json(
        json!({"assistants": assistants.collect::<Value>(), "model": engine.model_name(), "vectors": *engine.vector_status().borrow()}),
    )
}

pub(crate) async fn documents(State(engine): App, Id(id): Id<String>) -> Answer {
    let documents = engine.assistant(&id)?.knowledge.documents().iter();
    let documents =
        documents.map(|document| json!({"id": document.id, "name": document.name, "title": document.title}));
    Ok(Json(json!({"documents": documents.collect::<Value>()})))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Search {
    query: String,
    limit: Option<usize>,
    history: Option<Vec<Earlier>>,
    selected_document_ids: Option<Vec<DocumentId>>,
    expand: Option<bool>,
}

#[derive(Deserialize)]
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
    let describe = |hit: &Hit| {
        let mut described = json!(hit.passage.citation);
        (described["text"], described["score"]) = (json!(hit.passage.text), json!(hit.score));
        described
    };
    Ok(Json(json!({"expansion": found.expansion, "hits": found.hits.iter().map(describe).collect::<Value>()})))
}
