//! A `postgres://` URL, and connecting to it.

use std::{fmt, time::Duration};

use percent_encoding::percent_decode_str;
use postgres::{Client, Config, config::Host};
use rustls::{
    ClientConfig, RootCertStore,
    crypto::aws_lc_rs,
    pki_types::{CertificateDer, pem::PemObject},
};
use sufler_domain::{Error, ErrorCode, Result, message};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::driver::cause_of;

/// How long to wait for a connection, and for sent data to be acknowledged.
const NETWORK_TIMEOUT: Duration = Duration::from_secs(10);
const DEFAULT_PORT: u16 = 5432;

pub(crate) struct Address {
    config: Config,
    tls: MakeRustlsConnect,
}

impl Address {
    /// Whenever there is TLS, the certificate is checked, so libpq's `verify-ca` and `verify-full` are just `require`.
    pub(crate) fn parse(url: &str) -> Result<Self> {
        if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
            return Err(ErrorCode::InvalidSettings.with(message!("postgres_url_has_another_scheme")));
        }
        let (base, query) = url.split_once('?').unwrap_or((url, ""));
        let mut options = Vec::new();
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        for option in query.split('&') {
            match option.split_once('=') {
                Some(("sslmode", "verify-ca" | "verify-full")) => options.push("sslmode=require"),
                Some(("sslrootcert", "system")) => {}
                Some(("sslrootcert", file)) => roots = read_roots(&percent_decode_str(file).decode_utf8_lossy())?,
                _ => options.push(option),
            }
        }
        let config = parse_config(&format!("{base}?{}", options.join("&")))?;
        Ok(Self {
            config,
            tls: tls_trusting(roots)?,
        })
    }

    pub(super) fn connect(&self) -> Result<Client> {
        self.config.connect(self.tls.clone()).map_err(|error| {
            let address = self.to_string();
            let cause = cause_of(&error);
            if cause.contains("TLS") {
                ErrorCode::Storage.with(message!("postgres_tls_failed", address, cause))
            } else {
                ErrorCode::Storage.with(message!("postgres_unreachable", address, cause))
            }
        })
    }
}

fn parse_config(url: &str) -> Result<Config> {
    let mut config = url
        .parse::<Config>()
        .map_err(|error| ErrorCode::InvalidSettings.with(message!("postgres_url_invalid", cause = cause_of(&error))))?;
    if config.get_connect_timeout().is_none() {
        config.connect_timeout(NETWORK_TIMEOUT);
    }
    config
        .application_name("sufler")
        .tcp_user_timeout(NETWORK_TIMEOUT)
        .keepalives_idle(NETWORK_TIMEOUT);
    Ok(config)
}

fn tls_trusting(roots: RootCertStore) -> Result<MakeRustlsConnect> {
    let config = ClientConfig::builder_with_provider(aws_lc_rs::default_provider().into())
        .with_safe_default_protocol_versions()
        .map_err(Error::internal)?
        .with_root_certificates(roots)
        .with_no_client_auth();
    Ok(MakeRustlsConnect::new(config))
}

fn read_roots(file: &str) -> Result<RootCertStore> {
    let certificates = CertificateDer::pem_file_iter(file).map_err(|error| {
        ErrorCode::InvalidSettings.with(message!(
            "postgres_root_certificate_unreadable",
            file,
            cause = error.to_string()
        ))
    })?;
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates.flatten());
    if roots.is_empty() {
        return Err(ErrorCode::InvalidSettings.with(message!("postgres_root_certificate_missing", file)));
    }
    Ok(roots)
}

/// Shows it with no user or password.
impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let host = self.config.get_hosts().iter().find_map(|host| match host {
            Host::Tcp(name) => Some(name.as_str()),
            #[cfg(unix)]
            Host::Unix(folder) => folder.to_str(),
        });
        let host = host.unwrap_or_default();
        let port = self.config.get_ports().first().unwrap_or(&DEFAULT_PORT);
        let database = self.config.get_dbname().unwrap_or_default();
        write!(formatter, "postgres://{host}:{port}/{database}")
    }
}

#[cfg(test)]
mod tests {
    use postgres::config::SslMode;

    use super::*;

    #[test]
    fn a_url_is_read_as_libpq_writes_it_and_shown_with_no_password() {
        let address = Address::parse("postgresql://anna:p%40ss@localhost:6432/shop?sslmode=verify-full").unwrap();
        assert_eq!(address.to_string(), "postgres://localhost:6432/shop");
        assert_eq!(address.config.get_ssl_mode(), SslMode::Require);
        assert_eq!(address.config.get_password(), Some(&b"p@ss"[..]));
        for url in [
            "mysql://a:secret@localhost/b",
            "postgres://a:secret@localhost/b?sslmode=x",
            "postgres://a:secret@localhost:x/b",
        ] {
            let error = Address::parse(url).err().unwrap();
            assert!(error.to_string().contains("URL is wrong"), "{error}");
            assert!(!format!("{error:?}").contains("secret"), "{error:?}");
        }
    }
}
