//! Playing clients against `draft`.

use std::path::Path;

use anyhow::Result;
use sufler_cases::Played;
use sufler_draft::Draft;
use sufler_engine::AssistantConfig;

use crate::bench::{play_file, start_with};

pub(crate) async fn play(file: &Path, lexical: bool) -> Result<Vec<Played>> {
    let engine = start_with(
        vec![AssistantConfig::new(
            "contracts",
            Draft::new(Default::default(), Default::default())?,
        )],
        lexical,
    )
    .await?;
    play_file(&engine, "contracts", file).await
}

#[cfg(test)]
mod tests {
    #[tokio::test]
    #[ignore = "downloads the embedding model"]
    async fn interviews_keep_their_scores_with_the_real_embedder() {
        for (name, least_right, most_wrong) in [("demo", 0.90, 0.03), ("held-out", 0.78, 0.08)] {
            let played = super::play(&crate::bench::data(&format!("interviews/{name}.jsonl")), false)
                .await
                .unwrap();
            let score = sufler_cases::Score::of(&played);
            assert!(
                score.right >= least_right && score.silently_wrong <= most_wrong && score.questions <= Some(2.5),
                "{name}: {score}"
            );
        }
    }
}
