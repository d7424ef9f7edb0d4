//! A linear layer. A short text's time goes into reading the weights, so they lie in the order in which they are read.

use rayon::prelude::*;

use crate::math::{Shape, multiply_add};

/// About as many outputs as a matrix kernel holds in its registers.
const PANEL_WIDTH: usize = 32;

pub(crate) struct Linear {
    inputs: usize,
    panels: Vec<Panel>,
}

/// Some of the outputs.
struct Panel {
    /// Inputs × outputs.
    weight: Vec<f32>,
    bias: Vec<f32>,
}

impl Linear {
    /// `weight` is outputs × inputs, as models are stored.
    pub(crate) fn new(weight: &[f32], bias: &[f32], inputs: usize) -> Self {
        let panel = |(rows, bias): (&[f32], &[f32])| Panel {
            weight: (0..rows.len())
                .map(|at| rows[at % bias.len() * inputs + at / bias.len()])
                .collect(),
            bias: bias.to_vec(),
        };
        Self {
            inputs,
            panels: weight
                .chunks(PANEL_WIDTH * inputs)
                .zip(bias.chunks(PANEL_WIDTH))
                .map(panel)
                .collect(),
        }
    }

    /// Takes tokens × inputs, and gives tokens × outputs.
    pub(crate) fn apply(&self, input: &[f32], activation: impl Fn(f32) -> f32 + Sync) -> Vec<f32> {
        let inputs = self.inputs;
        let tokens = input.len() / self.inputs;
        let multiply = |Panel { weight, bias }: &Panel| {
            let width = bias.len();
            let mut part = bias.repeat(tokens);
            multiply_add(
                (&mut part, Shape::new(tokens, width, width)),
                1.0,
                (input, Shape::new(tokens, inputs, inputs)),
                (weight, Shape::new(inputs, width, width)),
            );
            part.iter_mut().for_each(|value| *value = activation(*value));
            (width, part)
        };
        let parts: Vec<_> = self.panels.par_iter().map(multiply).collect();
        let rows =
            (0..tokens).flat_map(|token| parts.iter().map(move |(width, part)| &part[token * width..][..*width]));
        rows.collect::<Vec<_>>().concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outputs_keep_their_order_across_panels_of_unequal_width() {
        let outputs = || (0..PANEL_WIDTH + 3).map(|output| output as f32);
        let weight: Vec<_> = outputs().flat_map(|output| [output, 1.0]).collect();
        let layer = Linear::new(&weight, &outputs().collect::<Vec<_>>(), 2);
        let expected = outputs().map(|n| -(3.0 * n + 5.0)).chain(outputs().map(|n| -(n + 7.0)));
        assert_eq!(
            layer.apply(&[2.0, 5.0, 0.0, 7.0], |value| -value),
            expected.collect::<Vec<_>>()
        );
    }
}
