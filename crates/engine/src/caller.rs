//! Who is asking, and what they may reach.
//!
//! A service starts with [`Caller::require`], and then loads chats, messages and runs only through the [`Permit`] that
//! it gives. So no adapter can forget a check.

use sufler_domain::{Access, BranchId, ChatId, Digest, Error, ErrorCode, KeyId, MessageId, Result, RunId, message};
use sufler_store::{Chat, ChatFilter, Db, KeyRole, MessageLocation, Run};

use crate::api::Page;

const DEFAULT_PAGE_SIZE: usize = 100;
const MAX_PAGE_SIZE: usize = 1000;

#[derive(Debug, Clone)]
pub enum Caller {
    Anonymous,
    /// A visitor's token opens the one chat that has this owner.
    Visitor {
        owner: String,
    },
    /// `assistants` is `None` if the key is for all of them.
    Key {
        id: KeyId,
        role: KeyRole,
        assistants: Option<Vec<String>>,
    },
    /// The holder of the admin token, and the adapters that work within this process.
    Owner,
}

pub fn new_token() -> Result<String> {
    let mut random = [0; 24];
    getrandom::fill(&mut random)
        .map_err(|error| Error::internal(format!("the system gives no random numbers ({error})")))?;
    Ok(format!("sufler_{}", hex::encode(random)))
}

/// Gives what a visitor's chat is marked with.
pub(crate) fn visitor_owner(token: &str) -> String {
    format!("visitor:{}", Digest::of(token))
}

impl Caller {
    fn access(&self) -> Access {
        match self {
            Self::Anonymous => Access::Anyone,
            Self::Visitor { .. } => Access::Visitor,
            Self::Key {
                role: KeyRole::Chat, ..
            } => Access::Chat,
            Self::Key {
                role: KeyRole::Operator,
                ..
            } => Access::Operator,
            Self::Key {
                role: KeyRole::Admin,
                assistants: Some(_),
                ..
            } => Access::Admin,
            Self::Key {
                role: KeyRole::Admin,
                assistants: None,
                ..
            }
            | Self::Owner => Access::Owner,
        }
    }

    /// Fails if the caller's role is too low. An adapter may ask early, to refuse a request before it reads the body.
    pub fn check(&self, needed: Access) -> Result<()> {
        if self.access() < needed {
            return Err(ErrorCode::Forbidden.with(message!("role_too_low")));
        }
        Ok(())
    }

    pub(crate) fn require(&self, needed: Access) -> Result<Permit> {
        self.check(needed)?;
        Ok(Permit(self.clone()))
    }

    /// Gives an error as this caller may see it. One about the server's own affairs may name a path, an address or a
    /// provider, and those are not for strangers.
    pub fn visible_error(&self, error: Error) -> Error {
        let is_internal = match error.code {
            ErrorCode::NotReady | ErrorCode::Interrupted | ErrorCode::TurnTimeout => false,
            ErrorCode::InvalidSettings | ErrorCode::InvalidTemplate | ErrorCode::ContextOverflow => true,
            code => code.http_status() >= 500,
        };
        if is_internal && self.access() <= Access::Visitor {
            return ErrorCode::Unavailable.with(message!("unavailable"));
        }
        error
    }
}

/// A caller whose role has been checked. It tells which assistants and chats are theirs.
#[derive(Clone)]
pub(crate) struct Permit(Caller);

impl Permit {
    /// Gives what the chats that they start are marked with.
    pub(crate) fn owner(&self) -> Option<String> {
        match &self.0 {
            Caller::Visitor { owner } => Some(owner.clone()),
            Caller::Key { id, .. } => Some(id.to_string()),
            Caller::Anonymous | Caller::Owner => None,
        }
    }

    /// Staff see everyone's chats, and the others see only their own.
    fn is_staff(&self) -> bool {
        self.0.access() >= Access::Operator
    }

    fn assistants(&self) -> Option<&[String]> {
        match &self.0 {
            Caller::Key { assistants, .. } => assistants.as_deref(),
            _ => None,
        }
    }

    pub(crate) fn reaches(&self, assistant: &str) -> bool {
        self.assistants().is_none_or(|own| own.iter().any(|id| id == assistant))
    }

    pub(crate) fn check_assistant(&self, assistant: &str) -> Result<()> {
        if !self.reaches(assistant) {
            return Err(ErrorCode::Forbidden.with(message!("key_not_for_assistant")));
        }
        Ok(())
    }

    fn check_chat(&self, chat: &Chat) -> Result<()> {
        if !self.is_staff() && chat.owner != self.owner() {
            return Err(ErrorCode::Forbidden.with(message!("chat_not_own")));
        }
        self.check_assistant(&chat.assistant)
    }

    pub(crate) fn chat(&self, db: &Db<'_>, id: &ChatId) -> Result<Chat> {
        let chat = db.chat(id)?;
        self.check_chat(&chat)?;
        Ok(chat)
    }

    pub(crate) fn message(&self, db: &Db<'_>, id: &MessageId, branch: Option<&BranchId>) -> Result<MessageLocation> {
        // The chat is checked first, so that a stranger learns nothing of its branches.
        self.check_chat(&db.locate(id, None)?.chat)?;
        db.locate(id, branch)
    }

    pub(crate) fn run(&self, db: &Db<'_>, id: &RunId) -> Result<Run> {
        let run = db.run(id)?;
        match &run.chat_id {
            Some(chat) => self.check_chat(&db.chat(chat)?)?,
            None if self.is_staff() => self.check_assistant(&run.assistant)?,
            None => return Err(ErrorCode::Forbidden.with(message!("run_not_own"))),
        }
        Ok(run)
    }

    /// Narrows a listing to the chats that they may see.
    pub(crate) fn filter(&self, page: &Page) -> ChatFilter {
        let assistants = match &page.assistant {
            Some(id) if self.reaches(id) => Some(vec![id.clone()]),
            Some(_) => Some(Vec::new()),
            None => self.assistants().map(Vec::from),
        };
        ChatFilter {
            assistants,
            owner: if self.is_staff() { None } else { self.owner() },
            limit: page_size(page.limit),
            offset: page.offset,
            ..ChatFilter::default()
        }
    }
}

pub(crate) fn page_size(limit: Option<usize>) -> usize {
    limit.unwrap_or(DEFAULT_PAGE_SIZE).min(MAX_PAGE_SIZE)
}
