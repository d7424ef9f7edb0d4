//! Everything that can be done to a chat without starting a turn.

use std::sync::Arc;

use serde_json::json;
use sufler_domain::{
    Access, Block, BranchId, ChatId, ErrorCode, Language, MessageId, Result, Role, SkillBlock, message,
};
use sufler_store::{
    Channel, ChatFilter, Db, Durability::PowerLoss, Status, Store, TimelineEntry, Variant, VariantKind,
};

use super::assistants::public_config;
use crate::{
    AssistantConfig, Caller, Profile,
    api::{
        BranchView, ChatChanges, ChatList, ChatQuery, ChatView, ChatWithBranches, Deleted, Fork, MessageList,
        MessageQuery, MessageView, NewBranch, NewChat, NewVisitorChat, Page, ReplyContent, Rewording, Selection,
        VariantView, VisitorChat,
    },
    caller::{page_size, visitor_owner},
    knowledge::Knowledge,
    new_token,
    profile::ResolvedProfile,
    settings::SharedSettings,
    turn::{Worker, check_text},
};

const MAX_TITLE_CHARS: usize = 200;

pub struct Chats {
    pub(super) store: Store,
    pub(super) knowledge: Arc<Knowledge>,
    pub(super) settings: SharedSettings,
    pub(super) worker: Arc<Worker>,
}

impl Chats {
    pub async fn create(&self, caller: &Caller, channel: Channel, request: NewChat) -> Result<ChatView> {
        let permit = caller.require(Access::Chat)?;
        permit.check_assistant(&request.assistant)?;
        let config = self.knowledge.assistant(&request.assistant)?.config.clone();
        self.insert(&config, channel, permit.owner(), request.consent_shown)
            .await
    }

    /// Anyone may ask. `site` is the origin of the page that asks, unless that is one of the server's own or no page.
    pub async fn create_for_visitor(
        &self,
        assistant: &str,
        site: Option<&str>,
        request: NewVisitorChat,
    ) -> Result<VisitorChat> {
        let config = public_config(&self.knowledge, assistant)?;
        let is_allowed = |site: &str| config.origins.iter().any(|allowed| allowed == site || allowed == "*");
        if !site.is_none_or(is_allowed) {
            return Err(ErrorCode::Forbidden.with(message!("site_not_allowed")));
        }
        let token = new_token()?;
        let chat = self
            .insert(
                &config,
                Channel::Widget,
                Some(visitor_owner(&token)),
                request.consent_shown,
            )
            .await?;
        Ok(VisitorChat { id: chat.id, token })
    }

    async fn insert(
        &self,
        config: &AssistantConfig,
        channel: Channel,
        owner: Option<String>,
        consent_shown: Option<Language>,
    ) -> Result<ChatView> {
        let assistant = config.id.clone();
        let consent = consent_shown.and_then(|language| config.consent(language));
        let write = self.store.write(PowerLoss, move |db| {
            let chat = db.create_chat(&assistant, channel, owner.as_deref())?;
            if let Some(text) = consent {
                db.note_consent(&chat.id, &text)?;
            }
            Ok(chat.into())
        });
        write.await
    }

    pub async fn list(&self, caller: &Caller, query: ChatQuery) -> Result<ChatList> {
        let page = Page {
            assistant: query.assistant,
            limit: query.limit,
            offset: query.offset,
            is_export: false,
        };
        let filter = ChatFilter {
            channel: query.channel,
            text: query.q.filter(|text| !text.is_empty()),
            ..caller.require(Access::Chat)?.filter(&page)
        };
        let chats = self.store.read(move |db| db.chats(&filter)).await?;
        Ok(ChatList {
            chats: chats.into_iter().map(ChatView::from).collect(),
        })
    }

    pub async fn get(&self, caller: &Caller, id: ChatId) -> Result<ChatWithBranches> {
        let permit = caller.require(Access::Chat)?;
        let read = self.store.read(move |db| {
            let chat = permit.chat(db, &id)?.into();
            let branches = db.branches(&id)?.into_iter().map(BranchView::from).collect();
            Ok(ChatWithBranches { chat, branches })
        });
        read.await
    }

    pub async fn change(&self, caller: &Caller, id: ChatId, changes: ChatChanges) -> Result<ChatView> {
        let permit = caller.require(Access::Chat)?;
        let write = self.store.write(PowerLoss, move |db| {
            let mut chat = permit.chat(db, &id)?;
            if let Some(title) = changes.title.as_deref().map(str::trim) {
                if !(1..=MAX_TITLE_CHARS).contains(&title.chars().count()) {
                    return Err(ErrorCode::InvalidRequest.with(message!("chat_title_length", max = MAX_TITLE_CHARS)));
                }
                chat.title = title.to_owned();
            }
            chat.active_branch_id = db.branch_of(&chat, changes.active_branch_id.as_ref())?;
            db.save_chat(&mut chat)?;
            Ok(chat.into())
        });
        write.await
    }

    /// `None` returns the chat to its assistant's profile.
    pub async fn set_profile(&self, caller: &Caller, id: ChatId, profile: Option<Profile>) -> Result<ChatView> {
        let permit = caller.require(Access::Admin)?;
        let knowledge = self.knowledge.clone();
        let settings = self.settings.get();
        let write = self.store.write(PowerLoss, move |db| {
            let mut chat = permit.chat(db, &id)?;
            chat.profile = profile.as_ref().map(|profile| json!(profile));
            let config = knowledge.assistant(&chat.assistant)?.config.clone();
            let resolved = ResolvedProfile::of_chat(&settings, &config, &chat)?.profile;
            resolved.check()?;
            resolved.check_models(&settings.providers)?;
            if let Some(template) = profile.and_then(|profile| profile.template) {
                config.check_template("template", &template)?;
            }
            db.save_chat(&mut chat)?;
            Ok(chat.into())
        });
        write.await
    }

