//! The OAuth 2.1 server, by which an MCP host that knows only the URL comes to act for a person.

mod clients;
mod consent;
mod tokens;

use std::sync::Arc;

use axum::Router;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use docent_model::{Code, Error, Json};
use serde_json::json;

use crate::http::{Server, reply};
use crate::pages::Visit;

/// What a token can be issued for: the whole server, or MCP alone.
const RESOURCES: [&str; 3] = ["", "/mcp", "/api/mcp"];
const RESOURCE_METADATA: &str = "/.well-known/oauth-protected-resource";

pub fn routes() -> Router<Arc<Server>> {
    let routes = Router::new()
        .route("/.well-known/oauth-authorization-server", get(metadata))
        .route("/oauth/register", post(clients::register))
        .route("/oauth/authorize", get(consent::ask).post(consent::answer))
        .route("/oauth/token", post(tokens::issue))
        .route("/oauth/revoke", post(tokens::revoke));
    RESOURCES.into_iter().fold(routes, |routes, path| {
        let describe = move |visit: Visit| async move {
            let base = visit.base();
            let resource = format!("{base}{path}");
            answer(StatusCode::OK, &json!({"resource": resource, "resource_name": "Docent", "authorization_servers": [base], "bearer_methods_supported": ["header"]}))
        };
        routes.route(&format!("{RESOURCE_METADATA}{path}"), get(describe))
    })
}

async fn metadata(visit: Visit) -> Response {
    let base = visit.base();
    let metadata = json!({
        "issuer": base,
        "authorization_endpoint": format!("{base}/oauth/authorize"),
        "token_endpoint": format!("{base}/oauth/token"),
        "registration_endpoint": format!("{base}/oauth/register"),
        "revocation_endpoint": format!("{base}/oauth/revoke"),
        "response_types_supported": ["code"],
        "grant_types_supported": ["authorization_code", "refresh_token"],
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": ["none"],
        "revocation_endpoint_auth_methods_supported": ["none"],
        "authorization_response_iss_parameter_supported": true,
        "client_id_metadata_document_supported": true,
    });
    answer(StatusCode::OK, &metadata)
}

/// The `WWW-Authenticate` that tells a client at that path where to begin.
pub fn challenge(base: &str, path: &str) -> String {
    format!(
        "Bearer resource_metadata=\"{base}{RESOURCE_METADATA}{}\"",
        if RESOURCES.contains(&path) { path } else { "" }
    )
}

/// Whether a token for `audience` is good for that path of this server.
pub fn is_meant_for(audience: &str, base: &str, path: &str) -> bool {
    audience
        .strip_prefix(base)
        .is_some_and(|own| own.is_empty() || [own, path].iter().all(|path| RESOURCES[1..].contains(path)))
}

/// The audience that a `resource` parameter stands for. A query, such as `?agent=`, makes no other resource.
fn audience(base: &str, resource: &str) -> Result<String, Refusal> {
    let given = url::Url::parse(resource)
        .ok()
        .map(|url| format!("{}{}", url.origin().ascii_serialization(), url.path().trim_end_matches('/')));
    given
        .filter(|given| given.strip_prefix(base).is_some_and(|path| RESOURCES.contains(&path)))
        .ok_or_else(|| Refusal::new("invalid_target", format!("The resource here is {base}/mcp.")))
}

fn answer(status: StatusCode, body: &Json) -> Response {
    let mut response = reply::json(status, body);
    response.headers_mut().insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response
}

/// An error in OAuth's own form.
struct Refusal(&'static str, Error);

impl Refusal {
    fn new(code: &'static str, why: impl Into<String>) -> Self {
        Self(code, Error::invalid(why))
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        match error.code {
            Code::Unauthenticated => Self("invalid_grant", error.with_code(Code::Invalid)),
            Code::RateLimited | Code::Unavailable | Code::Internal => Self("temporarily_unavailable", error),
            _ => Self("invalid_request", error),
        }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        answer(reply::status_of(&self.1), &json!({"error": self.0, "error_description": self.1.message}))
    }
}
