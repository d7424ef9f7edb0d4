//! A real engine over some knowledge bases, with a database that keeps their vectors between runs.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use sufler_consult::{Consult, Settings};
use sufler_domain::{DocumentId, Skill};
use sufler_embed::{Embedder, Source};
use sufler_engine::{Assistant, Engine, Setup, VectorStatus};
use sufler_search::Index;
use sufler_store::Store;

pub(crate) struct Base {
    pub(crate) id: String,
    /// Names and Markdown.
    pub(crate) files: Vec<(String, String)>,
    pub(crate) settings: Settings,
}

pub(crate) async fn start(bases: Vec<Base>, lexical: bool) -> Result<(Arc<Engine>, Store)> {
    start_with(bases.into_iter().map(assistant).collect::<Result<_>>()?, lexical).await
}

pub(crate) async fn start_with(assistants: Vec<Assistant>, lexical: bool) -> Result<(Arc<Engine>, Store)> {
    let cache = dirs::cache_dir().context("this user has no cache folder")?.join("sufler");
    let store = Store::open(&cache.join("evals"))?;

    let setup = Setup {
        store: store.clone(),
        assistants,
        profile: Default::default(),
        model: None,
        redactor: Default::default(),
    };
    let engine = Engine::start(setup).await?;
    if !lexical {
        engine.index_with(Embedder::open(Source::hub(cache, std::env::var("HF_ENDPOINT").ok())));
        if let VectorStatus::Unavailable { reason } =
            &*engine.vector_status().wait_for(VectorStatus::is_settled).await?
        {
            bail!("{reason}");
        }
    }
    Ok((engine, store))
}

fn assistant(Base { id, files, settings }: Base) -> Result<Assistant> {
    let documents =
        files.iter().map(|(name, text)| sufler_ingest::read(DocumentId::of(&id, name), name, text.as_bytes()));
    let skill = Consult::new(settings, &|_| None)?;
    let knowledge = Index::new(documents.collect::<Result<_, _>>()?, skill.examples()).into();
    Ok(Assistant { name: id.clone(), id, skill: Arc::new(skill), profile: Default::default(), knowledge })
}

pub(crate) fn read_lines<T: serde::de::DeserializeOwned>(path: &std::path::Path) -> Result<Vec<T>> {
    let text = std::fs::read_to_string(path).with_context(|| format!("can't read {}", path.display()))?;
    Ok(serde_json::Deserializer::from_str(&text).into_iter().collect::<Result<_, _>>()?)
}
