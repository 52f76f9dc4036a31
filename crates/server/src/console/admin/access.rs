//! Who may do what in an app: its members, and a matrix of what each role may do with each object.

use docent_engine::access::Rights;
use docent_engine::links;
use docent_model::definition::Event;
use docent_model::role::{ADMIN, EVERY};
use docent_model::{App, Result};
use maud::{Markup, html};
use serde_json::json;

use crate::console::order::Order;
use crate::console::parts::{badge, icon, items, text, title_of};
use crate::console::{Page, Seat, address};

const OPERATIONS: [&str; 4] = ["read", "create", "update", "delete"];
/// Of a larger app, the matrix has the objects that some permission names.
const MOST_ROWS: usize = 60;

/// What a role comes to be allowed with that object, or with every other.
pub fn operations(rights: &Rights, object: &str) -> Vec<&'static str> {
    let view = rights.view();
    let (reads, writes): (bool, &[Event]) = match view.app.objects.iter().find(|seen| seen.name == object) {
        _ if object == EVERY => (view.otherwise.reads, &view.otherwise.writes),
        Some(seen) => (view.grant(seen).reads, if seen.read_only { &[] } else { &view.grant(seen).writes }),
        None => (false, &[]),
    };
    reads.then_some("read").into_iter().chain(writes.iter().map(|event| event.name())).collect()
}

pub async fn page(seat: &Seat, rights: &Rights) -> Result<Page> {
    let app = &*rights.view().app;
    let members = seat.json("list_memberships", json!({"app": app.name})).await?;
    let form = |tool: &str, known| address::with(&address::form(&links::access(app), tool), &known);
    let content = html! {
        section.sheet { h2 { "Permissions" } (matrix(seat, app)) }
        section.sheet {
            h2 { "Members" }
            ul.items {
                @for member in items(&members["memberships"]) {
                    @let user = text(&member["user"]);
                    li {
                        @if member["scope"] == "owner" { strong { (user) } }
                        @else { a.opener href=(form("upsert_membership", json!({"user": user, "role": member["role"]}))) { (user) } }
                        span { (badge(&text(&member["role"]))) " " span.quiet { (text(&member["scope"])) } }
                        @if member["scope"] == "this app" {
                            button.plain.small data-order=(Order::new("delete_membership", json!({"app": app.name, "user": user})).staying())
                                aria-label={ "Remove " (user) } title="Remove" { (icon("trash")) }
                        }
                    }
                }
            }
        }
    };
    let buttons = html! {
        a.button href=(form("upsert_role", json!({}))) { "New role" }
        a.button.main href=(form("upsert_membership", json!({}))) { (icon("plus")) "Add a member" }
    };
    Ok(Page {
        buttons,
        ..Page::new("Access", "A user has one role. Choose a cell to change what that role may do.", content)
    })
}

fn matrix(seat: &Seat, app: &App) -> Markup {
    let held = app.roles.iter().filter_map(|role| seat.person.caller.in_role(&app.name, &role.name)?.rights().next());
    let roles: Vec<Rights> = held.filter(|held| held.role() != ADMIN).collect();
    let is_named =
        |id| app.roles.iter().flat_map(|role| &role.permissions).any(|permission| permission.object == Some(id));
    let objects = app.objects.iter().filter(|object| app.objects.len() <= MOST_ROWS || is_named(object.id));
    let rows = objects.map(|object| (object.name.as_str(), object.plural.as_str())).chain([(EVERY, "Everything else")]);
    html! {
        div.scroll role="region" aria-label="Permissions" tabindex="0" {
            table.grid.matrix {
                thead { tr {
                    th scope="col" { "Object" }
                    @for (index, held) in roles.iter().enumerate() {
                        th scope="col" {
                            (title_of(held.role())) " "
                            button.small data-order=(Order::new("view_as", json!({"app": app.name, "role": held.role()})))
                                aria-label={ "View as " (held.role()) } { (icon("eye")) "View as" }
                            // The first two are built in.
                            @if index > 1 {
                                button.plain.small data-order=(Order::new("delete_role", json!({"app": app.name, "name": held.role()})).staying())
                                    aria-label={ "Delete the role " (held.role()) } title="Delete" { (icon("trash")) }
                            }
                        }
                    }
                } }
                @for (object, title) in rows {
                    tr { th scope="row" { (title) } @for held in &roles { td { (cell(app, held, object, title)) } } }
                }
            }
        }
    }
}

fn cell(app: &App, held: &Rights, object: &str, title: &str) -> Markup {
    let (allowed, view) = (operations(held, object), held.view());
    let seen = view.app.objects.iter().find(|seen| seen.name == object).filter(|_| !allowed.is_empty());
    let form = address::with(
        &address::form(&links::access(app), "upsert_permission"),
        &json!({"role": held.role(), "object": object}),
    );
    html! {
        a.rights href=(form) aria-label={ (held.role()) " on " (title) ": " (docent_model::text::list(&allowed)) } {
            @for operation in OPERATIONS { span.on[allowed.contains(&operation)] title=(operation) data-letter=(operation[..1]) {} }
        }
        @if let Some(seen) = seen {
            @if view.grant(seen).rows.is_some() { " " span.badge { "some rows" } }
            @if seen.fields.len() < view.behind(seen).fields.len() { " " span.badge { "some fields" } }
        }
    }
}
