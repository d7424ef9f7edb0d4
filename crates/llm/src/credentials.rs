//! How each protocol says who is asking.

use jiff::{SignedDuration, Timestamp};
use reqwest::{
    RequestBuilder,
    header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE},
};
use serde::Deserialize;
use sufler_domain::Result;

use crate::{Protocol, endpoint::Endpoint};

const ANTHROPIC_VERSION: &str = "2023-06-01";
/// A token is renewed this long before it expires.
const EARLY: SignedDuration = SignedDuration::from_mins(1);

/// GigaChat's, good for half an hour.
#[derive(Deserialize)]
pub(crate) struct Token {
    #[serde(alias = "tok")]
    access_token: String,
    /// Unix milliseconds.
    #[serde(alias = "exp")]
    expires_at: i64,
}

impl Endpoint {
    pub(crate) async fn signed(&self, request: RequestBuilder, model: &str) -> Result<RequestBuilder> {
        let Some(key) = &self.connection.api_key else { return Ok(request) };
        Ok(match &self.connection.protocol {
            Protocol::OpenAi => request.bearer_auth(key),
            Protocol::Yandex => {
                let folder = model.strip_prefix("gpt://").and_then(|path| path.split('/').next()).unwrap_or_default();
                request.header(AUTHORIZATION, format!("Api-Key {key}")).header("openai-project", folder)
            }
            Protocol::Anthropic => request.header("x-api-key", key).header("anthropic-version", ANTHROPIC_VERSION),
            Protocol::GigaChat { auth_url, scope } => {
                let mut held = self.token.lock().await;
                let soon = Timestamp::now().as_millisecond() + EARLY.as_millis() as i64;
                let token = match held.take().filter(|token| token.expires_at > soon) {
                    Some(token) => token,
                    None => self.new_token(auth_url, scope, key).await?,
                };
                request.bearer_auth(&held.insert(token).access_token)
            }
        })
    }

    async fn new_token(&self, url: &str, scope: &str, key: &str) -> Result<Token> {
        let request = self
            .http
            .post(url)
            .header(AUTHORIZATION, format!("Basic {key}"))
            .header("rquid", uuid::Uuid::new_v4().to_string())
            .header(ACCEPT, "application/json")
            .header(CONTENT_TYPE, "application/x-www-form-urlencoded")
            .body(format!("scope={scope}"));
        let response = request.send().await.map_err(|error| self.transport(error))?;
        if !response.status().is_success() {
            return Err(self.refusal(response).await.error);
        }
        response.json().await.map_err(|_| self.fault("it gave no access token"))
    }
}
