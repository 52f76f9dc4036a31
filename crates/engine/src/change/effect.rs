//! What a change does to one record.

use std::collections::HashMap;

use docent_model::definition::Event;
use docent_model::text::{json_line, quote, token};
use docent_model::{App, Field, Json, JsonMap, Object, ObjectId, Row, Type, Value};
use serde::{Deserialize, Serialize};

use crate::answer::Difference;
use crate::automation::{APPROVAL, notices};

const MOST_SHOWN: usize = 200;

/// An update holds the fields that differ; a create or delete holds all that have a value.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Effect {
    pub op: Event,
    pub object: String,
    pub id: String,
    pub before: Option<JsonMap>,
    pub after: Option<JsonMap>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// For a line, its owner's id.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
    /// Where a deleted record stood in the order of creation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub position: Option<i64>,
    /// The whole record as the change has just left it, which spares reading it back. Only a first effect has it.
    #[serde(skip)]
    pub row: Option<Row>,
    /// Another record has taken its id since.
    #[serde(skip)]
    pub is_of_earlier_record: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub id_was_generated: bool,
    /// The fields that were added to, not set.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub increments: Vec<String>,
    /// The fields to which an attached database gave values of its own.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unasked: Vec<String>,
    /// It is about an item of the app's definition, and `object` is that item's kind.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_schema: bool,
    /// It is about something that an ERP is asked to do, and `object` is that thing's kind.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_errand: bool,
}

impl Effect {
    /// The object whose record it is about.
    pub fn of<'a>(&self, app: &'a App) -> Option<&'a Object> {
        app.objects.iter().find(|object| self.is_about_record() && object.name == self.object)
    }

    pub fn is_about_record(&self) -> bool {
        !self.is_schema && !self.is_errand
    }

    pub fn verb(&self) -> &'static str {
        match self.object.as_str() {
            _ if !self.is_errand || self.op != Event::Create => self.op.name(),
            notices::KIND => "send",
            APPROVAL => "request",
            _ => "run",
        }
    }

    /// As callers are told of it.
    pub fn to_json(&self) -> Json {
        serde_json::json!({"op": self.verb(), "object": self.object, "id": self.id, "before": self.before, "after": self.after})
    }

    pub fn field<'a>(&self, app: &'a App, name: &str) -> Option<&'a Field> {
        self.of(app)?.fields.iter().find(|field| field.name == name)
    }

    pub fn shown_id(&self) -> String {
        token(&self.id).into_owned()
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.after.as_ref().or(self.before.as_ref()).into_iter().flat_map(JsonMap::keys)
    }

    /// Whether the record changes only because others do.
    pub fn is_derived(&self, app: &App) -> bool {
        self.op == Event::Update
            && self.names().all(|name| self.field(app, name).is_some_and(|field| field.derived.is_some()))
    }

    /// `PROD-001: price 29.99 → 35.99`.
    pub fn summary(&self, app: &App) -> String {
        let summary = match self.op {
            Event::Update => format!("{}: {}", token(&self.id), self.values(app)),
            Event::Create if self.is_errand => {
                format!("{} {} {}: {}", heck::AsTitleCase(self.verb()), self.object, token(&self.id), self.values(app))
            }
            Event::Create => format!("New {} {}: {}", self.object, token(&self.id), self.values(app)),
            Event::Delete => format!("Delete {} {}", self.object, token(&self.id)),
        };
        summary.trim_end_matches([':', ' ']).to_owned()
    }

    /// `update product PROD-001 "Blue Widget": price 29.99 → 35.99`.
    pub fn line(&self, app: &App) -> String {
        let label =
            self.label.as_deref().filter(|_| self.op == Event::Update).map(|label| format!(" {}", quote(label)));
        let line = format!(
            "{} {} {}{}: {}",
            self.verb(),
            self.object,
            token(&self.id),
            label.unwrap_or_default(),
            self.values(app)
        );
        line.trim_end_matches([':', ' ']).to_owned()
    }

    /// `labels` are those of related records, by their object and id.
    pub fn difference(&self, app: &App, labels: &HashMap<(ObjectId, String), String>) -> Difference {
        let labelled = |name: &str, value: &Json| {
            let record = self.field(app, name).and_then(|field| field.kind.target()).zip(value.as_str());
            match record.and_then(|(object, id)| labels.get(&(object, id.to_owned()))) {
                Some(label) => format!("{} {}", visible(value), quote(label)),
                None => visible(value),
            }
        };
        let label = self.label.as_deref().map(|label| format!(" {}", quote(label))).unwrap_or_default();
        let kind = self.of(app).map_or_else(|| self.object.clone(), Object::noun);
        let verb = heck::ToTitleCase::to_title_case(self.verb());
        let side = |side: &Option<JsonMap>, name: &str| {
            side.as_ref().map(|values| {
                values.get(name).filter(|value| !value.is_null()).map(|v| labelled(name, v)).unwrap_or_default()
            })
        };
        let values = self.names().map(|name| (name.clone(), side(&self.before, name), side(&self.after, name)));
        Difference { heading: format!("{verb} {kind} {}{label}", token(&self.id)), values: values.collect() }
    }

    fn values(&self, app: &App) -> String {
        let value = |name: &String| {
            let kind = self.field(app, name).map_or(&Type::Text, |field| &field.kind);
            let show = |json: &Json| match (json, kind) {
                (Json::String(text), kind) if (kind.is_number() || kind.is_time()) && !text.contains(' ') => {
                    text.clone()
                }
                (Json::String(text), kind) if *kind != Type::Json => Value::from(text.as_str()).show(kind, MOST_SHOWN),
                (Json::Array(_) | Json::Object(_) | Json::String(_), _) => {
                    Value::Json(json.clone().into()).show(kind, MOST_SHOWN)
                }
                _ => json_line(json),
            };
            let sides: Vec<String> =
                [&self.before, &self.after].into_iter().flatten().filter_map(|side| side.get(name)).map(show).collect();
            format!("{name} {}", sides.join(" → "))
        };
        let is_implied = |name: &&String| self.is_schema && self.op != Event::Update && *name == "name";
        self.names().filter(|name| !is_implied(name)).map(value).collect::<Vec<_>>().join(", ")
    }
}

/// A value in full, with whatever could hide or reorder its text spelt out.
fn visible(value: &Json) -> String {
    let line =
        |line: &str| Some(json_line(line)).filter(|escaped| escaped.contains("\\u")).unwrap_or_else(|| line.to_owned());
    match value {
        Json::String(text) => text.lines().map(line).collect::<Vec<_>>().join("\n"),
        Json::Array(items) if !items.is_empty() => items.iter().map(json_line).collect::<Vec<_>>().join("\n"),
        other => json_line(other),
    }
}
