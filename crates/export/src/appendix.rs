//! What a reply has beside its text, as Markdown, for a client that shows nothing else.

use serde_json::Value;
use sufler_domain::{Block, Citation, Language, Registry, SkillBlock, Table, escape_markdown, message};

const MAX_ROWS: usize = 60;
/// A choice as short as «Да» may stand in the answer by chance. One of this length was listed there.
const MIN_LISTED_CHOICE_BYTES: usize = 8;

/// Gives the text to append to `answer`, in the answer's language.
pub fn appendix(answer: &str, blocks: &[Block], registry: &Registry) -> String {
    let is_russian = answer.contains(|letter| ('а'..='я').contains(&letter));
    let language = if is_russian {
        Language::Russian
    } else {
        Language::English
    };
    let mut appendix = String::new();
    for block in blocks {
        let markdown = match block {
            Block::Sources { sources } => sources_list(sources, language),
            Block::Choices { choices } => choices_line(choices, answer, language),
            Block::Consent { text } => Some(escape_markdown(text)),
            Block::Table(table) => Some(markdown_table(table, language)),
            Block::Skill(block) => skill_block(block, registry),
            Block::Chips { .. } | Block::Chart { .. } => None,
        };
        if let Some(markdown) = markdown {
            appendix += "\n\n";
            appendix += markdown.trim_end();
        }
    }
    appendix
}

fn sources_list(sources: &[Citation], language: Language) -> Option<String> {
    if sources.is_empty() {
        return None;
    }
    let title = message!("export_sources").text(language);
    let labels: Vec<String> = sources.iter().map(|source| escape_markdown(&source.label())).collect();
    Some(format!("{title}\n\n- {}", labels.join("\n- ")))
}

/// Lists the choices that the answer has not listed itself.
fn choices_line(choices: &[String], answer: &str, language: Language) -> Option<String> {
    let mut unlisted = Vec::new();
    for choice in choices {
        let is_listed = choice.len() >= MIN_LISTED_CHOICE_BYTES && answer.contains(choice.as_str());
        if !is_listed {
            unlisted.push(escape_markdown(choice));
        }
    }
    if unlisted.is_empty() {
        return None;
    }
    Some(message!("export_choices", choices = unlisted.join(" · ")).text(language))
}

/// Gives `None` for a block that can't be written as Markdown.
fn skill_block(block: &SkillBlock, registry: &Registry) -> Option<String> {
    let file = registry.export(block, Some("md")).ok()?;
    Some(format!("---\n\n{}", String::from_utf8_lossy(&file.bytes)))
}

fn markdown_table(table: &Table, language: Language) -> String {
    let decimal_separator = message!("export_decimal_separator").text(language);
    let header: Vec<String> = table.columns.iter().map(|column| text_cell(&column.label)).collect();
    let mut markdown = row(&header);
    markdown += &row(&vec!["---".to_owned(); header.len()]);
    for values in table.rows.iter().take(MAX_ROWS) {
        let cells: Vec<String> = values.iter().map(|value| cell(value, &decimal_separator)).collect();
        markdown += &row(&cells);
    }
    if table.rows.len() > MAX_ROWS {
        markdown += &row(&[format!("… +{}", table.rows.len() - MAX_ROWS)]);
    }
    markdown
}

fn row(cells: &[String]) -> String {
    format!("| {} |\n", cells.join(" | "))
}

fn cell(value: &Value, decimal_separator: &str) -> String {
    match value {
        Value::String(text) => text_cell(text),
        Value::Number(number) if number.is_f64() => {
            let rounded = format!("{:.2}", number.as_f64().unwrap_or_default());
            rounded.replace("-0.00", "0.00").replace('.', decimal_separator)
        }
        Value::Null => String::new(),
        other => other.to_string(),
    }
}

fn text_cell(text: &str) -> String {
    escape_markdown(&text.replace(['|', '\n'], " "))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn blocks_follow_the_language_of_the_answer_and_an_unknown_one_is_skipped() {
        let blocks: Vec<Block> = serde_json::from_value(json!([
            {"type": "table", "columns": [{"key": "key", "label": "%"}], "rows": [[0.5]]},
            {"type": "unknown"},
            {"type": "choices", "choices": ["1", "2"]},
        ]))
        .unwrap();
        let registry = Registry::default();
        assert_eq!(
            appendix("Вот.", &blocks, &registry),
            "\n\n| % |\n| --- |\n| 0,50 |\n\nМожно ответить: 1 · 2"
        );
        assert_eq!(
            appendix("Here.", &blocks, &registry),
            "\n\n| % |\n| --- |\n| 0.50 |\n\nYou can reply: 1 · 2"
        );
    }
}
