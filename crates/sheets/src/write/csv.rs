//! CSV as RFC 4180 has it.

use std::io::{Result, Write};

use docent_model::{Type, Value};
use jiff::tz::TimeZone;

use crate::cell::needs_guard;

pub fn header(out: &mut impl Write, columns: &[(String, Type)]) -> Result<()> {
    // Without a byte order mark, Excel does not read UTF-8.
    out.write_all("\u{feff}".as_bytes())?;
    let names: Vec<Value> = columns.iter().map(|(name, _)| name.as_str().into()).collect();
    row(out, &names, &TimeZone::UTC)
}

pub fn row(out: &mut impl Write, values: &[Value], zone: &TimeZone) -> Result<()> {
    for (at, value) in values.iter().enumerate() {
        if at > 0 {
            out.write_all(b",")?;
        }
        match value {
            Value::Null => {}
            Value::Text(value) => text(out, value)?,
            Value::Json(value) => text(out, &value.to_string())?,
            Value::DateTime(instant) => match super::local(*instant, zone) {
                Some(local) => write!(out, "{} {}", local.date(), local.time())?,
                None => write!(out, "{instant}")?,
            },
            other => write!(out, "{other}")?,
        }
    }
    out.write_all(b"\r\n")
}

fn text(out: &mut impl Write, text: &str) -> Result<()> {
    let guard = if needs_guard(text) { "'" } else { "" };
    // Any separator is quoted, since Excel splits at the one of its own locale.
    if text.contains([',', ';', '\t', '|', '"', '\r', '\n']) {
        write!(out, "\"{guard}{}\"", text.replace('"', "\"\""))
    } else {
        write!(out, "{guard}{text}")
    }
}
