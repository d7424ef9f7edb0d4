//! Playing traders' dialogues, and comparing each parsed query with the labelled ones.

use anyhow::Result;
use sufler_analyze::Analyze;
use sufler_bars::{Bar, instruments, store_series};
use sufler_cases::Score;
use sufler_engine::{AssistantConfig, Services, Setup};
use sufler_store::{IfMissing, Store};

use crate::bench::{data, play_file};

pub(crate) async fn score() -> Result<Score> {
    let folder = tempfile::tempdir()?;
    let store = Store::open(folder.path(), IfMissing::Create)?;
    let known = instruments("")?;
    // Only queries are compared, so one bar for each symbol will do.
    let bar = Bar {
        day: jiff::civil::date(2024, 3, 8),
        minute: 0,
        at: 0,
        span: 1,
        open: 1.0,
        high: 1.0,
        low: 1.0,
        close: 1.0,
        volume: 1.0,
    };
    for instrument in known
        .iter()
        .filter(|instrument| ["NQ", "ES"].contains(&&*instrument.symbol))
    {
        store_series(&store.database(), instrument, &[bar]).await?;
    }
    let markets = AssistantConfig::new("markets", Analyze::new(Some("NQ".into()), known));
    let engine = Services::start(Setup::new(store, vec![markets])).await?;
    Ok(Score::of(&play_file(&engine, "markets", &data("queries.jsonl")).await?))
}

#[cfg(test)]
mod tests {
    #[tokio::test]
    async fn traders_dialogues_keep_their_score() {
        let score = super::score().await.unwrap();
        assert!(score.right >= 0.97 && score.silently_wrong <= 0.01, "{score}");
    }
}
