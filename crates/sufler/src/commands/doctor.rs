//! `sufler doctor`: it tries everything that Sufler leans on.

use anyhow::Result;
use serde::Serialize;
use serde_json::json;
use sufler_embed::Embedder;
use sufler_engine::{
    Caller, Services,
    api::{Channel, NewChat, NewMessage, ProviderCheck, TaskAcceptance},
};
use sufler_store::IfMissing;

use crate::{output::Output, settings::Settings, start::start_services};

/// This many of each assistant's starters are asked, so that a model that was just connected has something to be judged by.
const TRIED_STARTERS: usize = 2;

#[derive(Serialize)]
struct Check {
    name: String,
    ok: bool,
    detail: String,
}

impl Check {
    fn new(name: &str, outcome: Result<String>) -> Self {
        Self {
            name: name.into(),
            ok: outcome.is_ok(),
            detail: outcome.unwrap_or_else(|error| format!("{error:#}")),
        }
    }
}

impl From<ProviderCheck> for Check {
    fn from(provider: ProviderCheck) -> Self {
        let success = format!("{} answered in {} ms", provider.model, provider.milliseconds);
        Self {
            name: format!("model `{}`", provider.name),
            ok: provider.ok,
            detail: provider.error.unwrap_or(success),
        }
    }
}

pub(super) async fn run(settings: &Settings) -> Result<Output> {
    let mut checks = vec![
        Check::new("database", try_database(settings).await),
        Check::new("vectors", try_embedder(settings).await),
    ];
    let mut tasks = Vec::new();
    match start_services(settings, None).await {
        Err(error) => checks.push(Check::new("assistants", Err(error))),
        Ok(services) => {
            checks.push(Check::new(
                "assistants",
                Ok(format!("{} loaded", services.lifecycle.configs().len())),
            ));
            let providers = services.status.check_providers(&Caller::Owner).await?.providers;
            if providers.is_empty() {
                checks.push(Check::new("model", Ok("none, so code answers alone".into())));
            }
            if providers.iter().any(|provider| provider.ok) {
                tasks = try_starters(&services).await?;
            }
            checks.extend(providers.into_iter().map(Check::from));
        }
    }

    let mut lines = Vec::new();
    for check in &checks {
        lines.push(format!(
            "{} {}: {}",
            if check.ok { "ok    " } else { "FAILED" },
            check.name,
            check.detail
        ));
    }
    for TaskAcceptance {
        model,
        task,
        accepted,
        proposed,
    } in &tasks
    {
        lines.push(format!(
            "       {model}, {task}: {accepted} of {proposed} proposals accepted"
        ));
    }
    let failure = checks
        .iter()
        .find(|check| !check.ok)
        .map(|check| format!("The check of the {} failed.", check.name));
    Ok(Output {
        failure,
        ..Output::lines(lines, "", json!({"checks": checks, "tasks": tasks}))
    })
}

async fn try_database(settings: &Settings) -> Result<String> {
    let store = settings.open_store(IfMissing::Create).await?;
    store.examine().await?;
    Ok(store.to_string())
}

async fn try_embedder(settings: &Settings) -> Result<String> {
    let Some(source) = settings.embeddings.clone() else {
        return Ok("off, so search goes by words".into());
    };
    let embedder = Embedder::open(source).await?;
    let vectors = embedder.embed(vec!["test".into()]).await?;
    Ok(format!(
        "{}, {} dimensions",
        embedder.id(),
        vectors.first().map_or(0, Vec::len)
    ))
}

/// The chats are deleted only after the count, since their prompts go with them.
async fn try_starters(services: &Services) -> Result<Vec<TaskAcceptance>> {
    let mut chats = Vec::new();
    for config in services.lifecycle.configs() {
        for starter in config.starters.iter().take(TRIED_STARTERS) {
            let request = NewChat {
                assistant: config.id.clone(),
                consent_shown: None,
            };
            let chat = services.chats.create(&Caller::Owner, Channel::Eval, request).await?.id;
            services
                .turns
                .send(&Caller::Owner, &chat, NewMessage::text(starter))
                .await?;
            chats.push(chat);
        }
    }
    let tasks = services.status.acceptance(&Caller::Owner).await?;
    for chat in chats {
        services.chats.delete(&Caller::Owner, chat).await?;
    }
    Ok(tasks)
}
