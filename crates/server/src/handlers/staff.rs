//! Routes for the people behind an assistant: leads, handoffs, undelivered alerts, and answering in its place.

use axum::{Json, response::NoContent};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sufler_domain::{ChatId, Column, ExportedFile, Table};
use sufler_engine::api::{ChatView, HandoffList, LeadList, OperatorReply, Page, UndeliveredList, VariantView};

use crate::{
    extract::{Api, Body, Id, Params},
    failure::Failure,
    replies::{Download, JsonOr, JsonReply},
};

const LEAD_COLUMNS: [&str; 11] = [
    "createdAt",
    "assistant",
    "name",
    "phone",
    "request",
    "chatId",
    "status",
    "wishes",
    "otherPhones",
    "consent",
    "id",
];
const HANDOFF_COLUMNS: [&str; 5] = ["createdAt", "assistant", "request", "open", "chatId"];

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Format {
    #[default]
    Json,
    Csv,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct ListingQuery {
    assistant: Option<String>,
    limit: Option<usize>,
    offset: usize,
    format: Format,
}

impl From<ListingQuery> for Page {
    fn from(query: ListingQuery) -> Self {
        Self {
            assistant: query.assistant,
            limit: query.limit,
            offset: query.offset,
            is_export: query.format == Format::Csv,
        }
    }
}

pub(crate) async fn leads(
    api: Api,
    Params(query): Params<ListingQuery>,
) -> Result<JsonOr<LeadList, Download>, Failure> {
    let page = Page::from(query);
    let list = api.services.staff.leads(&api.caller, &page).await?;
    if page.is_export {
        return Ok(JsonOr::Other(csv("leads.csv", &LEAD_COLUMNS, &list.leads)));
    }
    Ok(JsonOr::Json(list))
}

pub(crate) async fn handoffs(
    api: Api,
    Params(query): Params<ListingQuery>,
) -> Result<JsonOr<HandoffList, Download>, Failure> {
    let page = Page::from(query);
    let list = api.services.staff.handoffs(&api.caller, &page).await?;
    if page.is_export {
        return Ok(JsonOr::Other(csv("handoffs.csv", &HANDOFF_COLUMNS, &list.handoffs)));
    }
    Ok(JsonOr::Json(list))
}

/// Each column is a field of the items' JSON.
fn csv(name: &str, fields: &[&str], items: &[impl Serialize]) -> Download {
    let columns = fields
        .iter()
        .map(|field| Column {
            key: (*field).into(),
            label: (*field).into(),
        })
        .collect();
    let mut rows = Vec::new();
    for item in items {
        let item = json!(item);
        rows.push(fields.iter().map(|field| cell(&item[field])).collect());
    }
    Download(ExportedFile {
        name: name.into(),
        ..sufler_export::csv(&Table {
            title: None,
            columns,
            rows,
        })
    })
}

/// A list of texts goes into one cell. Of a consent, the cell has only when it was shown.
fn cell(value: &Value) -> Value {
    match value {
        Value::Array(items) => items
            .iter()
            .filter_map(Value::as_str)
            .collect::<Vec<_>>()
            .join("; ")
            .into(),
        Value::Object(_) => value["shown"].clone(),
        other => other.clone(),
    }
}

pub(crate) async fn undelivered(api: Api) -> JsonReply<UndeliveredList> {
    Ok(Json(api.services.staff.undelivered(&api.caller).await?))
}

pub(crate) async fn retry(api: Api, Id(alert): Id<String>) -> Result<NoContent, Failure> {
    api.services.staff.retry_undelivered(&api.caller, alert).await?;
    Ok(NoContent)
}

pub(crate) async fn dismiss(api: Api, Id(alert): Id<String>) -> Result<NoContent, Failure> {
    api.services.staff.dismiss_undelivered(&api.caller, alert).await?;
    Ok(NoContent)
}

pub(crate) async fn answer(api: Api, Id(chat): Id<ChatId>, Body(reply): Body<OperatorReply>) -> JsonReply<VariantView> {
    Ok(Json(
        api.services.staff.answer_as_operator(&api.caller, chat, reply).await?,
    ))
}

pub(crate) async fn hand_back(api: Api, Id(chat): Id<ChatId>) -> JsonReply<ChatView> {
    Ok(Json(api.services.staff.hand_back(&api.caller, chat).await?))
}
