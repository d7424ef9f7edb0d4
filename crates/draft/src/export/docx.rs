//! A Word file that can be edited further: real styles, and numbering that Word keeps itself.

use std::io::Cursor;

use docx_rs::{
    AbstractNumbering, AlignmentType, Comment, Docx, Footer, IndentLevel, Level, LevelJc, LevelSuffixType, LevelText,
    LineSpacing, NumberFormat, Numbering, NumberingId, PageMargin, PageNum, Paragraph, Run, RunFonts,
    SpecialIndentType, Start, Style, StyleType, Tab, TabValueType, Table, TableCell, TableCellMargins, TableRow,
    WidthType,
};
use sufler_domain::{Error, Result};

use crate::{
    paper::{self, Line, Mark, Paper, Signatory},
    vocabulary::WORDS,
};

/// Lengths are in twentieths of a point.
const A4: (u32, u32) = (11_906, 16_838);
const MARGIN: i32 = 1_134;
const TEXT_WIDTH: usize = A4.0 as usize - 2 * MARGIN as usize;
const INDENT: i32 = 567;
const COLUMN_PERCENTS: [usize; 5] = [6, 35, 16, 24, 19];
const FONT: &str = "Times New Roman";
/// The library writes a list number 1 of its own.
const LIST: usize = 2;

pub(super) fn write(paper: &Paper) -> Result<Vec<u8>> {
    let mut docx = empty_document()
        .add_paragraph(with_text(
            Paragraph::new().style("Title"),
            &Line::from(paper.title.as_str()).then(" ").append(paper.number.clone()),
        ))
        .add_paragraph(place_and_date(paper));
    if !paper.unplaced.is_empty() {
        docx = docx.add_paragraph(notice_of_unplaced(&paper.unplaced));
    }
    if !paper.preamble.is_empty() {
        docx = docx.add_paragraph(with_text(Paragraph::new().style("BodyText"), &paper.preamble));
    }
    for section in &paper.sections {
        docx = docx.add_paragraph(heading(&section.title));
        for (number, clause) in (1..).zip(&section.clauses) {
            docx = docx.add_paragraph(with_text(numbered("BodyText", 1), clause));
            if let Some(table) = section.table.as_ref().filter(|table| table.after == number) {
                docx = with_table(docx, table);
            }
        }
    }
    docx = docx
        .add_paragraph(heading(&paper.closing))
        .add_table(signatures(&paper.signatories));
    let mut file = Cursor::new(Vec::new());
    docx.build().pack(&mut file).map_err(Error::internal)?;
    Ok(file.into_inner())
}

/// The user's words are in comments on the notice, so that no chat is in the contract's own text.
fn notice_of_unplaced(unplaced: &[String]) -> Paragraph {
    let mut paragraph = Paragraph::new().style("BodyText");
    for (id, words) in (1..).zip(unplaced) {
        let note = with_text(
            Paragraph::new(),
            &Line::from(WORDS.phrase("unplaced_note", words).as_str()),
        );
        paragraph = paragraph.add_comment_start(Comment::new(id).author("Sufler").add_paragraph(note));
    }
    let mut notice = Line::default();
    notice.push(&WORDS.phrase("unplaced", ""), Some(Mark::Blank));
    paragraph = with_text(paragraph, &notice);
    for id in 1..=unplaced.len() {
        paragraph = paragraph.add_comment_end(id);
    }
    paragraph
}

fn with_table(docx: Docx, table: &paper::Table) -> Docx {
    let widths = COLUMN_PERCENTS.map(|percent| TEXT_WIDTH * percent / 100);
    let text = |text: &str| Run::new().size(22).add_text(text.replace(is_forbidden_in_xml, " "));
    let row = |cells: &[String], is_header: bool| {
        let mut row = Vec::new();
        for (column, (cell, width)) in cells.iter().zip(widths).enumerate() {
            let run = if is_header { text(cell).bold() } else { text(cell) };
            let alignment = if column < 2 {
                AlignmentType::Left
            } else {
                AlignmentType::Right
            };
            let paragraph = Paragraph::new().align(alignment).keep_next(is_header).add_run(run);
            row.push(TableCell::new().width(width, WidthType::Dxa).add_paragraph(paragraph));
        }
        TableRow::new(row).cant_split()
    };
    let mut rows = vec![row(&table.header, true)];
    rows.extend(table.rows.iter().map(|cells| row(cells, false)));
    let caption = Paragraph::new().keep_next(true).line_spacing(spacing(80, 80));
    let total = Paragraph::new()
        .align(AlignmentType::Right)
        .line_spacing(spacing(80, 120));
    docx.add_paragraph(caption.add_run(text(&WORDS.phrase("table_caption", "")).bold()))
        .add_table(
            Table::new(rows)
                .set_grid(widths.into())
                .width(TEXT_WIDTH, WidthType::Dxa)
                .margins(TableCellMargins::new().margin(40, 80, 40, 80)),
        )
        .add_paragraph(total.add_run(text(table.total.as_deref().unwrap_or_default()).bold()))
}

