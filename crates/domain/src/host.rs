//! What a skill can ask of the world during one run.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::Value;

use crate::{Call, CallOutcome, ExampleQuestion, Hit, Judge, Library, Phase, Query, TopicId, sql::Database};

/// Everything outside a skill, pinned for one run. The engine implements it, and `testkit` has a fake for tests.
#[async_trait]
pub trait Host: Send + Sync {
    /// Builds and logs the prompt, sends it if there is a model, and lets `judge` decide on the reply.
    /// For a reply in JSON, use [`ask`](#method.ask).
    async fn call(&self, call: Call, judge: &mut dyn Judge) -> CallOutcome;

    /// Tells whether a model is set up for a task, so that a prompt which is costly to prepare is worth it.
    fn has_model(&self, task: &str) -> bool;

    /// Builds and logs the prompt of a reply that code gives alone, and sends nothing.
    async fn record(&self, call: Call);

    /// Gives the assistant's files, with the chat's attachments.
    fn library(&self) -> &dyn Library;

    async fn search(&self, query: &Query) -> Vec<Hit>;

    /// Tells how close in meaning a text is to each of the skill's examples, once the vectors are ready.
    async fn similarity_to_examples(&self, text: &str) -> Option<Vec<f32>>;

    /// Gives a text's vector, if `model` is the embedding model in use and the vectors are ready.
    async fn embedding(&self, text: &str, model: &str) -> Option<Arc<[f32]>>;

    /// Gives the owner's example questions. Once the vectors are ready, the nearest to the text come first.
    async fn example_questions(&self, text: &str) -> Vec<ExampleQuestion>;

    /// Gives the way to the tables of the skill's [`Dataset`](crate::sql::Dataset).
    fn database(&self) -> &Database;

    /// Records that the run uses a topic which no search has given it, so that erasing its file finds the run.
    fn draw_on(&self, topic: &TopicId);

    /// Shows the next piece of the answer at once. Whatever the skill doesn't say is shown when it returns.
    fn say(&self, text: &str);

    /// Logs a decision for the debug report. It should hold ids, counts and short phrases, and no bulk text.
    fn note(&self, phase: Phase, name: &'static str, decision: Value);
}
