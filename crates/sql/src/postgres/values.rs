//! Values on the wire. They are sent as text, which PostgreSQL reads as whatever type is due, and come back in binary.

use std::fmt::Write;
use std::sync::Arc;

use bytes::BytesMut;
use docent_model::{Row, Type, Value};
use futures_util::TryStreamExt;
use rust_decimal::Decimal;
use tokio_postgres::types::{self, Format, FromSql, IsNull, ToSql, to_sql_checked};
use tokio_postgres::{Client, Statement};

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
        // An attached database may hold what Docent's types cannot. Such a value is shown as text.
        let endless = || Value::from(if raw[0] < 0x80 { "infinity" } else { "-infinity" });
        Ok(Self(match *kind {
            types::Type::BOOL => Value::Boolean(FromSql::from_sql(kind, raw)?),
            types::Type::INT8 => Value::Integer(FromSql::from_sql(kind, raw)?),
            types::Type::INT4 => Value::Integer(i32::from_sql(kind, raw)?.into()),
            types::Type::INT2 => Value::Integer(i16::from_sql(kind, raw)?.into()),
            types::Type::NUMERIC => numeric(raw).ok_or("a number is malformed")?,
            types::Type::FLOAT8 => match f64::from_sql(kind, raw)? {
                number if number.is_finite() => Value::Float(number),
                other => Value::Text(other.to_string()),
            },
            types::Type::DATE => FromSql::from_sql(kind, raw).map_or_else(|_| endless(), Value::Date),
            types::Type::TIMESTAMPTZ => FromSql::from_sql(kind, raw).map_or_else(|_| endless(), Value::DateTime),
            types::Type::TIMESTAMP => FromSql::from_sql(kind, raw).map_or_else(|_| endless(), Value::LocalTime),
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

/// The wire has a count, a weight, a sign and a scale, and then digits in base 10,000. The driver would round a long one.
fn numeric(raw: &[u8]) -> Option<Value> {
    let words: Vec<u16> = raw.as_chunks().0.iter().copied().map(u16::from_be_bytes).collect();
    let ([_, weight, sign, scale], digits) = words.split_first_chunk()?;
    let weight = i32::from(weight.cast_signed());
    let mut text = match sign {
        0 => "0".to_owned(),
        0x4000 => "-0".to_owned(),
        other => {
            return Some(
                if *other == 0xd000 {
                    "inf"
                } else if *other == 0xf000 {
                    "-inf"
                } else {
                    "NaN"
                }
                .into(),
            );
        }
    };
    let digit = |power: i32| usize::try_from(weight - power).ok().and_then(|index| digits.get(index)).unwrap_or(&0);
    (0..=weight).rev().for_each(|power| _ = write!(text, "{:04}", digit(power)));
    let whole = text.len();
    text.push('.');
    (1..=i32::from(scale.div_ceil(4))).for_each(|place| _ = write!(text, "{:04}", digit(-place)));
    text.truncate(text.trim_end_matches('0').trim_end_matches('.').len().max(whole));
    let first = text.find(|c: char| c != '0' && c != '-').map_or(whole - 1, |at| at.min(whole - 1));
    text.replace_range(usize::from(*sign != 0)..first, "");
    Some(Decimal::from_str_exact(&text).map_or(Value::Text(text), Value::Decimal))
}

pub async fn fetch(
    client: &Client,
    statement: &Statement,
    parameters: &[Value],
    kinds: &[Type],
) -> Result<Vec<Row>, tokio_postgres::Error> {
    let rows = client.query_raw(statement, bound(parameters)).await?;
    rows.and_then(|row| std::future::ready(read(&row, kinds))).try_collect().await
}

fn read(row: &tokio_postgres::Row, kinds: &[Type]) -> Result<Row, tokio_postgres::Error> {
    let value = |(index, kind): (usize, &Type)| {
        Ok(match row.try_get::<_, Cell>(index)?.0 {
            number @ Value::Decimal(_) => kind.fit(number.clone()).unwrap_or(number),
            other => other,
        })
    };
    kinds.iter().enumerate().map(value).collect()
}
