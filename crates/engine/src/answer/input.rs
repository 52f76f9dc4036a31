//! A field or parameter as a caller is told of it. It is drawn from the definition that validates the call.

use std::fmt::Write;

use docent_model::names::Named;
use docent_model::text::{list, token};
use docent_model::{App, Error, Field, Json, ObjectId, Type, Value};
use serde::Serialize;

use crate::catalog::Parameter;

const MOST_CHOICES_SHOWN: usize = 12;

#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Input {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub required: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub read_only: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub list: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// `scale`, `min`, `max`, `maxLength` and `default`, where they are set.
    #[serde(flatten)]
    pub limits: indexmap::IndexMap<&'static str, Json>,
    /// What each item takes, where this is a list of lines.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<Input>,
    #[serde(skip)]
    pub aliases: Vec<String>,
    #[serde(skip)]
    pub control: Control,
}

/// What a form for a person needs beside that.
#[derive(Clone, Default)]
pub struct Control {
    /// Empty where its name has to do.
    pub title: String,
    /// The object whose records it takes.
    pub target: Option<ObjectId>,
    /// What a system's own form holds in it.
    pub value: Json,
    /// The values that such a form offers, each with its label.
    pub options: Vec<(String, String)>,
}

impl Named for Input {
    fn name(&self) -> &str {
        &self.name
    }

    fn aliases(&self) -> impl Iterator<Item = &str> {
        self.aliases.iter().map(String::as_str)
    }
}

impl From<&Parameter> for Input {
    fn from(parameter: &Parameter) -> Self {
        Self {
            name: parameter.name.to_owned(),
            kind: parameter.kind.name().to_owned(),
            required: parameter.required,
            description: parameter.description.to_owned(),
            aliases: parameter.aliases().map(str::to_owned).collect(),
            ..Self::default()
        }
    }
}

impl Input {
    pub(crate) fn typed(app: &App, name: &str, kind: &Type) -> Self {
        let choices = if let Type::Choice(choices) = kind { choices.to_vec() } else { Vec::new() };
        let control = Control { target: kind.target(), ..Control::default() };
        Self { name: name.to_owned(), kind: app.type_name(kind).to_owned(), choices, control, ..Self::default() }
    }

    pub(crate) fn of(app: &App, field: &Field) -> Self {
        let scale = if let Type::Decimal(scale) = field.kind { scale } else { None };
        let is_many = matches!(field.kind, Type::Relations(_));
        let default = field.literal_default().filter(|_| !is_many).unwrap_or(&Value::Null);
        let how = match field.kind {
            Type::Relations(_) => "a list of ids, or {add, remove}",
            Type::File => "{name, text}, {name, base64} or an upload's id",
            _ => "",
        };
        let limits = [
            ("scale", scale.into()),
            ("min", field.min.to_json()),
            ("max", field.max.to_json()),
            ("maxLength", field.max_length.into()),
            ("default", default.to_json()),
        ];
        Self {
            required: field.is_needed(),
            list: field.list || is_many,
            description: [&field.description, how]
                .into_iter()
                .filter(|text| !text.is_empty())
                .collect::<Vec<_>>()
                .join("; "),
            limits: limits.into_iter().filter(|(_, value)| !value.is_null()).collect(),
            aliases: field.aliases().map(str::to_owned).collect(),
            control: Control { title: field.title.clone(), target: field.kind.target(), ..Control::default() },
            ..Self::typed(app, &field.name, &field.kind)
        }
    }

    /// The error for leaving it out.
    pub(crate) fn missing(&self) -> Error {
        let accepted = if self.choices.is_empty() { self.kind.clone() } else { list(&self.choices) };
        Error::invalid(format!("This is required ({accepted}).")).at(&self.name)
    }

    /// `price: decimal`, with `?` after the name where it can be left out.
    pub(crate) fn brief(&self) -> String {
        self.show(Self::brief, MOST_CHOICES_SHOWN)
    }

    /// With its limits and description too.
    pub(crate) fn in_full(&self) -> String {
        let mut text = self.show(Self::in_full, usize::MAX);
        let limits = self.limits.iter().map(|(name, value)| format!("{name} {}", value.to_string().replace('"', "")));
        let details: Vec<String> =
            limits.chain(Some(self.description.clone()).filter(|text| !text.is_empty())).collect();
        if !details.is_empty() {
            _ = write!(text, " ({})", details.join("; "));
        }
        text
    }

    fn show(&self, each: fn(&Self) -> String, most_choices: usize) -> String {
        let mut kind = match (&self.fields[..], &self.choices[..]) {
            ([], []) => self.kind.clone(),
            ([], choices) => {
                choices.iter().take(most_choices).map(|choice| token(choice)).collect::<Vec<_>>().join("|")
            }
            (fields, _) => format!("{{{}}}", fields.iter().map(each).collect::<Vec<_>>().join(", ")),
        };
        if let Some(more @ 1..) = self.choices.len().checked_sub(most_choices) {
            _ = write!(kind, " or {more} more");
        }
        let kind = if self.list { format!("[{kind}]") } else { kind };
        match (self.read_only, self.required) {
            (true, _) => format!("{}: read-only {kind}", self.name),
            (_, true) => format!("{}: {kind}", self.name),
            _ => format!("{}?: {kind}", self.name),
        }
    }
}
