use std::path::Path;

use anyhow::Result;
use serde::Deserialize;
use sufler_engine::{Caller, api::SearchRequest};

use crate::bench::{self, Base, read_lines};

const DEPTH: usize = 10;

#[derive(Deserialize)]
struct Entry {
    id: String,
    title: String,
    text: String,
}

#[derive(Deserialize)]
struct Labelled {
    text: String,
    relevant: Vec<String>,
}

/// The mean nDCG@10 over documents: with expansion, and without.
pub(crate) async fn ndcg(folder: &Path, lexical: bool) -> Result<[f64; 2]> {
    let file = |entry: Entry| {
        (
            format!("{}.md", entry.id),
            format!("## {}\n\n{}", entry.title.replace('\n', " "), entry.text),
        )
    };
    let files = read_lines(&folder.join("corpus.jsonl"))?
        .into_iter()
        .map(file)
        .collect();
    let engine = bench::start(
        vec![Base {
            id: "corpus".into(),
            files,
            settings: Default::default(),
        }],
        lexical,
    )
    .await?;
    let queries: Vec<Labelled> = read_lines(&folder.join("queries.jsonl"))?;

    let mut means = [0.0; 2];
    for (mean, expand) in means.iter_mut().zip([true, false]) {
        for query in &queries {
            let request = SearchRequest {
                query: query.text.clone(),
                limit: Some(3 * DEPTH),
                expand: Some(expand),
                ..SearchRequest::default()
            };
            let mut found: Vec<String> = Vec::new();
            for hit in engine.assistants.search(&Caller::Owner, "corpus", request).await?.hits {
                let id = hit.citation.document.trim_end_matches(".md").to_owned();
                found.extend((!found.contains(&id)).then_some(id));
            }
            let gain = |rank: usize| (rank as f64 + 2.0).log2().recip();
            let gained: f64 = found
                .iter()
                .take(DEPTH)
                .enumerate()
                .filter(|(_, id)| query.relevant.contains(id))
                .map(|(rank, _)| gain(rank))
                .sum();
            *mean += gained / (0..query.relevant.len().min(DEPTH)).map(gain).sum::<f64>() / queries.len() as f64;
        }
    }
    Ok(means)
}
