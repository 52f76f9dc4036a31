//! The style sheets and scripts, which are in the binary as they were written.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};

macro_rules! assets {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("assets/", $name)))),*] };
}

const ASSETS: &[(&str, &str)] = assets![
    "base.css",
    "icons.css",
    "shell.css",
    "views.css",
    "console.js",
    "board.js",
    "copilot.js",
    "dom.js",
    "fields.js",
    "lists.js",
    "locale.js",
    "navigation.js",
    "orders.js",
    "pickers.js",
];

/// It is part of every asset's address, so a browser may keep them for good.
static VERSION: LazyLock<String> = LazyLock::new(|| {
    let mut hasher = DefaultHasher::new();
    ASSETS.hash(&mut hasher);
    format!("{:08x}", hasher.finish() as u32)
});

/// The addresses of those whose names end so.
pub fn addresses(ending: &str) -> impl Iterator<Item = String> {
    let named = ASSETS.iter().filter(move |(name, _)| name.ends_with(ending));
    named.map(|(name, _)| format!("/assets/{}/{name}", *VERSION))
}

pub async fn serve(uri: Uri) -> Response {
    let (folder, name) = uri.path().rsplit_once('/').unwrap_or_default();
    let Some((_, content)) = ASSETS.iter().find(|(known, _)| *known == name) else {
        return StatusCode::NOT_FOUND.into_response();
    };
    let kind = if name.ends_with(".css") { "text/css; charset=utf-8" } else { "text/javascript; charset=utf-8" };
    // During an upgrade, a page may come from a replica that has other assets.
    let keeping = if folder.ends_with(&*VERSION) { "public, max-age=31536000, immutable" } else { "no-store" };
    let headers = [(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, keeping)];
    (headers, [(header::X_CONTENT_TYPE_OPTIONS, "nosniff")], *content).into_response()
}
