//! Routes over assistants.

use axum::Json;
use sufler_domain::{ErrorCode, message};
use sufler_engine::api::{AssistantList, DiagnosticList, SearchRequest, SearchResult};

use crate::{
    extract::{Api, Body, Id},
    replies::JsonReply,
};

const MAX_HITS: usize = 200;

pub(crate) async fn list(api: Api) -> JsonReply<AssistantList> {
    Ok(Json(api.services.assistants.list(&api.caller)?))
}

pub(crate) async fn diagnostics(api: Api, Id(id): Id<String>) -> JsonReply<DiagnosticList> {
    Ok(Json(api.services.assistants.diagnostics(&api.caller, &id).await?))
}

pub(crate) async fn search(
    api: Api,
    Id(id): Id<String>,
    Body(request): Body<SearchRequest>,
) -> JsonReply<SearchResult> {
    if request.limit.is_some_and(|limit| !(1..=MAX_HITS).contains(&limit)) {
        let refusal = message!("search_limit_out_of_range", max = MAX_HITS);
        return Err(ErrorCode::InvalidRequest.with(refusal).into());
    }
    Ok(Json(api.services.assistants.search(&api.caller, &id, request).await?))
}
