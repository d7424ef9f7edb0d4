//! Starting, watching and stopping turns.

use std::sync::Arc;

use sufler_domain::{Access, Block, ChatId, ErrorCode, Result, RunId, SkillBlock, Table, message};

use crate::{
    Caller, RunHandle, TurnRequest,
    api::{NewMessage, TurnList, TurnView},
    turn::Pipeline,
};

pub struct Turns {
    pub(super) pipeline: Arc<Pipeline>,
}

impl Turns {
    /// Returns once the message is stored. The turn then goes on whether or not anyone listens.
    pub async fn begin(&self, caller: &Caller, request: TurnRequest) -> Result<RunHandle> {
        self.pipeline.begin(caller, request).await
    }

    /// Sends a message, and waits for the whole reply.
    pub async fn send(&self, caller: &Caller, chat: &ChatId, message: NewMessage) -> Result<TurnView> {
        self.begin(caller, TurnRequest::Send(chat.clone(), message))
            .await?
            .finish()
            .await
    }

    /// Gives a turn as it stands now.
    pub async fn get(&self, caller: &Caller, run: RunId) -> Result<TurnView> {
        let run = self.check_run(caller, run).await?;
        Ok(self.pipeline.worker.turn(run).await?.visible_to(caller))
    }

    pub async fn table(&self, caller: &Caller, run: RunId) -> Result<Table> {
        for block in self.get(caller, run.clone()).await?.content.blocks {
            if let Block::Table(table) = block {
                return Ok(table);
            }
        }
        Err(ErrorCode::NotFound.with(message!("table_not_found", run)))
    }

    /// Gives the block of a skill's own that a reply holds.
    pub async fn skill_block(&self, caller: &Caller, run: RunId, type_name: Option<&str>) -> Result<SkillBlock> {
        for block in self.get(caller, run.clone()).await?.content.blocks {
            if let Block::Skill(block) = block
                && type_name.is_none_or(|wanted| block.type_name == wanted)
            {
                return Ok(block);
            }
        }
        Err(ErrorCode::NotFound.with(message!("run_has_no_document", run)))
    }

    /// Stops a run and returns its turn, with whatever had been shown. A finished run stays as it is.
    pub async fn abort(&self, caller: &Caller, run: RunId) -> Result<TurnView> {
        let run = self.check_run(caller, run).await?;
        Ok(self.pipeline.worker.abort(run).await?.visible_to(caller))
    }

    /// Stops the runs of all of a chat's branches.
    pub async fn abort_chat(&self, caller: &Caller, chat: ChatId) -> Result<TurnList> {
        let permit = caller.require(Access::Visitor)?;
        let chat = self.pipeline.store.read(move |db| permit.chat(db, &chat)).await?;
        let turns = self.pipeline.worker.abort_chat(&chat.id).await?;
        Ok(TurnList {
            turns: turns.into_iter().map(|turn| turn.visible_to(caller)).collect(),
        })
    }

    async fn check_run(&self, caller: &Caller, run: RunId) -> Result<RunId> {
        let permit = caller.require(Access::Visitor)?;
        self.pipeline.store.read(move |db| Ok(permit.run(db, &run)?.id)).await
    }
}
