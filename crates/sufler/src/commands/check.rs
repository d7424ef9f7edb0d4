//! `sufler check`: what an owner should correct in the assistants' settings and files.

use anyhow::Result;
use serde_json::json;
use sufler_domain::Error;
use sufler_engine::{
    Caller,
    api::{Diagnostic, Severity},
};

use crate::{assistants, output::Output, settings::Settings, start::start_services};

pub(super) async fn run(settings: &Settings, only: Option<&str>) -> Result<Output> {
    let mut diagnostics = Vec::new();
    for id in assistants::wanted(&assistants::root(settings)?, only)? {
        for diagnostic in diagnostics_of(settings, &id).await? {
            diagnostics.push(Diagnostic {
                file: format!("{id}: {}", diagnostic.file),
                ..diagnostic
            });
        }
    }
    let mut output = Output::lines(
        diagnostics.iter().map(line),
        "Nothing to correct.",
        json!({"findings": diagnostics}),
    );
    let errors = diagnostics
        .iter()
        .filter(|diagnostic| diagnostic.severity == Severity::Error)
        .count();
    if errors > 0 {
        output.failure = Some(format!("Errors to correct: {errors}."));
    }
    Ok(output)
}

/// An assistant that can't be loaded has that for its one diagnostic.
async fn diagnostics_of(settings: &Settings, id: &str) -> Result<Vec<Diagnostic>> {
    match start_services(settings, Some(id)).await {
        Ok(services) => Ok(services.assistants.diagnostics(&Caller::Owner, id).await?.findings),
        Err(error) => Ok(vec![assistants::settings_diagnostic(
            error.downcast::<Error>()?.message,
        )]),
    }
}

fn line(diagnostic: &Diagnostic) -> String {
    let line = diagnostic.line.map(|line| format!(":{line}")).unwrap_or_default();
    let severity = match diagnostic.severity {
        Severity::Error => "error",
        Severity::Advice => "advice",
    };
    format!("{}{line}: {severity}: {}", diagnostic.file, diagnostic.message)
}