/// Gives a document with the page, the styles and the numbering set up.
fn empty_document() -> Docx {
    let first_line = Some(SpecialIndentType::FirstLine(INDENT));
    let title = style("Title", "Title")
        .bold()
        .size(28)
        .align(AlignmentType::Center)
        .line_spacing(spacing(0, 240));
    let heading = style("Heading1", "heading 1")
        .bold()
        .align(AlignmentType::Center)
        .outline_lvl(0)
        .line_spacing(spacing(240, 120));
    let body = style("BodyText", "Body Text")
        .align(AlignmentType::Both)
        .indent(None, first_line, None, None)
        .line_spacing(spacing(0, 80));
    let section_level = list_level(0, "%1.");
    let clause_level = list_level(1, "%1.%2.").indent(Some(0), first_line, None, None);
    let page_number = Paragraph::new()
        .align(AlignmentType::Center)
        .add_page_num(PageNum::new());
    Docx::new()
        .page_size(A4.0, A4.1)
        .page_margin(
            PageMargin::new()
                .top(MARGIN)
                .bottom(MARGIN)
                .left(MARGIN)
                .right(MARGIN)
                .footer(MARGIN / 2),
        )
        .default_fonts(RunFonts::new().ascii(FONT).hi_ansi(FONT).cs(FONT))
        .default_size(24)
        .add_style(title)
        .add_style(heading)
        .add_style(body)
        .add_abstract_numbering(
            AbstractNumbering::new(LIST)
                .add_level(section_level)
                .add_level(clause_level),
        )
        .add_numbering(Numbering::new(LIST, LIST))
        .footer(Footer::new().add_paragraph(page_number))
}

fn style(id: &str, name: &str) -> Style {
    Style::new(id, StyleType::Paragraph).name(name).based_on("Normal")
}

fn list_level(level: usize, pattern: &str) -> Level {
    Level::new(
        level,
        Start::new(1),
        NumberFormat::new("decimal"),
        LevelText::new(pattern),
        LevelJc::new("left"),
    )
    .suffix(LevelSuffixType::Space)
}

fn spacing(before: u32, after: u32) -> LineSpacing {
    LineSpacing::new().before(before).after(after)
}

fn numbered(style: &str, level: usize) -> Paragraph {
    Paragraph::new()
        .style(style)
        .numbering(NumberingId::new(LIST), IndentLevel::new(level))
}

fn heading(title: &str) -> Paragraph {
    with_text(numbered("Heading1", 0).keep_next(true), &Line::from(title))
}

/// Puts the place at the left margin and the date at the right one.
fn place_and_date(paper: &Paper) -> Paragraph {
    let place = with_text(Paragraph::new(), &paper.place).add_run(Run::new().add_tab());
    let right_margin = Tab::new().val(TabValueType::Right).pos(TEXT_WIDTH);
    with_text(place, &paper.date)
        .add_tab(right_margin)
        .line_spacing(spacing(0, 240))
}

/// Makes a table of two rows, so that the signatures stand level, and keeps it on one page.
fn signatures(signatories: &[Signatory]) -> Table {
    let width = TEXT_WIDTH / signatories.len().max(1);
    let empty_cell = || TableCell::new().width(width, WidthType::Dxa);
    let mut detail_cells = Vec::new();
    let mut signature_cells = Vec::new();
    for signatory in signatories {
        let role = Paragraph::new()
            .keep_next(true)
            .add_run(Run::new().bold().add_text(&signatory.role));
        let mut details = empty_cell().add_paragraph(role);
        for line in &signatory.details {
            details = details.add_paragraph(with_text(Paragraph::new().keep_next(true), line));
        }
        detail_cells.push(details);
        let signature = with_text(Paragraph::new().line_spacing(spacing(480, 0)), &signatory.signature);
        signature_cells.push(empty_cell().add_paragraph(signature));
    }
    let rows = vec![
        TableRow::new(detail_cells).cant_split(),
        TableRow::new(signature_cells).cant_split(),
    ];
    Table::without_borders(rows)
        .set_grid(vec![width; signatories.len()])
        .width(TEXT_WIDTH, WidthType::Dxa)
}

fn with_text(mut paragraph: Paragraph, line: &Line) -> Paragraph {
    for span in &line.0 {
        let run = Run::new().add_text(span.shown().replace(is_forbidden_in_xml, " "));
        paragraph = paragraph.add_run(match span.mark {
            None => run,
            Some(Mark::Blank) => run.highlight("yellow"),
            Some(Mark::Review) => run.highlight("cyan"),
            Some(Mark::Model) => run.highlight("green"),
        });
    }
    paragraph
}

fn is_forbidden_in_xml(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}')
}
