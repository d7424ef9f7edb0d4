//! Giving indexes their vectors, in the background. Until they have them, they search by words alone.

use std::{
    collections::HashMap,
    sync::{
        Arc, OnceLock, Weak,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use parking_lot::Mutex;
use sufler_domain::{Digest, Result};
use sufler_embed::{Embedder, Source};
use sufler_search::{Index, TextSet};
use sufler_store::{Durability, Store};
use tokio::{
    sync::{OnceCell, watch},
    task::JoinHandle,
};

use crate::{AssistantConfig, Profile, api::VectorStatus, profile::ResolvedProfile, settings::SharedSettings};

/// Vectors are stored in batches of this size, so an interrupted start loses little.
const BATCH_SIZE: usize = 64;
/// An update waits this long for its vectors, so that a small one never has to answer by words alone.
const BRIEF_WAIT: Duration = Duration::from_secs(3);

pub(crate) struct Vectors {
    store: Store,
    settings: SharedSettings,
    /// Nothing is embedded until this is set.
    source: OnceLock<Source>,
    embedder: OnceCell<Result<Embedder>>,
    status: watch::Sender<VectorStatus>,
    /// The sets that tasks are working on. They are weak, so that work on a set stops once no index has it.
    in_progress: Mutex<Vec<Weak<TextSet>>>,
    has_settled_once: AtomicBool,
}

impl Vectors {
    pub(crate) fn new(store: Store, settings: SharedSettings) -> Self {
        Self {
            store,
            settings,
            source: OnceLock::new(),
            embedder: OnceCell::new(),
            status: watch::Sender::new(VectorStatus::Off),
            in_progress: Mutex::default(),
            has_settled_once: AtomicBool::new(false),
        }
    }

    /// The model is not even opened until some index has texts to embed.
    pub(crate) fn set_source(&self, source: Source) {
        self.source.get_or_init(|| source);
    }

    pub(crate) fn status(&self) -> watch::Receiver<VectorStatus> {
        self.status.subscribe()
    }

    /// Tells whether the vectors of the start are done. Those of later files are made while the server serves.
    pub(crate) fn has_warmed_up(&self) -> bool {
        let is_settled = self.status.borrow().is_settled();
        self.has_settled_once.fetch_or(is_settled, Ordering::Relaxed) || is_settled
    }

    pub(crate) fn embedder(&self) -> Option<&Embedder> {
        self.embedder.get()?.as_ref().ok()
    }

    pub(super) fn is_embedding(&self, index: &Index) -> bool {
        let in_progress = self.in_progress.lock();
        index
            .text_sets()
            .into_iter()
            .any(|set| !set.is_embedded() && contains(&in_progress, set))
    }

    pub(crate) fn embed_in_background(
        self: &Arc<Self>,
        config: &AssistantConfig,
        index: &Index,
    ) -> Option<JoinHandle<()>> {
        let mut sets = index.text_sets();
        sets.retain(|set| !set.is_embedded());
        self.start_task(config, &sets)
    }

    pub(super) async fn embed_and_wait_briefly(self: &Arc<Self>, config: &AssistantConfig, index: &Index) {
        if let Some(task) = self.embed_in_background(config, index) {
            tokio::time::timeout(BRIEF_WAIT, task).await.ok();
        }
    }

    /// Starts on those of the sets that no other task has.
    pub(super) fn start_task(
        self: &Arc<Self>,
        config: &AssistantConfig,
        sets: &[&Arc<TextSet>],
    ) -> Option<JoinHandle<()>> {
        let source = self.source.get()?.clone();
        let mut in_progress = self.in_progress.lock();
        let own: Vec<_> = sets
            .iter()
            .filter(|set| !contains(&in_progress, set))
            .map(|set| Arc::downgrade(set))
            .collect();
        if own.is_empty() {
            return None;
        }
        if in_progress.is_empty() {
            self.status.send_replace(VectorStatus::Loading);
        }
        in_progress.extend_from_slice(&own);

        let vectors = self.clone();
        let assistant = config.id.clone();
        let profile = self.profile_of(config);
        Some(tokio::spawn(async move {
            let outcome = vectors.embed_sets(source, &assistant, &profile, &own).await;
            vectors.finish_task(&own, outcome);
        }))
    }

    async fn embed_sets(
        &self,
        source: Source,
        assistant: &str,
        profile: &Profile,
        sets: &[Weak<TextSet>],
    ) -> Result<()> {
        let embedder = self
            .embedder
            .get_or_init(|| Embedder::open(source))
            .await
            .as_ref()
            .map_err(Clone::clone)?;
        let total = sets.iter().filter_map(Weak::upgrade).map(|set| set.texts().len()).sum();
        let mut done = 0;
        let mut report = |count: usize| {
            done += count;
            self.status.send_if_modified(|status| {
                let is_busy = !status.is_settled();
                if is_busy {
                    *status = VectorStatus::Embedding {
                        assistant: assistant.to_owned(),
                        done,
                        total,
                    };
                }
                is_busy
            });
        };
        report(0);
        for set in sets {
            self.embed_set(embedder, profile, set, &mut report).await?;
        }
        Ok(())
    }

    fn finish_task(&self, own: &[Weak<TextSet>], outcome: Result<()>) {
        let mut in_progress = self.in_progress.lock();
        in_progress.retain(|set| !own.iter().any(|own| own.ptr_eq(set)));
        if self.status.borrow().is_settled() {
            return;
        }
        let status = match outcome {
            Ok(()) if in_progress.is_empty() => VectorStatus::Ready,
            Ok(()) => return,
            Err(error) => {
                tracing::warn!("Searching by words alone, without meaning. {error}");
                VectorStatus::Unavailable {
                    reason: self.settings.get().redactor.text(&error.message.english),
                }
            }
        };
        self.has_settled_once.store(true, Ordering::Relaxed);
        self.status.send_replace(status);
    }

    /// Gives sets the vectors that the database has for them, with no change of status. If that fails, they are left
    /// for [`Self::embed_in_background`].
    pub(super) async fn load(&self, config: &AssistantConfig, sets: &[&Arc<TextSet>]) {
        let Some(embedder) = self.embedder() else { return };
        let profile = self.profile_of(config);
        for set in sets {
            self.embed_set(embedder, &profile, &Arc::downgrade(set), &mut |_| {})
                .await
                .ok();
        }
    }

    async fn embed_set(
        &self,
        embedder: &Embedder,
        profile: &Profile,
        set: &Weak<TextSet>,
        report: &mut (dyn FnMut(usize) + Send),
    ) -> Result<()> {
        let Some(text_count) = set.upgrade().map(|set| set.texts().len()) else {
            return Ok(());
        };
        let mut in_memory = Vec::new();
        let mut external_dimensions = None;
        for start in (0..text_count).step_by(BATCH_SIZE) {
            // If a merge has replaced the set, the new one goes on from the vectors that are stored so far.
            let Some(set) = set.upgrade() else { return Ok(()) };
            let texts = &set.texts()[start..text_count.min(start + BATCH_SIZE)];
            let vectors = self.stored_or_embedded(embedder, profile, texts).await?;
            let dimensions = vectors.first().map_or(0, Vec::len);
            if set.may_stay_external() && self.store.searches_vectors(dimensions) {
                external_dimensions = Some(dimensions);
            } else {
                in_memory.extend(vectors);
            }
            report(texts.len());
        }
        let Some(set) = set.upgrade() else { return Ok(()) };
        let Some(dimensions) = external_dimensions else {
            return set.attach(in_memory);
        };
        self.store
            .write(Durability::Crash, move |db| db.index_vectors(dimensions))
            .await?;
        set.attach_external();
        Ok(())
    }

    async fn stored_or_embedded(
        &self,
        embedder: &Embedder,
        profile: &Profile,
        texts: &[String],
    ) -> Result<Vec<Vec<f32>>> {
        let digests: Vec<_> = texts.iter().map(Digest::of).collect();
        let model = embedder.id().to_owned();
        let wanted = digests.clone();
        let mut vectors = self.store.read(move |db| db.vectors(&model, &wanted)).await?;

        let mut missing_digests = Vec::new();
        let mut missing_texts = Vec::new();
        for (digest, text) in digests.iter().zip(texts) {
            if !vectors.contains_key(digest) {
                missing_digests.push(digest.clone());
                missing_texts.push(text.clone());
            }
        }
        if !missing_texts.is_empty() {
            let embedded = self.embed(embedder, profile, missing_texts).await?;
            let fresh: HashMap<_, _> = missing_digests.into_iter().zip(embedded).collect();
            vectors.extend(fresh.clone());
            let model = embedder.id().to_owned();
            self.store
                .write(Durability::Crash, move |db| db.save_vectors(&model, &fresh))
                .await?;
        }
        Ok(digests
            .iter()
            .map(|digest| vectors.get(digest).cloned().unwrap_or_default())
            .collect())
    }

    /// Gives the vectors of users' texts, which are not stored.
    pub(crate) async fn embed_unstored(&self, profile: &Profile, texts: Vec<String>) -> Option<Vec<Vec<f32>>> {
        match self.embed(self.embedder()?, profile, texts).await {
            Ok(vectors) => Some(vectors),
            Err(error) => {
                tracing::warn!("Going by words alone this time. {error}");
                None
            }
        }
    }

    /// An endpoint is a provider like any other, so personal data is hidden from it by the same rule.
    async fn embed(&self, embedder: &Embedder, profile: &Profile, mut texts: Vec<String>) -> Result<Vec<Vec<f32>>> {
        if embedder
            .connection()
            .is_some_and(|connection| profile.hides_from(connection))
        {
            let settings = self.settings.get();
            for text in &mut texts {
                *text = settings.redactor.text(text);
            }
        }
        embedder.embed(texts).await
    }

    fn profile_of(&self, config: &AssistantConfig) -> Profile {
        ResolvedProfile::of_assistant(&self.settings.get(), config).profile
    }
}

fn contains(sets: &[Weak<TextSet>], set: &Arc<TextSet>) -> bool {
    sets.iter().any(|other| other.as_ptr() == Arc::as_ptr(set))
}
