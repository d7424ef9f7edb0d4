//! Starting the engine's services from the settings.

use std::sync::Arc;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use sufler_engine::{Services, Setup, api::VectorStatus};
use sufler_store::IfMissing;

use crate::{settings::Settings, skills::REGISTRY, watch::Watcher};

/// Starts with no vectors. `only` names the one assistant to load, if the others are not needed, and then its
/// scans are read first.
pub(crate) async fn start_services(settings: &Settings, only: Option<&str>) -> Result<Arc<Services>> {
    let (services, _) = start_with_watcher(settings, only).await?;
    if only.is_some() {
        services.lifecycle.wait_for_recognition().await;
    }
    Ok(services)
}

pub(crate) async fn start_with_watcher(settings: &Settings, only: Option<&str>) -> Result<(Arc<Services>, Watcher)> {
    let engine_settings = Arc::new(settings.for_engine()?);
    let (watcher, assistants) = Watcher::load(settings, &engine_settings, only)?;
    let setup = Setup {
        store: settings.open_store(IfMissing::Create).await?,
        registry: REGISTRY.clone(),
        assistants,
        settings: engine_settings,
        reader: settings.reader(),
    };
    Ok((Services::start(setup).await?, watcher))
}

/// Starts, in the background, on what answering needs: the skills' own preparations, and vectors.
pub(crate) fn warm_up(services: &Services, settings: &Settings) {
    services.lifecycle.warm_up_skills();
    if let Some(source) = settings.embeddings.clone() {
        services.lifecycle.start_embedding(source);
    }
}

/// Starts one assistant, and waits until its search is as good as it is going to get.
pub(crate) async fn start_settled(settings: &Settings, assistant: &str) -> Result<Arc<Services>> {
    let services = start_services(settings, Some(assistant)).await?;
    warm_up(&services, settings);
    let style = ProgressStyle::with_template("Reading the files {wide_bar} {percent}%")?;
    let progress = ProgressBar::no_length().with_style(style);
    let mut updates = services.lifecycle.vector_status();
    loop {
        let status = updates.borrow_and_update().clone();
        if status.is_settled() {
            progress.finish_and_clear();
            return Ok(services);
        }
        if let VectorStatus::Embedding { done, total, .. } = status {
            progress.set_length(total as u64);
            progress.set_position(done as u64);
        }
        updates.changed().await?;
    }
}
