//! The built binary, used as an owner and a client would use it.
#![cfg(test)]

mod access;
mod analyze;
mod api;
mod bars;
mod bots;
mod catalogue;
mod channels;
mod cli;
mod consult;
mod data;
mod docs;
mod draft;
mod erasure;
mod files;
mod layout;
mod leads;
mod leaks;
mod openai;
mod providers;
mod replicas;
mod routing;
mod schema;
mod staying_up;
mod tables;

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    path::PathBuf,
    process::{Child, Command, Stdio},
    time::Duration,
};

use reqwest::{
    Method,
    multipart::{Form, Part},
};
use serde_json::{Value, json};
use sufler_testkit::{MockProvider, ScratchDatabase};
use tempfile::TempDir;

const TOKEN: &str = "test-admin-token";

/// A scratch installation. It has the demo assistants until a file is written under `assistants/`.
struct Home {
    folder: TempDir,
    variables: Vec<(&'static str, String)>,
}

impl Home {
    fn new() -> Self {
        Self {
            folder: tempfile::tempdir().unwrap(),
            variables: Vec::new(),
        }
        .with("SUFLER_ADMIN_TOKEN", TOKEN)
        .with("SUFLER_EMBEDDINGS", "off")
    }

    fn with(mut self, name: &'static str, value: &str) -> Self {
        self.variables.push((name, value.to_owned()));
        self
    }

    fn with_model(self, provider: &MockProvider) -> Self {
        self.with("SUFLER_LLM_URL", &provider.url)
            .with("SUFLER_LLM_MODEL", "test")
    }

    /// On SQLite if there is none.
    fn on(self, postgres: Option<&ScratchDatabase>) -> Self {
        self.with("SUFLER_DATABASE_URL", postgres.map_or("", |postgres| &postgres.url))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sufler"));
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("SUFLER_")) {
            command.env_remove(name);
        }
        command
            .current_dir(self.folder.path())
            .envs(self.variables.iter().cloned())
            .args(arguments)
            .args(["--data", "data"]);
        if self.path("assistants").exists() {
            command.args(["--assistants", "assistants"]);
        }
        command
    }

    /// Everything that a command printed: as `Ok` if it succeeded.
    fn run(&self, arguments: &[&str], input: &str) -> Result<String, String> {
        let mut child = self
            .command(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        if output.status.success() { Ok(text) } else { Err(text) }
    }

    /// Starts a server, and waits until it is ready.
    async fn serve(&self) -> Server {
        self.serve_by(self.command(&["serve", "--listen", "127.0.0.1:0"])).await
    }

    async fn serve_by(&self, mut command: Command) -> Server {
        let log = fs::File::options()
            .create(true)
            .append(true)
            .open(self.path("log"))
            .unwrap();
        let mut child = command.stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        let mut banner = String::new();
        BufReader::new(child.stdout.as_mut().unwrap())
            .read_line(&mut banner)
            .unwrap();
        let url = banner
            .split_whitespace()
            .last()
            .unwrap_or_else(|| panic!("{}", self.log()))
            .to_owned();
        let server = Server {
            child,
            url,
            http: reqwest::Client::builder().no_proxy().build().unwrap(),
        };
        while server.call(Method::GET, "/readyz", "").await.0 != 200 {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        server
    }

    fn log(&self) -> String {
        fs::read_to_string(self.path("log")).unwrap()
    }
}

/// Dropping it kills the process without warning.
struct Server {
    child: Child,
    url: String,
    http: reqwest::Client,
}

impl Server {
    fn request(&self, method: Method, path: &str, body: impl ToString) -> reqwest::RequestBuilder {
        self.http
            .request(method, format!("{}{path}", self.url))
            .bearer_auth(TOKEN)
            .body(body.to_string())
    }

    async fn call(&self, method: Method, path: &str, body: impl ToString) -> (u16, Value) {
        let response = self.request(method.clone(), path, body).send().await.unwrap();
        checked_reply(&method, path, response).await
    }

    async fn ok(&self, method: Method, path: &str, body: impl ToString) -> Value {
        let (status, reply) = self.call(method, path, body).await;
        assert_eq!(status, 200, "{path}: {reply}");
        reply
    }

    async fn get(&self, path: &str) -> Value {
        self.ok(Method::GET, path, "").await
    }

    async fn post(&self, path: &str, body: Value) -> Value {
        self.ok(Method::POST, path, body).await
    }

    /// A new chat's path.
    async fn chat(&self, assistant: &str) -> String {
        format!(
            "/api/chats/{}",
            text(&self.post("/api/chats", json!({"assistant": assistant})).await["id"])
        )
    }

    async fn say(&self, chat: &str, text: &str) -> Value {
        self.post(&format!("{chat}/messages"), json!({"text": text})).await
    }

    async fn upload(&self, path: &str, name: &str, bytes: impl Into<Vec<u8>>) -> (u16, Value) {
        let file = Part::bytes(bytes.into()).file_name(name.to_owned());
        let form = Form::new().percent_encode_noop().part("file", file);
        let response = self
            .request(Method::POST, path, "")
            .multipart(form)
            .send()
            .await
            .unwrap();
        checked_reply(&Method::POST, path, response).await
    }

    async fn stream(&self, chat: &str, text: &str) -> reqwest::Response {
        let request = self.request(Method::POST, &format!("{chat}/messages"), json!({"text": text}));
        request.header("accept", "text/event-stream").send().await.unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

async fn checked_reply(method: &Method, path: &str, response: reqwest::Response) -> (u16, Value) {
    let status = response.status().as_u16();
    let reply = response.json().await.unwrap();
    schema::check(method, path, status, &reply);
    (status, reply)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string"))
}

fn answer(turn: &Value) -> &str {
    text(&turn["output"]["answer"])
}

/// Waits for something that happens in the background.
async fn until(mut has_happened: impl AsyncFnMut() -> bool) {
    for _ in 0..2400 {
        if has_happened().await {
            return;
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    panic!("it never happened");
}

/// Reads a stream until `words` have come.
async fn read_until(response: &mut reqwest::Response, words: &str) -> String {
    let mut seen = Vec::new();
    while !String::from_utf8_lossy(&seen).contains(words) {
        seen.extend(response.chunk().await.unwrap().unwrap());
    }
    String::from_utf8_lossy(&seen).into_owned()
}
