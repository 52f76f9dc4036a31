//! A signed-in person's request, and their way to the executor.

use std::sync::Arc;

use axum::body::{Body, Bytes};
use axum::extract::{FromRequest, Request};
use axum::response::{IntoResponse, Response};
use docent_engine::access::{Caller, Rights};
use docent_engine::answer::{Answer, Screen};
use docent_engine::catalog::Agent;
use docent_engine::signin::Person;
use docent_engine::{Engine, Interface};
use docent_model::names::{self, Notes};
use docent_model::{Code, Error, Json, JsonMap, Result};
use percent_encoding::percent_decode_str;
use serde_json::json;

use crate::MOST_BODY_BYTES;
use crate::http::Server;
use crate::http::reply::Failure;
use crate::pages::{SignedIn, Visit};

/// The cookie that holds `app/role` while an admin looks at an app as that role.
pub const VIEWING_AS: &str = "docent_viewing_as";
/// Query parameters that are the console's own, and no screen's.
const OWN_PARAMETERS: [&str; 5] = ["_embed", "_before", "_ids", "_object", "_then"];

pub struct Seat {
    pub visit: Visit,
    pub person: Person,
    /// The person, held to a role if they are viewing as one.
    pub caller: Caller,
    pub is_viewing_as: bool,
}

impl FromRequest<Arc<Server>> for Seat {
    type Rejection = Response;

    async fn from_request(request: Request, server: &Arc<Server>) -> Result<Self, Response> {
        let SignedIn(visit, person) = SignedIn::from_request(request, server).await?;
        let held = visit.cookie(VIEWING_AS).and_then(|cookie| {
            let (app, role) = cookie.split_once('/')?;
            person.caller.in_role(app, role)
        });
        let is_viewing_as = held.is_some();
        Ok(Self { caller: held.unwrap_or_else(|| person.caller.clone()), is_viewing_as, visit, person })
    }
}

/// What the console's script sends. The form key is in a header, and is checked before the body is read.
pub struct Sent(pub Seat, pub Bytes);

impl FromRequest<Arc<Server>> for Sent {
    type Rejection = Response;

    async fn from_request(request: Request, server: &Arc<Server>) -> Result<Self, Response> {
        let (parts, body) = request.into_parts();
        let seat = Seat::from_request(Request::from_parts(parts, Body::empty()), server).await?;
        let too_large = Error::new(Code::TooLarge, format!("At most {} MiB can be sent.", MOST_BODY_BYTES >> 20));
        let body = axum::body::to_bytes(body, MOST_BODY_BYTES).await;
        Ok(Self(seat, body.map_err(|_| Failure(too_large).into_response())?))
    }
}

impl Seat {
    pub fn engine(&self) -> &Engine {
        &self.visit.server.engine
    }

    pub async fn call(&self, tool: &str, arguments: Json) -> Result<Answer> {
        self.execute(Agent::console(), tool, arguments, None).await
    }

    /// What a model would be told. It saves nothing.
    pub async fn try_as_model(&self, tool: &str, arguments: Json) -> Result<Answer> {
        self.execute(Agent::operator(), tool, arguments, Some(true)).await
    }

    async fn execute(
        &self,
        agent: &'static Agent,
        tool: &str,
        arguments: Json,
        dry_run: Option<bool>,
    ) -> Result<Answer> {
        let request = docent_engine::Request { tool, arguments, dry_run, agent, interface: Interface::Console };
        self.engine().execute(&self.caller, request).await
    }

    pub async fn json(&self, tool: &str, arguments: Json) -> Result<Json> {
        Ok(json!(self.call(tool, arguments).await?))
    }

    pub async fn screen(&self, path: &str, parameters: &JsonMap) -> Result<Box<Screen>> {
        match self.call("render_screen", json!({"path": path, "parameters": parameters})).await? {
            Answer::Screen(screen) => Ok(screen),
            _ => Err(Error::internal("a path gave no screen")),
        }
    }

    /// The caller's rights in the app of that name, which hold the app as they see it.
    pub fn rights(&self, app: &str) -> Result<Rights> {
        let all: Vec<Rights> = self.caller.rights().collect();
        let name = names::pick("app", app, all.iter().map(|rights| &*rights.view().app), &mut Notes::default());
        let name = &name.map_err(Error::or_not_found)?.name;
        all.iter()
            .find(|rights| rights.view().app.name == *name)
            .cloned()
            .ok_or_else(|| Error::internal("an app is lost"))
    }

    /// The last segments of the path, decoded.
    pub fn segments<const N: usize>(&self) -> [String; N] {
        let all: Vec<&str> = self.visit.parts.uri.path().split('/').collect();
        let last = &all[all.len().saturating_sub(N)..];
        std::array::from_fn(|index| percent_decode_str(last.get(index).unwrap_or(&"")).decode_utf8_lossy().into_owned())
    }

    /// The query string as a screen or a tool takes it.
    pub fn parameters(&self) -> JsonMap {
        let query = form_urlencoded::parse(self.visit.parts.uri.query().unwrap_or_default().as_bytes());
        let given = query.filter(|(name, value)| !value.is_empty() && !OWN_PARAMETERS.contains(&&**name));
        let read = |name: &str, text: &str| match serde_json::from_str(text) {
            Ok(json @ (Json::Array(_) | Json::Object(_))) if name != "search" => json,
            _ => text.into(),
        };
        given.map(|(name, value)| (name.to_string(), read(&name, &value))).collect()
    }

    /// Whether the script has asked for a page's content alone, to put into another.
    pub fn is_embedding(&self) -> bool {
        self.visit.all("_embed").next().is_some()
    }
}
