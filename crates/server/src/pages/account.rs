//! A person's own page: the tokens and clients that act for them, and their password.

use axum::response::{IntoResponse, Redirect};
use docent_engine::access::Policy;
use docent_engine::signin::{Person, SESSION_TIME};
use docent_engine::{Interface, Token};
use docent_model::Error;
use maud::{Markup, html};

use super::layout::{Shown, alert, key, time, with_status};
use super::visit::SESSION;
use super::{SignedIn, signin};
use crate::console::{Page, Seat};

pub async fn show(seat: Seat) -> Shown {
    account(&seat, None)
}

fn account(seat: &Seat, error: Option<&Error>) -> Shown {
    let Seat { visit, person, .. } = seat;
    let content = html! {
        (alert(error))
        @if visit.all("saved").next().is_some() {
            p.notice.good role="status" { "Your password is saved, and you are signed out everywhere else." }
        }
        h2 { "Tokens and connected clients" }
        (tokens(seat)?)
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
    Ok(with_status(seat.show(Ok(Page::new("Your account", person.caller.user(), content).narrow())), error))
}

pub fn tokens(seat: &Seat) -> Result<Markup, Error> {
    let tokens = seat.engine().tokens(&seat.person.caller)?;
    Ok(html! {
        @if tokens.is_empty() { p.card.quiet { "None. A client that you let in will appear here." } }
        @for token in &tokens { (card(&seat.person, token, &seat.engine().roles_of(&token.user)?)) }
    })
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

pub async fn set_password(seat: Seat) -> Shown {
    let Seat { visit, person, .. } = &seat;
    match visit.server.engine.change_password(person, visit.field("current"), visit.field("password")).await {
        Ok(session) => {
            Ok(visit.with_cookie(Redirect::to("/account?saved").into_response(), SESSION, &session, SESSION_TIME))
        }
        Err(error) => account(&seat, Some(&error)),
    }
}

pub async fn revoke(SignedIn(visit, person): SignedIn) -> Shown {
    visit.server.engine.revoke_token(&person.caller, Interface::Console, &visit.field("token")).await?;
    Ok(Redirect::to("/account").into_response())
}
