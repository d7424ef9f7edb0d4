//! Which rows of a long table are worth a full comparison. Words are far cheaper to compare than figures.

use super::{Filled, Lookup};
use crate::Terms;

/// Rows are taken by how many of the words they have, the most first, until there are at least this many.
const MIN_ROWS: usize = 400;

impl Lookup<'_> {
    /// A code may name a row that has none of the words, so a question with one is compared with every row.
    pub(super) fn shortlist(&self, wanted: Terms, groups: &[Filled]) -> Vec<usize> {
        let rows = &self.dataset.row_items;
        if rows.len() <= MIN_ROWS || !self.codes.is_empty() {
            return (0..rows.len()).collect();
        }
        let mut row_slots: Vec<u128> = rows.iter().map(|row| groups[row.group].slots).collect();
        for (slots, rows_of_word) in self.slots_of_word.iter().zip(&self.dataset.rows_of_words) {
            if *slots != 0 {
                for row in rows_of_word {
                    row_slots[*row] |= slots;
                }
            }
        }
        let mut word_counts = Vec::with_capacity(rows.len());
        let mut rows_by_count = [0; Terms::MAX + 1];
        for slots in row_slots {
            let count = if slots == 0 {
                0
            } else {
                self.terms(slots).and(wanted).count() as usize
            };
            word_counts.push(count);
            rows_by_count[count] += 1;
        }
        let mut least = Terms::MAX;
        let mut taken = rows_by_count[least];
        while taken < MIN_ROWS && least > 0 {
            least -= 1;
            taken += rows_by_count[least];
        }
        (0..rows.len()).filter(|row| word_counts[*row] >= least).collect()
    }
}
