//! Any HTTP service on loopback: a provider of another protocol, Telegram, a webhook's receiver.

use std::sync::Arc;

use axum::{
    Router,
    body::Bytes,
    http::{HeaderMap, Uri},
};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::{net::TcpListener, task::JoinHandle};

use crate::Script;

#[derive(Debug, Clone)]
pub struct Seen {
    pub path: String,
    headers: HeaderMap,
    pub body: String,
}

impl Seen {
    pub fn header(&self, name: &str) -> &str {
        self.headers
            .get(name)
            .and_then(|value| value.to_str().ok())
            .unwrap_or_default()
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_default()
    }
}

pub struct Loopback {
    pub url: String,
    seen: Arc<Mutex<Vec<Seen>>>,
    server: JoinHandle<()>,
}

impl Loopback {
    pub async fn start(responder: impl FnMut(&Seen) -> Script + Send + 'static) -> Self {
        let seen = Arc::new(Mutex::new(Vec::new()));
        let responder = Arc::new(Mutex::new(responder));
        let log = seen.clone();
        let handle = move |uri: Uri, headers: HeaderMap, body: Bytes| {
            let request = Seen {
                path: uri.path().into(),
                headers,
                body: String::from_utf8_lossy(&body).into(),
            };
            let script = responder.lock()(&request);
            log.lock().push(request);
            std::future::ready(script.into_response())
        };
        let listener = TcpListener::bind("127.0.0.1:0")
            .await
            .expect("loopback has a free port");
        let url = format!("http://{}", listener.local_addr().expect("the listener is bound"));
        let serve = axum::serve(listener, Router::new().fallback(handle));
        Self {
            url,
            seen,
            server: tokio::spawn(async { serve.await.expect("the mock serves") }),
        }
    }

    /// The requests so far whose path ends so.
    pub fn seen(&self, ending: &str) -> Vec<Seen> {
        self.seen
            .lock()
            .iter()
            .filter(|request| request.path.ends_with(ending))
            .cloned()
            .collect()
    }
}

impl Drop for Loopback {
    fn drop(&mut self) {
        self.server.abort();
    }
}
