//! Arithmetic over long slices. Sums go in lanes, which lets the compiler vectorise them.

const LANES: usize = 16;
/// A channel whose scores deviate less than this tells no passage from another.
const MIN_DEVIATION: f32 = 1e-6;

fn sum_pairs(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let (a_chunks, a_rest) = a.as_chunks::<LANES>();
    let (b_chunks, b_rest) = b.as_chunks::<LANES>();
    let mut sums = [0.0; LANES];
    for (a, b) in a_chunks.iter().zip(b_chunks) {
        sums = std::array::from_fn(|lane| sums[lane] + term(a[lane], b[lane]));
    }
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| term(*a, *b)).sum::<f32>()
}

pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    sum_pairs(a, b, |a, b| a * b)
}

pub(crate) struct Distribution {
    mean: f32,
    deviation: f32,
}

impl Distribution {
    pub(crate) fn of(scores: &[f32]) -> Self {
        let mean = sum_pairs(scores, scores, |score, _| score) / scores.len() as f32;
        let variance = sum_pairs(scores, scores, |score, _| (score - mean).powi(2)) / scores.len() as f32;
        Self {
            mean,
            deviation: variance.sqrt(),
        }
    }

    pub(crate) fn add_z_scores(&self, sums: &mut [f32], weight: f32, scores: &[f32]) {
        if self.deviation > MIN_DEVIATION {
            let scale = weight / self.deviation;
            for (sum, score) in sums.iter_mut().zip(scores) {
                *sum += (score - self.mean) * scale;
            }
        }
    }
}

/// Gives the numbers with the highest scores, best first. Ties go to the earlier one.
pub(crate) fn top_scored(count: usize, scored: impl Iterator<Item = (usize, f32)>) -> Vec<usize> {
    let trim = |kept: &mut Vec<(usize, f32)>| {
        kept.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        kept.truncate(count);
    };
    let mut kept = Vec::new();
    let mut threshold = f32::NEG_INFINITY;
    for (number, score) in scored {
        if score > threshold {
            kept.push((number, score));
        }
        if kept.len() > count.saturating_mul(2) {
            trim(&mut kept);
            threshold = kept.last().map_or(f32::INFINITY, |(_, worst)| *worst);
        }
    }
    trim(&mut kept);
    kept.into_iter().map(|(number, _)| number).collect()
}
