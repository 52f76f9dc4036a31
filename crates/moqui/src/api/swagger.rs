//! One of Moqui's service REST APIs, as its Swagger document describes it.

use docent_model::{Json, Type};
use docent_source::site::{Choice, Slot};
use heck::{ToLowerCamelCase, ToUpperCamelCase};
use indexmap::IndexMap;

use crate::address;

/// A GET is sent unasked, so it must be to a service whose name says that it only reads.
const READING: [&str; 9] = ["get", "find", "search", "lookup", "list", "one", "count", "calculate", "check"];

pub struct Api {
    pub title: String,
    /// By their paths, in which `{orderId}` is spelt `byOrderId`. Each path's beginnings are there too.
    pub resources: IndexMap<String, Resource>,
}

#[derive(Default)]
pub struct Resource {
    /// As Swagger spells it.
    pub template: String,
    pub reading: Option<Operation>,
    pub writes: Vec<Operation>,
}

pub struct Operation {
    pub method: String,
    /// Such as `place Order`.
    pub summary: String,
    pub description: String,
    pub slots: Vec<Slot>,
}

impl Operation {
    pub fn name(&self) -> String {
        self.summary.split(" (").next().unwrap_or_default().to_lower_camel_case()
    }
}

impl Resource {
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.template.split('/').filter_map(id_in)
    }
}

pub fn id_in(segment: &str) -> Option<&str> {
    segment.strip_prefix('{')?.strip_suffix('}')
}

impl Api {
    pub fn read(swagger: &Json) -> Self {
        let mut resources = IndexMap::from([(String::new(), Resource::default())]);
        for (template, methods) in swagger["paths"].as_object().into_iter().flatten() {
            let segments: Vec<&str> = template.split('/').filter(|segment| !segment.is_empty()).collect();
            let spell = |segment: &&str| {
                id_in(segment).map_or_else(|| (*segment).to_owned(), |id| format!("by{}", id.to_upper_camel_case()))
            };
            let spelt: Vec<String> = segments.iter().map(spell).collect();
            if !spelt.iter().all(|segment| address::is_plain(segment)) {
                continue;
            }
            for end in 1..=segments.len() {
                resources.entry(spelt[..end].join("/")).or_default().template = segments[..end].join("/");
            }
            let resource = resources.entry(spelt.join("/")).or_default();
            for (method, described) in methods.as_object().into_iter().flatten() {
                let mut operation = operation(method, described, swagger);
                operation.slots.retain(|slot| !resource.ids().any(|id| id == slot.name));
                match method.as_str() {
                    "get" if READING.iter().any(|verb| operation.summary.to_lowercase().starts_with(verb)) => {
                        resource.reading = Some(operation)
                    }
                    "post" | "put" | "patch" | "delete" => resource.writes.push(operation),
                    _ => {}
                }
            }
        }
        Self { title: address::text(&swagger["info"]["title"]), resources }
    }
}

fn operation(method: &str, described: &Json, swagger: &Json) -> Operation {
    let mut slots = Vec::new();
    for parameter in described["parameters"].as_array().into_iter().flatten() {
        if parameter["in"] != "body" {
            slots.push(slot(&address::text(&parameter["name"]), parameter, parameter["required"] == true));
            continue;
        }
        let schema = &swagger["definitions"][address::last(&address::text(&parameter["schema"]["$ref"]))];
        let is_required =
            |name: &str| schema["required"].as_array().is_some_and(|all| all.iter().any(|own| own == name));
        let properties = schema["properties"].as_object().into_iter().flatten();
        slots.extend(
            properties
                .map(|(name, property)| slot(name, property, is_required(name) && property.get("default").is_none())),
        );
    }
    let is_own =
        |name: &str| address::is_reserved(name) || ["_entity", "lastUpdatedStamp", "dependentLevels"].contains(&name);
    slots.retain(|slot| !is_own(&slot.name) && !slot.name.to_lowercase().contains("password"));
    let [summary, description] = ["summary", "description"].map(|key| address::text(&described[key]));
    let summary = if summary.is_empty() { method.to_owned() } else { summary };
    Operation { method: method.to_uppercase(), summary, description, slots }
}

fn slot(name: &str, schema: &Json, is_required: bool) -> Slot {
    let kind = match (schema["type"].as_str(), schema["format"].as_str()) {
        (Some("integer"), _) => Type::Integer,
        (Some("number"), _) => Type::Decimal(None),
        (Some("boolean"), _) => Type::Boolean,
        (Some("array" | "object") | None, _) => Type::Json,
        (_, Some("date")) => Type::Date,
        (_, Some("date-time")) => Type::LocalTime,
        _ => Type::Text,
    };
    let values = schema["enum"].as_array().into_iter().flatten().map(address::text);
    Slot {
        is_required,
        choices: values.map(|value| Choice { label: value.clone(), value }).collect(),
        ..Slot::new(name, kind)
    }
}
