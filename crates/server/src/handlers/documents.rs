//! Routes over an assistant's files and a chat's attachments.

use axum::Json;
use sufler_domain::DocumentId;
use sufler_engine::api::{
    Deleted, DocumentList, DocumentOwner, DocumentToErase, DocumentView, DocumentWithPassages, Erased, HiddenColumns,
};

use crate::{
    extract::{Api, Body, Id, LastId, Upload},
    failure::Failure,
    replies::{Download, JsonReply},
};

/// The same handlers serve both owners. This says which the path's first id names.
pub(crate) trait OwnerInPath {
    fn owner(id: String) -> DocumentOwner;
}

pub(crate) struct OfAssistant;
pub(crate) struct OfChat;

impl OwnerInPath for OfAssistant {
    fn owner(id: String) -> DocumentOwner {
        DocumentOwner::Assistant(id)
    }
}

impl OwnerInPath for OfChat {
    fn owner(id: String) -> DocumentOwner {
        DocumentOwner::Chat(id.into())
    }
}

pub(crate) async fn list<Of: OwnerInPath>(api: Api, Id(owner): Id<String>) -> JsonReply<DocumentList> {
    Ok(Json(api.services.documents.list(&api.caller, &Of::owner(owner)).await?))
}

pub(crate) async fn upload<Of: OwnerInPath>(
    api: Api,
    Id(owner): Id<String>,
    upload: Upload,
) -> JsonReply<DocumentView> {
    let mut bytes = Vec::new();
    let name = upload.receive(&mut bytes).await?;
    Ok(Json(
        api.services
            .documents
            .upload(&api.caller, &Of::owner(owner), &name, bytes)
            .await?,
    ))
}

pub(crate) async fn get<Of: OwnerInPath>(
    api: Api,
    Id(owner): Id<String>,
    LastId(id): LastId<DocumentId>,
) -> JsonReply<DocumentWithPassages> {
    Ok(Json(
        api.services.documents.get(&api.caller, &Of::owner(owner), &id).await?,
    ))
}

pub(crate) async fn hide_columns(
    api: Api,
    Id(assistant): Id<String>,
    LastId(id): LastId<DocumentId>,
    Body(request): Body<HiddenColumns>,
) -> JsonReply<DocumentWithPassages> {
    Ok(Json(
        api.services
            .documents
            .hide_columns(&api.caller, &assistant, &id, request)
            .await?,
    ))
}

pub(crate) async fn download<Of: OwnerInPath>(
    api: Api,
    Id(owner): Id<String>,
    LastId(id): LastId<DocumentId>,
) -> Result<Download, Failure> {
    Ok(Download(
        api.services
            .documents
            .download(&api.caller, &Of::owner(owner), &id)
            .await?,
    ))
}

pub(crate) async fn remove<Of: OwnerInPath>(
    api: Api,
    Id(owner): Id<String>,
    LastId(id): LastId<DocumentId>,
) -> JsonReply<Deleted> {
    Ok(Json(
        api.services
            .documents
            .remove(&api.caller, &Of::owner(owner), &id)
            .await?,
    ))
}

pub(crate) async fn erase(
    api: Api,
    Id(assistant): Id<String>,
    Body(request): Body<DocumentToErase>,
) -> JsonReply<Erased> {
    Ok(Json(
        api.services
            .erasures
            .erase_document(&api.caller, &assistant, request)
            .await?,
    ))
}
