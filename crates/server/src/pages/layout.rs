//! What every page has around it, and the page for an error.

use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use docent_engine::signin::Person;
use docent_model::Error;
use maud::{DOCTYPE, Markup, html};

use super::HOME;
use crate::console::assets;
use crate::http::reply;

/// It has no `form-action`, since browsers apply that to the redirect that ends a consent too.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; \
    base-uri 'none'; frame-ancestors 'none'";
const ICON: &str = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 24 24'%3E\
    %3Crect width='24' height='24' rx='6' fill='%233558d6'/%3E%3Cpath d='M8 6h3a6 6 0 0 1 0 12H8z' fill='%23fff'/%3E%3C/svg%3E";

pub type Shown = Result<Response, Problem>;

/// A page that stands alone, outside the console, and needs no script.
pub fn page(title: &str, content: Markup) -> Response {
    let body = html! {
        main.alone {
            a.brand href=(HOME) { span.logo aria-hidden="true" {} "Docent" }
            h1 { (title) }
            (content)
        }
    };
    document(title, None, html! {}, body)
}

pub fn document(title: &str, theme: Option<&str>, head: Markup, body: Markup) -> Response {
    html_response(html! {
        (DOCTYPE)
        html lang="en" data-theme=[theme] {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · Docent" }
                link rel="icon" href=(ICON);
                @for sheet in assets::addresses(".css") { link rel="stylesheet" href=(sheet); }
                (head)
            }
            body { (body) }
        }
    })
}

pub fn html_response(markup: Markup) -> Response {
    let headers = [
        (header::CONTENT_TYPE, "text/html; charset=utf-8"),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_FRAME_OPTIONS, "DENY"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    (headers, markup.into_string()).into_response()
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
    *page.status_mut() = error.map_or(StatusCode::OK, reply::status_of);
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
        with_status(page("That did not work", content), Some(&self.0))
    }
}
