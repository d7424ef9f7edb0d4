//! The web app and the widget, from inside the binary.

use std::sync::Arc;

use axum::{
    Router,
    extract::State,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
    routing::get,
};
use include_dir::{Dir, include_dir};
use sufler_domain::{Digest, Error};
use sufler_engine::Engine;

use crate::{App, extract::Item, failure::Failure, visitors};

static FILES: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/web");

const POLICY: &str =
    "default-src 'self'; img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; form-action 'self'";

pub(crate) fn routes() -> Router<Arc<Engine>> {
    Router::new()
        .route("/", get(async |headers| file("index.html", &headers, "'none'")))
        .route("/widget.js", get(async |headers| file("widget.js", &headers, "'none'")))
        .route(
            "/app/{*path}",
            get(async |Item(path): Item<String>, headers| file(&format!("app/{path}"), &headers, "'none'")),
        )
        .route("/widget/{assistant}", get(widget))
}

/// The browser itself keeps the widget off sites that aren't allowed.
async fn widget(State(engine): App, Item(id): Item<String>, headers: HeaderMap) -> Result<Response, Failure> {
    file("widget.html", &headers, &format!("'self' {}", visitors::public(&engine, &id)?.face.origins.join(" ")))
}

fn file(path: &str, request: &HeaderMap, framers: &str) -> Result<Response, Failure> {
    let bytes = FILES.get_file(path).ok_or_else(|| Error::not_found("file", path, "Reload the page."))?.contents();
    let media_type = match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js" | "mjs") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/plain; charset=utf-8",
    };
    let (tag, policy) = (format!("\"{}\"", Digest::of(bytes).short()), format!("{POLICY}; frame-ancestors {framers}"));
    let headers = [
        (header::CONTENT_TYPE, media_type),
        (header::CONTENT_SECURITY_POLICY, &policy),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-cache"),
        (header::ETAG, &tag),
    ];
    let is_cached = request.get(header::IF_NONE_MATCH).is_some_and(|cached| cached == &tag);
    Ok(if is_cached { (StatusCode::NOT_MODIFIED, headers).into_response() } else { (headers, bytes).into_response() })
}
