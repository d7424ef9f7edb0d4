//! A turn, from the stored message to the durable reply.
//!
//! 1. `open`: one short transaction dedupes the request, stores the message, opens a run and pins its inputs.
//! 2. `answer`: a skill is chosen and works through a `host`, which logs every prompt before it is sent.
//! 3. `commit`: one more transaction stores reply, state and status together. Only then is the caller answered.

mod answer;
mod calls;
mod commit;
mod deadline;
mod host;
mod journal;
mod lookup;
mod notify;
mod open;
mod prompt_log;
mod routing;
mod steps;
mod transform;
mod worker;

use std::sync::Arc;

use sufler_domain::{Access, BranchId, ChatId, Error, ErrorCode, MessageId, Result, message};
use sufler_store::{Durability, Store};
use tokio::sync::{mpsc, oneshot};
use tokio_util::task::TaskTracker;

use self::open::{Opener, Opening};
pub(crate) use self::{
    journal::usage_day,
    notify::{telegram_owner, telegram_peer},
    worker::Worker,
};
use crate::{
    Caller,
    api::{NewMessage, TurnIds, TurnView},
    caller::Permit,
    knowledge::{Assistant, ChatFiles, Knowledge},
    metrics::Metrics,
    settings::SharedSettings,
};

pub const MAX_MESSAGE_CHARS: usize = 32_000;
/// These are the prompts that the engine itself sends.
pub(crate) const ENGINE_TASKS: [&str; 2] = ["rewrite", "route"];
/// A person's reply has this in place of a skill's name.
pub(crate) const OPERATOR: &str = "operator";

/// The ways to start a turn.
#[derive(Debug, Clone)]
pub enum TurnRequest {
    Send(ChatId, NewMessage),
    /// Writes another variant of an assistant's message.
    Regenerate(MessageId, Option<BranchId>),
    /// Asks differently: it forks just before a user's message, and sends the new text there.
    Edit(MessageId, NewMessage),
}

#[derive(Debug)]
pub enum TurnEvent {
    Delta(String),
    /// The text so far is to be discarded.
    Reset,
    /// This is the last event. An error means that the ending itself could not be stored.
    Done(Box<Result<TurnView>>),
}

/// A turn that is under way. Dropping the handle does not stop it.
pub struct RunHandle {
    pub ids: TurnIds,
    pub events: mpsc::UnboundedReceiver<TurnEvent>,
}

impl RunHandle {
    pub async fn finish(mut self) -> Result<TurnView> {
        while let Some(event) = self.events.recv().await {
            if let TurnEvent::Done(turn) = event {
                return *turn;
            }
        }
        Err(Error::internal("the run vanished"))
    }
}

/// All that a run works with.
pub(crate) struct Pipeline {
    pub(crate) store: Store,
    pub(crate) settings: SharedSettings,
    pub(crate) knowledge: Arc<Knowledge>,
    pub(crate) worker: Arc<Worker>,
    pub(crate) metrics: Metrics,
    pub(crate) tasks: TaskTracker,
}

impl Pipeline {
    /// Opens a run, which then goes on in a task of its own, whether or not anyone listens.
    pub(crate) async fn begin(self: &Arc<Self>, caller: &Caller, request: TurnRequest) -> Result<RunHandle> {
        let needed = match request {
            TurnRequest::Send(..) => Access::Visitor,
            TurnRequest::Regenerate(..) | TurnRequest::Edit(..) => Access::Chat,
        };
        let assistant = self.assistant_for(caller.require(needed)?, &request).await?;

        let (opened, opening) = oneshot::channel();
        let (sender, events) = mpsc::unbounded_channel();
        let pipeline = self.clone();
        let caller = caller.clone();
        self.tasks.spawn(async move {
            let Some(turn) = pipeline.run(assistant, request, opened, sender.clone()).await else {
                return;
            };
            sender
                .send(TurnEvent::Done(turn.map(|turn| turn.visible_to(&caller)).into()))
                .ok();
        });
        let ids = opening.await.map_err(Error::internal)??;
        Ok(RunHandle { ids, events })
    }

    async fn assistant_for(&self, permit: Permit, request: &TurnRequest) -> Result<Arc<Assistant>> {
        let files = match request.clone() {
            TurnRequest::Send(chat, _) => {
                self.store
                    .read(move |db| ChatFiles::read(db, permit.chat(db, &chat)?))
                    .await?
            }
            TurnRequest::Regenerate(message, _) | TurnRequest::Edit(message, _) => {
                self.store
                    .read(move |db| ChatFiles::read(db, permit.message(db, &message, None)?.chat))
                    .await?
            }
        };
        self.knowledge.for_chat(files).await
    }

    /// Gives `None` if the run could not be opened. The error has then gone to `opened`.
    async fn run(
        self: &Arc<Self>,
        assistant: Arc<Assistant>,
        request: TurnRequest,
        opened: oneshot::Sender<Result<TurnIds>>,
        events: mpsc::UnboundedSender<TurnEvent>,
    ) -> Option<Result<TurnView>> {
        let live_run = self.worker.start_run();
        let opener = Opener {
            worker: self.worker.clone(),
            settings: self.settings.get(),
            run_id: live_run.id.clone(),
            assistant,
        };
        let (ids, opening) = match self
            .store
            .write(Durability::Crash, move |db| opener.open(db, request))
            .await
        {
            Ok(opening) => opening,
            Err(error) => {
                opened.send(Err(error)).ok();
                return None;
            }
        };
        opened.send(Ok(ids.clone())).ok();
        match opening {
            Opening::New(job) => Some(self.execute(*job, &live_run.aborted, events).await),
            Opening::Repeat => {
                let turn = self.worker.wait_until_ended(ids.run_id).await;
                if let Ok(turn) = &turn {
                    events.send(TurnEvent::Delta(turn.answer().to_owned())).ok();
                }
                Some(turn)
            }
        }
    }
}

pub(crate) fn check_text(text: &str) -> Result<()> {
    if sufler_lang::is_blank(text) {
        return Err(ErrorCode::EmptyMessage.with(message!("text_empty")));
    }
    let length = text.chars().count();
    if length > MAX_MESSAGE_CHARS {
        return Err(ErrorCode::MessageTooLong.with(message!("text_too_long", length, max = MAX_MESSAGE_CHARS)));
    }
    Ok(())
}
