//! Storing many new records at once, past the rules that a single write goes through.

use std::fmt::Write;

use docent_model::app::ID;
use docent_model::text::hex;
use docent_model::{FieldId, Object, Result, Row, Value};
use docent_source::Native;
use sha2::{Digest, Sha256};

const PAGE: usize = 10_000;
const MOST_PAGE_BYTES: usize = 8 << 20;

pub struct Filler<'a> {
    native: &'a dyn Native,
    object: &'a Object,
    rows: Vec<Row>,
    bytes: usize,
    /// The last number that was given out for one of `rows`.
    last_given: Option<u64>,
    /// The highest number in their ids.
    highest: u64,
}

impl<'a> Filler<'a> {
    pub fn new(native: &'a dyn Native, object: &'a Object) -> Self {
        Self { native, object, rows: Vec::new(), bytes: 0, last_given: None, highest: 0 }
    }

    /// A record with these values, and with an id if they have none.
    pub fn row(&mut self, fields: &[FieldId], values: Row) -> Result<Row> {
        let mut row = vec![Value::Null; self.object.fields.len()];
        fields.iter().zip(values).for_each(|(field, value)| row[*field] = value);
        if row[ID].is_null() {
            let number =
                self.last_given.map_or_else(|| self.native.next_number(&self.object.name), |last| Ok(last + 1))?;
            (self.last_given, row[ID]) = (Some(number), Value::Text(self.object.id_format.id(number)));
        }
        Ok(row)
    }

    pub fn add(&mut self, row: Row) -> Result<()> {
        self.highest = self.highest.max(self.object.id_format.number(row[ID].text()).unwrap_or(0));
        self.bytes += row.iter().map(|value| size_of::<Value>() + value.text().len()).sum::<usize>();
        self.rows.push(row);
        if self.rows.len() < PAGE && self.bytes < MOST_PAGE_BYTES { Ok(()) } else { self.flush() }
    }

    /// Stores what has been added. It must come before anything else reads the object or takes an id.
    pub fn flush(&mut self) -> Result<()> {
        (self.last_given, self.bytes) = (None, 0);
        if self.rows.is_empty() {
            return Ok(());
        }
        self.native.insert_all(self.object, &self.rows)?;
        self.rows.clear();
        self.native.skip_to(&self.object.name, self.highest)
    }
}

/// Stands for a record's values, each under its field's name.
pub fn fingerprint<'a>(values: impl Iterator<Item = (&'a str, &'a Value)>) -> String {
    let mut text = String::with_capacity(256);
    for (name, value) in values.filter(|(_, value)| !value.is_null()) {
        text.push_str(name);
        _ = write!(text, "\0{value}\0");
    }
    hex(&Sha256::digest(text)[..8])
}
