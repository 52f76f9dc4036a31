//! Importing spreadsheets: into a new app, or into one that exists.

use docent_engine::answer::Input;
use docent_engine::catalog::Tool;
use docent_model::{Json, Result};
use maud::html;
use serde_json::json;

use crate::console::controls::{Controls, choice, input, required, titled};
use crate::console::order::Order;
use crate::console::{Page, Seat};

pub async fn page(seat: &Seat) -> Result<Page> {
    let rights = seat.visit.get("app").map(|app| seat.rights(app)).transpose()?;
    let mut app = required(input("app", "text", "One that exists, or the name of a new one"));
    app.control.options =
        seat.caller.rights().map(|own| (own.view().app.name.clone(), own.view().app.title.clone())).collect();
    app.kind = "id or name".to_owned();
    let files = titled(
        "Drop CSV, Excel or JSON files here, or choose them",
        Input { list: true, ..required(input("files", "file", "")) },
    );
    let parameters = Tool::named("import_records").into_iter().flat_map(|tool| tool.parameters);
    let options = parameters.filter(|own| !matches!(own.name, "app" | "files" | "text" | "dryRun" | "idempotencyKey"));
    let options: Vec<Input> = options
        .map(|own| match own.name {
            "dates" => choice("dates", ["day-first", "month-first"], "How 01/02/2026 is read"),
            "decimal" => choice("decimal", ["point", "comma"], "The decimal mark"),
            _ => own.into(),
        })
        .collect();
    let (controls, given) =
        (Controls::default(), json!({"app": rights.as_ref().map(|rights| &rights.view().app.name)}));
    let content = html! {
        form.card data-order=(Order::new("import_records", json!({}))) novalidate {
            (controls.fields(&[files, titled("Into the app", app)], &Json::Null, &given))
            details.more { summary { "Options" } (controls.fields(&options, &Json::Null, &Json::Null)) }
            div.buttons.foot { button.main { "Show the plan" } }
        }
    };
    let lead =
        "Types, keys and relations are worked out from the data. You see the plan first, and can undo the import.";
    Ok(Page { rights, ..Page::new("Import spreadsheets", lead, content).narrow() })
}
