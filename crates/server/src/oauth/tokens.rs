//! The token and revocation endpoints.

use axum::http::StatusCode;
use axum::response::Response;
use docent_engine::signin::oauth::Exchange;
use serde_json::json;

use super::{Refusal, answer, audience};
use crate::pages::Visit;

fn required(visit: &Visit, name: &str) -> Result<String, Refusal> {
    visit
        .get(name)
        .map(str::to_owned)
        .ok_or_else(|| Refusal::new("invalid_request", format!("The form has no {name}.")))
}

pub async fn issue(visit: Visit) -> Result<Response, Refusal> {
    let (engine, client) = (&visit.server.engine, required(&visit, "client_id"));
    let audience = visit.get("resource").map(|resource| audience(&visit.base(), resource)).transpose()?;
    let issued = match required(&visit, "grant_type")?.as_str() {
        "authorization_code" => {
            let (code, verifier) = (required(&visit, "code")?, required(&visit, "code_verifier")?);
            let redirect_uri = visit.get("redirect_uri").map(str::to_owned);
            engine.exchange_code(Exchange { client: client?, code, verifier, redirect_uri, audience }).await?
        }
        "refresh_token" => engine.refresh_token(client?, required(&visit, "refresh_token")?, audience).await?,
        _ => {
            return Err(Refusal::new(
                "unsupported_grant_type",
                "The grant_type is authorization_code or refresh_token.",
            ));
        }
    };
    let (access, lifetime) = (issued.access, issued.lifetime.as_secs().max(1));
    Ok(answer(
        StatusCode::OK,
        &json!({"access_token": access, "token_type": "Bearer", "expires_in": lifetime, "refresh_token": issued.refresh}),
    ))
}

/// It tells nothing of whether the token was known.
pub async fn revoke(visit: Visit) -> Result<Response, Refusal> {
    visit.server.engine.give_up_token(required(&visit, "token")?).await?;
    Ok(answer(StatusCode::OK, &json!({})))
}
