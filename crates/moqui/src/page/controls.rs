//! A form's inputs, and the text that a piece of a page shows.

use docent_model::{Json, JsonMap, Type};
use docent_source::site::{Choice, Slot};
use serde_json::json;

use super::literal;
use crate::address;
use crate::element::Element;

const INPUTS: [&str; 10] = [
    "m-text-line",
    "m-drop-down",
    "m-date-time",
    "m-date-period",
    "m-ck-editor",
    "m-simple-mde",
    "q-input",
    "q-checkbox",
    "q-radio",
    "q-file",
];
const UNSEEN: [&str; 8] =
    ["q-tooltip", "m-script", "script", "style", "m-stylesheet", "m-container-dialog", "m-dynamic-dialog", "q-menu"];

pub fn is_input(element: &Element) -> bool {
    INPUTS.contains(&&*element.name) && !element.has("readonly") && !element.has("disable") && !name(element).is_empty()
}

pub fn is_button(element: &Element) -> bool {
    matches!(element.attribute("type"), "submit" | "image") && !element.has("disabled")
}

/// Docent sends neither.
pub fn is_file_or_password(element: &Element) -> bool {
    element.name == "q-file" || element.attribute("type") == "password"
}

/// The field that an element is bound to.
pub fn name(element: &Element) -> &str {
    let bound = || element.attribute("v-model").strip_prefix("formProps.fields.");
    element.get("name").or_else(bound).unwrap_or_default()
}

pub fn literal_of(element: &Element, attribute: &str) -> Json {
    element.get(attribute).and_then(literal::parse).unwrap_or_default()
}

fn options(element: &Element) -> Vec<Choice> {
    let choice =
        |option: &Json| Choice { value: address::text(&option["value"]), label: address::text(&option["label"]) };
    let options = literal_of(element, ":options");
    options.as_array().into_iter().flatten().map(choice).filter(|choice| !choice.value.is_empty()).collect()
}

/// `is_new` is whether the form makes something, and so has no record's values to keep.
pub fn slots(inputs: &[&Element], values: &JsonMap, is_new: bool) -> Vec<Slot> {
    let mut slots: Vec<Slot> = Vec::new();
    for input in inputs.iter().filter(|input| !is_file_or_password(input)) {
        let slot = |name: &str, kind: Type| Slot {
            label: input.attribute("label").trim().to_owned(),
            is_required: input.has("required") || input.has_class("required"),
            value: values.get(name).cloned().or_else(|| input.get("value").map(Json::from)).unwrap_or_default(),
            ..Slot::new(name, kind)
        };
        let name = name(input);
        match (&*input.name, input.attribute("type")) {
            ("m-date-period", _) => {
                slots.extend(["from", "thru"].map(|end| slot(&format!("{name}_{end}"), Type::Date)))
            }
            ("m-date-time", "date") => slots.push(slot(name, Type::Date)),
            ("m-date-time", "" | "date-time" | "timestamp") => slots.push(slot(name, Type::LocalTime)),
            ("m-drop-down", _) => slots.push(drop_down(input, slot(name, Type::Text), is_new)),
            ("q-checkbox" | "q-radio", _) if input.has("val") => {
                let choice =
                    Choice { value: input.attribute("val").to_owned(), label: input.attribute("label").to_owned() };
                match slots.iter_mut().find(|slot| slot.name == name) {
                    Some(known) => known.choices.push(choice),
                    None => {
                        let (is_list, choices, label) = (input.name == "q-checkbox", vec![choice], String::new());
                        slots.push(Slot { is_list, choices, label, ..slot(name, Type::Text) });
                    }
                }
            }
            // The rest are a search field's "not" and "ignore case".
            ("q-checkbox", _) => {}
            _ if input.has_class("number") => slots.push(slot(name, Type::Decimal(None))),
            _ if input.has_class("digits") => slots.push(slot(name, Type::Integer)),
            _ => slots.push(slot(name, Type::Text)),
        }
    }
    slots
}

/// A browser would take the first option of one that cannot be empty. Docent asks, unless there is only one.
fn drop_down(input: &Element, mut slot: Slot, is_new: bool) -> Slot {
    slot.is_list = input.has(":multiple");
    slot.lookup = input.get("options-url").map(|url| {
        json!({
            "url": url,
            "value": input.get("value-field").unwrap_or("value"),
            "label": input.get("label-field").unwrap_or("label"),
            "parameters": literal_of(input, ":options-parameters"),
            "dependsOn": literal_of(input, ":depends-on"),
            "leastLetters": input.has(":server-search").then(|| input.attribute(":server-min-length").parse().unwrap_or(1)),
        })
    });
    if !input.has(":combo") {
        slot.choices = options(input);
    }
    if is_new && !slot.is_list && !input.has(":allow-empty") && (slot.lookup.is_some() || !slot.choices.is_empty()) {
        slot.is_required = true;
        if let ([only], false) = (&slot.choices[..], slot.has_value() || slot.lookup.is_some()) {
            slot.value = only.value.as_str().into();
        }
    }
    slot
}

/// The field in `{{(formProps.fields.x_display || formProps.fields.x)}}`.
pub fn interpolated(text: &str) -> Option<&str> {
    let expression = text.trim().strip_prefix("{{")?.strip_suffix("}}")?;
    Some(expression.rsplit_once("formProps.fields.")?.1.trim_end_matches([')', ' ']))
}

pub fn displayed(values: &JsonMap, name: &str) -> String {
    let texts = [format!("{name}_display"), name.to_owned()].map(|key| values.get(&key).map(address::text));
    texts.into_iter().flatten().find(|text| !text.is_empty()).unwrap_or_default()
}

/// What a person would read there, on one line.
pub fn text(element: &Element, values: &JsonMap) -> String {
    fn gather(element: &Element, values: &JsonMap, out: &mut String) {
        let field = name(element);
        let own = match &*element.name {
            "" => interpolated(&element.text)
                .filter(|_| !values.is_empty())
                .map_or_else(|| element.text.clone(), |name| displayed(values, name)),
            name if UNSEEN.contains(&name) || is_button(element) => return,
            "m-drop-down" => {
                let value = displayed(values, field);
                options(element).into_iter().find(|choice| choice.value == value).map_or(value, |choice| choice.label)
            }
            "q-checkbox" | "q-radio" => {
                let is_on = displayed(values, field).split(',').any(|value| element.get("val") == Some(value));
                if is_on { element.attribute("label").to_owned() } else { return }
            }
            _ if element.has("v-model") => displayed(values, field),
            "m-editable" => element.attribute("label-value").to_owned(),
            _ => {
                out.extend([
                    " ",
                    element.attribute("display"),
                    if element.name == "q-btn" { element.attribute("label") } else { "" },
                ]);
                return element.children.iter().for_each(|child| gather(child, values, out));
            }
        };
        out.extend([" ", &own]);
    }
    let mut out = String::new();
    gather(element, values, &mut out);
    out.split_whitespace().collect::<Vec<_>>().join(" ")
}
