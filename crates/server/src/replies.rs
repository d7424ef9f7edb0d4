//! The kinds of reply that handlers give.

use axum::{
    Json,
    http::header::{CONTENT_DISPOSITION, CONTENT_TYPE},
    response::{
        IntoResponse, Response, Sse,
        sse::{Event, KeepAlive},
    },
};
use futures_util::{Stream, StreamExt, stream::BoxStream};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use sufler_domain::ExportedFile;

use crate::{
    failure::Failure,
    signature::{Describe, ReplyBody, Signature},
};

pub(crate) type JsonReply<T> = Result<Json<T>, Failure>;

/// A reply that the request chooses between two kinds.
pub(crate) enum JsonOr<T, Other> {
    Json(T),
    Other(Other),
}

impl<T: Serialize, Other: IntoResponse> IntoResponse for JsonOr<T, Other> {
    fn into_response(self) -> Response {
        match self {
            Self::Json(value) => Json(value).into_response(),
            Self::Other(other) => other.into_response(),
        }
    }
}

impl<T: schemars::JsonSchema, Other: Describe> Describe for JsonOr<T, Other> {
    fn describe(signature: &mut Signature) {
        Json::<T>::describe(signature);
        Other::describe(signature);
    }
}

pub(crate) struct Download(pub(crate) ExportedFile);

impl IntoResponse for Download {
    /// The name goes twice: in full for browsers, and in ASCII for clients that know no better.
    fn into_response(self) -> Response {
        let ExportedFile {
            name,
            media_type,
            bytes,
        } = self.0;
        let ascii = name.replace(
            |letter: char| !letter.is_ascii_alphanumeric() && !matches!(letter, '.' | '-'),
            "_",
        );
        let encoded = utf8_percent_encode(&name, NON_ALPHANUMERIC);
        let disposition = format!("attachment; filename=\"{ascii}\"; filename*=UTF-8''{encoded}");
        ([(CONTENT_TYPE, media_type), (CONTENT_DISPOSITION, &disposition)], bytes).into_response()
    }
}

impl Describe for Download {
    fn describe(signature: &mut Signature) {
        signature.replies.push(ReplyBody::Other {
            media_type: "*/*",
            description: "A file, named in Content-Disposition",
        });
    }
}

pub(crate) struct EventStream(BoxStream<'static, Event>);

impl EventStream {
    pub(crate) fn new(events: impl Stream<Item = Event> + Send + 'static) -> Self {
        Self(events.boxed())
    }
}

impl IntoResponse for EventStream {
    fn into_response(self) -> Response {
        let events = Sse::new(self.0.map(Ok::<_, std::convert::Infallible>)).keep_alive(KeepAlive::default());
        // Without this header nginx would hold the events back.
        ([("x-accel-buffering", "no")], events).into_response()
    }
}

impl Describe for EventStream {
    fn describe(signature: &mut Signature) {
        let description = "Server-sent events, if the request asks for a stream. docs/api.md lists them.";
        signature.replies.push(ReplyBody::Other {
            media_type: "text/event-stream",
            description,
        });
    }
}

pub(crate) struct PrometheusText(pub(crate) String);

impl IntoResponse for PrometheusText {
    fn into_response(self) -> Response {
        ([(CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], self.0).into_response()
    }
}

impl Describe for PrometheusText {
    fn describe(signature: &mut Signature) {
        signature.replies.push(ReplyBody::Other {
            media_type: "text/plain",
            description: "Prometheus's text format",
        });
    }
}
