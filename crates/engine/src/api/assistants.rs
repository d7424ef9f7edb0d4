//! Assistants, what is amiss with them, and searching their files.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sufler_domain::{Citation, DocumentId, Hit, Language, Message, Role};

use super::VectorStatus;
use crate::{AssistantConfig, knowledge::Assistant};

#[derive(Debug, Serialize, JsonSchema)]
pub struct AssistantList {
    pub assistants: Vec<AssistantView>,
    /// The default model, if one is connected.
    pub model: Option<String>,
    pub vectors: VectorStatus,
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Assistant")]
pub struct AssistantView {
    pub id: String,
    pub name: String,
    pub skills: Vec<&'static str>,
    /// How many files it has.
    pub documents: usize,
    pub starters: Vec<String>,
    pub public: bool,
    pub origins: Vec<String>,
    pub consent: Option<ConsentLines>,
    /// Why a changed setting or file was not taken, in English.
    pub error: Option<String>,
    /// The same as `error`, with its reason and translations.
    pub problem: Option<Diagnostic>,
}

impl From<&Assistant> for AssistantView {
    fn from(assistant: &Assistant) -> Self {
        let config = &assistant.config;
        let problem = assistant
            .load_diagnostics()
            .into_iter()
            .find(|diagnostic| diagnostic.severity == Severity::Error);
        Self {
            id: config.id.clone(),
            name: config.name.clone(),
            skills: config.skill_names(),
            documents: assistant.documents.len(),
            starters: config.starters.clone(),
            public: config.is_public,
            origins: config.origins.clone(),
            consent: ConsentLines::of(config),
            error: problem.as_ref().map(|problem| problem.message.to_string()),
            problem,
        }
    }
}

/// What anyone may know of a public assistant.
#[derive(Debug, Serialize, JsonSchema)]
pub struct PublicAssistant {
    pub id: String,
    pub name: String,
    pub starters: Vec<String>,
    pub consent: Option<ConsentLines>,
    /// The widget's page needs the sites that may frame it.
    #[serde(skip)]
    pub origins: Vec<String>,
}

/// What a user agrees to by sending a phone number, for a page to show before the first message.
#[derive(Debug, Serialize, JsonSchema)]
pub struct ConsentLines {
    pub ru: Option<String>,
    pub en: Option<String>,
}

impl ConsentLines {
    pub(crate) fn of(config: &AssistantConfig) -> Option<Self> {
        let ru = config.consent(Language::Russian);
        let en = config.consent(Language::English);
        if ru.is_none() && en.is_none() {
            None
        } else {
            Some(Self { ru, en })
        }
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct DiagnosticList {
    pub findings: Vec<Diagnostic>,
}

/// Something that an owner should correct in an assistant's settings or files.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[schemars(rename = "Finding")]
pub struct Diagnostic {
    pub file: String,
    pub line: Option<usize>,
    pub severity: Severity,
    pub code: String,
    #[serde(flatten)]
    pub message: Message,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    Error,
    Advice,
}

impl Diagnostic {
    pub fn error(file: &str, code: &str, message: Message) -> Self {
        Self {
            file: file.into(),
            line: None,
            severity: Severity::Error,
            code: code.into(),
            message,
        }
    }

    /// A piece of advice has its message's reason for a code.
    pub fn advice(file: &str, message: Message) -> Self {
        Self {
            file: file.into(),
            line: None,
            severity: Severity::Advice,
            code: message.reason.clone(),
            message,
        }
    }
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct SearchRequest {
    pub query: String,
    pub limit: Option<usize>,
    pub history: Option<Vec<EarlierMessage>>,
    pub selected_document_ids: Option<Vec<DocumentId>>,
    /// `false` searches for the query's own words alone.
    pub expand: Option<bool>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "each item of `history` must be a string or {role, content}")]
pub enum EarlierMessage {
    Text(String),
    Message {
        role: Role,
        #[serde(alias = "text")]
        content: String,
    },
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct SearchResult {
    /// How the skill has widened the query.
    pub expansion: Value,
    /// The best come first.
    pub hits: Vec<HitView>,
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "Hit")]
pub struct HitView {
    #[serde(flatten)]
    pub citation: Citation,
    pub text: String,
    /// How far it stands above the average passage, in standard deviations.
    pub score: f32,
}

impl From<Hit> for HitView {
    fn from(hit: Hit) -> Self {
        Self {
            citation: hit.passage.citation.clone(),
            text: hit.passage.text.clone(),
            score: hit.score,
        }
    }
}
