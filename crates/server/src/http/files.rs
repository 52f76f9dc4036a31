//! Uploading and downloading files.

use std::sync::Arc;

use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use docent_model::{Error, names};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use super::reply::{self, Failure};
use super::{Authenticated, Server};

pub const UPLOAD: &str = "/api/v1/files/{app}";
pub const DOWNLOAD: &str = "/api/v1/data/{app}/{object}/{id}/{field}";

/// The body is the file itself.
pub async fn upload(State(server): State<Arc<Server>>, mut request: Authenticated) -> Result<Response, Failure> {
    let [app] = request.path_values().await?;
    if let Some((key, _)) = request.query().find(|(key, _)| key != "name") {
        return Err(names::unknown("parameter", &key, ["name"].into_iter()).at(&key).into());
    }
    let name = request.query().next().map(|(_, name)| name.into_owned()).unwrap_or_default();
    let media_type = match request.header("content-type") {
        Some(kind) if kind.starts_with("multipart/") => {
            return Err(Error::invalid("Send the file itself as the body, not a form.").into());
        }
        // It is what curl says when it is told nothing.
        Some("application/x-www-form-urlencoded") | None => None,
        Some(kind) => Some(kind.to_owned()),
    };
    let file = server.engine.upload(&request.caller, &app, name, media_type, request.body.to_vec()).await?;
    Ok(reply::json(StatusCode::CREATED, &file))
}

/// A browser is told to save the file, and never to run it.
pub async fn download(State(server): State<Arc<Server>>, mut request: Authenticated) -> Result<Response, Failure> {
    let place: [String; 4] = request.path_values().await?;
    let file = server.engine.download(&request.caller, place.each_ref().map(String::as_str))?;
    let headers = [
        (header::CONTENT_TYPE, file.media_type),
        (
            header::CONTENT_DISPOSITION,
            format!(
                "attachment; filename*=UTF-8''{}",
                utf8_percent_encode(&file.name, NON_ALPHANUMERIC).to_string().replace("%2E", ".")
            ),
        ),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff".to_owned()),
        (header::CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'".to_owned()),
    ];
    Ok((headers, file.content).into_response())
}
