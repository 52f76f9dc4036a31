//! Asking another server for JSON: a provider of single sign-on, or the host of an OAuth client's description.

use std::time::Duration;

use docent_model::{Code, Error, Result};
use reqwest::redirect::Policy;
use reqwest::{Client, ClientBuilder, RequestBuilder};
use serde::de::DeserializeOwned;

const MOST_BYTES: usize = 256 << 10;

/// It follows no redirect, which could lead anywhere.
pub fn client() -> ClientBuilder {
    Client::builder()
        .redirect(Policy::none())
        .timeout(Duration::from_secs(10))
        .user_agent(concat!("docent/", env!("CARGO_PKG_VERSION")))
}

pub fn root_cause(error: &reqwest::Error) -> String {
    let first: &dyn std::error::Error = error;
    std::iter::successors(Some(first), |error| error.source()).last().unwrap_or(first).to_string()
}

/// `what` names the thing that is asked for.
pub async fn json<T: DeserializeOwned>(what: &str, request: RequestBuilder) -> Result<T> {
    let failed = |why: String| Error::new(Code::Unavailable, format!("Cannot get {what}: {why}."));
    let cause = |error: reqwest::Error| failed(root_cause(&error));
    let (mut response, mut body) =
        (request.header("accept", "application/json").send().await.map_err(cause)?, Vec::new());
    if !response.status().is_success() {
        return Err(failed(format!("its server answered {}", response.status())));
    }
    while let Some(chunk) = response.chunk().await.map_err(cause)? {
        body.extend_from_slice(&chunk);
        if body.len() > MOST_BYTES {
            return Err(failed(format!("it is over {} KiB", MOST_BYTES >> 10)));
        }
    }
    serde_json::from_slice(&body).map_err(|error| failed(error.to_string()))
}
