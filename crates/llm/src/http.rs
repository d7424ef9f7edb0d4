//! Sets up HTTP clients, for providers and for whatever else Sufler calls.

use std::time::Duration;

use reqwest::{ClientBuilder, Url};
use sufler_domain::{ErrorCode, Result, message};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

/// Starts a client that trusts the system's roots, and bypasses any proxy for an address on this machine.
pub fn http_builder(url: &str, timeout: Duration) -> ClientBuilder {
    let builder = reqwest::Client::builder()
        .user_agent(concat!("sufler/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(CONNECT_TIMEOUT)
        .read_timeout(timeout);
    let is_local = Url::parse(url).is_ok_and(|url| matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")));
    if is_local { builder.no_proxy() } else { builder }
}

pub fn http_client(url: &str, timeout: Duration) -> Result<reqwest::Client> {
    build_client(http_builder(url, timeout))
}

pub(crate) fn build_client(builder: ClientBuilder) -> Result<reqwest::Client> {
    builder.build().map_err(|error| {
        let cause = root_cause(&error);
        ErrorCode::InvalidSettings.with(message!("https_setup_failed", cause))
    })
}

/// Gives the text of the innermost error, because reqwest's own says only that a request failed.
pub fn root_cause(error: &dyn std::error::Error) -> String {
    match error.source() {
        Some(source) => root_cause(source),
        None => error.to_string(),
    }
}
