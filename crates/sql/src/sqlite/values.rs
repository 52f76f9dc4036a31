//! Values in SQLite's four storage classes, and the function through which SQL computes on them exactly.
//!
//! A decimal with a scale is stored as a scaled integer, a computed one as text, and an instant in microseconds.

use std::sync::Arc;

use docent_model::expr::Function;
use docent_model::{Type, Value};
use jiff::Timestamp;
use jiff::tz::{TimeZone, TimeZoneDatabase};
use rusqlite::functions::{Aggregate, Context, FunctionFlags};
use rusqlite::types::{Assign, ToSql, ValueRef};
use rust_decimal::Decimal;

type Fault = Box<dyn std::error::Error + Send + Sync>;

pub struct Bound<'a>(pub &'a Value);

impl ToSql for Bound<'_> {
    fn to_sql(&self, target: Assign) -> rusqlite::Result<()> {
        match self.0 {
            Value::Text(text) => text.to_sql(target),
            other => owned(other).to_sql(target),
        }
    }
}

pub fn owned(value: &Value) -> rusqlite::types::Value {
    match value {
        Value::Null => rusqlite::types::Value::Null,
        Value::Boolean(value) => (*value).into(),
        Value::Integer(value) => (*value).into(),
        Value::Float(value) => (*value).into(),
        Value::DateTime(instant) => instant.as_microsecond().into(),
        // Normalised, so that equal numbers are equal text.
        Value::Decimal(number) => number.normalize().to_string().into(),
        Value::Text(_) | Value::Date(_) | Value::LocalTime(_) | Value::Json(_) => value.to_string().into(),
    }
}

pub fn read(stored: ValueRef, kind: &Type) -> rusqlite::Result<Value> {
    let convert = || -> Result<Value, Fault> {
        Ok(match (stored, kind) {
            (ValueRef::Null, _) => Value::Null,
            // SQLite's sum of a tally turns to a float where it does not fit.
            (ValueRef::Real(sum), Type::Integer | Type::Decimal(Some(_))) if sum.abs() > 9e18 => Err("out of range")?,
            (_, Type::Integer) => Value::Integer(stored.as_i64()?),
            (_, Type::Boolean) => Value::Boolean(stored.as_i64()? != 0),
            (_, Type::Decimal(Some(scale))) => Value::Decimal(Decimal::new(stored.as_i64()?, *scale)),
            (_, Type::Decimal(None)) => Value::Decimal(stored.as_str()?.parse()?),
            (ValueRef::Integer(number), Type::Float) => Value::Float(number as f64),
            (_, Type::Float) => Value::Float(stored.as_f64()?),
            (_, Type::Date) => Value::Date(stored.as_str()?.parse()?),
            (_, Type::DateTime) => Value::DateTime(Timestamp::from_microsecond(stored.as_i64()?)?),
            (_, Type::LocalTime) => Value::LocalTime(stored.as_str()?.parse()?),
            (_, kind) if kind.is_json() => Value::Json(Arc::new(serde_json::from_str(stored.as_str()?)?)),
            _ => Value::Text(String::from_utf8_lossy(stored.as_bytes()?).into_owned()),
        })
    };
    convert().map_err(rusqlite::Error::UserFunctionError)
}

/// The first argument of `docent_apply`: the function, its arguments' types, its result's, and the time zone.
pub type Signature = (Function, Vec<Type>, Type, String);

pub fn register_functions(connection: &rusqlite::Connection) -> rusqlite::Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;
    connection.create_scalar_function("docent_apply", -1, flags, apply)?;
    connection.create_scalar_function("docent_plus", 2, flags, |context| {
        let mut sum = Decimal::ZERO;
        (0..2).try_for_each(|index| add(&mut sum, context.get_raw(index))).map(|()| sum.normalize().to_string())
    })?;
    connection.create_aggregate_function("docent_sum", 1, flags, DecimalSum)?;
    connection.create_collation("docent_number", |a, b| a.parse::<Decimal>().ok().cmp(&b.parse().ok()))
}

fn add(sum: &mut Decimal, summand: ValueRef) -> rusqlite::Result<()> {
    let summand = read(summand, &Type::Decimal(None))?.to_decimal().unwrap_or_default();
    *sum = sum.checked_add(summand).ok_or_else(|| rusqlite::Error::UserFunctionError("out of range".into()))?;
    Ok(())
}

struct DecimalSum;

impl Aggregate<Decimal, String> for DecimalSum {
    fn init(&self, _: &mut Context) -> rusqlite::Result<Decimal> {
        Ok(Decimal::ZERO)
    }

    fn step(&self, context: &mut Context, sum: &mut Decimal) -> rusqlite::Result<()> {
        add(sum, context.get_raw(0))
    }

    fn finalize(&self, _: &mut Context, sum: Option<Decimal>) -> rusqlite::Result<String> {
        Ok(sum.unwrap_or_default().normalize().to_string())
    }
}

fn apply(context: &mut Context) -> rusqlite::Result<rusqlite::types::Value> {
    let prepared = context.get_or_create_aux(0, |text| -> Result<(Signature, TimeZone), Fault> {
        let signature: Signature = serde_json::from_str(text.as_str()?)?;
        let zone = TimeZoneDatabase::bundled().get(&signature.3)?;
        Ok((signature, zone))
    })?;
    let ((function, kinds, result, _), zone) = &*prepared;
    let arguments = kinds.iter().zip(1..).map(|(kind, index)| read(context.get_raw(index), kind));
    match function.apply(&arguments.collect::<rusqlite::Result<Vec<_>>>()?, zone) {
        Ok(value) => Ok(owned(&result.widen(value))),
        Err(error) => Err(rusqlite::Error::UserFunctionError(error.message.clone().into())),
    }
}
