//! Docent's own tables. Parameters appear in the order of their numbers, which every dialect accepts.

mod agenda;
mod reading;
mod vectors;
mod writing;

use std::sync::Arc;

use docent_model::Value;

use crate::database::Connection;

/// The app of a membership that holds in every app.
const EVERY_APP: &str = "*";

pub const NEXT_NUMBER: &str = "INSERT INTO docent_counters VALUES ($1,1) ON CONFLICT (name) DO UPDATE SET last=docent_counters.last+1 RETURNING last";

pub struct SqlLedger(pub Arc<dyn Connection>);

pub fn integer(value: &Value) -> i64 {
    if let Value::Integer(number) = value { *number } else { 0 }
}
