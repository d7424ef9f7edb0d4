//! Sufler's side of the benchmarks that HTTP can't reach. `scripts/bench.sh` writes their inputs and runs the peers.

use std::{path::Path, time::Instant};

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};
use sufler_domain::{DocumentId, Query};
use sufler_embed::Embedder;
use sufler_search::Index;

use crate::bench;

const DIMENSIONS: usize = 384;
const SECTIONS_A_FILE: usize = 10;

#[derive(Deserialize)]
struct Texts {
    queries: Vec<String>,
    passages: Vec<String>,
}

#[derive(Deserialize)]
struct Corpus {
    sections: Vec<Section>,
    queries: Vec<String>,
}

#[derive(Deserialize)]
struct Section {
    heading: String,
    text: String,
}

fn milliseconds(since: Instant) -> f64 {
    since.elapsed().as_secs_f64() * 1000.0
}

pub(crate) async fn embedding(file: &Path) -> Result<Value> {
    let Texts { queries, passages } = serde_json::from_str(&bench::read(file)?)?;
    let embedder = Embedder::open(bench::default_model()?).await?;
    embedder.embed(queries.clone()).await?;
    let (mut times, mut vectors) = (Vec::new(), Vec::new());
    for query in queries {
        let began = Instant::now();
        vectors.extend(embedder.embed(vec![query]).await?);
        times.push(milliseconds(began));
    }
    let began = Instant::now();
    let passages = embedder.embed(passages).await?;
    let rate = passages.len() as f64 / began.elapsed().as_secs_f64();
    Ok(json!({"queryMs": times, "passagesPerSecond": rate, "queries": vectors, "passages": passages}))
}

pub(crate) fn search(file: &Path) -> Result<Value> {
    let Corpus { sections, queries } = serde_json::from_str(&bench::read(file)?)?;
    let mut documents = Vec::new();
    for (number, sections) in sections.chunks(SECTIONS_A_FILE).enumerate() {
        let name = format!("{number}.md");
        let text: String = sections
            .iter()
            .map(|Section { heading, text }| format!("### {heading}\n{text}\n\n"))
            .collect();
        documents.extend(sufler_ingest::read(&name, text.as_bytes())?.topics(&DocumentId::of("", &name), &name));
    }
    let (index, mut dice) = (Index::from_topics(documents, &[]), fastrand::Rng::with_seed(1));
    let size = (DIMENSIONS as f32).sqrt().recip();
    let mut vector = || -> Vec<f32> {
        (0..DIMENSIONS)
            .map(|_| if dice.bool() { size } else { -size })
            .collect()
    };
    let mut vector_count = 0;
    for set in index.text_sets() {
        set.attach(set.texts().iter().map(|_| vector()).collect())?;
        vector_count += set.texts().len();
    }

    let mut time = |text: &String| {
        let (meaning, began) = (vector(), Instant::now());
        std::hint::black_box(index.search(
            &Query {
                limit: 10,
                ..sufler_search::plain_query(text)
            },
            Some(&meaning),
        ));
        milliseconds(began)
    };
    queries.iter().take(10).for_each(|text| _ = time(text));
    Ok(json!({"queryMs": queries.iter().map(time).collect::<Vec<_>>(), "vectors": vector_count}))
}
