//! A user's SQLite column holds whatever was put into it. Its type is the first of those that it could have which all
//! its values fit.

use std::sync::Arc;

use docent_model::names::Notes;
use docent_model::{Type, Value};
use jiff::Timestamp;
use jiff::fmt::temporal::Pieces;
use jiff::tz::TimeZone;
use rusqlite::functions::{Context, FunctionFlags};
use rusqlite::types::ValueRef;

use super::dialect::SqliteDialect;
use super::values;
use crate::attached::{Form, Spelling};
use crate::dialect::Dialect;

const TIMES: [Type; 2] = [Type::LocalTime, Type::DateTime];
/// A Unix time past this is in milliseconds.
const MOST_SECONDS: u64 = 100_000_000_000;

/// The stored value as that type. Blank text is null, as the `sqlite3` shell imports it.
fn convert(stored: ValueRef, kind: &Type) -> Option<Value> {
    let text = || stored.as_str().ok().map(str::trim);
    let value = match (stored, kind) {
        (ValueRef::Null | ValueRef::Text(b""), _) => Value::Null,
        (ValueRef::Integer(flag @ (0 | 1)), Type::Boolean) => Value::Boolean(flag == 1),
        (ValueRef::Integer(number), kind) if kind.is_number() => Value::Integer(number),
        (ValueRef::Integer(time), Type::DateTime) if time.unsigned_abs() < MOST_SECONDS => {
            Value::DateTime(Timestamp::from_second(time).ok()?)
        }
        (ValueRef::Integer(time), Type::DateTime) => Value::DateTime(Timestamp::from_millisecond(time).ok()?),
        (ValueRef::Real(number), Type::Float) => Value::Float(Some(number).filter(|number| number.is_finite())?),
        // A float is sure of 15 digits. What follows them is left over from binary arithmetic.
        (ValueRef::Real(number), Type::Decimal(_)) => {
            kind.read_loosely(&format!("{number:.14e}").into(), &TimeZone::UTC, &mut Notes::default()).ok()?
        }
        (ValueRef::Text(_), Type::Json) => Value::Json(Arc::new(serde_json::from_str(text()?).ok()?)),
        (ValueRef::Integer(number), Type::Json) => Value::Json(Arc::new(number.into())),
        (ValueRef::Text(_), kind) if kind.is_time() => {
            let pieces = Pieces::parse(text().filter(|text| text.as_bytes().get(4) == Some(&b'-'))?).ok()?;
            let time = pieces.date().to_datetime(pieces.time().unwrap_or_default());
            let time = time.with().nanosecond(0).build().ok()?;
            match (kind, pieces.to_numeric_offset()) {
                (Type::Date, None) if time.time() == Default::default() => Value::Date(time.date()),
                (Type::LocalTime, None) => Value::LocalTime(time),
                (Type::DateTime, offset) => {
                    Value::DateTime(offset.unwrap_or(jiff::tz::Offset::UTC).to_timestamp(time).ok()?)
                }
                _ => return None,
            }
        }
        _ => return None,
    };
    kind.fit(value).ok()
}

pub fn register(connection: &rusqlite::Connection) -> rusqlite::Result<()> {
    let from = |context: &mut Context| {
        let kind = context.get_or_create_aux(0, |text| -> Result<Type, Box<dyn std::error::Error + Send + Sync>> {
            Ok(serde_json::from_str(text.as_str()?)?)
        })?;
        let misfit = || rusqlite::Error::UserFunctionError(format!("a value is no {}", kind.name()).into());
        convert(context.get_raw(1), &kind)
            .map(|value| values::owned(&SqliteDialect.stored(&value, &kind)))
            .ok_or_else(misfit)
    };
    connection.create_scalar_function(
        "docent_from",
        2,
        FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC,
        from,
    )
}

