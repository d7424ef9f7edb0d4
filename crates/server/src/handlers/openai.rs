//! Assistants as models: the two routes that an OpenAI client needs.

mod wire;

use axum::{Json, response::sse::Event};
use futures_util::stream;
use serde_json::{Value, json};
use sufler_domain::{ErrorCode, Result, message};
use sufler_engine::{RunHandle, TurnEvent, api::TurnView, services::Thread};
use tokio::sync::mpsc;

use self::wire::{
    Choice, Completion, CompletionRequest, Head, Model, ModelList, ReplyMessage, RequestMessage, TokenUsage,
};
use super::turns::unless_failed;
use crate::{
    extract::{Api, Body},
    failure::Failure,
    replies::{EventStream, JsonOr, JsonReply},
};

pub(crate) async fn models(api: Api) -> JsonReply<ModelList> {
    let mut data = Vec::new();
    for assistant in api.services.assistants.list(&api.caller)?.assistants {
        data.push(Model {
            id: assistant.id,
            object: "model",
            created: 0,
            owned_by: "sufler",
            name: assistant.name,
        });
    }
    Ok(Json(ModelList { object: "list", data }))
}

pub(crate) async fn complete(
    api: Api,
    Body(request): Body<CompletionRequest>,
) -> Result<JsonOr<Completion, EventStream>, Failure> {
    let wants_usage = request.wants_usage();
    let thread = thread(request.model, request.messages)?;
    let handle = api.services.threads.begin(&api.caller, &thread).await?;
    let head = Head {
        id: handle.ids.run_id.clone(),
        created: jiff::Timestamp::now().as_second(),
        model: thread.assistant.clone(),
    };
    if request.stream == Some(true) {
        let (sender, mut events) = mpsc::unbounded_channel();
        tokio::spawn(
            Relay {
                api,
                head,
                sender,
                wants_usage,
                sent: String::new(),
            }
            .run(thread, handle),
        );
        return Ok(JsonOr::Other(EventStream::new(stream::poll_fn(move |context| {
            events.poll_recv(context)
        }))));
    }

    let turn = unless_failed(handle.finish().await)?;
    let content = turn.answer().to_owned() + &appendix(&api, &turn);
    api.services
        .threads
        .remember(&api.caller, thread, content.clone(), head.id.clone())
        .await?;
    let choice = Choice {
        index: 0,
        message: ReplyMessage {
            role: "assistant",
            content,
        },
        finish_reason: finish_reason(&turn),
    };
    Ok(JsonOr::Json(Completion {
        head,
        object: "chat.completion",
        choices: vec![choice],
        usage: TokenUsage::of(&turn),
        sufler: turn,
    }))
}

/// System and tool messages are left out.
fn thread(assistant: String, messages: Vec<RequestMessage>) -> Result<Thread> {
    let mut history: Vec<(String, String)> = Vec::new();
    let mut ends_with_a_question = false;
    for message in messages {
        if message.role == "user" {
            history.push((message.into_text(), String::new()));
            ends_with_a_question = true;
        } else if message.role == "assistant"
            && let Some((_, reply)) = history.last_mut()
        {
            *reply = message.into_text();
            ends_with_a_question = false;
        }
    }
    match history.pop() {
        Some((question, _)) if ends_with_a_question => Ok(Thread {
            assistant,
            history,
            question,
        }),
        _ => Err(ErrorCode::InvalidRequest.with(message!("last_message_not_users"))),
    }
}

fn appendix(api: &Api, turn: &TurnView) -> String {
    sufler_export::appendix(turn.answer(), &turn.content.blocks, &api.services.registry)
}

fn finish_reason(turn: &TurnView) -> &'static str {
    if turn.error.is_some() { "length" } else { "stop" }
}

/// Turns a run's events into OpenAI's chunks.
struct Relay {
    api: Api,
    head: Head,
    sender: mpsc::UnboundedSender<Event>,
    wants_usage: bool,
    /// The text that the client has got so far.
    sent: String,
}

impl Relay {
    async fn run(mut self, thread: Thread, handle: RunHandle) {
        if let Err(failure) = self.relay(thread, handle).await {
            self.send_line(json!(failure.body(&self.api.services)).to_string());
        }
    }

    async fn relay(&mut self, thread: Thread, mut handle: RunHandle) -> Result<(), Failure> {
        self.send_delta(&json!({"role": "assistant", "content": ""}));
        let turn = loop {
            match handle.events.recv().await {
                Some(TurnEvent::Delta(text)) => self.say(&text),
                // This protocol can't take text back.
                Some(TurnEvent::Reset) => self.say("\n\n---\n\n"),
                Some(TurnEvent::Done(turn)) => break unless_failed(*turn)?,
                None => return Ok(()),
            }
        };
        self.say(&appendix(&self.api, &turn));
        self.api
            .services
            .threads
            .remember(&self.api.caller, thread, self.sent.clone(), self.head.id.clone())
            .await?;

        self.send_chunk(
            json!({"choices": [{"index": 0, "delta": {}, "finish_reason": finish_reason(&turn)}], "sufler": turn}),
        );
        if self.wants_usage {
            self.send_chunk(json!({"choices": [], "usage": TokenUsage::of(&turn)}));
        }
        self.send_line("[DONE]".into());
        Ok(())
    }

    fn say(&mut self, text: &str) {
        self.sent += text;
        self.send_delta(&json!({"content": text}));
    }

    fn send_delta(&self, delta: &Value) {
        self.send_chunk(json!({"choices": [{"index": 0, "delta": delta, "finish_reason": null}]}));
    }

    fn send_chunk(&self, mut chunk: Value) {
        chunk["id"] = json!(self.head.id);
        chunk["created"] = json!(self.head.created);
        chunk["model"] = json!(self.head.model);
        chunk["object"] = json!("chat.completion.chunk");
        self.send_line(chunk.to_string());
    }

    /// A client that has gone is no failure, since the turn is stored all the same.
    fn send_line(&self, data: String) {
        self.sender.send(Event::default().data(data)).ok();
    }
}
