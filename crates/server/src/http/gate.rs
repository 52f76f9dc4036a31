//! What every request passes first: the Host and Origin checks, then its token, then the limit on its size.

use std::net::IpAddr;
use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, RawPathParams, Request};
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, header};
use axum::response::{IntoResponse, Response};
use docent_engine::access::Caller;
use docent_model::{Code, Error, Json, Result};

use super::Server;
use super::reply::Failure;
use crate::{MOST_BODY_BYTES, oauth};

/// A request that needs no token.
pub struct Public;

impl FromRequestParts<Arc<Server>> for Public {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, server: &Arc<Server>) -> Result<Self, Failure> {
        Ok(server.site.check(parts).map(|()| Public)?)
    }
}

/// The same from a load balancer, which asks each server by its own address. DNS rebinding needs a name.
pub struct Probe;

impl FromRequestParts<Arc<Server>> for Probe {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, server: &Arc<Server>) -> Result<Self, Failure> {
        let host = parts.headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
        let is_address = host.is_some_and(|host| host.host().trim_matches(['[', ']']).parse::<IpAddr>().is_ok());
        if !is_address || parts.headers.contains_key(header::ORIGIN) {
            server.site.check(parts)?;
        }
        Ok(Probe)
    }
}

/// A request from a known caller, with its body.
pub struct Authenticated {
    pub caller: Caller,
    pub parts: Parts,
    pub body: Bytes,
}

impl FromRequest<Arc<Server>> for Authenticated {
    type Rejection = Response;

    async fn from_request(request: Request, server: &Arc<Server>) -> Result<Self, Response> {
        let (parts, body) = request.into_parts();
        let caller = identify(server, &parts).await.map_err(|error| refuse(server, &parts, error))?;
        let body = axum::body::to_bytes(body, MOST_BODY_BYTES).await.map_err(|_| {
            let message = format!("The body is over {} MiB, or was cut off. Send less at once.", MOST_BODY_BYTES >> 20);
            refuse(server, &parts, Error::new(Code::TooLarge, message))
        })?;
        Ok(Self { caller, parts, body })
    }
}

pub async fn identify(server: &Server, parts: &Parts) -> Result<Caller> {
    server.site.check(parts)?;
    let caller = server.engine.authenticate(bearer(&parts.headers)?).await?;
    match caller.audience() {
        Some(audience) if !oauth::is_meant_for(audience, &server.site.base(parts), parts.uri.path()) => {
            Err(Error::new(Code::Unauthenticated, format!("This token was issued for {audience} alone.")))
        }
        _ => Ok(caller),
    }
}

fn refuse(server: &Server, parts: &Parts, error: Error) -> Response {
    let fault = if parts.headers.contains_key(header::AUTHORIZATION) { ", error=\"invalid_token\"" } else { "" };
    let challenge = (error.code == Code::Unauthenticated)
        .then(|| oauth::challenge(&server.site.base(parts), parts.uri.path()) + fault);
    let mut response = Failure(error).into_response();
    let challenge = challenge.and_then(|challenge| HeaderValue::try_from(challenge).ok());
    response.headers_mut().extend(challenge.map(|challenge| (header::WWW_AUTHENTICATE, challenge)));
    response
}

fn bearer(headers: &HeaderMap) -> Result<&str> {
    let credentials = headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    match credentials {
        Some((scheme, token)) if scheme.eq_ignore_ascii_case("bearer") => Ok(token.trim()),
        _ => Err(Error::new(
            Code::Unauthenticated,
            "Send the header Authorization: Bearer TOKEN. A token comes from an owner, or through OAuth.",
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
