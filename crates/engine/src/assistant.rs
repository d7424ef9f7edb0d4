//! An assistant as its owner has set it up. A [spec](AssistantSpec) is checked and built into a config, and `knowledge`
//! then adds the indexed files.

mod spec;

use std::{ops::Range, sync::Arc};

use jiff::{Timestamp, tz::TimeZone};
use serde_json::{Map, Value, json};
pub use spec::{AssistantSpec, SpecContext};
use sufler_domain::{Digest, DocumentId, Language, Result, Skill};
use sufler_prompt::check_template;

use crate::{Profile, api::Diagnostic};

#[derive(Clone, Default)]
pub struct AssistantConfig {
    pub id: String,
    pub name: String,
    /// It is never empty. Of two skills that claim a message equally, the earlier takes it.
    pub skills: Vec<Arc<dyn Skill>>,
    pub profile: Profile,
    pub starters: Vec<String>,
    pub is_public: bool,
    /// The sites that may show its widget.
    pub origins: Vec<String>,
    pub telegram: Option<TelegramBot>,
    pub webhook: Option<Webhook>,
    /// The files of its knowledge folder. A file that hasn't changed must be the same `Arc` as in the config before.
    pub folder_files: Vec<Arc<FolderFile>>,
    /// What was amiss in reading its folder, or why the latest edit of its settings was not taken.
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, PartialEq, Eq)]
pub struct TelegramBot {
    pub api: String,
    pub token: String,
    /// The chat to which leads and handoffs are reported.
    pub owner_chat: Option<i64>,
    /// The Telegram users whom it answers, besides the owner, if its assistant is not public.
    pub allowed_users: Vec<i64>,
}

#[derive(Clone)]
pub struct Webhook {
    pub url: String,
    pub secret: String,
}

/// A file of a knowledge folder, before it is parsed.
pub struct FolderFile {
    /// Its path under the folder.
    pub name: String,
    pub digest: Digest,
    /// Gives its bytes, and may block.
    pub read: Box<dyn Fn() -> Result<Vec<u8>> + Send + Sync>,
    pub size: usize,
}

impl FolderFile {
    /// Reads the file once, to learn its digest. If that fails, the knowledge service meets the same error and shows it.
    pub fn new(name: &str, read: impl Fn() -> Result<Vec<u8>> + Send + Sync + 'static) -> Self {
        let bytes = read().unwrap_or_default();
        Self {
            name: name.into(),
            digest: Digest::of(&bytes),
            size: bytes.len(),
            read: Box::new(read),
        }
    }

    pub fn in_memory(name: &str, text: &str) -> Self {
        let bytes = text.as_bytes().to_vec();
        Self::new(name, move || Ok(bytes.clone()))
    }
}

impl AssistantConfig {
    pub fn new(id: &str, skill: impl Skill + 'static) -> Self {
        Self {
            id: id.into(),
            name: id.into(),
            skills: vec![Arc::new(skill)],
            ..Self::default()
        }
    }

    pub fn skill_names(&self) -> Vec<&'static str> {
        self.skills.iter().map(|skill| skill.name()).collect()
    }

    pub fn reads_files(&self) -> bool {
        self.skills.iter().any(|skill| skill.reads_files())
    }

    /// Says what a user agrees to by sending a phone number, if the assistant takes them.
    pub fn consent(&self, language: Language) -> Option<String> {
        let text = self.skills.iter().find_map(|skill| skill.consent(language))?;
        if text.is_empty() { None } else { Some(text) }
    }

    pub(crate) fn folder_file(&self, name: &str) -> Option<&Arc<FolderFile>> {
        self.folder_files.iter().find(|file| file.name == name)
    }

    pub(crate) fn document_id(&self, name: &str) -> DocumentId {
        DocumentId::of(&self.id, name)
    }

    /// Checks that a template renders with the variables that each skill's replies get.
    pub(crate) fn check_template(&self, file: &str, source: &str) -> Result<()> {
        for skill in &self.skills {
            let mut sample = self.template_variables(Timestamp::UNIX_EPOCH, skill.sample_variables());
            sample.insert("message".into(), "…".into());
            sample.insert(
                "passages".into(),
                json!([{"document": "…", "title": "…", "heading": "…", "text": "…"}]),
            );
            check_template(file, source, &Value::Object(sample))?;
        }
        Ok(())
    }

    /// Adds to a call's own variables those that every template gets.
    pub(crate) fn template_variables(&self, now: Timestamp, own: Value) -> Map<String, Value> {
        let mut variables = Map::new();
        variables.insert("assistant".into(), self.name.as_str().into());
        variables.insert(
            "date".into(),
            TimeZone::system().to_datetime(now).date().to_string().into(),
        );
        if let Value::Object(own) = own {
            variables.extend(own);
        }
        variables
    }

    pub(crate) fn skill_examples(&self) -> Vec<String> {
        self.skills.iter().flat_map(|skill| skill.examples()).cloned().collect()
    }

    /// Tells where one skill's examples stand among [those of all](Self::skill_examples).
    pub(crate) fn example_range(&self, skill: usize) -> Range<usize> {
        let first: usize = self.skills[..skill].iter().map(|skill| skill.examples().len()).sum();
        first..first + self.skills[skill].examples().len()
    }
}
