//! The people who can sign in.

use docent_model::{Json, Result};
use maud::html;
use serde_json::json;

use crate::console::controls::{Controls, choice, input, required, titled};
use crate::console::order::Order;
use crate::console::parts::{badge, icon};
use crate::console::{Page, Seat};

/// The fields that say in which role, and in which app, someone acts.
pub fn role_fields(seat: &Seat, about_role: &str) -> [docent_engine::answer::Input; 2] {
    let (mut apps, mut roles) = (Vec::new(), ["viewer", "operator", "admin"].map(str::to_owned).to_vec());
    for rights in seat.caller.rights() {
        apps.push(rights.view().app.name.clone());
        for role in &rights.view().app.roles {
            roles.extend((!roles.contains(&role.name)).then(|| role.name.clone()));
        }
    }
    [choice("role", roles, about_role), choice("app", apps, "Every app, if none is chosen")]
}

pub async fn page(seat: &Seat) -> Result<Page> {
    let accounts = seat.engine().accounts(&seat.caller)?;
    let [role, app] = role_fields(seat, "");
    let inputs = [
        required(input("name", "text", "An existing name changes that user")),
        input("email", "email", "By which single sign-on finds them"),
        role,
        app,
        titled("An owner, who may do everything", input("owner", "boolean", "")),
    ];
    let content = html! {
        section.sheet {
            ul.items {
                @for account in &accounts {
                    @let order = |chore: &str| Order::new(chore, json!({"name": account.name}));
                    li {
                        strong { (account.name) }
                        span {
                            @for role in &account.roles { (badge(role)) " " }
                            span.quiet { (account.email.as_deref().unwrap_or_default()) @if !account.has_password { " No password." } }
                        }
                        button.small data-order=(order("invite_user")) aria-label={ "Invite " (account.name) } { "Invite" }
                        button.plain.small data-order=(order("remove_user")) aria-label={ "Remove " (account.name) } title="Remove" { (icon("trash")) }
                    }
                }
            }
        }
        h2 { "Add or change a user" }
        form.card data-order=(Order::new("put_user", json!({}))) novalidate {
            (Controls::default().fields(&inputs, &Json::Null, &Json::Null))
            div.buttons.foot { button.main { "Save the user" } }
        }
    };
    Ok(Page::new("Users", "An invitation is a link with which someone chooses their password.", content).narrow())
}
