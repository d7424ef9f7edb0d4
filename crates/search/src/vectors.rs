//! Unit vectors in memory, with a bit for each of their dimensions, by which the nearest are guessed quickly.

use std::ops::Range;

use sufler_domain::{ErrorCode, Result};

use crate::{
    layout::UNRELATED,
    math::{best, dot},
};

/// How many vectors the centre is worked out from.
const CENTRE_SAMPLE: usize = 1024;

pub(crate) struct Vectors {
    rows: Vec<Vec<f32>>,
    /// The cosine of unrelated texts.
    zero: f32,
    centre: Vec<f32>,
    /// For each row, on which side of the centre it lies in each dimension.
    sides: Vec<u64>,
}

impl Vectors {
    pub(crate) fn new(rows: Vec<Vec<f32>>) -> Result<Self> {
        let dimensions = rows.first().map_or(0, Vec::len);
        if dimensions == 0 || rows.len() < UNRELATED.len() || rows.iter().any(|row| row.len() != dimensions) {
            return Err(ErrorCode::InvalidSettings.with(
                "The stored vectors differ in size, so the model has changed under its name. Give it a new name.",
            ));
        }
        let probes = &rows[..UNRELATED.len()];
        let pairs: Vec<f32> =
            (0..probes.len()).flat_map(|a| (0..a).map(move |b| dot(&probes[a], &probes[b]))).collect();
        let zero = (pairs.iter().sum::<f32>() / pairs.len() as f32).min(0.95);
        let sample: Vec<_> = rows.iter().step_by(rows.len().div_ceil(CENTRE_SAMPLE)).collect();
        let centre: Vec<f32> =
            (0..dimensions).map(|at| sample.iter().map(|row| row[at]).sum::<f32>() / sample.len() as f32).collect();
        Ok(Self { sides: rows.iter().flat_map(|row| sides(row, &centre)).collect(), rows, zero, centre })
    }

    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(crate) fn fits(&self, query: &[f32]) -> bool {
        query.len() == self.centre.len()
    }

    pub(crate) fn cosine(&self, query: &[f32], row: usize) -> f32 {
        dot(&self.rows[row], query)
    }

    /// 0 for unrelated texts and 1 for equal ones.
    pub(crate) fn closeness(&self, cosine: f32) -> f32 {
        (cosine - self.zero) / (1.0 - self.zero)
    }

    pub(crate) fn compare(&self, query: &[f32], rows: Range<usize>) -> Option<Vec<f32>> {
        self.fits(query).then(|| rows.map(|row| self.closeness(self.cosine(query, row))).collect())
    }

    /// Takes the rows that lie on the query's side in the most dimensions, and keeps the truly nearest of those.
    pub(crate) fn nearest(&self, query: &[f32], most: usize) -> Vec<usize> {
        const GUESSES_A_ROW: usize = 4;
        let own: Vec<u64> = sides(query, &self.centre).collect();
        let agreement = |other: &[u64]| other.iter().zip(&own).map(|(a, b)| (a ^ b).count_zeros()).sum::<u32>() as f32;
        let guesses = best(most * GUESSES_A_ROW, self.sides.chunks_exact(own.len()).map(agreement).enumerate());
        best(most, guesses.into_iter().map(|row| (row, self.cosine(query, row))))
    }
}

fn sides(vector: &[f32], centre: &[f32]) -> impl Iterator<Item = u64> {
    let word = |(values, centre): (&[f32], &[f32])| {
        values.iter().zip(centre).fold(0, |bits, (value, centre)| bits << 1 | u64::from(value > centre))
    };
    vector.chunks(64).zip(centre.chunks(64)).map(word)
}
