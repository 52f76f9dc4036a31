//! A tool's parameters, and reading arguments as models really send them.

use docent_model::names::{self, Named, Notes};
use docent_model::{Call, Error, Json, JsonMap, Problems, Result, expected, read_boolean, read_text, unstring};
use serde_json::json;

use super::Tool;
use crate::answer::Input;
use crate::context::Context;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Text,
    Integer,
    Boolean,
    Object,
    Texts,
    Objects,
    /// Lists of text.
    Lists,
    /// An object, or its JSON or YAML text.
    Document,
    /// A value whose type is known only later. It is listed as text, which every type accepts.
    Value,
}

#[derive(Clone, Copy)]
pub struct Parameter {
    pub name: &'static str,
    pub kind: Kind,
    pub required: bool,
    pub description: &'static str,
    pub(crate) aliases: &'static [&'static str],
}

/// Every tool takes it, whether or not it lists it.
const DRY_RUN: Parameter = Parameter::optional("dryRun", Kind::Boolean);

impl Named for Parameter {
    fn name(&self) -> &str {
        self.name
    }

    fn aliases(&self) -> impl Iterator<Item = &str> {
        self.aliases.iter().copied()
    }
}

impl Parameter {
    pub(crate) const fn optional(name: &'static str, kind: Kind) -> Self {
        Self { name, kind, required: false, description: "", aliases: &[] }
    }

    pub(crate) const fn needed(self) -> Self {
        Self { required: true, ..self }
    }

    pub(crate) const fn about(self, description: &'static str) -> Self {
        Self { description, ..self }
    }

    pub(crate) const fn or(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    pub(super) fn schema(&self) -> Json {
        let mut schema = match self.kind {
            Kind::Lists => json!({"type": "array", "items": {"type": "array", "items": {"type": "string"}}}),
            Kind::Text | Kind::Value => json!({"type": "string"}),
            Kind::Integer => json!({"type": "integer"}),
            Kind::Boolean => json!({"type": "boolean"}),
            Kind::Object | Kind::Document => json!({"type": "object"}),
            Kind::Texts => json!({"type": "array", "items": {"type": "string"}}),
            Kind::Objects => json!({"type": "array", "items": {"type": "object"}}),
        };
        if !self.description.is_empty() {
            schema["description"] = self.description.into();
        }
        schema
    }
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Kind::Text => "text",
            Kind::Integer => "integer",
            Kind::Boolean => "boolean",
            Kind::Object | Kind::Document => "object",
            Kind::Lists => "list of lists of text",
            Kind::Value => "value",
            Kind::Texts => "list of text",
            Kind::Objects => "list of objects",
        }
    }

    fn read(self, given: Json) -> Result<Json> {
        let given = match (self, &given) {
            (Kind::Document, Json::String(text)) => {
                return Kind::Object.read(docent_model::definition::parse_document(text)?);
            }
            (Kind::Object | Kind::Objects | Kind::Texts | Kind::Lists, Json::String(_)) => {
                unstring(&given)?.into_owned()
            }
            _ => given,
        };
        match (self, given) {
            (Kind::Text, text @ Json::String(_)) => Ok(text),
            (Kind::Text, other) => Ok(read_text(&other)?.into()),
            (Kind::Boolean, given) => read_boolean(&given).map(Json::from),
            (Kind::Integer, given) => {
                let number =
                    read_text(&given).ok().and_then(|text| text.trim().trim_end_matches(".0").parse::<i64>().ok());
                number.map(Json::from).ok_or_else(|| expected("a whole number", &given))
            }
            (Kind::Value, value) => Ok(value),
            (Kind::Lists, Json::Array(items)) if items.iter().all(Json::is_array) => {
                items.into_iter().map(|item| Kind::Texts.read(item)).collect()
            }
            (Kind::Object | Kind::Document, object @ Json::Object(_)) => Ok(object),
            (Kind::Object | Kind::Document, other) => Err(expected("an object like {\"name\": \"value\"}", &other)),
            (Kind::Texts, Json::String(text)) => {
                // The comma in `round(total,2)` separates no items.
                let mut depth = 0;
                let separates = |c: char| {
                    depth += i32::from(c == '(') - i32::from(c == ')');
                    c == ',' && depth <= 0
                };
                Ok(text.split(separates).map(str::trim).filter(|item| !item.is_empty()).collect())
            }
            (Kind::Texts, Json::Array(items)) => items.into_iter().map(|item| Kind::Text.read(item)).collect(),
            (Kind::Objects, Json::Array(items)) => items.into_iter().map(|item| Kind::Object.read(item)).collect(),
            (_, other) => Err(expected(&format!("a {}", self.name()), &other)),
        }
    }
}

