//! The right control for each kind of input. `assets/fields.js` reads them, by their `data-kind`.

use std::collections::HashMap;

use docent_engine::answer::{Control, Input};
use docent_model::{App, Json, ObjectId};
use maud::{Markup, html};
use serde_json::json;

use super::parts::{icon, items, list_title, text, title_of};
use super::{Seat, address, finding};

/// A form with more fields than this shows the first few, and folds away those that are optional and empty.
const MOST_UNFOLDED: usize = 12;
const FIRST_FEW: usize = 7;
const LONG_TEXTS: [&str; 8] = ["note", "description", "comment", "message", "body", "script", "definition", "text"];
const MOST_LABELLED: usize = 100;

/// A field of one of the console's own forms.
pub fn input(name: &str, kind: &str, description: &str) -> Input {
    Input { name: name.to_owned(), kind: kind.to_owned(), description: description.to_owned(), ..Input::default() }
}

pub fn required(input: Input) -> Input {
    Input { required: true, ..input }
}

pub fn titled(title: &str, mut input: Input) -> Input {
    input.control.title = title.to_owned();
    input
}

pub fn choice<T: ToString>(name: &str, choices: impl IntoIterator<Item = T>, description: &str) -> Input {
    Input {
        choices: choices.into_iter().map(|choice| choice.to_string()).collect(),
        ..input(name, "choice", description)
    }
}

/// The same field, where leaving it empty means "any" or "as it is". A tick could not tell that from "no".
pub fn left_open(mut input: Input) -> Input {
    input.limits.shift_remove("default");
    if input.kind == "boolean" {
        input.control.options =
            [("true", "Yes"), ("false", "No")].map(|(value, label)| (value.into(), label.into())).into();
    }
    input
}

#[derive(Default)]
pub struct Controls<'a> {
    app: Option<&'a App>,
    /// Of the records that the values name.
    labels: HashMap<(ObjectId, String), String>,
}

impl<'a> Controls<'a> {
    pub async fn new(seat: &Seat, app: Option<&'a App>, inputs: &[Input], values: &[&Json]) -> Self {
        let (mut named, mut labels) = (HashMap::new(), HashMap::new());
        values.iter().for_each(|values| gather(inputs, values, &mut named));
        for (target, ids) in named {
            let Some(app) = app else { break };
            let ids: Vec<String> =
                ids.iter().take(MOST_LABELLED).map(|id| docent_model::expr::text_literal(id)).collect();
            let query = json!({"filter": format!("id in ({})", ids.join(",")), "limit": MOST_LABELLED});
            // Where a record is out of the role's sight, its id has to do.
            let found = finding::records(seat, app, &app.objects[target], query).await.unwrap_or_default();
            labels.extend(found.into_iter().map(|found| ((target, found.value), found.label)));
        }
        Self { app, labels }
    }

    /// A value in `stored` is sent only if it is changed. One in `given` is sent as it stands.
    pub fn fields(&self, inputs: &[Input], stored: &Json, given: &Json) -> Markup {
        let is_set = |value: &Json| !(value.is_null() || *value == false);
        let is_unfolded = |(index, input): &(usize, &Input)| {
            let matters = input.required
                || !input.fields.is_empty()
                || is_set(&stored[&input.name])
                || is_set(&given[&input.name]);
            inputs.len() <= MOST_UNFOLDED || *index < FIRST_FEW || matters
        };
        let (unfolded, folded): (Vec<_>, Vec<_>) = inputs.iter().enumerate().partition(is_unfolded);
        let field = |input: &Input| match (&given[&input.name], stored.get(&input.name)) {
            (Json::Null, Some(stored)) => self.field(input, stored, true),
            (Json::Null, None) => {
                let preset = input.limits.get("default").unwrap_or(&input.control.value);
                self.field(input, preset, !preset.is_null())
            }
            (given, _) => self.field(input, given, false),
        };
        html! {
            div.fields {
                @for (_, input) in unfolded { (field(input)) }
                @if !folded.is_empty() {
                    details.more {
                        summary { "More fields (" (folded.len()) ")" }
                        div.fields { @for (_, input) in folded { (field(input)) } }
                    }
                }
            }
        }
    }

