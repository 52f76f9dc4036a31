//! Any screen that is about no one object, part by part: an app, a module, a dashboard, a system's own screen.

use docent_engine::answer::{Input, Link, Listing, Offer, Screen};
use docent_engine::links;
use docent_model::{Call, Json, JsonMap};
use maud::{Markup, html};

use super::grid::{Grid, number};
use super::{View, charts, offer_button};
use crate::console::controls::{Controls, left_open};
use crate::console::parts::{embedded, empty, tile, title_of};
use crate::console::{Page, address};
use crate::pages::layout::alert;

const SUGGESTED: &str = "Suggested: ";

pub async fn page(view: &View<'_>) -> Page {
    let (screen, narrative) = (view.screen, &view.screen.ui_narrative);
    let offer = narrative.actions.iter().find(|offer| matches!(&*offer.name, "find" | "open"));
    let form = screen.forms.iter().find(|form| form.name == "find").map(|form| &form.fields);
    let inputs = form.or(offer.map(|offer| &offer.parameters)).cloned().unwrap_or_default();
    let in_force = inputs.iter().map(|input| (input.name.clone(), input.control.value.clone()));
    let values: JsonMap = in_force.chain(view.parameters.clone()).collect();
    let finder = finder(view, inputs, values.into()).await;

    let home = view.app().filter(|app| links::app(app) == screen.path);
    let dashboard = home.and_then(|app| Some(links::page(app, app.pages.iter().find(|page| page.object.is_none())?)));
    let is_dashboard = view.page().is_some();
    let is_shown =
        |call: &Call| dashboard.as_ref().is_some_and(|path| call.arguments.get("path").is_some_and(|own| own == path));
    let ways = narrative.navigation.iter().filter(|link| !is_dashboard && !is_elsewhere(view, &link.call));
    let is_suggested = |link: &&Link| link.label.starts_with(SUGGESTED);
    let ways: Vec<_> = ways.filter(|link| !is_shown(&link.call) && !is_suggested(link)).collect();
    let suggested: Vec<_> = narrative.navigation.iter().filter(is_suggested).collect();
    let has_data = !screen.lists.is_empty() || screen.record.is_some() || offer.is_some();
    let content = html! {
        (alert(view.error.as_ref()))
        @if !suggested.is_empty() { div.buttons.suggested { @for link in suggested { (suggestion(link)) } } }
        (figures(screen))
        @if let Some((app, page)) = view.app().zip(view.page()) { (charts::of_dashboard(app, page)) }
        (finder)
        @if let Some(record) = &screen.record { section.card { (Grid::default().values(record)) } }
        div.pairs[is_dashboard] { @for list in screen.lists.iter().filter(|_| view.error.is_none()) { (listing(view, list)) } }
        @if offer.is_some() && screen.lists.is_empty() && screen.record.is_none() { (empty("search", "Nothing is listed", html! {})) }
        (view.notes())
        (view.unavailable())
        @if has_data {
            div.buttons { @for link in &ways { a.button href=(address::of_call(link.call.tool, &link.call.arguments)) { (link.label.trim_matches('"')) } } }
        } @else {
            div.tiles {
                @for link in &ways {
                    @let (title, inside) = link.label.strip_suffix(')').and_then(|label| label.split_once(" (")).unwrap_or((&link.label, ""));
                    (tile(&address::of_call(link.call.tool, &link.call.arguments), "folder", title, &title_of(inside)))
                }
            }
        }
        @if let Some(path) = dashboard { (embedded(&address::screen(&path))) }
        @if let Some(app) = home.filter(|_| ways.is_empty()) {
            (empty("shapes", "This app is still empty", html! {
                @if view.rights.is_some_and(|rights| rights.permit_building().is_ok()) {
                    a.button.main href=(address::screen(&links::design(app))) { "Design it" }
                }
            }))
        }
    };
    // The state of a system's own screen only counts what is drawn below it.
    let is_own = has_data && view.app().is_some_and(|app| app.objects.is_empty());
    let is_described = home.is_some() || is_dashboard || is_own || !screen.setting.description.is_empty();
    let lead = if is_described { &screen.setting.description } else { &narrative.state };
    Page { buttons: view.offers(), ..Page::new(&screen.title, lead, content) }
}

fn suggestion(Link { label, call }: &Link) -> Markup {
    let label = label.trim_start_matches(SUGGESTED).to_owned();
    offer_button(&Offer { name: String::new(), label, parameters: Vec::new(), call: call.clone() }, Some(""), false)
}

/// Whether the sidebar or the breadcrumbs lead there already.
fn is_elsewhere(view: &View, call: &Call) -> bool {
    let Some((path, app)) = call.arguments.get("path").and_then(Json::as_str).zip(view.app()) else { return false };
    let is_above = view.screen.path.strip_prefix(path).is_some_and(|rest| rest.starts_with('/'));
    call.arguments.len() == 1 && (is_above || path.starts_with(&format!("{}/_", links::app(app))))
}

pub fn figures(screen: &Screen) -> Markup {
    html! {
        @if !screen.metrics.is_empty() {
            dl.figures {
                @for figure in &screen.metrics {
                    div.card {
                        dt { (figure.label) }
                        dd {
                            @if figure.value.kind().is_number() { (number(&figure.value)) }
                            @else if figure.value.is_null() { "–" }
                            @else { (figure.value) }
                        }
                    }
                }
            }
        }
    }
}

/// The form for a screen's own parameters.
pub async fn finder(view: &View<'_>, inputs: Vec<Input>, values: Json) -> Markup {
    let inputs: Vec<Input> =
        inputs.into_iter().map(|input| Input { description: String::new(), ..left_open(input) }).collect();
    let controls = Controls::new(view.seat, view.app(), &inputs, &[&values]).await;
    html! {
        @if !inputs.is_empty() {
            form.card.find data-find novalidate {
                (controls.fields(&inputs, &Json::Null, &values))
                button { "Find" }
            }
        }
    }
}

pub fn listing(view: &View, list: &Listing) -> Markup {
    rows(view, list, &list.openers)
}

pub fn rows(view: &View, list: &Listing, openers: &[Option<Call>]) -> Markup {
    let own = view.page().and_then(|page| page.lists.iter().find(|own| own.name == list.name));
    let object = view.app().zip(own).map(|(app, own)| &app.objects[own.object]);
    let (table, title) = (&list.table, if list.title == list.name { title_of(&list.name) } else { list.title.clone() });
    let whole =
        view.screen.ui_narrative.navigation.iter().find(|link| link.label == format!("{}, in full", list.title));
    html! {
        section.sheet {
            h2 { (title) }
            @if table.rows.is_empty() {
                p.none { "None." }
            } @else {
                (Grid { openers, ..Grid::of(view.app(), object) }.table(&title, table))
                @if table.next.is_some() || table.offset > 0 || whole.is_some() {
                    div.paging {
                        span.quiet { (title_of(&table.range())) }
                        @if let Some(link) = whole { a.button.small href=(address::of_call(link.call.tool, &link.call.arguments)) { "Open the list" } }
                    }
                }
            }
        }
    }
}
