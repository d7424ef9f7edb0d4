//! A skill is a function of the message, its own previous state, the time, and what it asks of a [`Host`].

use async_trait::async_trait;
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::{
    Block, Error, ErrorCode, Hit, Host, Language, LeadChange, MessageId, Result, TopicId, message, sql::Database,
};

/// One assistant's instance of a skill. Only `name` and `reply` are required.
#[async_trait]
pub trait Skill: Send + Sync {
    fn name(&self) -> &'static str;

    async fn reply(&self, turn: &Turn, host: &dyn Host) -> Result<Reply>;

    /// Says what the skill is for, in a sentence, to a model that chooses among skills.
    fn purpose(&self) -> &'static str {
        self.name()
    }

    /// Says how strongly it wants a message. It is asked only if the assistant has several skills, and calls no model.
    async fn claim(&self, _turn: &Turn, _host: &dyn Host) -> Result<Claim> {
        Ok(Claim::Likely(0.25))
    }

    /// Says what it is still waiting to hear. That is added to the reply of a skill that interrupts it.
    fn reminder(&self, _state: &Value) -> Option<String> {
        None
    }

    /// Tells whether it has no answer of its own, so that even a provider that seems down is worth a try.
    fn needs_model(&self) -> bool {
        false
    }

    /// Gives example values of the variables that its reply's template gets, to check an owner's template at load.
    fn sample_variables(&self) -> Value {
        Value::Object(Map::new())
    }

    /// Gives texts to embed along with the assistant's files, for [`Host::similarity_to_examples`].
    fn examples(&self) -> &[String] {
        &[]
    }

    /// Does slow preparation in the background, when a process that is going to answer starts.
    async fn warm_up(&self, _database: &Database) -> Result<()> {
        Ok(())
    }

    /// Reads a message while an operator has the chat. It gives a reply only for what must not be missed, such as a lead.
    async fn overhear(&self, _turn: &Turn, _host: &dyn Host) -> Result<Option<Reply>> {
        Ok(None)
    }

    /// Says what a user agrees to by sending a phone number, if the skill takes them.
    fn consent(&self, _language: Language) -> Option<String> {
        None
    }

    fn reads_files(&self) -> bool {
        false
    }

    /// Tells whether it opens a topic with the section under this heading. `sufler check` advises adding such a section.
    fn is_summary_heading(&self, _heading: &str) -> bool {
        false
    }

    /// Gives a state less all that it holds of the owner's files. It is asked when a file that it drew on is erased.
    fn forget_files(&self, _state: Value) -> Value {
        Value::Null
    }

    /// Searches the assistant's files outside any chat, if it [reads](Self::reads_files) them.
    async fn look_up(&self, _lookup: &Lookup, _host: &dyn Host) -> Result<LookupResult> {
        Err(ErrorCode::InvalidRequest.with(message!("skill_has_no_files", skill = self.name())))
    }
}

/// How strongly a skill wants a message. The engine's router ranks the claims.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Claim {
    /// The message asks for this skill's work in so many words.
    Explicit,
    /// The message answers what this skill has just asked, or goes on with its work.
    Awaited,
    /// The message is for this skill with this likelihood, from 0 to 1.
    Likely(f32),
    /// The skill can answer anything, and takes what the others fit poorly.
    Fallback,
    None,
}

#[derive(Debug, Clone)]
pub struct Turn {
    /// The id of the user's message. It is the same when a reply is regenerated.
    pub message: MessageId,
    pub text: String,
    /// What this skill returned with the previous selected reply.
    pub state: Option<Value>,
    /// Whether that reply was this skill's own.
    pub is_current: bool,
    /// The topics of the selected files.
    pub selected: Vec<TopicId>,
    /// Whether the user has been shown what they agree to by sending a phone number.
    pub has_seen_consent: bool,
    pub now: Timestamp,
}

impl Turn {
    /// Gives the previous state, or a fresh one at the start of a chat.
    pub fn state<S: DeserializeOwned + Default>(&self) -> Result<S> {
        let Some(state) = &self.state else {
            return Ok(S::default());
        };
        S::deserialize(state)
            .map_err(|error| ErrorCode::Storage.with(message!("state_unreadable", cause = error.to_string())))
    }
}

#[derive(Debug, Clone, Default)]
pub struct Reply {
    /// The text, in Markdown. It is all that later prompts see of the reply.
    pub answer: String,
    /// These are drawn after the answer, and never sent to a model.
    pub blocks: Vec<Block>,
    /// The skill's own fields of the turn's `output`.
    pub output: Map<String, Value>,
    /// `None` keeps the previous state.
    pub state: Option<Value>,
    /// These are stored in the same transaction as the reply.
    pub leads: Vec<LeadChange>,
    /// It is set if a person is needed.
    pub handoff: Option<Handoff>,
    /// The topics whose words are in the answer. Erasing one of their files blanks it.
    pub quoted: Vec<TopicId>,
    /// Whether the message was a question that the owner might teach the assistant to answer.
    pub unanswered: bool,
    /// Why the answer breaks off, if it does.
    pub incomplete: Option<Error>,
}

impl Reply {
    pub fn text(answer: impl Into<String>) -> Self {
        Self {
            answer: answer.into(),
            ..Self::default()
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Handoff {
    /// Staff are told once, however often the chat asks.
    Ordinary,
    /// Staff are told even if they have been called already.
    Urgent,
}

/// A search outside any chat.
#[derive(Debug, Clone)]
pub struct Lookup {
    pub query: String,
    /// The user's earlier messages, oldest first.
    pub history: Vec<String>,
    pub selected: Vec<TopicId>,
    pub limit: usize,
    /// `false` searches for the query's own words alone, which shows what expansion adds.
    pub expand: bool,
}

#[derive(Debug, Clone)]
pub struct LookupResult {
    pub expansion: Value,
    pub hits: Vec<Hit>,
}
