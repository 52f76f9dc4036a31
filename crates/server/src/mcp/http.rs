//! MCP over HTTP: one message in each POST, and a JSON reply whatever `Accept` says.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use docent_engine::catalog::Agent;
use docent_model::{Code, Error};
use serde_json::json;

use super::message::{Fault, HEADER_MISMATCH, Message, Reply, check_version, server_info};
use super::{Client, LEGACY, versions};
use crate::http::reply::{self, Failure};
use crate::http::{Authenticated, Server};

const VERSION_HEADER: &str = "mcp-protocol-version";

pub async fn endpoint(State(server): State<Arc<Server>>, request: Authenticated) -> Response {
    let mut client =
        Client { engine: &server.engine, caller: &request.caller, agent: Agent::operator(), structured: false };
    for (name, value) in request.query() {
        match &*name {
            "agent" | "agentId" => client.agent = Agent::named_or_everything(&value),
            "structured" => client.structured = !matches!(&*value, "false" | "0"),
            _ => {}
        }
    }
    let wants_stream = || request.header("accept").is_some_and(|accept| accept.contains("text/event-stream"));
    match request.parts.method {
        Method::POST => post(&client, &request).await,
        Method::GET if !wants_stream() => describe(&client),
        _ => {
            let error =
                Error::new(Code::MethodNotAllowed, "POST each message. This endpoint has no stream and no session.");
            ([(header::ALLOW, "POST")], Failure(error)).into_response()
        }
    }
}

fn describe(client: &Client) -> Response {
    let reach = client.caller.reach();
    let description = json!({
        "serverInfo": server_info(),
        "transport": "streamable-http",
        "protocolVersions": versions(),
        "instructions": client.agent.instructions(),
        "agent": client.agent.id,
        "agents": Agent::all().iter().map(|agent| agent.describe(reach)).collect::<Vec<_>>(),
        "example": {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": client.agent.first_call().tool, "arguments": {}}},
    });
    reply::json(StatusCode::OK, &description)
}

async fn post(client: &Client<'_>, request: &Authenticated) -> Response {
    let reply = match Message::parse(&request.body) {
        Err(refusal) => *refusal,
        Ok(Message { id: None, .. }) => return StatusCode::ACCEPTED.into_response(),
        Ok(mut message) => {
            let is_modern =
                message.is_modern() || request.header(VERSION_HEADER).is_some_and(|version| !LEGACY.contains(&version));
            let id = message.id.take().unwrap_or_default();
            let result = match is_modern.then(|| check_modern(&message, request)) {
                Some(Err(fault)) => Err(fault),
                _ => client.dispatch(message, is_modern).await,
            };
            Reply { id, is_modern, result }
        }
    };
    reply::json(reply.status(), &reply)
}

/// A modern request mirrors parts of its body in headers, for proxies to route by. The two must agree.
fn check_modern(message: &Message, request: &Authenticated) -> Result<(), Fault> {
    let mirrors = |header: &str, body: &str| match request.header(header).map(decoded) {
        Some(Some(value)) if value == body => Ok(()),
        _ => Err(Fault::new(HEADER_MISMATCH, format!("The {header} header is missing, or differs from the body."))),
    };
    let version = message.version()?;
    mirrors(VERSION_HEADER, version)?;
    check_version(version)?;
    mirrors("mcp-method", &message.method)?;
    match message.method.as_str() {
        "tools/call" | "prompts/get" => mirrors("mcp-name", message.text("name")?),
        "resources/read" => mirrors("mcp-name", message.text("uri")?),
        _ => Ok(()),
    }
}

fn decoded(value: &str) -> Option<String> {
    match value.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?=")) {
        Some(encoded) => String::from_utf8(BASE64_STANDARD.decode(encoded).ok()?).ok(),
        None => Some(value.to_owned()),
    }
}
