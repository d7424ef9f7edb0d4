//! A small convolutional network over a message's tokens.
//!
//! A token starts as the sum of its features' vectors. Each layer lets it see some other tokens, and adds what it makes
//! of them. The last layer gives the scores of labels. Several messages can go through at once, one after another in
//! the rows.

use std::ops::Range;

use ndarray::{Array1, Array2};

pub(crate) const EMBEDDING_WIDTH: usize = 64;
const HIDDEN_WIDTH: usize = 128;

/// What a layer sees from a token.
#[derive(Clone, Copy)]
pub(crate) enum View {
    /// The token that is so many places away.
    Near(isize),
    /// The greatest value of each unit within the token's clause, up to the token, or from the token on.
    Clause,
    Before,
    After,
}

pub(crate) const LAYERS: [&[View]; 5] = [
    &[
        View::Near(0),
        View::Near(-2),
        View::Near(-1),
        View::Near(1),
        View::Near(2),
    ],
    &[View::Near(0), View::Near(-1), View::Near(1), View::Clause],
    &[View::Near(0), View::Near(-3), View::Near(3), View::Before, View::After],
    &[View::Near(0), View::Near(-1), View::Near(1), View::Clause],
    &[View::Near(0), View::After],
];

#[derive(Clone)]
pub(crate) struct Network {
    /// The features' vectors; then each layer's weights, whose last row is its bias; and last, what each label adds to
    /// the scores of the next token.
    pub(crate) matrices: Vec<Array2<f32>>,
}

#[derive(Default)]
pub(crate) struct Input {
    /// Each row's features, as their places and weights.
    pub(crate) rows: Vec<Vec<(usize, f32)>>,
    pub(crate) messages: Vec<Range<usize>>,
    pub(crate) clauses: Vec<Range<usize>>,
}

/// What a layer saw and made, which training needs.
pub(crate) struct Trace {
    pub(crate) seen: Array2<f32>,
    /// For each value of `seen` but the bias, the row that it came from.
    pub(crate) sources: Array2<u32>,
    /// What each unit's value was multiplied by: zero if it was negative or dropped.
    pub(crate) gates: Array2<f32>,
}

/// The place of the labels' matrix.
pub(crate) const AFTER_LABEL: usize = LAYERS.len() + 1;
pub(crate) const NO_ROW: u32 = u32::MAX;

impl Network {
    pub(crate) fn shapes(features: usize, labels: usize, outputs: usize) -> Vec<(usize, usize)> {
        let mut shapes = vec![(features, EMBEDDING_WIDTH)];
        for (depth, views) in LAYERS.iter().enumerate() {
            let below = if depth == 0 { EMBEDDING_WIDTH } else { HIDDEN_WIDTH };
            let width = if depth + 1 == LAYERS.len() {
                outputs
            } else {
                HIDDEN_WIDTH
            };
            shapes.push((views.len() * below + 1, width));
        }
        shapes.push((labels, outputs));
        shapes
    }

    /// Gives each row's scores. `gate` says what to multiply a positive unit by, which is 1 outside training.
    pub(crate) fn run(&self, input: &Input, mut gate: impl FnMut() -> f32) -> (Array2<f32>, Vec<Trace>) {
        let mut state = Array2::zeros((input.rows.len(), EMBEDDING_WIDTH));
        for (mut row, features) in state.rows_mut().into_iter().zip(&input.rows) {
            for (feature, weight) in features {
                row.scaled_add(*weight, &self.matrices[0].row(*feature));
            }
        }
        let mut traces = Vec::new();
        for (depth, views) in LAYERS.iter().enumerate() {
            let (seen, sources) = look(&state, views, input);
            let made = seen.dot(&self.matrices[depth + 1]);
            let is_last = depth + 1 == LAYERS.len();
            let gates = if is_last {
                Array2::ones(made.dim())
            } else {
                made.mapv(|value| if value > 0.0 { gate() } else { 0.0 })
            };
            state = if depth == 0 || is_last {
                made * &gates
            } else {
                state + made * &gates
            };
            traces.push(Trace { seen, sources, gates });
        }
        (state, traces)
    }
}

/// Puts side by side all that each row sees, with a one at the end for the bias.
fn look(state: &Array2<f32>, views: &[View], input: &Input) -> (Array2<f32>, Array2<u32>) {
    let (rows, width) = state.dim();
    let mut seen = Array2::zeros((rows, views.len() * width + 1));
    seen.column_mut(views.len() * width).fill(1.0);
    let mut sources = Array2::from_elem((rows, views.len() * width), NO_ROW);
    for (place, view) in views.iter().enumerate() {
        let columns = ndarray::s![place * width..(place + 1) * width];
        let mut put = |row: usize, best: &Greatest| {
            seen.row_mut(row).slice_mut(columns).assign(&best.values);
            sources.row_mut(row).slice_mut(columns).assign(&best.rows);
        };
        let stretches = if matches!(view, View::Clause) {
            &input.clauses
        } else {
            &input.messages
        };
        for stretch in stretches {
            let mut best = Greatest::new(width);
            if matches!(view, View::Clause) {
                stretch.clone().for_each(|row| best.take_in(state, row));
            }
            for step in 0..stretch.len() {
                let row = if matches!(view, View::After) {
                    stretch.end - 1 - step
                } else {
                    stretch.start + step
                };
                match view {
                    View::Near(offset) => match row.checked_add_signed(*offset) {
                        Some(other) if stretch.contains(&other) => best.become_row(state, other),
                        _ => continue,
                    },
                    View::Before | View::After => best.take_in(state, row),
                    View::Clause => {}
                }
                put(row, &best);
            }
        }
    }
    (seen, sources)
}

/// The greatest value of each unit so far, and its row.
struct Greatest {
    values: Array1<f32>,
    rows: Array1<u32>,
}

impl Greatest {
    fn new(width: usize) -> Self {
        Self {
            values: Array1::zeros(width),
            rows: Array1::from_elem(width, NO_ROW),
        }
    }

    fn become_row(&mut self, state: &Array2<f32>, row: usize) {
        self.values.assign(&state.row(row));
        self.rows.fill(row as u32);
    }

    fn take_in(&mut self, state: &Array2<f32>, row: usize) {
        ndarray::azip!((best in &mut self.values, source in &mut self.rows, &value in state.row(row)) {
            *source = if value > *best { row as u32 } else { *source };
            *best = best.max(value);
        });
    }
}

/// Turns scores into probabilities.
pub(crate) fn softmax(scores: &mut [f32]) {
    let greatest = scores.iter().copied().fold(f32::MIN, f32::max);
    let mut total = 0.0;
    for score in scores.iter_mut() {
        *score = (*score - greatest).exp();
        total += *score;
    }
    for score in scores {
        *score /= total;
    }
}
