//! The app builder. Each of its buttons is a building tool, whose preview tells what becomes of the data.

use docent_engine::access::Rights;
use docent_engine::links;
use docent_model::app::ID;
use docent_model::{App, Field, Json, Object, Result, Type};
use maud::{Markup, html};
use serde_json::json;

use super::diagram;
use crate::console::controls::{Controls, input, required};
use crate::console::order::Order;
use crate::console::parts::{empty, icon};
use crate::console::{Page, Seat, address};

/// No object can have this name.
const NEWEST: &str = "_newest";

pub async fn new_app(_: &Seat) -> Result<Page> {
    let form = |inputs: &[_], button: &str| {
        html! {
            form.card data-order=(Order::new("start_app", json!({}))) novalidate {
                (Controls::default().fields(inputs, &Json::Null, &Json::Null))
                div.buttons.foot { button.main { (button) } }
            }
        }
    };
    let content = html! {
        (form(&[required(input("title", "text", "")), input("description", "text", "")], "Create"))
        h2 { "Or from a definition" }
        (form(&[required(input("definition", "text", "YAML or JSON"))], "Preview"))
        p { a href="/console/answers/read_docs?topic=apps" { "The format, with examples" } }
    };
    Ok(Page::new("A new app", "It starts empty, and you add its objects in the builder.", content).narrow())
}

struct Builder<'a> {
    app: &'a App,
    chosen: Option<&'a Object>,
}

pub async fn page(seat: &Seat, rights: &Rights) -> Result<Page> {
    let app = &*rights.view().app;
    let chosen = match seat.visit.get("_object") {
        Some(NEWEST) => app.objects.last(),
        named => app.objects.iter().find(|object| named == Some(&object.name)).or(app.objects.first()),
    };
    let newest = address::with(&address::screen(&links::design(app)), &json!({"_object": NEWEST}));
    let builder = Builder { app, chosen };
    let content = html! {
        @if let Some(object) = chosen {
            section.card { h2 { "Relations" } (diagram::draw(app, object)) }
            div.split.lead {
                nav.card.places aria-label="Objects" {
                    @for other in &app.objects {
                        a href=(place_of(app, other)) aria-current=[(other.id == object.id).then_some("page")] { (icon("table")) span { (other.title) } }
                    }
                }
                div { (builder.object(object)) }
            }
        } @else {
            (empty("shapes", "No objects yet", html! { "An object is a kind of record, such as a customer or a booking." }))
        }
        div.pairs {
            (builder.items("page", None, app.pages.iter().map(|page| (&page.name, html! { (page.title) }))))
            (builder.items("module", None, app.modules.iter().map(|module| (&module.name, html! { (module.title) }))))
        }
        (builder.items("action", None, app.actions.iter().map(|action| (&action.name, html! { (action.title) }))))
    };
    let buttons = html! {
        button data-order=(Order::new("delete_app", json!({"app": app.name}))) { "Delete the app" }
        a.button href=(builder.form("update_app", json!({}))) { "Definition" }
        a.button.main href=(address::with(&address::form(&links::design(app), "upsert_object"), &json!({"_then": newest}))) { (icon("plus")) "New object" }
    };
    Ok(Page { buttons, ..Page::new("Design", "Each change is previewed with what it does to the data.", content) })
}

pub fn place_of(app: &App, object: &Object) -> String {
    address::with(&address::screen(&links::design(app)), &json!({"_object": object.name}))
}

impl Builder<'_> {
    fn form(&self, tool: &str, mut known: Json) -> String {
        known["_then"] = self.chosen.map(|object| place_of(self.app, object)).into();
        address::with(&address::form(&links::design(self.app), tool), &known)
    }

    fn object(&self, object: &Object) -> Markup {
        let fields = |are_relations: bool| {
            let fields =
                object.fields.iter().skip(ID + 1).filter(move |field| field.kind.target().is_some() == are_relations);
            fields.map(|field| (&field.name, self.field(field)))
        };
        let actions = object.actions.iter().map(|action| {
            let step = action.to.as_ref().map(|to| format!("{} → {to}", action.from.join(", ")));
            (&action.name, html! { (action.title) " " span.quiet { (step.unwrap_or_default()) } })
        });
        html! {
            div.heading {
                h2 { (object.title) }
                div.buttons {
                    a.button.small href=(address::list(self.app, object)) { "Records" }
                    a.button.small href=(self.form("upsert_object", json!({"name": object.name}))) { "Settings" }
                    button.small data-order=(Order::new("delete_object", json!({"app": self.app.name, "name": object.name})).staying()) { "Delete" }
                }
            }
            (self.items("property", Some(object), fields(false)))
            (self.items("relation", Some(object), fields(true)))
            (self.items("action", Some(object), actions))
        }
    }

    fn field(&self, field: &Field) -> Markup {
        let kind = match &field.kind {
            Type::Relation(target) => format!("→ {}", self.app.objects[*target].title),
            Type::Relations(target) => format!("→ {}", self.app.objects[*target].plural),
            kind => kind.name().to_owned(),
        };
        html! {
            span.badge.blue { (kind) } " "
            @if field.required { span.badge { "required" } " " }
            @if field.derived.is_some() { code { (field.source) } }
            @if let Type::Choice(choices) = &field.kind { span.quiet { (choices.join(", ")) } }
        }
    }

    /// A list of one kind of item, each with its name and what there is to say of it.
    fn items<'i>(
        &self,
        kind: &str,
        object: Option<&Object>,
        items: impl Iterator<Item = (&'i String, Markup)>,
    ) -> Markup {
        let (upsert, owner) = (format!("upsert_{kind}"), object.map(|object| &object.name));
        let title = crate::console::parts::title_of(&docent_model::text::plural(kind));
        let (items, is_apps): (Vec<_>, _) = (items.collect(), kind == "action" && object.is_none());
        html! {
            section.sheet {
                h2 { (title) @if is_apps { " of the app" } }
                a.button.small.corner href=(self.form(&upsert, json!({"object": owner}))) { (icon("plus")) "Add " (kind) }
                @if items.is_empty() { p.none { "None." } }
                ul.items {
                    @for (name, about) in items {
                        li {
                            a.opener href=(self.form(&upsert, json!({"object": owner, "name": name}))) { (name) }
                            span { (about) }
                            @let delete = Order::new(&format!("delete_{kind}"), json!({"app": self.app.name, "object": owner, "name": name}));
                            button.plain.small data-order=(delete.staying()) aria-label={ "Delete " (name) } title="Delete" { (icon("trash")) }
                        }
                    }
                }
            }
        }
    }
}
