//! The `analyze` skill: a trader's follow-ups become edits of a typed query, and every figure comes from SQL.
//!
//! The **parser** (`token`, `lexeme`, `grammar`, `edit`; or else a `model`) gives a complete [`ParsedQuery`]. The
//! **composer** checks it against the loaded bars and gives plans, from which `sufler_bars` writes SQL. The
//! **responder** puts the rows into words, a table and a `chart`. It reaches the bars through the host's database.

mod cautions;
mod chart;
mod composer;
mod conversation;
mod edit;
mod explain;
mod grammar;
mod lexeme;
mod model;
mod query;
mod responder;
mod restate;
#[cfg(test)]
mod tests;
mod token;

use std::sync::LazyLock;

use async_trait::async_trait;
use include_dir::include_dir;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use sufler_bars::{DemoBars, INSTRUMENTS_FILE, Instrument, Series};
use sufler_domain::{Catalogue, Claim, Host, Reply, Result, Skill, SkillContext, SkillFactory, Turn, sql::Database};

use crate::{conversation::Conversation, query::ParsedQuery};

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
}

fn build(settings: Settings, context: SkillContext<'_>) -> Result<Analyze> {
    let instruments = sufler_bars::load_instruments(context.server_files)?;
    let mut analyze = Analyze::new(settings.symbol, instruments);
    if context.is_demo {
        analyze.demo_bars = Some(DemoBars::new(analyze.instruments.clone()));
    }
    Ok(analyze)
}

pub struct Analyze {
    /// The default instrument.
    symbol: Option<String>,
    instruments: Vec<Instrument>,
    /// Only a demo has these.
    demo_bars: Option<DemoBars>,
}

impl Analyze {
    /// Makes a skill that answers from imported bars only.
    pub fn new(symbol: Option<String>, instruments: Vec<Instrument>) -> Self {
        Self {
            symbol: symbol.map(|symbol| symbol.to_uppercase()),
            instruments,
            demo_bars: None,
        }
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
        "computes statistics of market prices: volatility, volume, change, days and sessions"
    }

    async fn warm_up(&self, database: &Database) -> Result<()> {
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
