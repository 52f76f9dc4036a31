//! Turning what a caller sent into a typed value. What does not fit is refused, never rounded.

use std::borrow::Cow;
use std::sync::Arc;

use jiff::fmt::temporal::Pieces;
use jiff::tz::{TimeZone, TimeZoneDatabase};
use jiff::{Timestamp, civil};
use rust_decimal::Decimal;
use rust_decimal::prelude::ToPrimitive;

use crate::names::{self, Notes};
use crate::text::{quote, quote_up_to};
use crate::{Error, Json, Result, Type, Value};

const MOST_TEXT_BYTES: usize = 1 << 20;
const MOST_ID_BYTES: usize = 200;
const MOST_JSON_DEPTH: usize = 32;

impl Type {
    /// Reads a value that is to be stored as this type.
    pub fn read(&self, json: &Json, zone: &TimeZone, notes: &mut Notes) -> Result<Value> {
        self.fit(self.read_loosely(json, zone, notes)?)
    }

    /// Reads a value to compare with this type: a number may have any scale and text any form.
    pub fn read_loosely(&self, json: &Json, zone: &TimeZone, notes: &mut Notes) -> Result<Value> {
        let blank = json.as_str().is_some_and(|text| text.trim().is_empty());
        if json.is_null() || blank && !matches!(self, Type::Text | Type::Json) {
            return Ok(Value::Null);
        }
        Ok(match self {
            Type::Json | Type::File | Type::Relations(_) => Value::Json(Arc::new(json.clone())),
            Type::Text | Type::Null => Value::Text(read_text(json)?.into_owned()),
            Type::Id | Type::Email | Type::Url | Type::Relation(_) => read_text(json)?.trim().into(),
            Type::Choice(choices) => names::pick("choice", &read_text(json)?, choices.iter(), notes)?.as_str().into(),
            Type::Integer | Type::Decimal(_) => {
                let wanted = match self {
                    Type::Integer => "a whole number, like 12",
                    _ => "a plain number of at most 28 digits, like 1234.5",
                };
                let number = read_decimal(json).ok_or_else(|| expected(wanted, json))?;
                number.to_i64().filter(|_| number.scale() == 0).map_or(Value::Decimal(number), Value::Integer)
            }
            Type::Float => {
                let number = read_text(json).ok().and_then(|text| text.trim().parse::<f64>().ok());
                Value::Float(number.filter(|n| n.is_finite()).ok_or_else(|| expected("a number like 1.5", json))?)
            }
            Type::Boolean => Value::Boolean(read_boolean(json)?),
            Type::Date => Value::Date(read_date(json)?),
            Type::DateTime => Value::DateTime(read_instant(json, zone)?),
            Type::LocalTime => Value::LocalTime(read_local_time(json, zone)?),
        })
    }

