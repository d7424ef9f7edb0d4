//! Extractors whose refusals are our errors, with a cause and a cure.

use axum::{
    body::Bytes,
    extract::{FromRequest, FromRequestParts, Path, Query, Request},
    http::{StatusCode, request::Parts},
};
use serde::de::DeserializeOwned;
use sufler_domain::ErrorCode;

use crate::{MOST_BODY_BYTES, failure::Failure};

/// JSON, whatever the content type says. No body is an empty object.
pub(crate) struct Body<T>(pub(crate) T);
/// The path's `{id}`.
pub(crate) struct Id<T>(pub(crate) T);
/// The query string.
pub(crate) struct Params<T>(pub(crate) T);

fn invalid(message: String) -> Failure {
    ErrorCode::InvalidRequest.with(message).into()
}

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for Body<T> {
    type Rejection = Failure;

    async fn from_request(request: Request, state: &S) -> Result<Self, Failure> {
        let bytes = Bytes::from_request(request, state).await.map_err(|rejection| match rejection.status() {
            StatusCode::PAYLOAD_TOO_LARGE => {
                ErrorCode::BodyTooLarge.with(format!("The body is over {MOST_BODY_BYTES} bytes. Send less.")).into()
            }
            _ => invalid("The body broke off. Send it again.".into()),
        })?;
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii();
        serde_json::from_slice(if bytes.is_empty() { b"{}" } else { bytes }).map(Self).map_err(|error| {
            match error.is_data() {
                true => invalid(format!("The body doesn't fit this route: {error}. docs/api.md lists its fields.")),
                false => invalid(format!("The body is not JSON: {error}. Send one JSON object, in UTF-8.")),
            }
        })
    }
}

impl<S: Send + Sync, T: From<String>> FromRequestParts<S> for Id<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Failure> {
        let path = Path::<String>::from_request_parts(parts, state).await;
        path.map(|Path(id)| Self(id.into()))
            .map_err(|_| invalid("The id in the path is not UTF-8. Copy it again.".into()))
    }
}

impl<S: Send + Sync, T: DeserializeOwned> FromRequestParts<S> for Params<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _state: &S) -> Result<Self, Failure> {
        let query = Query::try_from_uri(&parts.uri);
        query
            .map(|Query(params)| Self(params))
            .map_err(|rejection| invalid(format!("{}. Correct the URL.", rejection.body_text())))
    }
}
