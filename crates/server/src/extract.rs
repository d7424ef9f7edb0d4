//! Extractors whose refusals are our errors, with a cause and a cure.

use std::{io::Write, sync::Arc};

use axum::{
    body::Bytes,
    extract::{FromRequest, FromRequestParts, Multipart, Path, Query, Request, multipart::MultipartError},
    http::{StatusCode, request::Parts},
};
use serde::de::DeserializeOwned;
use sufler_domain::{ErrorCode, Message, message};
use sufler_engine::{Caller, Services};
use tokio::time::timeout;

use crate::{Server, connections::CLIENT_TIMEOUT, failure::Failure};

/// The services, and the caller whom the gate has identified.
pub(crate) struct Api {
    pub(crate) services: Arc<Services>,
    pub(crate) caller: Caller,
}

/// A body in JSON, whatever the content type says. No body counts as an empty object.
pub(crate) struct Body<T>(pub(crate) T);

/// The path's first parameter.
pub(crate) struct Id<T>(pub(crate) T);

/// The path's last parameter.
pub(crate) struct LastId<T>(pub(crate) T);

/// The query string.
pub(crate) struct Params<T>(pub(crate) T);

/// A multipart body with a `file`.
pub(crate) struct Upload(Multipart);

fn invalid(message: Message) -> Failure {
    ErrorCode::InvalidRequest.with(message).into()
}

pub(crate) fn too_large() -> Failure {
    ErrorCode::BodyTooLarge.with(message!("body_too_large")).into()
}

async fn in_time<T>(read: impl Future<Output = T>) -> Result<T, Failure> {
    timeout(CLIENT_TIMEOUT, read)
        .await
        .map_err(|_| invalid(message!("body_stalled", seconds = CLIENT_TIMEOUT.as_secs())))
}

impl FromRequestParts<Arc<Server>> for Api {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, server: &Arc<Server>) -> Result<Self, Failure> {
        let caller = parts.extensions.get().cloned().unwrap_or(Caller::Anonymous);
        Ok(Self {
            services: server.services.clone(),
            caller,
        })
    }
}

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for Body<T> {
    type Rejection = Failure;

    async fn from_request(request: Request, state: &S) -> Result<Self, Failure> {
        let bytes = match in_time(Bytes::from_request(request, state)).await? {
            Ok(bytes) => bytes,
            Err(rejection) if rejection.status() == StatusCode::PAYLOAD_TOO_LARGE => return Err(too_large()),
            Err(_) => return Err(invalid(message!("body_broke_off"))),
        };
        // Windows PowerShell starts a file with a byte order mark, which a JSON parser may ignore.
        let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii();
        match serde_json::from_slice(if json.is_empty() { b"{}" } else { json }) {
            Ok(body) => Ok(Self(body)),
            Err(error) if error.is_data() => Err(invalid(message!("body_does_not_fit", cause = error.to_string()))),
            Err(error) => Err(invalid(message!("body_not_json", cause = error.to_string()))),
        }
    }
}

impl<S: Send + Sync, T: From<String>> FromRequestParts<S> for Id<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Failure> {
        let (_, first) = path_parameters(parts).await?.into_iter().next().unwrap_or_default();
        Ok(Self(first.into()))
    }
}

impl<S: Send + Sync, T: From<String>> FromRequestParts<S> for LastId<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Failure> {
        let (_, last) = path_parameters(parts).await?.pop().unwrap_or_default();
        Ok(Self(last.into()))
    }
}

/// Gives each parameter's name and value.
pub(crate) async fn path_parameters(parts: &mut Parts) -> Result<Vec<(String, String)>, Failure> {
    match Path::from_request_parts(parts, &()).await {
        Ok(Path(parameters)) => Ok(parameters),
        Err(_) => Err(invalid(message!("path_not_utf8"))),
    }
}

impl<S: Send + Sync, T: DeserializeOwned> FromRequestParts<S> for Params<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Failure> {
        match Query::try_from_uri(&parts.uri) {
            Ok(Query(params)) => Ok(Self(params)),
            Err(rejection) => Err(invalid(message!("query_malformed", cause = rejection.body_text()))),
        }
    }
}

impl<S: Send + Sync> FromRequest<S> for Upload {
    type Rejection = Failure;

    async fn from_request(request: Request, state: &S) -> Result<Self, Failure> {
        match Multipart::from_request(request, state).await {
            Ok(multipart) => Ok(Self(multipart)),
            Err(_) => Err(invalid(message!("upload_expected"))),
        }
    }
}

impl Upload {
    /// Writes the file out as it comes, and returns its name.
    pub(crate) async fn receive(mut self, output: &mut (impl Write + Send)) -> Result<String, Failure> {
        let refusal = |error: MultipartError| match error.status() {
            StatusCode::PAYLOAD_TOO_LARGE => too_large(),
            _ => invalid(message!("upload_malformed")),
        };
        while let Some(mut field) = in_time(self.0.next_field()).await?.map_err(refusal)? {
            let Some(name) = field.file_name().filter(|_| field.name() == Some("file")) else {
                continue;
            };
            // This is how browsers escape a quotation mark.
            let name = name.replace("%22", "\"");
            while let Some(chunk) = in_time(field.chunk()).await?.map_err(refusal)? {
                if let Err(error) = output.write_all(&chunk) {
                    return Err(ErrorCode::Storage
                        .with(message!("upload_not_kept", cause = error.to_string()))
                        .into());
                }
            }
            return Ok(name);
        }
        Err(invalid(message!("upload_has_no_file")))
    }
}
