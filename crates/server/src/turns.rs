//! Routes that start, watch, stop and explain runs.

use std::{convert::Infallible, sync::Arc};

use axum::{
    Json,
    extract::State,
    http::{HeaderMap, header::ACCEPT},
    response::{
        IntoResponse, Response, Sse,
        sse::{self, KeepAlive},
    },
};
use futures_util::{StreamExt, stream};
use serde::Deserialize;
use serde_json::{Value, json};
use sufler_domain::{BranchId, ChatId, MessageId, Result, RunId};
use sufler_engine::{Engine, Event, NewMessage, Report, Request, RunHandle, TurnView};

use crate::{
    App,
    extract::{Body, Id, Params},
    failure::{Answer, Failure},
};

#[derive(Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct OnBranch {
    branch_id: Option<BranchId>,
}

pub(crate) async fn send(
    State(engine): App,
    Id(chat): Id<ChatId>,
    headers: HeaderMap,
    Body(message): Body<NewMessage>,
) -> Result<Response, Failure> {
    run(engine, &headers, Request::Send(chat, message)).await
}

pub(crate) async fn regenerate(
    State(engine): App,
    Id(message): Id<MessageId>,
    headers: HeaderMap,
    Body(on): Body<OnBranch>,
) -> Result<Response, Failure> {
    run(engine, &headers, Request::Regenerate(message, on.branch_id)).await
}

pub(crate) async fn edit(
    State(engine): App,
    Id(replaced): Id<MessageId>,
    headers: HeaderMap,
    Body(message): Body<NewMessage>,
) -> Result<Response, Failure> {
    run(engine, &headers, Request::Edit(replaced, message)).await
}

pub(crate) async fn show(State(engine): App, Id(run): Id<RunId>) -> Answer<TurnView> {
    Ok(Json(engine.turn(run).await?))
}

pub(crate) async fn abort(State(engine): App, Id(run): Id<RunId>) -> Answer<TurnView> {
    Ok(Json(engine.abort(run).await?))
}

pub(crate) async fn abort_chat(State(engine): App, Id(chat): Id<ChatId>) -> Answer {
    Ok(Json(json!({"turns": engine.abort_chat(chat).await?})))
}

pub(crate) async fn report_of_chat(
    State(engine): App,
    Id(chat): Id<ChatId>,
    Params(on): Params<OnBranch>,
) -> Answer<Report> {
    Ok(Json(engine.report_of_chat(chat, on.branch_id.filter(|id| !id.as_str().is_empty())).await?))
}

pub(crate) async fn report_of_run(State(engine): App, Id(run): Id<RunId>) -> Answer<Report> {
    Ok(Json(engine.report_of_run(run).await?))
}

async fn run(engine: Arc<Engine>, headers: &HeaderMap, request: Request) -> Result<Response, Failure> {
    let handle = engine.begin(request).await?;
    let wants_events = headers
        .get_all(ACCEPT)
        .iter()
        .any(|accept| accept.to_str().is_ok_and(|accept| accept.contains("text/event-stream")));
    Ok(if wants_events { events(engine, handle) } else { Json(delivered(handle.finish().await)?).into_response() })
}

/// A turn with no reply at all is an error; one with a partial reply is a turn that says so.
pub(crate) fn delivered(turn: Result<TurnView>) -> Result<TurnView, Failure> {
    let turn = turn?;
    match &turn.error {
        Some(error) if turn.failed() => Err(Failure { turn: Some(turn.ids.into()), ..error.clone().into() }),
        _ => Ok(turn),
    }
}

fn events(engine: Arc<Engine>, mut handle: RunHandle) -> Response {
    let start = stream::iter([("start", json!(handle.started))]);
    let rest = stream::poll_fn(move |context| handle.events.poll_recv(context)).map(move |event| match event {
        Event::Delta(text) => ("delta", json!({"text": text})),
        Event::Reset => ("reset", json!({})),
        Event::Done(turn) => {
            delivered(*turn).map_or_else(|failure| ("error", failure.body(&engine)), |turn| ("done", json!(turn)))
        }
    });
    let encode =
        |(name, data): (&str, Value)| Ok::<_, Infallible>(sse::Event::default().event(name).data(data.to_string()));
    // nginx would otherwise hold the events back.
    ([("x-accel-buffering", "no")], Sse::new(start.chain(rest).map(encode)).keep_alive(KeepAlive::default()))
        .into_response()
}
