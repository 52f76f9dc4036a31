//! Looking back: at changes, and at every call.

use docent_engine::answer::{Answer, Input};
use docent_model::{Json, Result};
use maud::html;
use serde_json::json;

use crate::console::controls::{Controls, choice, input};
use crate::console::order::Order;
use crate::console::parts::{empty, icon, older};
use crate::console::views::grid::Grid;
use crate::console::{Page, Seat};
use crate::pages::layout::alert;

pub async fn changes(seat: &Seat) -> Result<Page> {
    let rights = seat.visit.get("app").and_then(|app| seat.rights(app).ok());
    let objects = rights.iter().flat_map(|rights| &rights.view().app.objects).map(|object| &object.name);
    let inputs = [
        choice("app", seat.caller.rights().map(|rights| rights.view().app.name.clone()), ""),
        choice("object", objects, ""),
        input("id", "text", ""),
        input("user", "text", ""),
        choice("status", ["committed", "awaiting_approval", "rejected", "undone", "outcome_unknown"], ""),
    ];
    let page = listed(
        seat,
        "list_changes",
        &inputs,
        ("Changes", "Who changed what. Open a change to see it in full, or to undo it."),
    )
    .await;
    Ok(Page { rights, ..page })
}

pub async fn trail(seat: &Seat) -> Result<Page> {
    let outcomes = [
        "committed",
        "awaiting_approval",
        "approved",
        "rejected",
        "preview",
        "read",
        "error",
        "forbidden",
        "signed_in",
    ];
    let inputs = [input("user", "text", ""), choice("outcome", outcomes, ""), input("change", "text", "")];
    let buttons = html! {
        @if seat.caller.oversees() { button data-order=(Order::new("verify_audit", json!({}))) { (icon("shield")) "Verify the trail" } }
    };
    Ok(Page {
        buttons,
        ..listed(seat, "list_calls", &inputs, ("Audit trail", "Who asked for what, and how it ended.")).await
    })
}

async fn listed(seat: &Seat, tool: &str, inputs: &[Input], (title, lead): (&str, &str)) -> Page {
    let parameters = Json::Object(seat.parameters());
    let answer = seat.call(tool, parameters.clone()).await;
    let content = html! {
        form.card.find data-find { (Controls::default().fields(inputs, &Json::Null, &parameters)) button { "Find" } }
        (alert(answer.as_ref().err()))
        @if let Ok(Answer::List(list)) = &answer {
            @if list.table().rows.is_empty() { (empty("clock", "Nothing was found", html! {})) }
            @else { div.sheet { (Grid::default().table(title, list.table())) } }
            (older(seat.visit.parts.uri.path(), parameters.clone(), list.table().next.as_deref()))
        }
    };
    Page::new(title, lead, content)
}
