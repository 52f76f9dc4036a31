//! A screen as HTML. Each kind of screen has a file of its own, and any other is drawn part by part.

pub mod answer;
mod board;
pub mod charts;
pub mod form;
pub mod grid;
mod list;
mod overview;
mod record;

use docent_engine::access::Rights;
use docent_engine::answer::{Offer, Screen};
use docent_engine::catalog::Tool;
use docent_engine::links;
use docent_model::app::{self, Operation};
use docent_model::definition::Event;
use docent_model::{App, Code, Error, Json, JsonMap, Object, Result};
use maud::{Markup, html};

use super::admin::{access, builder, inbox, jobs};
use super::order::Order;
use super::parts::{icon, note};
use super::{Page, Seat, address};

/// A screen, with what it is about.
pub struct View<'a> {
    pub seat: &'a Seat,
    pub screen: &'a Screen,
    pub parameters: &'a JsonMap,
    pub rights: Option<&'a Rights>,
    /// Why its parameters were not taken.
    pub error: Option<Error>,
}

pub async fn page(seat: &Seat) -> Result<Page> {
    let (path, parameters) = (seat.visit.parts.uri.path().strip_prefix("/ui").unwrap_or_default(), seat.parameters());
    let (screen, error) = match seat.screen(path, &parameters).await {
        // The screen stands, so that what was typed can be put right.
        Err(error) if matches!(error.code, Code::Invalid | Code::Ambiguous) && !parameters.is_empty() => {
            let plain = seat.screen(path, &JsonMap::new()).await.ok().filter(|plain| plain.record.is_none());
            (plain.filter(|plain| !plain.setting.is_form).ok_or_else(|| error.clone())?, Some(error))
        }
        screen => (screen?, None),
    };
    let rights = screen.path.split('/').nth(1).and_then(|app| seat.rights(app).ok());
    let view = View { seat, screen: &screen, parameters: &parameters, rights: rights.as_ref(), error };
    let page = match (view.rights, view.object()) {
        _ if screen.setting.is_form => form::page(&view).await?,
        (Some(rights), _) if screen.path == links::design(&rights.view().app) => builder::page(seat, rights).await?,
        (Some(rights), _) if screen.path == links::access(&rights.view().app) => access::page(seat, rights).await?,
        (Some(rights), _) if screen.path == links::inbox(&rights.view().app) => inbox::page(seat, rights).await?,
        (Some(rights), _) if let Some(below) = screen.path.strip_prefix(&links::jobs(&rights.view().app)) => {
            jobs::of(seat, rights, below.strip_prefix('/')).await?
        }
        (Some(rights), Some(object)) if screen.setting.record.is_some() => record::page(&view, rights, object),
        (Some(rights), Some(object)) => list::page(&view, rights, object).await?,
        _ => overview::page(&view).await,
    };
    let (trail, object) = (view.trail(), view.object().map(|object| object.name.clone()));
    Ok(Page { trail, object, screen: Some((screen.path.clone(), parameters.clone().into())), rights, ..page })
}

impl<'a> View<'a> {
    fn app(&self) -> Option<&'a App> {
        self.rights.map(|rights| &*rights.view().app)
    }

    fn object(&self) -> Option<&'a Object> {
        self.app()?.objects.get(self.screen.setting.object?)
    }

    fn page(&self) -> Option<&'a app::Page> {
        self.app()?.pages.get(self.screen.setting.page?)
    }

    fn trail(&self) -> Vec<(String, String)> {
        let Some(app) = self.app() else { return Vec::new() };
        let (object, mut trail) = (self.object(), Vec::new());
        trail.extend(object.map(|object| (object.plural.clone(), address::list(app, object))));
        let record = object.zip(self.screen.setting.record.as_ref());
        trail.extend(record.map(|(object, id)| (id.clone(), address::record(app, object, id))));
        if object.is_none() {
            // A path is all that is known of what lies above a system's own screen.
            let ends = self.screen.path.match_indices('/').skip(2).map(|(end, _)| &self.screen.path[..end]);
            let name = |path: &str| super::parts::title_of(path.rsplit('/').next().unwrap_or_default());
            trail.extend(ends.map(|path| (name(path), address::screen(path))));
        }
        trail
    }

    /// What the action of that name does to the screen's object, and the parameter that names its record.
    fn operation(&self, name: &str) -> Option<(Operation, &'a str)> {
        if let Some(action) = self.page().and_then(|page| page.actions.iter().find(|action| action.name == name)) {
            return Some((action.runs, &action.id));
        }
        let write = Event::ALL.into_iter().find(|event| event.name() == name);
        let action = self.object()?.actions.iter().position(|action| action.name == name);
        Some((write.map(Operation::Write).or(action.map(Operation::Action))?, "id"))
    }

    fn notes(&self) -> Markup {
        let notes = self.screen.notes_for_people().filter(|text| !text.starts_with("Read the path as "));
        html! { @for text in notes { (note(text)) } }
    }

    /// The actions that can be done, and a menu of Docent's own tools, for a screen that is about no object.
    fn offers(&self) -> Markup {
        let offers =
            self.screen.ui_narrative.actions.iter().filter(|offer| !matches!(&*offer.name, "find" | "open" | "search"));
        let is_home = self.app().is_none_or(|app| links::app(app) == self.screen.path);
        let (tools, mut own): (Vec<&Offer>, Vec<&Offer>) =
            offers.partition(|offer| is_home && Tool::named(&offer.name).is_some());
        let more = [own.split_off(own.len().min(MOST_BUTTONS)), tools].concat();
        html! {
            @for offer in own { (offer_button(offer, Some(""), false)) }
            @if !more.is_empty() { (menu("More", html! { @for offer in more { (offer_button(offer, Some(""), false)) } })) }
        }
    }

    fn unavailable(&self) -> Markup {
        let unavailable = &self.screen.setting.unavailable;
        html! {
            @if !unavailable.is_empty() {
                section.card {
                    h2 { "Not possible now" }
                    dl.reasons { @for (label, reason) in unavailable { dt { (label) } dd { (reason) } } }
                }
            }
        }
    }
}

/// A screen's further actions are in a menu.
const MOST_BUTTONS: usize = 4;

pub fn menu(label: &str, entries: Markup) -> Markup {
    html! { details.menu.end { summary.button { (label) (icon("down")) } div { (entries) } } }
}

/// It previews an action that asks for nothing, and opens the form of any other.
fn offer_button(offer: &Offer, then: Option<&str>, is_main: bool) -> Markup {
    let (tool, arguments) = (offer.call.tool, &offer.call.arguments);
    let is_filled = arguments.get("parameters").is_none_or(|given| address::is_filled("", given));
    let is_write = arguments.contains_key("action") || Tool::named(tool).is_some_and(|tool| !tool.is_read_only());
    html! {
        @if is_write && is_filled && offer.parameters.is_empty() {
            @let order = Order { then: then.map(str::to_owned), ..Order::new(tool, Json::Object(arguments.clone())) };
            button.main[is_main] data-order=(order) { (offer.label) }
        } @else {
            a.button.main[is_main] href=(address::of_call(tool, arguments)) { (offer.label) }
        }
    }
}
