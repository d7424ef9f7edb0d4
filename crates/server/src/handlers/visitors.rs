//! The routes that the widget starts from, with no token.

use axum::{Json, http::HeaderMap};
use sufler_engine::api::{NewVisitorChat, PublicAssistant, VisitorChat};

use crate::{
    extract::{Api, Body, Id},
    replies::JsonReply,
};

pub(crate) async fn assistant(api: Api, Id(id): Id<String>) -> JsonReply<PublicAssistant> {
    Ok(Json(api.services.assistants.public(&id)?))
}

pub(crate) async fn start_chat(
    api: Api,
    Id(id): Id<String>,
    headers: HeaderMap,
    Body(request): Body<NewVisitorChat>,
) -> JsonReply<VisitorChat> {
    Ok(Json(
        api.services
            .chats
            .create_for_visitor(&id, foreign_origin(&headers), request)
            .await?,
    ))
}

/// Gives the origin of the page that asks, unless it is one of this server's own.
fn foreign_origin(headers: &HeaderMap) -> Option<&str> {
    let header = |name: &str| headers.get(name).and_then(|value| value.to_str().ok());
    let origin = header("origin")?;
    let origins_host = origin.split_once("://").map(|(_, host)| host);
    let is_own = header("sec-fetch-site") == Some("same-origin") || origins_host == header("host");
    if is_own { None } else { Some(origin) }
}
