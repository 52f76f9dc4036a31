//! Values as a script sees them. Null is `()`, every fraction is an exact decimal, and dates are ISO text.

use docent_model::app::{Children, ID};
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

fn from_json(json: &Json) -> Dynamic {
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

/// A record carries its object's number, plus one, as its tag. That tells it from any other map in an output.
pub fn record(object: &Object, row: &Row, lines: Map) -> Dynamic {
    let fields = object.fields.iter().zip(row).map(|(field, held)| (field.name.as_str().into(), value(held)));
    let mut record = Dynamic::from_map(fields.chain(lines).collect());
    record.set_tag((object.id + 1).try_into().unwrap_or_default());
    record
}

pub fn with_lines(desk: &Desk, object: &Object, row: &Row) -> Result<Dynamic> {
    let read = |lines: &Children| {
        let child = &desk.app().objects[lines.object];
        let rows = desk.all(Select::records(Selection::by(child, lines.link, row[ID].text()), MOST_RECORDS))?;
        let records = rows.iter().map(|line| with_lines(desk, child, line)).collect::<Result<Array>>()?;
        Ok((lines.name.as_str().into(), records.into()))
    };
    Ok(record(object, row, object.lines().map(read).collect::<Result<_>>()?))
}

/// Cuts each record in a value down to what the desk's caller sees of it. One that they do not see is left out.
pub fn in_sight(desk: &Desk, value: Dynamic) -> Result<Option<Dynamic>> {
    let value = value.flatten();
    if value.is_array() {
        let items = value.cast::<Array>().into_iter().filter_map(|item| in_sight(desk, item).transpose());
        return items.collect::<Result<Array>>().map(|items| Some(items.into()));
    }
    let number = usize::try_from(value.tag() - 1).ok();
    let mut map = match value.try_cast_result::<Map>() {
        Ok(map) => map,
        Err(other) => return Ok(Some(other)),
    };
    if let Some(whole) = number.and_then(|number| desk.access.installed.app.objects.get(number)) {
        let (view, id) = (desk.access.rights.view(), map.get("id").map(Dynamic::to_string).unwrap_or_default());
        let Some(seen) = view.seen(whole) else { return Ok(None) };
        if view.grant(seen).readable().is_some() && desk.get(seen, &id)?.is_none() {
            return Ok(None);
        }
        let has = |object: &Object, name: &str| {
            object.fields.iter().any(|field| field.name == name) || object.lines().any(|lines| lines.name == name)
        };
        map.retain(|name, _| has(seen, name) || !has(whole, name));
    }
    let entries = map.into_iter().map(|(name, item)| Ok((name, in_sight(desk, item)?.unwrap_or_default())));
    entries.collect::<Result<Map>>().map(|map| Some(map.into()))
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
