//! What needs no token: health, and discovery. It comes from the catalog alone, and tells nothing of any app.

use std::fmt::Write;
use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use docent_engine::catalog::{Agent, Reach, Tool};
use docent_model::Json;
use serde_json::json;

use super::gate::Probe;
use super::gate::Public;
use super::{Server, reply};
use crate::{VERSION, mcp};

const SUMMARY: &str = "Docent lets a language model operate business apps safely. Every screen says where you are and gives \
                       the exact next call. Every write is previewed, permitted and audited, and can be undone.";

pub fn routes() -> Router<Arc<Server>> {
    Router::new()
        .route("/healthz", get(health))
        .route("/livez", get(|_: Probe| async { reply::json(StatusCode::OK, &json!({"status": "ok"})) }))
        .route("/", get(home))
        .route("/llms.txt", get(|_: Public| async { llms() }))
        .route("/fastapp/public-docs/llms.txt", get(|_: Public| async { llms() }))
        .route(
            "/fastapp/public-docs/manifest.json",
            get(|_: Public| async { reply::json(StatusCode::OK, &manifest()) }),
        )
        .route("/fastapp/public-docs/agents.json", get(|_: Public| async { reply::json(StatusCode::OK, &agents()) }))
}

/// A browser is led to the pages for people.
async fn home(_: Public, headers: HeaderMap) -> Response {
    match headers.get(header::ACCEPT).and_then(|accept| accept.to_str().ok()) {
        Some(accept) if accept.starts_with("text/html") => Redirect::to(crate::pages::HOME).into_response(),
        _ => llms().into_response(),
    }
}

async fn health(_: Probe, State(server): State<Arc<Server>>) -> Response {
    // The cause may name the database's host, so it is not for everyone.
    match server.engine.check_health().await {
        Ok(()) => reply::json(StatusCode::OK, &json!({"status": "ok"})),
        Err(_) => reply::json(StatusCode::SERVICE_UNAVAILABLE, &json!({"status": "the store cannot be reached"})),
    }
}

fn llms() -> String {
    let mut text = format!(
        "# Docent\n\n> {SUMMARY}\n\nEvery route below needs the header `Authorization: Bearer TOKEN`. An MCP host gets one through OAuth.\n\n## Interfaces\n\n\
         - [MCP](/api/mcp): Streamable HTTP, also at `/mcp`. `?agent=ID` picks the tools that are listed.\n\
         - [Any tool](/api/agent/execute): `POST` `{{\"name\": \"browse_screens\", \"arguments\": {{}}}}` is the place to start.\n\
         - [The built-in agent](/api/fastapp-agent): `POST` `{{\"message\": \"…\"}}`, where the server has a model.\n\
         - [Catalog](/api/agent/catalog): each tool with its schema and an example.\n\
         - [OpenAPI](/openapi.json): the records and actions of your apps.\n\n## Tools\n\n\
         Called by name, a write is only previewed. On its own route it is saved at once, unless `?dryRun=true`.\n\n"
    );
    Tool::all().for_each(|tool| {
        _ = writeln!(text, "- `{}` (`{} {}`): {}", tool.name, tool.api.method, tool.api.path, tool.description)
    });
    text.push_str("\n## Agents\n\n");
    Agent::all().iter().for_each(|agent| _ = writeln!(text, "- `{}`: {}", agent.id, agent.description));
    text.push_str(
        "\n## Optional\n\n- [Manifest](/fastapp/public-docs/manifest.json): all this as JSON, without a token.\n\
         - [Agents](/fastapp/public-docs/agents.json): each agent's tools, without a token.\n",
    );
    text
}

fn manifest() -> Json {
    json!({
        "name": "docent", "version": VERSION, "description": SUMMARY,
        "authentication": {"type": "bearer", "oauth": "/.well-known/oauth-protected-resource"},
        "endpoints": {"mcp": "/api/mcp", "catalog": "/api/agent/catalog", "execute": "/api/agent/execute", "data": "/api/v1/data", "openapi": "/openapi.json"},
        "docs": {"llms": "/fastapp/public-docs/llms.txt", "agents": "/fastapp/public-docs/agents.json"},
        "protocolVersions": mcp::versions(),
        "tools": Tool::all().map(|tool| tool.describe(&Json::Null)).collect::<Vec<_>>(),
    })
}

fn agents() -> Json {
    json!({"agents": Agent::all().iter().map(|agent| agent.describe(Reach::ALL)).collect::<Vec<_>>()})
}
