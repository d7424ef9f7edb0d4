//! A contract as Markdown. Blanks are bold, and what is to be reviewed is in italics.

use sufler_domain::escape_markdown;

use crate::{
    paper::{Line, Mark, Paper, Table},
    vocabulary::WORDS,
};

pub(super) fn write(paper: &Paper) -> String {
    let mut blocks: Vec<String> = match &paper.template {
        Some(template) => template.paragraphs.iter().map(marked_up).collect(),
        None => body(paper),
    };
    blocks.retain(|block| !block.is_empty());
    for words in &paper.unplaced {
        blocks.push(format!(
            "> **{}**",
            escape_markdown(&WORDS.phrase("unplaced_note", words))
        ));
    }
    blocks.join("\n\n") + "\n"
}

fn body(paper: &Paper) -> Vec<String> {
    let mut blocks = vec![
        format!("# {} {}", escape_markdown(&paper.title), marked_up(&paper.number))
            .trim()
            .to_owned(),
        format!("{}, {}", marked_up(&paper.place), marked_up(&paper.date)),
        marked_up(&paper.preamble),
    ];
    for (number, section) in (1..).zip(&paper.sections) {
        blocks.push(format!("## {number}. {}", escape_markdown(&section.title)));
        for (item, clause) in (1..).zip(&section.clauses) {
            blocks.push(format!("{number}.{item}. {}", marked_up(clause)));
            blocks.extend(section.table.iter().filter(|table| table.after == item).map(table));
        }
    }
    blocks.push(format!(
        "## {}. {}",
        paper.sections.len() + 1,
        escape_markdown(&paper.closing)
    ));
    for signatory in &paper.signatories {
        let details: Vec<String> = signatory.details.iter().map(marked_up).collect();
        blocks.push(format!("### {}", escape_markdown(&signatory.role)));
        blocks.push(details.join("  \n"));
        blocks.push(marked_up(&signatory.signature));
    }
    blocks
}

fn table(table: &Table) -> String {
    let row = |cells: &[String]| {
        let cells: Vec<String> = cells.iter().map(|cell| escape_markdown(cell)).collect();
        format!("| {} |\n", cells.join(" | "))
    };
    let mut markdown = format!("{}\n\n{}", WORDS.phrase("table_caption", ""), row(&table.header));
    markdown += &format!("|{}\n", "---|".repeat(table.header.len()));
    for cells in &table.rows {
        markdown += &row(cells);
    }
    if let Some(total) = &table.total {
        markdown += &format!("\n{}", escape_markdown(total));
    }
    markdown.trim_end().to_owned()
}

fn marked_up(line: &Line) -> String {
    let mut markdown = String::new();
    for span in &line.0 {
        let text = escape_markdown(&span.text);
        markdown += &match span.mark {
            None => text,
            Some(Mark::Blank) => format!("\\[**{text}**\\]"),
            Some(Mark::Review | Mark::Model) => format!("*{text}*"),
        };
    }
    markdown
}
