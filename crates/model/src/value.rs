//! The types that a field can have and the values that it can hold.

use std::cmp::Ordering;
use std::fmt::{self, Write};
use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;
use serde::{Deserialize, Serialize, Serializer};

use crate::{Json, ObjectId, text};

/// One value for each field of an object, or for each column of a query.
pub type Row = Vec<Value>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Type {
    /// A record's own id.
    Id,
    Text,
    Email,
    Url,
    Choice(Arc<[String]>),
    /// The id of a record of that object.
    Relation(ObjectId),
    /// The ids of any number of records of that object, held as a JSON list.
    Relations(ObjectId),
    /// A stored file's `id`, `name`, `type` and `size`, held as JSON.
    File,
    Integer,
    /// With that many decimal places; a computed number has no fixed scale.
    Decimal(Option<u32>),
    Float,
    Boolean,
    Date,
    DateTime,
    /// A date and a time on a wall clock, in no zone.
    LocalTime,
    Json,
    /// The type of the literal `null`.
    Null,
}

impl Type {
    pub fn name(&self) -> &'static str {
        match self {
            Type::Id | Type::Text => "text",
            Type::Email => "email",
            Type::Url => "url",
            Type::Choice(_) => "choice",
            Type::Relation(_) => "relation",
            Type::Relations(_) => "list of records",
            Type::File => "file",
            Type::Integer => "integer",
            Type::Decimal(_) => "decimal",
            Type::Float => "float",
            Type::Boolean => "boolean",
            Type::Date => "date",
            Type::DateTime => "datetime",
            Type::LocalTime => "localtime",
            Type::Json => "json",
            Type::Null => "null",
        }
    }

    pub fn is_text(&self) -> bool {
        self.is_free_text() || matches!(self, Type::Id | Type::Choice(_) | Type::Relation(_))
    }

    /// Text that a person wrote, and that must therefore be quoted for a model.
    pub fn is_free_text(&self) -> bool {
        matches!(self, Type::Text | Type::Email | Type::Url)
    }

    /// Whether its values are [`Value::Json`], which has no order.
    pub fn is_json(&self) -> bool {
        matches!(self, Type::Json | Type::File | Type::Relations(_))
    }

    /// The object that it refers to.
    pub fn target(&self) -> Option<ObjectId> {
        if let Type::Relation(object) | Type::Relations(object) = self { Some(*object) } else { None }
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Type::Integer | Type::Decimal(_) | Type::Float)
    }

    pub fn is_time(&self) -> bool {
        matches!(self, Type::Date | Type::DateTime | Type::LocalTime)
    }

    /// Whether values of the two types can be compared.
    pub fn is_like(&self, other: &Type) -> bool {
        self == other
            || [self, other].contains(&&Type::Null)
            || self.is_text() && other.is_text()
            || self.is_number() && other.is_number()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Null,
    Boolean(bool),
    Integer(i64),
    Decimal(Decimal),
    Float(f64),
    Text(String),
    Date(Date),
    DateTime(Timestamp),
    LocalTime(DateTime),
    Json(Arc<Json>),
}

