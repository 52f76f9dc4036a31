//! A board: a column for each choice, between which cards can be dragged.

use docent_engine::access::Rights;
use docent_engine::answer::Listing;
use docent_engine::links;
use docent_model::app::ID;
use docent_model::definition::Event;
use docent_model::{FieldId, Json, Object, Row};
use maud::{Markup, html};
use serde_json::json;

use super::View;
use super::grid::{Grid, number};
use crate::console::address;
use crate::console::order::Order;
use crate::console::parts::badge;

const MOST_ON_CARD: usize = 3;

pub fn draw(view: &View, rights: &Rights, object: &Object) -> Markup {
    let Some(field) = view.page().and_then(|page| page.board) else { return html! {} };
    html! {
        div.board role="region" aria-label="Board" tabindex="0" {
            @for column in &view.screen.lists {
                @let (order, form) = way_into(rights, object, field, &column.name);
                section.lane data-drop=[&order] data-drop-form=[&form] {
                    h2 { (badge(if column.name == "null" { "none" } else { &column.name })) (number(&column.table.total.unwrap_or_default())) }
                    @for row in &column.table.rows { (card(view, object, column, row)) }
                    @if column.table.next.is_some() && column.name != "null" {
                        @let mut all = Json::Object(view.parameters.clone());
                        @let () = all[&object.fields[field].name] = json!(column.name);
                        a href=(address::with(&address::screen(&view.screen.path), &all)) { "Show all" }
                    }
                }
            }
        }
    }
}

/// What moves a record to that choice: an order or, where an action asks for more, its form.
fn way_into(rights: &Rights, object: &Object, field: FieldId, choice: &str) -> (Option<Order>, Option<String>) {
    let app = &rights.view().app;
    if object.state != Some(field) {
        let mut order = Order::for_each(&app.name, &object.name, "update").at_once();
        let data = json!({&object.fields[field].name: Some(choice).filter(|choice| *choice != "null")});
        order.each.iter_mut().for_each(|each| _ = each.insert("data".to_owned(), data.clone()));
        return ((object.is_writable(field) && rights.permit(Event::Update, object).is_ok()).then_some(order), None);
    }
    let mut leading = object.actions.iter().filter(|action| action.to.as_deref() == Some(choice));
    match leading.find(|action| rights.permit_action(Some(object), action).is_ok()) {
        Some(action) if action.parameters.is_empty() => {
            (Some(Order::for_each(&app.name, &object.name, &action.name)), None)
        }
        action => (None, action.map(|action| address::form(&links::list(app, object), &action.name))),
    }
}

fn card(view: &View, object: &Object, column: &Listing, row: &Row) -> Markup {
    let (grid, all) = (Grid::of(view.app(), Some(object)), &column.table.columns);
    let (id, label) = (grid.id(all, row).unwrap_or_default(), &object.fields[object.label].name);
    let title = all.iter().position(|(name, _)| name == label).filter(|index| !row[*index].is_null());
    let mut others = grid.columns(all);
    others.retain(|other| other.name != label && other.name != object.fields[ID].name && !row[other.index].is_null());
    html! {
        div.card draggable="true" data-id=(id) {
            a.opener href=[view.app().map(|app| address::record(app, object, id))] draggable="false" {
                (title.map_or(id.to_owned(), |index| row[index].to_string()))
            }
            dl {
                @for other in others.iter().take(MOST_ON_CARD) { dt { (grid.title(other.name)) } dd { (grid.value(other, row, Some(id), 60)) } }
            }
        }
    }
}
