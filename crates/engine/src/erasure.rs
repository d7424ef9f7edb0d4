//! Erasing a chat or a document, and letting old chats expire.

use std::sync::Arc;

use jiff::Timestamp;
use sufler_domain::{ChatId, Digest, DocumentId, Error, Result};
use sufler_store::{Db, Erasure};

use crate::{Engine, Shelf};

impl Engine {
    pub async fn erase_chat(self: &Arc<Self>, chat: ChatId) -> Result<Erasure> {
        self.abort_chat(chat.clone()).await?;
        let engine = self.clone();
        let erasure = self.store.write_alone(move |db| engine.swept(db, db.erase_chat(&chat)?)).await?;
        self.store.compact().await.map(|()| erasure)
    }

    /// By name, since it may have been removed long ago.
    pub async fn erase_document(self: &Arc<Self>, assistant: &str, name: String) -> Result<Erasure> {
        let (shelf, id) = (Shelf::Assistant(assistant.into()), DocumentId::of(assistant, &name));
        let is_listed = self.current(&shelf).await?.file(&id).is_ok();
        if is_listed {
            self.remove_file(&shelf, &id).await?;
            self.current(&shelf).await?;
        }
        // A turn under way may still quote it.
        for run in self.read(|_, db| db.running()).await? {
            if run.assistant == assistant && run.chat_id.is_some() {
                self.ended(run.id).await?;
            }
        }
        let (engine, assistant) = (self.clone(), assistant.to_owned());
        let erase = self.store.write_alone(move |db| {
            if !is_listed && db.runs_naming(&assistant, &id, &name)?.is_empty() {
                return Err(Error::not_found("document", &name, "Give its name as it was listed or cited."));
            }
            engine.swept(db, db.erase_document(&assistant, &id, &name)?)
        });
        let erasure = erase.await?;
        self.store.compact().await.map(|()| erasure)
    }

    /// Returns how many chats and searches have gone.
    pub async fn expire(self: &Arc<Self>, before: Timestamp) -> Result<usize> {
        let engine = self.clone();
        let expire = self.store.write_alone(move |db| match db.expire(before)? {
            0 => Ok(0),
            count => engine.swept(db, count),
        });
        expire.await
    }

    /// Vectors are a cache: those of other chats' attachments go too, and are made again when needed.
    fn swept<T>(&self, db: &Db<'_>, done: T) -> Result<T> {
        let assistants = self.assistants();
        let texts = assistants.iter().flat_map(|assistant| assistant.knowledge.texts_to_embed());
        db.sweep(&texts.map(|text| Digest::of(&text)).collect()).map(|()| done)
    }
}
