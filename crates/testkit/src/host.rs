//! A [`Host`] with no engine behind it, so that a skill's dialogues can be tested in its own crate.

use std::{collections::VecDeque, sync::Arc};

use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::Value;
use sufler_domain::{
    Call, CallOutcome, DocumentId, ExampleQuestion, Hit, Host, Judge, Library, Phase, Query, TopicId,
    sql::{Database, Dataset},
};
use sufler_search::Index;
use sufler_store::{IfMissing, Store};
use tempfile::TempDir;

/// It searches by words, has a scratch SQLite database, and has a model only if it is given the model's replies.
pub struct FakeHost {
    index: Index,
    database: Database,
    model_replies: Mutex<VecDeque<String>>,
    notes: Mutex<Vec<(&'static str, Value)>>,
    _folder: TempDir,
}

impl FakeHost {
    /// `files` are the owner's documents, each with its name and its text.
    pub async fn new(files: &[(&str, &str)], dataset: Option<Dataset>) -> Self {
        let mut topics = Vec::new();
        for (name, text) in files {
            let outline = sufler_ingest::read(name, text.as_bytes()).expect("a test's file is readable");
            topics.extend(outline.topics(&DocumentId::of("test", name), name));
        }
        let folder = tempfile::tempdir().expect("there is a temporary folder");
        let store = Store::open(folder.path(), IfMissing::Create).expect("a new database opens");
        let store = store
            .with_datasets(Vec::from_iter(dataset))
            .await
            .expect("the dataset's migrations run");
        Self {
            index: Index::from_topics(topics, &[]),
            database: store.database(),
            model_replies: Mutex::default(),
            notes: Mutex::default(),
            _folder: folder,
        }
    }

    /// The next call gets this reply. Once the replies have run out, there is no model again.
    pub fn queue_model_reply(&self, reply: &str) {
        self.model_replies.lock().push_back(reply.to_owned());
    }

    /// Gives the decisions that skills have logged since it was last asked, each with its name.
    pub fn take_notes(&self) -> Vec<(&'static str, Value)> {
        std::mem::take(&mut self.notes.lock())
    }
}

#[async_trait]
impl Host for FakeHost {
    async fn call(&self, call: Call, judge: &mut dyn Judge) -> CallOutcome {
        let Some(reply) = self.model_replies.lock().pop_front() else {
            return CallOutcome::NoModel;
        };
        judge.begin(call.passages.len());
        judge.read(&reply).await;
        match judge.decide(&reply).await {
            Ok(()) => CallOutcome::Accepted,
            Err(rejection) => CallOutcome::Rejected(rejection),
        }
    }

    fn has_model(&self, _task: &str) -> bool {
        !self.model_replies.lock().is_empty()
    }

    async fn record(&self, _call: Call) {}

    fn library(&self) -> &dyn Library {
        &self.index
    }

    async fn search(&self, query: &Query) -> Vec<Hit> {
        self.index.search(query, None)
    }

    async fn similarity_to_examples(&self, _text: &str) -> Option<Vec<f32>> {
        None
    }

    async fn embedding(&self, _text: &str, _model: &str) -> Option<Arc<[f32]>> {
        None
    }

    async fn example_questions(&self, _text: &str) -> Vec<ExampleQuestion> {
        self.index.example_questions(None)
    }

    fn database(&self) -> &Database {
        &self.database
    }

    fn draw_on(&self, _topic: &TopicId) {}

    fn say(&self, _text: &str) {}

    fn note(&self, _phase: Phase, name: &'static str, decision: Value) {
        self.notes.lock().push((name, decision));
    }
}
