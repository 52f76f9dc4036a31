//! Reading a database URL and connecting, with `sslmode` and `sslrootcert` as libpq has them.

use std::sync::Arc;
use std::time::Duration;

use docent_model::{Code, Error, Result};
use percent_encoding::percent_decode_str;
use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{CryptoProvider, aws_lc_rs, verify_tls12_signature, verify_tls13_signature};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{CertificateError, DigitallySignedStruct, RootCertStore, SignatureScheme};
use tokio::task::JoinHandle;
use tokio::time::error::Elapsed;
use tokio::time::timeout;
use tokio_postgres::Client;
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

pub type Driver = JoinHandle<Result<(), tokio_postgres::Error>>;

const CONNECT_TIME: Duration = Duration::from_secs(10);
/// How long an answer is waited for between looks at whether the server still answers anyone.
const PATIENCE: Duration = Duration::from_secs(3);

pub struct Address {
    config: tokio_postgres::Config,
    tls: MakeRustlsConnect,
    pub query_time: Duration,
    pub purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Store,
    Attached { writable: bool },
}

/// It never repeats the URL, which may hold a password.
fn wrong(why: impl std::fmt::Display) -> Error {
    Error::invalid(format!(
        "The database URL cannot be used: {why}. It is like postgres://USER:PASSWORD@HOST/DATABASE."
    ))
}

pub fn cause(error: &tokio_postgres::Error) -> String {
    match (error.as_db_error(), std::error::Error::source(error)) {
        (Some(refusal), _) => refusal.message().to_owned(),
        (None, Some(source)) => format!("{error}: {source}"),
        (None, None) => error.to_string(),
    }
}

impl Address {
    pub fn parse(url: &str, query_time: Duration, purpose: Purpose) -> Result<Self> {
        if !url.starts_with("postgres://") && !url.starts_with("postgresql://") {
            return Err(wrong("it does not start with postgres://"));
        }
        let (base, query) = url.split_once('?').unwrap_or((url, ""));
        let (own, rest): (Vec<&str>, Vec<&str>) =
            query.split('&').partition(|pair| pair.starts_with("sslmode=") || pair.starts_with("sslrootcert="));
        let option = |name: &str| {
            own.iter()
                .find_map(|pair| pair.strip_prefix(name))
                .map(|value| percent_decode_str(value).decode_utf8_lossy())
        };
        let mut config: tokio_postgres::Config =
            format!("{base}?{}", rest.join("&")).parse().map_err(|error| wrong(cause(&error)))?;

        let root = option("sslrootcert=");
        let (mode, checks_chain, checks_name) = match option("sslmode=").as_deref() {
            Some("disable") => (SslMode::Disable, false, false),
            None if root.is_some() => (SslMode::Require, true, true),
            None | Some("allow" | "prefer") => (SslMode::Prefer, false, false),
            Some("require") => (SslMode::Require, root.is_some(), false),
            Some("verify-ca") => (SslMode::Require, true, false),
            Some("verify-full") => (SslMode::Require, true, true),
            Some(_) => return Err(wrong("sslmode is one of disable, prefer, require, verify-ca and verify-full")),
        };
        config.ssl_mode(mode).keepalives_idle(Duration::from_secs(30)).tcp_user_timeout(Duration::from_secs(60));
        config.connect_timeout(config.get_connect_timeout().copied().unwrap_or(CONNECT_TIME));
        // An attached database's URL may come from another person than the one who runs the server.
        if let (None, Purpose::Store, Ok(password)) = (config.get_password(), purpose, std::env::var("PGPASSWORD")) {
            config.password(password);
        }

        let provider = Arc::new(aws_lc_rs::default_provider());
        let chain = checks_chain.then(|| trusted(root.as_deref(), &provider)).transpose()?;
        let verifier = Arc::new(Verifier { provider: Arc::clone(&provider), chain, checks_name });
        let tls = rustls::ClientConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .map_err(Error::internal)?;
        let tls =
            MakeRustlsConnect::new(tls.dangerous().with_custom_certificate_verifier(verifier).with_no_client_auth());
        Ok(Self { config, tls, query_time, purpose })
    }

    fn settings(&self, query_time: Duration) -> String {
        // An attached database's defaults and triggers count on its own search path and time zone.
        let own = match self.purpose {
            Purpose::Store => "SET search_path=docent; SET TIME ZONE 'UTC'",
            Purpose::Attached { writable: true } => "SET extra_float_digits=1",
            Purpose::Attached { writable: false } => "SET extra_float_digits=1; SET default_transaction_read_only=on",
        };
        // A process that stalls must not keep the others from writing for ever.
        format!(
            "{own}; SET DateStyle=ISO; SET standard_conforming_strings=on; SET jit=off; \
             SET default_transaction_isolation='read committed'; SET idle_in_transaction_session_timeout='5min'; \
             SET application_name=docent; SET statement_timeout={}",
            query_time.min(self.query_time).as_millis().min(i32::MAX as u128)
        )
    }

