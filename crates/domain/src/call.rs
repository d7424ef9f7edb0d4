//! A skill describes a model call with a [`Call`], and reads the reply with a [`Judge`].

use std::sync::Arc;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Error, Passage};

/// The built-in Liquid templates of one task.
#[derive(Debug)]
pub struct Prompt {
    pub task: &'static str,
    pub purpose: Purpose,
    /// The instructions. A profile may replace those of a [`Purpose::Reply`].
    pub system: &'static str,
    /// This wraps the user's `message` and any `passages`. It sets the reply's format, so no profile can lose that.
    pub request: &'static str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    /// The call words the reply. It gets the profile's template, its policies and the whole history.
    Reply,
    /// The call prepares the reply. It gets the last few exchanges.
    Helper,
}

#[derive(Debug, Clone)]
pub struct Call {
    pub prompt: &'static Prompt,
    /// An object, whose keys become template variables.
    pub variables: Value,
    /// The best come first, because trimming drops them from the end.
    pub passages: Vec<Arc<Passage>>,
    /// The JSON schema of the reply, if it is to be JSON.
    pub schema: Option<Value>,
}

impl Call {
    pub fn new(prompt: &'static Prompt, variables: Value) -> Self {
        Self {
            prompt,
            variables,
            passages: Vec::new(),
            schema: None,
        }
    }
}

/// Why a proposal was refused, worded so that the model can repair it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rejection(pub String);

impl Rejection {
    pub fn new(reason: impl Into<String>) -> Self {
        Self(reason.into())
    }
}

/// Reads a model's reply as it arrives, and decides on it. It never sees reasoning that was marked as such.
#[async_trait]
pub trait Judge: Send {
    /// A reply starts, or starts over. Only the first `passages` of the call's passages survived trimming.
    fn begin(&mut self, _passages: usize) {}

    /// Takes the next piece of the reply. What the judge passes to [`Host::say`](crate::Host::say) is shown at once.
    async fn read(&mut self, _piece: &str) {}

    /// Accepts or rejects the whole reply. A rejection earns one repair, unless part of the reply has been shown.
    async fn decide(&mut self, reply: &str) -> Result<(), Rejection>;
}

#[derive(Debug, Clone, PartialEq)]
pub enum CallOutcome {
    Accepted,
    Rejected(Rejection),
    /// The reply broke off after some text, so the judge did not decide.
    Incomplete(Error),
    Failed(Error),
    NoModel,
}
