//! Docent's own tables. Parameters appear in the order of their numbers, which every dialect accepts.

mod agenda;
mod reading;
mod vectors;
mod writing;

use std::sync::Arc;

use docent_model::{Result, Value};

use crate::database::{Connection, Insert, OnRepeat};

/// The app of a membership that holds in every app.
const EVERY_APP: &str = "*";

pub struct SqlLedger(pub Arc<dyn Connection>);

impl SqlLedger {
    pub fn next_number(&self, counter: String) -> Result<i64> {
        let (sql, name) = ("SELECT last FROM docent_counters WHERE name=$1", Value::Text(counter));
        let number = self.0.advance(name.text(), sql, std::slice::from_ref(&name), |last| last + 1)?;
        let on_repeat = Some(OnRepeat::Replace(" ON CONFLICT (name) DO UPDATE SET last=excluded.last"));
        let row = vec![name, Value::Integer(number)];
        self.0.insert_later(Insert { on_repeat, ..Insert::to("docent_counters") }, vec![row]).map(|()| number)
    }
}

pub fn integer(value: &Value) -> i64 {
    if let Value::Integer(number) = value { *number } else { 0 }
}
