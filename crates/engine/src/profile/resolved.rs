//! The profile in force for a run: the global one, the assistant's and the chat's, laid over one another.

use serde::Deserialize;
use serde_json::json;
use sufler_domain::{Digest, Error, Result};
use sufler_store::{Channel, Chat};

use crate::{
    AssistantConfig, Profile, Settings,
    api::{ProfileSource, ProfileSummary},
};

/// This is the day's budget in the chats that anyone can start, unless the owner has set one.
const STRANGERS_DAILY_TOKENS: usize = 1_000_000;

#[derive(Debug, Clone)]
pub(crate) struct ResolvedProfile {
    pub(crate) profile: Profile,
    /// The most specific level that had a say in it, and that level's id.
    source: ProfileSource,
    id: String,
    /// It is `None` if no level has a template, so that the skill's own is used.
    pub(crate) template_source: Option<ProfileSource>,
}

impl ResolvedProfile {
    pub(crate) fn of_assistant(settings: &Settings, assistant: &AssistantConfig) -> Self {
        let mut resolved = Self {
            profile: settings.profile.clone(),
            source: ProfileSource::Global,
            id: "default".into(),
            template_source: settings.profile.template.as_ref().map(|_| ProfileSource::Global),
        };
        if assistant.profile != Profile::default() {
            resolved.profile = assistant.profile.over(&resolved.profile);
            resolved.note_level(ProfileSource::Entity, &assistant.id, &assistant.profile);
        }
        resolved
    }

    pub(crate) fn of_chat(settings: &Settings, assistant: &AssistantConfig, chat: &Chat) -> Result<Self> {
        let mut resolved = Self::of_assistant(settings, assistant);
        let is_with_a_stranger = assistant.is_public && matches!(chat.channel, Channel::Widget | Channel::Telegram);
        if is_with_a_stranger {
            // A cap on cost caps nothing if the provider has no price, so it doesn't stand in for this one.
            resolved
                .profile
                .limits
                .daily_tokens
                .get_or_insert(STRANGERS_DAILY_TOKENS);
        }
        if let Some(stored) = &chat.profile {
            let own = Profile::deserialize(stored).map_err(Error::internal)?;
            resolved.profile = own.tightening(&resolved.profile);
            resolved.note_level(ProfileSource::Chat, chat.id.as_str(), &own);
        }
        Ok(resolved)
    }

    fn note_level(&mut self, source: ProfileSource, id: &str, level: &Profile) {
        self.source = source;
        self.id = id.to_owned();
        if level.template.is_some() {
            self.template_source = Some(source);
        }
    }

    pub(crate) fn summary(&self) -> ProfileSummary {
        ProfileSummary {
            id: self.id.clone(),
            source: self.source,
            revision: Digest::of(&json!(self.profile).to_string()).short(),
            parameters: self.profile.parameters.clone(),
        }
    }
}
