//! Values on the wire. They are sent as text, which PostgreSQL reads as whatever type is due, and come back in binary.

use std::fmt::Write;
use std::sync::Arc;

use bytes::BytesMut;
use docent_model::{Row, Type, Value};
use rust_decimal::Decimal;
use tokio_postgres::types::{self, Format, FromSql, IsNull, ToSql, to_sql_checked};

type Fault = Box<dyn std::error::Error + Send + Sync>;

#[derive(Debug)]
pub struct Bound<'a>(&'a Value);

pub fn bound(parameters: &[Value]) -> Vec<Bound<'_>> {
    parameters.iter().map(Bound).collect()
}

impl ToSql for Bound<'_> {
    fn to_sql(&self, _: &types::Type, out: &mut BytesMut) -> Result<IsNull, Fault> {
        match self.0 {
            Value::Null => return Ok(IsNull::Yes),
            // PostgreSQL refuses NUL. No stored text has one, so text that is looked for with one must just not match.
            Value::Text(text) if text.contains('\0') => out.write_str(&text.replace('\0', "\u{ffff}"))?,
            value => write!(out, "{value}")?,
        }
        Ok(IsNull::No)
    }

    fn accepts(_: &types::Type) -> bool {
        true
    }

    fn encode_format(&self, _: &types::Type) -> Format {
        Format::Text
    }

    to_sql_checked!();
}

/// A column's value, by the type that PostgreSQL says it has.
struct Cell(Value);

impl FromSql<'_> for Cell {
    fn from_sql(kind: &types::Type, raw: &[u8]) -> Result<Self, Fault> {
        Ok(Self(match *kind {
            types::Type::BOOL => Value::Boolean(FromSql::from_sql(kind, raw)?),
            types::Type::INT8 => Value::Integer(FromSql::from_sql(kind, raw)?),
            types::Type::NUMERIC => Value::Decimal(Decimal::from_sql(kind, raw)?),
            types::Type::FLOAT8 => Value::Float(FromSql::from_sql(kind, raw)?),
            types::Type::DATE => Value::Date(FromSql::from_sql(kind, raw)?),
            types::Type::TIMESTAMPTZ => Value::DateTime(FromSql::from_sql(kind, raw)?),
            types::Type::JSON => Value::Json(Arc::new(serde_json::from_slice(raw)?)),
            _ => std::str::from_utf8(raw)?.into(),
        }))
    }

    fn from_sql_null(_: &types::Type) -> Result<Self, Fault> {
        Ok(Self(Value::Null))
    }

    fn accepts(_: &types::Type) -> bool {
        true
    }
}

pub fn read(row: &tokio_postgres::Row, kinds: &[Type]) -> Result<Row, tokio_postgres::Error> {
    let value = |(index, kind): (usize, &Type)| {
        Ok(match row.try_get::<_, Cell>(index)?.0 {
            Value::Decimal(number) if *kind == Type::Decimal(None) => Value::Decimal(number.normalize()),
            // A zero comes without its scale.
            number @ Value::Decimal(_) => kind.fit(number.clone()).unwrap_or(number),
            other => other,
        })
    };
    kinds.iter().enumerate().map(value).collect()
}
