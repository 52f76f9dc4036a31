//! JSON: a list of records, one record to a line, or lists of records by name.

use std::io::Read;

use docent_model::{Json, JsonMap, Result};
use encoding_rs::Encoding;
use indexmap::IndexSet;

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
    let values = serde_json::Deserializer::from_slice(&bytes).into_iter().collect::<Result<Vec<Json>, _>>();
    let values = values.map_err(|cause| input.fault(&format!("is not valid JSON: {cause}")))?;
    let lists = match values.as_slice() {
        [Json::Array(records)] => vec![(None, records.as_slice())],
        [Json::Object(map)] if !map.contains_key("id") && !lists_in(map).is_empty() => lists_in(map),
        [Json::Object(map)] if map.len() > 1 && map.values().all(Json::is_object) => {
            return Err(input.fault("holds records by name. Make it a list of records"));
        }
        records => vec![(None, records)],
    };
    let sheet = |(name, records): (Option<&String>, _)| Ok(input.sheet(name.cloned(), rows(input, records)?));
    lists.into_iter().map(sheet).collect::<Result<_>>().map(Some)
}

/// The lists of records in a wrapper such as `{"data": […]}`.
fn lists_in(map: &JsonMap) -> Vec<(Option<&String>, &[Json])> {
    let lists = map.iter().flat_map(|(name, value)| match value {
        Json::Array(items) if items.first().is_some_and(Json::is_object) => vec![(Some(name), items.as_slice())],
        Json::Object(inner) => lists_in(inner),
        _ => Vec::new(),
    });
    lists.collect()
}

fn rows(input: &Input, records: &[Json]) -> Result<Rows> {
    let (mut keys, mut grid) = (IndexSet::new(), Grid::default());
    let are_lists = records.first().is_some_and(Json::is_array);
    for (row, record) in (0..).zip(records) {
        let mut add = |column: usize, value: &Json| {
            let added = match value {
                Json::Null => Ok(()),
                Json::String(text) => grid.add(row, column, text, Kind::Quoted),
                Json::Number(number) => grid.add(row, column, number.as_str(), Kind::Number),
                Json::Bool(value) => grid.add(row, column, &value.to_string(), Kind::Written),
                nested => grid.add(row, column, &nested.to_string(), Kind::Nested),
            };
            added.map_err(|what| input.too_large(what))
        };
        match record {
            Json::Array(values) if are_lists => values.iter().enumerate().try_for_each(|(at, value)| add(at, value))?,
            Json::Object(map) if !are_lists => {
                map.iter().try_for_each(|(key, value)| add(keys.insert_full(key).0, value))?;
            }
            _ => return Err(input.fault(&format!("item {} is not a record like {{\"name\": \"Ada\"}}", row + 1))),
        }
    }
    Ok(if are_lists { Rows::Cells(grid) } else { Rows::Records(keys.into_iter().cloned().collect(), grid) })
}
