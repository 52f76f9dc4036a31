//! What a change to an app replaces, kept for a time so that the change can be undone.

use std::collections::HashMap;

use docent_model::{Error, Json, Result};
use docent_source::{Books, Ledger};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

const PART_SIZE: usize = 2000;

/// A record's id, a value before the change, and the value after it.
type Entry = (String, Json, Json);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Part {
    /// It is the first part, and is written last.
    Definitions { before: Json, after: Json, version: i64, parts: i64, mark: String },
    /// Of one field, like `lead.value`, by its old and its new name. A new object's stand for whole records.
    Values { was: Option<String>, is: Option<String>, entries: Vec<Entry> },
    /// Of a deleted object. Each row has a value for each field, then its position.
    Records { object: String, fields: Vec<String>, rows: Vec<Vec<Json>> },
}

#[derive(Default)]
pub struct Archive {
    /// Marks the names that its change has deleted. An undo takes it over, so every step of a chain knows them.
    pub mark: String,
    /// The definition to go back to, with `renamedFrom` where the change renamed something.
    pub before: Json,
    pub after: Json,
    /// The app's version after the change.
    pub version: i64,
    /// By a field's old name and a record's id: the value that it had, and the one that it was given.
    pub replaced: HashMap<String, HashMap<String, (Json, Json)>>,
    /// By the name of a new field or object and a record's id: what the change put there.
    pub added: HashMap<String, HashMap<String, Json>>,
    pub deleted: HashMap<String, (Vec<String>, Vec<Vec<Json>>)>,
}

impl Archive {
    pub fn new_id() -> Result<String> {
        Ok(format!("{:016x}", getrandom::u64().map_err(Error::internal)?))
    }

    /// There is none once any of it has expired.
    pub fn load(books: &dyn Books, id: &str) -> Result<Option<Self>> {
        let (mut archive, mut number, mut count) = (Self::default(), 0, 1);
        while number < count {
            let Some(part) = books.archived(id, number)? else { return Ok(None) };
            match serde_json::from_str(&part).map_err(Error::internal)? {
                Part::Definitions { before, after, version, parts, mark } => {
                    (archive.before, archive.after, archive.version, archive.mark) = (before, after, version, mark);
                    count = parts;
                }
                Part::Values { was: Some(was), entries, .. } => {
                    archive
                        .replaced
                        .entry(was)
                        .or_default()
                        .extend(entries.into_iter().map(|(id, old, new)| (id, (old, new))));
                }
                Part::Values { is, entries, .. } => {
                    archive
                        .added
                        .entry(is.unwrap_or_default())
                        .or_default()
                        .extend(entries.into_iter().map(|(id, _, new)| (id, new)));
                }
                Part::Records { object, fields, mut rows } => {
                    archive.deleted.entry(object).or_insert_with(|| (fields, Vec::new())).1.append(&mut rows);
                }
            }
            number += 1;
        }
        Ok(Some(archive))
    }
}

/// Writes an archive a part at a time.
pub struct Archivist<'a> {
    ledger: &'a dyn Ledger,
    id: String,
    pub mark: String,
    pub until: Timestamp,
    parts: i64,
    names: (Option<String>, Option<String>),
    entries: Vec<Entry>,
}

impl<'a> Archivist<'a> {
    pub fn new(ledger: &'a dyn Ledger, until: Timestamp, undoing: Option<&Archive>) -> Result<Self> {
        let id = Archive::new_id()?;
        let mark = undoing.map_or(&id[..6], |undone| &undone.mark).to_owned();
        Ok(Self { ledger, id, mark, until, parts: 1, names: (None, None), entries: Vec::new() })
    }

    fn write(&self, number: i64, part: &Part) -> Result<()> {
        self.ledger.archive(&self.id, number, &serde_json::to_string(part).map_err(Error::internal)?, self.until)
    }

    fn add(&mut self, part: &Part) -> Result<()> {
        self.parts += 1;
        self.write(self.parts - 1, part)
    }

    fn flush(&mut self) -> Result<()> {
        let ((was, is), entries) = (self.names.clone(), std::mem::take(&mut self.entries));
        if entries.is_empty() { Ok(()) } else { self.add(&Part::Values { was, is, entries }) }
    }

    /// The values that follow are those of this field.
    pub fn turn_to(&mut self, was: Option<String>, is: Option<String>) -> Result<()> {
        self.flush().map(|()| self.names = (was, is))
    }

    pub fn value(&mut self, id: &str, old: Json, new: Json) -> Result<()> {
        self.entries.push((id.to_owned(), old, new));
        if self.entries.len() < PART_SIZE { Ok(()) } else { self.flush() }
    }

    pub fn records(&mut self, object: &str, fields: Vec<String>, rows: Vec<Vec<Json>>) -> Result<()> {
        if rows.is_empty() { Ok(()) } else { self.add(&Part::Records { object: object.to_owned(), fields, rows }) }
    }

    pub fn finish(mut self, before: Json, after: Json, version: i64) -> Result<(String, Timestamp)> {
        self.flush()?;
        self.write(0, &Part::Definitions { before, after, version, parts: self.parts, mark: self.mark.clone() })?;
        Ok((self.id, self.until))
    }
}
