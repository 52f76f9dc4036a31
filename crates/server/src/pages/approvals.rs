//! The changes that wait for a person, and the page on which one is approved or rejected.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect};
use docent_engine::answer::{Difference, Receipt};
use docent_engine::signin::Person;
use docent_model::text::{bare, counted};
use docent_model::{Code, Error, Json};
use maud::{Markup, html};
use serde_json::json;

use super::layout::{Shown, alert, key, time, with_status};
use super::{INBOX, Visit};
use crate::console::order::Order;
use crate::console::parts::{empty, items, note};
use crate::console::views::answer;
use crate::console::views::grid::Grid;
use crate::console::{Page, Seat, address};
use crate::http::reply;

/// The effects after these are folded away, but all are on the page.
const MOST_UNFOLDED: usize = 30;

/// The script asks for this every few seconds, to keep the count and the inbox up to date.
/// Nothing waits for someone who has signed out meanwhile.
pub async fn waiting(visit: Visit) -> Shown {
    let waiting = visit.person()?.map(|person| visit.server.engine.waiting(&person)).transpose()?;
    let names: Vec<String> = waiting.iter().flatten().map(|change| change.name()).collect();
    Ok(reply::json(StatusCode::OK, &names))
}

pub async fn inbox(seat: Seat) -> Shown {
    let waiting: Vec<Json> = seat.engine().waiting(&seat.person)?.iter().map(|change| json!(change)).collect();
    let content = html! {
        @if waiting.is_empty() {
            (empty("inbox", "Nothing waits for you", html! { "A change that needs your approval will appear here." }))
        }
        @for change in &waiting {
            a.card.item href={ (INBOX) "/" (bare(&change["change"])) } {
                strong { (bare(&change["summary"])) }
                span.quiet { "In " (bare(&change["app"])) ", from " (bare(&change["user"])) ", " (time(&bare(&change["by"]["at"]))) }
                span.quiet { "It waits because " (bare(&change["reason"])) "." }
            }
        }
    };
    Ok(seat.show(Ok(Page::new("Approvals", "", content).narrow())))
}

pub async fn show(seat: Seat) -> Shown {
    review(&seat, None)
}

pub async fn decide(seat: Seat) -> Shown {
    let Seat { visit, person, .. } = &seat;
    let (engine, change, comment) = (&visit.server.engine, visit.subject(), visit.field("comment"));
    let decided = match visit.get("decision") {
        Some("approve") => engine.approve(person, change, &comment).await,
        Some("reject") => engine.reject(person, change, &comment).await,
        _ => Err(Error::invalid("Choose Approve or Reject.")),
    };
    match decided {
        Ok(_) if engine.review(person, change).is_err() => Ok(Redirect::to(INBOX).into_response()),
        Ok(_) => Ok(Redirect::to(visit.parts.uri.path()).into_response()),
        Err(error) => review(&seat, Some(&error)),
    }
}

fn review(seat: &Seat, error: Option<&Error>) -> Shown {
    let Seat { visit, person, .. } = seat;
    let unknown = |error: Error| match error.code {
        Code::NotFound => Error::new(
            Code::NotFound,
            format!("There is no such change, or it is not for {} to decide on.", person.caller.user()),
        ),
        _ => error,
    };
    let (receipt, bar) = visit.server.engine.review(person, visit.subject()).map_err(unknown)?;
    let change = json!(receipt);
    let (title, standing) = standing(&change);
    if seat.is_embedding() {
        return Ok(seat.show(Ok(Page::new(title, "", html! { (standing) (effects(&receipt, &change)) }))));
    }
    let rights = person.caller.rights().find(|rights| change["app"] == rights.view().app.name);
    let grid = Grid::of(rights.as_ref().map(|rights| &*rights.view().app), None);
    let content = html! {
        (alert(error))
        (standing)
        (effects(&receipt, &change))
        @if !receipt.subjects().is_empty() { h2 { "As it stands" } }
        @for (heading, record) in receipt.subjects() {
            section.card {
                h3 { (heading) }
                (grid.values(record))
                @for (name, lines) in &record.lines { (grid.table(&format!("{heading}: {name}"), lines)) }
            }
        }
        (particulars(visit, person, &change))
        @if receipt.is_waiting() {
            form.card.decision method="post" {
                (key(person))
                @if let Some(bar) = &bar { p { (bar) } }
                label { "Comment, if any" input name="comment" maxlength="250" value=(visit.field("comment")); }
                // Enter in a field presses a form's first button, and must decide nothing.
                button disabled hidden {}
                div.buttons {
                    @if bar.is_none() { button.main name="decision" value="approve" { "Approve and save" } }
                    button name="decision" value="reject" { "Reject" }
                }
            }
        }
    };
    let buttons = html! {
        @if change["status"] == "committed" {
            @if let Some(result) = address::of_result(&change) { a.button href=(result) { "Open" } }
            @if change["undo"] != "none" { button data-order=(Order::undoing(&receipt.name()).staying()) { "Undo" } }
        } @else if change["status"] == "preview" && change["user"] == person.caller.user() && change["by"]["token"].is_null() {
            button.main data-order=(Order::new("commit_change", json!({"change": receipt.name()})).staying()) { "Confirm" }
        }
    };

    Ok(with_status(seat.show(Ok(Page { buttons, rights, ..Page::new(title, "", content).narrow() })), error))
}

