//! Errors on their way out. All of them pass the redactor here: they may quote what a user sent.

use axum::{
    Extension, Json,
    extract::{OriginalUri, State},
    http::{
        HeaderValue, Method, StatusCode,
        header::{RETRY_AFTER, WWW_AUTHENTICATE, X_CONTENT_TYPE_OPTIONS},
    },
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};
use sufler_domain::{Error, ErrorCode};
use sufler_engine::{Engine, Started};

use crate::App;

#[derive(Debug, Clone)]
pub(crate) struct Failure {
    pub(crate) error: Error,
    /// The turn that failed, so that the client can regenerate it.
    pub(crate) turn: Option<Box<Started>>,
    /// Seconds.
    pub(crate) retry_after: Option<u64>,
}

pub(crate) type Answer<T = Value> = Result<Json<T>, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, turn: None, retry_after: None }
    }
}

impl Failure {
    pub(crate) fn body(&self, engine: &Engine) -> Value {
        let mut body = self.turn.as_ref().map_or(json!({}), |turn| json!(turn));
        body["error"] = json!({"code": self.error.code, "message": engine.settings().redactor.json(&self.error.message.as_str().into())});
        body
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        Extension(self).into_response()
    }
}

pub(crate) async fn render(State(engine): App, mut response: Response) -> Response {
    response.headers_mut().insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    let Some(failure) = response.extensions().get::<Failure>() else { return response };
    let status = StatusCode::from_u16(failure.error.code.http_status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
    let mut response = (status, Json(failure.body(&engine))).into_response();
    response.headers_mut().extend(failure.retry_after.map(|seconds| (RETRY_AFTER, seconds.into())));
    if status == StatusCode::UNAUTHORIZED {
        response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response
}

pub(crate) async fn no_route(OriginalUri(uri): OriginalUri) -> Failure {
    Error::not_found("route", uri.path(), "docs/api.md lists them.").into()
}

pub(crate) async fn wrong_method(method: Method, OriginalUri(uri): OriginalUri) -> Failure {
    ErrorCode::MethodNotAllowed
        .with(format!("{} doesn't take {method}. docs/api.md lists its methods.", uri.path()))
        .into()
}