impl Value {
    pub fn is_null(&self) -> bool {
        matches!(self, Value::Null)
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Value::Boolean(true))
    }

    /// The text of a text value, and nothing for any other.
    pub fn text(&self) -> &str {
        if let Value::Text(text) = self { text } else { "" }
    }

    /// The ids that a relation's value holds.
    pub fn ids(&self) -> Vec<&str> {
        match self {
            Value::Text(id) => vec![id],
            Value::Json(list) => list.as_array().into_iter().flatten().filter_map(Json::as_str).collect(),
            _ => Vec::new(),
        }
    }

    pub fn of_ids<'a>(ids: impl IntoIterator<Item = &'a str>) -> Self {
        Value::Json(Arc::new(ids.into_iter().collect()))
    }

    pub fn kind(&self) -> Type {
        match self {
            Value::Null => Type::Null,
            Value::Boolean(_) => Type::Boolean,
            Value::Integer(_) => Type::Integer,
            Value::Decimal(_) => Type::Decimal(None),
            Value::Float(_) => Type::Float,
            Value::Text(_) => Type::Text,
            Value::Date(_) => Type::Date,
            Value::DateTime(_) => Type::DateTime,
            Value::LocalTime(_) => Type::LocalTime,
            Value::Json(_) => Type::Json,
        }
    }

    pub fn to_decimal(&self) -> Option<Decimal> {
        match self {
            Value::Integer(number) => Some((*number).into()),
            Value::Decimal(number) => Some(*number),
            Value::Float(number) => number.to_string().parse().ok(),
            _ => None,
        }
    }

    pub fn to_float(&self) -> Option<f64> {
        match self {
            Value::Integer(number) => number.to_f64(),
            // Through its digits, so that 0.1 is the float that "0.1" parses to.
            Value::Decimal(number) => number.to_string().parse().ok(),
            Value::Float(number) => Some(*number),
            _ => None,
        }
    }

    pub fn to_json(&self) -> Json {
        serde_json::to_value(self).unwrap_or_default()
    }

    /// The order of two values of like types; `None` where either is null.
    pub fn compare(&self, other: &Value) -> Option<Ordering> {
        match (self, other) {
            (Value::Boolean(a), Value::Boolean(b)) => Some(a.cmp(b)),
            (Value::Text(a), Value::Text(b)) => Some(a.cmp(b)),
            (Value::Date(a), Value::Date(b)) => Some(a.cmp(b)),
            (Value::DateTime(a), Value::DateTime(b)) => Some(a.cmp(b)),
            (Value::LocalTime(a), Value::LocalTime(b)) => Some(a.cmp(b)),
            (Value::Float(_), _) | (_, Value::Float(_)) => self.to_float()?.partial_cmp(&other.to_float()?),
            _ => Some(self.to_decimal()?.cmp(&other.to_decimal()?)),
        }
    }

    /// The value as a model reads it: free text quoted and cut at `most` characters.
    pub fn write(&self, out: &mut String, kind: &Type, most: usize) {
        match self {
            Value::Text(text) if kind.is_free_text() => text::write_quoted(out, text, most),
            Value::Text(text) => out.push_str(&text::token(text)),
            Value::Json(file) if *kind == Type::File && text::json_line(file).len() > most => {
                text::write_quoted(out, file["name"].as_str().unwrap_or_default(), most);
            }
            Value::Json(json) => match text::json_line(json) {
                line if line.len() <= most => out.push_str(&line),
                line => text::write_quoted(out, &line, most),
            },
            other => _ = write!(out, "{other}"),
        }
    }

    pub fn show(&self, kind: &Type, most: usize) -> String {
        let mut text = String::new();
        self.write(&mut text, kind, most);
        text
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Value::Text(text.to_owned())
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Null => f.write_str("null"),
            Value::Boolean(value) => value.fmt(f),
            Value::Integer(value) => value.fmt(f),
            Value::Decimal(value) => value.fmt(f),
            Value::Float(value) => write!(f, "{value:?}"),
            Value::Text(value) => value.fmt(f),
            Value::Date(value) => value.fmt(f),
            Value::DateTime(value) => value.fmt(f),
            Value::LocalTime(value) => value.fmt(f),
            Value::Json(value) => value.fmt(f),
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        /// Past this, a JavaScript client would lose digits.
        const SAFE: u64 = 1 << 53;
        match self {
            Value::Null => out.serialize_unit(),
            Value::Boolean(value) => out.serialize_bool(*value),
            Value::Integer(value) if value.unsigned_abs() <= SAFE => out.serialize_i64(*value),
            Value::Float(value) => out.serialize_f64(*value),
            Value::Text(value) => out.serialize_str(value),
            Value::Json(value) => value.serialize(out),
            _ => out.collect_str(self),
        }
    }
}
