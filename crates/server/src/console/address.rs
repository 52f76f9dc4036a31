//! The console's address for a screen, and for any call that an answer prints.

use docent_engine::catalog::Tool;
use docent_engine::links;
use docent_model::text::bare;
use docent_model::{App, Json, JsonMap, Object};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

pub fn screen(path: &str) -> String {
    // A screen's path escapes all else that a URL cannot hold.
    format!("/ui{}", path.replace('#', "%23"))
}

pub fn list(app: &App, object: &Object) -> String {
    screen(&links::list(app, object))
}

pub fn record(app: &App, object: &Object, id: &str) -> String {
    screen(&links::record(app, object, id))
}

pub fn form(path: &str, action: &str) -> String {
    screen(&links::form(path, action))
}

pub fn change(name: &str) -> String {
    format!("/approvals/{}", segment(name))
}

pub fn segment(text: &str) -> String {
    utf8_percent_encode(text, &const { NON_ALPHANUMERIC.remove(b'_').remove(b'-') }).to_string()
}

/// Leaves out the parameters that are null, or that a form has left to be filled in.
pub fn with(address: &str, parameters: &Json) -> String {
    let given = parameters.as_object().into_iter().flatten().filter(|(name, value)| is_filled(name, value));
    let pairs = given.map(|(name, value)| (name, bare(value)));
    match form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish() {
        query if query.is_empty() => address.to_owned(),
        query => format!("{address}{}{query}", if address.contains('?') { '&' } else { '?' }),
    }
}

/// Whether it is a value, and not the `<name>` that stands for one in a printed call.
pub fn is_filled(name: &str, value: &Json) -> bool {
    match value {
        Json::Null => false,
        Json::String(text) => text.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')) != Some(name),
        Json::Array(items) => items.iter().all(|item| is_filled(name, item)),
        Json::Object(values) => values.iter().all(|(name, value)| value.is_null() || is_filled(name, value)),
        _ => true,
    }
}

/// Where a read is shown, or a write's form.
pub fn of_call(tool: &str, arguments: &JsonMap) -> String {
    let (text, mut rest) = (|name: &str| arguments.get(name).and_then(Json::as_str), arguments.clone());
    let address = match (tool, text("path")) {
        (_, Some(path)) if tool.contains("screen") => {
            let address = text("action").map_or_else(|| screen(path), |action| form(path, action));
            return with(&address, arguments.get("parameters").unwrap_or(&Json::Null));
        }
        ("browse_screens", None) => return screen(""),
        ("get_change" | "commit_change", _) => return change(text("change").unwrap_or_default()),
        ("list_changes", _) => "/console/changes".to_owned(),
        ("list_records", _) => "/console/lists".to_owned(),
        _ if Tool::named(tool).is_some_and(Tool::is_read_only) => format!("/console/answers/{tool}"),
        _ => form(&format!("/{}", rest.shift_remove("app").as_ref().map(bare).unwrap_or_default()), tool),
    };
    with(&address, &rest.into())
}

/// The same, for a call as JSON.
pub fn of_printed(call: &Json) -> Option<String> {
    Some(of_call(call["tool"].as_str()?, call["arguments"].as_object()?))
}

/// The screen that shows what a change has made.
pub fn of_result(change: &Json) -> Option<String> {
    change["next"].as_array()?.iter().find(|call| call["tool"] == "render_screen").and_then(of_printed)
}
