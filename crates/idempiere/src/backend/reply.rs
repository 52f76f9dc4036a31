//! What the server's refusals mean.

use docent_model::text::quote_up_to;
use docent_model::{Code, Error, Json, naming};
use docent_remote::Response;
use html5gum::{Token, Tokenizer};

/// iDempiere's own words, which may be HTML, as quoted data.
pub fn said(text: &str) -> String {
    let words = Tokenizer::new(text).flatten().map(|token| match token {
        Token::String(text) => String::from_utf8_lossy(&text).into_owned(),
        _ => " ".to_owned(),
    });
    quote_up_to(&naming::line(&words.collect::<String>()), 300)
}

/// A 500 is how iDempiere turns a write down for a business reason.
pub fn refusal(response: &Response, is_write: bool) -> Error {
    let body = response.json();
    let told: Vec<&str> = ["title", "detail"].iter().filter_map(|key| body.get(key).and_then(Json::as_str)).collect();
    let code = match response.status {
        401 if told.is_empty() => {
            return Error::new(Code::Forbidden, "iDempiere bars this account's role from that part of its API.");
        }
        401 | 403 => Code::Forbidden,
        _ if told.is_empty() && response.status != 404 => Code::Unavailable,
        400 | 500 if is_write => Code::Refused,
        400 => Code::Invalid,
        404 => Code::NotFound,
        409 => Code::Conflict,
        _ => Code::Unavailable,
    };
    match told[..] {
        [] => Error::new(code, format!("iDempiere answered with the status {} alone.", response.status)),
        _ => Error::new(code, format!("iDempiere says: {}.", said(&told.join(": ")))),
    }
}
