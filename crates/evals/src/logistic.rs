//! Fitting a [`Linear`] classifier: multinomial logistic regression, by AdaGrad.

use std::collections::HashMap;

use sufler_lang::{Features, Linear, normalized};

const EPOCHS: usize = 30;
/// A feature of one line alone says nothing about another, and a line may give two examples.
const FEWEST_EXAMPLES: usize = 3;

pub(crate) struct Example<'a> {
    pub(crate) features: &'a Features,
    pub(crate) label: &'a str,
}

#[derive(Clone, Copy)]
pub(crate) struct Fitting {
    pub(crate) rate: f32,
    /// How hard weights are pulled towards zero.
    pub(crate) decay: f32,
    /// A feature none of whose weights reaches this is dropped, which keeps the table small.
    pub(crate) least_weight: f32,
}

pub(crate) fn fit(
    labels: &[String],
    examples: &[Example<'_>],
    Fitting {
        rate,
        decay,
        least_weight,
    }: Fitting,
) -> Linear {
    let mut counts = HashMap::<&str, usize>::new();
    for (feature, _) in examples.iter().flat_map(|example| example.features) {
        *counts.entry(feature).or_default() += 1;
    }
    counts.retain(|_, count| *count >= FEWEST_EXAMPLES);
    let rows: HashMap<&str, usize> = counts.keys().copied().zip(0..).collect();
    let indexed = |example: &Example<'_>| {
        let features = example
            .features
            .iter()
            .filter_map(|(name, value)| Some((*rows.get(name.as_str())?, *value)));
        (
            features.collect::<Vec<_>>(),
            labels.iter().position(|label| *label == example.label),
        )
    };
    let mut examples: Vec<_> = examples.iter().map(indexed).collect();

    let mut weights = vec![vec![0.0_f32; labels.len()]; rows.len()];
    let mut squares = vec![1e-3_f32; rows.len()];
    let mut dice = fastrand::Rng::with_seed(1);
    for _ in 0..EPOCHS {
        dice.shuffle(&mut examples);
        for (features, label) in &examples {
            let score = |class: usize| features.iter().map(|(row, value)| weights[*row][class] * value).sum();
            let logarithms = normalized((0..labels.len()).map(score).collect());
            let errors: Vec<f32> = (0..)
                .zip(logarithms)
                .map(|(class, log)| log.exp() - f32::from(Some(class) == *label))
                .collect();
            let error_squared: f32 = errors.iter().map(|error| error * error).sum();
            for (row, value) in features {
                squares[*row] += error_squared * value * value;
                let step = rate / squares[*row].sqrt();
                for (weight, error) in weights[*row].iter_mut().zip(&errors) {
                    *weight -= step * (error * value + decay * *weight);
                }
            }
        }
    }
    let kept = rows
        .into_iter()
        .filter(|(_, row)| weights[*row].iter().any(|weight| weight.abs() >= least_weight));
    Linear {
        weights: kept
            .map(|(name, row)| (name.to_owned(), weights[row].clone()))
            .collect(),
        labels: labels.to_vec(),
    }
}
