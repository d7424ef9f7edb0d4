//! What a reply has beside its text, as Markdown, for a client that shows nothing else.

use serde_json::Value;
use sufler_domain::{Block, Citation, Table, paper::inert};

const MOST_ROWS: usize = 60;
/// A choice as short as «Да» may stand in the answer by chance. A longer one was listed there.
const SHORT_BYTES: usize = 8;

/// To be appended to `answer`.
pub fn appendix(answer: &str, blocks: &[Block]) -> String {
    let is_russian = answer.contains(|letter| ('а'..='я').contains(&letter));
    let part = |block: &Block| match block {
        Block::Sources { sources } => {
            let labels: Vec<_> = sources.iter().map(Citation::label).map(|label| inert(&label)).collect();
            let title = if is_russian { "Источники" } else { "Sources" };
            (!labels.is_empty()).then(|| format!("{title}:\n\n- {}", labels.join("\n- ")))
        }
        Block::Choices { choices } => {
            let title = if is_russian { "Можно ответить" } else { "You can reply" };
            let choices: Vec<_> = choices
                .iter()
                .filter(|choice| choice.len() < SHORT_BYTES || !answer.contains(*choice))
                .map(|choice| inert(choice))
                .collect();
            (!choices.is_empty()).then(|| format!("{title}: {}", choices.join(" · ")))
        }
        Block::Consent { text } => Some(inert(text)),
        Block::Table(table) => Some(grid(table, if is_russian { "," } else { "." })),
        Block::Document(paper) => Some(format!("---\n\n{}", crate::markdown::write(paper))),
        Block::Chips { .. } | Block::Chart { .. } => None,
    };
    blocks.iter().filter_map(part).flat_map(|part| ["\n\n".into(), part.trim_end().to_owned()]).collect()
}

fn grid(table: &Table, point: &str) -> String {
    let row = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let text = |text: &str| inert(&text.replace(['|', '\n'], " "));
    let cell = |value: &Value| match value {
        Value::String(words) => text(words),
        Value::Number(number) if number.is_f64() => {
            format!("{:.2}", number.as_f64().unwrap_or_default()).replace("-0.00", "0.00").replace('.', point)
        }
        Value::Null => String::new(),
        other => other.to_string(),
    };
    let mut grid = row(table.columns.iter().map(|column| text(&column.label)).collect());
    grid += &row(vec!["---".into(); table.columns.len()]);
    grid.extend(table.rows.iter().take(MOST_ROWS).map(|values| row(values.iter().map(cell).collect())));
    if table.rows.len() > MOST_ROWS {
        grid += &row(vec![format!("… +{}", table.rows.len() - MOST_ROWS)]);
    }
    grid
}
