//! An assistant's settings as data, and the one place where they are checked.

use std::sync::Arc;

use schemars::{JsonSchema, schema_for};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sufler_domain::{Error, ErrorCode, Message, Registry, Result, Skill, SkillContext, excerpt, message};

use crate::{AssistantConfig, Profile, Settings, TelegramBot, Webhook};

const TELEGRAM_API: &str = "https://api.telegram.org";

/// The keys of `assistant.toml`, which `docs/settings.md` describes.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct AssistantSpec {
    pub skills: Vec<String>,
    pub name: Option<String>,
    pub knowledge: Option<String>,
    #[serde(default)]
    pub follow_links: bool,
    #[serde(default)]
    pub policies: Vec<String>,
    #[serde(default)]
    pub profile: Profile,
    #[serde(default)]
    pub starters: Vec<String>,
    #[serde(default)]
    pub public: bool,
    #[serde(default)]
    pub origins: Vec<String>,
    pub telegram: Option<TelegramSpec>,
    pub webhook: Option<WebhookSpec>,
    /// Every other key must be in the settings schema of some skill.
    #[serde(flatten)]
    pub skill_settings: Map<String, Value>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct TelegramSpec {
    token: Option<String>,
    token_env: Option<String>,
    owner_chat: Option<i64>,
    #[serde(default)]
    allowed_users: Vec<i64>,
    api: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WebhookSpec {
    url: String,
    secret: Option<String>,
    secret_env: Option<String>,
}

/// What a spec is checked against, and where the files and variables that it names are found.
pub struct SpecContext<'a> {
    pub registry: &'a Registry,
    pub settings: &'a Settings,
    pub skill: SkillContext<'a>,
    pub variable: &'a dyn Fn(&str) -> Option<String>,
}

impl AssistantSpec {
    /// Checks the spec and builds its skills. The config has no folder files yet.
    pub fn build(self, id: &str, context: &SpecContext<'_>) -> Result<AssistantConfig> {
        self.check_keys(context.registry)?;
        let skills = self.build_skills(context)?;

        let mut profile = self.profile;
        let template_file =
            profile.complete_from_file(self.policies, context.skill.assistant_files, context.registry)?;
        let resolved = profile.over(&context.settings.profile);
        resolved.check()?;
        profile.check_models(&context.settings.providers)?;

        let config = AssistantConfig {
            id: id.to_owned(),
            name: self.name.unwrap_or_else(|| id.to_owned()),
            skills,
            profile,
            starters: self.starters,
            is_public: self.public,
            origins: self
                .origins
                .iter()
                .map(|origin| checked_origin(origin))
                .collect::<Result<_>>()?,
            telegram: self.telegram.map(|spec| spec.build(context)).transpose()?,
            webhook: self.webhook.map(|spec| spec.build(context)).transpose()?,
            folder_files: Vec::new(),
            diagnostics: Vec::new(),
        };
        let template_file = template_file.as_ref().or(context.settings.template_file.as_ref());
        if let (Some(file), Some(template)) = (template_file, &resolved.template) {
            config.check_template(file, template)?;
        }
        Ok(config)
    }

    /// A key of a skill that the assistant doesn't have is allowed, so that a skill can be switched off by itself.
    fn check_keys(&self, registry: &Registry) -> Result<()> {
        let of_skills: Vec<_> = registry
            .factories()
            .iter()
            .flat_map(|factory| factory.setting_names())
            .collect();
        let Some(key) = self
            .skill_settings
            .keys()
            .find(|key| !of_skills.contains(&key.as_str()))
        else {
            return Ok(());
        };
        let schema = schema_for!(Self);
        let general = schema
            .get("properties")
            .and_then(Value::as_object)
            .into_iter()
            .flat_map(Map::keys);
        let names = general.map(String::as_str).chain(of_skills);
        let keys: Vec<_> = names.map(|name| format!("`{name}`")).collect();
        Err(invalid(message!(
            "setting_unknown",
            key = excerpt(key),
            keys = keys.join(", ")
        )))
    }

    fn build_skills(&self, context: &SpecContext<'_>) -> Result<Vec<Arc<dyn Skill>>> {
        let known = context.registry.skill_names().join(", ");
        if self.skills.is_empty() {
            return Err(invalid(message!("skills_empty", known)));
        }
        let mut skills: Vec<Arc<dyn Skill>> = Vec::new();
        for name in &self.skills {
            let mut factories = context.registry.factories().iter();
            let Some(factory) = factories.find(|factory| factory.name.eq_ignore_ascii_case(name.trim())) else {
                return Err(invalid(message!("skill_unknown", name = excerpt(name), known)));
            };
            if skills.iter().any(|skill| skill.name() == factory.name) {
                return Err(invalid(message!("skill_repeated", name)));
            }
            skills.push(factory.build_skill(&self.skill_settings, context.skill)?);
        }
        Ok(skills)
    }
}

impl TelegramSpec {
    fn build(self, context: &SpecContext<'_>) -> Result<TelegramBot> {
        let token = secret("telegram.token", self.token, self.token_env, context)?;
        let (bot_id, rest) = token.split_once(':').unwrap_or_default();
        let is_token_letter = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '-' | '_');
        if bot_id.parse::<u64>().is_err() || !rest.chars().all(is_token_letter) {
            return Err(invalid(message!("telegram_token_malformed")));
        }
        let api = checked_url("telegram.api", self.api.unwrap_or(TELEGRAM_API.into()))?;
        Ok(TelegramBot {
            api,
            token,
            owner_chat: self.owner_chat,
            allowed_users: self.allowed_users,
        })
    }
}

impl WebhookSpec {
    fn build(self, context: &SpecContext<'_>) -> Result<Webhook> {
        Ok(Webhook {
            url: checked_url("webhook.url", self.url)?,
            secret: secret("webhook.secret", self.secret, self.secret_env, context)?,
        })
    }
}

fn secret(key: &str, written: Option<String>, variable: Option<String>, context: &SpecContext<'_>) -> Result<String> {
    match (written, variable) {
        (Some(secret), None) if !secret.trim().is_empty() => Ok(secret.trim().into()),
        (None, Some(variable)) => {
            (context.variable)(&variable).ok_or_else(|| invalid(message!("secret_variable_unset", key, variable)))
        }
        _ => Err(invalid(message!("secret_missing_or_doubled", key))),
    }
}

fn checked_url(key: &str, url: String) -> Result<String> {
    if !url.starts_with("https://") && !url.starts_with("http://") {
        return Err(invalid(message!("url_not_http", key)));
    }
    Ok(url)
}

/// An origin goes into a header of the widget's page, so it may hold nothing but a scheme and a host.
fn checked_origin(written: &str) -> Result<String> {
    let origin = written.trim_end_matches('/').to_lowercase();
    let (scheme, host) = origin.split_once("://").unwrap_or_default();
    let is_host_letter = |letter: char| letter.is_ascii_alphanumeric() || ".-:*".contains(letter);
    let is_site = matches!(scheme, "http" | "https") && host.chars().all(is_host_letter);
    if origin != "*" && !is_site {
        return Err(invalid(message!("origin_malformed", origin)));
    }
    Ok(origin)
}

fn invalid(message: Message) -> Error {
    ErrorCode::InvalidSettings.with(message)
}
