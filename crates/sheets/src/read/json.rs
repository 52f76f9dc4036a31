//! JSON: a list of records, one record to a line, or lists of records by name.

use std::fmt;
use std::io::Read;

use docent_model::{Json, JsonMap, Result};
use encoding_rs::Encoding;
use indexmap::IndexSet;
use serde::de::{Deserializer as _, SeqAccess, Visitor};
use serde_json::Deserializer;

use super::delimited::decoded;
use super::{Grid, Input, MOST_HELD_BYTES, Rows, Sheet};
use crate::cell::Kind;

/// `None` where the file is not JSON.
pub fn sheets(input: &Input, encoding: &'static Encoding) -> Result<Option<Vec<Sheet>>> {
    let (mut file, mut bytes) = (decoded(input, encoding)?, Vec::new());
    file.by_ref().take(4096).read_to_end(&mut bytes).map_err(|cause| input.unreadable(cause))?;
    let start: Vec<u8> = bytes.iter().copied().filter(|byte| !byte.is_ascii_whitespace()).take(2).collect();
    let name = input.name.to_lowercase();
    // A CSV file may start with `[id]`, and a JSON file with a comment that is to be refused as such.
    let is_named = [".json", ".jsonl", ".ndjson"].iter().any(|end| name.ends_with(end));
    match start[..] {
        [b'[', b'{' | b'[' | b']'] | [b'{', b'"' | b'}'] => {}
        [b'[' | b'{' | b'/' | b'#' | b'`', ..] if is_named => {}
        _ => return Ok(None),
    }
    input.check_size(MOST_HELD_BYTES)?;
    file.read_to_end(&mut bytes).map_err(|cause| input.unreadable(cause))?;
    let invalid = |cause: serde_json::Error| input.fault(&format!("is not valid JSON: {cause}"));
    let (mut parser, mut list) = (Deserializer::from_slice(&bytes), List::default());
    if start[0] == b'[' {
        parser.deserialize_seq(&mut list).and_then(|()| parser.end()).map_err(invalid)?;
        return Ok(Some(vec![list.into_sheet(input, None)?]));
    }
    let mut values = parser.into_iter::<Json>().peekable();
    let first = values.next().transpose().map_err(invalid)?.unwrap_or_default();
    if let Some(map) = first.as_object().filter(|map| values.peek().is_none() && !map.contains_key("id")) {
        let sheet = |(name, records): (&String, &[Json])| {
            let mut list = List::default();
            records.iter().for_each(|record| list.add(record));
            list.into_sheet(input, Some(name.clone()))
        };
        match lists_in(map) {
            lists if !lists.is_empty() => return lists.into_iter().map(sheet).collect::<Result<_>>().map(Some),
            _ if map.len() > 1 && map.values().all(Json::is_object) => {
                return Err(input.fault("holds records by name. Make it a list of records"));
            }
            _ => {}
        }
    }
    list.add(&first);
    values.try_for_each(|record| record.map(|record| list.add(&record))).map_err(invalid)?;
    Ok(Some(vec![list.into_sheet(input, None)?]))
}

/// The lists of records in a wrapper such as `{"data": […]}`.
fn lists_in(map: &JsonMap) -> Vec<(&String, &[Json])> {
    let lists = map.iter().flat_map(|(name, value)| match value {
        Json::Array(items) if items.first().is_some_and(Json::is_object) => vec![(name, items.as_slice())],
        Json::Object(inner) => lists_in(inner),
        _ => Vec::new(),
    });
    lists.collect()
}

/// Takes records one by one, since a whole file as JSON values needs twenty times its size.
#[derive(Default)]
struct List {
    keys: IndexSet<String>,
    grid: Grid,
    rows: u32,
    are_lists: bool,
    /// The first item that is no record.
    stray: Option<u32>,
    too_large: Option<&'static str>,
}

impl List {
    fn add(&mut self, record: &Json) {
        self.are_lists |= self.rows == 0 && record.is_array();
        match record {
            Json::Array(values) if self.are_lists => (0..).zip(values).for_each(|(at, value)| self.set(at, value)),
            Json::Object(map) if !self.are_lists => {
                for (key, value) in map {
                    let at = self.keys.get_index_of(key).unwrap_or_else(|| self.keys.insert_full(key.clone()).0);
                    self.set(at, value);
                }
            }
            _ => _ = self.stray.get_or_insert(self.rows + 1),
        }
        self.rows += 1;
    }

    fn set(&mut self, column: usize, value: &Json) {
        let mut add = |text: &str, kind| self.grid.add(self.rows, column, text, kind).err();
        self.too_large = self.too_large.or(match value {
            Json::Null => None,
            Json::String(text) => add(text, Kind::Quoted),
            Json::Number(number) => add(number.as_str(), Kind::Number),
            Json::Bool(value) => add(&value.to_string(), Kind::Written),
            nested => add(&nested.to_string(), Kind::Nested),
        });
    }

    fn into_sheet(self, input: &Input, name: Option<String>) -> Result<Sheet> {
        match (self.too_large, self.stray) {
            (Some(what), _) => Err(input.too_large(what)),
            (_, Some(item)) => Err(input.fault(&format!("item {item} is not a record like {{\"name\": \"Ada\"}}"))),
            _ if self.are_lists => Ok(input.sheet(name, Rows::Cells(self.grid))),
            _ => Ok(input.sheet(name, Rows::Records(self.keys.into_iter().collect(), self.grid))),
        }
    }
}

impl<'de> Visitor<'de> for &mut List {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list of records")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut records: A) -> Result<(), A::Error> {
        while let Some(record) = records.next_element()? {
            self.add(&record);
        }
        Ok(())
    }
}
