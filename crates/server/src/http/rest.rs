//! Each tool's own REST route, drawn from the catalog. A write here commits unless `?dryRun=true`.

use std::sync::Arc;

use axum::Router;
use axum::extract::{RawPathParams, State};
use axum::http::{HeaderName, HeaderValue, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodFilter, on};
use docent_engine::answer::Answer;
use docent_engine::catalog::{Agent, Kind, Tool};
use docent_engine::{Interface, Request};
use docent_model::{Error, Json, JsonMap, Result, expected, names};

use super::reply::{self, Failure};
use super::{Authenticated, Server};

pub fn routes() -> Router<Arc<Server>> {
    Tool::all().fold(Router::new(), |routes, tool| {
        let method = tool.api.method.parse::<Method>().ok().and_then(|method| MethodFilter::try_from(method).ok());
        routes.route(
            tool.api.path,
            on(method.unwrap_or(MethodFilter::POST), move |server, request| call(tool, server, request)),
        )
    })
}

async fn call(
    tool: &'static Tool,
    State(server): State<Arc<Server>>,
    mut request: Authenticated,
) -> Result<Response, Failure> {
    let path = request.path().await?;
    let arguments = Json::Object(arguments(tool, &path, &request)?);
    let dry_run = (!tool.is_read_only()).then_some(false);
    let call = Request { tool: tool.name, arguments, dry_run, agent: Agent::everything(), interface: Interface::Rest };
    let answer = server.engine.execute(&request.caller, call).await?;
    let mut response = match &answer {
        Answer::Document { json, .. } if tool.name == "get_app" => reply::json(StatusCode::OK, &json["definition"]),
        Answer::Record(record, _) => reply::json(StatusCode::OK, record),
        Answer::Change(receipt) if receipt.is_unsettled() && !tool.is_read_only() => {
            reply::json(StatusCode::ACCEPTED, &answer)
        }
        Answer::Change(receipt) if receipt.is_committed() && tool.api.method == "DELETE" => {
            StatusCode::NO_CONTENT.into_response()
        }
        Answer::Change(receipt) if let Some(record) = &receipt.resource => {
            reply::json(if tool.api.method == "POST" { StatusCode::CREATED } else { StatusCode::OK }, record)
        }
        _ => reply::json(StatusCode::OK, &answer),
    };
    if let Answer::Change(receipt) = &answer {
        response.headers_mut().extend(
            HeaderValue::try_from(receipt.name()).map(|name| (HeaderName::from_static("docent-change"), name)).ok(),
        );
    }
    Ok(response)
}

pub fn arguments(tool: &Tool, path: &RawPathParams, request: &Authenticated) -> Result<JsonMap> {
    let mut arguments = JsonMap::new();
    let mut add = |name: &str, value: Json| match arguments.insert(name.to_owned(), value) {
        Some(_) => Err(Error::invalid("This is given twice. Separate the items of a list with commas.").at(name)),
        None => Ok(()),
    };
    path.iter().try_for_each(|(name, value)| add(name, value.into()))?;
    for (name, value) in request.query() {
        // A bare `?dryRun` must never be taken for its absence, which would commit.
        let is_flag = || {
            names::find(&name, tool.parameters.iter()).is_ok_and(|found| found.is_none_or(|p| p.kind == Kind::Boolean))
        };
        add(&name, if value.trim().is_empty() && is_flag() { true.into() } else { value.into() })?;
    }
    if tool.parameters.iter().any(|parameter| parameter.name == "idempotencyKey") {
        request.header("idempotency-key").into_iter().try_for_each(|key| add("idempotencyKey", key.into()))?;
    }
    match (request.json()?, tool.api.body) {
        (Json::Null, _) => {}
        (body, Some(name)) => add(name, body)?,
        (Json::Object(body), None) => body.into_iter().try_for_each(|(name, value)| add(&name, value))?,
        (other, None) => return Err(expected("an object as the body", &other)),
    }
    Ok(arguments)
}
