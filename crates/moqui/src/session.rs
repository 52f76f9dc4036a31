//! One account's way into Moqui.
//!
//! Reads share a session. Moqui leaves a menu's parameters, and a failed form's values, in the session for whatever
//! comes next, so menus and writes each go without one.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use docent_model::{Code, Error, Json, JsonMap, Result};
use docent_remote::{Method, RequestBuilder, Response, Sent, Server, wait_for};
use docent_source::site::Slot;
use docent_source::{Account, Reveal};
use parking_lot::Mutex;
use serde_json::json;

use crate::api::Api;
use crate::cache::Cache;
use crate::menu::Menu;
use crate::{address, reply};

const JSON: &str = "application/json";

pub struct Session {
    server: Server,
    account: Account,
    reveal: Reveal,
    read_time: Duration,
    /// It is held while logging in, so that a wrong password is tried once however many calls wait.
    login: Mutex<Option<Login>>,
    /// A few wrong passwords lock an account, so a refused one is never sent again.
    is_refused: AtomicBool,
    pub menus: Cache<Option<Menu>>,
    pub apis: Cache<Api>,
    /// What narrows each screen's lists.
    pub filters: Cache<(Vec<Slot>, Vec<String>)>,
    /// `screen?parameter`, for each that Moqui's own links have carried.
    pub linked: Cache<()>,
}

#[derive(Clone, PartialEq)]
struct Login {
    cookie: String,
    /// Moqui tells it only when it makes it.
    token: String,
}

impl Session {
    pub fn new(url: &str, account: Account, reveal: Reveal, read_time: Duration) -> Self {
        let (login, is_refused, menus, apis, filters, linked) = Default::default();
        let server = Server::new("Moqui", url.to_owned(), read_time);
        Self { server, account, reveal, read_time, login, is_refused, menus, apis, filters, linked }
    }

    /// The path of a URL on one of its pages, from where Moqui is mounted.
    pub fn own_path(&self, url: &str) -> String {
        let ((base, _), (path, _)) = (address::split(self.server.url()), address::split(url));
        address::below(&base, &path)
            .filter(|_| url.contains("://"))
            .map_or_else(|| path.clone(), |rest| format!("/{rest}"))
    }

    pub fn get(&self, path: &str, parameters: &JsonMap) -> Result<Response> {
        self.in_session(Method::GET, &address::join(path, parameters), |request| request)
    }

    /// A POST that changes nothing, as Moqui's own client sends for a drop-down's options.
    pub fn ask(&self, path: &str, parameters: &JsonMap) -> Result<Response> {
        let pairs: Vec<_> = parameters.iter().map(|(name, value)| (name, address::text(value))).collect();
        self.in_session(Method::POST, path, |request| request.form(&pairs))
    }

    pub fn get_alone(&self, path: &str, parameters: &JsonMap) -> Result<Response> {
        self.login(None)?;
        let sign = self.signer()?;
        let response = self.server.read(Method::GET, &address::join(path, parameters), sign)?;
        if response.status == 401 { Err(self.refuse(&response)) } else { Ok(response) }
    }

    pub fn write(&self, method: Method, path: &str, body: &Json) -> Result<Sent> {
        self.login(None)?;
        let sign = self.signer()?;
        match self
            .server
            .write(method, path, |request| sign(request).header("content-type", JSON).body(body.to_string()))?
        {
            Sent::Answered(response) if response.status == 401 => Err(self.refuse(&response)),
            sent => Ok(sent),
        }
    }

    fn in_session(
        &self,
        method: Method,
        path: &str,
        complete: impl Fn(RequestBuilder) -> RequestBuilder,
    ) -> Result<Response> {
        let send = |login: &Login| {
            self.server.read(method.clone(), path, |request| {
                complete(request)
                    .header("accept", JSON)
                    .header("cookie", &login.cookie)
                    .header("x-csrf-token", &login.token)
            })
        };
        let login = self.login(None)?;
        match send(&login)? {
            response if reply::wants_login(&response) => send(&self.login(Some(&login))?),
            response => Ok(response),
        }
    }

    /// The present login, or a new one where there is none or that is the `expired` one.
    fn login(&self, expired: Option<&Login>) -> Result<Login> {
        let mut login = wait_for(&self.login);
        if self.is_refused.load(Ordering::Relaxed) {
            return Err(refusal(""));
        }
        match &*login {
            Some(present) if Some(present) != expired => Ok(present.clone()),
            _ => Ok(login.insert(self.log_in()?).clone()),
        }
    }

    fn log_in(&self) -> Result<Login> {
        let response = if self.account.token.is_empty() {
            let body = json!({"username": self.account.user, "password": (self.reveal)(&self.account.password)?});
            let complete = |request: RequestBuilder| {
                request
                    .timeout(self.read_time)
                    .header("accept", JSON)
                    .header("content-type", JSON)
                    .body(body.to_string())
            };
            // As a write, since a read may be sent twice.
            let Sent::Answered(response) = self.server.write(Method::POST, "/rest/login", complete)? else {
                return Err(Error::new(Code::Unavailable, "Moqui did not answer the login."));
            };
            let answer = response.json();
            let has_judged = answer.get("loggedIn").is_some()
                || response.status == 401
                || response.is_success() && answer.is_object();
            if has_judged && answer["loggedIn"] != true {
                return Err(self.refuse(&response));
            }
            response
        } else {
            match self.server.read(Method::GET, "/menuData/apps", self.signer()?)? {
                response if response.status == 401 => return Err(self.refuse(&response)),
                response => response,
            }
        };
        let cookies =
            response.headers.get_all("set-cookie").iter().filter_map(|cookie| cookie.to_str().ok()?.split(';').next());
        let cookie = cookies.collect::<Vec<_>>().join("; ");
        if !response.is_success() || cookie.is_empty() {
            let message =
                format!("No Moqui is ready at this address: the login was answered with status {}.", response.status);
            return Err(Error::new(Code::Unavailable, message));
        }
        Ok(Login { cookie, token: response.header("x-csrf-token").unwrap_or_default().to_owned() })
    }

    /// Makes a request log in by itself. Moqui then asks for no CSRF token.
    fn signer(&self) -> Result<impl Fn(RequestBuilder) -> RequestBuilder> {
        let (key, password) = ((self.reveal)(&self.account.token)?, (self.reveal)(&self.account.password)?);
        Ok(move |request: RequestBuilder| match key.as_str() {
            "" => request.header("accept", JSON).basic_auth(&self.account.user, Some(&password)),
            key => request.header("accept", JSON).header("api_key", key),
        })
    }

    fn refuse(&self, response: &Response) -> Error {
        self.is_refused.store(true, Ordering::Relaxed);
        refusal(&match reply::complaint(response) {
            _ if response.is_success() => " It may need a second factor, which Docent cannot give.".to_owned(),
            complaint => complaint.map(|said| format!(" It says: {said}.")).unwrap_or_default(),
        })
    }
}

fn refusal(detail: &str) -> Error {
    let remedy = "Docent will not try it again until an owner attaches or links the account anew.";
    Error::new(Code::Forbidden, format!("Moqui has refused the account's password or key.{detail} {remedy}"))
}
