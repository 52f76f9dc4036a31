//! A caller's notifications, as server-sent events.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::Body;
use axum::extract::State;
use axum::http::header;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use docent_engine::catalog::Agent;
use docent_engine::{Interface, Request};
use docent_model::Result;
use docent_model::text::json_line;
use serde_json::json;
use tokio::sync::watch::Receiver;

use super::reply::Failure;
use super::{Authenticated, Server, gate};

pub const ROUTE: &str = "/api/v1/notifications/{app}/events";
/// Any server on the store may have sent one, so the store is asked.
const LOOK_EVERY: Duration = Duration::from_millis(250);
/// Proxies close a connection that stays silent.
const LONGEST_SILENCE: Duration = Duration::from_secs(15);

struct Stream {
    server: Arc<Server>,
    request: Parts,
    app: String,
    last: Option<String>,
    stopped: Receiver<()>,
}

pub async fn stream(
    State(server): State<Arc<Server>>,
    mut request: Authenticated,
    stopped: Receiver<()>,
) -> Result<Response, Failure> {
    let [app] = request.path_values().await?;
    // The stream shows what this call does, and so it is checked, counted and logged as that.
    let (arguments, agent) = (json!({"app": app, "limit": 1}), Agent::everything());
    let list = Request { tool: "list_notifications", arguments, dry_run: None, agent, interface: Interface::Rest };
    server.engine.execute(&request.caller, list).await?;
    let last = request.header("last-event-id").filter(|id| !id.is_empty()).map(str::to_owned);
    let mut stream = Stream { server, request: request.parts, app, last, stopped };
    let first = format!(": open\n\n{}", stream.news().await?);
    let chunks = futures_util::stream::unfold((Some(first), stream), |(first, mut stream)| async move {
        let chunk = if first.is_some() { first } else { stream.next().await };
        chunk.map(|chunk| (Ok::<_, Infallible>(chunk), (None, stream)))
    });
    let headers = [(header::CONTENT_TYPE, "text/event-stream"), (header::CACHE_CONTROL, "no-cache")];
    Ok((headers, Body::from_stream(chunks)).into_response())
}

impl Stream {
    /// The token is checked each time, so that the stream ends with it, or with its user's role.
    async fn news(&mut self) -> Result<String> {
        let caller = gate::identify(&self.server, &self.request).await?;
        let mut events = String::new();
        for (id, notification) in self.server.engine.notifications_after(&caller, &self.app, self.last.as_deref())? {
            events += &format!("id: {id}\nevent: notification\ndata: {}\n\n", json_line(&notification));
            self.last = Some(id);
        }
        Ok(events)
    }

    async fn next(&mut self) -> Option<String> {
        let since = Instant::now();
        while since.elapsed() < LONGEST_SILENCE {
            tokio::time::sleep(LOOK_EVERY).await;
            self.stopped.has_changed().ok()?;
            let news = self.news().await.ok()?;
            if !news.is_empty() {
                return Some(news);
            }
        }
        Some(": still here\n\n".to_owned())
    }
}
