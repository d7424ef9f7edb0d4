//! Running the tools that skills bring.

use std::sync::Arc;

use serde_json::Value;
use sufler_domain::{Frontend, InputFile, OwnerFiles, Result, Tool, ToolContext, ToolOutput, sql::Database};
use sufler_store::Store;

use crate::Caller;

/// It needs only the database, so a command can use it without loading any assistant.
pub struct Tools {
    database: Database,
}

pub struct ToolCall {
    /// Each parameter's name, and its value as the user wrote it.
    pub parameters: Vec<(String, String)>,
    pub files: Vec<Arc<dyn InputFile>>,
    pub server_files: Arc<dyn OwnerFiles>,
    pub frontend: Arc<dyn Frontend>,
}

impl Tools {
    pub fn new(store: &Store) -> Self {
        Self {
            database: store.database(),
        }
    }

    pub async fn run(&self, caller: &Caller, tool: &Tool, call: ToolCall) -> Result<ToolOutput<Value>> {
        caller.check(tool.access)?;
        let ToolCall {
            parameters,
            files,
            server_files,
            frontend,
        } = call;
        let input = tool.input_from_text(parameters)?;
        (tool.run)(
            input,
            ToolContext {
                database: self.database.clone(),
                server_files,
                files,
                frontend,
            },
        )
        .await
    }
}