pub fn written(value: &Value, spelling: Spelling) -> Value {
    match (value, spelling) {
        (Value::DateTime(instant), Spelling::Seconds) => Value::Integer(instant.as_second()),
        (Value::DateTime(instant), Spelling::Milliseconds) => Value::Integer(instant.as_millisecond()),
        (Value::DateTime(_) | Value::LocalTime(_), Spelling::Spaced) => {
            value.to_string().replace('T', " ").trim_end_matches('Z').into()
        }
        (Value::DateTime(instant), _) => Value::Text(instant.to_string()),
        // A column of no type would keep its digits as text.
        (Value::Decimal(number), _) => number
            .normalize()
            .to_string()
            .parse()
            .map_or_else(|_| value.to_float().map_or(Value::Null, Value::Float), Value::Integer),
        _ => value.clone(),
    }
}

/// What is known of one column so far.
pub struct Guess {
    candidates: Vec<Type>,
    is_text: bool,
    /// Its declared type is text or none, so it is something else only if it has values that say so.
    is_unsaid: bool,
    /// That of its first value.
    spelling: Option<Spelling>,
    has_blanks: bool,
    has_bytes: bool,
}

impl Guess {
    pub fn new(declared: &str) -> Self {
        let declared = declared.to_uppercase();
        let has = |words: &str| words.split(' ').any(|word| declared.contains(word));
        let scale = declared
            .split_once(',')
            .and_then(|(_, rest)| rest.trim_matches([' ', ')']).parse().ok())
            .filter(|scale| *scale <= 12);
        let numbers = [Type::Decimal(None), Type::Float];
        let candidates: Vec<Type> = match () {
            () if has("BOOL") => vec![Type::Boolean, Type::Integer],
            () if has("DATETIME TIMESTAMP") => TIMES.into(),
            () if has("DATE CHAR CLOB TEXT") => [Type::Date].into_iter().chain(TIMES).collect(),
            () if has("JSON") => vec![Type::Json],
            () if has("INT") => [Type::Integer].into_iter().chain(numbers).collect(),
            () if has("REAL FLOA DOUB") => vec![Type::Float],
            () if has("NUM DEC MONEY") => {
                scale.map(|scale| Type::Decimal(Some(scale))).into_iter().chain(numbers).collect()
            }
            () if declared.is_empty() || declared == "ANY" => {
                [Type::Integer, Type::Float, Type::Date].into_iter().chain(TIMES).collect()
            }
            () => Vec::new(),
        };
        let is_text = has("CHAR CLOB TEXT");
        let is_unsaid = is_text || declared.is_empty() || declared == "ANY";
        Self { candidates, is_text, is_unsaid, spelling: None, has_blanks: false, has_bytes: has("BLOB") }
    }

    pub fn see(&mut self, stored: ValueRef) {
        self.candidates.retain(|kind| convert(stored, kind).is_some());
        let spelling = match stored {
            ValueRef::Null => return,
            ValueRef::Text(b"") => return self.has_blanks = true,
            ValueRef::Text(text) if text.get(10) == Some(&b'T') => Spelling::Iso,
            ValueRef::Integer(time) if time.unsigned_abs() < MOST_SECONDS => Spelling::Seconds,
            ValueRef::Integer(_) => Spelling::Milliseconds,
            _ => Spelling::Spaced,
        };
        if self.spelling.is_none() {
            self.spelling = Some(spelling);
            self.has_bytes = false;
            // Times that all happen to be at midnight so far are still times, unless the column is declared a date.
            let has_time = matches!(stored, ValueRef::Text(text) if text.len() > 10);
            self.candidates.retain(|kind| !(self.is_unsaid && has_time && *kind == Type::Date));
        }
        self.has_bytes |= matches!(stored, ValueRef::Blob(_)) && !self.is_text;
    }

    pub fn settle(self) -> (Type, Form) {
        match self.candidates.into_iter().next().filter(|_| self.spelling.is_some() || !self.is_unsaid) {
            Some(kind @ (Type::Integer | Type::Float | Type::Boolean)) if !self.has_blanks => (kind, Form::Plain),
            Some(kind) => (kind, Form::Loose(self.spelling.unwrap_or_default())),
            None if self.has_bytes => (Type::Text, Form::Bytes),
            None => (Type::Text, if self.is_text { Form::Plain } else { Form::Cast }),
        }
    }
}
