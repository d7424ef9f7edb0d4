//! The HTTP API: a thin layer that checks access, parses requests and calls the engine. `docs/api.md` describes it.

mod assistants;
mod chats;
mod downloads;
mod extract;
mod failure;
mod turns;

use std::{io, sync::Arc};

use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, Request, State},
    http::{StatusCode, header::AUTHORIZATION},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::{get, post, put},
    serve::ListenerExt,
};
use serde_json::json;
use subtle::ConstantTimeEq;
use sufler_domain::ErrorCode;
use sufler_engine::Engine;
use tokio::net::TcpListener;

use crate::failure::Failure;

const MOST_BODY_BYTES: usize = 1 << 20;

type App = State<Arc<Engine>>;

/// Serves until `shutdown`, then finishes the requests and runs under way.
pub async fn serve(
    listener: TcpListener,
    engine: Arc<Engine>,
    admin_token: String,
    shutdown: impl Future<Output = ()> + Send + 'static,
) -> io::Result<()> {
    // Without this, each small event of a stream waits for the previous one's acknowledgement.
    let listener = listener.tap_io(|socket| _ = socket.set_nodelay(true));
    axum::serve(listener, routes(engine.clone(), admin_token.into())).with_graceful_shutdown(shutdown).await?;
    engine.drain().await;
    Ok(())
}

fn routes(engine: Arc<Engine>, admin_token: Arc<str>) -> Router {
    let api = Router::new()
        .route("/assistants", get(assistants::list))
        .route("/assistants/{id}/documents", get(assistants::documents))
        .route("/assistants/{id}/search", post(assistants::search))
        .route("/leads", get(chats::leads))
        .route("/chats", get(chats::list).post(chats::create))
        .route("/chats/{id}", get(chats::show).patch(chats::change).delete(chats::delete))
        .route("/chats/{id}/profile", put(chats::set_profile).delete(chats::clear_profile))
        .route("/chats/{id}/messages", get(chats::messages).post(turns::send))
        .route("/chats/{id}/branches", post(chats::fork))
        .route("/chats/{id}/document", get(downloads::paper))
        .route("/chats/{id}/abort", post(turns::abort_chat))
        .route("/chats/{id}/pipeline-debug", get(turns::report_of_chat))
        .route("/messages/{id}/regenerate", post(turns::regenerate))
        .route("/messages/{id}/edit", post(turns::edit))
        .route("/messages/{id}/variants", post(chats::reword))
        .route("/messages/{id}/select", post(chats::select))
        .route("/runs/{id}", get(turns::show))
        .route("/runs/{id}/table", get(downloads::table))
        .route("/runs/{id}/abort", post(turns::abort))
        .route("/runs/{id}/pipeline-debug", get(turns::report_of_run))
        .fallback(failure::no_route)
        .method_not_allowed_fallback(failure::wrong_method)
        .layer(middleware::from_fn_with_state(admin_token, authorize));
    Router::new()
        .route("/", get(|| async { include_str!("index.txt") }))
        .route("/readyz", get(ready))
        .nest("/api", api)
        .fallback(failure::no_route)
        .method_not_allowed_fallback(failure::wrong_method)
        .layer(middleware::map_response_with_state(engine.clone(), failure::render))
        .layer(DefaultBodyLimit::max(MOST_BODY_BYTES))
        .with_state(engine)
}

async fn authorize(State(admin_token): State<Arc<str>>, request: Request, next: Next) -> Result<Response, Failure> {
    let credentials = request.headers().get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    match credentials {
        Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") && token.trim().as_bytes().ct_eq(admin_token.as_bytes()).into() => Ok(next.run(request).await),
        _ => Err(ErrorCode::Unauthorized
            .with("The admin token is missing or wrong. Send it in the Authorization header, after the word Bearer. `sufler token` prints it.")
            .into()),
    }
}

async fn ready(State(engine): App) -> Result<Response, Failure> {
    let status = engine.vector_status().borrow().clone();
    if !status.is_settled() {
        return Err(ErrorCode::NotReady
            .with("Vectors are still being made, so search goes by words alone. Try again shortly.")
            .into());
    }
    // The reason may name paths, and this route is open: /api/assistants gives it.
    Ok((StatusCode::OK, Json(json!({"ready": true, "vectors": json!(status)["state"]}))).into_response())
}
