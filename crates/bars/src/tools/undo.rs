//! The tool that takes back a symbol's last import.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sufler_domain::{Result, ToolContext, ToolOutput, message};

use crate::{MESSAGES, import::BlockingDatabase, sql};

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(super) struct Input {
    symbol: String,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "BarImportUndone")]
pub(super) struct Output {
    symbol: String,
    undone: bool,
}

pub(super) async fn run(input: Input, context: ToolContext) -> Result<ToolOutput<Output>> {
    let symbol = input.symbol.to_uppercase();
    let undo = move |database: &BlockingDatabase| {
        database.commit(move |transaction| sql::series::undo_import(transaction, &symbol))
    };
    BlockingDatabase::run_exclusively(&context.database, undo).await?;
    let done = message!(MESSAGES, "undo_done", symbol = input.symbol);
    Ok(ToolOutput {
        text: format!("{done}\n"),
        value: Output {
            symbol: input.symbol,
            undone: true,
        },
    })
}
