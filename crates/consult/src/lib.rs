//! The `consult` skill: answers from an owner's files, and offers only what those files hold.
//!
//! A `message` is read into dialogue acts and `question`s. Each question is `expand`ed and searched; `evidence` is
//! gathered for every sentence found, and `finding` decides whether one of them answers. `dialogue` picks the move,
//! `topics` the offer, and `wording` lets a model say it, under the `guard`. A question about a table's rows takes a way
//! of its own, through `rows`. No I/O.

mod alarm;
mod booking;
mod classifier;
mod dialogue;
mod evidence;
mod excerpt;
mod expand;
mod features;
mod finding;
mod guard;
mod intent;
mod lists;
mod message;
mod phrases;
mod question;
mod research;
mod rows;
#[cfg(test)]
mod samples;
mod state;
mod taught;
mod terms;
mod topics;
mod triggers;
mod wording;

use std::sync::LazyLock;

use async_trait::async_trait;
use include_dir::include_dir;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use sufler_domain::{
    Catalogue, Claim, Host, Lookup, LookupResult, Reply, Result, Skill, SkillContext, SkillFactory, Turn,
};
use sufler_lang::{Language, Thesaurus, fold};

use crate::{
    dialogue::Dialogue,
    intent::Intents,
    phrases::{Phrase, Phrases},
    state::State,
    triggers::Triggers,
};

/// What `sufler-evals` needs to fit the classifiers in `data/models`.
pub mod training {
    pub use crate::{
        alarm::sight as alarm_sight,
        booking::{Context, tokens::Tokens},
        classifier::{Classifier, FITTED_EMBEDDER, Sight},
        rows::labels::features as item_features,
    };
}

pub(crate) static MESSAGES: LazyLock<Catalogue> =
    LazyLock::new(|| Catalogue::new(&include_dir!("$CARGO_MANIFEST_DIR/locales")));

const NAME: &str = "consult";
pub const SUMMARY_HEADINGS: [&str; 4] = ["Коротко", "Кратко", "In brief", "Summary"];

pub fn factory() -> SkillFactory {
    SkillFactory {
        tasks: &["answer", "expand", "rows"],
        ..SkillFactory::new(NAME, Consult::new)
    }
}

/// The keys of `assistant.toml` that `consult` reads.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Settings {
    /// Whether the assistant may offer a booking.
    pub booking: bool,
    /// The headings that open a topic, and are never offered. By default they are Коротко, Кратко, In brief and Summary.
    pub summary_headings: Option<Vec<String>>,
    /// Whether to log every sentence found, with its measures. That is bulky, and is only for fitting the weights.
    #[serde(skip)]
    pub log_candidates: bool,
}

pub struct Consult {
    booking: bool,
    log_candidates: bool,
    summary_headings: Vec<String>,
    triggers: Triggers,
    intents: Intents,
    phrases: Phrases,
    synonyms: Thesaurus,
}

impl Consult {
    pub fn new(settings: Settings, context: SkillContext<'_>) -> Result<Self> {
        let files = context.assistant_files;
        let summary_headings = settings
            .summary_headings
            .unwrap_or_else(|| SUMMARY_HEADINGS.map(String::from).into());
        Ok(Self {
            booking: settings.booking,
            log_candidates: settings.log_candidates,
            summary_headings: summary_headings.iter().map(|heading| fold(heading)).collect(),
            triggers: Triggers::load(files)?,
            intents: Intents::load(files),
            phrases: Phrases::load(files)?,
            synonyms: Thesaurus::parse(&lists::own_text(files, "synonyms.txt")),
        })
    }

    fn is_summary(&self, heading: &str) -> bool {
        self.summary_headings
            .contains(&fold(heading.trim_end_matches([':', '.'])))
    }
}

#[async_trait]
impl Skill for Consult {
    fn name(&self) -> &'static str {
        NAME
    }

    fn sample_variables(&self) -> Value {
        wording::variables(Language::Russian, &["…".into()], &["…".into()], Some("…"))
    }

    fn examples(&self) -> &[String] {
        self.intents.examples()
    }

    fn reads_files(&self) -> bool {
        true
    }

    fn is_summary_heading(&self, heading: &str) -> bool {
        self.is_summary(heading)
    }

    fn purpose(&self) -> &'static str {
        "answers questions from the owner's documents, takes bookings, and calls a member of staff"
    }

    async fn claim(&self, turn: &Turn, host: &dyn Host) -> Result<Claim> {
        Ok(Dialogue::new(self, turn, host).await?.claim().await)
    }

    async fn reply(&self, turn: &Turn, host: &dyn Host) -> Result<Reply> {
        Dialogue::new(self, turn, host).await?.reply().await
    }

    async fn overhear(&self, turn: &Turn, host: &dyn Host) -> Result<Option<Reply>> {
        Ok(Dialogue::new(self, turn, host).await?.overhear().await)
    }

    fn consent(&self, language: Language) -> Option<String> {
        if !self.booking {
            return None;
        }
        Some(self.phrases.voice(language, 0).say(Phrase::Consent))
    }

    fn forget_files(&self, state: Value) -> Value {
        json!(serde_json::from_value(state).ok().map(State::without_files))
    }

    async fn look_up(&self, lookup: &Lookup, host: &dyn Host) -> Result<LookupResult> {
        let (expansion, hits) = research::look_up(self, lookup, host).await;
        Ok(LookupResult {
            expansion: json!(expansion),
            hits,
        })
    }
}
