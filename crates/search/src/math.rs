//! Arithmetic over long slices. Sums go in lanes, which lets the compiler vectorise them.

const LANES: usize = 16;

fn sum_pairs(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut sums = [0.0; LANES];
    for (a, b) in a.iter().zip(b) {
        sums = std::array::from_fn(|lane| sums[lane] + term(a[lane], b[lane]));
    }
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| term(*a, *b)).sum::<f32>()
}

pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    sum_pairs(a, b, |a, b| a * b)
}

pub(crate) struct Spread {
    mean: f32,
    deviation: f32,
}

impl Spread {
    pub(crate) fn of(scores: &[f32]) -> Self {
        let mean = sum_pairs(scores, scores, |score, _| score) / scores.len() as f32;
        let variance = sum_pairs(scores, scores, |score, _| (score - mean).powi(2)) / scores.len() as f32;
        Self { mean, deviation: variance.sqrt() }
    }

    /// A channel that tells no passage from another adds nothing.
    pub(crate) fn add_z_scores(&self, sums: &mut [f32], weight: f32, scores: &[f32]) {
        if self.deviation > 1e-6 {
            let scale = weight / self.deviation;
            sums.iter_mut().zip(scores).for_each(|(sum, score)| *sum += (score - self.mean) * scale);
        }
    }
}

/// The numbers with the highest scores. Ties go to the earlier one.
pub(crate) fn best(most: usize, scored: impl Iterator<Item = (usize, f32)>) -> Vec<usize> {
    let trim = |kept: &mut Vec<(usize, f32)>| {
        kept.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        kept.truncate(most);
        kept.last().map_or(f32::INFINITY, |(_, worst)| *worst)
    };
    let (mut kept, mut bar) = (Vec::new(), f32::NEG_INFINITY);
    scored.for_each(|(number, score)| {
        if score > bar {
            kept.push((number, score));
            if kept.len() > most.saturating_mul(2) {
                bar = trim(&mut kept);
            }
        }
    });
    trim(&mut kept);
    kept.into_iter().map(|(number, _)| number).collect()
}
