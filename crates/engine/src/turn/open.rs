//! The first transaction of a turn.

use std::sync::Arc;

use jiff::Timestamp;
use serde_json::{Map, Value};
use sufler_domain::{BranchId, Digest, DocumentId, ErrorCode, MessageId, Result, Role, RunId, TopicId, message};
use sufler_prompt::{Exchange, Utterance, clip};
use sufler_store::{Channel, Chat, Db, MessageLocation, Run, StateIndex, Status, TimelineEntry, Variant, VariantKind};

use super::{TurnRequest, Worker, check_text};
use crate::{
    Settings,
    api::{NewMessage, TurnIds, TurnView},
    knowledge::Assistant,
    profile::ResolvedProfile,
};

/// This limits what the turns of a visitor's chat store: messages, replies, blocks and states.
const MAX_VISITOR_CHAT_BYTES: usize = 4 << 20;
const MAX_REQUEST_ID_BYTES: usize = 200;
const TITLE_CHARS: usize = 60;

pub(super) enum Opening {
    New(Box<Job>),
    /// The request was seen before, and has its run already.
    Repeat,
}

/// Everything that a run depends on, read in the transaction that opened it.
pub(super) struct Job {
    pub(super) run: Run,
    pub(super) assistant: Arc<Assistant>,
    pub(super) profile: ResolvedProfile,
    pub(super) chat: Chat,
    pub(super) branch: BranchId,
    pub(super) selected_topics: Vec<TopicId>,
    pub(super) question: TimelineEntry,
    /// A regenerated reply answers the question as it stands, with no new transform.
    pub(super) is_new_question: bool,
    pub(super) history: Vec<Exchange>,
    /// How many messages come before those of `history`.
    pub(super) earlier_messages: usize,
    pub(super) state_index: StateIndex,
    /// The states, by their skills' names.
    pub(super) states: Map<String, Value>,
    pub(super) reply: Variant,
}

pub(super) struct Opener {
    pub(super) worker: Arc<Worker>,
    pub(super) settings: Arc<Settings>,
    pub(super) run_id: RunId,
    pub(super) assistant: Arc<Assistant>,
}

impl Opener {
    pub(super) fn open(self, db: &Db<'_>, request: TurnRequest) -> Result<(TurnIds, Opening)> {
        let (chat, message, edited) = match request {
            TurnRequest::Regenerate(message, branch) => {
                return Ok(self
                    .regenerate(db, db.locate(&message, branch.as_ref())?)?
                    .into_opening());
            }
            TurnRequest::Send(chat, message) => (db.chat(&chat)?, message, None),
            TurnRequest::Edit(id, message) => {
                let location = db.locate(&id, message.branch_id.as_ref())?;
                if location.entry.role != Role::User {
                    return Err(ErrorCode::InvalidRequest.with(message!("edit_of_a_reply", id)));
                }
                (location.chat.clone(), message, Some(location))
            }
        };
        check_text(&message.text)?;
        if let Some(run) = earlier_run_of(db, &chat, &message)? {
            return Ok((TurnView::load(db, run)?.ids, Opening::Repeat));
        }
        let branch = match edited {
            Some(location) => self
                .worker
                .fork(db, &chat.id, &location.branch, location.entry.position)?,
            None => db.branch_of(&chat, message.branch_id.as_ref())?,
        };
        Ok(self.send(db, chat, branch, message)?.into_opening())
    }

    fn send(self, db: &Db<'_>, mut chat: Chat, branch: BranchId, message: NewMessage) -> Result<Job> {
        self.worker.check_idle(db, &branch)?;
        if matches!(chat.channel, Channel::Widget | Channel::Telegram) && chat.size >= MAX_VISITOR_CHAT_BYTES {
            return Err(ErrorCode::ChatFull.with(message!("chat_full", mebibytes = MAX_VISITOR_CHAT_BYTES >> 20)));
        }
        if chat.title.is_empty() {
            chat.title = clip(
                &message.text.split_whitespace().collect::<Vec<_>>().join(" "),
                TITLE_CHARS,
            );
        }
        let request_digest = message.request_id.as_ref().map(|_| Digest::of(&message.text));
        let original = Variant::new(MessageId::generate(), VariantKind::Original, message.text);
        let question = TimelineEntry {
            position: db.append_message(&branch, Role::User, &original)?,
            message_id: original.message_id,
            role: Role::User,
            variant_id: original.id,
            prompt_text: original.prompt_text,
        };
        let mut job = self.pin_inputs(db, chat, branch, question, MessageId::generate())?;
        job.is_new_question = true;
        job.run.request_digest = request_digest;
        job.run.request_id = message.request_id;
        job.select(message.selected_document_ids.unwrap_or_default())?;
        db.append_message(&job.branch, Role::Assistant, &job.reply)?;
        db.open_run(&job.run)?;
        Ok(job)
    }

