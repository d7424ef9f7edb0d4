//! The services. Each has one subject, holds only what it needs, and checks its caller's access itself.

mod assistants;
mod chats;
mod documents;
mod erasure;
mod feedback;
mod keys;
mod lifecycle;
mod outbox;
mod reports;
mod staff;
mod status;
mod telegram;
mod threads;
mod tools;
mod turns;

use std::sync::Arc;

use sufler_domain::{Error, Registry, Result};
use sufler_store::Store;
use tokio_util::task::TaskTracker;

pub use self::{
    assistants::Assistants,
    chats::Chats,
    documents::Documents,
    erasure::Erasures,
    feedback::Feedback,
    keys::{Authenticator, Keys},
    lifecycle::Lifecycle,
    outbox::Outbox,
    reports::{Reports, report_of_run},
    staff::Staff,
    status::ServerStatus,
    telegram::{TelegramChats, TelegramReply, TelegramUpdate},
    threads::{Thread, Threads},
    tools::{ToolCall, Tools},
    turns::Turns,
};
use crate::{
    AssistantConfig, Reader, Settings,
    knowledge::{Knowledge, Parser, Vectors},
    metrics::Metrics,
    settings::SharedSettings,
    turn::{Pipeline, Worker},
};

pub struct Setup {
    /// It must have the registry's datasets.
    pub store: Store,
    pub registry: Arc<Registry>,
    pub assistants: Vec<AssistantConfig>,
    pub settings: Arc<Settings>,
    pub reader: Reader,
}

impl Setup {
    /// Makes a setup with no model and no registry, which parses files in this process.
    pub fn new(store: Store, assistants: Vec<AssistantConfig>) -> Self {
        Self {
            store,
            registry: Arc::default(),
            assistants,
            settings: Arc::default(),
            reader: Arc::new(|name, bytes, _| sufler_ingest::read(name, bytes)),
        }
    }
}

/// All the services of one process. It has no behaviour of its own.
pub struct Services {
    pub registry: Arc<Registry>,
    pub assistants: Assistants,
    pub authenticator: Authenticator,
    pub chats: Chats,
    pub documents: Documents,
    pub erasures: Erasures,
    pub feedback: Feedback,
    pub lifecycle: Lifecycle,
    pub outbox: Outbox,
    pub reports: Reports,
    pub staff: Staff,
    pub status: ServerStatus,
    pub telegram: TelegramChats,
    pub threads: Threads,
    pub tools: Tools,
    pub turns: Turns,
}

impl Services {
    /// Closes the runs that a crash has left open, and indexes the assistants' files by their words.
    pub async fn start(setup: Setup) -> Result<Arc<Self>> {
        let Setup {
            store,
            registry,
            assistants,
            settings,
            reader,
        } = setup;
        // The tokenizer and the redactor's patterns are built on first use, which the first turn should not wait for.
        let first_settings = settings.clone();
        tokio::task::spawn_blocking(move || sufler_prompt::count_tokens(&first_settings.redactor.text("…")));

        let settings = SharedSettings::new(settings);
        let metrics = Metrics::new().map_err(Error::internal)?;
        let worker = Worker::start(store.clone()).await?;
        let parser = Parser::new(store.clone(), reader, metrics.clone());
        let vectors = Vectors::new(store.clone(), settings.clone());
        let knowledge = Arc::new(Knowledge::new(store.clone(), parser, vectors.into()));
        for config in assistants {
            knowledge.install(config).await?;
        }
        let pipeline = Arc::new(Pipeline {
            store: store.clone(),
            settings: settings.clone(),
            knowledge: knowledge.clone(),
            worker: worker.clone(),
            metrics: metrics.clone(),
            tasks: TaskTracker::new(),
        });

        Ok(Arc::new(Self {
            assistants: Assistants {
                knowledge: knowledge.clone(),
                settings: settings.clone(),
                pipeline: pipeline.clone(),
            },
            authenticator: Authenticator {
                store: store.clone(),
                knowledge: knowledge.clone(),
            },
            chats: Chats {
                store: store.clone(),
                knowledge: knowledge.clone(),
                settings: settings.clone(),
                worker: worker.clone(),
            },
            documents: Documents {
                store: store.clone(),
                knowledge: knowledge.clone(),
            },
            erasures: Erasures {
                store: store.clone(),
                knowledge: knowledge.clone(),
                settings: settings.clone(),
                worker: worker.clone(),
            },
            feedback: Feedback {
                store: store.clone(),
                knowledge: knowledge.clone(),
                settings: settings.clone(),
            },
            lifecycle: Lifecycle {
                pipeline: pipeline.clone(),
            },
            outbox: Outbox { store: store.clone() },
            reports: Reports {
                store: store.clone(),
                knowledge: knowledge.clone(),
                settings: settings.clone(),
            },
            staff: Staff {
                store: store.clone(),
                worker,
            },
            status: ServerStatus {
                store: store.clone(),
                knowledge,
                settings,
                metrics,
            },
            telegram: TelegramChats { store: store.clone() },
            threads: Threads {
                pipeline: pipeline.clone(),
            },
            tools: Tools::new(&store),
            turns: Turns { pipeline },
            registry,
        }))
    }
}
