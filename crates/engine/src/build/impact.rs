//! What a change to an app does to the data of one object or field.

use std::cmp::Ordering;
use std::fmt::Write;

use docent_model::text::{counted, hex, token};
use docent_model::{Json, Type, Value};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

const MOST_LISTED: usize = 1000;
const MOST_SHOWN: usize = 10;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Impact {
    pub object: String,
    pub field: Option<String>,
    pub message: String,
    pub kept: u64,
    /// How many values or records are altered or deleted.
    pub lost: u64,
    /// The first of the records whose values are altered.
    pub records: Vec<Alteration>,
    /// Stands for every alteration, so that a commit can tell whether it would make others than its preview showed.
    pub digest: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Alteration {
    pub id: String,
    pub before: Json,
    pub after: Json,
}

impl Impact {
    pub fn new(object: &str, field: Option<&str>, message: impl Into<String>) -> Self {
        Self { object: object.to_owned(), field: field.map(str::to_owned), message: message.into(), ..Self::default() }
    }

    /// For a renamed field, whose `count` values stay as they are.
    pub fn keeping(object: &str, field: &str, count: u64) -> Self {
        Tally { kept: count, ..Tally::default() }.carried(object, field)
    }

    /// `lead`, or `lead.value`.
    pub fn name(&self) -> String {
        self.field.as_ref().map_or_else(|| self.object.clone(), |field| format!("{}.{field}", self.object))
    }
}

/// Counts what becomes of each value of a field, or of each record of an object.
#[derive(Default)]
pub struct Tally {
    pub kept: u64,
    filled: u64,
    first_filled: Option<String>,
    lost: u64,
    records: Vec<Alteration>,
    shown: Vec<String>,
    hash: Sha256,
}

/// A value with the type that it is shown in.
type Typed<'a> = (&'a Value, &'a Type);

impl Tally {
    pub fn fill(&mut self, id: &str, (value, kind): Typed) {
        self.filled += 1;
        self.first_filled.get_or_insert_with(|| format!("{} {}", token(id), value.show(kind, 60)));
    }

    pub fn alter(&mut self, id: &str, (old, was): Typed, (new, kind): Typed) {
        self.remove([&id.into(), old, new]);
        if self.shown.len() < MOST_SHOWN {
            self.shown.push(format!("{} {} → {}", token(id), old.show(was, 60), new.show(kind, 60)));
        }
        if self.records.len() < MOST_LISTED {
            self.records.push(Alteration { id: id.to_owned(), before: old.to_json(), after: new.to_json() });
        }
    }

    /// Counts a value that has been computed afresh.
    pub fn compare(&mut self, id: &str, old: Typed, new: Typed) {
        match (old.0, new.0) {
            (Value::Null, Value::Null) => {}
            (Value::Null, _) => self.fill(id, new),
            (was, is) if was == is || was.compare(is).is_some_and(Ordering::is_eq) => self.kept += 1,
            _ => self.alter(id, old, new),
        }
    }

    /// Counts one loss, which these values stand for.
    pub fn remove<'a>(&mut self, values: impl IntoIterator<Item = &'a Value>) {
        self.lost += 1;
        values.into_iter().for_each(|value| self.hash.update(format!("{}\0", value.to_json())));
    }

    pub fn has_changes(&self) -> bool {
        self.filled + self.lost > 0
    }

    /// The impact on a field that stays.
    pub fn carried(self, object: &str, field: &str) -> Impact {
        let mut message = format!("{} value", keep(self.kept));
        if let Some(first) = &self.first_filled {
            let (records, get) = (counted(self.filled, "record"), if self.filled == 1 { "gets" } else { "get" });
            _ = write!(message, "; {records} with no value {get} one, such as {first}");
        }
        if self.lost > 0 {
            let more = if self.lost > MOST_SHOWN as u64 { ", and more" } else { "" };
            _ = write!(message, "; {} altered: {}{more}", self.lost, self.shown.join(", "));
        }
        self.finish(Impact::new(object, Some(field), message + "."))
    }

    /// The impact on a field or an object that goes.
    pub fn dropped(self, object: &str, field: Option<&str>) -> Impact {
        let message = match (self.lost, field) {
            (0, _) => "It holds no data.".to_owned(),
            (lost, Some(_)) => format!("Every value is deleted: {} one.", have(lost)),
            (lost, None) => format!("Every record is deleted: {lost} in all."),
        };
        self.finish(Impact::new(object, field, message))
    }

    fn finish(self, impact: Impact) -> Impact {
        let digest = if self.lost > 0 { hex(&self.hash.finalize()[..12]) } else { String::new() };
        Impact { kept: self.kept, lost: self.lost, records: self.records, digest, ..impact }
    }
}

/// `312 records keep their`.
pub fn keep(count: u64) -> String {
    format!("{} {}", counted(count, "record"), if count == 1 { "keeps its" } else { "keep their" })
}

fn have(count: u64) -> String {
    format!("{} {}", counted(count, "record"), if count == 1 { "has" } else { "have" })
}
