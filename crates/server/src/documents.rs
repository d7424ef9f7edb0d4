//! Routes over an assistant's files and a chat's attachments.

use axum::{
    Json,
    extract::{FromRequestParts, MatchedPath, State},
    http::request::Parts,
    response::Response,
};
use serde_json::{Value, json};
use sufler_domain::DocumentId;
use sufler_engine::Shelf;

use crate::{
    App,
    downloads::attachment,
    extract::{Id, Item, Upload},
    failure::{Answer, Failure},
};

/// Whose files the path is about.
pub(crate) struct On(Shelf);

impl<S: Send + Sync> FromRequestParts<S> for On {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Failure> {
        let Id::<String>(id) = Id::from_request_parts(parts, state).await?;
        let is_chat = parts.extensions.get::<MatchedPath>().is_some_and(|path| path.as_str().starts_with("/api/chats"));
        Ok(Self(if is_chat { Shelf::Chat(id.into()) } else { Shelf::Assistant(id) }))
    }
}

pub(crate) async fn list(State(engine): App, On(shelf): On) -> Answer {
    let assistant = engine.current(&shelf).await?;
    let files = assistant.files.iter().filter(|file| shelf.holds(file));
    Ok(Json(json!({"documents": files.map(|file| assistant.describe(file)).collect::<Value>()})))
}

pub(crate) async fn upload(State(engine): App, On(shelf): On, upload: Upload) -> Answer {
    let mut bytes = Vec::new();
    let name = upload.receive(&mut bytes).await?;
    let id = engine.upload(shelf.clone(), &name, bytes).await?;
    let (assistant, file) = engine.file(&shelf, &id).await?;
    Ok(Json(assistant.describe(&file)))
}

pub(crate) async fn show(State(engine): App, On(shelf): On, Item(id): Item<DocumentId>) -> Answer {
    let (assistant, file) = engine.file(&shelf, &id).await?;
    let passages = assistant.topics_of(&id).flat_map(|topic| &topic.passages).map(|passage| {
        let mut described = json!(passage.citation);
        described["text"] = json!(passage.text);
        described
    });
    let mut described = assistant.describe(&file);
    described["passages"] = passages.collect();
    Ok(Json(described))
}

pub(crate) async fn download(
    State(engine): App,
    On(shelf): On,
    Item(id): Item<DocumentId>,
) -> Result<Response, Failure> {
    let (_, file) = engine.file(&shelf, &id).await?;
    let name = file.name.rsplit('/').next().unwrap_or_default().into();
    // Never its own type: an uploaded page must not run as ours.
    Ok(attachment(sufler_export::File {
        name,
        media_type: "application/octet-stream",
        bytes: engine.bytes_of(file).await?,
    }))
}

pub(crate) async fn remove(State(engine): App, On(shelf): On, Item(id): Item<DocumentId>) -> Answer {
    engine.remove_file(&shelf, &id).await?;
    Ok(Json(json!({"id": id, "deleted": true})))
}
