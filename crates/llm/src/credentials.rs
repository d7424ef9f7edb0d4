//! Adds the credentials that each protocol asks for to a request.

use jiff::{SignedDuration, Timestamp};
use reqwest::{
    RequestBuilder,
    header::{ACCEPT, AUTHORIZATION, CONTENT_TYPE},
};
use serde::Deserialize;
use sufler_domain::{ErrorCode, Result, message};

use crate::{Protocol, endpoint::Endpoint};

const ANTHROPIC_VERSION: &str = "2023-06-01";
/// A token is renewed this long before it expires.
const RENEWAL_MARGIN: SignedDuration = SignedDuration::from_mins(1);

/// GigaChat's access token, which is good for half an hour.
#[derive(Deserialize)]
pub(crate) struct AccessToken {
    #[serde(alias = "tok")]
    access_token: String,
    /// It is in Unix milliseconds.
    #[serde(alias = "exp")]
    expires_at: i64,
}

impl AccessToken {
    fn is_fresh(&self) -> bool {
        self.expires_at > Timestamp::now().as_millisecond() + RENEWAL_MARGIN.as_millis() as i64
    }
}

impl Endpoint {
    pub(crate) async fn authorize(&self, request: RequestBuilder, model: &str) -> Result<RequestBuilder> {
        let Some(key) = &self.connection.api_key else {
            return Ok(request);
        };
        let authorized = match &self.connection.protocol {
            Protocol::OpenAi => request.bearer_auth(key),
            Protocol::Yandex => {
                let folder = model
                    .strip_prefix("gpt://")
                    .and_then(|path| path.split('/').next())
                    .unwrap_or_default();
                request
                    .header(AUTHORIZATION, format!("Api-Key {key}"))
                    .header("openai-project", folder)
            }
            Protocol::Anthropic => request
                .header("x-api-key", key)
                .header("anthropic-version", ANTHROPIC_VERSION),
            Protocol::GigaChat { auth_url, scope } => {
                let mut cached = self.access_token.lock().await;
                let token = match cached.take() {
                    Some(token) if token.is_fresh() => token,
                    _ => self.fetch_access_token(auth_url, scope, key).await?,
                };
                let authorized = request.bearer_auth(&token.access_token);
                *cached = Some(token);
                authorized
            }
        };
        Ok(authorized)
    }

    /// Forgets the access token, and tells whether there was one.
    pub(crate) async fn discard_access_token(&self) -> bool {
        self.access_token.lock().await.take().is_some()
    }

    async fn fetch_access_token(&self, url: &str, scope: &str, key: &str) -> Result<AccessToken> {
        let request = self
            .http
            .post(url)
            .header(AUTHORIZATION, format!("Basic {key}"))
            .header("rquid", uuid::Uuid::new_v4().to_string())
            .header(ACCEPT, "application/json")
            .header(CONTENT_TYPE, "application/x-www-form-urlencoded")
            .body(format!("scope={scope}"));
        let response = request.send().await.map_err(|error| self.transport_error(error))?;
        if !response.status().is_success() {
            return Err(self.status_error(response).await.error);
        }
        response
            .json()
            .await
            .map_err(|_| ErrorCode::ProviderFailed.with(message!("provider_access_token_missing")))
    }
}
