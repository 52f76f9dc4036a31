//! Ties an app's objects and fields to the dictionary's tables and columns, and converts their values.

use docent_model::app::ID;
use docent_model::text::{bare, hex, quote};
use docent_model::{App, FieldId, Json, Object, Problems, Row, Type, Value};
use jiff::tz::TimeZone;
use sha2::{Digest, Sha256};

use crate::backend::{Record, Test, is_plain_letter};
use crate::dictionary::{Column, Dictionary, Kind, Mark, Table};

/// Stands between the parts of a key of several columns.
pub const JOINT: &str = "~";

pub struct Mapping {
    pub dictionary: Dictionary,
    /// For each object, its table and each field's column. An id has one only where it is one column.
    objects: Vec<(usize, Vec<Option<usize>>)>,
}

/// An object with its table.
#[derive(Clone, Copy)]
pub struct Bound<'a> {
    pub object: &'a Object,
    pub table: &'a Table,
    columns: &'a [Option<usize>],
    pub zone: &'a TimeZone,
}

impl Mapping {
    pub fn new(dictionary: Dictionary, app: &mut App, problems: &mut Problems) -> Self {
        let tables: Vec<Option<usize>> =
            app.objects.iter().map(|object| dictionary.tables.get_index_of(object.table.as_ref()?)).collect();
        let mut objects = Vec::new();
        for (object, index) in app.objects.iter_mut().zip(&tables) {
            let place = format!("objects.{}", object.name);
            let Some(table) = index.map(|index| &dictionary.tables[index]) else {
                problems.add(&place, "An object of an iDempiere names one of its tables in table.");
                objects.push((0, vec![None; object.fields.len()]));
                continue;
            };
            object.read_only |= table.keys.is_empty();
            let position = |name: &str| table.columns.iter().position(|column| column.name == name);
            let mut columns = vec![table.key().and_then(position)];
            for field in &object.fields[1..] {
                let name = field.column.as_ref().unwrap_or(&field.name);
                let fits = |column: &usize| match (&table.columns[*column], &field.kind) {
                    (column, Type::Relation(target)) => {
                        tables[*target].is_some_and(|target| column.links_to(&dictionary.tables[target].name))
                    }
                    (Column { kind: Kind::Flag, .. }, kind) => *kind == Type::Boolean,
                    (Column { kind: Kind::Date, .. }, kind) => *kind == Type::Date,
                    (Column { kind: Kind::Instant, .. }, kind) => *kind == Type::DateTime,
                    (column, kind) if column.holds_numbers() => matches!(kind, Type::Integer | Type::Decimal(None)),
                    (_, kind) => kind.is_text(),
                };
                columns
                    .push(position(name).filter(fits).filter(|_| field.derived.is_none() && field.numbering.is_none()));
                if columns.last() == Some(&None) {
                    let message =
                        format!("{} has no column {} of this type that Docent may use.", table.name, quote(name));
                    problems.add(&format!("{place}.{}", field.name), message);
                }
            }
            objects.push((index.unwrap_or_default(), columns));
        }
        Self { dictionary, objects }
    }

    pub fn bound<'a>(&'a self, app: &'a App, object: usize) -> Bound<'a> {
        let (table, columns) = &self.objects[object];
        Bound { object: &app.objects[object], table: &self.dictionary.tables[*table], columns, zone: &app.zone }
    }
}

