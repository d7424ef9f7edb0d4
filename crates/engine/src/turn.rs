//! A run as its caller sees it.

use std::{sync::Arc, time::Duration};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sufler_domain::{Block, BranchId, ChatId, Error, MessageId, Result, RunId, VariantId};
use sufler_store::{Db, Durability, Run, Spent, Status, Variant};
use tokio::sync::{mpsc, oneshot};

use crate::{
    Engine, Request, Shelf,
    open::{Opener, Opening},
};

/// How often to look whether a run of another request or process has ended.
const POLL: Duration = Duration::from_millis(25);

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Started {
    pub run_id: RunId,
    pub branch_id: BranchId,
    pub message_id: MessageId,
    pub variant_id: VariantId,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TurnView {
    #[serde(flatten)]
    pub ids: Started,
    pub status: Status,
    #[serde(flatten)]
    pub content: Content,
    /// Why the status is not `complete`.
    pub error: Option<Error>,
}

/// What is stored of a reply beside its text.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Content {
    pub skill: Option<String>,
    pub output: Map<String, Value>,
    pub blocks: Vec<Block>,
    /// By all of the turn's calls to models.
    #[serde(default)]
    pub usage: Spent,
}

impl Content {
    /// With the variant's text put back as `output.answer`.
    pub(crate) fn of(variant: &Variant) -> Result<Self> {
        let mut content =
            variant.content.as_ref().map_or(Ok(Self::default()), Self::deserialize).map_err(Error::internal)?;
        content.output.shift_insert(0, "answer".into(), variant.prompt_text.as_str().into());
        Ok(content)
    }
}

impl TurnView {
    pub fn answer(&self) -> &str {
        self.content.output["answer"].as_str().unwrap_or_default()
    }

    /// Whether the run ended with no reply at all.
    pub fn failed(&self) -> bool {
        matches!(self.status, Status::Failed | Status::Interrupted)
    }

    pub(crate) fn load(db: &Db<'_>, run: Run) -> Result<Self> {
        let (Some(branch_id), Some(variant_id)) = (run.branch_id, run.variant_id) else {
            return Err(Error::not_found("turn", &run.id, "That run was a search: see /api/runs/:id/pipeline-debug."));
        };
        let variant = db.variant(&variant_id)?;
        let content = Content::of(&variant)?;
        let ids = Started { run_id: run.id, branch_id, message_id: variant.message_id, variant_id };
        Ok(Self { ids, status: run.status, content, error: run.error })
    }
}

#[derive(Debug)]
pub enum Event {
    Delta(String),
    /// Discard the text so far.
    Reset,
    /// The last event. An error means that the ending itself could not be stored.
    Done(Box<Result<TurnView>>),
}

/// Dropping it does not stop the run.
pub struct RunHandle {
    pub started: Started,
    pub events: mpsc::UnboundedReceiver<Event>,
}

impl RunHandle {
    pub async fn finish(mut self) -> Result<TurnView> {
        while let Some(event) = self.events.recv().await {
            if let Event::Done(turn) = event {
                return *turn;
            }
        }
        Err(Error::internal("the run vanished"))
    }
}

impl Engine {
    /// Opens a run, which then goes on in a task of its own, whether or not anyone listens.
    pub async fn begin(self: &Arc<Self>, request: Request) -> Result<RunHandle> {
        let chat = match &request {
            Request::Send(chat, _) => chat.clone(),
            Request::Regenerate(message, _) | Request::Edit(message, _) => {
                let message = message.clone();
                self.read(move |_, db| db.place(&message, None)).await?.chat.id
            }
        };
        let assistant = self.current(&Shelf::Chat(chat)).await?;
        let (opened, opening) = oneshot::channel();
        let (sender, events) = mpsc::unbounded_channel();
        let engine = self.clone();
        self.tasks.spawn(async move {
            let claim = engine.claim();
            let id = claim.id.clone();
            let open = engine.write(Durability::Crash, move |engine, db| {
                let opening = Opener { engine, db, id, assistant }.open(request)?;
                let run = match &opening {
                    Opening::New(job) => &job.run,
                    Opening::Repeat(run) => run,
                };
                Ok((TurnView::load(db, run.clone())?.ids, opening))
            });
            let (started, opening) = match open.await {
                Ok(open) => open,
                Err(error) => return drop(opened.send(Err(error))),
            };
            opened.send(Ok(started)).ok();
            let turn = match opening {
                Opening::New(job) => engine.execute(*job, &claim.aborted, sender.clone()).await,
                Opening::Repeat(run) => engine.ended(run.id).await.inspect(|turn| {
                    sender.send(Event::Delta(turn.answer().to_owned())).ok();
                }),
            };
            drop(claim);
            sender.send(Event::Done(turn.into())).ok();
        });
        Ok(RunHandle { started: opening.await.map_err(Error::internal)??, events })
    }

    /// The turn as it stands now.
    pub async fn turn(self: &Arc<Self>, run: RunId) -> Result<TurnView> {
        self.write(Durability::Crash, move |engine, db| TurnView::load(db, engine.settle(db, db.run(&run)?)?)).await
    }

    /// Stops a run and returns its turn, with whatever had been shown. A finished run stays as it is.
    pub async fn abort(self: &Arc<Self>, run: RunId) -> Result<TurnView> {
        if !self.worker.cancel(&run) {
            let run = run.clone();
            self.store.write(Durability::Crash, move |db| db.ask_to_stop(&run)).await?;
        }
        self.ended(run).await
    }

    /// Stops the runs of all of a chat's branches.
    pub async fn abort_chat(self: &Arc<Self>, chat: ChatId) -> Result<Vec<TurnView>> {
        let running = self.read(move |_, db| {
            let chat = Some(db.chat(&chat)?.id);
            Ok(db.running()?.into_iter().filter(move |run| run.chat_id == chat))
        });
        let mut turns = Vec::new();
        for run in running.await? {
            turns.push(self.abort(run.id).await?);
        }
        Ok(turns)
    }

    pub(crate) async fn ended(self: &Arc<Self>, run: RunId) -> Result<TurnView> {
        loop {
            match self.turn(run.clone()).await? {
                turn if turn.status == Status::Running => tokio::time::sleep(POLL).await,
                turn => return Ok(turn),
            }
        }
    }
}
