//! Uploading and downloading files, and exporting lists.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::State;
use axum::http::{HeaderName, StatusCode, header};
use axum::response::{IntoResponse, Response};
use docent_engine::{Download, Export, Interface};
use docent_model::{Error, names};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use tokio_util::io::ReaderStream;

use super::reply::{self, Failure};
use super::{Authenticated, Server, rest};

pub const UPLOAD: &str = "/api/v1/files/{app}";
pub const OUTPUT: &str = "/api/v1/files/{app}/{id}";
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

pub async fn download(State(server): State<Arc<Server>>, mut request: Authenticated) -> Result<Response, Failure> {
    let place: [String; 4] = request.path_values().await?;
    Ok(saved(server.engine.download(&request.caller, place.each_ref().map(String::as_str))?))
}

pub async fn output(State(server): State<Arc<Server>>, mut request: Authenticated) -> Result<Response, Failure> {
    let place: [String; 2] = request.path_values().await?;
    Ok(saved(server.engine.download_output(&request.caller, place.each_ref().map(String::as_str))?))
}

pub async fn export(State(server): State<Arc<Server>>, mut request: Authenticated) -> Result<Response, Failure> {
    let arguments = rest::arguments(Export::TOOL, &request.path().await?, &request)?;
    Ok(exported(server.engine.export(&request.caller, Interface::Rest, arguments.into()).await?)?)
}

pub fn saved(file: Download) -> Response {
    (to_save(&file.name, file.media_type), file.content).into_response()
}

pub fn exported(Export { name, format, file, .. }: Export) -> Result<Response, Error> {
    let length = [(header::CONTENT_LENGTH, file.metadata().map_err(Error::internal)?.len())];
    let body = Body::from_stream(ReaderStream::with_capacity(tokio::fs::File::from_std(file), 1 << 16));
    Ok((to_save(&name, format.media_type().to_owned()), length, body).into_response())
}

/// A browser is told to save the file, and never to run it.
fn to_save(name: &str, media_type: String) -> [(HeaderName, String); 4] {
    let name = utf8_percent_encode(name, &const { NON_ALPHANUMERIC.remove(b'.').remove(b'_') });
    [
        (header::CONTENT_TYPE, media_type),
        (header::CONTENT_DISPOSITION, format!("attachment; filename*=UTF-8''{name}")),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff".to_owned()),
        (header::CONTENT_SECURITY_POLICY, "sandbox; default-src 'none'".to_owned()),
    ]
}
