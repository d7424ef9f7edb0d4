//! Building a grid from cells that say how many columns and rows they span.

use super::Cell;
use crate::structure::Piece;

#[derive(Default)]
pub(crate) struct Spans {
    rows: Vec<Vec<Cell>>,
    /// For each column, the row up to which a cell above reaches, and whether that cell starts further left.
    reach: Vec<(usize, bool)>,
}

impl Spans {
    pub(crate) fn next_row(&mut self) {
        self.fill_from_above();
        self.rows.push(Vec::new());
    }

    /// Adds a cell in the next free column.
    pub(crate) fn push(&mut self, pieces: Vec<Piece>, columns: usize, rows: usize) {
        self.fill_from_above();
        let reach = self.rows.len() + rows.max(1) - 1;
        let Some(row) = self.rows.last_mut() else { return };
        let first = row.len();
        row.push(Cell::Own(pieces));
        row.resize(first + columns.max(1), Cell::Left);
        self.reach.resize(self.reach.len().max(row.len()), (0, false));
        self.reach[first..row.len()].fill((reach, true));
        self.reach[first].1 = false;
    }

    /// Adds empty cells up to this column.
    pub(crate) fn skip_to(&mut self, column: usize) {
        self.fill_from_above();
        while self.rows.last().is_some_and(|row| row.len() < column) {
            self.push(Vec::new(), 1, 1);
            self.fill_from_above();
        }
    }

    pub(crate) fn finish(mut self) -> Vec<Vec<Cell>> {
        self.fill_from_above();
        self.rows
    }

    fn fill_from_above(&mut self) {
        let number = self.rows.len();
        let Some(row) = self.rows.last_mut() else { return };
        while let Some((_, is_inner)) = self.reach.get(row.len()).filter(|(reach, _)| *reach >= number) {
            row.push(if *is_inner { Cell::Left } else { Cell::Above });
        }
    }
}
