use std::collections::{HashMap, HashSet};

use parking_lot::Mutex;
use sufler_domain::Result;
use sufler_prompt::PromptDraft;

use crate::{Completion, Connection, Options, endpoint::Endpoint, request::Dialect};

/// An OpenAI-compatible chat endpoint.
pub struct Client {
    pub(crate) endpoint: Endpoint,
    dialects: Mutex<HashMap<String, Dialect>>,
    /// Models that were seen to close reasoning that they never opened.
    pub(crate) silent_thinkers: Mutex<HashSet<String>>,
}

impl Client {
    pub fn new(connection: Connection) -> Result<Self> {
        let endpoint = Endpoint::new(connection, "/chat/completions")?;
        Ok(Self { endpoint, dialects: Mutex::default(), silent_thinkers: Mutex::default() })
    }

    pub fn default_model(&self) -> &str {
        &self.endpoint.connection.model
    }

    /// Returns once the provider has started to answer.
    pub async fn complete(&self, draft: &PromptDraft, options: Options<'_>) -> Result<Completion<'_>> {
        let mut dialect = self.dialects.lock().get(options.model).copied().unwrap_or_default();
        dialect.max_completion_tokens |= self.endpoint.host() == "api.openai.com";
        loop {
            match self.endpoint.post(&dialect.body(draft, options)).await {
                Ok(response) => {
                    self.dialects.lock().insert(options.model.to_owned(), dialect);
                    return Ok(Completion::new(self, options.model, response));
                }
                Err(failure) => {
                    let amend = |complaint: String| dialect.amended(&complaint, draft.schema().is_some());
                    dialect = failure.complaint.and_then(amend).ok_or(failure.error)?;
                }
            }
        }
    }
}
