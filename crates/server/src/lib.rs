//! The HTTP API and the web app: a thin layer that checks access, parses requests and calls the engine.
//! `routes` is the table of it all, and `docs/api.md` describes it.

mod access;
mod assistants;
mod bars;
mod chats;
mod documents;
mod downloads;
mod erasure;
mod extract;
mod failure;
mod improvement;
mod limiter;
mod openai;
mod openapi;
mod routes;
mod staff;
mod status;
mod turns;
mod visitors;
mod web;

use std::{io, net::SocketAddr, sync::Arc};

use axum::{extract::State, serve::ListenerExt};
pub use bars::{BarImporter, BarOptions};
pub use limiter::Rates;
use sufler_engine::Engine;
use tokio::net::TcpListener;

use crate::limiter::Limiter;

type App = State<Arc<Engine>>;

pub struct Server {
    engine: Arc<Engine>,
    admin_token: String,
    limiter: Limiter,
    import_bars: BarImporter,
}

impl Server {
    pub fn new(engine: Arc<Engine>, admin_token: String, rates: Rates, import_bars: BarImporter) -> Self {
        Self { engine, admin_token, limiter: Limiter::new(rates), import_bars }
    }

    /// Serves until `shutdown`, then finishes the requests and runs under way.
    pub async fn serve(
        self,
        listener: TcpListener,
        shutdown: impl Future<Output = ()> + Send + 'static,
    ) -> io::Result<()> {
        // Without this, each small event of a stream waits for the previous one's acknowledgement.
        let listener = listener.tap_io(|socket| _ = socket.set_nodelay(true));
        let engine = self.engine.clone();
        let service = routes::router(self.into()).into_make_service_with_connect_info::<SocketAddr>();
        axum::serve(listener, service).with_graceful_shutdown(shutdown).await?;
        engine.drain().await;
        Ok(())
    }
}
