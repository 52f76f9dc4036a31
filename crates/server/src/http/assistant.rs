//! `POST /api/fastapp-agent`: the built-in agent, answering at once or as a stream of events.

use std::convert::Infallible;
use std::sync::Arc;

use axum::extract::State;
use axum::http::StatusCode;
use axum::response::sse::{self, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use docent_agent::{Ask, Event};
use docent_engine::access::Caller;
use docent_model::Json;
use futures_util::{StreamExt, stream};
use serde_json::json;

use super::reply::{self, Failure};
use super::{Authenticated, Server};

pub async fn endpoint(State(server): State<Arc<Server>>, request: Authenticated) -> Result<Response, Failure> {
    let is_streamed = request.header("accept").is_some_and(|kinds| kinds.contains("text/event-stream"));
    answer(server, request.caller.clone(), request.json()?, is_streamed).await
}

/// A client that goes away drops the work with its answer, which is how a request is cancelled.
pub async fn answer(server: Arc<Server>, caller: Caller, body: Json, is_streamed: bool) -> Result<Response, Failure> {
    let ask = Ask::read(body)?;
    if !is_streamed {
        return Ok(reply::json(StatusCode::OK, &server.assistant.ask(&server.engine, &caller, ask, &|_| {}).await?));
    }
    let (sender, mut events) = tokio::sync::mpsc::unbounded_channel();
    let work = async move {
        let send =
            |(name, data): (&str, Json)| _ = sender.send(sse::Event::default().event(name).data(data.to_string()));
        send(match server.assistant.ask(&server.engine, &caller, ask, &|event: Event| send(event.parts())).await {
            Ok(report) => ("done", json!(report)),
            Err(error) => ("error", json!({"error": error})),
        });
        None
    };
    let events =
        stream::select(stream::once(work), stream::poll_fn(move |context| events.poll_recv(context)).map(Some));
    let events = events.filter_map(async |event| event.map(Ok::<_, Infallible>));
    Ok(Sse::new(events).keep_alive(KeepAlive::default()).into_response())
}
