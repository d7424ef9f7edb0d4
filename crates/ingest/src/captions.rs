//! What a table takes from the blocks above it: a caption, and the header of a table that it continues.

use sufler_tables::Table;

use crate::{Block, table::is_amount};

const MAX_CAPTION_CHARS: usize = 100;

pub(crate) fn complete_tables(blocks: &mut [Block]) {
    let mut previous: Option<usize> = None;
    for at in 0..blocks.len() {
        let (above, rest) = blocks.split_at_mut(at);
        let table = match &mut rest[0] {
            Block::Table(table) => table,
            Block::Sheet(_) => {
                previous = None;
                continue;
            }
            _ => continue,
        };
        let between = &above[previous.map_or(0, |previous| previous + 1)..];
        let mut written = between
            .iter()
            .rev()
            .filter(|block| !matches!(block, Block::Page(_)))
            .peekable();
        let is_adjacent = written.peek().is_none();
        let is_after_text = between
            .iter()
            .all(|block| matches!(block, Block::Text(_) | Block::Page(_)));
        let caption = written.next().and_then(caption_line);
        table.caption = caption.unwrap_or_default().to_owned();
        // A title of a word or two may be the second line of one.
        if let Some(first) = written
            .next()
            .and_then(caption_line)
            .filter(|first| is_brief(first) && caption.is_some_and(is_brief))
        {
            table.caption = format!("{first} {}", table.caption);
        }
        if let Some(Block::Table(earlier)) = previous.map(|previous| &above[previous]) {
            if continues(earlier, table) {
                table.columns.clone_from(&earlier.columns);
            }
            // A page break, or a remark under one item, doesn't end a section.
            if is_adjacent || is_after_text && caption.is_none() && between.len() == 1 {
                table.caption.clone_from(&earlier.caption);
                let groups = earlier.rows.last().map(|row| row.groups.clone()).unwrap_or_default();
                let goes_on = table.columns == earlier.columns;
                for row in table.rows.iter_mut().take_while(|row| goes_on && row.groups.is_empty()) {
                    row.groups.clone_from(&groups);
                }
            }
        }
        previous = Some(at);
    }
}

fn is_brief(line: &str) -> bool {
    line.split(' ').count() <= 2 && !line.contains(char::is_numeric)
}

fn caption_line(block: &Block) -> Option<&str> {
    let Block::Text(text) = block else { return None };
    let line = text.lines().next_back()?;
    // A dish's name may have what it is made of after a dash.
    let line = match line.split_once(" — ") {
        Some((name, rest)) if !rest.contains(char::is_numeric) => name,
        _ => line,
    };
    let is_field = line
        .split_once(": ")
        .is_some_and(|(_, value)| value.starts_with(char::is_numeric));
    let is_sentence = is_field || line.ends_with(['.', '!', ';', ',']) && line.split(' ').count() > 4;
    let is_title = !is_sentence && !line.starts_with(|letter: char| letter.is_lowercase() || "-(*".contains(letter));
    (is_title && line.chars().count() <= MAX_CAPTION_CHARS && !line.contains(" — ")).then(|| line.trim_end_matches(':'))
}

/// A table with no header continues the one before it if it has its figures in the same columns.
fn continues(earlier: &Table, table: &Table) -> bool {
    let figures = |table: &Table, column: usize| {
        let filled = || {
            table
                .rows
                .iter()
                .take(20)
                .map(|row| row.cell(column))
                .filter(|cell| !cell.is_empty())
        };
        filled().filter(|cell| is_amount(cell)).count() * 2 > filled().count()
    };
    let is_grid = table.rows.iter().all(|row| row.line.is_none());
    let has_no_header = table.columns.iter().all(String::is_empty);
    let is_alike = table.columns.len() == earlier.columns.len()
        && (1..table.columns.len()).all(|column| figures(table, column) == figures(earlier, column));
    is_grid && has_no_header && is_alike
}
