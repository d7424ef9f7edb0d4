//! Routes that start, watch, stop and explain turns.

use axum::{
    Json,
    http::{HeaderMap, header::ACCEPT},
    response::sse::Event,
};
use futures_util::{StreamExt, stream};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use sufler_domain::{ChatId, MessageId, Result, RunId};
use sufler_engine::{
    RunHandle, TurnEvent, TurnRequest,
    api::{NewMessage, OnBranch, Report, TurnList, TurnView},
};

use crate::{
    extract::{Api, Body, Id, Params},
    failure::Failure,
    replies::{Download, EventStream, JsonOr, JsonReply},
};

type TurnReply = Result<JsonOr<TurnView, EventStream>, Failure>;

pub(crate) async fn send(
    api: Api,
    Id(chat): Id<ChatId>,
    headers: HeaderMap,
    Body(message): Body<NewMessage>,
) -> TurnReply {
    run(api, &headers, TurnRequest::Send(chat, message)).await
}

pub(crate) async fn regenerate(
    api: Api,
    Id(message): Id<MessageId>,
    headers: HeaderMap,
    Body(on): Body<OnBranch>,
) -> TurnReply {
    run(api, &headers, TurnRequest::Regenerate(message, on.branch_id)).await
}

pub(crate) async fn edit(
    api: Api,
    Id(edited): Id<MessageId>,
    headers: HeaderMap,
    Body(message): Body<NewMessage>,
) -> TurnReply {
    run(api, &headers, TurnRequest::Edit(edited, message)).await
}

async fn run(api: Api, headers: &HeaderMap, request: TurnRequest) -> TurnReply {
    let handle = api.services.turns.begin(&api.caller, request).await?;
    let mut accepted = headers.get_all(ACCEPT).iter().filter_map(|value| value.to_str().ok());
    if accepted.any(|types| types.contains("text/event-stream")) {
        return Ok(JsonOr::Other(event_stream(api, handle)));
    }
    Ok(JsonOr::Json(unless_failed(handle.finish().await)?))
}

/// A turn with no reply at all is an error, while one with a partial reply is a turn that says so.
pub(super) fn unless_failed(turn: Result<TurnView>) -> Result<TurnView, Failure> {
    let turn = turn?;
    match &turn.error {
        Some(error) if turn.has_failed() => Err(Failure {
            turn: Some(turn.ids.into()),
            ..error.clone().into()
        }),
        _ => Ok(turn),
    }
}

fn event_stream(api: Api, mut handle: RunHandle) -> EventStream {
    let named = |name: &str, data: Value| Event::default().event(name).data(data.to_string());
    let start = named("start", json!(handle.ids));
    let rest = stream::poll_fn(move |context| handle.events.poll_recv(context)).map(move |event| match event {
        TurnEvent::Delta(text) => named("delta", json!({"text": text})),
        TurnEvent::Reset => named("reset", json!({})),
        TurnEvent::Done(turn) => match unless_failed(*turn) {
            Ok(turn) => named("done", json!(turn)),
            Err(failure) => named("error", json!(failure.visible_to(&api.caller).body(&api.services))),
        },
    });
    EventStream::new(stream::iter([start]).chain(rest))
}

pub(crate) async fn get(api: Api, Id(run): Id<RunId>) -> JsonReply<TurnView> {
    Ok(Json(api.services.turns.get(&api.caller, run).await?))
}

pub(crate) async fn abort(api: Api, Id(run): Id<RunId>) -> JsonReply<TurnView> {
    Ok(Json(api.services.turns.abort(&api.caller, run).await?))
}

pub(crate) async fn abort_chat(api: Api, Id(chat): Id<ChatId>) -> JsonReply<TurnList> {
    Ok(Json(api.services.turns.abort_chat(&api.caller, chat).await?))
}

pub(crate) async fn report_of_chat(api: Api, Id(chat): Id<ChatId>, Params(on): Params<OnBranch>) -> JsonReply<Report> {
    let branch = on.branch_id.filter(|id| !id.as_str().is_empty());
    Ok(Json(api.services.reports.of_chat(&api.caller, chat, branch).await?))
}

pub(crate) async fn report_of_run(api: Api, Id(run): Id<RunId>) -> JsonReply<Report> {
    Ok(Json(api.services.reports.of_run(&api.caller, run).await?))
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum TableFormat {
    #[default]
    Csv,
    Xlsx,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct TableQuery {
    format: TableFormat,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct FormatQuery {
    /// A file's extension, such as `docx` or `md`.
    format: Option<String>,
    /// The type of the block, if the reply has several. The default is the first.
    block: Option<String>,
}

pub(crate) async fn download_document(
    api: Api,
    Id(run): Id<RunId>,
    Params(query): Params<FormatQuery>,
) -> Result<Download, Failure> {
    let block = api
        .services
        .turns
        .skill_block(&api.caller, run, query.block.as_deref())
        .await?;
    Ok(Download(api.services.registry.export(&block, query.format.as_deref())?))
}

pub(crate) async fn download_table(
    api: Api,
    Id(run): Id<RunId>,
    Params(query): Params<TableQuery>,
) -> Result<Download, Failure> {
    let table = api.services.turns.table(&api.caller, run).await?;
    Ok(Download(match query.format {
        TableFormat::Csv => sufler_export::csv(&table),
        TableFormat::Xlsx => sufler_export::xlsx(&table)?,
    }))
}
