//! The web app and the widget, from inside the binary.

use std::sync::Arc;

use axum::{
    Router,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::get,
};
use include_dir::{Dir, include_dir};
use sufler_domain::{Digest, ErrorCode, excerpt, message};

use crate::{
    Server,
    extract::{Api, Id},
    failure::Failure,
};

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/web");

const POLICY: &str =
    "default-src 'self'; img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; form-action 'self'";

/// No site may frame the app itself.
const NO_SITES: &str = "'none'";

pub(crate) fn routes() -> Router<Arc<Server>> {
    Router::new()
        .route("/", get(async |headers| file("index.html", &headers, NO_SITES)))
        .route("/widget.js", get(async |headers| file("widget.js", &headers, NO_SITES)))
        .route(
            "/app/{*path}",
            get(async |Id(path): Id<String>, headers| file(&format!("app/{path}"), &headers, NO_SITES)),
        )
        .route("/widget/{assistant}", get(widget))
}

/// The browser itself keeps the widget off sites that aren't allowed.
async fn widget(api: Api, Id(id): Id<String>, headers: HeaderMap) -> Result<Response, Failure> {
    let origins = api.services.assistants.public(&id)?.origins;
    file("widget.html", &headers, &format!("'self' {}", origins.join(" ")))
}

fn file(path: &str, request: &HeaderMap, frame_ancestors: &str) -> Result<Response, Failure> {
    let Some(file) = FILES.get_file(path) else {
        return Err(ErrorCode::NotFound
            .with(message!("web_file_not_found", path = excerpt(path)))
            .into());
    };
    let bytes = file.contents();
    let media_type = match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js" | "mjs") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/plain; charset=utf-8",
    };
    let tag = format!("\"{}\"", Digest::of(bytes).short());
    let policy = format!("{POLICY}; frame-ancestors {frame_ancestors}");
    let headers = [
        (header::CONTENT_TYPE, media_type),
        (header::CONTENT_SECURITY_POLICY, &policy),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-cache"),
        (header::ETAG, &tag),
    ];
    if request.get(header::IF_NONE_MATCH).is_some_and(|cached| cached == &tag) {
        return Ok((StatusCode::NOT_MODIFIED, headers).into_response());
    }
    Ok((headers, bytes).into_response())
}
