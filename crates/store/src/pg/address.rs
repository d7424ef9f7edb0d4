//! A `postgres://` URL, and connecting to it.

use std::{fmt, time::Duration};

use percent_encoding::percent_decode_str;
use postgres::{Client, Config, config::Host};
use rustls::{
    ClientConfig, RootCertStore,
    crypto::aws_lc_rs,
    pki_types::{CertificateDer, pem::PemObject},
};
use sufler_domain::{Error, ErrorCode, Result};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::driver::cause;

/// For connecting, and for sent data to be acknowledged.
const PATIENCE: Duration = Duration::from_secs(10);

pub(crate) struct Address {
    config: Config,
    tls: MakeRustlsConnect,
}

impl Address {
    /// Whenever there is TLS, the certificate is checked: so libpq's `verify-ca` and `verify-full` are just `require`.
    pub(crate) fn parse(url: &str) -> Result<Self> {
        let invalid = |cause: &dyn fmt::Display| {
            ErrorCode::InvalidSettings.with(format!(
                "The database's URL is wrong: {cause}. Write it as postgres://USER:PASSWORD@HOST/DATABASE, with any / ? @ or % in the password percent-encoded."
            ))
        };
        if !["postgres://", "postgresql://"].iter().any(|scheme| url.starts_with(scheme)) {
            return Err(invalid(&"it is not PostgreSQL's"));
        }
        let (base, query) = url.split_once('?').unwrap_or((url, ""));
        let (mut options, mut roots) = (Vec::new(), RootCertStore::empty());
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        for option in query.split('&') {
            match option.split_once('=') {
                Some(("sslmode", "verify-ca" | "verify-full")) => options.push("sslmode=require"),
                Some(("sslrootcert", "system")) => {}
                Some(("sslrootcert", file)) => roots = roots_in(&percent_decode_str(file).decode_utf8_lossy())?,
                _ => options.push(option),
            }
        }
        let mut config: Config =
            format!("{base}?{}", options.join("&")).parse().map_err(|error| invalid(&cause(&error)))?;
        if config.get_connect_timeout().is_none() {
            config.connect_timeout(PATIENCE);
        }
        config.application_name("sufler").tcp_user_timeout(PATIENCE).keepalives_idle(PATIENCE);
        let tls = ClientConfig::builder_with_provider(aws_lc_rs::default_provider().into());
        let tls = tls
            .with_safe_default_protocol_versions()
            .map_err(Error::internal)?
            .with_root_certificates(roots)
            .with_no_client_auth();
        Ok(Self { config, tls: MakeRustlsConnect::new(tls) })
    }

    pub(super) fn connect(&self) -> Result<Client> {
        self.config.connect(self.tls.clone()).map_err(|error| {
            let cause = cause(&error);
            let cure = match cause.contains("TLS") {
                true => "Add sslrootcert=FILE to the URL, or sslmode=disable on a network that you trust.",
                false => "Check the URL, and that the server is running.",
            };
            ErrorCode::Storage.with(format!("Can't connect to {self}: {cause}. {cure}"))
        })
    }
}

fn roots_in(file: &str) -> Result<RootCertStore> {
    let unreadable = |cause: &dyn fmt::Display| -> Error {
        ErrorCode::InvalidSettings.with(format!("Can't read {file}: {cause}. `sslrootcert` must name a PEM file."))
    };
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(CertificateDer::pem_file_iter(file).map_err(|error| unreadable(&error))?.flatten());
    if roots.is_empty() { Err(unreadable(&"it has no certificate")) } else { Ok(roots) }
}

/// With no user or password.
impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let host = self.config.get_hosts().iter().find_map(|host| match host {
            Host::Tcp(name) => Some(name.as_str()),
            #[cfg(unix)]
            Host::Unix(folder) => folder.to_str(),
        });
        let port = self.config.get_ports().first().unwrap_or(&5432);
        write!(f, "postgres://{}:{port}/{}", host.unwrap_or_default(), self.config.get_dbname().unwrap_or_default())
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
        assert_eq!(
            (address.config.get_ssl_mode(), address.config.get_password()),
            (SslMode::Require, Some(&b"p@ss"[..]))
        );
        for url in [
            "mysql://a:secret@localhost/b",
            "postgres://a:secret@localhost/b?sslmode=x",
            "postgres://a:secret@localhost:x/b",
        ] {
            let message = Address::parse(url).err().unwrap().message;
            assert!(message.contains("URL is wrong") && !message.contains("secret"), "{message}");
        }
    }
}
