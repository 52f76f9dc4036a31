//! What models have been told to keep in mind for a person, in one app.

use docent_model::{Json, Result};
use maud::html;
use serde_json::json;

use crate::console::controls::{Controls, input, required, titled};
use crate::console::order::Order;
use crate::console::parts::{badge, empty, icon, items, older, text};
use crate::console::{Page, Seat};
use crate::pages::layout::time;

pub async fn page(seat: &Seat) -> Result<Page> {
    let (rights, asked) = (seat.rights(&seat.visit.field("app"))?, Json::Object(seat.parameters()));
    let (app, recalled) = (&rights.view().app.name, seat.json("recall", asked.clone()).await?);
    let memories = items(&recalled["records"]);
    let content = html! {
        @if memories.is_empty() { (empty("spark", "Nothing is remembered", html! { "Tell the copilot to remember something, or add it here." })) }
        @for memory in memories {
            div.card.row {
                div.item {
                    span { (text(&memory["text"])) }
                    small.quiet { (badge(&text(&memory["kind"]))) " " (time(&text(&memory["at"]))) }
                }
                button.small data-order=(Order::new("forget", json!({"app": app, "id": memory["id"]})).at_once()) { (icon("trash")) "Forget" }
            }
        }
        (older("/console/memory", asked, recalled["next"].as_str()))
        form.card data-order=(Order::new("remember", json!({"app": app})).at_once()) novalidate {
            (Controls::default().fields(&[titled("Something to keep in mind", required(input("text", "text", "")))], &Json::Null, &Json::Null))
            div.buttons.foot { button.main { "Remember" } }
        }
    };
    let page = Page::new("Memory", "What models keep in mind for you in this app. Nobody else can read it.", content);
    Ok(Page { rights: Some(rights.clone()), ..page.narrow() })
}
