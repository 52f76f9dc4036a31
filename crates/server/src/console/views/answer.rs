//! Any tool's answer, for a person.

use docent_engine::answer::Answer;
use docent_engine::catalog::Tool;
use docent_model::names::{self, Notes};
use docent_model::{Code, Error, Json, JsonMap, Result};
use maud::{Markup, html};
use serde_json::json;

use super::charts::chart;
use super::grid::{Grid, number};
use crate::console::parts::{badge, items, note, text, title_of};
use crate::console::{Page, Seat, address};
use crate::pages::approvals::effects;

/// A link runs only a tool that reads.
pub async fn page(seat: &Seat) -> Result<Page> {
    let ([name], arguments) = (seat.segments(), seat.parameters());
    let reading = |name: &str| {
        let tool = names::find(name, Tool::all())?.filter(|tool| tool.is_read_only());
        tool.ok_or_else(|| Error::new(Code::NotFound, "No tool of that name only reads."))
    };
    let tool = reading(&name)?;
    // A screen's action could keep a preview, unless it is such a tool too.
    let action =
        arguments.iter().find(|(key, _)| names::find(key, ["action"].into_iter()).is_ok_and(|key| key.is_some()));
    action.map(|(_, action)| reading(&text(action))).transpose()?;
    let answer = seat.call(tool.name, arguments.clone().into()).await?;
    let content = draw(seat, &answer, arguments.get("parameters").and_then(Json::as_object).unwrap_or(&arguments));
    let next = address::of_printed(&json!(answer)["calls"][0]);
    let content = html! {
        @if seat.is_embedding() { (content) } @else {
            section.card { (content) }
            @if let Some(next) = next { a.button href=(next) { "Go on" } }
        }
    };
    let rights = arguments.get("app").and_then(|app| seat.rights(app.as_str()?).ok());
    Ok(Page { rights, ..Page::new(tool.title, "", content) })
}

pub fn draw(seat: &Seat, answer: &Answer, arguments: &JsonMap) -> Markup {
    let rights = arguments.get("app").and_then(|app| seat.rights(app.as_str()?).ok());
    let app = rights.as_ref().map(|rights| &*rights.view().app);
    let object =
        app.zip(arguments.get("object")).and_then(|(app, name)| app.object(name.as_str()?, &mut Notes::default()).ok());
    // Without the name of its object, a relation's target could be taken for another app's.
    let grid = Grid::of(app.filter(|_| object.is_some()), object);
    match answer {
        Answer::List(list) => {
            let (table, metrics) = (
                list.table(),
                arguments
                    .get("metrics")
                    .map(|metrics| metrics.as_array().map_or_else(|| text(metrics).split(',').count(), Vec::len)),
            );
            let rows = grid.table(list.title(), table);
            html! {
                @match metrics.and_then(|metrics| chart(grid, table, metrics)) {
                    _ if table.rows.is_empty() => p.none { "None." },
                    Some(chart) => { (chart) details.more { summary { "As a table" } (rows) } },
                    None => (rows),
                }
                @if table.next.is_some() && metrics.is_none() { p.none { "More follow these " (table.rows.len()) "." } }
            }
        }
        Answer::Record(record, _) => html! {
            (grid.values(record))
            @for (name, lines) in &record.lines { h3 { (title_of(name)) } (Grid::of(grid.app, None).table(name, lines)) }
        },
        Answer::Change(receipt) => effects(receipt, &json!(receipt)),
        Answer::Screen(screen) => html! {
            @for text in screen.notes_for_people() { (note(text)) }
            @for list in &screen.lists { (Grid::default().table(&list.title, &list.table)) }
            p { a href=(address::screen(&screen.path)) { "Open " (screen.title) } }
        },
        Answer::Findings(_) => findings(&json!(answer)),
        Answer::Document { json: document, .. } if document["topic"].is_string() => {
            html! { pre { (text(&document["text"])) } }
        }
        Answer::Document { .. } => json(&json!(answer)),
    }
}

/// A profile, or suggested filters.
fn findings(found: &Json) -> Markup {
    let (fields, total) = (items(&found["fields"]), found["total"].as_u64().unwrap_or_default());
    let leads = [items(&found["oddities"]), items(&found["filters"])].concat();
    html! {
        @if !fields.is_empty() {
            div.scroll role="region" aria-label="Fields" tabindex="0" {
                table.grid {
                    thead { tr { th { "Field" } th { "Filled" } th.number { "Distinct" } th { "Range, or commonest" } } }
                    @for field in fields {
                        @let filled = total.saturating_sub(field["empty"].as_u64().unwrap_or_default());
                        tr {
                            td { (title_of(&text(&field["name"]))) " " small.quiet { (text(&field["type"])) } }
                            td { meter max=(total.max(1)) value=(filled) aria-label="Filled" {} " " (number(&filled)) }
                            td.number { (text(&field["distinct"])) }
                            td {
                                @if field["min"].is_null() {
                                    (items(&field["commonest"]).iter().take(3).map(|common| text(&common["value"])).collect::<Vec<_>>().join(", "))
                                } @else {
                                    (text(&field["min"])) " to " (text(&field["max"]))
                                }
                            }
                        }
                    }
                }
            }
        }
        ul.leads {
            @for lead in &leads {
                li { a href=[address::of_printed(&lead["call"])] { (text(&lead["label"])) } (number(&text(&lead["count"]))) }
            }
        }
        @if fields.is_empty() && leads.is_empty() { p.none { "Nothing sets some of them apart." } }
    }
}

/// A value whose shape is not known here: a list of objects as a table, and an object as its keys.
pub fn json(value: &Json) -> Markup {
    let is_shown =
        |(key, value): &(&String, &Json)| !matches!(key.as_str(), "calls" | "call" | "notes") && !value.is_null();
    match value {
        Json::Array(all) if all.is_empty() => html! { span.quiet { "None" } },
        Json::Array(all) if all.iter().all(Json::is_object) => {
            let mut keys: Vec<&String> = Vec::new();
            for (key, _) in all.iter().filter_map(Json::as_object).flatten().filter(is_shown) {
                keys.extend((!keys.contains(&key)).then_some(key));
            }
            html! {
                div.scroll tabindex="0" {
                    table.grid {
                        thead { tr { @for key in &keys { th scope="col" { (title_of(key)) } } } }
                        @for item in all {
                            tr { @for key in &keys { td { @if *key == "status" { (badge(&text(&item[*key]))) } @else { (json(&item[*key])) } } } }
                        }
                    }
                }
            }
        }
        Json::Array(all) => {
            html! { @for (index, item) in all.iter().enumerate() { @if index > 0 { ", " } (json(item)) } }
        }
        Json::Object(keys) => html! {
            dl.values {
                @for (key, value) in keys.iter().filter(is_shown) {
                    div.long[value.is_array() || value.is_object()] { dt { (title_of(key)) } dd { (json(value)) } }
                }
            }
            @for said in items(&value["notes"]) { (note(&text(said))) }
        },
        Json::Bool(flag) => html! { @if *flag { "Yes" } @else { "No" } },
        other => html! { (text(other)) },
    }
}
