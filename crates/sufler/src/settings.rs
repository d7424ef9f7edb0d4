//! Settings: `sufler.toml` for choices, and the environment for addresses and secrets.

mod providers;

use std::{
    env,
    num::NonZeroU16,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use sufler_embed::Source;
use sufler_engine::{Profile, Reader};
use sufler_llm::{Provider, Providers};
use sufler_prompt::Redactor;
use sufler_server::RateLimits;
use sufler_store::{IfMissing, Store};
use tracing::Level;

use self::providers::{CallLimits, ProviderSettings, ProviderTable};
use crate::{
    folder::{Folder, Stamp, Stamps},
    sandbox::ReaderLimits,
    skills::REGISTRY,
};

const SECRET_VARIABLES: [&str; 4] = [
    "SUFLER_ADMIN_TOKEN",
    "SUFLER_LLM_API_KEY",
    "SUFLER_EMBEDDINGS_API_KEY",
    "SUFLER_DATABASE_URL",
];

#[derive(Clone)]
pub(crate) struct Settings {
    /// The settings file, if one was named.
    named_file: Option<PathBuf>,
    /// Where the settings file is, or would be.
    file: PathBuf,
    pub(crate) data: PathBuf,
    /// With none, the database is SQLite's, in the data folder.
    pub(crate) database_url: Option<String>,
    pub(crate) assistants: Option<PathBuf>,
    pub(crate) admin_token: Option<String>,
    pub(crate) rate_limits: RateLimits,
    pub(crate) retention_days: Option<NonZeroU16>,
    pub(crate) embeddings: Option<Source>,
    pub(crate) redactor: Redactor,
    pub(crate) log_level: Level,
    reader_limits: ReaderLimits,
    operator_idle_minutes: Option<u16>,
    profile: Profile,
    /// The file that the global profile's template was read from.
    template_file: Option<String>,
    /// The first is the default.
    providers: Vec<ProviderSettings>,
}

/// The keys of `sufler.toml`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct SettingsFile {
    policies: Vec<String>,
    redact: Vec<String>,
    retention_days: Option<NonZeroU16>,
    operator_idle_minutes: Option<u16>,
    profile: Profile,
    llm: CallLimits,
    providers: Vec<ProviderTable>,
    files: ReaderLimits,
    access: RateLimits,
}

impl Settings {
    pub(crate) fn load(data: PathBuf, named_file: Option<PathBuf>, assistants: Option<PathBuf>) -> Result<Self> {
        let file = named_file.clone().unwrap_or_else(|| data.join("sufler.toml"));
        let folder = Folder::Disk(parent(&file).to_owned());
        let mut written = SettingsFile::default();
        if named_file.is_some() || file.exists() {
            written = folder.read_toml(&file.file_name().unwrap_or_default().to_string_lossy())?;
        }
        ensure!(
            written.llm.timeout != Some(0),
            "{}: `llm.timeout` must be at least 1 second.",
            file.display()
        );

        let mut profile = written.profile;
        let template_file = profile.complete_from_file(written.policies, &folder, &REGISTRY)?;
        if let Some(context) = variable("SUFLER_LLM_CONTEXT") {
            let cure = "Set it to a number of tokens, such as 8192.";
            profile.limits.context = Some(
                context
                    .parse()
                    .map_err(|_| anyhow!("SUFLER_LLM_CONTEXT is `{context}`. {cure}"))?,
            );
        }
        profile.check().context("The global profile is invalid")?;

        let providers = providers::all(written.providers, parent(&file), written.llm)?;
        Ok(Self {
            redactor: redactor(&written.redact, &providers).with_context(|| file.display().to_string())?,
            embeddings: embeddings(written.llm, &data)?,
            log_level: log_level()?,
            database_url: variable("SUFLER_DATABASE_URL"),
            admin_token: variable("SUFLER_ADMIN_TOKEN"),
            reader_limits: written.files,
            rate_limits: written.access,
            retention_days: written.retention_days,
            operator_idle_minutes: written.operator_idle_minutes,
            named_file,
            file,
            data,
            assistants,
            profile,
            template_file,
            providers,
        })
    }

    pub(crate) fn reloaded(&self) -> Result<Self> {
        Self::load(self.data.clone(), self.named_file.clone(), self.assistants.clone())
    }

