//! Which of a segment's distinct texts stand for each of its passages.

use std::collections::{HashMap, HashSet};

use sufler_domain::{Passage, Topic};

use crate::segment::full_heading;

/// Boilerplate may stand in thousands of passages, and says nothing of any.
const MAX_PASSAGES_PER_ROW: usize = 4;

/// In a file with more table rows than this, only their headings get vectors. Rows are found by their words, and a long
/// price list would take an hour to embed.
const MAX_EMBEDDED_TABLE_ROWS: usize = 500;

pub(crate) struct Layout {
    rows_of_passage: Vec<PassageRows>,
    /// This pairs each row with each passage that has it, and is sorted.
    passages_of_row: Vec<(usize, usize)>,
}

pub(crate) struct PassageRows {
    pub(crate) whole: usize,
    pub(crate) heading: usize,
    pub(crate) sentences: Vec<usize>,
}

impl PassageRows {
    pub(crate) fn all(&self) -> impl Iterator<Item = usize> {
        [self.whole, self.heading]
            .into_iter()
            .chain(self.sentences.iter().copied())
    }
}

/// Gives every passage in order, with whether it holds rows of a file that has too many to embed.
fn passages(topics: &[Topic]) -> Vec<(&Passage, bool)> {
    let mut passages = Vec::new();
    for file in topics.chunk_by(|topic, next| topic.document == next.document) {
        let tables = file.iter().flat_map(|topic| &topic.tables);
        let is_long = tables.map(|table| table.places.len()).sum::<usize>() > MAX_EMBEDDED_TABLE_ROWS;
        for topic in file {
            let places = topic.tables.iter().flat_map(|table| &table.places);
            let with_rows: HashSet<usize> = places.map(|(passage, _)| *passage).collect();
            for passage in &topic.passages {
                passages.push((&**passage, is_long && with_rows.contains(&passage.ordinal)));
            }
        }
    }
    passages
}

impl Layout {
    /// Also returns the distinct texts, in the order of their rows.
    pub(crate) fn new(topics: &[Topic]) -> (Self, Vec<String>) {
        let mut texts = Vec::new();
        let mut known_rows = HashMap::new();
        let mut row_of = |text: &str| {
            *known_rows.entry(text.to_owned()).or_insert_with(|| {
                texts.push(text.to_owned());
                texts.len() - 1
            })
        };
        let mut rows_of_passage = Vec::new();
        let mut passages_of_row = Vec::new();
        for (number, (passage, is_in_long_table)) in passages(topics).into_iter().enumerate() {
            let heading = full_heading(passage);
            let rows = if is_in_long_table {
                let row = row_of(&heading);
                PassageRows {
                    whole: row,
                    heading: row,
                    sentences: vec![row; passage.sentences.len()],
                }
            } else {
                PassageRows {
                    whole: row_of(&format!("{heading}. {}", passage.text)),
                    heading: row_of(&heading),
                    sentences: (0..passage.sentences.len())
                        .map(|index| row_of(passage.sentence(index)))
                        .collect(),
                }
            };
            passages_of_row.extend(rows.all().map(|row| (row, number)));
            rows_of_passage.push(rows);
        }
        passages_of_row.sort_unstable();
        passages_of_row.dedup();
        (
            Self {
                rows_of_passage,
                passages_of_row,
            },
            texts,
        )
    }

    pub(crate) fn rows_of(&self, passage: usize) -> &PassageRows {
        &self.rows_of_passage[passage]
    }

    pub(crate) fn passages_of(&self, row: usize) -> impl Iterator<Item = usize> {
        let first = self.passages_of_row.partition_point(|(other, _)| *other < row);
        let pairs = self.passages_of_row[first..]
            .iter()
            .take_while(move |(other, _)| *other == row);
        pairs.take(MAX_PASSAGES_PER_ROW).map(|(_, passage)| *passage)
    }
}
