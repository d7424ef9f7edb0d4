//! Sends chat requests to one provider, and remembers how each of its models behaves.

use std::collections::{HashMap, HashSet};

use parking_lot::Mutex;
use sufler_domain::{ErrorCode, Result, message};
use sufler_prompt::PromptDraft;
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::{
    Completion, Connection, Options, Protocol,
    endpoint::Endpoint,
    reasoning::OpeningTag,
    request::{OutgoingPrompt, RequestFormat},
};

/// One provider's chat endpoint.
pub struct Client {
    slots: Semaphore,
    pub(crate) endpoint: Endpoint,
    /// The format that each model has last accepted.
    request_formats: Mutex<HashMap<String, RequestFormat>>,
    /// The models that were seen to close reasoning that they never opened.
    models_omitting_opening_tag: Mutex<HashSet<String>>,
}

impl Client {
    pub fn new(connection: Connection) -> Result<Self> {
        let slots = Semaphore::new(connection.concurrency.unwrap_or(Semaphore::MAX_PERMITS));
        let path = if connection.protocol == Protocol::Anthropic {
            "/messages"
        } else {
            "/chat/completions"
        };
        Ok(Self {
            slots,
            endpoint: Endpoint::new(connection, path)?,
            request_formats: Mutex::default(),
            models_omitting_opening_tag: Mutex::default(),
        })
    }

    pub fn default_model(&self) -> &str {
        &self.endpoint.connection.model
    }

    pub fn connection(&self) -> &Connection {
        &self.endpoint.connection
    }

    /// Returns once the provider has started to answer.
    pub async fn complete(&self, draft: &PromptDraft, options: Options<'_>) -> Result<Completion<'_>> {
        // A queue of our own making is not the provider's silence, and must not make it count as down.
        let max_wait = options.max_silence.unwrap_or(self.endpoint.connection.timeout);
        let Ok(Ok(slot)) = tokio::time::timeout(max_wait, self.slots.acquire()).await else {
            return Err(ErrorCode::ProviderFailed.with(message!("provider_busy")));
        };
        self.endpoint
            .with_timeout(options.max_silence, self.send(draft, options, slot))
            .await
    }

    /// Sends the request, and sends it again in another format for as long as the provider objects to the format.
    async fn send<'a>(
        &'a self,
        draft: &PromptDraft,
        options: Options<'_>,
        slot: SemaphorePermit<'a>,
    ) -> Result<Completion<'a>> {
        let prompt = OutgoingPrompt::new(draft, options.hidden);
        let mut format = self.request_format(options.model);
        let response = loop {
            let body = format.body(&self.endpoint.connection.protocol, &prompt, options);
            let failure = match self.endpoint.post(&body).await {
                Ok(response) => break response,
                Err(failure) => failure,
            };
            let Some(objection) = &failure.objection else {
                return Err(failure.error);
            };
            let Some(adjusted) = format.adjusted(objection, &prompt) else {
                return Err(failure.error);
            };
            format = adjusted;
        };
        self.request_formats.lock().insert(options.model.to_owned(), format);
        Ok(Completion::new(self, options, response, prompt.masks, slot))
    }

    fn request_format(&self, model: &str) -> RequestFormat {
        let mut format = self.request_formats.lock().get(model).copied().unwrap_or_default();
        if self.endpoint.host() == "api.openai.com" {
            format.uses_max_completion_tokens = true;
        }
        format
    }

    pub(crate) fn opening_tag(&self, model: &str) -> OpeningTag {
        let is_omitted = self.models_omitting_opening_tag.lock().contains(model);
        if is_omitted {
            OpeningTag::Omitted
        } else {
            OpeningTag::Expected
        }
    }

    pub(crate) fn record_omitted_opening_tag(&self, model: &str) {
        self.models_omitting_opening_tag.lock().insert(model.to_owned());
    }
}
