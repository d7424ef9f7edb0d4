//! The `analyze` skill: a trader's follow-ups become edits of a typed query, and every figure comes from SQL.
//!
//! The `listener` finds what a message means. Code's reader labels its spans, turns them into typed `operation`s and
//! applies those in `edit`; the model's reader proposes the query itself. The `planner` checks a query against the loaded
//! bars and gives plans, from which `sufler_bars` writes SQL. `reply` puts the `answer` into words, a table and a chart.

mod answer;
mod code_reader;
mod conversation;
mod edit;
mod glossary;
mod item;
mod listener;
mod model_reader;
mod operation;
mod planner;
mod query;
mod reply;
mod semantics;
mod spans;
mod state;
mod summary;
#[cfg(test)]
mod tests;
mod understanding;

use std::sync::{LazyLock, OnceLock};

use async_trait::async_trait;
use include_dir::include_dir;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use sufler_bars::{DemoBars, INSTRUMENTS_FILE, Instrument, Series};
use sufler_domain::{Catalogue, Claim, Host, Reply, Result, Skill, SkillContext, SkillFactory, Turn, sql::Database};

use sufler_reader::Vocabulary;

use crate::conversation::Conversation;
pub use crate::semantics::vocabulary;

const NAME: &str = "analyze";

pub(crate) static MESSAGES: LazyLock<Catalogue> =
    LazyLock::new(|| Catalogue::new(&include_dir!("$CARGO_MANIFEST_DIR/locales")));

pub fn factory() -> SkillFactory {
    SkillFactory {
        tasks: &["parse", "summary"],
        server_files: &[INSTRUMENTS_FILE],
        dataset: Some(sufler_bars::DATASET),
        tools: Some(sufler_bars::tools()),
        ..SkillFactory::new(NAME, build)
    }
}

#[derive(Deserialize, JsonSchema)]
struct Settings {
    /// The instrument that a question is about unless it names another. By default it is the first that is loaded.
    symbol: Option<String>,
    /// Whether a model words a result of up to five rows, at the cost of a second call. By default code words it.
    #[serde(default)]
    word_results: bool,
}

fn build(settings: Settings, context: SkillContext<'_>) -> Result<Analyze> {
    let instruments = sufler_bars::load_instruments(context.server_files)?;
    let mut analyze = Analyze::new(settings.symbol, instruments);
    analyze.words_results = settings.word_results;
    if context.is_demo {
        analyze.demo_bars = Some(DemoBars::new(analyze.instruments.clone()));
    }
    Ok(analyze)
}

pub struct Analyze {
    /// The default instrument.
    symbol: Option<String>,
    instruments: Vec<Instrument>,
    vocabulary: OnceLock<Vocabulary>,
    words_results: bool,
    /// Only a demo has these.
    demo_bars: Option<DemoBars>,
}

impl Analyze {
    /// Makes a skill that answers from imported bars only.
    pub fn new(symbol: Option<String>, instruments: Vec<Instrument>) -> Self {
        Self {
            symbol: symbol.map(|symbol| symbol.to_uppercase()),
            instruments,
            vocabulary: OnceLock::new(),
            words_results: false,
            demo_bars: None,
        }
    }

    fn vocabulary(&self) -> &Vocabulary {
        self.vocabulary.get_or_init(|| vocabulary(&self.instruments))
    }

    /// Gives the series that it may answer from.
    async fn series(&self, database: &Database) -> Result<Vec<Series>> {
        match &self.demo_bars {
            Some(demo_bars) => demo_bars.series(database).await,
            None => sufler_bars::imported_series(database).await,
        }
    }
}

#[async_trait]
impl Skill for Analyze {
    fn name(&self) -> &'static str {
        NAME
    }

    fn sample_variables(&self) -> Value {
        json!({"language": "Russian", "query": "…", "row_count": 1, "rows": "…"})
    }

    fn purpose(&self) -> &'static str {
        "computes statistics of market prices: volatility, volume, change, gaps, breakouts, days and sessions"
    }

    async fn warm_up(&self, database: &Database) -> Result<()> {
        code_reader::warm_up(self.vocabulary());
        if let Some(demo_bars) = &self.demo_bars {
            demo_bars.prepare(database).await;
        }
        Ok(())
    }

    async fn claim(&self, turn: &Turn, host: &dyn Host) -> Result<Claim> {
        Ok(Conversation::new(self, turn, host).await?.claim())
    }

    async fn reply(&self, turn: &Turn, host: &dyn Host) -> Result<Reply> {
        Conversation::new(self, turn, host).await?.reply().await
    }
}
