//! The definition that fits a dictionary: tables are objects, the menu is modules, windows are pages, processes are actions.

mod actions;
pub mod clause;
mod menu;
mod objects;

use docent_model::naming::Taken;
use docent_model::text::list_up_to;
use docent_model::{Json, JsonMap};
use serde_json::json;

use crate::dictionary::{Column, Dictionary, Kind};

const TABLES: &str = "Tables";
const MOST_EXPLAINED_CHOICES: usize = 20;

pub fn definition(dictionary: &Dictionary) -> Json {
    let mut taken = Taken::default();
    let objects = objects::objects(dictionary);
    for name in dictionary.tables.keys().map(String::as_str).chain([TABLES]) {
        taken.claim(name);
    }
    let menu::Menu { mut modules, pages, mut actions, .. } = menu::Menu::of(dictionary, taken);
    modules.push(json!({"name": TABLES, "description": "Each of iDempiere's tables and views, under its own name."}));
    actions.extend(actions::workflow().into_iter().filter(|_| dictionary.has_server));
    pruned(json!({"modules": modules, "objects": objects, "actions": actions, "pages": pages}))
}

/// Without the keys that say nothing. A default of false does say something.
fn pruned(json: Json) -> Json {
    let says_something = |(key, value): &(String, Json)| match value {
        Json::Null => false,
        Json::Bool(flag) => *flag || key == "default",
        Json::String(text) => !text.is_empty(),
        Json::Array(items) => !items.is_empty(),
        _ => true,
    };
    match json {
        Json::Object(map) => {
            map.into_iter().filter(says_something).map(|(key, value)| (key, pruned(value))).collect::<JsonMap>().into()
        }
        Json::Array(items) => items.into_iter().map(pruned).collect(),
        other => other,
    }
}

/// A property or a parameter. A choice holds iDempiere's codes, and its description says what they stand for.
fn typed(dictionary: &Dictionary, column: &Column) -> Json {
    let mut field = json!({"name": column.name, "title": column.wording.title, "description": column.wording.help});
    field["type"] = match &column.kind {
        Kind::List(list) if let Some(list) = dictionary.lists.get(list) => {
            let legend = list.iter().filter(|(code, name)| code != name).map(|(code, name)| format!("{code} {name}"));
            if legend.clone().next().is_some() {
                field["description"] = list_up_to(legend, MOST_EXPLAINED_CHOICES).into();
            }
            field["choices"] = list.keys().cloned().collect();
            "choice"
        }
        Kind::Text(most @ 1..) => {
            field["maxLength"] = (*most).into();
            "text"
        }
        Kind::Number => "number",
        Kind::Flag => "boolean",
        Kind::Date => "date",
        Kind::Instant => "datetime",
        _ if column.holds_numbers() => "integer",
        _ => "text",
    }
    .into();
    field
}
