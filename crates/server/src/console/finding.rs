//! Finding things as they are typed: records for a picker, and anything at all for the command palette.

use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect, Response};
use docent_engine::access::Rights;
use docent_engine::answer::Answer;
use docent_model::app::ID;
use docent_model::names::Notes;
use docent_model::text::{bare, words};
use docent_model::{App, Json, Object, Result};
use serde::Serialize;
use serde_json::json;

use super::parts::{items, text};
use super::shell::{Place, places};
use super::{Seat, address};
use crate::http::reply;
use crate::pages::layout::Shown;

const MOST_OPTIONS: usize = 10;
/// The palette asks this many of an app's objects for records, and for this many from each.
const MOST_SEARCHED: (usize, usize) = (8, 3);

#[derive(Serialize)]
pub struct Found {
    /// A record's id, or an address.
    pub value: String,
    pub label: String,
    hint: String,
}

/// `query` is more of `list_records`' arguments.
pub async fn records(seat: &Seat, app: &App, object: &Object, mut query: Json) -> Result<Vec<Found>> {
    let (id, label) = (&object.fields[ID].name, &object.fields[object.label].name);
    (query["app"], query["object"], query["fields"]) = (json!(app.name), json!(object.name), json!([id, label]));
    let found = |record: &Json| {
        let (value, label) = (text(&record[id]), text(&record[label]));
        let (label, hint) =
            if label.is_empty() || label == value { (value.clone(), String::new()) } else { (label, value.clone()) };
        Found { value, label, hint }
    };
    Ok(items(&seat.json("list_records", query).await?["records"]).iter().map(found).collect())
}

/// Text with no word in it narrows nothing.
fn search(seat: &Seat) -> Option<&str> {
    seat.visit.get("search").filter(|text| !words(text).is_empty())
}

pub async fn options(seat: Seat) -> Response {
    let found = async {
        let rights = seat.rights(&seat.visit.field("app"))?;
        let app = &rights.view().app;
        let object = app.object(&seat.visit.field("object"), &mut Notes::default())?;
        records(&seat, app, object, json!({"search": search(&seat), "limit": MOST_OPTIONS})).await
    };
    // Where a role cannot list them, an id can still be typed.
    reply::json(StatusCode::OK, &found.await.unwrap_or_default())
}

pub async fn palette(seat: Seat) -> Response {
    let (query, rights) = (search(&seat), seat.visit.get("app").and_then(|app| seat.rights(app).ok()));
    let mut found = pages(&seat, rights.as_ref(), query.unwrap_or_default());
    if let Some(query) = query {
        found.extend(intents(&seat, rights.as_ref(), query).await);
        if let Some(rights) = &rights {
            found.extend(named_records(&seat, &rights.view().app, query).await);
        }
    }
    let mut seen = std::collections::HashSet::new();
    found.retain(|found| seen.insert(found.value.clone()));
    reply::json(StatusCode::OK, &found)
}

/// Those of the saved views and the sidebar's pages whose titles have the words.
fn pages(seat: &Seat, rights: Option<&Rights>, query: &str) -> Vec<Found> {
    let own = rights.into_iter().flat_map(|rights| {
        places(&rights.view().app).into_iter().flat_map(|(_, places)| places).chain(seat.app_tools(rights))
    });
    let has_words = |title: &str| {
        let title = words(title);
        words(query).iter().all(|word| title.iter().any(|own| own.starts_with(word)))
    };
    let all = own.chain(seat.apps()).chain(seat.tools()).map(|place: Place| (place.title, place.href, "Go to"));
    let saved = seat.engine().saved_views(&seat.person).unwrap_or_default().into_iter().map(|view| {
        (view.name, format!("{}?{}", address::screen(&view.path), view.query.unwrap_or_default()), "Saved view")
    });
    let all = saved.chain(all).filter(|(title, ..)| has_words(title)).take(MOST_OPTIONS);
    all.map(|(label, value, hint)| Found { value, label, hint: hint.to_owned() }).collect()
}

/// What a model would be offered for the same words, less its example values.
async fn intents(seat: &Seat, rights: Option<&Rights>, query: &str) -> Vec<Found> {
    let path = rights.map(|rights| format!("/{}", rights.view().app.name));
    let Ok(Answer::Screen(screen)) = seat.call("browse_screens", json!({"path": path, "query": query})).await else {
        return Vec::new();
    };
    let offers = screen.ui_narrative.actions.iter().map(|offer| (&offer.label, &offer.call, "Action"));
    let links = screen.ui_narrative.navigation.iter().map(|link| (&link.label, &link.call, "Go to"));
    let found = |(label, call, hint): (&String, &docent_model::Call, &str)| {
        let mut arguments = call.arguments.clone();
        arguments.shift_remove("parameters");
        Found { value: address::of_call(call.tool, &arguments), label: label.clone(), hint: hint.to_owned() }
    };
    offers.chain(links).filter(|(_, call, _)| call.tool == "render_screen").take(MOST_OPTIONS / 2).map(found).collect()
}

async fn named_records(seat: &Seat, app: &App, query: &str) -> Vec<Found> {
    let mut found = Vec::new();
    // Each search of an outside system is a request to it.
    let is_searched = |object: &&Object| object.owner.is_none() && !object.read_only && app.objects.len() < 50;
    let searched: Vec<&Object> = app.objects.iter().filter(is_searched).take(MOST_SEARCHED.0).collect();
    for object in searched {
        let records = records(seat, app, object, json!({"search": query, "limit": MOST_SEARCHED.1})).await;
        found.extend(records.unwrap_or_default().into_iter().map(|record| Found {
            value: address::record(app, object, &record.value),
            hint: object.title.clone(),
            ..record
        }));
    }
    found
}

/// Leads from `list_records`' arguments to the list that shows the same.
pub async fn list(seat: Seat) -> Shown {
    let mut parameters = seat.parameters();
    let [app, object] =
        ["app", "object"].map(|name| parameters.shift_remove(name).as_ref().map(bare).unwrap_or_default());
    let rights = seat.rights(&app)?;
    let app = &rights.view().app;
    let list = address::list(app, app.object(&object, &mut Notes::default())?);
    Ok(Redirect::to(&address::with(&list, &parameters.into())).into_response())
}
