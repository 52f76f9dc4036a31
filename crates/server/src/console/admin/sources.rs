//! The systems behind the apps: whether each is up, and attaching another.

use docent_engine::answer::{Answer, Input};
use docent_model::{Code, Error, Json, Result, naming};
use maud::{Markup, html};
use serde_json::json;

use crate::console::controls::{Controls, input, required, titled};
use crate::console::order::{Order, Reply};
use crate::console::parts::{badge, items, note, text};
use crate::console::{Page, Seat, System, address};
use crate::pages::approvals::effects;

pub async fn page(seat: &Seat) -> Result<Page> {
    let status = seat.json("get_backend_status", json!({})).await?;
    let attached = if seat.caller.oversees() { seat.engine().attached()? } else { Vec::new() };
    let content = html! {
        @for app in items(&status["apps"]) {
            @let (name, own) = (text(&app["app"]), attached.iter().find(|(name, ..)| app["app"] == *name));
            section.card {
                div.heading {
                    div.title { h2 { a href=(address::screen(&format!("/{name}"))) { (name) } } (badge(&text(&app["status"]))) }
                    @if own.is_some() {
                        div.buttons {
                            button.small data-order=(Order::new("examine_source", json!({"name": name}))) { "Examine" }
                            button.small data-order=(Order::new("refresh_source", json!({"name": name}))) { "Refresh" }
                            button.small data-order=(Order::new("delete_app", json!({"app": name})).staying()) { "Detach" }
                        }
                    }
                }
                p.quiet {
                    (text(&app["kind"])) @if app["writable"] == true { ", writable" } @else { ", read-only" }
                    @if let Some((.., attachment)) = own { ", at " code { (attachment.shown) } }
                }
                @for part in items(&app["backends"]) { p { (badge(&text(&part["status"]))) " " (text(&part["name"])) ". " (text(&part["detail"])) } }
                @if let notes @ [_, ..] = items(&app["notes"]) {
                    details.more open[app["status"] == "down"] { summary { "Notes" } @for said in notes { (note(&text(said))) } }
                }
            }
        }
        @if seat.caller.oversees() {
            h2 { "Attach a system" }
            @for system in systems(seat) { (form(system)) }
        }
    };
    Ok(Page::new("Sources", "Where each app's records are, and whether that system answers.", content).narrow())
}

fn systems(seat: &Seat) -> impl Iterator<Item = &'static System> {
    let site = &seat.visit.server.site;
    site.setup.systems().iter().filter(|system| !system.is_local || site.is_private())
}

fn form(system: &System) -> Markup {
    let own = system.fields.iter().enumerate().map(|(index, [name, title, about])| Input {
        required: index == 0,
        ..titled(title, input(name, if *name == "password" { "password" } else { "text" }, about))
    });
    let name = titled("Name of the app", required(input("name", "text", "")));
    let writable = titled(
        "Let records be written",
        input("writable", "boolean", "Without this, the connection itself is read-only"),
    );
    let inputs: Vec<Input> = [name].into_iter().chain(own).chain([writable]).collect();
    html! {
        details.sheet name="system" {
            summary { h2 { (system.title) } }
            form.inside data-order=(Order::new("attach_source", json!({"kind": system.kind}))) novalidate {
                (Controls::default().fields(&inputs, &Json::Null, &Json::Null))
                div.buttons.foot { button.main { "Attach " (system.title) } }
            }
        }
    }
}

pub async fn attach(seat: &Seat, given: &Json) -> Result<Reply> {
    seat.person.as_owner()?;
    let (kind, name) = (text(&given["kind"]), text(&given["name"]));
    if !systems(seat).any(|system| system.kind == kind) {
        return Err(Error::new(Code::Forbidden, "Such a system can be attached only on the command line."));
    }
    if !naming::is_plain(&name) {
        return Err(Error::invalid("A name is letters, digits and underscores, and begins with a letter.").at("name"));
    }
    // Attaching under a name that is taken would tie that app to another system.
    if seat.engine().has_app(&name)? {
        return Err(Error::new(Code::Conflict, "An app of this name exists already.").at("name"));
    }
    let mut attachment =
        seat.visit.server.site.setup.attachment(&kind, given.as_object().unwrap_or(&Default::default()))?;
    attachment.writable = given["writable"] == true;
    seat.engine().attach(&seat.person, &name, attachment, false).await?;
    Ok(Reply::going(&address::screen(&format!("/{name}")), format!("{name} is attached.")))
}

pub async fn refresh(seat: &Seat, order: &Order, name: &str) -> Result<Reply> {
    Ok(match seat.engine().refresh(&seat.person, name, &[], !order.at_once).await? {
        Answer::Change(receipt) if !order.at_once => Reply::dialog(
            "What a refresh would do",
            effects(&receipt, &json!(receipt)),
            Some(("Refresh", order.clone().at_once())),
        ),
        _ => Reply::going("", format!("{name} fits its system.")),
    })
}

pub fn examine(seat: &Seat, name: &str) -> Result<Reply> {
    seat.person.as_owner()?;
    let findings = tokio::task::block_in_place(|| seat.engine().examine(name))?;
    let content = html! {
        @for finding in findings {
            p {
                (badge(if finding.outcome.is_ok() { "ok" } else { "failed" })) " " (finding.assumption) ". "
                span.quiet { (finding.outcome.unwrap_or_else(|error| error.message.clone())) }
            }
        }
    };
    Ok(Reply::dialog(&format!("What Docent needs of {name}"), content, None))
}
