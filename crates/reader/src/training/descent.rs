//! Backpropagation through a [`Network`], and the Adam steps that follow it.

use std::collections::BTreeMap;

use fastrand::Rng;
use ndarray::{Array1, Array2, ArrayView1, ArrayViewMut1, azip};

use super::Answers;
use crate::{
    Model,
    network::{AFTER_LABEL, Input, LAYERS, Network},
};

const PEAK_RATE: f32 = 0.003;
/// A feature's vector moves only when the feature is met, so its steps are longer.
const PEAK_RATE_OF_FEATURES: f32 = 0.012;
/// The rate rises over this share of the steps, and then falls to nothing.
const WARM_UP_SHARE: f32 = 0.03;

const DECAY: f32 = 0.1;
const MOMENTUM: f32 = 0.9;
const SCALE_MOMENTUM: f32 = 0.99;

/// Adds the error of each value that a layer saw to the row that the value came from.
fn send_back(of_seen: &Array2<f32>, sources: &Array2<u32>, errors: &mut Array2<f32>) {
    let width = errors.ncols();
    let (Some(all), Some(sources), Some(errors)) = (of_seen.as_slice(), sources.as_slice(), errors.as_slice_mut())
    else {
        return;
    };
    let columns = of_seen.ncols();
    for (own, sources) in all.chunks(columns).zip(sources.chunks(columns - 1)) {
        for (own, sources) in own.chunks(width).zip(sources.chunks(width)) {
            for (unit, (error, source)) in own.iter().zip(sources).enumerate() {
                // A value that came from no row goes nowhere.
                if let Some(total) = errors.get_mut(*source as usize * width + unit) {
                    *total += error;
                }
            }
        }
    }
}

pub(super) struct Descent<'a> {
    pub(super) network: Network,
    model: &'a Model,
    /// The running means of each weight's gradient, and of its square.
    means: Vec<Array2<f32>>,
    squares: Vec<Array2<f32>>,
    steps_done: usize,
    steps: usize,
}

impl<'a> Descent<'a> {
    pub(super) fn new(model: &'a Model, steps: usize, dice: &mut Rng) -> Self {
        let shapes = model.names.shapes();
        let mut matrices = Vec::new();
        for (place, shape) in shapes.iter().enumerate() {
            let spread = if place == 0 { 0.2 } else { (6.0 / shape.0 as f32).sqrt() };
            matrices.push(Array2::from_shape_simple_fn(*shape, || (dice.f32() - 0.5) * spread));
        }
        let zeros: Vec<Array2<f32>> = shapes.into_iter().map(Array2::zeros).collect();
        Self {
            network: Network { matrices },
            model,
            means: zeros.clone(),
            squares: zeros,
            steps_done: 0,
            steps,
        }
    }

    pub(super) fn step(&mut self, input: &Input, answers: &Answers, dropped_share: f32, dice: &mut Rng) {
        self.steps_done += 1;
        let gate = || {
            if dice.f32() < dropped_share {
                0.0
            } else {
                1.0 / (1.0 - dropped_share)
            }
        };
        let (mut scores, traces) = self.network.run(input, gate);
        for (mut row, answer) in scores.rows_mut().into_iter().zip(answers) {
            row += &self.network.matrices[AFTER_LABEL].row(answer.previous_label);
        }
        let mut errors = self.errors(scores, answers);
        let labels_before: Vec<_> = answers
            .iter()
            .map(|answer| vec![(answer.previous_label, 1.0)])
            .collect();
        self.move_rows(AFTER_LABEL, &labels_before, &errors);
        for (depth, trace) in traces.iter().enumerate().rev() {
            let of_units = &errors * &trace.gates;
            let of_seen = of_units
                .dot(&self.network.matrices[depth + 1].t())
                .as_standard_layout()
                .into_owned();
            let width = trace.sources.ncols() / LAYERS[depth].len();
            let adds_to_its_input = depth > 0 && depth + 1 < LAYERS.len();
            if !adds_to_its_input {
                errors = Array2::zeros((errors.nrows(), width));
            }
            send_back(&of_seen, &trace.sources, &mut errors);
            let gradient = trace.seen.t().dot(&of_units);
            for (row, own) in gradient.rows().into_iter().enumerate() {
                self.move_row(depth + 1, row, own);
            }
        }
        self.move_rows(0, &input.rows, &errors);
    }

    /// Moves only those rows of a matrix that were used. `uses` says which were added into each row of `errors`.
    fn move_rows(&mut self, matrix: usize, uses: &[Vec<(usize, f32)>], errors: &Array2<f32>) {
        let mut gradients = BTreeMap::new();
        for (used, own) in uses.iter().zip(errors.rows()) {
            for (row, weight) in used {
                let gradient = gradients.entry(*row).or_insert_with(|| Array1::zeros(errors.ncols()));
                gradient.scaled_add(*weight, &own);
            }
        }
        for (row, gradient) in gradients {
            self.move_row(matrix, row, gradient.view());
        }
    }

    /// Gives the gradient of the cross-entropy by each score. A choice with no answer has none.
    fn errors(&self, mut scores: Array2<f32>, answers: &Answers) -> Array2<f32> {
        self.model.normalize(&mut scores);
        for (mut row, answer) in scores.rows_mut().into_iter().zip(answers) {
            for columns in self.model.names.columns() {
                match answer.winners.iter().find(|winner| columns.contains(winner)) {
                    Some(winner) => row[*winner] -= 1.0,
                    None => row.slice_mut(ndarray::s![columns]).fill(0.0),
                }
            }
        }
        // Numbers too small for a float's full precision would slow every product down.
        scores.mapv_into(|error| if error.abs() < 1e-6 { 0.0 } else { error })
    }

    fn move_row(&mut self, matrix: usize, row: usize, gradient: ArrayView1<'_, f32>) {
        let done = self.steps_done as f32 / self.steps as f32;
        let peak = if matrix == 0 { PEAK_RATE_OF_FEATURES } else { PEAK_RATE };
        let rate = peak * (done / WARM_UP_SHARE).min(1.0 - done);
        let weights: ArrayViewMut1<'_, f32> = self.network.matrices[matrix].row_mut(row);
        let means = self.means[matrix].row_mut(row);
        let squares = self.squares[matrix].row_mut(row);
        azip!((weight in weights, mean in means, square in squares, &gradient in gradient) {
            *mean = MOMENTUM * *mean + (1.0 - MOMENTUM) * gradient + 1e-20;
            *square = SCALE_MOMENTUM * *square + (1.0 - SCALE_MOMENTUM) * gradient * gradient + 1e-12;
            *weight -= rate * (*mean / square.sqrt() + DECAY * *weight);
        });
    }
}
