//! An OpenAI-compatible provider on loopback, whose replies a test scripts.

use std::{convert::Infallible, sync::Arc};

use axum::{Json, Router, body::Body, extract::State, response::Response, routing::post};
use futures_util::{StreamExt, stream};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::{net::TcpListener, sync::Notify, task::JoinHandle};

/// One HTTP response.
#[derive(Clone)]
pub struct Script {
    status: u16,
    headers: Vec<(&'static str, String)>,
    chunks: Vec<Vec<u8>>,
    /// Before the chunk at this index, wait for a notification.
    pause: Option<(usize, Arc<Notify>)>,
}

impl Script {
    /// A complete streamed reply, a few characters to a chunk, with usage.
    pub fn text(reply: &str) -> Self {
        let characters: Vec<_> = reply.chars().collect();
        let mut script = Self::unfinished(characters.chunks(5).map(String::from_iter));
        script
            .chunks
            .push(event(&json!({"choices": [{"delta": {}, "finish_reason": "stop"}]})));
        script.chunks.push(event(
            &json!({"choices": [], "usage": {"prompt_tokens": 11, "completion_tokens": 7}}),
        ));
        script.chunks.push(b"data: [DONE]\n\n".to_vec());
        script
    }

    /// A stream that closes after these pieces, with no finish reason.
    pub fn unfinished(pieces: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let delta = |piece: String| event(&json!({"choices": [{"delta": {"content": piece}}]}));
        Self::raw(
            200,
            "text/event-stream",
            pieces.into_iter().map(|piece| delta(piece.into())).collect(),
        )
    }

    pub fn events(events: &[Value]) -> Self {
        Self::raw(200, "text/event-stream", events.iter().map(event).collect())
    }

    pub fn json(status: u16, body: &Value) -> Self {
        Self::raw(status, "application/json", vec![body.to_string().into()])
    }

    pub fn error(status: u16, message: &str) -> Self {
        Self::json(status, &json!({"error": {"message": message}}))
    }

    pub fn raw(status: u16, content_type: &str, chunks: Vec<Vec<u8>>) -> Self {
        Self {
            status,
            headers: vec![("content-type", content_type.to_owned())],
            chunks,
            pause: None,
        }
    }

    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.to_owned()));
        self
    }

    pub fn byte_by_byte(self) -> Self {
        Self {
            chunks: self.chunks.concat().into_iter().map(|byte| vec![byte]).collect(),
            ..self
        }
    }

    /// Sends `chunks` chunks, and the rest once `gate` is notified.
    pub fn paused(self, chunks: usize, gate: &Arc<Notify>) -> Self {
        Self {
            pause: Some((chunks, gate.clone())),
            ..self
        }
    }

    pub(crate) fn into_response(self) -> Response {
        let pause = self.pause;
        let body = stream::iter(self.chunks.into_iter().enumerate()).then(move |(index, chunk)| {
            let gate = pause.clone().filter(|(at, _)| *at == index);
            async move {
                match gate {
                    Some((_, gate)) => gate.notified().await,
                    None => tokio::task::yield_now().await,
                }
                Ok::<_, Infallible>(chunk)
            }
        });
        let response = Response::builder().status(self.status);
        let response = self
            .headers
            .into_iter()
            .fold(response, |response, (name, value)| response.header(name, value));
        response
            .body(Body::from_stream(body))
            .expect("scripts hold valid statuses and headers")
    }
}

fn event(data: &Value) -> Vec<u8> {
    format!("data: {data}\n\n").into()
}

type Responder = Box<dyn FnMut(&Value, usize) -> Script + Send>;

struct Shared {
    responder: Responder,
    requests: Vec<Value>,
}

pub struct MockProvider {
    pub url: String,
    shared: Arc<Mutex<Shared>>,
    server: JoinHandle<()>,
}

impl MockProvider {
    /// `responder` gets each request's body and its number, from 1.
    pub async fn start(responder: impl FnMut(&Value, usize) -> Script + Send + 'static) -> Self {
        async fn handle(State(shared): State<Arc<Mutex<Shared>>>, Json(request): Json<Value>) -> Response {
            let Shared { responder, requests } = &mut *shared.lock();
            requests.push(request.clone());
            responder(&request, requests.len()).into_response()
        }
        let shared = Arc::new(Mutex::new(Shared {
            responder: Box::new(responder),
            requests: Vec::new(),
        }));
        let routes = Router::new()
            .route("/v1/chat/completions", post(handle))
            .route("/v1/messages", post(handle))
            .route("/v1/embeddings", post(handle));
        let listener = TcpListener::bind("127.0.0.1:0")
            .await
            .expect("loopback has a free port");
        let url = format!("http://{}/v1", listener.local_addr().expect("the listener is bound"));
        let serve = axum::serve(listener, routes.with_state(shared.clone()));
        Self {
            url,
            shared,
            server: tokio::spawn(async { serve.await.expect("the mock serves") }),
        }
    }

    /// Plays the scripts in order, and repeats the last.
    pub async fn playing(scripts: Vec<Script>) -> Self {
        Self::start(move |_, number| scripts[number.min(scripts.len()) - 1].clone()).await
    }

    /// Answers «ответ-1», «ответ-2», and so on.
    pub async fn counting() -> Self {
        Self::start(|_, number| Script::text(&format!("ответ-{number}"))).await
    }

    pub fn requests(&self) -> Vec<Value> {
        self.shared.lock().requests.clone()
    }

    pub fn forget(&self) {
        self.shared.lock().requests.clear();
    }

    /// The last request's messages, as `role: content` lines.
    pub fn last_prompt(&self) -> String {
        let request = self.requests().pop().unwrap_or_default();
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let lines = request["messages"].as_array().into_iter().flatten();
        lines
            .map(|message| format!("{}: {}\n", text(&message["role"]), text(&message["content"])))
            .collect()
    }
}

impl Drop for MockProvider {
    fn drop(&mut self) {
        self.server.abort();
    }
}
