//! Keeps a connection usable after a refusal.
//!
//! A reply that leaves the body unread ends the connection, under a client that means to use it again. So a small body
//! is read first, and the refusal of a large one says that the connection will close.

use axum::body::HttpBody;
use axum::extract::Request;
use axum::http::{HeaderValue, header};
use axum::response::{IntoResponse, Response};
use docent_model::Error;

use super::reply::Failure;

const MOST_BYTES: usize = 64 << 10;

pub async fn layer<F: Future<Output = Response>>(request: Request, next: impl FnOnce(Request) -> F) -> Response {
    let size = request.body().size_hint().exact().filter(|size| *size <= MOST_BYTES as u64);
    let request = match size {
        Some(1..) => {
            let (parts, body) = request.into_parts();
            let Ok(body) = axum::body::to_bytes(body, MOST_BYTES).await else {
                return Failure(Error::invalid("The body was cut off.")).into_response();
            };
            Request::from_parts(parts, body.into())
        }
        _ => request,
    };
    let mut response = next(request).await;
    if size.is_none() && response.status().as_u16() >= 400 {
        response.headers_mut().insert(header::CONNECTION, HeaderValue::from_static("close"));
    }
    response
}
