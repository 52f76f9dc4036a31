//! Small pieces that many pages are made of.

use docent_model::text::bare;
use docent_model::{Json, Object};
use heck::ToSnakeCase;
use maud::{Markup, html};

use super::address;

pub fn icon(name: &str) -> Markup {
    html! { span class={ "icon " (name) } aria-hidden="true" {} }
}

/// `Reorder point`, from `reorder_point` or `reorderPoint`.
pub fn title_of(name: &str) -> String {
    let words = if name.contains(['(', ' ']) { name.replace('_', " ") } else { name.to_snake_case().replace('_', " ") };
    let mut letters = words.chars();
    letters.next().map_or_else(|| name.to_owned(), |first| first.to_uppercase().chain(letters).collect())
}

/// What a list of those records is called. An attached system names it after a table, so there their plural is better.
pub fn list_title(name: &str, of: &Object) -> String {
    if of.table.is_some() { of.plural.clone() } else { title_of(name) }
}

/// A state or a choice. Words that everyone reads as good or bad have those colours, and any other has one of its own.
pub fn badge(word: &str) -> Markup {
    let tone = match word.to_lowercase().as_str() {
        "committed" | "shipped" | "won" | "done" | "completed" | "paid" | "up" | "ok" | "succeeded" | "active"
        | "enabled" => "good",
        "cancelled" | "canceled" | "rejected" | "lost" | "down" | "failed" | "error" | "forbidden" | "refused" => "bad",
        "awaiting_approval" | "pending" | "waiting" | "placed" | "outcome_unknown" => "wait",
        "draft" | "new" | "read" | "preview" | "expired" | "undone" | "disabled" => "",
        other => ["blue", "violet", "teal"][other.bytes().map(usize::from).sum::<usize>() % 3],
    };
    html! { span class={ "badge " (tone) } { (word.replace('_', " ")) } }
}

pub fn empty(symbol: &str, heading: &str, advice: Markup) -> Markup {
    html! { div.empty { (icon(symbol)) strong { (heading) } div { (advice) } } }
}

/// The content of another page, which the script fetches once this is in sight.
pub fn embedded(address: &str) -> Markup {
    html! { div data-load=(address) aria-busy="true" {} }
}

pub fn tile(href: &str, symbol: &str, title: &str, about: &str) -> Markup {
    html! { a.tile href=(href) { (tile_face(symbol, title, about)) } }
}

pub fn tile_face(symbol: &str, title: &str, about: &str) -> Markup {
    html! {
        (icon(symbol))
        span { strong { (title) } @if !about.is_empty() { small { (about) } } }
    }
}

pub fn copyable(label: &str, text: &str) -> Markup {
    html! {
        div.copyable {
            pre { (text) }
            button.plain type="button" data-copy aria-label={ "Copy " (label) } title="Copy" { (icon("copy")) }
        }
    }
}

/// One of an answer's notes. One that tells a model where to fetch a file gives a person the link.
pub fn note(text: &str) -> Markup {
    let file = text.split_once(" over HTTP, within 8 days: GET /api/v1/files/");
    html! {
        p.notice {
            @match file {
                Some((what, place)) => a href={ "/console/files/" (place) } download { (what) },
                None => (text),
            }
        }
    }
}

/// The way to the pages of a list that is known by its `next` cursor alone.
pub fn older(here: &str, mut parameters: Json, next: Option<&str>) -> Markup {
    let is_later = !parameters["cursor"].take().is_null();
    let first = address::with(here, &parameters);
    parameters["cursor"] = next.into();
    html! {
        div.buttons.after {
            @if is_later { a.button href=(first) { "Newest" } }
            @if next.is_some() { a.button href=(address::with(here, &parameters)) { "Older" } }
        }
    }
}

pub fn items(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// Nothing for null.
pub fn text(value: &Json) -> String {
    if value.is_null() { String::new() } else { bare(value) }
}
