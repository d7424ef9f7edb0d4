//! What a command prints.

use std::io::{self, Write};

use anyhow::{Result, bail};
use serde_json::Value;

/// What a command has to say, in both forms.
pub(crate) struct Output {
    pub(crate) text: String,
    pub(crate) json: Value,
    /// Why the command fails, after it has printed.
    pub(crate) failure: Option<String>,
}

#[derive(Clone, Copy)]
pub(crate) enum Format {
    Text,
    Json,
}

impl Output {
    pub(crate) fn new(text: String, json: Value) -> Self {
        Self {
            text,
            json,
            failure: None,
        }
    }

    pub(crate) fn lines(lines: impl IntoIterator<Item = String>, if_none: &str, json: Value) -> Self {
        let text: String = lines.into_iter().map(|line| line + "\n").collect();
        Self::new(if text.is_empty() { format!("{if_none}\n") } else { text }, json)
    }

    pub(crate) fn print(self, format: Format) -> Result<()> {
        match format {
            Format::Text => print(&self.text)?,
            Format::Json => print(&format!("{:#}\n", self.json))?,
        }
        if let Some(failure) = self.failure {
            bail!(failure);
        }
        Ok(())
    }
}

/// Writes to standard output at once. Control characters are dropped, because a document must not steer the terminal.
pub(crate) fn print(text: &str) -> Result<()> {
    let safe = text.replace(|letter: char| letter.is_control() && !matches!(letter, '\n' | '\t'), "");
    let mut output = io::stdout().lock();
    output.write_all(safe.as_bytes())?;
    Ok(output.flush()?)
}
