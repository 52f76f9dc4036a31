//! What a form or a button asks for, and what the script is told to do next.

use axum::http::StatusCode;
use axum::response::Response;
use docent_engine::answer::{Answer, Receipt};
use docent_engine::signin::SESSION_TIME;
use docent_model::{Code, Error, Json, JsonMap, Result};
use maud::{Markup, Render, html};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::conflict::Opened;
use super::parts::{icon, items, text};
use super::seat::Sent;
use super::views::answer;
use super::{Seat, address, chores};
use crate::http::reply;
use crate::pages::approvals::effects;

/// A page holds it, and the script sends it back with `values` and `ids`. It grants nothing: it is only a call.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Order {
    /// A tool, or one of the [`chores`].
    pub tool: String,
    pub arguments: JsonMap,
    /// What has been typed.
    #[serde(skip_serializing)]
    pub values: JsonMap,
    /// The argument that the values go into, where they are not arguments themselves.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub into: Option<String>,
    /// A batch's operation, to be done to each of `ids`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub each: Option<JsonMap>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ids: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opened: Option<Opened>,
    /// It edits an item of a definition, so an emptied value is unset and a new name renames.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub edits_item: bool,
    /// It adds an item to a definition, so a name that is taken is a mistake.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub adds_item: bool,
    /// It need not be shown first.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub at_once: bool,
    /// Where to go once it is saved: nowhere if this is empty, and to its result if there is none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub then: Option<String>,
}

#[derive(Default, Serialize)]
pub struct Reply {
    error: Option<Error>,
    /// HTML.
    dialog: Option<String>,
    /// An address. An empty one draws the page afresh.
    go: Option<String>,
    said: Option<String>,
    undo: Option<Order>,
    /// What the form's record holds now, which a second try is compared with.
    opened: Option<Opened>,
    #[serde(skip)]
    cookie: Option<(&'static str, String)>,
}

impl Order {
    pub fn new(tool: &str, arguments: Json) -> Self {
        let mut arguments = if let Json::Object(arguments) = arguments { arguments } else { JsonMap::new() };
        arguments.retain(|_, value| !value.is_null());
        Self { tool: tool.to_owned(), arguments, ..Self::default() }
    }

    /// One operation on each of the records that the script names.
    pub fn for_each(app: &str, object: &str, operation: &str) -> Self {
        let (each, into) = match operation {
            "update" | "delete" => (json!({"op": operation, "object": object}), "data"),
            action => (json!({"op": "action", "object": object, "action": action}), "parameters"),
        };
        let order = Self::new("apply_batch", json!({"app": app})).staying();
        Self { each: each.as_object().cloned(), ..order.filling(into) }
    }

    pub fn undoing(change: &str) -> Self {
        Self::new("undo_change", json!({"change": change}))
    }

    pub fn filling(self, argument: &str) -> Self {
        Self { into: Some(argument.to_owned()), ..self }
    }

    pub fn at_once(self) -> Self {
        Self { at_once: true, ..self }
    }

    pub fn then(self, address: &str) -> Self {
        Self { then: Some(address.to_owned()), ..self }
    }

    pub fn staying(self) -> Self {
        self.then("")
    }

    /// Its arguments, with the values in their place.
    pub fn filled(&self) -> JsonMap {
        let mut filled = self.each.as_ref().unwrap_or(&self.arguments).clone();
        let inner =
            self.into.as_ref().map(|name| filled.get(name).and_then(Json::as_object).cloned().unwrap_or_default());
        let mut values = inner.unwrap_or_else(|| filled.clone());
        if self.edits_item {
            let emptied: Vec<&String> =
                self.values.iter().filter(|(_, value)| value.is_null()).map(|(name, _)| name).collect();
            let former = values.get("name").filter(|_| self.values.contains_key("name")).cloned();
            values.extend([("unset".to_owned(), json!(emptied)), ("renamedFrom".to_owned(), json!(former))]);
        }
        values.extend(self.values.clone());
        values.retain(|_, value| !(self.edits_item && value.is_null()));
        match &self.into {
            Some(_) if values.is_empty() => {}
            Some(name) => _ = filled.insert(name.clone(), values.into()),
            None => filled = values,
        }
        if self.each.is_none() {
            return filled;
        }
        let operation =
            |id: &String| filled.clone().into_iter().chain([("id".to_owned(), json!(id))]).collect::<Json>();
        let operations = ("operations".to_owned(), self.ids.iter().map(operation).collect());
        self.arguments.clone().into_iter().chain([operations]).collect()
    }
}

impl Render for Order {
    fn render_to(&self, buffer: &mut String) {
        json!(self).to_string().render_to(buffer);
    }
}

impl Reply {
    pub fn going(address: &str, said: impl Into<Option<String>>) -> Self {
        Self { go: Some(address.to_owned()), said: said.into(), ..Self::default() }
    }

