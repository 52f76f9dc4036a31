//! Uploads, downloads and exports, for a person who is signed in.

use axum::http::StatusCode;
use axum::response::Response;
use docent_engine::Interface;
use serde_json::json;

use super::Seat;
use super::seat::Sent;
use crate::http::files::{exported, saved};
use crate::http::reply;
use crate::pages::layout::Shown;

pub async fn upload(Sent(seat, body): Sent) -> Response {
    let ([app], given) = (seat.segments(), seat.parameters());
    let value = |name: &str| given.get(name).map(docent_model::text::bare);
    let name = value("name").unwrap_or_default();
    let outcome = match seat.engine().upload(&seat.caller, &app, name, value("type"), body.to_vec()).await {
        Ok(file) => json!({"file": file}),
        Err(error) => json!({"error": error}),
    };
    reply::json(StatusCode::OK, &outcome)
}

pub async fn download(seat: Seat) -> Shown {
    Ok(saved(seat.engine().download(&seat.caller, seat.segments::<4>().each_ref().map(String::as_str))?))
}

pub async fn output(seat: Seat) -> Shown {
    Ok(saved(seat.engine().download_output(&seat.caller, seat.segments::<2>().each_ref().map(String::as_str))?))
}

pub async fn export(seat: Seat) -> Shown {
    let ([app, object], mut arguments) = (seat.segments(), seat.parameters());
    arguments.extend([("app".to_owned(), app.into()), ("object".to_owned(), object.into())]);
    Ok(exported(seat.engine().export(&seat.caller, Interface::Console, arguments.into()).await?)?)
}
