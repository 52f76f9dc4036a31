//! Signing in and out, and accepting an invitation.

use std::time::Duration;

use axum::response::{IntoResponse, Redirect, Response};
use docent_engine::signin::LEAST_PASSWORD_LETTERS;
use docent_model::Error;
use maud::{Markup, html};

use super::layout::{Shown, alert, page, with_status};
use super::visit::SESSION;
use super::{SignedIn, Visit};

pub async fn form(visit: Visit) -> Response {
    sign_in(&visit, None)
}

fn sign_in(visit: &Visit, error: Option<&Error>) -> Response {
    let content = html! {
        @if let Some(provider) = &visit.server.site.provider {
            p { a.button href="/sign-in/provider" { "Sign in through " (provider.host()) } }
            p.quiet { "Or with a password:" }
        }
        (alert(error))
        form.card method="post" action="/sign-in" {
            label { "Name" input name="name" value=(visit.field("name")) autocomplete="username" autocapitalize="none" required autofocus; }
            label { "Password" input name="password" type="password" autocomplete="current-password" required; }
            button.main { "Sign in" }
        }
        p.quiet {
            "No password, or forgotten it? Ask an owner for an invitation. If you run this Docent, "
            code { "docent login" } " prints a link that signs you in."
        }
    };
    with_status(page("Sign in", content), error)
}

pub async fn with_password(visit: Visit) -> Response {
    match visit.server.engine.sign_in(&visit.field("name"), visit.field("password")).await {
        Ok(session) => visit.enter(&session),
        Err(error) => sign_in(&visit, Some(&error)),
    }
}

pub async fn with_link(visit: Visit) -> Shown {
    Ok(visit.enter(&visit.server.engine.sign_in_by_link(visit.subject().to_owned()).await?))
}

pub async fn out(SignedIn(visit, _): SignedIn) -> Shown {
    visit.server.engine.sign_out(visit.cookie(SESSION).unwrap_or_default()).await?;
    Ok(visit.with_cookie(Redirect::to("/sign-in").into_response(), SESSION, "", Duration::ZERO))
}

pub async fn invitation(visit: Visit) -> Shown {
    choose_password(&visit, None)
}

pub fn new_password() -> Markup {
    html! {
        label {
            "New password"
            input name="password" type="password" autocomplete="new-password" minlength=(LEAST_PASSWORD_LETTERS) required;
            small.quiet { (LEAST_PASSWORD_LETTERS) " characters or more" }
        }
    }
}

fn choose_password(visit: &Visit, error: Option<&Error>) -> Shown {
    let content = html! {
        (alert(error))
        form.card method="post" {
            label { "You sign in as" input name="name" value=(visit.server.engine.invited(visit.subject())?) autocomplete="username" readonly; }
            (new_password())
            button.main { "Save and sign in" }
        }
    };
    Ok(with_status(page("Choose a password", content), error))
}

pub async fn accept(visit: Visit) -> Shown {
    match visit.server.engine.accept_invitation(visit.subject().to_owned(), visit.field("password")).await {
        Ok(session) => Ok(visit.enter(&session)),
        Err(error) => choose_password(&visit, Some(&error)),
    }
}
