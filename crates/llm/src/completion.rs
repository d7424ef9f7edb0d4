//! Reads a reply as it streams.

use std::{collections::VecDeque, ops::ControlFlow, time::Duration};

use reqwest::{Response, header::CONTENT_TYPE};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sufler_domain::{ErrorCode, Result, message};
use sufler_prompt::Masks;
use tokio::sync::SemaphorePermit;

use crate::{Client, Options, Protocol, error_response, reasoning::ReasoningFilter, sse::EventSplitter};

/// This is far above any real reply with its framing. It stops a provider that never ends.
const MAX_REPLY_BYTES: usize = 32 << 20;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Piece {
    Text(String),
    /// All the text so far turned out to be reasoning.
    Restart,
}

/// The tokens that one call has taken.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TokenCount {
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
}

pub struct Completion<'a> {
    client: &'a Client,
    model: String,
    max_silence: Option<Duration>,
    response: Response,
    body: Body,
    received_bytes: usize,
    filter: ReasoningFilter,
    masks: Masks,
    _slot: SemaphorePermit<'a>,
    /// The pieces that have passed the filter, with their placeholders still in them.
    ready: VecDeque<Piece>,
    finish_reason: Option<String>,
    usage: Option<TokenCount>,
    /// It is set when nothing more will be read.
    outcome: Option<Result<()>>,
}

/// Some servers ignore `stream`, and some report an error as plain JSON with status 200.
enum Body {
    Stream(EventSplitter),
    Whole(Vec<u8>),
}

impl Body {
    fn of(response: &Response) -> Self {
        let content_type = response
            .headers()
            .get(CONTENT_TYPE)
            .and_then(|value| value.to_str().ok());
        let is_json = content_type.is_some_and(|value| value.starts_with("application/json"));
        if is_json {
            Self::Whole(Vec::new())
        } else {
            Self::Stream(EventSplitter::default())
        }
    }

    /// Gives the payloads that this chunk completes.
    fn push(&mut self, chunk: &[u8]) -> Vec<String> {
        match self {
            Self::Stream(events) => events.push(chunk),
            Self::Whole(bytes) => {
                bytes.extend_from_slice(chunk);
                Vec::new()
            }
        }
    }

    /// Gives the payloads that the end of the body completes.
    fn finish(&mut self) -> Vec<String> {
        match self {
            Self::Stream(events) => events.push(b"\n"),
            Self::Whole(bytes) => vec![String::from_utf8_lossy(bytes).into_owned()],
        }
    }
}

impl<'a> Completion<'a> {
    pub(crate) fn new(
        client: &'a Client,
        options: Options<'_>,
        response: Response,
        masks: Masks,
        slot: SemaphorePermit<'a>,
    ) -> Self {
        let body = Body::of(&response);
        Self {
            client,
            model: options.model.to_owned(),
            max_silence: options.max_silence,
            response,
            body,
            received_bytes: 0,
            filter: ReasoningFilter::new(client.opening_tag(options.model)),
            masks,
            _slot: slot,
            ready: VecDeque::new(),
            finish_reason: None,
            usage: None,
            outcome: None,
        }
    }

    /// Gives the next piece. It gives `None` after a complete reply, and an error if the reply broke off.
    pub async fn next(&mut self) -> Result<Option<Piece>> {
        loop {
            if let Some(piece) = self.next_ready_piece() {
                return Ok(Some(piece));
            }
            if let Some(outcome) = &self.outcome {
                let held_text = self.masks.rest();
                if !held_text.is_empty() {
                    return Ok(Some(Piece::Text(held_text)));
                }
                outcome.clone()?;
                return Ok(None);
            }
            match self.read_chunk().await {
                Ok(ControlFlow::Continue(())) => {}
                Ok(ControlFlow::Break(())) => self.finish(self.check_finish_reason()),
                // Only the usage can follow a finish reason.
                Err(_) if self.finish_reason.is_some() => self.finish(self.check_finish_reason()),
                Err(error) => self.finish(Err(error)),
            }
        }
    }

    pub fn usage(&self) -> Option<TokenCount> {
        self.usage
    }

    fn next_ready_piece(&mut self) -> Option<Piece> {
        while let Some(piece) = self.ready.pop_front() {
            let Piece::Text(text) = piece else {
                // What the masks hold back was reasoning too, so it is thrown away.
                self.masks.rest();
                return Some(Piece::Restart);
            };
            let restored = self.masks.restore(&text);
            if !restored.is_empty() {
                return Some(Piece::Text(restored));
            }
        }
        None
    }

