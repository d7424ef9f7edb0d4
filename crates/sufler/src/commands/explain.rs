//! `sufler explain`: the debug report, for people.

use anyhow::Result;
use serde_json::{Value, json};
use sufler_domain::RunId;
use sufler_engine::{
    Caller,
    api::{GenerationReport, Report},
    services::report_of_run,
};
use sufler_store::IfMissing;

use crate::{output::Output, settings::Settings};

pub(super) async fn run(settings: &Settings, run: RunId) -> Result<Output> {
    let store = settings.open_store(IfMissing::Fail).await?;
    let report = report_of_run(&store, settings.redactor.clone(), &Caller::Owner, run).await?;
    Ok(Output::new(explain(&report), json!(report)))
}

pub(super) fn explain(report: &Report) -> String {
    let mut lines = Vec::new();
    if let Some(run) = &report.run {
        lines.push(format!(
            "Run {} of `{}`, {:.0}: {}",
            run.id,
            run.assistant,
            run.started_at,
            plain(&json!(run.status))
        ));
        if let Some(error) = &run.error {
            lines.push(format!("Error: {error}"));
        }
        lines.push(format!(
            "\nReply\n{}",
            indented(run.answer.as_deref().unwrap_or_default(), 2)
        ));
    }
    lines.push("\nSteps".into());
    for step in &report.steps {
        let milliseconds = step.duration_ms.unwrap_or_default();
        lines.push(format!(
            "  {:<4} {}: {}, {milliseconds:.1} ms",
            step.phase.as_str(),
            step.name,
            step.status.as_str()
        ));
        lines.extend(field_lines(&step.output, 9));
    }
    for generation in &report.generations {
        lines.extend(prompt_lines(generation));
    }
    if !is_empty(&report.state) {
        lines.push("\nState afterwards".into());
        lines.extend(field_lines(&report.state, 2));
    }
    lines.join("\n") + "\n"
}

fn prompt_lines(generation: &GenerationReport) -> Vec<String> {
    let sent = match &generation.model {
        Some(model) => format!("sent to {model}"),
        None => "not sent".into(),
    };
    let proof = match &generation.mismatch {
        Some(reason) => format!("NOT VERIFIED: {reason}"),
        None => "rebuilt and verified".into(),
    };
    let mut lines = vec![
        format!("\nPrompt {}, `{}`: {sent}", generation.ordinal, generation.task),
        format!("  hash {}: {proof}", generation.prompt_hash),
    ];
    for message in generation
        .prompt_snapshot_json
        .iter()
        .flat_map(|snapshot| &snapshot.messages)
    {
        lines.push(format!(
            "  [{}]\n{}",
            message.role.as_str(),
            indented(&message.content, 4)
        ));
    }
    if let Some(result) = &generation.result
        && let Some(proposal) = &result.proposal
    {
        lines.push(format!(
            "  [proposal, {}]\n{}",
            result.status.as_str(),
            indented(proposal, 4)
        ));
    }
    lines
}

/// Gives a line for each field that says anything, and for each item of a list of objects.
fn field_lines(object: &Value, indent: usize) -> Vec<String> {
    let mut lines = Vec::new();
    for (name, value) in object
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(_, value)| !is_empty(value))
    {
        match value {
            Value::Array(items) if items.iter().all(Value::is_object) => {
                lines.push(format!("{name}:"));
                lines.extend(items.iter().map(|item| format!("  - {}", plain(item))));
            }
            _ => lines.push(format!("{name}: {}", plain(value))),
        }
    }
    lines.iter().map(|line| indented(line, indent)).collect()
}

/// A list of ids says nothing to a reader, so only its length is given.
fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) if items.iter().all(|item| item.as_str().is_some_and(sufler_domain::is_id)) => {
            items.len().to_string()
        }
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join("; "),
        Value::Object(fields) => {
            let filled = fields.iter().filter(|(_, value)| !is_empty(value));
            filled
                .map(|(name, value)| format!("{name} {}", plain(value)))
                .collect::<Vec<_>>()
                .join(", ")
        }
        other => other.to_string(),
    }
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.values().all(is_empty),
        _ => false,
    }
}

fn indented(text: &str, indent: usize) -> String {
    let lines: Vec<_> = text
        .lines()
        .map(|line| format!("{:indent$}{line}", "").trim_end().to_owned())
        .collect();
    lines.join("\n")
}
