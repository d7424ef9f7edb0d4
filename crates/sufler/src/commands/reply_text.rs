//! A reply's blocks as text for a terminal.

use serde_json::Value;
use sufler_domain::{Block, Table};
use sufler_engine::api::TurnView;

const MAX_ROWS: usize = 40;

/// Gives what follows the answer's own text.
pub(super) fn footer(turn: &TurnView) -> String {
    let mut footer = String::from(if turn.answer().is_empty() { "" } else { "\n" });
    for block in &turn.content.blocks {
        match block {
            Block::Table(table) if table.rows.len() > Table::TOLD_ROWS => footer += &grid(table),
            Block::Sources { sources } => {
                footer.extend(sources.iter().map(|source| format!("  ↳ {}\n", source.label())))
            }
            Block::Skill(block) => {
                let title = block
                    .fields
                    .get("title")
                    .and_then(Value::as_str)
                    .unwrap_or(&block.type_name);
                footer += &format!("  ↳ {title}\n");
            }
            _ => {}
        }
    }
    if let Some(error) = &turn.error {
        footer += &format!("! {error}\n");
    }
    footer
}

/// The columns stand under their keys, which are shorter than their labels.
fn grid(table: &Table) -> String {
    let mut rows: Vec<Vec<String>> = vec![table.columns.iter().map(|column| column.key.clone()).collect()];
    for row in table.rows.iter().take(MAX_ROWS) {
        rows.push(row.iter().map(cell).collect());
    }
    let width_of = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..table.columns.len()).map(width_of).collect();

    let mut grid = String::from("\n");
    for row in &rows {
        for (cell, width) in row.iter().zip(&widths) {
            grid += &format!("  {cell:>width$}");
        }
        grid.push('\n');
    }
    if table.rows.len() > MAX_ROWS {
        grid += &format!("  … {} more\n", table.rows.len() - MAX_ROWS);
    }
    grid
}

fn cell(value: &Value) -> String {
    match value {
        Value::Number(number) if number.is_f64() => format!("{:.2}", number.as_f64().unwrap_or_default()),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