    fn field(&self, input: &Input, value: &Json, is_stored: bool) -> Markup {
        let title = if input.control.title.is_empty() { title_of(&input.name) } else { input.control.title.clone() };
        let label = |control: Markup| html! { label { span { (title) } (control) } };
        let (options, is_open) = (options(input), input.kind == "id or name");
        let (kind, control) = match input.kind.as_str() {
            _ if !input.fields.is_empty() => ("lines", self.lines(input, &title, value, is_stored)),
            _ if let Some(target) = input.control.target => {
                (if input.list { "records" } else { "record" }, self.picker(input, target, &title, value))
            }
            _ if !options.is_empty() && input.list && !is_open => ("checks", checks(&title, &options, value)),
            _ if !options.is_empty() && !is_open => ("text", label(select(input, &options, value))),
            "boolean" => {
                let is_on = *value == true || *value == "true" || *value == "Y";
                ("boolean", html! { label.choice { input type="checkbox" checked[is_on]; span { (title) } } })
            }
            "file" => ("file", self.file(input, &title, value)),
            "json" | "object" | "list of objects" | "list of lists of text" => {
                let shown = if value.is_null() { String::new() } else { format!("{value:#}") };
                (
                    "json",
                    label(
                        html! { textarea.code rows=(shown.lines().count().clamp(2, 24)) spellcheck="false" { (shown) } },
                    ),
                )
            }
            kind if input.list || kind == "list of text" => {
                let shown: Vec<String> =
                    value.as_array().map_or_else(|| vec![text(value)], |all| all.iter().map(text).collect());
                (
                    if input.name == "choices" { "words" } else { "list" },
                    label(
                        html! { textarea rows=(shown.len().clamp(2, 8)) placeholder="One on each line" { (shown.join("\n")) } },
                    ),
                )
            }
            // An instant is shown in the browser's own zone, which only the script knows.
            "datetime" if input.control.value.is_null() && self.app.is_none_or(|app| !app.objects.is_empty()) => (
                "instant",
                label(
                    html! { input type="datetime-local" step="1" data-instant=(text(value)) required[input.required]; },
                ),
            ),
            // A browser's own number field drops a decimal mark that is not its locale's, and so saves 35,99 as 3599.
            "integer" | "decimal" | "float" if is_readable(input, &text(value)) => {
                ("number", label(plain(input, &options, &text(value))))
            }
            _ => ("text", label(plain(input, &options, &text(value)))),
        };
        // These tell a model how to word a value that a person picks.
        let about = input
            .description
            .split("; ")
            .filter(|part| !part.contains('{') || input.kind != "file" && kind != "records");
        let about: Vec<&str> =
            about.filter(|_| input.control.value.is_null() && input.control.options.is_empty()).collect();
        html! {
            div.field data-name=(input.name) data-kind=(kind) data-stored[is_stored] data-required[input.required] {
                (control)
                @if !about.concat().is_empty() { small { (about.join("; ")) } }
            }
        }
    }

    fn lines(&self, input: &Input, title: &str, lines: &Json, is_stored: bool) -> Markup {
        let inputs: Vec<Input> =
            input.fields.iter().filter(|field| !matches!(&*field.name, "id" | "_delete")).cloned().collect();
        let object = self.app.and_then(|app| app.objects.iter().find(|object| object.name == input.kind));
        let line = |values: &Json| {
            let (stored, given) = if is_stored { (values, &Json::Null) } else { (&Json::Null, values) };
            html! {
                div.line data-id=[stored["id"].as_str()] {
                    (self.fields(&inputs, stored, given))
                    button.plain type="button" data-remove-line aria-label="Remove this line" title="Remove" { (icon("close")) }
                }
            }
        };
        html! {
            fieldset.lines {
                legend { (object.map_or(title.to_owned(), |object| list_title(&input.name, object))) }
                @for values in items(lines) { (line(values)) }
                @if items(lines).is_empty() && !is_stored && object.is_some_and(|object| object.table.is_none()) { (line(&Json::Null)) }
                template { (line(&Json::Null)) }
                button type="button" data-add-line { (icon("plus")) "Add a line" }
            }
        }
    }

    fn picker(&self, input: &Input, target: ObjectId, title: &str, value: &Json) -> Markup {
        let source = self.app.map(|app| {
            address::with("/console/options", &json!({"app": app.name, "object": app.objects[target].name}))
        });
        let label = |id: &str| self.labels.get(&(target, id.to_owned())).cloned().unwrap_or_else(|| id.to_owned());
        let one = value.as_str().filter(|_| !input.list);
        html! {
            div.picker data-source=[source] {
                label {
                    span { (title) }
                    input role="combobox" aria-expanded="false" autocomplete="off" placeholder="Search" value=[one.map(label)]
                        data-id=[one] required[input.required && !input.list];
                }
                @if input.list {
                    div.chips {
                        @for id in items(value).iter().map(text) {
                            button.chip type="button" data-id=(id) aria-label={ "Remove " (label(&id)) } { (label(&id)) }
                        }
                    }
                }
            }
        }
    }

