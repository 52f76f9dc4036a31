//! `/api/agent/*`: the catalog, and any tool by name.

use std::sync::Arc;

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use docent_engine::answer::Answer;
use docent_engine::catalog::Agent;
use docent_engine::{Interface, Request};
use docent_model::{Error, Json, Problems, Result, expected, names, read_boolean, read_text};
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::json;

use super::reply::{self, Failure};
use super::{Authenticated, Server};

/// `{result, text}` or `{error}`.
pub struct Outcome(pub Result<Answer>);

impl Serialize for Outcome {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut map = out.serialize_map(None)?;
        match &self.0 {
            Ok(answer) => {
                map.serialize_entry("result", answer).and_then(|()| map.serialize_entry("text", &answer.text()))?
            }
            Err(error) => map.serialize_entry("error", error)?,
        }
        map.end()
    }
}

pub async fn catalog(State(server): State<Arc<Server>>, request: Authenticated) -> Response {
    let reach = request.caller.reach();
    let agents: Vec<Json> = Agent::all().iter().map(|agent| agent.describe(reach)).collect();
    let tools: Vec<Json> =
        Agent::everything().tools(reach).map(|tool| tool.describe(server.engine.examples())).collect();
    reply::json(StatusCode::OK, &json!({"agents": agents, "tools": tools}))
}

pub async fn execute(State(server): State<Arc<Server>>, request: Authenticated) -> Result<Response, Failure> {
    let body = match request.json()? {
        Json::Object(body) => body,
        other => return Err(expected("a body like {\"name\": \"browse_screens\", \"arguments\": {}}", &other).into()),
    };
    let (mut tool, mut arguments, mut dry_run, mut agent) = (None, Json::Null, None, Agent::everything());
    let mut problems = Problems::default();
    for (key, value) in body.into_iter().filter(|(_, value)| !value.is_null()).take(100) {
        match key.as_str() {
            // A printed call has `tool`, and can be sent as it is.
            "name" | "tool" => tool = problems.keep(&key, read_text(&value).map(String::from)),
            "arguments" => arguments = value,
            "dryRun" => dry_run = problems.keep(&key, read_boolean(&value)),
            "agentId" => agent = Agent::named_or_everything(value.as_str().unwrap_or_default()),
            _ => problems
                .push(names::unknown("key", &key, ["name", "arguments", "agentId", "dryRun"].into_iter()).at(&key)),
        }
    }
    let tool = problems.finish(tool.ok_or_else(|| Error::invalid("Name the tool to run.").at("name")))?;
    let call = Request { tool: &tool, arguments, dry_run, agent, interface: Interface::AgentApi };
    let answer = server.engine.execute(&request.caller, call).await?;
    Ok(reply::json(StatusCode::OK, &Outcome(Ok(answer))))
}
