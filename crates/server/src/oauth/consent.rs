//! The page on which a person lets a client in, and says how far.

use axum::response::{IntoResponse, Redirect, Response};
use docent_engine::access::Policy;
use docent_engine::signin::Person;
use docent_engine::signin::oauth::{Authorization, Consent};
use docent_model::names::Named;
use docent_model::text::quote_up_to;
use docent_model::{Error, Result};
use maud::html;
use url::Url;

use super::{Refusal, audience, clients};
use crate::http::is_loopback;
use crate::pages::layout::{Shown, alert, key, page, with_status};
use crate::pages::{SignedIn, Visit};

/// What the form carries on from the client's request.
const ASKED: [&str; 7] =
    ["response_type", "client_id", "redirect_uri", "state", "code_challenge", "code_challenge_method", "resource"];

/// The inner refusal goes back to the client. The outer error is for the person, since the way back is not to be trusted.
async fn read(visit: &Visit) -> Result<(Url, Result<Authorization, Refusal>)> {
    let client = clients::find(&visit.server, &visit.field("client_id")).await?;
    let only = client.redirect_uris.first().filter(|_| client.redirect_uris.len() == 1);
    let redirect_uri = visit.get("redirect_uri").or(only.map(String::as_str)).unwrap_or_default().to_owned();
    if !clients::may_return_to(&client, &redirect_uri) {
        let address = quote_up_to(&redirect_uri, 100);
        return Err(Error::invalid(format!(
            "The client asks to be answered at {address}, which it has not registered."
        )));
    }
    let (back, base) = (Url::parse(&redirect_uri).map_err(Error::internal)?, visit.base());
    let challenge = visit
        .get("code_challenge")
        .filter(|challenge| challenge.len() == 43 && visit.get("code_challenge_method") == Some("S256"));
    let asked = match (visit.get("response_type"), challenge) {
        (Some("code"), Some(challenge)) => audience(&base, visit.get("resource").unwrap_or(&base))
            .map(|audience| Authorization { client, redirect_uri, challenge: challenge.to_owned(), audience }),
        (Some("code"), None) => {
            Err(Refusal::new("invalid_request", "A code_challenge with the method S256 is required."))
        }
        _ => Err(Refusal::new("unsupported_response_type", "The response_type must be code.")),
    };
    Ok((back, asked))
}

fn send_back(visit: &Visit, mut back: Url, outcome: Result<String, Refusal>) -> Response {
    let mut query = back.query_pairs_mut();
    match &outcome {
        Ok(code) => query.append_pair("code", code),
        Err(Refusal(code, error)) => query.append_pair("error", code).append_pair("error_description", &error.message),
    };
    query.extend_pairs(visit.get("state").map(|state| ("state", state))).append_pair("iss", &visit.base());
    drop(query);
    Redirect::to(back.as_str()).into_response()
}

pub async fn ask(SignedIn(visit, person): SignedIn) -> Shown {
    Ok(match read(&visit).await? {
        (back, Ok(asked)) => form(&visit, &person, (&asked, &back), None),
        (back, Err(refusal)) => send_back(&visit, back, Err(refusal)),
    })
}

pub async fn answer(SignedIn(visit, person): SignedIn) -> Shown {
    let (back, asked) = read(&visit).await?;
    let asked = match asked {
        Ok(asked) if visit.get("decision") == Some("allow") => asked,
        asked => {
            return Ok(send_back(&visit, back, asked.and(Err(Refusal::new("access_denied", "The person said no.")))));
        }
    };
    let chosen: Vec<String> = visit.all("app").map(str::to_owned).collect();
    let is_every =
        visit.get("later").is_some() && person.caller.rights().all(|rights| chosen.contains(&rights.view().app.name));
    let consent = Consent { apps: (!is_every).then_some(chosen), policy: visit.field("writes").parse()? };
    Ok(match visit.server.engine.authorize(&person, asked.clone(), consent).await {
        Ok(code) => send_back(&visit, back, Ok(code)),
        Err(error) => form(&visit, &person, (&asked, &back), Some(&error)),
    })
}

fn form(visit: &Visit, person: &Person, (asked, back): (&Authorization, &Url), error: Option<&Error>) -> Response {
    let meaning = |policy| match policy {
        Policy::Read => ("Nothing", "It only reads."),
        Policy::Ask => ("What I approve", "Every change waits for you."),
        Policy::Confirm => ("Everyday changes", "One that is large, cannot be undone or changes access waits for you."),
        Policy::Auto => ("Anything that I can", "Only the apps' own approval rules make it wait."),
    };
    let destination = match (back.scheme(), back.host_str().unwrap_or_default()) {
        ("https", host) => host.to_owned(),
        (_, host) if is_loopback(host) => "a program on this computer".to_owned(),
        (scheme, _) => format!("the program on this computer that opens {scheme}: links"),
    };
    let content = html! {
        (alert(error))
        p {
            strong { q { (asked.client.name) } } " asks to act as " strong { (person.caller.user()) } ". "
            @match Url::parse(&asked.client.id).ok().as_ref().and_then(Url::host_str) {
                Some(host) => { "It is described by " (host) "." },
                None => "It has chosen that name itself.",
            }
        }
        p.notice.wait { "The access goes to " strong { (destination) } ". Allow it only if you have just asked for this." }
        form.card method="post" action="/oauth/authorize" {
            (key(person))
            @for name in ASKED { input type="hidden" name=(name) value=(visit.field(name)); }
            fieldset {
                legend { "Which apps?" }
                @for rights in person.caller.rights() {
                    @let app = &rights.view().app;
                    label.choice { input type="checkbox" name="app" value=(app.name) checked; span { (app.title) " " span.quiet { "as " (rights.role()) } } }
                }
                label.choice {
                    input type="checkbox" name="later" value="yes" checked;
                    span { "Apps that I get or build later " span.quiet { "if all of the above are chosen" } }
                }
            }
            fieldset {
                legend { "What may it save?" }
                @for policy in Policy::ALL {
                    label.choice {
                        input type="radio" name="writes" value=(policy.name()) checked[policy == Policy::Confirm];
                        span { (meaning(policy).0) ". " span.quiet { (meaning(policy).1) } }
                    }
                }
            }
            div.buttons { button.main name="decision" value="allow" { "Allow" } button name="decision" value="deny" { "Deny" } }
        }
    };
    with_status(page("Let this client in?", content), error)
}
