//! Two small regressions: a softmax over the sentences found, and a logistic one over whether the best is right.

use std::{fs, path::Path};

use anyhow::{Context, Result};
use serde::Deserialize;

use sufler_cases::{Expect, holds};

use crate::dialogues::{Set, play};

const HEADER: &str = "# What each measure of src/evidence.rs is worth, with vectors (hybrid) and without (lexical).\n\
    # Written by `cargo run -p sufler-evals -- fit`; docs/quality.md has the method.\n\n";
const STEPS: usize = 600;
const RANK_PENALTY: f64 = 0.05;
const CONFIDENCE_PENALTY: f64 = 0.15;

/// Answering what the files don't hold is this much worse than declining what they do.
const INVENTION_COST: f64 = 2.0;

type Measures = Vec<(String, f64)>;

#[derive(Deserialize)]
struct Candidate {
    document: String,
    sentence: String,
    measures: Measures,
    doubts: Measures,
}

struct Search {
    candidates: Vec<Candidate>,
    expect: Expect,
}

/// Fits on what the current weights rank first, so a second round, after a rebuild, moves them a little more.
pub(crate) async fn fit(lexical: bool) -> Result<()> {
    let mut searches = Vec::new();
    for set in [Set::Demo, Set::Fitted] {
        for turn in play(set, lexical, true).await? {
            let labelled = turn.expect.outcome == ["not_found"]
                || turn.expect.outcome == ["answered"] && !turn.expect.document.is_empty();
            for candidates in turn
                .steps
                .iter()
                .filter_map(|step| step.output.get("candidates"))
                .filter(|_| labelled)
            {
                searches.push(Search {
                    candidates: Vec::deserialize(candidates)?,
                    expect: turn.expect.clone(),
                });
            }
        }
    }
    let sample = searches
        .first()
        .and_then(|search| search.candidates.first())
        .context("no search was logged")?;

    let answers = |search: &Search| -> Vec<bool> {
        let Expect { document, contains, .. } = &search.expect;
        let has_fact =
            |candidate: &Candidate| contains.is_empty() || contains.iter().any(|fact| holds(&candidate.sentence, fact));
        search
            .candidates
            .iter()
            .map(|candidate| document.contains(&candidate.document) && has_fact(candidate))
            .collect()
    };
    let answerable: Vec<_> = searches
        .iter()
        .map(|search| (search, answers(search)))
        .filter(|(_, right)| right.contains(&true))
        .collect();
    let rank = descend(&sample.measures, RANK_PENALTY, |weights, gradient| {
        for (search, right) in &answerable {
            let odds: Vec<f64> = search
                .candidates
                .iter()
                .map(|candidate| dot(&candidate.measures, weights).exp())
                .collect();
            let (all, of_right) = (
                odds.iter().sum::<f64>(),
                odds.iter()
                    .zip(right)
                    .map(|(odds, right)| odds * f64::from(*right))
                    .sum::<f64>(),
            );
            for ((candidate, odds), right) in search.candidates.iter().zip(&odds).zip(right) {
                add(
                    gradient,
                    &candidate.measures,
                    odds / all - f64::from(*right) * odds / of_right,
                );
            }
        }
    });
    let confidence = descend(&sample.doubts, CONFIDENCE_PENALTY, |weights, gradient| {
        for (best, search) in searches
            .iter()
            .filter_map(|search| Some((search.candidates.first()?, search)))
        {
            let right = search.expect.document.contains(&best.document);
            let error = 1.0 / (1.0 + (-dot(&best.doubts, weights)).exp()) - f64::from(right);
            add(
                gradient,
                &best.doubts,
                if search.expect.document.is_empty() {
                    INVENTION_COST * error
                } else {
                    error
                },
            );
        }
    });

    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../consult/data/weights.toml");
    let mut modes: toml::Table = toml::from_str(&fs::read_to_string(&path)?)?;
    let tables = toml::Table::from_iter([("rank".into(), rank.into()), ("confidence".into(), confidence.into())]);
    modes.insert(if lexical { "lexical" } else { "hybrid" }.into(), tables.into());
    println!(
        "Fitted on {} searches, {} of them answerable.",
        searches.len(),
        answerable.len()
    );
    Ok(fs::write(path, format!("{HEADER}{modes}"))?)
}

/// Minimises a loss and an L2 penalty with Adam, and rounds the weights to one decimal.
fn descend(names: &Measures, penalty: f64, add_gradient: impl Fn(&[f64], &mut [f64])) -> toml::Table {
    let [mut weights, mut mean, mut square] = [(); 3].map(|()| vec![0.0; names.len()]);
    for step in 0..STEPS {
        let mut gradient: Vec<f64> = weights.iter().map(|weight| 2.0 * penalty * weight).collect();
        add_gradient(&weights, &mut gradient);
        let rate = 0.1 * (1.0 - step as f64 / STEPS as f64);
        for (index, slope) in gradient.into_iter().enumerate() {
            mean[index] = 0.9 * mean[index] + 0.1 * slope;
            square[index] = 0.95 * square[index] + 0.05 * slope * slope;
            weights[index] -= rate * mean[index] / (square[index].sqrt() + 1e-8);
        }
    }
    let rounded = names
        .iter()
        .zip(weights)
        .map(|((name, _), weight)| (name.clone(), (weight * 10.0).round() / 10.0));
    rounded
        .filter(|(_, weight)| *weight != 0.0)
        .map(|(name, weight)| (name, weight.into()))
        .collect()
}

fn dot(measures: &Measures, weights: &[f64]) -> f64 {
    measures
        .iter()
        .zip(weights)
        .map(|((_, value), weight)| value * weight)
        .sum()
}

fn add(gradient: &mut [f64], measures: &Measures, scale: f64) {
    gradient
        .iter_mut()
        .zip(measures)
        .for_each(|(slope, (_, value))| *slope += scale * value);
}
