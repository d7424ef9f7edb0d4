//! A contract as Markdown. Blanks are bold, and what is to be reviewed is in italics.

use sufler_domain::escape_markdown;

use crate::paper::{Line, Mark, Paper};

pub(super) fn write(paper: &Paper) -> String {
    let mut blocks = vec![
        format!("# {}", escape_markdown(&paper.title)),
        format!("{}, {}", marked_up(&paper.place), marked_up(&paper.date)),
        marked_up(&paper.preamble),
    ];
    for (number, section) in (1..).zip(&paper.sections) {
        blocks.push(format!("## {number}. {}", escape_markdown(&section.title)));
        for (item, clause) in (1..).zip(&section.clauses) {
            blocks.push(format!("{number}.{item}. {}", marked_up(clause)));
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
    blocks.join("\n\n") + "\n"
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