    /// Gives a value this type's exact form, or says why it has none.
    pub fn fit(&self, value: Value) -> Result<Value> {
        let refuse = |why: &str| Err(Error::invalid(format!("{} {why}.", value.show(&value.kind(), 80))));
        match (self, &value) {
            (_, Value::Null) | (Type::Boolean, Value::Boolean(_)) => Ok(value),
            (Type::Date, Value::Date(date)) if date.year() > 0 => Ok(value),
            (Type::DateTime, Value::DateTime(instant)) if instant.subsec_nanosecond() % 1000 == 0 => Ok(value),
            (Type::LocalTime, Value::LocalTime(time)) if time.subsec_nanosecond() % 1000 == 0 => Ok(value),
            (Type::DateTime, Value::DateTime(_)) | (Type::LocalTime, Value::LocalTime(_)) => {
                refuse("is finer than a microsecond")
            }
            (Type::Json, Value::Json(json)) if is_deeper(json, MOST_JSON_DEPTH) => refuse("nests over 32 deep"),
            (Type::Json | Type::File | Type::Relations(_), Value::Json(_)) => Ok(value),
            (Type::Float, _) => value.to_float().map_or_else(|| refuse("is not a number"), |n| Ok(Value::Float(n))),
            (Type::Integer | Type::Decimal(_), _) => match (self, value.to_decimal()) {
                (_, None) => refuse("is not a number in range"),
                (Type::Integer, Some(number)) if !number.is_integer() => refuse("is not a whole number"),
                (Type::Integer, Some(number)) => {
                    number.to_i64().map_or_else(|| refuse("does not fit in 64 bits"), |n| Ok(Value::Integer(n)))
                }
                (Type::Decimal(Some(scale)), Some(number)) if number.normalize().scale() > *scale => {
                    refuse(&format!("has more than {scale} decimal places. Round it first"))
                }
                (Type::Decimal(Some(scale)), Some(mut number)) => {
                    number.rescale(*scale);
                    match i64::try_from(number.mantissa()) {
                        Ok(units) if number.scale() == *scale => Ok(Value::Decimal(Decimal::new(units, *scale))),
                        _ => refuse(&format!("is too large: the limit is ±{}", Decimal::new(i64::MAX, *scale))),
                    }
                }
                (_, Some(number)) => Ok(Value::Decimal(number.normalize())),
            },
            (_, Value::Text(text)) if self.is_text() => match self.fault_in(text) {
                Some(why) => refuse(why),
                None => Ok(value),
            },
            _ => refuse(&format!("is not a valid {}", self.name())),
        }
    }

    fn fault_in(&self, text: &str) -> Option<&'static str> {
        match self {
            _ if text.len() > MOST_TEXT_BYTES => Some("is longer than 1 MiB"),
            _ if text.contains('\0') => Some("holds a NUL character"),
            Type::Id if text.len() > MOST_ID_BYTES || text.contains(char::is_control) => {
                Some("cannot be an id, which is one line of at most 200 bytes")
            }
            Type::Email if !is_email(text) => Some("is not an email address like name@example.com"),
            Type::Url if !is_web_address(text) => Some("is not a URL like https://example.com/page"),
            Type::Choice(choices) if !choices.iter().any(|choice| choice == text) => Some("is not one of the choices"),
            _ => None,
        }
    }
}

fn is_email(text: &str) -> bool {
    let options = email_address::Options::default().without_display_text().with_required_tld();
    email_address::EmailAddress::parse_with_options(text, options).is_ok()
}

fn is_web_address(text: &str) -> bool {
    text.split_once("://").is_some_and(|(scheme, rest)| {
        matches!(scheme.to_ascii_lowercase().as_str(), "http" | "https")
            && rest.starts_with(|c: char| c.is_alphanumeric() || c == '[')
            && !rest.contains(char::is_whitespace)
    })
}

pub fn is_deeper(json: &Json, levels: usize) -> bool {
    match json {
        Json::Array(items) => levels == 0 || items.iter().any(|item| is_deeper(item, levels - 1)),
        Json::Object(map) => levels == 0 || map.values().any(|item| is_deeper(item, levels - 1)),
        _ => false,
    }
}

pub fn expected(what: &str, got: &Json) -> Error {
    let got = match got {
        Json::String(text) => quote(text),
        Json::Array(_) => "a list".to_owned(),
        Json::Object(_) => "an object".to_owned(),
        other => quote_up_to(&other.to_string(), 60).replace('"', ""),
    };
    Error::invalid(format!("Expected {what}, but got {got}."))
}

/// An object or list that was sent as its JSON text, parsed; anything else as it is.
pub fn unstring(json: &Json) -> Result<Cow<'_, Json>> {
    match json.as_str() {
        Some(text) if text.trim_start().starts_with(['{', '[']) => serde_json::from_str(text)
            .map(Cow::Owned)
            .map_err(|error| Error::invalid(format!("This text is not valid JSON: {error}."))),
        _ => Ok(Cow::Borrowed(json)),
    }
}

