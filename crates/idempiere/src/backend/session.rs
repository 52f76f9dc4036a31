//! One account's requests to the REST plugin.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use docent_model::{Code, Error, Json, Result};
use docent_remote::{Method, RequestBuilder, Response, Sent, Server, wait_for};
use docent_source::{Account, Reveal};
use parking_lot::Mutex;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use super::login::Login;
use super::refusal;

const ROOT: &str = "/api/v1";
/// iDempiere locks an account after some failed logins, so a refused one is not tried again for this long.
const REFUSAL_TIME: Duration = Duration::from_secs(60);

pub struct Session {
    pub(super) server: Server,
    pub(super) account: Account,
    pub(super) reveal: Reveal,
    state: Mutex<State>,
    /// Whether the server is known to heed `$save=false`.
    pub previews: OnceLock<bool>,
    /// Of tenants and organizations, by table and id.
    pub names: Mutex<HashMap<(&'static str, String), String>>,
}

enum State {
    Out,
    In(Arc<Login>),
    Refused(Error, Instant),
}

/// One segment of a path.
pub fn segment(text: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    utf8_percent_encode(text, ESCAPED).to_string()
}

pub(super) fn complete(request: RequestBuilder, token: &str, body: Option<&Json>) -> RequestBuilder {
    let request = if token.is_empty() { request } else { request.bearer_auth(token) };
    match body {
        Some(body) => request.header("content-type", "application/json").body(body.to_string()),
        None => request,
    }
}

/// With no body, a 401 is about the role and not the token.
fn is_expired(response: &Response) -> bool {
    response.status == 401 && !response.body.is_empty()
}

impl Session {
    pub fn new(url: &str, account: Account, reveal: Reveal, read_time: Duration) -> Self {
        let url = if url.is_empty() { String::new() } else { format!("{}{ROOT}", url.trim_end_matches(ROOT)) };
        let (server, state) = (Server::new("iDempiere", url, read_time), Mutex::new(State::Out));
        Self { server, account, reveal, state, previews: OnceLock::new(), names: Mutex::default() }
    }

    pub fn login(&self) -> Result<Arc<Login>> {
        self.login_after(None)
    }

    /// Logins take turns, so those who find the same token stale share one new one.
    fn login_after(&self, stale: Option<&Arc<Login>>) -> Result<Arc<Login>> {
        if self.server.url().is_empty() {
            let message = "This needs iDempiere's REST backend, and only its dictionary is attached. \
                           An owner can run `docent attach idempiere` again, with --url and an account.";
            return Err(Error::new(Code::Unavailable, message));
        }
        let mut state = wait_for(&self.state);
        let refreshed = match &*state {
            State::In(login) if stale.is_none_or(|stale| !Arc::ptr_eq(stale, login)) => return Ok(Arc::clone(login)),
            State::Refused(error, at) if at.elapsed() < REFUSAL_TIME => return Err(error.clone()),
            State::In(login) => self.refresh(login),
            _ => None,
        };
        let login = refreshed.map_or_else(|| self.log_in(), Ok).map(Arc::new);
        *state = match &login {
            Ok(login) => State::In(Arc::clone(login)),
            Err(error) if error.code == Code::Forbidden => State::Refused(error.clone(), Instant::now()),
            Err(_) => State::Out,
        };
        login
    }

    /// For a request that changes nothing.
    pub fn ask(&self, method: Method, path: &str, body: Option<&Json>) -> Result<Response> {
        let ask =
            |login: &Login| self.server.read(method.clone(), path, |request| complete(request, &login.token, body));
        let login = self.login()?;
        match ask(&login)? {
            response if is_expired(&response) => ask(&*self.login_after(Some(&login))?),
            response => Ok(response),
        }
    }

    pub fn get(&self, path: &str) -> Result<Json> {
        let response = self.ask(Method::GET, path, None)?;
        match response.json() {
            json @ Json::Object(_) if response.is_success() => Ok(json),
            _ => Err(refusal(&response, false)),
        }
    }

    /// It takes no token.
    pub fn health(&self) -> Result<Response> {
        self.server.read(Method::GET, "/health?db=true", |request| request)
    }

    /// A token is checked before anything is done, so only then is a write sent again.
    pub fn send(&self, method: Method, path: &str, body: Option<&Json>) -> Result<Sent> {
        let send =
            |login: &Login| self.server.write(method.clone(), path, |request| complete(request, &login.token, body));
        let login = self.login()?;
        match send(&login)? {
            Sent::Answered(response) if is_expired(&response) => send(&*self.login_after(Some(&login))?),
            sent => Ok(sent),
        }
    }
}