    fn regenerate(self, db: &Db<'_>, location: MessageLocation) -> Result<Job> {
        let MessageLocation { chat, branch, entry } = location;
        if entry.role != Role::Assistant {
            return Err(ErrorCode::InvalidRequest.with(message!("regeneration_of_a_question", id = entry.message_id)));
        }
        self.worker.check_idle(db, &branch)?;
        let Some(question) = db
            .timeline(&branch, entry.position, 1)?
            .pop()
            .filter(|before| before.role == Role::User)
        else {
            return Err(ErrorCode::InvalidRequest.with(message!("regeneration_of_an_operator")));
        };
        let first_run = db
            .variants(&entry.message_id)?
            .into_iter()
            .find_map(|variant| variant.run_id);
        let mut job = self.pin_inputs(db, chat, branch, question, entry.message_id)?;
        if let Some(first_run) = first_run {
            job.select(db.run(&first_run)?.selected)?;
        }
        db.add_variant(&job.reply)?;
        db.open_run(&job.run)?;
        Ok(job)
    }

    /// Reads history, state and profile as they stand before `question`, and makes `branch` the active one.
    fn pin_inputs(
        self,
        db: &Db<'_>,
        mut chat: Chat,
        branch: BranchId,
        question: TimelineEntry,
        reply: MessageId,
    ) -> Result<Job> {
        chat.active_branch_id = branch.clone();
        self.take_back_from_idle_operator(db, &mut chat)?;
        db.save_chat(&mut chat)?;

        let config = &self.assistant.config;
        let profile = ResolvedProfile::of_chat(&self.settings, config, &chat)?;
        let entries = db.timeline(&branch, question.position, profile.profile.budget().history_messages)?;
        let first_question = entries
            .iter()
            .find(|entry| entry.role == Role::User)
            .unwrap_or(&question);
        let reply = Variant {
            status: Status::Running,
            run_id: Some(self.run_id.clone()),
            ..Variant::new(reply, VariantKind::Generated, "")
        };
        let run = Run {
            chat_id: Some(chat.id.clone()),
            branch_id: Some(branch.clone()),
            variant_id: Some(reply.id.clone()),
            ..self.worker.new_run(self.run_id, &config.id, &profile)
        };
        let state_index = db.state_before(&branch, question.position)?;
        Ok(Job {
            earlier_messages: first_question.position,
            history: exchanges(entries),
            states: db.states(&state_index)?,
            state_index,
            is_new_question: false,
            selected_topics: Vec::new(),
            assistant: self.assistant,
            chat,
            run,
            profile,
            branch,
            question,
            reply,
        })
    }

    /// An operator who forgets to hand a chat back must not leave its visitor unanswered for ever.
    fn take_back_from_idle_operator(&self, db: &Db<'_>, chat: &mut Chat) -> Result<()> {
        let is_long_ago = |at| Timestamp::now().duration_since(at).unsigned_abs() >= self.settings.operator_idle;
        if chat.operator && chat.operator_at.is_none_or(is_long_ago) {
            chat.operator = false;
            db.close_handoff(&chat.id)?;
        }
        Ok(())
    }
}

impl Job {
    fn select(&mut self, documents: Vec<DocumentId>) -> Result<()> {
        self.selected_topics = self.assistant.topics_of_selected(&documents)?;
        self.run.selected = documents;
        Ok(())
    }

    fn into_opening(self) -> (TurnIds, Opening) {
        let ids = TurnIds {
            run_id: self.run.id.clone(),
            branch_id: self.branch.clone(),
            message_id: self.reply.message_id.clone(),
            variant_id: self.reply.id.clone(),
        };
        (ids, Opening::New(self.into()))
    }
}

fn earlier_run_of(db: &Db<'_>, chat: &Chat, message: &NewMessage) -> Result<Option<Run>> {
    let Some(request_id) = &message.request_id else {
        return Ok(None);
    };
    if !(1..=MAX_REQUEST_ID_BYTES).contains(&request_id.len()) {
        return Err(ErrorCode::InvalidRequest.with(message!("request_id_length", max = MAX_REQUEST_ID_BYTES)));
    }
    let run = db.run_of_request(&chat.id, request_id)?;
    if run
        .as_ref()
        .is_some_and(|run| run.request_digest != Some(Digest::of(&message.text)))
    {
        return Err(ErrorCode::RequestIdReused.with(message!("request_id_reused")));
    }
    Ok(run)
}

/// Pairs each question with its reply. A reply that failed has no text, and leaves its question alone.
fn exchanges(entries: Vec<TimelineEntry>) -> Vec<Exchange> {
    let mut exchanges: Vec<Exchange> = Vec::new();
    for entry in entries.into_iter().filter(|entry| !entry.prompt_text.is_empty()) {
        let utterance = Utterance {
            variant: entry.variant_id,
            text: entry.prompt_text,
        };
        if entry.role == Role::User {
            exchanges.push(Exchange {
                question: utterance,
                answer: None,
            });
        } else if let Some(exchange) = exchanges.last_mut() {
            exchange.answer = Some(utterance);
        }
    }
    exchanges
}
