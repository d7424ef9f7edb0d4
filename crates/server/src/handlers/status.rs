//! Routes about the server itself.

use axum::Json;
use serde_json::Value;
use sufler_engine::api::{ProviderCheckList, Readiness, UsageList, UsageQuery};

use crate::{
    extract::{Api, Params},
    failure::Failure,
    openapi_document,
    replies::{JsonReply, PrometheusText},
};

pub(crate) async fn readiness(api: Api) -> JsonReply<Readiness> {
    Ok(Json(api.services.status.readiness().await?))
}

pub(crate) async fn openapi(api: Api) -> Json<Value> {
    Json(openapi_document(&api.services.registry))
}

pub(crate) async fn usage(api: Api, Params(query): Params<UsageQuery>) -> JsonReply<UsageList> {
    Ok(Json(api.services.status.usage(&api.caller, query).await?))
}

pub(crate) async fn check_providers(api: Api) -> JsonReply<ProviderCheckList> {
    Ok(Json(api.services.status.check_providers(&api.caller).await?))
}

pub(crate) async fn metrics(api: Api) -> Result<PrometheusText, Failure> {
    Ok(PrometheusText(api.services.status.metrics(&api.caller).await?))
}
