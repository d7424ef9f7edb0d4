//! Assistants as models: the two routes that an OpenAI client needs.

use std::{convert::Infallible, sync::Arc};

use axum::{
    Json,
    extract::State,
    response::{
        IntoResponse, Response, Sse,
        sse::{self, KeepAlive},
    },
};
use futures_util::stream;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use sufler_domain::{ErrorCode, Result};
use sufler_engine::{Engine, Event, RunHandle, Thread, TurnView};
use tokio::sync::mpsc;

use crate::{
    App,
    access::Caller,
    extract::Body,
    failure::{Answer, Failure},
    turns::delivered,
};

/// Other fields are ignored: the assistant's profile sets the prompt and its parameters.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct Request {
    model: String,
    messages: Vec<Message>,
    stream: Option<bool>,
    stream_options: Option<StreamOptions>,
}

#[derive(Deserialize, JsonSchema)]
struct StreamOptions {
    include_usage: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
struct Message {
    role: String,
    content: Option<Content>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
enum Content {
    Text(String),
    Parts(Vec<Part>),
}

#[derive(Deserialize, JsonSchema)]
struct Part {
    text: Option<String>,
}

pub(crate) async fn models(State(engine): App, caller: Caller) -> Answer {
    let assistants = engine.assistants();
    let models = assistants.iter().filter(|assistant| caller.reaches(&assistant.id)).map(|assistant| {
        json!({"id": assistant.id, "object": "model", "created": 0, "owned_by": "sufler", "name": assistant.name})
    });
    Ok(Json(json!({"object": "list", "data": models.collect::<Value>()})))
}

pub(crate) async fn complete(
    State(engine): App,
    caller: Caller,
    Body(request): Body<Request>,
) -> Result<Response, Failure> {
    caller.expect_reach(&request.model)?;
    let thread = thread(request.model, caller.owner(), request.messages)?;
    let handle = engine.continue_thread(&thread).await?;
    let head =
        json!({"id": handle.started.run_id, "created": jiff::Timestamp::now().as_second(), "model": thread.assistant});
    if request.stream == Some(true) {
        let wants_usage = request.stream_options.and_then(|options| options.include_usage) == Some(true);
        let (sender, mut chunks) = mpsc::unbounded_channel();
        tokio::spawn(relay(engine, thread, handle, Chunks { head, sender, wants_usage }));
        let events = stream::poll_fn(move |context| chunks.poll_recv(context));
        return Ok(([("x-accel-buffering", "no")], Sse::new(events).keep_alive(KeepAlive::default())).into_response());
    }
    let turn = delivered(handle.finish().await)?;
    let text = turn.answer().to_owned() + &sufler_export::appendix(turn.answer(), &turn.content.blocks);
    engine.remember_thread(thread, text.clone(), turn.ids.run_id.clone()).await?;
    let choice = json!({"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": ending(&turn)});
    let body = json!({"object": "chat.completion", "choices": [choice], "usage": usage(&turn), "sufler": turn});
    Ok(Json(joined(&head, body)).into_response())
}

/// System and tool messages are left out.
fn thread(assistant: String, owner: Option<String>, messages: Vec<Message>) -> Result<Thread> {
    let mut history: Vec<(String, String)> = Vec::new();
    let mut is_asking = false;
    for Message { role, content } in messages {
        let text = match content {
            Some(Content::Text(text)) => text,
            Some(Content::Parts(parts)) => {
                parts.into_iter().filter_map(|part| part.text).collect::<Vec<_>>().join("\n")
            }
            None => String::new(),
        };
        match (role.as_str(), history.last_mut()) {
            ("user", _) => history.push((text, String::new())),
            ("assistant", Some((_, reply))) => *reply = text,
            _ => continue,
        }
        is_asking = role == "user";
    }
    let question = history.pop().filter(|_| is_asking).map(|(question, _)| question);
    let question =
        question.ok_or_else(|| ErrorCode::InvalidRequest.with("`messages` must end with one whose role is `user`."))?;
    Ok(Thread { assistant, owner, history, question })
}

struct Chunks {
    head: Value,
    sender: mpsc::UnboundedSender<Result<sse::Event, Infallible>>,
    wants_usage: bool,
}

impl Chunks {
    /// A client that has gone is no failure: the turn is stored all the same.
    fn line(&self, data: impl ToString) {
        self.sender.send(Ok(sse::Event::default().data(data.to_string()))).ok();
    }

    fn chunk(&self, mut body: Value) {
        body["object"] = "chat.completion.chunk".into();
        self.line(joined(&self.head, body));
    }

    fn delta(&self, delta: &Value) {
        self.chunk(json!({"choices": [{"index": 0, "delta": delta, "finish_reason": null}]}));
    }
}

async fn relay(engine: Arc<Engine>, thread: Thread, mut handle: RunHandle, chunks: Chunks) {
    let mut sent = String::new();
    chunks.delta(&json!({"role": "assistant", "content": ""}));
    let mut say = |text: &str| {
        sent += text;
        chunks.delta(&json!({"content": text}));
    };
    let ended = loop {
        match handle.events.recv().await {
            Some(Event::Delta(text)) => say(&text),
            // This protocol can't take text back.
            Some(Event::Reset) => say("\n\n---\n\n"),
            Some(Event::Done(turn)) => break delivered(*turn),
            None => return,
        }
    };
    let turn = match ended {
        Ok(turn) => turn,
        Err(failure) => return chunks.line(failure.body(&engine)),
    };
    say(&sufler_export::appendix(turn.answer(), &turn.content.blocks));
    if let Err(error) = engine.remember_thread(thread, sent, turn.ids.run_id.clone()).await {
        return chunks.line(Failure::from(error).body(&engine));
    }
    chunks.chunk(json!({"choices": [{"index": 0, "delta": {}, "finish_reason": ending(&turn)}], "sufler": turn}));
    if chunks.wants_usage {
        chunks.chunk(json!({"choices": [], "usage": usage(&turn)}));
    }
    chunks.line("[DONE]");
}

fn ending(turn: &TurnView) -> &'static str {
    if turn.error.is_some() { "length" } else { "stop" }
}

fn usage(turn: &TurnView) -> Value {
    let (prompt, completion) = (turn.content.usage.prompt_tokens, turn.content.usage.completion_tokens);
    json!({"prompt_tokens": prompt, "completion_tokens": completion, "total_tokens": prompt + completion})
}

fn joined(head: &Value, body: Value) -> Value {
    [head, &body]
        .into_iter()
        .filter_map(Value::as_object)
        .flatten()
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect()
}
