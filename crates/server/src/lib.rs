//! The HTTP API and the web app: an adapter that turns requests into calls to the engine's services.
//! `routes` is the table of it all, and `docs/api.md` describes it.

mod connections;
mod extract;
mod failure;
mod gate;
mod handlers;
mod limiter;
mod openapi;
mod replies;
mod routes;
mod signature;
mod web;

use std::sync::Arc;

pub use limiter::RateLimits;
pub use openapi::openapi_document;
use sufler_domain::OwnerFiles;
use sufler_engine::Services;
use tokio::net::TcpListener;

use crate::limiter::Limiter;

pub struct Server {
    services: Arc<Services>,
    admin_token: String,
    limiter: Limiter,
    /// The files beside `sufler.toml`, which skills' tools read.
    server_files: Arc<dyn OwnerFiles>,
}

impl Server {
    pub fn new(
        services: Arc<Services>,
        admin_token: String,
        limits: RateLimits,
        server_files: Arc<dyn OwnerFiles>,
    ) -> Self {
        Self {
            services,
            admin_token,
            limiter: Limiter::new(limits),
            server_files,
        }
    }

    /// Serves until `shutdown`, and then gives the requests and runs under way a little time to finish.
    pub async fn serve(self, listener: TcpListener, shutdown: impl Future<Output = ()>) {
        let services = self.services.clone();
        connections::serve(listener, routes::router(self.into()), &services.lifecycle, shutdown).await;
    }
}
