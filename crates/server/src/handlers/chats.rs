//! Routes over chats and messages that start no turn.

use axum::Json;
use schemars::JsonSchema;
use serde::Deserialize;
use sufler_domain::{BranchId, ChatId, MessageId};
use sufler_engine::{
    Profile,
    api::{
        Channel, ChatChanges, ChatList, ChatQuery, ChatView, ChatWithBranches, Deleted, Erased, Fork, MessageList,
        MessageQuery, NewBranch, NewChat, Rewording, Selection, VariantView,
    },
};

use crate::{
    extract::{Api, Body, Id, Params},
    failure::Failure,
    replies::{Download, JsonReply},
};

pub(crate) async fn list(api: Api, Params(query): Params<ChatQuery>) -> JsonReply<ChatList> {
    Ok(Json(api.services.chats.list(&api.caller, query).await?))
}

pub(crate) async fn create(api: Api, Body(request): Body<NewChat>) -> JsonReply<ChatView> {
    Ok(Json(
        api.services.chats.create(&api.caller, Channel::Api, request).await?,
    ))
}

pub(crate) async fn get(api: Api, Id(id): Id<ChatId>) -> JsonReply<ChatWithBranches> {
    Ok(Json(api.services.chats.get(&api.caller, id).await?))
}

pub(crate) async fn change(api: Api, Id(id): Id<ChatId>, Body(changes): Body<ChatChanges>) -> JsonReply<ChatView> {
    Ok(Json(api.services.chats.change(&api.caller, id, changes).await?))
}

pub(crate) async fn delete(api: Api, Id(id): Id<ChatId>) -> JsonReply<Deleted> {
    Ok(Json(api.services.chats.delete(&api.caller, id).await?))
}

pub(crate) async fn erase(api: Api, Id(id): Id<ChatId>) -> JsonReply<Erased> {
    Ok(Json(api.services.erasures.erase_chat(&api.caller, id).await?))
}

pub(crate) async fn set_profile(api: Api, Id(id): Id<ChatId>, Body(profile): Body<Profile>) -> JsonReply<ChatView> {
    Ok(Json(
        api.services.chats.set_profile(&api.caller, id, Some(profile)).await?,
    ))
}

pub(crate) async fn clear_profile(api: Api, Id(id): Id<ChatId>) -> JsonReply<ChatView> {
    Ok(Json(api.services.chats.set_profile(&api.caller, id, None).await?))
}

pub(crate) async fn messages(
    api: Api,
    Id(id): Id<ChatId>,
    Params(query): Params<MessageQuery>,
) -> JsonReply<MessageList> {
    Ok(Json(api.services.chats.messages(&api.caller, id, query).await?))
}

pub(crate) async fn fork(api: Api, Id(id): Id<ChatId>, Body(fork): Body<Fork>) -> JsonReply<NewBranch> {
    Ok(Json(api.services.chats.fork(&api.caller, id, fork).await?))
}

pub(crate) async fn select(
    api: Api,
    Id(message): Id<MessageId>,
    Body(selection): Body<Selection>,
) -> JsonReply<VariantView> {
    Ok(Json(api.services.chats.select(&api.caller, message, selection).await?))
}

pub(crate) async fn reword(
    api: Api,
    Id(message): Id<MessageId>,
    Body(rewording): Body<Rewording>,
) -> JsonReply<VariantView> {
    Ok(Json(api.services.chats.reword(&api.caller, message, rewording).await?))
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct DocumentQuery {
    /// A file's extension, such as `docx` or `md`.
    format: Option<String>,
    branch_id: Option<BranchId>,
}

pub(crate) async fn download_document(
    api: Api,
    Id(id): Id<ChatId>,
    Params(query): Params<DocumentQuery>,
) -> Result<Download, Failure> {
    let block = api
        .services
        .chats
        .latest_skill_block(&api.caller, id, query.branch_id, Some("document"))
        .await?;
    Ok(Download(api.services.registry.export(&block, query.format.as_deref())?))
}
