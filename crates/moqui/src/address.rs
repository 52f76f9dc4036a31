//! Moqui's URLs: taking them apart and putting them together.

use docent_model::text::bare;
use docent_model::{Json, JsonMap};

/// Moqui's own parameters, which log in, change the form of an answer, or overwrite a user's preferences.
const RESERVED: [&str; 14] = [
    "api_key",
    "login_key",
    "authUsername",
    "authPassword",
    "moquiSessionToken",
    "moquiFormName",
    "renderMode",
    "lastStandalone",
    "saveFilename",
    "pageSize",
    "pageNoLimit",
    "formListFindId",
    "_dynamic_container_id",
    "_openDialog",
];

pub fn is_reserved(name: &str) -> bool {
    RESERVED.contains(&name)
}

/// Whether it can stand in a URL as it is, and cannot lead elsewhere.
pub fn is_plain(segment: &str) -> bool {
    !segment.is_empty() && segment.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}

/// Whether it starts at the root, and each of its segments is plain.
pub fn is_plain_path(path: &str) -> bool {
    path.strip_prefix('/').is_some_and(|path| path.split('/').all(is_plain))
}

/// Those of the named parameters that have a value, as text.
pub fn given<'a>(names: impl Iterator<Item = &'a str>, parameters: &JsonMap) -> JsonMap {
    let given = names.filter_map(|name| Some((name.to_owned(), text(parameters.get(name)?))));
    given.filter(|(_, value)| !value.is_empty()).map(|(name, value)| (name, value.into())).collect()
}

/// A URL's path and its parameters. Its host is dropped, so nothing on a page can lead to another.
pub fn split(url: &str) -> (String, JsonMap) {
    let url = url.split('#').next().unwrap_or_default();
    let (place, query) = url.split_once('?').unwrap_or((url, ""));
    let path = place.split_once("://").map_or(place, |(_, rest)| rest.find('/').map_or("", |start| &rest[start..]));
    let parameters = form_urlencoded::parse(query.as_bytes()).filter(|(_, value)| !value.is_empty());
    (path.to_owned(), parameters.map(|(name, value)| (name.into_owned(), value.into_owned().into())).collect())
}

pub fn join(path: &str, parameters: &JsonMap) -> String {
    let pairs = parameters.iter().filter(|(_, value)| !value.is_null()).map(|(name, value)| (name, text(value)));
    match form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish() {
        query if query.is_empty() => path.to_owned(),
        query => format!("{path}?{query}"),
    }
}

/// A value as Moqui writes it.
pub fn text(value: &Json) -> String {
    match value {
        Json::Null => String::new(),
        Json::Array(items) => items.iter().map(bare).collect::<Vec<_>>().join(","),
        other => bare(other),
    }
}

pub fn last(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

pub fn parent(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(parent, _)| parent)
}

/// What follows `root` in a path that lies below it.
pub fn below<'a>(root: &str, path: &'a str) -> Option<&'a str> {
    path.strip_prefix(root)?.strip_prefix('/')
}
