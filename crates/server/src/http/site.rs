//! The names by which the server is reached, and the checks of a request's Host and Origin.
//!
//! The checks keep a web page from reaching a server on the user's own machine, by DNS rebinding or otherwise.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;

use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{Uri, header};
use docent_model::text::quote;
use docent_model::{Code, Error, Result};
use url::Url;

use crate::Setup;
use crate::pages::Provider;

pub struct Site {
    pub listening: SocketAddr,
    /// Beside loopback, the address that it listens on, and the public URL's.
    pub names: Vec<String>,
    /// Where a proxy serves it: a scheme, a host and perhaps a port.
    pub public_url: Option<Url>,
    /// For single sign-on.
    pub provider: Option<Provider>,
    /// The hosts at private addresses from which an OAuth client's description may be fetched.
    pub client_hosts: Vec<String>,
    pub setup: Arc<dyn Setup>,
}

pub fn is_loopback(host: &str) -> bool {
    matches!(host, "localhost" | "127.0.0.1" | "[::1]")
}

impl Site {
    pub fn on_loopback(listening: SocketAddr, setup: Arc<dyn Setup>) -> Self {
        Self { listening, names: Vec::new(), public_url: None, provider: None, client_hosts: Vec::new(), setup }
    }

    /// Whether it is meant for this machine alone.
    pub fn is_private(&self) -> bool {
        self.listening.ip().is_loopback() && self.public_url.is_none() && self.names.is_empty()
    }

    /// Where this machine reaches it.
    pub fn local(&self) -> SocketAddr {
        let ip = Some(self.listening.ip()).filter(|ip| !ip.is_unspecified());
        SocketAddr::new(ip.unwrap_or(Ipv4Addr::LOCALHOST.into()), self.listening.port())
    }

    /// What links for people start with.
    pub fn url(&self) -> String {
        self.public_origin().unwrap_or_else(|| format!("http://{}", self.local()))
    }

    /// What the server is to whoever has sent this request.
    pub(crate) fn base(&self, parts: &Parts) -> String {
        let host = parts.headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or_default();
        self.public_origin().unwrap_or_else(|| format!("http://{}", host.to_ascii_lowercase()))
    }

    fn public_origin(&self) -> Option<String> {
        self.public_url.as_ref().map(|url| url.origin().ascii_serialization())
    }

    fn allows(&self, host: &str) -> bool {
        match host.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(ip) if ip.is_loopback() || ip == self.listening.ip() || self.listening.ip().is_unspecified() => true,
            _ => {
                let public = self.public_url.as_ref().and_then(Url::host_str);
                let mut names = self.names.iter().map(String::as_str).chain(public).chain(["localhost"]);
                names.any(|name| name.eq_ignore_ascii_case(host))
            }
        }
    }

    pub(crate) fn check(&self, parts: &Parts) -> Result<()> {
        let text = |name| parts.headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let given = text(header::HOST).unwrap_or_default();
        let Some(host) = given.parse::<Authority>().ok().filter(|host| self.allows(host.host())) else {
            let way_on = "The owner can name it with --public-url or --allow-host.";
            return Err(Error::new(Code::Forbidden, format!("The host {} is not allowed. {way_on}", quote(given))));
        };
        let Some(origin) = text(header::ORIGIN).filter(|origin| self.public_origin().as_deref() != Some(origin)) else {
            return Ok(());
        };
        let is_own = |from: &Authority| {
            *from == host
                || is_loopback(from.host()) && from.port_u16() == Some(self.listening.port())
                || from.port().is_none() && self.names.iter().any(|name| name.eq_ignore_ascii_case(from.host()))
        };
        match origin.parse::<Uri>().ok().filter(|origin| origin.scheme().is_some()) {
            Some(origin) if origin.authority().is_some_and(is_own) => Ok(()),
            _ => Err(Error::new(Code::Forbidden, format!("Pages from {} may not call this server.", quote(origin)))),
        }
    }
}
