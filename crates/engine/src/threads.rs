//! Finding the chat of a client that keeps no ids, and sends its whole history with every message.

use std::sync::Arc;

use serde_json::json;
use sufler_domain::{BranchId, ChatId, Digest, Result, RunId};
use sufler_store::{Channel, Db, Durability};

use crate::{Engine, NewMessage, Request, RunHandle, TurnView, open::check_text};

/// Of a history that was never seen, only the last questions are played again.
const MOST_REPLAYED: usize = 10;

/// A conversation as its client tells it.
#[derive(Debug, Clone)]
pub struct Thread {
    pub assistant: String,
    /// A thread is looked for among this owner's alone.
    pub owner: Option<String>,
    /// Each question, with the reply that the client holds.
    pub history: Vec<(String, String)>,
    pub question: String,
}

impl Thread {
    /// For each length of the history, from 1: the digest of it all, and that of its questions alone. The second finds a
    /// chat whose client has reworded the replies.
    fn digests(&self) -> Vec<[Digest; 2]> {
        let root = Digest::of(&json!([self.owner, self.assistant]).to_string());
        let step = |[whole, asked]: &mut [Digest; 2], (question, reply): &(String, String)| {
            *whole = Digest::of(&json!([whole, question.trim(), reply.trim()]).to_string());
            *asked = Digest::of(&json!([asked, question.trim()]).to_string());
            Some([whole.clone(), asked.clone()])
        };
        self.history.iter().scan([root.clone(), root], step).collect()
    }
}

impl Engine {
    /// Goes on where the history ends. An edited or regenerated one becomes a branch.
    pub async fn continue_thread(self: &Arc<Self>, thread: &Thread) -> Result<RunHandle> {
        check_text(&thread.question)?;
        let (assistant, owner) = (self.assistant(&thread.assistant)?.id.clone(), thread.owner.clone());
        let digests = thread.digests();
        let find = self.write(Durability::Crash, move |engine, db| {
            for (index, pair) in digests.iter().enumerate().rev() {
                for digest in pair {
                    if let Some((run, is_continued)) = db.take_thread(digest)? {
                        return Ok((engine.place_after(db, &run, is_continued)?, index + 1));
                    }
                }
            }
            let chat = db.create_chat(&assistant, Channel::OpenAi, owner.as_deref())?;
            Ok(((chat.id, chat.active_branch_id), 0))
        });
        let ((chat, branch), known) = find.await?;
        let send = |text: &str| {
            let message = NewMessage { text: text.into(), branch_id: Some(branch.clone()), ..NewMessage::default() };
            self.begin(Request::Send(chat.clone(), message))
        };
        let unseen = &thread.history[known.max(thread.history.len().saturating_sub(MOST_REPLAYED))..];
        for (question, _) in unseen.iter().filter(|(question, _)| check_text(question).is_ok()) {
            send(question).await?.finish().await?;
        }
        send(&thread.question).await
    }

    /// `reply` is the text as the client got it.
    pub async fn remember_thread(self: &Arc<Self>, mut thread: Thread, reply: String, run: RunId) -> Result<()> {
        thread.history.push((std::mem::take(&mut thread.question), reply));
        let digests = thread.digests().pop().into_iter().flatten();
        self.write(Durability::Crash, move |_, db| { digests }.try_for_each(|digest| db.note_thread(&digest, &run)))
            .await
    }

    fn place_after(&self, db: &Db<'_>, run: &RunId, is_continued: bool) -> Result<(ChatId, BranchId)> {
        let ids = TurnView::load(db, db.run(run)?)?.ids;
        let place = db.place(&ids.message_id, Some(&ids.branch_id))?;
        let branch = match is_continued {
            true => self.fork_at(db, &place.chat, &place.branch, place.entry.position + 1)?,
            false => place.branch,
        };
        Ok((place.chat.id, branch))
    }
}