/// The page's title, and the notice under it.
fn standing(change: &Json) -> (&'static str, Markup) {
    let decider = change["decision"]["user"].as_str();
    let (title, tone, text) = match (change["status"].as_str().unwrap_or_default(), decider) {
        ("awaiting_approval", _) => (
            "Approve this change?",
            "wait",
            format!("Nothing is saved yet. It waits because {}.", bare(&change["reason"])),
        ),
        ("committed", Some(decider)) => ("Saved change", "good", format!("Approved by {decider}, and saved.")),
        ("committed", None) => ("Saved change", "good", "Saved.".to_owned()),
        ("rejected", _) => {
            ("Rejected change", "bad", format!("Rejected by {}. Nothing was saved.", decider.unwrap_or_default()))
        }
        ("outcome_unknown", _) => {
            ("Unconfirmed change", "bad", "It was sent, but the database's answer was lost.".to_owned())
        }
        ("undone", _) => ("Undone change", "wait", "It was saved, and has been undone.".to_owned()),
        ("preview", _) => ("Previewed change", "wait", "This is only a preview. Nothing is saved yet.".to_owned()),
        _ => (
            "Expired change",
            "bad",
            "It has expired, or the data has changed since it was proposed. Nothing was saved.".to_owned(),
        ),
    };
    let notice = html! {
        div class={ "notice " (tone) } role="status" {
            p { (text) }
            @if let Some(comment) = change["decision"]["comment"].as_str() { p { q { (comment) } } }
        }
    };
    (title, notice)
}

fn particulars(visit: &Visit, person: &Person, change: &Json) -> Markup {
    let (by, tokens) = (&change["by"], visit.server.engine.tokens(&person.caller).unwrap_or_default());
    let label =
        tokens.iter().find(|token| by["token"] == token.id && !token.label.is_empty()).map(|token| &token.label);
    let undo = match change["undo"].as_str() {
        Some("none") => "It cannot be undone.",
        Some("compensate") => "It cannot be put back, but an action makes up for it.",
        _ => "It can be undone.",
    };
    let interface = match by["interface"].as_str() {
        Some("mcp") => "over MCP",
        Some("cli") => "on the command line",
        Some("console") => "in the console",
        Some("assistant") => "through the built-in agent",
        Some("automation") => "through a job",
        _ => "over HTTP",
    };
    html! {
        h2 { "Details" }
        dl.card.facts {
            dt { "Proposed by" }
            dd {
                strong { (bare(&change["user"])) } " " (interface)
                @if let Some(label) = label { ", through " q { (label) } }
                @if let Some(token) = by["token"].as_str() { " " span.quiet { "(" (token) ")" } }
            }
            dt { "When" } dd { (time(&bare(&by["at"]))) }
            dt { "Change" } dd { (bare(&change["change"])) " in " (bare(&change["app"])) ": " code { (bare(&change["tool"])) } }
            @if let Some(undone) = change["undoes"].as_str() { dt { "Takes back" } dd { a href={ (INBOX) "/" (undone) } { (undone) } } }
            @if matches!(change["status"].as_str(), Some("preview" | "awaiting_approval" | "committed")) {
                dt { "Afterwards" } dd { (undo) }
            }
            @if let Some(until) = change["undoUntil"].as_str().filter(|_| change["status"] == "committed") {
                dt { "Undo until" } dd { (time(until)) }
            }
            @if let Some(expires) = change["expires"].as_str().filter(|_| change["status"] == "awaiting_approval") {
                dt { "Expires" } dd { (time(expires)) }
            }
        }
    }
}

pub fn effects(receipt: &Receipt, change: &Json) -> Markup {
    let mut differences: Vec<Difference> = receipt.differences().collect();
    let folded = differences.split_off(differences.len().min(MOST_UNFOLDED));
    html! {
        h2 { @if receipt.is_committed() { "What it did" } @else { "What it would do" } }
        @if let Some(plan) = change["plan"].as_str() { p.notice { (bare(&change["summary"])) } pre { (plan) } }
        @if let Some(total) = change["totalEffects"].as_u64() {
            p.notice { "It touches " (counted(total, "record")) ". Only the first are shown." }
        }
        @for impact in items(&change["data"]) {
            p.notice.bad[impact["lost"] != 0] {
                strong { (bare(&impact["object"])) @if let Some(field) = impact["field"].as_str() { "." (field) } ": " }
                (bare(&impact["message"]))
            }
        }
        @for said in items(&change["notes"]) { (note(&bare(said))) }
        @if !change["output"].is_null() { section.card { h3 { "Its answer" } (answer::json(&change["output"])) } }
        @if receipt.is_partial() { p.notice { "It also changes data that your role cannot see." } }
        @else if differences.is_empty() { p { "Nothing changes." } }
        @for effect in &differences { (difference(effect)) }
        @if !folded.is_empty() {
            details { summary { (counted(folded.len() as u64, "more record")) } @for effect in &folded { (difference(effect)) } }
        }
    }
}

fn difference(effect: &Difference) -> Markup {
    let has_both = effect.values.iter().any(|(_, before, after)| before.is_some() && after.is_some());
    let shown = |value: &String| html! { @if value.is_empty() { em { "empty" } } @else { (value) } };
    html! {
        section.card.effect {
            h3 { (effect.heading) }
            table.sides[has_both] {
                @if has_both { tr.quiet { td {} th scope="col" { "Before" } th scope="col" { "After" } } }
                @for (name, before, after) in &effect.values {
                    tr {
                        th scope="row" { (name.replace('_', " ")) }
                        @if let Some(before) = before { td { del { (shown(before)) } } }
                        @if let Some(after) = after { td { ins { (shown(after)) } } }
                    }
                }
            }
        }
    }
}
