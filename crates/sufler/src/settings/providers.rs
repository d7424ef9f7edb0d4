//! Providers: the one that the environment names, and the tables `[[providers]]` in `sufler.toml`.

use std::{path::Path, time::Duration};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use sufler_llm::{Connection, Price, Protocol, SettingNames};

use super::variable;

const GIGACHAT_AUTH: &str = "https://ngw.devices.sberbank.ru:9443/api/v2/oauth";

#[derive(Clone)]
pub(super) struct ProviderSettings {
    pub(super) name: String,
    pub(super) connection: Connection,
    pub(super) price: Price,
}

/// The table `[llm]` in `sufler.toml`.
#[derive(Clone, Copy, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct CallLimits {
    /// The longest silence, in seconds.
    pub(super) timeout: Option<u32>,
    retries: u8,
}

impl Default for CallLimits {
    fn default() -> Self {
        Self {
            timeout: None,
            retries: 2,
        }
    }
}

impl CallLimits {
    fn connection(self, url: &str, model: &str) -> Connection {
        let mut connection = Connection::new(url, model);
        connection.retries = self.retries.into();
        if let Some(seconds) = self.timeout {
            connection.timeout = Duration::from_secs(seconds.into());
            connection.has_own_timeout = true;
        }
        connection
    }
}

/// The environment's provider comes first, and so is the default. `folder` is where `sufler.toml` is.
pub(super) fn all(tables: Vec<ProviderTable>, folder: &Path, limits: CallLimits) -> Result<Vec<ProviderSettings>> {
    let mut providers = Vec::new();
    if let Some(connection) = from_variables("SUFLER_LLM", limits)? {
        providers.push(ProviderSettings {
            name: "default".into(),
            connection,
            price: Price::default(),
        });
    }
    for table in tables {
        let provider = table.resolve(folder, limits)?;
        let is_new = providers.iter().all(|known| known.name != provider.name);
        ensure!(
            is_new,
            "Two providers are called `{}`. Give one of them another `name`.",
            provider.name
        );
        providers.push(provider);
    }
    Ok(providers)
}

/// Reads the variables `PREFIX_URL`, `PREFIX_MODEL` and `PREFIX_API_KEY`.
pub(super) fn from_variables(prefix: &str, limits: CallLimits) -> Result<Option<Connection>> {
    let names = SettingNames::variables(prefix);
    let Some(url) = variable(&names.url) else {
        return Ok(None);
    };
    let Some(model) = variable(&names.model) else {
        bail!(
            "{} is set and {} is not. Set it to the model's name.",
            names.url,
            names.model
        );
    };
    Ok(Some(Connection {
        api_key: variable(&names.api_key),
        names,
        ..limits.connection(&url, &model)
    }))
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ProviderTable {
    preset: Preset,
    model: String,
    name: Option<String>,
    url: Option<String>,
    key_env: Option<String>,
    #[serde(default)]
    price: Price,
    timeout: Option<std::num::NonZeroU32>,
    ca_file: Option<String>,
    concurrency: Option<std::num::NonZeroU16>,
    auth_url: Option<String>,
    scope: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Preset {
    OpenAi,
    OpenRouter,
    DeepSeek,
    Ollama,
    #[serde(alias = "llama.cpp")]
    LlamaCpp,
    Vllm,
    YandexGpt,
    Anthropic,
    GigaChat,
}

impl Preset {
    /// Gives its address, and the variable of its key if it needs one.
    fn defaults(self) -> (&'static str, Option<&'static str>) {
        match self {
            Self::OpenAi => ("https://api.openai.com/v1", Some("OPENAI_API_KEY")),
            Self::OpenRouter => ("https://openrouter.ai/api/v1", Some("OPENROUTER_API_KEY")),
            Self::DeepSeek => ("https://api.deepseek.com", Some("DEEPSEEK_API_KEY")),
            Self::Ollama => ("http://localhost:11434/v1", None),
            Self::LlamaCpp => ("http://localhost:8080/v1", None),
            Self::Vllm => ("http://localhost:8000/v1", None),
            Self::YandexGpt => ("https://llm.api.cloud.yandex.net/v1", Some("YANDEX_API_KEY")),
            Self::Anthropic => ("https://api.anthropic.com/v1", Some("ANTHROPIC_API_KEY")),
            Self::GigaChat => ("https://api.giga.chat/v1", Some("GIGACHAT_CREDENTIALS")),
        }
    }
}

impl ProviderTable {
    fn resolve(self, folder: &Path, limits: CallLimits) -> Result<ProviderSettings> {
        let name = self
            .name
            .clone()
            .unwrap_or_else(|| format!("{:?}", self.preset).to_lowercase());
        ensure!(
            !name.is_empty() && !name.contains(':'),
            "A provider's `name` must be a word with no colon."
        );
        let (usual_url, usual_key_variable) = self.preset.defaults();
        let limits = CallLimits {
            timeout: self.timeout.map(u32::from).or(limits.timeout),
            ..limits
        };
        let mut connection = limits.connection(self.url.as_deref().unwrap_or(usual_url), &self.model);
        connection.protocol = self.protocol(&name)?;

        let setting = |key: &str| format!("`{key}` of the provider `{name}`");
        connection.names = SettingNames {
            url: setting("url"),
            model: setting("model"),
            api_key: setting("key_env"),
        };
        if let Some(key_variable) = self.key_env.as_deref().or(usual_key_variable) {
            let key = variable(key_variable)
                .with_context(|| format!("The provider `{name}` has no key. Set {key_variable}."))?;
            connection.api_key = Some(key);
            connection.names.api_key = key_variable.to_owned();
        }
        if let Some(file) = &self.ca_file {
            let pem = std::fs::read(folder.join(file))
                .with_context(|| format!("Can't read {file}. Correct `ca_file` of `{name}`"))?;
            connection.authorities = Some(pem);
        }
        connection.concurrency = match self.concurrency {
            Some(max) => Some(max.get().into()),
            // A personal GigaChat account has one stream.
            None if self.preset == Preset::GigaChat => Some(1),
            None => None,
        };
        Ok(ProviderSettings {
            name,
            connection,
            price: self.price,
        })
    }

    fn protocol(&self, name: &str) -> Result<Protocol> {
        Ok(match self.preset {
            Preset::YandexGpt => {
                let cure = "Write its `model` as gpt://FOLDER_ID/yandexgpt/latest.";
                ensure!(
                    self.model.starts_with("gpt://"),
                    "The provider `{name}` names no folder. {cure}"
                );
                Protocol::Yandex
            }
            Preset::Anthropic => Protocol::Anthropic,
            Preset::GigaChat => Protocol::GigaChat {
                auth_url: self.auth_url.clone().unwrap_or(GIGACHAT_AUTH.into()),
                scope: self.scope.clone().unwrap_or("GIGACHAT_API_PERS".into()),
            },
            _ => Protocol::OpenAi,
        })
    }
}
