//! What Moqui says when it refuses, fails or warns. All of it is quoted, since it may hold record text.

use docent_model::error::Problem;
use docent_model::text::{bare, quote_up_to};
use docent_model::{Code, Error, Json, Result};
use docent_remote::Response;

use crate::page::literal;

const MOST_LETTERS: usize = 300;
const MOST_MESSAGES: usize = 6;

/// The servlet's own errors claim to be JSON, but have single quotes.
fn body(response: &Response) -> Json {
    Some(response.json())
        .filter(|json| !json.is_null())
        .or_else(|| literal::parse(&String::from_utf8_lossy(&response.body)))
        .unwrap_or_default()
}

pub fn redirection(response: &Response) -> Option<&str> {
    response.header("x-redirect-to").or(response.header("location"))
}

pub fn wants_login(response: &Response) -> bool {
    response.status == 401 || redirection(response).is_some_and(|url| url.contains("/Login"))
}

pub fn complaint(response: &Response) -> Option<String> {
    let body = body(response);
    let said = match body.get("errors").unwrap_or(&body["message"]) {
        Json::Array(errors) => errors.iter().map(bare).collect::<Vec<_>>().join(" "),
        other => other.as_str()?.to_owned(),
    };
    Some(quote_up_to(said.trim(), MOST_LETTERS))
}

/// Whether one of its rules said no, after which it rolls back.
pub fn is_refusal(response: &Response) -> bool {
    let body = response.json();
    (400..500).contains(&response.status) || body.get("errors").is_some() && body["errorCode"] != 500
}

pub fn successful(response: Response) -> Result<Response> {
    if response.is_success() { Ok(response) } else { Err(failure(&response)) }
}

pub fn failure(response: &Response) -> Error {
    let (code, what) = match response.status {
        401 | 403 => (Code::Forbidden, "Moqui does not allow this account that".to_owned()),
        404 => (Code::NotFound, "Moqui has no such thing".to_owned()),
        _ if is_refusal(response) => (Code::Refused, "Moqui refused it".to_owned()),
        // A screen fails so for an id that does not exist, while the rest of Moqui is well.
        500 if complaint(response).is_some() => (Code::Refused, "Moqui failed at it".to_owned()),
        status => (Code::Unavailable, format!("Moqui answered with status {status}")),
    };
    let mut error =
        Error::new(code, complaint(response).map_or_else(|| format!("{what}."), |said| format!("{what}: {said}")));
    let problem = |invalid: &Json| Problem {
        field: bare(&invalid["field"]),
        message: quote_up_to(&bare(&invalid["message"]), MOST_LETTERS),
        unknown: None,
        is_worded: false,
    };
    error.problems.extend(response.json()["validationErrors"].as_array().into_iter().flatten().map(problem));
    error
}

/// An answer's messages, dangers and warnings first.
pub fn messages(body: &Json) -> Vec<String> {
    let typed = |info: &Json| {
        let kind = ["danger", "warning"].into_iter().find(|kind| info["type"] == *kind);
        (kind, bare(&info["message"]))
    };
    let mut messages: Vec<(Option<&str>, String)> = match body["messageInfos"].as_array() {
        Some(infos) => infos.iter().map(typed).collect(),
        None => body["messages"].as_str().into_iter().map(|text| (None, text.to_owned())).collect(),
    };
    messages.sort_by_key(|(kind, _)| kind.is_none());
    let word = |(kind, text): &(Option<&str>, String)| match (kind, quote_up_to(text.trim(), MOST_LETTERS)) {
        (Some(kind), text) => format!("Moqui warns ({kind}): {text}"),
        (None, text) => format!("Moqui says: {text}"),
    };
    let more = messages.len().checked_sub(MOST_MESSAGES + 1).map(|more| format!("It gave {} more messages.", more + 1));
    messages.iter().take(MOST_MESSAGES).map(word).chain(more).collect()
}
