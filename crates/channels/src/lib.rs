//! Telegram and webhooks. Everything passes through the outbox in the database, so a restart loses nothing: `polling`
//! queues Telegram's updates, `delivery` takes messages out, and `conversation` turns an incoming one into its replies.

mod conversation;
mod delivery;
mod polling;
mod presentation;
mod telegram_api;
mod webhook;

use std::{sync::Arc, time::Duration};

use sufler_domain::{Error, Language, Result};
use sufler_engine::Services;
use tokio::sync::Notify;

const MAX_BACKOFF_SECONDS: u64 = 300;

/// Works in the background for as long as the runtime lives, and follows changes to the assistants. Of all the servers
/// on a database one does this at a time, and another takes over when it dies.
pub fn start(services: Arc<Services>) -> Result<()> {
    let mut lease = services.outbox.lease()?;
    tokio::spawn(async move {
        loop {
            if let Err(error) = lease.gained().await {
                tracing::warn!("Telegram and webhooks wait. {error}");
                tokio::time::sleep(backoff(2)).await;
                continue;
            }
            let queued = Arc::new(Notify::new());
            tokio::select! {
                () = lease.lost() => {}
                () = polling::supervise(services.clone(), queued.clone()) => {}
                () = delivery::run(services.clone(), queued) => {}
            }
        }
    });
    Ok(())
}

/// Why something was not sent or fetched. The causes are for the log and for the list of undelivered alerts.
#[derive(Debug)]
enum DeliveryError {
    /// It may pass, and the other side may have said when.
    Temporary {
        cause: String,
        retry_after: Option<Duration>,
    },
    /// No retry would help.
    Permanent(String),
    /// The Telegram group has become a supergroup, with this id.
    ChatMoved(i64),
}

impl DeliveryError {
    fn temporary(cause: impl Into<String>) -> Self {
        Self::Temporary {
            cause: cause.into(),
            retry_after: None,
        }
    }
}

impl From<Error> for DeliveryError {
    fn from(error: Error) -> Self {
        Self::temporary(error.to_string())
    }
}

impl From<reqwest::Error> for DeliveryError {
    /// The URL is left out, because it holds a bot's token.
    fn from(error: reqwest::Error) -> Self {
        Self::temporary(sufler_llm::root_cause(&error.without_url()))
    }
}

/// The wait starts at one second, and doubles with each failure.
fn backoff(failures: usize) -> Duration {
    Duration::from_secs((1 << failures.min(9)).min(MAX_BACKOFF_SECONDS))
}

/// The outbox stores a user's language as a flag.
fn stored_language(is_russian: bool) -> Language {
    if is_russian {
        Language::Russian
    } else {
        Language::English
    }
}
