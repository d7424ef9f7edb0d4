//! Erasing a chat or a document for good, and letting old chats expire.

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::Value;
use sufler_domain::{Access, ChatId, DocumentId, ErrorCode, Message, Result, excerpt, message};
use sufler_store::{Db, Durability, Erasure, Store};

use super::documents::remove_from_assistant;
use crate::{
    AssistantConfig, Caller,
    api::{DocumentToErase, Erased, ErasureView},
    knowledge::Knowledge,
    settings::SharedSettings,
    turn::Worker,
};

pub struct Erasures {
    pub(super) store: Store,
    pub(super) knowledge: Arc<Knowledge>,
    pub(super) settings: SharedSettings,
    pub(super) worker: Arc<Worker>,
}

impl Erasures {
    /// It can be repeated, to finish an erasure that has failed halfway.
    pub async fn erase_chat(&self, caller: &Caller, id: ChatId) -> Result<Erased> {
        let permit = caller.require(Access::Admin)?;
        let wanted = id.clone();
        if let Err(error) = self.store.read(move |db| permit.chat(db, &wanted)).await {
            // Once a chat is gone, nothing says whose it was, so only a caller who has all assistants may repeat it.
            if error.code != ErrorCode::NotFound || caller.check(Access::Owner).is_err() {
                return Err(error);
            }
            let earlier = self.store.read(move |db| last_erasure(db, id.as_str())).await?;
            return self.finish(earlier.ok_or(error)?, Vec::new()).await;
        }

        self.worker.abort_chat(&id).await?;
        self.knowledge.forget_attachments(&id);
        let knowledge = self.knowledge.clone();
        let erase = self.store.write_alone(move |db| {
            let erasure = db.erase_chat(&id)?;
            knowledge.sweep(db)?;
            Ok(erasure)
        });
        self.finish(erase.await?, Vec::new()).await
    }

    /// It can be repeated too.
    pub async fn erase_document(&self, caller: &Caller, assistant: &str, request: DocumentToErase) -> Result<Erased> {
        caller.require(Access::Admin)?.check_assistant(assistant)?;
        let name = request.document;
        let assistant = self.knowledge.current(assistant).await?;
        let config = assistant.config.clone();
        let id = config.document_id(&name);

        let listed = assistant.document(&id).ok();
        let was_listed = listed.is_some();
        if let Some(document) = listed {
            remove_from_assistant(&self.store, &assistant, document).await?;
            self.knowledge.current(&config.id).await?;
        }
        drop(assistant);
        self.knowledge.purge(&config.id).await?;
        self.wait_for_turns_of(&config.id).await?;

        let is_in_folder = config.folder_file(&name).is_some();
        let mut left = Vec::new();
        if is_in_folder {
            left.push(message!("erased_file_still_in_folder", name));
        }
        let knowledge = self.knowledge.clone();
        let erase = self.store.write_alone(move |db| {
            if !was_listed && !db.is_source(&id)? {
                let earlier = last_erasure(db, id.as_str())?;
                if earlier.is_some() || !is_in_folder {
                    knowledge.sweep(db)?;
                    return Ok(earlier);
                }
            }
            forget_in_states(db, &config, &id)?;
            let erasure = db.erase_document(&id)?;
            knowledge.sweep(db)?;
            Ok(Some(erasure))
        });
        let Some(erasure) = erase.await? else {
            // A file that is gone and was never quoted leaves no record, but its text may lie in the database's free pages.
            self.compact().await?;
            return Err(ErrorCode::NotFound.with(message!("document_to_erase_not_found", name = excerpt(&name))));
        };
        self.finish(erasure, left).await
    }

    /// A turn under way may still quote a file that has just been removed.
    async fn wait_for_turns_of(&self, assistant: &str) -> Result<()> {
        for run in self.store.read(|db| db.running()).await? {
            if run.assistant == assistant && run.chat_id.is_some() {
                self.worker.wait_until_ended(run.id).await?;
            }
        }
        Ok(())
    }

    async fn compact(&self) -> Result<()> {
        let compacted = self.store.compact().await;
        compacted.map_err(|cause| cause.code.with(message!("erasure_not_compacted", cause)))
    }

    /// Rewrites the database's files, and names the copies that it can't reach.
    async fn finish(&self, erasure: Erasure, mut left: Vec<Message>) -> Result<Erased> {
        let begun_at = Timestamp::now();
        self.compact().await?;
        self.store
            .write(Durability::PowerLoss, move |db| db.note_compaction(begun_at))
            .await?;
        if let Some(folder) = &self.settings.get().data_folder {
            for copy in self.store.earlier_copies(folder) {
                let name = copy.file_name().unwrap_or_default().to_string_lossy().into_owned();
                left.push(message!("erased_text_in_earlier_copy", name));
            }
        }
        Ok(Erased {
            erasure: ErasureView {
                compacted: true,
                ..erasure.into()
            },
            complete: left.is_empty(),
            left: left.into_iter().map(|message| message.english).collect(),
        })
    }

    /// Deletes the chats and searches that were last active before a time, and returns how many there were.
    pub async fn expire(&self, caller: &Caller, before: Timestamp) -> Result<usize> {
        caller.check(Access::Owner)?;
        let knowledge = self.knowledge.clone();
        let expire = self.store.write_alone(move |db| {
            let count = db.expire(before)?;
            if count > 0 {
                knowledge.sweep(db)?;
            }
            Ok(count)
        });
        expire.await
    }
}

fn forget_in_states(db: &Db<'_>, config: &AssistantConfig, document: &DocumentId) -> Result<()> {
    for mut stored in db.states_drawing_on(document)? {
        stored.state = match config.skills.iter().find(|skill| skill.name() == stored.skill) {
            Some(skill) => skill.forget_files(stored.state),
            None => Value::Null,
        };
        db.save_state(&stored)?;
    }
    Ok(())
}

fn last_erasure(db: &Db<'_>, subject: &str) -> Result<Option<Erasure>> {
    Ok(db.erasures()?.into_iter().rfind(|erasure| erasure.subject == subject))
}