    pub async fn delete(&self, caller: &Caller, id: ChatId) -> Result<Deleted> {
        let permit = caller.require(Access::Chat)?;
        let id = self.store.read(move |db| Ok(permit.chat(db, &id)?.id)).await?;
        self.worker.abort_chat(&id).await?;
        self.knowledge.forget_attachments(&id);
        let deleted = Deleted::new(&id);
        self.store.write(PowerLoss, move |db| db.delete_chat(&id)).await?;
        Ok(deleted)
    }

    pub async fn messages(&self, caller: &Caller, chat: ChatId, query: MessageQuery) -> Result<MessageList> {
        let permit = caller.require(Access::Visitor)?;
        let read = self.store.read(move |db| {
            let branch_id = db.branch_of(&permit.chat(db, &chat)?, query.branch_id.as_ref())?;
            let mut messages = Vec::new();
            for entry in db.timeline(&branch_id, query.before.unwrap_or(usize::MAX), page_size(query.limit))? {
                messages.push(message_view(db, entry)?);
            }
            Ok(MessageList { branch_id, messages })
        });
        read.await
    }

    /// Gives the branch's latest block of a skill's own, which the registry can export as a file.
    pub async fn latest_skill_block(
        &self,
        caller: &Caller,
        chat: ChatId,
        branch: Option<BranchId>,
        type_name: Option<&'static str>,
    ) -> Result<SkillBlock> {
        let permit = caller.require(Access::Visitor)?;
        let read = self.store.read(move |db| {
            let branch = db.branch_of(&permit.chat(db, &chat)?, branch.as_ref())?;
            for entry in db.timeline(&branch, usize::MAX, usize::MAX)?.iter().rev() {
                for block in ReplyContent::of(&db.variant(&entry.variant_id)?)?
                    .blocks
                    .into_iter()
                    .rev()
                {
                    if let Block::Skill(block) = block
                        && type_name.is_none_or(|wanted| block.type_name == wanted)
                    {
                        return Ok(block);
                    }
                }
            }
            Err(ErrorCode::NotFound.with(message!("chat_has_no_document", chat)))
        });
        read.await
    }

    pub async fn select(&self, caller: &Caller, message: MessageId, selection: Selection) -> Result<VariantView> {
        let permit = caller.require(Access::Chat)?;
        let worker = self.worker.clone();
        let write = self.store.write(PowerLoss, move |db| {
            let location = permit.message(db, &message, selection.branch_id.as_ref())?;
            let variant = db.variant(&selection.variant_id)?;
            if variant.message_id != message {
                return Err(ErrorCode::NotFound.with(message!("variant_of_another_message", id = variant.id)));
            }
            worker.check_idle(db, &location.branch)?;
            if variant.status == Status::Running {
                return Err(ErrorCode::BranchBusy.with(message!("variant_still_running")));
            }
            db.select(&location.branch, &variant)?;
            VariantView::of(&variant)
        });
        write.await
    }

    /// Rewords a reply by hand. The new variant is selected, and keeps the state of the one that it replaces.
    pub async fn reword(&self, caller: &Caller, message: MessageId, rewording: Rewording) -> Result<VariantView> {
        let permit = caller.require(Access::Chat)?;
        check_text(&rewording.text)?;
        let worker = self.worker.clone();
        let write = self.store.write(PowerLoss, move |db| {
            let location = permit.message(db, &message, rewording.branch_id.as_ref())?;
            if location.entry.role != Role::Assistant {
                return Err(ErrorCode::InvalidRequest.with(message!("rewording_of_a_question", id = message)));
            }
            worker.check_idle(db, &location.branch)?;
            let state = db.variant(&location.entry.variant_id)?.state;
            let variant = Variant {
                state,
                ..Variant::new(message, VariantKind::Edited, rewording.text)
            };
            db.add_variant(&variant)?;
            db.select(&location.branch, &variant)?;
            VariantView::of(&variant)
        });
        write.await
    }

    /// Makes a new, active branch that ends with the message.
    pub async fn fork(&self, caller: &Caller, chat: ChatId, fork: Fork) -> Result<NewBranch> {
        let permit = caller.require(Access::Chat)?;
        let worker = self.worker.clone();
        let write = self.store.write(PowerLoss, move |db| {
            let mut chat = permit.chat(db, &chat)?;
            let location = db.locate(&fork.from_message_id, fork.branch_id.as_ref())?;
            if location.chat.id != chat.id {
                return Err(ErrorCode::NotFound.with(message!("message_of_another_chat", id = fork.from_message_id)));
            }
            chat.active_branch_id = worker.fork(db, &chat.id, &location.branch, location.entry.position + 1)?;
            db.save_chat(&mut chat)?;
            Ok(NewBranch {
                id: chat.active_branch_id,
            })
        });
        write.await
    }
}

fn message_view(db: &Db<'_>, entry: TimelineEntry) -> Result<MessageView> {
    Ok(MessageView {
        variants: db
            .variants(&entry.message_id)?
            .iter()
            .map(VariantView::of)
            .collect::<Result<_>>()?,
        id: entry.message_id,
        position: entry.position,
        role: entry.role,
        selected_variant_id: entry.variant_id,
        text: entry.prompt_text,
    })
}
