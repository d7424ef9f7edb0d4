//! Posts to one provider's address, with time-outs, retries, and errors that never hold the key.

use std::time::Duration;

use jiff::Timestamp;
use reqwest::{Certificate, Response, Url, header::HeaderValue};
use serde_json::Value;
use sufler_domain::{Error, ErrorCode, Result, message};
use sufler_prompt::{Redactor, clip};

use crate::{
    Connection, credentials::AccessToken, error_response, http::build_client, http_builder, retry, root_cause,
};

const MAX_QUOTE_CHARS: usize = 300;

pub(crate) struct Endpoint {
    pub(crate) connection: Connection,
    url: Url,
    pub(crate) http: reqwest::Client,
    pub(crate) access_token: tokio::sync::Mutex<Option<AccessToken>>,
    redactor: Redactor,
}

pub(crate) struct RequestError {
    pub(crate) error: Error,
    /// The provider's own words in lower case, if it rejected the request's format.
    pub(crate) objection: Option<Box<str>>,
}

impl From<Error> for RequestError {
    fn from(error: Error) -> Self {
        Self { error, objection: None }
    }
}

impl Endpoint {
    pub(crate) fn new(connection: Connection, path: &str) -> Result<Self> {
        let url = endpoint_url(&connection, path)?;

        let mut redactor = Redactor::default();
        if let Some(key) = &connection.api_key {
            if HeaderValue::from_str(key).is_err() {
                let key_setting = &connection.names.api_key;
                return Err(ErrorCode::InvalidSettings.with(message!("provider_key_malformed", key_setting)));
            }
            redactor.add_secret(key);
        }

        let mut builder = http_builder(url.as_str(), connection.timeout);
        if let Some(pem) = &connection.authorities {
            let certificates = Certificate::from_pem_bundle(pem).unwrap_or_default();
            if certificates.is_empty() {
                return Err(ErrorCode::InvalidSettings.with(message!("provider_ca_file_without_certificate")));
            }
            builder = builder.tls_certs_merge(certificates);
        }
        let http = build_client(builder)?;
        Ok(Self {
            connection,
            url,
            http,
            access_token: tokio::sync::Mutex::new(None),
            redactor,
        })
    }

    pub(crate) fn host(&self) -> &str {
        self.url.host_str().unwrap_or_default()
    }

    /// Retries what may pass: a failed connection, a rate limit, a server's error. A time-out has cost enough already.
    pub(crate) async fn post(&self, body: &Value) -> Result<Response, RequestError> {
        let model = body["model"].as_str().unwrap_or_default();
        let mut retries_made = 0;
        let mut may_renew_token = true;
        loop {
            let request = self.http.post(self.url.clone()).json(body);
            let request = self.authorize(request, model).await?;
            let mut delay = retry::backoff(retries_made);
            let (failure, is_transient) = match request.send().await {
                Ok(response) => {
                    let status = response.status();
                    if status.is_success() {
                        return Ok(response);
                    }
                    // An access token may be revoked before its time.
                    if status == 401 && may_renew_token && self.discard_access_token().await {
                        may_renew_token = false;
                        continue;
                    }
                    if let Some(requested) = retry::requested_delay(response.headers(), Timestamp::now()) {
                        delay = requested;
                    }
                    let failure = self.status_error(response).await;
                    let is_transient = retry::is_transient(status) && failure.error.code != ErrorCode::ContextOverflow;
                    (failure, is_transient)
                }
                Err(error) => {
                    let is_transient = !error.is_timeout();
                    (RequestError::from(self.transport_error(error)), is_transient)
                }
            };
            let may_retry = is_transient && retries_made < self.connection.retries && delay <= retry::MAX_DELAY;
            if !may_retry {
                return Err(failure);
            }
            tokio::time::sleep(delay).await;
            retries_made += 1;
        }
    }

    /// Gives up on `work` after a silence of that length, if one is given.
    pub(crate) async fn with_timeout<T>(
        &self,
        max_silence: Option<Duration>,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let Some(max_silence) = max_silence else {
            return work.await;
        };
        match tokio::time::timeout(max_silence, work).await {
            Ok(outcome) => outcome,
            Err(_) => Err(timeout_error(&self.url, max_silence)),
        }
    }

    /// Explains a request that got no response, or a response that stopped.
    pub(crate) fn transport_error(&self, error: reqwest::Error) -> Error {
        let url = error.url().unwrap_or(&self.url);
        if error.is_timeout() && !error.is_connect() {
            return timeout_error(url, self.connection.timeout);
        }
        let origin = url.origin().ascii_serialization();
        let cause = self.quote(&root_cause(&error.without_url()));
        if cause.contains("certificate") {
            return ErrorCode::ProviderUnreachable.with(message!("provider_certificate_untrusted", origin, cause));
        }
        let url_setting = &self.connection.names.url;
        ErrorCode::ProviderUnreachable.with(message!("provider_unreachable", origin, cause, url_setting))
    }

    /// Explains a response whose status is not a success.
    pub(crate) async fn status_error(&self, response: Response) -> RequestError {
        let status = response.status();
        let text = error_response::read_text(response).await;
        let lowercase_text = text.to_lowercase();
        let error = error_response::to_error(status, &lowercase_text, &self.quote(&text), &self.connection.names);
        let is_format_rejected = matches!(status.as_u16(), 400 | 422);
        let objection = if is_format_rejected {
            Some(lowercase_text.into_boxed_str())
        } else {
            None
        };
        RequestError { error, objection }
    }

    /// Fits a provider's or a library's words into a message of ours: it hides the key in them, and cuts them short.
    pub(crate) fn quote(&self, text: &str) -> String {
        let redacted = self.redactor.text(text);
        clip(redacted.trim().trim_end_matches('.'), MAX_QUOTE_CHARS)
    }
}

/// Adds `path` to the connection's URL, unless the owner has written it there already.
fn endpoint_url(connection: &Connection, path: &str) -> Result<Url> {
    let parsed = Url::parse(connection.url.trim()).ok();
    let Some(mut url) = parsed.filter(|url| matches!(url.scheme(), "http" | "https")) else {
        let url_setting = &connection.names.url;
        return Err(ErrorCode::InvalidSettings.with(message!("provider_url_not_http", url_setting)));
    };
    let base_path = url.path().trim_end_matches('/').trim_end_matches(path).to_owned();
    url.set_path(&format!("{base_path}{path}"));
    Ok(url)
}

fn timeout_error(url: &Url, silence: Duration) -> Error {
    let origin = url.origin().ascii_serialization();
    // As a number it would be widened to `f64`, and 0.05 would be shown as 0.05000000074505806.
    let seconds = silence.as_secs_f32().to_string();
    ErrorCode::ProviderTimeout.with(message!("provider_silent", origin, seconds))
}
