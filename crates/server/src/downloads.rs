//! What a reply holds, as a file.

use axum::{
    extract::State,
    http::header::{CONTENT_DISPOSITION, CONTENT_TYPE},
    response::{IntoResponse, Response},
};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use sufler_domain::{Block, BranchId, ChatId, Error, RunId};
use sufler_export::File;

use crate::{
    App,
    extract::{Id, Params},
    failure::Failure,
};

#[derive(Default, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
enum TableFormat {
    #[default]
    Csv,
    Xlsx,
}

#[derive(Default, Deserialize, schemars::JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct WantedTable {
    format: TableFormat,
}

pub(crate) async fn table(
    State(engine): App,
    Id(run): Id<RunId>,
    Params(wanted): Params<WantedTable>,
) -> Result<Response, Failure> {
    let blocks = engine.turn(run.clone()).await?.content.blocks;
    let table = blocks.iter().find_map(|block| if let Block::Table(table) = block { Some(table) } else { None });
    let table =
        table.ok_or_else(|| Error::not_found("table in run", run, "Only a reply with a `table` block has one."))?;
    Ok(attachment(match wanted.format {
        TableFormat::Csv => sufler_export::csv(table),
        TableFormat::Xlsx => sufler_export::xlsx(table)?,
    }))
}

#[derive(Default, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
enum PaperFormat {
    #[default]
    Docx,
    Md,
}

#[derive(Default, Deserialize, schemars::JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct WantedPaper {
    format: PaperFormat,
    branch_id: Option<BranchId>,
}

pub(crate) async fn paper(
    State(engine): App,
    Id(chat): Id<ChatId>,
    Params(wanted): Params<WantedPaper>,
) -> Result<Response, Failure> {
    let paper = engine.paper(chat, wanted.branch_id).await?;
    Ok(attachment(match wanted.format {
        PaperFormat::Docx => sufler_export::docx(&paper)?,
        PaperFormat::Md => sufler_export::markdown(&paper),
    }))
}

/// The name goes twice: in full for browsers, and in ASCII for clients that know no better.
pub(crate) fn attachment(File { name, media_type, bytes }: File) -> Response {
    let plain = name.replace(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '.' | '-'), "_");
    let disposition =
        format!("attachment; filename=\"{plain}\"; filename*=UTF-8''{}", utf8_percent_encode(&name, NON_ALPHANUMERIC));
    ([(CONTENT_TYPE, media_type), (CONTENT_DISPOSITION, &disposition)], bytes).into_response()
}