    fn file(&self, input: &Input, title: &str, value: &Json) -> Markup {
        html! {
            label.drop[input.list] {
                @if input.list { (icon("upload")) }
                span { (title) }
                input type="file" multiple[input.list] data-app=[self.app.map(|app| &app.name)];
            }
            @if let Some(name) = value["name"].as_str() {
                label.choice { input type="checkbox" checked; span { "Keep " (name) } }
            }
        }
    }
}

fn gather(inputs: &[Input], values: &Json, named: &mut HashMap<ObjectId, Vec<String>>) {
    for input in inputs {
        let value = &values[&input.name];
        items(value).iter().for_each(|line| gather(&input.fields, line, named));
        let ids = items(value).iter().chain([value]).filter_map(Json::as_str);
        for (target, id) in ids.filter_map(|id| input.control.target.zip(Some(id))) {
            named.entry(target).or_default().push(id.to_owned());
        }
    }
}

/// Each value with its label.
fn options(input: &Input) -> Vec<(String, String)> {
    let Control { options, .. } = &input.control;
    input.choices.iter().map(|choice| (choice.clone(), choice.clone())).chain(options.clone()).collect()
}

fn select(input: &Input, options: &[(String, String)], value: &Json) -> Markup {
    let chosen = text(value);
    let is_offered = options.iter().any(|(value, _)| *value == chosen);
    html! {
        select required[input.required] {
            @if !input.required || chosen.is_empty() { option value="" {} }
            @if !is_offered && !chosen.is_empty() { option value=(chosen) selected { (chosen) } }
            @for (value, label) in options { option value=(value) selected[*value == chosen] { (label) } }
        }
    }
}

fn checks(title: &str, options: &[(String, String)], value: &Json) -> Markup {
    let chosen =
        value.as_array().map_or_else(|| text(value), |all| all.iter().map(text).collect::<Vec<_>>().join("\n"));
    let is_chosen =
        |option: &str| chosen.lines().any(|line| line == option || line.split(',').any(|part| part == option));
    html! {
        fieldset.checks {
            legend { (title) }
            @for (value, label) in options {
                label.choice { input type="checkbox" value=(value) checked[is_chosen(value)]; span { (label) } }
            }
        }
    }
}

/// A browser empties a typed control whose value it cannot read, and an outside system may show one in any form.
fn is_readable(input: &Input, value: &str) -> bool {
    input.control.value.is_null() || value.parse::<f64>().is_ok()
}

fn plain(input: &Input, suggestions: &[(String, String)], value: &str) -> Markup {
    let (name, limit) = (input.name.to_lowercase(), |name: &str| input.limits.get(name).map(text));
    // A phone's keypad for numbers may have no minus.
    let has_keypad =
        matches!(&*input.kind, "integer" | "decimal") && limit("min").is_some_and(|min| !min.starts_with('-'));
    let is_long = value.contains('\n')
        || value.len() > 100
        || LONG_TEXTS.iter().any(|long| name.trim_end_matches('s').ends_with(long));
    if input.kind == "text" && is_long {
        let is_code = matches!(name.as_str(), "script" | "definition");
        let rows = value.lines().count().clamp(if is_code { 8 } else { 3 }, 24);
        // A parser drops a newline that comes first in a text area, so one is given for it to drop.
        return html! { textarea.code[is_code] rows=(rows) required[input.required] { "\n" (value) } };
    }
    let (kind, step) = match input.kind.as_str() {
        _ if !is_readable(input, value) => ("text", None),
        "datetime" | "localtime" => ("datetime-local", Some("1")),
        kind @ ("date" | "email" | "url" | "password" | "search") => (kind, None),
        _ => ("text", None),
    };
    let list = (!suggestions.is_empty()).then(|| format!("for-{}", input.name));
    html! {
        input type=(kind) step=[step] inputmode=[has_keypad.then_some("decimal")] value=(value) list=[&list]
            autocomplete=(if kind == "password" { "new-password" } else { "off" }) required[input.required];
        @if let Some(id) = &list {
            datalist id=(id) { @for (value, label) in suggestions { option value=(value) { (label) } } }
        }
    }
}
