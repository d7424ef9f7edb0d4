//! Routes over price bars. Reading a vendor's file is the binary's business, so it is handed in.

use std::{path::PathBuf, sync::Arc};

use axum::{Extension, Json, extract::State};
use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use sufler_domain::{Error, Result, market::Series};

use crate::{
    App, Server,
    extract::{Params, Upload},
    failure::Answer,
};

pub(crate) const MOST_BYTES: usize = 1 << 30;

/// The flags of `sufler bars import`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct BarOptions {
    pub symbol: String,
    pub timezone: Option<String>,
    pub stamp: Option<String>,
    pub date_order: Option<String>,
    pub span: Option<u16>,
}

/// Imports a file, and says what it understood.
pub type BarImporter = Box<dyn Fn(PathBuf, BarOptions) -> BoxFuture<'static, Result<String>> + Send + Sync>;

pub(crate) async fn list(State(engine): App) -> Answer {
    Ok(Json(
        json!({"series": engine.store().read(|db| db.series()).await?.iter().map(Series::summary).collect::<Value>()}),
    ))
}

pub(crate) async fn import(
    Extension(server): Extension<Arc<Server>>,
    Params(options): Params<BarOptions>,
    upload: Upload,
) -> Answer {
    let mut file = tempfile::NamedTempFile::new().map_err(Error::internal)?;
    let name = upload.receive(&mut file).await?;
    let named = |text: &str| text.replace(&file.path().display().to_string(), &name);
    let report = (server.import_bars)(file.path().into(), options)
        .await
        .map_err(|error| error.code.with(named(&error.message)))?;
    Ok(Json(json!({"report": named(&report)})))
}
