//! Finding the chat of a client that keeps no ids, and sends its whole history with every message.

use std::sync::Arc;

use serde_json::json;
use sufler_domain::{Access, BranchId, ChatId, Digest, Result, RunId};
use sufler_store::{Channel, Db, Durability};

use crate::{
    Caller, RunHandle, TurnRequest,
    api::{NewMessage, TurnView},
    turn::{Pipeline, Worker, check_text},
};

/// Of a history that was never seen, only this many of the last questions are played again.
const MAX_REPLAYED: usize = 10;

pub struct Threads {
    pub(super) pipeline: Arc<Pipeline>,
}

/// A conversation as its client tells it.
#[derive(Debug, Clone)]
pub struct Thread {
    pub assistant: String,
    /// Each question, with the reply that the client holds.
    pub history: Vec<(String, String)>,
    pub question: String,
}

/// The digests by which the start of a history is known.
struct Fingerprint {
    whole: Digest,
    /// This one finds a chat whose client has reworded the replies.
    questions_alone: Digest,
}

/// Where a thread goes on.
struct Continuation {
    chat: ChatId,
    branch: BranchId,
    /// How many exchanges of the history that branch has already.
    known: usize,
}

impl Threads {
    /// Goes on where the history ends. One that was edited or regenerated becomes a branch.
    pub async fn begin(&self, caller: &Caller, thread: &Thread) -> Result<RunHandle> {
        let permit = caller.require(Access::Chat)?;
        permit.check_assistant(&thread.assistant)?;
        check_text(&thread.question)?;
        let assistant = self.pipeline.knowledge.assistant(&thread.assistant)?.config.id.clone();
        let fingerprints = fingerprints(thread, permit.owner());
        let worker = self.pipeline.worker.clone();
        let find = self.pipeline.store.write(Durability::Crash, move |db| {
            if let Some(continuation) = find_continuation(db, &worker, &fingerprints)? {
                return Ok(continuation);
            }
            let chat = db.create_chat(&assistant, Channel::OpenAi, permit.owner().as_deref())?;
            Ok(Continuation {
                chat: chat.id,
                branch: chat.active_branch_id,
                known: 0,
            })
        });
        let Continuation { chat, branch, known } = find.await?;

        let request = |text: &str| {
            TurnRequest::Send(
                chat.clone(),
                NewMessage {
                    branch_id: Some(branch.clone()),
                    ..NewMessage::text(text)
                },
            )
        };
        let first_replayed = known.max(thread.history.len().saturating_sub(MAX_REPLAYED));
        for (question, _) in &thread.history[first_replayed..] {
            if check_text(question).is_ok() {
                self.pipeline.begin(caller, request(question)).await?.finish().await?;
            }
        }
        self.pipeline.begin(caller, request(&thread.question)).await
    }

    /// Notes how the thread now ends. `reply` is the text as the client got it.
    pub async fn remember(&self, caller: &Caller, mut thread: Thread, reply: String, run: RunId) -> Result<()> {
        let permit = caller.require(Access::Chat)?;
        thread.history.push((std::mem::take(&mut thread.question), reply));
        let Some(last) = fingerprints(&thread, permit.owner()).pop() else {
            return Ok(());
        };
        let write = self.pipeline.store.write(Durability::Crash, move |db| {
            db.note_thread(&last.whole, &run)?;
            db.note_thread(&last.questions_alone, &run)
        });
        write.await
    }
}

/// Gives one for each length of the history, from 1. They depend on the owner, so nobody finds another's thread.
fn fingerprints(thread: &Thread, owner: Option<String>) -> Vec<Fingerprint> {
    let mut whole = Digest::of(&json!([owner, thread.assistant]).to_string());
    let mut questions_alone = whole.clone();
    let mut fingerprints = Vec::new();
    for (question, reply) in &thread.history {
        whole = Digest::of(&json!([whole, question.trim(), reply.trim()]).to_string());
        questions_alone = Digest::of(&json!([questions_alone, question.trim()]).to_string());
        fingerprints.push(Fingerprint {
            whole: whole.clone(),
            questions_alone: questions_alone.clone(),
        });
    }
    fingerprints
}

/// Finds the longest start of the history that is known. If someone has gone on from there before, it forks.
fn find_continuation(db: &Db<'_>, worker: &Worker, fingerprints: &[Fingerprint]) -> Result<Option<Continuation>> {
    for (index, fingerprint) in fingerprints.iter().enumerate().rev() {
        for digest in [&fingerprint.whole, &fingerprint.questions_alone] {
            let Some((run, was_continued)) = db.take_thread(digest)? else {
                continue;
            };
            let ids = TurnView::load(db, db.run(&run)?)?.ids;
            let location = db.locate(&ids.message_id, Some(&ids.branch_id))?;
            let mut branch = location.branch;
            if was_continued {
                branch = worker.fork(db, &location.chat.id, &branch, location.entry.position + 1)?;
            }
            return Ok(Some(Continuation {
                chat: location.chat.id,
                branch,
                known: index + 1,
            }));
        }
    }
    Ok(None)
}
