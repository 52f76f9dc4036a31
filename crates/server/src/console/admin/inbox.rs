//! A person's notifications in an app.

use docent_engine::access::Rights;
use docent_engine::links;
use docent_model::Result;
use maud::html;
use serde_json::json;

use crate::console::order::Order;
use crate::console::parts::{badge, empty, icon, items, text};
use crate::console::{Page, Seat, address};
use crate::pages::layout::time;

pub async fn page(seat: &Seat, rights: &Rights) -> Result<Page> {
    let app = &rights.view().app;
    let listed = seat.json("list_notifications", json!({"app": app.name, "limit": 100})).await?;
    let notices = items(&listed["notifications"]);
    let content = html! {
        @if notices.is_empty() { (empty("bell", "You have no notifications", html! { "People, jobs and models can send you one." })) }
        @for notice in notices {
            div.card.row {
                div.item {
                    span { (text(&notice["text"])) }
                    small.quiet {
                        "From " (notice["from"].as_str().unwrap_or("Docent")) " to " (text(&notice["to"])) ", " (time(&text(&notice["sent"])))
                        @if let Some(user) = notice["by"].as_str() { " " (badge(&format!("claimed by {user}"))) }
                    }
                }
                div.buttons {
                    @if let Some(object) = app.objects.iter().find(|object| notice["object"] == object.name) {
                        a.button.small href=(address::record(app, object, &text(&notice["record"]))) { (text(&notice["record"])) }
                    }
                    @if notice["status"] == "open" {
                        @let done = json!({"app": app.name, "notification": notice["id"], "status": "done"});
                        button.small data-order=(Order::new("claim_notification", done).at_once().staying()) { (icon("check")) "Done" }
                    }
                }
            }
        }
        @if !listed["next"].is_null() { p.quiet { "Older ones follow as these are done." } }
    };
    let buttons = html! {
        @if rights.can_write() { a.button.main href=(address::form(&links::inbox(app), "notify")) { (icon("plus")) "Send a notification" } }
    };
    Ok(Page { buttons, ..Page::new("Notifications", "", content).narrow() })
}