impl<'a> Bound<'a> {
    pub fn column(&self, field: FieldId) -> Option<&'a Column> {
        self.columns[field].map(|column| &self.table.columns[column])
    }

    /// Only a stored column can be tested or sorted by.
    pub fn stored(&self, field: FieldId) -> Option<&'a Column> {
        self.column(field).filter(|column| !column.is(Mark::Virtual) && column.kind != Kind::Other)
    }

    pub fn field(&self, column: &str) -> Option<FieldId> {
        (1..self.columns.len()).find(|&field| self.column(field).is_some_and(|own| own.name == column))
    }

    pub fn value<'r>(&self, row: &'r Row, column: &str) -> &'r Value {
        self.field(column).map_or(&Value::Null, |field| &row[field])
    }

    pub fn read(&self, record: &Record, field: FieldId) -> Value {
        let json = self.column(field).and_then(|column| record.plain(&column.name));
        json.map_or(Value::Null, |json| read(json, &self.object.fields[field].kind, self.zone))
    }

    /// The other fields stay null. A view's row has no key, so its values make its id.
    pub fn row(&self, record: &Record, fields: &[FieldId]) -> Row {
        let mut row = vec![Value::Null; self.columns.len()];
        fields.iter().for_each(|&field| row[field] = self.read(record, field));
        let parts = self.table.keys.iter().map(|key| record.plain(key).map(bare).unwrap_or_default());
        row[ID] = Value::Text(match self.table.keys.is_empty() {
            true => hex(&Sha256::digest(serde_json::to_vec(&row).unwrap_or_default())[..8]),
            false => parts.collect::<Vec<_>>().join(JOINT),
        });
        row
    }

    /// The id that a new record's own values give it, unless iDempiere is to number it.
    pub fn natural_id(&self, row: &Row) -> Option<String> {
        let part = |key: &String| Some(self.value(row, key)).filter(|value| !value.is_null()).map(Value::to_string);
        Some(self.table.keys.iter().map(part).collect::<Option<Vec<_>>>()?.join(JOINT))
    }

    /// Every record with one of these ids passes, and perhaps others.
    pub fn by_ids(&self, ids: &[&str]) -> Test {
        if let Some(key) = self.column(ID) {
            return among(key, ids);
        }
        let keys = || self.table.keys.iter().filter_map(|key| self.table.column(key));
        let one = |id: &&str| match id.split(JOINT).count() == self.table.keys.len() {
            true => Test::all(keys().zip(id.split(JOINT)).map(|(key, part)| among(key, &[part]))),
            false if self.table.keys.is_empty() && id.len() == 16 => Test::ALWAYS,
            false => Test::NEVER,
        };
        Test::any(ids.iter().map(one))
    }
}

/// The test that a key or a link is one of these ids. It lets more through where a filter cannot spell one.
pub fn among(column: &Column, ids: &[&str]) -> Test {
    let values: Vec<Value> = match &column.kind {
        _ if column.holds_numbers() => {
            let number = |id: &&str| id.parse::<i32>().ok().filter(|number| number.to_string() == *id);
            ids.iter().filter_map(number).map(|number| Value::Integer(number.into())).collect()
        }
        _ if column.name.ends_with("_UU") => ids.iter().filter(|id| is_uuid(id)).map(|id| (*id).into()).collect(),
        Kind::Text(_) | Kind::List(_) | Kind::Link { .. } if ids.iter().all(|id| id.chars().all(is_plain_letter)) => {
            ids.iter().map(|id| (*id).into()).collect()
        }
        _ => return Test::ALWAYS,
    };
    match &values[..] {
        [] => Test::NEVER,
        [value] => Test::is(&column.name, value.clone()),
        _ => Test::In(column.name.clone(), values),
    }
}

fn is_uuid(text: &str) -> bool {
    text.split('-').map(str::len).eq([8, 4, 4, 4, 12]) && text.bytes().all(|b| b == b'-' || b.is_ascii_hexdigit())
}

/// What its type cannot hold comes as text.
fn read(json: &Json, kind: &Type, zone: &TimeZone) -> Value {
    let typed = match kind {
        Type::Boolean => Some(Value::Boolean(json == true || json == "Y")),
        Type::Date => json.as_str().and_then(|text| text.get(..10)?.parse().ok()).map(Value::Date),
        Type::DateTime | Type::Integer | Type::Decimal(_) => kind.read(json, zone, &mut Default::default()).ok(),
        _ => json
            .get("selections")
            .and_then(Json::as_array)
            .map(|chosen| Value::Text(chosen.iter().map(|one| bare(&one["id"])).collect::<Vec<_>>().join(","))),
    };
    typed.unwrap_or_else(|| Value::Text(bare(json)))
}

/// As the plugin takes it. Decimals go as text, since a batch would pass them through floats.
pub fn written(column: &Column, value: &Value) -> Json {
    match (&column.kind, value) {
        (Kind::Link { .. }, Value::Null) if column.holds_numbers() => (-1).into(),
        (Kind::Link { .. }, Value::Text(id)) if column.holds_numbers() => {
            id.parse::<i64>().map_or(Json::Null, Json::from)
        }
        (_, Value::DateTime(instant)) => format!("{instant:.0}").into(),
        _ => value.to_json(),
    }
}
