//! What every request passes first: the Host and Origin checks, then its token, then the limit on its size.
//!
//! The checks keep a web page from reaching a server on the user's own machine, by DNS rebinding or otherwise.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, RawPathParams, Request};
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, Uri, header};
use docent_engine::access::Caller;
use docent_model::text::quote;
use docent_model::{Code, Error, Json, Result};

use super::Server;
use super::reply::Failure;
use crate::MOST_BODY_BYTES;

/// The names by which the server may be reached.
pub struct Hosts {
    pub listening: SocketAddr,
    /// Beside loopback and the address that it listens on.
    pub names: Vec<String>,
}

impl Hosts {
    fn allows(&self, host: &str) -> bool {
        match host.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(ip) if ip.is_loopback() || ip == self.listening.ip() || self.listening.ip().is_unspecified() => true,
            _ => {
                host.eq_ignore_ascii_case("localhost") || self.names.iter().any(|name| name.eq_ignore_ascii_case(host))
            }
        }
    }

    fn check(&self, parts: &Parts) -> Result<()> {
        let text = |name| parts.headers.get(name).map(|value| value.to_str().unwrap_or_default());
        let given = text(header::HOST).unwrap_or_default();
        let Some(host) = given.parse::<Authority>().ok().filter(|host| self.allows(host.host())) else {
            let message = format!("The host {} is not allowed. The owner can add it with --allow-host.", quote(given));
            return Err(Error::new(Code::Forbidden, message));
        };
        let Some(origin) = text(header::ORIGIN) else { return Ok(()) };
        let is_loopback = |host: &str| matches!(host, "localhost" | "127.0.0.1" | "[::1]");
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

/// A request that needs no token.
pub struct Public;

impl FromRequestParts<Arc<Server>> for Public {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, server: &Arc<Server>) -> Result<Self, Failure> {
        Ok(server.hosts.check(parts).map(|()| Public)?)
    }
}

/// A request from a known caller, with its body.
pub struct Authenticated {
    pub caller: Caller,
    pub parts: Parts,
    pub body: Bytes,
}

impl FromRequest<Arc<Server>> for Authenticated {
    type Rejection = Failure;

    async fn from_request(request: Request, server: &Arc<Server>) -> Result<Self, Failure> {
        let (parts, body) = request.into_parts();
        server.hosts.check(&parts)?;
        let caller = server.engine.authenticate(bearer(&parts.headers)?)?;
        let body = axum::body::to_bytes(body, MOST_BODY_BYTES).await.map_err(|_| {
            Error::new(
                Code::TooLarge,
                format!("The body is over {} MiB, or was cut off. Send less at once.", MOST_BODY_BYTES >> 20),
            )
        })?;
        Ok(Self { caller, parts, body })
    }
}

fn bearer(headers: &HeaderMap) -> Result<&str> {
    let credentials = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    match credentials {
        Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => Ok(token.trim()),
        _ => Err(Error::new(
            Code::Unauthenticated,
            "Send the header Authorization: Bearer TOKEN. The owner makes tokens.",
        )),
    }
}

impl Authenticated {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.parts.headers.get(name).map(|value| value.to_str().unwrap_or_default())
    }

    /// The path's `{name}` parts, decoded.
    pub async fn path(&mut self) -> Result<RawPathParams> {
        let path = RawPathParams::from_request_parts(&mut self.parts, &()).await;
        path.map_err(|error| Error::invalid(format!("{}.", error.body_text())))
    }

    pub async fn path_values<const N: usize>(&mut self) -> Result<[String; N]> {
        let values: Vec<String> = self.path().await?.iter().map(|(_, value)| value.to_owned()).collect();
        values.try_into().map_err(|_| Error::internal("a route has other parts than its handler"))
    }

    pub fn query(&self) -> form_urlencoded::Parse<'_> {
        form_urlencoded::parse(self.parts.uri.query().unwrap_or_default().as_bytes())
    }

    /// The body as JSON, whatever its content type says. An empty one is null.
    pub fn json(&self) -> Result<Json> {
        if self.body.trim_ascii().is_empty() {
            return Ok(Json::Null);
        }
        serde_json::from_slice(&self.body)
            .map_err(|error| Error::invalid(format!("The body is not valid JSON: {error}.")))
    }
}
