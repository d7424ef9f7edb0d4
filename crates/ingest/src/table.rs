//! From a grid of cells to tables. A sheet may hold a letterhead, several tables, and notes between them.

mod body;
mod grid;
mod header;
mod spans;

use self::{body::Body, grid::Row};
pub(crate) use self::{
    grid::{Cell, is_amount},
    spans::Spans,
};
use crate::{
    Block,
    structure::{Paragraph, Piece},
};

/// A cell with more paragraphs than this holds prose, so its table only lays out the page.
const MAX_CELL_PARAGRAPHS: usize = 4;

pub(crate) fn read(grid: Vec<Vec<Cell>>) -> Vec<Piece> {
    if !is_layout(&grid) {
        return tables(&grid::rows(grid));
    }
    let mut pieces = Vec::new();
    for cell in grid.into_iter().flatten() {
        if let Cell::Own(own) = cell {
            pieces.extend(own);
        }
    }
    pieces
}

fn is_layout(grid: &[Vec<Cell>]) -> bool {
    let filled = || {
        grid.iter()
            .flatten()
            .map(Cell::pieces)
            .filter(|pieces| !pieces.is_empty())
    };
    let has_table = |pieces: &[Piece]| {
        pieces
            .iter()
            .any(|piece| matches!(piece, Piece::Table(rows) if rows.len() > 1))
    };
    let cards = filled().filter(|pieces| pieces.iter().any(|piece| matches!(piece, Piece::Item(_))));
    let is_prose = grid.len() < 3 && filled().any(|pieces| pieces.len() > MAX_CELL_PARAGRAPHS);
    let nests = grid.len() < 8 && filled().any(has_table);
    grid.iter().all(|row| row.len() < 2) || is_prose || nests || cards.count() * 2 > filled().count()
}

fn tables(rows: &[Row]) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let mut open: Option<Body> = None;
    // The rows of one cell since the last row of several. They turn out to be groups, captions or notes.
    let mut lines: Vec<&Row> = Vec::new();
    let mut at = 0;
    while let Some(row) = rows.get(at) {
        let header = header::at(&rows[at..], open.as_ref());
        let is_start = header.is_some() || open.is_none() && !row.is_line(rows.get(at + 1));
        if is_start && let Some((cut, length)) = header::side_by_side(&rows[at..], header.is_some()) {
            // Each half may have a caption of its own right above it.
            let has_captions = open.is_none() && at > 0 && lines.is_empty() && rows[at - 1].filled().count() == 2;
            if has_captions {
                pieces.pop();
            }
            close(&mut pieces, open.take(), &mut lines);
            let both = &rows[at - usize::from(has_captions)..at + length];
            for columns in [0..cut, cut..usize::MAX] {
                let half: Vec<Row> = both.iter().filter_map(|row| row.part(columns.clone())).collect();
                pieces.extend(tables(&half));
            }
            at += length;
        } else if let Some(mut header) = header {
            at += header.height;
            if let Some(above) = open
                .as_ref()
                .filter(|body| body.is_empty() && lines.is_empty() && !row.follows_blank)
            {
                header.put_under(&above.header);
            }
            let is_repeat = lines.is_empty() && open.as_ref().is_some_and(|body| body.header.names == header.names);
            if !is_repeat {
                close(&mut pieces, open.replace(Body::new(header)), &mut lines);
            }
        } else if row.is_line(rows.get(at + 1)) {
            lines.push(row);
            at += 1;
        } else if open.is_none() && header::is_letterhead(&rows[at..]) {
            close(&mut pieces, None, &mut lines);
            pieces.push(Piece::Block(Block::Text(row.plain())));
            at += 1;
        } else {
            if open.is_none() {
                // Of the lines above a table with no header, only the last can be a group.
                let group = lines.pop();
                close(&mut pieces, None, &mut lines);
                lines.extend(group);
            }
            open.get_or_insert_default().push(&lines, row);
            lines.clear();
            at += 1;
        }
    }
    close(&mut pieces, open, &mut lines);
    pieces
}

/// Ends a table, and gives the lines after it as paragraphs.
fn close(pieces: &mut Vec<Piece>, body: Option<Body>, lines: &mut Vec<&Row>) {
    pieces.extend(body.into_iter().flat_map(Body::finish));
    for line in lines.drain(..) {
        let is_title = pieces.is_empty() || line.is_bold();
        pieces.push(Piece::Paragraph(Paragraph {
            bold: is_title,
            ..line.plain().into()
        }));
    }
}
