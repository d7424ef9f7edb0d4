//! Describes where a provider is, and which protocol it speaks.

use std::time::Duration;

use url::{Host, Url};

/// No public host can have a name with one of these endings.
const PRIVATE_DOMAINS: [&str; 6] = [".localhost", ".local", ".internal", ".lan", ".home.arpa", ".svc"];

#[derive(Clone)]
pub struct Connection {
    /// The base URL, such as `http://localhost:11434/v1`.
    pub url: String,
    pub model: String,
    pub api_key: Option<String>,
    pub protocol: Protocol,
    /// The longest silence: before the reply, or between two of its pieces.
    pub timeout: Duration,
    /// Whether the owner has set the timeout. If not, a call for which code has an answer of its own waits less.
    pub has_own_timeout: bool,
    pub retries: u32,
    /// PEM certificates that this connection alone trusts, beside the system's.
    pub authorities: Option<Vec<u8>>,
    /// How many requests may be under way at once.
    pub concurrency: Option<usize>,
    pub names: SettingNames,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Protocol {
    OpenAi,
    /// OpenAI's protocol, with Yandex Cloud's headers.
    Yandex,
    Anthropic,
    GigaChat {
        auth_url: String,
        scope: String,
    },
}

/// What the owner calls each setting, so that an error can name the cure.
#[derive(Debug, Clone)]
pub struct SettingNames {
    pub url: String,
    pub model: String,
    pub api_key: String,
}

impl SettingNames {
    /// Gives the names of the environment variables with one prefix, such as `SUFLER_LLM`.
    pub fn variables(prefix: &str) -> Self {
        Self {
            url: format!("{prefix}_URL"),
            model: format!("{prefix}_MODEL"),
            api_key: format!("{prefix}_API_KEY"),
        }
    }
}

impl Connection {
    /// Describes a connection to an OpenAI-compatible server, with no key.
    pub fn new(url: &str, model: &str) -> Self {
        Self {
            url: url.into(),
            model: model.into(),
            api_key: None,
            protocol: Protocol::OpenAi,
            timeout: Duration::from_secs(120),
            has_own_timeout: false,
            retries: 0,
            authorities: None,
            concurrency: None,
            names: SettingNames::variables("SUFLER_LLM"),
        }
    }

    /// Tells whether its address is on this host or in a private network. It goes by the URL alone, with no look-up.
    pub fn is_private(&self) -> bool {
        let Ok(url) = Url::parse(self.url.trim()) else {
            return false;
        };
        match url.host() {
            Some(Host::Ipv4(address)) => {
                // 100.64.0.0/10 is where overlay networks such as Tailscale put their hosts.
                let is_shared = matches!(address.octets(), [100, 64..=127, _, _]);
                address.is_loopback() || address.is_private() || address.is_unspecified() || is_shared
            }
            Some(Host::Ipv6(address)) => address.is_loopback() || address.is_unique_local(),
            Some(Host::Domain(name)) => !name.contains('.') || PRIVATE_DOMAINS.iter().any(|end| name.ends_with(end)),
            None => false,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_host_and_private_networks_are_private() {
        let is_private = |host| Connection::new(&format!("http://{host}/v1"), "test").is_private();
        let private_hosts = [
            "localhost:11434",
            "127.0.0.1",
            "[::1]",
            "10.1.2.3",
            "192.168.0.7:8000",
            "ollama",
            "host.docker.internal",
        ];
        for host in private_hosts {
            assert!(is_private(host), "{host}");
        }
        let public_hosts = [
            "api.example.com",
            "203.0.113.5",
            "localhost.example.com",
            "10.0.0.1.example.com",
            "[2001:db8::1]",
        ];
        for host in public_hosts {
            assert!(!is_private(host), "{host}");
        }
    }
}