    fn connect_time(&self) -> Duration {
        self.config.get_connect_timeout().copied().unwrap_or(CONNECT_TIME)
    }

    /// The driver's own time limit covers the socket alone, and a frozen server's system still accepts that.
    async fn open(&self) -> Result<Result<(Client, Driver), tokio_postgres::Error>, Elapsed> {
        let hosts = u32::try_from(self.config.get_hosts().len().max(1)).unwrap_or(1);
        let opened = timeout(self.connect_time().saturating_mul(hosts), self.config.connect(self.tls.clone())).await?;
        Ok(opened.map(|(client, connection)| (client, tokio::spawn(connection))))
    }

    /// Resolves once the server neither takes nor refuses a connection. Until then, a long wait is just a long statement.
    pub async fn falls_silent(&self) {
        loop {
            tokio::time::sleep(PATIENCE).await;
            if self.open().await.is_err() {
                return;
            }
        }
    }

    /// A connection that the current runtime drives.
    pub async fn connect(&self, query_time: Duration) -> Result<(Client, Driver)> {
        let unreachable = |why: String| Error::new(Code::Unavailable, format!("Cannot reach PostgreSQL: {why}."));
        let silent = |_| unreachable("it does not answer".to_owned());
        let opened = self.open().await.map_err(silent)?;
        let (client, driver) = opened.map_err(|error| unreachable(cause(&error)))?;
        let set = timeout(self.connect_time(), client.batch_execute(&self.settings(query_time))).await;
        set.inspect_err(|_| driver.abort()).map_err(silent)?.map_err(|error| unreachable(cause(&error)))?;
        Ok((client, driver))
    }
}

fn trusted(file: Option<&str>, provider: &Arc<CryptoProvider>) -> Result<Arc<WebPkiServerVerifier>> {
    let unreadable = |error: &dyn std::fmt::Display| wrong(format!("its root certificates cannot be read ({error})"));
    let certificates = match file.filter(|file| *file != "system") {
        Some(file) => {
            CertificateDer::pem_file_iter(file).and_then(Iterator::collect).map_err(|error| unreadable(&error))?
        }
        None => rustls_native_certs::load_native_certs().certs,
    };
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(certificates);
    WebPkiServerVerifier::builder_with_provider(Arc::new(roots), Arc::clone(provider))
        .build()
        .map_err(|error| unreadable(&error))
}

/// Checks as much of the server's certificate as `sslmode` asks for.
#[derive(Debug)]
struct Verifier {
    provider: Arc<CryptoProvider>,
    chain: Option<Arc<WebPkiServerVerifier>>,
    checks_name: bool,
}

type Verdict<T> = Result<T, rustls::Error>;

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        own: &CertificateDer,
        others: &[CertificateDer],
        name: &ServerName,
        status: &[u8],
        now: UnixTime,
    ) -> Verdict<ServerCertVerified> {
        match self.chain.as_ref().map(|chain| chain.verify_server_cert(own, others, name, status, now)) {
            // The name is checked last, so the chain was good.
            Some(Err(rustls::Error::InvalidCertificate(CertificateError::NotValidForNameContext { .. })))
                if !self.checks_name =>
            {
                Ok(ServerCertVerified::assertion())
            }
            verdict => verdict.unwrap_or(Ok(ServerCertVerified::assertion())),
        }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        own: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        verify_tls12_signature(message, own, signed, &self.provider.signature_verification_algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        own: &CertificateDer,
        signed: &DigitallySignedStruct,
    ) -> Verdict<HandshakeSignatureValid> {
        verify_tls13_signature(message, own, signed, &self.provider.signature_verification_algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.provider.signature_verification_algorithms.supported_schemes()
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};

    use super::{Address, Duration, Purpose, timeout};

    /// As a pooler does whose server has frozen.
    #[tokio::test]
    async fn a_server_that_greets_and_then_falls_silent_is_given_up() {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("postgres://a@{}/b?sslmode=disable&connect_timeout=1", listener.local_addr().unwrap());
        tokio::spawn(async move {
            let (mut socket, _) = listener.accept().await.unwrap();
            socket.read_u32().await.unwrap();
            // AuthenticationOk, and ReadyForQuery.
            socket.write_all(b"R\0\0\0\x08\0\0\0\0Z\0\0\0\x05I").await.unwrap();
            _ = socket.read_to_end(&mut Vec::new()).await;
        });
        let time = Duration::from_secs(30);
        let address = Address::parse(&url, time, Purpose::Store).unwrap();
        let error = timeout(time, address.connect(time)).await.unwrap().unwrap_err();
        assert!(error.message.contains("does not answer"), "{}", error.message);
    }
}
