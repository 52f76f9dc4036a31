//! What every page has around it, and the page for an error.

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use docent_engine::signin::Person;
use docent_model::Error;
use maud::{DOCTYPE, Markup, html};

use super::HOME;

/// It has no `form-action`, since browsers apply that to the redirect that ends a consent too.
const POLICY: &str = "default-src 'none'; style-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'";

pub type Shown = Result<Response, Problem>;

pub fn page(title: &str, person: Option<&Person>, content: Markup) -> Response {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · Docent" }
                link rel="icon" href="data:,";
                link rel="stylesheet" href="/style.css";
            }
            body {
                header {
                    a.brand href=(HOME) { "Docent" }
                    @if let Some(person) = person {
                        nav {
                            a href=(HOME) { "Approvals" }
                            a href="/account" { (person.caller.user()) }
                        }
                    }
                }
                main.narrow[person.is_none()] { h1 { (title) } (content) }
            }
        }
    };
    let headers = [
        (header::CONTENT_TYPE, "text/html; charset=utf-8"),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_FRAME_OPTIONS, "DENY"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    (headers, page.into_string()).into_response()
}

/// What shows that a form is the person's own.
pub fn key(person: &Person) -> Markup {
    html! { input type="hidden" name="key" value=(person.form_key); }
}

pub fn alert(error: Option<&Error>) -> Markup {
    html! {
        @if let Some(error) = error {
            div.notice.bad role="alert" {
                p { (error.message) }
                @for problem in error.problems.iter().filter(|problem| problem.message != error.message) { p { (problem) } }
            }
        }
    }
}

/// The page, under the status of the error that it tells of.
pub fn with_status(mut page: Response, error: Option<&Error>) -> Response {
    *page.status_mut() =
        error.and_then(|error| StatusCode::from_u16(error.code.http_status()).ok()).unwrap_or_default();
    page.headers_mut().extend(error.and_then(|error| error.retry_after).map(|wait| (header::RETRY_AFTER, wait.into())));
    page
}

/// `2027-01-02 14:05 UTC`, from ISO 8601.
pub fn time(instant: &str) -> Markup {
    html! { time datetime=(instant) { (instant.get(..16).unwrap_or(instant).replace('T', " ")) " UTC" } }
}

pub struct Problem(pub Error);

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let content = html! { (alert(Some(&self.0))) p { a href=(HOME) { "Back to Docent" } } };
        with_status(page("That did not work", None, content), Some(&self.0))
    }
}
