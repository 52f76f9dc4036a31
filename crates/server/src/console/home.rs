//! The first page: a person's apps, and the ways to get one.

use docent_model::Result;
use maud::html;
use serde_json::json;

use super::admin::connect;
use super::order::Order;
use super::parts::{empty, items, text, tile, tile_face};
use super::{Page, Seat, address};

pub async fn page(seat: &Seat) -> Result<Page> {
    let listed = seat.json("list_apps", json!({})).await?;
    let (apps, can_create) = (items(&listed["apps"]), seat.caller.can_create_apps());
    let content = html! {
        div.tiles {
            @for app in apps {
                @let about = Some(text(&app["description"])).filter(|about| !about.is_empty());
                (tile(
                    &address::screen(&text(&app["path"])),
                    if app["kind"] == "native" { "box" } else { "database" },
                    &text(&app["title"]),
                    &about.unwrap_or_else(|| format!("Your role is {}.", text(&app["role"]))),
                ))
            }
        }
        @if can_create {
            h2 { @if apps.is_empty() { "Start with" } @else { "Add an app" } }
            div.tiles {
                @if !apps.iter().any(|app| app["name"] == "shop") {
                    button.tile data-order=(Order::new("install_demo", json!({}))) {
                        (tile_face("spark", "The demo", "A small wholesaler, with products, orders and stock."))
                    }
                }
                (tile("/console/new", "shapes", "A new app", "Build it here, or paste a definition."))
                (tile("/console/import", "upload", "A spreadsheet", "Drop CSV or Excel files. Types and relations are worked out."))
                @if seat.caller.oversees() {
                    (tile("/console/sources", "database", "A system of yours", "Attach a database or an ERP. It stays as it is."))
                }
            }
        } @else if apps.is_empty() {
            (empty("lock", "No app is open to you", html! { "An owner can give you a role in one." }))
        }
        h2 { "Connect a model" }
        (connect::hosts(seat))
    };
    Ok(match apps {
        [] => Page::new(
            "Welcome to Docent",
            "Run a business by hand or through any model, with every change previewed and undoable.",
            content,
        ),
        _ => Page::new("Your apps", "", content),
    })
}
