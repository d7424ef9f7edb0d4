use sufler_domain::paper::{Line, Mark, Paper, inert};

/// Blanks are bold, and what is to be reviewed is in italics.
pub(crate) fn write(paper: &Paper) -> String {
    let mut blocks = vec![
        format!("# {}", inert(&paper.title)),
        format!("{}, {}", line(&paper.place), line(&paper.date)),
        line(&paper.preamble),
    ];
    for (number, section) in (1..).zip(&paper.sections) {
        blocks.push(format!("## {number}. {}", inert(&section.title)));
        blocks.extend((1..).zip(&section.clauses).map(|(item, clause)| format!("{number}.{item}. {}", line(clause))));
    }
    blocks.push(format!("## {}. {}", paper.sections.len() + 1, inert(&paper.closing)));
    for signatory in &paper.signatories {
        blocks.push(format!("### {}", inert(&signatory.role)));
        blocks.push(signatory.details.iter().map(line).collect::<Vec<_>>().join("  \n"));
        blocks.push(line(&signatory.signature));
    }
    blocks.join("\n\n") + "\n"
}

fn line(line: &Line) -> String {
    let spans = line.0.iter().map(|span| match (span.mark, inert(&span.text)) {
        (None, text) => text,
        (Some(Mark::Blank), label) => format!("\\[**{label}**\\]"),
        (Some(Mark::Review | Mark::Model), text) => format!("*{text}*"),
    });
    spans.collect()
}