/// Text, or a number's own digits.
pub fn read_text(json: &Json) -> Result<Cow<'_, str>> {
    match json {
        Json::String(text) => Ok(text.into()),
        Json::Number(number) => Ok(number.as_str().into()),
        other => Err(expected("text", other)),
    }
}

pub fn read_boolean(json: &Json) -> Result<bool> {
    let word = read_text(json).map(|text| text.trim().to_lowercase());
    match (json.as_bool(), word.as_deref()) {
        (Some(value), _) => Ok(value),
        (_, Ok("true" | "yes" | "y" | "1")) => Ok(true),
        (_, Ok("false" | "no" | "n" | "0")) => Ok(false),
        _ => Err(expected("true or false", json)),
    }
}

fn read_decimal(json: &Json) -> Option<Decimal> {
    let text = read_text(json).ok()?;
    let (digits, exponent) = text.trim().split_once(['e', 'E']).unwrap_or((text.trim(), "0"));
    // `from_scientific` would round a long mantissa, so the exponent is applied here.
    let number = Decimal::from_str_exact(digits).ok().filter(|_| !digits.contains('_'))?;
    let scale = i64::from(number.scale()) - i64::from(exponent.parse::<i8>().ok()?);
    let (units, scale) = match u32::try_from(-scale) {
        Ok(zeros) => (number.mantissa().checked_mul(10_i128.checked_pow(zeros)?)?, 0),
        Err(_) => (number.mantissa(), u32::try_from(scale).ok()?),
    };
    Decimal::try_from_i128_with_scale(units, scale).ok()
}

fn pieces(json: &Json) -> Option<Pieces<'_>> {
    Pieces::parse(json.as_str()?.trim()).ok().filter(|pieces| pieces.date().year() > 0)
}

fn read_date(json: &Json) -> Result<civil::Date> {
    let at_midnight = |pieces: &Pieces| pieces.time().is_none_or(|time| time == civil::Time::midnight());
    pieces(json).filter(at_midnight).map(|pieces| pieces.date()).ok_or_else(|| expected("a date like 2026-03-31", json))
}

/// One that names its offset is taken to the wall clock of `zone`.
fn read_local_time(json: &Json, zone: &TimeZone) -> Result<civil::DateTime> {
    match pieces(json).ok_or_else(|| expected("a date and time like 2026-03-31T14:30:00", json))? {
        pieces if pieces.offset().is_some() => read_instant(json, zone).map(|instant| zone.to_datetime(instant)),
        pieces => Ok(pieces.date().to_datetime(pieces.time().unwrap_or_default())),
    }
}

fn read_instant(json: &Json, zone: &TimeZone) -> Result<Timestamp> {
    let wrong = || expected("a date and time like 2026-03-31T14:30:00Z", json);
    let text = json.as_str().ok_or_else(wrong)?.trim();
    let pieces = pieces(json).ok_or_else(wrong)?;
    if pieces.offset().is_some() {
        return text.parse().map_err(|_| wrong());
    }
    let named = pieces.to_time_zone_with(&TimeZoneDatabase::bundled()).map_err(|_| wrong())?;
    let zone = named.as_ref().unwrap_or(zone);
    let Some(time) = pieces.time() else {
        return zone.to_timestamp(pieces.date().into()).map_err(|_| wrong());
    };
    zone.to_ambiguous_timestamp(pieces.date().to_datetime(time)).unambiguous().map_err(|_| {
        Error::invalid(format!("{} is skipped or repeated by a clock change. Add its UTC offset.", quote(text)))
    })
}

/// A time like `90s`, `12h` or `30d`, above zero and of at most a century.
pub fn read_duration(text: &str) -> Option<std::time::Duration> {
    let whole_days = jiff::SpanRelativeTo::days_are_24_hours();
    let time = text.trim().parse::<jiff::Span>().and_then(|span| span.to_duration(whole_days)).ok();
    time.filter(|time| time.is_positive() && time.as_hours() <= 100 * 365 * 24).map(|time| time.unsigned_abs())
}
