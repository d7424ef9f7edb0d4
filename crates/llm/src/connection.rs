//! Where a provider is, and what it speaks.

use std::time::Duration;

#[derive(Clone)]
pub struct Connection {
    /// The base URL, such as `http://localhost:11434/v1`.
    pub url: String,
    pub model: String,
    pub api_key: Option<String>,
    pub protocol: Protocol,
    /// The longest silence: before the reply, or between two of its pieces.
    pub timeout: Duration,
    pub retries: u32,
    /// PEM certificates that this connection alone trusts, beside the system's.
    pub authorities: Option<Vec<u8>>,
    /// How many requests may be under way at once.
    pub concurrency: Option<usize>,
    pub names: Names,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Protocol {
    OpenAi,
    /// OpenAI's, with Yandex Cloud's headers.
    Yandex,
    Anthropic,
    GigaChat {
        auth_url: String,
        scope: String,
    },
}

/// What the owner calls each setting, so that an error can name the cure.
#[derive(Debug, Clone)]
pub struct Names {
    pub url: String,
    pub model: String,
    pub api_key: String,
}

impl Names {
    /// Environment variables with one prefix, such as `SUFLER_LLM`.
    pub fn variables(prefix: &str) -> Self {
        Self { url: format!("{prefix}_URL"), model: format!("{prefix}_MODEL"), api_key: format!("{prefix}_API_KEY") }
    }
}

impl Connection {
    /// To an OpenAI-compatible server, with no key.
    pub fn new(url: &str, model: &str) -> Self {
        Self {
            url: url.into(),
            model: model.into(),
            api_key: None,
            protocol: Protocol::OpenAi,
            timeout: Duration::from_secs(120),
            retries: 0,
            authorities: None,
            concurrency: None,
            names: Names::variables("SUFLER_LLM"),
        }
    }
}
