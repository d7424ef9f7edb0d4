//! The owner's tools: `sufler bars …` on the command line, and `/api/bars` over HTTP.

mod import;
mod list;
mod remove;
mod undo;

use sufler_domain::{Access, Tool, ToolGroup, ToolRoute};

const MAX_UPLOAD_BYTES: usize = 1 << 30;

pub fn tools() -> ToolGroup {
    let import = Tool {
        route: Some(ToolRoute {
            method: "POST",
            path: "/api/bars",
            has_body: true,
        }),
        max_upload_bytes: Some(MAX_UPLOAD_BYTES),
        ..Tool::new("import", "Import CSV files of bars, plain or gzipped", import::run)
    };
    let list = Tool {
        access: Access::Operator,
        route: Some(ToolRoute {
            method: "GET",
            path: "/api/bars",
            has_body: true,
        }),
        ..Tool::new("list", "List the loaded symbols", list::run)
    };
    let undo = Tool {
        route: Some(ToolRoute {
            method: "POST",
            path: "/api/bars/{symbol}/undo",
            has_body: false,
        }),
        positional: &["symbol"],
        ..Tool::new(
            "undo",
            "Return a symbol to what it was before its last import",
            undo::run,
        )
    };
    let remove = Tool {
        positional: &["symbol"],
        ..Tool::new("remove", "Delete a symbol's imported bars", remove::run)
    };
    ToolGroup {
        name: "bars",
        summary: "Manage the price bars that `analyze` answers from",
        tools: vec![import, list, undo, remove],
    }
}
