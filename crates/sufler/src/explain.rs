//! The debug report, for people.

use serde_json::{Value, json};
use sufler_engine::Report;

pub(crate) fn explain(report: &Report) -> String {
    let mut lines = Vec::new();
    if let Some(run) = &report.run {
        lines.push(format!(
            "Run {} of `{}`, {:.0}: {}",
            run.id,
            run.assistant,
            run.started_at,
            plain(&json!(run.status))
        ));
        lines.extend(run.error.as_ref().map(|error| format!("Error: {error}")));
        lines.push(format!("\nReply\n{}", indented(&plain(&run.answer), 2)));
    }

    lines.push("\nSteps".into());
    for step in &report.steps {
        let [kind, name, status] = ["type", "name", "status"].map(|key| plain(&step[key]));
        lines.push(format!("  {kind:<4} {name}: {status}, {:.1} ms", step["durationMs"].as_f64().unwrap_or_default()));
        lines.extend(fields(&step["outputJson"]).map(|line| indented(&line, 9)));
    }

    for generation in &report.generations {
        let sent = generation.model.as_ref().map_or("not sent".into(), |model| format!("sent to {model}"));
        let proof =
            generation.mismatch.as_ref().map_or("rebuilt and verified".into(), |why| format!("NOT VERIFIED: {why}"));
        lines.push(format!(
            "\nPrompt {}, `{}`: {sent}\n  hash {}: {proof}",
            generation.ordinal, generation.task, generation.prompt_hash
        ));
        for message in generation.prompt_snapshot_json.iter().flat_map(|snapshot| &snapshot.messages) {
            lines.push(format!("  [{}]\n{}", message.role.as_str(), indented(&message.content, 4)));
        }
        if let Some(proposal) = generation.result["proposal"].as_str() {
            lines.push(format!("  [proposal, {}]\n{}", plain(&generation.result["status"]), indented(proposal, 4)));
        }
    }

    if !is_empty(&report.state) {
        lines.push("\nState afterwards".into());
        lines.extend(fields(&report.state).map(|line| indented(&line, 2)));
    }
    lines.join("\n") + "\n"
}

/// A line for each field that says anything, and for each item of a list of objects.
fn fields(object: &Value) -> impl Iterator<Item = String> {
    object.as_object().into_iter().flatten().filter(|(_, value)| !is_empty(value)).map(|(name, value)| match value {
        Value::Array(items) if items.iter().all(Value::is_object) => {
            items.iter().fold(format!("{name}:"), |lines, item| format!("{lines}\n  - {}", plain(item)))
        }
        _ => format!("{name}: {}", plain(value)),
    })
}

fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) if items.iter().all(|item| item.as_str().is_some_and(sufler_domain::is_id)) => {
            items.len().to_string()
        }
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join("; "),
        Value::Object(fields) => {
            let filled = fields.iter().filter(|(_, value)| !is_empty(value));
            filled.map(|(name, value)| format!("{name} {}", plain(value))).collect::<Vec<_>>().join(", ")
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

fn indented(text: &str, by: usize) -> String {
    text.lines().map(|line| format!("{:by$}{line}", "").trim_end().to_owned()).collect::<Vec<_>>().join("\n")
}
