//! What was found in an attached database. It is stored with the app, so that starting needs no connection.

use docent_model::definition::{Event, OnDelete};
use docent_model::{Json, Type, Value, naming};
use serde::{Deserialize, Serialize};

const COPIES: [&str; 9] = ["old", "new", "row", "record", "before", "after", "changes", "changed", "snapshot"];

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Layout {
    pub tables: Vec<Table>,
    pub zone: Option<String>,
    /// It cannot ignore accents.
    pub is_limited: bool,
    /// The tables that could not be read, each with the reason.
    #[serde(skip)]
    pub unread: Vec<String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Table {
    pub schema: Option<String>,
    pub name: String,
    pub comment: String,
    pub is_view: bool,
    pub columns: Vec<Column>,
    /// The primary key, then the other unique ones.
    pub keys: Vec<Vec<String>>,
    /// The database's own way to a row, for a table that has no key.
    pub locator: Option<Column>,
    pub references: Vec<Reference>,
    /// The references to this table, from any other, through which a delete spreads.
    pub cascades: Vec<Reference>,
    pub triggers: Vec<Event>,
    /// What each named constraint asks for.
    pub rules: Vec<(String, String)>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Reference {
    pub columns: Vec<String>,
    /// The schema and the name of the other table, and its columns.
    pub table: (Option<String>, String),
    pub others: Vec<String>,
    pub on_delete: OnDelete,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    pub kind: Type,
    #[serde(default, skip_serializing_if = "is_default")]
    pub form: Form,
    #[serde(default, skip_serializing_if = "is_default")]
    pub required: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub filled: Filled,
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_length: Option<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub comment: String,
    /// Some of its values are JSON with a key that is named like a secret.
    #[serde(default, skip_serializing_if = "is_default")]
    pub holds_secrets: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// How a column's values differ from Docent's own of that type.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Form {
    #[default]
    Plain,
    /// The database converts them.
    Cast,
    Uuid,
    Array,
    /// A short one is shown in hex, and a long one by its length.
    Bytes,
    /// SQLite holds them in any spelling, or blank. A time is written back in this one.
    Loose(Spelling),
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Spelling {
    /// `2026-03-31 14:30:00`.
    #[default]
    Spaced,
    Iso,
    Seconds,
    Milliseconds,
}

/// Whether the database gives a column its value.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Filled {
    #[default]
    Never,
    ByDefault,
    /// By default too, with a number that a rollback does not give back.
    BySequence,
    Always,
}

pub fn identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

pub fn qualified((schema, name): &(Option<String>, String)) -> String {
    schema.iter().chain([name]).map(|part| identifier(part)).collect::<Vec<_>>().join(".")
}

impl Layout {
    /// An audit table's copies of whole rows will hold what other tables' secret columns do, even if it is empty yet.
    pub fn suspect_copies(&mut self) {
        let has_secrets = self.tables.iter().flat_map(|table| &table.columns).any(Column::is_secret);
        for column in
            self.tables.iter_mut().flat_map(|table| &mut table.columns).filter(|column| column.kind == Type::Json)
        {
            let words = naming::snake(&column.name, "n");
            column.holds_secrets |= has_secrets && words.split('_').any(|word| COPIES.contains(&word));
        }
    }

    /// By the name that a definition gives it.
    pub fn table(&self, id: &str) -> Option<&Table> {
        self.tables.iter().find(|table| id.ends_with(&table.name) && table.id() == id)
    }

    pub fn target(&self, reference: &Reference) -> Option<&Table> {
        self.tables.iter().find(|table| (&table.name, &table.schema) == (&reference.table.1, &reference.table.0))
    }
}

impl Table {
    pub fn id(&self) -> String {
        match self.schema.as_deref() {
            None | Some("public") => self.name.clone(),
            Some(schema) => format!("{schema}.{}", self.name),
        }
    }

    pub fn address(&self) -> (Option<String>, String) {
        (self.schema.clone(), self.name.clone())
    }

    pub fn column(&self, name: &str) -> Option<&Column> {
        self.columns.iter().find(|column| column.name == name)
    }

    pub fn columns_named(&self, names: &[String]) -> Option<Vec<Column>> {
        names.iter().map(|name| self.column(name).cloned()).collect()
    }

    /// The first key that every row has, and that may be shown.
    pub fn key(&self) -> Option<Vec<Column>> {
        let is_fit = |column: &Column| column.required && !column.is_secret() && !column.kind.is_json();
        self.keys.iter().filter_map(|key| self.columns_named(key)).find(|key| key.iter().all(is_fit))
    }
}

impl Column {
    pub fn new(name: &str, kind: Type, form: Form) -> Self {
        let (required, filled, max_length, comment, holds_secrets) = Default::default();
        Self { name: name.to_owned(), kind, form, required, filled, max_length, comment, holds_secrets }
    }

    /// `prefix` is like `t0.`.
    pub fn sql(&self, prefix: &str) -> String {
        [prefix, &identifier(&self.name)].concat()
    }

    pub fn is_secret(&self) -> bool {
        self.holds_secrets || naming::is_secret(&self.name, &self.kind)
    }

    /// Takes note of one of its values.
    pub fn see(&mut self, text: &str) {
        fn has_secret(json: &Json) -> bool {
            match json {
                Json::Array(items) => items.iter().any(has_secret),
                Json::Object(map) => map
                    .iter()
                    .any(|(key, value)| value.is_string() && naming::is_secret(key, &Type::Text) || has_secret(value)),
                _ => false,
            }
        }
        if !self.holds_secrets && text.starts_with(['{', '[']) {
            self.holds_secrets = serde_json::from_str(text).is_ok_and(|json| has_secret(&json));
        }
    }

    pub fn is_writable(&self) -> bool {
        self.filled != Filled::Always && self.form != Form::Bytes
    }

    pub fn has_blanks(&self) -> bool {
        matches!(self.form, Form::Loose(_))
    }

    /// Whether Docent can tell which texts are its values, and so can compare the column itself with one.
    pub fn is_seekable(&self) -> bool {
        match self.form {
            Form::Uuid | Form::Bytes => true,
            form => self.kind == Type::Integer || self.kind.is_text() && form == Form::Plain,
        }
    }

    /// The value that prints as that text, if the column could hold one.
    pub fn parse(&self, text: &str) -> Option<Value> {
        let is_hex = |digits: &str| digits.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        let fits = match (&self.kind, self.form) {
            (Type::Integer, _) => {
                return text.parse().ok().map(Value::Integer).filter(|number| number.to_string() == text);
            }
            (Type::Choice(choices), _) => choices.iter().any(|choice| choice == text),
            (_, Form::Uuid) => text.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && text.split('-').all(is_hex),
            (_, Form::Bytes) => text.strip_prefix("\\x").is_some_and(|hex| hex.len() % 2 == 0 && is_hex(hex)),
            _ => true,
        };
        fits.then(|| text.into())
    }
}
