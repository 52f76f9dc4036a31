//! JSON replies, and errors as `{error}`.

use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use docent_model::Error;
use serde::Serialize;

pub fn json(status: StatusCode, body: &impl Serialize) -> Response {
    let mut bytes = Vec::with_capacity(4096);
    if let Err(error) = serde_json::to_writer(&mut bytes, body) {
        return Failure(Error::internal(error)).into_response();
    }
    let mut response = Response::new(bytes.into());
    *response.status_mut() = status;
    response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
    response
}

pub fn status_of(error: &Error) -> StatusCode {
    StatusCode::from_u16(error.code.http_status()).unwrap_or_default()
}

pub struct Failure(pub Error);

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let (wait, status) = (self.0.retry_after, status_of(&self.0));
        let mut response = json(status, &super::agent_api::Outcome(Err(self.0)));
        response.headers_mut().extend(wait.map(|seconds| (header::RETRY_AFTER, seconds.into())));
        response
    }
}
