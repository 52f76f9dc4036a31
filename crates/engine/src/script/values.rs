//! Values as a script sees them. Null is `()`, every fraction is an exact decimal, and dates are ISO text.

use docent_model::app::ID;
use docent_model::query::{Select, Selection};
use docent_model::{Error, Field, Json, Object, Result, Row, Value};
use rhai::{Array, Dynamic, Map};
use rust_decimal::Decimal;

use crate::read::Desk;

pub const MOST_RECORDS: usize = 10_000;
const MOST_DEPTH: usize = 32;

/// A decimal that leaves as a JSON number rather than as text.
#[derive(Clone)]
pub struct Number(pub Decimal);

pub fn value(value: &Value) -> Dynamic {
    match value {
        Value::Null => Dynamic::UNIT,
        Value::Boolean(value) => (*value).into(),
        Value::Integer(number) => (*number).into(),
        Value::Json(json) => from_json(json),
        other => other.to_decimal().map_or_else(|| other.to_string().into(), Dynamic::from_decimal),
    }
}

pub fn from_json(json: &Json) -> Dynamic {
    match json {
        Json::Null => Dynamic::UNIT,
        Json::Bool(value) => (*value).into(),
        Json::Number(number) => match (number.as_i64(), Decimal::from_str_exact(number.as_str())) {
            (Some(whole), _) => whole.into(),
            (_, Ok(exact)) => Dynamic::from_decimal(exact),
            _ => number.to_string().into(),
        },
        Json::String(text) => text.into(),
        Json::Array(items) => items.iter().map(from_json).collect::<Array>().into(),
        Json::Object(map) => map.iter().map(|(key, item)| (key.into(), from_json(item))).collect::<Map>().into(),
    }
}

pub fn record(object: &Object, row: &Row) -> Map {
    object.fields.iter().zip(row).map(|(field, held)| (field.name.as_str().into(), value(held))).collect()
}

pub fn with_lines(desk: &Desk, object: &Object, row: &Row) -> Result<Dynamic> {
    let mut map = record(object, row);
    for lines in object.lines() {
        let child = &desk.app().objects[lines.object];
        let rows = desk.all(Select::records(Selection::by(child, lines.link, row[ID].text()), MOST_RECORDS))?;
        let records = rows.iter().map(|line| with_lines(desk, child, line)).collect::<Result<Array>>()?;
        map.insert(lines.name.as_str().into(), records.into());
    }
    Ok(map.into())
}

pub fn arguments(arguments: &[(&Field, Vec<Value>)]) -> Map {
    let argument = |parameter: &Field, values: &[Value]| match parameter.list {
        true => values.iter().map(value).collect::<Array>().into(),
        false => values.first().map_or(Dynamic::UNIT, value),
    };
    arguments.iter().map(|(parameter, values)| (parameter.name.as_str().into(), argument(parameter, values))).collect()
}

pub fn to_json(value: &Dynamic) -> Result<Json> {
    convert(value.flatten_clone(), 0)
}

fn convert(value: Dynamic, depth: usize) -> Result<Json> {
    if depth > MOST_DEPTH {
        return Err(Error::invalid(format!("A value nests over {MOST_DEPTH} deep.")));
    }
    let inner = |item: Dynamic| convert(item.flatten(), depth + 1);
    if value.is_unit() {
        Ok(Json::Null)
    } else if let Ok(flag) = value.as_bool() {
        Ok(flag.into())
    } else if let Ok(number) = value.as_int() {
        Ok(Value::Integer(number).to_json())
    } else if value.is_string() || value.is_char() || value.is_decimal() {
        Ok(value.to_string().into())
    } else if value.is::<Number>() {
        value.cast::<Number>().0.normalize().to_string().parse().map_err(Error::internal)
    } else if value.is_array() {
        value.cast::<Array>().into_iter().map(inner).collect()
    } else if value.is_map() {
        value.cast::<Map>().into_iter().map(|(key, item)| Ok((key.to_string(), inner(item)?))).collect()
    } else {
        Err(Error::invalid(format!("A {} is not data.", value.type_name())))
    }
}
