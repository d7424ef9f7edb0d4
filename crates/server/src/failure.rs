//! Errors on their way out. All of them pass the redactor here, since they may quote what a user sent.

use std::sync::Arc;

use axum::{
    Extension, Json,
    extract::{OriginalUri, State},
    http::{
        HeaderValue, Method, StatusCode,
        header::{CONNECTION, RETRY_AFTER, WWW_AUTHENTICATE, X_CONTENT_TYPE_OPTIONS},
    },
    response::{IntoResponse, Response},
};
use schemars::JsonSchema;
use serde::Serialize;
use sufler_domain::{BranchId, Error, ErrorCode, MessageId, RunId, VariantId, excerpt, message};
use sufler_engine::{Caller, Services, api::TurnIds};

use crate::Server;

#[derive(Debug, Clone)]
pub(crate) struct Failure {
    pub(crate) error: Box<Error>,
    /// The turn that failed, so that the client can regenerate it.
    pub(crate) turn: Option<Box<TurnIds>>,
    pub(crate) retry_after_seconds: Option<u64>,
}

/// The body of every error. The ids are there if a turn has failed.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "Error")]
pub(crate) struct ErrorBody {
    #[serde(skip_serializing_if = "Option::is_none")]
    run_id: Option<RunId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    branch_id: Option<BranchId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message_id: Option<MessageId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    variant_id: Option<VariantId>,
    error: Error,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self {
            error: error.into(),
            turn: None,
            retry_after_seconds: None,
        }
    }
}

impl Failure {
    pub(crate) fn visible_to(self, caller: &Caller) -> Self {
        Self {
            error: caller.visible_error(*self.error).into(),
            ..self
        }
    }

    pub(crate) fn body(self, services: &Services) -> ErrorBody {
        let settings = services.lifecycle.settings();
        let redact_and_cut = |text: &str| {
            settings
                .redactor
                .json(&text.into())
                .as_str()
                .unwrap_or_default()
                .to_owned()
        };
        let ids = self.turn.as_deref();
        ErrorBody {
            run_id: ids.map(|ids| ids.run_id.clone()),
            branch_id: ids.map(|ids| ids.branch_id.clone()),
            message_id: ids.map(|ids| ids.message_id.clone()),
            variant_id: ids.map(|ids| ids.variant_id.clone()),
            error: self.error.code.with(self.error.message.map_texts(redact_and_cut)),
        }
    }
}

/// The response only carries the failure, which the gate may yet change. [`render`] writes it.
impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        Extension(self).into_response()
    }
}

pub(crate) async fn render(State(server): State<Arc<Server>>, mut response: Response) -> Response {
    if let Some(failure) = response.extensions_mut().remove::<Failure>() {
        let status =
            StatusCode::from_u16(failure.error.code.http_status()).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        let retry_after = failure.retry_after_seconds;
        response = (status, Json(failure.body(&server.services))).into_response();
        if let Some(seconds) = retry_after {
            response.headers_mut().insert(RETRY_AFTER, seconds.into());
        }
        // The rest of the body is not read as a request, so the client must not send another on this connection.
        if status == StatusCode::PAYLOAD_TOO_LARGE {
            response
                .headers_mut()
                .insert(CONNECTION, HeaderValue::from_static("close"));
        }
        if status == StatusCode::UNAUTHORIZED {
            response
                .headers_mut()
                .insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
    }
    response
        .headers_mut()
        .insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

pub(crate) async fn no_route(OriginalUri(uri): OriginalUri) -> Failure {
    ErrorCode::NotFound
        .with(message!("route_not_found", path = excerpt(uri.path())))
        .into()
}

pub(crate) async fn wrong_method(method: Method, OriginalUri(uri): OriginalUri) -> Failure {
    ErrorCode::MethodNotAllowed
        .with(message!(
            "method_not_allowed",
            path = uri.path(),
            method = method.as_str()
        ))
        .into()
}
