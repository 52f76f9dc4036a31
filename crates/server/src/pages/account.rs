//! A person's own page: the tokens and clients that act for them, and their password.

use axum::response::{IntoResponse, Redirect};
use docent_engine::access::Policy;
use docent_engine::signin::{Person, SESSION_TIME};
use docent_engine::{Interface, Token};
use docent_model::Error;
use maud::{Markup, html};

use super::layout::{Shown, alert, key, page, time, with_status};
use super::visit::SESSION;
use super::{SignedIn, Visit, signin};

pub async fn show(SignedIn(visit, person): SignedIn) -> Shown {
    account(&visit, &person, None)
}

fn account(visit: &Visit, person: &Person, error: Option<&Error>) -> Shown {
    let tokens = visit.server.engine.tokens(&person.caller)?;
    let content = html! {
        (alert(error))
        @if visit.all("saved").next().is_some() {
            p.notice.good role="status" { "Your password is saved, and you are signed out everywhere else." }
        }
        h2 { "Tokens and connected clients" }
        @if tokens.is_empty() { p.card.quiet { "None. A client that you let in will appear here." } }
        @for token in &tokens { (card(person, token, &visit.server.engine.roles_of(&token.user)?)) }
        h2 { "Password" }
        form.card method="post" action="/account/password" {
            (key(person))
            @if visit.server.engine.has_password(person)? {
                label { "Current password" input name="current" type="password" autocomplete="current-password" required; }
            }
            (signin::new_password())
            button { "Save the password" }
        }
        h2 { "This browser" }
        form method="post" action="/sign-out" { (key(person)) button { "Sign out" } }
    };
    Ok(with_status(page("Your account", Some(person), content), error))
}

fn card(person: &Person, token: &Token, roles: &[String]) -> Markup {
    let name = if token.label.is_empty() { &token.id } else { &token.label };
    let saves = match token.writes.parse() {
        Ok(Policy::Read) | Err(_) => "It only reads.",
        Ok(Policy::Ask) => "Its changes wait for approval.",
        Ok(Policy::Confirm) => "It saves everyday changes.",
        Ok(Policy::Auto) => "It saves without asking.",
    };
    html! {
        form.card.row method="post" action="/account/revoke" {
            (key(person))
            div.item {
                strong { (name) }
                span.quiet {
                    "As " (token.user) " (" (roles.join(", ")) ")"
                    @if let Some(role) = &token.role { ", held to the role " (role) }
                    @if let Some(apps) = &token.apps { ", only in " (apps.join(", ")) }
                    ". "
                    (saves)
                }
                span.quiet {
                    @match (&token.audience, token.expires) {
                        (Some(_), _) => "It renews itself.",
                        (None, Some(expires)) => { "Until " (time(&expires.to_string())) "." },
                        (None, None) => "It does not expire.",
                    }
                }
            }
            button name="token" value=(token.id) aria-label={ "Revoke " (name) } { "Revoke" }
        }
    }
}

pub async fn set_password(SignedIn(visit, person): SignedIn) -> Shown {
    match visit.server.engine.change_password(&person, visit.field("current"), visit.field("password")).await {
        Ok(session) => {
            Ok(visit.with_cookie(Redirect::to("/account?saved").into_response(), SESSION, &session, SESSION_TIME))
        }
        Err(error) => account(&visit, &person, Some(&error)),
    }
}

pub async fn revoke(SignedIn(visit, person): SignedIn) -> Shown {
    visit.server.engine.revoke_token(&person.caller, Interface::Console, &visit.field("token")).await?;
    Ok(Redirect::to("/account").into_response())
}
