//! One record: its values, its lines, what refers to it, what can be done to it, and its history.

use docent_engine::access::Rights;
use docent_engine::answer::{Offer, Table};
use docent_engine::links;
use docent_model::app::Children;
use docent_model::definition::Event;
use docent_model::{App, Object, Type};
use maud::{Markup, html};
use serde_json::json;

use super::grid::Grid;
use super::{MOST_BUTTONS, View, menu, offer_button};
use crate::console::order::Order;
use crate::console::parts::{badge, embedded, icon, list_title};
use crate::console::{Page, address};
use crate::pages::layout::time;

const MOST_RELATED: usize = 20;
/// The other related lists are fetched when they are unfolded.
const MOST_UNFOLDED: usize = 2;

pub fn page(view: &View, rights: &Rights, object: &Object) -> Page {
    let (screen, app) = (view.screen, &*rights.view().app);
    let (id, grid) = (screen.setting.record.as_deref().unwrap_or_default(), Grid::of(Some(app), Some(object)));
    let value = |field: usize| {
        let record = screen.record.as_ref()?;
        let index = record.columns.iter().position(|(name, _)| *name == object.fields[field].name)?;
        Some(&record.row[index]).filter(|value| !value.is_null()).map(ToString::to_string)
    };
    let related =
        object.children.iter().filter(|list| !list.owned && rights.permit_reading(&app.objects[list.object]).is_ok());
    let content = html! {
        div.split {
            div {
                @if let Some(record) = &screen.record {
                    section.card { (grid.values(record)) }
                    @for ((name, lines), of) in record.lines.iter().zip(object.lines()) {
                        @let title = list_title(name, &app.objects[of.object]);
                        section.sheet {
                            h2 { (title) }
                            @if lines.rows.is_empty() { p.none { "None." } }
                            @else { (Grid::of(Some(app), Some(&app.objects[of.object])).table(&title, lines)) }
                        }
                    }
                }
                @for (index, list) in related.take(MOST_RELATED).enumerate() { (related_list(rights, list, id, index < MOST_UNFOLDED)) }
            }
            div {
                (view.notes())
                (view.unavailable())
                (history(app, object, id, rights, screen.lists.iter().find(|list| list.name == "history").map(|list| &list.table)))
            }
        }
    };
    let title = value(object.label).filter(|label| label != id).unwrap_or_else(|| format!("{} {id}", object.title));
    let mark = object.state.and_then(value).map(|state| badge(&state)).unwrap_or_default();
    Page { mark, buttons: buttons(view, app, object), ..Page::new(&title, "", content) }
}

/// The step that moves it on stands out, and deleting is tucked away.
fn buttons(view: &View, app: &App, object: &Object) -> Markup {
    let offers = view.screen.ui_narrative.actions.iter();
    let (deletion, mut shown): (Vec<&Offer>, Vec<&Offer>) = offers.partition(|offer| offer.name == "delete");
    let more = shown.split_off(shown.len().min(MOST_BUTTONS));
    let moves = |offer: &&&Offer| object.actions.iter().any(|action| action.name == offer.name && action.to.is_some());
    let main = shown.iter().find(moves).or(shown.first()).map(|offer| &offer.name);
    html! {
        @for offer in &shown { (offer_button(offer, Some(""), main == Some(&offer.name))) }
        @if !more.is_empty() || !deletion.is_empty() {
            (menu("More", html! {
                @for offer in more { (offer_button(offer, Some(""), false)) }
                @for offer in deletion { (offer_button(offer, Some(&address::list(app, object)), false)) }
            }))
        }
    }
}

fn related_list(rights: &Rights, list: &Children, id: &str, is_open: bool) -> Markup {
    let app = &rights.view().app;
    let (child, quoted) = (&app.objects[list.object], docent_model::expr::text_literal(id));
    let link = &child.fields[list.link];
    let rows = json!({"filter": format!("{} eq {quoted}", link.name), "limit": 5});
    let value = if matches!(link.kind, Type::Relations(_)) { json!([id]) } else { json!(id) };
    let new = address::with(&address::form(&links::list(app, child), "create"), &json!({&link.name: value}));
    html! {
        details.sheet open[is_open] {
            summary { h2 { (list_title(&list.name, child)) } }
            (embedded(&address::with(&address::list(app, child), &rows)))
            @if child.owner.is_none() && child.is_writable(list.link) && rights.permit(Event::Create, child).is_ok() {
                a.button.small.corner href=(new) { (icon("plus")) "New " (child.noun()) }
            }
        }
    }
}

fn history(app: &App, object: &Object, id: &str, rights: &Rights, history: Option<&Table>) -> Markup {
    let whole = address::with("/console/changes", &json!({"app": app.name, "object": object.name, "id": id}));
    html! {
        section.card {
            h2 { "History" }
            @if let Some(table) = history {
                ol.history {
                    @for row in &table.rows {
                        @let value = |name: &str| {
                            table.columns.iter().position(|(own, _)| own == name).map(|index| row[index].to_string()).unwrap_or_default()
                        };
                        li {
                            a href=(address::change(&value("change"))) { (value("summary")) }
                            div.row {
                                small.quiet { (value("user")) ", " (time(&value("at"))) }
                                @if value("status") != "committed" {
                                    (badge(&value("status")))
                                } @else if rights.can_write_records() {
                                    button.small data-order=(Order::undoing(&value("change"))) aria-label={ "Undo " (value("change")) } { "Undo" }
                                }
                            }
                        }
                    }
                }
                @if table.next.is_some() { a href=(whole) { "Its whole history" } }
            } @else {
                p.quiet { "There is no change to it that you can see." }
            }
        }
    }
}