    /// Something to read, over the page as it is.
    pub fn dialog(title: &str, content: Markup, button: Option<(&str, Order)>) -> Self {
        let dialog = html! {
            div.head { h2 #dialog-title { (title) } button.plain data-close aria-label="Close" { (icon("close")) } }
            div.body tabindex="0" { (content) }
            @if let Some((label, order)) = button {
                div.foot.buttons {
                    button data-close { "Cancel" }
                    button.main data-order=(order) autofocus { (label) }
                }
            }
        };
        Self { dialog: Some(dialog.into_string()), ..Self::default() }
    }

    pub fn redrawing(self) -> Self {
        Self { go: Some(String::new()), ..self }
    }

    pub fn with_cookie(self, name: &'static str, value: String) -> Self {
        Self { cookie: Some((name, value)), ..self }
    }
}

/// A refusal is an ordinary answer to a form, so it has the status 200 too.
pub async fn carry_out(Sent(seat, body): Sent) -> Response {
    let outcome = async {
        let order: Order =
            serde_json::from_slice(&body).map_err(|error| Error::invalid(format!("This is no order: {error}.")))?;
        match chores::carry_out(&seat, &order).await? {
            Some(reply) => Ok(reply),
            None => run(&seat, &order).await,
        }
    };
    let outcome = outcome.await.unwrap_or_else(|error| Reply { error: Some(error), ..Reply::default() });
    let response = reply::json(StatusCode::OK, &outcome);
    match outcome.cookie {
        Some((name, value)) => seat.visit.with_cookie(response, name, &value, SESSION_TIME),
        None => response,
    }
}

pub async fn run(seat: &Seat, order: &Order) -> Result<Reply> {
    let mut arguments = order.filled();
    if seat.is_viewing_as {
        arguments.insert("dryRun".to_owned(), true.into());
    }
    let mut receipt = match seat.call(&order.tool, arguments.clone().into()).await? {
        Answer::Change(receipt) => receipt,
        // A tool that acts at once on the person's own things has nothing to show.
        other if order.at_once && !seat.is_viewing_as => {
            return Ok(Reply::going("", other.text().lines().next().map(str::to_owned)));
        }
        other => return Ok(Reply::dialog("Result", answer::draw(seat, &other, &arguments), None)),
    };
    // The record is read after the preview, and the commit is held to the preview, so no edit can slip between.
    if let Some(opened) = &order.opened
        && let Some((now, error)) = opened.overwritten(seat, &order.values).await?
    {
        return Ok(Reply { error: Some(error), opened: Some(now), ..Reply::default() });
    }
    let change = json!(receipt);
    if order.adds_item && !items(&change["effects"]).iter().any(|effect| effect["op"] == "create") {
        return Err(Error::invalid("This name is taken. Choose another, or open that item to change it.").at("name"));
    }
    if change["status"] == "preview" {
        let is_plain = change["rehearsed"] == true && change["reason"].is_null() && change["undo"] == "restore";
        if !(order.at_once && is_plain) || seat.is_viewing_as {
            return Ok(preview(seat, receipt, order));
        }
        if let Answer::Change(saved) = seat.call("commit_change", json!({"change": receipt.name()})).await? {
            receipt = saved;
        }
    }
    outcome(&receipt, order)
}

fn preview(seat: &Seat, receipt: Box<Receipt>, order: &Order) -> Reply {
    // A review adds names beside ids, but with the person's own rights.
    let reviewed = (!seat.is_viewing_as).then(|| seat.engine().review(&seat.person, &receipt.name()).ok()).flatten();
    let receipt = reviewed.map_or(receipt, |(receipt, _)| receipt);
    let change = json!(receipt);
    let content = html! {
        @if let Some(reason) = change["reason"].as_str() { p.notice.wait { "It will wait for approval, because " (reason) "." } }
        @if change["rehearsed"] == false { p.notice.wait { "It has only been checked. Its system may still refuse it." } }
        @if change["undo"] == "none" { p.notice.bad { "It cannot be undone." } }
        (effects(&receipt, &change))
    };
    let commit = Order { then: order.then.clone(), ..Order::new("commit_change", json!({"change": receipt.name()})) };
    let label = if change["reason"].is_null() { "Confirm" } else { "Send for approval" };
    Reply::dialog("Preview: nothing is saved yet", content, (!seat.is_viewing_as).then_some((label, commit)))
}

fn outcome(receipt: &Receipt, order: &Order) -> Result<Reply> {
    let change = json!(receipt);
    if receipt.is_unsettled() {
        return Ok(Reply::going(&address::change(&receipt.name()), None));
    }
    if !receipt.is_committed() {
        return Err(Error::new(
            Code::Conflict,
            format!("Nothing was saved: this change is {}.", text(&change["status"])),
        ));
    }
    let is_undo = !change["undoes"].is_null();
    let has_more = change["tool"] == "run_action" && !change["output"].is_null()
        || receipt.notes().iter().any(|note| note.starts_with("Download "));
    let more = has_more.then(|| {
        Reply::dialog("Saved", answer::json(&json!({"output": change["output"], "notes": change["notes"]})), None)
    });
    Ok(Reply {
        go: Some(order.then.clone().or_else(|| address::of_result(&change)).unwrap_or_default()),
        said: Some(format!("{} {}", if is_undo { "Undone." } else { "Saved." }, text(&change["summary"]))),
        undo: (change["undo"] != "none" && !is_undo).then(|| Order::undoing(&receipt.name())),
        ..more.unwrap_or_default()
    })
}
