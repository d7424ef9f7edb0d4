//! The tool that deletes a symbol's imported bars.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sufler_domain::{ErrorCode, Result, ToolContext, ToolOutput, excerpt, message};

use crate::{MESSAGES, import::BlockingDatabase, sql};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Input {
    symbol: String,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "BarSeriesDeleted")]
pub(super) struct Output {
    symbol: String,
    deleted: bool,
}

pub(super) async fn run(input: Input, context: ToolContext) -> Result<ToolOutput<Output>> {
    let symbol = input.symbol.clone();
    BlockingDatabase::run_exclusively(&context.database, move |database| remove(database, &symbol)).await?;
    Ok(ToolOutput {
        text: String::new(),
        value: Output {
            symbol: input.symbol,
            deleted: true,
        },
    })
}

fn remove(database: &BlockingDatabase, symbol: &str) -> Result<()> {
    let Some(series) = database.imported_series(symbol)? else {
        return Err(ErrorCode::NotFound.with(message!(MESSAGES, "series_not_found", symbol = excerpt(symbol))));
    };
    database.commit(move |transaction| sql::series::discard(transaction, &series.instrument.symbol))
}
