//! An action's form.

use docent_engine::answer::{Form, Input};
use docent_engine::catalog::Tool;
use docent_model::app::Operation;
use docent_model::definition::Event;
use docent_model::text::{counted, list_up_to};
use docent_model::{Json, JsonMap, Result};
use maud::html;
use serde_json::json;

use super::{View, offer_button, overview};
use crate::console::admin::items;
use crate::console::conflict::Opened;
use crate::console::controls::{Controls, left_open};
use crate::console::order::Order;
use crate::console::parts::text;
use crate::console::{Page, address};

/// They are for programs.
const UNASKED: [&str; 2] = ["idempotencyKey", "unset"];

/// A form as it is drawn.
pub struct Filling {
    pub inputs: Vec<Input>,
    /// What the form sends without asking.
    pub fixed: JsonMap,
    /// What it holds and sends only if it is changed.
    pub stored: Json,
    /// What it holds and sends as it is.
    pub given: JsonMap,
    pub edits_item: bool,
    pub adds_item: bool,
}

pub async fn page(view: &View<'_>) -> Result<Page> {
    let (seat, screen) = (view.seat, view.screen);
    let back = screen.ui_narrative.navigation.iter().rfind(|link| link.label == "Back");
    let back = back.map_or_else(|| address::screen(""), |link| address::of_call(link.call.tool, &link.call.arguments));
    let asked_for = seat.visit.get("_then").filter(|address| address.starts_with("/ui/"));
    let back = asked_for.map_or(back, str::to_owned);
    let Some(form) = screen.forms.first() else { return Ok(without_fields(view, &back)) };

    let mut filling = Filling::of(form, &screen.forms);
    let (operation, mut lead, mut opened) = (view.operation(&form.name), screen.setting.description.clone(), None);
    let mut title = screen.title.clone();
    let ids: Vec<String> = serde_json::from_str(&seat.visit.field("_ids")).unwrap_or_default();
    let mut order =
        Order::new(form.call.tool, Json::Object(form.call.arguments.clone())).filling("parameters").then(&back);
    match (operation, view.app().zip(view.object())) {
        (Some((Operation::Write(Event::Create), _)), Some((_, object))) => {
            order = Order { then: None, ..order.at_once() };
            if object.table.is_some() {
                leave_to_the_system(&mut filling.inputs);
            }
        }
        (Some((operation, id_name)), Some((app, object))) => {
            let id = screen.setting.record.as_ref().map(|id| json!(id)).or_else(|| filling.fix(id_name));
            if !ids.is_empty() {
                filling.inputs.retain(|input| input.name != id_name && input.fields.is_empty());
                filling.inputs = filling.inputs.into_iter().map(left_open).collect();
                lead = format!(
                    "For {}: {}. What you leave empty stays as it is.",
                    counted(ids.len() as u64, &object.noun()),
                    list_up_to(&ids, 8)
                );
                order = Order { ids, ..Order::for_each(&app.name, &object.name, &form.name).then(&back) };
            } else if let Some(id) = id {
                lead = format!("{} {}. {lead}", object.title, text(&id));
                if operation == Operation::Write(Event::Update) {
                    let record = opened.insert(Opened::new(seat, app, object, &id).await?);
                    let value = |input: &Input| (input.name.clone(), record.record[&input.name].clone());
                    (filling.stored, order.at_once) = (filling.inputs.iter().map(value).collect(), true);
                }
            }
        }
        // A system that draws its own screens says which one shows the result.
        _ if view.app().is_some_and(|app| app.objects.is_empty()) && Tool::named(&form.name).is_none() => {
            order.then = None
        }
        _ => {
            if let Some(own) = items::refine(seat, view.rights, &form.name, &mut filling).await? {
                (title, lead) = (own, String::new());
            }
        }
    }
    if order.each.is_none() {
        order.arguments.insert("parameters".to_owned(), filling.fixed.clone().into());
    }
    let order = Order { opened, edits_item: filling.edits_item, adds_item: filling.adds_item, ..order };
    let given = Json::Object(filling.given);
    let controls = Controls::new(seat, view.app(), &filling.inputs, &[&filling.stored, &given]).await;
    let content = html! {
        (view.notes())
        form.card data-order=(order) data-guarded novalidate {
            (controls.fields(&filling.inputs, &filling.stored, &given))
            div.buttons.foot {
                @if order.at_once { button.main { "Save" } button data-preview { "Preview" } } @else { button.main { "Preview" } }
                a.button.plain href=(back) data-discard { "Cancel" }
            }
        }
    };
    Ok(Page::new(&title, &lead, content).narrow())
}

/// An outside system has defaults that are not known here, so an empty box must not pass for "no".
fn leave_to_the_system(inputs: &mut [Input]) {
    for input in inputs {
        leave_to_the_system(&mut input.fields);
        if input.kind == "boolean" && !input.limits.contains_key("default") {
            *input = left_open(input.clone());
        }
    }
}

/// It cannot be done now, asks for nothing, or first asks which row it is for.
fn without_fields(view: &View, back: &str) -> Page {
    let (screen, offers) = (view.screen, &view.screen.ui_narrative.actions);
    let openers: Vec<_> = offers.iter().map(|offer| Some(offer.call.clone())).collect();
    let content = html! {
        (view.notes())
        @for rows in &screen.lists { (overview::rows(view, rows, &openers)) }
        div.buttons {
            @for offer in offers.iter().filter(|_| screen.lists.is_empty()) { (offer_button(offer, Some(back), true)) }
            a.button href=(back) { "Go back" }
        }
    };
    let lead = match (offers.is_empty(), screen.lists.is_empty()) {
        (true, _) => "This cannot be done now.",
        (_, false) => "Which one is it for?",
        _ => "",
    };
    Page::new(&screen.title, lead, content)
}

impl Filling {
    /// A system's own form comes in parts.
    fn of(form: &Form, parts: &[Form]) -> Self {
        let inputs = parts.iter().flat_map(|part| &part.fields).filter(|input| !UNASKED.contains(&&*input.name));
        let inputs: Vec<Input> = inputs.cloned().collect();
        let known = form.call.arguments.get("parameters").and_then(Json::as_object).cloned().unwrap_or_default();
        let known = known.into_iter().filter(|(name, value)| address::is_filled(name, value));
        let (given, fixed) = known.partition(|(name, _)| inputs.iter().any(|input| input.name == *name));
        Self { inputs, fixed, stored: Json::Null, given, edits_item: false, adds_item: false }
    }

    /// Stops asking for a value that has been given.
    pub fn fix(&mut self, name: &str) -> Option<Json> {
        let value = self.given.shift_remove(name)?;
        self.inputs.retain(|input| input.name != name);
        self.fixed.insert(name.to_owned(), value.clone());
        Some(value)
    }
}
