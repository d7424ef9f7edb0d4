//! Starting an engine from the settings.

use std::sync::Arc;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use sufler_engine::{Engine, Setup, VectorStatus};
use sufler_store::IfMissing;

use crate::{assistants, folder::Folder, settings::Settings, synthetic, watch::Watcher};

/// With no vectors. `only` names the one assistant to load, if the others are not needed.
pub(crate) async fn start_engine(settings: &Settings, only: Option<&str>) -> Result<(Arc<Engine>, Watcher)> {
    let (watcher, assistants) = Watcher::load(settings, only)?;
    let store = settings.store(IfMissing::Create).await?;
    let setup = Setup { assistants, settings: settings.for_engine()?, store, reader: settings.reader() };
    Ok((Engine::start(setup).await?, watcher))
}

/// Starts, in the background, on what answering needs: vectors, and the demo's bars.
pub(crate) async fn warm_up(engine: &Arc<Engine>, settings: &Settings) -> Result<()> {
    let is_demo = matches!(assistants::root(settings)?, Folder::Demo(_));
    if is_demo && engine.assistants().iter().any(|assistant| assistant.skill_names().contains(&"analyze")) {
        let (store, instruments) = (engine.store().clone(), settings.instruments.clone());
        engine.allow_synthetic_bars(async move { synthetic::top_up(&store, &instruments).await }).await;
    }
    settings.embeddings.clone().into_iter().for_each(|source| engine.index_with(source));
    Ok(())
}

/// One assistant, as good as it is going to get.
pub(crate) async fn start_settled(settings: &Settings, assistant: &str) -> Result<Arc<Engine>> {
    let (engine, _) = start_engine(settings, Some(assistant)).await?;
    warm_up(&engine, settings).await?;
    let (mut status, mut bar) = (engine.vector_status(), None);
    let style = ProgressStyle::with_template("Reading the files {wide_bar} {percent}%")?;
    let settled = status.wait_for(|status| {
        if let VectorStatus::Embedding { done, total, .. } = status {
            bar.get_or_insert_with(|| ProgressBar::new(*total as u64).with_style(style.clone()))
                .set_position(*done as u64);
        }
        status.is_settled()
    });
    settled.await?;
    bar.inspect(ProgressBar::finish_and_clear);
    Ok(engine)
}
