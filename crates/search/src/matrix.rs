//! Unit vectors in memory, with a bit for each of their dimensions, by which the nearest are guessed quickly.

use sufler_domain::{ErrorCode, Result, message};

use crate::math::{dot, top_scored};

/// The centre is worked out from this many vectors.
const CENTRE_SAMPLE: usize = 1024;
/// This many guesses are checked for each vector that is wanted.
const GUESSES_PER_RESULT: usize = 4;

pub(crate) struct Matrix {
    rows: Vec<Vec<f32>>,
    centre: Vec<f32>,
    /// For each row, this says on which side of the centre it lies in each dimension.
    signs: Vec<u64>,
}

impl Matrix {
    pub(crate) fn new(rows: Vec<Vec<f32>>) -> Result<Self> {
        let dimensions = rows.first().map_or(0, Vec::len);
        if dimensions == 0 || rows.iter().any(|row| row.len() != dimensions) {
            return Err(ErrorCode::InvalidSettings.with(message!("vectors_differ_in_size")));
        }
        let sample: Vec<_> = rows.iter().step_by(rows.len().div_ceil(CENTRE_SAMPLE)).collect();
        let mean_of = |dimension: usize| sample.iter().map(|row| row[dimension]).sum::<f32>() / sample.len() as f32;
        let centre: Vec<f32> = (0..dimensions).map(mean_of).collect();
        let signs = rows.iter().flat_map(|row| signs(row, &centre)).collect();
        Ok(Self { rows, centre, signs })
    }

    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(crate) fn dimensions(&self) -> usize {
        self.centre.len()
    }

    pub(crate) fn row(&self, row: usize) -> &[f32] {
        &self.rows[row]
    }

    /// Takes the rows that lie on the query's side in the most dimensions, and keeps the truly nearest of those.
    pub(crate) fn nearest(&self, query: &[f32], count: usize) -> Vec<usize> {
        let own = signs(query, &self.centre);
        let agreement = |other: &[u64]| other.iter().zip(&own).map(|(a, b)| (a ^ b).count_zeros()).sum::<u32>() as f32;
        let guesses = top_scored(
            count * GUESSES_PER_RESULT,
            self.signs.chunks_exact(own.len()).map(agreement).enumerate(),
        );
        top_scored(count, guesses.into_iter().map(|row| (row, dot(query, self.row(row)))))
    }
}

fn signs(vector: &[f32], centre: &[f32]) -> Vec<u64> {
    let mut words = Vec::new();
    for (values, centre) in vector.chunks(64).zip(centre.chunks(64)) {
        let mut bits = 0;
        for (value, centre) in values.iter().zip(centre) {
            bits = bits << 1 | u64::from(value > centre);
        }
        words.push(bits);
    }
    words
}