    /// Reads one chunk of the response, and tells whether more may come.
    async fn read_chunk(&mut self) -> Result<ControlFlow<()>> {
        let endpoint = &self.client.endpoint;
        let read = async {
            self.response
                .chunk()
                .await
                .map_err(|error| endpoint.transport_error(error))
        };
        let chunk = endpoint.with_timeout(self.max_silence, read).await?;
        let payloads = match &chunk {
            Some(bytes) => {
                self.received_bytes += bytes.len();
                if self.received_bytes > MAX_REPLY_BYTES {
                    return Err(ErrorCode::ProviderFailed.with(message!("provider_reply_endless")));
                }
                self.body.push(bytes)
            }
            None => self.body.finish(),
        };
        for payload in payloads {
            if payload == "[DONE]" {
                return Ok(ControlFlow::Break(()));
            }
            self.read_event(&payload)?;
        }
        if chunk.is_some() {
            Ok(ControlFlow::Continue(()))
        } else {
            Ok(ControlFlow::Break(()))
        }
    }

    /// Reasoning that comes in a field of its own is never read.
    fn read_event(&mut self, payload: &str) -> Result<()> {
        let Ok(event) = serde_json::from_str::<Value>(payload) else {
            return Err(ErrorCode::ProviderFailed.with(message!("provider_reply_malformed")));
        };
        if let Some(text) = error_response::error_field(&event) {
            let cause = self.client.endpoint.quote(&text);
            return Err(ErrorCode::ProviderFailed.with(message!("provider_reported_error", cause)));
        }
        match self.client.endpoint.connection.protocol {
            Protocol::Anthropic => self.read_anthropic_event(&event),
            _ => self.read_open_ai_event(&event),
        }
        Ok(())
    }

    fn read_anthropic_event(&mut self, event: &Value) {
        // The first event counts the prompt, and the last one counts the reply.
        let count = |name: &str| {
            event["message"]["usage"][name]
                .as_u64()
                .or(event["usage"][name].as_u64())
        };
        let prompt_tokens = count("input_tokens").or(self.usage.map(|usage| usage.prompt_tokens));
        let completion_tokens = count("output_tokens").or(self.usage.map(|usage| usage.completion_tokens));
        if let Some(prompt_tokens) = prompt_tokens {
            self.usage = Some(TokenCount {
                prompt_tokens,
                completion_tokens: completion_tokens.unwrap_or(0),
            });
        }
        if let Some(text) = event["delta"]["text"].as_str() {
            self.ready.extend(self.filter.push(text));
        }
        if let Some(reason) = event["delta"]["stop_reason"].as_str() {
            self.finish_reason = Some(reason.to_owned());
        }
    }

    fn read_open_ai_event(&mut self, event: &Value) {
        if let Some(prompt_tokens) = event["usage"]["prompt_tokens"].as_u64()
            && let Some(completion_tokens) = event["usage"]["completion_tokens"].as_u64()
        {
            self.usage = Some(TokenCount {
                prompt_tokens,
                completion_tokens,
            });
        }
        let choice = &event["choices"][0];
        if let Some(text) = choice["delta"]["content"]
            .as_str()
            .or(choice["message"]["content"].as_str())
        {
            self.ready.extend(self.filter.push(text));
        }
        if let Some(reason) = choice["finish_reason"].as_str()
            && !reason.is_empty()
        {
            self.finish_reason = Some(reason.to_owned());
        }
    }

    /// Fails unless the provider has said that the reply is complete.
    fn check_finish_reason(&self) -> Result<()> {
        let message = match self.finish_reason.as_deref() {
            None => message!("provider_reply_broke_off"),
            Some("length" | "max_tokens" | "model_context_window_exceeded") => message!("provider_reply_out_of_tokens"),
            Some("content_filter" | "blacklist" | "refusal") => message!("provider_reply_filtered"),
            Some("error" | "insufficient_system_resource" | "schema_enforcement_failed") => {
                message!("provider_failed_during_reply")
            }
            Some(_) => return Ok(()),
        };
        Err(ErrorCode::ProviderFailed.with(message))
    }

    fn finish(&mut self, outcome: Result<()>) {
        if self.filter.saw_unopened_closing_tag() {
            self.client.record_omitted_opening_tag(&self.model);
        }
        let last_piece = if outcome.is_ok() {
            self.filter.finish()
        } else {
            self.filter.finish_broken_off()
        };
        if let Some(piece) = last_piece {
            self.ready.push_back(piece);
        }
        self.outcome = Some(outcome);
    }
}
