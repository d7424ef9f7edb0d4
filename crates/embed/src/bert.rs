//! BERT's forward pass with mean pooling. The texts of a batch lie end to end, so no work goes into padding.

use std::{convert::identity, ops::Range};

use rayon::prelude::*;
use serde::Deserialize;
use sufler_domain::Result;

use crate::{
    linear::Linear,
    math::{Shape, gelu, multiply_add, softmax},
    weights::Weights,
};

#[derive(Deserialize)]
pub(crate) struct Config {
    pub(crate) model_type: String,
    pub(crate) max_position_embeddings: usize,
    pub(crate) hidden_size: usize,
    intermediate_size: usize,
    num_attention_heads: std::num::NonZeroUsize,
    num_hidden_layers: usize,
    layer_norm_eps: f32,
}

pub(crate) struct Bert {
    config: Config,
    weights: Weights,
    /// With the first token type's vector added in.
    positions: Vec<f32>,
    norm: Norm,
    layers: Vec<Layer>,
}

struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    attended: Linear,
    attended_norm: Norm,
    widen: Linear,
    narrow: Linear,
    output_norm: Norm,
}

struct Norm {
    weight: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl Bert {
    pub(crate) fn load(config: Config, weights: Weights) -> Result<Self> {
        let hidden = config.hidden_size;
        let wide = config.intermediate_size;
        let vector = |name: String, width| weights.rows(&name, width, 0..1);
        let norm = |name: String| -> Result<Norm> {
            let weight = vector(format!("{name}.LayerNorm.weight"), hidden)?;
            let bias = vector(format!("{name}.LayerNorm.bias"), hidden)?;
            Ok(Norm {
                weight,
                bias,
                epsilon: config.layer_norm_eps,
            })
        };
        let linear = |name: String, inputs: usize, outputs: usize| -> Result<Linear> {
            let stored = weights.rows(&format!("{name}.weight"), inputs, 0..outputs)?;
            Ok(Linear::new(&stored, &vector(format!("{name}.bias"), outputs)?, inputs))
        };
        let layer = |number| {
            let name = |part| format!("encoder.layer.{number}.{part}");
            Ok(Layer {
                query: linear(name("attention.self.query"), hidden, hidden)?,
                key: linear(name("attention.self.key"), hidden, hidden)?,
                value: linear(name("attention.self.value"), hidden, hidden)?,
                attended: linear(name("attention.output.dense"), hidden, hidden)?,
                attended_norm: norm(name("attention.output"))?,
                widen: linear(name("intermediate.dense"), hidden, wide)?,
                narrow: linear(name("output.dense"), wide, hidden)?,
                output_norm: norm(name("output"))?,
            })
        };
        let layers = (0..config.num_hidden_layers).map(layer).collect::<Result<_>>()?;
        let mut positions = weights.rows(
            "embeddings.position_embeddings.weight",
            hidden,
            0..config.max_position_embeddings,
        )?;
        add(
            &mut positions,
            vector("embeddings.token_type_embeddings.weight".into(), hidden)?
                .iter()
                .cycle(),
        );
        Ok(Self {
            norm: norm("embeddings".into())?,
            config,
            weights,
            positions,
            layers,
        })
    }

    /// One vector for each text. No text is empty, or longer than the model's positions.
    pub(crate) fn embed(&self, texts: &[Vec<u32>]) -> Result<Vec<Vec<f32>>> {
        let hidden = self.config.hidden_size;
        let mut states = Vec::new();
        let mut spans = Vec::new();
        for tokens in texts {
            let start = states.len();
            for &token in tokens {
                let token = token as usize;
                states.extend(
                    self.weights
                        .rows("embeddings.word_embeddings.weight", hidden, token..token + 1)?,
                );
            }
            add(&mut states[start..], &self.positions);
            spans.push(start..states.len());
        }
        self.norm.apply(&mut states);

        for layer in &self.layers {
            let [query, key, value] = [&layer.query, &layer.key, &layer.value].map(|map| map.apply(&states, identity));
            let attend =
                |span: &Range<usize>| self.attend(&query[span.clone()], &key[span.clone()], &value[span.clone()]);
            let context = spans.par_iter().map(attend).collect::<Vec<_>>().concat();
            add(&mut states, &layer.attended.apply(&context, identity));
            layer.attended_norm.apply(&mut states);
            let wide = layer.widen.apply(&states, gelu);
            add(&mut states, &layer.narrow.apply(&wide, identity));
            layer.output_norm.apply(&mut states);
        }

        // A sum points the same way as a mean, and the caller keeps only the direction.
        let pool = |span| {
            let mut sum = vec![0.0; hidden];
            <[f32]>::chunks_exact(&states[span], hidden).for_each(|token| add(&mut sum, token));
            sum
        };
        Ok(spans.into_iter().map(pool).collect())
    }

    fn attend(&self, query: &[f32], key: &[f32], value: &[f32]) -> Vec<f32> {
        let hidden = self.config.hidden_size;
        let tokens = query.len() / hidden;
        let width = hidden / self.config.num_attention_heads;
        let head = Shape::new(tokens, width, hidden);
        let square = Shape::new(tokens, tokens, tokens);
        let mut scores = vec![0.0; tokens * tokens];
        let mut context = vec![0.0; query.len()];
        for at in (0..hidden).step_by(width) {
            scores.fill(0.0);
            multiply_add(
                (&mut scores, square),
                (width as f32).sqrt().recip(),
                (&query[at..], head),
                (&key[at..], head.transposed()),
            );
            scores.chunks_exact_mut(tokens).for_each(softmax);
            multiply_add((&mut context[at..], head), 1.0, (&scores, square), (&value[at..], head));
        }
        context
    }
}

impl Norm {
    fn apply(&self, states: &mut [f32]) {
        let width = self.weight.len() as f32;
        for row in states.chunks_exact_mut(self.weight.len()) {
            let mean = row.iter().sum::<f32>() / width;
            let scale = (row.iter().map(|value| (value - mean).powi(2)).sum::<f32>() / width + self.epsilon)
                .sqrt()
                .recip();
            for ((value, weight), bias) in row.iter_mut().zip(&self.weight).zip(&self.bias) {
                *value = (*value - mean) * scale * weight + bias;
            }
        }
    }
}

fn add<'a>(target: &mut [f32], values: impl IntoIterator<Item = &'a f32>) {
    target
        .iter_mut()
        .zip(values)
        .for_each(|(target, value)| *target += value);
}
