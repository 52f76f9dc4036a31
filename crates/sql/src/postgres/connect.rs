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
use tokio_postgres::Client;
use tokio_postgres::config::SslMode;
use tokio_postgres_rustls::MakeRustlsConnect;

use super::pipeline::Pipeline;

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
        config.connect_timeout(config.get_connect_timeout().copied().unwrap_or(Duration::from_secs(10)));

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

    /// A connection that the current runtime drives.
    pub async fn connect_shared(&self, query_time: Duration) -> Result<Client, tokio_postgres::Error> {
        let (client, connection) = self.config.connect(self.tls.clone()).await?;
        tokio::spawn(connection);
        client.batch_execute(&self.settings(query_time)).await.map(|()| client)
    }

    pub fn connect(&self) -> Result<Pipeline> {
        let settings = self.settings(self.query_time);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(Error::internal)?;
        let client = Pipeline::connect(runtime, &self.config, self.tls.clone())
            .and_then(|mut pipeline| pipeline.batch(&settings).map(|()| pipeline));
        client.map_err(|error| Error::new(Code::Unavailable, format!("Cannot reach PostgreSQL: {}.", cause(&error))))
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
