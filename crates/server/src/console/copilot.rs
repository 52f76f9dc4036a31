//! The built-in agent, for a person who is signed in. `assets/copilot.js` draws its answer.

use std::sync::Arc;

use axum::http::StatusCode;
use axum::response::Response;
use docent_model::{Code, Error, Json};
use serde_json::json;

use super::seat::Sent;
use crate::http::assistant;
use crate::http::reply::{self, Failure};

pub async fn ask(Sent(seat, body): Sent) -> Response {
    let answer = async {
        let asked: Json =
            serde_json::from_slice(&body).map_err(|error| Error::invalid(format!("This is not JSON: {error}.")))?;
        if seat.is_viewing_as && asked.get("confirm").is_some() {
            return Err(Error::new(Code::Forbidden, "Nothing can be saved while you view as a role.").into());
        }
        assistant::answer(Arc::clone(&seat.visit.server), seat.caller.clone(), asked, true).await
    };
    answer.await.unwrap_or_else(|Failure(error)| reply::json(StatusCode::OK, &json!({"error": error})))
}
