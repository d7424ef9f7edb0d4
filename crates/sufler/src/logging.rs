//! Logs go to standard error, through the redactor.

use std::{
    io::{self, Write},
    sync::Arc,
};

use sufler_prompt::Redactor;
use tracing::Level;
use tracing_subscriber::{filter::Targets, layer::SubscriberExt, util::SubscriberInitExt};

use crate::settings::Settings;

pub(crate) fn start(settings: &Settings) {
    let format = tracing_subscriber::fmt::layer()
        .with_target(false)
        .with_writer(Arc::new(Redacting(settings.redactor.clone())));
    let ours = Targets::new()
        .with_default(Level::WARN)
        .with_target("sufler", settings.log_level);
    tracing_subscriber::registry().with(format).with(ours).init();
}

struct Redacting(Redactor);

/// The formatter writes each event whole, so no secret is split between two calls.
impl Write for &Redacting {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        let redacted = self.0.text(&String::from_utf8_lossy(event));
        io::stderr().write_all(redacted.as_bytes())?;
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stderr().flush()
    }
}