/// Arguments under their proper names and of their declared kinds.
#[derive(Clone, Default)]
pub(crate) struct Arguments(pub JsonMap);

impl Arguments {
    /// Fails where a required argument is missing or unusable. Lesser problems are left in the context.
    pub fn read(tool: &Tool, given: Json, context: &mut Context) -> Result<Self> {
        let given =
            if given.is_null() { json!({}) } else { Kind::Object.read(given).map_err(|e| e.at("arguments"))? };
        let Json::Object(given) = given else { return Ok(Self::default()) };
        let (mut arguments, faulty) =
            Self::read_some(tool.name, tool.parameters, given, &mut context.notes, &mut context.problems);
        let mut missing: Vec<&Parameter> =
            tool.parameters.iter().filter(|p| p.required && !arguments.has(p.name)).collect();
        if missing
            .first()
            .is_some_and(|parameter| parameter.name == "app" && !faulty.contains(&"app") && tool.name != "delete_app")
            && let [only] = &context.caller.apps().take(2).collect::<Vec<_>>()[..]
        {
            context.notes.add(format!("Used {}, the only app.", only.app().name));
            arguments.0.shift_insert(0, "app".to_owned(), only.app().name.clone().into());
            missing.remove(0);
        }
        if missing.is_empty() {
            return Ok(arguments);
        }
        for parameter in missing.iter().filter(|parameter| !faulty.contains(&parameter.name)) {
            context.problems.push(Input::from(*parameter).missing());
        }
        let app = arguments.text("app").and_then(|app| context.caller.access(app, &mut Notes::default()).ok());
        let way_on = Call::new("browse_screens", json!({"path": app.map(|access| format!("/{}", access.app().name))}));
        context.problems.check().map_err(|error| error.then(way_on))?;
        Err(Error::internal("a missing argument raised no problem"))
    }

    /// The arguments that can be read, and the names of those that cannot.
    pub fn read_some(
        owner: &str,
        parameters: &[Parameter],
        given: JsonMap,
        notes: &mut Notes,
        problems: &mut Problems,
    ) -> (Self, Vec<&'static str>) {
        let (mut arguments, mut faulty) = (JsonMap::new(), Vec::new());
        let extra = (!parameters.iter().any(|parameter| parameter.name == DRY_RUN.name)).then_some(&DRY_RUN);
        for (name, value) in given {
            if problems.is_enough() {
                break;
            }
            let found = names::find(&name, parameters.iter().chain(extra)).and_then(|found| {
                found.ok_or_else(|| names::unknown(&format!("argument of {owner}"), &name, parameters.iter()))
            });
            let Some(parameter) = problems.keep(&name, found) else { continue };
            // Models fill the arguments that they do not need with null or empty text.
            if value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty()) {
                continue;
            }
            notes.read_as(&name, parameter.name);
            match problems.keep(parameter.name, parameter.kind.read(value)) {
                Some(value) if arguments.get(parameter.name).is_some_and(|earlier| *earlier != value) => {
                    problems.add(parameter.name, "This is given twice, with different values.");
                }
                Some(value) => _ = arguments.insert(parameter.name.to_owned(), value),
                None => faulty.push(parameter.name),
            }
        }
        (Self(arguments), faulty)
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.as_str()
    }

    /// A text argument that [`Self::read`] has made sure of.
    pub fn required(&self, name: &str) -> &str {
        self.text(name).unwrap_or_default()
    }

    pub fn boolean(&self, name: &str) -> Option<bool> {
        self.0.get(name)?.as_bool()
    }

    pub fn integer(&self, name: &str) -> Option<i64> {
        self.0.get(name)?.as_i64()
    }

    pub fn list(&self, name: &str) -> &[Json] {
        self.0.get(name).and_then(Json::as_array).map_or(&[], Vec::as_slice)
    }

    pub fn texts(&self, name: &str) -> impl Iterator<Item = &str> {
        self.list(name).iter().filter_map(Json::as_str)
    }

    pub fn object(&self, name: &str) -> JsonMap {
        self.0.get(name).and_then(Json::as_object).cloned().unwrap_or_default()
    }
}
