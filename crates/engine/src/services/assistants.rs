//! Listing assistants, checking them, and searching their files.

use std::sync::Arc;

use sufler_domain::{Access, ErrorCode, Lookup, Result, Role, excerpt, message};

use crate::{
    AssistantConfig, Caller,
    api::{
        AssistantList, AssistantView, ConsentLines, DiagnosticList, EarlierMessage, HitView, PublicAssistant,
        SearchRequest, SearchResult,
    },
    knowledge::Knowledge,
    settings::SharedSettings,
    turn::{Pipeline, check_text},
};

const DEFAULT_HITS: usize = 10;
const MAX_HISTORY_MESSAGES: usize = 6;

pub struct Assistants {
    pub(super) knowledge: Arc<Knowledge>,
    pub(super) settings: SharedSettings,
    pub(super) pipeline: Arc<Pipeline>,
}

impl Assistants {
    pub fn list(&self, caller: &Caller) -> Result<AssistantList> {
        let permit = caller.require(Access::Chat)?;
        let mut assistants = self.knowledge.assistants();
        assistants.retain(|assistant| permit.reaches(&assistant.config.id));
        let settings = self.settings.get();
        let default_target = settings
            .providers
            .target(settings.profile.model.as_deref())
            .ok()
            .flatten();
        Ok(AssistantList {
            assistants: assistants
                .iter()
                .map(|assistant| AssistantView::from(&**assistant))
                .collect(),
            model: default_target.map(|target| target.model.to_owned()),
            vectors: self.knowledge.vectors.status().borrow().clone(),
        })
    }

    /// Anyone may ask.
    pub fn public(&self, id: &str) -> Result<PublicAssistant> {
        let config = public_config(&self.knowledge, id)?;
        Ok(PublicAssistant {
            id: config.id.clone(),
            name: config.name.clone(),
            starters: config.starters.clone(),
            consent: ConsentLines::of(&config),
            origins: config.origins.clone(),
        })
    }

    pub async fn diagnostics(&self, caller: &Caller, id: &str) -> Result<DiagnosticList> {
        caller.require(Access::Operator)?.check_assistant(id)?;
        Ok(DiagnosticList {
            findings: self.knowledge.current(id).await?.diagnostics(),
        })
    }

    pub async fn search(&self, caller: &Caller, id: &str, request: SearchRequest) -> Result<SearchResult> {
        caller.require(Access::Chat)?.check_assistant(id)?;
        let limit = request.limit.unwrap_or(DEFAULT_HITS);
        let assistant = self.knowledge.current(id).await?;
        check_text(&request.query)?;
        let lookup = Lookup {
            query: request.query,
            history: users_last_messages(request.history.unwrap_or_default())?,
            selected: assistant.topics_of_selected(&request.selected_document_ids.unwrap_or_default())?,
            limit,
            expand: request.expand.unwrap_or(true),
        };
        let found = self.pipeline.look_up(assistant, lookup).await?;
        Ok(SearchResult {
            expansion: found.expansion,
            hits: found.hits.into_iter().map(HitView::from).collect(),
        })
    }
}

/// An assistant that isn't public looks just like one that isn't there.
pub(super) fn public_config(knowledge: &Knowledge, id: &str) -> Result<Arc<AssistantConfig>> {
    match knowledge.assistant(id) {
        Ok(assistant) if assistant.config.is_public => Ok(assistant.config.clone()),
        _ => Err(ErrorCode::NotFound.with(message!("public_assistant_not_found", id = excerpt(id)))),
    }
}

fn users_last_messages(history: Vec<EarlierMessage>) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    for message in history {
        if let EarlierMessage::Text(content)
        | EarlierMessage::Message {
            role: Role::User,
            content,
        } = message
        {
            texts.push(content);
        }
    }
    texts.drain(..texts.len().saturating_sub(MAX_HISTORY_MESSAGES));
    for text in texts.iter().filter(|text| !sufler_lang::is_blank(text)) {
        check_text(text)?;
    }
    Ok(texts)
}
