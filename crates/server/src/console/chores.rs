//! The orders that are no tool's: what only a person may do, and what concerns only their console.

use std::time::Duration;

use docent_engine::Interface;
use docent_engine::access::{Limits, NewToken};
use docent_engine::signin::{SavedView, UserEdit};
use docent_model::text::counted;
use docent_model::{Code, Error, Json, Result, definition, naming};
use maud::html;
use serde_json::json;

use super::admin::sources;
use super::order::{self, Order, Reply};
use super::parts::{copyable, text};
use super::seat::VIEWING_AS;
use super::shell::THEME;
use super::{Seat, address, model_view};

/// Gives nothing for an order that is a tool's.
pub async fn carry_out(seat: &Seat, order: &Order) -> Result<Option<Reply>> {
    let (engine, person, given) = (seat.engine(), &seat.person, Json::Object(order.filled()));
    let value = |name: &str| given[name].as_str().map(str::to_owned);
    let (name, done) = (text(&given["name"]), |said: String| Reply::going("", said));
    Ok(Some(match order.tool.as_str() {
        "set_theme" => Reply::going("", None).with_cookie(THEME, text(&given["theme"])),
        "view_as" => match value("app").zip(value("role")) {
            Some((app, role)) => {
                Reply::going(&format!("/ui/{app}"), None).with_cookie(VIEWING_AS, format!("{app}/{role}"))
            }
            None => Reply::going("", None).with_cookie(VIEWING_AS, String::new()),
        },
        "save_view" => {
            let said = format!("{} the view {name}.", if given["query"].is_null() { "Removed" } else { "Saved" });
            engine.save_view(person, SavedView { name, path: text(&given["path"]), query: value("query") }).await?;
            done(said)
        }
        "try_tool" => model_view::try_tool(seat, &given).await,
        "install_demo" => new_app(seat, json!({"definition": seat.visit.server.site.setup.demo()})).await?,
        "start_app" => start_app(seat, &given).await?,
        "attach_source" => sources::attach(seat, &given).await?,
        "refresh_source" => sources::refresh(seat, order, &name).await?,
        "examine_source" => sources::examine(seat, &name)?,
        "put_user" => {
            let (email, is_owner) = (value("email"), given["owner"].as_bool());
            let edit = UserEdit { name, email, is_owner, role: value("role"), app: value("app") };
            done(format!("Saved {}.", engine.put_user(&person.caller, Interface::Console, edit).await?))
        }
        "invite_user" => {
            let link = format!("{}/invitations/{}", seat.visit.base(), engine.invite(person, name.clone()).await?);
            let content = html! {
                p { "Send " strong { (name) } " this link. It works once, and lets them choose a password." }
                (copyable("the link", &link))
            };
            Reply::dialog("Invitation", content, None)
        }
        "remove_user" if !order.at_once => {
            let content = html! { p { strong { (name) } " will be signed out, and their tokens will stop working." } };
            Reply::dialog("Remove this user?", content, Some(("Remove", order.clone().at_once())))
        }
        "remove_user" => {
            engine.remove_user(&person.caller, Interface::Console, name.clone()).await?;
            done(format!("Removed {name}."))
        }
        "create_token" => create_token(seat, &given).await?,
        "verify_audit" => {
            person.as_owner()?;
            let head = tokio::task::block_in_place(|| engine.verify_audit(None))?;
            let content = html! {
                p.notice.good { "The audit trail is whole: " (counted(head.entry.unsigned_abs(), "entry")) "." }
                p { "Keep its head somewhere else. " code { "docent audit verify --head" } " then finds a trail that was cut short." }
                (copyable("the head", &head.to_string()))
            };
            Reply::dialog("Verified", content, None)
        }
        _ => return Ok(None),
    }))
}

async fn new_app(seat: &Seat, arguments: Json) -> Result<Reply> {
    order::run(seat, &Order::new("create_app", arguments).at_once()).await
}

/// From a definition or, with none, empty and open in the builder.
async fn start_app(seat: &Seat, given: &Json) -> Result<Reply> {
    if let Some(written) = given["definition"].as_str() {
        let definition = definition::parse_document(written).map_err(|error| error.at("definition"))?;
        return order::run(seat, &Order::new("create_app", json!({"definition": definition}))).await;
    }
    let name = naming::snake(&text(&given["title"]), "app");
    if name.is_empty() {
        return Err(Error::invalid("An app needs a title with a Latin letter or a digit in it.").at("title"));
    }
    let definition = json!({"name": name, "title": given["title"], "description": text(&given["description"])});
    let order = Order::new("create_app", json!({"definition": definition})).at_once();
    order::run(seat, &order.then(&address::screen(&format!("/{name}/_design")))).await
}

async fn create_token(seat: &Seat, given: &Json) -> Result<Reply> {
    let value = |name: &str| given[name].as_str().map(str::to_owned);
    let days = value("days").map(|days| days.parse::<u16>()).transpose();
    let days = days.map_err(|_| Error::new(Code::Invalid, "Give a whole number of days.").at("days"))?;
    let new = NewToken {
        user: value("user"),
        label: text(&given["label"]),
        role: value("role"),
        app: value("app"),
        policy: given["writes"].as_str().unwrap_or("confirm").parse()?,
        limits: Limits::default(),
        lifetime: days.map(|days| Duration::from_secs(u64::from(days) * 24 * 3600)),
    };
    let (_, secret) = seat.engine().create_token(&seat.person, new).await?;
    let content = html! {
        p { "Copy it now: it is not shown again. A client sends it as " code { "Authorization: Bearer" } "." }
        (copyable("the token", &secret))
    };
    Ok(Reply::dialog("Your new token", content, None).redrawing())
}
