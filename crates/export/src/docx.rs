//! A Word file that can be edited further: real styles, and numbering that Word keeps itself.

use std::io::Cursor;

use docx_rs::{
    AbstractNumbering, AlignmentType, Docx, Footer, IndentLevel, Level, LevelJc, LevelSuffixType, LevelText,
    LineSpacing, NumberFormat, Numbering, NumberingId, PageMargin, PageNum, Paragraph, Run, RunFonts,
    SpecialIndentType, Start, Style, StyleType, Tab, TabValueType, Table, TableCell, TableRow, WidthType,
};
use sufler_domain::{
    Error, Result,
    paper::{Line, Mark, Paper, Signatory},
};

/// Lengths are in twentieths of a point.
const A4: (u32, u32) = (11_906, 16_838);
const MARGIN: i32 = 1_134;
const TEXT_WIDTH: usize = A4.0 as usize - 2 * MARGIN as usize;
const INDENT: i32 = 567;
const FONT: &str = "Times New Roman";
/// The library writes a list number 1 of its own.
const LIST: usize = 2;

pub(crate) fn write(paper: &Paper) -> Result<Vec<u8>> {
    let dateline = add(add(Paragraph::new(), &paper.place).add_run(Run::new().add_tab()), &paper.date);
    let mut docx = blank()
        .add_paragraph(add(Paragraph::new().style("Title"), &paper.title.as_str().into()))
        .add_paragraph(
            dateline.add_tab(Tab::new().val(TabValueType::Right).pos(TEXT_WIDTH)).line_spacing(spacing(0, 240)),
        )
        .add_paragraph(add(Paragraph::new().style("BodyText"), &paper.preamble));
    for section in &paper.sections {
        docx = docx.add_paragraph(heading(&section.title));
        for clause in &section.clauses {
            docx = docx.add_paragraph(add(numbered("BodyText", 1), clause));
        }
    }
    let mut file = Cursor::new(Vec::new());
    let docx = docx.add_paragraph(heading(&paper.closing)).add_table(signatures(&paper.signatories));
    docx.build().pack(&mut file).map_err(Error::internal)?;
    Ok(file.into_inner())
}

fn blank() -> Docx {
    let style = |id: &str, name: &str| Style::new(id, StyleType::Paragraph).name(name).based_on("Normal");
    let level = |level, pattern: &str| {
        Level::new(level, Start::new(1), NumberFormat::new("decimal"), LevelText::new(pattern), LevelJc::new("left"))
            .suffix(LevelSuffixType::Space)
    };
    let first_line = Some(SpecialIndentType::FirstLine(INDENT));
    let list = AbstractNumbering::new(LIST).add_level(level(0, "%1.")).add_level(level(1, "%1.%2.").indent(
        Some(0),
        first_line,
        None,
        None,
    ));
    Docx::new()
        .page_size(A4.0, A4.1)
        .page_margin(PageMargin::new().top(MARGIN).bottom(MARGIN).left(MARGIN).right(MARGIN).footer(MARGIN / 2))
        .default_fonts(RunFonts::new().ascii(FONT).hi_ansi(FONT).cs(FONT))
        .default_size(24)
        .add_style(style("Title", "Title").bold().size(28).align(AlignmentType::Center).line_spacing(spacing(0, 240)))
        .add_style(
            style("Heading1", "heading 1")
                .bold()
                .align(AlignmentType::Center)
                .outline_lvl(0)
                .line_spacing(spacing(240, 120)),
        )
        .add_style(
            style("BodyText", "Body Text")
                .align(AlignmentType::Both)
                .indent(None, first_line, None, None)
                .line_spacing(spacing(0, 80)),
        )
        .add_abstract_numbering(list)
        .add_numbering(Numbering::new(LIST, LIST))
        .footer(Footer::new().add_paragraph(Paragraph::new().align(AlignmentType::Center).add_page_num(PageNum::new())))
}

fn spacing(before: u32, after: u32) -> LineSpacing {
    LineSpacing::new().before(before).after(after)
}

fn numbered(style: &str, level: usize) -> Paragraph {
    Paragraph::new().style(style).numbering(NumberingId::new(LIST), IndentLevel::new(level))
}

fn heading(title: &str) -> Paragraph {
    add(numbered("Heading1", 0).keep_next(true), &title.into())
}

/// Two rows, so that the signatures stand level, and all on one page.
fn signatures(signatories: &[Signatory]) -> Table {
    let width = TEXT_WIDTH / signatories.len().max(1);
    let cell = || TableCell::new().width(width, WidthType::Dxa);
    let details = signatories.iter().map(|signatory| {
        let role = Paragraph::new().keep_next(true).add_run(Run::new().bold().add_text(&signatory.role));
        let lines = signatory.details.iter().map(|line| add(Paragraph::new().keep_next(true), line));
        lines.fold(cell().add_paragraph(role), TableCell::add_paragraph)
    });
    let signed = signatories.iter().map(|signatory| {
        cell().add_paragraph(add(Paragraph::new().line_spacing(spacing(480, 0)), &signatory.signature))
    });
    let rows = [details.collect(), signed.collect()].map(|cells| TableRow::new(cells).cant_split());
    Table::without_borders(rows.into()).set_grid(vec![width; signatories.len()]).width(TEXT_WIDTH, WidthType::Dxa)
}

fn add(paragraph: Paragraph, line: &Line) -> Paragraph {
    line.0.iter().fold(paragraph, |paragraph, span| {
        // XML has no way to write these.
        let run = Run::new()
            .add_text(span.shown().replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " "));
        paragraph.add_run(match span.mark {
            None => run,
            Some(Mark::Blank) => run.highlight("yellow"),
            Some(Mark::Review) => run.highlight("cyan"),
            Some(Mark::Model) => run.highlight("green"),
        })
    })
}