    /// Gives the folder of the settings file, where skills find the files that all assistants share.
    pub(crate) fn folder(&self) -> Folder {
        Folder::Disk(parent(&self.file).to_owned())
    }

    /// These change whenever a file does that holds for all assistants.
    pub(crate) fn stamps(&self) -> Stamps {
        let mut paths = vec![self.file.clone()];
        paths.extend(self.template_file.iter().map(PathBuf::from));
        for name in REGISTRY.factories().iter().flat_map(|factory| factory.server_files) {
            paths.push(self.file.with_file_name(name));
        }
        paths
            .iter()
            .map(|path| (path.display().to_string(), Stamp::of(path)))
            .collect()
    }

    /// Gives the folder where `sufler init` writes.
    pub(crate) fn own_assistants(&self) -> PathBuf {
        self.assistants.clone().unwrap_or_else(|| self.data.join("assistants"))
    }

    pub(crate) fn without_models(&self) -> Self {
        Self {
            providers: Vec::new(),
            ..self.clone()
        }
    }

    pub(crate) fn for_engine(&self) -> Result<sufler_engine::Settings> {
        let mut providers = Providers::default();
        for provider in &self.providers {
            providers.0.push(Provider::new(
                &provider.name,
                provider.connection.clone(),
                provider.price,
            )?);
        }
        self.profile
            .check_models(&providers)
            .context("The global profile is invalid")?;
        let mut settings = sufler_engine::Settings {
            profile: self.profile.clone(),
            template_file: self.template_file.clone(),
            providers,
            redactor: self.redactor.clone(),
            peer_per_minute: self.rate_limits.visitor_per_minute,
            data_folder: Some(self.data.clone()),
            ..sufler_engine::Settings::default()
        };
        if let Some(minutes) = self.operator_idle_minutes {
            settings.operator_idle = Duration::from_mins(minutes.into());
        }
        Ok(settings)
    }

    pub(crate) fn reader(&self) -> Reader {
        let limits = self.reader_limits;
        Arc::new(move |name, bytes, effort| limits.read(name, bytes, effort))
    }

    pub(crate) async fn open_store(&self, if_missing: IfMissing) -> Result<Store> {
        let store = match &self.database_url {
            Some(url) => Store::connect(url, if_missing).await.context("SUFLER_DATABASE_URL")?,
            None => Store::open(&self.data, if_missing)?,
        };
        Ok(store.with_datasets(REGISTRY.datasets()).await?)
    }
}

/// An empty variable counts as unset.
pub(crate) fn variable(name: &str) -> Option<String> {
    env::var(name)
        .ok()
        .map(|value| value.trim().to_owned())
        .filter(|value| !value.is_empty())
}

fn parent(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new("."))
}

fn redactor(patterns: &[String], providers: &[ProviderSettings]) -> Result<Redactor> {
    let mut redactor = Redactor::default();
    for pattern in patterns {
        redactor.add_pattern(pattern)?;
    }
    let keys = providers
        .iter()
        .filter_map(|provider| provider.connection.api_key.clone());
    for secret in SECRET_VARIABLES.into_iter().filter_map(variable).chain(keys) {
        redactor.add_secret(&secret);
    }
    Ok(redactor)
}

fn log_level() -> Result<Level> {
    let Some(level) = variable("SUFLER_LOG") else {
        return Ok(Level::INFO);
    };
    level
        .parse()
        .map_err(|_| anyhow!("SUFLER_LOG must be error, warn, info or debug."))
}

fn embeddings(limits: CallLimits, data: &Path) -> Result<Option<Source>> {
    match variable("SUFLER_EMBEDDINGS").as_deref() {
        Some("off") => return Ok(None),
        Some("on") | None => {}
        Some(other) => bail!(
            "SUFLER_EMBEDDINGS is `{other}`. Set it to `on` or `off`; a model's folder goes in SUFLER_EMBEDDINGS_DIR."
        ),
    }
    if let Some(connection) = providers::from_variables("SUFLER_EMBEDDINGS", limits)? {
        return Ok(Some(Source::Endpoint(connection.into())));
    }
    if let Some(folder) = variable("SUFLER_EMBEDDINGS_DIR") {
        return Ok(Some(Source::Folder(folder.into())));
    }
    let cache = dirs::cache_dir().map_or_else(|| data.to_owned(), |cache| cache.join("sufler"));
    Ok(Some(Source::hub(cache, variable("HF_ENDPOINT"))))
}
