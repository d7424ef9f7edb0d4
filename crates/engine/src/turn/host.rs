//! The world as a skill sees it during one run.

use std::{collections::HashMap, sync::Arc, time::Duration};

use async_trait::async_trait;
use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::Value;
use sufler_domain::{
    Call, CallOutcome, ExampleQuestion, Hit, Host, Judge, Library, Phase, Query, RunId, Skill, TopicId, message,
    sql::Database,
};
use sufler_prompt::{Exchange, Utterance};
use sufler_store::{Run, RunSource};

use super::{Pipeline, journal::Journal};
use crate::{Settings, knowledge::Assistant, profile::ResolvedProfile};

pub(super) struct RunHost {
    pub(super) pipeline: Arc<Pipeline>,
    pub(super) assistant: Arc<Assistant>,
    pub(super) settings: Arc<Settings>,
    pub(super) profile: ResolvedProfile,
    pub(super) run: RunId,
    pub(super) now: Timestamp,
    pub(super) journal: Arc<Journal>,
    database: Database,
    /// The index of the skill at work.
    pub(super) skill_index: usize,
    /// While skills only make their claims, they leave no steps and no sources.
    pub(super) is_routing: bool,
    /// A search that can call no model is not stored as a run, so its prompts have nowhere to be logged.
    pub(super) is_stored: bool,
    pub(super) history: Vec<Exchange>,
    pub(super) earlier_messages: usize,
    pub(super) message: Option<Utterance>,
    /// A text is embedded once in a run, however many ask for it.
    embeddings: Mutex<HashMap<String, Arc<[f32]>>>,
    /// How much longer the user may be kept waiting for silent providers, while code has an answer of its own.
    wait_left: Mutex<Duration>,
}

impl RunHost {
    pub(super) fn new(
        pipeline: Arc<Pipeline>,
        assistant: Arc<Assistant>,
        profile: ResolvedProfile,
        run: &Run,
        journal: Arc<Journal>,
    ) -> Self {
        let settings = pipeline.settings.get();
        Self {
            wait_left: settings.wait_limit.into(),
            database: pipeline.store.database(),
            settings,
            pipeline,
            assistant,
            profile,
            run: run.id.clone(),
            now: run.started_at,
            journal,
            skill_index: 0,
            is_routing: false,
            is_stored: true,
            history: Vec::new(),
            earlier_messages: 0,
            message: None,
            embeddings: Mutex::default(),
        }
    }

    pub(super) fn skill(&self) -> &dyn Skill {
        &*self.assistant.config.skills[self.skill_index]
    }

    pub(super) fn wait_left(&self) -> Duration {
        *self.wait_left.lock()
    }

    pub(super) fn count_wait(&self, silence: Duration) {
        let mut wait_left = self.wait_left.lock();
        *wait_left = wait_left.saturating_sub(silence);
    }

    /// Gives a text's vector, if the index has vectors to compare it with.
    async fn embed(&self, text: &str) -> Option<Arc<[f32]>> {
        let known = self.embeddings.lock().get(text).cloned();
        if known.is_some() || !self.assistant.index.has_vectors() {
            return known;
        }
        let vectors = &self.pipeline.knowledge.vectors;
        let embed = vectors.embed_unstored(&self.profile.profile, vec![text.to_owned()]);
        let is_hurried = vectors
            .embedder()?
            .connection()
            .is_some_and(|connection| !connection.has_own_timeout);
        let embedded = if is_hurried {
            // Half of the wait is left for the model that words the answer.
            let share = self.wait_left().saturating_sub(self.settings.wait_limit / 2);
            let Ok(embedded) = tokio::time::timeout(share, embed).await else {
                self.count_wait(share);
                return None;
            };
            embedded
        } else {
            embed.await
        };
        let embedding: Arc<[f32]> = embedded?.pop()?.into();
        self.embeddings.lock().insert(text.into(), embedding.clone());
        Some(embedding)
    }
}

#[async_trait]
impl Host for RunHost {
    async fn call(&self, call: Call, judge: &mut dyn Judge) -> CallOutcome {
        self.call_models(&call, judge).await.unwrap_or_else(CallOutcome::Failed)
    }

    fn has_model(&self, task: &str) -> bool {
        self.targets(task).is_ok_and(|targets| !targets.is_empty())
    }

    async fn record(&self, call: Call) {
        self.log_unsent(&call, message!("unsent_not_needed")).await;
    }

    fn library(&self) -> &dyn Library {
        &self.assistant.index
    }

    async fn search(&self, query: &Query) -> Vec<Hit> {
        let embedding = self.embed(&query.text).await;
        let hits = self
            .pipeline
            .knowledge
            .search(&self.assistant, query, embedding.as_deref())
            .await;
        for hit in &hits {
            self.draw_on(&hit.passage.topic);
        }
        hits
    }

    async fn similarity_to_examples(&self, text: &str) -> Option<Vec<f32>> {
        let embedding = self.embed(text).await?;
        self.assistant
            .index
            .similarity_to_examples(&embedding, self.assistant.config.example_range(self.skill_index))
    }

    async fn embedding(&self, text: &str, model: &str) -> Option<Arc<[f32]>> {
        if self.pipeline.knowledge.vectors.embedder()?.id() != model {
            return None;
        }
        self.embed(text).await
    }

    async fn example_questions(&self, text: &str) -> Vec<ExampleQuestion> {
        let index = &self.assistant.index;
        if !index.has_example_questions() {
            return Vec::new();
        }
        let examples = index.example_questions(self.embed(text).await.as_deref());
        for example in &examples {
            self.draw_on(&example.passage.topic);
        }
        examples
    }

    fn database(&self) -> &Database {
        &self.database
    }

    fn draw_on(&self, topic: &TopicId) {
        if !self.is_routing
            && let Some(topic) = self.assistant.index.topic(topic)
        {
            let source = RunSource {
                document: topic.document.clone(),
                skill: self.skill().name(),
                is_quoted: false,
            };
            self.journal
                .records
                .lock()
                .sources
                .insert(topic.document.clone(), source);
        }
    }

    fn say(&self, text: &str) {
        self.journal.say(text);
    }

    fn note(&self, phase: Phase, name: &'static str, decision: Value) {
        if !self.is_routing {
            self.journal.record_note_of_skill(phase, name, decision);
        }
    }
}
