//! A browser's request: its form, its cookies, and the person behind it.

use std::sync::Arc;
use std::time::Duration;

use axum::extract::{FromRequest, Request};
use axum::http::request::Parts;
use axum::http::{HeaderValue, Method, header};
use axum::response::{IntoResponse, Redirect, Response};
use docent_engine::signin::{Person, SESSION_TIME};
use docent_model::{Code, Error};

use super::HOME;
use super::layout::Problem;
use crate::http::Server;

const MOST_FORM_BYTES: usize = 64 << 10;
pub const SESSION: &str = "docent_session";
/// The page that someone was on their way to when they were asked to sign in.
const NEXT: &str = "docent_next";
pub const WHILE_SIGNING_IN: Duration = Duration::from_secs(30 * 60);

pub struct Visit {
    pub server: Arc<Server>,
    pub parts: Parts,
    /// Of the body or, for a GET, of the query string.
    fields: Vec<(String, String)>,
}

impl FromRequest<Arc<Server>> for Visit {
    type Rejection = Problem;

    async fn from_request(request: Request, server: &Arc<Server>) -> Result<Self, Problem> {
        let (parts, body) = request.into_parts();
        server.site.check(&parts)?;
        let body = axum::body::to_bytes(body, MOST_FORM_BYTES).await;
        let body = body.map_err(|_| Error::new(Code::TooLarge, "This form is too large."))?;
        let encoded =
            if parts.method == Method::POST { &body } else { parts.uri.query().unwrap_or_default().as_bytes() };
        Ok(Self { server: Arc::clone(server), fields: form_urlencoded::parse(encoded).into_owned().collect(), parts })
    }
}

impl Visit {
    pub fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        self.fields.iter().filter(move |(field, _)| field == name).map(|(_, value)| value.as_str())
    }

    /// An empty field is as good as none.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.all(name).find(|value| !value.is_empty())
    }

    pub fn field(&self, name: &str) -> String {
        self.get(name).unwrap_or_default().to_owned()
    }

    /// The last segment of the path.
    pub fn subject(&self) -> &str {
        self.parts.uri.path().rsplit('/').next().unwrap_or_default()
    }

    pub fn base(&self) -> String {
        self.server.site.base(&self.parts)
    }

    /// Over HTTPS, the prefix keeps a neighbouring host from setting it.
    fn cookie_name(&self, name: &str) -> String {
        if self.base().starts_with("https:") { format!("__Host-{name}") } else { name.to_owned() }
    }

    pub fn cookie(&self, name: &str) -> Option<String> {
        let (name, headers) = (self.cookie_name(name), self.parts.headers.get_all(header::COOKIE));
        let cookies = headers.iter().filter_map(|header| header.to_str().ok()).flat_map(|header| header.split(';'));
        // Only the value is decoded, or a cookie of another name could pass for one that has the prefix.
        let own =
            cookies.map(str::trim).find(|cookie| cookie.split_once('=').is_some_and(|(given, _)| given == name))?;
        let (_, value) = form_urlencoded::parse(own.as_bytes()).next()?;
        Some(value.into_owned())
    }

    pub fn with_cookie(&self, mut response: Response, name: &str, value: &str, lifetime: Duration) -> Response {
        let (name, value) =
            (self.cookie_name(name), form_urlencoded::byte_serialize(value.as_bytes()).collect::<String>());
        let secure = if name.starts_with("__Host-") { "; Secure" } else { "" };
        let cookie = format!("{name}={value}; Path=/; Max-Age={}; HttpOnly; SameSite=Lax{secure}", lifetime.as_secs());
        HeaderValue::try_from(cookie)
            .into_iter()
            .for_each(|cookie| _ = response.headers_mut().append(header::SET_COOKIE, cookie));
        response
    }

    /// Starts the session in this browser, and leads on to where it was going.
    pub fn enter(&self, session: &str) -> Response {
        let is_own = |path: &String| {
            ["/approvals", "/oauth/authorize?", "/account", "/ui/", "/console/"].iter().any(|own| path.starts_with(own))
        };
        let next = self.cookie(NEXT).filter(|path| is_own(path) && HeaderValue::try_from(path).is_ok());
        let response = Redirect::to(next.as_deref().unwrap_or(HOME)).into_response();
        self.with_cookie(self.with_cookie(response, NEXT, "", Duration::ZERO), SESSION, session, SESSION_TIME)
    }

    /// A form has it in a field, and the console's script sends it as a header.
    fn form_key(&self) -> Option<&str> {
        self.get("key").or_else(|| self.parts.headers.get("docent-key")?.to_str().ok())
    }

    pub fn person(&self) -> Result<Option<Person>, Error> {
        Ok(self.cookie(SESSION).map(|session| self.server.engine.person(&session)).transpose()?.flatten())
    }
}

/// A request from a person. A bearer token counts for nothing here.
pub struct SignedIn(pub Visit, pub Person);

impl FromRequest<Arc<Server>> for SignedIn {
    type Rejection = Response;

    async fn from_request(request: Request, server: &Arc<Server>) -> Result<Self, Response> {
        let visit = Visit::from_request(request, server).await.map_err(IntoResponse::into_response)?;
        let refuse = |code, why: &str| Err(Problem(Error::new(code, why)).into_response());
        match visit.person().map_err(|error| Problem(error).into_response())? {
            Some(person) if visit.parts.method == Method::POST && visit.form_key() != Some(&person.form_key) => refuse(
                Code::Forbidden,
                "This form did not come from Docent, or is from an earlier session. Open its page again.",
            ),
            Some(person) => Ok(Self(visit, person)),
            // What the script asks for in the background is no page to come back to.
            None if visit.parts.method == Method::POST || visit.parts.headers.contains_key("docent-key") => {
                refuse(Code::Unauthenticated, "Only a person who is signed in can do this.")
            }
            None => {
                let here = visit.parts.uri.path_and_query().map_or(HOME, |here| here.as_str());
                Err(visit.with_cookie(Redirect::to("/sign-in").into_response(), NEXT, here, WHILE_SIGNING_IN))
            }
        }
    }
}
