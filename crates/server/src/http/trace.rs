//! Each request's id, which its reply and every log line about it carry.

use std::time::Instant;

use axum::extract::{MatchedPath, Request};
use axum::http::{HeaderName, HeaderValue};
use axum::response::Response;
use tracing::Instrument;

/// The target of the line that each request leaves, at the level `debug`.
pub const REQUESTS: &str = "request";
const HEADER: HeaderName = HeaderName::from_static("x-request-id");
const MOST_ID_BYTES: usize = 128;

/// A proxy's id is kept, if it is plain enough to stand in a log.
fn id_of(request: &Request) -> String {
    let is_plain = |id: &&str| {
        (1..=MOST_ID_BYTES).contains(&id.len())
            && id.bytes().all(|b| b.is_ascii_alphanumeric() || b"-_.=:".contains(&b))
    };
    let given = request.headers().get(HEADER).and_then(|id| id.to_str().ok()).filter(is_plain);
    given.map_or_else(|| format!("{:016x}", fastrand::u64(..)), str::to_owned)
}

/// It logs the route and not the path, which may hold a sign-in link's secret.
pub async fn layer<F: Future<Output = Response>>(request: Request, next: impl FnOnce(Request) -> F) -> Response {
    let (id, started, method) = (id_of(&request), Instant::now(), request.method().clone());
    let route = request.extensions().get::<MatchedPath>().cloned();
    let span = tracing::info_span!("request", id);
    let mut response = next(request).instrument(span.clone()).await;
    let (method, status) = (method.as_str(), response.status().as_u16());
    let (route, ms) = (route.as_ref().map(MatchedPath::as_str), started.elapsed().as_micros() as f64 / 1e3);
    span.in_scope(|| match status {
        500.. => tracing::warn!(target: REQUESTS, method, route, status, ms),
        _ => tracing::debug!(target: REQUESTS, method, route, status, ms),
    });
    response.headers_mut().extend(HeaderValue::try_from(id).ok().map(|id| (HEADER, id)));
    response
}
