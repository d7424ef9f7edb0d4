//! Reads the errors that providers send, and finds the cure for each.

use reqwest::{Response, StatusCode};
use serde_json::Value;
use sufler_domain::{Error, ErrorCode, message};

use crate::SettingNames;

const MAX_BODY_BYTES: usize = 16 << 10;
/// Providers give an overflow no status of its own, so it is told by their words.
const OVERFLOW_PHRASES: [&str; 6] = [
    "context length",
    "context size",
    "context window",
    "maximum context",
    "prompt is too long",
    "tokens limit exceeded",
];

/// Gives the message in a response's body, or the body itself if it has no known shape.
pub(crate) async fn read_text(mut response: Response) -> String {
    let mut body = Vec::new();
    while body.len() < MAX_BODY_BYTES
        && let Ok(Some(chunk)) = response.chunk().await
    {
        body.extend_from_slice(&chunk);
    }
    if let Ok(json) = serde_json::from_slice::<Value>(&body) {
        if let Some(text) = error_field(&json) {
            return text;
        }
        if let Some(text) = json["message"].as_str() {
            return text.to_owned();
        }
    }
    String::from_utf8_lossy(&body).into_owned()
}

/// Gives the message of `{"error": {"message": …}}` or `{"error": …}`.
pub(crate) fn error_field(body: &Value) -> Option<String> {
    let error = &body["error"];
    if error.is_null() {
        return None;
    }
    match error["message"].as_str().or(error.as_str()) {
        Some(text) => Some(text.to_owned()),
        None => Some(error.to_string()),
    }
}

/// Chooses the error by the status and by all that the provider said. The error quotes only `cause`.
pub(crate) fn to_error(status_code: StatusCode, lowercase_text: &str, cause: &str, names: &SettingNames) -> Error {
    let status = status_code.to_string();
    if OVERFLOW_PHRASES.iter().any(|phrase| lowercase_text.contains(phrase)) {
        return ErrorCode::ContextOverflow.with(message!("provider_context_overflow", status, cause));
    }
    let SettingNames {
        url: url_setting,
        model: model_setting,
        api_key: key_setting,
    } = names;
    match status_code.as_u16() {
        401 | 403 => ErrorCode::ProviderRefused.with(message!("provider_key_refused", status, cause, key_setting)),
        402 => ErrorCode::ProviderRefused.with(message!("provider_payment_required", status, cause)),
        404 | 405 => {
            let message = message!("provider_model_not_found", status, cause, model_setting, url_setting);
            ErrorCode::ProviderRefused.with(message)
        }
        429 => ErrorCode::ProviderFailed.with(message!("provider_rate_limited", status, cause)),
        400..500 => ErrorCode::ProviderRefused.with(message!("provider_request_refused", status, cause)),
        _ => ErrorCode::ProviderFailed.with(message!("provider_server_error", status, cause)),
    }
}
