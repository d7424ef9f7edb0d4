//! A real engine over some assistants, with a database that keeps their vectors between runs.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, bail};
use sufler_cases::Played;
use sufler_consult::{Consult, Settings};
use sufler_domain::SkillContext;
use sufler_embed::Source;
use sufler_engine::{AssistantConfig, FolderFile, Services, Setup, api::VectorStatus};
use sufler_store::{IfMissing, Store};

pub(crate) struct Base {
    pub(crate) id: String,
    /// Names and Markdown.
    pub(crate) files: Vec<(String, String)>,
    pub(crate) settings: Settings,
}

pub(crate) fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("data").join(name)
}

pub(crate) fn cache() -> Result<PathBuf> {
    Ok(dirs::cache_dir()
        .context("this user has no cache folder")?
        .join("sufler"))
}

pub(crate) fn default_model() -> Result<Source> {
    Ok(Source::hub(cache()?, std::env::var("HF_ENDPOINT").ok()))
}

pub(crate) async fn start(bases: Vec<Base>, lexical: bool) -> Result<Arc<Services>> {
    start_with(bases.into_iter().map(assistant).collect::<Result<_>>()?, lexical).await
}

pub(crate) async fn start_with(assistants: Vec<AssistantConfig>, lexical: bool) -> Result<Arc<Services>> {
    let store = Store::open(&cache()?.join("evals"), IfMissing::Create)?;
    let services = Services::start(Setup::new(store, assistants)).await?;
    if !lexical {
        services.lifecycle.start_embedding(default_model()?);
        if let VectorStatus::Unavailable { reason } = &*services
            .lifecycle
            .vector_status()
            .wait_for(VectorStatus::is_settled)
            .await?
        {
            bail!("{reason}");
        }
    }
    Ok(services)
}

fn assistant(Base { id, files, settings }: Base) -> Result<AssistantConfig> {
    Ok(AssistantConfig {
        folder_files: files
            .iter()
            .map(|(name, text)| FolderFile::in_memory(name, text).into())
            .collect(),
        ..AssistantConfig::new(&id, Consult::new(settings, SkillContext::default())?)
    })
}

pub(crate) fn read(path: &Path) -> Result<String> {
    std::fs::read_to_string(path).with_context(|| format!("can't read {}", path.display()))
}

pub(crate) async fn play_file(engine: &Services, assistant: &str, path: &Path) -> Result<Vec<Played>> {
    let mut played = Vec::new();
    for case in sufler_cases::parse(&read(path)?)? {
        played.extend(case.play(engine, assistant).await?);
    }
    Ok(played)
}

pub(crate) fn read_lines<T: serde::de::DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    Ok(serde_json::Deserializer::from_str(&read(path)?)
        .into_iter()
        .collect::<Result<_, _>>()?)
}
